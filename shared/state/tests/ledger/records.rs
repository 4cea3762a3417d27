//! What is written is what is read.

use std::fs;
use std::process::Command;
use std::sync::Barrier;
use std::thread;

use sage_policy::{Entry, Record, SageState};
use sage_state::{Call, now};

use crate::common::*;

#[test]
fn reading_an_absent_ledger_creates_nothing() {
    let (root, ledger) = fresh();
    assert_eq!(read_everything(&ledger), 0);
    assert_eq!(ledger.take_call(&me(), "a").unwrap(), None);
    ledger.prune(now()).unwrap();
    assert!(!ledger.exists());
    assert!(tree(root.path()).is_empty());
}

#[test]
fn everything_comes_back_in_order() {
    let (_root, ledger) = fresh();
    fill(&ledger);
    assert_filled(&ledger);
    assert_eq!(ledger.entries(&me()).unwrap(), every_entry());
    assert_eq!(ledger.entries(&id("other")).unwrap(), []);
    assert!(ledger.exists() && ledger.cache_dir().unwrap().is_dir());
}

#[test]
fn runs_keep_their_order_when_the_clock_is_set_back() {
    let (_root, ledger) = fresh();
    for at in [50, 10, 20] {
        ledger.append(&run_entry(at)).unwrap();
    }
    assert_eq!(times(ledger.entries(&me())), [50, 10, 20]);
}

#[test]
fn evidence_waivers_and_what_has_no_session_are_shared() {
    let (_root, ledger) = fresh();
    for entry in &every_entry()[..9] {
        ledger.append(entry).unwrap();
    }
    let outside = Entry {
        session: None,
        ..entry(30, notice("by hand"))
    };
    assert!(ledger.append(&outside).unwrap());
    assert!(!ledger.append(&outside).unwrap());
    assert_eq!(times(ledger.shared()), [1, 3, 4, 5, 30]);
}

#[test]
fn a_check_keeps_its_kind_and_source_and_an_assumed_one_is_refused() {
    use sage_policy::{Check, CheckKind::*, Source::*};
    let (_root, ledger) = fresh();
    let check = |at, kind, source| {
        entry(
            at,
            Record::Check(Check {
                kind,
                source,
                ..run("x")
            }),
        )
    };
    let kept = [
        check(1, Test, Observed),
        check(2, Lint, Output),
        check(3, Boot, Observed),
        check(4, Test, CommitHook),
    ];
    for entry in &kept {
        ledger.append(entry).unwrap();
    }
    assert!(ledger.append(&check(5, Test, Assumed)).is_err());
    assert_eq!(ledger.entries(&me()).unwrap(), kept);
}

#[test]
fn a_key_is_kept_once_in_a_session() {
    let (_root, ledger) = fresh();
    let append = |session: &str, key: Option<&str>, record: Record| {
        let (session, key) = (Some(id(session)), key.map(str::to_owned));
        ledger
            .append(&Entry {
                at: 1,
                session,
                key,
                record,
            })
            .unwrap()
    };
    assert!(append("me", Some("a\"\n1"), Record::NothingToRun));
    assert!(!append("me", Some("a\"\n1"), Record::NothingToRun));
    assert!(!append("me", Some("a\"\n1"), notice("of another kind")));
    assert!(append("me", Some("a"), Record::NothingToRun));
    assert!(append("other", Some("a"), Record::NothingToRun));
    assert!(append("me", None, Record::NothingToRun));
    assert!(append("me", None, Record::NothingToRun));
    assert_eq!(ledger.entries(&me()).unwrap().len(), 4);
    assert_eq!(ledger.shared().unwrap().len(), 5);
}

#[test]
fn a_call_is_replaced_by_its_later_self() {
    let (_root, ledger) = fresh();
    let later = Call { at: 9, ..call("a") };
    for call in [call("a"), later, background("a")] {
        ledger.begin_call(&call).unwrap();
        let expected = std::slice::from_ref(&call);
        assert_eq!(ledger.calls(&me()).unwrap(), expected);
        let in_background = ledger.background_calls(&me()).unwrap();
        assert_eq!(in_background == expected, call.background.is_some());
    }
    assert_eq!(ledger.take_call(&id("other"), "a").unwrap(), None);
    assert_eq!(ledger.take_call(&me(), "a").unwrap(), Some(background("a")));
    assert_eq!(ledger.calls(&me()).unwrap(), []);
}

#[test]
fn of_racing_takers_one_gets_the_call() {
    let (_root, ledger) = fresh();
    for _ in 0..50 {
        ledger.begin_call(&call("a")).unwrap();
        let start = Barrier::new(4);
        let take = || {
            start.wait();
            ledger.take_call(&me(), "a").unwrap()
        };
        let taken = thread::scope(|s| [(); 4].map(|()| s.spawn(take)).map(|t| t.join().unwrap()));
        assert_eq!(taken.iter().flatten().count(), 1);
    }
}

#[test]
fn writes_are_found_from_a_time_on_even_out_of_order() {
    let (_root, ledger) = fresh();
    let start = now() + DAY;
    let all: Vec<_> = (0..600).map(|n| write(start + n * 100)).collect();
    let overtaken = write(start + 58_000);
    for write in all.iter().chain([&overtaken]) {
        ledger.note_write(write).unwrap();
    }
    assert_eq!(ledger.writes_since(start + 59_000).unwrap(), all[590..]);
    assert_eq!(ledger.writes_since(start + 100).unwrap()[..599], all[1..]);
    assert_eq!(ledger.writes_since(start + 60_000).unwrap(), []);
}

#[test]
fn the_latest_session_is_the_last_to_write() {
    let (_root, ledger) = fresh();
    let long = id("a session with a long name");
    ledger.update_session(&long, |_| ()).unwrap();
    assert_eq!(ledger.latest_session(), Some(long));
    ledger.note_write(&write(1)).unwrap();
    ledger.session(&id("only read")).unwrap();
    assert_eq!(ledger.latest_session(), Some(me()));
}

#[test]
fn each_program_of_each_host_is_heard_once() {
    let (_root, ledger) = fresh();
    let before = now();
    for (host, program) in [
        ("b", "gate"),
        ("../a", "gate"),
        ("b", "gate"),
        ("b", "tracker"),
    ] {
        ledger.hear(host, program);
    }
    let heard = ledger.heard();
    let names: Vec<_> = heard.iter().map(|h| format!("{} {}", h.0, h.1)).collect();
    assert_eq!(names, ["../a gate", "b gate", "b tracker"]);
    assert!(heard.iter().all(|h| h.2 >= before));
}

#[test]
fn an_id_is_never_a_path() {
    let (root, ledger) = fresh();
    let absolute = root.path().join("escaped").display().to_string();
    let long = "x".repeat(5000);
    let names = [
        "",
        ".",
        "..",
        "../../../up",
        &absolute,
        "a/b",
        "a\\b",
        "A/B",
        "\0\n",
        "NUL",
        &long,
    ];
    for name in names {
        let call = Call {
            session: id(name),
            ..call(name)
        };
        assert_eq!(ledger.calls(&id(name)).unwrap(), []);
        ledger.begin_call(&call).unwrap();
        assert_eq!(ledger.calls(&id(name)).unwrap(), [call]);
        assert_eq!(ledger.latest_session(), Some(id(name)));
    }
    let sessions = ledger_dir(&root).join("sessions");
    assert_eq!(files(&sessions).count(), names.len());
    // The others are the ignore file, the version and the latest session.
    assert_eq!(files(root.path()).count(), names.len() + 3);
}

#[cfg(unix)]
#[test]
fn a_directory_whose_name_is_not_utf8_comes_back() {
    use std::os::unix::ffi::OsStrExt;
    let (_root, ledger) = fresh();
    let dir = std::ffi::OsStr::from_bytes(b"/caf\xe9").into();
    let call = Call { dir, ..call("a") };
    ledger.begin_call(&call).unwrap();
    assert_eq!(ledger.take_call(&me(), "a").unwrap(), Some(call));
}

#[test]
fn git_never_sees_the_ledger() {
    for ignore_file in [None, Some(&b"*.log"[..]), Some(b"\xff\0junk\\")] {
        let (root, ledger) = fresh();
        let git = |arguments: &[&str]| {
            let mut git = Command::new("git");
            git.env_clear()
                .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
            let output = git.current_dir(&root).args(arguments).output();
            let output = output.expect("these tests need git");
            assert!(output.status.success(), "{output:?}");
            output.stdout
        };
        git(&["init"]);
        fill(&ledger);
        if let Some(bytes) = ignore_file {
            fs::write(root.path().join(".sage/tmp/.gitignore"), bytes).unwrap();
            ledger.hear("host", "gate");
        }
        assert_eq!(git(&["status", "--porcelain", "-uall"]), b"");
    }
}

#[test]
fn writing_goes_on_after_git_clean() {
    let (root, ledger) = fresh();
    fill(&ledger);
    fs::remove_dir_all(root.path().join(".sage")).unwrap();
    fill(&ledger);
    assert_filled(&ledger);
}

#[test]
fn a_hook_checks_again_after_the_time_of_a_test_run() {
    let (root, ledger) = fresh();
    let ledger = ledger.for_a_hook(root.path(), |_, _| None);
    fill(&ledger);
    fs::remove_dir_all(root.path().join(".sage")).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(10));
    fill(&ledger);
    assert_filled(&ledger);
}

#[test]
fn sages_own_state_is_read_leniently() {
    let (root, ledger) = fresh();
    ledger.check_writable().unwrap();
    let read = |bytes: &[u8]| {
        fs::write(root.path().join(".sage/tmp/verify-state"), bytes).unwrap();
        ledger.sage_state()
    };
    let whole = SageState {
        last_source_edit: Some(1_700_000_000_000),
        last_test_run: Some(1_700_000_000_500),
        last_test_session: Some("a=b".to_owned()),
    };
    let text = "\u{feff}last_source_edit=1700000000000\r\nlast_source_session=x\non=s\n\
                last_test_run = 1700000000500\nlast_test_run=\nlast_test_session=a=b\nlast_te";
    assert_eq!(read(text.as_bytes()), Some(whole));
    assert_eq!(
        read(b"\xff\nlast_test_run=5").unwrap().last_test_run,
        Some(5)
    );
    assert_eq!(read(b"last_test_run=soon\n"), None);
    assert_eq!(read(b""), None);
}

#[cfg(unix)]
#[test]
fn an_atomic_write_keeps_permissions_and_leaves_no_draft() {
    use sage_state::write_atomically;
    use std::os::unix::fs::PermissionsExt;
    let (root, _) = fresh();
    let path = root.path().join("hook");
    write_atomically(&path, b"old").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o750)).unwrap();
    write_atomically(&path, b"new").unwrap();
    assert_eq!(
        fs::metadata(&path).unwrap().permissions().mode() & 0o777,
        0o750
    );

    fs::create_dir(root.path().join("directory")).unwrap();
    assert!(write_atomically(&root.path().join("directory"), b"x").is_err());
    assert_eq!(
        files(root.path()).collect::<Vec<_>>(),
        [(path, b"new".to_vec())]
    );
}
