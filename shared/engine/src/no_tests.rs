//! Repos in which no run can pass: they have no tests, or none that we know how to run.

use sage_command::Files;
use sage_policy::{
    Basis, Cause, Content, Note, Outcome, Record, RepoPath, Scope, TestCommand, UnknownReason,
    Verdict, World,
};
use sage_runner::{Disk, has_inline_tests, is_test_file};

use crate::evidence::History;
use crate::view::View;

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

impl History {
    /// Lifts a block where there is nothing to run, and says so where no run could lift it.
    pub fn excuse(&self, view: &View, verdict: &mut Verdict) {
        if !verdict.blocks() || verdict.has_failure() {
            return;
        }
        let has_project = verdict.paths.iter().any(|path| path.project.is_some());
        let came_up_empty = self.came_up_empty();
        if has_project && came_up_empty.is_none() {
            return;
        }
        let was_just_run = |cause: &Cause| matches!(cause, Cause::Uncounted { reason, .. } if Some(*reason) == came_up_empty);
        match self.tests_in(view) {
            Tests::Runnable => {
                let is_empty = verdict.gaps.iter().any(|gap| was_just_run(&gap.cause));
                verdict.notes.extend(is_empty.then_some(Note::EmptySuite));
            }
            Tests::None if self.was_searched() => {
                verdict.gaps.clear();
                verdict.notes.push(Note::NothingToRun);
                let missing = verdict.paths.iter_mut();
                let missing = missing.filter(|path| path.basis == Basis::Missing);
                missing.for_each(|path| path.basis = Basis::NothingToRun);
            }
            Tests::None => {
                let search = || vec![TestCommand::recipe()];
                verdict
                    .gaps
                    .iter_mut()
                    .for_each(|gap| gap.commands = search());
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

    /// Whether `sage-verify` has ever found no tests here.
    fn was_searched(&self) -> bool {
        self.all().any(|entry| entry.record == Record::NothingToRun)
    }

    /// Why the latest full run executed no test, if it did not.
    fn came_up_empty(&self) -> Option<UnknownReason> {
        let others = self.was_searched().then(|| self.other_runs());
        let runs = self.runs().chain(others.into_iter().flatten());
        let full = runs.filter(|(_, run)| run.scope == Scope::Full);
        match full.max_by_key(|(at, _)| *at)?.1.outcome {
            Outcome::Unknown(reason @ (UnknownReason::NoTests | UnknownReason::AllSkipped)) => {
                Some(reason)
            }
            _ => None,
        }
    }

    pub fn tests_in(&self, view: &View) -> Tests {
        let workspace = view.workspace;
        let plan = sage_runner::plan(&workspace.root).with_tests(&workspace.config().test_commands);
        let suites = plan
            .recipes
            .iter()
            .filter(|recipe| !recipe.test.is_empty())
            .count();
        let has_runner = suites > 0
            || !workspace.config().test_commands.is_empty()
            || !view.projects_at(&RepoPath::root()).is_empty();
        // A template's `make test` is a runner, and yet there may be nothing for it to run.
        if has_runner && (suites > 1 || self.came_up_empty() != Some(UnknownReason::NoTests)) {
            return Tests::Runnable;
        }
        let (Ok(repo), Ok(now)) = (workspace.repo(), workspace.snapshot()) else {
            return Tests::None;
        };
        let committed = repo.files(&view.base).unwrap_or_default();
        let is_present = |path: &&RepoPath| now.changes.get(*path) != Some(&Content::Absent);
        let mut present = committed
            .iter()
            .chain(now.changes.keys())
            .filter(is_present);
        // Rust keeps tests in its source files. The unchanged ones were there for detection to see.
        let changed_rust = || {
            now.changes
                .keys()
                .filter(|path| path.extension() == Some("rs"))
        };
        let has_inline = |path: &RepoPath| {
            (Disk.read(&path.on_disk(&workspace.root))).is_some_and(|text| has_inline_tests(&text))
        };
        let had_inline = |path: &RepoPath| match view.base_content(path) {
            Content::Blob(id) => repo.text(&id).is_ok_and(|text| has_inline_tests(&text)),
            Content::Absent => false,
        };
        if present.any(is_test_file) || changed_rust().any(has_inline) {
            if has_runner {
                Tests::Runnable
            } else {
                Tests::NoRunner
            }
        } else if committed.iter().any(is_test_file) || changed_rust().any(had_inline) {
            Tests::Deleted
        } else {
            Tests::None
        }
    }
}
