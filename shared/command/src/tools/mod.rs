//! Tables that say what one simple command does.
//!
//! Every table is matched on the program's name first, so an everyday command reads no file.

mod args;
mod declared;
mod docs;
mod formatters;
mod interpreters;
mod names;
mod paths;
mod quiet;
mod runners;
mod scripts;
mod workspaces;
mod wrappers;
mod writers;

#[cfg(test)]
mod tests;

pub use declared::declared;
pub use docs::runner_table;
pub(crate) use paths::expand;
pub use wrappers::{Unwrapped, unwrap};
pub(crate) use writers::written;

use crate::{Action, Context, Invocation};

/// The tables in the order in which they are asked. The first that knows a command decides.
const TABLES: &[fn(&Invocation, &Context) -> Option<Action>] = &[
    formatters::classify,
    writers::classify,
    runners::classify,
    quiet::classify,
    scripts::classify,
    interpreters::classify,
];

/// What a command does, once its wrappers are removed.
pub fn classify(call: &Invocation, context: &Context) -> Action {
    if call.words.is_empty() {
        return Action::Quiet;
    }
    let known = TABLES.iter().find_map(|table| table(call, context));
    known.unwrap_or_else(|| unknown(call))
}

fn unknown(call: &Invocation) -> Action {
    Action::Unknown {
        looks_like_tests: names::smells_of_tests(call),
    }
}

fn no_test(reason: impl Into<String>) -> Action {
    Action::NoTest(reason.into())
}

/// Appends those of `more` that `list` lacks.
pub(crate) fn add_new<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
