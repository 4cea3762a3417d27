//! An open repo.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sage_policy::{BlobId, Change, Content, Diff, RepoPath, Snapshot, TreeId};
use sage_staging::Staging;

use crate::backend::{Backend, Candidate, Slot};
use crate::library::Library;
use crate::program::Program;
use crate::stat_cache::StatCache;
use crate::status::WorkTreeStatus;
use crate::{Location, Result, predict};

/// A repo at one moment: HEAD, the index and the work tree are each read once, when first needed.
/// Open it again to see later changes.
pub struct Repo {
    location: Location,
    cache_dir: Option<PathBuf>,
    library: Option<Library>,
    program: Program,
    pub(crate) patience: Duration,
    head: OnceCell<TreeId>,
    status: OnceCell<WorkTreeStatus>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HooksDir {
    pub path: PathBuf,
    /// Whether the user's or the system's config sets it, and so for other repos too.
    pub global: bool,
}

impl Repo {
    /// `GIT_DIR` and its kin in our own environment play no part. `cache_dir` is an existing,
    /// ignored directory for the stat cache; with `None`, nothing at all is written.
    pub fn open(location: &Location, cache_dir: Option<&Path>) -> Result<Self> {
        let mut repo = Self::open_without_gix(location, cache_dir);
        repo.library = Library::open(location).ok();
        if repo.library.is_none() {
            // If git cannot read it either, say so now.
            repo.head()?;
        }
        Ok(repo)
    }

    /// Puts every question to the `git` program, so that the two can be compared.
    pub fn open_without_gix(location: &Location, cache_dir: Option<&Path>) -> Self {
        Self {
            location: location.clone(),
            cache_dir: cache_dir.map(Path::to_owned),
            library: None,
            program: Program::new(location),
            patience: Duration::from_secs(8),
            head: OnceCell::new(),
            status: OnceCell::new(),
        }
    }

    /// Sets how long a snapshot hashes. The untracked files that are left are then told apart by
    /// their size and times, for as long as they stay untracked and unchanged.
    #[must_use]
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// How many times the `git` program has been started for this repo.
    pub fn git_runs(&self) -> usize {
        self.program.runs()
    }

    pub fn head(&self) -> Result<TreeId> {
        let head = once(&self.head, || {
            let commit = self.ask(|git| git.head_commit())?;
            self.ask(|git| git.tree_of(commit.as_ref()))
        });
        head.cloned()
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        let changed = self.status()?.rows().filter(|it| it.1.work != it.1.head);
        let changes = changed.map(|(path, row)| (path, row.work));
        let (head, changes) = (self.head()?, changes.collect());
        Ok(Snapshot { head, changes })
    }

    /// Whether each path has its new content in the work tree, found without a walk. False too
    /// where a snapshot would tell more cheaply.
    pub fn is_on_disk(&self, changes: &Diff) -> bool {
        const MOST_PATHS: usize = 200;
        if self.status.get().is_some() || changes.len() > MOST_PATHS {
            return false;
        }
        let candidate = |(path, change): (&RepoPath, &Change)| Candidate {
            path: path.clone(),
            index: change.new.clone().into(),
            stamp: None,
        };
        let candidates: Vec<_> = changes.iter().map(candidate).collect();
        let wanted = changes.values().map(|change| &change.new);
        (self.contents(&candidates, None)).is_ok_and(|found| found.iter().eq(wanted))
    }

    /// HEAD against what the last commit among `steps` will record.
    pub fn predict(&self, steps: &[Staging]) -> Result<Diff> {
        predict::predict(self, steps)
    }

    /// HEAD against what a commit of this index records. A relative path starts at the root of the
    /// work tree, where git runs its hooks.
    pub fn staged(&self, index_file: Option<&Path>) -> Result<Diff> {
        let index_file = index_file.map(|file| self.root().join(file));
        let mut diff = Diff::new();
        for (path, row) in self.staged_rows(index_file.as_deref())? {
            let (old, new) = (row.head, row.index.content());
            let is_untracking = new == Content::Absent && self.stays(&path);
            if row.index != Slot::Conflict && !is_untracking && old != new {
                diff.insert(path, Change { old, new });
            }
        }
        Ok(diff)
    }

    pub fn diff(&self, old: &TreeId, new: &TreeId) -> Result<Diff> {
        if old == new {
            return Ok(Diff::new());
        }
        self.ask(|git| git.diff(old, new))
    }

    /// A directory is [`Content::Absent`].
    pub fn content(&self, tree: &TreeId, path: &RepoPath) -> Result<Content> {
        if path.is_root() {
            return Ok(Content::Absent);
        }
        self.ask(|git| git.content(tree, path))
    }

    /// A blob's text, read by the `git` program: no common path needs one.
    pub fn text(&self, blob: &BlobId) -> Result<String> {
        self.program.blob(blob)
    }

    pub fn files(&self, tree: &TreeId) -> Result<Vec<RepoPath>> {
        let files = self.ask(|git| git.files(tree, &RepoPath::root()))?;
        Ok(files.into_iter().map(|(path, _)| path).collect())
    }

    /// Whether `path` is ignored and not tracked. It need not exist.
    pub fn is_ignored(&self, path: &RepoPath) -> Result<bool> {
        Ok(!path.is_root()
            && self.ask(|git| git.excluded(&[path]))? == [true]
            && !self.ask(|git| git.is_tracked(path))?)
    }

    pub fn alias(&self, name: &str) -> Option<String> {
        let key = format!("alias.{name}");
        self.ask(|git| git.setting(&key)).ok()?
    }

    /// Where git looks for hooks. Settings made through the environment are passed over: a host
    /// that sets one for its own commands does not speak for the person's.
    pub fn hooks_dir(&self) -> Result<HooksDir> {
        let (path, global) = match self.ask(|git| git.hooks_path())? {
            Some((path, global)) => (self.root().join(path), global),
            None => (self.location.common_dir.join("hooks"), false),
        };
        Ok(HooksDir { path, global })
    }

    pub(crate) fn library(&self) -> Option<&Library> {
        self.library.as_ref()
    }

    pub(crate) fn program(&self) -> &Program {
        &self.program
    }

    pub(crate) fn location(&self) -> &Location {
        &self.location
    }

    pub(crate) fn ask<T>(&self, question: impl Fn(&dyn Backend) -> Result<T>) -> Result<T> {
        match self.library.as_ref().map(|library| question(library)) {
            Some(Ok(answer)) => Ok(answer),
            _ => question(&self.program),
        }
    }

    pub(crate) fn root(&self) -> &Path {
        &self.location.work_tree
    }

    pub(crate) fn status(&self) -> Result<&WorkTreeStatus> {
        once(&self.status, || self.read_status())
    }

    /// The tree that a revision names, if it names one. Git itself is asked, as it alone knows
    /// every way to spell a revision.
    pub fn resolve(&self, revision: &str) -> Result<Option<TreeId>> {
        match revision {
            "HEAD" => self.head().map(Some),
            _ => self.program.resolve(revision),
        }
    }

    pub(crate) fn stat_cache(&self, started: SystemTime) -> Option<StatCache> {
        let dir = self.cache_dir.as_ref()?;
        let settings = self.library.as_ref()?.conversion_settings().ok()?;
        StatCache::open(dir, self.root(), settings, started)
    }
}

/// The cell's value, made now if this is the first call to succeed.
pub fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}
