//! Whether two versions of a file differ in comments and layout alone.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use sage_policy::{BlobId, Check, CheckKind, Content, Language, Outcome, RepoPath};
use sage_state::CodeDigests;

use crate::{Workspace, parsers};

/// How many files are parsed at once. A larger change needs its run.
const MOST_FILES: usize = 100;

/// Answers from the digests at hand, and notes which were missing. Those are worth getting only
/// where a verdict turns out to lack evidence.
#[derive(Default)]
pub struct SameCode {
    known: OnceCell<RefCell<CodeDigests>>,
    wanted: RefCell<BTreeSet<(RepoPath, BlobId)>>,
}

impl SameCode {
    fn known(&self, workspace: &Workspace) -> &RefCell<CodeDigests> {
        self.known
            .get_or_init(|| workspace.ledger.code_digests().into())
    }

    fn digest(&self, workspace: &Workspace, path: &RepoPath, content: &Content) -> Option<String> {
        let (Content::Blob(id), Some(_)) = (content, Language::of_source(path)) else {
            return None;
        };
        let known = self.known(workspace).borrow();
        let digest = known.get(path, id);
        let mut wanted = self.wanted.borrow_mut();
        if digest.is_none() && wanted.len() < MOST_FILES {
            wanted.insert((path.clone(), id.clone()));
        }
        digest?.map(str::to_owned)
    }

    pub fn holds(&self, workspace: &Workspace, path: &RepoPath, a: &Content, b: &Content) -> bool {
        ![a, b].contains(&&Content::Absent) && {
            let [a, b] = [a, b].map(|content| self.digest(workspace, path, content));
            a.is_some() && a == b
        }
    }

    /// Gets the digests that were missing, and tells whether there are any new ones.
    pub fn fetch(&self, workspace: &Workspace) -> bool {
        let wanted = Vec::from_iter(self.wanted.take());
        let Some(digests) = (!wanted.is_empty())
            .then(|| parsers::digests(workspace, &wanted))
            .flatten()
        else {
            return false;
        };
        let (mut known, mut new) = (self.known(workspace).borrow_mut(), CodeDigests::default());
        for ((path, id), digest) in wanted.iter().zip(&digests) {
            known.insert(path, id, digest.clone());
            new.insert(path, id, digest.clone());
        }
        if !workspace.read_only {
            workspace.ledger.keep_code_digests(&new);
        }
        digests.iter().any(Option::is_some)
    }
}

/// Keeps the digests of the files that a passing run saw changed, while their text is still there.
pub fn remember(workspace: &Workspace, run: &Check) {
    let same_code = SameCode::default();
    let snapshot = run
        .snapshot
        .iter()
        .filter(|_| run.kind == CheckKind::Test && run.outcome == Outcome::Passed);
    let changes = snapshot.flat_map(|snapshot| snapshot.changes.iter());
    for (path, content) in changes.take(MOST_FILES) {
        same_code.digest(workspace, path, content);
    }
    same_code.fetch(workspace);
}
