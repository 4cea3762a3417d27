//! Finds each old test among the new ones, though it was edited, renamed or moved.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use crate::outline::{CodeUnit, UnitKind};
use crate::words::{likeness, sorted_words};
use crate::{Finding, FindingKind};

/// How alike the bodies must be of two tests with one name in different places, and with two names.
const MOVED: f64 = 0.5;
const RENAMED: f64 = 0.75;
/// Past this many comparisons, tests with new names and new bodies are left unpaired.
const MAX_COMPARISONS: usize = 250_000;

type Units<'a> = Vec<&'a CodeUnit<'a>>;

/// One unit, before and after.
#[derive(Clone, Copy)]
pub struct UnitPair<'a> {
    pub old: &'a CodeUnit<'a>,
    pub new: &'a CodeUnit<'a>,
}

impl UnitPair<'_> {
    pub fn finding(self, kind: FindingKind, line: usize, reason: String) -> Finding {
        Finding {
            path: self.new.path.to_owned(),
            ..self.old.finding(kind, line, reason)
        }
    }
}

pub struct Pairing<'a> {
    pub pairs: Vec<UnitPair<'a>>,
    pub removed: Units<'a>,
    pub added: Units<'a>,
}

impl<'a> Pairing<'a> {
    pub fn new(old: &'a [CodeUnit<'a>], new: &'a [CodeUnit<'a>]) -> Self {
        let mut pairing = Self {
            pairs: Vec::new(),
            removed: old.iter().collect(),
            added: new.iter().collect(),
        };
        let place = |unit: &'a CodeUnit| (unit.path, &unit.parents, &unit.name);
        let is_suite = |unit: &CodeUnit| unit.kind == UnitKind::Suite;
        pairing.by_key(|unit| (place(unit), &unit.tokens));
        pairing.by_key(|unit| (unit.kind, &unit.name, &unit.tokens));
        pairing.by_key(|unit| (unit.kind, unit.path, &unit.tokens));
        pairing.by_likeness(0.0, |old, new| place(old) == place(new));
        pairing.by_key(place);
        pairing.by_likeness(MOVED, |old, new| old.name == new.name && !is_suite(old));
        pairing.by_likeness(RENAMED, |old, new| old.is_test() && !is_suite(new));
        pairing
    }

    fn by_key<K: Eq + Hash>(&mut self, key: impl Fn(&'a CodeUnit<'a>) -> K) {
        let mut waiting = HashMap::<K, VecDeque<usize>>::new();
        for (at, unit) in self.added.iter().enumerate() {
            waiting.entry(key(unit)).or_default().push_back(at);
        }
        let removed = self.removed.iter().enumerate();
        let found =
            removed.filter_map(|(at, unit)| Some((at, waiting.get_mut(&key(unit))?.pop_front()?)));
        self.take(found.collect());
    }

    fn by_likeness(&mut self, least: f64, may_pair: impl Fn(&'a CodeUnit, &'a CodeUnit) -> bool) {
        if self.removed.len() * self.added.len() > MAX_COMPARISONS || self.removed.is_empty() {
            return;
        }
        let added: Vec<_> = self.added.iter().map(|unit| sorted_words(unit)).collect();
        let mut candidates = Vec::new();
        for (from, old) in self.removed.iter().enumerate() {
            let words = sorted_words(old);
            for to in (0..added.len()).filter(|to| may_pair(old, self.added[*to])) {
                candidates.push((likeness(&words, &added[to]), (from, to)));
            }
        }
        candidates.retain(|(likeness, _)| *likeness >= least);
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.take(candidates.into_iter().map(|(_, places)| places).collect());
    }

    /// Pairs the units at these places, but for those that an earlier entry has taken.
    fn take(&mut self, places: Vec<(usize, usize)>) {
        let [mut removed, mut added] = [&self.removed, &self.added]
            .map(|units| units.iter().copied().map(Some).collect::<Vec<_>>());
        for (from, to) in places {
            if let (Some(old), Some(new)) = (removed[from], added[to]) {
                self.pairs.push(UnitPair { old, new });
                (removed[from], added[to]) = (None, None);
            }
        }
        self.removed = removed.into_iter().flatten().collect();
        self.added = added.into_iter().flatten().collect();
    }
}
