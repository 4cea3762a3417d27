//! Proves the wiring: plays "blocked, tested, allowed" in a throwaway repo.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use sage_exec::Captured;
use sage_host::{Host, Rehearsed, session_variables};
use tempfile::TempDir;

use crate::edit::hooks::HookEntry;
use crate::edit::script::{HookBlock, PRE_COMMIT};
use crate::files;
use crate::programs::{self, CLI, GATE, TRACKER};

const COMMIT: &str = "git commit -qam change";
const TEST: &str = "sh check.sh";
/// Every block for lack of evidence has these words.
const BLOCKED: &str = "run the tests";
/// As long as hosts give the gate.
const TIMEOUT: Duration = Duration::from_secs(600);

const GIT_CONFIG: &str = "[user]\nname = doctor\nemail = doctor@localhost\n";

/// It sets all that a person's own defaults might have changed.
const CONFIG: &str = "\
hard_enforcement: true
verify_gate: true
verify:
  test_commands: [sh check.sh]
  code: [app.sh]
  prose: []
  git_hook: block
  recover: tell
";

/// A host whose plugin starts our programs itself has no `handlers`.
pub fn host(host: Host, handlers: Option<&[HookEntry]>) -> Result<(), String> {
    let scratch = ScratchRepo::new()?;
    let transcript_file = &scratch.folder.path().join("transcript.jsonl");
    let call = |id, command| Rehearsed {
        host,
        session: "doctor",
        id,
        dir: &scratch.repo,
        command,
        transcript_file,
    };
    let fire = |(event, payload): (&str, String), programs: &[&'static str]| {
        let lines = match handlers {
            None => programs.to_vec(),
            Some(handlers) => {
                let of_event = handlers.iter().filter(|handler| handler.event == event);
                of_event.map(|handler| &*handler.command).collect()
            }
        };
        let answers = lines.into_iter().map(|line| scratch.run(line, &payload));
        answers.collect::<Result<Vec<_>, _>>()
    };
    let before = |id, command| {
        let answers = fire(call(id, command).before(), &[TRACKER, GATE])?;
        Ok::<_, String>(answers.into_iter().find_map(refusal))
    };

    let untested = before("first", COMMIT)?;
    before("test", TEST)?;
    let (test, output) = (call("test", TEST), scratch.must(TEST)?);
    fs::write(transcript_file, test.transcript(&output)).map_err(|error| error.to_string())?;
    fire(test.after_success(&output), &[TRACKER])?;
    judge(untested, before("second", COMMIT)?)
}

pub fn git_hook() -> Result<(), String> {
    let scratch = ScratchRepo::new()?;
    let hook = scratch.repo.join(".git/hooks/pre-commit");
    files::replace(&hook, &HookBlock::Alone.add(PRE_COMMIT, ""), 0o700)
        .map_err(|error| error.to_string())?;
    let commit = || {
        let output = scratch.run(COMMIT, "")?;
        Ok::<_, String>((output.status != Some(0)).then_some(output.stderr))
    };
    let untested = commit()?;
    scratch.must(&format!("{CLI} run -- {TEST}"))?;
    judge(untested, commit()?)
}

/// Takes the refusals of the commit before and after the test.
fn judge(untested: Option<String>, tested: Option<String>) -> Result<(), String> {
    match (untested, tested) {
        (None, _) => Err("an untested commit was let through".to_owned()),
        (Some(text), _) if !text.contains(BLOCKED) => Err(format!("a hook said: {text}")),
        (_, Some(text)) => Err(format!("a tested commit was still blocked: {text}")),
        (Some(_), None) => Ok(()),
    }
}

/// What a hook said, if it refused: by exit 2, or in JSON.
fn refusal(output: Captured) -> Option<String> {
    let stdout = output.stdout;
    match output.status {
        Some(2) => Some(output.stderr + &stdout),
        _ => (stdout.contains("\"deny\"") || stdout.contains("\"block\"")).then_some(stdout),
    }
}

/// A repo with enforcement on, a test that passes, and a change that has not been tested.
struct ScratchRepo {
    folder: TempDir,
    repo: PathBuf,
}

impl ScratchRepo {
    fn new() -> Result<Self, String> {
        let unmade = |error| format!("nothing could be written: {error}");
        let folder = TempDir::with_prefix("sage-verify-doctor-").map_err(unmade)?;
        let repo = files::resolved(folder.path()).join("repo");
        let write = |name, text| files::replace(&repo.join(name), text, 0o600).map_err(unmade);
        write(sage_config::PATH, CONFIG)?;
        write("check.sh", ". ./app.sh && echo '1 passed'\n")?;
        write("app.sh", "answer=1\n")?;
        write("../gitconfig", GIT_CONFIG)?;
        let scratch = Self {
            folder,
            repo: repo.clone(),
        };
        scratch.must("git init -q && git add -f . && git commit -qm start")?;
        write("app.sh", "answer=42\n")?;
        Ok(scratch)
    }

    /// Runs a line as a host would, clear of the caller's repo, git config and agent session.
    fn run(&self, line: &str, stdin: &str) -> Result<Captured, String> {
        let is_kept = |name: &str| {
            !name.starts_with("GIT_")
                && !name.ends_with("_PROJECT_DIR")
                && session_variables().all(|it| it != name)
        };
        let mut command = Command::new(shell());
        command
            .args(["-c", line])
            .current_dir(&self.repo)
            .env_clear()
            .envs(env::vars_os().filter(|(name, _)| is_kept(&name.to_string_lossy())))
            .env("GIT_CONFIG_GLOBAL", self.folder.path().join("gitconfig"))
            .env("GIT_CONFIG_NOSYSTEM", "1");
        sage_exec::capture(command, Some(stdin.into()), TIMEOUT)
            .map_err(|error| format!("`sh` could not be started: {error}"))
    }

    fn must(&self, line: &str) -> Result<String, String> {
        let output = self.run(line, "")?;
        match output.status {
            Some(0) => Ok(output.stdout),
            _ => Err(format!("`{line}` failed: {}", output.stderr)),
        }
    }
}

/// On Windows `sh` comes with git, and is seldom on PATH.
fn shell() -> PathBuf {
    let beside_git = |git: PathBuf| Some(git.parent()?.with_file_name("bin/sh.exe"));
    let found = programs::find("sh").or_else(|| beside_git(programs::find("git")?));
    let found = found.filter(|path| path.exists());
    found.unwrap_or_else(|| "/bin/sh".into())
}
