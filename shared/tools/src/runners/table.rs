//! The test runners, one row each. Lists of options are as `args` describes them.

use crate::output::Format;
use sage_policy::Language;

use super::{Reading, builds, cargo, go, python};
use crate::Action;
use crate::args::{Syntax, getopt, whole};
use crate::names::listed;

/// What a runner's operands are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operands {
    /// Files and directories.
    Paths,
    /// Patterns or names of tests, which may also be paths.
    Filters,
    /// Goals or targets of a build tool.
    Goals,
}

/// What a runner covers when nothing is named.
#[derive(Clone, Copy)]
pub enum Reach {
    /// The project that it runs in.
    Project,
    /// That project and those beneath it.
    Tree,
    /// Whatever lies in and beneath the directory where it runs.
    Directory,
}

pub struct Runner {
    pub name: &'static str,
    /// The ways to start it, separated by commas.
    pub commands: &'static str,
    pub language: Option<Language>,
    pub formats: &'static [Format],
    pub syntax: Syntax,
    pub operands: Operands,
    pub reach: Reach,
    /// Options of which one must be given, and goals of which one must be named, if any are listed.
    pub needs: &'static str,
    pub goals: &'static str,
    /// Subcommands that change nothing: the `run` of `vitest run`.
    pub verbs: &'static str,
    /// Options and subcommands under which no test runs, beside `--help` and `--version`.
    pub dry: &'static str,
    /// Those under which it never ends.
    pub watch: &'static str,
    /// Options that leave tests out, and variables that do.
    pub narrowing: &'static str,
    pub narrowing_env: &'static str,
    /// Options under which failing tests still give status 0.
    pub forgiving: &'static str,
    pub coverage: &'static str,
    /// Options that change the directory.
    pub dir: &'static str,
    /// Variables that hold more options.
    pub env: &'static str,
    /// What the columns cannot say. It answers only if the command is no test run after all.
    pub refine: Option<fn(&mut Reading) -> Option<Action>>,
}

impl Runner {
    /// Whether `goal` runs tests, with or without a module in front: `:app:test`.
    pub fn is_goal(&self, goal: &str) -> bool {
        let name = goal.rsplit([':', '/']).next().unwrap_or(goal);
        listed(self.goals, name)
            && !listed(
                "compile* assemble* clean* lint* generate* process* spotless* ktlint*",
                name,
            )
    }
}

const fn row(
    name: &'static str,
    commands: &'static str,
    language: Option<Language>,
    formats: &'static [Format],
) -> Runner {
    Runner {
        name,
        commands,
        language,
        formats,
        syntax: getopt(""),
        operands: Operands::Paths,
        reach: Reach::Project,
        needs: "",
        goals: "",
        verbs: "",
        dry: "-h",
        watch: "",
        narrowing: "",
        narrowing_env: "",
        forgiving: "",
        coverage: "--coverage*",
        dir: "",
        env: "",
        refine: None,
    }
}

const C: Option<Language> = Some(Language::C);
const GO: Option<Language> = Some(Language::Go);
const JS: Option<Language> = Some(Language::JavaScript);
const JVM: Option<Language> = Some(Language::Jvm);
const PYTHON: Option<Language> = Some(Language::Python);
const RUBY: Option<Language> = Some(Language::Ruby);
const RUST: Option<Language> = Some(Language::Rust);
const ZIG: Option<Language> = Some(Language::Zig);

#[rustfmt::skip]
const PYTEST: Runner = Runner {
    syntax: getopt("-k -m -c -p -o -W -n -r --override-ini --config-file --rootdir --confcutdir --basetemp --tb --maxfail \
        --durations --deselect --ignore --ignore-glob --junitxml --junit-xml --color --capture --import-mode --timeout \
        --numprocesses --dist --cov --cov-report --cov-config --cov-fail-under --log-level --log-cli-level --log-file \
        --html --ds --reruns --splits --group --doctest-glob --doctest-report --durations-min --junit-prefix --log-*-format \
        --log-format --log-file-* --log-disable --pythonwarnings --report-chars --verbosity --reruns-delay --debug")
        .or_bare("--cov --debug"),
    reach: Reach::Directory,
    dry: "--collect-only --co --collectonly --setup-only --setup-plan --fixtures --fixtures-per-test --markers --cache-show -h -V",
    watch: "-f --looponfail",
    narrowing: "-k -m --lf --last-failed --deselect --ignore --ignore-glob --sw --stepwise --testmon --picked --group --pyargs \
        -o=testpaths=* -o=python_* -o=norecursedirs=* --override-ini=testpaths=* --override-ini=python_* \
        --override-ini=norecursedirs=* -p=no:unittest -p=no:python -p=no:doctest",
    coverage: "--cov*",
    env: "PYTEST_ADDOPTS",
    refine: Some(python::pytest),
    ..row("pytest", "pytest, py.test", PYTHON, &[Format::Pytest])
};

#[rustfmt::skip]
const CARGO: Runner = Runner {
    syntax: getopt("-p --package --exclude --manifest-path -F --features --target --target-dir --profile -P --cargo-profile \
        -j --jobs --test --bin --example --bench --color --message-format --config -Z -C -E --filterset --filter-expr \
        --partition --retries --test-threads --run-ignored --status-level --final-status-level --failure-output \
        --success-output --no-tests --output-path --output-dir --fail-under-* --ignore-filename-regex -o --out --engine \
        --timeout --test-runner --unreferenced --depth --skip"),
    dry: "--no-run -h report clean show-env",
    narrowing: "--lib --doc --test --bin --bins --example --examples --bench --benches -E --filterset --filter-expr --partition",
    forgiving: "--ignore-run-fail",
    coverage: "--fail-under*",
    dir: "-C",
    refine: Some(cargo::refine),
    ..row("cargo test", "cargo test, cargo t, cross test, cargo miri test, cargo hack test, cargo insta test, \
        cargo llvm-cov test, cargo llvm-cov, cargo tarpaulin", RUST, &[Format::Cargo])
};

#[rustfmt::skip]
const GO_TEST: Runner = Runner {
    syntax: whole("-C -run -skip -list -bench -benchtime -fuzz -fuzztime -count -cpu -parallel -p -timeout -tags -shuffle -vet \
        -coverprofile -covermode -coverpkg -cpuprofile -memprofile -ldflags -gcflags -mod -modfile -o -exec \
        -blockprofile -mutexprofile -trace -outputdir -asmflags -overlay -pgo -toolexec --run --count --tags --timeout \
        -f --format --junitfile --jsonfile --packages --max-fails"),
    dry: "-c -n -list -count=0 -run=^$ --count=0 --run=^$ -h",
    narrowing: "-run --run -test.run -skip -short -fuzz",
    coverage: "",
    dir: "-C",
    env: "GOFLAGS",
    refine: Some(go::refine),
    ..row("go test", "go test, richgo test", GO, &[Format::Go])
};

#[rustfmt::skip]
pub const RUNNERS: &[Runner] = &[
    PYTEST,
    Runner { syntax: getopt("-k -s --start-directory -p --pattern -t --top-level-directory --durations"),
        operands: Operands::Filters, narrowing: "-k", refine: Some(python::unittest),
        ..row("unittest", "unittest, nose2", PYTHON, &[Format::Unittest]) },
    Runner { syntax: getopt("-k -v --verbosity --settings --pythonpath --tag --exclude-tag -p --pattern --parallel --testrunner -t")
            .or_bare("--parallel"),
        operands: Operands::Filters, narrowing: "-k --tag --exclude-tag -p --pattern", refine: Some(python::django),
        ..row("Django", "manage.py test, django-admin test, django test", PYTHON, &[Format::Unittest, Format::Pytest]) },
    Runner { syntax: getopt("-k -m -i --include -x --exclude -py --python -n"), narrowing: "-k -m", coverage: "-c --cover", dry: "-h -s --show",
        ..row("hatch test", "hatch test, rye test", PYTHON, &[Format::Pytest]) },

    Runner { syntax: getopt("-r --require --import --loader --experimental-loader -C --conditions --env-file --test-reporter \
            --test-reporter-destination --test-name-pattern --test-skip-pattern --test-concurrency --test-timeout --test-shard"),
        needs: "--test", watch: "--watch", reach: Reach::Directory, dry: "-h -c --check",
        narrowing: "--test-name-pattern --test-skip-pattern --test-only --test-shard", coverage: "--experimental-test-coverage",
        env: "NODE_OPTIONS", ..row("node --test", "node, tsx", JS, &[Format::Node]) },
    Runner { syntax: getopt("-p --pattern -i --ignore -r --reporter -t --timeout -c --concurrency --lines --branches --functions --statements"),
        watch: "-w --watch", narrowing: "-p --pattern -o --only", ..row("borp", "borp", JS, &[Format::Node]) },
    Runner { syntax: getopt("-c --config -t --testNamePattern --testPathPattern --testPathPatterns --testPathIgnorePatterns -w --maxWorkers \
            --rootDir --env --testEnvironment --reporters --outputFile --shard --selectProjects --testTimeout --changedSince \
            --coverageDirectory --coverageReporters --collectCoverageFrom --seed --workerIdleMemoryLimit --cacheDirectory --coverageProvider \
            --coverageThreshold --coveragePathIgnorePatterns --modulePathIgnorePatterns --maxConcurrency --preset --testRunner \
            --testMatch --testRegex --ignoreProjects --testFailureExitCode"),
        operands: Operands::Filters, reach: Reach::Tree, dry: "--listTests --showConfig --clearCache --init -h -v", watch: "--watch --watchAll",
        narrowing: "-t --testNamePattern --testPath* -o --onlyChanged -f --onlyFailures --changedSince --lastCommit --findRelatedTests --shard --selectProjects \
            --ignoreProjects --testMatch --testRegex --filter --roots",
        forgiving: "--testFailureExitCode=0", dir: "--rootDir", ..row("Jest", "jest, react-scripts test, craco test", JS, &[Format::Jest]) },
    Runner { syntax: getopt("-c --config -r --root --dir -t --testNamePattern --project --reporter --outputFile --environment --pool --mode \
            --shard --exclude --testTimeout --maxWorkers --minWorkers --retry --bail --coverage.provider --coverage.reporter \
            --coverage.include --coverage.exclude --hookTimeout --teardownTimeout --maxConcurrency --configLoader --tagsFilter --changed")
            .or_bare("--changed"),
        operands: Operands::Filters, reach: Reach::Tree, verbs: "run related", dry: "list bench init typecheck --typecheck.only --clearCache -h -v",
        watch: "watch dev -w --watch --ui", narrowing: "-t --testNamePattern --project --shard --changed --exclude --dir --tagsFilter",
        dir: "-r --root", ..row("Vitest", "vitest", JS, &[Format::Vitest]) },
    Runner { syntax: getopt("-g --grep -f --fgrep -r --require -R --reporter -O --reporter-option* -t --timeout -s --slow -u --ui -j --jobs \
            --config --extension --file --ignore --exclude --retries -n --node-option"),
        dry: "--dry-run --list-* init -h -V", watch: "-w --watch", narrowing: "-g --grep -f --fgrep --ignore --exclude",
        forgiving: "--pass-on-failing-test-suite", ..row("Mocha", "mocha, _mocha, ts-mocha", JS, &[Format::Mocha]) },
    Runner { syntax: getopt("-m --match -c --concurrency -T --timeout --config --node-arguments"), watch: "-w --watch",
        dry: "reset-cache", narrowing: "-m --match", ..row("AVA", "ava", JS, &[Format::Ava]) },
    Runner { syntax: getopt("--config --require --helper --reporter --filter"), dry: "init examples enumerate help version -h -v",
        narrowing: "--filter", ..row("Jasmine", "jasmine", JS, &[Format::Jasmine]) },
    Runner { syntax: getopt("-r --require -i --ignore --ignore-pattern"), ..row("tape", "tape", JS, &[Format::Tape]) },
    Runner { syntax: getopt("-r --require -i --ignore -C --cwd"), dry: "-h -v", dir: "-C --cwd", ..row("uvu", "uvu", JS, &[Format::Uvu]) },
    Runner { syntax: getopt("-c --config -g --grep --grep-invert --project --reporter -j --workers --retries --timeout --shard --trace \
            --output --repeat-each --max-failures --browser"),
        operands: Operands::Filters, dry: "--list -h", watch: "--ui --debug",
        narrowing: "-g --grep --grep-invert --project --shard --last-failed --only-changed",
        ..row("Playwright", "playwright test", JS, &[Format::Playwright]) },
    Runner { syntax: getopt("-t --test-name-pattern --timeout --preload --rerun-each --reporter --reporter-outfile --cwd --filter -F"),
        operands: Operands::Filters, reach: Reach::Directory, watch: "--watch", narrowing: "-t --test-name-pattern --only", dir: "--cwd",
        refine: Some(builds::bun), ..row("bun test", "bun test", JS, &[Format::Bun]) },
    Runner { syntax: getopt("--filter -c --config --import-map --reporter --junit-path --seed"),
        reach: Reach::Directory, dry: "--no-run -h", watch: "--watch", narrowing: "--filter --ignore",
        ..row("deno test", "deno test", JS, &[Format::Deno]) },

    Runner { name: "nextest", commands: "cargo nextest run, cargo nextest r, cargo llvm-cov nextest", formats: &[Format::Nextest], ..CARGO },
    CARGO,
    GO_TEST,
    Runner { name: "gotestsum", commands: "gotestsum", formats: &[Format::Gotestsum], dry: "tool -list -c -h", watch: "--watch", ..GO_TEST },

    Runner { syntax: whole("-f --file -pl --projects -P --activate-profiles -s --settings -T --threads -rf --resume-from -l --log-file -t -D"),
        operands: Operands::Goals, goals: "test verify package install deploy integration-test",
        dry: "-DskipTests -Dmaven.test.skip -Dmaven.test.skip.exec -D=skipTests -h -v",
        narrowing: "-Dtest -Dit.test -Dgroups -DexcludedGroups -rf --resume-from",
        forgiving: "-Dmaven.test.failure.ignore -DtestFailureIgnore -fn --fail-never", env: "MAVEN_OPTS MAVEN_ARGS",
        refine: Some(builds::maven), ..row("Maven", "mvn, mvnw, mvnd", JVM, &[Format::Maven]) },
    Runner { syntax: getopt("-p --project-dir -x --exclude-task --tests -P -D -I --init-script -g --console --max-workers --warning-mode --task"),
        operands: Operands::Goals, goals: "test check build *Test *Tests",
        dry: "-x=test -x=:test -x=check --exclude-task=test -m --dry-run --test-dry-run help -h -v", watch: "-t --continuous",
        narrowing: "--tests -x=*:test --exclude-task=*:test", dir: "-p --project-dir", refine: Some(builds::gradle), ..row("Gradle", "gradle, gradlew", JVM, &[Format::Gradle]) },
    Runner { operands: Operands::Goals, goals: "test +test", reach: Reach::Tree, ..row("sbt", "sbt, sbtn", JVM, &[]) },

    Runner { syntax: whole("--test-dir -R --tests-regex -E --exclude-regex -L --label-regex -LE --label-exclude -I -C --build-config \
            -j --parallel --preset --timeout --repeat --output-junit -T").or_bare("-j --parallel"),
        operands: Operands::Goals, dry: "-N --show-only --print-labels --list-presets -h",
        narrowing: "-R --tests-regex -E --exclude-regex -L --label-regex -LE --label-exclude -I --rerun-failed",
        dir: "--test-dir", refine: Some(builds::out_of_tree), ..row("CTest", "ctest", C, &[Format::Ctest]) },
    Runner { syntax: whole("--build -t --target --config -j --parallel --preset").or_bare("-j --parallel"), operands: Operands::Goals,
        needs: "--target=test -t=test --target=check --target=RUN_TESTS", dir: "--build", refine: Some(builds::out_of_tree),
        ..row("cmake --build --target test", "cmake", C, &[Format::Ctest]) },
    Runner { syntax: getopt("-C --suite --no-suite -t --timeout-multiplier -j --num-processes --setup --repeat --wrapper --test-args"),
        operands: Operands::Filters, dry: "--list -h", narrowing: "--suite --no-suite", dir: "-C", refine: Some(builds::out_of_tree),
        ..row("Meson", "meson test", C, &[Format::Meson]) },
    Runner { syntax: getopt("-C -j -k -l -f -t -d"), operands: Operands::Goals, goals: "test check", dry: "-n -t -h", dir: "-C",
        refine: Some(builds::out_of_tree), ..row("ninja test", "ninja", C, &[Format::Ctest, Format::Meson]) },
    Runner { syntax: getopt("-c --config --test_output --test_filter --test_arg --test_env --test_tag_filters -j --jobs --output_base"),
        dry: "--nobuild --check_tests_up_to_date -h", narrowing: "--test_filter --test_*_filters", refine: Some(builds::bazel),
        ..row("Bazel", "bazel test, bazelisk test, bazel coverage, bazelisk coverage", None, &[Format::Bazel]) },

    Runner { syntax: getopt("-e --example -E --example-matches -t --tag -f --format -o --out -r --require -I -P --pattern --exclude-pattern \
            --order --seed -O --options"),
        dry: "--dry-run --init -h -v", narrowing: "-e --example -E --example-matches -t --tag -P --pattern --exclude-pattern --only-failures -n --next-failure",
        env: "SPEC_OPTS", ..row("RSpec", "rspec, parallel_rspec", RUBY, &[Format::Rspec]) },
    Runner { syntax: getopt("-n --name -e --environment --exclude -s --seed"), narrowing: "-n --name --exclude", narrowing_env: "TEST",
        env: "TESTOPTS", ..row("rails test", "rails test, rails t, rails test:all", RUBY, &[Format::Minitest]) },
    Runner { syntax: getopt("-f --rakefile -C --directory -r -I"), operands: Operands::Goals, dry: "-n --dry-run -T --tasks -D -P -W -h -V",
        narrowing_env: "TEST TESTOPTS SPEC N", dir: "-C --directory", refine: Some(builds::rake),
        ..row("rake test", "rake, rails", RUBY, &[Format::Minitest, Format::Rspec]) },
    Runner { syntax: getopt("-c --configuration --filter --group --exclude-group --testsuite --bootstrap -d --log-junit --coverage-clover \
            --coverage-html --coverage-xml --order-by -p --processes"),
        dry: "--list-* --generate-configuration --migrate-configuration --check-version --init -h",
        narrowing: "--filter --group --exclude-group --testsuite --dirty",
        ..row("PHPUnit", "phpunit, simple-phpunit, paratest, pest, artisan test", Some(Language::Php), &[Format::Phpunit]) },
    Runner { syntax: whole("-c --configuration -f --framework --filter -l --logger -v --verbosity -r --runtime --results-directory \
            -s --settings --collect -o --output -a --arch -e --environment --project --solution"),
        dry: "-t --list-tests -h", narrowing: "--filter --filter-*", coverage: "--collect", refine: Some(builds::dotnet),
        ..row("dotnet test", "dotnet test", Some(Language::DotNet), &[Format::Dotnet]) },
    Runner { syntax: whole("--filter --skip -c --configuration --package-path -Xswiftc -Xcc -Xlinker --scratch-path --sanitize -j"),
        operands: Operands::Goals, dry: "list -l --list-tests --show-codecov-path -h", narrowing: "--filter --skip", dir: "--package-path",
        ..row("swift test", "swift test", Some(Language::Swift), &[Format::Swift]) },
    Runner { syntax: getopt("--only --exclude --include --seed --max-cases --max-failures --timeout --partitions --slowest"),
        reach: Reach::Tree, dry: "--dry-run", watch: "--listen-on-stdin", narrowing: "--only --exclude --failed --stale --partitions", coverage: "--cover",
        ..row("mix test", "mix test, mix coveralls, mix coveralls.*", Some(Language::Elixir), &[Format::ExUnit]) },
    Runner { syntax: getopt("-n --name -N --plain-name -t --tags -x --exclude-tags -p --platform -r --reporter -j --concurrency --timeout \
            -P --preset -c --compiler -d --device-id --shard-index --total-shards"),
        narrowing: "-n --name -N --plain-name -t --tags -x --exclude-tags --shard-index",
        ..row("dart and flutter test", "dart test, dart run test, dart pub run test, flutter test", Some(Language::Dart), &[Format::Dart]) },
    Runner { syntax: whole("--summary --build-file --prefix -p"), operands: Operands::Goals, goals: "test tests test-*", dry: "-l --list-steps -h",
        watch: "--watch", narrowing: "-Dtest-filter", ..row("zig build test", "zig build", ZIG, &[Format::Zig]) },
    Runner { syntax: whole("--test-filter -O -target"), dry: "--test-no-exec -h", narrowing: "--test-filter",
        ..row("zig test", "zig test", ZIG, &[Format::Zig]) },
    Runner { syntax: getopt("-f --filter --filter-tags --filter-status -F --formatter -j --jobs -o --output --report-formatter"),
        dry: "-c --count -h -v", narrowing: "-f --filter*", ..row("Bats", "bats", Some(Language::Shell), &[Format::Bats]) },

    // Runners whose output is not read, so that only their exit status counts.
    Runner { syntax: getopt("-T --timeout --require -r --reporter -R --filter"), watch: "-w --watch",
        dry: "report list -h", narrowing: "--grep --filter",
        ..row("tap, QUnit", "tap, qunit", JS, &[]) },
    Runner { syntax: getopt("-s --spec -b --browser --browsers -c --config -e --env --include"), operands: Operands::Goals, narrowing: "-s --spec --include",
        watch: "--watch", ..row("Cypress, Karma, Angular", "cypress run, karma start, ng test", JS, &[]) },
    Runner { syntax: getopt("-I -j --jobs -e --exec --ext"), dry: "-D --dry -h", ..row("prove", "prove", None, &[]) },
    Runner { operands: Operands::Filters, reach: Reach::Tree, dry: "--dry-run --no-run-tests -h", watch: "-w --watch --file-watch",
        ..row("Cabal, Stack, Dune, Leiningen, rebar3, Gleam, Crystal, Busted",
            "cabal test, stack test, dune test, dune runtest, lein test, rebar3 eunit, rebar3 ct, gleam test, crystal spec, busted", None, &[]) },
];
