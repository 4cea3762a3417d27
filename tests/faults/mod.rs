//! The real hooks under strain. They lose no record, never lock the repo, and end in time.

mod crowd;
mod disk;
mod limits;

use sage_policy::{Outcome, Record, SessionId};
use sage_state::Ledger;
use serde_json::json;

use crate::hooks::{Agent, EDIT, GATE, SILENT, TRACKER, has};

const COMMIT: &str = "git commit -am change";
const BLOCKED: &str = "exit 2\n--- stderr\nsage-verify: commit blocked";

/// A session whose next commit is blocked.
fn untested() -> Agent {
    let agent = Agent::new();
    agent.runs(EDIT);
    agent
}

impl Agent {
    fn ledger(&self) -> Ledger {
        Ledger::at(&self.room.repo())
    }

    /// The payload before a command.
    fn before(&self, command: &str) -> String {
        self.payload("PreToolUse", self.bash_call(command))
    }

    /// The payload after a run of the tests that passed.
    fn after_a_pass(&self) -> String {
        let mut call = self.bash_call("pytest -q");
        call["tool_response"] = json!({"stdout": "1 passed in 0.01s\n"});
        self.payload("PostToolUse", call)
    }

    fn passes_on_record(&self) -> usize {
        let entries = self
            .ledger()
            .entries(&SessionId::new(self.session.to_owned()));
        let records = entries.unwrap().into_iter().map(|entry| entry.record);
        let passed = |record: &Record| matches!(record, Record::Check(run) if run.outcome == Outcome::Passed);
        records.filter(passed).count()
    }
}
