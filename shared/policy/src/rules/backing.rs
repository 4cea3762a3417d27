//! Whether the ledger bears out a claim that the tests pass.

use super::compare::Compare;
use super::evidence::Evidence;
use crate::{Check, Content, Outcome, RepoFacts, Snapshot};

/// Whether a run passed on the present content, with no red one left standing. Old failures are
/// failures here: the claim is false however old they are.
pub fn backs_claim(repo: &dyn RepoFacts, now: &Snapshot, evidence: &Evidence) -> bool {
    let compare = Compare {
        repo,
        carries: &evidence.carries,
    };
    let Some(present) = compare.version(now) else {
        return true;
    };
    let has_present_content = |run: &&Check| {
        let Some(tested) = compare.tested(run) else {
            return false;
        };
        let mut differing = compare.differing(&tested, &present);
        differing.all(|path| {
            // A scratch file that was removed after the run takes nothing from it.
            let tidied_away = compare.content(&present, path) == Content::Absent
                && repo.base_content(path) == Content::Absent
                && run.outcome == Outcome::Passed;
            tidied_away || !repo.is_code(path) || !repo.covers(run, repo.owner(path).as_ref())
        })
    };
    let runs: Vec<_> = evidence
        .runs
        .iter()
        .copied()
        .filter(has_present_content)
        .collect();
    let passed = |run: &&Check| run.outcome == Outcome::Passed;
    let stands = |(index, red): (usize, &&Check)| {
        let lifts = |later: &Check| later.includes(red) && repo.overlap(later, red);
        let mut later = runs[index + 1..].iter();
        red.outcome == Outcome::Failed && !later.any(|later| passed(later) && lifts(later))
    };
    runs.iter().any(passed) && !runs.iter().enumerate().any(stands)
}
