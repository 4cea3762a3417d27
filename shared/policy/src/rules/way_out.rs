//! What a block offers when running the tests again may not clear it.

use super::compare::Compare;
use super::evidence::Evidence;
use super::failures::is_run_artifact;
use super::selection::{file_of, own_name};
use crate::{
    Cause, Check, Class, Content, Diff, Entry, Facts, Failure, Gap, Language, Millis, Note,
    Outcome, Record, RepoPath, Scope, Targets, UnknownReason, Verdict, WayOut,
};

const MOST_FILES: usize = 20;

/// With `verify.when_tests_cannot_run: allow`, lets through what lacks only a run that cannot start.
pub(super) fn if_tests_cannot_run(verdict: Verdict, facts: &Facts) -> Verdict {
    if !facts.settings.allows_unrunnable || !verdict.blocks() {
        return verdict;
    }
    // A mistyped option does not start either. Tests that have run here, or only a part of which
    // was asked for, have not been shown to be unable to.
    let mut runs = facts.history.runs();
    let tried = runs.rfind(|run| run.scope == Scope::Full && could_not_start(run, facts));
    let has_run = |tried: &Check| {
        let mut runs = facts
            .history
            .runs()
            .filter(|run| facts.repo.overlap(run, tried));
        runs.any(|run| !could_not_start(run, facts))
    };
    let is_for_that = |gap: &Gap| cannot_start(gap, facts);
    match tried.filter(|tried| !has_run(tried) && verdict.gaps.iter().all(is_for_that)) {
        Some(tried) => {
            let command = tried.command.clone();
            verdict.let_through(Note::CouldNotStart { command })
        }
        None => verdict,
    }
}

fn cannot_start(gap: &Gap, facts: &Facts) -> bool {
    match &gap.cause {
        Cause::Failed(failure) => {
            run_of(failure, facts).is_some_and(|run| could_not_start(run, facts))
        }
        Cause::Uncounted { reason, .. } => *reason == UnknownReason::NeverStarted,
        _ => false,
    }
}

/// Whether a run lacked its runner, or something else that the change neither brought in nor took away.
fn could_not_start(run: &Check, facts: &Facts) -> bool {
    let is_the_changes_doing = |lacked: &String| {
        let name = lacked.rsplit(['.', '/']).next().unwrap_or(lacked);
        changed_sources(run).any(|path| {
            path.parts()
                .any(|part| part.split('.').next() == Some(name))
                || is_new_in(path, name, facts)
        })
    };
    run.outcome == Outcome::Unknown(UnknownReason::NeverStarted)
        || run
            .lacked
            .as_ref()
            .is_some_and(|lacked| !is_the_changes_doing(lacked))
}

/// Whether the change brings `name` into a file.
fn is_new_in(path: &RepoPath, name: &str, facts: &Facts) -> bool {
    let has_it = |text: Option<String>| text.is_some_and(|text| text.contains(name));
    has_it(facts.files.text(path)) && !has_it(facts.files.base_text(path))
}

/// The first few, since each is read.
fn changed_sources(run: &Check) -> impl Iterator<Item = &RepoPath> {
    let changed = run.snapshot.iter().flat_map(|it| it.changes.keys());
    changed
        .filter(|path| Language::of_source(path).is_some())
        .take(MOST_FILES)
}

/// The last block, if it was this very one, and nothing is known to have been written since.
pub(super) fn same_block<'a>(verdict: &Verdict, facts: &Facts<'a>) -> Option<&'a Entry> {
    let is_block = |entry: &&Entry| matches!(entry.record, Record::Blocked { .. });
    facts.history.ours().rfind(is_block).filter(|entry| {
        matches!(&entry.record, Record::Blocked { reason, .. } if *reason == verdict.reason())
            && !(facts.writes_since)(entry.at)
                .iter()
                .any(|write| write.known)
    })
}

/// The same, if it came before this try: a host may send one event twice at once.
pub(super) fn same_block_before<'a>(
    verdict: &Verdict,
    tried_at: Option<Millis>,
    facts: &Facts<'a>,
) -> Option<&'a Entry> {
    tried_at.and_then(|at| same_block(verdict, facts).filter(|entry| entry.at < at))
}

pub(super) fn offer(verdict: &Verdict, is_repeated: bool, facts: &Facts) -> Option<Note> {
    let was_tried = verdict.gaps.iter().any(|gap| gap.cause.was_tried())
        || matches!(
            facts.history.last_attempt(),
            Some(Record::Unrecognised { .. } | Record::NoTest { .. })
        );
    let why = if verdict.gaps.iter().any(|gap| cannot_start(gap, facts)) {
        WayOut::CannotStart
    } else if red_run(verdict, facts).is_some_and(|red| only_new_tests_fail(red, facts)) {
        WayOut::OnlyNewTestsFail
    } else {
        (is_repeated && was_tried).then_some(WayOut::BlockedAgain)?
    };
    Some(Note::WayOut(why))
}

/// The run that the verdict's first failure speaks of.
pub(super) fn red_run<'a>(verdict: &Verdict, facts: &Facts<'a>) -> Option<&'a Check> {
    let failure = verdict.gaps.iter().find_map(|gap| match &gap.cause {
        Cause::Failed(failure) => Some(failure),
        _ => None,
    })?;
    run_of(failure, facts)
}

fn run_of<'a>(failure: &Failure, facts: &Facts<'a>) -> Option<&'a Check> {
    let is_it = |run: &&Check| run.outcome == Outcome::Failed && Failure::of(run) == *failure;
    facts.history.all_runs().rfind(is_it)
}

/// Whether each failing test's name is in a changed file, and was not there in HEAD.
fn only_new_tests_fail(red: &Check, facts: &Facts) -> bool {
    let is_new = |test: &String| match file_of(test, red) {
        Some(file) => is_new_in(&file, own_name(test), facts),
        None => changed_sources(red).any(|file| is_new_in(file, own_name(test), facts)),
    };
    !red.failing.is_empty() && red.failing.len() <= MOST_FILES && red.failing.iter().all(is_new)
}

/// How to show that a failure is old, unless that is known not to be so, or would take a stash of
/// files that are not the agent's.
pub(super) fn stash_advice(verdict: &Verdict, changes: &Diff, facts: &Facts) -> Option<Note> {
    const MOST_PATHS: usize = 8;
    let (repo, red) = (facts.repo, red_run(verdict, facts)?);
    let evidence = Evidence::new(facts, facts.history.runs());
    if red.lacked.is_some() || Compare::new(repo, &evidence).is_known_new(red, &evidence, changes) {
        return None;
    }
    let mut writes = (facts.writes_since)(0);
    writes.retain(|it| {
        Some(&it.session) == facts.history.session.as_ref() && it.targets != Targets::Anything
    });
    let is_agents = |path: &RepoPath| {
        repo.class(path).class != Class::Housekeeping
            && (changes.contains_key(path) || writes.iter().any(|it| it.targets.includes(path)))
    };
    let now = repo.work_tree()?;
    let (ours, theirs): (Vec<_>, Vec<_>) = now.changes.iter().partition(|it| is_agents(it.0));
    let spoils_the_run = |path: &RepoPath| {
        repo.is_code(path)
            && !(repo.base_content(path) == Content::Absent && is_run_artifact(path, changes))
    };
    // Git refuses to stash, by name, a file that is gone from the index.
    let can_be_named = ours.len() <= MOST_PATHS && ours.iter().all(|it| *it.1 != Content::Absent);
    let only = match theirs.is_empty() {
        true => None,
        false if !can_be_named || theirs.iter().any(|it| spoils_the_run(it.0)) => return None,
        false => Some(ours.iter().map(|it| it.0.clone()).collect()),
    };
    Some(Note::MayBeOld {
        has_names: !red.failing.is_empty(),
        only,
    })
}
