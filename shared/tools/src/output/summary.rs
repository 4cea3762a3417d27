//! One summary, put together from the named groups of its lines.

use regex_lite::Captures;
use sage_policy::Counts;

use crate::names::listed;

const PASSED: &str = "passed pass passes xfailed xpassed flaky";
const FAILED: &str =
    "failed fail fails failure failures error errors errored timed exec unexpected invalid";
const SKIPPED: &str = "skipped skip skips ignored pending todo excluded incomplete";
const TOTAL: &str =
    "total run runs test tests example examples doctest doctests property properties";

#[derive(Clone, Debug, Default)]
pub(crate) struct Summary {
    /// The tests that are said to have passed, failed or been skipped.
    pub stated: Counts,
    /// How many there were in all, from a runner that does not say how many passed.
    total: u32,
    /// How many must be accounted for.
    pub planned: Option<u32>,
    /// How many test files failed.
    pub red_files: u32,
    /// Whether it is red, whatever the counts.
    flagged: bool,
    /// Whether it says how many tests passed.
    pub is_counted: bool,
    /// Whether the line is in view on which a failure would show.
    pub has_verdict: bool,
    pub line_count: usize,
    pub last_line: usize,
    /// The position in its format of the rule that `last_line` matched, unless no line may follow.
    pub last_rule: Option<usize>,
}

impl Summary {
    /// Adds what one line says. The groups' names are listed at [`crate::output::format::LineKind`].
    pub fn add(&mut self, line: &Captures) {
        let group = |name| line.name(name).map(|found| found.as_str());
        let number = |name| group(name).map(|text| text.parse().unwrap_or(1));
        for name in ["passed", "failed", "skipped", "total"] {
            self.count(name, number(name).unwrap_or(0));
        }
        for (word, count) in group("list").into_iter().flat_map(items) {
            self.count(&word, count);
        }
        let files = group("files").into_iter().flat_map(items);
        let red_files = files.filter(|(word, _)| listed(FAILED, word));
        self.red_files = red_files.fold(self.red_files, |sum, item| sum.saturating_add(item.1));
        self.planned = number("planned").or(self.planned);
        if let (Some(_), Some(planned)) = (group("rest_failed"), self.planned) {
            self.stated.failed = planned.saturating_sub(self.stated.passed);
        }
        self.flagged |= group("red").is_some();
        let counting = ["passed", "total", "list", "planned", "none"];
        self.is_counted |= counting.into_iter().any(|name| group(name).is_some());
    }

    fn count(&mut self, word: &str, count: u32) {
        let sums = [
            (PASSED, &mut self.stated.passed),
            (FAILED, &mut self.stated.failed),
            (SKIPPED, &mut self.stated.skipped),
            (TOTAL, &mut self.total),
        ];
        if let Some((_, sum)) = sums.into_iter().find(|(words, _)| listed(words, word)) {
            *sum = sum.saturating_add(count);
        }
    }

    pub fn counts(&self) -> Counts {
        let mut counts = self.stated;
        if counts.passed == 0 {
            counts.passed = self.total.saturating_sub(self.accounted());
        }
        counts
    }

    /// How many tests have a stated result.
    fn accounted(&self) -> u32 {
        let others = self.stated.failed.saturating_add(self.stated.skipped);
        others.saturating_add(self.stated.passed)
    }

    pub fn is_red(&self) -> bool {
        self.flagged || self.stated.failed > 0 || self.red_files > 0
    }

    /// Whether enough of it is in view that a failure would show.
    pub fn is_decided(&self) -> bool {
        self.has_verdict && self.planned.is_none_or(|it| it == self.accounted())
    }
}

/// The items of a list such as `1 failed, 2 passed` or `Failures: 1, skipped=2`.
fn items(list: &str) -> impl Iterator<Item = (String, u32)> {
    let items = list
        .split([',', ';', '|'])
        .flat_map(|part| part.split(" and "));
    items.filter_map(|item| {
        // What follows in brackets is a total or a detail: `2 passed (1 slow)`.
        let item = item.split('(').next()?.to_ascii_lowercase();
        let words: Vec<&str> = item
            .split([' ', ':', '=', '.'])
            .filter(|w| !w.is_empty())
            .collect();
        let count = words
            .iter()
            .find(|word| word.bytes().all(|b| b.is_ascii_digit()))?;
        if words.contains(&"expected") || words.iter().any(|word| word.starts_with("subtest")) {
            // An expected failure is none, and a subtest that passed is no further test.
            if !words.contains(&"failed") {
                return None;
            }
        }
        let known = |list| words.iter().find(|word| listed(list, word));
        let word = [FAILED, SKIPPED, PASSED, TOTAL]
            .into_iter()
            .find_map(known)?;
        Some(((*word).to_owned(), count.parse().unwrap_or(u32::MAX)))
    })
}
