//! What stands behind a verdict on commits that exist: the runs on their code, and what those changed.

use std::collections::BTreeSet;

use super::compare::Compare;
use super::evidence::Evidence;
use crate::{Basis, Check, CheckKind, Entry, Facts, Outcome, RepoPath, Snapshot, Verdict};

#[derive(Clone, Debug, Default)]
pub struct Receipt {
    /// The latest check of each command and outcome that had the code, oldest first.
    pub checks: Vec<Check>,
    /// The tests that failed while the change was being made, and passed on its final code.
    pub fixed: BTreeSet<String>,
    /// The passes that the verdict rests on, each with the code of the base that it did not have.
    pub passes: Vec<(Check, BTreeSet<RepoPath>)>,
}

/// For a verdict on a range whose tip is the base.
pub fn receipt(verdict: &Verdict, facts: &Facts) -> Receipt {
    let repo = facts.repo;
    let evidence = Evidence::new(facts, std::iter::empty());
    let compare = Compare::new(repo, &evidence);
    let has_code = |check: &Check| {
        let covered = verdict.changes(|it| {
            it.basis != Basis::NotCode
                && (check.kind != CheckKind::Test || repo.covers(check, it.project.as_ref()))
        });
        !covered.is_empty() && compare.had(check, &covered)
    };
    let mut receipt = Receipt::default();
    for check in facts.history.all().filter_map(Entry::check) {
        if !matches!(check.outcome, Outcome::Unknown(_)) && has_code(check) {
            let is_same = |it: &Check| {
                (&it.command, &it.dir, it.outcome) == (&check.command, &check.dir, check.outcome)
            };
            receipt.checks.retain(|earlier| !is_same(earlier));
            receipt.checks.push(check.clone());
        }
    }
    let base = Snapshot::of_tree(repo.base().clone());
    for pass in &verdict.passes {
        receipt
            .fixed
            .extend(fixed_by(pass, facts, &has_code).cloned());
        if let Some((tested, base)) = compare.tested(pass).zip(compare.version(&base)) {
            let other = compare
                .differing(&tested, &base)
                .filter(|path| repo.is_code(path));
            receipt
                .passes
                .push((pass.clone(), other.cloned().collect()));
        }
    }
    receipt
}

/// The tests that had failed on other code, on the HEAD that `pass` ran on, and that it ran again.
fn fixed_by<'a>(
    pass: &'a Check,
    facts: &'a Facts,
    has_code: &'a dyn Fn(&Check) -> bool,
) -> impl Iterator<Item = &'a String> {
    let head = |run: &'a Check| run.snapshot.as_ref().map(|it| &it.head);
    let earlier = facts.history.all_runs().take_while(move |run| *run != pass);
    let red = earlier.filter(move |red| {
        !red.failing.is_empty()
            && head(red) == head(pass)
            && facts.repo.overlap(pass, red)
            && !has_code(red)
    });
    red.flat_map(move |red| {
        let has_passed = move |test: &&String| {
            !pass.failing.contains(test) && (pass.includes(red) || pass.reran(test, red))
        };
        red.failing.iter().filter(has_passed)
    })
}
