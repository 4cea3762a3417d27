//! What became of a test's assertions.

use std::collections::{HashMap, HashSet};

use super::{Pair, guards, strictness};
use crate::assertion::Relation;
use crate::outline::{PlacedAssertion, UnitKind};
use crate::tokens::{Tokens, quote};
use crate::words::Words;
use crate::{Finding, FindingKind};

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
    pair: Pair<'a>,
    kept: Vec<CheckPair<'a>>,
    /// Different assertions about one value.
    edited: Vec<CheckPair<'a>>,
    removed: Vec<&'a PlacedAssertion<'a>>,
    added: Vec<&'a PlacedAssertion<'a>>,
    /// Whether it has gained an assertion, or a call of what may hold some.
    is_rewritten: bool,
}

impl<'a> AssertionChanges<'a> {
    pub fn new(pair: Pair<'a>) -> Self {
        let mut waiting = HashMap::<Tokens, Vec<&PlacedAssertion>>::new();
        for check in pair.new.checks.iter().rev() {
            waiting
                .entry(check.assertion.tokens)
                .or_default()
                .push(check);
        }
        let (mut kept, mut removed) = (Vec::new(), Vec::new());
        for old in &pair.old.checks {
            match waiting.get_mut(old.assertion.tokens).and_then(Vec::pop) {
                Some(new) => kept.push((old, new)),
                None => removed.push(old),
            }
        }
        let mut added: Vec<_> = waiting.into_values().flatten().collect();
        added.sort_by_key(|check| (check.line, check.assertion.tokens));
        let mut edited = Vec::new();
        if removed.len() * added.len() <= MAX_COMPARISONS {
            for is_counterpart in strictness::COUNTERPARTS {
                removed.retain(|old| {
                    let found = added
                        .iter()
                        .position(|new| is_counterpart(&old.assertion, &new.assertion));
                    edited.extend(found.map(|at| (*old, added.remove(at))));
                    found.is_none()
                });
            }
        }
        let called: HashSet<_> = pair.old.calls.iter().collect();
        let may_assert = |name| !called.contains(name) && !HARMLESS_CALLS.contains(name);
        let is_rewritten = added
            .iter()
            .any(|check| check.assertion.relation != Relation::Vacuous)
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

    pub fn discount(&self, words: &mut Words<'a>) {
        self.removed
            .iter()
            .for_each(|check| words.discount(check.assertion.tokens));
    }

    pub fn findings(&self, words: &Words<'a>) -> Vec<Finding> {
        if guards::never_runs(self.pair.old) {
            return Vec::new();
        }
        let same = self.kept.iter().chain(&self.edited);
        let mut findings: Vec<_> = same
            .filter_map(|pair| self.disarmed(*pair))
            .take(1)
            .collect();
        findings.extend(
            self.kept
                .iter()
                .filter_map(|pair| self.widened_bound(*pair)),
        );
        findings.extend(self.edited.iter().filter_map(|pair| {
            self.widened_bound(*pair)
                .or_else(|| self.edit(*pair, words))
        }));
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
        let text = quote(new.assertion.tokens);
        let checks = &self.pair.old.checks;
        if new.is_swallowed && !checks.iter().any(|check| check.is_swallowed) {
            let reason = format!("a failure of `{text}` is now caught");
            return Some(
                self.pair
                    .finding(FindingKind::FailureSwallowed, new.line, reason),
            );
        }
        let had_guards = checks.iter().any(|check| check.condition.is_some())
            || self.pair.old.guards.len() > self.pair.new.guards.len();
        let condition = new
            .condition
            .filter(|_| old.condition.is_none() && !had_guards)?;
        let reason = format!("`{text}` now depends on `{}`", quote(condition));
        let finding = self
            .pair
            .finding(FindingKind::AssertionLoosened, new.line, reason);
        Some(Finding {
            is_clear: self.added.is_empty()
                && self.pair.old.kind == UnitKind::Test
                && self.pair.old.rows >= self.pair.new.rows,
            ..finding
        })
    }

    fn widened_bound(&self, (old, new): CheckPair<'a>) -> Option<Finding> {
        let [before, after] =
            [self.pair.old, self.pair.new].map(|unit| move |operand| unit.value_of(operand));
        strictness::is_bound_widened(&old.assertion, &new.assertion, [&before, &after]).then(|| {
            let [old_text, new_text] = [old, new].map(|check| quote(check.assertion.tokens));
            let reason = match old_text == new_text {
                true => format!("the limit in `{old_text}` is wider"),
                false => format!("`{old_text}` became `{new_text}`"),
            };
            self.pair
                .finding(FindingKind::ToleranceWidened, new.line, reason)
        })
    }

    fn edit(&self, (old, new): CheckPair<'a>, words: &Words<'a>) -> Option<Finding> {
        let (before, after) = (&old.assertion, &new.assertion);
        // One assertion may have become several, of which another is the exact one.
        let is_made_up_for = || {
            self.added.iter().any(|check| {
                check
                    .assertion
                    .relation
                    .strength()
                    .is_none_or(|strength| Some(strength) >= before.relation.strength())
            })
        };
        let kind = match strictness::compare(before, after)? {
            FindingKind::AssertionLoosened
                if after.relation != Relation::Vacuous && is_made_up_for() =>
            {
                FindingKind::ExpectationChanged
            }
            kind => kind,
        };
        let reason = format!(
            "`{}` became `{}`",
            quote(before.tokens),
            quote(after.tokens)
        );
        let is_clear = kind == FindingKind::ExpectationChanged
            || !words.subject_goes(before.tokens, self.pair.old);
        Some(Finding {
            is_clear,
            ..self.pair.finding(kind, new.line, reason)
        })
    }

    fn removal(
        &self,
        check: &PlacedAssertion<'a>,
        is_clear: bool,
        words: &Words<'a>,
    ) -> Option<Finding> {
        let Pair { old, new } = self.pair;
        let tokens = check.assertion.tokens;
        // What it compared may still be there, with nothing that fails.
        let stays = |operand: &Tokens| {
            let [before, after] = [old, new].map(|unit| {
                unit.tokens
                    .windows(operand.len().max(1))
                    .filter(|run| run == operand)
                    .count()
            });
            after >= before
        };
        let is_disarmed = !self.is_rewritten && check.assertion.operands.iter().all(stays);
        let moved = if is_disarmed {
            0.0
        } else {
            words.share_added(tokens)
        };
        if check.assertion.is_incidental() || words.subject_goes(tokens, old) || moved >= 1.0 {
            return None;
        }
        if self.is_rewritten || moved >= MOVED {
            let line = self.added.first().map_or(new.line, |check| check.line);
            let reason = format!("`{}` was rewritten", quote(tokens));
            return Some(
                self.pair
                    .finding(FindingKind::ExpectationChanged, line, reason),
            );
        }
        let reason = format!("`{}` is gone", quote(tokens));
        Some(Finding {
            is_clear,
            ..self
                .pair
                .finding(FindingKind::AssertionRemoved, new.line, reason)
        })
    }

    /// A variable that is named as a tolerance, and has grown.
    fn tolerances(&self) -> impl Iterator<Item = Finding> {
        let Pair { old, new } = self.pair;
        let named = (new.assignments.values()).filter(|new| strictness::names_tolerance(new.name));
        let both = named.filter_map(|new| Some((old.assignments.get(new.name)?, new)));
        let widened = both.filter(|(old, new)| strictness::grows(old.value, new.value));
        widened.map(|(old, new)| {
            let reason = format!(
                "`{}` was `{}` and is `{}`",
                new.name,
                quote(old.value),
                quote(new.value)
            );
            self.pair
                .finding(FindingKind::ToleranceWidened, new.line, reason)
        })
    }

    fn lost_cases(&self, words: &Words<'a>) -> Option<Finding> {
        let Pair { old, new } = self.pair;
        let mut before = old.tokens.iter();
        let is_lost = old.kind == UnitKind::Test
            && new.rows < old.rows
            && self.removed.is_empty()
            && self.edited.is_empty()
            && new
                .tokens
                .iter()
                .all(|token| before.any(|old| old == token))
            && !words.subject_goes(&old.tokens, old);
        is_lost.then(|| Finding {
            is_clear: !words.product_changes,
            ..self.pair.finding(
                FindingKind::Deleted,
                new.line,
                "some of its cases are gone".to_owned(),
            )
        })
    }
}
