//! Our git notes. Writing one, which only `sage-verify report --notes` does, is the one thing here
//! that changes a repo.

use std::collections::BTreeMap;

use sage_policy::{BlobId, TreeId};

use crate::{Repo, Result};

pub const NOTES_REF: &str = "refs/notes/sage-verify";

impl Repo {
    /// Each tree that has a note, with the note's blob.
    pub fn notes(&self) -> Result<BTreeMap<TreeId, BlobId>> {
        let list = self
            .program()
            .read(&format!("notes --ref {NOTES_REF} list"), &[])?;
        let list = String::from_utf8_lossy(&list);
        let pairs = list.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs
            .map(|(note, tree)| (TreeId(tree.to_owned()), BlobId::new(note.to_owned())))
            .collect())
    }

    /// A note is on the tree and not on the commit, so that it outlives a reword or a squash.
    pub fn write_note(&self, tree: &TreeId, text: &str) -> Result<()> {
        let words = format!("notes --ref {NOTES_REF} add --force --file - {}", tree.0);
        self.program().feed(&words, text.as_bytes()).map(drop)
    }
}
