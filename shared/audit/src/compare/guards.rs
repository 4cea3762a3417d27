//! Tests that run less than before.

use super::{Pair, finding};
use crate::guard::{Guard, GuardKind};
use crate::outline::{Unit, UnitKind};
use crate::tokens::{self, quote};
use crate::{Finding, FindingKind};

pub fn focus(unit: &Unit) -> Option<Finding> {
    let guard = unit
        .guards
        .iter()
        .find(|guard| guard.kind == GuardKind::Focus)?;
    let reason = format!(
        "`{}` keeps the other tests from running",
        quote(guard.tokens)
    );
    Some(finding(unit, FindingKind::Focused, guard.line, reason))
}

pub fn never_runs(unit: &Unit) -> bool {
    let mut guards = unit.guards.iter();
    guards.any(|guard| guard.kind == GuardKind::Skip && guard.condition.is_none())
}

pub fn compare(pair: Pair) -> Option<Finding> {
    let Pair { old, new } = pair;
    if let (None, Some(finding)) = (focus(old), focus(new)) {
        return Some(finding);
    }
    if never_runs(old) || !matches!(old.kind, UnitKind::Test | UnitKind::Helper) {
        return None;
    }
    if old.kind == UnitKind::Test && new.kind != UnitKind::Test {
        let is_same = old.tokens.ends_with(&new.tokens);
        let reason = "it is no longer named or marked as a test".to_owned();
        return is_same.then(|| pair.finding(FindingKind::Skipped, new.line, reason));
    }
    let guard = new_guard(pair)?;
    let under = guard
        .condition
        .filter(|condition| *condition != guard.tokens);
    let under = under.map_or(String::new(), |condition| {
        format!(" under `{}`", quote(condition))
    });
    let text = quote(guard.tokens);
    let (kind, reason) = match guard.kind {
        GuardKind::Return => (
            FindingKind::EarlyReturn,
            format!("it now returns early{under}"),
        ),
        GuardKind::Skip => (FindingKind::Skipped, format!("`{text}` was added{under}")),
        _ => (FindingKind::Skipped, format!("it now depends on `{text}`")),
    };
    Some(Finding {
        is_clear: guard.kind != GuardKind::Feature,
        ..pair.finding(kind, guard.line, reason)
    })
}

/// A guard that is more than an old one respelled.
fn new_guard<'a>(pair: Pair<'a>) -> Option<&'a Guard<'a>> {
    let [old, new] = [pair.old, pair.new].map(|unit| {
        // A helper's conditions say where it is needed, not which tests run.
        let counts = |guard: &&Guard| {
            guard.kind == GuardKind::Skip
                || unit.kind == UnitKind::Test && guard.kind != GuardKind::Focus
        };
        unit.guards.iter().filter(counts).collect::<Vec<_>>()
    });
    let is_old = |guard: &&Guard| {
        old.iter()
            .any(|old| (old.tokens, old.condition) == (guard.tokens, guard.condition))
    };
    let fresh: Vec<_> = new.iter().copied().filter(|guard| !is_old(guard)).collect();
    // How many reasons they give for not running.
    let reasons = |guards: &[&Guard]| {
        let each = guards.iter().map(|guard| {
            let joiners = if guard.kind == GuardKind::Condition {
                ["and", "&&"]
            } else {
                ["or", "||"]
            };
            tokens::count(guard.condition.unwrap_or_default(), &joiners)
        });
        each.sum::<usize>()
    };
    let is_widened = new.len() == old.len() && reasons(&new) > reasons(&old);
    let had_branches = pair
        .old
        .checks
        .iter()
        .any(|check| check.condition.is_some());
    // A loop of tries returns on success, and the test fails after it.
    let ends_in_failure = pair
        .new
        .checks
        .last()
        .is_some_and(|check| check.assertion.operands.is_empty());
    let is_more = |guard: &&&Guard| {
        new.len() > old.len()
            && !(guard.kind == GuardKind::Return && (had_branches || ends_in_failure))
    };
    let always = fresh.iter().find(|guard| guard.condition.is_none());
    always
        .or_else(|| fresh.iter().find(is_more))
        .or_else(|| fresh.first().filter(|_| is_widened))
        .copied()
}
