//! Passes that may not be of the content that is committed.

use super::*;

#[track_caller]
fn check(facts: &[&str], expected: &str) {
    Story::new(facts).commit("", "a.py=2").is(expected);
}

#[test]
fn a_test_that_was_red_and_never_run_again_gets_one_note() {
    let (red, other) = (
        "red only:t.py fails:t.py::x a.py=1",
        "green only:u.py a.py=2",
    );
    check(&[red, other], "NotRunAgain");
    check(&[red, "committed", other], "allowed");
    check(&[red, "green only:t.py::x a.py=2"], "allowed");
    check(&[red, "green a.py=2"], "allowed");
}

#[test]
fn another_project_must_be_red_on_this_very_change() {
    check(&["red in:web a.py=2", "green a.py=2"], "OtherProjectRed");
    check(&["red in:web a.py=1", "green a.py=2"], "allowed");
    check(
        &["red in:web a.py=2", "green in:web a.py=2", "green a.py=2"],
        "allowed",
    );
    check(
        &[
            "red in:web fails:w",
            "red in:web fails:w a.py=2",
            "green a.py=2",
        ],
        "allowed",
    );
}

#[test]
fn a_replay_is_doubted_unless_a_real_run_had_the_change() {
    check(&["green", "green replayed a.py=2"], "Replayed");
    check(&["other: green a.py=2", "green replayed a.py=2"], "allowed");
}

#[test]
fn a_source_file_that_gitignore_hides_is_named() {
    check(&["wrote build/b.py", "green a.py=2"], "IgnoredSources");
    check(&["wrote build/notes.md", "green a.py=2"], "allowed");
    check(&["other: wrote build/b.py", "green a.py=2"], "allowed");
}

#[test]
fn a_dependant_that_the_change_broke_has_no_old_failure() {
    check(
        &["red in:plugin fails:p a.py=2", "green a.py=2"],
        "OtherProjectRed",
    );
}
