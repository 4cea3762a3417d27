//! Commits that exist already. The tip has version 0 of every path.

use super::*;

#[track_caller]
fn check(facts: &[&str], paths: &str, expected: &str) {
    let paths: Vec<_> = paths.split(' ').map(RepoPath::new).collect();
    let story = Story::new(facts);
    let changes = (&story.repo as &dyn RepoFacts).unchanged(&paths);
    story
        .judge(Subject::Range(Range {
            changes,
            ..Range::default()
        }))
        .is(expected);
}

#[test]
fn one_pass_of_any_session_must_have_all_the_paths_as_the_tip_has_them() {
    check(&[], "README.md", "allowed");
    check(&[], "a.py", "NoRun");
    check(&["other: green"], "a.py b.py", "allowed");
    check(&["green a.py=1", "green b.py=1"], "a.py b.py", "Stale");
    check(&["green", "other: red"], "a.py", "Failed");
    check(&["red", "waive"], "a.py", "Waived");
}

#[test]
fn other_code_needs_no_new_run() {
    check(&["green @old"], "a.py", "allowed");
    check(&["green @old"], "a.py lib.py", "Stale");
}

#[test]
fn a_failure_is_old_only_if_an_earlier_commit_had_it() {
    let (on_tip, before) = ("red fails:t", "red fails:t @old");
    check(&[on_tip], "lib.py", "Failed");
    check(&[on_tip, on_tip], "lib.py", "Failed");
    check(
        &[before, "red fails:t lib.py=0 @old"],
        "lib.py",
        "OldFailures",
    );
    check(
        &[before, "red fails:t lib.py=0 @old", on_tip],
        "lib.py",
        "OldFailures",
    );
    // Nothing shows that the range was built on that tree.
    check(&[before, on_tip], "lib.py", "Failed");
}
