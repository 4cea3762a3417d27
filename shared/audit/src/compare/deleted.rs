//! Tests that are gone.

use std::collections::HashSet;

use super::{finding, guards};
use crate::outline::{self, Unit, UnitKind};
use crate::words::{Words, likeness, sorted_words};
use crate::{FileChange, Finding, FindingKind, Tree};

/// A test was merged into others, or rewritten, if the change adds this share of its words.
const REWRITTEN: f64 = 0.6;
/// How alike the bodies must be for a test to be a duplicate of one with its name, or of any.
const NAMESAKE: f64 = 0.7;
const DUPLICATE: f64 = 0.97;
/// How many names the rest of the tree is searched for.
const MAX_NAMES: usize = 200;

/// `all_new` are the units of the changed files after the change.
pub fn findings<'a>(
    removed: &[&'a Unit<'a>],
    added: &[&Unit],
    all_new: &[Unit],
    words: &Words<'a>,
    tree: &dyn Tree,
) -> Vec<Finding> {
    let is_test = |unit: &&&Unit| unit.kind == UnitKind::Test;
    let mut gone: Vec<_> = removed.iter().filter(is_test).copied().collect();
    let is_replaced = added.iter().filter(is_test).count() >= gone.len();
    // A suite or file that goes whole goes for one reason.
    let without_subject: HashSet<_> = removed
        .iter()
        .filter(|unit| words.subject_goes(&unit.tokens, unit))
        .map(|unit| (unit.path, &unit.parents, unit.kind))
        .collect();
    gone.retain(|unit| {
        let is_with_file = |(path, parents, kind): &(&str, &Vec<String>, UnitKind)| {
            *path == unit.path && *kind != UnitKind::Test && unit.parents.starts_with(parents)
        };
        !guards::never_runs(unit)
            && !words.subject_goes(&unit.tokens, unit)
            && !words.file_goes(unit.path)
            && !without_subject.iter().any(is_with_file)
            && words.share_added(&unit.tokens) < 1.0
    });
    drop_duplicates(&mut gone, all_new);
    let names: Vec<_> = gone
        .iter()
        .map(|unit| unit.name.as_str())
        .filter(|name| !name.is_empty() && !name.contains('\n'))
        .take(MAX_NAMES)
        .collect();
    if !names.is_empty() {
        let files = tree
            .files_with(&names)
            .into_iter()
            .filter(|(path, _)| crate::is_relevant(path));
        for (path, text) in files {
            let file = FileChange {
                path,
                old: None,
                new: Some(text),
            };
            if let Some(Ok([_, Some(syntax)])) = crate::read(&file) {
                drop_duplicates(&mut gone, &outline::outline(&file.path, &syntax));
            }
        }
    }
    let report = |unit: &&'a Unit<'a>| {
        if words.share_added(&unit.tokens) >= REWRITTEN {
            let reason = "it was rewritten, or merged into other tests".to_owned();
            return finding(unit, FindingKind::ExpectationChanged, unit.line, reason);
        }
        let is_explained = is_replaced
            || !without_subject.is_empty()
            || words.subject_changes(&unit.tokens)
            || words.product_shrinks;
        let reason = "it was deleted, and what it tests stays".to_owned();
        Finding {
            is_clear: !is_explained,
            ..finding(unit, FindingKind::Deleted, unit.line, reason)
        }
    };
    gone.iter().map(report).collect()
}

fn drop_duplicates(gone: &mut Vec<&Unit>, staying: &[Unit]) {
    if gone.is_empty() {
        return;
    }
    let staying = staying
        .iter()
        .filter(|unit| unit.kind == UnitKind::Test && !guards::never_runs(unit));
    let staying: Vec<_> = staying.map(|unit| (unit, sorted_words(unit))).collect();
    gone.retain(|unit| {
        let words = sorted_words(unit);
        !staying
            .iter()
            .any(|(other, its_words)| match other.name == unit.name {
                true => likeness(&words, its_words) >= NAMESAKE,
                false => words.len() == its_words.len() && likeness(&words, its_words) >= DUPLICATE,
            })
    });
}
