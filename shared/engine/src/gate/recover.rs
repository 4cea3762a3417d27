//! Runs the recipe's tests in place of a block.

use std::time::Duration;

use sage_exec::{Observer, Tested};
use sage_policy::{Outcome, UnknownReason, Verdict};
use sage_project::Recipe;

use crate::{Recorder, Workspace, changed, hook};

/// Hosts give the gate ten minutes.
pub const IN_AGENT_HOOK: Duration = Duration::from_secs(540);
const WIND_DOWN: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Recovered {
    /// The end of a red run's output.
    pub failure_tail: Option<String>,
    /// A test command that could not be started.
    pub not_started: Option<String>,
}

/// Runs and records the tests of the projects that lack evidence.
pub fn run_tests(workspace: &Workspace, verdict: &Verdict, timeout: Duration) -> Recovered {
    let mut watcher = Watcher {
        recorder: Recorder::of(workspace.reopened(), &workspace.root),
        recovered: Recovered::default(),
    };
    let mut options = watcher.recorder.options();
    let plan = changed::whole_for(workspace, verdict);
    if plan.recipes.is_empty() {
        watcher.recorder.found_no_tests();
        return watcher.recovered;
    }
    let recipes = u32::try_from(plan.recipes.len()).unwrap_or(u32::MAX);
    (options.timeout, options.extra_tests) = (timeout / recipes, Vec::new());
    hook::extend_deadline(timeout + WIND_DOWN);
    sage_exec::run_tests(&plan, &options, &mut watcher);
    watcher.recovered
}

struct Watcher {
    recorder: Recorder,
    recovered: Recovered,
}

impl Observer for Watcher {
    fn tests_starting(&mut self, recipe: &Recipe) {
        self.recorder.tests_starting(recipe);
    }

    fn tests_finished(&mut self, recipe: &Recipe, tested: &Tested) {
        self.recorder.tests_finished(recipe, tested);
        match tested.reading.outcome {
            Outcome::Failed => self.recovered.failure_tail = Some(tested.tail.clone()),
            Outcome::Unknown(UnknownReason::NeverStarted) => {
                self.recovered.not_started = Some(tested.command.clone());
            }
            _ => {}
        }
    }
}
