//! Finds the repo that a directory is in, cheaply enough for every tool call.

use std::fs;
use std::path::{Path, PathBuf};

use sage_policy::RepoPath;

use crate::backend::Backend;
use crate::program::Program;

/// Every path in it is canonical.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub work_tree: PathBuf,
    /// The main checkout of a linked worktree; otherwise the same as `work_tree`.
    pub main_work_tree: PathBuf,
    /// Holds this work tree's HEAD and index.
    pub git_dir: PathBuf,
    /// Holds what all the work trees share: objects, branches, config and hooks.
    pub common_dir: PathBuf,
}

/// The nearest work tree at or above `dir`, which need not exist.
pub fn locate(dir: &Path) -> Option<Location> {
    let dir = std::path::absolute(dir).ok()?;
    let existing = dir.ancestors().find_map(canonical)?;
    existing.ancestors().find_map(Location::at)
}

impl Location {
    /// The repo whose work tree is exactly `dir`.
    pub(crate) fn at(dir: &Path) -> Option<Self> {
        let dot_git = dir.join(".git");
        let kind = fs::symlink_metadata(&dot_git).ok()?;
        let git_dir = match kind.is_dir() {
            true => dot_git,
            false if dot_git.is_dir() => canonical(&dot_git)?,
            false => canonical(&dir.join(read_line(&dot_git)?.strip_prefix("gitdir: ")?))?,
        };
        fs::symlink_metadata(git_dir.join("HEAD")).ok()?;
        let shared = read_line(&git_dir.join("commondir"));
        let shared = shared.and_then(|path| canonical(&git_dir.join(path)));
        // The worktrees of a bare repo have no main checkout.
        let main = shared.as_deref().filter(|path| path.ends_with(".git"));
        Some(Self {
            work_tree: dir.to_owned(),
            main_work_tree: main.and_then(Path::parent).unwrap_or(dir).to_owned(),
            common_dir: shared.unwrap_or_else(|| git_dir.clone()),
            git_dir,
        })
    }

    /// An id for the newest stash that holds untracked files in `dir`. It cannot be popped while
    /// any of them exists.
    pub fn stash_holding(&self, dir: &str) -> Option<String> {
        let has = |name| self.common_dir.join(name).exists();
        let git = (has("logs/refs/stash") || has("reftable")).then(|| Program::new(self))?;
        let holds = |tree: &_| {
            git.files(tree, &RepoPath::new(dir))
                .is_ok_and(|files| !files.is_empty())
        };
        Some(git.stashed_untracked().ok()?.into_iter().find(holds)?.0)
    }

    /// The present end of HEAD's reflog, for [`crate::Repo::commits_since`]. While it stays the
    /// same, no commit was made.
    pub fn reflog_mark(&self) -> u64 {
        crate::reflog::mark(self)
    }
}

/// `path` without symlinks, and on Windows without the `\\?\` that git and shells never write.
pub fn canonical(path: &Path) -> Option<PathBuf> {
    dunce::canonicalize(path).ok()
}

fn read_line(path: &Path) -> Option<String> {
    const LONGEST: u64 = 1 << 16;
    let text = sage_text::read(path, LONGEST).ok()?;
    Some(text.trim_end_matches(['\r', '\n']).to_owned())
}
