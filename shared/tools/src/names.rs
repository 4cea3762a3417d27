//! What the names of programs, scripts and directories tell.

use crate::Invocation;

/// Directories that hold installed programs, or a project's stubs for them.
const PROGRAM_DIRS: &str = "bin .bin sbin Scripts shims";
/// Programs that a project carries at its top.
const CARRIED: &str = "gradlew gradlew.bat mvnw mvnw.cmd manage.py artisan bazelisk rebar3 mill sbt phpunit* composer.phar configure";

const TEST_WORDS: &str =
    "test tests spec specs e2e unittest unittests runtests runtest pytest testsuite selftest";
/// Words that turn a test's name into something else: `test:lint`, `build-tests`, `test-data`.
const OTHER_WORDS: &str = "lint* type types typecheck typing typings tsc tsd dts format fmt style prettier eslint \
    build compile clean cleanup setup teardown install deps init prepare gen generate create make update add new \
    data fixture fixtures seed db env server serve up down start stop watch list report help docs spelling \
    publish upload release deploy pypi size bench open image utils helper helpers lib common dir cache restore";

/// Test runners that have no row, and so need declaring.
const OTHER_RUNNERS: &str = "wdio testcafe robot ward green trial stestr cucumber* behat codecept phpspec \
    shellspec shunit2 bashunit ginkgo kaocha";

/// Whether `text` matches `pattern`, in which `*` stands for any text and `?` for one byte.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    let (mut p, mut t, mut retry) = (0, 0, None);
    while t < text.len() {
        match (pattern.get(p), retry) {
            (Some(b'*'), _) => {
                p += 1;
                retry = Some((p, t + 1));
            }
            (Some(&byte), _) if byte == text[t] || byte == b'?' => (p, t) = (p + 1, t + 1),
            (_, Some((after_star, next))) => {
                (p, t) = (after_star, next);
                retry = Some((after_star, next + 1));
            }
            _ => return false,
        }
    }
    pattern[p..].iter().all(|&byte| byte == b'*')
}

/// Whether `name` matches one of the space-separated `patterns`.
pub fn listed(patterns: &str, name: &str) -> bool {
    let mut patterns = patterns.split_ascii_whitespace();
    patterns.any(|pattern| wildcard(pattern, name))
}

/// The name under which the tables know a program: `python3.12` is `python`.
///
/// Empty for a project's own script, so that `./install` is not taken for the system's `install`.
pub fn tool(call: &Invocation) -> &str {
    let Some(word) = call.words.first() else {
        return "";
    };
    // Every row of every table asks, and most names need no work.
    match word.text.as_str() {
        "python3" | "pypy" | "py" => return "python",
        name if name.bytes().all(|byte| byte.is_ascii_lowercase()) => return name,
        _ => {}
    }
    if word.text.starts_with("@playwright/test") {
        return "playwright";
    }
    let name = call.program();
    let dir = word.text.rsplit(['/', '\\']).nth(1);
    let is_package = word.text.starts_with('@');
    if dir.is_some_and(|dir| !is_package && !listed(PROGRAM_DIRS, dir) && !listed(CARRIED, name)) {
        return "";
    }
    let name = name.split('@').next().unwrap_or(name);
    let mut suffixes = [".cmd", ".bat", ".phar"].into_iter();
    let name = suffixes
        .find_map(|it| name.strip_suffix(it))
        .unwrap_or(name);
    // A free-threaded Python is `python3.13t`.
    let name = name
        .strip_suffix('t')
        .filter(|it| it.starts_with("python3."))
        .unwrap_or(name);
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-') {
        "python" | "pypy" | "py" => "python",
        bare @ ("go" | "pip" | "pytest" | "coverage" | "clang-format" | "clang-tidy" | "php"
        | "gcc" | "g++" | "clang" | "clang++") => bare,
        // A project's `bin/test` is not the shell's `test`.
        "test" if dir.is_some() && !listed("/bin/test /usr/bin/test", &word.text) => "",
        _ => name,
    }
}

/// The lower-case words of a name such as `test:unit`, `run_tests.sh` or `testDebugUnitTest`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if c.is_uppercase() && after_lower {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.push(if c.is_alphanumeric() {
            c.to_ascii_lowercase()
        } else {
            ' '
        });
    }
    spaced.split_whitespace().map(String::from).collect()
}

/// Whether the name of a script or target has a word for tests in it.
pub fn mentions_tests(name: &str) -> bool {
    words(name).iter().any(|word| listed(TEST_WORDS, word))
}

/// Whether the name of a script or target promises a test run.
pub fn promises_tests(name: &str) -> bool {
    mentions_tests(name) && !words(name).iter().any(|word| listed(OTHER_WORDS, word))
}

/// Whether the name promises the project's whole suite: `test`, `run_tests.sh`, `test:all`.
pub fn promises_all_tests(name: &str) -> bool {
    let fillers =
        "run all ci test tests runtests runtest spec specs sh bash py js mjs cjs ts rb pl ps1";
    mentions_tests(name) && words(name).iter().all(|word| listed(fillers, word))
}

pub fn is_test_dir(name: &str) -> bool {
    sage_policy::TestDir::may_hold_suite(name)
}

/// Whether a command that no table knows may have been meant as a test run.
pub fn looks_like_tests(call: &Invocation) -> bool {
    let operands = call.words.iter().filter(|word| !word.text.starts_with('-'));
    let mut names = operands
        .take(3)
        .filter(|word| !word.text.contains(char::is_whitespace));
    listed(OTHER_RUNNERS, tool(call))
        || call.args().iter().any(|word| word.text == "--test")
        || names.any(|word| promises_tests(word.text.rsplit('/').next().unwrap_or_default()))
}
