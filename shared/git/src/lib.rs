//! The one door to git: snapshots, pending commits and the reflog.
//!
//! Apart from notes, nothing here writes under `.git` or takes a git lock. Each question goes to gix first, and to the
//! `git` program if gix cannot answer it.

mod backend;
mod commits;
mod disk;
pub mod hook_script;
mod landed;
mod library;
mod location;
mod notes;
mod predict;
mod program;
mod reflog;
mod repo;
mod stat_cache;
mod status;
mod users;

pub use commits::{CommitInfo, CommitRange};
pub use landed::Landed;
pub use location::{Location, locate};
pub use notes::NOTES_REF;
pub use program::{Blob, Objects, REPO_VARIABLES};
pub use repo::{HooksDir, Repo, once};
pub use users::init;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run git: {0}")]
    Start(#[source] std::io::Error),
    #[error("`git {command}` failed: {message}")]
    Failed { command: String, message: String },
    #[error("cannot read {}: {source}", path.display())]
    Read {
        path: std::path::PathBuf,
        source: std::io::Error,
    },
    #[error("cannot read the repo: {0}")]
    Unreadable(String),
}

impl From<gix::Error> for Error {
    fn from(error: gix::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}
