//! Remembers the ids of files that the index does not vouch for.
//!
//! Git keeps such knowledge in its index, which we may not write. Without it every snapshot would
//! hash each untracked or merely touched file again. The cache is only ever a shortcut: one that is
//! missing, damaged or cannot be written costs time and nothing else.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sage_policy::{BlobId, RepoPath};

use crate::backend::Slot;
use crate::disk::{self, Stamp};

/// The version is in the name, so that two versions of the program leave each other's file alone.
/// The file is a checksum, then records in the order of their paths: a key, the id's length, and the id.
const PREFIX: &str = "stat-cache-v2-";
const LARGEST: u64 = 64 << 20;
const CHECKSUM_BYTES: usize = 8;

/// A digest of all that a file's id depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u64);

pub struct StatCache {
    file: PathBuf,
    root: PathBuf,
    started: Duration,
    settings: u64,
    /// The directories above the last path, each with a digest of the settings and attributes that
    /// convert its files.
    conversions: Vec<(String, u64)>,
    bytes: Vec<u8>,
    /// Where the record lies that follows the last one found. Most look-ups end there.
    next: usize,
    places: OnceCell<HashMap<Key, usize>>,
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
            bytes: read(&file).unwrap_or_default(),
            file,
            root: root.to_owned(),
            started: disk::since_epoch(started),
            settings,
            conversions: Vec::new(),
            next: CHECKSUM_BYTES,
            places: OnceCell::new(),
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
        // An array is hashed in one go.
        let [modified, changed] = [stamp.modified, stamp.changed].map(|it| it.as_nanos() as u64);
        let numbers = [modified, changed, stamp.inode, stamp.size, conversions];
        is_settled.then(|| Key(digest((numbers, index, path))))
    }

    /// With paths in order, each `.gitattributes` is looked at once.
    fn conversions_above(&mut self, path: &str) -> u64 {
        let known = &mut self.conversions;
        while known.pop_if(|(dir, _)| !path.starts_with(&*dir)).is_some() {}
        loop {
            let (dir, above) = match known.last() {
                None => ("", self.settings),
                Some((dir, found)) => match path[dir.len()..].find('/') {
                    Some(end) => (&path[..=dir.len() + end], *found),
                    None => return *found,
                },
            };
            let attributes = RepoPath::new(format!("{dir}.gitattributes"));
            let stamp = Stamp::at(&disk::full_path(&self.root, &attributes));
            known.push((dir.to_owned(), digest((above, stamp))));
        }
    }

    /// The record that starts at `at`, and where the next one does.
    fn record(&self, at: usize) -> Option<(Key, &[u8], usize)> {
        let (key, rest) = self.bytes.get(at..)?.split_first_chunk()?;
        let (&length, rest) = rest.split_first()?;
        let (id, rest) = rest.split_at_checked(length.into())?;
        let next = self.bytes.len() - rest.len();
        Some((Key(u64::from_le_bytes(*key)), id, next))
    }

    pub fn get(&mut self, key: Key) -> Option<BlobId> {
        let index = || {
            let (mut places, mut at) = (HashMap::new(), CHECKSUM_BYTES);
            while let Some((key, _, next)) = self.record(at) {
                places.insert(key, at);
                at = next;
            }
            places
        };
        let (_, id, next) = (self.record(self.next).filter(|found| found.0 == key))
            .or_else(|| self.record(*self.places.get_or_init(index).get(&key)?))?;
        let id = BlobId::new(str::from_utf8(id).ok()?);
        self.next = next;
        Some(id)
    }

    /// Keeps just these ids, so the file is no larger than the work tree needs.
    pub fn save<'a>(&self, ids: impl Iterator<Item = (Key, &'a BlobId)>) {
        let mut records = Vec::new();
        for (key, id) in ids {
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

fn read(file: &Path) -> Option<Vec<u8>> {
    let bytes = (!file.is_symlink()).then(|| sage_text::read_bytes(file, LARGEST).ok())??;
    let (checksum, records) = bytes.split_first_chunk::<CHECKSUM_BYTES>()?;
    (u64::from_le_bytes(*checksum) == digest(records)).then_some(bytes)
}
