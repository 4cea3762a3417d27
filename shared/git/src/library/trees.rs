//! Git's trees, in which only content counts.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use gix::ObjectId;
use gix::objs::TreeRefIter;
use sage_policy::{BlobId, Change, Diff, RepoPath};

use super::{blob, content, join};
use crate::{Result, disk};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TreeEntry {
    pub id: ObjectId,
    pub is_tree: bool,
}

/// A name in a directory. A file and a directory of one name are two, as they are to git.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Name<'a> {
    pub text: &'a [u8],
    pub is_dir: bool,
}

impl Name<'_> {
    /// The order of trees and of the index, in which a directory's name ends in `/`.
    pub fn order(&self, other: &Self) -> Ordering {
        let common = self.text.len().min(other.text.len());
        let next = |name: &Self| {
            name.text
                .get(common)
                .copied()
                .or(name.is_dir.then_some(b'/'))
        };
        let start = self.text[..common].cmp(&other.text[..common]);
        start.then_with(|| next(self).cmp(&next(other)))
    }
}

/// One tree object. No id stands for an empty one.
pub struct TreeObject(Vec<u8>, gix::hash::Kind);

impl TreeObject {
    pub fn read(repo: &gix::Repository, id: Option<ObjectId>) -> Result<Self> {
        let data = match id {
            Some(id) => repo.find_tree(id)?.detach().data,
            None => Vec::new(),
        };
        Ok(Self(data, repo.object_hash()))
    }

    pub fn entries(&self) -> Result<Vec<(Name<'_>, ObjectId)>> {
        let entries = TreeRefIter::from_bytes(&self.0, self.1).map(|entry| {
            let entry = entry?;
            let (text, is_dir) = (entry.filename.as_ref(), entry.mode.is_tree());
            Ok((Name { text, is_dir }, entry.oid.to_owned()))
        });
        entries.collect()
    }
}

/// Goes through two ordered listings of a directory side by side.
pub fn pair<'a, A, B>(
    old: impl IntoIterator<Item = (Name<'a>, A)>,
    new: impl IntoIterator<Item = (Name<'a>, B)>,
) -> impl Iterator<Item = (Name<'a>, Option<A>, Option<B>)> {
    let (mut old, mut new) = (old.into_iter().peekable(), new.into_iter().peekable());
    std::iter::from_fn(move || {
        let (name, order) = match (old.peek(), new.peek()) {
            (Some((a, _)), Some((b, _))) => match a.order(b) {
                Ordering::Greater => (*b, Ordering::Greater),
                order => (*a, order),
            },
            (Some((a, _)), None) => (*a, Ordering::Less),
            (None, b) => (b?.0, Ordering::Greater),
        };
        let a = old.next_if(|_| order.is_le()).map(|(_, a)| a);
        let b = new.next_if(|_| order.is_ge()).map(|(_, b)| b);
        Some((name, a, b))
    })
}

pub fn diff(
    repo: &gix::Repository,
    dir: &[u8],
    old: Option<ObjectId>,
    new: Option<ObjectId>,
    changes: &mut Diff,
) -> Result<()> {
    let (old, new) = (TreeObject::read(repo, old)?, TreeObject::read(repo, new)?);
    for (name, old, new) in pair(old.entries()?, new.entries()?).filter(|(_, a, b)| a != b) {
        let path = join(dir, name.text);
        if name.is_dir {
            diff(repo, &path, old, new, changes)?;
        } else {
            let (old, new) = (content(old), content(new));
            changes.insert(RepoPath::from_bytes(&path), Change { old, new });
        }
    }
    Ok(())
}

/// The trees in which a path has been looked up, so that many look-ups read each only once.
#[derive(Default)]
pub struct Listings(RefCell<HashMap<ObjectId, HashMap<Vec<u8>, TreeEntry>>>);

impl Listings {
    pub fn find(
        &self,
        repo: &gix::Repository,
        root: ObjectId,
        path: &RepoPath,
    ) -> Result<Option<TreeEntry>> {
        let (mut listings, path) = (self.0.borrow_mut(), disk::bytes(path));
        let node = |id, is_tree| TreeEntry { id, is_tree };
        let mut found = node(root, true);
        for part in path
            .split(|&byte| byte == b'/')
            .filter(|part| !part.is_empty())
        {
            let listing = match listings.entry(found.id) {
                _ if !found.is_tree => return Ok(None),
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => {
                    let tree = TreeObject::read(repo, Some(found.id))?;
                    let entries = tree.entries()?.into_iter();
                    let entries =
                        entries.map(|(name, id)| (name.text.to_vec(), node(id, name.is_dir)));
                    place.insert(entries.collect())
                }
            };
            let Some(next) = listing.get(part) else {
                return Ok(None);
            };
            found = *next;
        }
        Ok(Some(found))
    }
}

pub fn list(
    repo: &gix::Repository,
    path: RepoPath,
    node: TreeEntry,
    files: &mut Vec<(RepoPath, BlobId)>,
) -> Result<()> {
    if !node.is_tree {
        files.push((path, blob(node.id)));
        return Ok(());
    }
    for (name, id) in TreeObject::read(repo, Some(node.id))?.entries()? {
        let path = path.join(RepoPath::from_bytes(name.text).as_str());
        list(
            repo,
            path,
            TreeEntry {
                id,
                is_tree: name.is_dir,
            },
            files,
        )?;
    }
    Ok(())
}
