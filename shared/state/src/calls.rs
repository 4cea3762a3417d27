//! Shell calls that have begun and not ended: one small file each.

use std::cmp::Reverse;
use std::fs::{self};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use sage_policy::{Millis, SessionId, Snapshot};

use crate::error::At;
use crate::prune::{DAY, HOUR};
use crate::{Ledger, Result, digest, disk, stored};

/// A shell call that has begun, and whose end has not been seen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub id: String,
    pub session: SessionId,
    pub at: Millis,
    pub command: String,
    /// Where the line starts.
    pub dir: PathBuf,
    /// Each work tree that the line tests or formats, with its content before the call.
    pub before: Vec<(PathBuf, Snapshot)>,
    /// Each work tree that the line visits, with how far its HEAD's reflog went before the call.
    pub reflogs: Vec<(PathBuf, u64)>,
    pub background: Option<Background>,
}

/// Where a call went on after the host returned from it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Background {
    /// The host's name for the task.
    pub task: Option<String>,
    /// The file that its output goes to.
    pub output: Option<PathBuf>,
}

/// A directory of calls, and how long one is listed there. A refused call never reports its end.
struct Folder {
    dir: &'static str,
    listed_for: Millis,
}

const IN_FLIGHT: Folder = Folder {
    dir: "calls",
    listed_for: HOUR,
};

/// Apart from the others, so that looking for these on every call reads nothing else.
const BACKGROUND: Folder = Folder {
    dir: "background",
    listed_for: DAY,
};

/// How long a call can still be taken: a permission prompt may wait over a weekend.
const KEPT_FOR: Millis = 3 * DAY;
const KEPT_IN_A_FOLDER: usize = 100;

impl Ledger {
    /// Replaces a call of the same session and id. Its command's secrets are masked.
    pub fn begin_call(&self, call: &Call) -> Result<()> {
        let bytes = self.encode(stored::Call::from(call))?;
        let (folder, other) = match call.background {
            Some(_) => (BACKGROUND, IN_FLIGHT),
            None => (IN_FLIGHT, BACKGROUND),
        };
        let session = self.writable_session(&call.session)?;
        let (dir, other) = (session.join(folder.dir), session.join(other.dir));
        disk::make_dir(&dir).at(&dir)?;
        let name = file_name(&call.id);
        let path = dir.join(&name);
        // A new file needs no draft: until it is whole it reads as absent.
        let written = match disk::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => disk::replace(&path, &bytes),
            created => created.and_then(|mut file| file.write_all(&bytes)),
        };
        written.at(&path)?;
        if disk::is_dir(&other) {
            let _ = fs::remove_file(other.join(name));
        }
        Ok(())
    }

    /// The call, which stays where it is.
    pub fn call(&self, session: &SessionId, id: &str) -> Result<Option<Call>> {
        let Some(session) = self.readable_session(session)? else {
            return Ok(None);
        };
        let folders = [IN_FLIGHT, BACKGROUND].map(|folder| session.join(folder.dir));
        let dirs = folders.iter().filter(|dir| disk::is_dir(dir));
        let mut found = dirs.filter_map(|dir| self.read_call(&dir.join(file_name(id))).transpose());
        found.next().transpose()
    }

    /// Removes the call and returns it. Of two takers that race, one gets it.
    pub fn take_call(&self, session: &SessionId, id: &str) -> Result<Option<Call>> {
        let Some(session) = self.readable_session(session)? else {
            return Ok(None);
        };
        let folders = [IN_FLIGHT, BACKGROUND].map(|folder| session.join(folder.dir));
        let mut taken = None;
        for dir in folders.iter().filter(|dir| disk::is_dir(dir)) {
            let path = dir.join(file_name(id));
            if let Some(call) = self.read_call(&path)? {
                match fs::remove_file(&path) {
                    Err(error) if error.kind() == ErrorKind::NotFound => {}
                    removed => taken = removed.map(|()| Some(call)).at(&path)?,
                }
            }
        }
        Ok(taken)
    }

    /// The calls in flight (for an hour) or in the background (for a day), oldest first.
    pub fn calls(&self, session: &SessionId) -> Result<Vec<Call>> {
        self.calls_on(session, &[IN_FLIGHT, BACKGROUND])
    }

    /// Oldest first.
    pub fn background_calls(&self, session: &SessionId) -> Result<Vec<Call>> {
        self.calls_on(session, &[BACKGROUND])
    }

    fn calls_on(&self, session: &SessionId, folders: &[Folder]) -> Result<Vec<Call>> {
        let Some(session) = self.readable_session(session)? else {
            return Ok(Vec::new());
        };
        let mut calls = Vec::new();
        for folder in folders {
            let oldest = crate::now().saturating_sub(folder.listed_for);
            for (path, file) in disk::list(&session.join(folder.dir)) {
                let is_call = path.extension().is_some_and(|ending| ending == "json");
                if is_call && disk::modified(&file) >= oldest {
                    calls.extend(self.read_call(&path)?);
                }
            }
        }
        calls.sort_by(|a, b| (a.at, &a.id).cmp(&(b.at, &b.id)));
        Ok(calls)
    }

    fn read_call(&self, path: &Path) -> Result<Option<Call>> {
        let bytes = disk::read(path).at(path)?.unwrap_or_default();
        Ok(self
            .decoder()
            .decode::<stored::Call>(&bytes)
            .map(Call::from))
    }
}

/// Removes the calls of a session that are too old, or too many.
pub(crate) fn sweep(session: &Path, now: Millis) {
    for folder in [IN_FLIGHT, BACKGROUND] {
        let mut files: Vec<_> = disk::list(&session.join(folder.dir)).collect();
        files.sort_by_key(|(_, file)| Reverse(file.modified().ok()));
        for (newer, (path, file)) in files.iter().enumerate() {
            if newer >= KEPT_IN_A_FOLDER || now.saturating_sub(disk::modified(file)) > KEPT_FOR {
                disk::remove(path);
            }
        }
    }
}

fn file_name(id: &str) -> String {
    digest(id.as_bytes()) + ".json"
}
