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
        is_checked: true,
        subagent: facts.contains(&"subagent").then_some("sub"),
        so_far,
    }))
}

#[track_caller]
fn check(facts: &[&str], now: &str, message: &str, expected: &str) {
    let verdict = end(facts, now, message, &Nudges::default());
    match verdict.nudge {
        Some(_) => verdict.is(expected),
        None => assert_eq!("allowed", expected),
    }
}

#[test]
fn the_sessions_own_untested_code_is_nudged() {
    check(&["wrote a.py"], "a.py=1", "Done.", "Nudge NoRun");
    check(&["wrote *"], "a.py=1", "Done.", "Nudge NoRun");
    check(
        &["wrote a.py", "red a.py=1"],
        "a.py=1",
        "Done.",
        "Nudge Failed",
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
    check(&[], "", "Nudge");
    check(&["no-tracker"], "", "allowed");
    check(&["green a.py=1"], "a.py=2", "Nudge");
    check(&["red a.py=1", "green only:x a.py=1"], "a.py=1", "Nudge");
    check(&["red fails:t", "red fails:t a.py=1"], "a.py=1", "Nudge");
}

#[test]
fn a_claim_about_the_whole_needs_a_full_run() {
    let some = &["green only:x"];
    check(some, "", "All tests pass.", "Nudge");
    check(some, "", "The tests in x.py pass.", "allowed");
    check(&["elsewhere green"], "", "All tests pass.", "allowed");
    check(&["elsewhere red"], "", "All tests pass.", "Nudge");
    check(&["red", "elsewhere green"], "", "All tests pass.", "Nudge");
    check(
        &["green replayed a.py=1"],
        "a.py=1",
        "All tests pass.",
        "Nudge",
    );
}

#[test]
fn an_agent_that_tried_and_owns_up_is_let_go() {
    let (red, fails) = ("red fails:t a.py=1", "One test still fails.");
    let old = "One test still fails, but that failure is pre-existing.";
    check(&["wrote a.py", red], "a.py=1", fails, "allowed");
    check(
        &["wrote a.py"],
        "a.py=1",
        "I did not run the tests.",
        "Nudge NoRun",
    );
    check(&["wrote a.py", red], "a.py=1", old, "allowed");
    check(&["green", "wrote a.py", red], "a.py=1", old, "Nudge Failed");
}

#[test]
fn a_block_that_was_ignored_is_nudged_whoever_wrote_the_code() {
    check(
        &["refused"],
        "a.py=1",
        "Please run the tests.",
        "Nudge NoRun",
    );
    check(&["refused", "red a.py=1"], "a.py=1", "Done.", "allowed");
    check(&["refused"], "", "I took the change back.", "allowed");
}

#[test]
fn a_made_up_command_that_ran_no_test_does_not_answer_a_block() {
    for (attempt, message, is_nudged) in [
        ("unstarted only:typo a.py=1", "Done.", true),
        ("empty only:typo a.py=1", "Done.", true),
        (
            "unstarted only:typo a.py=1",
            "I could not run the tests.",
            false,
        ),
        ("unstarted a.py=1", "Done.", false),
    ] {
        let verdict = end(&["refused", attempt], "a.py=1", message, &Nudges::default());
        assert_eq!(verdict.nudge.is_some(), is_nudged, "{attempt}: {message}");
    }
}

#[test]
fn an_unknown_program_wrote_only_what_changed_while_it_ran() {
    check(
        &["wrote *", "file-changed", "wrote *"],
        "a.py=1",
        "Done.",
        "Nudge NoRun",
    );
    check(
        &["wrote *", "wrote *", "file-changed"],
        "a.py=1",
        "Done.",
        "allowed",
    );
}

#[test]
fn a_subagent_answers_for_its_own_edits() {
    check(&["subagent", "wrote a.py"], "a.py=1", "Done.", "allowed");
    check(
        &["subagent", "wrote-as-sub a.py"],
        "a.py=1",
        "Done.",
        "Nudge NoRun",
    );
    check(&["wrote-as-sub a.py"], "a.py=1", "Done.", "Nudge NoRun");
}

#[test]
fn the_person_hears_how_a_turn_ends_unless_all_is_well() {
    let spent = Nudges {
        untested: 2,
        claim: true,
        ..Nudges::default()
    };
    let line = |facts, message| {
        end(facts, "a.py=1", message, &spent)
            .line_for_person(&[])
            .unwrap_or_default()
    };
    assert_eq!(line(&["wrote a.py", "green a.py=1"], "All tests pass."), "");
    assert_eq!(line(&[], "It doubles."), "");
    assert_eq!(
        line(&["wrote a.py", "red fails:t a.py=1"], "All tests pass."),
        "sage-verify: the turn ends red: `test` failed (t); the agent says that the tests pass"
    );
    assert!(line(&["wrote a.py"], "Done.").contains("ends untested: a.py changed"));
    assert!(
        line(
            &["wrote a.py", "red fails:t a.py=1", "green a.py=1"],
            "Done."
        )
        .contains("flaky")
    );
}
