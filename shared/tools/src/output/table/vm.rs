//! Runners for the JVM, .NET, Elixir and Dart.

use sage_policy::Doubt;

use super::Sign::{Bail, Empty, End, Fatal, Modules, Ran, Red, Success, Verdict};
use super::{NEVER_STARTED, NO_TESTS, ROW, Row, Shape, Stream, Unit};
use crate::output::Format;

#[rustfmt::skip]
pub(super) static ROWS: &[Row] = &[
    Row {
        format: Some(Format::Maven),
        shape: Shape::Build,
        rules: &[
            (Verdict, r"^(?:\[\w+\] )?(?<list>Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+)(?:, Flakes: \d+)?$"),
            (Success, r"^\[INFO\] BUILD SUCCESS$"),
            (End, r"^\[INFO\] Finished at: "),
            (Modules, r"^\[INFO\] Reactor Summary"),
            (Empty, r"^\[INFO\] (?:No tests to run|Tests are skipped)\.$"),
            (NO_TESTS, r"^\[ERROR\] Failed to execute goal .*: No tests (?:were executed|matching pattern)"),
            (NEVER_STARTED, r"^\[ERROR\] (?:Unknown lifecycle phase|The goal you specified requires a project|Could not find the selected project)"),
            (NEVER_STARTED, r"^Unable to parse command line options"),
            (Fatal, r"^\[ERROR\] (?:COMPILATION ERROR|.*The forked VM terminated)"),
            (Red, r"^\[ERROR\] There are test failures\.$"),
            (Red, r"^Please refer to .* for the individual test results\.$"),
            (Red, r"^\[INFO\] BUILD FAILURE$"),
            (Red, r"^\[ERROR\] (?:Failed to execute goal|\[Help \d\]|Re-run Maven|After correcting|  mvn <)"),
        ],
        stops_at_red_unit: true,
        names: &[r"(?m)^\[ERROR\] (\S+?(?:\(.*\))?(?:\[.*\])?)(?: --| ) Time elapsed: .*<<< (?:FAILURE|ERROR)!$"],
        ..ROW
    },
    Row {
        format: Some(Format::Gradle),
        shape: Shape::Build,
        red_stream: Some(Stream::Stderr),
        rules: &[
            (Verdict, r"^(?<list>\d+ tests? completed, \d+ failed(?:, \d+ skipped)?)$"),
            (Success, r"^BUILD SUCCESSFUL(?: in |$)"),
            (Ran, r"^> Task \S*:\w*[tT]est(?: UP-TO-DATE| FROM-CACHE)?$"),
            (Empty, r"^> Task \S*:test (?:NO-SOURCE|SKIPPED)$"),
            (NO_TESTS, r"No tests found for given includes"),
            (NEVER_STARTED, r"^(?:Task '.*' not found in |Unknown command-line option|Cannot locate tasks that match)"),
            (Fatal, r"^> Compilation (?:failed|error)"),
            (Bail, r"^FAILURE: Build completed with \d+ failures"),
            (Red, r"^BUILD FAILED(?: in |$)"),
            (Red, r"^> Task \S+ FAILED$"),
        ],
        fails_on_no_match: true,
        stops_at_red_unit: true,
        names: &[r"(?m)^(\S.* > .*) FAILED$"],
        unit: Unit::Before(r"(?m)^> Task (\S+)"),
        ..ROW
    },
    Row {
        format: Some(Format::Dotnet),
        sampled: false,
        shape: Shape::LooseUnits,
        rules: &[
            (Verdict, r"^(?:Passed|Skipped|(?<red>Failed))! +- (?<list>Failed: +\d+, Passed: +\d+, Skipped: +\d+)"),
            (Verdict, r"^Test summary: total: \d+[,;] failed: (?<failed>\d+)[,;] succeeded: (?<passed>\d+)[,;] skipped: (?<skipped>\d+)"),
            // With `--verbosity normal`, and on Microsoft.Testing.Platform, each count has a line.
            (Verdict, r"^ +(?:Passed|succeeded): (?<passed>\d+)$"),
            (Verdict, r"^ +[Ff]ailed: (?<failed>[1-9]\d*)$"),
            (Empty, r"^Test run summary: Zero tests ran"),
            (Red, r"^Test run summary: (?:Failed!|Aborted)"),
            (Empty, r"^No test (?:is available|matches the given testcase filter)"),
            (NEVER_STARTED, r"^MSBUILD : error MSB10\d\d"),
            (Fatal, r": error [A-Z]+\d+: "),
            (Fatal, r"^(?:Test Run Aborted|The active test run was aborted)"),
            (Red, r"^(?:Test Run Failed\.|Build FAILED\.)$"),
        ],
        telltales: &["Failed!  - Failed:     1, Passed:     1", "Test Run Failed.", "A.cs(1,1): error CS1002: ; expected"],
        names: &[r"(?m)^  Failed (.*) \[.*s\]$"],
        ..ROW
    },
    Row {
        format: Some(Format::ExUnit),
        rules: &[
            (Fatal, r"^\d+ (?:doc)?tests?, .*\d+ invalid"),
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
        ..ROW
    },
    Row {
        format: Some(Format::Dart),
        sampled: false,
        rules: &[
            (Verdict, r"^[\d:]+ \+(?<passed>\d+)(?: ~(?<skipped>\d+))?(?: -(?<failed>\d+))?: (?:All (?:other )?tests (?:passed!|skipped\.)|(?<red>Some tests failed\.))$"),
            (Fatal, r"^[\d:]+ \+\d+.*: loading .* \[E\]$"),
            (Red, r"^[\d:]+ \+\d+.* \[E\]$"),
            (NO_TESTS, r"^No tests (?:ran\.|were found\.|match )"),
            (NEVER_STARTED, r"^Could not find (?:package `test`|an option named)"),
        ],
        statuses: &[(64, Doubt::NeverStarted), (79, Doubt::NoTests)],
        names: &[r"(?m)^[\d:]+ \+\d+(?: [~-]\d+)*: (.*) \[E\]$"],
        ..ROW
    },
];
