//! Prints what the ledger's operations cost, on a new ledger and on a well-used one.
//!
//!     cargo run --release -p sage-state --example costs

use std::time::Instant;

use sage_policy::*;
use sage_state::{Ledger, Result, now};

const ROUNDS: usize = 201;

type Operation = fn(&Ledger) -> Result<()>;

#[rustfmt::skip]
const OPERATIONS: &[(&str, Operation)] = &[
    ("session", |ledger| ledger.session(&me()).map(drop)),
    ("hear", |ledger| { ledger.hear("host", "gate"); Ok(()) }),
    ("begin_call", |ledger| ledger.begin_call(&call())),
    ("take_call", |ledger| ledger.take_call(&me(), "call").map(drop)),
    ("background_calls", |ledger| ledger.background_calls(&me()).map(drop)),
    ("note_write", |ledger| ledger.note_write(&write())),
    ("update_session, no change", |ledger| ledger.update_session(&me(), |_| ())),
    ("update_session", |ledger| ledger.update_session(&me(), |s| s.tracked ^= true)),
    ("check_writable", Ledger::check_writable),
    ("prune, not due", |ledger| ledger.prune(now())),
    ("entries", |ledger| ledger.entries(&me()).map(drop)),
    ("shared", |ledger| ledger.shared().map(drop)),
    ("append", |ledger| ledger.append(&run(me())).map(drop)),
];

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let roots = [tempfile::tempdir()?, tempfile::tempdir()?];
    let [new, used] = roots.each_ref().map(|root| Ledger::at(root.path()));
    // 1,000 sessions and 10,000 runs, ending with every journal as full as it gets.
    for n in 0..10_000 {
        let other = SessionId((n % 999).to_string());
        used.append(&run(if n < 9000 { other } else { me() }))?;
        used.note_write(&write())?;
    }
    let began = Instant::now();
    used.prune(now())?;
    println!("prune, due, 1,000 sessions: {:?}", began.elapsed());

    println!("{:28}{:>10}{:>10}", "median µs", "new", "used");
    let mut times = vec![[Vec::new(), Vec::new()]; OPERATIONS.len()];
    // Appending comes last and alone, so that the new ledger is read while it is empty.
    for batch in [
        0..OPERATIONS.len() - 1,
        OPERATIONS.len() - 1..OPERATIONS.len(),
    ] {
        for index in (0..ROUNDS).flat_map(|_| batch.clone()) {
            for (ledger, times) in [&new, &used].into_iter().zip(&mut times[index]) {
                let began = Instant::now();
                OPERATIONS[index].1(ledger)?;
                times.push(began.elapsed().as_micros());
            }
        }
    }
    for ((name, _), times) in OPERATIONS.iter().zip(times) {
        let [new, used] = times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1);
        println!("{name:28}{new:>10}{used:>10}");
    }
    Ok(())
}

fn me() -> SessionId {
    SessionId("me".to_owned())
}

fn run(session: SessionId) -> Entry {
    let blob = Content::Blob(BlobId("b".repeat(40)));
    let changes = (0..10).map(|n| (RepoPath::new(format!("src/file_{n}.py")), blob.clone()));
    let run = Run {
        command: "pytest -q".to_owned(),
        dir: RepoPath::root(),
        reach: Vec::new(),
        scope: Scope::Full,
        outcome: Outcome::Passed,
        counts: None,
        failing: Vec::new(),
        snapshot: Some(Snapshot {
            head: TreeId("a".repeat(40)),
            changes: changes.collect(),
        }),
        untested: Default::default(),
    };
    Entry {
        at: now(),
        session: Some(session),
        key: Some(fastrand::u64(..).to_string()),
        record: Record::Run(run),
    }
}

fn call() -> Call {
    Call {
        id: "call".to_owned(),
        session: me(),
        at: now(),
        command: "python scripts/generate.py --all | tail -5".to_owned(),
        dir: "/repo".into(),
        before: Vec::new(),
        reflogs: vec![("/repo".into(), 512)],
        background: None,
    }
}

fn write() -> Write {
    Write {
        at: now(),
        session: me(),
        call: "call".to_owned(),
        targets: Targets::Anything,
        known: false,
    }
}
