//! Remembers the ids of files that the index does not vouch for.
//!
//! Git keeps such knowledge in its index, which we may not write. Without it every snapshot would
//! hash each untracked or merely touched file again. The cache is only ever a shortcut: one that is
//! missing, damaged or cannot be written costs time and nothing else.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sage_policy::{BlobId, RepoPath};

use crate::backend::Slot;
use crate::disk::{self, Stamp};

/// The version is in the name, so that two versions of the program leave each other's file alone.
/// The file is a checksum, then records: a key, the id's length, and the id.
const PREFIX: &str = "stat-cache-v1-";
const LARGEST: u64 = 64 << 20;

/// A digest of all that a file's id depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u64);

pub struct StatCache {
    file: PathBuf,
    root: PathBuf,
    started: Duration,
    /// A digest of the settings and attributes that convert the files in each directory.
    conversions: HashMap<String, u64>,
    settings: u64,
    /// Each id, and whether it was of use this time.
    ids: HashMap<Key, (BlobId, bool)>,
    grown: bool,
}

pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl StatCache {
    /// `started` is a time before any of the files' stamps were taken.
    pub fn open(dir: &Path, root: &Path, settings: u64, started: SystemTime) -> Option<Self> {
        if dir.ancestors().take(2).any(Path::is_symlink) {
            return None;
        }
        let file = dir.join(format!("{PREFIX}{:016x}", digest(root)));
        Some(Self {
            ids: read(&file).unwrap_or_default(),
            file,
            root: root.to_owned(),
            started: disk::since_epoch(started),
            conversions: HashMap::new(),
            settings,
            grown: false,
        })
    }

    /// `None` if the file is so new that another write could still leave it the same stamp.
    /// The index's entry is in the key because it decides whether CRLF is converted.
    pub fn key(&mut self, path: &RepoPath, index: &Slot, stamp: &Stamp) -> Option<Key> {
        let tick = match stamp.written().subsec_nanos() {
            0 => Duration::from_secs(3),
            _ => Duration::from_millis(50),
        };
        let conversions = self.conversions_above(path.as_str());
        let is_settled = stamp.written().saturating_add(tick) < self.started;
        is_settled.then(|| Key(digest((path, index, stamp, conversions))))
    }

    fn conversions_above(&mut self, path: &str) -> u64 {
        if path.is_empty() {
            return self.settings;
        }
        let dir = path.rsplit_once('/').map_or("", |(dir, _)| dir);
        if let Some(&known) = self.conversions.get(dir) {
            return known;
        }
        let attributes = disk::full_path(&self.root, &RepoPath::new(dir).join(".gitattributes"));
        let found = digest((self.conversions_above(dir), Stamp::at(&attributes)));
        self.conversions.insert(dir.to_owned(), found);
        found
    }

    pub fn get(&mut self, key: Key) -> Option<BlobId> {
        let (id, used) = self.ids.get_mut(&key)?;
        *used = true;
        Some(id.clone())
    }

    pub fn put(&mut self, key: Key, id: &BlobId) {
        self.ids.insert(key, (id.clone(), true));
        self.grown = true;
    }

    /// Keeps the ids that were of use, so the file is no larger than the work tree needs.
    pub fn save(&mut self) {
        if !std::mem::take(&mut self.grown) {
            return;
        }
        let mut records = Vec::new();
        for (key, (id, _)) in self.ids.iter().filter(|(_, (_, used))| *used) {
            records.extend(key.0.to_le_bytes());
            records.push(id.0.len() as u8);
            records.extend(id.0.as_bytes());
        }
        let _ = replace(&self.file, &records);
    }
}

/// A symlink is replaced, not followed. Nothing is synced: the checksum finds a torn write.
fn replace(file: &Path, records: &[u8]) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(file.with_file_name(""))?;
    draft.write_all(&digest(records).to_le_bytes())?;
    draft.write_all(records)?;
    draft.persist(file)?;
    Ok(())
}

fn read(file: &Path) -> Option<HashMap<Key, (BlobId, bool)>> {
    const SHORTEST_RECORD: usize = 8 + 1 + 40;
    let data = (!file.is_symlink()).then(|| sage_text::read_bytes(file, LARGEST).ok())??;
    let (checksum, mut records) = data.split_first_chunk()?;
    if u64::from_le_bytes(*checksum) != digest(records) {
        return None;
    }
    let mut ids = HashMap::with_capacity(records.len() / SHORTEST_RECORD);
    while let Some((key, rest)) = records.split_first_chunk() {
        let (&length, rest) = rest.split_first()?;
        let (id, rest) = rest.split_at_checked(length.into())?;
        let id = BlobId::new(str::from_utf8(id).ok()?);
        ids.insert(Key(u64::from_le_bytes(*key)), (id, false));
        records = rest;
    }
    Some(ids)
}
