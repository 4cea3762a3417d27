//! The rules for a commit: before its line runs, in git's own hook, and after it has landed.

use std::collections::BTreeSet;

use super::evidence::{self, Evidence};
use super::weakened::{self, Reaction};
use super::{checks, doubts, no_tests, untracked, way_out};
use crate::{
    Audience, Cause, Check, CheckCommand, CheckKind, CommitLine, Content, Diff, Entry, Facts, Gap,
    Millis, Note, Outcome, Record, RepoPath, Snapshot, Source, StepFacts, StepKind, Targets,
    Tracker, Verdict,
};

pub enum Commit<'a> {
    Planned(Planned<'a>),
    /// Git is about to record `changes`, and has asked our pre-commit hook.
    Staged {
        changes: &'a Diff,
        by_agent: bool,
        /// A test command that the hook has just tried to run, and that could not start.
        not_started: Option<&'a str>,
    },
    /// The same, on a line that the gate has allowed. It may have written a test since then.
    Allowed {
        changes: &'a Diff,
    },
    /// A finished line has made a commit with these `changes`.
    Landed {
        changes: &'a Diff,
        steps: &'a [StepFacts],
        /// The line's test steps that passed.
        passed: &'a BTreeSet<usize>,
    },
}

/// A commit on a line that has yet to run.
pub struct Planned<'a> {
    pub line: CommitLine<'a>,
    /// What it will record. `None` outside a git repo.
    pub changes: Option<&'a Diff>,
    /// The work tree as the step at an index will find it.
    pub content_at: &'a dyn Fn(usize) -> Option<Snapshot>,
    /// When the agent tried it. `None` for a person who only asks what would happen.
    pub tried_at: Option<Millis>,
    /// Whether the tracker has noted a call of the session at about this time, or later.
    pub tracker_saw_a_call: &'a dyn Fn(Millis) -> bool,
}

pub fn judge(commit: &Commit, facts: &Facts) -> Verdict {
    match *commit {
        Commit::Planned(ref planned) => planned.judge(facts),
        Commit::Staged {
            changes,
            by_agent,
            not_started,
        } => match staged(changes, by_agent, not_started, facts) {
            verdict if by_agent => weakened::apply(verdict, changes, Reaction::Refuse, facts),
            verdict => verdict,
        },
        Commit::Allowed { changes } => {
            weakened::apply(Verdict::default(), changes, Reaction::Refuse, facts)
        }
        Commit::Landed {
            changes,
            steps,
            passed,
        } => {
            let mut verdict = Verdict::default();
            if !was_chained(steps, passed) {
                let mut changes = changes.clone();
                changes.retain(|path, change| !facts.repo.only_untracks(path, change));
                verdict = by_content(&changes, &[], facts);
            }
            match was_foreseen(steps) {
                true => verdict,
                false => weakened::apply(verdict, changes, Reaction::Tell, facts),
            }
        }
    }
}

/// Whether the gate saw all that a line's commits would hold.
fn was_foreseen(steps: &[StepFacts]) -> bool {
    let is_known =
        |step: &StepFacts| step.effect.is_none() || matches!(step.kind, StepKind::Predicted { .. });
    let last = steps.iter().rposition(StepFacts::is_commit);
    last.is_some_and(|last| steps[..last].iter().all(is_known))
}

/// The verdict of the session's evidence, together with the `assumed` runs.
pub(super) fn by_content(changes: &Diff, assumed: &[Check], facts: &Facts) -> Verdict {
    let tests = assumed.iter().filter(|it| it.kind == CheckKind::Test);
    let evidence = Evidence::new(facts, facts.history.runs().chain(tests));
    let verdict = no_tests::apply(evidence::judge(facts.repo, changes, &evidence), facts);
    checks::apply(way_out::if_tests_cannot_run(verdict, facts), assumed, facts)
}

pub(super) fn assume(command: CheckCommand, snapshot: Option<Snapshot>) -> Check {
    Check {
        snapshot,
        ..command.ended(Outcome::Passed, Source::Assumed)
    }
}

/// The tests of the repo's own pre-commit hook, without whose passing git makes no commit.
fn hook_tests(changes: &Diff, facts: &Facts, content: impl Fn() -> Option<Snapshot>) -> Vec<Check> {
    let tests = facts.repo.commit_hook_tests(changes).into_iter();
    tests.map(|test| assume(test, content())).collect()
}

impl Planned<'_> {
    fn judge(&self, facts: &Facts) -> Verdict {
        let mut verdict = match self.changes {
            Some(changes) => self.in_repo(changes, facts),
            None => untracked::outside_repo(self.line, facts),
        };
        if facts.tracker != Tracker::Heard {
            return untracked::without_tracker(verdict, self, facts);
        }
        if verdict.blocks() {
            let mut notes = self.next_steps(&verdict, facts);
            verdict.notes.append(&mut notes);
        }
        match self.changes {
            Some(changes) => weakened::apply(verdict, changes, Reaction::RefuseOrTell, facts),
            None => verdict,
        }
    }

    fn in_repo(&self, changes: &Diff, facts: &Facts) -> Verdict {
        let chained = self.line.chained().chain(self.line.chained_checks());
        let mut assumed: Vec<_> = chained
            .map(|(index, test)| assume(test.clone(), (self.content_at)(index)))
            .collect();
        let mut verdict = by_content(changes, &assumed, facts);
        let writer = self.writer(changes, facts);
        if (verdict.blocks() || writer.is_some()) && self.line.runs_hooks() {
            let tests = hook_tests(changes, facts, || (self.content_at)(self.line.ahead.len()));
            if !tests.is_empty() {
                assumed.extend(tests);
                verdict = by_content(changes, &assumed, facts);
                if !verdict.blocks() {
                    return verdict;
                }
            }
        }
        match writer.filter(|_| !facts.history.waives_session()) {
            Some((step, written)) => verdict = unwritten(verdict, step, written, facts),
            None => verdict.writer = self.editor(&verdict).map(abridged),
        }
        let mut notes = match verdict.blocks() {
            true => self.notes_on_block(&verdict, changes, facts),
            false => doubts::notes(&verdict, &assumed, facts),
        };
        verdict.notes.append(&mut notes);
        verdict
    }

    /// A step that writes code after the last tests, and the code that it writes.
    fn writer(&self, changes: &Diff, facts: &Facts) -> Option<(&StepFacts, Targets)> {
        let repo = facts.repo;
        // A new file that stays out of the commit, such as its message, is no code of the repo.
        let is_scratch = |path: &RepoPath| {
            repo.base_content(path) == Content::Absent
                && !repo.has_dir(path)
                && !changes.keys().any(|changed| changed.is_in(path))
        };
        let mut steps = self.line.since_tests().iter();
        steps.find_map(|step| {
            let is_predicted = match step.kind {
                // What it brings is in HEAD afterwards, so only dirty code needs a run on it.
                StepKind::Switch => !changes.keys().any(|path| repo.is_code(path)),
                ref kind => matches!(kind, StepKind::Predicted { .. }),
            };
            let Targets::Paths(paths) = step.writes().filter(|_| !is_predicted)? else {
                return Some((step, Targets::Anything));
            };
            let code = (paths.iter()).filter(|path| repo.is_code(path) && !repo.is_ignored(path));
            let code: Vec<_> = code.cloned().collect();
            match code.iter().any(RepoPath::is_root) {
                true => Some((step, Targets::Anything)),
                false => (!code.iter().all(is_scratch)).then_some((step, Targets::Paths(code))),
            }
        })
    }

    /// A step that changes a path for which evidence is missing, so that no earlier run can help.
    fn editor(&self, verdict: &Verdict) -> Option<&StepFacts> {
        let paths = || verdict.gaps.iter().flat_map(|gap| &gap.paths);
        let mut steps = self.line.ahead.iter().filter(|_| verdict.blocks());
        steps.rfind(|step| {
            // No snapshot has an ignored file until it is added.
            step.kind == StepKind::Predicted { adds_ignored: true }
                || (step.writes()).is_some_and(|targets| paths().any(|path| targets.includes(path)))
        })
    }

    /// What else the agent should know of why its work did not count.
    fn notes_on_block(&self, verdict: &Verdict, changes: &Diff, facts: &Facts) -> Vec<Note> {
        let mut steps = self.line.ahead.iter().enumerate();
        let loose =
            steps.rfind(|(at, step)| step.is_test() && !self.line.commit.after.contains(at));
        let mut notes = Vec::from_iter(loose.map(|(_, step)| Note::Unguarded {
            command: step.typed.clone(),
        }));
        if changes.values().any(|change| change.new.is_unseen()) {
            return notes;
        }
        notes.extend(match facts.history.last_attempt().cloned() {
            Some(Record::Unrecognised { command }) => Some(Note::Unrecognised { command }),
            Some(Record::NoTest { command, why }) => Some(Note::NoTest { command, why }),
            _ => None,
        });
        let running = facts.running.iter().cloned();
        notes.extend(running.map(|command| Note::StillRunning { command }));
        if verdict.gaps.iter().all(|gap| gap.cause == Cause::NoRun) {
            let others = Evidence::new(facts, facts.history.others().filter_map(Entry::test_run));
            let passed =
                !others.runs.is_empty() && !evidence::judge(facts.repo, changes, &others).blocks();
            notes.extend(passed.then_some(Note::PassedInAnotherSession));
        }
        notes
    }

    /// What a block adds when the agent has had it before, or when no run may clear it.
    fn next_steps(&self, verdict: &Verdict, facts: &Facts) -> Vec<Note> {
        let earlier = way_out::same_block_before(verdict, self.tried_at, facts);
        let stash =
            (self.changes).and_then(|changes| way_out::stash_advice(verdict, changes, facts));
        let way_out = way_out::offer(verdict, earlier.is_some(), facts);
        let mut notes = Vec::from_iter(stash.into_iter().chain(way_out));
        let is_last = |block: &&Entry| facts.history.ours().next_back() == Some(block);
        let unexplained = notes.is_empty() && verdict.notes.is_empty() && verdict.writer.is_none();
        if let Some(block) = earlier.filter(is_last)
            && unexplained
            && verdict.advises_a_run()
        {
            notes.push(match (self.tracker_saw_a_call)(block.at) {
                true => Note::NoRunSinceBlock,
                false => Note::TrackerMayBeDead,
            });
        }
        notes
    }
}

/// Refuses a commit of code that `step` has yet to write, whatever has passed so far.
fn unwritten(verdict: Verdict, step: &StepFacts, written: Targets, facts: &Facts) -> Verdict {
    let (paths, mut projects) = match written {
        Targets::Paths(paths) => {
            let owners = paths.iter().map(|path| facts.repo.owner(path)).collect();
            (paths, owners)
        }
        Targets::Anything => (Vec::new(), vec![None]),
    };
    projects.dedup();
    let advised = verdict.gaps.into_iter().flat_map(|gap| gap.commands);
    let mut commands: Vec<_> = advised.collect();
    if commands.is_empty() {
        let usual = projects.iter().map(Option::as_ref);
        commands.extend(usual.flat_map(|project| facts.repo.test_commands(project)));
    }
    let gap = Gap {
        commands,
        ..Gap::new(paths, Cause::Unwritten)
    };
    let refusal = Verdict {
        paths: verdict.paths,
        gaps: vec![gap],
        writer: Some(abridged(step)),
        ..Verdict::default()
    };
    no_tests::apply(refusal, facts)
}

fn abridged(step: &StepFacts) -> String {
    const MAX_BYTES: usize = 63;
    crate::text::abridged(&step.typed, MAX_BYTES)
}

fn staged(changes: &Diff, by_agent: bool, not_started: Option<&str>, facts: &Facts) -> Verdict {
    // Git runs our hook only when hooks are not skipped, and so the repo's own script too.
    let judge = |changes: &Diff| match by_content(changes, &[], facts) {
        verdict if verdict.blocks() => {
            let content = || facts.repo.work_tree().cloned();
            by_content(changes, &hook_tests(changes, facts, content), facts)
        }
        verdict => verdict,
    };
    let mut verdict = judge(changes);
    let partly: Vec<_> = verdict.unstaged().cloned().collect();
    // A person who stages a part of a file knows it, and tests can only see the work tree.
    if !by_agent && !partly.is_empty() {
        verdict = judge(&facts.repo.as_in_work_tree(changes));
        verdict.notes.insert(0, Note::PartlyStaged(partly));
    }
    if verdict.blocks() && not_started.is_none() {
        let stash = by_agent.then(|| way_out::stash_advice(&verdict, changes, facts));
        let is_repeated = way_out::same_block(&verdict, facts).is_some();
        let way_out = way_out::offer(&verdict, is_repeated, facts);
        verdict
            .notes
            .extend(stash.flatten().into_iter().chain(way_out));
    }
    if !by_agent {
        verdict.audience = Audience::Person;
    }
    match not_started.map(str::to_owned) {
        Some(command) if verdict.blocks() => verdict.let_through(Note::CouldNotStart { command }),
        _ if by_agent && facts.tracker == Tracker::Heard => verdict,
        _ => untracked::advise_runner(verdict),
    }
}

/// Whether each commit of a line stood behind tests that passed, and the line then went on to
/// rewrite the work tree, so that the records of its runs no longer show what they tested.
fn was_chained(steps: &[StepFacts], passed: &BTreeSet<usize>) -> bool {
    let Some(last) = steps.iter().rposition(StepFacts::is_commit) else {
        return false;
    };
    let is_tested = |index: usize| {
        let line = CommitLine::at(steps, index);
        line.chained().next().is_some()
            && line.chained().all(|(test, _)| passed.contains(&test))
            && line.since_tests().iter().all(|step| step.effect.is_none())
    };
    let mut commits = (0..steps.len()).filter(|index| steps[*index].is_commit());
    let rewritten = steps[last..].iter().any(|step| step.effect.is_some());
    rewritten && !steps.iter().any(StepFacts::is_opaque) && commits.all(is_tested)
}
