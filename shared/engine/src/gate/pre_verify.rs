//! The user's own end-of-turn commands.

use std::path::Path;
use std::time::Duration;

use sage_policy::{Record, RepoPath, quoted};
use serde_json::{Value, json};

use crate::{Workspace, hook};

const TIMEOUT: Duration = Duration::from_secs(60);
const WIND_DOWN: Duration = Duration::from_secs(15);

pub struct Input<'a> {
    pub dir: &'a Path,
    pub coding: bool,
    /// How many times these commands have kept the turn going so far.
    pub attempt: u32,
    pub final_response: &'a str,
    /// Sorted.
    pub changed: &'a [RepoPath],
}

/// The message of the first command that keeps the agent going, or else what went wrong with any.
pub fn run(workspace: &Workspace, input: &Input) -> Result<String, Vec<String>> {
    let changed: Vec<_> = input.changed.iter().map(|path| path.as_str()).collect();
    let mut payload = json!({
        "session_id": workspace.session_id().as_str(),
        "cwd": input.dir.to_string_lossy(),
        "coding": input.coding,
        "attempt": input.attempt,
        "final_response": input.final_response,
        "changed_paths": changed,
    });
    // Scripts written for Hermes look under `extra`.
    payload["extra"] = payload.clone();
    payload["hook_event_name"] = "pre_verify".into();
    let mut faults = Vec::new();
    for command in &workspace.config().pre_verify {
        match ask(workspace, command, &payload) {
            Ok(Some(message)) => return Ok(message),
            Ok(None) => {}
            Err(fault) => {
                let text = format!("pre_verify command {} {fault}", quoted(command));
                faults.push(text.clone());
                let _ = workspace.record(None, Record::Notice { text });
            }
        }
    }
    Err(faults)
}

fn ask(workspace: &Workspace, line: &str, payload: &Value) -> Result<Option<String>, String> {
    hook::extend_deadline(TIMEOUT + WIND_DOWN);
    let mut command = sage_exec::shell(line);
    command.current_dir(&workspace.root);
    let input = format!("{payload}\n").into_bytes();
    let ran = sage_exec::capture(command, Some(input), TIMEOUT);
    let ran = ran.map_err(|error| format!("could not start: {error}"))?;
    match ran.status {
        _ if ran.timed_out => return Err(format!("timed out after {} s", TIMEOUT.as_secs())),
        Some(0) if ran.stdout.trim().is_empty() => return Ok(None),
        Some(0) => {}
        Some(code) => return Err(format!("failed with status {code}")),
        None => return Err("was killed".to_owned()),
    }
    let answer = serde_json::from_str::<Value>(&ran.stdout).ok();
    let answer = answer.filter(Value::is_object);
    let answer = answer.ok_or("printed something other than a JSON object")?;
    if answer["action"] != "continue" && answer["decision"] != "block" {
        return Ok(None);
    }
    let mut texts = ["message", "reason"].into_iter();
    let text = texts.find_map(|field| answer[field].as_str().filter(|t| !t.trim().is_empty()));
    Ok(Some(
        text.ok_or("asked to go on, with no message")?
            .trim()
            .to_owned(),
    ))
}
