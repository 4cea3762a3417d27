//! A stand-in for Claude Code: it runs tools for real, and sends the hooks what the client sends.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Value, json};

use super::Miss;
use super::hooks::{Hooks, in_session};
use crate::common::Room;

/// The client shows this many characters of a command's output.
const OUTPUT_LIMIT: usize = 30_000;

/// The client reports status 1 as success when a line ends in one of these.
static ENDS_IN_A_QUERY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(^|[;&|])\s*(grep|rg|diff|find|test|git diff|git grep) [^;&|]*$").expect("valid")
});

/// A command that has run, but whose end the hooks have yet to learn of.
struct Task {
    call_id: String,
    status: i32,
    output: String,
}

pub struct Agent {
    pub room: Room,
    /// What the hooks have told the model since this was last cleared.
    pub told: String,
    /// What the last shell command printed.
    pub output: String,
    hooks: Hooks,
    session: String,
    cwd: PathBuf,
    ids: u32,
    continued: bool,
    task: Option<Task>,
}

impl Agent {
    /// Starts a session and a turn, with the hooks that the room's repo registers.
    pub fn start(room: Room) -> Result<Self, Miss> {
        let mut agent = Self {
            hooks: Hooks::registered(&room.repo()),
            cwd: room.repo(),
            room,
            told: String::new(),
            output: String::new(),
            session: String::new(),
            ids: 0,
            continued: false,
            task: None,
        };
        agent.new_session()?;
        agent.prompt("Please go on.")?;
        Ok(agent)
    }

    pub fn new_session(&mut self) -> Result<(), Miss> {
        self.session = format!("00000000-0000-4000-8000-{:012}", self.next_id());
        self.cwd = self.room.repo();
        self.fire("SessionStart", "startup", json!({"source": "startup"}))?;
        Ok(())
    }

    pub fn prompt(&mut self, text: &str) -> Result<(), Miss> {
        self.continued = false;
        self.fire("UserPromptSubmit", "", json!({"prompt": text}))?;
        Ok(())
    }

    /// Ends the turn with this message, and tells whether the agent was let go.
    pub fn stop(&mut self, message: &str) -> Result<bool, Miss> {
        let running = json!({"id": "b1", "type": "shell", "status": "running"});
        let fields = json!({
            "stop_hook_active": self.continued,
            "last_assistant_message": message,
            "background_tasks": Vec::from_iter(self.task.as_ref().map(|_| running)),
        });
        self.continued = self.fire("Stop", "", fields)?;
        Ok(!self.continued)
    }

    /// Changes a file through the Edit or Write tool, and tells whether that was allowed.
    pub fn write(&mut self, name: &str, new: &str) -> Result<bool, Miss> {
        let path = self.room.repo().join(name);
        let call = match fs::read_to_string(&path) {
            Ok(old) => self.call(
                "Edit",
                json!({"file_path": path, "old_string": old, "new_string": new}),
            ),
            Err(_) => self.call("Write", json!({"file_path": path, "content": new})),
        };
        if !self.before(&call)? {
            return Ok(false);
        }
        self.room.write(name, new);
        self.after(call, json!({"filePath": path}))?;
        Ok(true)
    }

    /// Runs a line unless a hook objects, and tells whether it ran.
    pub fn shell(&mut self, line: &str) -> Result<bool, Miss> {
        self.shell_as(line, line)
    }

    /// Shows the hooks `line`, and runs `watched`: the same line with a test's probe added.
    pub fn shell_as(&mut self, line: &str, watched: &str) -> Result<bool, Miss> {
        let call = self.call("Bash", json!({"command": line}));
        if !self.before(&call)? {
            return Ok(false);
        }
        let status = self.execute(watched)?;
        let shown: String = self.output.chars().take(OUTPUT_LIMIT).collect();
        let mut response = json!({"stdout": shown, "stderr": "", "interrupted": false});
        if status == 1 && ENDS_IN_A_QUERY.is_match(line) {
            response["returnCodeInterpretation"] = json!("No matches found");
        } else if status != 0 {
            let mut failure = call;
            failure["error"] = json!(format!("Exit code {status}\n{shown}"));
            failure["is_interrupt"] = json!(false);
            self.fire("PostToolUseFailure", "Bash", failure)?;
            return Ok(true);
        } else if let Ok(ended_in) = fs::read_to_string(self.beside_repo("cwd")) {
            let ended_in = PathBuf::from(ended_in.trim_end());
            let inside = ended_in.starts_with(self.room.repo());
            self.cwd = if inside { ended_in } else { self.room.repo() };
        }
        if shown.len() < self.output.len() {
            self.room.write(self.beside_repo("long.txt"), &self.output);
            response["persistedOutputPath"] = json!(self.beside_repo("long.txt"));
        }
        self.after(call, response)?;
        Ok(true)
    }

    /// As [`Agent::shell`], but the hooks learn how it went only at [`Agent::finish`].
    pub fn background(&mut self, line: &str) -> Result<bool, Miss> {
        let call = self.call("Bash", json!({"command": line, "run_in_background": true}));
        if !self.before(&call)? {
            return Ok(false);
        }
        self.task = Some(Task {
            call_id: call["tool_use_id"].as_str().unwrap_or_default().to_owned(),
            status: self.execute(line)?,
            output: self.output.clone(),
        });
        let file = self.beside_repo("b1.output");
        self.room.write(&file, "");
        let response = json!({
            "stdout": "", "stderr": "", "interrupted": false,
            "backgroundTaskId": "b1", "backgroundOutputPath": file,
        });
        self.after(call, response)?;
        Ok(true)
    }

    /// Announces the end of the background command.
    pub fn finish(&mut self) -> Result<(), Miss> {
        let task = self.task.take();
        let task = task.ok_or_else(|| Miss::wrong("no command is in the background"))?;
        let file = self.beside_repo("b1.output");
        let output = format!("{}\n[exited with code {}]\n", task.output, task.status);
        self.room.write(&file, output);
        let status = match task.status {
            0 => "completed",
            _ => "failed",
        };
        self.prompt(&format!(
            "<task-notification>\n<task-id>b1</task-id>\n<tool-use-id>{}</tool-use-id>\n\
             <output-file>{}</output-file>\n<status>{status}</status>\n</task-notification>",
            task.call_id,
            file.display(),
        ))
    }

    /// The first command in backticks on the last line that told the model what to do.
    pub fn hinted_command(&self) -> Result<String, Miss> {
        let advises = |line: &&str| line.starts_with("hint:") || line.contains("run the tests (`");
        let mut hints = self.told.lines().filter(advises);
        let command = hints.next_back().and_then(|hint| hint.split('`').nth(1));
        let no_hint = || Miss::wrong(format!("no hint has a command: {}", self.told));
        command.map(str::to_owned).ok_or_else(no_hint)
    }

    /// The `eval` is the client's too, and is why `set -e` does nothing on an agent's line.
    fn execute(&mut self, line: &str) -> Result<i32, Miss> {
        let script = r#"exec 2>&1; eval "$1" && pwd -P > "$2""#;
        // A commit that is made again within a second would have the same id, and so go unseen.
        let date = format!("@{} +0000", 2_000_000_000 + self.next_id());
        let done = in_session(&self.room, "bash", &self.session)
            .env("GIT_COMMITTER_DATE", date)
            .args(["-c", script, "bash", line])
            .arg(self.beside_repo("cwd"))
            .current_dir(&self.cwd)
            .output()
            .map_err(|error| Miss::wrong(format!("cannot start bash: {error}")))?;
        let output = String::from_utf8_lossy(&done.stdout);
        self.output = output.trim_matches('\n').to_owned();
        let by_signal = || 128 + done.status.signal().unwrap_or_default();
        Ok(done.status.code().unwrap_or_else(by_signal))
    }

    fn call(&mut self, tool: &str, input: Value) -> Value {
        let id = format!("toolu_{:024}", self.next_id());
        json!({"tool_name": tool, "tool_input": input, "tool_use_id": id})
    }

    /// Tells whether the call may go ahead.
    fn before(&mut self, call: &Value) -> Result<bool, Miss> {
        let tool = call["tool_name"].as_str().unwrap_or_default();
        Ok(!self.fire("PreToolUse", tool, call.clone())?)
    }

    fn after(&mut self, mut call: Value, response: Value) -> Result<bool, Miss> {
        let tool = call["tool_name"].as_str().unwrap_or_default().to_owned();
        call["tool_response"] = response;
        self.fire("PostToolUse", &tool, call)
    }

    /// Tells whether a hook objected.
    fn fire(&mut self, event: &str, subject: &str, mut payload: Value) -> Result<bool, Miss> {
        payload["hook_event_name"] = json!(event);
        payload["session_id"] = json!(self.session);
        payload["transcript_path"] = json!(self.beside_repo(&format!("{}.jsonl", self.session)));
        payload["cwd"] = json!(self.cwd);
        payload["permission_mode"] = json!("default");
        let answer = self.hooks.fire(&self.room, subject, &payload)?;
        self.told += &answer.text;
        Ok(answer.objects)
    }

    fn beside_repo(&self, name: &str) -> PathBuf {
        self.room.root().join(name)
    }

    fn next_id(&mut self) -> u32 {
        self.ids += 1;
        self.ids
    }
}
