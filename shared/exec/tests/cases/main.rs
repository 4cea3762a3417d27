//! The running of plans, on real files and processes.

#[cfg(unix)]
mod left_out;
#[cfg(unix)]
mod running;

use std::fs;

use tempfile::TempDir;

/// A directory with these files, each given as `path` or as `path: content`.
fn tree(files: &[&str]) -> TempDir {
    let root = TempDir::new().unwrap();
    for file in files {
        let (path, content) = file.split_once(": ").unwrap_or((file, ""));
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    root
}
