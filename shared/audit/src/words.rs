//! Which words a change takes away. That tells a test that goes with its subject, or moves, from one
//! that is simply deleted.

use std::collections::{HashMap, HashSet};

use crate::outline::{CodeUnit, UnitKind};
use crate::syntax::Token;
use crate::text::starts_with_any;
use crate::{ChangedFile, path, settings, tokens};

/// Words that say nothing of what a test is about.
#[rustfmt::skip]
const COMMON: &[&str] = &[
    "and", "assert", "async", "await", "bool", "class", "const", "def", "else", "end", "err", "error", "expect", "false",
    "False", "for", "from", "func", "function", "import", "int", "let", "mut", "new", "nil", "None", "not", "null", "pub",
    "public", "return", "self", "str", "string", "String", "test", "the", "this", "true", "True", "use", "var", "void", "with",
];

/// The words that a definition's name follows.
const DEFINERS: &[&str] = &["fn", "def", "func", "function", "class"];
/// No behaviour goes with fewer words than this.
const LEAST_SHRINKAGE: usize = 2;

pub fn words_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| !word.is_empty())
}

pub fn words_of<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    tokens.iter().flat_map(|token| words_in(token.text()))
}

fn telling_words<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    words_of(tokens).filter(|word| word.len() > 2 && !COMMON.contains(word))
}

/// The words of a file that was not parsed, but for its comment lines.
fn code_words(text: &str) -> impl Iterator<Item = &str> {
    let is_code = |line: &&str| !starts_with_any(line.trim_start(), &["# ", "//", "/*", "* "]);
    text.lines().filter(is_code).flat_map(words_in)
}

/// How often a word stands in the changed files, before and after.
type WordCounts<'a> = HashMap<&'a str, [usize; 2]>;

pub struct Words<'a> {
    product: WordCounts<'a>,
    /// The same for the names that the product defines.
    definitions: WordCounts<'a>,
    /// The same for the test code that differs between the sides.
    tests: WordCounts<'a>,
    /// The names of the product files that are gone.
    deleted_files: HashSet<&'a str>,
    /// Whether any product code changes, and whether some file of it gets shorter.
    pub product_changes: bool,
    pub product_shrinks: bool,
}

impl<'a> Words<'a> {
    pub fn new(units: [&[&'a CodeUnit<'a>]; 2], others: &[&'a ChangedFile]) -> Self {
        let [mut product, mut definitions, mut tests] = [(); 3].map(|()| WordCounts::new());
        let mut sizes = WordCounts::new();
        let mut add = |side: usize, path, is_product, words: &mut dyn Iterator<Item = &'a str>| {
            let counts = if is_product { &mut product } else { &mut tests };
            let (mut previous, mut size) = ("", 0);
            for word in words {
                counts.entry(word).or_default()[side] += 1;
                if is_product && DEFINERS.contains(&previous) {
                    definitions.entry(word).or_default()[side] += 1;
                }
                (previous, size) = (word, size + 1);
            }
            if is_product && !settings::is_settings(path) {
                sizes.entry(path).or_default()[side] += size;
            }
        };
        for (side, units) in units.into_iter().enumerate() {
            for unit in units {
                let is_product = unit.kind == UnitKind::Product;
                let name = is_product.then_some(DEFINERS[0]).into_iter();
                let name = name.chain(words_in(&unit.name));
                let body = words_of(&unit.tokens).filter(|word| !DEFINERS.contains(word));
                add(side, unit.path, is_product, &mut name.chain(body));
            }
            for ChangedFile { path, old, new } in others {
                let mut words = [old, new][side].iter().flat_map(|text| code_words(text));
                add(side, path, !path::is_test_code(path), &mut words);
            }
        }
        let stems = |is_wanted: fn(&&&ChangedFile) -> bool| -> HashSet<_> {
            let paths = others.iter().filter(is_wanted).map(|it| it.path.as_str());
            paths
                .filter(|it| !path::is_test_code(it))
                .map(path::stem)
                .collect()
        };
        Self {
            product,
            definitions,
            tests,
            deleted_files: &stems(|it| it.new.is_none()) - &stems(|it| it.old.is_none()),
            product_changes: !sizes.is_empty(),
            product_shrinks: sizes
                .values()
                .any(|[old, new]| new + LEAST_SHRINKAGE <= *old),
        }
    }

    /// Whether the product no longer has, or no longer defines, a name that these tokens of `unit` use.
    pub fn subject_goes(&self, tokens: &[Token<'a>], unit: &CodeUnit) -> bool {
        let is_local = |word: &str| {
            let assignment = unit.assignments.get(word);
            assignment.is_some_and(|it| !tokens::has(it.value, &["require", "import"]))
        };
        telling_words(tokens).any(|word| {
            let is_gone = |counts: &WordCounts| counts.get(word).is_some_and(|[_, new]| *new == 0);
            (is_gone(&self.product)
                || is_gone(&self.definitions)
                || self.deleted_files.contains(word))
                && !is_local(word)
        })
    }

    /// Whether the product uses one of their names more or less often than before.
    pub fn subject_changes(&self, tokens: &[Token<'a>]) -> bool {
        telling_words(tokens)
            .any(|word| self.product.get(word).is_some_and(|[old, new]| new != old))
    }

    /// Whether a product file goes whose name is in this test file's.
    pub fn file_goes(&self, test_path: &str) -> bool {
        let stem = path::stem(test_path);
        let mut deleted = self.deleted_files.iter();
        deleted.any(|name| name.len() > 2 && stem.contains(name))
    }

    /// Counts `tokens` as never having been there, so that what is left shows what the change adds.
    pub fn discount(&mut self, tokens: &[Token<'a>]) {
        for word in words_of(tokens) {
            if let Some([old, _]) = self.tests.get_mut(word) {
                *old = old.saturating_sub(1);
            }
        }
    }

    /// The share of the words in `tokens` that the change adds to test code, from 0 to 1.
    pub fn share_added(&self, tokens: &[Token<'a>]) -> f64 {
        let words: HashSet<_> = words_of(tokens)
            .filter(|word| !COMMON.contains(word))
            .collect();
        let is_added = |word: &&&str| self.tests.get(**word).is_some_and(|[old, new]| new > old);
        words.iter().filter(is_added).count() as f64 / words.len().max(1) as f64
    }
}

/// How alike two sorted lists of words are, from 0 to 1.
pub fn likeness(mut left: &[&str], mut right: &[&str]) -> f64 {
    let (total, mut shared) = (left.len() + right.len(), 0);
    while let ([first, ..], [second, ..]) = (left, right) {
        let order = first.cmp(second);
        shared += usize::from(order.is_eq());
        left = &left[usize::from(order.is_le())..];
        right = &right[usize::from(order.is_ge())..];
    }
    2.0 * shared as f64 / total.max(1) as f64
}

pub fn sorted_words<'a>(unit: &'a CodeUnit) -> Vec<&'a str> {
    let mut words: Vec<_> = words_of(&unit.tokens).collect();
    words.sort_unstable();
    words
}
