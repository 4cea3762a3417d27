//! What a failing test's name and a narrowed command tell about each other.

use crate::{Check, RepoPath};

/// Options that run just the tests that failed last time.
#[rustfmt::skip]
const RERUNS_FAILED: &[&str] = &["--failed", "--last-failed", "--lf", "--only-failures", "--onlyFailures", "--rerun-failed"];
/// Options whose value is matched against a test's own name.
#[rustfmt::skip]
const NAME_FILTERS: &[&str] = &["--filter", "--grep", "--test-name-pattern", "--testNamePattern", "-g", "-k", "-run", "-t"];
/// Words that change how tests run or report, and not which.
#[rustfmt::skip]
const NEUTRAL: &[&str] = &[
    "--", "--exact", "--nocapture", "--quiet", "--tb", "--verbose", "-count", "-q", "-qq", "-s", "-v", "-vv", "-x", "-xq",
    "-xsv", "-xv", "-xvs",
];

/// The part of a test's name that its author wrote: `test_add` of `tests/test_a.py::T::test_add[1]`.
pub fn own_name(test: &str) -> &str {
    let test = test.split('[').next().unwrap_or(test);
    let name = test.rsplit(" > ").next().unwrap_or(test);
    name.rsplit("::").next().unwrap_or(name)
}

/// The file that a test's name begins with, if its runner puts one there.
pub fn file_of(test: &str, run: &Check) -> Option<RepoPath> {
    let (file, _) = test.split_once("::").or(test.split_once(" > "))?;
    let path = run.dir.join(file.trim_start_matches("./"));
    crate::Language::of_source(&path).map(|_| path)
}

/// A recorded command's words. Only single quotes occur in one.
fn words(command: &str) -> Vec<&str> {
    let parts = command.split('\'').enumerate();
    let words = parts.flat_map(|(index, part)| match index % 2 {
        0 => part.split_whitespace().collect(),
        _ => vec![part],
    });
    words.collect()
}

impl Check {
    /// Whether this pass surely ran `test`, which failed in `red`. In doubt it did not.
    pub(crate) fn reran(&self, test: &str, red: &Check) -> bool {
        let (Some(counts), true) = (self.counts, self.dir == red.dir) else {
            return false;
        };
        let earlier = words(&red.command);
        let added = words(&self.command).into_iter();
        let mut added = added.filter(|word| !earlier.contains(word) || NAME_FILTERS.contains(word));
        let (mut by_name, mut by_place, mut has_place) = (false, false, false);
        while let Some(word) = added.next() {
            let (option, value) = word.split_once('=').unzip();
            let option = option.unwrap_or(word);
            if NAME_FILTERS.contains(&option) {
                let filter = value
                    .filter(|value| !value.is_empty())
                    .or_else(|| added.next());
                if filter.map(|it| it.trim_matches(['^', '$'])) != Some(own_name(test)) {
                    return false;
                }
                by_name = true;
            } else if RERUNS_FAILED.contains(&option) {
                by_name = counts.passed as usize >= red.failing.len();
            } else if !word.starts_with('-') {
                let rest = test.strip_prefix(word.trim_start_matches("./").trim_end_matches('/'));
                by_name |= word == test || word == own_name(test);
                by_place |= rest.is_some_and(|rest| rest.starts_with([':', '/', ' ', '[']));
                has_place |= word != test && word != own_name(test);
            } else if !NEUTRAL.contains(&option) {
                return false;
            }
        }
        // Among a whole file's tests, this very one may have been skipped.
        let none_skipped = counts.skipped <= red.counts.map_or(0, |counts| counts.skipped);
        let is_named = words(&self.command).contains(&test);
        counts.passed > 0
            && (is_named || (by_name && !has_place) || (by_place && (by_name || none_skipped)))
    }
}
