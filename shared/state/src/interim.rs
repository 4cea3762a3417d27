//! A ledger that stands in while a stash holds the usual one.
//!
//! `git stash --all` takes the ledger along, and the stash cannot be popped while any of its files
//! exists. So the hooks carry on under a new name, and their records join the others afterwards.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::{disk, owner};

const PREFIX: &str = "interim-ledger-";

/// Hooks that begin one side by side must agree on its name, which the stash therefore gives.
pub fn named(tmp: &Path, stash: &str) -> PathBuf {
    tmp.join(format!("{PREFIX}{stash}"))
}

pub fn is_one(dir: &Path) -> bool {
    let name = dir.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(PREFIX.as_bytes())
}

/// This user's, by name.
pub fn all(tmp: &Path) -> Vec<PathBuf> {
    let ours = disk::list(tmp)
        .filter(|(path, found)| found.is_dir() && is_one(path) && owner::shut_out(found).is_none());
    let mut dirs: Vec<_> = ours.map(|(path, _)| path).collect();
    dirs.sort();
    dirs
}

/// Moves into `ledger` all that the interim ones hold.
pub fn absorb(tmp: &Path, ledger: &Path) {
    for interim in all(tmp).into_iter().filter(|dir| dir != ledger) {
        // Of several hooks at once, one gets it.
        let taken = ledger.join(format!(".{}.draft", std::process::id()));
        if fs::rename(interim, &taken).is_ok() {
            merge(&taken, ledger);
            disk::remove(&taken);
        }
    }
}

fn merge(from: &Path, to: &Path) {
    for (path, found) in disk::list(from) {
        let target = to.join(path.file_name().unwrap_or_default());
        let is_journal = path.extension().is_some_and(|ending| ending == "jsonl");
        if found.is_dir() && disk::is_dir(&target) {
            merge(&path, &target);
        } else if is_journal && let Ok(Some(lines)) = disk::read(&path) {
            let journal = disk::create(&target, OpenOptions::new().append(true));
            let _ = journal.and_then(|(mut file, _)| file.write_all(&lines));
        } else if target.symlink_metadata().is_err() {
            let _ = fs::rename(path, target);
        }
    }
}
