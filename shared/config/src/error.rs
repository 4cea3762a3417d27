//! What can be wrong with a config, and with changing one.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use sage_policy::text::one_line;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(Problem),
    #[error("there is no directory for your settings: set HOME or XDG_CONFIG_HOME")]
    NoUserDir,
    #[error("{0} was written by a newer sage-verify: upgrade, or delete that file")]
    Newer(PathBuf),
    #[error("cannot write {path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
}

/// Something in a config file that a person should put right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub file: PathBuf,
    /// From 1. `None` if it is about the whole file.
    pub line: Option<usize>,
    pub cause: String,
    pub fix: String,
}

impl Problem {
    /// Where it is and what it is, with the file under this name.
    pub fn in_file(&self, name: &str) -> String {
        let line = self.line.map(|line| format!(", line {line}"));
        format!("{name}{}: {}", line.unwrap_or_default(), self.cause)
    }
}

impl fmt::Display for Problem {
    /// One line that is safe for a terminal.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = self.in_file(&self.file.to_string_lossy());
        f.write_str(&one_line(&format!("{what}; {}", self.fix)))
    }
}

/// Gathers the problems of one file.
pub(crate) struct ProblemList<'a> {
    pub file: &'a Path,
    pub problems: &'a mut Vec<Problem>,
}

impl ProblemList<'_> {
    /// More than this would bury the first, which is often the cause of the rest.
    const MOST: usize = 20;

    pub fn add(
        &mut self,
        line: impl Into<Option<usize>>,
        cause: impl Into<String>,
        fix: impl Into<String>,
    ) {
        if self.problems.len() < Self::MOST {
            self.problems.push(Problem {
                file: self.file.to_owned(),
                line: line.into(),
                cause: cause.into(),
                fix: fix.into(),
            });
        }
    }
}

/// The user's text in backticks, cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}
