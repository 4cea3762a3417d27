//! A commit's line, git's hook, the backstop, and sessions that no tracker sees.

use super::*;

#[track_caller]
fn check(facts: &[&str], ahead: &str, changes: &str, expected: &str) {
    Story::new(facts).commit(ahead, changes).is(expected);
}

#[test]
fn a_commit_that_depends_on_a_test_step_is_judged_as_if_it_had_passed() {
    check(&[], "test &&", "a.py=1", "allowed");
    check(&["red a.py=1"], "test &&", "a.py=1", "allowed");
    check(&[], "write:a.py && test &&", "a.py=1", "allowed");
    check(&[], "test ;", "a.py=1", "NoRun Unguarded");
    check(&[], "test &&", "web/a.js=1", "OtherProject");
}

#[test]
fn a_writer_of_code_after_the_last_tests_blocks() {
    let green = &["green a.py=1"];
    check(green, "write:a.py &&", "a.py=1", "Unwritten");
    check(green, "write:* ;", "a.py=1", "Unwritten");
    check(&[], "test && write:a.py &&", "a.py=1", "Unwritten");
    for harmless in [
        "write:README.md",
        "write:build/a.py",
        "write:new-message",
        "rm:b.py",
        "unknown",
        "fmt",
    ] {
        check(green, harmless, "a.py=1", "allowed");
    }
    check(&[], "switch &&", "README.md=1", "allowed");
    check(green, "switch &&", "a.py=1", "Unwritten");
    check(&["waive-session"], "write:a.py", "a.py=1", "Waived");
}

#[test]
fn the_tests_of_the_repos_hook_count_only_if_git_will_run_it() {
    check(&["hook-tests"], "", "a.py=1", "allowed");
    check(&["hook-tests"], "write:a.py", "a.py=1", "allowed");
    check(&["hook-tests"], "no-hooks ;", "a.py=1", "NoRun");
    for (text, ran) in [
        ("commit", true),
        ("no-hooks ; commit", false),
        ("commit write:a.py", false),
        ("unknown", false),
    ] {
        assert_eq!(FinishedLine::ran_hooks(&line(text)), ran, "{text}");
    }
}

#[test]
fn a_block_tells_of_a_run_that_is_still_going() {
    check(&["running"], "", "a.py=1", "NoRun StillRunning");
}

#[test]
fn gits_hook_lets_a_person_stage_a_part_of_a_tested_file() {
    let staged = |facts, by_agent, not_started| {
        let changes = &diff("0", "a.py=1");
        Story::new(facts).judge(Subject::Commit(Commit::Staged {
            changes,
            by_agent,
            not_started,
        }))
    };
    staged(&["now a.py=2", "green a.py=2"], false, None).is("PartlyStaged");
    staged(&["now a.py=2", "green a.py=2"], true, None).is("Stale");
    staged(&["now a.py=1", "hook-tests"], true, None).is("allowed");
    staged(&["now a.py=1"], false, Some("test")).is("CouldNotStart");
}

#[test]
fn the_backstop_trusts_a_chain_that_passed_and_then_moved_on() {
    let landed = |text, passed: &[usize]| {
        Story::new(&[]).judge(Subject::Commit(Commit::Landed {
            changes: &diff("0", "a.py=1"),
            steps: &line(text),
            passed: &passed.iter().copied().collect(),
        }))
    };
    landed("test && commit && write:*", &[0]).is("allowed");
    landed("test && commit && write:*", &[]).is("NoRun");
    landed("test ; commit && write:*", &[0]).is("NoRun");
    landed("test && write:a.py && commit && write:*", &[0]).is("NoRun");
    landed("test && commit && unknown", &[0]).is("NoRun");
}

#[test]
fn outside_a_repo_the_last_edit_and_the_last_run_decide() {
    let check = |facts, ahead, expected| check(facts, ahead, "no-repo", expected);
    check(&["wrote README.md"], "", "allowed");
    check(&["wrote a.py"], "", "NoRun");
    check(&["wrote a.py"], "test &&", "allowed");
    check(&["wrote a.py", "green", "unknown"], "", "allowed");
    check(&["wrote a.py", "red"], "", "Failed");
    check(&["green", "wrote a.py"], "", "Stale");
}

#[test]
fn sages_state_speaks_where_our_tracker_is_silent() {
    check(&["no-tracker"], "", "a.py=1", "NoRun TrackerSilent");
    check(&["sage 1 2"], "", "a.py=1", "allowed");
    check(
        &["sage 1 2", "red a.py=1"],
        "",
        "a.py=1",
        "Failed TrackerSilent",
    );
    for changes in ["a.py=1", "no-repo"] {
        check(&["sage 3 2"], "", changes, "Stale TrackerSilent");
        check(&["sage 3 2"], "test &&", changes, "allowed");
    }
}
