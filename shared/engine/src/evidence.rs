//! Reads from the ledger what counts for a session, and judges with it.

use sage_config::Require;
use sage_policy::{
    Basis, Cause, Content, Diff, Entry, Evidence, Millis, Note, Outcome, Record, RepoPath, Run,
    Verdict, World,
};

use crate::site::unnamed;
use crate::view::View;
use crate::{Result, Site};

/// The ledger's entries, oldest first.
pub struct History {
    /// Those that count for the session.
    pub ours: Vec<Entry>,
    pub others: Vec<Entry>,
}

impl Site {
    pub(crate) fn history(&self) -> Result<History> {
        let mut ours = match &self.session {
            Some(session) => self.ledger.entries(session)?,
            None => Vec::new(),
        };
        // A person, and a host that names no session, may use any session's evidence.
        let takes_any =
            self.config().evidence == sage_config::Evidence::Any || self.session_id() == unnamed();
        let blocked_at = self.state().blocked_at;
        let mut others = Vec::new();
        for entry in self.ledger.shared()? {
            let counts = match &entry.session {
                Some(_) if entry.session == self.session => continue,
                _ if takes_any => true,
                Some(session) => *session == unnamed(),
                // A run outside any session, after a block, is the answer to that block.
                None => blocked_at.is_some_and(|at| at <= entry.at),
            };
            if counts { &mut ours } else { &mut others }.push(entry);
        }
        ours.sort_by_key(|entry| entry.at);
        Ok(History { ours, others })
    }
}

fn runs(entries: &[Entry]) -> impl DoubleEndedIterator<Item = (Millis, &Run)> {
    entries.iter().filter_map(|entry| match &entry.record {
        Record::Run(run) => Some((entry.at, run)),
        _ => None,
    })
}

impl History {
    pub fn runs(&self) -> impl DoubleEndedIterator<Item = (Millis, &Run)> {
        runs(&self.ours)
    }

    pub fn other_runs(&self) -> impl Iterator<Item = (Millis, &Run)> {
        runs(&self.others)
    }

    /// The session's latest attempt at running tests, whatever came of it.
    pub fn last_try(&self) -> Option<&Record> {
        let mut records = self.ours.iter().map(|entry| &entry.record);
        records.rfind(|record| {
            matches!(
                record,
                Record::Run(_) | Record::Unrecognised { .. } | Record::Notice { .. }
            )
        })
    }

    pub fn waives_session(&self, site: &Site) -> bool {
        let mut waivers = self.evidence(site).waivers.into_iter();
        waivers.any(|waiver| waiver.contents.is_empty())
    }

    fn all(&self) -> impl Iterator<Item = &Entry> {
        self.others.iter().chain(&self.ours)
    }

    pub fn evidence(&self, site: &Site) -> Evidence {
        let mut evidence = Evidence {
            runs: self.runs().map(|(_, run)| run.clone()).collect(),
            require_full: site.config().require == Require::Full,
            ..Evidence::default()
        };
        for entry in self.all() {
            match &entry.record {
                Record::Run(run) if !run.failing.is_empty() => evidence.baselines.push(run.clone()),
                Record::Carry(carry) => evidence.carries.push(carry.clone()),
                Record::Waiver(waiver) => {
                    let for_us = site.session.is_some() && entry.session == site.session;
                    if !waiver.contents.is_empty() || for_us {
                        evidence.waivers.push(waiver.clone());
                    }
                }
                _ => {}
            }
        }
        evidence
    }

    /// The rule's verdict on `changes`, where the runs in `assumed` are taken to have passed.
    pub fn judge(&self, view: &View, changes: &Diff, assumed: &[Run]) -> Verdict {
        let mut evidence = self.evidence(view.site);
        evidence.runs.extend_from_slice(assumed);
        let mut verdict = sage_policy::judge(view, &view.base, changes, &evidence);
        self.excuse(view, &mut verdict);
        verdict
    }

    /// Lifts a block where there is nothing to run, and says so where no run could lift it.
    pub fn excuse(&self, view: &View, verdict: &mut Verdict) {
        let searched = || self.all().any(|entry| entry.record == Record::NothingToRun);
        let has_project = verdict.paths.iter().any(|path| path.project.is_some());
        if !verdict.blocks() || has_project || verdict.has_failure() {
            return;
        }
        match tests_in(view) {
            Tests::Runnable => {}
            Tests::None if !searched() => {}
            Tests::None => {
                verdict.gaps.clear();
                verdict.notes.push(Note::NothingToRun);
                let missing = verdict.paths.iter_mut();
                let missing = missing.filter(|path| path.basis == Basis::Missing);
                missing.for_each(|path| path.basis = Basis::NothingToRun);
            }
            // A run that counted shows that there is a way, whatever detection knows.
            Tests::NoRunner if self.runs().any(|(_, run)| run.outcome == Outcome::Passed) => {}
            tests => {
                verdict.gaps.iter_mut().for_each(|gap| gap.commands.clear());
                let deleted = tests == Tests::Deleted;
                verdict.notes.push(Note::NoRunner { deleted });
            }
        }
    }

    /// Adds to a block what else the agent should know of why its work did not count.
    pub fn remark(&self, view: &View, changes: &Diff, verdict: &mut Verdict) {
        let site = view.site;
        if let Some(Record::Unrecognised { command }) = self.last_try() {
            let command = command.clone();
            verdict.notes.push(Note::Unrecognised { command });
        }
        let running = crate::track::running_tests(site).into_iter();
        verdict
            .notes
            .extend(running.map(|command| Note::StillRunning { command }));
        let never_ran = verdict.gaps.iter().all(|gap| gap.cause == Cause::NoRun);
        if never_ran && self.other_runs().next().is_some() {
            let mut evidence = self.evidence(site);
            evidence.runs = self.other_runs().map(|(_, run)| run.clone()).collect();
            let elsewhere = sage_policy::judge(view, &view.base, changes, &evidence);
            let passed = (!elsewhere.blocks()).then_some(Note::PassedInAnotherSession);
            verdict.notes.extend(passed);
        }
    }
}

/// What tests a repo has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tests {
    Runnable,
    /// There are test files, and no known way to run them.
    NoRunner,
    /// Only HEAD has any.
    Deleted,
    None,
}

pub fn tests_in(view: &View) -> Tests {
    let site = view.site;
    let has_tests = |recipe: &sage_runner::Recipe| !recipe.test.is_empty();
    if !site.config().test_commands.is_empty()
        || !view.projects_at(&RepoPath::root()).is_empty()
        || sage_runner::plan(&site.root).recipes.iter().any(has_tests)
    {
        return Tests::Runnable;
    }
    let (Ok(repo), Ok(now)) = (site.repo(), site.snapshot()) else {
        return Tests::None;
    };
    let committed = repo.files(&view.base).unwrap_or_default();
    let is_present = |path: &&RepoPath| now.changes.get(*path) != Some(&Content::Absent);
    let mut present = committed
        .iter()
        .chain(now.changes.keys())
        .filter(is_present);
    // Some languages keep their tests in the source files, and only a build file tells of them.
    let is_gone_project = |path: &RepoPath| !is_present(&path) && path.name() == "Cargo.toml";
    let was_test = |path: &RepoPath| sage_runner::is_test_file(path) || is_gone_project(path);
    if present.any(sage_runner::is_test_file) {
        Tests::NoRunner
    } else if committed.iter().any(was_test) {
        Tests::Deleted
    } else {
        Tests::None
    }
}
