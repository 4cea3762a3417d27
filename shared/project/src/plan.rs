//! What is to be run: the manifest's recipes, or else the detected ones.

use std::path::{Path, PathBuf};

use sage_policy::{Language, Reach, RepoPath};
use sage_tools::Place;
use serde::Serialize;

use crate::detect;
use crate::{Recipe, TaskScript, manifest, projects_at};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub root: PathBuf,
    pub source: PlanSource,
    pub recipes: Vec<Recipe>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PlanSource {
    Detected,
    Manifest,
}

/// The manifest of `root`, or else the recipes of all the projects beneath it.
pub fn plan(root: &Path) -> Plan {
    let root = RepoPath::normalize(&std::path::absolute(root).unwrap_or_else(|_| root.to_owned()));
    let mut warnings = Vec::new();
    let (source, recipes) = match manifest::load(&root, &mut warnings) {
        Some(recipes) => (PlanSource::Manifest, recipes),
        None => (PlanSource::Detected, detected(&root, &mut warnings)),
    };
    Plan {
        root,
        source,
        recipes,
        warnings,
    }
}

fn detected(root: &Path, warnings: &mut Vec<String>) -> Vec<Recipe> {
    // An example or a fixture does not share the lockfiles of the repo around it.
    let shares = |top: &&Path| {
        RepoPath::within(top, root).is_some_and(|way| way.parts().all(detect::may_hold_projects))
    };
    let top = work_tree(root).filter(shares).unwrap_or(root);
    detect::recipes(top, root, warnings)
}

/// The root of the git work tree that `dir` lies in.
pub fn work_tree(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|dir| dir.join(".git").exists())
}

/// Where a run that is started in `dir` works from: `dir` if it is a project, else the root of
/// the work tree. A manifest at that root speaks for every project in it.
pub fn project_root(dir: &Path) -> PathBuf {
    let top = work_tree(dir).unwrap_or(dir);
    let is_project = || {
        let way = RepoPath::within(top, dir).unwrap_or_default();
        let is_app = |recipe: &Recipe| recipe.dir.is_root() && recipe.start.is_some();
        !projects_at(top, &way).is_empty() || detected(dir, &mut Vec::new()).iter().any(is_app)
    };
    let stays = top == dir || manifest(dir).is_some() || (manifest(top).is_none() && is_project());
    if stays { dir } else { top }.to_owned()
}

impl Plan {
    pub fn empty(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            source: PlanSource::Detected,
            recipes: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn has_tests(&self) -> bool {
        self.recipes.iter().any(|recipe| !recipe.test.is_empty())
    }

    /// This plan with commands that count as a full run, to be run at the root. One that calls a
    /// detected suite takes its place. A manifest is never merged into.
    #[must_use]
    pub fn with_tests(&self, commands: &[String]) -> Self {
        let mut plan = self.clone();
        let root = RepoPath::root();
        let mut declared = Recipe::new(&root, "Declared tests", "declared");
        if self.source == PlanSource::Manifest {
            return plan;
        }
        for command in commands {
            let has_it = |recipe: &Recipe| recipe.dir.is_root() && recipe.test.contains(command);
            if plan.recipes.iter().any(has_it) || has_it(&declared) {
                continue;
            }
            let is_called = |recipe: &&mut Recipe| match &recipe.covers[..] {
                [only] if recipe.dir.is_root() => self.runs(command, &root, only.language),
                _ => false,
            };
            match plan.recipes.iter_mut().find(is_called) {
                Some(recipe) => {
                    recipe.test.retain(|test| commands.contains(test));
                    recipe.test.push(command.clone());
                    recipe.note(format!("verify.test_commands has `{command}`"));
                }
                None => declared.test.push(command.clone()),
            }
        }
        if !declared.test.is_empty() {
            declared.note("verify.test_commands");
            plan.recipes.push(declared);
        }
        plan
    }

    /// Whether a command in `dir` runs that directory's own tests of this language.
    fn runs(&self, command: &str, dir: &RepoPath, language: Option<Language>) -> bool {
        let dir = dir.on_disk(&self.root);
        let others = self.recipes.iter().map(|it| it.dir.on_disk(&self.root));
        let others: Vec<_> = others.collect();
        language
            .is_some_and(|it| TaskScript::read(command, &dir, &self.root).tests(&dir, it, &others))
    }

    /// All that a recipe's tests reach.
    pub fn places(&self, recipe: &Recipe) -> Vec<Place> {
        let place = |dir: &RepoPath, language, descends| Place {
            path: dir.on_disk(&self.root),
            language,
            descends,
        };
        if !recipe.covers.is_empty() {
            let as_place = |it: &Reach| place(&it.path, it.language, it.descends);
            return recipe.covers.iter().map(as_place).collect();
        }

        // Commands that a person wrote reach all beneath them that no other recipe tests.
        let mut others: Vec<_> = self.recipes.iter().collect();
        others.retain(|it| *it != recipe && !it.test.is_empty() && it.dir.is_in(&recipe.dir));
        if others.is_empty() {
            return vec![place(&recipe.dir, None, true)];
        }
        let calls = |recipe: &Recipe, language: Option<Language>| {
            let mut commands = recipe.test.iter();
            commands.any(|it| self.runs(it, &recipe.dir, language))
                || language.is_some() && recipe.covers.iter().any(|it| it.language == language)
        };
        let is_taken = |dir: &RepoPath, language| {
            others.iter().any(|other| match other.dir == recipe.dir {
                true => calls(other, language) && !calls(recipe, language),
                false => dir.is_in(&other.dir),
            })
        };
        let mut suites = detect::projects_beneath(&self.root);
        suites.retain(|project| project.dir.is_in(&recipe.dir));
        let mine = suites.iter().filter(|it| !is_taken(&it.dir, it.language));
        let mut places: Vec<_> = mine.map(|it| place(&it.dir, it.language, false)).collect();
        if !suites.iter().any(|project| project.dir == recipe.dir) {
            places.push(place(&recipe.dir, None, false));
        }
        places
    }
}
