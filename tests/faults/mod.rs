//! The real hooks under strain. They lose no record, never lock the repo, and end in time.

mod crowd;
mod disk;
mod limits;
mod unrecorded;

use sage_harness::Agent;
use sage_policy::{Outcome, Record, SessionId};
use sage_state::Ledger;
use serde_json::json;

use crate::hooks::{EDIT, GATE, OneHook, SILENT, TRACKER, has};

const COMMIT: &str = "git commit -am change";
const BLOCKED: &str = "exit 2\n--- stderr\nsage-verify: commit blocked";

/// A session whose next commit is blocked.
fn untested() -> Agent {
    let agent = Agent::new();
    agent.runs(EDIT);
    agent
}

fn ledger(agent: &Agent) -> Ledger {
    Ledger::at(&agent.room.repo())
}

/// The payload before a command.
fn before(agent: &Agent, command: &str) -> String {
    agent
        .payload("PreToolUse", agent.bash_call(command))
        .to_string()
}

/// The payload after a run of the tests that passed.
fn after_a_pass(agent: &Agent) -> String {
    let mut call = agent.bash_call("pytest -q");
    call["tool_response"] = json!({"stdout": "1 passed in 0.01s\n"});
    agent.payload("PostToolUse", call).to_string()
}

fn passes_on_record(agent: &Agent) -> usize {
    let entries = ledger(agent).entries(&SessionId::new(agent.session.clone()));
    let records = entries.unwrap().into_iter().map(|entry| entry.record);
    let passed =
        |record: &Record| matches!(record, Record::Check(run) if run.outcome == Outcome::Passed);
    records.filter(passed).count()
}
