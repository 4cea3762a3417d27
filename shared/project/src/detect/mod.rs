//! Finds projects by their files. It runs nothing.

mod compose;
mod deno;
mod dir;
mod go;
mod jvm;
mod names;
mod node;
mod node_app;
mod others;
mod python;
mod python_app;
mod python_env;
mod rust;
mod test_script;
mod walk;

use std::path::{Path, PathBuf};

use sage_policy::{Language, Project, RepoPath};

use crate::Recipe;
use dir::Dir;
pub use names::is_test_file;
pub(crate) use names::may_hold_projects;
pub use python_env::{VENV_BIN, venv_in};
pub use rust::has_inline_tests;
pub(crate) use walk::{projects_beneath, recipes};

/// A project that has tests, and the usual way to run them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suite {
    pub project: Project,
    /// To be run in the project's directory.
    pub commands: Vec<String>,
}

/// What a detector makes of a directory.
struct Found {
    language: Option<Language>,
    recipe: Recipe,
    /// The test command as a person types it, where the recipe's own counts on earlier phases.
    usual: Option<String>,
    /// The directories that it installs and builds as part of itself.
    members: Vec<PathBuf>,
    /// Those of them whose tests its own take in.
    tested_members: Vec<PathBuf>,
    /// What a command must begin with, to run in the project's environment.
    wrapper: String,
    /// Whether it has tests that its workspace's root runs.
    is_tested_above: bool,
}

impl Found {
    fn new(language: impl Into<Option<Language>>, recipe: Recipe) -> Self {
        Self {
            language: language.into(),
            recipe,
            usual: None,
            members: Vec::new(),
            tested_members: Vec::new(),
            wrapper: String::new(),
            is_tested_above: false,
        }
    }
}

/// Each of them looks no further than the listing unless that has one of its files.
const DETECTORS: &[fn(&Dir) -> Option<Found>] = &[
    rust::detect,
    go::detect,
    python::detect,
    node::detect,
    jvm::detect,
    others::ruby,
    others::php,
    others::dotnet,
    others::cmake,
    others::by_table,
];

fn projects(dir: &Dir) -> Vec<Found> {
    DETECTORS.iter().filter_map(|detect| detect(dir)).collect()
}

/// The projects with tests that are rooted in exactly this directory, one for each language.
pub fn suites_at(root: &Path, dir: &RepoPath) -> Vec<Suite> {
    if !dir.parts().all(names::may_hold_projects) {
        return Vec::new();
    }
    let listed = Dir::open(root, dir.clone(), dir.on_disk(root));
    if !dir.is_root() && listed.is_foreign() {
        return Vec::new();
    }
    suites(&listed)
}

fn suites(dir: &Dir) -> Vec<Suite> {
    let suite = |language, commands| Suite {
        project: Project {
            dir: dir.path.clone(),
            language,
        },
        commands,
    };
    let mut suites = Vec::new();
    for found in projects(dir) {
        if !found.recipe.test.is_empty() {
            let commands = found.usual.map_or(found.recipe.test, |usual| vec![usual]);
            suites.push(suite(found.language, commands));
        }
    }
    if suites.is_empty() {
        let harmless = test_script::find(dir).filter(|it| it.script.harm().is_none());
        suites.extend(harmless.map(|it| suite(None, vec![it.command])));
    }
    suites
}
