//! Compares the tests before a change with the tests after it.

mod checks;
mod deleted;
mod guards;
mod strictness;

use crate::outline::{CodeUnit, UnitKind};
use crate::pairing::Pairing;
use crate::words::Words;
use crate::{ChangedFile, Finding, UnchangedFiles};
use checks::AssertionChanges;

/// `others` are the changed files that were not parsed.
pub fn findings<'a>(
    old: &'a [CodeUnit<'a>],
    new: &'a [CodeUnit<'a>],
    others: &[&'a ChangedFile],
    tree: &dyn UnchangedFiles,
) -> Vec<Finding> {
    let Pairing {
        mut pairs,
        removed,
        added,
    } = Pairing::new(old, new);
    let mut findings: Vec<_> = pairs.iter().copied().filter_map(guards::compare).collect();
    findings.extend(added.iter().copied().filter_map(guards::focus));

    pairs.retain(|pair| pair.old.tokens != pair.new.tokens);
    let (mut before, mut after): (Vec<_>, Vec<_>) = pairs.iter().map(|it| (it.old, it.new)).unzip();
    before.extend(&removed);
    after.extend(&added);
    let mut words = Words::new([&before, &after], others);
    removed.iter().for_each(|unit| words.discount(&unit.tokens));

    pairs.retain(|pair| pair.old.kind != UnitKind::Product);
    let changes: Vec<_> = pairs.into_iter().map(AssertionChanges::new).collect();
    for check in changes.iter().flat_map(|changes| &changes.removed) {
        words.discount(check.tokens);
    }
    findings.extend(changes.iter().flat_map(|changes| changes.findings(&words)));
    findings.extend(deleted::findings(&removed, &added, new, &words, tree));
    findings
}
