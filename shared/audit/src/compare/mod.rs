//! Compares the tests before a change with the tests after it.

mod checks;
mod deleted;
mod guards;
mod strictness;

use crate::outline::{Unit, UnitKind};
use crate::pairing::Pairing;
use crate::words::Words;
use crate::{FileChange, Finding, FindingKind, Tree};

/// One unit, before and after.
#[derive(Clone, Copy)]
struct Pair<'a> {
    old: &'a Unit<'a>,
    new: &'a Unit<'a>,
}

impl Pair<'_> {
    fn finding(self, kind: FindingKind, line: usize, reason: String) -> Finding {
        Finding {
            path: self.new.path.to_owned(),
            ..finding(self.old, kind, line, reason)
        }
    }
}

fn finding(unit: &Unit, kind: FindingKind, line: usize, reason: String) -> Finding {
    let names = unit.parents.iter().chain([&unit.name]);
    Finding {
        kind,
        path: unit.path.to_owned(),
        line,
        test: names.filter(|name| !name.is_empty()).cloned().collect(),
        reason,
        is_clear: true,
    }
}

/// `others` are the changed files that were not parsed.
pub fn findings<'a>(
    old: &'a [Unit<'a>],
    new: &'a [Unit<'a>],
    others: &[&'a FileChange],
    tree: &dyn Tree,
) -> Vec<Finding> {
    let Pairing {
        pairs,
        removed,
        added,
    } = Pairing::new(old, new);
    let pairs: Vec<_> = pairs
        .into_iter()
        .map(|[old, new]| Pair { old, new })
        .collect();
    let mut findings: Vec<_> = pairs
        .iter()
        .flat_map(|pair| guards::compare(*pair))
        .collect();
    findings.extend(added.iter().filter_map(|unit| guards::focus(unit)));

    let edited: Vec<_> = pairs
        .into_iter()
        .filter(|pair| pair.old.tokens != pair.new.tokens)
        .collect();
    let before: Vec<_> = edited
        .iter()
        .map(|pair| pair.old)
        .chain(removed.iter().copied())
        .collect();
    let after: Vec<_> = edited
        .iter()
        .map(|pair| pair.new)
        .chain(added.iter().copied())
        .collect();
    let mut words = Words::new([&before, &after], others);
    removed.iter().for_each(|unit| words.discount(&unit.tokens));

    let edited = edited
        .iter()
        .filter(|pair| pair.old.kind != UnitKind::Product);
    let changes: Vec<_> = edited
        .map(|pair| checks::AssertionChanges::new(*pair))
        .collect();
    changes
        .iter()
        .for_each(|changes| changes.discount(&mut words));
    findings.extend(changes.iter().flat_map(|changes| changes.findings(&words)));
    findings.extend(deleted::findings(&removed, &added, new, &words, tree));
    findings
}
