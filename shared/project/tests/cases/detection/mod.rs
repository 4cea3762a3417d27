//! Detection, on a few small files at a time.

mod commands;
mod hints;
mod phases;
mod projects;

use std::path::Path;

use sage_policy::{Language, Project, RepoPath};
use sage_project::{Disk, Phase, hints, plan, projects_at};
use sage_tools::{Context, Files};

use crate::tree;

const NODE: &str = r#"package.json: {"scripts": {"test": "node --test"}}"#;
const NODE_WITH_NEEDS: &str =
    r#"package.json: {"scripts": {"test": "mocha"}, "devDependencies": {"mocha": "1"}}"#;
const PYTEST: &str = "pytest.ini: [pytest]\npythonpath = .";
const PY_TEST: &str = "tests/test_a.py: def test_a(): pass";
const CARGO: &str = "Cargo.toml: [package]\nname = 'a'";
const RS_TEST: &str = "src/lib.rs: #[test] fn a() {}";

fn within(dir: &str, file: &str) -> String {
    format!("{dir}/{file}")
}

struct Suite {
    project: Project,
    commands: Vec<String>,
}

fn all_suites(root: &Path, dir: &RepoPath) -> Vec<Suite> {
    let suite = |project| Suite {
        commands: hints(root, &project),
        project,
    };
    let mut suites: Vec<_> = projects_at(root, dir).into_iter().map(suite).collect();
    for name in Disk.list(&dir.on_disk(root)) {
        if dir.join(&name).on_disk(root).is_dir() {
            suites.extend(all_suites(root, &dir.join(&name)));
        }
    }
    suites
}

/// Compares one phase of the plan, as `dir: command` lines. Whatever the phase, the plan must
/// cover each suite, and each suite's command must count as a run: a block message names it.
#[track_caller]
fn check(phase: Phase, files: &[&str], expected: &[&str]) {
    let root = tree(files);
    let plan = plan(root.path());
    let mut commands = Vec::new();
    for recipe in &plan.recipes {
        commands.extend(
            recipe
                .commands(phase)
                .iter()
                .map(|it| format!("{}: {it}", recipe.dir)),
        );
    }
    assert_eq!(commands, expected, "{files:?}");

    for Suite { project, commands } in all_suites(root.path(), &RepoPath::root()) {
        let mut covers = plan.recipes.iter().flat_map(|recipe| &recipe.covers);
        assert!(
            covers.any(|it| it.path == project.dir && it.language == project.language),
            "{project:?} is not covered"
        );
        let context = Context::new(&Disk, root.path());
        for command in commands {
            let line = sage_tools::read_script(
                &command,
                Some(&project.dir.on_disk(root.path())),
                false,
                &context,
            );
            assert!(
                line.steps.iter().any(|step| step.is_test()),
                "`{command}` is no run in {files:?}"
            );
        }
    }
}

#[track_caller]
fn tests(files: &[&str], expected: &[&str]) {
    check(Phase::Test, files, expected);
}

#[track_caller]
fn suites(files: &[&str], expected: &[&str]) {
    let root = tree(files);
    let show = |suite: Suite| {
        let language = suite.project.language.map_or("any", Language::name);
        format!(
            "{} {language}: {}",
            suite.project.dir,
            suite.commands.join("; ")
        )
    };
    let found: Vec<_> = all_suites(root.path(), &RepoPath::root())
        .into_iter()
        .map(show)
        .collect();
    assert_eq!(found, expected, "{files:?}");
}
