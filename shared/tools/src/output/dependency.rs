//! What a run that never reached its tests says that it lacks.

use super::pattern::Pattern;

/// The first group is a module's name, or the words by which a service is missed.
const LACKS: &[&str] = &[
    r"No module named '([^']+)'",
    r"Cannot find (?:module|package) '([^'./][^']*)'",
    r"cannot load such file -- (\S+)",
    r"Could not find (\S+) in (?:any of the sources|locally installed gems)",
    r"(ECONNREFUSED|[Cc]onnection refused|Cannot connect to the Docker daemon)",
];

pub fn missing_dependency(output: &str) -> Option<String> {
    let found = |source: &&'static str| Some(Pattern::new(source).captures(output)?[1].to_owned());
    LACKS.iter().find_map(found)
}
