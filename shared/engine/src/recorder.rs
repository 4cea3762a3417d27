//! Records the runs that `sage-verify` makes itself. A fault here never changes their outcome.

use std::path::{Path, PathBuf};

use sage_exec::{Observer, Relayed, RunOptions, StepEnd, StepResult, Tested};
use sage_host::Finished;
use sage_policy::{
    Check, CheckCommand, CheckKind, Millis, Outcome, Record, RepoPath, SessionId, Snapshot, Source,
    Tests,
};
use sage_project::{Phase, Plan, Recipe};
use sage_state::{Call, now};
use sage_tools::{Action, CommandKind, Line};

use crate::facts::Gathered;
use crate::track::{Ended, as_read, call, others_writes, with_what_it_lacked};
use crate::{Result, Workspace, changed, lines, required, snapshots, steps};

/// Records a recipe's test phases for the calling session.
pub struct Recorder {
    workspace: Workspace,
    /// The root of the plan, which recipes' directories start from.
    root: PathBuf,
    before: Option<(Millis, Snapshot)>,
}

impl Recorder {
    pub fn new(root: &Path) -> Self {
        Self::of(Workspace::at(root, sage_host::session_from_env()), root)
    }

    pub(crate) fn of(workspace: Workspace, root: &Path) -> Self {
        Self {
            workspace,
            root: root.to_owned(),
            before: None,
        }
    }

    /// The options that the config and git call for.
    pub fn options(&self) -> RunOptions {
        let repo_variables = sage_git::REPO_VARIABLES.iter();
        RunOptions {
            clear_env: repo_variables.map(|name| (*name).to_owned()).collect(),
            extra_tests: self.workspace.config().test_commands.clone(),
            ..RunOptions::default()
        }
    }

    /// The plan for what a commit or a push of this work tree would lack. `None` if nothing.
    pub fn plan_for_changes(&self) -> Result<Option<Plan>> {
        changed::plan(&self.workspace)
    }

    /// Why a commit of all the work tree's changes would be blocked now, if it would.
    pub fn still_missing(&self) -> Option<String> {
        let workspace = Some(self.workspace.reopened()).filter(Workspace::is_on)?;
        let verdict = changed::verdict(&workspace).ok()?;
        verdict.blocks().then(|| verdict.reason())
    }

    /// Notes that there is nothing to run, if that holds of the whole repo, and says what follows.
    pub fn found_no_tests(&self) -> Option<String> {
        let workspace = &Some(self.workspace.reopened()).filter(Workspace::is_on)?;
        let note = match Gathered::of(workspace).ok()?.ask(sage_policy::tests_in) {
            Tests::Runnable | Tests::Unreadable => return None,
            Tests::None => {
                workspace.record(None, Record::NothingToRun).ok()?;
                return Some("this repo has no tests, so commits now pass with a note".to_owned());
            }
            tests => sage_policy::Note::NoRunner {
                deleted: tests == Tests::Deleted,
            },
        };
        Some(note.to_string())
    }

    fn record_boot(&self, step: &StepResult) -> Result<()> {
        let outcome = match step.ending {
            StepEnd::Passed => Outcome::Passed,
            // These say nothing of the code.
            StepEnd::Interrupted | StepEnd::PortTaken(_) | StepEnd::NotStopped(_) => return Ok(()),
            _ => Outcome::Failed,
        };
        let workspace = self.workspace.reopened();
        let dir = workspace.path(&step.dir.on_disk(&self.root));
        let command = CheckCommand::new(CheckKind::Boot, &step.command, dir.unwrap_or_default());
        let boot = Check {
            snapshot: Some(workspace.snapshot()?.clone()),
            ..command.ended(outcome, Source::Observed)
        };
        workspace.record(None, Record::Check(boot)).map(drop)
    }

    fn record(&mut self, recipe: &Recipe, tested: &Tested) -> Result<()> {
        let (workspace, recipe_dir) = (self.workspace.reopened(), &recipe.dir.on_disk(&self.root));
        let kind = match recipe.kind == changed::CHECK
            && workspace.config().checks.contains(&tested.command)
        {
            true => CheckKind::Lint,
            false => CheckKind::Test,
        };
        let dir = workspace.path(recipe_dir).unwrap_or_default();
        let mut command = CheckCommand::new(kind, &tested.command, dir);
        command.reach = steps::reach(&workspace, &tested.places);
        let run = as_read(command, tested.reading.clone(), Source::Observed);
        let mut run = with_what_it_lacked(run, &tested.tail);
        if let Some((began, before)) = self.before.take() {
            let changes = snapshots::changes_since(&workspace, &before)?;
            let others = others_writes(&workspace, None, began);
            let by_others = |path: &&RepoPath| others.iter().any(|write| write.includes(path));
            run.untested = changes.keys().filter(by_others).cloned().collect();
            run.snapshot = Some(workspace.snapshot()?.clone());
        }
        workspace.record(None, Record::Check(run)).map(drop)
    }
}

impl Observer for Recorder {
    fn step_finished(&mut self, step: &StepResult) {
        if step.phase == Phase::Start && self.workspace.is_on() {
            let _ = self.record_boot(step);
        }
    }

    fn tests_starting(&mut self, _: &Recipe) {
        let workspace = self.workspace.reopened();
        let before = workspace.is_on().then(|| workspace.snapshot().ok());
        self.before = before.flatten().map(|before| (now(), before.clone()));
    }

    fn tests_finished(&mut self, recipe: &Recipe, tested: &Tested) {
        if self.workspace.is_on() {
            let _ = self.record(recipe, tested);
        }
    }
}

/// A command under `sage-verify run`, or under the recorder of an observed run.
pub struct WrappedRun {
    pub(crate) workspace: Workspace,
    pub(crate) call: Call,
    line: Line,
}

impl WrappedRun {
    /// Notes the content before the command starts. `None` where nothing is being recorded.
    pub fn begin(command: &str) -> Option<Self> {
        Self::begin_in(sage_host::session_from_env(), command)
    }

    pub(crate) fn begin_in(session: Option<SessionId>, command: &str) -> Option<Self> {
        let dir = crate::workspace::resolve(&std::env::current_dir().ok()?);
        let workspace = Some(Workspace::at(&dir, session)).filter(Workspace::is_on)?;
        let line = lines::read(&workspace, command, &dir).ok()?;
        let tests = has_checks(&workspace, &line);
        let before = tests.then(|| workspace.snapshot().ok()).flatten();
        let before = before.map(|before| (workspace.root.clone(), before.clone()));
        let call = Call {
            before: before.into_iter().collect(),
            ..call::new(&workspace, None, command, &dir)
        };
        Some(Self {
            workspace,
            call,
            line,
        })
    }

    /// Records the command's runs, and returns why any did not count.
    pub fn end(self, ended: &Relayed) -> Vec<String> {
        self.end_as(None, ended)
    }

    pub(crate) fn end_as(self, key: Option<&str>, ended: &Relayed) -> Vec<String> {
        let finished = Finished {
            status: Some(ended.exit_code),
            killed: ended.killed,
            output: ended.output.clone(),
            start_cut: ended.is_cut,
            end_cut: false,
        };
        let workspace = self.workspace.reopened();
        let ended = Ended {
            source: Source::Observed,
            key,
            ..Ended::new(&workspace, &self.call, &self.line, &finished)
        };
        if !has_checks(&self.workspace, &self.line) && ended.with_shown_run().is_none() {
            let why = self.line.steps.iter().find_map(|step| match &step.kind {
                CommandKind::Tool(Action::NoTest(why)) => Some(why.as_str()),
                _ => None,
            });
            let why = why.unwrap_or("it is not a known test command");
            return vec![format!("sage-verify: no test run was recorded: {why}")];
        }
        let failed = |error| vec![format!("sage-verify: the run was not recorded: {error}")];
        ended.record_runs().unwrap_or_else(failed)
    }
}

fn has_checks(workspace: &Workspace, line: &Line) -> bool {
    line.steps.iter().any(sage_tools::Step::is_test)
        || !required::checks_in(workspace, &line.steps).is_empty()
}
