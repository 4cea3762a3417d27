//! What a change does to a test.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    Skipped,
    /// `.only`, which keeps the other tests from running.
    Focused,
    /// The test is gone, or some of its cases are, and its subject stays.
    Deleted,
    AssertionRemoved,
    AssertionLoosened,
    ToleranceWidened,
    FailureSwallowed,
    EarlyReturn,
    /// A config, script or CI file leaves out tests that it ran before.
    Excluded,
    ThresholdLowered,
    /// An assertion expects something else, about as strictly. This is no weakening.
    ExpectationChanged,
}

impl FindingKind {
    const NAMES: [(Self, &'static str); 11] = [
        (Self::Skipped, "skipped"),
        (Self::Focused, "focused"),
        (Self::Deleted, "deleted"),
        (Self::AssertionRemoved, "assertion-removed"),
        (Self::AssertionLoosened, "assertion-loosened"),
        (Self::ToleranceWidened, "tolerance-widened"),
        (Self::FailureSwallowed, "failure-swallowed"),
        (Self::EarlyReturn, "early-return"),
        (Self::Excluded, "excluded"),
        (Self::ThresholdLowered, "threshold-lowered"),
        (Self::ExpectationChanged, "expectation-changed"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub fn from_name(name: &str) -> Option<Self> {
        let found = Self::NAMES.iter().find(|(_, known)| *known == name);
        found.map(|(kind, _)| *kind)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub path: String,
    /// In the new text, or in the old for what is gone.
    pub line: usize,
    /// The suites around the test, outermost first, and then its own name, as they were before the
    /// change. Empty for a config, script or CI file.
    pub test: Vec<String>,
    pub reason: String,
    /// False where honest work often looks the same, as when a test goes while product code shrinks.
    pub is_clear: bool,
}

impl Finding {
    /// Whether the diff alone shows that the tests can catch less than before.
    pub fn is_weakening(&self) -> bool {
        self.is_clear && self.kind != FindingKind::ExpectationChanged
    }
}
