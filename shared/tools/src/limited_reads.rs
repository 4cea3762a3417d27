//! Bounds the work on scripts that call themselves, which would otherwise grow as a power.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::Files;

/// Enough for a workspace's root manifest to be read for each of its packages.
const MAX_READS: usize = 256;

/// Files of which each can be read only so often. After that a script is known by its name alone.
pub struct LimitedReads<'a> {
    files: &'a dyn Files,
    reads: RefCell<BTreeMap<PathBuf, usize>>,
}

impl<'a> LimitedReads<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        let reads = RefCell::default();
        Self { files, reads }
    }
}

impl Files for LimitedReads<'_> {
    fn read(&self, path: &Path) -> Option<String> {
        let mut reads = self.reads.borrow_mut();
        let count = reads.entry(path.to_owned()).or_default();
        *count += 1;
        (*count <= MAX_READS).then(|| self.files.read(path))?
    }

    fn is_file(&self, path: &Path) -> bool {
        self.files.is_file(path)
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.files.is_dir(path)
    }

    fn list(&self, dir: &Path) -> Vec<String> {
        self.files.list(dir)
    }
}
