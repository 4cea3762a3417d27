//! Runners, and the wrappers around them.

use super::*;

const PYTHON: &[(&str, &str)] = &[
    ("pytest.ini", "[pytest]\n"),
    ("calc.py", ""),
    ("tests/test_calc.py", "def test_add(): pass\n"),
    (
        "tests/unit/test_main.py",
        "if __name__ == '__main__': unittest.main()\n",
    ),
    (
        "tests/unit/test_loose.py",
        "if __name__ == '__main__': pytest.main([__file__])\n",
    ),
    (
        "api/pyproject.toml",
        "[tool.pytest.ini_options]\ntestpaths = ['checks']\n",
    ),
    ("api/checks/test_api.py", ""),
    ("site/manage.py", ""),
];

#[test]
fn python() {
    check(
        PYTHON,
        "pytest -q => full ./**
         pytest tests/ => full tests/**
         pytest -xvs -n 4 --workers 4 . => full ./**
         pytest tests/unit => targeted tests/unit/**
         cd tests/unit && pytest => targeted tests/unit/**
         pytest tests/test_calc.py::test_add => targeted tests/test_calc.py
         pytest -qk add => targeted ./**
         pytest --cov --cov-report term --durations-min 0.5 => full ./**
         pytest --cov --collect-only => no test
         pytest --lf => targeted ./**
         PYTEST_ADDOPTS='-k add' pytest => targeted ./**
         PYTEST_ADDOPTS=--co pytest => no test
         pytest --setup-only => no test
         python3.13t -m pytest => full ./**
         python3.12 -m pytest --version => no test
         cd api && pytest => full api api/checks/**
         python -m unittest discover -s tests => full tests/**
         python -m unittest tests.test_calc.Add => targeted tests/test_calc.py
         python site/manage.py test => full site
         python site/manage.py migrate => unknown
         python tests/test_calc.py => no test
         python tests/unit/test_main.py => targeted tests/unit/test_main.py
         python tests/unit/test_loose.py => targeted tests/unit/test_loose.py ?
         python tests/runtests.py => full ./**
         python test.py => unknown tests",
    );
}

#[test]
fn a_test_directory_is_the_whole_suite_only_with_no_tests_beside_it() {
    for (beside, scope) in [
        ("test_cli.py", "targeted"),
        ("test/test_cli.py", "targeted"),
        ("test/cli.test.js", "full"),
        ("test_data.json", "full"),
    ] {
        let files = [("pytest.ini", ""), ("tests/test_a.py", ""), (beside, "")];
        check(&files, &format!("pytest tests => {scope} tests/**"));
    }
}

#[test]
fn wrappers() {
    check(
        PYTHON,
        "CI=1 timeout -s KILL 60 env TZ=UTC python3 -X dev -m pytest -q => full ./**
         uv run --with rich --frozen pytest => full ./**
         uv run -m pytest --lf => targeted ./**
         coverage run --source . -m pytest --collect-only => no test
         uv run -i https://example.com --no-build-package x --project api --package api pytest => full ./**
         uv --directory api run pytest => full api api/checks/**
         uv run --project api pytest api/checks => targeted api/checks/**
         poetry -C api run pytest => full api api/checks/**
         env -C api nice -n 5 pytest => full api api/checks/**
         python -m coverage run --source . -m pytest => full ./**
         conda run -n dev xvfb-run -a .venv/bin/pytest => full ./**
         pdm run pytest => full ./**
         mise exec python@3.12 -- pytest => full ./**
         nix develop .#ci -c pytest => full ./**
         nix-shell --run 'pytest -q' => full ./**
         docker compose -f ci.yml run --rm -e A=1 -w /app web pytest => full ./**
         docker run -v .:/app image pytest /app/tests/test_calc.py => targeted ./**
         docker exec -d web pytest => full ./** ?
         sage-verify run -- pytest => full ./**
         ls | xargs pytest => targeted ./**
         pytest -o testpaths=tests/unit => targeted ./**
         pytest --override-ini python_files=test_a.py => targeted ./**
         pytest -p no:unittest => targeted ./**
         pytest -o addopts= -p no:cacheprovider => full ./**
         command -v pytest => quiet
         uv pip install pytest => quiet",
    );
}

#[test]
fn cargo() {
    let members = [
        ("crates/a/Cargo.toml", "[package]\nname = 'alpha'\n"),
        ("crates/a/src/lib.rs", ""),
        ("crates/b/Cargo.toml", "[package]\nname = 'beta'\n"),
    ];
    let workspace = "[workspace]\nmembers = ['crates/*']\n";
    let both = format!("[package]\nname = 'top'\n{workspace}");
    check(
        &[&members[..], &[("Cargo.toml", &both)]].concat(),
        "cargo test => full .
         cargo +nightly test --workspace --exclude beta => full . crates/a
         cargo test -p alpha => full crates/a
         cargo nextest run --manifest-path crates/b/Cargo.toml => full crates/b
         cd crates/a/src && cargo t => full crates/a
         cargo test add => targeted .
         cargo test --lib => targeted .
         cargo test -- --test-threads 1 --nocapture => full .
         cargo test -- --skip slow => targeted .
         cargo test -- --list => no test
         cargo test --no-run => no test
         cargo llvm-cov report => no test
         cargo clippy --tests => quiet",
    );
    check(
        &[&members[..], &[("Cargo.toml", workspace)]].concat(),
        "cargo test => full . crates/a crates/b",
    );
}

#[test]
fn beside_benchmarks_a_filter_must_match_a_test() {
    let test = |name: &str| format!("package a\n\nfunc Test{name}(t *testing.T) {{}}\n");
    check(
        &[
            ("go.mod", "module a.example/m\n"),
            ("pkg/a_test.go", &test("Add")),
            (
                "pkg/b_test.go",
                &format!("//go:build slow\n{}", test("Slow")),
            ),
            ("pkg/c_test.go", "func TestMain(m *testing.M) {}\n"),
            ("tool/go.mod", ""),
            ("tool/a_test.go", &test("Tool")),
        ],
        "go test -run Add -bench . ./pkg => targeted pkg
         go test -run '^TestAdd$' -bench . ./... => targeted .
         gotestsum -- -run=Add -bench . ./... => targeted .
         go test -run Add -bench . => no test
         go test -run Add/none -bench . ./pkg => no test
         go test -run testing -bench . ./pkg => no test
         go test -run 'Slow|Main|Tool' -bench . ./... => no test
         cd $DIR && go test -run Add -bench . ./pkg => no test",
    );
}

#[test]
fn go() {
    check(
        &[
            ("go.mod", "module a.example/m\n"),
            ("pkg/a_test.go", ""),
            ("tool/go.mod", ""),
        ],
        "go test -race -count 1 ./... => full .
         go test a.example/m/... => full .
         go1.22.0 test ./... => full .
         go test => targeted .
         go test ./pkg => targeted pkg
         go test -C tool ./... => full tool
         go test -run=Add ./... => targeted .
         GOFLAGS=-short go test ./... => targeted .
         go test -c => no test
         go test -run '^$' -bench . => no test
         go test -run NONE -bench=Add ./... => no test
         gotestsum -- -run=NONE -bench . ./... => no test
         go test -run . -bench . ./... => targeted .
         go test -bench . ./... => full .
         gotestsum => full .
         gotestsum -- -run Add ./... => targeted .
         go vet ./... => quiet",
    );
}

#[test]
fn build_tools() {
    check(
        &[
            ("pom.xml", ""),
            (
                "core/pom.xml",
                "<parent><artifactId>top</artifactId></parent><artifactId>kernel</artifactId>",
            ),
            ("CMakeLists.txt", ""),
            (
                "build/CMakeCache.txt",
                "CMAKE_HOME_DIRECTORY:INTERNAL=/repo\n",
            ),
        ],
        "./mvnw -B clean verify => full ./**
         mvn test -pl :kernel -am => targeted core
         cd core && mvn test => targeted core/**
         mvn install -D skipTests => no test
         ./gradlew :core:test => targeted core
         ./gradlew build -x :core:test => targeted ./**
         mvn test -Dtest=Add => targeted ./**
         mvn package -DskipTests => no test
         mvn package -DskipTests=false => full ./**
         MAVEN_OPTS=-DskipTests mvn package => no test
         mvn test -Dmaven.test.failure.ignore => full ./** ?
         mvn clean compile => quiet
         ./gradlew build => full ./**
         ./gradlew :core:test --tests Add => targeted core
         ./gradlew build -x test => no test
         ./gradlew compileTestJava assembleAndroidTest => quiet
         ctest --test-dir build -j 4 => full ./**
         ctest -j -N => no test
         cmake --build build --parallel --target test => full ./**
         ctest -N => no test
         cmake --build build --target test => full ./**
         cmake --build build => quiet
         cd build && make test => full *:./**
         meson test -C build add => targeted ./**
         bazel test //... => full *:./**
         bazel test //core:all => targeted *:core",
    );
}

#[test]
fn other_languages() {
    check(
        &[
            ("package.json", "{}"),
            ("test/a.test.js", "require('node:test')"),
            ("Rakefile", "task default: :spec\n"),
            ("spec/a_spec.rb", ""),
            ("test/spec_b.rb", "require_relative 'helper'"),
            ("app/App.sln", ""),
            ("app/u/U.csproj", ""),
            (
                "t/T.csproj",
                r#"<ProjectReference Include="..\lib\L.csproj" />"#,
            ),
        ],
        "node --test => full ./**
         node --test 'test/**/*.test.js' => full test/**
         node test/a.test.js => full test/a.test.js
         node --check a.js => quiet
         npx -y jest@30 --watchAll=false => full ./**
         npx jest --watch => no test
         npx jest --watchAll --watchAll=false => full ./**
         npx jest --watchAll=false --watchAll => no test
         npx vitest --watch --no-watch => full ./**
         node node_modules/jest/bin/jest.js Button => targeted ./**
         pnpm vitest run => full ./**
         vitest list => no test
         yarn mocha -g add => targeted .
         npx playwright test --list => no test
         npx playwright install => quiet
         bun test => full ./**
         deno test --no-run => no test
         bundle exec rspec spec/a_spec.rb:12 => targeted spec/a_spec.rb
         ruby -Itest test/spec_b.rb => targeted test/spec_b.rb
         dotnet test app/u/U.csproj => targeted app/u
         dotnet test app/App.sln => full app/**
         bin/rspec => full .
         bundle exec rake => full .
         rake test TEST=a.rb => targeted .
         rails db:test:prepare => unknown
         rails generate test => unknown tests
         vendor/bin/phpunit --filter add => targeted .
         php artisan test => full .
         dotnet test => full ./**
         dotnet test --project t/T.csproj => full t lib
         dotnet test t/T.csproj => full t lib
         swift test list => no test
         mix test --failed => targeted ./**
         flutter test => full .
         zig build test => full .
         zig build => quiet
         bats test => full test/**
         robot => unknown tests",
    );
}

#[test]
fn variants_aliases_and_listed_steps() {
    let mix = "def project, do: [aliases: aliases()]\ndefp aliases do\n  [\n    # old: [\"test\"],\n    \
        precommit: [\"format --check-formatted\", \"test\"],\n    \"test.one\": \"test test/a_test.exs\",\n    \
        setup: [\"deps.get\"], shell: [\"cmd pytest\"], compile_all: [&build/1]\n  ]\nend";
    let ci = "CI.run do\n  step \"Style\", \"bin/rubocop\"\n  # step \"Old\", \"rspec\"\n  step \"Tests: Rails\", \"bin/rails\", \"test\"\nend";
    check(
        &[
            ("mix.exs", mix),
            ("test/a_test.exs", ""),
            ("config/ci.rb", ci),
            ("Gemfile", ""),
        ],
        "mix precommit => full ./**
        mix test.one => targeted test/a_test.exs
        mix setup => quiet
        mix old => unknown
        mix compile_all => unknown
        bin/ci => full .
        bin/ci --help => quiet
        ./gradlew testDemoDebug => full ./**
        ./gradlew.bat test => full ./**
        ./mvnw.cmd test => full ./**
        ./gradlew testClasses => quiet
        xcodebuild test -scheme App -destination 'platform=iOS Simulator' => full ./**
        xcodebuild -scheme App test -only-testing:AppTests/Cart => targeted ./**
        xcodebuild -scheme test build => unknown tests
        mill __.test => full ./**
        mill core.test => targeted ./**
        rtk pytest -q => full ./**
        rtk test cargo test => full . ?",
    );
}

#[test]
fn a_node_filter_that_matches_nothing_is_no_pass() {
    use sage_policy::{Outcome, UnknownReason};
    let (files, root) = (Tree::of(&[]), Path::new(ROOT));
    let outcome = |command, first: &str| {
        let line = read_line(command, root, &Context::new(&files, root), &|_, _| None).unwrap();
        let text = format!("{first}\nℹ tests 1\nℹ pass 1\nℹ fail 0\nℹ duration_ms 4.1");
        line.steps[0].test().unwrap().read(&text, false, 0).outcome
    };
    let filtered = "node --test --test-name-pattern=adds";
    let nothing = Outcome::Unknown(UnknownReason::NoTests);
    assert_eq!(outcome(filtered, "✔ test/a.test.js (4.1ms)"), nothing);
    assert_eq!(outcome(filtered, "ok 1 - test/a.test.js"), nothing);
    assert_eq!(outcome(filtered, "✔ adds (4.1ms)"), Outcome::Passed);
    // A file of bare assertions is a test.
    assert_eq!(
        outcome("node --test", "✔ test/a.test.js (4.1ms)"),
        Outcome::Passed
    );
}

#[test]
fn leaving_out_a_nested_project_keeps_a_run_full() {
    check(
        &[
            ("tests/test_a.py", ""),
            ("backend/pyproject.toml", ""),
            ("slow/test_b.py", ""),
        ],
        "pytest --ignore=backend => full .
        pytest --ignore backend -k a => targeted ./**
        pytest --ignore=backend --ignore=slow => targeted ./**",
    );
}

#[test]
fn runners_that_are_known_by_their_status() {
    check(
        &[],
        "lein with-profile +1.11 test => full .
        clojure -M:dev:test => full .
        clojure -M:test -n shop.cart-test => targeted .
        clojure -M:run => unknown
        Rscript -e 'testthat::test_local()' => full *:.
        Rscript -e 'devtools::test()' => unknown tests
        R CMD check . => full *:.
        julia --project -e 'using Pkg; Pkg.test()' => full *:.
        nimble test => full *:.
        terraform test -filter=a.tftest.hcl => targeted *:.",
    );
}
