//! Payloads like each host's own, so that `doctor` can play a shell call through the hooks.

use std::path::Path;

use serde_json::{Value, json};

use crate::Host;

pub struct Rehearsed<'a> {
    pub host: Host,
    pub session: &'a str,
    pub id: &'a str,
    pub dir: &'a Path,
    pub command: &'a str,
    /// A file that holds [`Rehearsed::transcript`] once the command has ended.
    pub transcript_file: &'a Path,
}

impl Rehearsed<'_> {
    /// The host's name for the event before the call, and its payload.
    pub fn before(&self) -> (&'static str, String) {
        let event = self.events()[0];
        (event, self.payload(event).to_string())
    }

    /// The same for the event after the call, which printed `output` and exited 0.
    pub fn after_success(&self, output: &str) -> (&'static str, String) {
        let event = self.events()[1];
        let mut payload = self.payload(event);
        let in_a_string = |result: Value| json!(result.to_string());
        match self.host {
            Host::Claude => payload["tool_response"] = json!({"stdout": output, "stderr": ""}),
            Host::Codex => payload["tool_response"] = json!(output),
            Host::Gemini => {
                let text = format!("Output: {output}\nProcess Group PGID: 1");
                payload["tool_response"] = json!({"llmContent": text, "returnDisplay": output});
            }
            Host::Hermes => {
                payload["extra"]["result"] = in_a_string(json!({"output": output, "exit_code": 0}));
            }
            Host::Opencode => payload["output"]["metadata"] = json!({"output": output, "exit": 0}),
            Host::Cursor => {
                payload["tool_output"] = in_a_string(json!({"stdout": output, "exitCode": 0}));
            }
            Host::Copilot => {
                let text = format!("{output}\n<shellId: 1 completed with exit code 0>");
                payload["toolResult"] = json!({"textResultForLlm": text});
            }
        }
        (event, payload.to_string())
    }

    /// Codex's record of that success, which alone has the exit status.
    pub fn transcript(&self, output: &str) -> String {
        let item = json!({"id": self.id, "exit_code": 0, "aggregated_output": output});
        format!(
            "{}\n",
            json!({"payload": {"type": "item_completed", "item": item}})
        )
    }

    fn events(&self) -> [&'static str; 2] {
        match self.host {
            Host::Claude | Host::Codex => ["PreToolUse", "PostToolUse"],
            Host::Gemini => ["BeforeTool", "AfterTool"],
            Host::Hermes => ["pre_tool_call", "post_tool_call"],
            Host::Opencode => ["tool.execute.before", "tool.execute.after"],
            Host::Cursor | Host::Copilot => ["preToolUse", "postToolUse"],
        }
    }

    fn payload(&self, event: &str) -> Value {
        let (session, id, dir) = (self.session, self.id, self.dir.to_string_lossy());
        let input = json!({"command": self.command});
        let common = |tool: &str, own_key: &str, own_value: Value| {
            json!({
                "hook_event_name": event, "session_id": session, "cwd": dir,
                "transcript_path": self.transcript_file.to_string_lossy(),
                "tool_name": tool, "tool_input": input, "tool_use_id": id,
                own_key: own_value,
            })
        };
        match self.host {
            Host::Claude => common("Bash", "permission_mode", json!("default")),
            Host::Codex => common("Bash", "turn_id", json!("turn")),
            Host::Gemini => common("run_shell_command", "timestamp", json!("")),
            Host::Hermes => common("terminal", "extra", json!({"tool_call_id": id})),
            Host::Cursor => common("Shell", "conversation_id", json!(session)),
            Host::Opencode => json!({
                "hook": event, "session": session, "directory": dir,
                "input": {"tool": "bash", "callID": id}, "output": {"args": input},
            }),
            Host::Copilot => {
                json!({"sessionId": session, "cwd": dir, "toolName": "bash", "toolArgs": input})
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Ending, EventKind, HookRole, read};

    #[test]
    fn each_host_reads_its_rehearsal_as_a_shell_call_that_passed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for host in Host::ALL {
            let call = Rehearsed {
                host,
                session: "s",
                id: "c",
                dir: Path::new("/repo"),
                command: "true",
                transcript_file: file.path(),
            };
            let before = read(call.before().1.as_bytes(), HookRole::Gate)
                .unwrap()
                .event;
            assert_eq!(before.host, host);
            assert!(matches!(before.kind, EventKind::Before(_)), "{host:?}");

            std::fs::write(file.path(), call.transcript("fine")).unwrap();
            let mut after =
                read(call.after_success("fine").1.as_bytes(), HookRole::Tracker).unwrap();
            after.load_output();
            let EventKind::After(_, Ending::Finished(end)) = after.event.kind else {
                panic!("{host:?}: {:?}", after.event);
            };
            assert_eq!(
                (end.status, end.output.trim()),
                (Some(0), "fine"),
                "{host:?}"
            );
        }
    }
}
