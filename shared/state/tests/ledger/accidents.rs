//! Writers that race, die, find no room or may not write. Each is a process of its own.
//!
//! A test that needs one runs itself again, and that second run plays the writer.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, thread};

use sage_state::{Error, Ledger};
use tempfile::TempDir;

use crate::common::*;

const ROOT: &str = "LEDGER_TEST_ROOT";
const NUMBER: &str = "LEDGER_TEST_NUMBER";

/// In the second run of a test: the ledger to write to, and the number that it was given.
fn as_writer() -> Option<(Ledger, u64)> {
    let ledger = Ledger::at(env::var_os(ROOT)?.as_ref());
    Some((ledger, env::var(NUMBER).unwrap().parse().unwrap()))
}

fn spawn_writer(root: &TempDir, number: u64) -> Child {
    Command::new(env::current_exe().unwrap())
        .args(["--exact", "--nocapture", thread::current().name().unwrap()])
        .env(ROOT, root.path())
        .env(NUMBER, number.to_string())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[track_caller]
fn assert_passes(writer: Child) {
    let output = writer.wait_with_output().unwrap();
    let ran = String::from_utf8_lossy(&output.stdout).contains("1 passed");
    assert!(ran, "{}", String::from_utf8_lossy(&output.stderr));
}

/// From here on a write stops short at this offset of any file, and the next raises SIGXFSZ.
fn limit_files_to(bytes: u64) {
    for (resource, most) in [(libc::RLIMIT_FSIZE, bytes), (libc::RLIMIT_CORE, 0)] {
        let limit = libc::rlimit {
            rlim_cur: most,
            rlim_max: most,
        };
        // SAFETY: the pointer is to a value that outlives the call.
        assert_eq!(unsafe { libc::setrlimit(resource, &limit) }, 0);
    }
}

/// Permissions do not bind root, so a writer that is root becomes `nobody`.
fn give_up_root() {
    // SAFETY: neither call takes a pointer.
    unsafe { assert!(libc::geteuid() != 0 || libc::setuid(65534) == 0) }
}

fn set_modes(root: &Path, directories: u32, files: u32) {
    for path in tree(root).into_keys().chain([root.to_owned()]) {
        let mode = if path.is_dir() { directories } else { files };
        fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    }
}

#[test]
fn sixteen_writers_lose_no_record() {
    const EACH: u64 = 12;
    if let Some((ledger, writer)) = as_writer() {
        std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
        for at in writer * EACH..(writer + 1) * EACH {
            assert!(ledger.append(&run_entry(at)).unwrap());
            ledger.note_write(&write(at)).unwrap();
            ledger.begin_call(&call(&at.to_string())).unwrap();
            // A busy lock is an error that the caller hears of, not a lost update.
            while let Err(error) = ledger.update_session(&me(), |s| s.reported.push(at.to_string()))
            {
                assert!(matches!(error, Error::Busy(_)), "{error}");
            }
        }
        return;
    }
    let (root, ledger) = fresh();
    let mut writers: Vec<_> = (0..16).map(|n| spawn_writer(&root, n)).collect();
    // They start together, on a ledger that is not there yet, and fill more than one generation.
    writers
        .iter_mut()
        .for_each(|writer| drop(writer.stdin.take()));
    writers.into_iter().for_each(assert_passes);

    let reported = ledger.session(&me()).unwrap().unwrap().reported;
    for mut found in [
        times(ledger.entries(&me())),
        times(ledger.shared()),
        ledger
            .writes_since(0)
            .unwrap()
            .iter()
            .map(|write| write.at)
            .collect(),
        ledger
            .calls(&me())
            .unwrap()
            .iter()
            .map(|call| call.id.parse().unwrap())
            .collect(),
        reported.iter().map(|at| at.parse().unwrap()).collect(),
    ] {
        found.sort_unstable();
        assert_eq!(found, (0..16 * EACH).collect::<Vec<_>>());
    }
}

#[test]
fn a_reader_sees_no_gap_while_journals_turn_over() {
    let (_root, ledger) = fresh();
    thread::scope(|scope| {
        let writer =
            scope.spawn(|| (0..650).all(|at| ledger.append(&entry(at, notice("x"))).unwrap()));
        let mut newest = 0;
        while !writer.is_finished() {
            let seen = times(ledger.entries(&me()));
            assert!(
                seen.windows(2).all(|pair| pair[0] + 1 == pair[1]),
                "{seen:?}"
            );
            let last = seen.last().copied().unwrap_or_default();
            assert!(last >= newest, "{last} after {newest}");
            newest = last;
        }
        assert!(writer.join().unwrap());
    });
}

#[test]
fn a_journal_cut_at_any_byte_loses_only_its_last_line() {
    let (root, ledger) = fresh();
    let journal = session_dir(&root, "me").join("notices.jsonl");
    let append = |at| ledger.append(&entry(at, notice("é"))).unwrap();
    append(1);
    let first = fs::read(&journal).unwrap().len();
    append(2);
    let both = fs::read(&journal).unwrap();
    for end in first..both.len() - 1 {
        fs::write(&journal, &both[..end]).unwrap();
        assert_eq!(times(ledger.entries(&me())), [1]);
        assert!(append(2));
        assert_eq!(times(ledger.entries(&me())), [1, 2]);
    }
}

#[test]
fn a_writer_that_dies_inside_a_write_loses_nothing_older() {
    if let Some((ledger, bytes)) = as_writer() {
        limit_files_to(bytes);
        let _ = ledger.update_session(&me(), |s| s.reported = vec!["x".repeat(300)]);
        let _ = ledger.update_turn(&me(), |t| t.start = vec![("/".into(), snapshot(20))]);
        let _ = ledger.append(&entry(
            99,
            sage_policy::Record::Check(run(&"x ".repeat(2000))),
        ));
        return;
    }
    for bytes in [0, 1, 100, 400, 1000, 4000, 6000] {
        let (root, ledger) = fresh();
        fill(&ledger);
        let died = spawn_writer(&root, bytes).wait().unwrap();
        assert_eq!(died.signal(), Some(libc::SIGXFSZ), "at {bytes} bytes");
        assert_eq!(ledger.entries(&me()).unwrap(), every_entry());
        assert!(ledger.session(&me()).unwrap().unwrap().tracked);
        assert!(ledger.turn(&me()).unwrap().unwrap().nudges.claim);
        assert!(write_everything(&ledger).iter().all(Result::is_ok));
        assert_eq!(ledger.entries(&me()).unwrap().last(), Some(&run_entry(99)));
    }
}

#[test]
fn a_killed_writer_keeps_what_it_finished_and_frees_its_locks() {
    if let Some((ledger, _)) = as_writer() {
        for at in 0..190 {
            ledger.append(&run_entry(at)).unwrap();
            ledger
                .update_session(&me(), |s| s.blocked_at = Some(at))
                .unwrap();
            eprintln!("{at}");
        }
        let wait = |_: &mut _| std::io::stdin().read_to_end(&mut Vec::new());
        return drop(ledger.update_session(&me(), wait));
    }
    for finished in [0, 3, 98, 99, 189] {
        let (root, ledger) = fresh();
        let mut writer = spawn_writer(&root, 0);
        let mut progress = BufReader::new(writer.stderr.take().unwrap()).lines();
        assert_eq!(
            progress.nth(finished).unwrap().unwrap(),
            finished.to_string()
        );
        writer.kill().unwrap();
        writer.wait().unwrap();

        let kept = times(ledger.entries(&me()));
        assert!(kept.len() > finished && kept.iter().copied().eq(0..kept.len() as u64));
        let last = ledger.update_session(&me(), |s| s.blocked_at.take());
        assert!(last.unwrap() >= Some(finished as u64));
        assert!(ledger.append(&run_entry(999)).unwrap());
    }
}

#[test]
fn a_held_lock_stops_no_reader_and_no_record() {
    let (root, ledger) = fresh();
    fill(&ledger);
    let locks = files(root.path()).map(|(path, _)| path);
    let locks = locks.filter(|path| path.extension().is_some_and(|ending| ending == "lock"));
    let held: Vec<_> = locks.map(|path| File::open(path).unwrap()).collect();
    held.iter().for_each(|file| file.lock().unwrap());
    assert_eq!(held.len(), 4);

    assert_filled(&ledger);
    assert!(ledger.append(&run_entry(99)).unwrap());
    assert_eq!(ledger.entries(&me()).unwrap().last(), Some(&run_entry(99)));
    assert!(ledger.update_session(&me(), |s| s.tracked).unwrap());
    let change = ledger.update_session(&me(), |s| s.tracked = false);
    assert!(matches!(change, Err(Error::Busy(_))));
    assert_eq!(ledger.session(&me()).unwrap(), Some(session()));
}

/// A limit on file size stands in for the disk, since mounting a small one takes privileges.
#[test]
fn a_full_disk_is_an_error_and_loses_nothing() {
    if let Some((ledger, _)) = as_writer() {
        // SAFETY: ignoring a signal installs no handler.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
        limit_files_to(0);
        return assert!(write_everything(&ledger).iter().all(Result::is_err));
    }
    let (root, ledger) = fresh();
    fill(&ledger);
    assert_passes(spawn_writer(&root, 0));
    assert_filled(&ledger);
    assert!(write_everything(&ledger).iter().all(Result::is_ok));
}

#[test]
fn a_read_only_ledger_is_an_error_and_is_still_read() {
    if let Some((ledger, _)) = as_writer() {
        give_up_root();
        for result in write_everything(&ledger) {
            let message = result.unwrap_err().to_string();
            assert!(message.contains(".sage") && message.contains("Permission denied"));
        }
        return assert_filled(&ledger);
    }
    let (root, ledger) = fresh();
    let _ = std::os::unix::fs::chown(root.path(), Some(65534), None);
    fill(&ledger);
    set_modes(root.path(), 0o555, 0o444);
    assert_passes(spawn_writer(&root, 0));
    set_modes(root.path(), 0o755, 0o644);
}

/// Only under root is the writer a second user.
#[test]
fn a_second_user_of_a_checkout_can_record_too() {
    if let Some((ledger, _)) = as_writer() {
        give_up_root();
        assert!(ledger.append(&run_entry(77)).unwrap());
        return assert!(times(ledger.shared()).contains(&77));
    }
    let (root, ledger) = fresh();
    set_modes(root.path(), 0o777, 0o666);
    fill(&ledger);
    assert_passes(spawn_writer(&root, 0));
    assert!(ledger.append(&run_entry(78)).unwrap());
}

#[test]
fn a_read_only_session_alone_is_noticed() {
    if let Some((ledger, _)) = as_writer() {
        give_up_root();
        let message = ledger.check_writable().unwrap_err().to_string();
        return assert!(message.contains(&sage_state::digest(b"me")), "{message}");
    }
    let (root, ledger) = fresh();
    let _ = std::os::unix::fs::chown(root.path(), Some(65534), None);
    fill(&ledger);
    set_modes(&session_dir(&root, "me"), 0o555, 0o444);
    assert_passes(spawn_writer(&root, 0));
    set_modes(root.path(), 0o755, 0o644);
}

#[test]
fn files_that_another_user_left_are_no_obstacle() {
    if let Some((ledger, _)) = as_writer() {
        give_up_root();
        return write_everything(&ledger)
            .into_iter()
            .for_each(Result::unwrap);
    }
    let (root, ledger) = fresh();
    fill(&ledger);
    for dir in tree(root.path()).into_keys().filter(|path| path.is_dir()) {
        let _ = std::os::unix::fs::chown(dir, Some(65534), None);
    }
    set_modes(root.path(), 0o777, 0o444);
    assert_passes(spawn_writer(&root, 0));
    let expected = [every_entry(), vec![run_entry(99)]].concat();
    assert_eq!(ledger.entries(&me()).unwrap(), expected);
}
