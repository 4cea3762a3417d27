//! Paths and snapshots, as stored.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sage_policy::{self as policy, BlobId, Content, RepoPath, TreeId};
use serde::{Deserialize, Serialize};

/// A blob's id, or null for a path that is absent.
pub type Blob = Option<String>;

pub fn blob(content: &Content) -> Blob {
    match content {
        Content::Blob(id) => Some(id.0.clone()),
        Content::Absent => None,
    }
}

pub fn content(blob: Blob) -> Content {
    blob.map_or(Content::Absent, |id| Content::Blob(BlobId(id)))
}

pub fn name(path: &RepoPath) -> String {
    path.as_str().to_owned()
}

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    head: String,
    changes: BTreeMap<String, Blob>,
}

impl From<&policy::Snapshot> for Snapshot {
    fn from(snapshot: &policy::Snapshot) -> Self {
        let changes = snapshot.changes.iter();
        Self {
            head: snapshot.head.0.clone(),
            changes: changes.map(|(path, new)| (name(path), blob(new))).collect(),
        }
    }
}

impl From<Snapshot> for policy::Snapshot {
    fn from(snapshot: Snapshot) -> Self {
        let change = |(path, new)| (RepoPath::new(path), content(new));
        Self {
            head: TreeId(snapshot.head),
            changes: snapshot.changes.into_iter().map(change).collect(),
        }
    }
}

/// A path on this machine: a string, or an array of bytes where it is not UTF-8.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum DiskPath {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<&Path> for DiskPath {
    fn from(path: &Path) -> Self {
        match path.to_str() {
            Some(text) => Self::Text(text.to_owned()),
            None => Self::Bytes(path.as_os_str().as_encoded_bytes().to_vec()),
        }
    }
}

impl From<DiskPath> for PathBuf {
    fn from(path: DiskPath) -> Self {
        match path {
            DiskPath::Text(text) => text.into(),
            #[cfg(unix)]
            DiskPath::Bytes(bytes) => {
                <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into()
            }
            #[cfg(not(unix))]
            DiskPath::Bytes(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
        }
    }
}

/// Work trees, each with its content.
#[derive(Default, Serialize, Deserialize)]
pub struct Trees(Vec<(DiskPath, Snapshot)>);

impl Trees {
    pub fn new(trees: &[(PathBuf, policy::Snapshot)]) -> Self {
        let trees = trees.iter();
        Self((trees.map(|(root, snapshot)| (root.as_path().into(), snapshot.into()))).collect())
    }

    pub fn into_vec(self) -> Vec<(PathBuf, policy::Snapshot)> {
        let trees = self.0.into_iter();
        (trees.map(|(root, snapshot)| (root.into(), snapshot.into()))).collect()
    }
}
