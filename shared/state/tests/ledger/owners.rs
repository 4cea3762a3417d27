//! The ledger is its owner's alone, also when root writes it.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

use crate::common::*;

#[test]
fn a_ledger_of_version_1_is_closed_to_others_and_stays_whole() {
    let (root, ledger) = fresh();
    fill(&ledger);
    let dir = ledger_dir(&root);
    let all = || tree(&dir).into_keys().chain([dir.clone()]);
    let is_private = |path| fs::metadata(path).unwrap().mode() & 0o077 == 0;
    assert!(all().all(is_private));
    fs::write(dir.join("version"), "sage-verify ledger 1\n").unwrap();
    all().for_each(|path| fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap());
    ledger.check_writable().unwrap();
    assert!(all().all(is_private));
    assert_eq!(
        fs::read(dir.join("version")).unwrap(),
        b"sage-verify ledger 2\n"
    );
    assert_filled(&ledger);
}

#[test]
fn all_that_is_written_belongs_to_the_owner_of_the_checkout() {
    let (root, ledger) = fresh();
    // Only root can give the checkout away. For anyone else it stays their own.
    let _ = chown(root.path(), Some(4321), None);
    fill(&ledger);
    let owner = |path: &std::path::Path| fs::metadata(path).unwrap().uid();
    for path in tree(root.path()).into_keys() {
        assert_eq!(owner(&path), owner(root.path()), "{}", path.display());
    }
}
