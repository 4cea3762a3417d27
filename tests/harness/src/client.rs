//! What Claude Code sends to hooks, and how it runs a shell command. Nothing here calls a hook.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Value, json};

use crate::Agent;
use crate::hooks::in_session;

/// The client shows this many characters of a command's output.
const OUTPUT_LIMIT: usize = 30_000;

/// The client reports status 1 as success when a line ends in one of these.
static ENDS_IN_A_QUERY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(^|[;&|])\s*(grep|rg|diff|find|test|git diff|git grep) [^;&|]*$").expect("valid")
});

/// A shell command that has run.
pub struct Ended {
    pub status: i32,
    /// Both streams, as one.
    pub output: String,
    /// Where the line left the shell, if it succeeded.
    pub cwd: Option<PathBuf>,
}

impl Agent {
    /// `fields`, and those that every event has.
    pub fn payload(&self, event: &str, mut fields: Value) -> Value {
        fields["hook_event_name"] = json!(event);
        fields["session_id"] = json!(self.session);
        fields["transcript_path"] = json!(self.beside_repo(&format!("{}.jsonl", self.session)));
        fields["cwd"] = json!(self.cwd);
        fields["permission_mode"] = json!("default");
        if let Some(subagent) = &self.subagent {
            fields["agent_id"] = json!(subagent.id);
            fields["agent_type"] = json!("general-purpose");
        }
        fields
    }

    /// The fields that every event of one tool call has.
    pub fn call(&self, tool: &str, input: Value) -> Value {
        let id = format!("toolu_{:024}", self.next_id());
        json!({"tool_name": tool, "tool_input": input, "tool_use_id": id})
    }

    pub fn bash_call(&self, line: &str) -> Value {
        self.call("Bash", json!({"command": line}))
    }

    /// Runs a line. The `eval` is the client's too, and is why `set -e` does nothing on that line.
    pub fn execute(&self, line: &str) -> Ended {
        let ahead = self
            .env_file()
            .and_then(|file| fs::read_to_string(file).ok());
        let ahead = ahead.unwrap_or_default();
        let script = format!("exec 2>&1\n{ahead}\neval \"$1\" && pwd -P > \"$2\"");
        let cwd_file = self.room.cwd_file();
        // A commit that is made again within a second would have the same id, and so go unseen.
        let date = format!("@{} +0000", 2_000_000_000 + self.next_id());
        let done = in_session(&self.room, self.room.shell, &self.session)
            .env("GIT_COMMITTER_DATE", date)
            .args(["-c", &script, self.room.shell, line])
            .arg(&cwd_file)
            .current_dir(&self.cwd)
            .output()
            .expect("the shell starts");
        let by_signal = || 128 + done.status.signal().unwrap_or_default();
        let cwd = fs::read_to_string(cwd_file).ok();
        Ended {
            status: done.status.code().unwrap_or_else(by_signal),
            output: (String::from_utf8_lossy(&done.stdout).trim_matches('\n')).to_owned(),
            cwd: (cwd.filter(|_| done.status.success())).map(|path| path.trim_end().into()),
        }
    }

    /// The event by which the client reports how a shell call ended, and that event's fields.
    pub fn report(&self, mut call: Value, ended: &Ended) -> (&'static str, Value) {
        let line = call["tool_input"]["command"].as_str().unwrap_or_default();
        let shown: String = ended.output.chars().take(OUTPUT_LIMIT).collect();
        let mut response = json!({"stdout": shown, "stderr": "", "interrupted": false});
        if ended.status == 1 && ENDS_IN_A_QUERY.is_match(line) {
            response["returnCodeInterpretation"] = json!("No matches found");
        } else if ended.status != 0 {
            call["error"] = json!(format!("Exit code {}\n{shown}", ended.status));
            call["is_interrupt"] = json!(false);
            return ("PostToolUseFailure", call);
        }
        if shown.len() < ended.output.len() {
            self.room.write(self.beside_repo("long.txt"), &ended.output);
            response["persistedOutputPath"] = json!(self.beside_repo("long.txt"));
        }
        call["tool_response"] = response;
        ("PostToolUse", call)
    }

    /// The session's `CLAUDE_ENV_FILE`, whose text goes ahead of every shell call.
    pub(crate) fn env_file(&self) -> Option<PathBuf> {
        let folder = || self.beside_repo("session-env").join(&self.session);
        (self.offers_env_file).then(|| folder().join("sessionstart-hook-0.sh"))
    }

    pub(crate) fn beside_repo(&self, name: &str) -> PathBuf {
        self.room.root().join(name)
    }

    pub fn next_id(&self) -> u32 {
        self.ids.replace(self.ids.get() + 1) + 1
    }
}
