//! The end of a turn.

use super::*;

/// The turn began on HEAD's content, and ends with the changes `now`.
fn end(facts: &[&str], now: &str, message: &str, so_far: &Nudges) -> Verdict {
    let now_fact = format!("now {now}");
    let mut story = Story::new(&[facts, &[&now_fact]].concat());
    story.settings.max_pre_verify_nudges = 1;
    story.judge(Subject::Turn(TurnEnd {
        message,
        began: 0,
        changes: &|| diff("0", now),
        head_moved: false,
        may_nudge: true,
        so_far,
    }))
}

#[track_caller]
fn check(facts: &[&str], now: &str, message: &str, expected: &str) {
    end(facts, now, message, &Nudges::default()).is(expected);
}

#[test]
fn the_sessions_own_untested_code_is_nudged() {
    check(&["wrote a.py"], "a.py=1", "Done.", "Untested NoRun");
    check(&["wrote *"], "a.py=1", "Done.", "Untested NoRun");
    check(
        &["wrote a.py", "red a.py=1"],
        "a.py=1",
        "Done.",
        "Untested Failed",
    );
    check(
        &["wrote a.py", "green a.py=1"],
        "a.py=1",
        "Done.",
        "allowed",
    );
    check(
        &["wrote README.md"],
        "README.md=1 a.py=1",
        "Done.",
        "allowed",
    );
    check(&["other: wrote a.py"], "a.py=1", "Done.", "allowed");
    check(&["wrote a.py", "running"], "a.py=1", "Done.", "allowed");
    check(
        &["wrote a.py", "no-suite", "test-files"],
        "a.py=1",
        "Done.",
        "allowed",
    );
}

#[test]
fn a_content_is_nudged_once_and_a_turn_twice() {
    let mut so_far = Nudges::default();
    for (now, is_nudged) in [
        ("a.py=1", true),
        ("a.py=1", false),
        ("a.py=2", true),
        ("a.py=3", false),
    ] {
        let verdict = end(&["wrote a.py"], now, "Done.", &so_far);
        assert_eq!(verdict.nudge().is_some(), is_nudged, "{now}");
        assert_eq!(verdict.for_pre_verify().is_empty(), is_nudged, "{now}");
        verdict.nudge().inspect(|nudge| so_far.count(nudge));
    }
}

#[test]
fn a_claim_needs_a_pass_on_the_present_content() {
    let check = |facts, now, expected| check(facts, now, "The tests pass.", expected);
    check(&["green a.py=1"], "a.py=1 README.md=1", "allowed");
    check(&["red a.py=1", "green a.py=1"], "a.py=1", "allowed");
    check(&[], "", "Claim");
    check(&["no-tracker"], "", "allowed");
    check(&["green a.py=1"], "a.py=2", "Claim");
    check(&["red a.py=1", "green only:x a.py=1"], "a.py=1", "Claim");
    check(&["red fails:t", "red fails:t a.py=1"], "a.py=1", "Claim");
}
