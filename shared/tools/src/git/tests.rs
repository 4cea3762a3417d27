use std::path::Path;
use std::process::Command;

use sage_staging::{Form, MagicSignature, Pathspecs, SearchMode, Takes};

use super::*;
use crate::{Word, WordKind};

/// Words are parted by spaces, and one in quotes is literal. The line starts in `/repo`.
fn call(line: &str) -> Invocation {
    let word = |text: &str| {
        let kind = match text {
            _ if text.starts_with('\'') => WordKind::Literal,
            _ if text.contains('$') => WordKind::Computed,
            _ if text.contains('*') => WordKind::Glob,
            _ => WordKind::Literal,
        };
        Word {
            text: text.trim_matches('\'').to_owned(),
            kind,
        }
    };
    let (env, command) = line.split_at(line.find("git ").unwrap_or(0));
    let env = env
        .split_whitespace()
        .filter_map(|pair| pair.split_once('='));
    Invocation {
        words: command.split_whitespace().map(word).collect(),
        env: env
            .map(|(name, value)| (name.to_owned(), word(value)))
            .collect(),
        dir: Some("/repo".into()),
        stdin: None,
    }
}

fn marks(marks: &[(bool, &str)]) -> String {
    marks
        .iter()
        .filter(|(on, _)| *on)
        .map(|(_, mark)| *mark)
        .collect()
}

fn show_paths(specs: &Pathspecs) -> String {
    let specs = specs.0.iter().map(|spec| {
        let dir = spec.dir.as_deref().unwrap_or(Path::new(":"));
        let marks = marks(&[
            (spec.pattern.is_excluded(), "!"),
            (spec.has(MagicSignature::ICASE), "(icase)"),
            (
                spec.pattern.search_mode == SearchMode::PathAwareGlob,
                "(glob)",
            ),
            (spec.form == Form::ShellGlob, "(shell)"),
        ]);
        let names_dir = spec.has(MagicSignature::MUST_BE_DIR) && !spec.path().ends_with('/');
        let slash = if names_dir { "/" } else { "" };
        format!(" {marks}{}/{}{slash}", dir.display(), spec.path())
    });
    specs.collect()
}

fn show_step(step: &Staging) -> String {
    match step {
        Staging::Add { paths, adds } => {
            let marks = marks(&[
                (!adds.new, " -u"),
                (adds.ignored, " -f"),
                (!adds.removals, " --no-all"),
                (adds.intent_only, " -N"),
            ]);
            format!("add{marks}{}", show_paths(paths))
        }
        Staging::Remove {
            paths,
            cached: true,
        } => format!("untrack{}", show_paths(paths)),
        Staging::Remove { paths, .. } => format!("remove{}", show_paths(paths)),
        Staging::Move { sources, target } => {
            format!("move{} to {}", show_paths(sources), target.display())
        }
        Staging::Unstage { paths, from } => format!("unstage{} from {from}", show_paths(paths)),
        Staging::Restore { paths, from_head } => format!(
            "restore{}{}",
            show_paths(paths),
            marks(&[(*from_head, " from HEAD")])
        ),
        Staging::Reset { to, soft } => format!("reset {to}{}", marks(&[(*soft, " soft")])),
        Staging::ResetEither { first, .. } => format!("reset or unstage {first}"),
        Staging::Commit { takes, amend } => {
            let takes = match takes {
                Takes::Index => "index".to_owned(),
                Takes::IndexAnd(paths) => format!("index and{}", show_paths(paths)),
                Takes::Only(paths) => format!("only{}", show_paths(paths)),
            };
            format!("{} {takes}", if *amend { "amend" } else { "commit" })
        }
        Staging::Wrote(_) | Staging::Removed(_) | Staging::Ignored { .. } => format!("{step:?}"),
    }
}

fn show(action: &GitAction) -> String {
    let places = |written: &Written| match written {
        Written::Anything => String::new(),
        Written::Paths(paths) => paths
            .iter()
            .map(|path| format!(" {}", path.display()))
            .collect(),
    };
    match action {
        GitAction::Commit {
            staging,
            skips_hooks,
        } => show_step(staging) + &marks(&[(*skips_hooks, ", no hooks")]),
        GitAction::Stage(staging) => show_step(staging),
        GitAction::Rewrites(written) => format!("rewrites{}", places(written)),
        GitAction::Switches(written) => format!("switches{}", places(written)),
        GitAction::Quiet => "quiet".to_owned(),
        GitAction::Unknown { name } => format!("unknown {name}"),
    }
}

/// Each row is `LINE => WHAT IT DOES`.
#[track_caller]
fn check_with(rows: &str, describe: impl Fn(&Invocation) -> String) {
    for row in rows.trim().lines() {
        let (line, expected) = row.trim().split_once(" => ").unwrap();
        assert_eq!(
            describe(&call(line)).replace('\\', "/"),
            expected.replace('\\', "/"),
            "{line}"
        );
    }
}

#[track_caller]
fn check(rows: &str) {
    check_with(rows, |call| show(&read(call).action));
}

#[test]
fn commits() {
    check(
        "
        git commit => commit index
        git commit -qam x => commit index and :/
        git commit -ma => commit index
        git commit -m -a => commit index
        git commit -m --dry-run => commit index
        git commit -m --help => commit index
        git commit -m -- -a => commit index and :/
        git commit --mess -n => commit index
        git commit -m $message => commit index
        git commit -m$message --author=$me => commit index
        git commit -Sabc -uall => commit index
        git commit -S a.py => commit only /repo/a.py
        git commit -F - --all --no-all => commit index
        git commit a.py -m x -- -a => commit only /repo/a.py /repo/-a
        git commit --end-of-options -a => commit only /repo/-a
        git commit -i a.py => commit index and /repo/a.py
        git commit -p => commit index and :/
        git commit $flags -m x => commit index and :/
        git commit --pathspec-from-file list => commit index and :/
        git commit --amen -C HEAD => amend index
        git commit --amend --only => amend only
        git history fixup -n HEAD~ => quiet
        git history fixup HEAD~ => amend index, no hooks
        git commit --fixup reword:HEAD => commit only
        git commit --fixup HEAD --a-future-option => commit index
        git commit --dry-run --no-dry-run => commit index
        git merge --continue => commit index
        git cherry-pick --cont => commit index
        git revert --continue => commit index
        GIT_INDEX_FILE=other git commit => commit index and :/",
    );
}

#[test]
fn skipped_hooks() {
    check(
        "
        git commit -nm x => commit index, no hooks
        git commit --no-veri => commit index, no hooks
        git commit -n --verify => commit index
        git commit --no-verbose => commit index
        git -c core.hookspath=/dev/null commit => commit index, no hooks
        git --config-env=core.hooksPath=X merge --continue => commit index, no hooks
        GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x git commit => commit index, no hooks
        HUSKY=0 git commit => commit index, no hooks
        HUSKY=2 SKIP= git commit => commit index
        SKIP=pytest git commit => commit index, no hooks",
    );
}

#[test]
fn staging() {
    check(
        "
        git add -A => add :/
        git stage . => add /repo/.
        git add -uf => add -u :/
        git add --resolved => add -u :/
        git add -fN --ignore-removal a => add -f --no-all -N /repo/a
        git add --chmod +x a => add /repo/a
        git rm -r --cached a => untrack /repo/a
        git rm a => remove /repo/a
        git rm --cached $x => add -u :/
        git mv a *.py b/ => move /repo/a (shell)/repo/*.py to /repo/b/
        git restore --staged a => unstage /repo/a from HEAD
        git restore -Ss main a => unstage /repo/a from main
        git reset => reset HEAD
        git reset --soft HEAD~1 => reset HEAD~1 soft
        git reset main -- => reset main
        git reset main => reset or unstage main
        git reset . => unstage /repo/. from HEAD
        git reset main -- a => unstage /repo/a from main
        git read-tree main => unstage :/ from main
        git update-index a => add -u --no-all /repo/a
        git update-index --add --remove --stdin => add :/
        git apply --cached x.patch => add -u :/",
    );
}

#[test]
fn pathspecs() {
    check(
        "
        git add *.py '*.md' => add (shell)/repo/*.py /repo/*.md
        git -C src add *.py => add /repo/src/*.py
        git add :/a :!b :^/:c => add :/a !/repo/b !:/c
        git add :!*.md => add !/repo/*.md :/
        git add ':(top,glob,icase)*' => add (icase)(glob):/*
        git --literal-pathspecs add :!a => add /repo/:!a
        git add docs/$name.md => add /repo/docs/
        git add docs/$up/../x ./$x /$x => add :/ :/ :/
        git add . :!$x => add /repo/.
        git -C $dir add a => add :/",
    );
}

#[test]
fn writers() {
    check(
        "
        git stash => rewrites
        git stash pop => rewrites
        git stash push -m list -- a => rewrites /repo/a
        git checkout -- a => restore /repo/a
        git checkout main -- 'src/*.py' => rewrites /repo/src
        git checkout --theirs a => rewrites /repo/a
        git checkout HEAD a => restore /repo/a from HEAD
        git restore a => restore /repo/a
        git restore -s main a => rewrites /repo/a
        git restore -s main :/a => rewrites
        git restore -SW a => rewrites /repo/a
        git rm $x => rewrites
        git mv a $x => rewrites
        git -C src clean -fd => rewrites /repo/src
        git apply x.patch => rewrites
        git cherry-pick main => rewrites
        git checkout main => switches
        git checkout - => switches
        git checkout -f => switches
        git checkout -b new origin/main => switches
        git switch --orphan new => switches
        git reset --hard => switches
        git merge -m --continue main => switches
        git cherry-pick --abort => switches
        git rebase --continue => switches
        git pull => switches",
    );
}

#[test]
fn the_quiet_and_the_unknown() {
    for args in [
        "--version",
        "--help commit",
        "log --grep commit",
        "commit-graph write",
        "commit -a --dry-run",
        "commit --short",
        "commit -z",
        "commit -ah",
        "commit --help",
        "add",
        "add -n .",
        "rm -n a",
        "checkout -b new",
        "checkout -qB new HEAD",
        "checkout --orphan new",
        "switch -c new",
        "stash list",
        "clean -nd",
        "apply --check x",
        "merge --quit",
        "submodule status",
        "push",
        "reset --soft $base",
        "restore --staged $x",
        "update-index --assume-unchanged a",
        "-C",
    ] {
        check(&format!("git {args} => quiet"));
    }
    check("GIT_INDEX_FILE=other git add -A => quiet\ngit -p save -m x => unknown save");
}

#[test]
fn the_repo() {
    let rows = "
        git commit -C HEAD => /repo
        git -C a -c x=y -C ../b --no-pager commit => /repo/b
        git -C '' commit => /repo
        git -C $x -C /other commit => /other
        git -C $x commit => computed
        git --git-dir=/other/.git commit => /other
        git --work-tree b --git-dir x -C /a commit => /a/b
        GIT_DIR=../other/.git git commit => /other
        GIT_WORK_TREE=$x git commit => computed";
    check_with(rows, |call| {
        read(call)
            .dir
            .map_or("computed".into(), |dir| dir.display().to_string())
    });
}

#[test]
fn aliases() {
    let configured = |name: &str| {
        let value = match name {
            "save" => r#"commit -a -m "two words" it\'s"#,
            "again" => "-c x=y save",
            "all" => "!git add -A && git commit",
            "loop" => "loop",
            "open" => "commit -m 'x",
            "status" => "commit",
            _ => return None,
        };
        Some(value.to_owned())
    };
    let rows = r#"
        git -C a again b => git,-C,a,-c,x=y,commit,-a,-m,two words,it's,b
        git -c alias.Save=log save => git,-c,alias.Save=log,log
        git all -m it's $x => git add -A && git commit '-m' 'it'\''s' "$(:)"
        git loop => none
        git open => none
        git status => none
        git other => none"#;
    check_with(rows, |call| match expand_alias(call, &configured) {
        Some(Alias::Git(call)) => call
            .words
            .into_iter()
            .map(|word| word.text)
            .collect::<Vec<_>>()
            .join(","),
        Some(Alias::Shell(line)) => line,
        None => "none".to_owned(),
    });
}

/// An option that takes a value and is not known to would turn that value into a path.
#[test]
fn the_tables_agree_with_git_on_which_options_take_a_value() {
    use tables::*;
    let repo = tempfile::tempdir().unwrap();
    let git = |args: &str| {
        let mut git = Command::new("git");
        git.env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        let output = git
            .current_dir(&repo)
            .args(args.split(' '))
            .output()
            .expect("`git` is needed");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    git("init");
    for (command, table) in [
        ("add", ADD),
        ("apply", APPLY),
        ("checkout", CHECKOUT),
        ("cherry-pick", PICK),
        ("clean", CLEAN),
        ("commit", COMMIT),
        ("merge", MERGE),
        ("mv", MV),
        ("read-tree", READ_TREE),
        ("reset", RESET),
        ("restore", RESTORE),
        ("revert", PICK),
        ("rm", RM),
        ("stash push", STASH_PUSH),
        ("switch", SWITCH),
    ] {
        let usage = git(&format!("{command} -h")).replace("[no-]", "");
        let rows: Vec<_> = usage
            .lines()
            .filter(|row| row.starts_with("    -"))
            .collect();
        assert!(!rows.is_empty(), "{usage}");
        for row in rows {
            // `-m, --message <message>`, then two spaces and what it is for.
            let words = row.trim().split("  ").next().unwrap().split([' ', ',']);
            let (names, rest): (Vec<_>, Vec<_>) = words.partition(|word| word.starts_with('-'));
            let takes_value = rest
                .iter()
                .any(|word| word.starts_with(['<', '.']) || word.contains('|'));
            for name in names.iter().filter_map(|name| name.split('[').next()) {
                let args = [name, "next"].map(Word::literal);
                let operands = options::Options::read(table, &args).unwrap().operands;
                assert_eq!(operands.is_empty(), takes_value, "git {command} {name}");
            }
        }
    }
}
