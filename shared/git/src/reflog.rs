//! HEAD's reflog, read from a mark onwards.
//!
//! A mark is the length of `logs/HEAD`. A reftable is read by git, and its mark counts entries.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use gix::bstr::ByteSlice;
use sage_policy::CommitId;

use crate::program::Program;
use crate::{Error, Location, Result};

pub struct ReflogEntry {
    /// `None` if HEAD was unborn.
    pub old: Option<CommitId>,
    pub new: CommitId,
    pub message: Vec<u8>,
}

impl ReflogEntry {
    /// `OLD NEW NAME <EMAIL> TIME ZONE\tMESSAGE`, where `update-ref` leaves out the tab and the message.
    fn parse(line: &[u8]) -> Option<Self> {
        let (fields, message) = line.split_once_str("\t").unwrap_or((line, b""));
        let mut ids = fields.splitn_str(3, " ").map(gix::ObjectId::from_hex);
        let (old, new) = (ids.next()?.ok()?, ids.next()?.ok()?);
        Some(Self {
            old: (!old.is_null()).then(|| CommitId(old.to_string())),
            new: CommitId(new.to_string()),
            message: message.to_vec(),
        })
    }
}

pub fn mark(location: &Location) -> u64 {
    match fs::metadata(location.git_dir.join("logs/HEAD")) {
        Ok(log) => log.len(),
        Err(_) if has_reftable(location) => ask_git(location).len() as u64,
        Err(_) => 0,
    }
}

/// The entries after `mark`, oldest first. None, if `git gc` has cut the log short meanwhile.
pub fn since(location: &Location, mark: u64) -> Result<Vec<ReflogEntry>> {
    if has_reftable(location) {
        let earlier = usize::try_from(mark).unwrap_or(usize::MAX);
        return Ok(ask_git(location).into_iter().skip(earlier).collect());
    }
    let path = location.git_dir.join("logs/HEAD");
    match lines_since(&path, mark) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries.map_err(|source| Error::Read { path, source }),
    }
}

fn has_reftable(location: &Location) -> bool {
    location.git_dir.join("reftable").is_dir()
}

/// The whole log, oldest first. Git fails while HEAD is unborn, which is an empty log.
fn ask_git(location: &Location) -> Vec<ReflogEntry> {
    let log = Program::new(location).reflog().unwrap_or_default();
    let mut previous = None;
    let entries = log.lines().rev().filter_map(|line| {
        let (id, message) = line.split_once(' ')?;
        let new = CommitId(id.to_owned());
        let old = previous.replace(new.clone());
        Some(ReflogEntry {
            old: old.filter(|_| !message.starts_with("commit (initial)")),
            new,
            message: message.into(),
        })
    });
    entries.collect()
}

fn lines_since(log: &Path, mark: u64) -> io::Result<Vec<ReflogEntry>> {
    let mut file = File::open(log)?;
    file.seek(SeekFrom::Start(mark.min(file.metadata()?.len())))?;
    let mut text = Vec::new();
    file.read_to_end(&mut text)?;
    Ok(text.lines().filter_map(ReflogEntry::parse).collect())
}
