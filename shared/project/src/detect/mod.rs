//! Finds projects by their files. It runs nothing.

mod apple;
mod broken;
mod compose;
mod deno;
mod dir;
mod go;
mod hint;
mod jvm;
mod names;
mod native;
mod no_script;
mod node;
mod node_app;
mod others;
mod python;
mod python_app;
mod python_env;
mod rust;
mod side;
mod test_script;
mod walk;

use std::path::{Path, PathBuf};

use sage_policy::{Language, Project, RepoPath};

use crate::Recipe;
pub use broken::{BrokenManifest, broken_at, broken_beneath};
use dir::Dir;
pub use hint::{hints, in_environment};
pub use names::is_test_file;
pub(crate) use names::may_hold_projects;
pub use python_env::{VENV_BIN, venv_in};
pub use rust::has_inline_tests;
pub use side::has_only_tests;
pub use walk::projects_beneath;
pub(crate) use walk::recipes;

/// What a detector makes of a directory.
struct Detected {
    language: Option<Language>,
    recipe: Recipe,
    /// The directories that it installs and builds as part of itself.
    members: Vec<PathBuf>,
    /// Those of them whose tests its own take in.
    tested_members: Vec<PathBuf>,
    /// What a command must begin with, to run in the project's environment.
    wrapper: String,
    /// Whether it has tests that its workspace's root runs.
    is_tested_above: bool,
    /// Whether its runner is only the usual one, which none of its settings or needs name.
    is_guess: bool,
}

impl Detected {
    fn new(language: impl Into<Option<Language>>, recipe: Recipe) -> Self {
        Self {
            language: language.into(),
            recipe,
            members: Vec::new(),
            tested_members: Vec::new(),
            wrapper: String::new(),
            is_tested_above: false,
            is_guess: false,
        }
    }

    /// `file` is one that has tests, if any was found, and `command` runs them.
    fn with_tests(mut self, file: impl Into<Option<String>>, command: impl Into<String>) -> Self {
        if let Some(file) = file.into() {
            self.recipe.note(format!("tests in {file}"));
            self.recipe.test.push(command.into());
        }
        self
    }

    /// Whether only this has tests, or only its program is installed.
    fn is_better_than(&self, rival: &Self) -> bool {
        let is_installed = |it: &Self| {
            let program = it.recipe.test[0].split(' ').next().unwrap_or_default();
            program.contains('/') || python_env::on_path(program).is_some()
        };
        self.has_tests() && (!rival.has_tests() || is_installed(self) && !is_installed(rival))
    }

    fn has_tests(&self) -> bool {
        !self.recipe.test.is_empty()
    }
}

type Detector = fn(&Dir) -> Option<Detected>;

/// Each of them looks no further than the listing unless that has one of its files.
const DETECTORS: &[Detector] = &[
    rust::detect,
    go::detect,
    python::detect,
    node::detect,
    jvm::detect,
    others::ruby,
    others::php,
    others::dotnet,
    native::cmake,
    native::meson,
    apple::ios_package,
];

/// These count only where nothing else runs tests, since they are often a second way to do so.
const LAST_RESORTS: &[Detector] = &[
    apple::xcode,
    native::bazel,
    no_script::bats,
    no_script::perl,
    no_script::pester,
    no_script::loose_javascript,
];

/// At most one for each language: of two ways to build a project, the first unless the other is better.
fn projects(dir: &Dir) -> Vec<Detected> {
    let mut all: Vec<Detected> = Vec::new();
    let detected = DETECTORS.iter().filter_map(|detect| detect(dir));
    for found in detected.chain(others::by_table(dir)) {
        add(found, &mut all);
    }
    if !all.iter().any(Detected::has_tests)
        && let Some(found) = LAST_RESORTS.iter().find_map(|detect| detect(dir))
        && !has_test_script(dir)
    {
        add(found, &mut all);
    }
    all
}

fn add(found: Detected, all: &mut Vec<Detected>) {
    match all.iter_mut().find(|it| it.language == found.language) {
        Some(rival) if found.is_better_than(rival) => *rival = found,
        Some(_) => {}
        None => all.push(found),
    }
}

fn has_test_script(dir: &Dir) -> bool {
    test_script::find(dir).is_some_and(|it| it.script.harm().is_none())
}

/// The projects with tests that are rooted in exactly this directory, one for each language.
pub fn projects_at(root: &Path, dir: &RepoPath) -> Vec<Project> {
    let may_be_one = dir.parts().all(names::may_hold_projects);
    let listed = may_be_one.then(|| Dir::at(root, dir));
    let ours = listed.filter(|it| dir.is_root() || !it.is_foreign());
    ours.iter().flat_map(tested_projects).collect()
}

fn tested_projects(dir: &Dir) -> Vec<Project> {
    let tested = projects(dir).into_iter().filter(Detected::has_tests);
    let mut languages: Vec<_> = tested.map(|found| found.language).collect();
    if languages.is_empty() && has_test_script(dir) {
        languages.push(None);
    }
    let project = |language| Project {
        dir: dir.path.clone(),
        language,
    };
    languages.into_iter().map(project).collect()
}
