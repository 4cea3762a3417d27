//! Repos in which no run can pass: they have no tests, or none that we know how to run.

use std::collections::BTreeSet;

use crate::{
    Cause, Facts, Note, Outcome, Record, Scope, TestCommand, TestFiles, UnknownReason, Verdict,
};

/// What tests a repo has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tests {
    Runnable,
    /// There are test files, and no known way to run them.
    NoRunner,
    /// A manifest that cannot be parsed may declare some.
    Unreadable,
    /// Only HEAD has any.
    Deleted,
    None,
}

/// Lifts a block where there is nothing to run, and says so where no run could lift it.
pub(super) fn apply(mut verdict: Verdict, facts: &Facts) -> Verdict {
    let lacking = verdict.missing_paths();
    let lacking: BTreeSet<_> = lacking.filter_map(|it| it.project.as_ref()).collect();
    let broken = lacking
        .into_iter()
        .find_map(|it| facts.repo.broken_manifest(Some(it)));
    verdict.notes.extend(broken.map(Note::BrokenManifest));
    if !verdict.blocks() || verdict.has_failure() {
        return verdict;
    }
    let has_project = verdict.paths.iter().any(|path| path.project.is_some());
    let came_up_empty = came_up_empty(facts);
    if has_project && came_up_empty.is_none() {
        return verdict;
    }
    let was_just_run = |cause: &Cause| matches!(cause, Cause::Uncounted { reason, .. } if Some(*reason) == came_up_empty);
    let has_passed = || (facts.history.runs()).any(|run| run.outcome == Outcome::Passed);
    match tests_in(facts) {
        Tests::Runnable => {
            let is_empty = verdict.gaps.iter().any(|gap| was_just_run(&gap.cause));
            verdict.notes.extend(is_empty.then_some(Note::EmptySuite));
        }
        Tests::Unreadable => {
            let broken = facts.repo.broken_manifest(None);
            verdict.notes.extend(broken.map(Note::BrokenManifest));
        }
        // Where a repo has no tests, its required checks are the evidence.
        Tests::None if !facts.settings.checks.is_empty() => {
            verdict = verdict.let_through(Note::NothingToRun);
            verdict.notes.pop();
        }
        Tests::None if was_searched(facts) => return verdict.let_through(Note::NothingToRun),
        Tests::None => {
            for gap in &mut verdict.gaps {
                gap.commands = vec![TestCommand::recipe()];
            }
        }
        // A run that counted shows that there is a way, whatever detection knows.
        Tests::NoRunner if has_passed() => {}
        tests => {
            verdict.gaps.iter_mut().for_each(|gap| gap.commands.clear());
            let deleted = tests == Tests::Deleted;
            verdict.notes.push(Note::NoRunner { deleted });
        }
    }
    verdict
}

/// Whether `sage-verify` has ever found no tests here.
fn was_searched(facts: &Facts) -> bool {
    (facts.history.all()).any(|entry| entry.record == Record::NothingToRun)
}

/// Why the latest full run executed no test, if it did not.
fn came_up_empty(facts: &Facts) -> Option<UnknownReason> {
    let is_full = |run: &&crate::Check| run.scope == Scope::Full;
    let latest = match was_searched(facts) {
        true => facts.history.all_runs().rfind(is_full),
        false => facts.history.runs().rfind(is_full),
    };
    match latest?.outcome {
        Outcome::Unknown(why @ (UnknownReason::NoTests | UnknownReason::AllSkipped)) => Some(why),
        _ => None,
    }
}

pub fn tests_in(facts: &Facts) -> Tests {
    let suites = facts.repo.suite_count();
    // A template's `make test` is a runner, and yet there may be nothing for it to run.
    if suites > 1 || (suites == 1 && came_up_empty(facts) != Some(UnknownReason::NoTests)) {
        return Tests::Runnable;
    }
    match facts.repo.test_files() {
        TestFiles::Present if suites > 0 => Tests::Runnable,
        _ if facts.repo.broken_manifest(None).is_some() => Tests::Unreadable,
        TestFiles::Present => Tests::NoRunner,
        TestFiles::OnlyInBase => Tests::Deleted,
        TestFiles::None => Tests::None,
    }
}
