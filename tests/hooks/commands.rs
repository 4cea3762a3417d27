//! `run`, `waive`, `trust` and `log`, and the settings that change what counts.

use super::*;

const COMMIT: &str = "git commit -am change";

#[test]
fn run_passes_streams_and_status_through() {
    let agent = Agent::new();
    assert_eq!(
        agent.person("echo in | sage-verify run -- sh -c 'cat; echo err >&2; exit 7'"),
        "exit 7\n--- stdout\nin\n--- stderr\nerr\n\
         sage-verify: no test run was recorded: it is not a known test command\n"
    );
    has(
        &agent.person("sage-verify run -- no-such-program"),
        "exit 127\n",
    );
    has(
        &agent.person("sage-verify run -- sh -c 'kill -9 $$'"),
        "exit 137\n",
    );
    assert_eq!(
        agent
            .room
            .sh("sage-verify run -- seq 500000 | (sleep 3; wc -l)"),
        "500000\n"
    );
}

#[test]
fn run_records_for_the_calling_session_with_no_tracker() {
    let agent = Agent::unseen(Room::new(), "");
    let run = "git add -A; CLAUDE_CODE_SESSION_ID=s1 sage-verify run -- pytest | head -1";
    agent.room.sh(run);
    assert_eq!(agent.asks("git commit"), SILENT);
    agent.room.sh(&format!("{BREAK}; {run}"));
    has(&agent.asks("git commit"), "`pytest` failed");
}

#[test]
fn a_persons_run_counts_only_as_the_answer_to_a_block() {
    let agent = Agent::new();
    agent.runs(EDIT);
    agent.room.sh("sage-verify run -- pytest");
    has(&agent.asks(COMMIT), "exit 2\n");
    agent.room.sh("sage-verify run -- pytest");
    assert_eq!(agent.asks(COMMIT), SILENT);
}

#[test]
fn require_and_evidence() {
    let agent = Agent::with("verify: {require: full, evidence: any}");
    agent.runs(EDIT);
    agent.runs("pytest -k add");
    has(
        &agent.asks(COMMIT),
        "`pytest -k add` ran only some tests, where this repo asks for all",
    );
    agent.runs("pytest");
    assert_eq!(agent.in_session("s2").asks(COMMIT), SILENT);
}

#[test]
fn recover_runs_the_tests_once_it_is_trusted() {
    let agent = Agent::with("verify: {recover: run}");
    agent.runs(EDIT);
    has(&agent.asks(COMMIT), "no test run");
    agent.room.sh("sage-verify trust");
    assert_eq!(agent.asks(COMMIT), SILENT);
    agent.runs(BREAK);
    has(&agent.asks(COMMIT), "1 failed");
    agent.room.sh("sage-verify trust --revoke");
    agent.runs("git checkout calc.py && echo 'Y = 1' >> calc.py");
    has(&agent.asks(COMMIT), "since the last test run");
}

#[test]
fn a_session_waiver_is_for_that_session() {
    let agent = Agent::new();
    has(
        &agent.person("sage-verify waive --session no database"),
        "Waived for session s1",
    );
    assert_eq!(
        agent.asks(&format!("{BREAK} && {COMMIT}")),
        "agent: sage-verify: waived by the user: no database\n"
    );
    agent.runs(BREAK);
    let other = agent.in_session("s2");
    has(&other.asks(COMMIT), "exit 2\n");
    has(
        &other.person("sage-verify waive --session s1 again"),
        "Waived for session s1",
    );
}

#[test]
fn the_log_is_a_timeline_with_totals() {
    let agent = Agent::new();
    agent.runs(BREAK);
    agent.runs("API_TOKEN=hunter2 pytest -q");
    agent.asks("git commit -am 'a\u{1b}b'");
    agent.stops("Done.");
    agent.room.sh("sage-verify waive 'red on purpose'");
    agent.asks(COMMIT);
    assert_eq!(
        agent.person("sage-verify log"),
        "\
exit 0
--- stdout
session s1
[TIME]  run     `API_TOKEN=REDACTED pytest -q` failed (1 failed): tests/test_calc.py::test_add
[TIME]  block   `git commit -am 'a\\u{1b}b'`: `API_TOKEN=REDACTED pytest -q` failed (tests/test_calc.py::test_add) on this version of calc.py
[TIME]  nudge   you changed calc.py in this turn, and no passing test run has that content.
[TIME]  waiver  red on purpose
[TIME]  allow   `git commit -am change`
[TIME]  notice  waived by the user: red on purpose
runs 1 (0 passed, 1 failed), commits allowed 1, blocks 1, nudges 1, waivers 1, escapes 0
"
    );
    let json: Value = serde_json::from_str(&agent.room.sh("sage-verify log --json")).unwrap();
    assert_eq!(
        (&json["totals"]["blocks"], &json["events"][0]["outcome"]),
        (&json!(1), &json!("failed"))
    );
    assert_eq!(agent.room.sh("grep -rl hunter2 .sage || true"), "");
    has(
        &agent.person("sage-verify log --session nope"),
        "no record of the session `nope`",
    );
}

#[test]
fn the_git_hook_honours_an_allow_only_for_its_own_call() {
    let agent = Agent::with("verify: {git_hook: block}");
    agent.room.sh("sage-verify install --git-hook");
    agent.runs(BREAK);
    // The gate allows the chain, and then the person refuses to let it run.
    let refused = agent.bash_call("pytest && git commit -am change");
    agent.hook(TRACKER, "PreToolUse", refused.clone());
    assert_eq!(agent.hook(GATE, "PreToolUse", refused), SILENT);
    agent.room.write("../release.sh", "git commit -qam release");
    agent.runs("sh ../release.sh");
    assert_eq!(agent.room.sh("git log --format=%s"), "start\n");
}

/// Killed between two packages, `go test` prints what it would have printed at its end.
#[test]
fn a_timeout_inside_a_script_keeps_a_tail_from_proving_a_pass() {
    let after = |script: &str| {
        let agent = Agent::new();
        agent.room.write("scripts/test.sh", script);
        let mut call = agent.bash_call("sh scripts/test.sh 2>&1 | tail -5");
        call["tool_response"] = json!({"stdout": "ok  \tshop/cart\t0.002s"});
        agent.hook(TRACKER, "PostToolUse", call)
    };
    assert_eq!(after("go test ./..."), SILENT);
    has(&after("timeout 60 go test ./..."), "does not count");
}
