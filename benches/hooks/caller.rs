//! Calls the hooks as Claude Code does, and checks what comes of it.

use std::cell::Cell;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;
use std::{env, fs};

use sage_policy::{Outcome, Record, SessionId};
use serde_json::{Value, json};

use crate::repo::Repo;
use crate::{Options, timing};

pub const TESTS: &str = "pytest -q";

/// The programs that are compared.
pub struct Bench {
    pub scratch: PathBuf,
    pub gate: PathBuf,
    pub tracker: PathBuf,
    pub empty: PathBuf,
    pub git: PathBuf,
    pub peer: Option<PathBuf>,
    calls: Cell<usize>,
}

/// Builds the hooks as they are released, and returns their folder.
fn release_build() -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--locked", "-p", "sage-verify"]);
    let built = cargo.arg("--target-dir").arg(&target).status();
    assert!(
        built.is_ok_and(|status| status.success()),
        "no release build"
    );
    target.join("release")
}

impl Bench {
    pub fn new(options: &Options) -> Self {
        fs::create_dir_all(options.scratch.join("home")).expect("a scratch folder");
        let full = |path: &Path| path.canonicalize().expect("a folder that exists");
        let bin = full(&options.bin.clone().unwrap_or_else(release_build));
        let scratch = full(&options.scratch);
        let identity = "[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n";
        fs::write(scratch.join("home/.gitconfig"), identity).expect("a git config");
        fs::write(scratch.join("empty.rs"), "fn main() {}").expect("an empty program");
        let mut rustc = Command::new("rustc");
        rustc.args([
            "-O",
            "-Clto",
            "-Cstrip=symbols",
            "-Ctarget-feature=+crt-static",
        ]);
        rustc
            .arg(scratch.join("empty.rs"))
            .arg("--out-dir")
            .arg(&scratch);
        assert!(rustc.status().is_ok_and(|status| status.success()));
        let path = env::var_os("PATH").unwrap_or_default();
        let mut gits = env::split_paths(&path).map(|dir| dir.join("git"));
        Self {
            gate: bin.join("sage-verify-gate"),
            tracker: bin.join("sage-verify-tracker"),
            empty: scratch.join("empty"),
            git: gits.find(|git| git.is_file()).expect("git on PATH"),
            peer: options.peer.as_deref().map(full),
            scratch,
            calls: Cell::new(0),
        }
    }

    /// A command that sees nothing of the user's settings.
    pub fn command(&self, program: impl AsRef<OsStr>, dir: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(dir).env_clear();
        command.env("PATH", env::var_os("PATH").unwrap_or_default());
        command.env("HOME", self.scratch.join("home"));
        command
    }

    fn next_id(&self) -> String {
        format!("toolu_{:024}", self.calls.replace(self.calls.get() + 1))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Gate,
    Tracker,
    PeerGate,
    PeerTracker,
    Empty,
}

/// One event's payload, and the exit code with which a gate must answer it.
#[derive(Clone)]
pub struct Event {
    payload: Value,
    exit: i32,
}

impl Event {
    pub fn blocked(self) -> Self {
        Self { exit: 2, ..self }
    }

    /// The event after the same call, which printed `output`.
    pub fn ended(&self, output: &str) -> Self {
        let mut ended = self.clone();
        ended.payload["hook_event_name"] = "PostToolUse".into();
        ended.payload["tool_response"] =
            json!({"stdout": output, "stderr": "", "interrupted": false});
        ended
    }
}

pub struct Session<'a> {
    pub repo: &'a Repo<'a>,
    pub id: SessionId,
}

impl<'a> Session<'a> {
    /// A session that has had its first prompt, and the time that this took.
    pub fn start(repo: &'a Repo) -> (Self, Duration) {
        let id = SessionId::new(format!("session-{}", repo.bench.next_id()));
        let session = Self { repo, id };
        let start = session.event("SessionStart", json!({"source": "startup"}));
        let prompt = session.event("UserPromptSubmit", json!({"prompt": "Fix the bug."}));
        let time = session.call(Subject::Tracker, &start) + session.call(Subject::Tracker, &prompt);
        let turn = repo.ledger().turn(&session.id).expect("a ledger");
        assert_eq!(
            turn.expect("a turn").start.len(),
            1,
            "no snapshot was taken"
        );
        (session, time)
    }

    pub fn new(repo: &'a Repo) -> Self {
        Self::start(repo).0
    }

    pub fn event(&self, name: &str, mut payload: Value) -> Event {
        payload["hook_event_name"] = name.into();
        payload["session_id"] = self.id.as_str().into();
        payload["cwd"] = self.repo.dir.to_str().into();
        payload["permission_mode"] = "default".into();
        payload["transcript_path"] = self
            .repo
            .bench
            .scratch
            .join("transcript.jsonl")
            .to_str()
            .into();
        Event { payload, exit: 0 }
    }

    fn tool(&self, name: &str, input: Value) -> Event {
        let id = self.repo.bench.next_id();
        let call = json!({"tool_name": name, "tool_input": input, "tool_use_id": id});
        self.event("PreToolUse", call)
    }

    pub fn shell(&self, command: &str) -> Event {
        self.tool("Bash", json!({"command": command, "description": "Do it"}))
    }

    pub fn edit(&self, path: &str) -> Event {
        let path = self.repo.dir.join(path);
        let input = json!({"file_path": path, "old_string": "return", "new_string": "return 1 +"});
        self.tool("Edit", input)
    }

    fn checked(&self, command: Command, event: &Event, exit: i32) -> (Duration, Output) {
        let payload = event.payload.to_string();
        let (time, output) = timing::time(command, &payload);
        let said = String::from_utf8_lossy(&output.stderr);
        let as_expected = match exit {
            0 => said.is_empty(),
            _ => said.contains("run the tests"),
        };
        assert!(
            as_expected && output.status.code() == Some(exit),
            "{payload}\n{output:?}"
        );
        (time, output)
    }

    pub fn call(&self, subject: Subject, event: &Event) -> Duration {
        let bench = self.repo.bench;
        let ours = |program| bench.command(program, &self.repo.dir);
        let theirs = |script| {
            let mut bash = bench.command("bash", &self.repo.dir);
            bash.arg(bench.peer.as_ref().expect("the peer").join(script));
            bash
        };
        let (command, exit) = match subject {
            Subject::Gate => (ours(&bench.gate), event.exit),
            Subject::Tracker => (ours(&bench.tracker), 0),
            Subject::Empty => (ours(&bench.empty), 0),
            Subject::PeerGate => (theirs("sage-verify-gate.sh"), event.exit),
            Subject::PeerTracker => (theirs("sage-verify-tracker.sh"), 0),
        };
        let (time, output) = self.checked(command, event, exit);
        assert!(output.stdout.is_empty(), "{}\n{output:?}", event.payload);
        time
    }

    /// The hook's peak resident memory.
    pub fn memory(&self, hook: &Path, event: &Event) -> u64 {
        let (gauge, arguments) = timing::gauge(hook);
        let mut command = self.repo.bench.command(gauge, &self.repo.dir);
        command.args(arguments);
        let printed = self.checked(command, event, event.exit).1.stdout;
        String::from_utf8_lossy(&printed).parse().expect("a size")
    }

    /// The gate's time for a commit. An allow is silent, so the ledger must show that it was judged.
    pub fn verdict(&self, command: &str, allowed: bool) -> Duration {
        let event = self.shell(command);
        if !allowed {
            return self.call(Subject::Gate, &event.blocked());
        }
        let since = sage_state::now();
        let time = self.call(Subject::Gate, &event);
        assert!(matches!(self.last_record(since), Record::Allowed { .. }));
        time
    }

    /// The tracker's time for one snapshot, which must show `changes` paths.
    pub fn snapshot(&self, changes: usize) -> Duration {
        let event = self.shell(TESTS);
        let time = self.call(Subject::Tracker, &event);
        let id = event.payload["tool_use_id"].as_str().unwrap_or_default();
        let call = self
            .repo
            .ledger()
            .take_call(&self.id, id)
            .expect("a ledger");
        assert_eq!(call.expect("the call").before[0].1.changes.len(), changes);
        time
    }

    /// The tracker's time around a run of the tests.
    pub fn run_tests(&self, outcome: Outcome) -> Duration {
        let (event, since) = (
            self.shell(&format!("{TESTS} 2>&1 | tail -5")),
            sage_state::now(),
        );
        let output = match outcome {
            Outcome::Passed => "..\n2 passed in 0.01s\n",
            _ => "FAILED tests/test_all.py::test_all - assert False\n1 failed, 1 passed in 0.01s\n",
        };
        let time =
            self.call(Subject::Tracker, &event) + self.call(Subject::Tracker, &event.ended(output));
        assert!(matches!(self.last_record(since), Record::Check(run) if run.outcome == outcome));
        time
    }

    fn last_record(&self, since: sage_policy::Millis) -> Record {
        let last = self
            .repo
            .ledger()
            .entries(&self.id)
            .expect("a ledger")
            .pop();
        last.filter(|entry| entry.at >= since)
            .expect("a new record")
            .record
    }
}
