//! Notes on an allowed commit whose pass may not be of its content.

use super::compare::Compare;
use super::evidence::Evidence;
use super::failures::Rating;
use crate::class::in_test_dir;
use crate::{
    Basis, Check, Facts, Failure, Language, Note, Outcome, Record, RepoPath, Targets, Verdict,
};

pub(super) fn notes(verdict: &Verdict, assumed: &[Check], facts: &Facts) -> Vec<Note> {
    let code = verdict.changes(|path| matches!(path.basis, Basis::Run(_)));
    if code.is_empty() {
        return Vec::new();
    }
    let evidence = Evidence::new(facts, facts.history.runs().chain(assumed));
    let compare = Compare::new(facts.repo, &evidence);
    let mut notes = Vec::new();
    let is_touched = |run: &Check| {
        let mut tested = verdict
            .paths
            .iter()
            .filter(|it| code.contains_key(&it.path));
        tested.any(|path| facts.repo.covers(run, path.project.as_ref()))
    };
    let says_so_already = |note: &Note| matches!(note, Note::FullRunWasRed { .. });
    for (index, red) in evidence.runs.iter().enumerate().rev() {
        let later = &evidence.runs[index + 1..];
        let is_open = || {
            let rated = compare.rate(red, &evidence, &code);
            rated.is_some_and(|it| it.rating == Rating::Failure)
        };
        if red.outcome != Outcome::Failed || later.iter().any(|it| is_rerun(it, red, facts)) {
            continue;
        }
        if !is_touched(red) {
            let is_news = compare.had(red, &code) && is_open();
            notes.extend(is_news.then(|| Note::OtherProjectRed(Failure::of(red))));
        } else if !verdict.notes.iter().any(says_so_already) && is_since_last_commit(red, facts) {
            let passes = || later.iter().filter(|run| run.outcome == Outcome::Passed);
            let mut tests = red.failing.clone();
            tests.retain(|test| !passes().any(|pass| pass.reran(test, red)));
            notes.extend((!tests.is_empty() && is_open()).then_some(Note::NotRunAgain(tests)));
        }
    }
    notes.truncate(2);
    for pass in &verdict.passes {
        let mut real = facts
            .history
            .all_runs()
            .filter(|run| !run.replayed && run.outcome == Outcome::Passed);
        if pass.replayed
            && !real.any(|run| facts.repo.overlap(run, pass) && compare.had(run, &code))
        {
            let command = pass.command.clone();
            notes.push(Note::Replayed { command });
        }
        let link = facts.files.link_to_main_checkout(pass);
        notes.extend(link.map(|link| Note::ImportsMainCheckout { link }));
    }
    let hidden = ignored_sources(facts);
    notes.extend((!hidden.is_empty()).then_some(Note::IgnoredSources(hidden)));
    notes.dedup();
    notes
}

fn is_rerun(later: &Check, red: &Check, facts: &Facts) -> bool {
    let has_result = !matches!(later.outcome, Outcome::Unknown(_));
    has_result && later.includes(red) && facts.repo.overlap(later, red)
}

/// A note is given once, so what came before the session's last commit is over.
fn last_commit(facts: &Facts) -> crate::Millis {
    let is_commit = |entry: &&crate::Entry| matches!(entry.record, Record::Allowed { .. });
    facts.history.ours().rfind(is_commit).map_or(0, |it| it.at)
}

fn is_since_last_commit(run: &Check, facts: &Facts) -> bool {
    let since = last_commit(facts);
    let mut recent = facts.history.ours().filter(|entry| entry.at >= since);
    recent.any(|entry| entry.test_run() == Some(run))
}

/// The source files that the agent's edit tool wrote, and that `.gitignore` keeps out of git.
fn ignored_sources(facts: &Facts) -> Vec<RepoPath> {
    let mut paths = Vec::new();
    for write in (facts.writes_since)(last_commit(facts)) {
        let is_ours = Some(&write.session) == facts.history.session.as_ref();
        if let (true, Targets::Paths(written)) = (is_ours && write.by_edit_tool, write.targets) {
            paths.extend(written);
        }
    }
    paths.sort();
    paths.dedup();
    let repo = facts.repo;
    paths.retain(|path| {
        let is_source = Language::of_source(path).is_some() || in_test_dir(path);
        is_source && repo.is_code(path) && repo.has_file(path) && repo.is_ignored(path)
    });
    paths
}
