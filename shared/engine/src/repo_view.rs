//! A repo as the rules see it, from one base tree.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use sage_config::Globs;
use sage_git::Repo;
use sage_policy::{
    CheckCommand, Classed, Content, Diff, Project, RepoFacts, RepoPath, Snapshot, TestCommand,
    TestFiles, TreeId, classify,
};
use sage_project::{Disk, has_inline_tests, is_test_file};
use sage_tools::Files;

use crate::same_code::SameCode;
use crate::{Error, Result, Workspace, hints, pre_commit};

pub struct RepoView<'a> {
    pub workspace: &'a Workspace,
    base: TreeId,
    /// False where the work tree is not what tests would see: the line has yet to change it, or
    /// the commit is in the past.
    pub sees_work_tree: bool,
    pub same_code: SameCode,
    repo: Option<&'a Repo>,
    globs: Globs,
    projects: RefCell<HashMap<RepoPath, Vec<Project>>>,
    all_projects: OnceCell<Vec<Project>>,
    only_tests: RefCell<BTreeMap<Project, bool>>,
    diffs: RefCell<HashMap<TreeId, Option<Rc<Diff>>>>,
    /// Why a fact that a verdict depends on could not be had.
    error: RefCell<Option<Error>>,
}

impl<'a> RepoView<'a> {
    /// From HEAD. Outside a repo there are only classes and projects to see.
    pub fn of(workspace: &'a Workspace) -> Result<Self> {
        let repo = workspace.location.as_ref().map(|_| workspace.repo());
        let repo = repo.transpose()?;
        Ok(Self {
            workspace,
            base: repo.map(Repo::head).transpose()?.unwrap_or_default(),
            sees_work_tree: true,
            same_code: SameCode::default(),
            repo,
            globs: workspace.config().globs(),
            projects: RefCell::default(),
            all_projects: OnceCell::new(),
            only_tests: RefCell::default(),
            diffs: RefCell::default(),
            error: RefCell::default(),
        })
    }

    pub fn facts(&self) -> &dyn RepoFacts {
        self
    }

    /// Makes an earlier tree the base.
    pub fn move_to_past(&mut self, base: TreeId) {
        (self.base, self.sees_work_tree) = (base, false);
        self.diffs.take();
    }

    /// The value, or else nothing and an error that takes the place of the verdict.
    pub fn or_fail<T>(&self, result: Result<T, impl Into<Error>>) -> Option<T> {
        let keep = |error| *self.error.borrow_mut() = Some(error);
        result.map_err(Into::into).map_err(keep).ok()
    }

    pub fn take_error(&self) -> Option<Error> {
        self.error.take()
    }
}

impl RepoFacts for RepoView<'_> {
    fn base(&self) -> &TreeId {
        &self.base
    }

    fn class(&self, path: &RepoPath) -> Classed {
        classify(path, self.globs.is_code(path))
    }

    fn projects_at(&self, dir: &RepoPath) -> Vec<Project> {
        let mut known = self.projects.borrow_mut();
        let find = || sage_project::projects_at(&self.workspace.root, dir);
        known.entry(dir.clone()).or_insert_with(find).clone()
    }

    fn all_projects(&self) -> &[Project] {
        let find = || sage_project::projects_beneath(&self.workspace.root);
        self.all_projects.get_or_init(find)
    }

    fn has_only_tests(&self, project: &Project) -> bool {
        let mut known = self.only_tests.borrow_mut();
        let find = || sage_project::has_only_tests(&self.workspace.root, project);
        *known.entry(project.clone()).or_insert_with(find)
    }

    fn test_commands(&self, project: Option<&Project>) -> Vec<TestCommand> {
        vec![hints::test_command(self, project)]
    }

    fn in_environment(&self, TestCommand { dir, command }: TestCommand) -> TestCommand {
        let command = sage_project::in_environment(&self.workspace.root, &dir, &command);
        TestCommand { dir, command }
    }

    fn broken_manifest(&self, project: Option<&Project>) -> Option<String> {
        let broken = match project {
            Some(project) => sage_project::broken_at(&self.workspace.root, &project.dir),
            None => sage_project::broken_beneath(&self.workspace.root),
        };
        broken.first().map(ToString::to_string)
    }

    fn since(&self, tree: &TreeId) -> Option<Rc<Diff>> {
        let find = || match *tree == self.base {
            true => Some(Rc::default()),
            false => self.repo?.diff(tree, &self.base).ok().map(Rc::new),
        };
        let mut diffs = self.diffs.borrow_mut();
        diffs.entry(tree.clone()).or_insert_with(find).clone()
    }

    fn base_content(&self, path: &RepoPath) -> Content {
        self.content_in(&self.base, path).unwrap_or(Content::Absent)
    }

    fn content_in(&self, tree: &TreeId, path: &RepoPath) -> Option<Content> {
        self.repo?.content(tree, path).ok()
    }

    fn has_file(&self, path: &RepoPath) -> bool {
        path.on_disk(&self.workspace.root).is_file()
    }

    fn has_dir(&self, path: &RepoPath) -> bool {
        path.on_disk(&self.workspace.root).is_dir()
    }

    fn is_ignored(&self, path: &RepoPath) -> bool {
        (self.repo).is_some_and(|repo| repo.is_ignored(path).unwrap_or(false))
    }

    fn suite_count(&self) -> usize {
        let declared = &self.workspace.config().test_commands;
        let plan = sage_project::plan(&self.workspace.root).with_tests(declared);
        let suites = plan.recipes.iter().filter(|it| !it.test.is_empty());
        let has_runner = !declared.is_empty()
            || !self.workspace.state().documented_tests.is_empty()
            || !self.projects_at(&RepoPath::root()).is_empty();
        suites.count().max(has_runner.into())
    }

    fn test_files(&self) -> TestFiles {
        let (Some(repo), Ok(now)) = (self.repo, self.workspace.snapshot()) else {
            return TestFiles::None;
        };
        let committed = repo.files(&self.base).unwrap_or_default();
        let is_present = |path: &&RepoPath| now.changes.get(*path) != Some(&Content::Absent);
        let mut present = (committed.iter().chain(now.changes.keys())).filter(is_present);
        // Rust keeps tests in its source files. The unchanged ones were there for detection to see.
        let changed_rust = || (now.changes.keys()).filter(|path| path.extension() == Some("rs"));
        let has_inline = |path: &RepoPath| {
            let text = Disk.read(&path.on_disk(&self.workspace.root));
            text.is_some_and(|text| has_inline_tests(&text))
        };
        let had_inline = |path: &RepoPath| match self.base_content(path) {
            Content::Blob(id) => repo.text(&id).is_ok_and(|text| has_inline_tests(&text)),
            Content::Unseen | Content::Absent => false,
        };
        if present.any(is_test_file) || changed_rust().any(has_inline) {
            TestFiles::Present
        } else if committed.iter().any(is_test_file) || changed_rust().any(had_inline) {
            TestFiles::OnlyInBase
        } else {
            TestFiles::None
        }
    }

    fn commit_hook_tests(&self, changes: &Diff) -> Vec<CheckCommand> {
        let tests = pre_commit::tests(self.workspace, changes).into_iter();
        tests.map(|it| it.command).collect()
    }

    fn is_on_disk(&self, changes: &Diff) -> bool {
        let repo = self.repo.filter(|_| self.sees_work_tree);
        repo.is_some_and(|repo| repo.is_on_disk(changes))
    }

    fn work_tree(&self) -> Option<&Snapshot> {
        self.sees_work_tree
            .then(|| self.workspace.snapshot().ok())?
    }
}
