//! Reads PowerShell, by writing the bash that starts the same commands under the same conditions.
//!
//! The bash is only ever read, never run. What cannot be said in it errs on the safe side: a
//! command that may run does, a value that is not known is computed, and a status proves nothing.

mod cmdlets;
mod launch;
mod respell;
mod statements;
mod syntax;
mod values;

use std::collections::{BTreeMap, BTreeSet};

pub use launch::as_bash_line;
pub(crate) use launch::script_of;
pub use respell::from_bash;

/// The bash for this text, or `None` if it is not PowerShell.
pub fn to_bash(text: &str) -> Option<String> {
    crate::check_limits(text).ok()?;
    let mut translator = Translator {
        keeps_exit_code: text.to_lowercase().contains("lastexitcode"),
        ..Translator::default()
    };
    Some(translator.block(&syntax::parse(text)?))
}

#[derive(Default)]
struct Translator {
    /// Whether the text reads `$LASTEXITCODE`, which must then be set after each program.
    keeps_exit_code: bool,
    /// The variables that hold a short list, with its items in bash.
    lists: BTreeMap<String, Vec<String>>,
    /// How much text their uses have given so far.
    spread_bytes: usize,
    /// The variables that hold a copy of `$?`, which is true where an exit code is 0.
    successes: BTreeSet<String>,
    functions: BTreeSet<String>,
}

/// A condition of which nothing is known.
const MAYBE: &str = "[ -e . ]";
/// A command that writes nothing, and passes on some of its input.
const HARMLESS: &str = "ls";

/// Runs `body` any number of times.
fn repeated(body: &str) -> String {
    format!("while {MAYBE}; do {body}; done")
}
