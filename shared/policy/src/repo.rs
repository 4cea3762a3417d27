//! What the rules may ask about a repo, and which project each path and run belongs to.

use std::borrow::Cow;
use std::rc::Rc;

use crate::class::in_test_dir;
use crate::{
    Change, Check, CheckCommand, Class, Classed, Content, Diff, Language, Project, Reach, RepoPath,
    Snapshot, TreeId,
};

/// The facts of one work tree. They are asked for only when a rule needs them.
///
/// The *base* is the tree that the commit is judged against, which is HEAD's until it has landed.
pub trait RepoFacts {
    fn base(&self) -> &TreeId;
    fn class(&self, path: &RepoPath) -> Classed;
    /// The projects rooted in exactly this directory.
    fn projects_at(&self, dir: &RepoPath) -> Vec<Project>;
    /// Every project of the work tree, outer ones first. It takes a walk of the whole tree.
    fn all_projects(&self) -> &[Project];
    /// Whether a project has no code of its own but tests and tooling.
    fn has_only_tests(&self, project: &Project) -> bool;
    /// The commands that run a project's tests, each with the directory that it runs in.
    fn test_commands(&self, project: Option<&Project>) -> Vec<TestCommand>;
    /// A command that has run here, with the environment that a fresh shell would not give it.
    fn in_environment(&self, command: TestCommand) -> TestCommand {
        command
    }
    /// A sentence on a manifest that cannot be parsed: the project's own, or with `None`, any.
    fn broken_manifest(&self, _project: Option<&Project>) -> Option<String> {
        None
    }
    /// From `tree` to the base, or `None` if git no longer has that tree.
    fn since(&self, tree: &TreeId) -> Option<Rc<Diff>>;
    fn base_content(&self, path: &RepoPath) -> Content;
    /// One path of any tree, which costs far less than [`RepoFacts::since`].
    fn content_in(&self, tree: &TreeId, path: &RepoPath) -> Option<Content>;
    /// Whether the work tree has this file, tracked or not.
    fn has_file(&self, path: &RepoPath) -> bool;
    fn has_dir(&self, path: &RepoPath) -> bool;
    fn is_ignored(&self, path: &RepoPath) -> bool;
    /// How many test suites are detected or declared.
    fn suite_count(&self) -> usize;
    fn test_files(&self) -> TestFiles;
    /// The tests without whose passing the repo's own pre-commit hook refuses these changes.
    fn commit_hook_tests(&self, changes: &Diff) -> Vec<CheckCommand>;
    /// The work tree as it is now. `None` where that is not what tests would see: the line has yet
    /// to change it, or the commit is in the past.
    fn work_tree(&self) -> Option<&Snapshot>;

    /// A shortcut: true only if each path surely has its new content in the work tree.
    fn is_on_disk(&self, _changes: &Diff) -> bool {
        false
    }
}

/// Whether a repo has files with tests in them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestFiles {
    Present,
    OnlyInBase,
    None,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestCommand {
    pub dir: RepoPath,
    pub command: String,
}

impl TestCommand {
    pub fn at_root(command: &str) -> Self {
        let (dir, command) = (RepoPath::root(), command.to_owned());
        Self { dir, command }
    }

    /// The command that finds the tests itself, and records them whatever the tracker does.
    pub fn recipe() -> Self {
        Self::at_root("sage-verify --phase test")
    }

    /// The command that runs just the tests and checks that lack evidence, and records them.
    pub(crate) fn all_missing() -> Self {
        Self::at_root("sage-verify --changed")
    }
}

/// Whether two languages are the same, or one is left open.
fn is_compatible(a: Option<Language>, b: Option<Language>) -> bool {
    a.is_none() || b.is_none() || a == b
}

impl dyn RepoFacts + '_ {
    pub fn is_code(&self, path: &RepoPath) -> bool {
        self.class(path).class == Class::Code
    }

    /// A change of each path from the base's content to this one.
    pub fn against_base<'p>(&self, new: impl Iterator<Item = (&'p RepoPath, &'p Content)>) -> Diff {
        let change = |(path, new): (&RepoPath, &Content)| {
            let (old, new) = (self.base_content(path), new.clone());
            (path.clone(), Change { old, new })
        };
        new.map(change).collect()
    }

    /// Untracking a file that stays is no change.
    pub fn only_untracks(&self, path: &RepoPath, change: &Change) -> bool {
        change.new == Content::Absent && self.has_file(path)
    }

    /// The project that a path belongs to. `None` if it has none, or no clear one.
    ///
    /// A manifest or lockfile above the projects of its language makes one of its own, with no suite:
    /// see [`tested_in`](Self::tested_in).
    pub fn owner(&self, path: &RepoPath) -> Option<Project> {
        let (dir, language) = (path.parent()?, Language::of(path));
        let mut nearest = self.nearest(dir.clone(), None);
        if let Some(own) = nearest
            .iter()
            .find(|it| language.is_some() && it.language == language)
        {
            return Some(own.clone());
        }
        let above = Project { dir, language };
        if Language::of_build_file(path).is_some() && !self.tested_in(&above).is_empty() {
            return Some(above);
        }
        // A few tests beside the product's own suites do not take the files that all of them share.
        let is_aside = |project: &Project| {
            let is_beneath = |it: &Project| it.dir != project.dir && it.dir.is_in(&project.dir);
            !in_test_dir(path)
                && self.has_only_tests(project)
                && self.all_projects().iter().any(is_beneath)
        };
        nearest
            .pop()
            .filter(|only| nearest.is_empty() && !is_aside(only))
    }

    /// The projects of which any one can test this: itself, or if it has no suite, those beneath it.
    pub fn tested_in(&self, project: &Project) -> Vec<Project> {
        if self.projects_at(&project.dir).contains(project) {
            return vec![project.clone()];
        }
        let is_beneath =
            |it: &&Project| it.language == project.language && it.dir.is_in(&project.dir);
        self.all_projects()
            .iter()
            .filter(is_beneath)
            .cloned()
            .collect()
    }

    /// The projects of the first directory, from `dir` upwards, that has any of this language.
    fn nearest(&self, dir: RepoPath, language: Option<Language>) -> Vec<Project> {
        let mut each = dir.ancestors().map(|dir| {
            let mut projects = self.projects_at(&dir);
            projects.retain(|project| is_compatible(project.language, language));
            projects
        });
        each.find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The same paths, with the content that a run would see.
    pub fn as_in_work_tree<'d>(&self, changes: &'d Diff) -> Cow<'d, Diff> {
        let mut present = Cow::Borrowed(changes);
        if !self.is_on_disk(changes)
            && let Some(now) = self.work_tree()
        {
            for (path, Change { old, new }) in changes {
                let content = now.changes.get(path).unwrap_or(old);
                if content != new {
                    let (old, new) = (old.clone(), content.clone());
                    present.to_mut().insert(path.clone(), Change { old, new });
                }
            }
        }
        present
    }

    /// The projects that a run in this place executes, without descending.
    pub fn projects_of(&self, reach: &Reach) -> Vec<Project> {
        self.nearest(reach.path.clone(), reach.language)
    }

    /// Whether a run executes a project's tests. Any run goes with no project.
    pub fn covers(&self, run: &Check, project: Option<&Project>) -> bool {
        let Some(project) = project else {
            return true;
        };
        self.tested_in(project).iter().any(|project| {
            run.reach.iter().any(|reach| {
                let beneath = reach.descends && project.dir.is_in(&reach.path);
                is_compatible(project.language, reach.language)
                    && (beneath || self.projects_of(reach).contains(project))
            })
        })
    }

    /// Whether two runs execute the tests of some same project, or `b` of no known one.
    pub fn overlap(&self, a: &Check, b: &Check) -> bool {
        let projects: Vec<_> = b.reach.iter().flat_map(|r| self.projects_of(r)).collect();
        projects.is_empty() || projects.iter().any(|p| self.covers(a, Some(p)))
    }
}
