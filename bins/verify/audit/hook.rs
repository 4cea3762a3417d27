//! `sage-verify audit --for-hook`: the grammars, lent to the hooks.

use std::error::Error;

use sage_engine::Parsers;
use sage_git::{Location, Repo};
use sage_policy::{BlobId, Change, Content, Diff, Finding, RepoPath};

use super::files::FileTexts;

struct WorkTree {
    location: Location,
    files: FileTexts,
}

pub fn answer() -> Result<String, Box<dyn Error>> {
    let location = sage_git::locate(&std::env::current_dir()?).ok_or("this is no git work tree")?;
    let files = FileTexts::in_work_tree(&location.work_tree);
    sage_engine::answer_hook(std::io::stdin().lock(), &WorkTree { location, files })
}

impl Parsers for WorkTree {
    fn audit(&self, changes: &Diff) -> sage_git::Result<Vec<Finding>> {
        Ok(self.files.audit(changes, "HEAD")?.findings)
    }

    fn digests(&self, files: &[(RepoPath, BlobId)]) -> sage_git::Result<Vec<Option<String>>> {
        let files: Vec<_> = files.iter().map(|(path, id)| (path, id)).collect();
        let ids: Vec<_> = files.iter().map(|(_, id)| *id).collect();
        let texts = self.files.read(&files)?;
        let stored = self.files.objects.blobs(&ids, 0)?;
        let repo = Repo::open(&self.location, None)?;
        let digests = files.into_iter().zip(texts).map(|((path, id), text)| {
            let digest = sage_audit::code_digest(path.as_str(), &text.ok()?)?;
            // The file may have changed since the hook saw it.
            let change = Change {
                old: Content::Absent,
                new: Content::Blob(id.clone()),
            };
            (stored.contains_key(id) || repo.is_on_disk(&Diff::from([(path.clone(), change)])))
                .then_some(digest)
        });
        Ok(digests.collect())
    }
}
