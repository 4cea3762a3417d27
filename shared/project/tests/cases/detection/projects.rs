//! Which directories are projects, and which files are tests.

use sage_project::{is_test_file, project_root};

use super::*;

#[test]
fn what_is_a_project() {
    suites(
        &[PYTEST, PY_TEST, "Makefile: test:\n\tpytest"],
        &[". python: pytest"],
    );
    suites(
        &[PYTEST, PY_TEST, ".venv/pyvenv.cfg", ".venv/bin/pytest"],
        &[". python: .venv/bin/pytest"],
    );
    suites(
        &[PYTEST, PY_TEST, "uv.lock: name = \"pytest\""],
        &[". python: uv run pytest"],
    );
    suites(&[PYTEST, &within("pkg", PY_TEST)], &[". python: pytest"]);
    suites(
        &["api/conftest.py", &within("api", PY_TEST)],
        &["api python: pytest"],
    );
    suites(&["Makefile: test:\n\t./check.sh"], &[". any: make test"]);
    for dir in [
        "tests",
        "tests/a",
        "examples/a",
        "vendor/a",
        "a/fixtures/b",
        "node_modules/a",
        ".github",
    ] {
        let files = [within(dir, CARGO), within(dir, RS_TEST)];
        suites(&[&files[0], &files[1]], &[]);
        tests(&[&files[0], &files[1]], &[]);
    }
    let ignored = tree(&[
        ".gitignore: /out",
        &within("out", CARGO),
        &within("a/out", CARGO),
    ]);
    let dirs: Vec<_> = plan(ignored.path())
        .recipes
        .into_iter()
        .map(|it| it.dir)
        .collect();
    assert_eq!(dirs, [RepoPath::new("a/out")]);
}

#[test]
fn a_run_starts_from_the_project_or_else_the_work_tree() {
    let root = tree(&[
        ".git/HEAD",
        "docs/a.md",
        &within("api", PYTEST),
        &within("api", PY_TEST),
    ]);
    for (dir, expected) in [("docs", ""), ("api", "api"), ("api/tests", "")] {
        assert_eq!(
            project_root(&root.path().join(dir)),
            root.path().join(expected),
            "{dir}"
        );
    }
}

#[test]
fn test_files_by_name() {
    let is_test = |path: &str| is_test_file(&RepoPath::new(path));
    for path in [
        "test_a.py",
        "a_test.go",
        "a/b.spec.ts",
        "tests/a.rs",
        "src/test/com/example/A.java",
        "ATests.cs",
        "spec/a.lua",
        "a.bats",
        "tests/cli.sh",
        "tests/test_setup.py",
    ] {
        assert!(is_test(path), "{path}");
    }
    for path in [
        "latest.py",
        "contest.js",
        "tests/README.md",
        "tests/__init__.py",
        "vendor/a_test.go",
        "tests/fixtures/a.py",
        "tests/clean-runner.sh",
        "test/setup.ts",
    ] {
        assert!(!is_test(path), "{path}");
    }
}
