//! The paths that a git command is given. `gix-pathspec` reads and matches each pattern.

use std::path::PathBuf;

pub use gix_pathspec::{Defaults, MagicSignature, Pattern, SearchMode};

/// The paths that some including pathspec matches and no excluding one does. None, if empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pathspecs(pub Vec<Pathspec>);

impl Pathspecs {
    pub fn everything() -> Self {
        Self(vec![Pathspec::everything()])
    }
}

/// One that names a directory matches all beneath it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pathspec {
    /// The absolute directory that it was given in, or `None` for the root of the work tree.
    pub dir: Option<PathBuf>,
    pub pattern: Pattern,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Git gets it as it is written.
    Plain,
    /// The shell expands it to the files that exist, and leaves it to git if there are none.
    ShellGlob,
    /// It names one file: `git update-index` does not descend.
    FileName,
}

impl Pathspec {
    pub fn everything() -> Self {
        Self::literal(None, "")
    }

    pub fn literal(dir: Option<PathBuf>, path: &str) -> Self {
        let pattern = Pattern::from_literal(path.as_bytes(), MagicSignature::empty());
        let form = Form::Plain;
        Self { dir, pattern, form }
    }

    /// The pattern without its magic, and without a final `/`.
    pub fn path(&self) -> &str {
        str::from_utf8(self.pattern.path()).unwrap_or_default()
    }

    pub fn has(&self, magic: MagicSignature) -> bool {
        self.pattern.signature.contains(magic)
    }

    /// The path up to the first part that has a wildcard: all that it matches lies in there.
    pub fn fixed_part(&self) -> &str {
        let path = self.path();
        let is_wild =
            self.pattern.search_mode != SearchMode::Literal || self.form == Form::ShellGlob;
        match path.find(['*', '?', '[', '\\']).filter(|_| is_wild) {
            Some(at) => &path[..path[..at].rfind('/').map_or(0, |slash| slash + 1)],
            None => path,
        }
    }
}
