//! The two hooks, called as Claude Code calls them, with what they print.

mod bad_input;
mod commands;
mod explain;
mod guard;
mod messages;
mod sage;
mod turn;

use std::cell::Cell;

use serde_json::{Value, json};

use crate::common::Room;

pub const GATE: &str = "sage-verify-gate";
pub const TRACKER: &str = "sage-verify-tracker";
pub const SILENT: &str = "exit 0\n";
const BREAK: &str = "sed -i 's/a + b/a - b/' calc.py";
pub const EDIT: &str = "echo 'X = 1' >> calc.py";

/// A session in a small Python project.
pub struct Agent {
    pub room: Room,
    pub session: &'static str,
    calls: Cell<u32>,
}

impl Agent {
    /// `config` follows the master switch in the repo's config.
    fn with(config: &str) -> Self {
        let agent = Self::unseen(Room::new(), config);
        agent.room.sh("git add -A && git commit -qm start");
        agent.hook(TRACKER, "SessionStart", json!({}));
        agent.hook(TRACKER, "UserPromptSubmit", json!({"prompt": "Go."}));
        agent
    }

    pub fn new() -> Self {
        Self::with("")
    }

    /// A session that no hook has heard of yet.
    fn unseen(mut room: Room, config: &str) -> Self {
        crate::common::tool("pytest");
        let test = "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n";
        room.write("calc.py", "def add(a, b):\n    return a + b\n");
        room.write("tests/test_calc.py", test);
        room.write("pytest.ini", "[pytest]\npythonpath = .\n");
        room.write(
            ".sage/config.yaml",
            format!("hard_enforcement: true\n{config}"),
        );
        room.set_env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
        Self {
            room,
            session: "s1",
            calls: Cell::new(0),
        }
    }

    fn feed(&self, program: &str, payload: impl Into<Vec<u8>>) -> String {
        let mut command = self.room.command(program);
        self.room.transcript(command.write_stdin(payload))
    }

    /// `fields`, and those that every event has.
    pub fn payload(&self, event: &str, mut fields: Value) -> String {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = self.session.into();
        fields["cwd"] = self.room.repo().to_str().into();
        fields.to_string()
    }

    /// The hook's transcript, with a JSON answer unfolded into the texts that it carries.
    pub fn hook(&self, program: &str, event: &str, fields: Value) -> String {
        let transcript = self.feed(program, self.payload(event, fields));
        let Some(answer) = transcript.strip_prefix("exit 0\n--- stdout\n") else {
            return transcript;
        };
        let answer: Value = serde_json::from_str(answer).expect("a JSON answer");
        let specific = &answer["hookSpecificOutput"];
        let texts = [
            ("person", &answer["systemMessage"]),
            ("agent", &specific["additionalContext"]),
            ("ask", &specific["permissionDecisionReason"]),
        ];
        let labelled = |(to, text): (&str, &Value)| Some(format!("{to}: {}\n", text.as_str()?));
        texts.into_iter().filter_map(labelled).collect()
    }

    pub fn bash_call(&self, command: &str) -> Value {
        let id = format!("call{}", self.calls.replace(self.calls.get() + 1));
        json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": id})
    }

    /// What the gate answers to a command, which is not run.
    pub fn asks(&self, command: &str) -> String {
        self.hook(GATE, "PreToolUse", self.bash_call(command))
    }

    /// Runs a command under the tracker, and returns what that says afterwards.
    pub fn runs(&self, command: &str) -> String {
        let mut call = self.bash_call(command);
        self.hook(TRACKER, "PreToolUse", call.clone());
        let mut shell = self.room.command("bash");
        shell.args(["-c", &format!("exec 2>&1; {command}")]);
        let done = shell.env("CLAUDE_CODE_SESSION_ID", self.session).output();
        let done = done.expect("bash starts");
        let output = String::from_utf8_lossy(&done.stdout);
        match done.status.code() {
            Some(0) => {
                call["tool_response"] = json!({"stdout": output});
                self.hook(TRACKER, "PostToolUse", call)
            }
            code => {
                call["error"] = format!("Exit code {}\n{output}", code.unwrap_or(1)).into();
                self.hook(TRACKER, "PostToolUseFailure", call)
            }
        }
    }

    fn stops(&self, message: &str) -> String {
        self.hook(GATE, "Stop", json!({"last_assistant_message": message}))
    }

    /// The transcript of a person's command.
    pub fn person(&self, line: &str) -> String {
        let mut shell = self.room.command("bash");
        self.room.transcript(shell.args(["-c", line]))
    }
}

#[track_caller]
pub fn has(transcript: &str, part: &str) {
    assert!(transcript.contains(part), "no {part:?} in:\n{transcript}");
}

#[track_caller]
fn blocked(transcript: &str, message: &str) {
    let expected = format!("exit 2\n--- stderr\nsage-verify: commit blocked: {message}");
    assert_eq!(transcript.trim_end(), expected);
}
