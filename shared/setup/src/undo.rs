//! What an edit's inverse cannot know.
//!
//! Taking our part out of a file nearly always gives the old text back. It does not when the file
//! held only `{}`, or was all on one line. For such a file `install` keeps the old text here, and
//! `uninstall` restores it if nothing else has changed since.
//!
//! It also notes that the git hook was asked for, since a hook manager may leave no trace of it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files;

const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Stored {
    version: u32,
    files: BTreeMap<String, Original>,
    #[serde(default)]
    git_hook: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Original {
    /// What the inverse gives.
    stripped: String,
    text: String,
}

pub struct Undo {
    path: PathBuf,
    loaded: Stored,
    stored: Stored,
}

impl Undo {
    /// A missing or damaged record costs only the old layout, so it counts as empty.
    pub fn load(dir: &Path) -> Self {
        let path = dir.join("sage-verify-undo.json");
        let text = files::text_or_empty(&path);
        let stored = serde_json::from_str::<Stored>(&text).ok();
        let mut stored = stored
            .filter(|it| it.version == VERSION)
            .unwrap_or_default();
        stored.version = VERSION;
        Self {
            path,
            loaded: stored.clone(),
            stored,
        }
    }

    pub fn has_git_hook(&self) -> bool {
        self.stored.git_hook
    }

    pub fn note_git_hook(&mut self, is_wanted: bool) {
        self.stored.git_hook = is_wanted;
    }

    pub fn keep(&mut self, file: &Path, text: String, stripped: String) {
        self.stored
            .files
            .insert(key(file), Original { stripped, text });
    }

    /// The old text of a file that is now `stripped`, if it had another.
    pub fn take(&mut self, file: &Path, in_repo: Option<&str>, stripped: &str) -> Option<String> {
        // After the repo has moved, the record names a file of this name where there is none now.
        let has_moved = |old: &&String| {
            let old = Path::new(old);
            in_repo.is_some_and(|name| old.ends_with(name)) && !old.exists()
        };
        let files = &mut self.stored.files;
        let known = Some(key(file)).filter(|name| files.contains_key(name));
        let name = known.or_else(|| files.keys().find(has_moved).cloned())?;
        let original = files.remove(&name)?;
        (original.stripped == stripped).then_some(original.text)
    }

    pub fn save(&self, kept_dirs: &[PathBuf]) -> io::Result<()> {
        if self.stored == self.loaded {
            Ok(())
        } else if self.stored.files.is_empty() && !self.stored.git_hook {
            files::delete(&self.path, kept_dirs)
        } else {
            // Settings may hold keys, so the copy is for its owner alone.
            files::replace(&self.path, &serde_json::to_string(&self.stored)?, 0o600)
        }
    }
}

fn key(file: &Path) -> String {
    file.to_string_lossy().into_owned()
}
