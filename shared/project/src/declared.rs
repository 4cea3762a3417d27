//! Whether a command that the config declares as tests is any.

use std::path::Path;

use sage_policy::text::one_line;
use sage_tools::{Action, CommandKind, Step};

use crate::TaskScript;

/// A warning if `command` is known to run no tests, as a linter or a type checker is.
pub fn runs_no_tests(command: &str, root: &Path) -> Option<String> {
    let steps = TaskScript::read(command, root, root).line.steps;
    let is_other = |step: &Step| {
        matches!(
            step.kind,
            CommandKind::Tool(Action::Quiet | Action::Format | Action::NoTest(_))
        )
    };
    (!steps.is_empty() && steps.iter().all(is_other)).then(|| {
        format!(
            "`{}` runs no tests, yet `test_commands` lets it count as a test run; \
             a linter or a type checker belongs under `checks`",
            one_line(command)
        )
    })
}
