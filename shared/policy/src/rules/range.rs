//! The rule for commits that exist already, taken together.

use super::evidence::{self, Evidence};
use super::no_tests;
use crate::{Change, Diff, Entry, Facts, RepoPath, Verdict};

/// The commits that lead to a tip, whose tree is the base of the facts.
pub struct Range<'a> {
    /// The paths that they change.
    pub paths: &'a [RepoPath],
}

/// For each project, one pass of any session must have all those paths as the tip has them.
pub fn judge(range: &Range, facts: &Facts) -> Verdict {
    let at_tip = |path: &RepoPath| {
        let new = facts.repo.base_content(path);
        let old = new.clone();
        (path.clone(), Change { old, new })
    };
    let changes: Diff = range.paths.iter().map(at_tip).collect();
    let evidence = Evidence {
        other_code_matters: false,
        ..Evidence::new(facts, facts.history.all().filter_map(Entry::test_run))
    };
    no_tests::apply(evidence::judge(facts.repo, &changes, &evidence), facts)
}
