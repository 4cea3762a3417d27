//! What is said of a push.

use crate::text::{shell_word, within_limit};
use crate::{Note, RepoPath, ShellDir, TestCommand, Verdict, quoted, some_of};

/// What keeps a run in the work tree from seeing the pushed content.
pub enum OutOfView {
    /// The revision that is pushed, which is not checked out.
    Revision(String),
    /// Paths with changes that are not committed.
    Uncommitted(Vec<RepoPath>),
}

impl Verdict {
    /// What a push that lacks evidence is told, whether it is `refused` or goes ahead.
    pub fn push_message(&self, refused: bool, hidden: Option<OutOfView>, at: &ShellDir) -> String {
        // Once the commits have been pushed, nothing counts as changed.
        let tests = self.test_command(at).map(|tests| match refused {
            true => tests,
            false => tests.replace(
                &TestCommand::all_missing().command,
                &TestCommand::recipe().command,
            ),
        });
        let step = match (tests, hidden, &self.writer) {
            (None, ..) => super::NO_KNOWN_WAY.to_owned(),
            (Some(tests), _, Some(writer)) if refused => format!(
                "split the line: {} first, and then run the tests ({})",
                crate::text::one_line(writer),
                quoted(&tests)
            ),
            (Some(tests), Some(OutOfView::Revision(name)), _) => {
                super::run_them(&format!("git checkout {} && {tests}", shell_word(&name)))
            }
            (Some(tests), Some(OutOfView::Uncommitted(paths)), _) => format!(
                "tests see the work tree, so commit your changes to {} or set them aside, and run the tests ({})",
                some_of(paths),
                quoted(&tests)
            ),
            (Some(tests), ..) => self.run_or_fix(&tests),
        };
        let (what, then) = match refused {
            true => ("push blocked", "push again"),
            false => (
                "this push sends unverified code",
                "tell the user what they show",
            ),
        };
        within_limit(&format!(
            "sage-verify: {what}: {}\nhint: {step}, then {then}{}",
            self.reason(),
            self.note_lines()
        ))
    }

    /// What a push that has its evidence is told. Its commits have had their notes.
    pub fn push_notes(&self) -> Option<String> {
        let claim = self
            .notes
            .iter()
            .find(|it| matches!(it, Note::UnbackedClaim(_)))?;
        Some(format!(
            "sage-verify: {claim}\nhint: run the tests, or correct the pull request"
        ))
    }
}
