//! Version 1 is a promise. Never change `fixtures/version-1` to make these tests pass.

use std::fs;
use std::path::Path;

use sage_state::digest;

use crate::common::*;

#[test]
fn a_version_1_ledger_opens_whole() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/version-1");
    let (root, ledger) = fresh();
    for (path, bytes) in files(&fixture) {
        let copy = ledger_dir(&root).join(path.strip_prefix(&fixture).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, bytes).unwrap();
    }
    assert_filled(&ledger);
    assert_eq!(
        times(ledger.shared()),
        [1, 3, 4, 5, 13, 14, 15, 16, 17, 18, 19]
    );
    assert!(!ledger.append(&every_entry()[0]).unwrap());
    assert_eq!(ledger.take_call(&me(), "a").unwrap(), Some(call("a")));
}

#[test]
fn the_digest_is_fnv_1a() {
    assert_eq!(digest(b""), "6c62272e07bb014262b821756295c58d");
    assert_eq!(digest(b"a"), "d228cb696f1a8caf78912b704e4a8964");
}
