//! Digests of source files without their comments and layout.
//!
//! They are kept because git has no copy of most content that tests have run on. One that is lost
//! costs a test run.

use std::collections::HashMap;

use sage_policy::{BlobId, RepoPath};

use crate::{Ledger, disk};

/// Lines of `BLOB.EXTENSION DIGEST`, oldest first. The name has the version of the digests.
const FILE: &str = "code-digests-1";
const MOST: usize = 1000;

/// A digest is `None` for a file that has none, such as one that does not parse.
#[derive(Default)]
pub struct CodeDigests(HashMap<String, Option<String>>);

fn key(path: &RepoPath, blob: &BlobId) -> String {
    let extension = path.extension().unwrap_or_default();
    format!("{}.{}", blob.0, extension.replace(char::is_whitespace, ""))
}

impl CodeDigests {
    /// `None` if it has not been asked for yet.
    pub fn get(&self, path: &RepoPath, blob: &BlobId) -> Option<Option<&str>> {
        self.0.get(&key(path, blob)).map(Option::as_deref)
    }

    pub fn insert(&mut self, path: &RepoPath, blob: &BlobId, digest: Option<String>) {
        self.0.insert(key(path, blob), digest);
    }
}

impl Ledger {
    fn digest_lines(&self) -> String {
        let bytes = self
            .cache_dir()
            .and_then(|dir| disk::read(&dir.join(FILE)).ok()?);
        String::from_utf8(bytes.unwrap_or_default()).unwrap_or_default()
    }

    pub fn code_digests(&self) -> CodeDigests {
        let entry = |line: &str| {
            let (key, digest) = line.split_once(' ')?;
            Some((
                key.to_owned(),
                (!digest.is_empty()).then(|| digest.to_owned()),
            ))
        };
        CodeDigests(self.digest_lines().lines().filter_map(entry).collect())
    }

    pub fn keep_code_digests(&self, new: &CodeDigests) {
        let old = self.digest_lines();
        let dropped = (old.lines().count() + new.0.len()).saturating_sub(MOST);
        let old = old.lines().skip(dropped).map(|line| format!("{line}\n"));
        let new = (new.0.iter())
            .map(|(key, digest)| format!("{key} {}\n", digest.as_deref().unwrap_or_default()));
        if let Some(dir) = self.cache_dir() {
            let _ = disk::write_atomically(
                &dir.join(FILE),
                old.chain(new).collect::<String>().as_bytes(),
            );
        }
    }
}
