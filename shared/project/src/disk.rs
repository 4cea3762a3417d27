//! The machine's files.

use std::fs;
use std::path::Path;

/// No script, manifest or source file that tells us anything is larger.
const LARGEST_FILE: u64 = 2 << 20;

/// The real files, for reading a command against.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl sage_tools::Files for Disk {
    fn read(&self, path: &Path) -> Option<String> {
        sage_text::read(path, LARGEST_FILE).ok()
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_dir(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn list(&self, dir: &Path) -> Vec<String> {
        let entries = fs::read_dir(dir).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let mut names: Vec<_> = names.collect();
        names.sort();
        names
    }
}
