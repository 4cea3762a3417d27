//! The entries of each session, and those that all sessions share.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use sage_policy::retention::{self, Fate};
use sage_policy::{Entry, Record, SessionId};

use crate::error::At;
use crate::health::LOST_PASS;
use crate::journal::{self, Journal};
use crate::ledger::SESSIONS;
use crate::lock::{Lock, PATIENCE};
use crate::{Ledger, Result, disk, stored};

pub const SHARED: &str = "shared";

/// A generation of a journal is full at this many entries, or bytes.
const GENERATION_ENTRIES: usize = 100;
const GENERATION_BYTES: usize = 4 << 20;

/// The journal of the evidence that only a push or a report still needs.
const ARCHIVE: &str = "archive";
const ARCHIVE_BYTES: u64 = 4 << 20;

/// Each kind has a journal of its own, so that none can crowd out another.
#[derive(Clone, Copy, PartialEq)]
enum JournalKind {
    Evidence,
    Waiver,
    Notice,
}

const JOURNALS: [(JournalKind, &str); 3] = [
    (JournalKind::Evidence, "evidence"),
    (JournalKind::Waiver, "waivers"),
    (JournalKind::Notice, "notices"),
];

impl JournalKind {
    fn of(record: &Record) -> Self {
        match record {
            Record::Check(_) | Record::Carry(_) | Record::NothingToRun => Self::Evidence,
            Record::Waiver(_) | Record::Excused(_) => Self::Waiver,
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
        let line = self.encode(stored::Entry::try_from(entry)?)?;
        let (kind, key) = (JournalKind::of(&entry.record), entry.key.as_deref());
        let Some(session) = &entry.session else {
            return self.append_line(&self.writable(&[SHARED])?, kind, key, &line);
        };
        let dir = self.writable_session(session)?;
        if matches!(entry.record, Record::Check(_)) {
            disk::remove(&dir.join(LOST_PASS));
        }
        let new = self.append_line(&dir, kind, key, &line)?;
        if new && kind != JournalKind::Notice {
            self.append_line(&self.writable(&[SHARED])?, kind, None, &line)?;
        }
        Ok(new)
    }

    /// Oldest first.
    pub fn entries(&self, session: &SessionId) -> Result<Vec<Entry>> {
        self.read(self.readable_session(session)?)
    }

    /// The entries of each session that has any.
    pub fn sessions(&self) -> Result<Vec<Vec<Entry>>> {
        let dirs = self.readable(&[SESSIONS])?;
        let dirs = dirs.iter().flat_map(|dir| disk::list(dir));
        let each = dirs
            .filter(|it| it.1.is_dir())
            .map(|it| self.read(Some(it.0)));
        each.filter(|it| !it.as_ref().is_ok_and(Vec::is_empty))
            .collect()
    }

    /// The evidence and waivers of all sessions that may bear on a commit, and what was done outside
    /// any session. Oldest first.
    pub fn shared(&self) -> Result<Vec<Entry>> {
        self.read(self.readable(&[SHARED])?)
    }

    /// As [`Self::shared`], with the evidence for older commits too.
    pub fn shared_with_archive(&self) -> Result<Vec<Entry>> {
        let Some(dir) = self.readable(&[SHARED])? else {
            return Ok(Vec::new());
        };
        let (recent, decoder) = (self.shared()?, self.decoder());
        let archive = Journal::new(&dir, ARCHIVE).bytes()?;
        let lines = archive.iter().flat_map(|bytes| journal::lines(bytes));
        let archived = lines.filter_map(|line| decoder.decode::<stored::Entry>(line));
        Ok(merged([archived.map(Entry::from).collect(), recent]))
    }

    fn read(&self, dir: Option<PathBuf>) -> Result<Vec<Entry>> {
        let (decoder, mut journals) = (self.decoder(), Vec::new());
        for (dir, (_, name)) in dir.iter().flat_map(|dir| JOURNALS.map(|it| (dir, it))) {
            let generations = generations(dir, name)?;
            let lines = distinct_lines(&generations);
            let entries = lines.filter_map(|line| decoder.decode::<stored::Entry>(line));
            journals.push(entries.map(Entry::from).collect());
        }
        Ok(merged(journals))
    }

    fn append_line(
        &self,
        dir: &Path,
        kind: JournalKind,
        key: Option<&str>,
        line: &[u8],
    ) -> Result<bool> {
        // Appending is safe without the lock. The worst that can follow is a doubled event kept twice.
        let lock = Lock::take(&dir.join("entries"), PATIENCE);
        let mut target = None;
        for (holds, name) in JOURNALS {
            if holds != kind && key.is_none() {
                continue;
            }
            let [previous, current] = Journal::new(dir, name).bytes()?;
            let lines = journal::lines(&previous).chain(journal::lines(&current));
            if key.is_some_and(|key| stored::any_has_key(lines, key)) {
                return Ok(false);
            }
            if holds == kind {
                let full = current.len() >= GENERATION_BYTES
                    || journal::lines(&current).count() >= GENERATION_ENTRIES;
                target = Some((name, full));
            }
        }
        if let Some((name, full)) = target {
            let journal = Journal::new(dir, name);
            if full && lock.is_ok() && self.keep_what_matters(dir, name).is_ok() {
                journal.rotate();
            }
            journal.append(line)?;
        }
        Ok(true)
    }

    /// Saves what is still needed of the generation that is about to be dropped.
    fn keep_what_matters(&self, dir: &Path, name: &str) -> Result<()> {
        let (generations, decoder) = (generations(dir, name)?, self.decoder());
        let staying: HashSet<_> = journal::lines(&generations[2]).collect();
        let decode = |line| Some((line, decoder.decode::<stored::Entry>(line)?.into()));
        let (lines, entries): (Vec<_>, Vec<Entry>) =
            distinct_lines(&generations).filter_map(decode).unzip();
        let fates = retention::fates(&entries);
        let leaving = lines
            .into_iter()
            .zip(fates)
            .filter(|it| !staying.contains(it.0));
        let with = |fate| {
            let lines = leaving.clone().filter(|it| it.1 == fate);
            lines
                .flat_map(|it| [it.0, b"\n"])
                .collect::<Vec<_>>()
                .concat()
        };
        let (archived, kept) = (with(Fate::Archive), with(Fate::Keep));
        if dir.ends_with(SHARED) && !archived.is_empty() {
            Journal::new(dir, ARCHIVE).append_within(ARCHIVE_BYTES, &archived)?;
        }
        let file = kept_file(dir, name);
        disk::replace(&file, &kept).at(&file)
    }
}

fn kept_file(dir: &Path, name: &str) -> PathBuf {
    dir.join(format!("{name}.kept.jsonl"))
}

/// What was kept of the dropped generations, the previous one, and the current one.
fn generations(dir: &Path, name: &str) -> Result<[Vec<u8>; 3]> {
    // In this order, a line that moves meanwhile is read twice rather than not at all.
    let [previous, current] = Journal::new(dir, name).bytes()?;
    let file = kept_file(dir, name);
    Ok([
        disk::read(&file).at(&file)?.unwrap_or_default(),
        previous,
        current,
    ])
}

/// Without the kept lines that a generation still has.
fn distinct_lines([kept, previous, current]: &[Vec<u8>; 3]) -> impl Iterator<Item = &[u8]> {
    let recent = || journal::lines(previous).chain(journal::lines(current));
    let known: HashSet<_> = recent().filter(|_| !kept.is_empty()).collect();
    journal::lines(kept)
        .filter(move |line| !known.contains(line))
        .chain(recent())
}

/// Merged by time. Each journal keeps its own order, even if the clock was set back.
fn merged(journals: impl IntoIterator<Item = Vec<Entry>>) -> Vec<Entry> {
    let mut entries = Vec::new();
    for journal in journals {
        let mut latest = 0;
        for entry in journal {
            latest = latest.max(entry.at);
            entries.push((latest, entry));
        }
    }
    entries.sort_by_cached_key(|(latest, _)| *latest);
    entries.into_iter().map(|(_, entry)| entry).collect()
}
