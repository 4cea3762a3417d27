//! What is said of weakened tests.

use crate::{Finding, some_of};

pub(super) const NEXT_STEP: &str = "put the test back and fix the code; if the test itself is wrong, \
    commit again unchanged, and tell the user why";

pub(super) fn silenced(findings: &[Finding]) -> String {
    format!(
        "tests failed in this session, and were then weakened: {}",
        listed(findings)
    )
}

pub(super) fn expectation_changed(findings: &[Finding]) -> String {
    format!(
        "tests failed in this session, and now expect something else: {}",
        listed(findings)
    )
}

pub(super) fn unprompted(findings: &[Finding]) -> String {
    format!("this commit weakens tests: {}", listed(findings))
}

/// A few findings, each as its test and what was done to it.
fn listed(findings: &[Finding]) -> String {
    const MOST: usize = 2;
    const MAX_CHARS: usize = 80;
    let one = |finding: &Finding| {
        let test = finding
            .test
            .last()
            .map(|name| name.chars().take(MAX_CHARS).collect::<String>());
        let place = test.map_or(finding.path.clone(), |test| {
            format!("{test} in {}", finding.path)
        });
        format!("{place} ({})", finding.reason)
    };
    let shown = some_of(findings.iter().take(MOST).map(one));
    match findings.len().saturating_sub(MOST) {
        0 => shown,
        more => format!("{shown} and {more} more, which `sage-verify audit` lists"),
    }
}
