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

const FILE: &str = "sage-verify-undo.json";
const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Undo {
    version: u32,
    files: BTreeMap<String, Original>,
    #[serde(default)]
    pub git_hook: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Original {
    /// What the inverse gives.
    stripped: String,
    text: String,
}

impl Undo {
    /// A missing or damaged record costs only the old layout, so it counts as empty.
    pub fn load(dir: &Path) -> Self {
        let stored = serde_json::from_str::<Self>(&files::text_or_empty(&dir.join(FILE))).ok();
        let stored = stored.filter(|it| it.version == VERSION);
        Self {
            version: VERSION,
            ..stored.unwrap_or_default()
        }
    }

    pub fn keep(&mut self, file: &Path, text: String, stripped: String) {
        self.files.insert(key(file), Original { stripped, text });
    }

    /// The old text of a file that is now `stripped`, if it had another.
    pub fn take(&mut self, file: &Path, in_repo: Option<&str>, stripped: &str) -> Option<String> {
        // After the repo has moved, the record names a file of this name where there is none now.
        let has_moved = |old: &&String| {
            let old = Path::new(old);
            in_repo.is_some_and(|name| old.ends_with(name)) && !old.exists()
        };
        let files = &mut self.files;
        let known = Some(key(file)).filter(|name| files.contains_key(name));
        let name = known.or_else(|| files.keys().find(has_moved).cloned())?;
        let original = files.remove(&name)?;
        (original.stripped == stripped).then_some(original.text)
    }

    pub fn save(&self, dir: &Path, kept_dirs: &[PathBuf]) -> io::Result<()> {
        if *self == Self::load(dir) {
            Ok(())
        } else if self.files.is_empty() && !self.git_hook {
            files::delete(&dir.join(FILE), kept_dirs)
        } else {
            // Settings may hold keys, so the copy is for its owner alone.
            files::replace(&dir.join(FILE), &serde_json::to_string(self)?, 0o600)
        }
    }
}

fn key(file: &Path) -> String {
    file.to_string_lossy().into_owned()
}
