//! Blocks that running the tests again may not clear.

use super::*;

#[track_caller]
fn check(facts: &[&str], expected: &str) {
    Story::new(facts).commit("", "a.py=1").is(expected);
}

#[test]
fn the_waiver_is_named_where_no_run_may_help() {
    check(&["unstarted a.py=1"], "Uncounted WayOut");
    check(&["red fails:a.py::fresh a.py=1"], "Failed WayOut");
    check(&["red fails:a.py::fresh fails:a.py::old a.py=1"], "Failed");
}

#[test]
fn a_second_block_says_what_has_not_changed() {
    let again = |facts: &[&str], then: &[&str]| {
        let block = format!(
            "refused {}",
            Story::new(facts).commit("", "a.py=1").reason()
        );
        Story::new(&[facts, &[&block], then].concat()).commit("", "a.py=1")
    };
    again(&[], &[]).is("NoRun NoRunSinceBlock");
    again(&["red a.py=1"], &["red a.py=1"]).is("Failed WayOut");
    again(&["red a.py=1"], &["wrote a.py", "red a.py=1"]).is("Failed");
}

#[test]
fn tests_that_cannot_start_let_a_commit_through_only_if_the_config_says_so() {
    check(&["allow-unrunnable"], "NoRun");
    check(
        &["allow-unrunnable", "red lacked:old a.py=1"],
        "CouldNotStart",
    );
    // The change itself imports the one, and is the other.
    check(&["allow-unrunnable", "red lacked:fresh a.py=1"], "Failed");
    check(&["allow-unrunnable", "red lacked:a a.py=1"], "Failed");
    check(&["allow-unrunnable", "unstarted a.py=1"], "CouldNotStart");
    check(
        &["allow-unrunnable", "unstarted only:typo a.py=1"],
        "Uncounted WayOut",
    );
    check(
        &["allow-unrunnable", "green", "unstarted a.py=1"],
        "Uncounted WayOut",
    );
}

#[test]
fn a_stash_is_advised_only_if_it_takes_nothing_of_others_and_can_show_something() {
    let advice = |facts: &[&str]| {
        let verdict = Story::new(&[facts, &["red fails:old a.py=1"]].concat()).commit("", "a.py=1");
        let text = verdict.notes.first().map(ToString::to_string);
        text.map(|text| text.split('`').nth(1).unwrap().to_owned())
    };
    assert_eq!(advice(&["now a.py=1"]).unwrap(), "git stash -u");
    for theirs in ["now a.py=1 notes.md=1", "now a.py=1 .sage/config.yaml=1"] {
        assert_eq!(advice(&[theirs]).unwrap(), "git stash push -u -- :/a.py");
    }
    assert_eq!(advice(&["now a.py=1 b.py=1"]), None);
    assert_eq!(advice(&["now a.py=1", "green"]), None);
}

#[test]
fn no_message_is_over_2_kb() {
    let long: String = (0..50)
        .map(|n| format!("{}{n}.py=1 ", "é".repeat(200)))
        .collect();
    let at = ShellDir {
        root: "/repo".into(),
        here: "/repo".into(),
    };
    let message = Story::new(&[]).commit("", &long).block_message(&at);
    assert!(
        message.len() <= 2048 && message.contains("run the tests (`test`)"),
        "{message}"
    );
}
