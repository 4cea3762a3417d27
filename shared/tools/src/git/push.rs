//! The commands that send commits away, and those that change which commits HEAD has.

use super::globals::Globals;
use super::options::Options;
use crate::args::{Args, getopt};
use crate::{Step, Word, WordKind};

const PUSH: &str = "
    all branches mirror d,delete tags n,dry-run porcelain f,force force-with-lease? force-if-includes
    recurse-submodules= thin receive-pack= exec= u,set-upstream progress prune no-verify follow-tags signed?
    atomic o,push-option= repo= 4,ipv4 6,ipv6 v,verbose q,quiet";
/// The options of the commands in [`HeadMove`] that take a value, or change what they do.
const MOVES: &str = "
    b= B= c,create= C,force-create= m,message= F,file= s,strategy= X,strategy-option= into-name= cleanup=
    hard soft mixed squash n,no-commit continue abort skip quit p,patch autostash orphan= merge";

/// A command that sends commits to a remote.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Push {
    pub tips: Vec<Tip>,
    /// The text of a pull request.
    pub body: Option<Body>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tip {
    Head,
    Revision(String),
    AllBranches,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    Text(String),
    File(std::path::PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HeadMove {
    /// HEAD and the work tree go to this revision.
    To(String),
    Merge(String),
    Pick(String),
    Revert(String),
    /// It takes a remote's commits in, or moves onto others, and may stop at a conflict.
    Update,
    /// `git rebase --continue`, which commits what is staged.
    Continue,
}

impl Step {
    pub fn push(&self) -> Option<Push> {
        match self.call.program() {
            "git" => self.git_push(),
            "gh" | "glab" => self.pull_request(),
            "jj" => self.jj_push(),
            _ => None,
        }
    }

    fn git_command(&self) -> Option<(&str, &[Word])> {
        self.git_action()?;
        let (name, args) = Globals::read(&self.call).command.split_first()?;
        Some((&name.text, args))
    }

    fn git_push(&self) -> Option<Push> {
        let (_, args) = self.git_command().filter(|it| it.0 == "push")?;
        let options = Options::read(PUSH, args).filter(|it| !it.has("delete dry-run"))?;
        let refspecs = options.operands.get(1..).unwrap_or_default();
        let source = |word: &&Word| match word.text.trim_start_matches('+').split(':').next()? {
            _ if word.kind == WordKind::Computed => Some(Tip::Head),
            "HEAD" | "@" => Some(Tip::Head),
            "refs/heads/*" => Some(Tip::AllBranches),
            name if name.is_empty() || name.contains('*') || name.starts_with("refs/notes/") => {
                None
            }
            name => Some(Tip::Revision(name.to_owned())),
        };
        let tips = match refspecs {
            _ if options.has("all branches mirror") => vec![Tip::AllBranches],
            // `git push origin tag v1`.
            [tag, names @ ..] if tag.text == "tag" => names.iter().filter_map(source).collect(),
            // A new tag is nearly always on HEAD.
            [] => vec![Tip::Head],
            _ => refspecs.iter().filter_map(source).collect(),
        };
        Some(Push { tips, body: None })
    }

    fn pull_request(&self) -> Option<Push> {
        let syntax = getopt(
            "-b --body -d --description -F --body-file -H --head -B --base -t --title -R --repo",
        );
        // To gh, `-d` is `--draft`.
        let syntax = syntax.or_bare(if self.call.program() == "gh" {
            "-d"
        } else {
            ""
        });
        let creating = "gh pr create, gh pr new, glab mr create";
        let created = Args::of(&self.call, creating, syntax);
        let sends = created.is_some();
        let args = created.or_else(|| Args::of(&self.call, "gh pr edit", syntax))?;
        let body = match (
            args.value("-b --body --description"),
            args.value("-F --body-file"),
        ) {
            (Some(text), _) => Some(Body::Text(text.text.clone())),
            (_, Some(file)) if file.text == "-" => self.call.stdin.clone().map(Body::Text),
            (_, file) => file.and_then(|file| self.call.path(file)).map(Body::File),
        };
        // With `--head`, the branch is one that the remote has already.
        let sends = sends && !args.has("-H --head");
        let tips = Vec::from_iter(sends.then_some(Tip::Head));
        (!args.has("--dry-run -h --help")).then_some(Push { tips, body })
    }

    /// Beside git, jj keeps HEAD at the parent of its working copy, and a bookmark is a branch.
    fn jj_push(&self) -> Option<Push> {
        let syntax =
            getopt("-b --bookmark -c --change -r --revisions --remote --named -R --repository");
        let args = Args::of(&self.call, "jj git push", syntax)?;
        let tip = match args.value("-b --bookmark") {
            _ if args.has("--all --tracked") => Tip::AllBranches,
            Some(name) => Tip::Revision(name.text.clone()),
            None => Tip::Head,
        };
        let push = Push {
            tips: vec![tip],
            body: None,
        };
        (!args.has("--dry-run --deleted -h --help")).then_some(push)
    }

    /// How it moves HEAD, if it leaves nothing of other commits to be committed.
    pub fn head_move(&self) -> Option<HeadMove> {
        let (name, args) = self.git_command()?;
        let options = Options::read(MOVES, args)?;
        let stays_dirty = options.has("squash patch merge abort skip quit orphan autostash");
        if stays_dirty || options.dashes.is_some() || options.turns_off("commit") {
            return None;
        }
        let revision = match options.operands[..] {
            [word] if word.kind != WordKind::Literal => None,
            [word] if word.text == "-" => Some("@{-1}".to_owned()),
            [word] => Some(word.text.clone()),
            _ => None,
        };
        match name {
            "rebase" if options.has("continue") => Some(HeadMove::Continue),
            "pull" | "rebase" => Some(HeadMove::Update),
            "checkout" | "switch" => revision.map(HeadMove::To),
            "reset" if options.has("hard") => revision.map(HeadMove::To),
            "merge" => revision.map(HeadMove::Merge),
            "cherry-pick" => revision.map(HeadMove::Pick),
            "revert" => revision.map(HeadMove::Revert),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::{Context, Files, Step, read_line};

    struct NoFiles;

    impl Files for NoFiles {
        fn read(&self, _: &Path) -> Option<String> {
            None
        }
        fn is_file(&self, _: &Path) -> bool {
            false
        }
        fn is_dir(&self, _: &Path) -> bool {
            false
        }
        fn list(&self, _: &Path) -> Vec<String> {
            Vec::new()
        }
    }

    fn last_step(line: &str) -> Step {
        let (files, root) = (NoFiles, Path::new("/repo"));
        let line = read_line(line, root, &Context::new(&files, root), &|_, _| None);
        line.unwrap().steps.pop().unwrap()
    }

    #[test]
    fn what_a_push_sends() {
        #[rustfmt::skip]
        let cases = [
            ("git push", "[Head]"),
            ("git -C . push -fu origin HEAD:main", "[Head]"),
            ("git push -o ci.skip origin +topic:main v1", r#"[Revision("topic"), Revision("v1")]"#),
            ("git push origin \"$(git branch --show-current)\"", "[Head]"),
            ("git push --all", "[AllBranches]"),
            ("git push origin :old 'refs/notes/*'", "[]"),
            ("gh pr create -d --fill", "[Head]"),
            ("gh pr create --head topic", "[]"),
            ("jj git push -b topic", r#"[Revision("topic")]"#),
            ("git push --dry-run", "none"),
            ("git push -d origin old", "none"),
            ("gh pr view", "none"),
            ("git stash push", "none"),
        ];
        for (line, expected) in cases {
            let push = last_step(line).push();
            let tips = push.map_or("none".to_owned(), |push| format!("{:?}", push.tips));
            assert_eq!(tips, expected, "{line}");
        }
    }

    #[test]
    fn how_head_moves() {
        #[rustfmt::skip]
        let cases = [
            ("git checkout -q -b topic main", r#"Some(To("main"))"#),
            ("git switch -", r#"Some(To("@{-1}"))"#),
            ("git reset --hard HEAD~1", r#"Some(To("HEAD~1"))"#),
            ("git merge -m 'a b' --no-ff topic", r#"Some(Merge("topic"))"#),
            ("git pull --rebase", "Some(Update)"),
            ("git merge --squash topic", "None"),
            ("git cherry-pick -n abc", "None"),
            ("git checkout main -- a.py", "None"),
            ("git reset HEAD~1", "None"),
        ];
        for (line, expected) in cases {
            let step = last_step(line);
            assert_eq!(format!("{:?}", step.head_move()), expected, "{line}");
        }
    }
}
