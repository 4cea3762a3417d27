//! Which red runs are only old news, and which still stand.

use crate::class::in_test_dir;
use crate::compare::{Compare, Version};
use crate::{Check, Content, Diff, Language, Outcome, Project, RepoPath, Scope, Snapshot};

/// A run, with what it is worth to the rules.
pub struct Weighed<'a> {
    pub run: &'a Check,
    pub version: Version<'a>,
    pub worth: Worth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Worth {
    Pass,
    /// Tests passed, and those that failed fail on HEAD's code too.
    PassWithOldFailures,
    Failure,
    Nothing,
}

impl Worth {
    pub fn passes(self) -> bool {
        matches!(self, Self::Pass | Self::PassWithOldFailures)
    }
}

impl Compare<'_> {
    /// `baselines` are the runs, of any session, that may show a failure to be old.
    pub fn weigh<'r>(
        &self,
        run: &'r Check,
        baselines: &[Check],
        all: &Diff,
    ) -> Option<Weighed<'r>> {
        let worth = match run.outcome {
            Outcome::Passed => Worth::Pass,
            Outcome::Unknown(_) => Worth::Nothing,
            Outcome::Failed if !self.fails_as_before(run, baselines, all) => Worth::Failure,
            Outcome::Failed if run.counts.is_some_and(|counts| counts.passed > 0) => {
                Worth::PassWithOldFailures
            }
            Outcome::Failed => Worth::Nothing,
        };
        let version = self.tested(run)?;
        Some(Weighed {
            run,
            version,
            worth,
        })
    }

    fn fails_as_before(&self, run: &Check, baselines: &[Check], all: &Diff) -> bool {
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
                        None => self.world.base_content(path),
                    };
                    self.content(&version, path) == committed
                        || (committed == Content::Absent && is_litter(path, all))
                        || !self.world.is_code(path)
                        || !self.world.covers(baseline, self.world.owner(path).as_ref())
                })
            };
            baseline.untested.iter().all(|p| !self.world.is_code(p))
                && (is_like(None) || (its_head.is_some() && is_like(its_head.as_ref())))
        };
        let related = |other: &&Check| {
            other.failing.iter().any(|name| run.failing.contains(name))
                && self.world.overlap(other, run)
        };
        let mut unexplained: Vec<_> = run.failing.iter().collect();
        baselines.iter().filter(related).filter(on_head).any(|old| {
            unexplained.retain(|name| !old.failing.contains(name));
            unexplained.is_empty()
        })
    }

    /// The latest failure on the code of one of `versions` that no later pass has lifted.
    pub fn standing<'w, 'r>(
        &self,
        runs: &'w [Weighed<'r>],
        versions: &[&Version],
        project: Option<&Project>,
    ) -> Option<&'w Weighed<'r>> {
        let same = |a: &Version, b: &Version| self.same_code(a, b, project);
        let on_this_code = |run: &Weighed| versions.iter().any(|v| same(&run.version, v));
        let failures = runs.iter().enumerate().rev();
        let mut failures = failures.filter(|(_, run)| run.worth == Worth::Failure);
        let standing = failures.find(|(index, failure)| {
            let lifts = |later: &Weighed| {
                let answers = later.run.repeats(failure.run) || later.run.scope == Scope::Full;
                later.worth.passes() && answers && on_this_code(later)
            };
            on_this_code(failure) && !runs[index + 1..].iter().any(lifts)
        });
        standing.map(|(_, failure)| failure)
    }
}

/// Whether a file that HEAD lacks is one that runs leave lying about, such as a report or a lock
/// file, and not a part of the change.
fn is_litter(path: &RepoPath, changes: &Diff) -> bool {
    let is_lock = path.extension() == Some("lock") || path.name().contains("-lock.");
    let is_inert = Language::of(path).is_none() && !in_test_dir(path);
    is_lock || (is_inert && !changes.contains_key(path))
}
