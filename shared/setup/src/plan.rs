//! Changes to files, worked out in memory and then carried out together.

use std::fs;
use std::path::{Path, PathBuf};

use crate::edit::TextEdit;
use crate::place::{InstallPlace, is_in_repo};
use crate::report::{Label, SetupReport};
use crate::undo::Undo;
use crate::{Error, files};

/// A file, and our part in it.
#[derive(Clone, Debug)]
pub struct OurPart {
    pub path: PathBuf,
    pub edit: TextEdit,
    /// What that part is for, in a few words.
    pub purpose: String,
}

impl OurPart {
    pub fn new(path: PathBuf, edit: TextEdit, purpose: &str) -> Self {
        let purpose = purpose.to_owned();
        Self {
            path,
            edit,
            purpose,
        }
    }

    /// Whether a file, such as a sandbox leaves, stands where one of its folders would be.
    pub fn is_beneath_a_file(&self) -> bool {
        self.path.ancestors().skip(1).any(Path::is_file)
    }
}

enum FileAction {
    Write { text: String, mode: u32 },
    Delete,
    MoveFrom(PathBuf),
}

struct PlannedChange {
    path: PathBuf,
    action: FileAction,
    existed: bool,
    purpose: String,
}

pub struct InstallPlan<'a> {
    pub place: &'a InstallPlace,
    changes: Vec<PlannedChange>,
    pub undo: Undo,
}

impl<'a> InstallPlan<'a> {
    pub fn new(place: &'a InstallPlace) -> Self {
        Self {
            place,
            changes: Vec::new(),
            undo: Undo::default(),
        }
    }

    /// A file's text after the steps so far.
    pub fn read(&self, path: &Path) -> Result<Option<String>, Error> {
        for change in self.changes.iter().rev() {
            match &change.action {
                FileAction::MoveFrom(from) if from == path => return Ok(None),
                _ if change.path != path => {}
                FileAction::Write { text, .. } => return Ok(Some(text.clone())),
                FileAction::Delete => return Ok(None),
                FileAction::MoveFrom(from) => return self.read_from_disk(from),
            }
        }
        self.read_from_disk(path)
    }

    fn read_from_disk(&self, path: &Path) -> Result<Option<String>, Error> {
        files::read_text(path).map_err(|error| self.failure("read", path, &error))
    }

    /// Whether the file has our part, up to date or not.
    pub fn has(&self, target: &OurPart) -> bool {
        let text = self.read(&target.path).ok().flatten();
        text.is_some_and(|text| target.edit.remove(&text).is_ok_and(|rest| rest != text))
    }

    pub fn add(&mut self, target: &OurPart) -> Result<(), Error> {
        let before = self.read(&target.path)?;
        let old = before.as_deref().unwrap_or_default();
        let new = target
            .edit
            .add(old)
            .map_err(|cause| self.refusal(target, &cause))?;
        if new == old {
            return Ok(());
        }
        let is_first_time = before.is_some() && !self.has(target);
        if let Ok(stripped) = target.edit.remove(&new)
            && is_first_time
            && (stripped != old || old.is_empty())
        {
            self.undo.keep(&target.path, old.to_owned(), stripped);
        }
        self.push(target, before.is_some(), Some(new));
        Ok(())
    }

    pub fn remove(&mut self, target: &OurPart) -> Result<(), Error> {
        if target.is_beneath_a_file() {
            return Ok(());
        }
        let Some(old) = self.read(&target.path)? else {
            return Ok(());
        };
        let stripped = target
            .edit
            .remove(&old)
            .map_err(|cause| self.refusal(target, &cause))?;
        if stripped == old {
            return Ok(());
        }
        let name = self.place.in_a_checkout(&target.path);
        let original = self.undo.take(&target.path, name.as_deref(), &stripped);
        // Deleting a link would leave our part in the file that it leads to.
        let rest = match (stripped.is_empty(), target.path.is_symlink(), &target.edit) {
            (true, false, _) => None,
            (true, true, TextEdit::Hooks(_)) => Some("{}\n".to_owned()),
            _ => Some(stripped),
        };
        self.push(target, true, original.or(rest));
        Ok(())
    }

    /// Moves a file, over whatever the plan had in mind for `to`.
    pub fn rename(&mut self, from: &Path, to: &Path, purpose: &str) {
        self.changes.retain(|change| change.path != to);
        self.changes.push(PlannedChange {
            path: to.to_owned(),
            action: FileAction::MoveFrom(from.to_owned()),
            existed: false,
            purpose: purpose.to_owned(),
        });
    }

    fn push(&mut self, target: &OurPart, mut existed: bool, text: Option<String>) {
        let path = &target.path;
        if let Some(earlier) = self.changes.iter().position(|change| change.path == *path) {
            existed = self.changes.remove(earlier).existed;
        }
        let mode = match target.edit {
            TextEdit::Script(..) => 0o777,
            _ => 0o666,
        };
        self.changes.push(PlannedChange {
            path: path.clone(),
            action: text.map_or(FileAction::Delete, |text| FileAction::Write { text, mode }),
            existed,
            purpose: target.purpose.clone(),
        });
    }

    /// A link in a repo must not carry our writes into a home directory or another repo.
    pub fn check_links(&self) -> Result<(), Error> {
        let Ok(repo) = self.place.repo() else {
            return Ok(());
        };
        let is_moved = |path: &Path| {
            self.changes.iter().any(|change| match &change.action {
                FileAction::MoveFrom(from) => from == path || change.path == path,
                _ => false,
            })
        };
        let is_home = self.place.home().is_ok_and(|home| home == repo.work_tree);
        let leads_out = |path: &&Path| {
            path.starts_with(&repo.work_tree) && !is_moved(path) && !is_in_repo(repo, path)
        };
        let Some(path) = self.paths().find(leads_out).filter(|_| !is_home) else {
            return Ok(());
        };
        let [link, real] = [path, &files::resolved(path)].map(|it| self.place.show(it));
        let error = Error::new(format!("{link} leads out of the repository, to {real}"));
        Err(error.hint("replace the link, or use --user for settings in your home"))
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// The files that the plan writes, deletes or moves into place.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.changes.iter().map(|change| &*change.path)
    }

    pub fn describe(&self, report: &mut SetupReport, dry_run: bool) {
        for change in &self.changes {
            let path = self.place.show(&change.path);
            let ((done, planned), what) = match &change.action {
                FileAction::Write { .. } if change.existed => (("updated", "would update"), path),
                FileAction::Write { .. } => (("created", "would create"), path),
                FileAction::Delete => (("removed", "would remove"), path),
                FileAction::MoveFrom(from) => (
                    ("moved", "would move"),
                    format!("{} to {path}", self.place.show(from)),
                ),
            };
            let verb = if dry_run { planned } else { done };
            report.say(Label::Change(verb), format!("{what} ({})", change.purpose));
        }
    }

    /// Each step is atomic, and the same command finishes a plan that failed halfway.
    pub fn carry_out(&self, undo_dir: &Path) -> Result<(), Error> {
        let mut kept: Vec<PathBuf> = self.place.home().map(Path::to_owned).into_iter().collect();
        if let Ok(repo) = self.place.repo() {
            kept.extend([repo.work_tree.clone(), repo.main_work_tree.clone()]);
            kept.extend(["hooks", "info"].map(|name| repo.common_dir.join(name)));
        }
        // Some sandboxes make `.git` read-only; that costs only the old layout of a file.
        let _ = self.undo.save(undo_dir, &kept);
        for PlannedChange { path, action, .. } in &self.changes {
            match action {
                FileAction::Write { text, mode } => files::replace(path, text, *mode),
                FileAction::Delete => files::delete(path, &kept),
                FileAction::MoveFrom(from) => fs::rename(from, path),
            }
            .map_err(|error| {
                self.failure("write", path, &error)
                    .hint("once that is put right, the same command finishes the job")
            })?;
        }
        Ok(())
    }

    fn refusal(&self, target: &OurPart, cause: &str) -> Error {
        self.failure("edit", &target.path, &cause)
            .hint("nothing was changed; correct the file, then try again")
    }

    fn failure(&self, verb: &str, path: &Path, cause: &dyn std::fmt::Display) -> Error {
        Error::new(format!("cannot {verb} {}: {cause}", self.place.show(path)))
    }
}
