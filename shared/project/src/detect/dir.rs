//! One directory, listed once.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use sage_policy::{Language, RepoPath};
use sage_tools::{Context, Files};
use serde_json::Value;

use super::names;
use crate::{Disk, TaskScript};

/// How many directories one search may list.
const SEARCH_LIMIT: usize = 2000;

/// Files that mark a directory as a tool's output, or as another repo.
const NOT_OURS: &[&str] = &[".git", "CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg"];

#[derive(Clone, Debug)]
pub struct Dir<'a> {
    /// The highest directory whose lockfiles and environments count: the work tree's root.
    top: &'a Path,
    /// From the root of the plan.
    pub path: RepoPath,
    pub disk: PathBuf,
    pub files: Vec<String>,
    /// Symlinks are left out, so that no walk leaves the tree or goes round in circles.
    pub dirs: Vec<String>,
}

impl<'a> Dir<'a> {
    pub fn open(top: &'a Path, path: RepoPath, disk: PathBuf) -> Self {
        let (mut files, mut dirs) = (Vec::new(), Vec::new());
        for entry in fs::read_dir(&disk).into_iter().flatten().flatten() {
            let is_dir = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let list = if is_dir { &mut dirs } else { &mut files };
            list.extend(entry.file_name().into_string());
        }
        files.sort_unstable();
        dirs.sort_unstable();
        Self {
            top,
            path,
            disk,
            files,
            dirs,
        }
    }

    /// A directory of the work tree at `root`.
    pub fn at(root: &'a Path, path: &RepoPath) -> Self {
        Self::open(root, path.clone(), path.on_disk(root))
    }

    pub fn child(&self, name: &str) -> Self {
        Self::open(self.top, self.path.join(name), self.disk.join(name))
    }

    /// The directories above, up to the root of the plan.
    pub fn parents(&self) -> impl Iterator<Item = Self> {
        let above = self.path.ancestors().zip(self.disk.ancestors()).skip(1);
        above.map(|(path, disk)| Self::open(self.top, path, disk.to_owned()))
    }

    /// What `pick` first finds here or above. It is given each directory, and the way to it.
    pub fn upward<T>(&self, pick: impl Fn(&Path, &str) -> Option<T>) -> Option<T> {
        let above = self.disk.ancestors().enumerate();
        let mut inside = above.take_while(|(_, dir)| dir.starts_with(self.top));
        inside.find_map(|(up, dir)| pick(dir, &"../".repeat(up)))
    }

    /// The way to the nearest file of this name, here or above.
    pub fn nearest(&self, name: &str) -> Option<String> {
        self.upward(|dir, way| dir.join(name).is_file().then(|| format!("{way}{name}")))
    }

    pub fn has(&self, file: &str) -> bool {
        self.files.iter().any(|name| name == file)
    }

    pub fn has_dir(&self, dir: &str) -> bool {
        self.dirs.iter().any(|name| name == dir)
    }

    /// Whether there is a file at `path`, which may lie deeper.
    pub fn has_path(&self, path: &str) -> bool {
        match path.split_once('/') {
            Some((first, _)) => self.has_dir(first) && self.disk.join(path).is_file(),
            None => self.has(path),
        }
    }

    pub fn first_of<'n>(&self, paths: &[&'n str]) -> Option<&'n str> {
        paths.iter().copied().find(|path| self.has_path(path))
    }

    pub fn has_any(&self, paths: &[&str]) -> bool {
        self.first_of(paths).is_some()
    }

    pub fn files_ending(&self, end: &str) -> impl Iterator<Item = &str> {
        let names = self.files.iter().map(String::as_str);
        names.filter(move |name| name.ends_with(end))
    }

    /// A file's text; empty if it cannot be read.
    pub fn read(&self, path: &str) -> String {
        Disk.read(&self.disk.join(path)).unwrap_or_default()
    }

    /// A JSON, TOML or YAML file's content; null if it cannot be read.
    pub fn data(&self, path: &str) -> Value {
        sage_tools::data(&self.disk.join(path), &Context::new(&Disk, self.top))
    }

    /// What a shell line would do here.
    pub fn script(&self, text: &str) -> TaskScript {
        TaskScript::read(text, &self.disk, self.top)
    }

    /// The other members of a workspace that has its root here.
    pub fn members(&self, language: Language) -> Vec<PathBuf> {
        sage_tools::workspace_members(&self.disk, language, &Context::new(&Disk, self.top))
    }

    pub fn is_foreign(&self) -> bool {
        self.has_dir(".git") || self.has_any(NOT_OURS)
    }

    /// Whether it is a test directory, or lies in one.
    pub fn is_for_tests(&self) -> bool {
        self.path.parts().any(names::is_test_dir)
    }

    /// What `pick` first finds here or in the directories beneath that `enter` accepts.
    ///
    /// Test directories come first, since most searches are for tests.
    pub fn search<T>(
        &self,
        enter: impl Fn(&Self) -> bool,
        mut pick: impl FnMut(&Self) -> Option<T>,
    ) -> Option<T> {
        let (mut dir, mut waiting) = (self.clone(), VecDeque::new());
        let mut budget = 0..SEARCH_LIMIT;
        loop {
            if let Some(found) = pick(&dir) {
                return Some(found);
            }
            for name in dir.dirs.iter().filter(|name| !names::is_set_aside(name)) {
                let child = (dir.path.join(name), dir.disk.join(name));
                match names::is_test_dir(name) || dir.is_for_tests() {
                    true => waiting.push_front(child),
                    false => waiting.push_back(child),
                }
            }
            let next = budget.by_ref().map_while(|_| waiting.pop_front());
            dir = next
                .map(|(path, disk)| Self::open(self.top, path, disk))
                .find(|dir| !dir.is_foreign() && enter(dir))?;
        }
    }

    /// The way to the first file that `wanted` accepts, in the directories that `enter` accepts.
    pub fn search_files(
        &self,
        enter: impl Fn(&Self) -> bool,
        wanted: impl Fn(&Self, &str) -> bool,
    ) -> Option<String> {
        self.search(enter, |dir| {
            let name = dir.files.iter().find(|name| wanted(dir, name))?;
            Some(self.way_to(&dir.path.join(name)))
        })
    }

    /// The same, short of nested projects, which have a `marker`.
    pub fn find_file(
        &self,
        markers: &[&str],
        wanted: impl Fn(&Self, &str) -> bool,
    ) -> Option<String> {
        self.search_files(|dir| dir.is_for_tests() || !dir.has_any(markers), wanted)
    }

    /// The first test file of this language, short of nested projects.
    pub fn test_file(&self, language: Language, markers: &[&str]) -> Option<String> {
        self.find_file(markers, |dir, name| dir.is_test(name, language))
    }

    /// Whether a file here is a source of this language that is placed or named as tests are.
    pub fn is_test(&self, name: &str, language: Language) -> bool {
        (self.is_for_tests() || names::is_named_as_test(name)) && names::is_source(name, language)
    }

    /// A path beneath this directory, as seen from it.
    pub fn way_to(&self, path: &RepoPath) -> String {
        let parts: Vec<_> = path.parts().skip(self.path.parts().count()).collect();
        parts.join("/")
    }
}
