//! A file of JSON lines that is only ever appended to, and the generation before it.
//!
//! A full journal is renamed, never rewritten. So no record is at risk from a writer that is
//! killed, finds the disk full, or gave up waiting for the lock.

use std::fs::{self, Metadata, OpenOptions};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::disk::{self, OpenFile};
use crate::error::{At, Result};
use crate::lock::Lock;
use crate::stored;

pub struct Journal {
    current: PathBuf,
    previous: PathBuf,
}

impl Journal {
    pub fn new(dir: &Path, name: &str) -> Self {
        Self {
            current: dir.join(format!("{name}.jsonl")),
            previous: dir.join(format!("{name}.old.jsonl")),
        }
    }

    /// Returns the size that the current generation had before.
    pub fn append(&self, line: &[u8]) -> Result<u64> {
        let open = || disk::create(&self.current, OpenOptions::new().append(true));
        let opened = match open() {
            // Such as a file that `sudo` left. As the previous generation it is still read.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                self.rotate();
                open()
            }
            opened => opened,
        };
        let (mut file, before) = opened.at(&self.current)?;
        // One write, so that writers cannot interleave. The first newline ends a torn line.
        let framed = [b"\n", line, b"\n"].concat();
        file.write_all(&framed).at(&self.current)?;
        Ok(before.len())
    }

    /// Appends to a journal that is bounded by size alone, and never waits.
    pub fn append_within(&self, limit: u64, line: &[u8]) -> Result<()> {
        if self.append(line)? >= limit
            && let Ok(_lock) = Lock::take(&self.current, Duration::ZERO)
            && fs::symlink_metadata(&self.current).is_ok_and(|now| now.len() >= limit)
        {
            self.rotate();
        }
        Ok(())
    }

    /// Begins a new generation and drops the oldest. Two writers must not both do so.
    pub fn rotate(&self) {
        disk::clear_unless_file(&self.previous);
        let _ = fs::rename(&self.current, &self.previous);
    }

    /// The previous generation and the current one, as they were at one moment.
    fn open(&self) -> Result<[Option<OpenFile>; 2]> {
        let stamp = |file: &Metadata| (file.len(), file.modified().ok());
        let mut attempts = 0;
        loop {
            let before = fs::symlink_metadata(&self.previous).ok();
            let current = OpenFile::open(&self.current).at(&self.current)?;
            let previous = OpenFile::open(&self.previous).at(&self.previous)?;
            let rotated = (previous.as_ref())
                .is_some_and(|after| before.as_ref().map(stamp) != Some(stamp(&after.metadata)));
            attempts += 1;
            if !rotated || attempts == 3 {
                return Ok([previous, current]);
            }
        }
    }

    /// The bytes of the previous generation, and of the current one.
    pub fn bytes(&self) -> Result<[Vec<u8>; 2]> {
        let read = |source: Option<OpenFile>| match source {
            Some(mut source) => source.bytes().at(&self.current),
            None => Ok(Vec::new()),
        };
        let [previous, current] = self.open()?;
        Ok([read(previous)?, read(current)?])
    }

    /// Oldest first.
    pub fn records<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let generations = self.bytes()?;
        let lines = generations.iter().flat_map(|bytes| lines(bytes));
        Ok(lines.filter_map(stored::decode).collect())
    }

    /// The records after the last that is `too_old`, oldest first, at a cost that follows their size.
    pub fn recent<T: DeserializeOwned>(&self, too_old: impl Fn(&T) -> bool) -> Result<Vec<T>> {
        let mut found = Vec::new();
        'generations: for mut source in self.open()?.into_iter().rev().flatten() {
            let (newer, mut window, mut more) = (found.len(), 4096, true);
            while more {
                let bytes;
                (bytes, more) = source.tail(window).at(&self.current)?;
                found.truncate(newer);
                // A window may begin inside a line, which then fails to decode as a torn one does.
                for record in bytes.rsplit(|&b| b == b'\n').filter_map(stored::decode) {
                    if too_old(&record) {
                        break 'generations;
                    }
                    found.push(record);
                }
                window *= 8;
            }
        }
        found.reverse();
        Ok(found)
    }
}

/// The lines that are not empty.
pub fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', bytes).chain([bytes.len()]);
    ends.map(move |end| &bytes[std::mem::replace(&mut start, end + 1)..end])
        .filter(|line| !line.is_empty())
}
