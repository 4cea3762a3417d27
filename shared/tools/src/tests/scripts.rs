//! Scripts and targets, which are what their steps are.

use super::*;

#[test]
fn package_scripts() {
    let manifest = r#"{"scripts": {
        "test": "mocha test/a.js", "test:unit": "jest unit", "test:lint": "eslint .", "test:types": "tstyche",
        "test:own": "node run.js", "test:soft": "jest || true", "test:none": "echo no", "pretest:none": "node gen.js",
        "test:echo": "echo no && exit 1", "check": "tsc && vitest run", "format": "prettier -w .", "fix": "eslint --fix src",
        "test:tap": "tape test/a.js | tap-spec", "test:dots": "tape test/a.js | tap-dot",
        "release": "npm test && git commit -m x", "loop": "npm run loop", "all": "run-s check test:lint"}}"#;
    check(
        &[("package.json", manifest), ("test/a.js", "")],
        "npm test => full test/a.js .
         npm t -- -g add => targeted test/a.js
         npm test -- --dry-run => no test
         yarn test:unit => targeted ./**
         pnpm run test:lint => quiet
         npm run test:types => unknown
         npm run test:own => targeted .
         npm run test:soft => full ./** ?
         npm run test:tap => targeted test/a.js
         npm run test:dots => targeted test/a.js . ?
         pnpm run '/^test:(unit|lint)$/' => targeted ./**
         npm run test:none => unknown
         npm run test:echo => no test
         npm run test:absent => no test
         bun run check => full ./**
         node --run check => full ./**
         npm run all => full ./**
         npm run format => format
         npm run fix => write src
         npm run release => unknown
         npm run loop => unknown",
    );
}

#[test]
fn workspaces() {
    check(
        &[
            (
                "package.json",
                r#"{"workspaces": ["packages/*"], "scripts": {"test": "turbo run test"}}"#,
            ),
            (
                "packages/a/package.json",
                r#"{"name": "@x/alpha", "scripts": {"test": "mocha"}}"#,
            ),
            (
                "packages/b/package.json",
                r#"{"name": "beta", "scripts": {"test": "mocha"}}"#,
            ),
            (
                "packages/c/package.json",
                r#"{"name": "gamma", "scripts": {"test": "echo none"}}"#,
            ),
        ],
        "npm test => full packages/a packages/b .
         pnpm -w test => full packages/a packages/b .
         npm test --workspaces => full packages/a packages/b .
         npm test -w packages/b => full packages/b
         npm --prefix packages/a test => full packages/a
         pnpm --filter alpha test => full packages/a
         pnpm -r --filter '!beta' test => full packages/a
         pnpm --filter beta exec mocha => full packages/b
         pnpm --filter absent test => no test
         yarn workspace @x/alpha test => full packages/a
         yarn workspaces foreach -A run test => full packages/a packages/b .
         bun --filter beta test => full packages/b
         npx turbo test --filter=gamma => no test
         turbo run test --dry-run => no test
         nx test beta => full packages/b
         nx run-many -t test => full packages/a packages/b .",
    );
}

#[test]
fn make() {
    let makefile = "include common.mk\nRUN ?= $(PYTHON) -m pytest\n.PHONY: test\n\
        test: lint\n\t@$(RUN) $(ARGS)\nlint:\n\truff check .\nci: lint test\nfmt:\n\tblack .\n\
        soft:\n\t-pytest\ncheck:\n\t./lint-all\ntest-own:\n\t./suite\ntests:\n\tpytest\n\
        web:\n\t$(MAKE) -C site test\ntest-%:\n\tpytest -k $*\n\
        ifdef FAST\nquick:\n\techo skipped\nelse\nquick:\n\tpytest\nendif\n";
    check(
        &[
            ("Makefile", makefile),
            ("common.mk", "PYTHON := python3\n"),
            ("tests/test_a.py", ""),
            ("site/Makefile", "test:\n\tmocha\n"),
        ],
        "make test => full ./**
         make -j 4 => full ./**
         make ci => full ./**
         make test ARGS='-k add' => targeted ./**
         ARGS='-k add' make test => targeted ./**
         ARGS=-v CI=1 make test => full ./**
         make test RUN=echo => no test
         make -n test => no test
         make -i test => full ./** ?
         make soft => full ./** ?
         make $(cat goal) => unknown
         make lint => quiet
         make fmt => format
         make check => unknown
         make test-own => targeted *:./**
         make test-add => targeted ./**
         make tests => no test
         make web => full site
         make quick => full ./**
         make quick FAST=1 => quiet
         make -C site spec => no test",
    );
}

#[test]
fn a_pattern_rule_that_matches_its_own_prerequisite_is_used_once() {
    check(
        &[("Makefile", "test-%: test-%%\n\tpytest -k $*\n")],
        "make test-add => targeted ./**",
    );
}

#[test]
fn a_check_that_runs_what_it_builds_is_the_tests() {
    for makefile in [
        "suite: t.c\n\tcc t.c -osuite\ncheck: suite\n\t./suite\n",
        "check:\n\t$(CC) -o a.out t.c\n\t@./a.out -v\n",
    ] {
        check(&[("Makefile", makefile)], "make check => full *:./**");
    }
}

#[test]
fn task_runners() {
    let pyproject = "[tool.pdm.scripts]\nunit = {cmd = 'pytest'}\nall = {composite = ['ruff check', 'unit']}\n\
        [tool.hatch.envs.default.scripts]\ntest = 'pytest {args:.}'\n[tool.poe.tasks]\ntest = 'mypy .'\n";
    let tox = "[tox]\nenvlist = py3{11,12}\n[testenv]\ncommands =\n  !types: pytest {posargs}\n  types: mypy .\n\
        [testenv:{lint,style}]\ncommands = ruff check .\n";
    let nox = "import nox\n@nox.session\ndef unit(s):\n  s.run(\"pytest\", *s.posargs)\n@nox.session\ndef lint(s):\n  s.run(\"flake8\")\n";
    check(
        &[
            ("pyproject.toml", pyproject),
            ("tox.ini", tox),
            ("noxfile.py", nox),
            (
                "justfile",
                "alias t := test\nlint:\n  ruff check\ntest *args: lint\n  pytest {{args}}\n",
            ),
            (
                "Taskfile.yml",
                "version: '3'\ntasks:\n  ci:\n    cmds: [{task: unit}]\n  unit:\n    dir: web\n    cmds: ['mocha {{.CLI_ARGS}}']\n",
            ),
            ("web/package.json", "{}"),
            (
                "composer.json",
                r#"{"scripts": {"test": ["@lint", "@php vendor/bin/phpunit"], "lint": "phpcs"}}"#,
            ),
            (
                "deno.jsonc",
                "{\n// tasks\n\"tasks\": {\"ci\": \"deno test\",}}",
            ),
        ],
        "pdm run all => full ./**
         hatch run test => full ./**
         hatch run test -k add => targeted ./**
         poe test => no test
         tox => full ./**
         tox -e py312 -- -k add => targeted ./**
         tox run -e py312-types => no test
         tox -e lint => no test
         tox -l => no test
         nox -s unit => full ./**
         nox -s lint => no test
         just t => full ./**
         just test -k add => targeted ./**
         just lint => quiet
         just -n test => no test
         task ci => full web
         task unit -- -g add => targeted web
         composer test => full .
         composer lint => quiet
         deno task ci => full ./**",
    );
}

#[test]
fn script_files() {
    check(
        &[
            (
                "api/scripts/test",
                "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")/..\"\npytest \"$@\"\n",
            ),
            ("api/pytest.ini", ""),
            ("scripts/run_tests.sh", "#!/bin/sh\n./suite\n"),
            ("scripts/ci.sh", "pytest\necho done\n"),
            ("scripts/test", "#!/bin/sh\necho none\n"),
            ("release.sh", "pytest && git commit -am release\n"),
        ],
        "api/scripts/test => full api/**
         api/scripts/test -k add => targeted api/**
         api/scripts/test --collect-only => no test
         ./scripts/run_tests.sh => full *:./**
         bash scripts/ci.sh => full ./** ?
         bash -e scripts/ci.sh => full ./**
         scripts/test => no test
         sh release.sh => unknown
         ./install => unknown",
    );
}

#[test]
fn a_test_script_covers_its_own_project_wherever_its_steps_run() {
    check(
        &[
            ("Makefile", "test:\n\tcd api && pytest\n"),
            ("api/pytest.ini", ""),
            (
                "package.json",
                r#"{"scripts": {"test": "cd web && mocha", "test:js": "cd web && mocha"}}"#,
            ),
            ("web/package.json", "{}"),
        ],
        "make test => full api/** .
         npm test => full web .
         npm run test:js => full web .
         npm test -- -g add => targeted web",
    );
}

#[test]
fn a_root_with_tests_of_its_own_is_not_covered_by_its_members() {
    check(
        &[
            (
                "package.json",
                r#"{"workspaces": ["a"], "scripts": {"test": "mocha && npm test -ws"}}"#,
            ),
            ("a/package.json", r#"{"scripts": {"test": "mocha"}}"#),
        ],
        "npm test -ws => full a",
    );
}

#[test]
fn a_shell_script_may_test_with_no_runner() {
    check(
        &[
            ("greet.sh", "echo hello\n"),
            ("test.sh", "out=$(./greet.sh)\n[ \"$out\" = hello ]\n"),
            ("spec.sh", "[ \"$CI\" = true ] && echo later\n"),
            ("scripts/test.sh", "sh greet.sh | grep -q hello\n"),
            (
                "Makefile",
                "test:\n\t./greet.sh | diff - expected\nspec:\n\tgrep -q hello greet.sh\n",
            ),
        ],
        "sh scripts/test.sh => full *:./**
         make test => full *:./**
         sh test.sh => full *:./**
         sh spec.sh => no test
         make spec => no test",
    );
}

#[test]
fn a_script_finds_its_directory_whatever_that_is_called() {
    check(
        &[
            (
                "it's a/scripts/test.sh",
                "cd \"$(dirname \"$0\")/../api\"\npytest\n",
            ),
            (
                "it's a/scripts/spec.sh",
                "TOP=$(cd \"$(dirname \"$0\")/..\" && pwd)\ncd \"$TOP/api\"\npytest\n",
            ),
            ("it's a/api/pytest.ini", ""),
        ],
        r#"sh "it's a/scripts/test.sh" => full it's a/api/** it's a
           sh "it's a/scripts/spec.sh" => full it's a/api/** it's a"#,
    );
}

#[test]
fn a_runner_in_an_unknown_directory_keeps_its_language() {
    check(
        &[(
            "Makefile",
            "test-web:\n\tcd $$WEB && jest\nspec-all:\n\tcd $$WEB && jest && pytest\n",
        )],
        "make test-web => full ./**
         make spec-all => full *:./**",
    );
}

#[test]
fn what_is_asked_of_a_runner_holds_through_scripts() {
    let files = Tree::of(&[
        (
            "Makefile",
            "test:\n\ttimeout 9 coverage run -m unittest -f\nplain:\n\tpytest\n",
        ),
        (
            "package.json",
            r#"{/* as tools allow */ "scripts": {"test": "make test",}}"#,
        ),
        ("test.sh", "npm test"),
    ]);
    let context = Context::new(&files, Path::new(ROOT));
    for (line, expected) in [
        ("make test", true),
        ("npm test", true),
        ("sh test.sh", true),
        ("make plain", false),
    ] {
        let line = read_line(line, Path::new(ROOT), &context, &|_, _| None).unwrap();
        let CommandKind::Tool(Action::Test(test)) = &line.steps[0].kind else {
            panic!("{line:?}");
        };
        assert_eq!(
            [test.fails_fast, test.may_be_killed, test.coverage],
            [expected; 3],
            "{line:?}"
        );
    }
}

#[test]
fn mise_finds_tasks_in_what_it_includes() {
    let scripts = [
        ("api/pytest.ini", ""),
        ("mise-tasks/test/_default", "#!/bin/sh\ncargo test"),
        (
            "mise-tasks/test/api.sh",
            "#!/bin/sh\n#MISE dir=\"api\"\npytest",
        ),
        ("mise-tasks/test/loose", "#!/bin/sh\ncargo test || true"),
        ("mise-tasks/test/none", "#!/bin/sh\necho later"),
        ("mise-tasks/ci", "#!/bin/sh\n#MISE depends=[\"test:api\"]\n"),
        ("mise-tasks/more.toml", "unit = 'cargo test --lib'"),
    ];
    check(
        &scripts,
        "mise run test => full .
         mise run test:api => full api/**
         mise run test:loose => full . ?
         mise run test:none => no test
         mise run ci => full api/**
         mise unit => targeted .
         mise install => unknown",
    );
    let config =
        "[task_config]\nincludes = ['tasks.toml']\n[tasks]\nall.depends = ['check']\nown = 'ls'";
    let tables = [
        ("mise.toml", config),
        ("tasks.toml", "check.run = 'cargo test'\nown = 'cargo test'"),
    ];
    check(
        &[&scripts[..], &tables].concat(),
        "mise run check => full .
         mise run all => full .
         mise run own => quiet
         mise run test => unknown tests",
    );
}
