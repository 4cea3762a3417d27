//! The runs of a finished line.

use std::path::Path;

use sage_policy::{Check, CheckCommand, Millis, Outcome, Record, Scope, Source, UnknownReason};
use sage_tools::output::{Reading, Status, missing_dependency};
use sage_tools::{Action, CommandKind, LineEnd};

use super::advice::{self, did_not_count};
use super::ended::{Ended, modified};
use super::observe::Observed;
use crate::{Result, snapshots, steps, unrecorded};

/// File times are coarser than the clock.
const CLOCK_SLACK: Millis = 20;

/// The check that a command and the reading of its output make, as yet without content.
pub fn as_read(command: CheckCommand, reading: Reading, source: Source) -> Check {
    Check {
        counts: reading.counts,
        failing: reading.failing,
        replayed: reading.replayed,
        stopped_early: reading.stopped_early,
        scope: match reading.stopped_early {
            true => Scope::Targeted,
            false => command.scope,
        },
        ..command.ended(reading.outcome, source)
    }
}

pub fn with_what_it_lacked(check: Check, output: &str) -> Check {
    let none_passed = check.counts.is_none_or(|counts| counts.passed == 0);
    let lacked =
        (check.outcome == Outcome::Failed && none_passed).then(|| missing_dependency(output));
    Check {
        lacked: lacked.flatten(),
        ..check
    }
}

impl Ended<'_> {
    /// Records the line's runs, and returns why any of them did not count.
    pub fn record_runs(&self) -> Result<Vec<String>> {
        match &self.with_shown_run() {
            Some(line) => Ended {
                line,
                steps: Default::default(),
                ..*self
            }
            .record_each(true),
            None => self.record_each(false),
        }
    }

    fn record_each(&self, was_unforeseen: bool) -> Result<Vec<String>> {
        let (mut runs, mut told) = (Vec::new(), Vec::new());
        let observed = Observed::of(self)?;
        for (index, step) in self.line.steps.iter().enumerate() {
            match &step.kind {
                CommandKind::Tool(Action::Test(_)) if observed.has(self.line, index) => {}
                CommandKind::Tool(Action::Test(_)) if step.modifiers.recorded => {}
                CommandKind::Tool(Action::Test(test)) if test.places.is_empty() => {
                    let why = "its directory is known only when the line runs";
                    told.push(did_not_count(step, why, "name the directory itself"));
                }
                CommandKind::Tool(Action::Test(_)) => {
                    let is_news = |run: &Check| {
                        !(matches!(run.outcome, Outcome::Unknown(_)) && observed.is_pending(step))
                    };
                    runs.extend(self.run(index)?.filter(is_news).map(|run| (index, run)));
                }
                CommandKind::Tool(Action::NoTest(why))
                    if step.dir().is_some_and(|d| self.workspace.holds(d)) =>
                {
                    told.extend(self.record_no_test(index, why)?);
                }
                _ => {}
            }
        }
        // Of several runs on a line, one red is red: no pass beside it may come later and lift it.
        runs.sort_by_key(|(_, run)| run.outcome == Outcome::Failed);
        let is_red = runs.iter().any(|(_, run)| run.outcome == Outcome::Failed);
        for (index, mut run) in runs {
            if was_unforeseen {
                self.exclude_written(index, &mut run);
            }
            let advice = match run.outcome {
                Outcome::Unknown(reason) if !is_red => Some(advice::for_unknown(
                    self,
                    &self.line.steps[index],
                    &run,
                    reason,
                )?),
                _ => None,
            };
            if self.workspace.record(self.key(index), Record::Check(run))? {
                told.extend(advice);
            }
        }
        told.extend(observed.advice(self)?);
        unrecorded::all_recorded();
        self.record_required_checks()?;
        told.dedup();
        Ok(told)
    }

    /// Only its status says how a linter or a type checker came out.
    fn record_required_checks(&self) -> Result<()> {
        for (index, step) in self.steps().iter().enumerate() {
            let typed = &self.line.steps[index];
            let is_ours_to_record = !typed.modifiers.recorded && !crate::required::runs_all(typed);
            let Some(command) = step
                .required_checks
                .first()
                .cloned()
                .filter(|_| is_ours_to_record)
            else {
                continue;
            };
            let outcome = match self.with_end(|end| self.line.status_of(index, end)) {
                Status::Known(0) => Outcome::Passed,
                Status::Known(_) => Outcome::Failed,
                _ => Outcome::Unknown(UnknownReason::Hidden),
            };
            let check = self.with_content(index, command.ended(outcome, self.source))?;
            (self.workspace).record(self.key(format!("check{index}")), Record::Check(check))?;
        }
        Ok(())
    }

    /// Notes the line's runs in other repos and work trees, which can back a claim made in this one.
    pub fn note_runs_elsewhere(&self) -> Result<()> {
        for (index, step) in self.line.steps.iter().enumerate() {
            if let Some(test) = step.test().filter(|test| !test.places.is_empty())
                && self.workspace.is_on()
                && steps::tests_of(self.workspace, step).is_none()
                && let Some(Reading {
                    outcome, counts, ..
                }) = self.reading(index)
            {
                let (passed, scope) = (outcome == Outcome::Passed, test.scope);
                let key = self.key(format!("elsewhere{index}"));
                (self.workspace).record(
                    key,
                    Record::RanElsewhere {
                        passed,
                        scope,
                        counts,
                    },
                )?;
            }
        }
        Ok(())
    }

    fn record_no_test(&self, index: usize, why: &str) -> Result<Option<String>> {
        let step = &self.line.steps[index];
        let record = Record::NoTest {
            command: step.typed.clone(),
            why: why.to_owned(),
        };
        let is_new = self.workspace.record(self.key(index), record)?;
        // An option such as `--collect-only` shows that no run was meant.
        let was_meant = !step.call.args().iter().any(|arg| arg.text.starts_with('-'));
        let advice = "use a command that executes the tests";
        Ok((is_new && was_meant).then(|| did_not_count(step, why, advice)))
    }

    /// What the line's status and output show of the step at `index`, if that runs tests.
    pub fn reading(&self, index: usize) -> Option<Reading> {
        let test = self.line.steps[index].test()?;
        Some(self.with_end(|end| self.line.read_run(index, test, end)))
    }

    pub(super) fn with_end<T>(&self, read: impl FnOnce(&LineEnd) -> T) -> T {
        let is_stale = |file: &Path| {
            modified(file)
                .zip(self.began)
                .is_some_and(|(at, began)| at + CLOCK_SLACK < began)
        };
        read(&LineEnd {
            output: &self.finished.output,
            start_cut: self.finished.start_cut,
            end_cut: self.finished.end_cut,
            status: self.finished.status,
            killed: self.finished.killed,
            is_stale: &is_stale,
        })
    }

    fn run(&self, index: usize) -> Result<Option<Check>> {
        let (workspace, step) = (self.workspace, &self.line.steps[index]);
        let Some((command, mut reading)) =
            steps::tests_of(workspace, step).zip(self.reading(index))
        else {
            return Ok(None);
        };
        if reading.outcome == Outcome::Passed {
            unrecorded::expect_pass(workspace);
        }
        if reading.outcome == Outcome::Failed
            && self.for_rules()?.follows_other_content(index)
            && !matches!(
                self.with_end(|end| self.line.status_of(index, end)),
                Status::Known(1..)
            )
        {
            reading.outcome = Outcome::Unknown(UnknownReason::WrittenAround);
            reading.failing.clear();
        }
        let check = with_what_it_lacked(
            as_read(command, reading, self.source),
            &self.finished.output,
        );
        self.with_content(index, check).map(Some)
    }

    fn with_content(&self, index: usize, check: Check) -> Result<Check> {
        let workspace = self.workspace;
        if workspace.location.is_none() {
            return Ok(check);
        }
        let line = self.for_rules()?;
        let mut after = workspace.snapshot()?.clone();
        if let Some(before) = workspace.own_of(&self.call.before)
            && line.ran_on_first_head(index)
        {
            after = snapshots::rebase(workspace, after, &before.head)?;
        }
        let (repo, head) = (workspace.repo()?, after.head.clone());
        let committed = |path: &_| repo.content(&head, path).ok();
        Ok(line.with_content(index, check, after, committed))
    }
}
