//! What a `git` command does to the index, the work tree and the history.

mod alias;
mod builtins;
mod globals;
mod options;
mod pathspec;
mod push;
mod stage;
mod tables;
#[cfg(test)]
mod tests;
mod work_tree;

use std::path::PathBuf;

use sage_staging::Staging;

pub use alias::{Alias, expand_alias};
pub use push::{Body, HeadMove, Push, Tip};

use crate::{Invocation, Word, Written};
use globals::Globals;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitCall {
    /// A directory of the repo that it works on, or `None` if that is computed.
    pub dir: Option<PathBuf>,
    pub action: GitAction,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GitAction {
    Commit {
        staging: Staging,
        /// Whether the repo's pre-commit hook, or a part of it, is switched off for this commit.
        skips_hooks: bool,
    },
    Stage(Staging),
    /// It writes the work tree.
    Rewrites(Written),
    /// It writes the work tree, but only with other commits' content.
    Switches(Written),
    /// It changes neither the work tree nor what the next commit records.
    Quiet,
    /// Not a command of git's own: an alias, or a program named `git-NAME`.
    Unknown {
        name: String,
    },
}

impl GitAction {
    /// What it does to the index or commits, if that can be foreseen.
    pub fn staging(&self) -> Option<&Staging> {
        match self {
            Self::Commit { staging, .. } | Self::Stage(staging) => Some(staging),
            _ => None,
        }
    }
}

/// Reads an invocation whose program is git.
pub fn read(call: &Invocation) -> GitCall {
    let git = Globals::read(call);
    let action = match git.command.split_first() {
        None => GitAction::Quiet,
        Some((Word { text: name, .. }, args)) => builtins::read(&git, name, args)
            .unwrap_or_else(|| GitAction::Unknown { name: name.clone() }),
    };
    GitCall {
        dir: git.repo_dir,
        action,
    }
}
