//! Records stay small whatever the work tree holds, and deciding evidence stays whatever follows it.

use std::fs;

use sage_policy::*;
use sage_state::{Ledger, now};

use crate::common::*;

fn blob(n: usize) -> Content {
    Content::Blob(BlobId::new(format!("{n:040}")))
}

/// A run in the project at `dir`, on a HEAD with one edit of one file.
fn check(command: &str, outcome: Outcome, dir: &str, [head, edit]: [usize; 2]) -> Check {
    let mut check = run(command);
    check.reach[0].path = RepoPath::new(dir);
    check.snapshot = Some(Snapshot {
        head: TreeId(format!("{head:040}")),
        changes: [(RepoPath::new("calc.py"), blob(edit))].into(),
    });
    let scope = if command.contains(' ') {
        Scope::Targeted
    } else {
        Scope::Full
    };
    Check {
        outcome,
        scope,
        untested: [].into(),
        ..check
    }
}

fn record(ledger: &Ledger, checks: impl IntoIterator<Item = Check>) {
    for (at, check) in (0..).zip(checks) {
        let entry = Entry {
            key: None,
            ..entry(at, Record::Check(check))
        };
        ledger.append(&entry).unwrap();
    }
}

fn has(entries: sage_state::Result<Vec<Entry>>, check: &Check) -> bool {
    entries
        .unwrap()
        .iter()
        .any(|entry| entry.test_run() == Some(check))
}

fn large(edit: usize) -> Check {
    let mut content = snapshot(5_000);
    content.changes.insert(RepoPath::new("calc.py"), blob(edit));
    Check {
        snapshot: Some(content),
        ..run("pytest")
    }
}

#[test]
fn runs_share_their_untracked_files() {
    let (root, ledger) = fresh();
    let size = || {
        files(root.path())
            .map(|(_, bytes)| bytes.len())
            .sum::<usize>()
    };
    record(&ledger, [large(0)]);
    let first = size();
    record(&ledger, (1..5).map(large));
    assert!(size() < 2 * first, "{} after {first}", size());
    assert!((0..5).all(|edit| has(ledger.entries(&me()), &large(edit))));
    let journal = session_dir(&root, "me").join("evidence.jsonl");
    assert!(fs::metadata(journal).unwrap().len() < 5 * 1000);
}

#[test]
fn every_long_list_comes_back_from_a_small_record() {
    let (root, ledger) = fresh();
    let content = snapshot(1000);
    let change = |(path, old): (&RepoPath, &Content)| {
        (
            path.clone(),
            Change {
                old: old.clone(),
                new: blob(1),
            },
        )
    };
    let untested = content.changes.keys().cloned().collect();
    let records = [
        Record::Carry(Carry(content.changes.iter().map(change).collect())),
        Record::Check(Check {
            untested,
            ..run("pytest")
        }),
        Record::Waiver(Waiver {
            reason: "why".to_owned(),
            scope: WaiverScope::Contents(vec![content]),
        }),
    ];
    let entries: Vec<_> = (0..).zip(records).map(|(at, it)| entry(at, it)).collect();
    entries
        .iter()
        .for_each(|it| assert!(ledger.append(it).unwrap()));
    assert_eq!(ledger.entries(&me()).unwrap(), entries);
    assert!(files(&session_dir(&root, "me")).all(|(_, bytes)| bytes.len() < 1500));
}

#[test]
fn a_damaged_list_is_no_evidence_and_the_next_run_mends_it() {
    let (root, ledger) = fresh();
    record(&ledger, [large(0)]);
    for (path, mut bytes) in files(&ledger_dir(&root).join("lists")).take(3) {
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        fs::write(path, bytes).unwrap();
        assert!(!has(ledger.entries(&me()), &large(0)));
        record(&ledger, [large(0)]);
        assert!(has(ledger.entries(&me()), &large(0)));
    }
}

#[test]
fn pruning_removes_the_lists_that_no_record_has() {
    let (root, ledger) = fresh();
    let count = || files(&ledger_dir(&root).join("lists")).count();
    record(&ledger, [large(0)]);
    let needed = count();
    let mut call = call("a");
    call.before[0].1 = large(1).snapshot.unwrap();
    ledger.begin_call(&call).unwrap();
    ledger.prune(now() + 2 * HOUR).unwrap();
    assert_eq!(ledger.take_call(&me(), "a").unwrap(), Some(call));
    assert!(count() > needed);
    ledger.prune(now() + 4 * HOUR).unwrap();
    assert!(count() == needed && has(ledger.entries(&me()), &large(0)));
}

#[test]
fn what_decides_outlasts_any_number_of_later_runs() {
    use Outcome::{Failed, Passed};
    let (_root, ledger) = fresh();
    let mut baseline = check("pytest", Failed, "api", [0, 0]);
    baseline.snapshot.as_mut().unwrap().changes = Changes::default();
    let deciding = [
        baseline,
        check("pytest", Passed, "web", [0, 1]),
        check("pytest", Failed, "lib", [0, 2]),
        check("pytest -k a", Passed, "lib", [0, 2]),
    ];
    let stale = check("pytest", Failed, "api", [0, 3]);
    let elsewhere = [stale.clone(), check("pytest", Failed, "lib", [0, 4])];
    let loops = (5..320).map(|edit| check("pytest", Failed, "api", [0, edit]));
    record(
        &ledger,
        deciding.iter().cloned().chain(elsewhere).chain(loops),
    );
    for check in &deciding {
        assert!(
            has(ledger.entries(&me()), check) && has(ledger.shared(), check),
            "{check:?}"
        );
    }
    assert!(!has(ledger.shared_with_archive(), &stale));
}

#[test]
fn the_pass_behind_each_old_commit_is_archived() {
    let (_root, ledger) = fresh();
    let pass = |n: usize| check("pytest", Outcome::Passed, "api", [n / 4, n]);
    record(&ledger, (0..320).map(pass));
    assert!(!has(ledger.shared(), &pass(3)) && !has(ledger.shared_with_archive(), &pass(2)));
    let all = ledger.shared_with_archive().unwrap();
    assert!((3..320).step_by(4).all(|n| has(Ok(all.clone()), &pass(n))));
    assert!(all.is_sorted_by_key(|entry| entry.at));
}
