//! Sample records, and a ledger in a directory of its own.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use sage_policy::*;
use sage_state::{Allowance, Background, Call, Fault, Ledger, Session, Turn, digest};
use tempfile::TempDir;

pub const HOUR: Millis = 60 * 60 * 1000;
pub const DAY: Millis = 24 * HOUR;

pub fn fresh() -> (TempDir, Ledger) {
    let root = TempDir::new().unwrap();
    let ledger = Ledger::at(root.path());
    (root, ledger)
}

pub fn ledger_dir(root: &TempDir) -> PathBuf {
    root.path().join(".sage/tmp/ledger")
}

pub fn session_dir(root: &TempDir, name: &str) -> PathBuf {
    (ledger_dir(root).join("sessions")).join(digest(name.as_bytes()))
}

/// The session of the samples.
pub fn me() -> SessionId {
    id("me")
}

pub fn id(name: &str) -> SessionId {
    SessionId::new(name.to_owned())
}

fn blob(digit: &str) -> Content {
    Content::Blob(BlobId::new(digit.repeat(40)))
}

pub fn snapshot(files: usize) -> Snapshot {
    let edited = (0..files).map(|n| (RepoPath::new(format!("src/é {n}.py")), blob("b")));
    Snapshot {
        head: TreeId("a".repeat(40)),
        changes: (edited.chain([(RepoPath::new("gone.py"), Content::Absent)])).collect(),
    }
}

pub fn run(command: &str) -> Check {
    let reach = |language, descends| Reach {
        path: RepoPath::new("api"),
        language,
        descends,
    };
    Check {
        kind: CheckKind::Test,
        source: Source::Output,
        stopped_early: false,
        lacked: None,
        replayed: false,
        command: command.to_owned(),
        dir: RepoPath::root(),
        reach: vec![reach(Some(Language::Python), false), reach(None, true)],
        scope: Scope::Full,
        outcome: Outcome::Failed,
        counts: Some(Counts {
            passed: 3,
            failed: 1,
            skipped: 2,
        }),
        failing: vec!["test_a.py::test_add".to_owned()],
        snapshot: Some(snapshot(1)),
        untested: [RepoPath::new("late.py")].into(),
    }
}

pub fn entry(at: Millis, record: Record) -> Entry {
    Entry {
        at,
        session: Some(me()),
        key: Some(format!("key-{at}")),
        record,
    }
}

pub fn run_entry(at: Millis) -> Entry {
    entry(at, Record::Check(run("pytest -q")))
}

pub fn notice(text: &str) -> Record {
    let text = text.to_owned();
    Record::Notice { text }
}

pub fn waiver() -> Record {
    Record::Waiver(Waiver {
        reason: "red on purpose".to_owned(),
        scope: WaiverScope::Contents(vec![snapshot(1)]),
    })
}

/// Every kind of record, and every variant of what is in one.
pub fn every_entry() -> Vec<Entry> {
    use UnknownReason::*;
    let (command, reason) = (|| "git commit -m 'a\nb'".to_owned(), || "why".to_owned());
    let (old, new) = (blob("c"), Content::Absent);
    let commit = CommitId("d".repeat(40));
    let mut records = vec![
        Record::Check(run("pytest -q")),
        Record::Blocked {
            command: command(),
            reason: reason(),
            lacking: None,
        },
        Record::Carry(Carry([(RepoPath::new("a.py"), Change { old, new })].into())),
        waiver(),
        Record::NothingToRun,
        Record::Unrecognised { command: command() },
        Record::Allowed { command: command() },
        Record::Escape {
            commit,
            reason: reason(),
        },
        notice("a script crashed"),
    ];
    let nudges = [NudgeKind::Untested, NudgeKind::Claim, NudgeKind::PreVerify];
    records.extend(nudges.map(|kind| Record::Nudge {
        kind,
        text: reason(),
    }));
    let doubts = [
        NoTests,
        AllSkipped,
        Interrupted,
        NeverStarted,
        Hidden,
        WrittenAround,
    ];
    let outcomes = doubts
        .map(Outcome::Unknown)
        .into_iter()
        .chain([Outcome::Passed]);
    records.extend(outcomes.map(|outcome| {
        Record::Check(Check {
            outcome,
            scope: Scope::Targeted,
            counts: None,
            snapshot: None,
            ..run("pytest -k add")
        })
    }));
    (1..)
        .zip(records)
        .map(|(at, record)| entry(at, record))
        .collect()
}

pub fn call(name: &str) -> Call {
    Call {
        id: name.to_owned(),
        session: me(),
        at: 5,
        command: "pytest -q | tail".to_owned(),
        dir: "/repo/api".into(),
        before: vec![("/repo".into(), snapshot(1))],
        reflogs: vec![("/repo".into(), 512)],
        background: None,
    }
}

pub fn background(name: &str) -> Call {
    Call {
        at: 6,
        background: Some(Background {
            task: Some("task-1".to_owned()),
            output: Some("/tasks/1.out".into()),
        }),
        ..call(name)
    }
}

pub fn write(at: Millis) -> Write {
    Write {
        at,
        session: me(),
        call: Some(format!("call-{at}")),
        subagent: None,
        by_edit_tool: false,
        targets: match at % 2 {
            0 => Targets::Anything,
            _ => Targets::Paths(vec![RepoPath::new("a.py")]),
        },
        known: at % 2 == 1,
    }
}

pub fn fault() -> Fault {
    Fault {
        at: 7,
        program: "gate".to_owned(),
        cause: "the payload is not JSON".to_owned(),
    }
}

pub fn session() -> Session {
    Session {
        tracked: true,
        config: Some("hard_enforcement: true\n".to_owned()),
        reported: vec!["f00d".to_owned()],
        instructions: Some("Be brief.".to_owned()),
        documented_tests: Vec::new(),
        allowed: Some(Allowance {
            call: Some("call-1".to_owned()),
            work_tree: "/repo".into(),
            at: 8,
        }),
        blocked_at: Some(9),
    }
}

pub fn turn() -> Turn {
    Turn {
        response: None,
        began: 10,
        start: vec![("/repo".into(), snapshot(1))],
        nudges: Nudges {
            untested: 1,
            claim: true,
            pre_verify: 2,
            contents: vec!["cafe".to_owned()],
            ..Nudges::default()
        },
        last_nudge: Some("run the tests".to_owned()),
        last_stop: Some(sage_state::LastStop {
            message: "beef".to_owned(),
            done: Some(11),
        }),
    }
}

/// Writes something to every file of the ledger.
pub fn fill(ledger: &Ledger) {
    for entry in every_entry() {
        ledger.append(&entry).unwrap();
    }
    ledger.update_session(&me(), |s| *s = session()).unwrap();
    ledger.update_turn(&me(), |t| *t = turn()).unwrap();
    ledger.begin_call(&call("a")).unwrap();
    ledger.begin_call(&background("b")).unwrap();
    ledger.note_write(&write(1)).unwrap();
    ledger.note_write(&write(2)).unwrap();
    ledger.note_fault(&fault()).unwrap();
    ledger.hear("claude-code", "gate");
}

/// Asserts that all that [`fill`] writes is there. Journals may have been filled twice.
#[track_caller]
pub fn assert_filled(ledger: &Ledger) {
    let mut entries = ledger.entries(&me()).unwrap();
    entries.sort_by_key(|entry| entry.at);
    assert_eq!(entries, every_entry());
    assert_eq!(ledger.session(&me()).unwrap(), Some(session()));
    assert_eq!(ledger.turn(&me()).unwrap(), Some(turn()));
    assert_eq!(ledger.calls(&me()).unwrap(), [call("a"), background("b")]);
    assert!(
        ledger
            .writes_since(0)
            .unwrap()
            .ends_with(&[write(1), write(2)])
    );
    assert_eq!(ledger.faults().unwrap().last(), Some(&fault()));
    assert_eq!(ledger.latest_session(), Some(me()));
    let heard = ledger.heard();
    assert_eq!((&*heard[0].0, &*heard[0].1), ("claude-code", "gate"));
}

/// Calls every reader, and returns how many failed.
pub fn read_everything(ledger: &Ledger) -> usize {
    let _ = (ledger.exists(), ledger.cache_dir(), ledger.heard());
    let _ = (ledger.latest_session(), ledger.sage_state());
    let errors = [
        ledger.entries(&me()).err(),
        ledger.shared().err(),
        ledger.session(&me()).err(),
        ledger.turn(&me()).err(),
        ledger.calls(&me()).err(),
        ledger.background_calls(&me()).err(),
        ledger.writes_since(0).err(),
        ledger.faults().err(),
    ];
    errors.iter().flatten().count()
}

/// Calls every writer, and returns what each said.
pub fn write_everything(ledger: &Ledger) -> [sage_state::Result<()>; 7] {
    ledger.hear("other-host", "tracker");
    [
        ledger.check_writable(),
        ledger.append(&run_entry(99)).map(drop),
        ledger.update_session(&me(), |s| s.blocked_at = Some(99)),
        ledger.update_turn(&me(), |t| t.nudges.untested = 99),
        ledger.begin_call(&background("b")),
        ledger.note_write(&write(99)),
        ledger.note_fault(&fault()),
    ]
}

/// Every path under `dir`, parents first, with the bytes of those that are regular files.
pub fn tree(dir: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(dir).unwrap().map(Result::unwrap) {
        let (path, kind) = (entry.path(), entry.file_type().unwrap());
        if kind.is_dir() {
            found.extend(tree(&path));
        }
        let bytes = kind.is_file().then(|| fs::read(&path).unwrap());
        found.insert(path, bytes);
    }
    found
}

pub fn files(dir: &Path) -> impl Iterator<Item = (PathBuf, Vec<u8>)> + use<> {
    (tree(dir).into_iter()).filter_map(|(path, bytes)| Some((path, bytes?)))
}

pub fn times(entries: sage_state::Result<Vec<Entry>>) -> Vec<Millis> {
    entries.unwrap().iter().map(|entry| entry.at).collect()
}
