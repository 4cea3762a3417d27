//! A repo as the rules see it, from one base tree.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use sage_config::Globs;
use sage_git::Repo;
use sage_policy::{
    Classed, Content, Diff, Project, RepoPath, Snapshot, TestCommand, TreeId, World, classify,
};
use sage_runner::Suite;

use crate::{Result, Workspace};

pub struct View<'a> {
    pub workspace: &'a Workspace,
    pub base: TreeId,
    /// False where the work tree is not what tests would see: the line has yet to change it, or
    /// the commit is in the past.
    pub sees_work_tree: bool,
    repo: Option<&'a Repo>,
    globs: Globs,
    suites: RefCell<HashMap<RepoPath, Rc<Vec<Suite>>>>,
    diffs: RefCell<HashMap<TreeId, Option<Rc<Diff>>>>,
    contents: RefCell<HashMap<(TreeId, RepoPath), Option<Content>>>,
}

impl<'a> View<'a> {
    /// From HEAD. Outside a repo there are only classes and projects to see.
    pub fn of(workspace: &'a Workspace) -> Result<Self> {
        let repo = workspace
            .location
            .as_ref()
            .map(|_| workspace.repo())
            .transpose()?;
        Ok(Self {
            workspace,
            base: repo.map(Repo::head).transpose()?.unwrap_or_default(),
            sees_work_tree: true,
            repo,
            globs: workspace.config().globs(),
            suites: RefCell::default(),
            diffs: RefCell::default(),
            contents: RefCell::default(),
        })
    }

    pub fn world(&self) -> &dyn World {
        self
    }

    fn suites_at(&self, dir: &RepoPath) -> Rc<Vec<Suite>> {
        let mut suites = self.suites.borrow_mut();
        let find = || Rc::new(sage_runner::suites_at(&self.workspace.root, dir));
        suites.entry(dir.clone()).or_insert_with(find).clone()
    }
}

impl World for View<'_> {
    fn class(&self, path: &RepoPath) -> Classed {
        classify(path, self.globs.is_code(path))
    }

    fn projects_at(&self, dir: &RepoPath) -> Vec<Project> {
        let suites = self.suites_at(dir);
        suites.iter().map(|suite| suite.project.clone()).collect()
    }

    fn test_commands(&self, project: Option<&Project>) -> Vec<TestCommand> {
        let in_dir = |dir: &RepoPath, commands: &[String]| {
            let command = |command: &String| TestCommand {
                dir: dir.clone(),
                command: command.clone(),
            };
            commands.iter().map(command).collect::<Vec<_>>()
        };
        let root = RepoPath::root();
        if let Some(declared) = self.workspace.config().test_commands.get(..1) {
            return in_dir(&root, declared);
        }
        let dir = project.map_or(&root, |project| &project.dir);
        let suites = self.suites_at(dir);
        let ours = |suite: &&Suite| project.is_none_or(|project| suite.project == *project);
        let has_manifest = sage_runner::manifest(&self.workspace.root).is_some();
        // Advice that the tracker would not count as a run could never clear a block.
        let counts = |command: &String| {
            let line = self
                .workspace
                .read_line(command, &dir.on_disk(&self.workspace.root));
            line.is_ok_and(|line| {
                line.steps
                    .iter()
                    .any(|step| !self.workspace.reach(step).is_empty())
            })
        };
        match suites.iter().find(ours) {
            Some(suite) if !has_manifest && suite.commands.iter().any(counts) => {
                in_dir(dir, &suite.commands)
            }
            _ => vec![TestCommand::recipe()],
        }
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
        let mut contents = self.contents.borrow_mut();
        let known = contents.entry((tree.clone(), path.clone()));
        known
            .or_insert_with(|| self.repo?.content(tree, path).ok())
            .clone()
    }

    fn has_file(&self, path: &RepoPath) -> bool {
        path.on_disk(&self.workspace.root).is_file()
    }

    fn is_on_disk(&self, changes: &Diff) -> bool {
        let repo = self.repo.filter(|_| self.sees_work_tree);
        repo.is_some_and(|repo| repo.is_on_disk(changes))
    }

    fn work_tree(&self) -> Option<Rc<Snapshot>> {
        self.sees_work_tree
            .then(|| self.workspace.snapshot().ok())?
    }
}
