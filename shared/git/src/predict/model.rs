//! A repo in memory, on which a line's steps are played.

use std::collections::BTreeSet;

use sage_policy::{Change, Content, Diff, RepoPath};
use sage_staging::Pathspecs;

use super::history::{Ancestry, Overlay};
use super::ignores::Ignores;
use super::matcher::Matcher;
use crate::backend::{Candidate, Slot};
use crate::disk::{self, OnDisk};
use crate::status::{Row, Rows};
use crate::{Repo, Result};

pub struct Model<'a> {
    pub repo: &'a Repo,
    /// A path with no row is everywhere as in the real HEAD. A row's `head` stays the real HEAD's.
    pub rows: Rows,
    /// The paths whose work-tree content the line has changed, so that the disk cannot be asked.
    pub written: BTreeSet<RepoPath>,
    /// HEAD's tree, as the line has moved it. Each of its paths has a row.
    pub head: Overlay,
    pub history: Ancestry,
    pub ignores: Ignores,
}

impl<'a> Model<'a> {
    pub fn new(repo: &'a Repo, rows: Rows) -> Self {
        Self {
            repo,
            rows,
            written: BTreeSet::new(),
            head: Overlay::new(),
            history: Ancestry::at("HEAD"),
            ignores: Ignores::default(),
        }
    }

    /// The real HEAD against the modelled one.
    pub fn changes(&self) -> Diff {
        let changes = self.head.iter().filter_map(|(path, new)| {
            let row = self.rows.get(path)?;
            let stays = || match self.written.contains(path) {
                true => row.work != Content::Absent,
                false => self.repo.stays(path),
            };
            let (old, new) = (row.head.clone(), new.clone());
            let is_change = old != new && !(new == Content::Absent && stays());
            is_change.then(|| (path.clone(), Change { old, new }))
        });
        changes.collect()
    }

    /// Gives a row to each of the real HEAD's files at or beneath `path`.
    pub fn load(&mut self, path: &RepoPath) -> Result<()> {
        let head = self.repo.head()?;
        for (path, id) in self.repo.ask(|git| git.files(&head, path))? {
            self.row_or_clean(path, Content::Blob(id));
        }
        Ok(())
    }

    /// The row of a path that has been loaded.
    pub fn row(&mut self, path: &RepoPath) -> &mut Row {
        self.row_or_clean(path.clone(), Content::Absent)
    }

    fn row_or_clean(&mut self, path: RepoPath, head: Content) -> &mut Row {
        self.rows.entry(path).or_insert_with(|| Row::clean(head))
    }

    /// The rows that lie beneath `dir`.
    pub fn beneath(&self, dir: &RepoPath) -> impl Iterator<Item = (&RepoPath, &Row)> {
        let rows = self.rows.range(dir.join("")..);
        rows.take_while(move |(path, _)| path.is_in(dir))
    }

    /// The paths with rows at or beneath `path`.
    pub fn paths_in(&self, path: &RepoPath) -> Vec<RepoPath> {
        let rows = self
            .rows
            .get_key_value(path)
            .into_iter()
            .chain(self.beneath(path));
        rows.map(|(path, _)| path.clone()).collect()
    }

    pub fn matcher(&self, specs: &Pathspecs) -> Matcher {
        Matcher::new(self.repo.root(), specs, &|dir| self.listing(dir))
    }

    pub fn matching(&self, matcher: &Matcher) -> Vec<RepoPath> {
        self.rows
            .keys()
            .filter(|path| matcher.matches(path))
            .cloned()
            .collect()
    }

    /// What a directory of the work tree holds by now.
    pub fn listing(&self, dir: &RepoPath) -> Vec<RepoPath> {
        let mut paths = BTreeSet::new();
        if matches!(OnDisk::at(self.repo.root(), dir), OnDisk::Directory) {
            paths.extend(disk::children(self.repo.root(), dir));
            paths.retain(|path| !self.written.contains(path));
        }
        for (path, row) in self.beneath(dir) {
            if row.work != Content::Absent && self.written.contains(path) {
                paths.extend(path.ancestors().take_while(|above| above != dir).last());
            }
        }
        paths.into_iter().collect()
    }

    pub fn is_dir(&self, path: &RepoPath) -> bool {
        matches!(OnDisk::at(self.repo.root(), path), OnDisk::Directory)
            || self
                .beneath(path)
                .any(|(_, row)| row.work != Content::Absent)
    }

    pub fn write(&mut self, path: &RepoPath, content: Content) {
        self.row(path).work = content;
        self.written.insert(path.clone());
    }

    /// A file in the index displaces a directory of its name, and the other way round.
    pub fn stage(&mut self, path: &RepoPath, slot: Slot) {
        if slot != Slot::Empty {
            for displaced in self.in_the_way(path) {
                self.row(&displaced).index = Slot::Empty;
            }
        }
        self.row(path).index = slot;
    }

    pub fn in_the_way(&self, path: &RepoPath) -> Vec<RepoPath> {
        let above = path
            .ancestors()
            .skip(1)
            .filter(|above| self.rows.contains_key(above));
        above
            .chain(self.beneath(path).map(|(path, _)| path.clone()))
            .collect()
    }

    /// Reads ignored files, whose content the status leaves out.
    pub fn read_ignored(&mut self, paths: impl IntoIterator<Item = RepoPath>) -> Result<()> {
        let is_unread = |path: &RepoPath| {
            let is_known = |row: &Row| row.is_new || row.index != Slot::Empty;
            !self.written.contains(path) && !self.rows.get(path).is_some_and(is_known)
        };
        let candidate = |path| Candidate {
            path,
            index: Slot::Empty,
            stamp: None,
        };
        let unread: Vec<_> = paths.into_iter().filter(is_unread).map(candidate).collect();
        for (file, content) in unread.iter().zip(self.repo.contents(&unread, None)?) {
            self.row(&file.path).work = content;
        }
        Ok(())
    }

    /// The tree that a history ends with, or `None` if its base is no revision.
    pub fn tree_of(&mut self, history: &Ancestry) -> Result<Option<Overlay>> {
        if let Some(commit) = history.commits.last() {
            return Ok(Some(commit.clone()));
        }
        let Some(tree) = self.repo.resolve(&history.base)? else {
            return Ok(None);
        };
        let mut overlay = Overlay::new();
        for (path, change) in self.repo.diff(&self.repo.head()?, &tree)? {
            self.row_or_clean(path.clone(), change.old);
            overlay.insert(path, change.new);
        }
        Ok(Some(overlay))
    }
}
