use std::path::Path;

use sage_command::{Context, Files};
use sage_policy::{Language, RepoPath};
use sage_runner::{Disk, Phase, Suite, is_test_file, plan, project_root, suites_at};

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

fn all_suites(root: &Path, dir: &RepoPath) -> Vec<Suite> {
    let mut suites = suites_at(root, dir);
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
        let context = Context {
            files: &Disk,
            test_commands: &[],
            formatters: &[],
            root: Some(root.path()),
            home: None,
            depth: 0,
        };
        for command in commands {
            let line = sage_command::read_script(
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
fn installs_are_frozen_and_local() {
    let installs = |files: &[&str], expected: &[&str]| check(Phase::Bootstrap, files, expected);
    installs(&[NODE, "a.test.js"], &[]);
    installs(&[NODE_WITH_NEEDS], &[".: npm install --no-package-lock"]);
    installs(&[NODE_WITH_NEEDS, "package-lock.json"], &[".: npm ci"]);
    installs(
        &[NODE_WITH_NEEDS, "package-lock.json", "node_modules/a"],
        &[".: npm install --no-save"],
    );
    installs(
        &[NODE_WITH_NEEDS, "pnpm-lock.yaml"],
        &[".: pnpm install --frozen-lockfile"],
    );
    installs(
        &[NODE_WITH_NEEDS, "yarn.lock", ".yarnrc.yml"],
        &[".: yarn install --immutable"],
    );
    installs(
        &[PYTEST, PY_TEST, "uv.lock"],
        &[".: uv sync --frozen --inexact"],
    );
    let pip = ".: .venv/bin/python -m pip install -r requirements.txt pytest";
    installs(
        &[PYTEST, PY_TEST, "requirements.txt: six"],
        &[".: python3 -m venv .venv", pip],
    );
    installs(
        &[PYTEST, PY_TEST, "requirements.txt: six", ".venv/pyvenv.cfg"],
        &[pip],
    );
}

#[test]
fn an_app_is_booted_only_from_an_entry_point() {
    let starts = |files: &[&str], expected: &[&str]| check(Phase::Start, files, expected);
    let dev = |script: &str| format!(r#"package.json: {{"scripts": {{"dev": "{script}"}}}}"#);
    starts(
        &[&dev("vite"), "index.html"],
        &[".: npm run dev -- --host 127.0.0.1 --port 5173 --strictPort"],
    );
    starts(&[&dev("vite")], &[]);
    starts(&[&dev("vite build --watch"), "index.html"], &[]);
    starts(
        &[&dev("next dev -p 4000"), "app/page.js", "pnpm-lock.yaml"],
        &[".: pnpm run dev --hostname 127.0.0.1 --port 4000"],
    );
    starts(
        &[&dev("astro dev"), "src/pages/a.astro"],
        &[".: npm run dev -- --host 127.0.0.1 --port 4321"],
    );
    starts(
        &[&dev("node server.js"), "server.js: app.listen(4000)"],
        &[".: npm run dev"],
    );
    starts(&[&dev("node cli.js"), "cli.js"], &[]);
    starts(
        &[&dev("node example/a.js"), "example/a.js: app.listen(4000)"],
        &[],
    );
    let fastapi = "requirements.txt: fastapi\nuvicorn";
    starts(&[fastapi], &[]);
    starts(
        &[fastapi, "app/main.py: api = FastAPI()"],
        &[".: uvicorn app.main:api --host 127.0.0.1 --port 8000"],
    );
    starts(
        &["requirements.txt: flask", "app.py: app = Flask(__name__)"],
        &[".: flask --app app.py run --host 127.0.0.1 --port 5000"],
    );
    starts(&["requirements.txt: django"], &[]);
    starts(
        &[
            "go.mod",
            "doc.go: package web\n// func main() { ListenAndServe(addr) }",
        ],
        &[],
    );
    starts(&["go.mod", "main.go: package main\nfunc main() {}"], &[]);
    starts(
        &[
            "go.mod",
            "cmd/api/main.go: package main\nfunc main() { http.ListenAndServe(addr, nil) }",
        ],
        &[".: go run ./cmd/api"],
    );
}

#[test]
fn what_is_a_project() {
    suites(
        &[PYTEST, PY_TEST, "Makefile: test:\n\tpytest"],
        &[". python: pytest"],
    );
    suites(
        &[PYTEST, PY_TEST, ".venv/pyvenv.cfg"],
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
    ] {
        assert!(!is_test(path), "{path}");
    }
}
