//! Two spellings of one test run, as in `.venv/bin/pytest || python3 -m pytest` or the arms of an `if`.
//!
//! Nothing tells which of them ran, and it does not matter. So they become one step, which has
//! passed if either has, and whose output is read as that of a loop: one red summary is red.

use std::mem;
use std::ops::Range;

use sage_policy::Scope;
use sage_shell::{Operation, SimpleCommand};

use crate::{Action, CommandKind, Step, TestCall};

/// The test run, among the `skipped` commands, that the last of `commands` spells anew.
pub fn retried(commands: &[SimpleCommand<CommandKind>], skipped: Range<usize>) -> Option<usize> {
    let (last, earlier) = commands.split_last().filter(|_| !skipped.is_empty())?;
    let changes_nothing = |at: &usize| {
        use Action::{Quiet, Test};
        matches!(
            earlier[*at].operation,
            Operation::Print | Operation::Program(CommandKind::Tool(Quiet | Test(_)))
        )
    };
    let since = (skipped.start..earlier.len())
        .rev()
        .take_while(changes_nothing);
    since
        .filter(|at| skipped.contains(at) && runs_the_same(&earlier[*at], last))
        .last()
}

/// Folds each later spelling into the first.
pub fn fold(steps: &mut [Step], retries: &[(usize, usize)]) {
    for &(first, other) in retries {
        let Ok([first, other]) = steps.get_disjoint_mut([first, other]) else {
            continue;
        };
        first.typed = either(&first.typed, &other.typed);
        first.modifiers.repeated = true;
        let folded = mem::replace(&mut other.kind, CommandKind::Tool(Action::Quiet));
        if let (CommandKind::Tool(Action::Test(ours)), CommandKind::Tool(Action::Test(theirs))) =
            (&mut first.kind, folded)
        {
            ours.include(&theirs);
        }
    }
}

fn test_of(command: &SimpleCommand<CommandKind>) -> Option<&TestCall> {
    let is_plain = !command.modifiers.detached && !command.modifiers.recorded;
    match &command.operation {
        Operation::Program(CommandKind::Tool(Action::Test(test))) if is_plain => Some(test),
        _ => None,
    }
}

/// One command that tries the spellings in `earlier`, and then `later`.
fn either(earlier: &str, later: &str) -> String {
    let inside = earlier
        .strip_prefix('(')
        .and_then(|it| it.strip_suffix(')'));
    match inside.unwrap_or(earlier) {
        tried if tried.split(" || ").any(|it| it == later) => earlier.to_owned(),
        tried => format!("({tried} || {later})"),
    }
}

fn runs_the_same(a: &SimpleCommand<CommandKind>, b: &SimpleCommand<CommandKind>) -> bool {
    let (Some(ours), Some(theirs)) = (test_of(a), test_of(b)) else {
        return false;
    };
    let (x, y) = (a.call.args(), b.call.args());
    // `python3 -m pytest ARGS` ends in the arguments of `pytest ARGS`.
    let picks_alike = !x.is_empty()
        && !y.is_empty()
        && (x.ends_with(y) || y.ends_with(x))
        && a.call.env == b.call.env;
    // No formats stand for an unknown runner, which a list of known ones cannot take in.
    (ours.scope, &ours.places, ours.status_is_true)
        == (theirs.scope, &theirs.places, theirs.status_is_true)
        && ours.formats.is_empty() == theirs.formats.is_empty()
        && a.call.dir == b.call.dir
        && (ours.scope == Scope::Full || picks_alike)
}
