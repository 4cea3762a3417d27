//! How our part of a pre-commit hook is told from the repo's own.

use std::ops::Range;
use std::path::Path;

pub const BEGIN: &str = "# >>> sage-verify";
pub const END: &str = "# <<< sage-verify";

/// The name that a hook gets when our own takes its place.
pub const SET_ASIDE: &str = "pre-commit.before-sage-verify";

/// Our lines in a script, with those that mark them.
pub fn our_lines(text: &str) -> Option<Range<usize>> {
    let start = text.find(BEGIN)?;
    let last_line = start + text[start..].find(END)?;
    let end = text[last_line..].find('\n');
    Some(start..end.map_or(text.len(), |end| last_line + end + 1))
}

/// Whether git would run this file as a hook.
pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| {
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::mode(&file) & 0o111 == 0 {
            return false;
        }
        file.is_file()
    })
}
