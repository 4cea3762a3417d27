//! The core rule: each project that is changed needs a pass on that content, and no failure.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::compare::Compare;
use super::failures::{RatedCheck, Rating};
use crate::class::{SANDBOX_STUB, is_sandbox_stub};
use crate::{
    Basis, Carry, Cause, Check, Class, Content, Diff, Facts, Failure, FileFacts, Gap, Note,
    Outcome, PathVerdict, Project, Record, RepoFacts, RepoPath, Scope, Snapshot, Verdict, Waiver,
    WaiverScope,
};

/// The part of the ledger that one judgement may use.
pub struct Evidence<'a> {
    /// The runs that count, oldest first.
    pub runs: Vec<&'a Check>,
    /// The session's own runs, whichever count here.
    pub own: Vec<&'a Check>,
    /// The runs of every session.
    pub all: Vec<&'a Check>,
    /// The red runs of any session, which can show that a failure is old.
    pub baselines: Vec<&'a Check>,
    pub carries: Vec<&'a Carry>,
    /// What knows of changes to comments and layout alone, where those do not matter.
    pub files: Option<&'a dyn FileFacts>,
    pub waivers: Vec<&'a Waiver>,
    pub require_full: bool,
    /// Whether a run must also have had the project's code that the changes leave alone.
    pub other_code_matters: bool,
}

impl<'a> Evidence<'a> {
    pub fn new(facts: &Facts<'a>, runs: impl Iterator<Item = &'a Check>) -> Self {
        let history = facts.history;
        let baselines = history.all_runs();
        let carries = history.all().filter_map(|entry| match &entry.record {
            Record::Carry(carry) => Some(carry),
            _ => None,
        });
        Self {
            runs: runs.collect(),
            own: history.runs().collect(),
            all: history.all_runs().collect(),
            baselines: baselines.filter(|run| !run.failing.is_empty()).collect(),
            carries: carries.collect(),
            files: Some(facts.files),
            waivers: history.waivers().collect(),
            require_full: facts.settings.require_full,
            other_code_matters: true,
        }
    }

    pub fn waiver_for(&self, compare: &Compare, changes: &Diff) -> Option<&'a Waiver> {
        self.waivers.iter().copied().rfind(|waiver| {
            let WaiverScope::Contents(contents) = &waiver.scope else {
                return true;
            };
            let mut versions = contents.iter().filter_map(|it| compare.version(it));
            versions.any(|version| compare.missing(&version, changes).is_empty())
        })
    }
}

impl<'a> Compare<'a> {
    pub fn new(repo: &'a dyn RepoFacts, evidence: &'a Evidence) -> Self {
        let (carries, files) = (&evidence.carries, evidence.files);
        Self {
            repo,
            carries,
            files,
        }
    }
}

/// Judges `changes` to the base.
pub fn judge(repo: &dyn RepoFacts, changes: &Diff, evidence: &Evidence) -> Verdict {
    let mut verdict = Verdict::default();
    verdict.paths.reserve_exact(changes.len());
    // The place in `verdict.paths` of each project's code.
    let mut projects: BTreeMap<Option<Project>, Vec<usize>> = BTreeMap::new();
    for (at, (path, change)) in changes.iter().enumerate() {
        let class = match is_sandbox_stub(path, &change.old, &change.new) {
            true => SANDBOX_STUB,
            false => repo.class(path),
        };
        let is_code = class.class == Class::Code;
        let project = is_code.then(|| repo.owner(path)).flatten();
        if is_code {
            projects.entry(project.clone()).or_default().push(at);
        }
        verdict.paths.push(PathVerdict {
            path: path.clone(),
            change: change.clone(),
            class,
            project,
            basis: Basis::NotCode,
        });
    }
    let commit = Snapshot::after(repo.base().clone(), changes);
    for (project, places) in &projects {
        let own = places.iter().map(|&at| &verdict.paths[at]);
        let own = match places.len() == changes.len() {
            true => Cow::Borrowed(changes),
            false => Cow::Owned(own.map(|it| (it.path.clone(), it.change.clone())).collect()),
        };
        let rule = ProjectRule {
            compare: Compare::new(repo, evidence),
            evidence,
            project: project.as_ref(),
            all: changes,
            commit: &commit,
        };
        let basis = rule.judge(&own, &mut verdict);
        for &at in places {
            verdict.paths[at].basis = basis.clone();
        }
    }
    verdict
}

/// The rule as it applies to one project.
struct ProjectRule<'a> {
    compare: Compare<'a>,
    evidence: &'a Evidence<'a>,
    project: Option<&'a Project>,
    /// The commit's changes to every project.
    all: &'a Diff,
    commit: &'a Snapshot,
}

impl<'a> ProjectRule<'a> {
    fn judge(&self, changes: &Diff, verdict: &mut Verdict) -> Basis {
        let runs = self.rate_runs(changes);
        let mut notes = Vec::new();
        let basis = match self.find_pass(&runs, changes) {
            Ok(pass) => {
                notes = self.notes(&runs, pass);
                verdict.passes.push(pass.run.clone());
                Basis::Run(pass.run.command.clone())
            }
            Err(standing) => match self.evidence.waiver_for(&self.compare, changes) {
                Some(waiver) => {
                    let reason = waiver.reason.clone();
                    notes.push(Note::Waived { reason });
                    Basis::Waived
                }
                None => {
                    verdict.gaps.push(self.gap(&runs, changes, standing));
                    Basis::Missing
                }
            },
        };
        notes.retain(|note| !verdict.notes.contains(note));
        verdict.notes.append(&mut notes);
        basis
    }

    /// The project's runs that matter, oldest first: those that may have had this code, and the
    /// latest ones, which messages speak of. Rating the rest would take a diff for each old HEAD.
    fn rate_runs(&self, changes: &Diff) -> Vec<RatedCheck<'a>> {
        let (compare, evidence) = (self.compare, self.evidence);
        let (mut runs, mut has_result, mut has_full) = (Vec::new(), false, false);
        for run in evidence.runs.iter().rev() {
            let may_be_named = !matches!(run.outcome, Outcome::Unknown(_))
                && (!has_result || (!has_full && run.scope == Scope::Full));
            if (may_be_named || compare.may_bear_on(run, changes))
                && compare.repo.covers(run, self.project)
                && let Some(run) = compare.rate(run, evidence, self.all)
            {
                has_result |= run.rating != Rating::Nothing;
                has_full |= run.run.scope == Scope::Full && run.rating != Rating::Nothing;
                runs.push(run);
            }
        }
        runs.reverse();
        runs
    }

    fn has_content(&self, run: &RatedCheck, changes: &Diff) -> bool {
        let (compare, version) = (self.compare, &run.version);
        compare.missing(version, changes).is_empty()
            && (!self.evidence.other_code_matters
                || compare.moved(version, self.project, self.all).is_empty())
    }

    /// The pass that lets the changes through, or else the failure that stands against one.
    fn find_pass<'w>(
        &self,
        runs: &'w [RatedCheck<'a>],
        changes: &Diff,
    ) -> Result<&'w RatedCheck<'a>, Option<&'w RatedCheck<'a>>> {
        let commit = self.compare.version(self.commit);
        let enough = |run: &Check| !self.evidence.require_full || run.scope == Scope::Full;
        let mut objection = None;
        for pass in runs.iter().rev() {
            let completes_a_full_run = || {
                let failures = self
                    .compare
                    .failures_on(runs, &[&pass.version], self.project);
                failures
                    .iter()
                    .any(|(red, is_answered)| *is_answered && red.run.scope == Scope::Full)
            };
            let is_enough = || enough(pass.run) || completes_a_full_run();
            if !(pass.rating.passes() && self.has_content(pass, changes) && is_enough()) {
                continue;
            }
            let versions: Vec<_> = commit.iter().chain([&pass.version]).collect();
            let failures = self.compare.failures_on(runs, &versions, self.project);
            let standing = failures.iter().find(|it| !it.1).map(|it| it.0);
            // Paths of no project go with any run, so another project's failure is not theirs.
            let repo = self.compare.repo;
            let ours =
                |red: &&RatedCheck| self.project.is_some() || repo.overlap(red.run, pass.run);
            match standing.filter(ours) {
                Some(failure) => objection = objection.or(Some(failure)),
                None => return Ok(pass),
            }
        }
        Err(objection)
    }

    fn notes(&self, runs: &[RatedCheck], pass: &RatedCheck) -> Vec<Note> {
        let failing = pass.run.failing.iter().cloned();
        let (outside, old): (Vec<_>, Vec<_>) =
            failing.partition(|test| self.compare.is_left_out(test, pass.run, self.all));
        let failures = self
            .compare
            .failures_on(runs, &[&pass.version], self.project);
        let mut flaky: Vec<_> = failures
            .iter()
            .flat_map(|it| &it.0.run.failing)
            .cloned()
            .collect();
        flaky.retain(|test| !pass.run.failing.contains(test));
        flaky.sort();
        flaky.dedup();
        let named = |note: fn(_) -> _, tests: Vec<String>| (!tests.is_empty()).then(|| note(tests));
        let mut notes = Vec::from_iter(named(Note::OldFailures, old));
        notes.extend(named(Note::FailsOutsideCommit, outside));
        notes.extend(named(Note::Flaky, flaky));
        let is_full =
            |run: &&RatedCheck| run.run.scope == Scope::Full && run.rating != Rating::Nothing;
        if let Some(full) = runs.iter().rfind(is_full)
            && full.rating == Rating::Failure
            && pass.run.scope == Scope::Targeted
            && !failures.iter().any(|it| std::ptr::eq(it.0, full))
        {
            let command = full.run.command.clone();
            notes.push(Note::FullRunWasRed { command });
        }
        let (compare, repo) = (self.compare, self.compare.repo);
        let tested = pass.run.snapshot.iter().flat_map(|s| s.changes.keys());
        let left_out = tested.filter(|path| {
            !self.all.contains_key(*path)
                && repo.is_code(path)
                && !is_sandbox_stub(
                    path,
                    &Content::Absent,
                    &compare.content(&pass.version, path),
                )
                && repo.owner(path).as_ref() == self.project
                && compare.content(&pass.version, path) != repo.base_content(path)
                && (repo.work_tree()).is_some_and(|now| now.changes.contains_key(*path))
        });
        let left_out: Vec<_> = left_out.cloned().collect();
        notes.extend((!left_out.is_empty()).then_some(Note::LeftOut(left_out)));
        notes
    }

    fn gap(&self, runs: &[RatedCheck<'a>], changes: &Diff, standing: Option<&RatedCheck>) -> Gap {
        let (paths, cause) = self.cause(runs, changes, standing);
        let present = self.compare.repo.as_in_work_tree(changes);
        let differs = |path: &&RepoPath| changes.get(*path) != present.get(*path);
        let unstaged: Vec<_> = changes.keys().filter(differs).cloned().collect();
        let only_staging = !unstaged.is_empty() && self.passes_once_staged(&present);
        let latest = runs.iter().rfind(|run| run.rating != Rating::Nothing);
        let red = latest.filter(|run| run.rating == Rating::Failure);
        Gap {
            paths,
            cause,
            unstaged,
            commands: match only_staging {
                true => Vec::new(),
                false => super::hint::commands(
                    self.compare.repo,
                    self.project,
                    standing.map(|it| it.run),
                    self.evidence,
                ),
            },
            last_failure: standing.or(red).map(|run| Failure::of(run.run)),
        }
    }

    fn passes_once_staged(&self, present: &Diff) -> bool {
        let mut commit = self.commit.clone();
        let contents = present.iter().map(|(p, c)| (p.clone(), c.new.clone()));
        commit.changes.extend(contents);
        let rule = ProjectRule {
            commit: &commit,
            ..*self
        };
        rule.find_pass(&rule.rate_runs(present), present).is_ok()
    }

    fn cause(
        &self,
        runs: &[RatedCheck],
        changes: &Diff,
        standing: Option<&RatedCheck>,
    ) -> (Vec<RepoPath>, Cause) {
        let all_paths = changes.keys().cloned().collect();
        let on_content = runs.iter().filter(|run| self.has_content(run, changes));
        let telling = on_content.max_by_key(|run| run.rating == Rating::Failure);
        if let Some(run) = standing.or(telling) {
            let command = run.run.command.clone();
            let cause = match run.run.outcome {
                Outcome::Unknown(reason) => Cause::Uncounted { command, reason },
                _ if run.rating.passes() => Cause::TargetedOnly { command },
                _ => Cause::Failed(Failure::of(run.run)),
            };
            return (all_paths, cause);
        }
        let decided = |run: &&RatedCheck| !matches!(run.run.outcome, Outcome::Unknown(_));
        if let Some(latest) = runs.iter().rfind(decided) {
            let missing = self.compare.missing(&latest.version, changes);
            if !missing.is_empty() {
                return (missing, Cause::Stale);
            }
            let moved = self.compare.moved(&latest.version, self.project, self.all);
            return (moved, Cause::Moved);
        }
        let elsewhere = self.evidence.runs.last();
        let elsewhere = elsewhere.filter(|run| !self.compare.repo.covers(run, self.project));
        let cause = elsewhere.map_or(Cause::NoRun, |run| Cause::OtherProject {
            command: run.command.clone(),
        });
        (all_paths, cause)
    }
}
