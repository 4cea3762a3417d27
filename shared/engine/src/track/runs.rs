//! The runs of a finished line.

use std::collections::BTreeSet;

use sage_command::{Action, Does, Step};
use sage_output::Reading;
use sage_policy::text::shell_word;
use sage_policy::{Check, Outcome, Record, RepoPath, Scope, Snapshot, UnknownReason};

use super::advice::{self, did_not_count};
use super::outcome;
use super::tested::Ended;
use crate::{Result, Workspace};

/// A run of `step` that passed on `snapshot`, or `None` if it tests nothing in this work tree.
pub fn passed_run(workspace: &Workspace, step: &Step, snapshot: Option<Snapshot>) -> Option<Check> {
    let reach = Some(workspace.reach(step)).filter(|reach| !reach.is_empty())?;
    let dir = step.call.dir.as_deref().unwrap_or(&workspace.root);
    let (dir, command) = match workspace.path(dir) {
        Some(dir) => (dir, step.typed.clone()),
        None => {
            let outside = shell_word(&dir.to_string_lossy());
            (
                RepoPath::root(),
                format!("(cd {outside} && {})", step.typed),
            )
        }
    };
    Some(Check {
        kind: sage_policy::CheckKind::Test,
        source: sage_policy::Source::Output,
        command,
        dir,
        reach,
        scope: match &step.does {
            Does::Tool(Action::Test(test)) => test.scope,
            _ => Scope::Full,
        },
        outcome: Outcome::Passed,
        counts: None,
        failing: Vec::new(),
        snapshot,
        untested: BTreeSet::new(),
    })
}

pub fn take_reading(run: &mut Check, reading: Reading) {
    (run.outcome, run.counts, run.failing) = (reading.outcome, reading.counts, reading.failing);
    if reading.stopped_early {
        run.scope = Scope::Targeted;
    }
}

impl Ended<'_> {
    /// Records the line's runs, and returns why any of them did not count.
    pub fn record_runs(&self) -> Result<Vec<String>> {
        let (mut runs, mut told) = (Vec::new(), Vec::new());
        for (index, step) in self.line.steps.iter().enumerate() {
            match &step.does {
                Does::Tool(Action::Test(_)) if step.manner.recorded => {}
                Does::Tool(Action::Test(test)) if test.places.is_empty() => {
                    let why = "its directory is known only when the line runs";
                    told.push(did_not_count(step, why, "name the directory itself"));
                }
                Does::Tool(Action::Test(_)) => runs.extend(self.run(index)?.map(|r| (index, r))),
                Does::Tool(Action::NoTest(why))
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
        for (index, run) in runs {
            let advice = match run.outcome {
                Outcome::Unknown(reason) if !is_red => Some(advice::for_doubt(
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
        told.dedup();
        Ok(told)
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

    fn run(&self, index: usize) -> Result<Option<Check>> {
        let step = &self.line.steps[index];
        let (Does::Tool(Action::Test(test)), Some(mut run)) =
            (&step.does, passed_run(self.workspace, step, None))
        else {
            return Ok(None);
        };
        let reading = outcome::read(self.line, index, test, self.finished, self.call.at);
        take_reading(&mut run, reading);
        if run.outcome == Outcome::Failed && self.may_be_anothers_failure(index) {
            (run.outcome, run.failing) =
                (Outcome::Unknown(UnknownReason::WrittenAround), Vec::new());
        }
        if self.workspace.location.is_some() {
            self.find_tested(index, &mut run)?;
        }
        Ok(Some(run))
    }

    /// Whether the line ran tests before too, on content that it then changed, and nothing but the
    /// output tells the two runs apart.
    fn may_be_anothers_failure(&self, index: usize) -> bool {
        let steps = &self.line.steps;
        let mut since_a_run = steps[..index].iter().skip_while(|step| !step.is_test());
        let writes = |step: &Step| {
            self.workspace
                .effect(step)
                .is_some_and(|effect| effect.known)
        };
        !outcome::failed_by_status(&steps[index], self.finished) && since_a_run.any(writes)
    }
}
