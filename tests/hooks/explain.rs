//! `sage-verify-gate --explain`.

use super::*;

fn story() -> Agent {
    let agent = Agent::new();
    for step in [
        "pytest -q",
        EDIT,
        "echo Hi > README.md",
        "pytest -k nothing",
        "git add -A",
    ] {
        agent.runs(step);
    }
    agent
}

#[test]
fn shows_paths_runs_verdict_and_next_step_and_changes_nothing() {
    let agent = story();
    let everything = "find . -type f -printf '%p %s %T@\\n' | sort";
    let before = agent.room.sh(everything);
    assert_eq!(
        agent.person("sage-verify-gate --explain"),
        "\
exit 2
--- stdout
command: git commit
session: s1
paths:
  README.md: prose (document or picture); evidence: none needed
  calc.py: code (source), project . (python); evidence: missing
runs:
  `pytest -q` in .: passed, full; does not count: it had other content in calc.py
  `pytest -k nothing` in .: unknown, targeted; does not count: no tests ran
verdict: block: calc.py changed, and `pytest -k nothing` did not count: no tests ran
next:    your next step is to run the tests (`pytest -q`) yourself, with your shell tool, then commit again
"
    );
    assert_eq!(agent.room.sh(everything), before);
}

#[test]
fn takes_a_command_a_session_and_json() {
    let agent = story();
    agent.runs("pytest");
    let json = agent
        .room
        .sh("sage-verify-gate --explain 'git commit -am x' --json");
    let json: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["verdict"], "allow");
    assert_eq!(json["paths"][1]["evidence"], "passed `pytest`");
    assert_eq!(json["runs"][2]["counts_for_commit"], true);
    let other = agent.person("sage-verify-gate --explain --session s2");
    has(&other, "exit 2\n");
    has(&other, "does not count: it is another session's");
    has(
        &agent.person("CLAUDE_CODE_SESSION_ID=s3 sage-verify-gate --explain"),
        "session: s3",
    );
    has(
        &agent.person("sage-verify-gate --explain ls"),
        "allow: this command makes no commit",
    );
    has(
        &agent.person("sage-verify-gate --explain --nope"),
        "exit 1\n",
    );
}

#[test]
fn says_what_a_plain_commit_would_leave_out() {
    let agent = Agent::new();
    agent.runs(EDIT);
    has(
        &agent.person("sage-verify-gate --explain"),
        "note:    it would leave out calc.py; for those",
    );
}

#[test]
fn asking_about_a_block_does_not_blame_the_tracker() {
    let agent = Agent::new();
    agent.runs(&format!("{EDIT} && git add calc.py"));
    has(&agent.asks("git commit"), "commit blocked");
    let explained = agent.person("sage-verify-gate --explain");
    assert!(!explained.contains("tracker"), "{explained}");
    has(&agent.asks("git commit"), "the tracker is not working");
}
