//! The rule for commits taken together: those that a push sends, or that a report is about.

use super::commit::assume;
use super::compare::Compare;
use super::evidence::{self, Evidence};
use super::failures::is_run_artifact;
use super::{no_tests, turn, untracked, way_out};
use crate::{
    Change, Check, CheckCommand, Claim, Diff, Facts, Millis, Note, Record, RepoPath, Snapshot,
    TreeId, Verdict, Waiver,
};

#[derive(Default)]
pub struct Range<'a> {
    /// Each path that the commits change, with its content in the base and at their tip.
    pub changes: Diff,
    /// The trees of the commits before the tip, those just outside the range included.
    pub earlier: Vec<TreeId>,
    /// The tests that must pass for a push on their line to run, each with what it will test.
    pub chained: Vec<(CheckCommand, Snapshot)>,
    /// A step of that line which makes content that nobody has seen yet.
    pub writer: Option<&'a str>,
    /// What the body of a pull request says of the tests.
    pub claim: Option<&'a Claim>,
    /// When an agent tried the push.
    pub tried_at: Option<Millis>,
}

/// For each project, one pass of any session must have all those paths as the tip has them.
pub fn judge(range: &Range, facts: &Facts) -> Verdict {
    let chained = range.chained.iter().cloned();
    let assumed: Vec<_> = chained
        .map(|(tests, content)| assume(tests, Some(content)))
        .collect();
    let mut verdict = by_any_session(&range.changes, &range.earlier, &assumed, facts);
    if verdict.blocks() {
        verdict.writer = range.writer.map(str::to_owned);
        let is_repeated = way_out::same_block_before(&verdict, range.tried_at, facts).is_some();
        verdict
            .notes
            .extend(way_out::offer(&verdict, is_repeated, facts));
        verdict = untracked::push_without_tracker(verdict, facts);
    }
    let claim = range.claim.filter(|_| assumed.is_empty());
    let unbacked = claim.and_then(|claim| turn::unbacked_if_known(claim, facts));
    verdict.notes.extend(unbacked.map(Note::UnbackedClaim));
    verdict
}

/// The verdict on paths whose content at the tip is the base's.
pub(super) fn of_paths(paths: &[RepoPath], facts: &Facts) -> Verdict {
    by_any_session(&facts.repo.unchanged(paths), &[], &[], facts)
}

impl dyn crate::RepoFacts + '_ {
    /// Each path with the base's content, as old and as new.
    pub fn unchanged(&self, paths: &[RepoPath]) -> Diff {
        let same = |path: &RepoPath| {
            let new = self.base_content(path);
            let old = new.clone();
            (path.clone(), Change { old, new })
        };
        paths.iter().map(same).collect()
    }
}

fn by_any_session(changes: &Diff, earlier: &[TreeId], assumed: &[Check], facts: &Facts) -> Verdict {
    let mut evidence = Evidence::new(facts, facts.history.all_runs().chain(assumed));
    evidence.other_code_matters = false;
    let compare = Compare::new(facts.repo, &evidence);
    let is_baseline = |red: &&Check| ran_before(red, changes, earlier, &compare, &evidence);
    let baselines = evidence.baselines.iter().copied();
    evidence.baselines = baselines.filter(is_baseline).collect();
    // Whatever let a commit through lets its push through.
    let excuses = facts.history.all().filter_map(|entry| match &entry.record {
        Record::Excused(excuse) => Some::<&Waiver>(excuse),
        _ => None,
    });
    evidence.waivers.extend(excuses);
    no_tests::apply(evidence::judge(facts.repo, changes, &evidence), facts)
}

/// Whether a run was on a commit that the range, or a part of it, was built on. A failure on the tip
/// itself shows nothing to be old.
fn ran_before(
    run: &Check,
    changes: &Diff,
    earlier: &[TreeId],
    compare: &Compare,
    evidence: &Evidence,
) -> bool {
    let (Some(snapshot), repo) = (&run.snapshot, compare.repo) else {
        return false;
    };
    let is_of_the_range = |path: &RepoPath| changes.contains_key(path) && repo.is_code(path);
    // A rebase or a squash leaves other trees, but a run of the change still shows its first HEAD.
    let was_built_on = || {
        let mut others = evidence.runs.iter().flat_map(|run| &run.snapshot);
        others.any(|it| it.head == snapshot.head && it.changes.keys().any(is_of_the_range))
    };
    let is_clean = || {
        (snapshot.changes.keys()).all(|path| !repo.is_code(path) || is_run_artifact(path, changes))
    };
    let lacks_some = |version| {
        compare
            .missing(&version, changes)
            .iter()
            .any(is_of_the_range)
    };
    (earlier.contains(&snapshot.head) || was_built_on())
        && is_clean()
        && compare.tested(run).is_some_and(lacks_some)
}
