//! Whatever has become of the files, readers change nothing and writers go on.

use std::fs;
use std::path::Path;

use sage_state::{Error, Session, now, read_as_every_file};

use crate::common::*;

/// Applies `harm` to each path of a full ledger in turn, and then to all its files at once.
fn check(harm: impl Fn(&Path)) {
    let (sample, ledger) = fresh();
    fill(&ledger);
    ledger.prune(now()).unwrap();
    let inside = |path: &Path| path.strip_prefix(&sample).unwrap().to_owned();
    let tmp = sample.path().join(".sage/tmp");
    let mut rounds: Vec<Vec<_>> = tree(&tmp).keys().map(|path| vec![inside(path)]).collect();
    rounds.push(files(&tmp).map(|(path, _)| inside(&path)).collect());
    for victims in rounds {
        println!("harming {victims:?}");
        let (root, ledger) = fresh();
        fill(&ledger);
        ledger.prune(now()).unwrap();
        victims
            .iter()
            .for_each(|path| harm(&root.path().join(path)));

        let harmed = tree(root.path());
        assert_eq!(read_everything(&ledger), 0);
        assert_eq!(tree(root.path()), harmed);

        ledger.prune(now()).unwrap();
        ledger.check_writable().unwrap();
        fill(&ledger);
        assert_filled(&ledger);
        ledger.append(&run_entry(99)).unwrap();
        assert_eq!(ledger.shared().unwrap().last(), Some(&run_entry(99)));
    }
}

fn remove(path: &Path) {
    (fs::remove_file(path).or_else(|_| fs::remove_dir_all(path))).unwrap();
}

#[test]
fn random_bytes() {
    check(|path| {
        let mut bytes = [0; 99];
        fastrand::Rng::with_seed(path.iter().count() as u64).fill(&mut bytes);
        remove(path);
        fs::write(path, bytes).unwrap();
    });
}

#[test]
fn truncation() {
    check(|path| match fs::read(path) {
        Ok(bytes) => fs::write(path, &bytes[..bytes.len() / 2]).unwrap(),
        Err(_) => remove(path),
    });
}

#[test]
fn a_directory_in_the_way() {
    check(|path| {
        remove(path);
        fs::create_dir_all(path.join("inner")).unwrap();
    });
}

#[cfg(unix)]
#[test]
fn a_pipe_in_the_way() {
    check(|path| {
        remove(path);
        let made = std::process::Command::new("mkfifo").arg(path).status();
        assert!(made.expect("these tests need mkfifo").success());
    });
}

#[cfg(unix)]
#[test]
fn a_link_is_not_followed() {
    let (outside, _) = fresh();
    fs::create_dir(outside.path().join("directory")).unwrap();
    fs::write(outside.path().join("file"), "precious").unwrap();
    let before = tree(outside.path());
    for target in ["file", "directory", "nothing"] {
        check(|path| {
            remove(path);
            std::os::unix::fs::symlink(outside.path().join(target), path).unwrap();
        });
        assert_eq!(tree(outside.path()), before);
    }
}

#[cfg(unix)]
#[test]
fn nothing_is_read_or_pruned_through_a_link() {
    let (outside, other) = fresh();
    fill(&other);
    let before = tree(outside.path());
    let session = session_dir(&outside, "me");
    let session = session.strip_prefix(&outside).unwrap();
    for link in session.join("evidence.jsonl").ancestors().take(6) {
        let (root, ledger) = fresh();
        ledger.append(&run_entry(1)).unwrap();
        remove(&root.path().join(link));
        std::os::unix::fs::symlink(outside.path().join(link), root.path().join(link)).unwrap();
        assert_eq!(ledger.entries(&me()).unwrap_or_default(), []);
        assert_eq!(ledger.take_call(&me(), "a").unwrap_or_default(), None);
        let _ = ledger.prune(now() + 99 * DAY);
        assert_eq!(tree(outside.path()), before);
    }
}

#[cfg(unix)]
#[test]
fn a_linked_state_directory_is_refused() {
    for link in [".sage", ".sage/tmp"] {
        let ((root, ledger), (outside, _)) = (fresh(), fresh());
        let link = root.path().join(link);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(&outside, &link).unwrap();
        for result in write_everything(&ledger) {
            assert!(matches!(result, Err(Error::Symlink(path)) if path == link));
        }
        assert!(tree(outside.path()).is_empty());
    }
}

#[test]
fn a_users_file_named_like_our_directory_is_left_alone() {
    let (root, ledger) = fresh();
    fs::write(root.path().join(".sage"), "mine").unwrap();
    assert!(write_everything(&ledger).iter().all(Result::is_err));
    assert_eq!(fs::read(root.path().join(".sage")).unwrap(), b"mine");
}

#[test]
fn a_newer_ledger_is_left_alone() {
    let (root, ledger) = fresh();
    fill(&ledger);
    fs::write(
        ledger_dir(&root).join("version"),
        "sage-verify ledger 3\nmore",
    )
    .unwrap();
    let before = tree(root.path());
    let others = [
        ledger.prune(now() + 99 * DAY),
        ledger.take_call(&me(), "a").map(drop),
    ];
    for result in write_everything(&ledger).into_iter().chain(others) {
        assert!(matches!(result, Err(Error::Newer { version: 3, .. })));
    }
    assert_eq!(read_everything(&ledger), 8);
    assert!(ledger.exists() && ledger.cache_dir().is_none());
    assert_eq!(tree(root.path()), before);
}

#[test]
fn a_damaged_version_marker_loses_nothing() {
    let (root, ledger) = fresh();
    fill(&ledger);
    let marker = ledger_dir(&root).join("version");
    for damage in ["", "7\n", "sage-verify ledger 17"] {
        fs::write(&marker, damage).unwrap();
        assert_filled(&ledger);
        ledger.check_writable().unwrap();
        assert_eq!(fs::read(&marker).unwrap(), b"sage-verify ledger 2\n");
    }
}

#[test]
fn a_damaged_session_is_set_aside() {
    let (root, ledger) = fresh();
    fill(&ledger);
    let dir = session_dir(&root, "me");
    fs::write(dir.join("session.json"), "{\"tra").unwrap();
    assert_eq!(ledger.session(&me()).unwrap(), None);
    let found = ledger.update_session(&me(), |session| session.clone());
    assert_eq!(found.unwrap(), Session::default());
    assert_eq!(
        fs::read(dir.join("session.json.damaged")).unwrap(),
        b"{\"tra"
    );
}

#[test]
fn mutated_files_are_read_without_a_panic() {
    let (root, ledger) = fresh();
    fill(&ledger);
    let mut random = fastrand::Rng::with_seed(7);
    let mut whole = 0;
    for (_, bytes) in files(root.path()).filter(|(_, bytes)| !bytes.is_empty()) {
        let records = read_as_every_file(&bytes);
        whole += records;
        for _ in 0..100 {
            let mut mutated = bytes.clone();
            mutated[random.usize(..bytes.len())] = random.u8(..);
            // One byte can spoil one line, and no more.
            assert!(read_as_every_file(&mutated) + 1 >= records);
        }
    }
    assert!(whole > every_entry().len());
    assert_eq!(read_as_every_file(&[b'['; 100_000]), 0);
}
