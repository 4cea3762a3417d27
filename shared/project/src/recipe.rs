//! How one project is installed, built, tested and booted.

use std::fmt;

use sage_policy::{Reach, RepoPath};
use serde::{Serialize, Serializer};

/// Each command is a shell line, to be run in `dir`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Recipe {
    /// From the plan's root.
    #[serde(serialize_with = "dir_as_text")]
    pub dir: RepoPath,
    pub name: String,
    pub kind: String,
    pub bootstrap: Vec<String>,
    pub build: Vec<String>,
    pub test: Vec<String>,
    pub start: Option<String>,
    /// Ends what `start` left outside its own process tree, such as containers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop: Option<String>,
    /// Whether `start` runs only when that phase is asked for by name.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub start_on_request: bool,
    pub port: Option<u16>,
    pub readiness_path: String,
    /// Why we think so.
    pub evidence: Vec<String>,
    /// The projects that detection saw its tests reach. Empty for a recipe that a person wrote.
    #[serde(skip)]
    pub covers: Vec<Reach>,
}

pub fn dir_as_text<S: Serializer>(dir: &RepoPath, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(if dir.is_root() { "." } else { dir.as_str() })
}

impl Recipe {
    pub fn new(dir: &RepoPath, name: &str, kind: &str) -> Self {
        Self {
            dir: dir.clone(),
            name: name.to_owned(),
            kind: kind.to_owned(),
            readiness_path: "/".to_owned(),
            ..Self::default()
        }
    }

    pub fn commands(&self, phase: Phase) -> &[String] {
        match phase {
            Phase::Bootstrap => &self.bootstrap,
            Phase::Build => &self.build,
            Phase::Test => &self.test,
            Phase::Start => self.start.as_slice(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        let unused = |phase| self.commands(phase).is_empty();
        Phase::ALL.into_iter().all(unused)
    }

    pub(crate) fn note(&mut self, evidence: impl Into<String>) {
        self.evidence.push(evidence.into());
    }

    pub(crate) fn call(&mut self, name: &str, kind: &str) {
        name.clone_into(&mut self.name);
        kind.clone_into(&mut self.kind);
    }

    pub(crate) fn serve(&mut self, start: impl Into<String>, port: u16) {
        self.start = Some(start.into());
        self.port = Some(port);
    }

    /// Moves the server to `port`: where `start` spells out the old number, that changes too.
    pub fn move_to_port(&mut self, port: u16) {
        let Some(start) = &mut self.start else { return };
        if let Some(old) = self.port.replace(port).map(|old| old.to_string()) {
            let apart = |c: char| !c.is_alphanumeric() && !"._-".contains(c);
            let moved = |piece: &str| match piece.trim_end_matches(apart) == old {
                true => format!("{port}{}", &piece[old.len()..]),
                false => piece.to_owned(),
            };
            *start = start.split_inclusive(apart).map(moved).collect();
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Bootstrap,
    Build,
    Test,
    Start,
}

impl Phase {
    /// In the order in which they run.
    pub const ALL: [Self; 4] = [Self::Bootstrap, Self::Build, Self::Test, Self::Start];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bootstrap => "bootstrap",
            Self::Build => "build",
            Self::Test => "test",
            Self::Start => "start",
        }
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
