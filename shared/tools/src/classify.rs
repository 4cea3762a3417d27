//! Asks the tables what one simple command does.
//!
//! Every table is matched on the program's name first, so an everyday command reads no file.

use crate::{
    Action, Context, Invocation, formatters, interpreters, names, quiet, runners, scripts, writers,
};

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

/// What a command does that may still have its wrappers.
pub fn classify_wrapped(call: Invocation, context: &Context) -> Action {
    classify(&crate::unwrap(call, context).call, context)
}

pub fn unknown(call: &Invocation) -> Action {
    Action::Unknown {
        looks_like_tests: names::looks_like_tests(call),
    }
}

pub fn no_test(reason: impl Into<String>) -> Action {
    Action::NoTest(reason.into())
}

/// Appends those of `more` that `list` lacks.
pub(crate) fn add_new<T: PartialEq>(list: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
