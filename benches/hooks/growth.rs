//! How cost grows with the number of changed and of untracked files.

use std::time::Duration;

use serde_json::{Value, json};

use crate::caller::Program::{Gate, Tracker};
use crate::caller::{Bench, PASSED, Session, TESTS};
use crate::repo::Repo;
use crate::timing::Target::Within;
use crate::timing::{compare, weigh};

const ROUNDS: usize = 5;
const COMMIT: &str = "git commit -am 'Fix the bug'";

fn row(work: &str, sessions: &[Session; 2], time: impl Fn(&Session) -> Duration) {
    compare(
        work,
        (Within(12.0, "a tenth of them"), ROUNDS),
        sessions.each_ref(),
        time,
    );
}

/// The gate's time for an event that it lets through with these words.
fn answered(session: &Session, event: &Value, words: &str) -> Duration {
    let (time, output) = session.answer(Gate, event);
    let says = String::from_utf8_lossy(&output.stdout).contains(words);
    assert!(output.status.success() && says, "{event}\n{output:?}");
    time
}

/// A turn in which a script makes `changes`, and which the gate sends back as untested.
fn end_of_turn<T>(session: &Session, changes: impl Fn(), measure: impl Fn(&Value) -> T) -> T {
    session.call(
        Tracker,
        &session.event("UserPromptSubmit", json!({"prompt": "Go on."})),
    );
    let call = session.shell("./codemod");
    session.call(Tracker, &call);
    changes();
    session.call(Tracker, &session.after(&call, ""));
    measure(&session.event("Stop", json!({"last_assistant_message": "Done."})))
}

pub fn changed(bench: &Bench) {
    let repos = [("more", 4_000), ("fewer", 400)].map(|(name, count)| {
        let mut repo = Repo::generated(bench, name, 1_000);
        repo.edited = (0..count).map(|n| format!("src/flat/m{n}.py")).collect();
        repo.edited.iter().for_each(|path| repo.write(path, ""));
        repo.git("add -A");
        repo.git("commit -qm Flat");
        repo
    });
    let sessions = repos.each_ref().map(Session::new);
    row(
        "end of a turn, 4000 changed files in one directory",
        &sessions,
        |session| {
            end_of_turn(
                session,
                || session.repo.edit_all(),
                |stop| answered(session, stop, "hint:"),
            )
        },
    );
}

pub fn untracked(bench: &Bench) {
    let repos = ["more", "fewer"].map(|name| Repo::generated(bench, name, 1_000));
    let sessions = repos.each_ref().map(Session::new);
    let mut peaks = Vec::new();
    for (session, count) in sessions.iter().zip([100_000, 10_000]) {
        let name = |n| format!("node_modules/package-{}/dist/module-{n}.js", n / 100);
        let install = || {
            (0..count).for_each(|n| session.repo.write(&name(n), n.to_string()));
            session.repo.settle();
        };
        peaks.push(end_of_turn(session, install, |stop| {
            session.memory(Gate, stop)
        }));
    }
    weigh(
        "memory, end of a turn that made 100000 untracked files",
        peaks[0],
        Some(100.0),
    );
    row(
        "tracker, a test run, 100000 untracked files",
        &sessions,
        |session| {
            session.repo.edit_all();
            session.run_tests(true)
        },
    );
    row(
        "allow `commit -a`, 100000 untracked files",
        &sessions,
        |session| answered(session, &session.shell(COMMIT), "this commit leaves out"),
    );
    row(
        "end of a turn, 100000 untracked files",
        &sessions,
        |session| {
            end_of_turn(
                session,
                || session.repo.edit_all(),
                |stop| answered(session, stop, "hint:"),
            )
        },
    );
    let [session, _] = &sessions;
    let run = session.shell(TESTS);
    let peaks = [
        session.memory(Tracker, &run),
        session.memory(Tracker, &session.after(&run, PASSED)),
        session.memory(Gate, &session.shell(COMMIT)),
    ];
    let peak = peaks.into_iter().max().unwrap_or_default();
    weigh(
        "memory, a run and a commit, 100000 untracked files",
        peak,
        Some(100.0),
    );
}
