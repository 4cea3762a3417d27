//! A repo's history, for which neither a work tree nor an index is needed.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;

use gix::bstr::ByteSlice;
use sage_policy::{BlobId, CommitId, Diff, RepoPath, TreeId};

use super::output::{records, split, text};
use super::{GitCommand, Program};
use crate::backend::Backend;
use crate::{Error, Result};

/// The objects of the repo around a directory. It may be bare.
pub struct Objects(Program);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blob {
    Bytes(Vec<u8>),
    TooLarge,
}

impl Objects {
    pub fn at(dir: &Path) -> Self {
        Self(Program {
            work_tree: dir.to_owned(),
            runs: Cell::new(0),
        })
    }

    /// What the commits of `A..B` or `A...B` change, taken together, or what one commit changes.
    /// It gives the last commit too.
    pub fn changes_in(&self, range: &str) -> Result<(Diff, CommitId)> {
        let (base, tip) = match range.split_once("...").or(range.split_once("..")) {
            Some((from, to)) => {
                // Git gives `TO`, `FROM`, and then each merge base after a `^`.
                let both = format!("{from}...{to}");
                let ids = self
                    .0
                    .read("rev-parse --revs-only --end-of-options", &[both.as_ref()]);
                let ids = text(&ids?);
                match ids.lines().collect::<Vec<_>>()[..] {
                    [tip, _, base, ..] => (Some(base.replace('^', "")), CommitId(tip.to_owned())),
                    [_, _] => {
                        return Err(Error::Unreadable(format!(
                            "the ends of {range} have no common ancestor here"
                        )));
                    }
                    _ => return Err(Error::Unreadable(format!("it has no range {range}"))),
                }
            }
            None => {
                let tip = self.commit(range)?;
                // The commit itself is read: to other commands, a shallow clone's oldest has no parent.
                let commit = self.0.read("cat-file commit", &[tip.0.as_ref()])?;
                let parent = commit.lines().nth(1).unwrap_or_default();
                let parent = parent.strip_prefix(b"parent ").map(text);
                let parent = parent.map(|id| self.commit(&id)).transpose()?;
                (parent.map(|parent| parent.0), tip)
            }
        };
        // Git takes a commit wherever it takes a tree.
        let base = base.map_or_else(|| self.0.tree_of(None), |id| Ok(TreeId(id)))?;
        Ok((self.0.diff(&base, &TreeId(tip.0.clone()))?, tip))
    }

    fn commit(&self, revision: &str) -> Result<CommitId> {
        let id = self.0.object_id(&format!("{revision}^{{commit}}"))?;
        let unknown = || Error::Unreadable(format!("it has no commit {revision}"));
        id.map(CommitId).ok_or_else(unknown)
    }

    /// The blobs that the repo has among these. Those past `limit` bytes are not read.
    pub fn blobs(&self, ids: &[&BlobId], limit: usize) -> Result<BTreeMap<BlobId, Blob>> {
        let batch = |words, ids: &mut dyn Iterator<Item = &BlobId>| {
            let input: String = ids.flat_map(|id| [&*id.0, "\n"]).collect();
            match input.is_empty() {
                true => Ok(Vec::new()),
                false => self.0.feed(words, input.as_bytes()),
            }
        };
        let listing = batch("cat-file --buffer --batch-check", &mut ids.iter().copied())?;
        let sizes = listing.lines().filter_map(|line| match split(line)? {
            [id, b"blob", size] => Some((BlobId::new(text(id)), text(size).parse().ok()?)),
            _ => None,
        });
        let (small, large): (Vec<(_, usize)>, _) = sizes.partition(|(_, size)| *size <= limit);
        let output = batch(
            "cat-file --buffer --batch",
            &mut small.iter().map(|(id, _)| id),
        )?;
        let mut rest = &output[..];
        let read = small.into_iter().map_while(|(id, size)| {
            let (_header, after) = rest.split_once_str("\n")?;
            rest = after.get(size + 1..)?;
            Some((id, Blob::Bytes(after[..size].to_vec())))
        });
        Ok(read
            .chain(large.into_iter().map(|(id, _)| (id, Blob::TooLarge)))
            .collect())
    }

    /// The text files of a commit that hold one of these strings, each of which is one line.
    pub fn search(
        &self,
        commit: &str,
        any: &[&str],
        most: usize,
    ) -> Result<Vec<(RepoPath, BlobId)>> {
        let tree = TreeId(self.commit(commit)?.0);
        let output = self.0.run(GitCommand {
            words: "grep -z -l -I -F --full-name --no-color -f -",
            operands: &[tree.0.as_ref(), "--".as_ref(), OsStr::new(":/")],
            input: any.join("\n").as_bytes(),
            may_find_nothing: true,
            ..GitCommand::default()
        })?;
        let names = records(&output)
            .take(most)
            .filter(|name| !name.contains(&b'\n'));
        let names: Vec<_> = names.collect();
        let words = "cat-file --buffer --batch-check=%(objectname)";
        let ids = self.0.feed(words, &names.join(&b'\n'))?;
        let paths = names
            .iter()
            .map(|name| RepoPath::from_bytes(name.get(tree.0.len() + 1..).unwrap_or_default()));
        Ok(paths
            .zip(ids.lines().map(|id| BlobId::new(text(id))))
            .collect())
    }
}
