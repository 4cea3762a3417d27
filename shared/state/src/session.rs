//! What is remembered of a session and of its present turn.

use std::path::{Path, PathBuf};

use sage_policy::{Millis, Nudges, SessionId, Snapshot};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::At;
use crate::lock::{Lock, PATIENCE};
use crate::stored::HasPaths;
use crate::{Ledger, Result, calls, disk, stored};

const SESSION_FILE: &str = "session.json";
const TURN_FILE: &str = "turn.json";
const LATEST_FILE: &str = "latest";

/// Read on every tool call, so kept small. Its fields are those of the stored file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    /// Whether the tracker has been heard in it.
    pub tracked: bool,
    /// The text of the repo's config as last seen, which stays in force if the file vanishes.
    pub config: Option<String>,
    /// Digests of the problems that the person has been told of.
    pub reported: Vec<String>,
    /// `coding_instructions` as first given.
    pub instructions: Option<String>,
    /// The test commands that the repo's CI and agent instructions gave when the session began.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub documented_tests: Vec<String>,
    pub allowed: Option<Allowance>,
    pub blocked_at: Option<Millis>,
}

/// The gate's allow for the call in flight, which the git hook honours.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allowance {
    /// The host's id for the call, if it has one.
    #[serde(with = "stored::call_id")]
    pub call: Option<String>,
    #[serde(with = "stored::disk_path")]
    pub work_tree: PathBuf,
    pub at: Millis,
}

/// Kept apart from [`Session`] because it holds snapshots.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Turn {
    pub began: Millis,
    /// Each work tree, with its content when the turn began.
    pub start: Vec<(PathBuf, Snapshot)>,
    pub nudges: Nudges,
    pub last_nudge: Option<String>,
    pub last_stop: Option<LastStop>,
    /// What the agent last said, if its host sends that ahead of the end of the turn.
    pub response: Option<String>,
}

/// What tells a doubled end of turn from a new one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LastStop {
    /// A digest of the closing message.
    pub message: String,
    /// `None` while the gate is still at it.
    pub done: Option<Millis>,
}

impl Ledger {
    /// `None` until [`update_session`](Self::update_session) has made it.
    pub fn session(&self, id: &SessionId) -> Result<Option<Session>> {
        self.document::<Session, _>(id, SESSION_FILE)
    }

    /// Changes the session under its lock, making it if it is new. Writes only if it changed.
    pub fn update_session<T>(
        &self,
        id: &SessionId,
        change: impl FnOnce(&mut Session) -> T,
    ) -> Result<T> {
        let path = self.writable_session(id)?.join(SESSION_FILE);
        update::<Session, _, _>(self, &path, change)
    }

    pub fn turn(&self, id: &SessionId) -> Result<Option<Turn>> {
        self.document::<stored::Turn, _>(id, TURN_FILE)
    }

    /// As [`update_session`](Self::update_session), under a lock of its own.
    pub fn update_turn<T>(&self, id: &SessionId, change: impl FnOnce(&mut Turn) -> T) -> Result<T> {
        let dir = self.writable_session(id)?;
        // Once a turn is often enough for a session that outlives many prunings.
        calls::sweep(&dir, crate::now());
        update::<stored::Turn, _, _>(self, &dir.join(TURN_FILE), change)
    }

    /// The session that last wrote anything.
    pub fn latest_session(&self) -> Option<SessionId> {
        let line = disk::first_line(&self.readable(&[]).ok()??.join(LATEST_FILE))?;
        stored::decode(&line).map(SessionId::new)
    }

    fn document<Stored, Value>(&self, id: &SessionId, name: &str) -> Result<Option<Value>>
    where
        Stored: HasPaths + DeserializeOwned + Into<Value>,
    {
        let Some(dir) = self.readable_session(id)? else {
            return Ok(None);
        };
        let bytes = disk::read(&dir.join(name)).at(&dir)?.unwrap_or_default();
        Ok(self.decoder().decode::<Stored>(&bytes).map(Into::into))
    }
}

pub(crate) fn note_latest(ledger_dir: &Path, id: &SessionId) {
    if let Ok(line) = stored::encode(&id.as_str()) {
        let _ = disk::overwrite(&ledger_dir.join(LATEST_FILE), &line);
    }
}

fn update<Stored, Value, T>(
    ledger: &Ledger,
    path: &Path,
    change: impl FnOnce(&mut Value) -> T,
) -> Result<T>
where
    Stored: HasPaths + Serialize + DeserializeOwned + Into<Value> + From<Value>,
    Value: Default,
{
    let lock = Lock::take(path, PATIENCE);
    let old = disk::read(path).at(path)?;
    let decoded = old
        .as_deref()
        .and_then(|old| ledger.decoder().decode::<Stored>(old));
    let damaged = old.is_some() && decoded.is_none();
    let mut value = decoded.map(Into::into).unwrap_or_default();
    let answer = change(&mut value);
    let new = ledger.encode(Stored::from(value))?;
    if old.as_ref() != Some(&new) {
        // Only a change needs the lock: without it, another writer's could be lost.
        let _lock = lock?;
        if damaged {
            disk::set_aside(path);
        }
        disk::replace(path, &new).at(path)?;
    }
    Ok(answer)
}
