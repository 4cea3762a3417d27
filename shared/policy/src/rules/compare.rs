//! Compares contents that were seen on different HEADs, or on either side of a formatter.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::{Carry, Check, Content, Diff, FileFacts, Project, RepoFacts, RepoPath, Snapshot};

/// A snapshot as seen from the base.
pub struct Version<'a> {
    snapshot: &'a Snapshot,
    untested: Option<&'a BTreeSet<RepoPath>>,
    /// From the snapshot's HEAD to the base.
    since: Rc<Diff>,
}

impl Version<'_> {
    /// The content of a path, unless it is simply the base's.
    fn own(&self, path: &RepoPath) -> Option<&Content> {
        let changed = self.snapshot.changes.get(path);
        changed.or_else(|| self.since.get(path).map(|change| &change.old))
    }

    /// Every path at which it may differ from the base.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.snapshot.changes.keys().chain(self.since.keys())
    }

    fn is_untested(&self, path: &RepoPath) -> bool {
        self.untested.is_some_and(|paths| paths.contains(path))
    }
}

#[derive(Clone, Copy)]
pub struct Compare<'a> {
    pub repo: &'a dyn RepoFacts,
    pub carries: &'a [&'a Carry],
    pub files: Option<&'a dyn FileFacts>,
}

impl Compare<'_> {
    pub fn version<'s>(&self, snapshot: &'s Snapshot) -> Option<Version<'s>> {
        Some(Version {
            snapshot,
            untested: None,
            since: self.repo.since(&snapshot.head)?,
        })
    }

    pub fn tested<'s>(&self, run: &'s Check) -> Option<Version<'s>> {
        let version = self.version(run.snapshot.as_ref()?)?;
        Some(Version {
            untested: Some(&run.untested),
            ..version
        })
    }

    pub fn content(&self, version: &Version, path: &RepoPath) -> Content {
        let own = version.own(path).cloned();
        own.unwrap_or_else(|| self.repo.base_content(path))
    }

    /// Whether the two are the same, but for comments and layout.
    fn is_alike(&self, path: &RepoPath, a: &Content, b: &Content) -> bool {
        a == b || (self.files).is_some_and(|files| files.is_same_code(path, a, b))
    }

    /// Whether `to` has the code of `from`, or of what formatters made of it.
    fn leads_to(&self, path: &RepoPath, from: &Content, to: &Content) -> bool {
        let (mut known, mut next) = (vec![from], 0);
        while let Some(&content) = known.get(next) {
            if self.is_alike(path, content, to) {
                return true;
            }
            for change in self.carries.iter().filter_map(|carry| carry.at(path)) {
                if !known.contains(&&change.new) && self.is_alike(path, &change.old, content) {
                    known.push(&change.new);
                }
            }
            next += 1;
        }
        false
    }

    /// False only if `run` surely had other code than `changes` make. It compares no trees.
    pub fn may_bear_on(&self, run: &Check, changes: &Diff) -> bool {
        let Some(snapshot) = &run.snapshot else {
            return false;
        };
        let is_dirty = |(path, _): &(&RepoPath, _)| snapshot.changes.contains_key(*path);
        let Some((path, change)) = changes.iter().find(is_dirty).or(changes.first_key_value())
        else {
            return true;
        };
        let had = snapshot.changes.get(path).cloned();
        let had = had.or_else(|| self.repo.content_in(&snapshot.head, path));
        let mut formatted = self.carries.iter().filter_map(|carry| carry.at(path));
        had.is_some_and(|had| {
            self.is_alike(path, &had, &change.new)
                || formatted.any(|it| it.old == had || it.new == had)
        })
    }

    /// Whether `run` had each of the changed paths with its new content.
    pub fn had(&self, run: &Check, changes: &Diff) -> bool {
        let has = |version| self.missing(&version, changes).is_empty();
        self.may_bear_on(run, changes) && self.tested(run).is_some_and(has)
    }

    /// The changed paths that `version` does not have with their new content.
    pub fn missing(&self, version: &Version, changes: &Diff) -> Vec<RepoPath> {
        let missing = changes.iter().filter(|(path, change)| {
            let had = version.own(path).unwrap_or(&change.old);
            version.is_untested(path) || !self.leads_to(path, had, &change.new)
        });
        missing.map(|(path, _)| path.clone()).collect()
    }

    /// The project's other code that, in the base, is neither as in `version` nor as in its HEAD.
    pub fn moved(&self, version: &Version, project: Option<&Project>, all: &Diff) -> Vec<RepoPath> {
        let moved = version.since.iter().filter(|(path, change)| {
            let had = version.own(path).unwrap_or(&change.old);
            !all.contains_key(*path)
                && !self.leads_to(path, had, &change.new)
                && self.repo.is_code(path)
                && !self.repo.only_untracks(path, change)
                && self.repo.owner(path).as_ref() == project
        });
        moved.map(|(path, _)| path.clone()).collect()
    }

    /// The paths at which the two differ by more than formatting, or of which one says nothing.
    pub fn differing<'v>(
        &'v self,
        a: &'v Version,
        b: &'v Version,
    ) -> impl Iterator<Item = &'v RepoPath> {
        let unsure = a.untested.into_iter().chain(b.untested).flatten();
        let changed = a.snapshot.changes.differing(&b.snapshot.changes);
        let differing = changed
            .chain(a.since.keys())
            .chain(b.since.keys())
            .filter(|path| {
                a.own(path) != b.own(path) && {
                    let (a, b) = (self.content(a, path), self.content(b, path));
                    !crate::class::is_sandbox_stub(path, &a, &b)
                        && !self.leads_to(path, &a, &b)
                        && !self.leads_to(path, &b, &a)
                }
            });
        differing.chain(unsure)
    }

    /// Whether the two have the same code, as far as it can change how a project's tests come out.
    pub fn same_code(&self, a: &Version, b: &Version, project: Option<&Project>) -> bool {
        !self.differing(a, b).any(|path| {
            let ours = || self.repo.owner(path).is_none_or(|o| Some(&o) == project);
            self.repo.is_code(path) && (project.is_none() || ours())
        })
    }
}
