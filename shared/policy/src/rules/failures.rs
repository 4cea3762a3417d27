//! Which red runs are only old news, and which still stand.

use super::compare::{Compare, Version};
use crate::class::in_test_dir;
use crate::{Check, Content, Diff, Language, Outcome, Project, RepoPath, Snapshot};

/// A run, with its content and what it shows.
pub struct RatedCheck<'a> {
    pub run: &'a Check,
    pub version: Version<'a>,
    pub rating: Rating,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rating {
    Pass,
    /// Tests passed, and those that failed fail on HEAD's code too.
    PassWithOldFailures,
    Failure,
    Nothing,
}

impl Rating {
    pub fn passes(self) -> bool {
        matches!(self, Self::Pass | Self::PassWithOldFailures)
    }
}

impl Compare<'_> {
    /// `baselines` are the runs, of any session, that may show a failure to be old.
    pub fn rate<'r>(
        &self,
        run: &'r Check,
        baselines: &[&Check],
        all: &Diff,
    ) -> Option<RatedCheck<'r>> {
        let rating = match run.outcome {
            Outcome::Passed => Rating::Pass,
            Outcome::Unknown(_) => Rating::Nothing,
            Outcome::Failed if !self.fails_as_before(run, baselines, all) => Rating::Failure,
            Outcome::Failed if run.counts.is_some_and(|counts| counts.passed > 0) => {
                Rating::PassWithOldFailures
            }
            Outcome::Failed => Rating::Nothing,
        };
        let version = self.tested(run)?;
        Some(RatedCheck {
            run,
            version,
            rating,
        })
    }

    fn fails_as_before(&self, run: &Check, baselines: &[&Check], all: &Diff) -> bool {
        let Some(snapshot) = run.snapshot.as_ref().filter(|_| !run.failing.is_empty()) else {
            return false;
        };
        // The HEAD that the run was taken on serves as well as the base, so that one tested
        // change can be split over several commits.
        let its_head = Snapshot {
            head: snapshot.head.clone(),
            changes: Default::default(),
        };
        let its_head = self.version(&its_head);
        let on_head = |baseline: &&Check| {
            let Some(version) = self.tested(baseline) else {
                return false;
            };
            let is_like = |head: Option<&Version>| {
                let mut paths = version.paths().chain(head.iter().flat_map(|h| h.paths()));
                paths.all(|path| {
                    let committed = match head {
                        Some(head) => self.content(head, path),
                        None => self.repo.base_content(path),
                    };
                    self.content(&version, path) == committed
                        || (committed == Content::Absent && is_run_artifact(path, all))
                        || !self.repo.is_code(path)
                        || !self.repo.covers(baseline, self.repo.owner(path).as_ref())
                })
            };
            baseline.untested.iter().all(|p| !self.repo.is_code(p))
                && (is_like(None) || (its_head.is_some() && is_like(its_head.as_ref())))
        };
        let related = |other: &&Check| {
            other.failing.iter().any(|name| run.failing.contains(name))
                && self.repo.overlap(other, run)
        };
        let mut unexplained: Vec<_> = run.failing.iter().collect();
        baselines
            .iter()
            .copied()
            .filter(related)
            .filter(on_head)
            .any(|old| {
                unexplained.retain(|name| !old.failing.contains(name));
                unexplained.is_empty()
            })
    }

    /// The latest failure on the code of one of `versions` that no later pass has lifted.
    pub fn standing<'w, 'r>(
        &self,
        runs: &'w [RatedCheck<'r>],
        versions: &[&Version],
        project: Option<&Project>,
    ) -> Option<&'w RatedCheck<'r>> {
        let same = |a: &Version, b: &Version| self.same_code(a, b, project);
        let on_this_code = |run: &RatedCheck| versions.iter().any(|v| same(&run.version, v));
        let failures = runs.iter().enumerate().rev();
        let mut failures = failures.filter(|(_, run)| run.rating == Rating::Failure);
        let standing = failures.find(|(index, failure)| {
            let lifts = |later: &RatedCheck| {
                later.rating.passes() && later.run.includes(failure.run) && on_this_code(later)
            };
            on_this_code(failure) && !runs[index + 1..].iter().any(lifts)
        });
        standing.map(|(_, failure)| failure)
    }
}

/// Whether a file that HEAD lacks is one that runs leave lying about, such as a report or a lock
/// file, and not a part of the change.
fn is_run_artifact(path: &RepoPath, changes: &Diff) -> bool {
    let is_lock = path.extension() == Some("lock") || path.name().contains("-lock.");
    let is_inert = Language::of(path).is_none() && !in_test_dir(path);
    is_lock || (is_inert && !changes.contains_key(path))
}
