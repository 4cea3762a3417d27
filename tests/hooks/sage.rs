//! Where there is no content to go by: Sage's own state, and directories that are no repo.

use super::*;

#[test]
fn sages_state_speaks_for_a_session_that_our_tracker_never_saw() {
    #[rustfmt::skip]
    let cases = [
        ("last_source_edit=1000\nlast_test_run=2000\n", SILENT),
        ("on=s\r\nlast_test_run=2000\r\nlast_test_session=s1\r\n", SILENT),
        ("last_source_edit=2000\nlast_test_run=1000\n", "since the last test run"),
        ("last_source_edit=1000\n", "run the tests"),
        ("last_source_edit=1000\nlast_test_run=2000\nlast_test_session=other\n", "run the tests"),
    ];
    for (room, stage) in [(Room::new(), "git add -A"), (Room::without_git(), "true")] {
        let agent = Agent::unseen(room, "");
        agent.room.sh(stage);
        for (state, expected) in cases {
            agent.room.write(".sage/tmp/verify-state", state);
            has(&agent.asks("git commit -m x"), expected);
            let chained = "python3 -m pytest -q && git commit -m x";
            assert_eq!(agent.asks(chained), SILENT, "{state}");
        }
    }
}

#[test]
fn sages_state_is_no_evidence_once_our_tracker_has_seen_the_session() {
    let agent = Agent::new();
    agent.runs(EDIT);
    agent
        .room
        .write(".sage/tmp/verify-state", "last_test_run=9999999999999\n");
    has(&agent.asks("git commit -am x"), "exit 2\n");
}

#[test]
fn outside_a_repo_the_last_edit_and_the_last_test_decide() {
    let agent = Agent::unseen(Room::without_git(), "");
    let edit = |path| {
        let call = json!({"tool_name": "Edit", "tool_input": {"file_path": path}});
        agent.feed(TRACKER, call.to_string());
    };
    let commit = || agent.asks("git commit -m x");
    assert_eq!(commit(), SILENT);
    edit("README.md");
    assert_eq!(commit(), SILENT);
    edit("calc.py");
    has(&commit(), "run the tests");
    agent.runs("pytest");
    assert_eq!(commit(), SILENT);
    edit("calc.py");
    has(&commit(), "calc.py changed since the last test run");
    agent.runs(&format!("{BREAK}; pytest"));
    has(&commit(), "`pytest` failed");
    assert_eq!(agent.asks("pytest && git commit -m x"), SILENT);
}
