//! Records the runs that `sage-verify` makes itself. A fault here never changes their outcome.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use sage_command::{Action, Does, Line};
use sage_host::Finished;
use sage_policy::{Call, Check, Millis, Record, RepoPath, Scope, Snapshot};
use sage_runner::{Observer, Options, Recipe, Tested};
use sage_state::now;

use crate::no_tests::Tests;
use crate::track::{Ended, others_writes, take_reading};
use crate::view::View;
use crate::{Result, Workspace};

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
    pub fn options(&self) -> Options {
        let repo_variables = sage_git::REPO_VARIABLES.iter();
        Options {
            clear_env: repo_variables.map(|name| (*name).to_owned()).collect(),
            extra_tests: self.workspace.config().test_commands.clone(),
            ..Options::default()
        }
    }

    /// Notes that there is nothing to run, if that holds of the whole repo, and says what follows.
    pub fn found_no_tests(&self) -> Option<String> {
        let workspace = &Some(self.workspace.reopened()).filter(Workspace::is_on)?;
        let note = match workspace
            .history()
            .ok()?
            .tests_in(&View::of(workspace).ok()?)
        {
            Tests::Runnable => return None,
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

    fn record(&mut self, recipe_dir: &Path, tested: &Tested) -> Result<()> {
        let workspace = self.workspace.reopened();
        let mut run = Check {
            kind: sage_policy::CheckKind::Test,
            source: sage_policy::Source::Observed,
            command: tested.command.clone(),
            dir: workspace.path(recipe_dir).unwrap_or_default(),
            reach: workspace.reach_of(&tested.places),
            scope: Scope::Full,
            outcome: tested.reading.outcome,
            counts: None,
            failing: Vec::new(),
            snapshot: None,
            untested: BTreeSet::new(),
        };
        take_reading(&mut run, tested.reading.clone());
        if let Some((began, before)) = self.before.take() {
            let changes = workspace.changes_since(&before)?;
            let others = others_writes(&workspace, "", began);
            let by_others = |path: &&RepoPath| others.iter().any(|write| write.includes(path));
            run.untested = changes.keys().filter(by_others).cloned().collect();
            run.snapshot = Some((*workspace.snapshot()?).clone());
        }
        workspace.record(None, Record::Check(run)).map(drop)
    }
}

impl Observer for Recorder {
    fn tests_starting(&mut self, _: &Recipe) {
        let workspace = self.workspace.reopened();
        let before = workspace
            .is_on()
            .then(|| workspace.snapshot().ok())
            .flatten();
        self.before = before.map(|before| (now(), (*before).clone()));
    }

    fn tests_finished(&mut self, recipe: &Recipe, tested: &Tested) {
        if self.workspace.is_on() {
            let _ = self.record(&recipe.dir.on_disk(&self.root), tested);
        }
    }
}

/// A command under `sage-verify run`.
pub struct WrappedRun {
    workspace: Workspace,
    call: Call,
    line: Line,
}

impl WrappedRun {
    /// Notes the content before the command starts. `None` where nothing is being recorded.
    pub fn begin(command: &str, dir: &Path) -> Option<Self> {
        let dir = crate::workspace::resolve(&std::path::absolute(dir).ok()?);
        let workspace =
            Some(Workspace::at(&dir, sage_host::session_from_env())).filter(Workspace::is_on)?;
        let line = workspace.read_line(command, &dir).ok()?;
        let tests = line.steps.iter().any(sage_command::Step::is_test);
        let before = tests.then(|| workspace.snapshot().ok()).flatten();
        let before = before.map(|before| (workspace.root.clone(), (*before).clone()));
        let call = Call {
            id: String::new(),
            session: workspace.session_id(),
            at: now(),
            command: command.to_owned(),
            dir,
            before: before.into_iter().collect(),
            reflogs: Vec::new(),
            background: None,
        };
        Some(Self {
            workspace,
            call,
            line,
        })
    }

    /// Records the command's runs, and returns why any did not count.
    pub fn end(self, finished: &Finished) -> Vec<String> {
        if !self.line.steps.iter().any(sage_command::Step::is_test) {
            let why = self.line.steps.iter().find_map(|step| match &step.does {
                Does::Tool(Action::NoTest(why)) => Some(why.as_str()),
                _ => None,
            });
            let why = why.unwrap_or("it is not a known test command");
            return vec![format!("sage-verify: no test run was recorded: {why}")];
        }
        let ended = Ended {
            workspace: &self.workspace.reopened(),
            call: &self.call,
            key: None,
            line: &self.line,
            finished,
        };
        let failed = |error| vec![format!("sage-verify: the run was not recorded: {error}")];
        ended.record_runs().unwrap_or_else(failed)
    }
}
