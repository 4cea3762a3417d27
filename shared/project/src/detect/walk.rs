//! Finds every project beneath a root, and sees to it that each suite runs once.

use std::path::Path;

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;
use globset::GlobBuilder;
use sage_policy::text::shell_word;
use sage_policy::{Language, Project, Reach, RepoPath};

use super::dir::{Dir, way};
use super::entry::{self, Entry};
use super::{Found, compose, go, names, node_app, projects, python_app, rust, suites, text};
use crate::Recipe;

/// The recipes for all that lies beneath `root`, outer ones first. `top` is the work tree's root.
pub fn recipes(top: &Path, root: &Path, warnings: &mut Vec<String>) -> Vec<Recipe> {
    let root = Dir::open(top, RepoPath::root(), root.to_owned());
    let (mut found, mut entries) = (Vec::new(), Vec::new());
    walk(&root, &mut Search::default(), &mut |dir| {
        found.extend(projects(dir).into_iter().map(|found| complete(dir, found)));
        entries.extend(entry::find(dir));
    });

    join_workspaces(&mut found);
    keep_pytest_out_of_nested(&mut found);
    let mut recipes = Vec::new();
    for entry in entries {
        recipes.extend(merge_entry(entry, &mut found, warnings));
    }
    recipes.splice(..0, found.into_iter().map(|found| found.recipe));
    recipes.extend(compose::detect(&root));
    let needed: Vec<_> = recipes.iter().map(|it| is_needed(it, &recipes)).collect();
    let mut needed = needed.into_iter();
    recipes.retain(|_| needed.next() == Some(true));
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
    let mut all = Vec::new();
    let listed = Dir::open(root, RepoPath::root(), root.to_owned());
    walk(&listed, &mut Search::default(), &mut |dir| {
        all.extend(suites(dir).into_iter().map(|suite| suite.project));
    });
    all
}

/// Visits each directory that may be a project and that no `.gitignore` names, outer ones first.
fn walk(dir: &Dir, ignored: &mut Search, visit: &mut dyn FnMut(&Dir)) {
    visit(dir);
    if dir.has(".gitignore") {
        let (rules, source) = (dir.read(".gitignore"), dir.path.join(".gitignore"));
        // Rules that cannot be read only make the walk longer.
        let _ = ignored.add_patterns_buffer(
            rules.as_bytes(),
            source.as_str(),
            Some(Path::new("")),
            Default::default(),
        );
    }
    for name in dir
        .dirs
        .iter()
        .filter(|name| names::may_hold_projects(name))
    {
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

/// Adds what a plan needs and the gate does not: the app, and what the tests cover.
fn complete(dir: &Dir, mut found: Found) -> Found {
    let recipe = &mut found.recipe;
    match found.language {
        Language::Go => go::find_app(dir, recipe),
        Language::JavaScript => node_app::find(dir, recipe),
        Language::Python => python_app::find(dir, recipe),
        Language::Rust => rust::find_app(dir, recipe),
        _ => {}
    }
    if !recipe.test.is_empty() {
        recipe.covers.push(reach(&dir.path, Some(found.language)));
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
fn join_workspaces(found: &mut [Found]) {
    for at in 0..found.len() {
        let Some((root, rest)) = found[at..].split_first_mut() else {
            break;
        };
        if root.members.is_empty() {
            continue;
        }
        let is_member = membership(&root.recipe.dir, &root.members);
        let is_tested = membership(&root.recipe.dir, &root.tested_members);
        for member in rest
            .iter_mut()
            .filter(|other| other.language == root.language)
        {
            if is_member(&member.recipe.dir) {
                member.recipe.bootstrap.clear();
                member.recipe.build.clear();
                if is_tested(&member.recipe.dir) && !root.recipe.test.is_empty() {
                    member.is_tested_above = !member.recipe.test.is_empty();
                    hand_over(&mut member.recipe, &mut root.recipe);
                }
            }
        }
    }
}

/// A bare `pytest` would collect the tests of nested projects too, without their settings.
fn keep_pytest_out_of_nested(found: &mut [Found]) {
    let is_python = |it: &Found| it.language == Language::Python && !it.recipe.test.is_empty();
    let dirs: Vec<_> = found
        .iter()
        .filter(|it| is_python(it))
        .map(|it| it.recipe.dir.clone())
        .collect();
    for Found { recipe, .. } in found.iter_mut().filter(|it| is_python(it)) {
        let nested = dirs
            .iter()
            .filter(|dir| **dir != recipe.dir && dir.is_in(&recipe.dir));
        for way in nested.map(|dir| way(&recipe.dir, dir)) {
            let pytest = recipe.test.iter_mut().filter(|it| it.contains("pytest"));
            pytest.for_each(|it| *it += &format!(" --ignore={}", shell_word(&way)));
        }
    }
}

fn membership(root: &RepoPath, patterns: &[String]) -> impl Fn(&RepoPath) -> bool + use<> {
    let rule = |pattern: &String| {
        let glob = pattern
            .trim_start_matches('!')
            .trim_start_matches("./")
            .trim_end_matches('/');
        let glob = RepoPath::new(globset::escape(root.as_str())).join(glob);
        let glob = GlobBuilder::new(glob.as_str())
            .literal_separator(true)
            .build()
            .ok()?;
        Some((glob.compile_matcher(), !pattern.starts_with('!')))
    };
    let rules: Vec<_> = patterns.iter().filter_map(rule).collect();
    move |dir| {
        let last = rules.iter().rfind(|(glob, _)| glob.is_match(dir.as_str()));
        last.is_some_and(|(_, included)| *included)
    }
}

/// Takes the tests out of one recipe, since the other runs them.
fn hand_over(from: &mut Recipe, to: &mut Recipe) {
    from.test.clear();
    to.covers.append(&mut from.covers);
}

/// Puts a make target or script in place of the test commands that it calls. Returns its recipe,
/// unless it became part of another.
fn merge_entry(entry: Entry, found: &mut [Found], warnings: &mut Vec<String>) -> Option<Recipe> {
    let has_tests = |it: &Found| !it.recipe.test.is_empty();
    let is_here = |it: &Found| it.recipe.dir == entry.dir;
    if found.iter().any(|it| is_here(it) && it.is_tested_above) {
        return None;
    }
    let is_called = |it: &Found| has_tests(it) && entry.calls(&it.recipe.dir, it.language);
    let hosts = found
        .iter()
        .enumerate()
        .filter(|(_, it)| is_here(it) && has_tests(it));
    let host = hosts.min_by_key(|(_, it)| !is_called(it)).map(|(at, _)| at);
    if let Some(harm) = text::harm(&entry.script) {
        let remark = format!(
            "`{}` in {} is left out, since it runs `{harm}`",
            entry.command, entry.dir
        );
        match host {
            Some(at) => found[at].recipe.note(remark),
            None => warnings.push(remark),
        }
        return None;
    }

    let mut merged = Recipe::new(&entry.dir, entry.name, entry.kind);
    for called in found.iter_mut().filter(|it| is_called(it)) {
        hand_over(&mut called.recipe, &mut merged);
    }
    let Some(at) = host else {
        merged.covers.push(reach(&entry.dir, None));
        merged.test.push(entry.command);
        merged.note(entry.evidence);
        return Some(merged);
    };
    let Found {
        recipe, wrapper, ..
    } = &mut found[at];
    recipe.test.push(format!("{wrapper}{}", entry.command));
    recipe.covers.append(&mut merged.covers);
    recipe.note(entry.evidence);
    None
}
