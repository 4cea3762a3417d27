//! Tells that a write reaches only documents, where the line does not name each file.

use std::path::{Path, PathBuf};

use sage_policy::{Class, RepoPath, classify};

use crate::{Context, Word};

/// A directory with more files and directories than this is not looked through.
const MOST_ENTRIES: usize = 500;

fn is_document(name: &str) -> bool {
    classify(&RepoPath::new(name), None).class == Class::Prose
}

/// The pattern `*.md` for a computed path such as `$name.md`.
pub fn pattern_of(word: &Word) -> Option<String> {
    let pattern = format!("*.{}", word.text.rsplit_once('.')?.1);
    (!pattern.contains('/') && is_document(&pattern)).then_some(pattern)
}

/// The files beneath `dir`, as seen from it, if there are some and all are documents.
pub fn all_in(dir: &Path, context: &Context) -> Option<Vec<PathBuf>> {
    let (mut files, mut waiting, mut seen) = (Vec::new(), vec![PathBuf::new()], 0);
    while let Some(inner) = waiting.pop() {
        for name in context.files.list(&dir.join(&inner)) {
            let path = inner.join(&name);
            seen += 1;
            if seen > MOST_ENTRIES {
                return None;
            } else if context.files.is_dir(&dir.join(&path)) {
                waiting.push(path);
            } else {
                files.push(is_document(&name).then_some(path)?);
            }
        }
    }
    (!files.is_empty()).then_some(files)
}
