//! The forms that a repo can take.

use crate::sandbox::{FILES, Sandbox};

const CONFLICT: &str = "git checkout -qb other && echo 1 >> a.py && echo 1 >> b.py \
    && git commit -qam other && git checkout -q main && echo 2 >> a.py && git commit -qam ours \
    && ! git merge other";
const SUBMODULE: &str = "git init -q ../sub && git -C ../sub commit -q --allow-empty -m one \
    && git submodule -q add ../sub sub && git commit -qm sub";

/// After `setup`, these paths differ from HEAD, and committing everything records just that.
#[track_caller]
fn check_in(sandbox: &Sandbox, setup: &str, changed: &[&str], gix_reads_it: bool) {
    sandbox.sh(setup);
    assert_eq!(sandbox.check_snapshot(setup), changed);
    let repo = sandbox.open();
    repo.snapshot().unwrap();
    assert_eq!(repo.git_runs() == 0, gix_reads_it);
    let line = "git add -A && git commit --allow-empty -qm all";
    assert_eq!(sandbox.check_line(line, setup).unwrap(), changed);
    assert!(sandbox.check_snapshot(setup).is_empty());
}

#[track_caller]
fn check(setup: &str, changed: &[&str]) {
    check_in(&Sandbox::new(), setup, changed, true);
}

const EDITS: &str =
    "echo 1 >> a.py && git add a.py && echo 1 >> src/c.py && rm b.py && echo 1 > new.py";
const EDITED: &[&str] = &["a.py", "b.py", "new.py", "src/c.py"];

#[test]
fn line_endings() {
    check(
        r"git config core.autocrlf true && printf 'a.py\r\n' > a.py && printf 'x\r\n' > new.py",
        &["new.py"],
    );
    check(
        r"echo '*.py eol=crlf' > .gitattributes && printf 'a.py\r\n' > a.py",
        &[".gitattributes"],
    );
}

#[test]
fn crlf_that_is_committed_already_is_kept() {
    let setup = r"printf 'x\r\n' > a.py && cp a.py b.py && git commit -qam crlf \
        && git config core.autocrlf input && printf 'y\r\n' >> a.py && touch b.py";
    check(setup, &["a.py"]);
    check(
        &format!("{setup} && echo '* text=auto' > .gitattributes"),
        &[".gitattributes", "a.py"],
    );
}

#[test]
fn mixed_line_endings_that_git_add_would_refuse() {
    let sandbox = Sandbox::new();
    sandbox.sh(r"git config core.autocrlf true && git config core.safecrlf true && printf 'x\r\ny\n' > a.py");
    for (name, repo) in sandbox.both() {
        assert_eq!(repo.snapshot().unwrap().changes.len(), 1, "{name}");
    }
}

#[test]
fn ident_and_encoding() {
    check(
        "echo 'a.py ident' > .gitattributes && echo '$Id: 12 $' > a.py",
        &[".gitattributes", "a.py"],
    );
    let setup =
        r"echo 'a.py working-tree-encoding=UTF-16LE' > .gitattributes && printf 'x\0\n\0' > a.py";
    check(setup, &[".gitattributes", "a.py"]);
}

#[test]
fn an_encoding_that_only_git_knows() {
    let setup = r"echo 'a.py working-tree-encoding=SHIFT-JIS' > .gitattributes && printf '\202\240\n' > a.py";
    check_in(&Sandbox::new(), setup, &[".gitattributes", "a.py"], false);
}

#[test]
fn clean_filters() {
    let filter = "echo '*.py filter=low' > .gitattributes && echo A.PY > a.py && echo X > b.py";
    check(
        &format!("git config filter.low.clean 'tr A-Z a-z' && {filter}"),
        &[".gitattributes", "b.py"],
    );
}

#[test]
fn a_clean_filter_runs_at_the_root() {
    let setup = "echo 'tr A-Z a-z' > low.sh && git config filter.low.clean 'sh low.sh' \
        && echo '*.py filter=low' > .gitattributes && echo SRC/C.PY > src/c.py";
    check(setup, &[".gitattributes", "low.sh"]);
}

#[test]
fn a_clean_filter_that_fails_leaves_the_file_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.sh("git config filter.bad.clean no-such-program && echo 'a.py filter=bad' > .gitattributes && echo 1 >> a.py");
    assert_eq!(sandbox.check_snapshot(""), [".gitattributes", "a.py"]);
}

#[test]
fn index_formats() {
    for format in [
        "git update-index --split-index",
        "git update-index --index-version 4",
        "git update-index --split-index --index-version 4",
        "git config feature.manyFiles true && git update-index --force-write-index && git status",
        "git config index.threads 4 && git update-index --force-write-index",
    ] {
        check(&format!("{format} && {EDITS}"), EDITED);
    }
}

#[test]
fn sha256() {
    check_in(
        &Sandbox::init("--object-format=sha256"),
        EDITS,
        EDITED,
        true,
    );
}

#[test]
fn reftable() {
    check_in(
        &Sandbox::init("--ref-format=reftable"),
        EDITS,
        EDITED,
        false,
    );
}

#[test]
fn packed_and_detached() {
    check(
        &format!("git gc -q && git checkout -q --detach && {EDITS}"),
        EDITED,
    );
}

#[test]
fn sparse_checkouts() {
    for (index, gix_reads_it) in [("--sparse-index", false), ("--no-sparse-index", true)] {
        let setup = format!("git sparse-checkout set {index} src && ! test -e docs && {EDITS}");
        check_in(&Sandbox::new(), &setup, EDITED, gix_reads_it);
    }
}

#[test]
fn other_checkouts() {
    for setup in [
        "git worktree add -q ../side",
        "git clone -q --bare . ../bare.git && git -C ../bare.git worktree add -q ../side",
        "git clone -q --separate-git-dir ../store . ../side",
        "git clone -q --shared . ../side",
        "git config uploadpack.allowFilter true && git commit -q --allow-empty -m two \
            && git clone -q --depth 1 --filter=blob:none file://$PWD ../side",
    ] {
        let mut sandbox = Sandbox::new();
        sandbox.sh(setup);
        sandbox.root = sandbox.outside("side");
        check_in(&sandbox, EDITS, EDITED, true);
    }
}

#[test]
fn unborn_head() {
    for (options, gix_reads_it) in [("", true), ("--ref-format=reftable", false)] {
        let sandbox = Sandbox::empty();
        let setup = format!("git init -q {options} && {FILES} && rm -r src docs b.py");
        check_in(
            &sandbox,
            &setup,
            &[".gitignore", "README.md", "a.py"],
            gix_reads_it,
        );
    }
}

#[test]
fn submodules() {
    check(
        &format!("{SUBMODULE} && git -C sub commit -q --allow-empty -m two"),
        &["sub"],
    );
    check(&format!("{SUBMODULE} && echo 1 > sub/inside.py"), &[]);
    check(&format!("{SUBMODULE} && git submodule -q deinit sub"), &[]);
    check(&format!("{SUBMODULE} && rm -rf sub"), &["sub"]);
}

#[test]
fn nested_repos() {
    let nested = "git init -q lib/in && echo 1 > lib/in/x.py && git -C lib/in commit -q --allow-empty -m one";
    check(nested, &["lib/in"]);
    check("git init -q src && echo 1 > src/new.py", &["src/new.py"]);
}

#[test]
fn intent_to_add() {
    check(
        "echo 1 > new.py && : > empty.py && git add -N .",
        &["empty.py", "new.py"],
    );
    check("echo 1 > new.py && git add -N . && rm new.py", &[]);
}

#[test]
fn conflicts() {
    check(CONFLICT, &["a.py", "b.py"]);
    check(
        &format!("{CONFLICT} && git checkout -q --ours a.py"),
        &["b.py"],
    );
    let sandbox = Sandbox::new();
    sandbox.sh(&format!("{CONFLICT} && git checkout -q --theirs a.py"));
    assert_eq!(
        sandbox
            .check_line("git add a.py && git merge --continue", "")
            .unwrap(),
        ["a.py", "b.py"]
    );
}

#[test]
fn files_that_git_is_told_not_to_look_at() {
    for mark in ["--assume-unchanged", "--skip-worktree"] {
        check(
            &format!("git update-index {mark} a.py b.py && echo 1 >> a.py && rm b.py"),
            &[],
        );
        check(
            &format!(
                "echo 1 >> a.py && git add a.py && git update-index {mark} a.py && echo 2 >> a.py"
            ),
            &["a.py"],
        );
    }
}

#[test]
fn modes_are_no_change() {
    check("chmod +x a.py b.py && git add b.py", &[]);
    check(
        "git config core.fileMode false && chmod +x a.py && echo 1 >> a.py",
        &["a.py"],
    );
}

#[test]
fn untracking_is_no_change() {
    check(
        "echo a.py >> .gitignore && git rm -q --cached a.py b.py",
        &[".gitignore"],
    );
}

#[test]
fn symlinks_and_swaps() {
    check(
        "ln -s a.py link && ln -s src dirlink && ln -sf nowhere b.py",
        &["b.py", "dirlink", "link"],
    );
    check(
        "mv docs real && ln -s real docs",
        &["docs", "docs/f.md", "real/f.md"],
    );
    check(
        "rm -r a.py docs && mkdir a.py && echo 1 > a.py/x && echo 1 > docs",
        &["a.py", "a.py/x", "docs", "docs/f.md"],
    );
    check("mkfifo pipe && mkdir -p empty/inside", &[]);
}

#[test]
fn ignore_rules() {
    check(
        "git config status.showUntrackedFiles no && echo 1 > new.py",
        &["new.py"],
    );
    check(
        "mkdir build && echo 1 > build/kept && git add -f build && git commit -qm b && echo 2 | tee build/kept build/new x.log",
        &["build/kept"],
    );
    check(
        "echo '!*.log' > src/.gitignore && echo 1 | tee src/x.log x.log",
        &["src/.gitignore", "src/x.log"],
    );
    check(
        "mkdir -p .git/info && echo x > .git/info/exclude && echo y > ../ignore && git config core.excludesFile $PWD/../ignore && touch x y z",
        &["z"],
    );
    check(
        "mkdir -p .sage/tmp && echo '*' > .sage/tmp/.gitignore && touch .sage/tmp/ledger",
        &[],
    );
}

#[test]
fn edits_that_hide_from_timestamps() {
    check(
        "touch -r a.py ../then && echo A.py > a.py && touch -r ../then a.py",
        &["a.py"],
    );
    let sandbox = Sandbox::new();
    for round in 10..40 {
        std::fs::write(sandbox.root.join("a.py"), format!("a{round}")).unwrap();
        sandbox.sh(&format!("git commit -qam m && printf b{round} > a.py"));
        assert_eq!(sandbox.open().snapshot().unwrap().changes.len(), 1);
    }
}

#[test]
fn odd_names() {
    let setup = r#"touch -- 'größe "neu".py' ':colon' '-dash' 'back\slash' 'back\xc3\xa9' "$(printf 'line\nbreak')""#;
    check(
        setup,
        &[
            "-dash",
            ":colon",
            "back\\slash",
            "back\\xc3\\xa9",
            "größe \"neu\".py",
            "line\nbreak",
        ],
    );
    if cfg!(target_os = "linux") {
        check(r#"echo 1 > "$(printf 'caf\351.py')""#, &["caf\\xe9.py"]);
    }
}

#[test]
fn enough_files_for_several_threads() {
    let setup = "for d in $(seq 30); do mkdir d$d && (cd d$d && touch $(seq 40)); done && git add -A \
        && git commit -qm many && echo 1 | tee d1/1 d29/40 d7/new && rm d15/20";
    check(setup, &["d1/1", "d15/20", "d29/40", "d7/new"]);
    let setup = "for d in $(seq 40); do mkdir -p new/$d/in && touch new/$d/x.log; done && touch new/3/a new/38/in/b";
    check(setup, &["new/3/a", "new/38/in/b"]);
}

#[test]
fn a_file_monitor_is_not_started() {
    let sandbox = Sandbox::new();
    sandbox.sh("git config core.fsmonitor 'touch ../started; false' && echo 1 >> a.py");
    for (_, repo) in sandbox.both() {
        assert_eq!(repo.snapshot().unwrap().changes.len(), 1);
    }
    assert!(!sandbox.outside("started").exists());
}
