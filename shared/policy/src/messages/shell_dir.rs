//! Commands for a message, written so that they work where the reader's shell is.

use std::path::{Path, PathBuf};

use crate::text::shell_word;
use crate::{RepoPath, TestCommand};

/// More than this are not listed in a command.
const MOST_PATHS: usize = 12;

#[derive(Clone, Debug)]
pub struct ShellDir {
    pub root: PathBuf,
    /// The shell's working directory.
    pub here: PathBuf,
}

impl ShellDir {
    /// `path` as a word for the reader's shell, or `None` if that is where it is.
    fn word(&self, path: &RepoPath) -> Option<String> {
        let path = path.on_disk(&self.root);
        let shown = match path.strip_prefix(&self.here) {
            Ok(rest) if rest == Path::new("") => return None,
            Ok(rest) if !rest.to_string_lossy().starts_with('-') => rest,
            _ => &path,
        };
        Some(shell_word(&shown.to_string_lossy()))
    }

    /// One line that runs each of `commands`, once.
    pub fn commands<'c>(&self, commands: impl IntoIterator<Item = &'c TestCommand>) -> String {
        let mut lines: Vec<String> = Vec::new();
        for line in commands.into_iter().map(|command| self.command(command)) {
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines.join(" && ")
    }

    fn command(&self, command: &TestCommand) -> String {
        match self.word(&command.dir) {
            Some(dir) => format!("(cd {dir} && {})", command.command),
            None => command.command.clone(),
        }
    }

    pub(super) fn stage(&self, paths: &[&RepoPath]) -> String {
        let git = match self.word(&RepoPath::root()) {
            Some(root) => format!("git -C {root}"),
            None => "git".to_owned(),
        };
        if paths.len() > MOST_PATHS {
            return format!(
                "{git} diff --cached --name-only --diff-filter=d -z | xargs -0 {git} add --"
            );
        }
        let dashed = paths.iter().any(|path| path.as_str().starts_with('-'));
        let words: Vec<_> = paths.iter().map(|p| shell_word(p.as_str())).collect();
        let separator = if dashed { " --" } else { "" };
        format!("{git} add{separator} {}", words.join(" "))
    }
}
