//! The entries of each session, and those that all sessions share.

use std::path::{Path, PathBuf};

use sage_policy::{Entry, Record, SessionId};

use crate::journal::{self, Journal};
use crate::lock::{Lock, PATIENCE};
use crate::{Ledger, Result, stored};

pub const SHARED: &str = "shared";

/// A generation of a journal is full at this many entries, or bytes.
const GENERATION_ENTRIES: usize = 100;
const GENERATION_BYTES: usize = 4 << 20;

/// Each kind has a journal of its own, so that none can crowd out another.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Evidence,
    Waiver,
    Notice,
}

const JOURNALS: [(Kind, &str); 3] = [
    (Kind::Evidence, "evidence"),
    (Kind::Waiver, "waivers"),
    (Kind::Notice, "notices"),
];

impl Kind {
    fn of(record: &Record) -> Self {
        match record {
            Record::Check(_) | Record::Carry(_) | Record::NothingToRun => Self::Evidence,
            Record::Waiver(_) => Self::Waiver,
            _ => Self::Notice,
        }
    }
}

impl Ledger {
    /// Records `entry`, with its secrets masked. False if its session has one with this key already.
    ///
    /// Runs, carries, waivers, `NothingToRun` and entries with no session are also [shared].
    /// The key is stored as it is, so it should be an id or a digest.
    ///
    /// [shared]: Self::shared
    pub fn append(&self, entry: &Entry) -> Result<bool> {
        let line = stored::encode(&stored::Entry::try_from(entry)?)?;
        let (kind, key) = (Kind::of(&entry.record), entry.key.as_deref());
        let Some(session) = &entry.session else {
            return append(&self.writable(&[SHARED])?, kind, key, &line);
        };
        let new = append(&self.writable_session(session)?, kind, key, &line)?;
        if new && kind != Kind::Notice {
            append(&self.writable(&[SHARED])?, kind, None, &line)?;
        }
        Ok(new)
    }

    /// Oldest first.
    pub fn entries(&self, session: &SessionId) -> Result<Vec<Entry>> {
        read(self.readable_session(session)?)
    }

    /// The recent evidence and waivers of all sessions, and what was done outside any. Oldest first.
    pub fn shared(&self) -> Result<Vec<Entry>> {
        read(self.readable(&[SHARED])?)
    }
}

fn append(dir: &Path, kind: Kind, key: Option<&str>, line: &[u8]) -> Result<bool> {
    // Appending is safe without the lock. The worst that can follow is a doubled event kept twice.
    let lock = Lock::take(&dir.join("entries"), PATIENCE);
    let mut target = None;
    for (holds, name) in JOURNALS {
        if holds != kind && key.is_none() {
            continue;
        }
        let journal = Journal::new(dir, name);
        let [previous, current] = journal.bytes()?;
        let lines = journal::lines(&previous).chain(journal::lines(&current));
        if key.is_some_and(|key| stored::any_has_key(lines, key)) {
            return Ok(false);
        }
        if holds == kind {
            let full = current.len() >= GENERATION_BYTES
                || journal::lines(&current).count() >= GENERATION_ENTRIES;
            target = Some((journal, full));
        }
    }
    if let Some((journal, full)) = target {
        if full && lock.is_ok() {
            journal.rotate();
        }
        journal.append(line)?;
    }
    Ok(true)
}

/// The journals in `dir`, merged by time. Each keeps its own order, even if the clock was set back.
fn read(dir: Option<PathBuf>) -> Result<Vec<Entry>> {
    let Some(dir) = dir else {
        return Ok(Vec::new());
    };
    let mut entries = Vec::new();
    for (_, name) in JOURNALS {
        let mut latest = 0;
        for stored in Journal::new(&dir, name).records::<stored::Entry>()? {
            let entry = Entry::from(stored);
            latest = latest.max(entry.at);
            entries.push((latest, entry));
        }
    }
    entries.sort_by_key(|(latest, _)| *latest);
    Ok(entries.into_iter().map(|(_, entry)| entry).collect())
}
