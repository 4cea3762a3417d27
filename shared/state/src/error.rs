//! Why the ledger could not be used.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{path} was written by a newer sage-verify (ledger version {version}): \
         upgrade, or delete that directory"
    )]
    Newer { path: PathBuf, version: u64 },
    #[error("{0} is a symbolic link, which the ledger does not follow: make it a directory")]
    Symlink(PathBuf),
    #[error("another process holds the lock {0}")]
    Busy(PathBuf),
    #[error("a record of {size} bytes is too large for the ledger, whose limit is {limit}")]
    TooLarge { size: usize, limit: usize },
    #[error("a check that is only assumed to pass is no evidence")]
    Assumed,
    #[error("cannot use {path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
}

/// Adds the path that the system's errors leave out.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io {
            path: path.to_owned(),
            cause,
        })
    }
}
