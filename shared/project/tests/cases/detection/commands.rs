//! The test command that each kind of project is given.

use super::*;

#[test]
fn node_tests() {
    tests(&[NODE, "a.test.js"], &[".: npm test"]);
    tests(&[NODE, "a.test.js", "pnpm-lock.yaml"], &[".: pnpm test"]);
    tests(&[NODE, "a.test.js", "yarn.lock"], &[".: yarn test"]);
    tests(&[NODE, "a.test.js", "bun.lock"], &[".: bun run test"]);
    tests(&[NODE], &[]);
    let script = |scripts: &str, expected: &[&str]| {
        tests(
            &[
                &format!(r#"package.json: {{"scripts": {{{scripts}}}}}"#),
                "a.test.js",
            ],
            expected,
        );
    };
    script(
        r#""test": "echo \"Error: no test specified\" && exit 1""#,
        &[],
    );
    script(r#""test": "eslint . && tsc""#, &[]);
    script(r#""test": "npm run lint", "lint": "eslint .""#, &[]);
    script(
        r#""test": "npm run unit", "unit": "jest""#,
        &[".: npm test"],
    );
    script(r#""test:unit": "vitest""#, &[".: npm run test:unit"]);
    script(
        r#""test": "jest --watch", "test:ci": "jest""#,
        &[".: npm run test:ci"],
    );
    script(r#""test": "jest --watchAll""#, &[".: npx jest"]);
    script(
        r#""test": "eslint --fix . && jest", "unit": "jest""#,
        &[".: npm run unit"],
    );
    script(
        r#""test": "eslint --fix . && jest -i""#,
        &[".: npx jest -i"],
    );
    let declared =
        r#"package.json: {"packageManager": "pnpm@9.0.0", "scripts": {"test": "mocha"}}"#;
    tests(&[declared, "package-lock.json"], &[".: pnpm test"]);
}

#[test]
fn workspace_members_run_once() {
    let (a, test) = (within("packages/a", NODE), "packages/a/a.test.js");
    let root = |script: &str| {
        format!(r#"package.json: {{"workspaces": ["packages/*"], "scripts": {{{script}}}}}"#)
    };
    tests(&[&root(""), &a, test], &["packages/a: npm test"]);
    tests(
        &[&root(r#""test": "npm test --workspaces""#), &a, test],
        &[".: npm test"],
    );
    tests(
        &[&root(r#""test": "npm test -w packages/a""#), &a, test],
        &[".: npm test"],
    );
    tests(
        &[&root(r#""test": "vitest run""#), &a, test],
        &[".: npm test"],
    );
    tests(
        &[&root(r#""test": "mocha e2e""#), &a, test],
        &[".: npm test", "packages/a: npm test"],
    );
    check(
        Phase::Bootstrap,
        &[&root(""), &within("packages/a", NODE_WITH_NEEDS)],
        &[".: npm install --no-package-lock"],
    );

    let workspace = "Cargo.toml: [workspace]\nmembers = ['crates/*']\nexclude = ['crates/b']";
    let files = [
        within("crates/a", CARGO),
        within("crates/a", RS_TEST),
        within("crates/b", CARGO),
        within("crates/b", RS_TEST),
    ];
    let files: Vec<_> = files
        .iter()
        .map(String::as_str)
        .chain([workspace])
        .collect();
    tests(
        &files,
        &[".: cargo test --workspace", "crates/b: cargo test"],
    );
    suites(
        &files,
        &[
            ". rust: cargo test --workspace",
            "crates/a rust: cargo test",
            "crates/b rust: cargo test",
        ],
    );
    tests(
        &["go.mod", "a_test.go", "sub/go.mod", "sub/a_test.go"],
        &[".: go test ./...", "sub: go test ./..."],
    );
}

#[test]
fn python_tests() {
    tests(&[PYTEST, PY_TEST], &[".: pytest"]);
    tests(&["test_a.py: def test_a(): pass"], &[".: pytest"]);
    tests(&[PYTEST], &[]);
    tests(&[PYTEST, PY_TEST, "poetry.lock"], &[".: poetry run pytest"]);
    tests(&[PYTEST, PY_TEST, "Pipfile"], &[".: pipenv run pytest"]);
    let uv = |table: &str, expected| {
        tests(
            &[
                PYTEST,
                PY_TEST,
                "uv.lock",
                &format!("pyproject.toml: {table} = ['pytest']"),
            ],
            &[expected],
        )
    };
    uv("[dependency-groups]\ndev", ".: uv run --frozen pytest");
    uv(
        "[dependency-groups]\ntests",
        ".: uv run --frozen --group tests pytest",
    );
    uv(
        "[project.optional-dependencies]\ntest",
        ".: uv run --frozen --extra test pytest",
    );
    let case = "class A(unittest.TestCase):\n def test_a(self): pass";
    tests(
        &[&format!("tests/test_a.py: {case}")],
        &[".: python3 -m unittest discover -s tests"],
    );
    for (other, runner) in [
        ("def test_b(): pass", "pytest"),
        ("class TestB:\n def test_b(self): pass", "pytest"),
        (
            "class TestB(Base):\n def test_b(self): pass",
            "python3 -m unittest",
        ),
        (
            "import unittest\ndef test_suite(): pass",
            "python3 -m unittest",
        ),
    ] {
        tests(
            &[
                &format!("test_a.py: {case}"),
                &format!("test_b.py: {other}"),
            ],
            &[&format!(".: {runner}")],
        );
    }
    tests(
        &["manage.py", &format!("shop/tests.py: {case}")],
        &[".: python3 manage.py test"],
    );
    tests(
        &[
            "manage.py",
            "shop/tests.py: from django.test import TestCase",
        ],
        &[],
    );
    tests(
        &[
            PYTEST,
            PY_TEST,
            &within("sub", PYTEST),
            &within("sub", PY_TEST),
        ],
        &[".: pytest --ignore=sub", "sub: pytest"],
    );
}

#[test]
fn other_ecosystems() {
    tests(&[CARGO, RS_TEST], &[".: cargo test"]);
    tests(&[CARGO, "src/lib.rs"], &[]);
    tests(&["pom.xml", "src/test/java/A.java"], &[".: mvn -B test"]);
    tests(
        &[
            "pom.xml: <module>a</module>",
            "mvnw",
            "a/pom.xml",
            "a/src/test/A.java",
        ],
        &[".: ./mvnw -B test"],
    );
    tests(
        &[
            "settings.gradle",
            "gradlew",
            "a/build.gradle",
            "a/src/test/A.kt",
        ],
        &[".: ./gradlew test"],
    );
    tests(&["Gemfile", "spec/a_spec.rb"], &[".: bundle exec rspec"]);
    tests(
        &["Gemfile", "Rakefile", "test/a_test.rb"],
        &[".: bundle exec rake test"],
    );
    tests(
        &["composer.json: {}", "phpunit.xml", "tests/ATest.php"],
        &[".: vendor/bin/phpunit"],
    );
    tests(&["A.sln", "tests/A/A.csproj: xunit"], &[".: dotnet test"]);
    tests(&["deno.json: {}", "a_test.ts"], &[".: deno test"]);
    tests(&["mix.exs", "test/a_test.exs"], &[".: mix test"]);
    let ctest = ".: cmake -S . -B build && cmake --build build && ctest --test-dir build --output-on-failure";
    tests(
        &[
            "CMakeLists.txt: project(a)\nenable_testing()",
            "src/CMakeLists.txt: project(b)",
        ],
        &[ctest],
    );
}

#[test]
fn one_project_hides_no_other() {
    let formatter = r#"package.json: {"devDependencies": {"prettier": "3"}}"#;
    tests(&[formatter, CARGO, RS_TEST], &[".: cargo test"]);
    check(Phase::Bootstrap, &[formatter, CARGO, RS_TEST], &[]);
    tests(
        &[NODE, "a.test.js", PYTEST, PY_TEST],
        &[".: pytest", ".: npm test"],
    );
}

#[test]
fn a_projects_own_entry_takes_the_place_of_what_it_calls() {
    let python = |file: &str, expected: &[&str]| tests(&[PYTEST, PY_TEST, file], expected);
    python("Makefile: test:\n\tpytest -q", &[".: make test"]);
    python(
        "Makefile: RUN := pytest\ntest: unit\nunit:\n\t$(RUN)",
        &[".: make test"],
    );
    let included = [
        "Makefile: include mk/test.mk",
        "mk/test.mk: test:\n\tpytest -q",
    ];
    tests(
        &[PYTEST, PY_TEST, included[0], included[1]],
        &[".: make test"],
    );
    python(
        "Makefile: include generated.mk\n%:\n\tsphinx-build -M $@",
        &[".: pytest"],
    );
    python("justfile: test:\n  pytest", &[".: just test"]);
    python(
        "scripts/run_tests.sh: #!/usr/bin/env bash\npytest",
        &[".: bash scripts/run_tests.sh"],
    );
    python(
        "Makefile: test:\n\tbats cli",
        &[".: pytest", ".: make test"],
    );
    python("Makefile: test:\n\techo none", &[".: pytest"]);
    python("Makefile: check:\n\truff check .", &[".: pytest"]);
    for harm in [
        "black .",
        "ruff check --fix .",
        "pip install -e .",
        "docker compose down",
    ] {
        python(
            &format!("Makefile: test: first\n\tpytest\nfirst:\n\t{harm}"),
            &[".: pytest"],
        );
    }
    python(
        "Makefile: test:\n\tblack --check . && pytest",
        &[".: make test"],
    );
    tests(
        &[PYTEST, PY_TEST, "poetry.lock", "Makefile: test:\n\tpytest"],
        &[".: poetry run make test"],
    );
    let (config, test) = (within("api", PYTEST), within("api", PY_TEST));
    tests(
        &["Makefile: test:\n\tcd api && pytest", &config, &test],
        &[".: make test"],
    );
}

#[test]
fn declared_commands_join_the_detected_ones() {
    let root = tree(&[PYTEST, PY_TEST]);
    let merged = |command: &str| {
        let declared = [command.to_owned()];
        let plan = plan(root.path())
            .with_tests(&declared)
            .with_tests(&declared);
        plan.recipes
            .into_iter()
            .flat_map(|it| it.test)
            .collect::<Vec<_>>()
    };
    assert_eq!(merged("pytest"), ["pytest"]);
    assert_eq!(merged("pytest -x"), ["pytest -x"]);
    assert_eq!(merged("./check"), ["pytest", "./check"]);
}
