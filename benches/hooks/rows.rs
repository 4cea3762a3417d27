//! The rows of the table, each with its target.

use std::fs;
use std::time::Duration;

use sage_policy::{Entry, Outcome, Record, SessionId, Targets, Write};
use serde_json::json;

use crate::caller::Subject::{self, Empty, Gate, PeerGate, PeerTracker, Tracker};
use crate::caller::{Bench, Event, Session, TESTS};
use crate::repo::Repo;
use crate::timing::Target::{Faster, Within};
use crate::timing::{compare, weigh};

const LOOK: &str = "grep -rn 'def value' src | head -20";
/// The tracker must note that a program it does not know may write or commit.
const SCRIPT: &str = "python3 tools/report.py --all";
const COMMIT: &str = "git commit -m 'Fix the bug'";
const COMMIT_ALL: &str = "git commit -am 'Fix the bug'";

const EMPTY: &str = "empty process";
const PEER: &str = "peer";
const STATUS: &str = "`git status`";

fn small<'a>(bench: &'a Bench, name: &str) -> Repo<'a> {
    Repo::generated(bench, name, 1_000)
}

/// The time that `subject` takes before a call, and after it.
fn around(session: &Session, subject: Subject, event: &Event) -> [Duration; 2] {
    [event, &event.ended("done\n")].map(|event| session.call(subject, event))
}

type MakeEvent = fn(&Session) -> Event;

const ORDINARY: [(&str, MakeEvent); 3] = [
    ("`grep`", |session| session.shell(LOOK)),
    ("an unknown script", |session| session.shell(SCRIPT)),
    ("an edit", |session| session.edit(&session.repo.edited[0])),
];

pub fn ordinary(bench: &Bench) {
    const ROUNDS: usize = 501;
    let repo = small(bench, "small");
    let session = &Session::new(&repo);
    for (name, event) in ORDINARY {
        let call = |subject| move || session.call(subject, &event(session));
        let work = format!("gate, {name}");
        compare(
            (&work, EMPTY),
            (Within(1.5), ROUNDS),
            call(Gate),
            call(Empty),
        );
        for (at, when) in ["before", "after"].into_iter().enumerate() {
            let work = format!("tracker, {when} {name}");
            let call = |subject| move || around(session, subject, &event(session))[at];
            compare(
                (&work, EMPTY),
                (Within(2.0), ROUNDS),
                call(Tracker),
                call(Empty),
            );
        }
    }
    let writes = repo.ledger().writes_since(0).expect("a ledger");
    assert!(writes.len() > 4 * ROUNDS, "writes went unrecorded");
    if bench.peer.is_some() {
        let call = |subject| move || session.call(subject, &session.shell(LOOK));
        compare(
            ("gate, `grep`", PEER),
            (Faster(50.0), 41),
            call(Gate),
            call(PeerGate),
        );
    }
    for (name, hook) in [("gate", &bench.gate), ("tracker", &bench.tracker)] {
        let peaks = ORDINARY.map(|(_, event)| session.memory(hook, &event(session)));
        let peak = peaks.into_iter().max().unwrap_or_default();
        weigh(&format!("memory, {name}, ordinary call"), peak, Some(10.0));
    }
}

fn word(allowed: bool) -> &'static str {
    if allowed { "allow" } else { "block" }
}

pub fn verdict(bench: &Bench) {
    if bench.peer.is_none() {
        return;
    }
    let repo = small(bench, "small");
    let session = Session::new(&repo);
    repo.edit_all();
    repo.git(&["add", "-u"]);
    repo.settle();
    for allowed in [false, true] {
        if allowed {
            session.run_tests(Outcome::Passed);
            session.call(PeerTracker, &session.shell(TESTS).ended(""));
        }
        for (name, command) in [("commit", COMMIT), ("commit -a", COMMIT_ALL)] {
            let work = format!("{} `{name}`, 1000 files", word(allowed));
            let theirs = || match (session.shell(command), allowed) {
                (event, true) => session.call(PeerGate, &event),
                (event, false) => session.call(PeerGate, &event.blocked()),
            };
            let ours = || session.verdict(command, allowed);
            compare((&work, PEER), (Faster(10.0), 31), ours, theirs);
        }
    }
}

/// Ten files are edited. They are staged for the plain commit only.
pub fn at_scale(repo: &Repo) {
    let (files, session) = (repo.files, Session::new(repo));
    let rounds = if files > 100_000 { 9 } else { 31 };
    let row = |work: &str, most, ours: &dyn Fn() -> Duration| {
        let work = format!("{work}, {files} files");
        compare((&work, STATUS), (Within(most), rounds), ours, || {
            repo.status()
        });
    };
    repo.edit_all();
    repo.settle();
    row("snapshot", 1.0, &|| session.snapshot(repo.edited.len()));
    // The plain commit comes last, since it needs the files staged.
    let untested = Session::new(repo);
    session.run_tests(Outcome::Passed);
    let verdicts = |name: &str, command, most| {
        for (session, allowed) in [(&session, true), (&untested, false)] {
            let work = format!("{} `{name}`", word(allowed));
            row(&work, most, &|| session.verdict(command, allowed));
        }
    };
    verdicts("commit -a", COMMIT_ALL, 1.0);
    let gate = session.memory(&repo.bench.gate, &session.shell(COMMIT_ALL));
    let tracker = session.memory(&repo.bench.tracker, &session.shell(TESTS));
    repo.git(&["add", "-u"]);
    repo.settle();
    verdicts("commit", COMMIT, 0.3);
    let limit = (files <= 50_000).then_some(100.0);
    weigh(&format!("memory, {files} files"), gate.max(tracker), limit);
}

pub fn untracked(bench: &Bench) {
    let big: fn(&Repo) = |repo| repo.write("data.bin", vec![7; 100_000_000]);
    let many: fn(&Repo) = |repo| {
        (0..10_000).for_each(|n| repo.write(&format!("out/{}/{n}.json", n / 100), n.to_string()));
    };
    for (name, files) in [("small", 1_000), ("large", 50_000)] {
        for (what, count, litter) in [("a 100 MB file", 1, big), ("10000 files", 10_000, many)] {
            let repo = Repo::generated(bench, name, files);
            litter(&repo);
            repo.settle();
            let session = Session::new(&repo);
            let work = format!("second snapshot, {files} files and {what} untracked");
            let ours = || session.snapshot(count);
            compare((&work, STATUS), (Within(1.5), 31), ours, || repo.status());
        }
    }
}

/// So many runs in one session, with a commit after each five. A third of them are red.
fn work_in(session: &Session, runs: usize) {
    for run in 1..=runs {
        session.repo.edit_all();
        let is_red = run % 3 == 1 && run % 5 != 0;
        session.run_tests(if is_red {
            Outcome::Failed
        } else {
            Outcome::Passed
        });
        if run % 5 == 0 {
            session.repo.git(&["commit", "-qam", "Work"]);
        }
    }
}

/// Records 200 runs through the tracker, and copies them into 1,000 sessions of 10 runs.
fn wear(repo: &Repo) {
    let (first, ledger) = (Session::new(repo), repo.ledger());
    work_in(&first, 200);
    let mut runs = ledger.entries(&first.id).expect("a ledger");
    runs.retain(|entry| matches!(entry.record, Record::Check(_)));
    for (number, run) in runs.iter().cycle().take(10_000).enumerate() {
        let session = SessionId::new(format!("earlier-{}", number / 10));
        let (at, call) = (sage_state::now(), number.to_string());
        let entry = Entry {
            at,
            session: Some(session.clone()),
            key: Some(call.clone()),
            record: run.record.clone(),
        };
        assert!(ledger.append(&entry).expect("a ledger"));
        let write = Write {
            at,
            session,
            call: Some(call),
            targets: Targets::Anything,
            known: false,
        };
        ledger.note_write(&write).expect("a ledger");
    }
    // Writes of the last seconds would be taken for those of calls that are still running.
    std::thread::sleep(Duration::from_secs(6));
}

pub fn ledger(bench: &Bench) {
    let (worn, new) = (small(bench, "worn"), small(bench, "small"));
    wear(&worn);
    // The two have the same commits, and differ in their ledgers alone.
    new.git(&["pull", "-q", &worn.dir.to_string_lossy(), "main"]);
    let repos = [&worn, &new];
    for repo in repos {
        repo.git(&["repack", "-qad"]);
    }
    let row = |sessions: &[Session; 2], work: &str, rounds, call: &dyn Fn(&Session) -> Duration| {
        let names = (&*format!("{work}, after 10000 runs"), "new ledger");
        compare(
            names,
            (Within(1.2), rounds),
            || call(&sessions[0]),
            || call(&sessions[1]),
        );
    };
    let sessions = repos.map(Session::new);
    let row_for_all = |work: &str, rounds, call: &dyn Fn(&Session) -> Duration| {
        row(&sessions, work, rounds, call);
    };
    row_for_all("gate, `grep`", 201, &|s| s.call(Gate, &s.shell(LOOK)));
    let edit_and_stage = || {
        for repo in repos {
            repo.edit_all();
            repo.git(&["add", "-u"]);
            repo.settle();
        }
    };
    edit_and_stage();
    row_for_all("block `commit`", 61, &|s| s.verdict(COMMIT, false));
    sessions
        .iter()
        .for_each(|s| _ = s.run_tests(Outcome::Passed));
    row_for_all("allow `commit`", 61, &|s| s.verdict(COMMIT, true));
    row_for_all("end of a turn", 61, &|s| s.call(Gate, &stop(s)));
    row_for_all("start of a session", 61, &|s| Session::start(s.repo).1);
    row_for_all("tracker, a test run", 21, &|s| s.run_tests(Outcome::Passed));
    for (name, event) in ORDINARY {
        let tracked = |s: &Session| around(s, Tracker, &event(s)).into_iter().sum();
        row_for_all(&format!("tracker, {name}"), 201, &tracked);
    }

    let sessions = repos.map(Session::new);
    work_in(&sessions[0], 100);
    edit_and_stage();
    sessions
        .iter()
        .for_each(|s| _ = s.run_tests(Outcome::Passed));
    let long = "in a session of 100 runs and 20 commits";
    row(&sessions, &format!("allow `commit` {long}"), 61, &|s| {
        s.verdict(COMMIT, true)
    });
    edit_and_stage();
    row(&sessions, &format!("block `commit` {long}"), 61, &|s| {
        s.verdict(COMMIT, false)
    });
}

fn stop(session: &Session) -> Event {
    session.event(
        "Stop",
        json!({"last_assistant_message": "Done. All tests pass."}),
    )
}

/// Each side gets the events that its own registration asks for.
fn tell_story(repo: &Repo, is_ours: bool) -> Duration {
    let (session, start) = Session::start(repo);
    let hooks = |event: Event, is_shell: bool, work: &dyn Fn()| {
        let before = match (is_ours, is_shell) {
            (true, _) => session.call(Tracker, &event) + session.call(Gate, &event),
            (false, true) => session.call(PeerGate, &event),
            (false, false) => Duration::ZERO,
        };
        work();
        let tracker = if is_ours { Tracker } else { PeerTracker };
        before + session.call(tracker, &event.ended("..\n2 passed in 0.01s\n"))
    };
    let mut total = Duration::ZERO;
    for part in 1..=10 {
        for (call, path) in repo.edited.iter().enumerate() {
            total += match call {
                0..5 => hooks(session.shell(LOOK), true, &|| ()),
                5 => hooks(session.shell(SCRIPT), true, &|| ()),
                _ => hooks(session.edit(path), false, &|| repo.edit(path)),
            };
        }
        total += hooks(session.shell(TESTS), true, &|| ());
        if [4, 7, 10].contains(&part) {
            let commit = || _ = repo.git(&["commit", "-qam", "Work"]);
            total += hooks(session.shell(COMMIT_ALL), true, &commit);
        }
    }
    if !is_ours {
        return total;
    }
    let entries = repo.ledger().entries(&session.id).expect("a ledger");
    let count = |is: fn(&Record) -> bool| entries.iter().filter(|e| is(&e.record)).count();
    assert_eq!(count(|record| matches!(record, Record::Check(_))), 10);
    assert_eq!(count(|record| matches!(record, Record::Allowed { .. })), 3);
    start + total + session.call(Gate, &stop(&session))
}

pub fn story(bench: &Bench) {
    if bench.peer.is_some() {
        let repo = small(bench, "small");
        let work = "100 calls, 10 test runs and 3 commits";
        let tell = |is_ours| tell_story(&repo, is_ours);
        compare(
            (work, PEER),
            (Faster(20.0), 3),
            || tell(true),
            || tell(false),
        );
    }
}

pub fn binaries(bench: &Bench) {
    for (name, hook) in [("gate", &bench.gate), ("tracker", &bench.tracker)] {
        let size = fs::metadata(hook).expect("a hook").len();
        weigh(&format!("size, {name}"), size, Some(6.0));
    }
    // Only a static build can crash on this, and the tests use a dynamic one.
    let repo = small(bench, "unknown-user");
    repo.git(&["config", "core.excludesFile", "~nobody-here/ignore"]);
    repo.edit_all();
    let session = Session {
        repo: &repo,
        id: SessionId::new("session".to_owned()),
    };
    session.call(Gate, &session.shell(COMMIT_ALL));
    let faults = repo.ledger().faults().expect("a ledger");
    fs::remove_dir_all(&repo.dir).expect("the repo is removed");
    // Git refuses such a repo too, and that is the cause to keep.
    assert!(faults[0].cause.contains("nobody-here"), "{faults:?}");
}
