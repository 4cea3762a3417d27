//! Single lines, and what they record.

use crate::sandbox::{Sandbox, names};

const DIRTY: &str = "echo 1 | tee -a a.py README.md src/c.py docs/f.md new.py x.log && rm b.py";

/// The prediction is what git records, which is a change to these paths.
#[track_caller]
fn check(setup: &str, line: &str, changed: &[&str]) {
    let sandbox = Sandbox::new();
    sandbox.sh(setup);
    assert_eq!(sandbox.check_line(line, setup).unwrap(), changed);
}

/// For a line whose outcome cannot be known.
#[track_caller]
fn assumes(line: &str, changed: &[&str]) {
    let sandbox = Sandbox::new();
    sandbox.sh(DIRTY);
    let predicted = sandbox.open().predict(&sandbox.steps(line)).unwrap();
    assert_eq!(names(predicted.keys()), changed);
}

#[test]
fn only_the_shells_globs_stop_at_a_slash_and_miss_deleted_files() {
    check(
        DIRTY,
        "git add *.py && git commit -m m",
        &["a.py", "new.py"],
    );
    check(
        DIRTY,
        "git add '*.py' && git commit -m m",
        &["a.py", "b.py", "new.py", "src/c.py"],
    );
    check(
        "echo 1 >> src/d.txt",
        "git add *.txt && git commit -m m",
        &["src/d.txt"],
    );
}

#[test]
fn update_index_does_not_descend() {
    let line = "git update-index --force-remove src && git commit -am m";
    check("echo 1 >> src/c.py", line, &["src/c.py"]);
}

#[test]
fn brackets_in_a_name() {
    let setup = "mkdir '[id]' && touch '[id]/page.js' '[id]/other.js'";
    check(
        setup,
        "git add '[id]/page.js' && git commit -m m",
        &["[id]/page.js"],
    );
    check(
        setup,
        "cd '[id]' && git add 'o*' && git commit -m m",
        &["[id]/other.js"],
    );
    check(
        setup,
        "git add [id] && git commit -m m",
        &["[id]/other.js", "[id]/page.js"],
    );
}

#[test]
fn a_path_that_arrives_through_a_symlink() {
    let setup = format!("{DIRTY} && ln -s repo ../link && ln -s src short");
    check(
        &setup,
        "cd ../link/src && git commit -m m c.py",
        &["src/c.py"],
    );
    check(&setup, "cd short && git commit -m m c.py", &["src/c.py"]);
}

#[test]
fn a_soft_reset_and_the_same_commit_again_change_nothing() {
    check(
        "echo 1 >> a.py && git commit -qam one",
        "git reset --soft HEAD~1 && git commit -m two",
        &[],
    );
}

#[test]
fn reset_tells_a_branch_from_a_file() {
    let setup =
        "git branch old && echo 1 >> a.py && git commit -qam one && echo 1 >> b.py && git add b.py";
    check(
        setup,
        "git reset old && git commit --allow-empty -m m",
        &["a.py"],
    );
    check(
        setup,
        "git reset old a.py && git commit -m m",
        &["a.py", "b.py"],
    );
    check(
        setup,
        "git reset b.py && git commit --allow-empty -m m",
        &[],
    );
}

#[test]
fn untracking_everything_and_adding_it_back() {
    let setup = "echo '*.txt' >> .gitignore && echo 1 >> src/d.txt";
    check(
        setup,
        "git rm -rq --cached . && git add . && git commit -m m",
        &[".gitignore"],
    );
}

#[test]
fn writes_and_deletions_on_the_line() {
    check(
        "true",
        "echo 1 >> a.py && echo 1 > x.log && git add -A && git commit -m m",
        &["a.py"],
    );
    check(
        "true",
        "echo 1 > new.py && rm -r docs && git commit -am m",
        &["docs/f.md"],
    );
    check("true", "rm src/*.py && git commit -am m", &["src/c.py"]);
    assumes(
        "echo > src && git commit -m m src",
        &["src/c.py", "src/d.txt", "src/deep/e.py"],
    );
}

#[test]
fn computed_paths_mean_all_that_is_dirty() {
    let tracked = ["README.md", "a.py", "b.py", "docs/f.md", "src/c.py"];
    assumes("git commit -m m $files", &tracked);
    assumes("git add -p && git commit -m m", &tracked);
    assumes(
        "git add -f $files && git commit -m m",
        &[
            "README.md",
            "a.py",
            "b.py",
            "docs/f.md",
            "new.py",
            "src/c.py",
        ],
    );
    assumes("git add docs/$name && git commit -m m", &["docs/f.md"]);
}

#[test]
fn a_plain_commit_does_not_read_the_work_tree() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo 1 >> b.py && git add b.py && echo 1 >> a.py && echo 'a.py filter=spy' > .gitattributes \
        && git config filter.spy.clean 'echo >> ../reads; cat'");
    let reads = || std::fs::read(sandbox.outside("reads")).map_or(0, |lines| lines.len());
    let repo = sandbox.open();
    assert_eq!(
        repo.predict(&sandbox.steps("git commit -m m"))
            .unwrap()
            .len(),
        1
    );
    assert_eq!(reads(), 0);
    assert_eq!(
        repo.predict(&sandbox.steps("git commit -am m"))
            .unwrap()
            .len(),
        2
    );
    repo.snapshot().unwrap();
    assert_eq!(reads(), 1);
}

/// Where a file is staged in a directory's place, git 2.47 records the directory's deletion even in
/// a commit that excludes both.
#[test]
fn known_gap_an_excluded_directory_that_became_a_file() {
    let sandbox = Sandbox::new();
    sandbox.sh("rm -r docs && touch docs && git add docs");
    let steps = sandbox.steps("git commit -m m . ':!docs'");
    assert!(sandbox.open().predict(&steps).unwrap().is_empty());
}
