//! The `code` and `prose` patterns, which read like the lines of a `.gitignore`.

use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet};
use sage_policy::RepoPath;

use crate::Config;
use crate::error::quoted;

/// Compiled when first asked, since that can cost more than all the rest of a hook's work.
#[derive(Debug, Default)]
pub struct Globs {
    code: Patterns,
    prose: Patterns,
}

impl Config {
    pub fn globs(&self) -> Globs {
        let patterns = |lines: &[String]| Patterns {
            lines: lines.to_vec(),
            compiled: OnceLock::new(),
        };
        Globs {
            code: patterns(&self.code),
            prose: patterns(&self.prose),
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

#[derive(Debug, Default)]
struct Patterns {
    lines: Vec<String>,
    /// The globs, and for each whether it takes paths out of the list again.
    compiled: OnceLock<(GlobSet, Vec<bool>)>,
}

impl Patterns {
    fn matches(&self, path: &RepoPath) -> bool {
        if self.lines.is_empty() {
            return false;
        }
        let (set, negated) = self.compiled.get_or_init(|| {
            let (globs, negated): (Vec<_>, _) = (self.lines.iter())
                .flat_map(|line| {
                    let globs = expand(line).unwrap_or_default().into_iter();
                    globs.map(|glob| (glob, line.starts_with('!')))
                })
                .unzip();
            (GlobSet::new(globs).unwrap_or_default(), negated)
        });
        let last = set.matches(path.as_str()).into_iter().max();
        last.is_some_and(|index| !negated[index])
    }
}

/// Why `line` is no pattern, if it is not.
pub(crate) fn check(line: &str) -> Result<(), String> {
    let cause = |error: globset::Error| format!("{} is no glob: {}", quoted(line), error.kind());
    expand(line).map(drop).map_err(cause)
}

/// Globs for the files that `line` names, and for all in the directories that it names.
fn expand(line: &str) -> Result<Vec<Glob>, globset::Error> {
    let line = line.strip_prefix('!').unwrap_or(line);
    let name = line.trim_end_matches('/');
    let only_directories = name.len() < line.len();
    let stem = match name.strip_prefix("./").or(name.strip_prefix('/')) {
        Some(from_root) => from_root.to_owned(),
        None if name.contains('/') => name.to_owned(),
        None if matches!(name, "" | ".") => "**".to_owned(),
        None => format!("**/{name}"),
    };
    let beneath = format!("{stem}/**");
    let patterns = [Some(beneath), (!only_directories).then_some(stem)];
    let build = |pattern: String| {
        let mut glob = GlobBuilder::new(&pattern);
        glob.literal_separator(true).backslash_escape(true).build()
    };
    patterns.into_iter().flatten().map(build).collect()
}
