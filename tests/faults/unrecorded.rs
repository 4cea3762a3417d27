//! What cannot be recorded locks nothing, and a clock that is set back lets nothing through.

use std::fs;

use sage_harness::Room;

use super::*;

#[test]
fn a_pass_that_is_lost_lets_its_commit_through_and_the_person_hears() {
    let agent = untested();
    agent
        .room
        .sh("git add -A && cp .git/index ../index && echo junk > .git/index");
    assert_eq!(agent.feed(TRACKER, after_a_pass(&agent)), SILENT);
    agent.room.sh("cp ../index .git/index");
    assert_eq!(passes_on_record(&agent), 0);
    let told = "person: sage-verify: this command goes through unchecked: the tests passed, but";
    has(&agent.asks(COMMIT), told);
    agent.runs(EDIT);
    has(&agent.asks(COMMIT), BLOCKED);
}

#[test]
fn a_ledger_that_cannot_be_used_is_named_to_the_person() {
    let agent = untested();
    agent
        .room
        .write(".sage/tmp/ledger/version", "sage-verify ledger 99\n");
    has(
        &agent.asks(COMMIT),
        "goes through unchecked: cannot use the ledger",
    );
}

/// Moves each time on record an hour ahead.
fn set_the_clock_back(agent: &Agent) {
    let time = regex_lite::Regex::new(r"\b1[0-9]{12}\b").unwrap();
    for file in agent
        .room
        .sh("find \"$PWD\"/.sage/tmp -name '*.json*'")
        .lines()
    {
        let later = |found: &regex_lite::Captures| {
            (found[0].parse::<u64>().unwrap() + 3_600_000).to_string()
        };
        let text = fs::read_to_string(file).unwrap();
        fs::write(file, &*time.replace_all(&text, later)).unwrap();
    }
}

#[test]
fn a_red_run_stands_against_another_sessions_pass_from_the_future() {
    let agent = Agent::with("verify: {evidence: any}");
    agent.runs(EDIT);
    let mut theirs: serde_json::Value = serde_json::from_str(&after_a_pass(&agent)).unwrap();
    theirs["session_id"] = "another".into();
    agent.feed(TRACKER, theirs.to_string());
    assert_eq!(agent.asks(COMMIT), SILENT);
    agent
        .room
        .sh("rm .sage/tmp/ledger/sessions/*/notices.jsonl");
    set_the_clock_back(&agent);
    let mut red = agent.bash_call("pytest -q");
    red["error"] = "Exit code 1\n1 failed in 0.01s".into();
    agent.hook(TRACKER, "PostToolUseFailure", red);
    has(&agent.asks(COMMIT), BLOCKED);
}

#[test]
fn outside_a_repo_the_order_of_edits_and_runs_outlasts_the_clock() {
    let agent = Agent::unseen(Room::without_git(), "");
    agent.runs(EDIT);
    agent.feed(TRACKER, after_a_pass(&agent));
    set_the_clock_back(&agent);
    agent.runs(EDIT);
    has(&agent.asks(COMMIT), BLOCKED);
    agent.feed(TRACKER, after_a_pass(&agent));
    assert_eq!(agent.asks(COMMIT), SILENT);
}
