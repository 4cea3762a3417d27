//! The `code` and `prose` patterns, which read like the lines of a `.gitignore`.

use std::iter::repeat;

use fast_glob::glob_match;
use sage_policy::RepoPath;

use crate::Config;
use crate::error::quoted;

#[derive(Debug, Default)]
pub struct Globs {
    code: Patterns,
    prose: Patterns,
}

impl Config {
    pub fn globs(&self) -> Globs {
        Globs {
            code: Patterns::of(&self.code),
            prose: Patterns::of(&self.prose),
        }
    }
}

impl Globs {
    /// `None` if the config says nothing of `path`. A path in both lists is code.
    pub fn is_code(&self, path: &RepoPath) -> Option<bool> {
        if self.code.matches(path) {
            Some(true)
        } else {
            self.prose.matches(path).then_some(false)
        }
    }
}

/// Each glob, with whether it takes paths out of the list again.
#[derive(Debug, Default)]
struct Patterns(Vec<(String, bool)>);

impl Patterns {
    fn of(lines: &[String]) -> Self {
        let globs = |line: &String| expand(line).zip(repeat(line.starts_with('!')));
        Self(lines.iter().flat_map(globs).collect())
    }

    fn matches(&self, path: &RepoPath) -> bool {
        let last = self.0.iter().rfind(|it| glob_match(&it.0, path.as_str()));
        last.is_some_and(|(_, negated)| !negated)
    }
}

/// Why `line` is no pattern, if it is not.
pub(crate) fn check(line: &str) -> Result<(), String> {
    fast_glob::validate(line).map_err(|error| format!("{} is no glob: {error}", quoted(line)))
}

/// Globs for the files that `line` names, and for all in the directories that it names.
fn expand(line: &str) -> impl Iterator<Item = String> + use<> {
    let line = line.strip_prefix('!').unwrap_or(line);
    let name = line.trim_end_matches('/');
    let only_directories = name.len() < line.len();
    let stem = match name.strip_prefix("./").or(name.strip_prefix('/')) {
        Some(from_root) => from_root.to_owned(),
        None if name.contains('/') => name.to_owned(),
        None if matches!(name, "" | ".") => "**".to_owned(),
        None => format!("**/{name}"),
    };
    // The matcher would take a leading `!` for a negation, and `a**/**` for `a**`.
    let stem = stem.split('/').map(|part| match part.strip_suffix("**") {
        Some(start) if start.ends_with(|c| !"{,".contains(c)) => format!("{start}*"),
        _ => part.to_owned(),
    });
    let stem = Vec::from_iter(stem).join("/");
    let stem = stem
        .strip_prefix('!')
        .map_or(stem.clone(), |rest| format!("\\!{rest}"));
    [format!("{stem}/**")]
        .into_iter()
        .chain((!only_directories).then_some(stem))
}
