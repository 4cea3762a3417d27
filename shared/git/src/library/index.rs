//! The index as directories, and against HEAD.

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::entry::Flags;
use gix::index::{Entry, State, extension};
use sage_policy::RepoPath;

use super::trees::{self, Name, TreeObject};
use super::{blob, content, join};
use crate::Result;
use crate::backend::{Slot, Staged};

/// What is in a directory, given its path and all the entries beneath it. A file comes with its
/// entry (one for each side of a conflict), and a directory with those beneath it.
pub fn children<'a>(
    index: &'a State,
    dir: &[u8],
    mut entries: &'a [Entry],
) -> impl Iterator<Item = (Name<'a>, &'a [Entry])> + use<'a> {
    let start = if dir.is_empty() { 0 } else { dir.len() + 1 };
    std::iter::from_fn(move || {
        let path = entries.first()?.path(index).as_bytes();
        let rest = path.get(start..)?;
        let (text, count) = match rest.find_byte(b'/') {
            Some(slash) => {
                let prefix = &path[..=start + slash];
                let count = entries.partition_point(|entry| entry.path(index).starts_with(prefix));
                (&rest[..slash], count)
            }
            None if entries[0].stage_raw() == 0 => (rest, 1),
            None => (
                rest,
                entries
                    .iter()
                    .take_while(|entry| entry.path(index) == path)
                    .count(),
            ),
        };
        let is_dir = text.len() < rest.len();
        Some((Name { text, is_dir }, entries.split_off(..count.max(1))?))
    })
}

pub fn slot(entry: &Entry) -> Slot {
    if entry.stage_raw() != 0 {
        Slot::Conflict
    } else if entry.flags.contains(Flags::INTENT_TO_ADD) {
        Slot::Intent
    } else {
        Slot::Blob(blob(entry.id))
    }
}

pub fn staged(repo: &gix::Repository, head: ObjectId, index: &State) -> Result<Vec<Staged>> {
    let mut comparison = Comparison {
        repo,
        index,
        staged: Vec::new(),
    };
    comparison.directory(b"", Some(head), index.entries(), index.tree())?;
    Ok(comparison.staged)
}

struct Comparison<'a> {
    repo: &'a gix::Repository,
    index: &'a State,
    staged: Vec<Staged>,
}

impl Comparison<'_> {
    /// `cached` is the tree that git last made of these entries. Where it is still valid and is
    /// HEAD's, nothing need be read, so the cost follows the change and not the repo's size.
    fn directory(
        &mut self,
        dir: &[u8],
        head: Option<ObjectId>,
        entries: &[Entry],
        cached: Option<&extension::Tree>,
    ) -> Result<()> {
        let is_valid = |tree: &&extension::Tree| tree.num_entries == Some(entries.len() as u32);
        if cached
            .filter(is_valid)
            .is_some_and(|tree| Some(tree.id) == head)
        {
            return Ok(());
        }
        let tree = TreeObject::read(self.repo, head)?;
        for (name, head, entries) in
            trees::pair(tree.entries()?, children(self.index, dir, entries))
        {
            let entries = entries.unwrap_or_default();
            if name.is_dir {
                let cached = cached.and_then(|tree| {
                    let at = tree
                        .children
                        .binary_search_by(|child| child.name[..].cmp(name.text));
                    tree.children.get(at.ok()?)
                });
                self.directory(&join(dir, name.text), head, entries, cached)?;
                continue;
            }
            let entry = entries
                .first()
                .filter(|entry| !entry.flags.contains(Flags::INTENT_TO_ADD));
            if entry.map(|entry| (entry.id, entry.stage_raw())) != head.zip(Some(0)) {
                self.staged.push(Staged {
                    path: RepoPath::from_bytes(&join(dir, name.text)),
                    head: content(head),
                    index: entry.map_or(Slot::Empty, slot),
                });
            }
        }
        Ok(())
    }
}
