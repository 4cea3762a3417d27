//! Gives the stand-in agent's payloads to one hook at a time, and checks what comes of it.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;
use std::{env, fs};

use sage_harness::{Agent, Ended, Room};
use sage_policy::{Millis, Outcome, Record, SessionId};
use serde_json::{Value, json};

use crate::repo::Repo;
use crate::{Options, timing};

pub const TESTS: &str = "pytest -q";
pub const PASSED: &str = "..\n2 passed in 0.01s\n";
const FAILED: &str =
    "FAILED tests/test_all.py::test_all - assert False\n1 failed, 1 passed in 0.01s\n";

/// The programs that are compared.
pub struct Bench {
    pub scratch: PathBuf,
    pub peer: Option<PathBuf>,
    hooks: PathBuf,
    /// Its room lends a sealed environment. The repos lie in `scratch`, where they are kept.
    agent: Agent,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Program {
    Gate,
    Tracker,
    PeerGate,
    PeerTracker,
    Empty,
}

/// Builds the hooks as they are released, and returns their folder.
fn release_build() -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--locked", "-p", "sage-verify"]);
    timing::run(cargo.arg("--target-dir").arg(&target), "");
    target.join("release")
}

impl Bench {
    pub fn new(options: &Options) -> Self {
        fs::create_dir_all(&options.scratch).expect("a scratch folder");
        let full = |path: &Path| path.canonicalize().expect("a folder that exists");
        let mut room = Room::without_git();
        // The tests' own PATH has launchers ahead of Python, which would slow the peer down.
        room.set_env("PATH", env::var_os("PATH").unwrap_or_default());
        room.sh("git config --global gc.auto 0");
        let flags = "- -o empty -O -Clto -Cstrip=symbols -Ctarget-feature=+crt-static";
        let mut rustc = Command::new("rustc");
        rustc.args(flags.split(' ')).current_dir(&options.scratch);
        timing::run(&mut rustc, "fn main() {}");
        Self {
            scratch: full(&options.scratch),
            peer: options.peer.as_deref().map(full),
            hooks: full(&options.bin.clone().unwrap_or_else(release_build)),
            agent: Agent::enter(room),
        }
    }

    pub fn path(&self, program: Program) -> PathBuf {
        let peer = || self.peer.as_ref().expect("the peer");
        match program {
            Program::Gate => self.hooks.join("sage-verify-gate"),
            Program::Tracker => self.hooks.join("sage-verify-tracker"),
            Program::PeerGate => peer().join("sage-verify-gate.sh"),
            Program::PeerTracker => peer().join("sage-verify-tracker.sh"),
            Program::Empty => self.scratch.join("empty"),
        }
    }

    /// A command that sees nothing of the user's settings.
    pub fn command(&self, program: impl AsRef<Path>, dir: &Path) -> Command {
        let mut command = (self.agent.room).process(&program.as_ref().to_string_lossy());
        command.current_dir(dir);
        command
    }
}

pub struct Session<'a> {
    pub repo: &'a Repo<'a>,
    pub id: SessionId,
}

impl<'a> Session<'a> {
    /// A session that has had its first prompt, and the time that this took.
    pub fn start(repo: &'a Repo) -> (Self, Duration) {
        let id = SessionId::new(format!("session-{}", repo.bench.agent.next_id()));
        let session = Self { repo, id };
        let start = session.event("SessionStart", json!({"source": "startup"}));
        let prompt = session.event("UserPromptSubmit", json!({"prompt": "Fix the bug."}));
        let time = session.call(Program::Tracker, &start) + session.call(Program::Tracker, &prompt);
        let turn = repo.ledger().turn(&session.id).expect("a ledger");
        assert_eq!(turn.expect("a turn").start.len(), 1, "no snapshot");
        (session, time)
    }

    pub fn new(repo: &'a Repo) -> Self {
        Self::start(repo).0
    }

    pub fn event(&self, name: &str, fields: Value) -> Value {
        let mut payload = self.repo.bench.agent.payload(name, fields);
        payload["session_id"] = self.id.as_str().into();
        payload["cwd"] = self.repo.dir.to_str().into();
        payload
    }

    pub fn shell(&self, command: &str) -> Value {
        self.event("PreToolUse", self.repo.bench.agent.bash_call(command))
    }

    pub fn edit(&self, path: &str) -> Value {
        let path = self.repo.dir.join(path);
        let input = json!({"file_path": path, "old_string": "return", "new_string": "return 1 +"});
        self.event("PreToolUse", self.repo.bench.agent.call("Edit", input))
    }

    /// The event after `call`, which succeeded and printed `output`.
    pub fn after(&self, call: &Value, output: &str) -> Value {
        let (status, output, cwd) = (0, output.to_owned(), None);
        let ended = Ended {
            status,
            output,
            cwd,
        };
        let (name, fields) = self.repo.bench.agent.report(call.clone(), &ended);
        self.event(name, fields)
    }

    pub fn answer(&self, program: Program, event: &Value) -> (Duration, Output) {
        let (bench, dir) = (self.repo.bench, &self.repo.dir);
        let (path, payload) = (bench.path(program), event.to_string());
        match path.extension() {
            Some(_) => timing::time(bench.command("bash", dir).arg(path), &payload),
            None => timing::time(&mut bench.command(path, dir), &payload),
        }
    }

    /// The time for an event that must be allowed in silence.
    pub fn call(&self, program: Program, event: &Value) -> Duration {
        let (time, output) = self.answer(program, event);
        let is_silent = output.stdout.is_empty() && output.stderr.is_empty();
        assert!(is_silent && output.status.success(), "{event}\n{output:?}");
        time
    }

    /// The hook's peak resident memory.
    pub fn memory(&self, hook: Program, event: &Value) -> u64 {
        let (bench, own) = (self.repo.bench, env::current_exe().expect("our path"));
        let mut gauge = bench.command(own, &self.repo.dir);
        gauge.arg(timing::GAUGE).arg(bench.path(hook));
        let (_, printed) = timing::run(&mut gauge, &event.to_string());
        let last = printed.lines().next_back();
        last.and_then(|size| size.parse().ok()).expect("a size")
    }

    /// A gate's time for a commit. An allow is silent, so our ledger must show that it was judged.
    pub fn verdict(&self, gate: Program, command: &str, allowed: bool) -> Duration {
        let (event, since) = (self.shell(command), sage_state::now());
        if allowed {
            let time = self.call(gate, &event);
            let was_judged = || matches!(self.last_record(since), Record::Allowed { .. });
            assert!(gate == Program::PeerGate || was_judged());
            return time;
        }
        let (time, output) = self.answer(gate, &event);
        let said = String::from_utf8_lossy(&output.stderr);
        let blocks = output.status.code() == Some(2) && said.contains("run the tests");
        assert!(blocks, "{event}\n{output:?}");
        time
    }

    /// The tracker's time for one snapshot, which must show `changes` paths.
    pub fn snapshot(&self, changes: usize) -> Duration {
        let event = self.shell(TESTS);
        let time = self.call(Program::Tracker, &event);
        let id = event["tool_use_id"].as_str().unwrap_or_default();
        let call = self.repo.ledger().take_call(&self.id, id);
        let before = call.expect("a ledger").expect("the call").before;
        assert_eq!(before[0].1.changes.len(), changes);
        time
    }

    /// The tracker's time around a run of the tests.
    pub fn run_tests(&self, passes: bool) -> Duration {
        let since = sage_state::now();
        let (output, outcome) = match passes {
            true => (PASSED, Outcome::Passed),
            false => (FAILED, Outcome::Failed),
        };
        let call = self.shell(&format!("{TESTS} 2>&1 | tail -5"));
        let [before, after] = self.around(Program::Tracker, &call, output);
        assert!(matches!(self.last_record(since), Record::Check(run) if run.outcome == outcome));
        before + after
    }

    /// The time that `program` takes before a call, and after it.
    pub fn around(&self, program: Program, call: &Value, output: &str) -> [Duration; 2] {
        [call, &self.after(call, output)].map(|event| self.call(program, event))
    }

    fn last_record(&self, since: Millis) -> Record {
        let mut entries = self.repo.ledger().entries(&self.id).expect("a ledger");
        let last = entries.pop_if(|entry| entry.at >= since);
        last.expect("a new record").record
    }
}
