//! Spares a hook from checking the ledger's layout again for each of its few uses of it.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Longer than an ordinary call takes, and far shorter than a test run, which may remove the files.
const HOLDS_FOR: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Readable,
    Writable,
}

/// What the last check found, when, and where.
#[derive(Debug, Default)]
pub struct Recent(Mutex<Option<(Access, Instant, PathBuf)>>);

impl Recent {
    pub fn shows(&self, wanted: Access) -> Option<PathBuf> {
        let (found, at, dir) = self.0.lock().ok()?.clone()?;
        (found >= wanted && at.elapsed() < HOLDS_FOR).then_some(dir)
    }

    pub fn note(&self, found: Access, dir: &Path) {
        if let Ok(mut last) = self.0.lock() {
            *last = Some((found, Instant::now(), dir.to_owned()));
        }
    }
}
