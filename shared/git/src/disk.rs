//! The files of a work tree, seen as git sees them.

use std::borrow::Cow;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use gix::bstr::ByteSlice;
use sage_policy::RepoPath;

use crate::Location;

/// The name that git has for `path`: the reverse of [`RepoPath::from_bytes`].
pub fn bytes(path: &RepoPath) -> Cow<'_, [u8]> {
    let text = path.as_str();
    if !text.contains("\\x") {
        return text.as_bytes().into();
    }
    let mut parts = text.split("\\x");
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        let byte = part
            .get(..2)
            .and_then(|hex| u8::from_str_radix(hex, 16).ok());
        match byte.filter(|byte| !byte.is_ascii()) {
            Some(byte) => bytes.extend([byte].iter().chain(&part.as_bytes()[2..])),
            None => bytes.extend(b"\\x".iter().chain(part.as_bytes())),
        }
    }
    // Otherwise the backslashes are the name's own.
    match RepoPath::from_bytes(&bytes) == *path {
        true => bytes.into(),
        false => text.as_bytes().into(),
    }
}

pub fn full_path(root: &Path, path: &RepoPath) -> PathBuf {
    root.join(bytes(path).to_path_lossy())
}

/// What a file's metadata shows of its content. A write that restores the size and the time of
/// modification still moves `changed`, and one that replaces the file changes `inode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub modified: Duration,
    pub changed: Duration,
    pub inode: u64,
    pub size: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let seconds = metadata.ctime().try_into().unwrap_or_default();
            let changed = Duration::new(seconds, metadata.ctime_nsec() as u32);
            (changed, metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (metadata.created().map(since_epoch).unwrap_or_default(), 0);
        Self {
            modified: metadata.modified().map(since_epoch).unwrap_or_default(),
            changed,
            inode,
            size: metadata.len(),
        }
    }

    pub fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::of)
    }

    /// When the file was last written, or later. Where there is a true time of change, it alone
    /// tells: the other can be set to anything, the future included.
    pub fn written(&self) -> Duration {
        if cfg!(unix) {
            self.changed
        } else {
            self.modified
        }
    }
}

pub fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

pub enum OnDisk {
    /// Nothing that git can track, or something that only a symlink leads to.
    Nothing,
    File(Stamp),
    Symlink,
    Directory,
    /// A submodule or a nested repo.
    Repo(Location),
}

impl OnDisk {
    pub fn at(root: &Path, path: &RepoPath) -> Self {
        let full = full_path(root, path);
        let Ok(metadata) = fs::symlink_metadata(&full) else {
            return Self::Nothing;
        };
        let mut parents = full
            .ancestors()
            .skip(1)
            .take(path.parts().count().max(1) - 1);
        if parents.any(Path::is_symlink) {
            Self::Nothing
        } else if metadata.is_file() {
            Self::File(Stamp::of(&metadata))
        } else if metadata.is_symlink() {
            Self::Symlink
        } else if metadata.is_dir() {
            let nested = Location::at(&full).filter(|_| !path.is_root());
            nested.map_or(Self::Directory, Self::Repo)
        } else {
            Self::Nothing
        }
    }

    /// Whether the index could have an entry for it.
    pub fn is_entry(&self) -> bool {
        !matches!(self, Self::Nothing | Self::Directory)
    }
}

/// What a directory holds, other than `.git`. Nothing, if it cannot be read.
pub fn children(root: &Path, dir: &RepoPath) -> Vec<RepoPath> {
    let entries = fs::read_dir(full_path(root, dir)).into_iter().flatten();
    let names = entries.flatten().map(|entry| entry.file_name());
    let names = names.filter(|name| name != ".git");
    let names = names.map(|name| RepoPath::from_bytes(name.as_encoded_bytes()));
    names.map(|name| dir.join(name.as_str())).collect()
}
