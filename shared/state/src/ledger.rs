//! Where the ledger is, and the checks that come before any use of it.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sage_policy::SessionId;

use crate::error::{At, Error, Result};
use crate::recent::{Found, Recent};
use crate::{digest, disk, journal};

const VERSION: u64 = 1;
const VERSION_FILE: &str = "version";
const VERSION_PREFIX: &str = "sage-verify ledger ";

pub const SESSIONS: &str = "sessions";
pub const CACHE: &str = "cache";

/// The state of one repository, shared by its work trees.
///
/// `git clean` may remove the files at any time, so each use begins by checking them.
#[derive(Clone, Debug)]
pub struct Ledger {
    sage: PathBuf,
    pub(crate) tmp: PathBuf,
    dir: PathBuf,
    recent: Option<Arc<Recent>>,
}

impl Ledger {
    /// The ledger of the main work tree `root`. Touches no file.
    pub fn at(root: &Path) -> Self {
        let sage = root.join(".sage");
        let tmp = sage.join("tmp");
        let dir = tmp.join("ledger");
        Self {
            sage,
            tmp,
            dir,
            recent: None,
        }
    }

    /// The same ledger, which for a few milliseconds after a check takes its layout to be as it was.
    #[must_use]
    pub fn for_a_hook(self) -> Self {
        let recent = Some(Arc::default());
        Self { recent, ..self }
    }

    fn was_just(&self, found: Found) -> bool {
        self.recent.as_ref().is_some_and(|it| it.shows(found))
    }

    fn is_now(&self, found: Found) {
        self.recent.iter().for_each(|it| it.note(found));
    }

    /// Whether anything has been recorded here, by any version.
    pub fn exists(&self) -> bool {
        self.has_tmp().unwrap_or(false) && disk::is_dir(&self.dir)
    }

    /// Fails if evidence could not be recorded now. It finds out by writing, and creates the ledger.
    pub fn check_writable(&self) -> Result<()> {
        let mut dirs = vec![self.writable(&[])?, self.writable(&[SESSIONS])?];
        if let Some(latest) = self.latest_session() {
            dirs.extend(self.readable_session(&latest)?);
        }
        for dir in dirs {
            let (probe, mut file) = disk::new_draft(&dir.join("probe")).at(&dir)?;
            // A whole block, since some file systems find room for less in the inode.
            let written = file.write_all(&[b'\n'; 4096]);
            drop(file);
            disk::remove(&probe);
            written.at(&dir)?;
        }
        Ok(())
    }

    /// A directory for files that can be made again, once a writer has created the ledger.
    pub fn cache_dir(&self) -> Option<PathBuf> {
        self.readable(&[CACHE]).ok()?
    }

    /// The directory at `parts` inside the ledger, if it is there and no link leads to it.
    pub(crate) fn readable(&self, parts: &[&str]) -> Result<Option<PathBuf>> {
        if !self.was_just(Found::Readable) {
            if !self.has_tmp()? || !disk::is_dir(&self.dir) {
                return Ok(None);
            } else if self.has_version()? {
                self.is_now(Found::Readable);
            }
        }
        let mut dir = self.dir.clone();
        let found = parts.iter().all(|part| {
            dir.push(part);
            disk::is_dir(&dir)
        });
        Ok(found.then_some(dir))
    }

    /// The directory at `parts` inside the ledger, with all that leads to it made or repaired.
    pub(crate) fn writable(&self, parts: &[&str]) -> Result<PathBuf> {
        if !self.was_just(Found::Writable) {
            self.lay_out()?;
            self.is_now(Found::Writable);
        }
        let mut dir = self.dir.clone();
        for part in parts {
            dir.push(part);
            disk::make_dir(&dir).at(&dir)?;
        }
        Ok(dir)
    }

    fn lay_out(&self) -> Result<()> {
        let was_sound = self.was_just(Found::Readable);
        if !was_sound && !self.has_tmp()? {
            for dir in [&self.sage, &self.tmp] {
                match fs::create_dir(dir) {
                    Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                    made => made.at(dir)?,
                }
            }
        }
        let sound = was_sound || (disk::is_dir(&self.dir) && self.has_version()?);
        let ignore_file = self.tmp.join(".gitignore");
        ignore_everything(&ignore_file).at(&ignore_file)?;
        if !sound {
            // The other files stay: each record is checked when it is read.
            let marker = self.dir.join(VERSION_FILE);
            let text = format!("{VERSION_PREFIX}{VERSION}\n");
            disk::make_dir(&self.dir).at(&self.dir)?;
            disk::make_dir(&self.dir.join(CACHE)).at(&self.dir)?;
            disk::replace(&marker, text.as_bytes()).at(&marker)?;
        }
        Ok(())
    }

    pub(crate) fn readable_session(&self, id: &SessionId) -> Result<Option<PathBuf>> {
        self.readable(&[SESSIONS, &digest(id.as_str().as_bytes())])
    }

    pub(crate) fn writable_session(&self, id: &SessionId) -> Result<PathBuf> {
        let dir = self.writable(&[SESSIONS, &digest(id.as_str().as_bytes())])?;
        crate::session::note_latest(&self.dir, id);
        Ok(dir)
    }

    /// Whether `.sage/tmp` is there. Anything else by its name is the user's, and so an error.
    pub(crate) fn has_tmp(&self) -> Result<bool> {
        for dir in [&self.sage, &self.tmp] {
            let found = match fs::symlink_metadata(dir) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
                found => found.at(dir)?,
            };
            if found.is_symlink() {
                return Err(Error::Symlink(dir.clone()));
            } else if !found.is_dir() {
                return Err(io::Error::from(ErrorKind::NotADirectory)).at(dir);
            }
        }
        Ok(true)
    }

    /// Whether the version marker is ours, and not missing or damaged. A newer one is an error.
    fn has_version(&self) -> Result<bool> {
        let line = disk::first_line(&self.dir.join(VERSION_FILE)).unwrap_or_default();
        let line = String::from_utf8_lossy(&line);
        let number = line.trim_end().strip_prefix(VERSION_PREFIX);
        match number.and_then(|number| number.parse().ok()) {
            Some(version) if version > VERSION => Err(Error::Newer {
                path: self.dir.clone(),
                version,
            }),
            version => Ok(version == Some(VERSION)),
        }
    }
}

/// Sees that the ignore file has the line `*`, and keeps what else a user has put in it.
fn ignore_everything(path: &Path) -> io::Result<()> {
    let text = disk::read(path)?.unwrap_or_default();
    if journal::lines(&text).any(|line| line.trim_ascii_end() == b"*") {
        return Ok(());
    }
    let line: &[u8] = if text.is_empty() { b"*\n" } else { b"\n*\n" };
    let (mut file, _) = disk::create(path, OpenOptions::new().append(true))?;
    file.write_all(line)
}
