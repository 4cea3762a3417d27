//! Finds every project beneath a root, and sees to it that each suite runs once.

use std::path::Path;

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;
use sage_policy::{Language, Project, Reach, RepoPath};

use super::dir::Dir;
use super::test_script::{self, TestScript};
use super::{Detected, broken, compose, go, names, node_app, projects, python, python_app, rust};
use crate::Recipe;

/// The recipes for all that lies beneath `root`, outer ones first. `top` is the work tree's root.
pub fn recipes(top: &Path, root: &Path, warnings: &mut Vec<String>) -> Vec<Recipe> {
    let root = Dir::open(top, RepoPath::root(), root.to_owned());
    let (mut found, mut scripts) = (Vec::new(), Vec::new());
    walk(&root, &mut Search::default(), &mut |dir| {
        found.extend(projects(dir).into_iter().map(|found| complete(dir, found)));
        scripts.extend(test_script::find(dir));
        warnings.extend(broken::broken_in(dir).iter().map(ToString::to_string));
    });

    join_workspaces(&mut found, &root.disk);
    keep_pytest_out_of_nested(&mut found, &root);
    let mut recipes = Vec::new();
    for own in scripts {
        recipes.extend(merge_script(own, &root.disk, &mut found, warnings));
    }
    recipes.splice(..0, found.into_iter().map(|found| found.recipe));
    recipes.extend(compose::detect(&root));
    let all = recipes.clone();
    recipes.retain(|recipe| is_needed(recipe, &all));
    recipes.sort_by(|a, b| a.dir.cmp(&b.dir));
    recipes
}

/// Whether a recipe proves anything, or prepares for one that does.
fn is_needed(recipe: &Recipe, all: &[Recipe]) -> bool {
    let proves = |it: &Recipe| !it.test.is_empty() || it.start.is_some();
    let mut proving = all.iter().filter(|it| proves(it) && it.dir != recipe.dir);
    let builds_on_it = |it: &Recipe| it.dir.is_in(&recipe.dir) && it.bootstrap.is_empty();
    // A fuzz target or a helper's build, deep in a tested project, needs tools of its own.
    let is_aside = proving.clone().any(|it| recipe.dir.is_in(&it.dir));
    proves(recipe)
        || (!recipe.is_empty() && proving.any(builds_on_it))
        || (!recipe.build.is_empty() && !is_aside)
}

/// Every project with tests that lies beneath `root`.
pub fn projects_beneath(root: &Path) -> Vec<Project> {
    collect(&Dir::at(root, &RepoPath::root()), super::tested_projects)
}

/// The directories of the Python projects with tests, from `dir` downwards.
pub fn python_projects(dir: &Dir) -> Vec<RepoPath> {
    collect(dir, |dir| {
        dir.has_any(python::MARKERS).then_some(())?;
        let found = python::detect(dir).filter(Detected::has_tests)?;
        Some(found.recipe.dir)
    })
}

/// All that `find` gives for the directories that may be projects, from `dir` downwards.
pub fn collect<I: IntoIterator>(dir: &Dir, find: impl Fn(&Dir) -> I) -> Vec<I::Item> {
    let mut all = Vec::new();
    walk(dir, &mut Search::default(), &mut |dir| {
        all.extend(find(dir))
    });
    all
}

/// Visits each directory that may be a project and that no `.gitignore` names, outer ones first.
fn walk(dir: &Dir, ignored: &mut Search, visit: &mut dyn FnMut(&Dir)) {
    visit(dir);
    if dir.has(".gitignore") {
        let (rules, source) = (dir.read(".gitignore"), dir.path.join(".gitignore"));
        let (bytes, root) = (rules.as_bytes(), Some(Path::new("")));
        // Rules that cannot be read only make the walk longer.
        let _ = ignored.add_patterns_buffer(bytes, source.as_str(), root, Default::default());
    }
    for name in dir.dirs.iter().filter(|it| names::may_hold_projects(it)) {
        let path = dir.path.join(name);
        let rule = ignored.pattern_matching_relative_path(
            path.as_str().into(),
            Some(true),
            Case::Sensitive,
        );
        if rule.is_none_or(|rule| rule.pattern.is_negative()) {
            let child = dir.child(name);
            if !child.is_foreign() {
                walk(&child, ignored, visit);
            }
        }
    }
}

/// Adds what a plan needs and the gate does not: the members, the app, and what the tests cover.
fn complete(dir: &Dir, mut found: Detected) -> Detected {
    found.members = found.language.map_or(Vec::new(), |it| dir.members(it));
    let recipe = &mut found.recipe;
    match found.language {
        Some(Language::Go) => go::find_app(dir, recipe),
        Some(Language::JavaScript) => node_app::find(dir, recipe),
        Some(Language::Python) => python_app::find(dir, recipe),
        Some(Language::Rust) => {
            rust::find_app(dir, recipe);
            // Beneath the plan's root, the workspace's own command runs these tests.
            if dir.path.is_root() {
                rust::add_features(dir, recipe);
            }
        }
        _ => {}
    }
    if !recipe.test.is_empty() {
        recipe.covers.push(reach(&dir.path, found.language));
    }
    found
}

fn reach(dir: &RepoPath, language: Option<Language>) -> Reach {
    Reach {
        path: dir.clone(),
        language,
        descends: false,
    }
}

/// Leaves to a workspace's root whatever it does for its members.
fn join_workspaces(found: &mut [Detected], top: &Path) {
    let mut rest = found;
    while let Some((root, later)) = rest.split_first_mut() {
        for member in later.iter_mut().filter(|_| !root.members.is_empty()) {
            let dir = member.recipe.dir.on_disk(top);
            if member.language == root.language && root.members.contains(&dir) {
                member.recipe.bootstrap.clear();
                member.recipe.build.clear();
                if root.tested_members.contains(&dir) && root.has_tests() {
                    member.is_tested_above = member.has_tests();
                    hand_over(&mut member.recipe, &mut root.recipe);
                }
            }
        }
        rest = later;
    }
}

fn keep_pytest_out_of_nested(found: &mut [Detected], root: &Dir) {
    let is_python = |it: &Detected| it.language == Some(Language::Python) && it.has_tests();
    let python = found.iter().filter(|it| is_python(it));
    let dirs: Vec<_> = python.map(|it| it.recipe.dir.clone()).collect();
    for Detected { recipe, .. } in found.iter_mut().filter(|it| is_python(it)) {
        let dir = root.child(recipe.dir.as_str());
        python::leave_out_nested(&dir, recipe, || dirs.clone());
    }
}

/// Takes the tests out of one recipe, since the other runs them.
fn hand_over(from: &mut Recipe, to: &mut Recipe) {
    from.test.clear();
    to.covers.append(&mut from.covers);
}

/// Puts a make target or script in place of the test commands that it calls. Returns its recipe,
/// unless it became part of another.
fn merge_script(
    own: TestScript,
    top: &Path,
    found: &mut [Detected],
    warnings: &mut Vec<String>,
) -> Option<Recipe> {
    let is_here = |it: &Detected| it.recipe.dir == own.dir;
    if found.iter().any(|it| is_here(it) && it.is_tested_above) {
        return None;
    }
    let tested = || (0..found.len()).filter(|at| found[*at].has_tests());
    let on_disk = |at: usize| found[at].recipe.dir.on_disk(top);
    let is_called = |at: &usize| {
        let language = found[*at].language;
        let alike = tested().filter(|other| found[*other].language == language);
        let alike: Vec<_> = alike.map(on_disk).collect();
        language.is_some_and(|language| own.script.tests(&on_disk(*at), language, &alike))
    };
    let called: Vec<_> = tested().filter(is_called).collect();
    let hosts = tested().filter(|at| is_here(&found[*at]));
    let host = hosts.min_by_key(|at| !called.contains(at));
    if let Some(harm) = own.script.harm() {
        let (command, dir) = (&own.command, &own.dir);
        let remark = format!("`{command}` in {dir} is left out, since it runs `{harm}`");
        match host {
            Some(at) => found[at].recipe.note(remark),
            None => warnings.push(remark),
        }
        return None;
    }

    let mut merged = Recipe::new(&own.dir, own.name, own.kind);
    for at in called {
        hand_over(&mut found[at].recipe, &mut merged);
    }
    let Some(at) = host else {
        merged.covers.push(reach(&own.dir, None));
        merged.test.push(own.command);
        merged.note(own.evidence);
        return Some(merged);
    };
    let host = &mut found[at];
    host.recipe.test.push(host.wrapper.clone() + &own.command);
    host.recipe.covers.append(&mut merged.covers);
    host.recipe.note(own.evidence);
    None
}
