//! HEAD's reflog, read from a mark onwards.
//!
//! A mark is the length of `logs/HEAD`, or in a reftable the number of its latest update.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use gix::bstr::ByteSlice;
use sage_policy::CommitId;

use crate::{Error, Location, Result, reftable};

pub struct Entry {
    /// `None` if HEAD was unborn.
    pub old: Option<CommitId>,
    pub new: CommitId,
    pub message: Vec<u8>,
}

impl Entry {
    pub fn new(old: String, new: String, message: &[u8]) -> Self {
        Self {
            old: old.contains(|digit| digit != '0').then_some(CommitId(old)),
            new: CommitId(new),
            message: message.to_vec(),
        }
    }

    /// `OLD NEW NAME <EMAIL> TIME ZONE\tMESSAGE`
    fn parse(line: &[u8]) -> Option<Self> {
        let (fields, message) = line.split_once_str("\t")?;
        let mut ids = fields.splitn_str(3, " ").map(gix::ObjectId::from_hex);
        let (old, new) = (ids.next()?.ok()?, ids.next()?.ok()?);
        Some(Self::new(old.to_string(), new.to_string(), message))
    }
}

pub fn mark(location: &Location) -> u64 {
    match fs::metadata(location.git_dir.join("logs/HEAD")) {
        Ok(log) => log.len(),
        Err(_) => reftable::latest_update(&location.git_dir.join("reftable")),
    }
}

/// The entries after `mark`, oldest first. None, if `git gc` has cut the log short meanwhile.
pub fn since(location: &Location, mark: u64) -> Result<Vec<Entry>> {
    let tables = location.git_dir.join("reftable");
    let (entries, path) = if tables.is_dir() {
        (reftable::head_log(&tables, mark), tables)
    } else {
        let log = location.git_dir.join("logs/HEAD");
        (lines_since(&log, mark), log)
    };
    match entries {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries.map_err(|source| Error::Read { path, source }),
    }
}

fn lines_since(log: &Path, mark: u64) -> io::Result<Vec<Entry>> {
    let mut file = File::open(log)?;
    file.seek(SeekFrom::Start(mark.min(file.metadata()?.len())))?;
    let mut text = Vec::new();
    file.read_to_end(&mut text)?;
    Ok(text.lines().filter_map(Entry::parse).collect())
}
