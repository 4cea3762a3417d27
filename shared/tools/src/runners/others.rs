//! Runners for the ecosystems that have one or two each.

use super::row::*;
use crate::Action;
use crate::names::listed;
use crate::paths::{file_name, glob, join, upwards};
use crate::text::before;

#[rustfmt::skip]
pub static RUNNERS: &[Runner] = &[
    Runner { syntax: getopt("-c --configuration --filter --group --exclude-group --testsuite --bootstrap -d --log-junit --coverage-clover \
            --coverage-html --coverage-xml --order-by -p --processes"),
        dry: "--list-* --generate-configuration --migrate-configuration --check-version --init -h",
        narrowing: "--filter --group --exclude-group --testsuite --dirty",
        fail_fast: "--stop-on-*",
        ..row("PHPUnit", "phpunit, simple-phpunit, paratest, pest, artisan test", Some(Php), &[&PHPUNIT]) },
    Runner { syntax: whole("-c --configuration -f --framework --filter -l --logger -v --verbosity -r --runtime --results-directory \
            -s --settings --collect -o --output -a --arch -e --environment --project --solution"),
        dry: "-t --list-tests -h", narrowing: "--filter --filter-*", coverage: "--collect", refine: Some(dotnet),
        ..row("dotnet test", "dotnet test", Some(DotNet), &[&DOTNET]) },
    Runner { syntax: getopt("--only --exclude --include --seed --max-cases --max-failures --timeout --partitions --slowest"),
        covers: Covers::Tree, dry: "--dry-run", watch: "--listen-on-stdin", narrowing: "--only --exclude --failed --stale --partitions", coverage: "--cover",
        detect: &[Detection { bootstrap: Some("mix deps.get"), ..by_file("Elixir", "mix.exs", "mix test") }],
        ..row("mix test", "mix test, mix coveralls, mix coveralls.*", Some(Elixir), &[&EXUNIT]) },
    Runner { syntax: getopt("-n --name -N --plain-name -t --tags -x --exclude-tags -p --platform -r --reporter -j --concurrency --timeout \
            -P --preset -c --compiler -d --device-id --shard-index --total-shards"),
        narrowing: "-n --name -N --plain-name -t --tags -x --exclude-tags --shard-index",
        detect: &[Detection { mentions: "sdk: flutter", ..by_file("Flutter", "pubspec.yaml", "flutter test") },
            by_file("Dart", "pubspec.yaml", "dart test")],
        ..row("dart and flutter test", "dart test, dart run test, dart pub run test, flutter test", Some(Dart), &[&DART]) },
    Runner { syntax: getopt("-f --filter --filter-tags --filter-status -F --formatter -j --jobs -o --output --report-formatter"),
        dry: "-c --count -h -v", narrowing: "-f --filter*", fail_fast: "--abort", refine: Some(bats),
        ..row("Bats", "bats", Some(Shell), &[&BATS]) },
    // PowerShell's reader gives its options in lower case.
    Runner { syntax: whole("-path -script -output -show -tag* -excludetag* -excludepath -fullname* -testname -configuration -container \
            -outputfile -outputformat -codecoverage -erroraction"),
        covers: Covers::Directory, dry: "-?", coverage: "-codecoverage", refine: Some(pester),
        narrowing: "-tag* -excludetag* -excludepath -fullname* -testname -configuration -container",
        ..row("Pester", "invoke-pester", Some(Shell), &[&PESTER]) },
    Runner { syntax: getopt("-I -j --jobs -e --exec --ext"), dry: "-D --dry -h", ..row("prove", "prove", None, &[]) },
    Runner { syntax: getopt("-f --file -v --values -o --output-file -t --output-type --chart-tests-path"), narrowing: "-f --file",
        fail_fast: "-q", detect: &[by_file("Helm", "Chart.yaml", "helm unittest .")],
        ..row("helm unittest", "helm unittest", None, &[&HELM]) },
    Runner { syntax: getopt("-e"), needs: "-e=testthat::test_local()",
        detect: &[Detection { mentions: "testthat", ..by_file("R", "DESCRIPTION", "Rscript -e 'testthat::test_local()'") }],
        ..row("testthat", "Rscript, R", None, &[]) },
    Runner { operands: Operands::Goals, dry: "--no-tests", ..row("R CMD check", "R CMD check", None, &[]) },
    Runner { syntax: getopt("-e --eval -t --threads"), needs: "-e=*Pkg.test(* --eval=*Pkg.test(*", narrowing: "-e=*test_args*",
        detect: &[by_file("Julia", "Project.toml", "julia --project -e 'using Pkg; Pkg.test()'")], ..row("Julia", "julia", None, &[]) },
    Runner { operands: Operands::Filters, detect: &[by_file("Nim", "*.nimble", "nimble test")], ..row("Nimble", "nimble test", None, &[]) },
    Runner { syntax: whole("-filter -chdir -var -var-file -test-directory"), narrowing: "-filter", dir: "-chdir", dry: "-help",
        ..row("Terraform", "terraform test, tofu test", None, &[]) },
    Runner { operands: Operands::Filters, covers: Covers::Tree, verbs: "all", dry: "--dry-run --no-run-tests -h", watch: "-w --watch --file-watch",
        detect: &[by_file("Stack", "stack.yaml", "stack test"), by_file("Cabal", "*.cabal", "cabal test all"),
            by_file("Dune", "dune-project", "dune test"), by_file("rebar3", "rebar.config", "rebar3 eunit"),
            by_file("Gleam", "gleam.toml", "gleam test"), by_file("Crystal", "shard.yml", "crystal spec"),
            by_file("Busted", ".busted", "busted"), by_file("Busted", "*.rockspec", "busted")],
        ..row("Cabal, Stack, Dune, rebar3, Gleam, Crystal, Busted",
            "cabal test, stack test, dune test, dune runtest, rebar3 eunit, rebar3 ct, gleam test, crystal spec, busted", None, &[]) },
];

#[rustfmt::skip]
const PHPUNIT: Format = Format {
    name: "phpunit",
    rules: &[
        (Verdict, r"^OK \((?<total>\d+) tests?, \d+ assertions?\)$"),
        (Verdict, r"^(?<list>Tests: \d+, Assertions: \d+.*)\.$"),
        // Pest's, and the JSON that Laravel PAO prints for an agent.
        (Verdict, r"^ *Tests: +(?<list>\d+ [a-z][^(]*)\(\d+ assertions?\)$"),
        (Verdict, r#"^\{(?:"tool":"\w+",)?"result":"(?:passed|(?<red>\w+))","tests":\d+,"passed":(?<passed>\d+)"#),
        (Red, r"^(?:FAILURES|ERRORS)!$"),
        (Fatal, r"^PHP (?:Fatal|Parse) error: "),
        (NO_TESTS, r"^No tests executed!$"),
        (NEVER_STARTED, r#"^(?:Cannot open file|Unknown option|Test file) ""#),
    ],
    names: &[r"(?m)^\d+\) ([\w\\]+::\w+(?: with data set (?:#\d+|\x22.*?\x22))?)"],
    ..FORMAT
};

#[rustfmt::skip]
const DOTNET: Format = Format {
    name: "dotnet",
    sampled: false,
    shape: Shape::LooseUnits,
    rules: &[
        (Verdict, r"^(?:Passed|Skipped|(?<red>Failed))! +- (?<list>Failed: +\d+, Passed: +\d+, Skipped: +\d+)"),
        (Verdict, r"^Test summary: total: \d+[,;] failed: (?<failed>\d+)[,;] succeeded: (?<passed>\d+)[,;] skipped: (?<skipped>\d+)"),
        // With `--verbosity normal`, and on Microsoft.Testing.Platform, each count has a line.
        (Verdict, r"^(?: {5}Passed| +succeeded): (?<passed>\d+)$"),
        (Verdict, r"^(?: {5}Failed| +failed): (?<failed>[1-9]\d*)$"),
        (Empty, r"^Test run summary: Zero tests ran"),
        (Red, r"^Test run summary: (?:Failed!|Aborted)"),
        (Empty, r"^No test (?:is available|matches the given testcase filter)"),
        (NEVER_STARTED, r"^MSBUILD : error MSB10\d\d"),
        (Fatal, r": error [A-Z]+\d+: "),
        (Fatal, r"^(?:Test Run Aborted|The active test run was aborted)"),
        (Red, r"^(?:Test Run Failed\.|Build FAILED\.)$"),
    ],
    failure_lines: &["Failed!  - Failed:     1, Passed:     1", "Test Run Failed.", "A.cs(1,1): error CS1002: ; expected"],
    names: &[r"(?m)^  Failed (.*) \[.*s\]$"],
    ..FORMAT
};

#[rustfmt::skip]
const EXUNIT: Format = Format {
    name: "exunit",
    rules: &[
        (Fatal, r"^\d+ (?:doc)?tests?, .*\d+ invalid"),
        // Since Elixir 1.20.
        (Fatal, r"^Result: .*\d+ invalid"),
        (Verdict, r"^Result: (?<passed>\d+)/(?<planned>\d+) passed(?<rest_failed>)"),
        (Verdict, r"^Result: (?<list>\d+ (?:passed|tests?).*)$"),
        (Verdict, r"^(?<list>(?:\d+ (?:doctests?|propert(?:y|ies)|tests?), )*\d+ failures?(?:, \d+ (?:excluded|skipped))*)(?: \(\d+ excluded\))?$"),
        (Fatal, r"^== Compilation error in file "),
        (Fatal, r"^Coverage test failed, threshold not met"),
        (Bail, r"^--max-failures reached"),
        (NO_TESTS, r"^There are no tests to run$"),
        (NEVER_STARTED, r#"Paths given to "mix test" did not match"#),
        (NEVER_STARTED, r"^\*\* \(Mix\) Could not (?:find a Mix\.Project|invoke task)"),
    ],
    lines_below: 2,
    names: &[r"(?m)^ +\d+\) ((?:test|doctest|property) .*) \((?<file>[\w.]+)\)$"],
    ..FORMAT
};

#[rustfmt::skip]
const DART: Format = Format {
    name: "dart",
    sampled: false,
    rules: &[
        (Verdict, r"^[\d:]+ \+(?<passed>\d+)(?: ~(?<skipped>\d+))?(?: -(?<failed>\d+))?: (?:All (?:other )?tests (?:passed!|skipped\.)|(?<red>Some tests failed\.))$"),
        (Fatal, r"^[\d:]+ \+\d+.*: loading .* \[E\]$"),
        (Red, r"^[\d:]+ \+\d+.* \[E\]$"),
        (NO_TESTS, r"^No tests (?:ran\.|were found\.|match )"),
        (NEVER_STARTED, r"^Could not find (?:package `test`|an option named)"),
    ],
    statuses: &[(64, UnknownReason::NeverStarted), (79, UnknownReason::NoTests)],
    names: &[r"(?m)^[\d:]+ \+\d+(?: [~-]\d+)*: (.*) \[E\]$"],
    ..FORMAT
};

#[rustfmt::skip]
const HELM: Format = Format {
    name: "helm",
    sampled: false,
    rules: &[
        // A suite that does not load fails its chart, and counts no test.
        (Verdict, r"^Charts: +(?<files>\d.* total)$"),
        (ShortVerdict, r"^Tests: +(?<list>\d.* total)$"),
    ],
    lines_below: 3,
    includes: &[&super::javascript::JEST],
    ..FORMAT
};

#[rustfmt::skip]
pub const BATS: Format = Format {
    name: "bats",
    rules: &[
        (Verdict, r"^1\.\.(?<planned>\d+)$"),
        (Test, r"^(?:not )?ok \d+ .*# (?<skipped>skip|SKIP|TODO)"),
        (Test, r"^(?<passed>ok) \d+\b"),
        (Fatal, r"^not ok \d+ (?:setup_file|setup_suite|teardown_file|teardown_suite|bats-gather-tests)"),
        (Test, r"^(?<failed>not ok) \d+\b"),
        (NEVER_STARTED, r"^(?:Error: Bad command line option|bats: .* does not exist$)"),
    ],
    names: &[r"(?m)^not ok \d+ (.*?)(?: in \d+ms)?\n(?:#.*\n)*?# .*in test file (?<file>[^,]+),"],
    ..FORMAT
};

#[rustfmt::skip]
const PESTER: Format = Format {
    name: "pester",
    sampled: false,
    rules: &[
        (Verdict, r"^(?:Tests )?Passed: (?<passed>\d+),? Failed: (?<failed>\d+),? Skipped: (?<skipped>\d+)"),
        (Fatal, r"^(?:Container|BeforeAll \\ AfterAll) failed: \d"),
        (NO_TESTS, r"No test files were found"),
    ],
    failure_lines: &["Container failed: 1", r"BeforeAll \ AfterAll failed: 1"],
    names: &[r"(?m)^ *\[-\] (.*?) [\d.]+m?s(?: \(.*\))?$"],
    ..FORMAT
};

/// Pester is a function, which succeeds whatever its tests did unless it is told to exit.
fn pester(run: &mut RunnerCall) -> Option<Action> {
    let named: Vec<_> = run.args.values("-path -script").cloned().collect();
    run.args.operands.extend(named);
    run.status_is_true = run.args.has("-ci -enableexit");
    None
}

/// A test project exercises the projects that it refers to, which lie elsewhere in its solution.
fn dotnet(run: &mut RunnerCall) -> Option<Action> {
    run.args.rest.clear();
    let named = run.args.value("--project --solution").cloned();
    run.args.operands.extend(named);
    run.args
        .operands
        .retain(|word| !listed("/p:* /property:*", &word.text));
    let here = run.call.dir.clone()?;
    if run.args.operands.is_empty() {
        run.places = Some(vec![run.place(here, true)]);
        return None;
    }
    let mut places = run.named_places();
    for word in &run.args.operands {
        let path = run.call.path(word)?;
        let file = match run.context.files.is_dir(&path) {
            true => glob(&path.join("*.??proj"), run.context).pop(),
            false => Some(path),
        };
        let Some(file) = file else { continue };
        let is_in_solution = upwards(&file, run.context)
            .any(|dir| !glob(&dir.join("*.sln*"), run.context).is_empty());
        run.targeted |= is_in_solution && file_name(&file).ends_with("proj");
        let text = run.context.files.read(&file).unwrap_or_default();
        for reference in text.split("<ProjectReference Include=\"").skip(1) {
            let relative = before(reference, &['"']).replace('\\', "/");
            places.push(run.place(join(&file, &format!("../{relative}/..")), false));
        }
    }
    run.places = Some(places);
    None
}

/// Bats tests any program from outside, unless its files plainly test shell scripts alone.
fn bats(run: &mut RunnerCall) -> Option<Action> {
    const TOOLCHAINS: &[&str] = &[
        "cargo ", "target/", "go run", "go build", "python", "node ", "build/",
    ];
    let (mut places, context) = (run.named_places(), run.context);
    let files = places.iter().flat_map(|it| {
        [
            glob(&it.path.join("**/*.bats"), context),
            vec![it.path.clone()],
        ]
        .concat()
    });
    let text: String = files
        .take(32)
        .filter_map(|file| context.files.read(&file))
        .collect();
    let tests_scripts =
        text.is_empty() || text.contains(".sh") && !TOOLCHAINS.iter().any(|it| text.contains(it));
    if !tests_scripts {
        places.iter_mut().for_each(|place| place.language = None);
    }
    run.places = Some(places);
    None
}
