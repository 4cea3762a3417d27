//! Whether the ledger bears out a claim that the tests pass.

use super::compare::Compare;
use super::evidence::Evidence;
use crate::{
    Check, Claim, Content, Counts, Entry, Facts, Outcome, Record, Scope, Snapshot, Unbacked,
};

/// The session's runs on the work tree as it is, oldest first. `None` if that cannot be told.
fn on_present_content<'a>(facts: &Facts<'a>) -> Option<Vec<&'a Check>> {
    let (repo, now) = (facts.repo, facts.repo.work_tree()?);
    let evidence = Evidence::new(facts, facts.history.runs());
    let compare = Compare::new(repo, &evidence);
    let present = compare.version(now)?;
    let has_present_content = |run: &&Check| {
        let Some(tested) = compare.tested(run) else {
            return false;
        };
        let mut differing = compare.differing(&tested, &present);
        differing.all(|path| {
            // A scratch file that was removed after the run takes nothing from it.
            let tidied_away = compare.content(&present, path) == Content::Absent
                && repo.base_content(path) == Content::Absent
                && run.outcome == Outcome::Passed;
            tidied_away || !repo.is_code(path) || !repo.covers(run, repo.owner(path).as_ref())
        })
    };
    Some(facts.history.runs().filter(has_present_content).collect())
}

fn last_standing<'a>(runs: &[&'a Check], facts: &Facts) -> Option<&'a Check> {
    let stands = |(index, red): &(usize, &&Check)| {
        let passes = runs[index + 1..].iter().copied();
        let passes =
            passes.filter(|it| it.outcome == Outcome::Passed && facts.repo.overlap(it, red));
        red.outcome == Outcome::Failed && !red.is_answered_by(passes)
    };
    runs.iter().enumerate().rfind(stands).map(|(_, red)| *red)
}

/// The latest red run on the present content that no pass has answered, however old its failures.
pub fn standing_failure<'a>(facts: &Facts<'a>) -> Option<&'a Check> {
    last_standing(&on_present_content(facts)?, facts)
}

/// Why a claim is not borne out, or `None` if it is.
pub fn unbacked(claim: &Claim, facts: &Facts) -> Option<Unbacked> {
    let runs = on_present_content(facts)?;
    if let Some(red) = last_standing(&runs, facts) {
        return Some(Unbacked::Red(crate::Failure::of(red)));
    }
    // A message that gives the number of tests that ran has said which it means.
    let is_enough = |scope, counts: Option<Counts>| {
        let is_counted = counts.is_some_and(|counts| claim.counts.contains(&counts.passed));
        !claim.whole_suite || scope == Scope::Full || is_counted
    };
    let is_run =
        |it: &&Entry| it.test_run().is_some() || matches!(it.record, Record::RanElsewhere { .. });
    if let Some(&Record::RanElsewhere {
        passed: true,
        scope,
        counts,
    }) = facts.history.ours().rfind(is_run).map(|it| &it.record)
        && is_enough(scope, counts)
    {
        return None;
    }
    // A cache may not know of a change, unless the work tree has none.
    let has_code = |now: &Snapshot| now.changes.keys().any(|it| facts.repo.is_code(it));
    let is_clean = || facts.repo.work_tree().is_some_and(|now| !has_code(now));
    let (replays, passes): (Vec<_>, Vec<_>) = (runs.iter())
        .filter(|run| run.outcome == Outcome::Passed)
        .partition(|run| run.replayed && !is_clean());
    if passes
        .iter()
        .any(|run: &&&Check| is_enough(run.scope, run.counts))
    {
        return None;
    }
    let Some(run) = passes.last().or(replays.last()) else {
        let latest = facts.history.runs().next_back();
        return Some(latest.map_or(Unbacked::NoRun, why_not_backing));
    };
    let command = run.command.clone();
    Some(match passes.is_empty() {
        true => Unbacked::Replayed { command },
        false => Unbacked::OnlySome { command },
    })
}

/// What keeps the latest run from backing a claim, where none has passed on the present content.
fn why_not_backing(run: &Check) -> Unbacked {
    let command = run.command.clone();
    match run.outcome {
        Outcome::Failed => Unbacked::Red(crate::Failure::of(run)),
        Outcome::Unknown(reason) => Unbacked::Uncounted { command, reason },
        Outcome::Passed => Unbacked::OtherContent,
    }
}
