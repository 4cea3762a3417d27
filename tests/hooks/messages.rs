//! Every message of the commit gate and the tracker, word for word.

use serde_json::json;

use super::*;

const COMMIT: &str = "git commit -am change";

/// The gate's answer to `commit` after the agent has run `steps`.
fn after(steps: &[&str], commit: &str) -> String {
    let agent = Agent::new();
    steps.iter().for_each(|step| drop(agent.runs(step)));
    agent.asks(commit)
}

#[test]
fn never_tested() {
    blocked(
        &after(&[EDIT], COMMIT),
        "calc.py changed, and no test run in this session covers that\n\
         hint: your next step is to run the tests (`pytest`) yourself, with your shell tool, then commit again",
    );
}

#[test]
fn stale() {
    blocked(
        &after(&["pytest -q", EDIT], COMMIT),
        "calc.py changed since the last test run\n\
         hint: your next step is to run the tests (`pytest -q`) yourself, with your shell tool, then commit again",
    );
}

#[test]
fn red() {
    blocked(
        &after(&[BREAK, "pytest -q | tail -3"], COMMIT),
        "`pytest -q` failed (tests/test_calc.py::test_add) on this version of calc.py\n\
         hint: fix the failure and run the tests (`pytest -q`), then commit again\n\
         note: if the same tests fail without your change, show it with three separate commands: \
         `git stash -u`, the tests, `git stash pop --index`",
    );
}

#[test]
fn staged_is_not_what_was_tested() {
    blocked(
        &after(&[EDIT, "git add -A", EDIT, "pytest"], "git commit"),
        "the staged version of calc.py is not the tested one, and has been out of date since the \
         last test run\n\
         hint: stage the tested version (`git add calc.py`) and commit again, with no need to run \
         the tests",
    );
    blocked(
        &after(&[EDIT, "git add -A", EDIT], "git commit"),
        "calc.py changed, and no test run in this session covers that\n\
         hint: tests see the work tree, so stage it and run the tests (`git add calc.py && \
         pytest`), then commit again",
    );
}

#[test]
fn written_on_the_line() {
    blocked(
        &after(&["pytest"], &format!("{BREAK} && {COMMIT}")),
        "calc.py would have changed since the last test run, by `sed -i 's/a + b/a - b/' calc.py` \
         on the same line\n\
         hint: split the line: make the change by itself, run the tests (`pytest`), then commit",
    );
}

#[test]
fn a_test_step_that_guards_nothing() {
    blocked(
        &after(
            &["pytest -q"],
            &format!("{EDIT} && pytest | tail && {COMMIT}"),
        ),
        "this line would commit even if `pytest` failed, and calc.py would have changed since the \
         last test run, by `>> calc.py` on the same line\n\
         hint: split the line: make the change by itself, run the tests (`pytest -q`), then commit\n\
         note: to test and commit on one line, join the two with `&&`, and put `set -o pipefail;` \
         ahead of any pipe",
    );
}

#[test]
fn a_run_that_is_left_running() {
    assert_eq!(
        Agent::new().runs("pytest >/dev/null 2>&1 &"),
        "agent: sage-verify: `pytest` does not count as a test run: the line left it running, so its \
         end is not seen\n\
         hint: use `sage-verify run -- pytest` there, or the host's own background option\n"
    );
}

#[test]
fn a_run_that_does_not_count_is_said_so_at_once_and_at_the_block() {
    let agent = Agent::new();
    agent.runs(EDIT);
    assert_eq!(
        agent.runs("CI=1 pytest | wc -l"),
        "agent: sage-verify: `CI=1 pytest` does not count as a test run: the line hides its exit \
         status, and its output does not show a pass\n\
         hint: run `CI=1 pytest` by itself, or `sage-verify run -- env CI=1 pytest` with any pipe \
         after it\n"
    );
    has(
        &agent.asks(COMMIT),
        "`CI=1 pytest` did not count: the line hides",
    );
    assert_eq!(
        agent.runs("sage-verify run -- env CI=1 pytest | wc -l"),
        SILENT
    );
    assert_eq!(agent.asks(COMMIT), SILENT);
}

#[test]
fn an_unknown_test_command_can_be_declared() {
    let agent = Agent::new();
    agent.room.write("../bin/frob", "#!/usr/bin/env python3\n");
    agent.runs("chmod +x ../bin/frob");
    agent.runs(EDIT);
    agent.runs("../bin/frob test");
    has(
        &agent.asks(COMMIT),
        "\nnote: `../bin/frob test` is not a known test command; if it is one, the user \
         can add it under `verify.test_commands` in .sage/config.yaml",
    );
    let declare = "echo 'verify: {test_commands: ../bin/frob test}' >> .sage/config.yaml";
    agent.room.sh(declare);
    agent.runs("../bin/frob test");
    assert_eq!(agent.asks(COMMIT), SILENT);
}

#[test]
fn a_dead_tracker_does_not_lock_the_repo() {
    let agent = Agent::unseen(Room::new(), "");
    agent.room.sh("git add calc.py");
    blocked(
        &agent.asks("git commit"),
        "calc.py changed, and no test run in this session covers that\n\
         hint: your next step is to run the tests (`sage-verify --phase test`) yourself, with your shell tool, then commit again\n\
         note: sage-verify-tracker has not been heard from in this session, so only `sage-verify` \
         can record a run; `sage-verify doctor` tells why",
    );
    agent.room.sh("git add -A && sage-verify --phase test");
    assert_eq!(agent.asks("git commit"), SILENT);
}

#[test]
fn a_tracker_that_dies_in_the_session_does_not_lock_the_repo() {
    let agent = Agent::new();
    agent.runs(EDIT);
    agent.asks(COMMIT);
    agent.room.sh("pytest");
    has(
        &agent.asks(COMMIT),
        "\nnote: no run was recorded since the last block; if you did run the tests, the tracker is \
         not working, and `sage-verify --phase test` records its own result",
    );
    agent
        .room
        .sh("CLAUDE_CODE_SESSION_ID=s1 sage-verify --phase test");
    assert_eq!(agent.asks(COMMIT), SILENT);
}

#[test]
fn a_hint_works_from_where_the_agent_is() {
    let agent = Agent::new();
    agent.room.write(
        "a b/package.json",
        r#"{"scripts": {"test": "node --test"}}"#,
    );
    agent.room.write("a b/x\u{1b}.test.js", "");
    let message = agent.asks("git add -A && git commit");
    has(&message, "a b/package.json, a b/x\\u{1b}.test.js changed");
    has(&message, "(`(cd 'a b' && npm test)`)");
}

#[test]
fn notes_on_an_allowed_commit() {
    assert_eq!(
        after(&[EDIT, "echo 'Y = 1' > helper.py", "pytest"], COMMIT),
        "agent: sage-verify: the tests ran with changes that this commit leaves out: helper.py\n"
    );
}

#[test]
fn an_unforeseen_commit_is_told_of_afterwards() {
    let agent = Agent::new();
    agent.room.write("../release.sh", "git commit -qam release");
    agent.runs(EDIT);
    let told = agent.runs("sh ../release.sh");
    let id = agent.room.sh("git rev-parse --short=9 HEAD");
    assert_eq!(
        told.replace(id.trim(), "ID"),
        "agent: sage-verify: commit ID landed unverified: calc.py changed, and no test run in this \
         session covers that\n\
         hint: run the tests (`pytest`) now, fix what fails, and tell the user\n"
    );
}

#[test]
fn an_event_that_fires_twice_counts_once() {
    let agent = Agent::new();
    let mut call = agent.bash_call("pytest -k nothing");
    for _ in 0..2 {
        agent.hook(TRACKER, "PreToolUse", call.clone());
    }
    call["error"] = json!("Exit code 5\n1 deselected in 0.01s");
    has(
        &agent.hook(TRACKER, "PostToolUseFailure", call.clone()),
        "no tests ran",
    );
    assert_eq!(agent.hook(TRACKER, "PostToolUseFailure", call), SILENT);
    has(&agent.person("sage-verify log"), "runs 1 ");
}
