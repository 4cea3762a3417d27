//! Python projects and their tests.

use sage_policy::text::shell_word;
use sage_policy::{Language, RepoPath, TestDir};

use super::Detected;
use super::dir::Dir;
use super::python_env::Env;
use crate::Recipe;

/// Files that make a directory a project of its own, even inside another.
#[rustfmt::skip]
pub const MARKERS: &[&str] = &[
    "pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "pytest.toml", "tox.ini", "manage.py",
    "Pipfile", "requirements.txt",
];

/// Where pytest's settings may be, and the heading that they have there.
const PYTEST_CONFIGS: &[(&str, &str)] = &[
    ("pytest.ini", ""),
    ("pytest.toml", ""),
    ("pyproject.toml", "[tool.pytest"),
    ("tox.ini", "[pytest]"),
    ("setup.cfg", "[tool:pytest]"),
];

pub fn detect(dir: &Dir) -> Option<Detected> {
    let marker = dir.first_of(MARKERS);
    let tests = match marker {
        Some(_) => dir.find_file(MARKERS, is_test),
        // Tests with no marker beside them belong to the project above, if there is one.
        None => {
            let tests = unmarked_tests(dir)?;
            let owns = |above: Dir| above.has_any(MARKERS) || unmarked_tests(&above).is_some();
            (!dir.parents().any(owns)).then_some(())?;
            Some(tests)
        }
    };

    let mut recipe = Recipe::new(&dir.path, "Python", "python");
    recipe.evidence.extend(marker.map(str::to_owned));
    let env = Env::of(dir);
    let runner = tests.as_ref().map(|file| runner(dir, &env, file));
    let needs_pytest = runner.as_ref().is_some_and(|it| it.contains("pytest"));
    recipe.bootstrap = env.bootstrap(needs_pytest);
    let mut found = Detected::new(Language::Python, recipe);
    found.wrapper = env.run("");
    found.is_guess = needs_pytest && pytest_config(dir).is_none() && !env.mentions("pytest");
    Some(match runner {
        Some(runner) => found.with_tests(tests, env.run(&runner)),
        None => found,
    })
}

fn is_test(dir: &Dir, name: &str) -> bool {
    let Some(stem) = name.strip_suffix(".py") else {
        return false;
    };
    let is_named = stem.starts_with("test") || stem.ends_with("_test");
    // The stub that `django-admin startapp` writes, or a script such as `test_connection.py`,
    // has no test in it.
    is_named && {
        let source = dir.read(name);
        source.contains("def test") || (dir.is_for_tests() && source.contains("class "))
    }
}

/// A test file in `dir` or in its test directories. At the root, also one in a package.
fn unmarked_tests(dir: &Dir) -> Option<String> {
    let has_suite = dir.dirs.iter().any(|name| TestDir::may_hold_suite(name));
    (has_suite || dir.files_ending(".py").next().is_some()).then_some(())?;
    if !has_suite && !dir.path.is_root() {
        return dir.files.iter().find(|name| is_test(dir, name)).cloned();
    }
    let enter = |it: &Dir| {
        let may_have_tests = it.path.parts().any(TestDir::may_hold_suite) || it.has("__init__.py");
        it.is_for_tests() || may_have_tests && !it.has_any(MARKERS)
    };
    dir.search_files(enter, is_test)
}

fn pytest_config(dir: &Dir) -> Option<String> {
    let mut files = PYTEST_CONFIGS.iter().filter(|(name, _)| dir.has(name));
    files.find_map(|(name, heading)| Some(dir.read(name)).filter(|text| text.contains(heading)))
}

/// A bare `pytest` would collect the tests of nested projects too, without their settings.
///
/// `projects` gives the directories of the Python projects, outer ones first.
pub fn leave_out_nested(dir: &Dir, recipe: &mut Recipe, projects: impl FnOnce() -> Vec<RepoPath>) {
    let Some(pytest) = recipe.test.iter_mut().find(|it| it.contains("pytest")) else {
        return;
    };
    if pytest_config(dir).is_some_and(|config| config.contains("\ntestpaths")) {
        return;
    }
    let mut nested = projects();
    nested.retain(|it| *it != dir.path && it.is_in(&dir.path));
    nested.dedup_by(|inner, outer| inner.is_in(outer));
    for path in nested {
        *pytest += &format!(" --ignore={}", shell_word(&dir.way_to(&path)));
    }
}

/// Whether a file in `folder` has tests that are in no `TestCase`, which unittest skips in silence.
fn has_bare_tests(dir: &Dir, folder: &str) -> bool {
    let is_bare = |line: &str| {
        let line = line.trim_start_matches("async ");
        line.starts_with("def test_") || line.starts_with("class Test") && !line.contains('(')
    };
    let folder = dir.child(folder);
    let files = folder.files_ending(".py");
    let tests = files.filter(|name| name.starts_with("test_"));
    tests
        .map(|name| folder.read(name))
        .any(|source| !source.contains("unittest") && source.lines().any(is_bare))
}

/// The command that runs the tests, inside the project's environment. `file` is one of them.
fn runner(dir: &Dir, env: &Env, file: &str) -> String {
    let config = pytest_config(dir);
    let source = dir.read(file);
    let is_for_pytest = config.is_some()
        || dir.has("conftest.py")
        || source.contains("pytest")
        || !source.contains("TestCase");
    let python = env.python();
    if dir.has("manage.py") && !is_for_pytest && !env.mentions("pytest-django") {
        return format!("{python} manage.py test");
    }
    let (first, rest) = file.split_once('/').unwrap_or((".", file));
    let is_package = dir.has_path(&format!("{first}/__init__.py"));
    let is_discovered = !rest.contains('/') && rest.starts_with("test");
    if !is_for_pytest && !env.mentions("pytest") && is_discovered && !has_bare_tests(dir, first) {
        return match first == "." || is_package {
            true => format!("{python} -m unittest"),
            false => format!("{python} -m unittest discover -s {}", shell_word(first)),
        };
    }
    // Unlike `python -m pytest`, `pytest` does not put the project's directory on the import path.
    let finds_modules = first == "."
        || is_package
        || dir.has("conftest.py")
        || config.is_some_and(|config| config.contains("pythonpath"))
        || env.installs_project();
    match finds_modules {
        true => "pytest".to_owned(),
        false => env.pytest_from_here(),
    }
}
