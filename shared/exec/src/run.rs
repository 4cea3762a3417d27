//! Runs a plan, phase by phase.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use sage_policy::text::quoted;
use sage_policy::{Outcome, RepoPath, UnknownReason};
use sage_project::{Phase, Plan, Recipe, work_tree};
use sage_tools::output::Reading;

use crate::environment::{self, Artifacts};
use crate::git_hook::SavedHook;
use crate::process::{self, Interrupts, OutputBuffer, Pace, system};
use crate::{Conclusion, RunReport, Skipped, StepEnd, StepResult, Tested};
use crate::{boot, left_out, tested};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunOptions {
    /// The phases that were named, if any were. Otherwise all are run.
    pub phases: Option<Vec<Phase>>,
    pub skip_start: bool,
    /// Takes the place of each recipe's port.
    pub port: Option<u16>,
    /// For each phase of each recipe.
    pub timeout: Duration,
    /// For a server to answer.
    pub ready_timeout: Duration,
    /// Variables that the commands must not see.
    pub clear_env: Vec<String>,
    /// Commands that count as a full run: see [`Plan::with_tests`].
    pub extra_tests: Vec<String>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            phases: None,
            skip_start: false,
            port: None,
            timeout: Duration::from_secs(1800),
            ready_timeout: Duration::from_secs(60),
            clear_env: Vec::new(),
            extra_tests: Vec::new(),
        }
    }
}

impl RunOptions {
    pub fn asks_for(&self, phase: Phase) -> bool {
        self.phases.as_ref().is_none_or(|it| it.contains(&phase))
            && !(phase == Phase::Start && self.skip_start)
    }

    /// Whether this phase of this recipe is to be run.
    pub fn includes(&self, recipe: &Recipe, phase: Phase) -> bool {
        let needs_naming = phase == Phase::Start && recipe.start_on_request;
        self.asks_for(phase)
            && !recipe.commands(phase).is_empty()
            && (!needs_naming || self.phases.is_some())
    }

    /// The plan as it will be run, with the extra tests and the port.
    pub fn applied_to(&self, plan: &Plan) -> Plan {
        let mut plan = plan.with_tests(&self.extra_tests);
        if let Some(port) = self.port {
            plan.recipes.iter_mut().for_each(|it| it.move_to_port(port));
        }
        plan
    }
}

/// Follows a run while it happens.
#[allow(unused_variables)]
pub trait Observer {
    fn step_starting(&mut self, recipe: &Recipe, phase: Phase, command: &str) {}
    /// Called again and again while a command runs. `tail` gives its latest output.
    fn step_running(&mut self, tail: &dyn Fn() -> String) {}
    fn step_finished(&mut self, step: &StepResult) {}
    fn step_skipped(&mut self, skipped: &Skipped) {}
    fn tests_starting(&mut self, recipe: &Recipe) {}
    fn tests_finished(&mut self, recipe: &Recipe, tested: &Tested) {}
}

/// Runs each phase for every recipe. A failure ends its own recipe, and those that build on it.
pub fn run(plan: &Plan, options: &RunOptions, observers: &mut [&mut dyn Observer]) -> RunReport {
    let any_phase: &RunPhase = &|runner, recipe, phase| match phase {
        Phase::Start => boot::boot(runner, recipe),
        Phase::Test => runner.test(recipe),
        _ => runner.prepare(recipe, phase),
    };
    run_phases(plan, options, observers, any_phase)
}

/// Runs the test phase alone. It reaches no HTTP code, so the hooks do not link any.
pub fn run_tests(plan: &Plan, options: &RunOptions, observer: &mut dyn Observer) -> RunReport {
    let options = RunOptions {
        phases: Some(vec![Phase::Test]),
        ..options.clone()
    };
    run_phases(plan, &options, &mut [observer], &|runner, recipe, _| {
        runner.test(recipe)
    })
}

/// Runs one phase of one recipe, and tells whether the recipe may go on.
type RunPhase = dyn Fn(&mut Executor, &Recipe, Phase) -> bool;

fn run_phases(
    plan: &Plan,
    options: &RunOptions,
    observers: &mut [&mut dyn Observer],
    run_phase: &RunPhase,
) -> RunReport {
    let plan = &options.applied_to(plan);
    let artifacts = |recipe: &Recipe| Artifacts::before(&recipe.dir.on_disk(&plan.root));
    let mut runner = Executor {
        plan,
        options,
        observers: observers.iter_mut().map(|it| &mut **it as _).collect(),
        interrupts: Interrupts::catch(),
        artifacts: plan.recipes.iter().map(artifacts).collect(),
        steps: Vec::new(),
        skipped: Vec::new(),
        notes: Vec::new(),
        found_empty_suite: false,
    };
    let mut ended = vec![false; plan.recipes.len()];
    for phase in Phase::ALL {
        for (at, recipe) in plan.recipes.iter().enumerate() {
            if ended[at]
                || !options.includes(recipe, phase)
                || runner.interrupts.came()
                || run_phase(&mut runner, recipe, phase)
            {
                continue;
            }
            if phase == Phase::Bootstrap {
                runner.artifacts[at].drop_new_venv();
            }
            for (other, ended) in plan.recipes.iter().zip(&mut ended) {
                let builds_on_it = phase < Phase::Test
                    && other.dir.is_in(&recipe.dir)
                    && other.bootstrap.is_empty()
                    && other.build.is_empty();
                *ended |= std::ptr::eq(other, recipe) || builds_on_it;
            }
        }
    }
    runner.report()
}

pub(crate) struct Executor<'a> {
    plan: &'a Plan,
    pub options: &'a RunOptions,
    observers: Vec<&'a mut dyn Observer>,
    interrupts: Interrupts,
    /// One for each recipe.
    artifacts: Vec<Artifacts>,
    steps: Vec<StepResult>,
    skipped: Vec<Skipped>,
    notes: Vec<String>,
    found_empty_suite: bool,
}

impl Executor<'_> {
    /// Runs the commands of a bootstrap or a build.
    fn prepare(&mut self, recipe: &Recipe, phase: Phase) -> bool {
        let pace = Pace::start();
        recipe.commands(phase).iter().all(|line| {
            if self.skips(recipe, phase, line) {
                return true;
            }
            let hook = SavedHook::in_force(left_out::top(self.plan));
            let (step, _) = self.execute(recipe, phase, line, &pace);
            let lost = hook.and_then(|hook| hook.restore());
            (self.notes).extend(lost.map(|what| format!("{}: {what}", quoted(line))));
            self.finish(step)
        })
    }

    /// Tells whether a command is left out, and notes why.
    pub fn skips(&mut self, recipe: &Recipe, phase: Phase, command: &str) -> bool {
        let Some(reason) = left_out::reason(self.plan, recipe, phase, command) else {
            return false;
        };
        let skipped = Skipped {
            dir: recipe.dir.clone(),
            phase,
            command: command.to_owned(),
            reason,
        };
        self.notify(|it| it.step_skipped(&skipped));
        self.skipped.push(skipped);
        true
    }

    fn test(&mut self, recipe: &Recipe) -> bool {
        if (recipe.test.iter()).any(|line| self.skips(recipe, Phase::Test, line)) {
            self.found_empty_suite = true;
            return true;
        }
        self.notify(|it| it.tests_starting(recipe));
        let pace = Pace::start();
        let (mut command, mut tail) = (recipe.test.join(" && "), String::new());
        let mut reading: Option<Reading> = None;
        let goes_on = recipe.test.iter().all(|line| {
            let (mut step, output) = self.execute(recipe, Phase::Test, line, &pace);
            let mut read = match (step.exit_code, output) {
                (Some(code), Some(output)) => {
                    let read = tested::read(line, &recipe.dir, &self.plan.root, code, &output);
                    step.ending = tested::ending(&read, code);
                    read
                }
                (None, Some(_)) => tested::unknown(UnknownReason::Interrupted),
                (_, None) => tested::unknown(UnknownReason::NeverStarted),
            };
            step.counts = read.counts;
            tail.clone_from(&step.tail);
            if step.ending.is_failure() {
                command.clone_from(line);
                // The commands after it never run, so these failures may not be all that there are.
                read.stopped_early |= recipe.test.last() != Some(line);
            }
            reading = Some(match reading.take() {
                Some(so_far) => tested::join(so_far, read),
                None => read,
            });
            self.finish(step)
        });
        let reading = reading.unwrap_or(tested::unknown(UnknownReason::NoTests));
        self.found_empty_suite |= goes_on && reading.outcome != Outcome::Passed;
        let places = self.plan.places(recipe);
        let tested = Tested {
            command,
            reading,
            tail,
            places,
        };
        self.notify(|it| it.tests_finished(recipe, &tested));
        goes_on
    }

    /// Runs a command to its end, or until the phase that began at `pace` is out of time.
    fn execute(
        &mut self,
        recipe: &Recipe,
        phase: Phase,
        line: &str,
        pace: &Pace,
    ) -> (StepResult, Option<OutputBuffer>) {
        let mut step = self.begin(recipe, phase, line);
        let timeout = self.options.timeout;
        let command = self.command(recipe, line);
        let output = self.watch(&mut step, command, |exit_code| match exit_code {
            Some(0) => Some(StepEnd::Passed),
            Some(code) => Some(StepEnd::Failed(code)),
            None => (pace.elapsed() > timeout).then_some(StepEnd::TimedOut(timeout)),
        });
        (step, output)
    }

    fn notify(&mut self, tell: impl Fn(&mut dyn Observer)) {
        self.observers.iter_mut().for_each(|it| tell(*it));
    }

    pub fn command(&self, recipe: &Recipe, line: &str) -> Command {
        let (dir, top) = (
            recipe.dir.on_disk(&self.plan.root),
            left_out::top(self.plan),
        );
        environment::command(line, &dir, top, &self.options.clear_env)
    }

    pub fn begin(&mut self, recipe: &Recipe, phase: Phase, line: &str) -> StepResult {
        self.notify(|it| it.step_starting(recipe, phase, line));
        StepResult {
            recipe: recipe.name.clone(),
            dir: recipe.dir.clone(),
            phase,
            command: line.to_owned(),
            ending: StepEnd::Interrupted,
            exit_code: None,
            duration: Duration::ZERO,
            counts: None,
            tail: String::new(),
            readiness: None,
        }
    }

    /// Starts a command, and asks `judge` with its exit code until that has an ending for the step.
    /// Then it tears the command down. There is no output if it could not be started.
    pub fn watch(
        &mut self,
        step: &mut StepResult,
        command: Command,
        mut judge: impl FnMut(Option<i32>) -> Option<StepEnd>,
    ) -> Option<OutputBuffer> {
        let pace = Pace::start();
        let has_dir = command.get_current_dir().is_some_and(Path::is_dir);
        let output = OutputBuffer::default();
        let (mut tree, reader) = match process::start(command, &output) {
            Ok(started) => started,
            Err(error) => {
                step.ending = StepEnd::CannotStart(match has_dir {
                    true => error.to_string(),
                    false => format!("there is no directory {}", step.dir),
                });
                return None;
            }
        };
        step.ending = loop {
            if self.interrupts.came() {
                break StepEnd::Interrupted;
            }
            step.exit_code = tree.status().map(system::exit_code);
            if let Some(ending) = judge(step.exit_code) {
                break ending;
            }
            self.notify(|it| it.step_running(&|| output.tail()));
            pace.pause();
        };
        step.duration = pace.elapsed();
        drop(tree);
        reader.finish();
        step.tail = output.tail();
        Some(output)
    }

    /// Tells whether the step's recipe may go on.
    pub fn finish(&mut self, step: StepResult) -> bool {
        let recipes = self.plan.recipes.iter().zip(&self.artifacts);
        recipes
            .filter(|(recipe, _)| recipe.dir.is_in(&step.dir))
            .for_each(|(_, artifacts)| artifacts.hide());
        self.notify(|it| it.step_finished(&step));
        let goes_on = !step.ending.is_failure();
        self.steps.push(step);
        goes_on
    }

    fn report(self) -> RunReport {
        let proves =
            |step: &StepResult| step.phase >= Phase::Test || !self.options.asks_for(Phase::Test);
        let conclusion = if self.interrupts.came() {
            Conclusion::Interrupted
        } else if self.steps.iter().any(|step| step.ending.is_failure()) {
            Conclusion::Failed
        } else if self.found_empty_suite || !self.steps.iter().any(proves) {
            Conclusion::NothingToVerify
        } else {
            Conclusion::Passed
        };
        let is_left_out = |phase: &Phase| {
            let has_it = |recipe: &Recipe| !recipe.commands(*phase).is_empty();
            !self.options.asks_for(*phase) && self.plan.recipes.iter().any(has_it)
        };
        let left_out = Phase::ALL.into_iter().filter(is_left_out).collect();
        let root = &self.plan.root;
        let part = work_tree(root).and_then(|top| RepoPath::within(top, root));
        RunReport {
            part: part.filter(|part| !part.is_root()),
            steps: self.steps,
            skipped: self.skipped,
            notes: self.notes,
            left_out,
            conclusion,
        }
    }
}
