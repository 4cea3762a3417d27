//! Paths and snapshots, as stored.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sage_policy::{self as policy, BlobId, Changes, Content, Part, RepoPath, TreeId};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

/// A blob's id, or null for a path that is absent.
pub type Blob = Option<String>;

/// What is stored in the place of an id for [`Content::Unseen`].
const UNSEEN: &str = "unseen";

pub fn blob(content: &Content) -> Blob {
    text(content).map(str::to_owned)
}

fn text(content: &Content) -> Option<&str> {
    match content {
        Content::Blob(id) => Some(&id.0),
        Content::Unseen => Some(UNSEEN),
        Content::Absent => None,
    }
}

pub fn content(blob: Blob) -> Content {
    match blob {
        Some(id) if id == UNSEEN => Content::Unseen,
        Some(id) => Content::Blob(BlobId::new(id)),
        None => Content::Absent,
    }
}

pub fn name(path: &RepoPath) -> String {
    path.as_str().to_owned()
}

/// Paths with their content: an object, or the name of a list that is kept apart.
pub enum Paths {
    Inline(Changes),
    Apart(String),
}

/// A record whose lists may be long.
pub trait HasPaths {
    fn paths(&mut self) -> Vec<&mut Paths>;
}

fn write_pairs<'a, S: Serializer>(
    pairs: impl Iterator<Item = (&'a RepoPath, &'a Content)>,
    out: S,
) -> Result<S::Ok, S::Error> {
    out.collect_map(pairs.map(|(path, content)| (path.as_str(), text(content))))
}

/// One part of a list.
pub struct Pairs<'a>(pub &'a policy::Pairs);

impl Serialize for Pairs<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        write_pairs(self.0.iter().map(|(path, content)| (path, content)), out)
    }
}

pub fn pairs(stored: BTreeMap<String, Blob>) -> policy::Pairs {
    let pair = |(path, blob)| (RepoPath::new(path), content(blob));
    stored.into_iter().map(pair).collect()
}

impl Serialize for Paths {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Inline(changes) => write_pairs(changes.iter(), out),
            Self::Apart(name) => out.serialize_str(name),
        }
    }
}

impl<'de> Deserialize<'de> for Paths {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let raw = <&RawValue>::deserialize(input)?.get();
        let paths = match raw.starts_with('"') {
            true => serde_json::from_str(raw).map(Self::Apart),
            false => {
                serde_json::from_str(raw).map(|it| Self::Inline(pairs(it).into_iter().collect()))
            }
        };
        paths.map_err(serde::de::Error::custom)
    }
}

impl From<Paths> for Changes {
    fn from(paths: Paths) -> Self {
        match paths {
            Paths::Inline(changes) => changes,
            Paths::Apart(name) => {
                Self::from_parts(vec![Part::unread(RepoPath::root(), name, || None)])
            }
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    head: String,
    pub changes: Paths,
}

impl From<&policy::Snapshot> for Snapshot {
    fn from(snapshot: &policy::Snapshot) -> Self {
        Self {
            head: snapshot.head.0.clone(),
            changes: Paths::Inline(snapshot.changes.clone()),
        }
    }
}

impl From<Snapshot> for policy::Snapshot {
    fn from(snapshot: Snapshot) -> Self {
        Self {
            head: TreeId(snapshot.head),
            changes: snapshot.changes.into(),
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

/// A field that is a [`DiskPath`] when it is stored.
pub mod disk_path {
    use super::*;

    pub fn serialize<S: Serializer>(path: &Path, out: S) -> Result<S::Ok, S::Error> {
        DiskPath::from(path).serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<PathBuf, D::Error> {
        DiskPath::deserialize(input).map(Into::into)
    }
}

/// A host's id for a call, which is stored as empty where the host has none.
pub mod call_id {
    use super::*;

    pub fn serialize<S: Serializer>(id: &Option<String>, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(id.as_deref().unwrap_or_default())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
        String::deserialize(input).map(|id| Some(id).filter(|id| !id.is_empty()))
    }
}

/// Work trees, each with its content.
#[derive(Default, Serialize, Deserialize)]
pub struct Trees(Vec<(DiskPath, Snapshot)>);

impl HasPaths for Trees {
    fn paths(&mut self) -> Vec<&mut Paths> {
        self.0.iter_mut().map(|(_, it)| &mut it.changes).collect()
    }
}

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
