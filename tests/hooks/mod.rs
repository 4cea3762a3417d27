//! The two hooks, called as Claude Code calls them, with what they print.

mod bad_input;
mod commands;
mod editors;
mod explain;
mod guard;
mod messages;
mod powershell;
mod sage;
mod turn;

use serde_json::{Value, json};

use sage_harness::{Agent, Room};

pub const GATE: &str = "sage-verify-gate";
pub const TRACKER: &str = "sage-verify-tracker";
pub const SILENT: &str = "exit 0\n";
const BREAK: &str = "sed -i 's/a + b/a - b/' calc.py";
pub const EDIT: &str = "echo 'X = 1' >> calc.py";

/// Has the stand-in agent work in a small Python project, and call one hook at a time.
pub trait OneHook: Sized {
    /// A session that no hook has heard of yet. `config` follows the master switch.
    fn unseen(room: Room, config: &str) -> Self;

    /// A session that has had its first prompt.
    fn with(config: &str) -> Self;

    fn new() -> Self {
        Self::with("")
    }

    /// The transcript of a hook that is given these bytes.
    fn feed(&self, program: &str, payload: impl Into<Vec<u8>>) -> String;

    /// The hook's transcript, with a JSON answer unfolded into the texts that it carries.
    fn hook(&self, program: &str, event: &str, fields: Value) -> String;

    /// What the gate answers to a command, which is not run.
    fn asks(&self, command: &str) -> String;

    /// Runs a command under the tracker, and returns what that says afterwards.
    fn runs(&self, command: &str) -> String;

    fn stops(&self, message: &str) -> String {
        self.hook(GATE, "Stop", json!({"last_assistant_message": message}))
    }

    /// The transcript of a person's command.
    fn person(&self, line: &str) -> String;
}

impl OneHook for Agent {
    fn unseen(room: Room, config: &str) -> Self {
        sage_harness::tool("pytest");
        let test = "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n";
        room.write("calc.py", "def add(a, b):\n    return a + b\n");
        room.write("tests/test_calc.py", test);
        room.write("pytest.ini", "[pytest]\npythonpath = .\n");
        room.write(
            ".sage/config.yaml",
            format!("hard_enforcement: true\n{config}"),
        );
        Self::enter(room.with_quick_python())
    }

    fn with(config: &str) -> Self {
        let agent = Self::unseen(Room::new(), config);
        agent.room.sh("git add -A && git commit -qm start");
        agent.hook(TRACKER, "SessionStart", json!({}));
        agent.hook(TRACKER, "UserPromptSubmit", json!({"prompt": "Go."}));
        agent
    }

    fn feed(&self, program: &str, payload: impl Into<Vec<u8>>) -> String {
        let mut command = self.room.command(program);
        let transcript = self.room.transcript(command.write_stdin(payload));
        // A block's JSON repeats its stderr.
        match transcript.split_once("--- stderr\n") {
            Some((head, text)) if head.starts_with("exit 2\n") => {
                format!("exit 2\n--- stderr\n{text}")
            }
            _ => transcript,
        }
    }

    fn hook(&self, program: &str, event: &str, fields: Value) -> String {
        let transcript = self.feed(program, self.payload(event, fields).to_string());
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

    fn asks(&self, command: &str) -> String {
        self.hook(GATE, "PreToolUse", self.bash_call(command))
    }

    fn runs(&self, command: &str) -> String {
        let call = self.bash_call(command);
        self.hook(TRACKER, "PreToolUse", call.clone());
        let (event, fields) = self.report(call, &self.execute(command));
        self.hook(TRACKER, event, fields)
    }

    fn person(&self, line: &str) -> String {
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
