//! Keeps our pre-commit hook in place while a project installs itself. Hook managers rewrite the
//! hook in a `postinstall` script, which the person who runs `sage-verify` has not asked for.

use std::fs::{self, Permissions};
use std::io;
use std::path::{Path, PathBuf};

use sage_git::{Repo, hook_script};

/// The pre-commit framework moves a hook that it finds to the second name, and runs it from there.
const NAMES: [&str; 2] = ["pre-commit", "pre-commit.legacy"];

/// A pre-commit hook with our lines in it, as it was before the run.
pub struct SavedHook {
    root: PathBuf,
    path: PathBuf,
    text: String,
    permissions: Permissions,
}

impl SavedHook {
    pub fn in_force(root: &Path) -> Option<Self> {
        let dir = hooks_dir(root)?;
        NAMES.into_iter().find_map(|name| {
            let path = dir.join(name);
            let text = fs::read_to_string(&path).ok()?;
            hook_script::our_lines(&text)?;
            Some(Self {
                root: root.to_owned(),
                permissions: fs::metadata(&path).ok()?.permissions(),
                path,
                text,
            })
        })
    }

    /// Puts the hook back if it has gone, and then says what happened.
    pub fn restore(&self) -> Option<String> {
        if Self::in_force(&self.root).is_some() {
            return None;
        }
        let is_same_dir = hooks_dir(&self.root).as_deref() == self.path.parent();
        Some(match is_same_dir && self.write().is_ok() {
            true => "it replaced the git hook of sage-verify, which has been put back".to_owned(),
            false => {
                "it displaced the git hook of sage-verify: run `sage-verify install --git-hook`"
                    .to_owned()
            }
        })
    }

    /// By a rename, since what is there now may be a link to a file of the project's.
    fn write(&self) -> io::Result<()> {
        let draft = self.path.with_extension("sage-verify-draft");
        fs::write(&draft, &self.text)?;
        fs::set_permissions(&draft, self.permissions.clone())?;
        fs::rename(draft, &self.path)
    }
}

fn hooks_dir(root: &Path) -> Option<PathBuf> {
    let repo = Repo::open(&sage_git::locate(root)?, None).ok()?;
    Some(repo.hooks_dir().ok()?.path)
}
