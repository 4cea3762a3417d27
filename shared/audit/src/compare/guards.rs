//! Tests that run less than before.

use crate::FindingKind::{EarlyReturn, Focused, Skipped};
use crate::guard::{GuardKind, TestGuard};
use crate::outline::{CodeUnit, UnitKind};
use crate::pairing::UnitPair;
use crate::tokens::{self, quote};
use crate::{Finding, clear_if};

pub fn focus(unit: &CodeUnit) -> Option<Finding> {
    let guard = unit.guards.iter().find(|it| it.kind == GuardKind::Focus)?;
    let reason = format!(
        "`{}` keeps the other tests from running",
        quote(guard.tokens)
    );
    Some(unit.finding(Focused, guard.line, reason))
}

pub fn compare(pair: UnitPair) -> Option<Finding> {
    let UnitPair { old, new } = pair;
    if let (None, Some(finding)) = (focus(old), focus(new)) {
        return Some(finding);
    }
    if old.never_runs() || !matches!(old.kind, UnitKind::Test | UnitKind::Helper) {
        return None;
    }
    if old.is_test() && !new.is_test() {
        let is_same = old.tokens.ends_with(&new.tokens);
        let reason = "it is no longer named or marked as a test".to_owned();
        return is_same.then(|| pair.finding(Skipped, new.line, reason));
    }
    let guard = new_guard(pair)?;
    let under = match guard.condition {
        Some(condition) if condition != guard.tokens => format!(" under `{}`", quote(condition)),
        _ => String::new(),
    };
    let text = quote(guard.tokens);
    let (kind, reason) = match guard.kind {
        GuardKind::Return => (EarlyReturn, format!("it now returns early{under}")),
        GuardKind::Skip => (Skipped, format!("`{text}` was added{under}")),
        _ => (Skipped, format!("it now depends on `{text}`")),
    };
    let finding = pair.finding(kind, guard.line, reason);
    Some(clear_if(guard.kind != GuardKind::Feature, finding))
}

/// A guard that is more than an old one respelled.
fn new_guard<'a>(pair: UnitPair<'a>) -> Option<&'a TestGuard<'a>> {
    let [old, new] = [pair.old, pair.new].map(|unit| {
        // A helper's conditions say where it is needed, not which tests run.
        let counts = |guard: &&TestGuard| {
            guard.kind == GuardKind::Skip || unit.is_test() && guard.kind != GuardKind::Focus
        };
        unit.guards.iter().filter(counts).collect::<Vec<_>>()
    });
    let is_same = |a: &TestGuard, b: &TestGuard| (a.tokens, a.condition) == (b.tokens, b.condition);
    let mut fresh = new.clone();
    fresh.retain(|guard| !old.iter().any(|old| is_same(old, guard)));
    let reasons =
        |guards: &[&TestGuard]| guards.iter().copied().map(further_reasons).sum::<usize>();
    let is_widened = new.len() == old.len() && reasons(&new) > reasons(&old);
    // A loop of tries returns on success, and the test fails after it.
    let last = pair.new.checks.last();
    let may_return = pair.old.has_branches() || last.is_some_and(|it| it.operands.is_empty());
    let is_more = |kind| new.len() > old.len() && !(kind == GuardKind::Return && may_return);
    let always = fresh.iter().find(|guard| guard.condition.is_none());
    let other = || fresh.iter().find(|it| is_widened || is_more(it.kind));
    always.or_else(other).copied()
}

/// How many reasons for not running its condition gives, beyond the first.
fn further_reasons(guard: &TestGuard) -> usize {
    let joiners = match guard.kind {
        GuardKind::Condition => ["and", "&&"],
        _ => ["or", "||"],
    };
    tokens::count(guard.condition.unwrap_or_default(), &joiners)
}
