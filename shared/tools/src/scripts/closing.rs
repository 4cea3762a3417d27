//! Scripts such as `jest && prettier --check .`, whose last line shows that every step passed.

use super::line_of;
use crate::args::{Args, whole};
use crate::{Context, Invocation, Step, TestCall, read_script, steps_behind};

/// Checkers, and how the line begins with which each ends a clean run and no other.
///
/// Ruff is left out, since any script might print its `All checks passed!`.
const CHECKERS: &[(&str, &str)] = &[
    ("prettier", "All matched files use Prettier code style!"),
    ("markdownlint-cli2", "Summary: 0 error(s)"),
    ("mypy", "Success: no issues found"),
];

fn printed_by(step: &Step) -> Option<&'static str> {
    let mut rows = CHECKERS.iter();
    let row = rows.find(|row| Args::of(&step.call, row.0, whole("")).is_some())?;
    Some(row.1)
}

/// The line that `call` prints last only if all of its script passed.
pub fn closing_line(call: &Invocation, test: &TestCall, context: &Context) -> Option<&'static str> {
    let (dir, text) = test.last_script.as_ref()?;
    // Spares most scripts a second reading.
    if !text.contains("&&") {
        return None;
    }
    let steps = read_script(text, Some(dir), false, context).steps;
    let (last, earlier) = steps.split_last()?;
    if !(0..earlier.len()).all(|at| last.after.contains(&at)) {
        return None;
    }
    // The checker itself, or a script that is nothing else.
    let ([checker] | [checker, _]) = &steps_behind(&last.typed, dir, context).1[..] else {
        return None;
    };
    let line = printed_by(checker)?;
    // A second checker could have printed it ahead of tests that then failed in silence.
    let all = steps_behind(&line_of(&call.words), dir, context).1;
    let printers = all.iter().filter(|step| printed_by(step) == Some(line));
    (printers.count() == 1).then_some(line)
}
