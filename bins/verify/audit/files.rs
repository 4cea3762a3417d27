//! The texts of changed files, from git's objects or from the work tree.

use std::path::{Path, PathBuf};

use sage_audit::{Audit, ChangedFile, MAX_FILE_BYTES, UnchangedFiles, Unreadable};
use sage_git::{Blob, Objects};
use sage_policy::{BlobId, Change, Content, Diff, RepoPath};

/// How many files of the rest of the tree are read, to see whether a deleted test lives on there.
const MAX_FOUND: usize = 20;

type FileText = Result<String, Unreadable>;

pub struct FileTexts {
    pub objects: Objects,
    /// Where content is read that git does not have yet.
    work_tree: Option<PathBuf>,
}

impl FileTexts {
    pub fn in_history(dir: &Path) -> Self {
        Self {
            objects: Objects::at(dir),
            work_tree: None,
        }
    }

    pub fn in_work_tree(root: &Path) -> Self {
        Self {
            objects: Objects::at(root),
            work_tree: Some(root.to_owned()),
        }
    }

    pub fn read(&self, files: &[(&RepoPath, &BlobId)]) -> sage_git::Result<Vec<FileText>> {
        let ids: Vec<_> = files.iter().map(|(_, id)| *id).collect();
        let blobs = self.objects.blobs(&ids, MAX_FILE_BYTES)?;
        let text = |&(path, id): &(&RepoPath, &BlobId)| match (blobs.get(id), &self.work_tree) {
            (Some(Blob::Bytes(bytes)), _) => Ok(sage_text::decode_lossy(bytes)),
            (Some(Blob::TooLarge), _) => Err(Unreadable::TooLarge),
            (None, Some(root)) => read_from_disk(&path.on_disk(root)),
            (None, None) => Err(Unreadable::Missing),
        };
        Ok(files.iter().map(text).collect())
    }

    /// `commit` has the files that `changes` leave alone.
    pub fn audit(&self, changes: &Diff, commit: &str) -> sage_git::Result<Audit> {
        let relevant = changes
            .iter()
            .filter(|(path, _)| sage_audit::is_relevant(path.as_str()));
        let wanted = relevant.clone().flat_map(|(path, change)| {
            let ids = blobs(change).into_iter().flatten();
            ids.map(move |id| (path, id))
        });
        let mut texts = self.read(&wanted.collect::<Vec<_>>())?.into_iter();
        let (mut files, mut skipped) = (Vec::new(), Vec::new());
        for (path, change) in relevant {
            let path = path.as_str().to_owned();
            match blobs(change).map(|id| id.and_then(|_| texts.next()).transpose()) {
                [Ok(old), Ok(new)] => files.push(ChangedFile { path, old, new }),
                [Err(cause), _] | [_, Err(cause)] if sage_audit::may_bear_on_tests(&path) => {
                    skipped.push((path, cause))
                }
                _ => {}
            }
        }
        let unchanged = Unchanged {
            files: self,
            changes,
            commit,
        };
        let mut audit = sage_audit::audit(&files, &unchanged);
        audit.skipped.extend(skipped);
        Ok(audit)
    }
}

fn read_from_disk(file: &Path) -> FileText {
    let limit = MAX_FILE_BYTES as u64;
    sage_text::read(file, limit).map_err(|_| match file.metadata() {
        Ok(found) if found.len() > limit => Unreadable::TooLarge,
        _ => Unreadable::Missing,
    })
}

fn blobs(change: &Change) -> [Option<&BlobId>; 2] {
    [&change.old, &change.new].map(Content::id)
}

struct Unchanged<'a> {
    files: &'a FileTexts,
    changes: &'a Diff,
    commit: &'a str,
}

impl UnchangedFiles for Unchanged<'_> {
    fn files_with(&self, any: &[&str]) -> Vec<(String, String)> {
        let found = self.files.objects.search(self.commit, any, MAX_FOUND);
        let found = found.iter().flatten().map(|(path, id)| (path, id));
        let found = Vec::from_iter(found.filter(|(path, _)| !self.changes.contains_key(path)));
        let texts = self.files.read(&found).unwrap_or_default();
        let files = found.iter().zip(texts);
        files
            .filter_map(|((path, _), text)| Some((path.as_str().to_owned(), text.ok()?)))
            .collect()
    }
}
