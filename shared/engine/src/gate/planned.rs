//! One commit of a line that has yet to run, and what it will record.

use std::path::Path;

use sage_policy::{Commit, CommitLine, Diff, Millis, Planned, Snapshot, Subject, Targets, Verdict};
use sage_staging::{Adds, Pathspecs, Staging, Takes};
use sage_tools::{Action, CommandKind, Line, Step};

use crate::facts::Gathered;
use crate::{Result, Workspace, hook, steps};

/// The two hooks answer one event within this time of each other.
const SAME_EVENT: Millis = 5000;

pub struct PlannedCommit<'a> {
    workspace: &'a Workspace,
    /// The line, up to and with the commit.
    steps: &'a [Step],
    for_rules: Vec<sage_policy::StepFacts>,
}

/// The directory of each commit of a line, with the commit's place in it.
pub fn commits<'l>(line: &'l Line, start: &'l Path) -> impl Iterator<Item = (usize, &'l Path)> {
    let commits = line.steps.iter().enumerate();
    let commits = commits.filter(|(_, step)| step.is_commit());
    commits.filter_map(move |(index, step)| {
        // A repo that the line has yet to make is not the one around it.
        let makes_repo = |step: &Step| {
            let word = |word: &sage_tools::Word| matches!(word.text.as_str(), "init" | "clone");
            step.call.program() == "git" && step.call.args().iter().take(3).any(word)
        };
        let is_new = line.steps[..index].iter().any(makes_repo)
            && step.dir().is_none_or(|dir| !dir.join(".git").exists());
        (!is_new).then(|| (index, step.dir().unwrap_or(start)))
    })
}

/// The ignore rules that a redirection adds, where the line tells what `printer` prints.
fn rules_added(wrote: &Staging, printer: &Step) -> Option<Staging> {
    let Staging::Wrote(paths) = wrote else {
        return None;
    };
    let file = paths.iter().find(|path| path.name() == ".gitignore")?;
    Some(Staging::Ignored {
        dir: file.parent()?,
        rules: printer.prints()?,
    })
}

impl<'a> PlannedCommit<'a> {
    pub fn new(workspace: &'a Workspace, line: &'a Line, index: usize) -> Self {
        let steps = &line.steps[..=index];
        Self {
            workspace,
            steps,
            for_rules: steps::for_rules(workspace, steps),
        }
    }

    pub fn line(&self) -> CommitLine<'_> {
        CommitLine::at(&self.for_rules, self.steps.len() - 1)
    }

    /// What the commit will record, against HEAD.
    pub fn changes(&self) -> Result<Diff> {
        Ok(self
            .workspace
            .repo()?
            .predict(&self.stagings(self.steps.iter()))?)
    }

    /// It writes nothing.
    pub fn verdict(&self) -> Result<Verdict> {
        let (workspace, stagings) = (self.workspace, self.stagings(self.steps.iter()));
        let changes = match workspace.location {
            Some(_) => Some(self.changes()?),
            None => None,
        };
        let mut facts = Gathered::of(workspace)?;
        facts.view.sees_work_tree = !stagings.iter().any(|s| s.edits_tree() || s.adds_ignored());
        facts.judge(&Subject::Commit(Commit::Planned(Planned {
            line: self.line(),
            changes: changes.as_ref(),
            content_at: &|index| facts.view.or_fail(self.work_tree_at(index)),
            // It notes a call as the gate is asked about it, and a blocked call never ends.
            tracker_saw_a_call: &|since| {
                let calls = workspace
                    .ledger
                    .calls(&workspace.session_id())
                    .unwrap_or_default();
                calls.iter().any(|call| call.at + SAME_EVENT > since)
            },
            tried_at: (!workspace.read_only).then(hook::started),
        })))
    }

    fn stagings<'s>(&self, steps: impl Iterator<Item = &'s Step>) -> Vec<Staging> {
        let (mut steps, mut stagings) = (steps.peekable(), Vec::new());
        while let Some(step) = steps.next() {
            let staging = self.staging(step);
            let printer = steps.peek().filter(|_| step.is_redirection());
            let ignored = staging
                .as_ref()
                .zip(printer)
                .and_then(|(wrote, by)| rules_added(wrote, by));
            stagings.extend(staging.into_iter().chain(ignored));
        }
        stagings
    }

    fn staging(&self, step: &Step) -> Option<Staging> {
        let workspace = self.workspace;
        match &step.kind {
            CommandKind::Git(git)
                if git.dir.as_deref().is_some_and(|dir| !workspace.holds(dir)) =>
            {
                None
            }
            CommandKind::Git(git) if git.action.staging().is_some() => {
                git.action.staging().cloned()
            }
            CommandKind::Tool(Action::Remove(paths)) => {
                Some(Staging::Removed(workspace.paths(paths)))
            }
            _ => match steps::effect(workspace, step)?.targets {
                Targets::Paths(paths) => Some(Staging::Wrote(paths)),
                Targets::Anything => None,
            },
        }
    }

    /// The work tree as the step at `index` will find it.
    pub fn work_tree_at(&self, index: usize) -> Result<Snapshot> {
        let mut stagings = self.stagings(self.steps[..index].iter());
        if !stagings.iter().any(Staging::edits_tree) {
            return Ok(self.workspace.snapshot()?.clone());
        }
        stagings.push(Staging::Add {
            paths: Pathspecs::everything(),
            adds: Adds::ALL,
        });
        stagings.push(Staging::Commit {
            takes: Takes::Index,
            amend: false,
        });
        let repo = self.workspace.repo()?;
        Ok(Snapshot::after(repo.head()?, &repo.predict(&stagings)?))
    }
}
