//! Which of a journal's older entries are worth keeping, once it is full.
//!
//! Most runs are of content that the next edit left behind. What stays is what a verdict may still
//! turn on: the last word on each project, and the runs that each commit was made after.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Check, Class, Entry, Millis, Outcome, Record, Scope, classify};

/// The runs on this many HEADs, counted once for each session, are read for every commit.
const RECENT_HEADS: usize = 12;
/// So is each project's last full run, for this long.
const PROJECT_KEPT_FOR: Millis = 30 * 24 * 60 * 60 * 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// A commit's verdict may depend on it.
    Keep,
    /// Only a push or a report needs it.
    Archive,
    Drop,
}

/// What becomes of each of `entries`, which are oldest first.
pub fn fates(entries: &[Entry]) -> Vec<Fate> {
    let newest = entries.last().map_or(0, |entry| entry.at);
    let (mut heads, mut seen) = (BTreeMap::new(), BTreeSet::new());
    let mut is_latest = |key: String| seen.insert(key);
    let mut fates = Vec::new();
    for entry in entries.iter().rev() {
        let is_fresh = newest.saturating_sub(entry.at) < PROJECT_KEPT_FOR;
        let while_recent = |rank| {
            if rank < RECENT_HEADS {
                Fate::Keep
            } else {
                Fate::Archive
            }
        };
        fates.push(match &entry.record {
            Record::Check(check) if !matches!(check.outcome, Outcome::Unknown(_)) => {
                let head = (&entry.session, check.snapshot.as_ref().map(|it| &it.head));
                let count = heads.len();
                let rank = *heads.entry(head).or_insert(count);
                let alike = likeness(check);
                let of_project = check.scope == Scope::Full && is_latest(alike.clone());
                match is_latest(format!("{head:?} {alike}")) {
                    _ if of_project && is_fresh => Fate::Keep,
                    true => while_recent(rank),
                    false => Fate::Drop,
                }
            }
            Record::Carry(_) | Record::Waiver(_)
                if is_fresh && !is_latest(format!("{:?}", entry.record)) =>
            {
                Fate::Drop
            }
            Record::Carry(_) => while_recent(heads.len().saturating_sub(1)),
            Record::Waiver(_) | Record::Excused(_) | Record::Escape { .. } if is_fresh => {
                Fate::Keep
            }
            Record::Waiver(_) | Record::Excused(_) => Fate::Archive,
            _ => Fate::Drop,
        });
    }
    fates.reverse();
    keep_failures(entries, &mut fates);
    fates
}

/// What a later check must share with this one to take its place.
fn likeness(check: &Check) -> String {
    // Any passing tests of a place will do, but only their own command lifts some failing ones.
    let is_any_pass = check.outcome == Outcome::Passed && check.kind == crate::CheckKind::Test;
    let command = Some(&check.command).filter(|_| !is_any_pass);
    let Check {
        kind,
        reach,
        scope,
        outcome,
        ..
    } = check;
    format!("{:?}", (kind, reach, scope, outcome, command))
}

/// Spares the failures that a later one does not speak for: those on the code of a pass that stays,
/// lest the pass count alone, and the one nearest to its HEAD, which shows what failed before.
fn keep_failures(entries: &[Entry], fates: &mut [Fate]) {
    let mut by_head = BTreeMap::<_, Vec<_>>::new();
    for (at, entry) in entries.iter().enumerate() {
        if let Record::Check(check) = &entry.record
            && let Some(snapshot) = &check.snapshot
        {
            (by_head.entry(&snapshot.head).or_default()).push((at, check, &snapshot.changes));
        }
    }
    let is_code = |path: &&_| classify(path, None).class == Class::Code;
    for checks in by_head.values() {
        let with = |outcome| checks.iter().filter(move |it| it.1.outcome == outcome);
        let mut spared = BTreeMap::new();
        for (at, failure, content) in with(Outcome::Failed) {
            for (pass, _, passed) in with(Outcome::Passed).filter(|it| fates[it.0] != Fate::Drop) {
                if content.differing(passed).find(is_code).is_none() {
                    spared.insert((*pass, &failure.command), (*at, fates[*pass]));
                }
            }
        }
        let mut nearest = BTreeMap::new();
        for (at, failure, content) in with(Outcome::Failed).filter(|it| !it.1.failing.is_empty()) {
            let distance = content.keys().filter(is_code).count();
            let best = nearest
                .entry(likeness(failure))
                .or_insert((distance, *at, Fate::Drop));
            if distance <= best.0 {
                (best.0, best.1) = (distance, *at);
            }
            // It stays for as long as the latest of its kind does.
            best.2 = fates[*at];
        }
        let nearest = nearest.into_values().map(|(_, at, fate)| (at, fate));
        for (at, fate) in spared.into_values().chain(nearest) {
            if fates[at] != Fate::Keep && fate != Fate::Drop {
                fates[at] = fate;
            }
        }
    }
}
