//! Paths inside a work tree.

use std::fmt::{self, Write as _};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// A path from the root of a work tree, with `/` between its parts. The root is the empty path.
///
/// Copies share their text, since a verdict holds each of perhaps 100,000 paths many times.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RepoPath(Arc<str>);

impl RepoPath {
    pub fn new(path: impl Into<String>) -> Self {
        Self(path.into().into())
    }

    pub fn root() -> Self {
        Self::default()
    }

    /// Git's form of a path. Bytes that are not UTF-8 become `\xNN`, so such names stay distinct.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        if let Ok(text) = str::from_utf8(bytes) {
            return Self(text.into());
        }
        let mut path = String::new();
        for chunk in bytes.utf8_chunks() {
            path.push_str(chunk.valid());
            for byte in chunk.invalid() {
                let _ = write!(path, "\\x{byte:02x}");
            }
        }
        Self::new(path)
    }

    /// `path` as seen from `root`, or `None` if it lies outside. Symlinks are not resolved.
    pub fn within(root: &Path, path: &Path) -> Option<Self> {
        let mut parts = Vec::new();
        for part in Self::normalize(path).strip_prefix(root).ok()? {
            parts.push(Self::from_bytes(part.as_encoded_bytes()).0);
        }
        Some(Self::new(parts.join("/")))
    }

    /// `path` with `.` and `..` worked out as text, the way a shell's `cd` does it.
    pub fn normalize(path: &Path) -> PathBuf {
        let mut clean = PathBuf::new();
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(clean.pop()),
                part => clean.push(part),
            }
        }
        clean
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    pub fn extension(&self) -> Option<&str> {
        let (stem, extension) = self.name().rsplit_once('.')?;
        (!stem.is_empty()).then_some(extension)
    }

    pub fn parent(&self) -> Option<Self> {
        let parent = self.0.rsplit_once('/').map_or("", |(parent, _)| parent);
        (!self.is_root()).then(|| Self::new(parent))
    }

    /// This path, then each directory above it, ending with the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }

    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split('/').filter(|part| !part.is_empty())
    }

    pub fn join(&self, rest: &str) -> Self {
        if self.is_root() {
            Self::new(rest)
        } else {
            Self::new(format!("{}/{rest}", self.0))
        }
    }

    /// Whether this is `dir` or lies beneath it.
    pub fn is_in(&self, dir: &Self) -> bool {
        let rest = self.0.strip_prefix(&*dir.0);
        dir.is_root() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn on_disk(&self, root: &Path) -> PathBuf {
        self.parts().fold(root.into(), |path, part| path.join(part))
    }
}

impl fmt::Display for RepoPath {
    /// Safe for a terminal: control characters are escaped.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = if self.is_root() { "." } else { &self.0 };
        f.pad(&crate::text::one_line(shown))
    }
}

/// The files that a step or a tool call may write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Targets {
    /// These files, and whatever lies beneath those that are directories.
    Paths(Vec<RepoPath>),
    Anything,
}

impl Targets {
    pub fn includes(&self, path: &RepoPath) -> bool {
        match self {
            Self::Paths(targets) => targets.iter().any(|target| path.is_in(target)),
            Self::Anything => true,
        }
    }
}
