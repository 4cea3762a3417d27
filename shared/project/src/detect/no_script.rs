//! Suites that no script or manifest names: only the test files tell their runner.

use sage_policy::Language;
use sage_policy::text::{contains_any, shell_word};

use super::dir::Dir;
use super::node::NodePackage;
use super::{Detected, names};
use crate::Recipe;

/// Runners that are installed as packages, with the words that run them once.
const PACKAGED: &[(&str, &str)] = &[
    ("vitest", "vitest run"),
    ("jest", "jest"),
    ("mocha", "mocha"),
    ("ava", "ava"),
];

/// One test file of a package that has no test script, and the command for them all.
pub fn javascript(dir: &Dir, package: &NodePackage) -> Option<(String, String)> {
    // The script of a package above may well be what runs these files.
    let has_script = |above: Dir| {
        above.has("package.json") && above.data("package.json")["scripts"]["test"].is_string()
    };
    (!dir.parents().any(has_script)).then_some(())?;
    let enter = |it: &Dir| it.is_for_tests() || !it.has("package.json");
    dir.search(enter, |beneath| {
        beneath.files.iter().find_map(|name| {
            let file = dir.way_to(&beneath.path.join(name));
            let source = test_source(beneath, name)?;
            let command = built_in(&source, &file).or_else(|| packaged(package, name))?;
            Some((file, other_script(package).unwrap_or(command)))
        })
    })
}

/// A script such as `test:root`, if it is the only one that may be for the whole suite.
fn other_script(package: &NodePackage) -> Option<String> {
    const PARTS: &[&str] = &[
        "browser",
        "cov",
        "e2e",
        "integration",
        "smoke",
        "ui",
        "update",
        "watch",
    ];
    let mut names: Vec<_> = package.json["scripts"].as_object()?.keys().collect();
    names.retain(|name| name.starts_with("test:") && !contains_any(name, PARTS));
    let [name] = names[..] else { return None };
    let name = shell_word(name);
    let script = package.behind(&name);
    script.runs_tests_safely().then(|| package.run(&name, ""))
}

fn test_source(dir: &Dir, name: &str) -> Option<String> {
    dir.is_test(name, Language::JavaScript)
        .then(|| dir.read(name))
}

/// The command for a test file that imports the runner which comes with Bun or Node.
fn built_in(source: &str, file: &str) -> Option<String> {
    if source.contains("bun:test") {
        return Some("bun test".to_owned());
    }
    source.contains("node:test").then_some(())?;
    let (dir, name) = file.rsplit_once('/').unwrap_or((".", file));
    let is_found = dir.split('/').any(|it| it == "test")
        || name.starts_with("test")
        || contains_any(name, &[".test.", "-test.", "_test."]);
    Some(match name.split_once('.').filter(|_| !is_found) {
        Some((_, end)) => format!("node --test {}/*.{}", shell_word(dir), shell_word(end)),
        None => "node --test".to_owned(),
    })
}

fn packaged(package: &NodePackage, name: &str) -> Option<String> {
    names::is_named_as_test(name).then_some(())?;
    let (_, words) = PACKAGED.iter().find(|(runner, _)| package.needs(runner))?;
    Some(format!("{} {words}", package.manager.exec))
}

/// What `pick` first finds in `dir` or its own test directories. It is given the way to each file too.
fn near<T>(dir: &Dir, pick: impl Fn(&Dir, &str, String) -> Option<T>) -> Option<T> {
    let among = |beneath: &Dir| {
        let mut files = beneath.files.iter();
        files.find_map(|name| pick(beneath, name, dir.way_to(&beneath.path.join(name))))
    };
    let mut tests = dir.dirs.iter().filter(|name| names::is_test_dir(name));
    among(dir).or_else(|| tests.find_map(|name| dir.child(name).search(|_| true, among)))
}

/// Tests for Node or Bun at the root of a repo that has no `package.json`.
pub fn loose_javascript(dir: &Dir) -> Option<Detected> {
    (dir.path.is_root() && !dir.has("package.json")).then_some(())?;
    let (command, file) = near(dir, |beneath, name, file| {
        Some((built_in(&test_source(beneath, name)?, &file)?, file))
    })?;
    let recipe = Recipe::new(&dir.path, "Node", "node");
    Some(Detected::new(Language::JavaScript, recipe).with_tests(file, command))
}

/// Bats tests a program from outside, so its project has no language.
pub fn bats(dir: &Dir) -> Option<Detected> {
    let file = near(dir, |_, name, file| name.ends_with(".bats").then_some(file))?;
    // Projects often keep Bats itself, with its own tests, as a submodule among theirs.
    let kept = [
        "test/bats/bin/bats",
        "tests/bats/bin/bats",
        "test/libs/bats/bin/bats",
    ];
    let program = dir.first_of(&kept).unwrap_or("bats");
    let folder = file.rsplit_once('/').map_or(".", |it| it.0);
    let command = match folder.split_once('/') {
        Some((top, _)) if program == "bats" => format!("bats -r {}", shell_word(top)),
        _ => format!("{program} {}", shell_word(folder)),
    };
    let recipe = Recipe::new(&dir.path, "Bats", "bats");
    Some(Detected::new(None, recipe).with_tests(file, command))
}

pub fn perl(dir: &Dir) -> Option<Detected> {
    (dir.has_dir("t") && dir.has_dir("lib")).then_some(())?;
    let file = dir.child("t").find_file(&[], |_, it| it.ends_with(".t"))?;
    let recipe = Recipe::new(&dir.path, "Perl", "perl");
    Some(Detected::new(None, recipe).with_tests(format!("t/{file}"), "prove -lr t"))
}

pub fn pester(dir: &Dir) -> Option<Detected> {
    let has = |end: &&str| dir.files_ending(end).next().is_some();
    (dir.path.is_root() && [".ps1", ".psd1", ".psm1"].iter().any(has)).then_some(())?;
    let file = dir.find_file(&[], |_, name| name.to_lowercase().ends_with(".tests.ps1"))?;
    let recipe = Recipe::new(&dir.path, "Pester", "pester");
    Some(
        Detected::new(Language::Shell, recipe)
            .with_tests(file, "pwsh -Command 'Invoke-Pester -CI'"),
    )
}
