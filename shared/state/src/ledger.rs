//! Where the ledger is, and the checks that come before any use of it.

use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sage_policy::SessionId;

use crate::error::{At, Error, Result};
use crate::recent::{Access, Recent};
use crate::{digest, disk, interim, journal, owner};

const USUAL: &str = "ledger";
const VERSION: u64 = 2;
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
    /// Names the linked work tree that this is seen from.
    pub(crate) work_tree: Option<String>,
    stash: Option<FindStash>,
    recent: Option<Arc<Recent>>,
}

/// Gives an id for the stashes of the repo at a root, if one of them holds this path.
pub type FindStash = fn(&Path, &str) -> Option<String>;

impl Ledger {
    /// The ledger of the main work tree `root`. Touches no file.
    pub fn at(root: &Path) -> Self {
        let sage = root.join(".sage");
        Self {
            tmp: sage.join("tmp"),
            sage,
            work_tree: None,
            stash: None,
            recent: None,
        }
    }

    /// The same ledger, as a hook uses it in the work tree at `root`. For a few milliseconds after
    /// a check it takes its layout to be as it was, and it makes no file that a stash holds.
    #[must_use]
    pub fn for_a_hook(self, root: &Path, stash: FindStash) -> Self {
        let linked = Some(root).filter(|root| Some(*root) != self.sage.parent());
        Self {
            work_tree: linked.map(|root| digest(root.as_os_str().as_encoded_bytes())),
            stash: Some(stash),
            recent: Some(Arc::default()),
            ..self
        }
    }

    fn was_just(&self, found: Access) -> Option<PathBuf> {
        self.recent.as_ref()?.shows(found)
    }

    fn is_now(&self, found: Access, dir: &Path) {
        self.recent.iter().for_each(|it| it.note(found, dir));
    }

    /// This user's directory, with what is known of it if it is there.
    fn find(&self) -> (PathBuf, Option<Metadata>) {
        let look = |dir: PathBuf| {
            let found = fs::symlink_metadata(&dir).ok().filter(Metadata::is_dir);
            (dir, found)
        };
        match look(self.tmp.join(USUAL)) {
            (dir, Some(found)) => match owner::shut_out(&found) {
                Some(user) => look(self.tmp.join(format!("{USUAL}-{user}"))),
                None => (dir, Some(found)),
            },
            absent => interim::all(&self.tmp).pop().map_or(absent, look),
        }
    }

    /// Whether anything has been recorded here, by any version.
    pub fn exists(&self) -> bool {
        self.has_tmp().unwrap_or(false) && self.find().1.is_some()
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
        let mut dir = match self.was_just(Access::Readable) {
            Some(dir) => dir,
            None if !self.has_tmp()? => return Ok(None),
            None => {
                let (dir, Some(found)) = self.find() else {
                    return Ok(None);
                };
                if is_in_order(&dir, &found)? {
                    self.is_now(Access::Readable, &dir);
                }
                dir
            }
        };
        let found = parts.iter().all(|part| {
            dir.push(part);
            disk::is_dir(&dir)
        });
        Ok(found.then_some(dir))
    }

    /// The directory at `parts` inside the ledger, with all that leads to it made or repaired.
    pub(crate) fn writable(&self, parts: &[&str]) -> Result<PathBuf> {
        let mut dir = self
            .was_just(Access::Writable)
            .map_or_else(|| self.lay_out(), Ok)?;
        for part in parts {
            dir.push(part);
            disk::make_dir(&dir).at(&dir)?;
        }
        Ok(dir)
    }

    fn lay_out(&self) -> Result<PathBuf> {
        let dir = self
            .was_just(Access::Readable)
            .map_or_else(|| self.repair(), Ok)?;
        let ignore_file = match interim::is_one(&dir) {
            true => dir.join(".gitignore"),
            false => self.tmp.join(".gitignore"),
        };
        ignore_everything(&ignore_file).at(&ignore_file)?;
        self.is_now(Access::Writable, &dir);
        Ok(dir)
    }

    /// Makes the directory, or puts in order one that is damaged, of version 1, or back from a stash.
    fn repair(&self) -> Result<PathBuf> {
        if !self.has_tmp()? {
            for dir in [&self.sage, &self.tmp] {
                match owner::make_shared_dir(dir) {
                    Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                    made => made.at(dir)?,
                }
            }
        }
        let dir = match self.find() {
            (dir, Some(found)) if is_in_order(&dir, &found)? => return Ok(dir),
            (dir, Some(found)) => {
                owner::close(&dir, &found);
                dir
            }
            (dir, None) => {
                let stash = self.stash.zip(self.sage.parent());
                let stash = stash.and_then(|(find, root)| find(root, ".sage/tmp"));
                stash.map_or(dir, |stash| interim::named(&self.tmp, &stash))
            }
        };
        disk::make_dir(&dir).at(&dir)?;
        disk::make_dir(&dir.join(CACHE)).at(&dir)?;
        interim::absorb(&self.tmp, &dir);
        // The other files stay: version 1's records are valid, and each is checked when it is read.
        if !has_version(&dir)? {
            let (marker, text) = (
                dir.join(VERSION_FILE),
                format!("{VERSION_PREFIX}{VERSION}\n"),
            );
            disk::replace(&marker, text.as_bytes()).at(&marker)?;
        }
        Ok(dir)
    }

    pub(crate) fn readable_session(&self, id: &SessionId) -> Result<Option<PathBuf>> {
        self.readable(&[SESSIONS, &digest(id.as_str().as_bytes())])
    }

    pub(crate) fn writable_session(&self, id: &SessionId) -> Result<PathBuf> {
        let dir = self.writable(&[SESSIONS, &digest(id.as_str().as_bytes())])?;
        dir.ancestors()
            .nth(2)
            .inspect(|top| crate::session::note_latest(top, id));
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
}

fn is_in_order(dir: &Path, found: &Metadata) -> Result<bool> {
    Ok(has_version(dir)? && !owner::is_open(found))
}

/// Whether the version marker is ours, and not missing, damaged or older. A newer one is an error.
fn has_version(dir: &Path) -> Result<bool> {
    let line = disk::first_line(&dir.join(VERSION_FILE)).unwrap_or_default();
    let line = String::from_utf8_lossy(&line);
    let number = line.trim_end().strip_prefix(VERSION_PREFIX);
    match number.and_then(|number| number.parse().ok()) {
        Some(version) if version > VERSION => Err(Error::Newer {
            path: dir.to_owned(),
            version,
        }),
        version => Ok(version == Some(VERSION)),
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
    // Every user's git must be able to read it.
    #[cfg(unix)]
    let _ = file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644));
    file.write_all(line)
}
