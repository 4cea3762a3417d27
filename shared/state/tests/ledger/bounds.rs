//! The ledger stays within its age and size, and drops what matters least.

use std::path::Path;
#[cfg(unix)]
use std::{
    fs::File,
    time::{Duration, SystemTime},
};

use sage_policy::{Check, Record, RepoPath, Targets, Write};
use sage_state::{Error, Fault, now};

use crate::common::*;

/// Makes `dir` and all in it look untouched for `age`.
#[cfg(unix)]
fn age(dir: &Path, age: sage_policy::Millis) {
    for path in tree(dir).into_keys().chain([dir.to_owned()]) {
        let then = SystemTime::now() - Duration::from_millis(age);
        File::open(path).unwrap().set_modified(then).unwrap();
    }
}

fn size(dir: &Path) -> usize {
    files(dir).map(|(_, bytes)| bytes.len()).sum()
}

#[test]
fn the_newest_runs_are_kept() {
    let (_root, ledger) = fresh();
    for at in 0..301 {
        ledger.append(&run_entry(at)).unwrap();
    }
    let newest: Vec<_> = (200..301).collect();
    assert_eq!(times(ledger.entries(&me())), newest);
    assert_eq!(times(ledger.shared()), newest);
    assert!(!ledger.append(&run_entry(200)).unwrap());
}

#[test]
fn notices_crowd_out_no_run_and_runs_no_waiver() {
    let (_root, ledger) = fresh();
    ledger.append(&entry(0, waiver())).unwrap();
    for at in 1..=500 {
        let record = if at <= 250 {
            Record::NothingToRun
        } else {
            notice("noise")
        };
        ledger.append(&entry(at, record)).unwrap();
    }
    let kept = times(ledger.entries(&me()));
    assert!(kept.contains(&0) && kept.contains(&250) && kept.contains(&500));
    assert!(!kept.contains(&1) && !kept.contains(&251));
    assert_eq!(times(ledger.shared())[0], 0);
}

#[test]
fn a_record_past_the_limit_is_refused() {
    let (_root, ledger) = fresh();
    let huge = Check {
        failing: vec!["x".repeat(17 << 20)],
        ..run("pytest")
    };
    let refusal = ledger.append(&entry(1, Record::Check(huge)));
    assert!(matches!(refusal, Err(Error::TooLarge { .. })));
}

#[test]
fn long_commands_are_cut_and_stay_distinct() {
    let (_root, ledger) = fresh();
    for (at, end) in (0..).zip(["a", "b", "a"]) {
        let command = format!("pytest {} {end}", "é".repeat(9000));
        ledger
            .append(&entry(at, Record::Allowed { command }))
            .unwrap();
    }
    let kept = ledger.entries(&me()).unwrap();
    assert!(matches!(&kept[0].record, Record::Allowed { command } if command.len() <= 4096));
    assert_ne!(kept[0].record, kept[1].record);
    assert_eq!(kept[0].record, kept[2].record);
}

#[test]
fn writes_and_faults_are_bounded() {
    let (root, ledger) = fresh();
    let targets = Targets::Paths(vec![RepoPath::new("x".repeat(10_000))]);
    for at in 0..400 {
        let targets = targets.clone();
        ledger
            .note_write(&Write {
                targets,
                ..write(at)
            })
            .unwrap();
        ledger
            .note_fault(&Fault {
                at,
                cause: "x ".repeat(200),
                ..fault()
            })
            .unwrap();
    }
    assert!(size(root.path()) < 2200 << 10);
    let writes: Vec<_> = ledger
        .writes_since(300)
        .unwrap()
        .iter()
        .map(|w| w.at)
        .collect();
    assert_eq!(writes, (300..400).collect::<Vec<_>>());
    let faults = ledger.faults().unwrap();
    assert!(faults.len() < 100 && faults.last().unwrap().at == 399);
}

#[cfg(unix)]
#[test]
fn a_call_with_no_end_expires() {
    let (root, ledger) = fresh();
    fill(&ledger);
    age(root.path(), 2 * HOUR);
    assert_eq!(ledger.calls(&me()).unwrap(), [background("b")]);
    age(root.path(), 2 * DAY);
    assert_eq!(ledger.calls(&me()).unwrap(), []);
    ledger.update_turn(&me(), |_| ()).unwrap();
    assert_eq!(ledger.take_call(&me(), "a").unwrap(), Some(call("a")));
    age(root.path(), 4 * DAY);
    ledger.update_turn(&me(), |_| ()).unwrap();
    assert_eq!(ledger.take_call(&me(), "b").unwrap(), None);
}

#[test]
fn refused_calls_do_not_pile_up() {
    let (_root, ledger) = fresh();
    for n in 0..130 {
        ledger.begin_call(&call(&n.to_string())).unwrap();
    }
    ledger.update_turn(&me(), |_| ()).unwrap();
    assert_eq!(ledger.calls(&me()).unwrap().len(), 100);
}

#[test]
fn pruning_removes_what_is_a_month_old() {
    let (root, ledger) = fresh();
    fill(&ledger);
    let sages = root.path().join(".sage/tmp/verify-state");
    std::fs::write(&sages, "last_test_run=1\n").unwrap();
    ledger.prune(now() + 29 * DAY).unwrap();
    assert_filled(&ledger);
    ledger.prune(now() + 31 * DAY).unwrap();
    assert!(!session_dir(&root, "me").exists() && sages.exists());
    assert!(ledger.shared().unwrap().is_empty() && ledger.heard().is_empty());
    assert!(ledger.faults().unwrap().is_empty() && ledger.writes_since(0).unwrap().is_empty());
}

#[cfg(unix)]
#[test]
fn pruning_keeps_the_most_recent_sessions_and_all_at_work() {
    let (root, ledger) = fresh();
    let kept = |n: u64| ledger.session(&id(&n.to_string())).unwrap().is_some();
    for n in 0..210 {
        ledger.update_session(&id(&n.to_string()), |_| ()).unwrap();
        age(&session_dir(&root, &n.to_string()), n * 10_000);
    }
    ledger.prune(now()).unwrap();
    assert!((0..210).all(kept));
    ledger.prune(now() + 2 * HOUR).unwrap();
    assert!((0..200).all(kept) && !(200..210).any(kept));
}

#[cfg(unix)]
#[test]
fn pruning_bounds_the_size_of_all_sessions() {
    let (root, ledger) = fresh();
    for (hours, name) in [(2, "newer"), (3, "older")] {
        ledger.update_session(&id(name), |_| ()).unwrap();
        let dir = session_dir(&root, name);
        let sparse = File::create(dir.join("evidence.jsonl")).unwrap();
        let then = SystemTime::now() - Duration::from_millis(hours * HOUR);
        age(&dir, hours * HOUR);
        sparse.set_len(70 << 20).unwrap();
        sparse.set_modified(then).unwrap();
    }
    ledger.prune(now()).unwrap();
    assert!(session_dir(&root, "newer").exists() && !session_dir(&root, "older").exists());
}

#[cfg(unix)]
#[test]
fn pruning_works_once_an_hour() {
    let (root, ledger) = fresh();
    fill(&ledger);
    ledger.prune(now()).unwrap();
    age(&session_dir(&root, "me"), 40 * DAY);
    ledger.prune(now()).unwrap();
    assert!(session_dir(&root, "me").exists());
    ledger.prune(now() + HOUR).unwrap();
    assert!(!session_dir(&root, "me").exists());
}
