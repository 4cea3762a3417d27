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
        // Opening a named pipe would wait for ever.
        let about = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        if about.len() > LARGEST_FILE {
            return None;
        }
        let bytes = fs::read(path).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        Some(text.trim_start_matches('\u{feff}').to_owned())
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
