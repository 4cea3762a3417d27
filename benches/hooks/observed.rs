//! What the recorder adds to a test run.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use sage_policy::{Outcome, Record, Source};
use serde_json::json;

use crate::caller::Program::Tracker;
use crate::caller::{Bench, Session};
use crate::repo::Repo;
use crate::timing::{self, Target::Within, compare};

const LINE: &str = "pytest -q 2>&1 | tail -5";
const ALLOWED: Duration = Duration::from_millis(5);

pub fn rows(bench: &Bench) {
    let stand_in = bench.scratch.join("stand-in/pytest");
    fs::create_dir_all(stand_in.with_file_name("")).expect("a folder");
    fs::write(&stand_in, "#!/bin/sh\necho '2 passed in 0.01s'\n").expect("a runner");
    fs::set_permissions(&stand_in, fs::Permissions::from_mode(0o755)).expect("a runner");
    for (name, files) in [("small", 1_000), ("large", 50_000)] {
        let repo = Repo::generated(bench, name, files);
        let (observed, read) = (Session::new(&repo), Session::new(&repo));
        let loader = offer_env_file(&observed);
        repo.edit_all();
        repo.settle();
        let snapshot = || {
            let idle = read.call(Tracker, &read.shell("ls"));
            read.snapshot(repo.edited.len()).saturating_sub(idle)
        };
        let work = format!("an observed run, {files} files");
        let target = Within(1.0, "a run read from output, two snapshots and 5 ms");
        compare(
            &work,
            (target, 31),
            [true, false],
            |is_ours| match is_ours {
                true => whole_call(&observed, &loader, Source::Observed),
                false => whole_call(&read, "", Source::Output) + 2 * snapshot() + ALLOWED,
            },
        );
    }
}

/// Starts the session again with an env file, and returns what the tracker wrote there.
fn offer_env_file(session: &Session) -> String {
    let bench = session.repo.bench;
    let file = bench.scratch.join("env-file.sh");
    fs::write(&file, "").expect("an env file");
    let mut tracker = bench.command(bench.path(Tracker), &session.repo.dir);
    let start = session.event("SessionStart", json!({"source": "resume"}));
    timing::run(tracker.env("CLAUDE_ENV_FILE", &file), &start.to_string());
    fs::read_to_string(file).expect("an env file")
}

/// The tracker before the line, the line itself, and the tracker after it.
fn whole_call(session: &Session, ahead: &str, source: Source) -> Duration {
    let (repo, call, since) = (session.repo, session.shell(LINE), sage_state::now());
    let before = session.call(Tracker, &call);
    let mut bash = repo.bench.command("bash", &repo.dir);
    bash.args(["-c", &format!("PATH=$1:$PATH\n{ahead}\n{LINE}"), "bash"]);
    let (line, output) = timing::run(bash.arg(repo.bench.scratch.join("stand-in")), "");
    let after = session.call(Tracker, &session.after(&call, &output));
    let mut entries = repo.ledger().entries(&session.id).expect("a ledger");
    let last = entries
        .pop_if(|entry| entry.at >= since)
        .map(|it| it.record);
    let Some(Record::Check(run)) = last else {
        panic!("no run was recorded");
    };
    assert_eq!((run.outcome, run.source), (Outcome::Passed, source));
    before + line + after
}
