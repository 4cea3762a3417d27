//! How intercepts come and go, and what happens when something is amiss.

use serde_json::json;

use super::{announce, env_file, outcomes, session};
use sage_harness::{Agent, tool};

const HIDDEN: &str = "pytest --seven | cat; echo ${PIPESTATUS[0]}";

fn is_intercepted(agent: &Agent, program: &str) -> bool {
    agent.execute(&format!("type -t {program}")).output == "function"
}

fn session_start(agent: &Agent, tracker: &str, source: &str) {
    let mut command = agent.room.command(tracker);
    let payload = agent.payload("SessionStart", json!({"source": source}));
    command.env("CLAUDE_ENV_FILE", agent.room.repo().join(env_file(agent)));
    command.write_stdin(payload.to_string()).assert().success();
}

#[test]
fn calls_side_by_side_keep_their_own_intercepts() {
    let mut agent = session("");
    let first = announce(&mut agent, "pytest | wc -l");
    let second = announce(&mut agent, "../bin/pytest | wc -l");
    agent.shell("ls").unwrap();
    assert!(is_intercepted(&agent, "../bin/pytest"));
    agent.after(second, json!({"stdout": ""})).unwrap();
    assert!(!is_intercepted(&agent, "../bin/pytest"));
    assert!(is_intercepted(&agent, "pytest"));
    agent.after(first, json!({"stdout": ""})).unwrap();
    assert!(!is_intercepted(&agent, "pytest"));
}

#[test]
fn a_call_that_never_ends_touches_no_later_line() {
    let mut agent = session("");
    for later in ["type pytest", "pytest -q", "declare -F"] {
        announce(&mut agent, HIDDEN);
        assert!(is_intercepted(&agent, "pytest"));
        announce(&mut agent, later);
        assert!(!is_intercepted(&agent, "pytest"), "{later}");
    }
    announce(&mut agent, HIDDEN);
    agent.prompt("Stop that.").unwrap();
    assert!(!is_intercepted(&agent, "pytest"));
}

#[test]
fn a_run_is_recorded_once_and_a_closed_pipe_does_not_end_it() {
    let mut agent = session("");
    agent.shell("pytest --flood | head -1").unwrap();
    assert_eq!((&*agent.output, &*agent.told), ("1", ""));
    assert_eq!(outcomes(&agent), ["passed"]);
}

#[test]
fn a_resume_adds_nothing_and_other_hooks_text_stays() {
    let mut agent = session("");
    let loader = agent.room.read(env_file(&agent));
    agent.room.write(env_file(&agent), "export THEIRS=1");
    for _ in 0..2 {
        session_start(&agent, "sage-verify-tracker", "resume");
    }
    assert_eq!(
        agent.room.read(env_file(&agent)),
        format!("export THEIRS=1\n{loader}")
    );
    agent.shell("pytest | wc -l").unwrap();
    assert_eq!(outcomes(&agent), ["passed"]);
}

#[test]
fn the_switch_leaves_the_shell_alone() {
    let mut agent = session("verify: {observe: false}");
    assert!(!agent.room.repo().join(env_file(&agent)).exists());
    agent.shell("pytest | wc -l").unwrap();
    assert_eq!(outcomes(&agent), ["unknown"]);

    let mut agent = session("");
    agent
        .room
        .sh("echo 'verify: {observe: false}' >> .sage/config.yaml");
    announce(&mut agent, HIDDEN);
    assert!(!is_intercepted(&agent, "pytest"));
}

#[test]
fn the_line_runs_as_typed_when_the_recorder_has_gone() {
    let agent = session("");
    let copy = agent.room.root().join("it's here/sage-verify-tracker");
    agent.room.write(&copy, "");
    // Not by this process: a child that another test forks would hold the copy open for writing.
    let mut cp = agent.room.command("cp");
    cp.arg("-p")
        .args([&tool("sage-verify-tracker"), &copy])
        .assert()
        .success();
    let payload = agent.payload("PreToolUse", agent.bash_call(HIDDEN));
    let mut tracker = agent.room.command(copy.to_str().unwrap());
    tracker.write_stdin(payload.to_string()).assert().success();
    assert_eq!(agent.execute(HIDDEN).output, "7");
    assert_eq!(outcomes(&agent), ["failed"]);
    std::fs::remove_file(copy).unwrap();
    assert_eq!(agent.execute(HIDDEN).output, "7");
    assert_eq!(outcomes(&agent), ["failed"]);
}

#[test]
fn the_line_runs_as_typed_whatever_is_damaged() {
    for damage in [
        // Unlike a mode, this keeps root from writing too.
        "rm -r .sage/tmp && touch .sage/tmp",
        "chmod -R a-w .sage/tmp",
        "echo junk > .git/index",
        "rm -r ~/.cache",
        "for file in ~/.cache/sage-verify/shell/*; do echo 'function {' > $file; done",
    ] {
        let mut agent = session("");
        announce(&mut agent, HIDDEN);
        agent.room.sh(damage);
        assert_eq!(agent.execute(HIDDEN).output, "7", "{damage}");
        agent.room.sh("chmod -R u+w .sage");
    }
}

#[test]
fn a_detached_run_is_awaited_and_says_nothing_of_edits_meanwhile() {
    let mut agent = session("");
    agent.write("calc.py", "A = 2\n").unwrap();
    let start = "rm -f ../go ../ready; nohup pytest --hold > ../log 2>&1 &";
    let ready = "until [ -e ../ready ]; do sleep 0.02; done";
    agent.shell(start).unwrap();
    agent.room.sh(ready);
    assert_eq!(agent.told, "");
    assert!(!agent.shell("git commit -qam early").unwrap());
    assert!(agent.told.contains("still running"), "{}", agent.told);
    agent.room.sh("echo 'A = 3' > calc.py; touch ../go");
    agent
        .room
        .sh("until sage-verify log --json | grep -q outcome.*passed; do sleep 0.02; done");
    assert!(!agent.shell("git commit -qam edited").unwrap());
    agent.shell(start).unwrap();
    agent.room.sh(&format!(
        "{ready}; touch ../go; until grep -q passed ../log; do :; done"
    ));
    assert!(agent.shell("git commit -qam tested").unwrap());
}
