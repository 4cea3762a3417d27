//! Other writers, other versions, and names that are not ours to trust.

use std::fs::{self, File};
use std::io::Write;
use std::process::Stdio;

use sage_policy::{RepoPath, Targets};

use super::*;

#[test]
fn sixteen_trackers_at_once_lose_no_record() {
    const ROUNDS: usize = 5;
    let agent = untested();
    for round in 0..ROUNDS {
        let file = format!("edited{round}.py");
        let edit = json!({"tool_name": "Write", "tool_input": {"file_path": file, "content": ""}});
        let mut payloads = Vec::from_iter((0..15).map(|_| after_a_pass(&agent)));
        payloads.insert(round * 3, agent.payload("PostToolUse", edit).to_string());
        let start = |payload: &String| {
            let mut tracker = agent.room.process(TRACKER);
            let mut tracker = tracker.stdin(Stdio::piped()).spawn().unwrap();
            let input = tracker.stdin.as_mut().unwrap();
            input.write_all(payload.as_bytes()).unwrap();
            tracker
        };
        // Each waits for the end of its input, so they set off together.
        let mut trackers: Vec<_> = payloads.iter().map(start).collect();
        trackers.iter_mut().for_each(|tracker| tracker.stdin = None);
        for mut tracker in trackers {
            assert!(tracker.wait().unwrap().success());
        }
        let edited = Targets::Paths(vec![RepoPath::new(file)]);
        let writes = ledger(&agent).writes_since(0).unwrap();
        assert!(writes.iter().any(|write| write.targets == edited));
    }
    assert_eq!(ledger(&agent).faults().unwrap(), []);
    assert_eq!(passes_on_record(&agent), 15 * ROUNDS);
    assert_eq!(agent.asks(COMMIT), SILENT);
}

#[test]
fn held_locks_lose_no_run_and_do_not_lock_the_repo() {
    let agent = Agent::new();
    agent.runs("pytest");
    agent.runs(EDIT);
    has(&agent.asks(COMMIT), BLOCKED);
    let found = agent.room.sh("find \"$PWD/.sage/tmp\" -name '*.lock'");
    let locks: Vec<_> = found
        .lines()
        .map(|path| File::open(path).unwrap())
        .collect();
    assert!(locks.len() >= 4, "{found}");
    locks.iter().for_each(|lock| lock.lock().unwrap());

    has(&agent.asks(COMMIT), BLOCKED);
    assert_eq!(agent.runs("pytest") + &agent.asks(COMMIT), SILENT.repeat(2));
    assert_eq!(passes_on_record(&agent), 2);
}

#[test]
fn a_newer_ledger_is_left_alone_and_does_not_lock_the_repo() {
    let agent = untested();
    let marker = ".sage/tmp/ledger/version";
    agent.room.write(marker, "sage-verify ledger 99\n");
    let files = || agent.room.sh("find .sage -type f | sort | xargs cksum");
    let before = files();
    let shown = agent.asks(COMMIT);
    assert!(
        shown.starts_with("person: ") && shown.contains("a newer sage-verify"),
        "{shown}"
    );
    assert_eq!(agent.runs("pytest"), SILENT);
    for event in ["SessionStart", "UserPromptSubmit"] {
        assert_eq!(agent.hook(TRACKER, event, json!({})), SILENT);
    }
    assert_eq!(agent.hook(GATE, "Stop", json!({})), SILENT);
    has(&agent.person("sage-verify doctor"), "newer");
    assert_eq!(files(), before);
}

#[test]
fn a_session_id_that_looks_like_a_path_is_only_a_name() {
    let mut agent = untested();
    let absolute = agent.room.root().join("planted").display().to_string();
    let outside_the_ledger = "find .. -path ../repo/.sage/tmp -prune -o -print | sort";
    let before = agent.room.sh(outside_the_ledger);
    #[rustfmt::skip]
    let ids = ["../../../planted", "..", "a/b", "nul\0", &absolute, &"x".repeat(5000)];
    for id in ids {
        agent = agent.in_session(id);
        agent.hook(TRACKER, "SessionStart", json!({}));
        has(&agent.asks(COMMIT), BLOCKED);
        let recorded = agent
            .room
            .command(TRACKER)
            .write_stdin(after_a_pass(&agent))
            .ok();
        assert!(recorded.is_ok());
        assert_eq!(passes_on_record(&agent), 1);
        assert_eq!(agent.asks(COMMIT), SILENT);
    }
    assert_eq!(agent.room.sh(outside_the_ledger), before);
}

#[test]
fn a_link_planted_in_the_ledger_is_not_written_through() {
    let agent = Agent::new();
    agent.runs("pytest");
    let victim = agent.room.root().join("victim");
    fs::write(&victim, "untouched").unwrap();
    let plant = "find .sage/tmp/ledger -type f -exec ln -sf \"$PWD/../victim\" {} ';'";
    agent.room.sh(plant);
    agent.runs(EDIT);
    has(&agent.asks(COMMIT), BLOCKED);
    assert_eq!(agent.runs("pytest") + &agent.asks(COMMIT), SILENT.repeat(2));
    assert_eq!(fs::read_to_string(victim).unwrap(), "untouched");
}
