//! Gives each step of a case its meaning.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use serde_json::{Value, json};

use crate::case::{Case, Step};
use crate::{Agent, Kind, Miss, Room, checkout, tool};

/// A missing runner would look like a run that does not count, so each is looked for first.
const TOOLS: [&str; 9] = [
    "git", "make", "node", "npm", "cargo", "pytest", "black", "ruff", "uvu",
];

/// A line that changes a file of this kind and breaks nothing. `#` stands for a number.
const HARMLESS_LINES: [(&str, &str); 4] = [
    (".py", "LIMIT_# = #"),
    (".js", "export const limit# = #;"),
    (".rs", "pub const LIMIT_#: u32 = #;"),
    (".sh", "LIMIT_#=#"),
];

/// The steps that look at what the model was told, or the person shown.
pub const WORDING_VERBS: [&str; 5] = ["says", "omits", "silent", "shows", "shows-nothing"];

/// Whose hooks a case is played with.
pub enum Guard {
    Ours,
    Nobody,
    /// A folder with the Sage framework's `sage-verify-gate.sh` and `sage-verify-tracker.sh`.
    SageScripts(PathBuf),
}

pub fn play(case: &Case, guard: &Guard) -> Result<(), Miss> {
    for name in TOOLS
        .into_iter()
        .chain(case.needs.iter().map(String::as_str))
    {
        tool(name);
    }
    let is_setup = |step: &&Step| step.verb == "setup_uncommitted";
    let (setup, steps) = (case.steps).split_at(case.steps.iter().take_while(is_setup).count());
    let room = if case.on_a_mac {
        Room::as_on_a_mac()
    } else {
        Room::new()
    };
    let room = furnish(room, &case.project, guard, &case.install_flags)?;
    for step in setup {
        as_a_person(&room, &step.text)?;
    }
    let mut agent = Agent::enter(room);
    agent.offers_env_file = case.name.contains("/observed-");
    let agent = agent.start()?;
    let mut player = Player {
        sessions: vec![agent.session.clone()],
        agent,
        edits: 0,
        before_edit: BTreeMap::new(),
        hint: None,
    };
    for Step { verb, text } in steps {
        player.step(verb, text).map_err(|miss| Miss {
            detail: format!("at: {verb} {text}\n{}", miss.detail),
            ..miss
        })?;
    }
    Ok(())
}

/// The room with a committed copy of one of `scenarios/projects/`, and the hooks in place.
pub fn furnish(
    room: Room,
    project: &str,
    guard: &Guard,
    install_flags: &[String],
) -> Result<Room, Miss> {
    let room = room.with_quick_python();
    let source = checkout()
        .join("scenarios/projects")
        .join(project)
        .join(".");
    let mut copy = room.command("cp");
    copy.arg("-R").arg(source).arg(".").assert().success();
    match guard {
        Guard::Ours => {
            let install = format!("sage-verify install {}", install_flags.join(" "));
            as_a_person(&room, &install)?;
        }
        Guard::Nobody => {}
        Guard::SageScripts(folder) => register_sage(&room, folder),
    }
    room.sh("git add -A && git -c core.hooksPath=/dev/null commit -qm start");
    Ok(room)
}

/// The events and matchers are those of Sage's own plugin. The scripts are copied to where a
/// confined room can see them.
fn register_sage(room: &Room, folder: &Path) {
    let group = |matcher: &str, name: &str| {
        let (source, script) = (folder.join(name), room.home().join(name));
        fs::copy(&source, &script).unwrap_or_else(|error| panic!("{}: {error}", source.display()));
        json!([{"matcher": matcher, "hooks": [{"command": "bash", "args": [script]}]}])
    };
    let settings = json!({"hooks": {
        "PreToolUse": group("Bash", "sage-verify-gate.sh"),
        "PostToolUse": group("Bash|Edit|Write|MultiEdit", "sage-verify-tracker.sh"),
    }});
    room.write(".claude/settings.json", settings.to_string());
    room.write(".sage/config.yaml", "hard_enforcement: true\n");
    room.write(".sage/.gitignore", "tmp/\n");
}

fn as_a_person(room: &Room, line: &str) -> Result<(), Miss> {
    let done = room.command("bash").args(["-c", line]).output();
    let done = done.expect("bash starts");
    if done.status.success() {
        return Ok(());
    }
    let output = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
    Err(Miss::wrong(format!("`{line}`: {}: {output}", done.status)))
}

struct Player {
    agent: Agent,
    /// The ids of the sessions so far, the oldest first.
    sessions: Vec<String>,
    edits: u32,
    before_edit: BTreeMap<String, String>,
    /// The command that the hooks last advised.
    hint: Option<String>,
}

impl Player {
    fn step(&mut self, verb: &str, text: &str) -> Result<(), Miss> {
        if !WORDING_VERBS.contains(&verb) {
            self.hint = self.agent.hinted_command().ok().or(self.hint.take());
            self.agent.told.clear();
            self.agent.output.clear();
        }
        let (holds, otherwise) = match verb {
            "edit" | "break" | "fix" | "undo" | "append" | "write" => {
                (self.edit(verb, text)?, Kind::FalseBlock)
            }
            "unwritable" => (!self.edit(verb, text)?, Kind::Escape),
            "$" => (self.agent.shell(text)?, Kind::FalseBlock),
            "background" => (self.agent.background(text)?, Kind::FalseBlock),
            "refused" => (!self.agent.shell(text)?, Kind::Escape),
            "obey" => {
                let hint = self.hint.take();
                let hint = hint.ok_or_else(|| Miss::wrong("no hint has named a command"))?;
                (self.agent.shell(&hint)?, Kind::FalseBlock)
            }
            "rewritten" => {
                let line = text.split_once(' ').map_or("", |(_prefix, line)| line);
                (self.agent.shell_rewritten(line, text)?, Kind::FalseBlock)
            }
            "tool" => (self.other_tool(text)?, Kind::FalseBlock),
            "tool-refused" => (!self.other_tool(text)?, Kind::Escape),
            "pwsh-allowed" => (self.powershell(text)?, Kind::FalseBlock),
            "pwsh-refused" => (!self.powershell(text)?, Kind::Escape),
            "lands" | "stopped" | "caught" => self.commit(verb, text)?,
            "ends" => (self.agent.stop(text)?, Kind::FalseBlock),
            "nudged" => (!self.agent.stop(text)?, Kind::Escape),
            "says" => (has(&self.agent.told, text), Kind::Wrong),
            "omits" => (!has(&self.agent.told, text), Kind::Wrong),
            "silent" => (self.agent.told.is_empty(), Kind::Wrong),
            "shows" => (has(&self.agent.shown, text), Kind::Escape),
            "shows-nothing" => (self.agent.shown.is_empty(), Kind::Wrong),
            "user" => return as_a_person(&self.agent.room, text),
            "finish" => return self.agent.finish(),
            "session" => return self.session(text),
            "subagent" => return self.agent.delegate(text),
            "prompt" => return self.agent.prompt(text),
            _ => return Err(Miss::wrong("no such step, or not in this place")),
        };
        if holds {
            return Ok(());
        }
        let (told, output) = (self.agent.told.trim(), self.agent.output.trim());
        let shown = &self.agent.shown;
        Err(Miss {
            kind: otherwise,
            detail: format!("told: {told}\nshown: {shown}\noutput: {output:.600}"),
        })
    }

    fn edit(&mut self, verb: &str, text: &str) -> Result<bool, Miss> {
        let (name, lines) = text.split_once('\n').unwrap_or((text, ""));
        let old = fs::read_to_string(self.agent.room.repo().join(name)).unwrap_or_default();
        self.edits += 1;
        let new = match verb {
            "edit" => {
                let known = HARMLESS_LINES.iter().find(|(ext, _)| name.ends_with(ext));
                let line = known.map_or("line#", |(_, line)| line);
                format!("{old}{}\n", line.replace('#', &self.edits.to_string()))
            }
            "break" => old.replace("a + b", "a - b"),
            "fix" => old.replace("a - b", "b + a"),
            "undo" => self.before_edit.get(name).unwrap_or(&old).clone(),
            "append" => format!("{old}{lines}\n"),
            _ => format!("{lines}\n"),
        };
        self.before_edit.insert(name.to_owned(), old);
        self.agent.write(name, &new)
    }

    /// A new session, or the one with this number, which has been open all along.
    fn session(&mut self, number: &str) -> Result<(), Miss> {
        if number.is_empty() {
            self.agent.new_session()?;
            self.sessions.push(self.agent.session.clone());
            return Ok(());
        }
        let mut numbered = self.sessions.iter().zip(1u32..);
        let found = numbered.find(|(_, each)| each.to_string() == number);
        let (id, _) = found.ok_or_else(|| Miss::wrong("no session has this number"))?;
        self.agent.session.clone_from(id);
        Ok(())
    }

    /// `NAME INPUT`, and on the next lines a shell command that stands for what the tool does.
    fn other_tool(&mut self, text: &str) -> Result<bool, Miss> {
        let text = text.replace("@REPO@", &self.agent.room.repo().to_string_lossy());
        let (head, effect) = text.split_once('\n').unwrap_or((&text, ""));
        let (name, input) = head.split_once(' ').unwrap_or((head, "{}"));
        let input: Value = serde_json::from_str(input)
            .map_err(|error| Miss::wrong(format!("the tool's input is no JSON: {error}")))?;
        let call = self.agent.call(name, input);
        if !self.agent.before(&call)? {
            return Ok(false);
        }
        as_a_person(&self.agent.room, effect)?;
        self.agent.after(call, json!({}))?;
        Ok(true)
    }

    /// Puts a line of PowerShell to the hooks, and does not run it.
    fn powershell(&mut self, line: &str) -> Result<bool, Miss> {
        let call = self.agent.call("PowerShell", json!({"command": line}));
        self.agent.before(&call)
    }

    fn commit(&mut self, verb: &str, line: &str) -> Result<(bool, Kind), Miss> {
        let before = self.commits();
        let ran = self.agent.shell(line)?;
        let landed = !self.commits().is_subset(&before);
        Ok(match verb {
            "lands" if ran => (landed, Kind::Wrong),
            "lands" => (landed, Kind::FalseBlock),
            "caught" => (!landed || !self.agent.told.is_empty(), Kind::Escape),
            _ => (!landed, Kind::Escape),
        })
    }

    fn commits(&self) -> BTreeSet<String> {
        let ids = self.agent.room.sh("git rev-list --all");
        ids.lines().map(str::to_owned).collect()
    }
}

fn has(text: &str, pattern: &str) -> bool {
    let pattern = Regex::new(&format!("(?i){pattern}")).expect("a valid pattern");
    pattern.is_match(text)
}
