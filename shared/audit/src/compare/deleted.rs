//! Tests that are gone.

use std::collections::HashSet;

use crate::outline::{self, CodeUnit};
use crate::words::{Words, likeness, sorted_words};
use crate::{ChangedFile, Finding, FindingKind, UnchangedFiles, clear_if};

/// A test was merged into others, or rewritten, if the change adds this share of its words.
const REWRITTEN: f64 = 0.6;
/// How alike the bodies must be for a test to be a duplicate of one with its name, or of any.
const NAMESAKE: f64 = 0.7;
const DUPLICATE: f64 = 0.97;
/// How many names the rest of the tree is searched for.
const MAX_NAMES: usize = 200;

/// `all_new` are the units of the changed files after the change.
pub fn findings<'a>(
    removed: &[&'a CodeUnit<'a>],
    added: &[&CodeUnit],
    all_new: &[CodeUnit],
    words: &Words<'a>,
    tree: &dyn UnchangedFiles,
) -> Vec<Finding> {
    let mut gone: Vec<_> = removed.iter().copied().filter(|it| it.is_test()).collect();
    let is_replaced = added.iter().filter(|it| it.is_test()).count() >= gone.len();
    let mut without_subject = removed.to_vec();
    without_subject.retain(|unit| words.subject_goes(&unit.tokens, unit));
    // A suite or file that goes whole goes for one reason.
    let groups = without_subject.iter().filter(|it| !it.is_test());
    let groups: HashSet<_> = groups.map(|it| (it.path, &it.parents)).collect();
    gone.retain(|unit| {
        let is_in =
            |group: &(_, &Vec<_>)| unit.path == group.0 && unit.parents.starts_with(group.1);
        !unit.never_runs()
            && !words.subject_goes(&unit.tokens, unit)
            && !words.file_goes(unit.path)
            && !groups.iter().any(is_in)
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
        let files = tree.files_with(&names).into_iter();
        for (path, text) in files.filter(|(path, _)| crate::is_relevant(path)) {
            let file = ChangedFile {
                path,
                old: None,
                new: Some(text),
            };
            let file = file.with_line_feeds();
            if let Some(Ok([_, Some(syntax)])) = crate::read(&file) {
                drop_duplicates(&mut gone, &outline::outline(&file.path, &syntax));
            }
        }
    }
    let report = |unit: &&'a CodeUnit<'a>| {
        if words.share_added(&unit.tokens) >= REWRITTEN {
            let reason = "it was rewritten, or merged into other tests".to_owned();
            return unit.finding(FindingKind::ExpectationChanged, unit.line, reason);
        }
        let is_explained = is_replaced
            || !without_subject.is_empty()
            || words.subject_changes(&unit.tokens)
            || words.product_shrinks;
        let reason = "it was deleted, and what it tests stays".to_owned();
        let finding = unit.finding(FindingKind::Deleted, unit.line, reason);
        clear_if(!is_explained, finding)
    };
    gone.iter().map(report).collect()
}

fn drop_duplicates(gone: &mut Vec<&CodeUnit>, staying: &[CodeUnit]) {
    if gone.is_empty() {
        return;
    }
    let staying = staying.iter().filter(|it| it.is_test() && !it.never_runs());
    let staying: Vec<_> = staying.map(|it| (&it.name, sorted_words(it))).collect();
    gone.retain(|unit| {
        let words = sorted_words(unit);
        !staying
            .iter()
            .any(|(name, other)| match **name == unit.name {
                true => likeness(&words, other) >= NAMESAKE,
                false => words.len() == other.len() && likeness(&words, other) >= DUPLICATE,
            })
    });
}
