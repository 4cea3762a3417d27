//! The names of the failing tests, by which old failures are told from new ones.

use std::collections::BTreeSet;

use regex_lite::Captures;

use crate::output::OutputFilter;
use crate::output::format::{LineKind, Shape, Unit};
use crate::output::pattern::Pattern;
use crate::output::scan::{Risks, Scan};
use crate::output::text::Text;

/// Whether the runner ended at a red binary or module, and so may have left others unrun.
pub(crate) fn stopped_early(scan: &Scan) -> bool {
    scan.format.stops_at_red_unit && scan.is_red() && !scan.has(LineKind::WentOn)
}

/// The failing tests, sorted, or `None` unless the names account for every failure in the summaries.
pub(crate) fn failing(scan: &Scan, text: &Text, risks: Risks) -> Option<Vec<String>> {
    let all_in_view = match scan.format.shape {
        Shape::Once => scan.sees_end(),
        // All before the red unit that ended the run were green.
        _ if scan.format.has(LineKind::WentOn) && stopped_early(scan) => scan.sees_end(),
        _ => scan.filter == OutputFilter::Whole && !risks.killed,
    };
    let mut red = scan.summaries.iter().filter(|summary| summary.is_red());
    let is_counted = red.all(|summary| summary.stated.failed > 0 && summary.is_decided());
    if !all_in_view || !is_counted || scan.is_unfinished(risks) {
        return None;
    }

    let units = match scan.format.unit {
        Unit::None => Vec::new(),
        Unit::Before(source) | Unit::After(source) => find(source, &text.body),
    };
    let mut names = BTreeSet::new();
    let mut files = BTreeSet::new();
    for (at, name) in scan.format.names.iter().flat_map(|it| find(it, &text.body)) {
        let next = units.partition_point(|unit| unit.0 < at);
        let name = match scan.format.unit {
            Unit::None => name,
            Unit::Before(_) => format!("{} > {name}", units.get(next.checked_sub(1)?)?.1),
            Unit::After(_) => format!("{} > {name}", units.get(next)?.1),
        };
        files.insert(name.split(" > ").next()?.to_owned());
        names.insert(name);
    }
    // A file can fail with no failing test in it, as when it does not load.
    let red_files: usize = scan.summaries.iter().map(|it| it.red_files as usize).sum();
    let is_complete = names.len() == scan.counts().failed as usize && red_files <= files.len();
    (is_complete && !names.is_empty()).then(|| names.into_iter().collect())
}

/// Each match's position and name. The `items` group holds one name a line.
fn find(source: &'static str, body: &str) -> Vec<(usize, String)> {
    let pattern = Pattern::new(source);
    let Some(regex) = pattern.for_text(body) else {
        return Vec::new();
    };
    let mut names = Vec::new();
    for found in regex.captures_iter(body) {
        let at = found.get(0).map_or(0, |all| all.start());
        match found.name("items") {
            Some(items) => names.extend(items.as_str().lines().map(|item| (at, item_name(item)))),
            None => names.push((at, join(&found))),
        }
    }
    names
}

/// A listed name, less the line number that a doc-test's has.
fn item_name(item: &str) -> String {
    item.rsplit_once(" (line ")
        .map_or(item, |split| split.0)
        .trim()
        .to_owned()
}

/// The groups of a match as one name, with the `file` group first.
fn join(found: &Captures) -> String {
    let file = found.name("file");
    let others = found
        .iter()
        .skip(1)
        .flatten()
        .filter(|group| Some(*group) != file);
    let groups = file.into_iter().chain(others);
    let parts: Vec<&str> = groups
        .flat_map(|group| group.as_str().lines())
        .map(str::trim)
        .collect();
    parts.join(" > ")
}
