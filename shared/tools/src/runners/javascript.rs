//! Runners for JavaScript and TypeScript.

use super::others::BATS;
use super::row::*;
use crate::{Action, scripts};

#[rustfmt::skip]
pub static RUNNERS: &[Runner] = &[
    Runner { syntax: getopt("-r --require --import --loader --experimental-loader -C --conditions --env-file --test-reporter \
            --test-reporter-destination --test-name-pattern --test-skip-pattern --test-concurrency --test-timeout --test-shard"),
        needs: "--test", watch: "--watch", covers: Covers::Directory, dry: "-h -c --check",
        narrowing: "--test-name-pattern --test-skip-pattern --test-only --test-shard", coverage: "--experimental-test-coverage",
        env: "NODE_OPTIONS", refine: Some(node), ..row("node --test", "node, tsx", Some(JavaScript), &[&NODE]) },
    Runner { syntax: getopt("-p --pattern -i --ignore -r --reporter -t --timeout -c --concurrency --lines --branches --functions --statements"),
        watch: "-w --watch", narrowing: "-p --pattern -o --only", ..row("borp", "borp", Some(JavaScript), &[&NODE]) },
    Runner { syntax: getopt("-c --config -t --testNamePattern --testPathPattern --testPathPatterns --testPathIgnorePatterns -w --maxWorkers \
            --rootDir --env --testEnvironment --reporters --outputFile --shard --selectProjects --testTimeout --changedSince \
            --coverageDirectory --coverageReporters --collectCoverageFrom --seed --workerIdleMemoryLimit --cacheDirectory --coverageProvider \
            --coverageThreshold --coveragePathIgnorePatterns --modulePathIgnorePatterns --maxConcurrency --preset --testRunner \
            --testMatch --testRegex --ignoreProjects --testFailureExitCode"),
        operands: Operands::Filters, covers: Covers::Tree, dry: "--listTests --showConfig --clearCache --init -h -v", watch: "--watch --watchAll",
        narrowing: "-t --testNamePattern --testPath* -o --onlyChanged -f --onlyFailures --changedSince --lastCommit --findRelatedTests --shard --selectProjects \
            --ignoreProjects --testMatch --testRegex --filter --roots",
        forgiving: "--testFailureExitCode=0", dir: "--rootDir", fail_fast: "-b",
        ..row("Jest", "jest, react-scripts test, craco test", Some(JavaScript), &[&JEST]) },
    Runner { syntax: getopt("-c --config -r --root --dir -t --testNamePattern --project --reporter --outputFile --environment --pool --mode \
            --shard --exclude --testTimeout --maxWorkers --minWorkers --retry --bail --coverage.provider --coverage.reporter \
            --coverage.include --coverage.exclude --hookTimeout --teardownTimeout --maxConcurrency --configLoader --tagsFilter --changed")
            .or_bare("--changed"),
        operands: Operands::Filters, covers: Covers::Tree, verbs: "run related", dry: "list bench init typecheck --typecheck.only --clearCache -h -v",
        watch: "watch dev -w --watch --ui", narrowing: "-t --testNamePattern --project --shard --changed --exclude --dir --tagsFilter",
        dir: "-r --root", ..row("Vitest", "vitest", Some(JavaScript), &[&VITEST]) },
    Runner { syntax: getopt("-g --grep -f --fgrep -r --require -R --reporter -O --reporter-option* -t --timeout -s --slow -u --ui -j --jobs \
            --config --extension --file --ignore --exclude --retries -n --node-option"),
        dry: "--dry-run --list-* init -h -V", watch: "-w --watch", narrowing: "-g --grep -f --fgrep --ignore --exclude",
        forgiving: "--pass-on-failing-test-suite", fail_fast: "-b",
        ..row("Mocha", "mocha, _mocha, ts-mocha", Some(JavaScript), &[&MOCHA]) },
    Runner { syntax: getopt("-m --match -c --concurrency -T --timeout --config --node-arguments"), watch: "-w --watch",
        dry: "reset-cache", narrowing: "-m --match", ..row("AVA", "ava", Some(JavaScript), &[&AVA]) },
    Runner { syntax: getopt("--config --require --helper --reporter --filter"), dry: "init examples enumerate help version -h -v",
        narrowing: "--filter", ..row("Jasmine", "jasmine", Some(JavaScript), &[&JASMINE]) },
    Runner { syntax: getopt("-r --require -i --ignore --ignore-pattern"), ..row("tape", "tape", Some(JavaScript), &[&TAPE]) },
    Runner { syntax: getopt("-r --require -i --ignore -C --cwd"), dry: "-h -v", dir: "-C --cwd", fail_fast: "-b",
        ..row("uvu", "uvu", Some(JavaScript), &[&UVU]) },
    Runner { syntax: getopt("-c --config -g --grep --grep-invert --project --reporter -j --workers --retries --timeout --shard --trace \
            --output --repeat-each --max-failures --browser"),
        operands: Operands::Filters, dry: "--list -h", watch: "--ui --debug",
        narrowing: "-g --grep --grep-invert --project --shard --last-failed --only-changed",
        ..row("Playwright", "playwright test", Some(JavaScript), &[&PLAYWRIGHT]) },
    Runner { syntax: getopt("-t --test-name-pattern --timeout --preload --rerun-each --reporter --reporter-outfile --cwd --filter -F"),
        operands: Operands::Filters, covers: Covers::Directory, watch: "--watch", narrowing: "-t --test-name-pattern --only", dir: "--cwd",
        refine: Some(bun), ..row("bun test", "bun test", Some(JavaScript), &[&BUN]) },
    Runner { syntax: getopt("--filter -c --config --import-map --reporter --junit-path --seed"),
        covers: Covers::Directory, dry: "--no-run -h", watch: "--watch", narrowing: "--filter --ignore",
        ..row("deno test", "deno test", Some(JavaScript), &[&DENO]) },
    Runner { syntax: getopt("-T --timeout --require -r --reporter -R --filter"), watch: "-w --watch",
        dry: "report list -h", narrowing: "--grep --filter",
        ..row("tap, QUnit", "tap, qunit", Some(JavaScript), &[]) },
    Runner { syntax: getopt("-s --spec -b --browser --browsers -c --config -e --env --include"), operands: Operands::Goals, narrowing: "-s --spec --include",
        watch: "--watch", ..row("Cypress, Karma, Angular", "cypress run, karma start, ng test", Some(JavaScript), &[]) },
];

/// What rtk leaves of the output of Jest, Vitest and Playwright.
const CONDENSED: (LineKind, &str) = (Verdict, r"^PASS \((?<passed>\d+)\) FAIL \((?<failed>\d+)\)");

#[rustfmt::skip]
pub const NODE: Format = Format {
    name: "node",
    rules: &[
        (Part, r"^[#ℹ] tests (?<planned>\d+)$"),
        (Part, r"^[#ℹ] pass (?<passed>\d+)$"),
        (Verdict, r"^[#ℹ] fail (?<failed>\d+)$"),
        (Part, r"^[#ℹ] cancelled (?<failed>\d+)$"),
        (Part, r"^[#ℹ] skipped (?<skipped>\d+)$"),
        (Part, r"^[#ℹ] todo (?<skipped>\d+)$"),
        // The spec reporter lists failures after this; TAP does not.
        (End, r"^ℹ duration_ms "),
        (Red, r"^✖ failing tests:$"),
        (Fatal, r"^[#ℹ] Error: .* coverage does not meet threshold"),
        (Fatal, r"^(?:not ok \d+ -|✖) \S+\.[cm]?[jt]sx?(?: \([\d.]+ms\))?$"),
        (Fatal, r"^ +failureType: '(?:hookFailed|cancelledByParent)'$"),
        (Red, r"^ *not ok \d+ - [^#]*$"),
        (Red, r"^ +failureType: 'testTimeoutFailure'$"),
        // A file that ran no test is shown, and counted, as a test that passed.
        (Other, r"^(?:ok \d+ -|✔) \S+\.[cm]?[jt]sx?(?: \([\d.]+ms\))?$"),
        (PassedTest, r"^ *(?:ok \d+ -|✔) [^#]*$"),
        (NEVER_STARTED, r"^Could not find '.*'$"),
        (NEVER_STARTED, r"^\S*node: bad option: "),
    ],
    lines_below: 1,
    includes: &[&BATS],
    names: &[
        r"(?m)^ *not ok \d+ - ([^#\n]*)\n +---\n +duration_ms: .*\n(?: +type: 'test'\n)? +location: '(?:.*[/\\])?(?<file>.*?):\d+:\d+'",
        r"(?m)^test at (?:.*[/\\])?(.*?):\d+:\d+\n✖ (.*?)(?: \([\d.]+ms\))?$",
    ],
    ..FORMAT
};

/// Since Node 22, a filter that matches nothing leaves each file to count as a test.
#[rustfmt::skip]
const FILTERED_NODE: Format = Format { counts_files_as_tests: true, ..NODE };

#[rustfmt::skip]
pub const JEST: Format = Format {
    name: "jest",
    stream: Stream::Stderr,
    rules: &[
        (Verdict, r"^Test Suites: (?<files>(?<bail>\d+ failed, (?:\d+ passed, )?\d+ of )?.*\d+ total)$"),
        (Part, r"^Tests: +(?<list>.*\d+ total)$"),
        (Fatal, r"^ +● Test suite failed to run$"),
        (Fatal, r"^Jest: .*(?:threshold|Coverage data for)"),
        (Red, r"^ ?FAIL +\S.*\.\w+(?: \(.*\))?$"),
        (NO_TESTS, r"^No tests found(?:, exiting with code| related to files)"),
        (NEVER_STARTED, r"^● (?:Unrecognized CLI Parameter|Multiple configs found)"),
        CONDENSED,
    ],
    lines_below: 3,
    failure_lines: &["FAIL src/a.js", "Tests:       1 failed, 1 total"],
    verdict_counts_files: true,
    names: &[r"(?m)^  ● (.+)\n\n    (?:[^c\n]|c[^o]|co[^n]|con[^s])"],
    unit: Unit::Before(r"(?m)^ ?FAIL +(.+?)(?: \([\d.]+ m?s.*\))?$"),
    ..FORMAT
};

#[rustfmt::skip]
const VITEST: Format = Format {
    name: "vitest",
    red_stream: Some(Stream::Stderr),
    rules: &[
        (Start, r"^ ?RUN +v\d+\.\d+"),
        (Verdict, r"^ *Test Files  (?<files>\d.*)$"),
        (Part, r"^ *Tests  (?<list>\d+ [a-z].*|no tests)$"),
        (Fatal, r"^ *Errors  \d+ errors?$"),
        (Fatal, r"^⎯+ (?:Failed Suites|Unhandled Errors|Startup Error)"),
        (Red, r"^ FAIL  \S"),
        (NO_TESTS, r"^No test files found"),
        (NEVER_STARTED, r"^CACError: "),
        CONDENSED,
    ],
    lines_below: 3,
    failure_lines: &[" FAIL  src/a.js [ src/a.js ]", "      Tests  1 failed (1)"],
    verdict_counts_files: true,
    names: &[r"(?m)^ FAIL  (.+ > .+)$"],
    ..FORMAT
};

#[rustfmt::skip]
const MOCHA: Format = Format {
    name: "mocha",
    rules: &[
        (Verdict, r"^ *(?<passed>\d+) passing \(\d+\w+\)$"),
        (Part, r"^ *(?<skipped>\d+) pending$"),
        (Part, r"^ *(?<failed>\d+) failing$"),
        (Fatal, r"^ *Exception during run: "),
        (Bail, r#"^ +(?:\d+\) )?"(?:before|after) (?:all|each)" hook"#),
        (NO_TESTS, r"^Error: No test files found"),
    ],
    lines_below: 1,
    failure_lines: &["  1 failing"],
    names: &[r"(?m)^  \d+\) ((?:.*\n {6,})*?.*):\n+ {5,6}\S"],
    ..FORMAT
};

#[rustfmt::skip]
const AVA: Format = Format {
    name: "ava",
    rules: &[
        (Fatal, r"^ *\d+ hooks? failed$"),
        (Verdict, r"^ *(?<failed>\d+) tests? failed$"),
        (Verdict, r"^ *(?<passed>\d+) tests? passed$"),
        (Part, r"^ *(?<none>(?<skipped>\d+)) tests? skipped$"),
        (Fatal, r"^ *\d+ (?:unhandled rejection|uncaught exception)s?$"),
        (Fatal, r"^ *\d+ tests? remained pending after a timeout$"),
        (Fatal, r"^ *✘ (?:No tests found in |Timed out |\S+ exited (?:with|due to) )"),
        (NO_TESTS, r"^ *✘ (?:Couldn’t find any |Based on your configuration)"),
    ],
    failure_lines: &["  1 test failed", "  1 uncaught exception"],
    ..FORMAT
};

#[rustfmt::skip]
const JASMINE: Format = Format {
    name: "jasmine",
    rules: &[
        (Verdict, r"^(?<total>\d+) specs?, (?<failed>\d+) failures?(?:, (?<skipped>\d+) pending specs?)?$"),
        (Fatal, r"^Incomplete: fit\(\) or fdescribe\(\) was found"),
        (NO_TESTS, r"^Incomplete: No specs found"),
    ],
    lines_below: 2,
    ..FORMAT
};

#[rustfmt::skip]
const TAPE: Format = Format {
    name: "tape",
    rules: &[
        // Two spaces tell these from node's.
        (Part, r"^# pass  (?<passed>\d+)$"),
        (Verdict, r"^# fail  (?<failed>\d+)$"),
        (ShortVerdict, r"^# ok$"),
    ],
    lines_below: 3,
    includes: &[&NODE, &BATS],
    ..FORMAT
};

#[rustfmt::skip]
const UVU: Format = Format {
    name: "uvu",
    rules: &[
        (Verdict, r"^ *Total:     (?<planned>\d+)$"),
        (Part, r"^ *Passed:    (?<passed>\d+)(?<rest_failed>)$"),
        (Red, r#"^ *FAIL  .*".*"$"#),
    ],
    lines_below: 3,
    names: &[r#"(?m)^ +FAIL  (.*".*")$"#],
    unit: Unit::Before(r"(?m)^(\S+\.[cm]?[jt]sx?)$"),
    ..FORMAT
};

#[rustfmt::skip]
const PLAYWRIGHT: Format = Format {
    name: "playwright",
    rules: &[
        (Start, r"^Running \d+ tests? using \d+ workers?"),
        (Verdict, r"^ *(?<failed>\d+) failed$"),
        (INTERRUPTED, r"^ *\d+ interrupted$"),
        (Verdict, r"^ *(?<passed>\d+) flaky$"),
        (Verdict, r"^ *(?<none>(?<skipped>\d+)) skipped$"),
        (Bail, r"^ *\d+ did not run$"),
        (Verdict, r"^ *(?<passed>\d+) passed \([\d.]+m?[smh]\)$"),
        (Listed, r"^ {0,4}(?:\[[^\]]*\] › )?\S+:\d+:\d+ › "),
        (Fatal, r"^ *\d+ errors? (?:was|were) not a part of any test"),
        (Fatal, r"^Timed out waiting \S+ for the "),
        (NO_TESTS, r"^Error: No tests found"),
        CONDENSED,
    ],
    failure_lines: &["  1 failed"],
    names: &[r"(?m)^  \d+\) ((?:\[.*\] › )?\S+?):\d+:\d+ › (.*?)(?: ─*)?$"],
    ..FORMAT
};

#[rustfmt::skip]
const BUN: Format = Format {
    name: "bun",
    stream: Stream::Stderr,
    rules: &[
        (Part, r"^ *(?<passed>\d+) pass$"),
        (Part, r"^ *(?<skipped>\d+) skip$"),
        (Part, r"^ *(?<skipped>\d+) todo$"),
        (Verdict, r"^ *(?<failed>\d+) fail$"),
        (Ran, r"^ *(?:\d+ snapshots?, )?[1-9]\d* expect\(\) calls$"),
        (Fatal, r"^# Unhandled error between tests$"),
        (Fatal, r"^ \d+ errors?$"),
        (Red, r"^\(fail\) "),
        (Red, r"^Bailed out after \d+ failure"),
        (NO_TESTS, r"^(?:error: 0 test files matching|No tests found!|The following filters did not match|error: regex .* matched 0 tests)"),
    ],
    lines_below: 2,
    names: &[r"(?m)^\(fail\) (.*?)(?: \[[\d.]+m?s\])?$"],
    unit: Unit::Before(r"(?m)^(\S+\.[cm]?[jt]sx?):$"),
    ..FORMAT
};

#[rustfmt::skip]
const DENO: Format = Format {
    name: "deno",
    rules: &[
        (Verdict, r"^(?:ok|(?<red>FAILED)) \| (?<list>\d+ passed.*)$"),
        (Red, r"^error: Test failed"),
        (Fatal, r"^error: (?:Type checking failed|Module not found|The module's source code could not be parsed)"),
        (Fatal, r" \(uncaught error\)$"),
        (NO_TESTS, r"^error: No test modules found$"),
    ],
    lines_below: 1,
    names: &[r"(?m)^(.+) => (?<file>\S+?):\d+:\d+$"],
    ..FORMAT
};

/// `bun --filter x test` runs each package's script, and not Bun's own runner.
fn bun(run: &mut RunnerCall) -> Option<Action> {
    let filtered = run.args.has("--filter -F");
    filtered.then(|| scripts::classify(&run.call, run.context))?
}

fn node(run: &mut RunnerCall) -> Option<Action> {
    if run
        .args
        .has("--test-name-pattern --test-skip-pattern --test-only")
    {
        run.formats = &[&FILTERED_NODE];
    }
    None
}
