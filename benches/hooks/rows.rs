//! The rows of the table, each with its target.

use std::fs;
use std::time::Duration;

use sage_policy::{Entry, Record, SessionId, Targets, Write};
use serde_json::{Value, json};

use crate::caller::Program::{self, Empty, Gate, PeerGate, PeerTracker, Tracker};
use crate::caller::{Bench, PASSED, Session, TESTS};
use crate::repo::Repo;
use crate::timing::Target::{Faster, Within};
use crate::timing::{compare, weigh};

const LOOK: &str = "grep -rn 'def value' src | head -20";
/// The tracker must note that a program it does not know may write or commit.
const SCRIPT: &str = "python3 tools/report.py --all";
const COMMIT: &str = "git commit -m 'Fix the bug'";
const COMMIT_ALL: &str = "git commit -am 'Fix the bug'";

const EMPTY: &str = "empty process";
const HOOKS: [(&str, Program); 2] = [("gate", Gate), ("tracker", Tracker)];

type MakeCall = fn(&Session) -> Value;
type Timed<'a> = &'a dyn Fn() -> Duration;

const ORDINARY: [(&str, MakeCall); 3] = [
    ("`grep`", |session| session.shell(LOOK)),
    ("an unknown script", |session| session.shell(SCRIPT)),
    ("an edit", |session| session.edit(&session.repo.edited[0])),
];

fn small<'a>(bench: &'a Bench, name: &str) -> Repo<'a> {
    Repo::generated(bench, name, 1_000)
}

pub fn ordinary(bench: &Bench) {
    const ROUNDS: usize = 501;
    let repo = small(bench, "small");
    let session = &Session::new(&repo);
    for (name, call) in ORDINARY {
        let (work, target) = (format!("gate, {name}"), Within(1.75, EMPTY));
        let time = |program| session.call(program, &call(session));
        compare(&work, (target, ROUNDS), [Gate, Empty], time);
        for (at, when) in ["before", "after"].into_iter().enumerate() {
            let (work, target) = (format!("tracker, {when} {name}"), Within(2.0, EMPTY));
            let time = |program| session.around(program, &call(session), "done\n")[at];
            compare(&work, (target, ROUNDS), [Tracker, Empty], time);
        }
    }
    let writes = repo.ledger().writes_since(0).expect("a ledger");
    assert!(writes.len() > 4 * ROUNDS, "writes went unrecorded");
    if bench.peer.is_some() {
        let time = |gate| session.call(gate, &session.shell(LOOK));
        compare("gate, `grep`", (Faster(50.0), 41), [Gate, PeerGate], time);
    }
    for (name, hook) in HOOKS {
        let peaks = ORDINARY.map(|(_, call)| session.memory(hook, &call(session)));
        let peak = peaks.into_iter().max().unwrap_or_default();
        weigh(&format!("memory, {name}, ordinary call"), peak, Some(10.0));
    }
}

fn word(allowed: bool) -> &'static str {
    if allowed { "allow" } else { "block" }
}

pub fn verdict(bench: &Bench) {
    let repo = small(bench, "small");
    let session = Session::new(&repo);
    repo.edit_and_stage();
    for allowed in [false, true] {
        if allowed {
            session.run_tests(true);
            session.call(PeerTracker, &session.after(&session.shell(TESTS), ""));
        }
        for (name, command) in [("commit", COMMIT), ("commit -a", COMMIT_ALL)] {
            let work = format!("{} `{name}`, 1000 files", word(allowed));
            let time = |gate| session.verdict(gate, command, allowed);
            compare(&work, (Faster(10.0), 31), [Gate, PeerGate], time);
        }
    }
}

fn against_status(repo: &Repo, work: &str, most: f64, ours: Timed) {
    let rounds = if repo.files > 100_000 { 9 } else { 31 };
    let (target, sides) = (Within(most, "`git status`"), [ours, &|| repo.status()]);
    compare(work, (target, rounds), sides, |time| time());
}

/// Ten files are edited. They are staged for the plain commit only.
pub fn at_scale(repo: &Repo) {
    let (files, session) = (repo.files, Session::new(repo));
    let row = |work: &str, most, ours: Timed| {
        against_status(repo, &format!("{work}, {files} files"), most, ours);
    };
    repo.edit_all();
    repo.settle();
    row("snapshot", 1.0, &|| session.snapshot(repo.edited.len()));
    // The plain commit comes last, since it needs the files staged.
    let untested = Session::new(repo);
    session.run_tests(true);
    let verdicts = |name: &str, command, most| {
        for (session, allowed) in [(&session, true), (&untested, false)] {
            let work = format!("{} `{name}`", word(allowed));
            row(&work, most, &|| session.verdict(Gate, command, allowed));
        }
    };
    verdicts("commit -a", COMMIT_ALL, 1.0);
    let gate = session.memory(Gate, &session.shell(COMMIT_ALL));
    let tracker = session.memory(Tracker, &session.shell(TESTS));
    repo.git("add -u");
    repo.settle();
    verdicts("commit", COMMIT, 0.3);
    let limit = (files <= 50_000).then_some(100.0);
    weigh(&format!("memory, {files} files"), gate.max(tracker), limit);
}

/// Three tested commits that the remote lacks.
pub fn push(repo: &Repo) {
    let session = Session::new(repo);
    repo.git("update-ref refs/remotes/origin/main HEAD");
    let commit = |is_tested: bool| {
        repo.edit_all();
        is_tested.then(|| session.run_tests(true));
        repo.git("-c user.name=Dev -c user.email=dev@example.com commit -qam change");
    };
    (0..3).for_each(|_| commit(true));
    repo.settle();
    let push = || session.shell("git push");
    let work = format!("allow `push`, {} files", repo.files);
    against_status(repo, &work, 1.0, &|| session.call(Gate, &push()));
    // An allow is silent, so this shows that the push was judged.
    commit(false);
    let said = session.answer(Gate, &push()).1.stdout;
    assert!(String::from_utf8_lossy(&said).contains("unverified"));
    repo.git("update-ref -d refs/remotes/origin/main");
}

pub fn untracked(bench: &Bench) {
    let big: fn(&Repo) = |repo| repo.write("data.bin", vec![7; 100_000_000]);
    let many: fn(&Repo) = |repo| {
        (0..10_000).for_each(|n| repo.write(&format!("out/{}/{n}.json", n / 100), n.to_string()));
    };
    for (name, files) in [("small", 1_000), ("large", 50_000)] {
        for (what, count, write) in [("a 100 MB file", 1, big), ("10000 files", 10_000, many)] {
            let repo = Repo::generated(bench, name, files);
            write(&repo);
            repo.settle();
            let session = Session::new(&repo);
            let work = format!("second snapshot, {files} files and {what} untracked");
            against_status(&repo, &work, 1.5, &|| session.snapshot(count));
        }
    }
}

/// So many runs in one session, with a commit after each five. A third of them are red.
fn work_in(session: &Session, runs: usize) {
    for run in 1..=runs {
        session.repo.edit_all();
        session.run_tests(run % 3 != 1 || run % 5 == 0);
        if run % 5 == 0 {
            session.repo.git("commit -qam Work");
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
            subagent: None,
            by_edit_tool: false,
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
    let repos @ [worn, new] = [&small(bench, "worn"), &small(bench, "small")];
    wear(worn);
    // The two have the same commits, and differ in their ledgers alone.
    new.git("pull -q ../worn main");
    for repo in repos {
        repo.git("repack -qad");
    }
    let row = |sessions: &[Session; 2], work: &str, rounds, time: &dyn Fn(&Session) -> Duration| {
        let (work, target) = (
            format!("{work}, after 10000 runs"),
            Within(1.2, "new ledger"),
        );
        compare(&work, (target, rounds), sessions.each_ref(), time);
    };
    let verdict = |sessions: &[Session; 2], allowed, when: &str| {
        for session in sessions {
            session.repo.edit_and_stage();
            if allowed {
                session.run_tests(true);
            }
        }
        let work = format!("{} `commit`{when}", word(allowed));
        row(sessions, &work, 61, &|s| s.verdict(Gate, COMMIT, allowed));
    };
    let both = &repos.map(Session::new);
    row(both, "gate, `grep`", 201, &|s| s.call(Gate, &s.shell(LOOK)));
    verdict(both, false, "");
    verdict(both, true, "");
    row(both, "end of a turn", 61, &|s| s.call(Gate, &stop(s)));
    row(both, "start of a session", 61, &|s| {
        Session::start(s.repo).1
    });
    row(both, "tracker, a test run", 21, &|s| s.run_tests(true));
    for (name, call) in ORDINARY {
        let tracked = |s: &Session| s.around(Tracker, &call(s), "done\n").into_iter().sum();
        row(both, &format!("tracker, {name}"), 201, &tracked);
    }

    let both = &repos.map(Session::new);
    work_in(&both[0], 100);
    for allowed in [true, false] {
        verdict(both, allowed, " in a session of 100 runs and 20 commits");
    }
}

fn stop(session: &Session) -> Value {
    let message = json!({"last_assistant_message": "Done. All tests pass."});
    session.event("Stop", message)
}

/// Each side gets the events that its own registration asks for.
fn tell_story(repo: &Repo, is_ours: bool) -> Duration {
    let (session, start) = Session::start(repo);
    let hooks = |call: Value, work: &dyn Fn()| {
        let before = match (is_ours, call["tool_name"] == "Bash") {
            (true, _) => session.call(Tracker, &call) + session.call(Gate, &call),
            (false, true) => session.call(PeerGate, &call),
            (false, false) => Duration::ZERO,
        };
        work();
        let tracker = if is_ours { Tracker } else { PeerTracker };
        before + session.call(tracker, &session.after(&call, PASSED))
    };
    let mut total = Duration::ZERO;
    for part in 1..=10 {
        for (call, path) in repo.edited.iter().enumerate() {
            total += match call {
                0..5 => hooks(session.shell(LOOK), &|| ()),
                5 => hooks(session.shell(SCRIPT), &|| ()),
                _ => hooks(session.edit(path), &|| repo.edit(path)),
            };
        }
        total += hooks(session.shell(TESTS), &|| ());
        if [4, 7, 10].contains(&part) {
            let commit = || _ = repo.git("commit -qam Work");
            total += hooks(session.shell(COMMIT_ALL), &commit);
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
    let (repo, work) = (
        small(bench, "small"),
        "100 calls, 10 test runs and 3 commits",
    );
    let time = |is_ours| tell_story(&repo, is_ours);
    compare(work, (Faster(20.0), 3), [true, false], time);
}

pub fn binaries(bench: &Bench) {
    for (name, hook) in HOOKS {
        let size = fs::metadata(bench.path(hook)).expect("a hook").len();
        weigh(&format!("size, {name}"), size, Some(7.0));
    }
    // Only a static build can crash on this, and the tests use a dynamic one.
    let repo = small(bench, "unknown-user");
    repo.git("config core.excludesFile ~nobody-here/ignore");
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
