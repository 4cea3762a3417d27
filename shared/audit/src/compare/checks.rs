//! What became of a test's assertions.

use std::collections::{HashMap, HashSet};

use super::strictness;
use crate::FindingKind::*;
use crate::assertion::{Assertion, Relation};
use crate::outline::PlacedAssertion;
use crate::pairing::UnitPair;
use crate::tokens::{self, Tokens, quote};
use crate::words::Words;
use crate::{Finding, clear_if};

/// An assertion has moved if the change adds this share of its words elsewhere.
const MOVED: f64 = 0.75;
/// Past this many comparisons a test counts as rewritten.
const MAX_COMPARISONS: usize = 40_000;
/// How many of one test's lost assertions are looked into.
const MAX_REMOVALS: usize = 50;

#[rustfmt::skip]
const HARMLESS_CALLS: &[&str] = &[
    "Log", "Logf", "Println", "Printf", "Sleep", "eprintln", "log", "print", "println", "puts", "sleep", "warn",
];

type CheckPair<'a> = (&'a PlacedAssertion<'a>, &'a PlacedAssertion<'a>);

pub struct AssertionChanges<'a> {
    pair: UnitPair<'a>,
    kept: Vec<CheckPair<'a>>,
    /// Different assertions about one value.
    edited: Vec<CheckPair<'a>>,
    pub removed: Vec<&'a PlacedAssertion<'a>>,
    added: Vec<&'a PlacedAssertion<'a>>,
    /// Whether it has gained an assertion, or a call of what may hold some.
    is_rewritten: bool,
}

impl<'a> AssertionChanges<'a> {
    pub fn new(pair: UnitPair<'a>) -> Self {
        let mut waiting = HashMap::<Tokens, Vec<&PlacedAssertion>>::new();
        for check in pair.new.checks.iter().rev() {
            waiting.entry(check.tokens).or_default().push(check);
        }
        let (mut kept, mut removed) = (Vec::new(), Vec::new());
        for old in &pair.old.checks {
            match waiting.get_mut(old.tokens).and_then(Vec::pop) {
                Some(new) => kept.push((old, new)),
                None => removed.push(old),
            }
        }
        let mut added: Vec<_> = waiting.into_values().flatten().collect();
        added.sort_by_key(|check| (check.line, check.tokens));
        let mut edited = Vec::new();
        if removed.len() * added.len() <= MAX_COMPARISONS {
            for is_counterpart in strictness::COUNTERPARTS {
                removed.retain(|old| {
                    let found = added.iter().position(|new| is_counterpart(old, new));
                    edited.extend(found.map(|at| (*old, added.remove(at))));
                    found.is_none()
                });
            }
        }
        let called: HashSet<_> = pair.old.calls.iter().collect();
        let may_assert = |name| !called.contains(name) && !HARMLESS_CALLS.contains(name);
        let is_rewritten = added.iter().any(|it| it.relation != Relation::Vacuous)
            || added.is_empty() && edited.is_empty() && pair.new.calls.iter().any(may_assert);
        Self {
            pair,
            kept,
            edited,
            removed,
            added,
            is_rewritten,
        }
    }

    pub fn findings(&self, words: &Words<'a>) -> Vec<Finding> {
        if self.pair.old.never_runs() {
            return Vec::new();
        }
        let mut same = self.kept.iter().chain(&self.edited);
        let mut findings = Vec::from_iter(same.find_map(|pair| self.disarmed(*pair)));
        findings.extend(self.kept.iter().filter_map(|it| self.widened_bound(*it)));
        for &pair in &self.edited {
            findings.extend(self.widened_bound(pair).or_else(|| self.edit(pair, words)));
        }
        let is_explained = !self.edited.is_empty()
            || words.product_shrinks
            || words.subject_changes(&self.pair.old.tokens);
        let removals = self.removed.iter().take(MAX_REMOVALS);
        findings.extend(removals.filter_map(|check| self.removal(check, !is_explained, words)));
        findings.extend(self.tolerances());
        findings.extend(self.lost_cases(words));
        findings
    }

    /// An assertion that is still there, but no longer decides.
    fn disarmed(&self, (old, new): CheckPair) -> Option<Finding> {
        let (pair, text) = (self.pair, quote(new.tokens));
        if new.is_swallowed && !pair.old.checks.iter().any(|check| check.is_swallowed) {
            let reason = format!("a failure of `{text}` is now caught");
            return Some(pair.finding(FailureSwallowed, new.line, reason));
        }
        let had_guards = pair.old.has_branches() || pair.old.guards.len() > pair.new.guards.len();
        if old.condition.is_some() || had_guards {
            return None;
        }
        let reason = format!("`{text}` now depends on `{}`", quote(new.condition?));
        let finding = pair.finding(AssertionLoosened, new.line, reason);
        let is_clear =
            self.added.is_empty() && pair.old.is_test() && pair.old.rows >= pair.new.rows;
        Some(clear_if(is_clear, finding))
    }

    fn widened_bound(&self, (old, new): CheckPair<'a>) -> Option<Finding> {
        strictness::is_bound_widened(old, new, self.pair).then(|| {
            let [old_text, new_text] = [old, new].map(|check| quote(check.tokens));
            let reason = match old_text == new_text {
                true => format!("the limit in `{old_text}` is wider"),
                false => format!("`{old_text}` became `{new_text}`"),
            };
            self.pair.finding(ToleranceWidened, new.line, reason)
        })
    }

    fn edit(&self, (old, new): CheckPair<'a>, words: &Words<'a>) -> Option<Finding> {
        // One assertion may have become several, of which another is the exact one.
        let mut strengths = self.added.iter().map(|check| check.relation.strength());
        let is_made_up_for = new.relation != Relation::Vacuous
            && strengths.any(|it| it.is_none() || it >= old.relation.strength());
        let kind = match strictness::compare(old, new)? {
            AssertionLoosened if is_made_up_for => ExpectationChanged,
            kind => kind,
        };
        let reason = format!("`{}` became `{}`", quote(old.tokens), quote(new.tokens));
        let is_clear = kind == ExpectationChanged || !words.subject_goes(old.tokens, self.pair.old);
        Some(clear_if(
            is_clear,
            self.pair.finding(kind, new.line, reason),
        ))
    }

    fn removal(&self, check: &Assertion<'a>, is_clear: bool, words: &Words<'a>) -> Option<Finding> {
        let UnitPair { old, new } = self.pair;
        let tokens = check.tokens;
        // What it compared may still be there, with nothing that fails.
        let stays = |operand: &Tokens| {
            tokens::occurrences(&new.tokens, operand) >= tokens::occurrences(&old.tokens, operand)
        };
        let moved = match !self.is_rewritten && check.operands.iter().all(stays) {
            true => 0.0,
            false => words.share_added(tokens),
        };
        if check.is_incidental() || words.subject_goes(tokens, old) || moved >= 1.0 {
            return None;
        }
        if self.is_rewritten || moved >= MOVED {
            let line = self.added.first().map_or(new.line, |check| check.line);
            let reason = format!("`{}` was rewritten", quote(tokens));
            return Some(self.pair.finding(ExpectationChanged, line, reason));
        }
        let reason = format!("`{}` is gone", quote(tokens));
        let finding = self.pair.finding(AssertionRemoved, new.line, reason);
        Some(clear_if(is_clear, finding))
    }

    /// A variable that is named as a tolerance, and has grown.
    fn tolerances(&self) -> impl Iterator<Item = Finding> {
        let UnitPair { old, new } = self.pair;
        let named = (new.assignments.values()).filter(|new| strictness::names_tolerance(new.name));
        let both = named.filter_map(|new| Some((old.assignments.get(new.name)?, new)));
        let widened = both.filter(|(old, new)| strictness::grows(old.value, new.value));
        widened.map(|(old, new)| {
            let [before, after] = [old.value, new.value].map(quote);
            let reason = format!("`{}` was `{before}` and is `{after}`", new.name);
            self.pair.finding(ToleranceWidened, new.line, reason)
        })
    }

    fn lost_cases(&self, words: &Words<'a>) -> Option<Finding> {
        let UnitPair { old, new } = self.pair;
        let mut before = old.tokens.iter();
        let is_lost = old.is_test()
            && new.rows < old.rows
            && self.removed.is_empty()
            && self.edited.is_empty()
            && new.tokens.iter().all(|it| before.any(|old| old == it))
            && !words.subject_goes(&old.tokens, old);
        let reason = "some of its cases are gone".to_owned();
        let finding = is_lost.then(|| self.pair.finding(Deleted, new.line, reason))?;
        Some(clear_if(!words.product_changes, finding))
    }
}
