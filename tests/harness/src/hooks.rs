//! Calls registered hooks and reads their answers, as Claude Code does.

use std::path::Path;
use std::process::Output;
use std::{fs, thread};

use assert_cmd::Command;
use regex_lite::Regex;
use serde_json::Value;

use crate::{Miss, Room};

/// What the hooks made of one event.
#[derive(Default)]
pub struct Answer {
    pub objects: bool,
    pub to_model: String,
    pub to_person: String,
    /// Why the person is asked for permission. The stand-in's person always refuses.
    pub question: String,
}

struct Hook {
    event: String,
    matcher: Option<Regex>,
    argv: Vec<String>,
}

#[derive(Default)]
pub struct Hooks(Vec<Hook>);

impl Hooks {
    /// Those in the repo's `.claude/settings*.json`.
    pub fn registered(repo: &Path) -> Self {
        let mut hooks = Vec::new();
        for name in ["settings.json", "settings.local.json"] {
            let Ok(text) = fs::read_to_string(repo.join(".claude").join(name)) else {
                continue;
            };
            let settings: Value = serde_json::from_str(&text).expect("settings in JSON");
            for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
                for group in items(groups) {
                    hooks.extend(items(&group["hooks"]).map(|handler| Hook {
                        event: event.clone(),
                        matcher: matcher(text_of(&group["matcher"])),
                        argv: argv(handler, repo),
                    }));
                }
            }
        }
        Self(hooks)
    }

    /// Calls all the hooks that match at once. `subject` is the tool's name, or the like.
    pub fn fire(
        &self,
        room: &Room,
        subject: &str,
        payload: &Value,
        env_file: Option<&Path>,
    ) -> Result<Answer, Miss> {
        let event = text_of(&payload["hook_event_name"]);
        let outputs: Vec<_> = thread::scope(|scope| {
            let calls: Vec<_> = (self.0.iter())
                .filter(|hook| hook.event == event)
                .filter(|hook| hook.matcher.as_ref().is_none_or(|m| m.is_match(subject)))
                .map(|hook| scope.spawn(|| hook.call(room, payload, env_file)))
                .collect();
            calls.into_iter().map(|call| call.join()).collect()
        });
        let mut all = Answer::default();
        for output in outputs {
            let answer = read_answer(event, &output.expect("the hook starts"))?;
            all.objects |= answer.objects;
            all.to_model += &answer.to_model;
            all.to_person += &answer.to_person;
            all.question += &answer.question;
        }
        Ok(all)
    }
}

impl Hook {
    fn call(&self, room: &Room, payload: &Value, env_file: Option<&Path>) -> Output {
        in_session(room, &self.argv[0], text_of(&payload["session_id"]))
            .args(&self.argv[1..])
            .current_dir(text_of(&payload["cwd"]))
            .env("CLAUDE_PROJECT_DIR", room.repo())
            .envs(env_file.map(|file| ("CLAUDE_ENV_FILE", file)))
            .write_stdin(payload.to_string())
            .output()
            .expect("the hook starts")
    }
}

/// A program with the variables that the host gives to hooks and to the agent's commands alike.
pub fn in_session(room: &Room, program: &str, session: &str) -> Command {
    let mut command = room.command(program);
    command.envs([("CLAUDECODE", "1"), ("CLAUDE_CODE_SESSION_ID", session)]);
    command
}

fn read_answer(event: &str, output: &Output) -> Result<Answer, Miss> {
    let answer = |objects, text: &str| Answer {
        objects,
        to_model: text.to_owned(),
        ..Answer::default()
    };
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    match output.status.code() {
        Some(0) => {}
        Some(2) => return Ok(answer(true, &stderr)),
        _ => return Err(Miss::wrong(format!("hook {}: {stderr}", output.status))),
    }
    if !stdout.trim_start().starts_with('{') {
        let delivered = matches!(event, "SessionStart" | "UserPromptSubmit");
        return Ok(answer(false, if delivered { &stdout } else { "" }));
    }
    let reply: Value = serde_json::from_str(&stdout)
        .map_err(|error| Miss::wrong(format!("a hook's answer is no JSON: {error}: {stdout}")))?;
    let specific = &reply["hookSpecificOutput"];
    if !specific.is_null() && specific["hookEventName"] != event {
        return Err(Miss::wrong(format!("{event} was answered by {stdout}")));
    }
    let reason = text_of(&specific["permissionDecisionReason"]);
    let answer = match text_of(&specific["permissionDecision"]) {
        "allow" => return Err(Miss::wrong("`allow` skips the person's permission prompt")),
        "deny" => answer(true, reason),
        "ask" => Answer {
            question: reason.to_owned(),
            ..answer(true, reason)
        },
        _ if reply["decision"] == "block" => answer(true, text_of(&reply["reason"])),
        _ => {
            let context = text_of(&specific["additionalContext"]);
            answer(event.ends_with("Stop") && !context.is_empty(), context)
        }
    };
    Ok(Answer {
        to_person: text_of(&reply["systemMessage"]).to_owned(),
        ..answer
    })
}

fn matcher(pattern: &str) -> Option<Regex> {
    let whole = || Regex::new(&format!("^(?:{pattern})$")).expect("a valid matcher");
    (!matches!(pattern, "" | "*")).then(whole)
}

/// A handler with `args` is run directly; one without goes through the shell.
fn argv(handler: &Value, repo: &Path) -> Vec<String> {
    let command = &handler["command"];
    if handler["args"].is_null() {
        return ["sh", "-c", text_of(command)].map(str::to_owned).into();
    }
    let words = [command].into_iter().chain(items(&handler["args"]));
    words
        .map(|word| text_of(word).replace("${CLAUDE_PROJECT_DIR}", &repo.to_string_lossy()))
        .collect()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
