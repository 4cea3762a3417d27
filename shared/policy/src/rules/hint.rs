//! Which commands a verdict advises.

use super::evidence::Evidence;
use crate::text::MASK;
use crate::{
    Check, Outcome, Project, RepoFacts, RepoPath, Scope, TestCommand, UnknownReason, Verdict,
};

/// A full run that has worked here is the surest advice, and after it the plan's own command.
///
/// `red` is the failure that stands in the way, if one does.
pub(super) fn commands(
    repo: &dyn RepoFacts,
    project: Option<&Project>,
    red: Option<&Check>,
    evidence: &Evidence,
) -> Vec<TestCommand> {
    // What worked once may have been renamed since, or may have needed another session's set-up.
    let still_works = |run: &Check| {
        let same = evidence
            .own
            .iter()
            .filter(|it| it.dir == run.dir && it.command == run.command);
        same.clone().next_back().is_none_or(|last| {
            last.outcome != Outcome::Unknown(UnknownReason::NeverStarted)
                && same.clone().any(|it| worked(it))
        })
    };
    let mut runs = red.into_iter().chain(evidence.all.iter().rev().copied());
    match runs.find(|run| {
        worked(run) && is_repeatable(run) && repo.covers(run, project) && still_works(run)
    }) {
        Some(run) => vec![repo.in_environment(TestCommand {
            dir: run.dir.clone(),
            command: run.command.clone(),
        })],
        None => repo.test_commands(project),
    }
}

/// A red run that never reached a test may be of the wrong interpreter, or lack a feature.
fn worked(run: &Check) -> bool {
    let some_passed = run.counts.is_some_and(|counts| counts.passed > 0);
    let reached_its_tests = some_passed || (!run.failing.is_empty() && run.lacked.is_none());
    run.outcome == Outcome::Passed || run.outcome == Outcome::Failed && reached_its_tests
}

/// A secret is masked in the record, and a variable's value is not in it.
fn is_repeatable(run: &Check) -> bool {
    run.scope == Scope::Full && !run.command.contains('$') && !run.command.contains(MASK)
}

impl Verdict {
    /// The commands whose passing would close the gaps, each once.
    pub fn missing_runs(&self) -> Vec<TestCommand> {
        let mut commands: Vec<TestCommand> = Vec::new();
        for command in self.gaps.iter().flat_map(|gap| &gap.commands) {
            if !commands.contains(command) {
                commands.push(command.clone());
            }
        }
        // Paths of no project go with any run, so they need not have every suite run for them.
        let is_of_project = |path: &RepoPath| {
            self.paths
                .iter()
                .any(|it| it.path == *path && it.project.is_some())
        };
        let mut gaps = self
            .gaps
            .iter()
            .filter(|gap| gap.paths.first().is_some_and(is_of_project));
        let everything = TestCommand::recipe();
        if gaps
            .clone()
            .any(|gap| !gap.commands.is_empty() && !gap.cause.is_of_a_check())
            && !gaps.any(|gap| gap.commands.contains(&everything))
        {
            commands.retain(|command| *command != everything);
        }
        commands
    }
}
