//! The commands that messages advise, and the suites that no manifest names.

use sage_project::{broken_at, has_only_tests, in_environment};

use super::*;

const VENV: [&str; 4] = [
    "venv/pyvenv.cfg",
    "venv/bin/activate",
    "venv/bin/python",
    "venv/bin/pytest",
];

#[test]
fn a_hint_has_the_options_that_the_project_needs() {
    suites(
        &[PYTEST, PY_TEST, "Makefile: test:\n\tMODE=test pytest"],
        &[". python: make test; pytest"],
    );
    suites(
        &[
            "go.mod",
            "a_test.go",
            "Makefile: test:\n\tgo test -tags unit ./...",
        ],
        &[". go: make test; go test ./..."],
    );
    suites(
        &["go.mod", "a_test.go", "Makefile: test:\n\tgo test -v ./..."],
        &[". go: go test ./..."],
    );
    suites(
        &[
            PYTEST,
            PY_TEST,
            "Makefile: test:\n\tpytest",
            "AGENTS.md: Use `make test`.",
        ],
        &[". python: make test; pytest"],
    );
    let target = |name| format!("\n[[test]]\nname = '{name}'\nrequired-features = ['full']");
    let cargo = format!(
        "{CARGO}\n[features]\nfull = []{}{}",
        target("a"),
        target("b")
    );
    suites(
        &[&cargo, "tests/a.rs", "tests/b.rs", "tests/c.rs"],
        &[". rust: cargo test --features full"],
    );
    suites(
        &[
            &cargo,
            "tests/a.rs",
            "tests/b.rs",
            "tests/c.rs",
            "tests/d.rs",
        ],
        &[". rust: cargo test"],
    );
    let (api, api_test) = (within("api", PYTEST), within("api", PY_TEST));
    suites(
        &[PYTEST, PY_TEST, &api, &api_test],
        &[". python: pytest --ignore=api", "api python: pytest"],
    );
    suites(
        &[
            "pytest.ini: [pytest]\ntestpaths = tests\npythonpath = .",
            PY_TEST,
            &api,
            &api_test,
        ],
        &[". python: pytest", "api python: pytest"],
    );
    suites(
        &[
            "Cargo.toml: [workspace]\nmembers = ['core', 'cli']",
            "core/Cargo.toml: [package]\nname = 'a'\n[features]\ndefault = ['std']\nstd = []\nfull = []\nunused = []",
            "cli/Cargo.toml: [dependencies]\na = { path = '../core', features = ['std', 'full'] }",
            &within("core", RS_TEST),
        ],
        &[
            ". rust: cargo test --workspace",
            "core rust: cargo test --features full",
        ],
    );
}

#[test]
fn a_projects_own_runner_comes_before_a_pytest_that_it_never_names() {
    let first = |settings: &str, script: &str| {
        let case = "shop/test/cart_test.py: class A(TestCase):\n def test_a(self): pass";
        let root = tree(&[settings, case, &format!("runtests.sh: {script}")]);
        hints(root.path(), &projects_at(root.path(), &RepoPath::root())[0]).remove(0)
    };
    let own = "python -m shop.test.all";
    assert_eq!(first("setup.py", own), "sh runtests.sh");
    assert_eq!(first("setup.py: test=['pytest']", own), "pytest");
    assert_eq!(first("setup.py", "./check-links"), "pytest");
}

#[cfg(unix)]
#[test]
fn a_command_is_given_its_python_environment() {
    let make = "Makefile: test:\n\tpytest -x\nown:\n\tuv run pytest";
    for (files, command, expected) in [
        (&VENV[..], "pytest -q", "venv/bin/pytest -q"),
        (&VENV, "python -m unittest", "venv/bin/python -m unittest"),
        (&VENV, "A=1 pytest", ". venv/bin/activate && A=1 pytest"),
        (&VENV, "make test", ". venv/bin/activate && make test"),
        (&VENV, "make own", "make own"),
        (&VENV, "venv/bin/pytest", "venv/bin/pytest"),
        (&VENV, "uv run pytest", "uv run pytest"),
        (&VENV, "cargo test", "cargo test"),
        (&VENV[..3], "python -m pytest", "python -m pytest"),
        (&["poetry.lock"], "make test", "poetry run make test"),
        (&["poetry.lock"], "poetry run pytest", "poetry run pytest"),
        (&[], "make test", "make test"),
    ] {
        let root = tree(&[files, &[make]].concat());
        assert_eq!(
            in_environment(root.path(), &RepoPath::root(), command),
            expected
        );
    }
}

#[test]
fn suites_that_no_script_names() {
    const BARE: &str = "package.json: {}";
    const NODE_TEST: &str = "test/a.js: import test from 'node:test'";
    const MESON: &str = "meson.build: project('a', 'c')\nsubdir('t')";
    for (files, expected) in [
        (&[BARE, NODE_TEST][..], &[".: node --test"][..]),
        (&[NODE_TEST], &[".: node --test"]),
        (
            &[BARE, "src/a.spec.js: require('node:test')"],
            &[".: node --test src/*.spec.js"],
        ),
        (&[BARE, "a.test.ts: import 'bun:test'"], &[".: bun test"]),
        (
            &[
                r#"package.json: {"devDependencies": {"vitest": "1"}}"#,
                "a.test.ts",
            ],
            &[".: npx vitest run"],
        ),
        (&[BARE, "test/data.js"], &[]),
        (
            &[NODE, NODE_TEST, &within("a", BARE), &within("a", NODE_TEST)],
            &[".: npm test"],
        ),
        (
            &[MESON, "t/meson.build: test('a', a)"],
            &[".: meson setup build && meson test -C build"],
        ),
        (
            &[MESON, "t/meson.build: test('a', a)", "out/meson-info/a"],
            &[".: meson test -C out"],
        ),
        (&[MESON], &[]),
        (
            &["MODULE.bazel", "a/BUILD: cc_test(name = 'a')"],
            &[".: bazel test //..."],
        ),
        (
            &["MODULE.bazel", "BUILD: go_test()", "go.mod", "a_test.go"],
            &[".: go test ./..."],
        ),
        (
            &["A.psd1", "tst/A.Tests.ps1"],
            &[".: pwsh -Command 'Invoke-Pester -CI'"],
        ),
        (
            &[
                r#"package.json: {"scripts": {"test:root": "node --test", "test:e2e": "cypress run"}}"#,
                NODE_TEST,
            ],
            &[".: npm run test:root"],
        ),
        (
            &[
                "CMakeLists.txt: project(a)\nadd_subdirectory(tests)",
                "tests/CMakeLists.txt: enable_testing()",
            ],
            &[
                ".: cmake -S . -B build && cmake --build build && ctest --test-dir build/tests --output-on-failure",
            ],
        ),
        (
            &[
                "Cargo.toml: [package]\nname = 'a'\n[features]\ntest = []",
                "tests/a.rs",
            ],
            &[".: cargo test --features test"],
        ),
        (&["lib/A.pm", "t/a.t"], &[".: prove -lr t"]),
        (&["test/a.bats"], &[".: bats test"]),
        (&["test/cli/a.bats"], &[".: bats -r test"]),
        (
            &["test/a.bats", "Makefile: check:\n\tbats test"],
            &[".: make check"],
        ),
    ] {
        tests(files, expected);
    }
}

#[test]
fn a_build_is_told_what_its_tests_need() {
    let cmake = |default| {
        format!(
            "CMakeLists.txt: project(a)\noption(A_FUZZ_TESTS \"\" OFF)\noption(A_GTEST)\noption(NO_TEST)\noption(A_TESTS \"\" {default})\nenable_testing()"
        )
    };
    let rest = "&& cmake --build build && ctest --test-dir build --output-on-failure";
    tests(
        &[&cmake("OFF")],
        &[&format!(".: cmake -S . -B build -DA_TESTS=ON {rest}")],
    );
    tests(
        &[&cmake("ON")],
        &[&format!(".: cmake -S . -B build {rest}")],
    );
    tests(
        &["settings.gradle.kts", "a/src/commonTest/A.kt"],
        &[".: gradle allTests"],
    );
    tests(
        &["settings.gradle.kts", "test/src/commonTest/A.kt"],
        &[".: gradle allTests"],
    );
    tests(&["build.gradle", "test/A.java"], &[".: gradle test"]);
    tests(
        &[
            "settings.gradle.kts: include(\":cli\")",
            "cli/settings.gradle.kts",
            "cli/src/test/A.kt",
        ],
        &[".: gradle test"],
    );
}

#[test]
fn what_only_xcode_can_test() {
    let hint = |files: &[&str]| {
        let root = tree(files);
        hints(root.path(), &projects_at(root.path(), &RepoPath::root())[0]).concat()
    };
    let package =
        r#"Package.swift: Package(name: "Feed", targets: [.testTarget(name: "FeedTests")])"#;
    let with = |source| hint(&[package, "Tests/FeedTests/ATests.swift", source]);
    assert!(
        with("Sources/A.swift: import UIKit")
            .starts_with("xcodebuild test -scheme Feed -destination \"id=")
    );
    assert_eq!(
        with("Sources/A.swift: #if canImport(UIKit)\nimport UIKit\n#endif"),
        "swift test"
    );
    assert_eq!(
        hint(&[
            "App.xcodeproj/xcshareddata/xcschemes/My App.xcscheme: <TestableReference",
            "AppTests/A.swift"
        ]),
        "xcodebuild test -project App.xcodeproj -scheme 'My App' -destination platform=macOS"
    );
}

#[test]
fn a_target_for_tests_that_are_not_there_is_no_suite() {
    const STALE: &str = "Makefile: test:\n\tpytest tests/unit/";
    tests(&[STALE, "bot.py"], &[]);
    tests(&["Makefile: test:\n\t./scripts/run_tests.sh"], &[]);
    tests(
        &[r#"package.json: {"scripts": {"test": "mocha test/unit"}}"#],
        &[],
    );
    tests(&[STALE, "tests/unit/check.py"], &[".: make test"]);
    tests(
        &["Makefile: test:\n\tcc test.c -o test && ./test", "test.c"],
        &[".: make test"],
    );
}

#[test]
fn a_manifest_that_cannot_be_parsed_is_named() {
    for (file, expected) in [
        (
            "package.json: {\"a\": 1,\n}",
            "package.json cannot be parsed: trailing comma at line 2",
        ),
        ("Cargo.toml: [package]\nname = a b", "at line 2"),
        ("pubspec.yaml: a: [1\nb: 2", "pubspec.yaml cannot be parsed"),
        ("a/package.json: {", "a/package.json cannot be parsed"),
    ] {
        let warnings = plan(tree(&[file]).path()).warnings;
        assert!(warnings.concat().contains(expected), "{warnings:?}");
    }
    for file in [
        "a/package.json: {\"name\": {{ name }} }",
        "a/package.json: \u{feff}{}\r\n",
    ] {
        assert_eq!(broken_at(tree(&[file]).path(), &RepoPath::new("a")), []);
    }
    tests(
        &[r#"web/package.json: {"scripts": {"test": "jest"}"#],
        &["web: npm test"],
    );
}

#[test]
fn a_suite_with_no_code_of_its_own() {
    let (api, api_test) = (within("api", PYTEST), within("api", PY_TEST));
    for (file, expected) in [
        ("scripts/a.py", true),
        ("api/a.py", true),
        ("a.py", false),
        ("src/shop/a.py", false),
    ] {
        let root = tree(&[PY_TEST, &api, &api_test, file]);
        let project = &projects_at(root.path(), &RepoPath::root())[0];
        assert_eq!(has_only_tests(root.path(), project), expected, "{file}");
    }
}
