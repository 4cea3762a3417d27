//! A stand-in for Claude Code: it runs tools for real, and calls the hooks that the repo registers.

use std::cell::Cell;
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::hooks::Hooks;
use crate::{Ended, Miss, Room};

/// A command that has run, but whose end the hooks have yet to learn of.
struct Task {
    call_id: String,
    ended: Ended,
}

/// A subagent at work, and what its parent goes back to.
pub(crate) struct Subagent {
    pub id: String,
    sent_back: bool,
    parents_call: Value,
    parents_cwd: PathBuf,
}

pub struct Agent {
    pub room: Room,
    pub session: String,
    /// What the hooks have told the model since this was last cleared.
    pub told: String,
    /// What they have shown the person since the last prompt, as a message or a question.
    pub shown: String,
    /// What the last shell command printed.
    pub output: String,
    /// Whether SessionStart hooks are given a `CLAUDE_ENV_FILE`.
    pub offers_env_file: bool,
    pub(crate) cwd: PathBuf,
    pub(crate) ids: Cell<u32>,
    pub(crate) subagent: Option<Subagent>,
    hooks: Hooks,
    sent_back: bool,
    task: Option<Task>,
}

impl Agent {
    /// An agent in the session `s1`, of which no hook has heard yet.
    pub fn enter(room: Room) -> Self {
        Self {
            hooks: Hooks::registered(&room.repo()),
            cwd: room.repo(),
            room,
            session: "s1".to_owned(),
            told: String::new(),
            shown: String::new(),
            output: String::new(),
            offers_env_file: false,
            ids: Cell::new(0),
            subagent: None,
            sent_back: false,
            task: None,
        }
    }

    /// Starts a session and a turn.
    pub fn start(mut self) -> Result<Self, Miss> {
        self.new_session()?;
        self.prompt("Please go on.")?;
        Ok(self)
    }

    /// The same agent under another session's id. No hook is told.
    pub fn in_session(mut self, id: &str) -> Self {
        id.clone_into(&mut self.session);
        self
    }

    pub fn new_session(&mut self) -> Result<(), Miss> {
        self.session = format!("00000000-0000-4000-8000-{:012}", self.next_id());
        self.cwd = self.room.repo();
        self.subagent = None;
        if let Some(file) = self.env_file() {
            fs::create_dir_all(file.with_file_name("")).expect("a folder for the session");
        }
        self.fire("SessionStart", "startup", json!({"source": "startup"}))?;
        Ok(())
    }

    pub fn prompt(&mut self, text: &str) -> Result<(), Miss> {
        self.sent_back = false;
        self.shown.clear();
        self.fire("UserPromptSubmit", "", json!({"prompt": text}))?;
        Ok(())
    }

    /// Hands over to a subagent that works in `dir`, until [`Agent::stop`] lets that one go.
    pub fn delegate(&mut self, dir: &str) -> Result<(), Miss> {
        let call = self.call("Agent", json!({"description": "Help", "prompt": "Go on."}));
        self.before(&call)?;
        let dir = self.cwd.join(dir).canonicalize();
        let dir = dir.map_err(|error| Miss::wrong(format!("the subagent's folder: {error}")))?;
        self.subagent = Some(Subagent {
            id: format!("a{:016}", self.next_id()),
            sent_back: false,
            parents_call: call,
            parents_cwd: std::mem::replace(&mut self.cwd, dir),
        });
        self.fire("SubagentStart", "general-purpose", json!({}))?;
        Ok(())
    }

    /// Ends the turn, or the subagent's errand, with this message. Tells whether it was let go.
    pub fn stop(&mut self, message: &str) -> Result<bool, Miss> {
        let running = json!({"id": "b1", "type": "shell", "status": "running"});
        let mut fields = json!({
            "stop_hook_active": self.sent_back,
            "last_assistant_message": message,
            "background_tasks": Vec::from_iter(self.task.as_ref().map(|_| running)),
        });
        let Some(subagent) = &self.subagent else {
            self.sent_back = self.fire("Stop", "", fields)?;
            return Ok(!self.sent_back);
        };
        fields["stop_hook_active"] = json!(subagent.sent_back);
        let sent_back = self.fire("SubagentStop", "general-purpose", fields)?;
        let mut subagent = self.subagent.take().expect("still there");
        if sent_back {
            subagent.sent_back = true;
            self.subagent = Some(subagent);
        } else {
            self.cwd = subagent.parents_cwd;
            self.after(subagent.parents_call, json!({"status": "completed"}))?;
        }
        Ok(!sent_back)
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
        self.shell_call(line, line, line)
    }

    /// Shows the hooks `line`, and runs `watched`: the same line with a test's probe added.
    pub fn shell_as(&mut self, line: &str, watched: &str) -> Result<bool, Miss> {
        self.shell_call(line, line, watched)
    }

    /// Another hook turns `line` into `rewritten`, which is all that later events show.
    pub fn shell_rewritten(&mut self, line: &str, rewritten: &str) -> Result<bool, Miss> {
        self.shell_call(line, rewritten, rewritten)
    }

    fn shell_call(&mut self, before: &str, after: &str, run: &str) -> Result<bool, Miss> {
        let mut call = self.bash_call(before);
        if !self.before(&call)? {
            return Ok(false);
        }
        call["tool_input"]["command"] = json!(after);
        let ended = self.execute(run);
        let (event, fields) = self.report(call, &ended);
        // A subagent's `cd` ends with its call.
        if let Some(cwd) = ended.cwd.filter(|_| self.subagent.is_none()) {
            let inside = self
                .room
                .repo()
                .canonicalize()
                .is_ok_and(|repo| cwd.starts_with(repo));
            self.cwd = if inside { cwd } else { self.room.repo() };
        }
        self.output = ended.output;
        self.fire(event, "Bash", fields)?;
        Ok(true)
    }

    /// As [`Agent::shell`], but the hooks learn how it went only at [`Agent::finish`].
    pub fn background(&mut self, line: &str) -> Result<bool, Miss> {
        let call = self.call("Bash", json!({"command": line, "run_in_background": true}));
        if !self.before(&call)? {
            return Ok(false);
        }
        let ended = self.execute(line);
        self.output.clone_from(&ended.output);
        self.task = Some(Task {
            call_id: call["tool_use_id"].as_str().unwrap_or_default().to_owned(),
            ended,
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
        let Ended { status, output, .. } = task.ended;
        let file = self.beside_repo("b1.output");
        (self.room).write(&file, format!("{output}\n[exited with code {status}]\n"));
        let status = match status {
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

    /// Puts a call to the hooks, and tells whether it may go ahead.
    pub fn before(&mut self, call: &Value) -> Result<bool, Miss> {
        let tool = call["tool_name"].as_str().unwrap_or_default();
        Ok(!self.fire("PreToolUse", tool, call.clone())?)
    }

    /// Tells the hooks that a call has succeeded.
    pub fn after(&mut self, mut call: Value, response: Value) -> Result<(), Miss> {
        let tool = call["tool_name"].as_str().unwrap_or_default().to_owned();
        call["tool_response"] = response;
        self.fire("PostToolUse", &tool, call)?;
        Ok(())
    }

    /// Tells whether a hook objected.
    fn fire(&mut self, event: &str, subject: &str, fields: Value) -> Result<bool, Miss> {
        let payload = self.payload(event, fields);
        let env_file = self.env_file().filter(|_| event == "SessionStart");
        let answer = (self.hooks).fire(&self.room, subject, &payload, env_file.as_deref())?;
        self.told += &answer.to_model;
        self.shown += &answer.question;
        // The client shows no message from a subagent's events.
        if self.subagent.is_none() {
            self.shown += &answer.to_person;
        }
        Ok(answer.objects)
    }
}
