//! Verdicts where content cannot be compared, or where no tracker records the session's runs.

use super::commit::Planned;
use crate::{
    Cause, CommitLine, Facts, Failure, Gap, Note, Outcome, RepoPath, SageState, SessionId, Targets,
    TestCommand, Tracker, Verdict,
};

/// Outside a git repo, the last edit and the last test run decide.
pub fn outside_repo(line: CommitLine, facts: &Facts) -> Verdict {
    let is_code = |targets: &Targets| match targets {
        Targets::Paths(paths) => paths.iter().any(|path| facts.repo.is_code(path)),
        Targets::Anything => true,
    };
    let mut writes = (facts.writes_since)(0).into_iter();
    let edit = writes.rfind(|write| write.known && is_code(&write.targets));
    let is_covered = line.chained().next().is_some() || facts.history.waives_session();
    let Some(edit) = edit.filter(|_| !is_covered) else {
        return Verdict::default();
    };
    let entries = facts.history.ours();
    let mut runs = entries.filter_map(|entry| Some((entry.at, entry.test_run()?)));
    let cause = match runs.rfind(|(_, run)| !matches!(run.outcome, Outcome::Unknown(_))) {
        None => Cause::NoRun,
        Some((at, _)) if at < edit.at => Cause::Stale,
        Some((_, run)) if run.outcome == Outcome::Passed => return Verdict::default(),
        Some((_, run)) => Cause::Failed(Failure::of(run)),
    };
    match edit.targets {
        Targets::Paths(paths) => refuse(paths, cause, facts),
        Targets::Anything => refuse(Vec::new(), cause, facts),
    }
}

fn refuse(paths: Vec<RepoPath>, cause: Cause, facts: &Facts) -> Verdict {
    let gap = Gap {
        commands: facts.repo.test_commands(None),
        ..Gap::new(paths, cause)
    };
    Verdict {
        gaps: vec![gap],
        ..Verdict::default()
    }
}

/// For a session that our tracker has never seen, Sage's state has a say.
pub fn without_tracker(mut verdict: Verdict, commit: &Planned, facts: &Facts) -> Verdict {
    let Tracker::Silent {
        sage,
        heard_elsewhere,
    } = &facts.tracker
    else {
        return verdict;
    };
    let in_repo = commit.changes.is_some();
    let knows_better =
        in_repo || facts.history.runs().next().is_some() || commit.line.chained().next().is_some();
    match sage.as_ref().map(|it| sages_objection(it, in_repo, facts)) {
        Some(None) if !verdict.has_failure() => verdict = Verdict::default(),
        Some(Some(cause)) if !knows_better => verdict = refuse(Vec::new(), cause, facts),
        Some(Some(cause)) => {
            let gaps = verdict.gaps.iter_mut();
            for gap in gaps.filter(|gap| gap.cause == Cause::NoRun) {
                gap.cause = cause.clone();
            }
        }
        _ => {}
    }
    // Where sessions have no names, any sign of the tracker may be from this one.
    let may_be_alive = *heard_elsewhere && facts.history.session == Some(SessionId::Unnamed);
    if verdict.blocks() && !may_be_alive {
        verdict = advise_runner(verdict);
        verdict.notes.push(Note::TrackerSilent);
    }
    verdict
}

/// The same for a push, whose runs Sage's state cannot tell from others.
pub fn push_without_tracker(verdict: Verdict, facts: &Facts) -> Verdict {
    match &facts.tracker {
        Tracker::Heard => verdict,
        Tracker::Silent {
            sage: Some(sage), ..
        } if sages_objection(sage, true, facts).is_none() && !verdict.has_failure() => {
            Verdict::default()
        }
        Tracker::Silent { .. } => advise_runner(verdict),
    }
}

/// Sage's gate wants a run that is not another session's, and is no older than the last edit.
/// Where git cannot list the commit, it blocks only if an edit is on record.
fn sages_objection(sage: &SageState, in_repo: bool, facts: &Facts) -> Option<Cause> {
    let is_ours = match (&facts.history.session, &sage.last_test_session) {
        (Some(SessionId::Named(ours)), Some(theirs)) => ours == theirs,
        _ => true,
    };
    let run = sage.last_test_run.filter(|_| is_ours);
    match (run, sage.last_source_edit) {
        (None, None) if !in_repo => None,
        (None, _) => Some(Cause::NoRun),
        (Some(run), edit) => edit.is_some_and(|edit| edit > run).then_some(Cause::Stale),
    }
}

/// Advises the one command that records its own result, for a reader whose shell no tracker sees.
pub fn advise_runner(mut verdict: Verdict) -> Verdict {
    let gaps = verdict.gaps.iter_mut();
    for gap in gaps.filter(|gap| !gap.commands.is_empty()) {
        gap.commands = vec![match gap.cause.is_of_a_check() {
            true => TestCommand::all_missing(),
            false => TestCommand::recipe(),
        }];
    }
    verdict
}
