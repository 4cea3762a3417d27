//! Which red runs are only old news, and which still stand.

use super::compare::{Compare, Version};
use super::evidence::Evidence;
use super::selection::file_of;
use crate::class::in_test_dir;
use crate::{Check, Content, Diff, Language, Outcome, Project, RepoPath, Scope, Snapshot};

/// A run, with its content and what it shows.
pub struct RatedCheck<'a> {
    pub run: &'a Check,
    pub version: Version<'a>,
    pub rating: Rating,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rating {
    Pass,
    /// Tests passed, and those that failed fail on HEAD's code too, or are no part of the commit.
    PassWithExcusedFailures,
    Failure,
    Nothing,
}

impl Rating {
    pub fn passes(self) -> bool {
        matches!(self, Self::Pass | Self::PassWithExcusedFailures)
    }
}

impl Check {
    /// Whether these later passes of its project, on its content, put an end to this failure: one
    /// of them ran all that it did, or between them they ran each test that failed.
    pub(crate) fn is_answered_by<'a>(
        &self,
        mut passes: impl Iterator<Item = &'a Check> + Clone,
    ) -> bool {
        let has_passed = |test: &String| {
            let mut clean = passes.clone().filter(|it| it.outcome == Outcome::Passed);
            clean.any(|pass| pass.reran(test, self))
        };
        (self.names_every_failure() && self.failing.iter().all(has_passed))
            || passes.any(|pass| pass.includes(self))
    }

    /// Whether no test but those that it names can have failed, or been left unrun.
    fn names_every_failure(&self) -> bool {
        !self.failing.is_empty() && !self.stopped_early
    }
}

impl Compare<'_> {
    /// `all` is the change that is being judged.
    pub fn rate<'r>(
        &self,
        run: &'r Check,
        evidence: &Evidence,
        all: &Diff,
    ) -> Option<RatedCheck<'r>> {
        let version = self.tested(run)?;
        let rating = match run.outcome {
            Outcome::Passed => Rating::Pass,
            Outcome::Unknown(_) => Rating::Nothing,
            Outcome::Failed => self.rate_failure(run, evidence, all),
        };
        Some(RatedCheck {
            run,
            version,
            rating,
        })
    }

    fn rate_failure(&self, run: &Check, evidence: &Evidence, all: &Diff) -> Rating {
        let mut tests = run.failing.clone();
        tests.retain(|test| !self.is_left_out(test, run, all));
        let is_excused = !run.failing.is_empty()
            && (tests.is_empty()
                || (self.fail_on_head(&tests, run, evidence, all)
                    && !self.is_own_regression(run, evidence)));
        let others_passed = run.counts.is_some_and(|counts| counts.passed > 0)
            && (tests.len() == run.failing.len() || run.names_every_failure());
        match (is_excused, others_passed) {
            (false, _) => Rating::Failure,
            (true, true) => Rating::PassWithExcusedFailures,
            (true, false) => Rating::Nothing,
        }
    }

    /// Whether a failing test is in a file that is neither in HEAD nor in the change.
    pub fn is_left_out(&self, test: &str, run: &Check, all: &Diff) -> bool {
        file_of(test, run).is_some_and(|file| {
            let was_there = run
                .snapshot
                .as_ref()
                .is_some_and(|it| it.changes.contains_key(&file));
            was_there
                && !all.contains_key(&file)
                && self.repo.base_content(&file) == Content::Absent
        })
    }

    /// Whether `other` ran on the code of the base, or of the HEAD that `run` was taken on. The
    /// latter serves too, so that one tested change can be split over several commits.
    fn ran_on_head(&self, other: &Check, run: &Check, all: &Diff) -> bool {
        let (Some(version), Some(snapshot)) = (self.tested(other), &run.snapshot) else {
            return false;
        };
        let its_head = Snapshot::of_tree(snapshot.head.clone());
        // The change to another project of its language may be the very cause, through an import.
        let may_import = |path: &RepoPath| {
            let language = Language::of_source(path);
            language.is_some()
                && all.contains_key(path)
                && other.reach.iter().any(|it| it.language == language)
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
                    || !(self.repo.covers(other, self.repo.owner(path).as_ref())
                        || may_import(path))
            })
        };
        other.untested.iter().all(|path| !self.repo.is_code(path))
            && (is_like(None)
                || self
                    .version(&its_head)
                    .is_some_and(|head| is_like(Some(&head))))
    }

    fn fail_on_head(&self, tests: &[String], run: &Check, evidence: &Evidence, all: &Diff) -> bool {
        let mut unexplained: Vec<_> = tests.iter().collect();
        let mut baselines = evidence.baselines.iter().filter(|other| {
            other.failing.iter().any(|name| tests.contains(name))
                && self.repo.overlap(other, run)
                // For a range, the baselines are those of earlier commits already.
                && (!evidence.other_code_matters || self.ran_on_head(other, run, all))
        });
        baselines.any(|old| {
            unexplained.retain(|name| !old.failing.contains(name));
            unexplained.is_empty()
        })
    }

    /// The session's passes that ran all the tests of `red`.
    fn passes_like<'e>(
        &self,
        red: &'e Check,
        evidence: &'e Evidence,
    ) -> impl Iterator<Item = &'e Check> {
        let program = |run: &'e Check| run.command.split(' ').next();
        evidence.own.iter().copied().filter(move |pass| {
            pass.outcome == Outcome::Passed
                && (pass.repeats(red)
                    || (pass.scope == Scope::Full
                        && red.scope == Scope::Targeted
                        && program(pass) == program(red)))
                && self.repo.overlap(pass, red)
        })
    }

    /// Whether the session saw the tests of `red` pass, and then itself changed and committed code.
    fn is_own_regression(&self, red: &Check, evidence: &Evidence) -> bool {
        let is_own_work = |path: &RepoPath| {
            let committed = self.repo.base_content(path);
            let mut snapshots = evidence.own.iter().flat_map(|run| &run.snapshot);
            snapshots.any(|snapshot| snapshot.changes.get(path) == Some(&committed))
        };
        self.passes_like(red, evidence).any(|pass| {
            let Some(version) = self.tested(pass) else {
                return false;
            };
            let is_changed = |path: &&RepoPath| {
                self.content(&version, path) != self.repo.base_content(path)
                    && self.repo.is_code(path)
            };
            let changed: Vec<_> = version.paths().filter(is_changed).collect();
            // A test in a file that has changed since may be one that the pass never saw.
            let was_in_the_pass = |test: &String| match file_of(test, red) {
                Some(file) => !changed.contains(&&file),
                None => !changed.iter().any(|path| in_test_dir(path)),
            };
            red.failing.iter().any(was_in_the_pass) && changed.iter().any(|path| is_own_work(path))
        })
    }

    /// Whether the tests of `red` are known to pass without the change `all`.
    pub fn is_known_new(&self, red: &Check, evidence: &Evidence, all: &Diff) -> bool {
        let mut passes = self.passes_like(red, evidence);
        passes.any(|pass| self.ran_on_head(pass, red, all)) || self.is_own_regression(red, evidence)
    }

    /// The failures on the code of one of `versions`, the latest first, each with whether later
    /// passes on that code have answered it.
    pub fn failures_on<'w, 'r>(
        &self,
        runs: &'w [RatedCheck<'r>],
        versions: &[&Version],
        project: Option<&Project>,
    ) -> Vec<(&'w RatedCheck<'r>, bool)> {
        let on_this_code = |run: &RatedCheck| {
            (versions.iter()).any(|it| self.same_code(&run.version, it, project))
        };
        let failures = runs.iter().enumerate().rev();
        let failures =
            failures.filter(|(_, run)| run.rating == Rating::Failure && on_this_code(run));
        let answered = failures.map(|(index, failure)| {
            let later = runs[index + 1..].iter();
            let passes = later.filter(|it| it.rating.passes() && on_this_code(it));
            (failure, failure.run.is_answered_by(passes.map(|it| it.run)))
        });
        answered.collect()
    }
}

/// Whether a file that HEAD lacks is one that runs leave lying about, such as a report or a lock
/// file, and not a part of the change.
pub fn is_run_artifact(path: &RepoPath, changes: &Diff) -> bool {
    let is_lock = path.extension() == Some("lock") || path.name().contains("-lock.");
    let is_inert = Language::of(path).is_none() && !in_test_dir(path);
    is_lock || (is_inert && !changes.contains_key(path))
}
