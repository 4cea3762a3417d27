//! The config's tests, as one binary.

mod editing;
mod files;
mod globs;
mod manual;
mod reading;

use sage_config::{Loaded, Loader};

/// A repo's text, for a user who has no defaults and trusts nothing.
fn read(text: &str) -> Loaded {
    Loader::new(None).load_text("/repo".as_ref(), text)
}

fn messages(loaded: &Loaded) -> Vec<String> {
    loaded.problems.iter().map(ToString::to_string).collect()
}
