//! What a line's commit will record, worked out without running any of it.
//!
//! Each step is taken to succeed: whether the line gets as far as its commit is not asked here.

mod history;
mod ignores;
mod matcher;
mod model;

use std::path::Path;

use sage_policy::{Content, Diff, RepoPath};
use sage_staging::{Adds, Pathspecs, Staging, Takes};

use crate::backend::Slot;
use crate::disk::{self, OnDisk};
use crate::{Repo, Result};
use history::Overlay;
use matcher::Matcher;
use model::Model;

pub fn predict(repo: &Repo, steps: &[Staging]) -> Result<Diff> {
    let rows = match steps.iter().any(reads_work_tree) {
        true => repo.status()?.rows().collect(),
        false => repo.staged_rows(None)?,
    };
    let mut model = Model::new(repo, rows);
    for step in steps {
        model.play(step)?;
    }
    Ok(model.changes())
}

/// Whether the step takes content from the work tree, or tells what lies there.
fn reads_work_tree(step: &Staging) -> bool {
    match step {
        Staging::Add { .. } | Staging::Restore { .. } => true,
        Staging::Commit { takes, .. } => *takes != Takes::Index,
        // Untracked files move with their directory.
        Staging::Move { .. } => true,
        _ => false,
    }
}

impl Model<'_> {
    fn play(&mut self, step: &Staging) -> Result<()> {
        match step {
            Staging::Wrote(paths) => self
                .named(paths)
                .iter()
                .try_for_each(|path| self.wrote(path)),
            Staging::Removed(paths) => self
                .named(paths)
                .iter()
                .try_for_each(|path| self.removed(path)),
            Staging::Ignored { dir, rules } => {
                self.ignores.add(dir, rules);
                Ok(())
            }
            Staging::Add { paths, adds } => self.add(paths, *adds),
            Staging::Remove { paths, cached } => self.remove(paths, *cached),
            Staging::Move { sources, target } => self.rename(sources, target),
            Staging::Unstage { paths, from } => self.unstage(paths, from).map(drop),
            Staging::Restore { paths, from_head } => {
                self.restore(paths, *from_head);
                Ok(())
            }
            Staging::Reset { to, soft } => self.reset(to, *soft).map(drop),
            Staging::ResetEither { first, all } => self.reset_either(first, all),
            Staging::Commit { takes, amend } => self.commit(takes, *amend),
        }
    }

    /// Another program's operands, with the shell's wildcards expanded.
    fn named(&self, paths: &[RepoPath]) -> Vec<RepoPath> {
        let expand = |path: &RepoPath| {
            let root = self.repo.root();
            let is_glob = path.as_str().contains(['*', '?', '['])
                && matches!(OnDisk::at(root, path), OnDisk::Nothing);
            let listing = |dir: &RepoPath| self.listing(dir);
            let found =
                is_glob.then(|| matcher::expand(&RepoPath::root(), path.as_str(), &listing));
            found
                .filter(|found| !found.is_empty())
                .unwrap_or_else(|| vec![path.clone()])
        };
        paths.iter().flat_map(expand).collect()
    }

    fn wrote(&mut self, path: &RepoPath) -> Result<()> {
        let is_repo = |dir: RepoPath| matches!(OnDisk::at(self.repo.root(), &dir), OnDisk::Repo(_));
        if path.parts().any(|part| part == ".git") || path.ancestors().any(is_repo) {
            return Ok(());
        }
        self.load(path)?;
        let mut files = vec![path.clone()];
        if self.is_dir(path) {
            let tracked = self
                .beneath(path)
                .filter(|(_, row)| row.index != Slot::Empty);
            files = tracked.map(|(path, _)| path.clone()).collect();
        }
        for file in files {
            self.write(&file, Content::Unseen);
        }
        Ok(())
    }

    fn removed(&mut self, path: &RepoPath) -> Result<()> {
        self.load(path)?;
        for file in self.paths_in(path) {
            self.write(&file, Content::Absent);
        }
        Ok(())
    }

    fn add(&mut self, specs: &Pathspecs, adds: Adds) -> Result<()> {
        let matcher = self.matcher(specs);
        if adds.ignored {
            self.find_ignored(&matcher)?;
        }
        let (mut new, mut maybe_ignored) = (Vec::new(), Vec::new());
        for path in self.matching(&matcher) {
            let row = self.row(&path);
            match (&row.index, &row.work) {
                (Slot::Empty, Content::Absent) => {}
                (Slot::Empty, _) if !adds.new => {}
                (Slot::Empty, _) if row.is_new || adds.ignored => new.push(path),
                (Slot::Empty, _) => maybe_ignored.push(path),
                (_, Content::Absent) if adds.removals => row.index = Slot::Empty,
                (_, Content::Absent) => {}
                (_, work) if !adds.intent_only => row.index = work.clone().into(),
                _ => {}
            }
        }
        if !maybe_ignored.is_empty() {
            let paths: Vec<_> = maybe_ignored.iter().collect();
            let excluded = self.repo.ask(|git| git.excluded(&paths))?;
            let paths = maybe_ignored.into_iter().zip(excluded);
            new.extend(paths.filter_map(|(path, excluded)| (!excluded).then_some(path)));
        }
        new.retain(|path| adds.ignored || !self.ignores.hide(path));
        for path in new {
            let slot = match adds.intent_only {
                true => Slot::Intent,
                false => self.row(&path).work.clone().into(),
            };
            self.stage(&path, slot);
        }
        Ok(())
    }

    fn find_ignored(&mut self, matcher: &Matcher) -> Result<()> {
        let root = self.repo.root();
        let mut pending: Vec<_> = matcher.holders.clone();
        pending.iter().try_for_each(|holder| self.load(holder))?;
        let mut files = Vec::new();
        while let Some(path) = pending.pop() {
            match OnDisk::at(root, &path) {
                OnDisk::Directory => pending.extend(disk::children(root, &path)),
                found if found.is_entry() && matcher.matches(&path) => files.push(path),
                _ => {}
            }
        }
        self.read_ignored(files)
    }

    fn remove(&mut self, specs: &Pathspecs, cached: bool) -> Result<()> {
        let matcher = self.matcher(specs);
        matcher
            .holders
            .iter()
            .try_for_each(|holder| self.load(holder))?;
        for path in self.matching(&matcher) {
            let was = std::mem::replace(&mut self.row(&path).index, Slot::Empty);
            if was != Slot::Empty && !cached {
                self.write(&path, Content::Absent);
            }
        }
        Ok(())
    }

    fn rename(&mut self, sources: &Pathspecs, target: &Path) -> Result<()> {
        let names_dir = target.to_string_lossy().ends_with(std::path::is_separator);
        let Some(target) = matcher::place(self.repo.root(), target) else {
            return Ok(());
        };
        let sources = self.matcher(sources).holders;
        let is_dir = self.is_dir(&target) || sources.len() > 1;
        for source in sources.iter().filter(|source| !source.is_root()) {
            let goes_inside = is_dir || names_dir && !self.is_dir(source);
            let target = if goes_inside {
                target.join(source.name())
            } else {
                target.clone()
            };
            self.load(source)?;
            self.load(&target)?;
            for from in self.paths_in(source) {
                let to = RepoPath::new(format!(
                    "{}{}",
                    target.as_str(),
                    &from.as_str()[source.as_str().len()..]
                ));
                let row = self.row(&from);
                let (index, work) = (
                    std::mem::replace(&mut row.index, Slot::Empty),
                    row.work.clone(),
                );
                self.write(&from, Content::Absent);
                if work != Content::Absent {
                    self.write(&to, work);
                }
                if index != Slot::Empty {
                    self.stage(&to, index);
                }
            }
        }
        Ok(())
    }

    fn restore(&mut self, specs: &Pathspecs, from_head: bool) {
        for path in self.matching(&self.matcher(specs)) {
            let row = &self.rows[&path];
            let content = match from_head {
                true => self.head.get(&path).unwrap_or(&row.head).clone(),
                false => row.index.content(),
            };
            if content != Content::Absent {
                for displaced in self.in_the_way(&path) {
                    self.write(&displaced, Content::Absent);
                }
                self.stage(&path, content.clone().into());
                self.write(&path, content);
            }
        }
    }

    /// Returns whether `revision` is one.
    fn unstage(&mut self, specs: &Pathspecs, revision: &str) -> Result<bool> {
        let Some(tree) = self.tree_of(&self.history.up_to(revision))? else {
            return Ok(false);
        };
        for path in self.matching(&self.matcher(specs)) {
            let content = tree.get(&path).unwrap_or(&self.rows[&path].head).clone();
            self.stage(&path, content.into());
        }
        Ok(true)
    }

    /// Returns whether `revision` is one.
    fn reset(&mut self, revision: &str, soft: bool) -> Result<bool> {
        let history = self.history.up_to(revision);
        let Some(tree) = self.tree_of(&history)? else {
            return Ok(false);
        };
        (self.history, self.head) = (history, tree);
        Ok(soft || self.unstage(&Pathspecs::everything(), "HEAD")?)
    }

    fn reset_either(&mut self, first: &str, all: &Pathspecs) -> Result<()> {
        let is_revision = match all.0.get(1..) {
            None | Some([]) => self.reset(first, false)?,
            Some(rest) => self.unstage(&Pathspecs(rest.to_vec()), first)?,
        };
        if !is_revision {
            self.unstage(all, "HEAD")?;
        }
        Ok(())
    }

    fn commit(&mut self, takes: &Takes, amend: bool) -> Result<()> {
        match takes {
            Takes::Index => self.record_index(),
            Takes::IndexAnd(specs) => {
                self.add(specs, Adds::TRACKED)?;
                self.record_index();
            }
            Takes::Only(specs) => self.record_only(specs)?,
        }
        self.history = self.history.clone().back(amend.into());
        self.history.commits.push(self.head.clone());
        Ok(())
    }

    /// Git makes no commit while a conflict stands, so such a path is no change.
    fn record_index(&mut self) {
        let rows = self
            .rows
            .iter()
            .filter(|(_, row)| row.index != Slot::Conflict);
        let recorded = rows.map(|(path, row)| (path, row, row.index.content()));
        let changed = recorded.filter(|(_, row, content)| *content != row.head);
        let head: Overlay = changed
            .map(|(path, _, content)| (path.clone(), content))
            .collect();
        self.head = head;
    }

    /// Of the paths in the index or in HEAD, those that match are recorded and staged.
    fn record_only(&mut self, specs: &Pathspecs) -> Result<()> {
        let mut paths = self.matching(&self.matcher(specs));
        paths.retain(|path| {
            let row = &self.rows[path];
            row.index != Slot::Empty || *self.head.get(path).unwrap_or(&row.head) != Content::Absent
        });
        self.read_ignored(paths.clone())?;
        for path in paths {
            let content = self.rows[&path].work.clone();
            if content != Content::Absent {
                for displaced in self.in_the_way(&path) {
                    self.head.insert(displaced, Content::Absent);
                }
            }
            self.stage(&path, content.clone().into());
            self.head.insert(path, content);
        }
        Ok(())
    }
}
