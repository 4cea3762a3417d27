//! What the name of a file or directory says of it.

use sage_policy::{Language, RepoPath, TestDir};

/// Directories whose content is not the repo's own working code.
#[rustfmt::skip]
const SET_ASIDE: &[&str] = &[
    "__fixtures__", "__mocks__", "__pycache__", "__testfixtures__", "_examples", "3rdparty",
    "bower_components", "example", "examples", "fixture", "fixtures", "node_modules", "pods",
    "sample", "samples", "site-packages", "template", "templates", "test-data", "test-fixtures", "test_data",
    "test_fixtures", "testdata", "third-party", "third_party", "thirdparty", "vendor", "vendored",
    "venv",
];

/// How the name of a test file begins and ends, without its extension.
const TEST_PREFIXES: &[&str] = &["test_", "test-"];
const TEST_SUFFIXES: &[&str] = &[
    "_test",
    "_tests",
    "-test",
    ".test",
    "_spec",
    ".spec",
    "_unittest",
];
/// For the languages that name a file after its class.
const CLASS_SUFFIXES: &[&str] = &["Test", "Tests", "Spec"];

/// Sources of languages that we know no runner for.
#[rustfmt::skip]
const OTHER_SOURCES: &[&str] = &[
    "R", "cr", "d", "el", "erl", "gleam", "hs", "jl", "lua", "m", "ml", "nim", "pl", "ps1", "r", "t", "tcl",
];

/// Words in the name of a file that only prepares for tests, or clears up after them.
#[rustfmt::skip]
const SUPPORT_WORDS: &[&str] = &[
    "bootstrap", "clean", "cleanup", "common", "conftest", "dependencies", "deps", "helper", "helpers", "prepare",
    "provision", "setup", "teardown", "util", "utils",
];

fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}

pub fn is_set_aside(name: &str) -> bool {
    name.starts_with('.') || is_among(name, SET_ASIDE) || name.contains("{{")
}

pub fn is_test_dir(name: &str) -> bool {
    TestDir::of(name) == Some(TestDir::Tests)
}

/// Whether a directory of this name, or one beneath it, may be a project.
pub fn may_hold_projects(name: &str) -> bool {
    !is_set_aside(name) && !is_test_dir(name)
}

/// Whether the file's name alone marks it as a test.
pub fn is_named_as_test(name: &str) -> bool {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let mut suffixes = TEST_SUFFIXES.iter().chain(CLASS_SUFFIXES);
    matches!(stem, "test" | "tests")
        || extension == "bats"
        || TEST_PREFIXES.iter().any(|prefix| stem.starts_with(prefix))
        || suffixes.any(|suffix| stem.ends_with(suffix))
}

pub fn is_source(name: &str, language: Language) -> bool {
    Language::of_source(&RepoPath::new(name)) == Some(language)
}

pub fn is_other_source(name: &str) -> bool {
    (name.rsplit_once('.')).is_some_and(|(_, extension)| is_among(extension, OTHER_SOURCES))
}

fn is_support(name: &str) -> bool {
    let mut words = name.split(['.', '-', '_']);
    name == "__init__.py" || !is_named_as_test(name) && words.any(|it| is_among(it, SUPPORT_WORDS))
}

/// Whether `path` is a source file, of any language, that is named or placed as tests are.
pub fn is_test_file(path: &RepoPath) -> bool {
    let is_source = Language::of_source(path).is_some() || is_other_source(path.name());
    let is_named = is_named_as_test(path.name());
    let is_placed = path.parts().rev().skip(1).any(is_test_dir);
    // A JVM package path such as `com/example` says nothing of the file.
    let outer = path.as_str().split("src/test/").next().unwrap_or_default();
    // Both signs together mark a test in any language at all.
    (is_named && is_placed || is_source && (is_named || is_placed))
        && !is_support(path.name())
        && !outer.split('/').rev().skip(1).any(is_set_aside)
}
