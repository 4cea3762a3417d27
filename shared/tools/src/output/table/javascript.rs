//! Runners for JavaScript and TypeScript.

use super::Sign::{Bail, End, Fatal, Listed, Part, Red, Sequel, Start, Success, Verdict};
use super::{INTERRUPTED, NEVER_STARTED, NO_TESTS, ROW, Row, Shape, Stream, Unit};
use crate::output::Format;

#[rustfmt::skip]
pub(super) static ROWS: &[Row] = &[
    Row {
        format: Some(Format::Node),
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
            (NEVER_STARTED, r"^Could not find '.*'$"),
            (NEVER_STARTED, r"^\S*node: bad option: "),
        ],
        lines_below: 1,
        echoes: &[Format::Bats],
        names: &[
            r"(?m)^ *not ok \d+ - ([^#\n]*)\n +---\n +duration_ms: .*\n(?: +type: 'test'\n)? +location: '(?:.*[/\\])?(?<file>.*?):\d+:\d+'",
            r"(?m)^test at (?:.*[/\\])?(.*?):\d+:\d+\n✖ (.*?)(?: \([\d.]+ms\))?$",
        ],
        ..ROW
    },
    Row {
        format: Some(Format::Jest),
        stream: Stream::Stderr,
        rules: &[
            (Verdict, r"^Test Suites: (?<files>(?<bail>\d+ failed, (?:\d+ passed, )?\d+ of )?.*\d+ total)$"),
            (Part, r"^Tests: +(?<list>.*\d+ total)$"),
            (Fatal, r"^ +● Test suite failed to run$"),
            (Fatal, r"^Jest: .*(?:threshold|Coverage data for)"),
            (Red, r"^ ?FAIL +\S.*\.\w+(?: \(.*\))?$"),
            (NO_TESTS, r"^No tests found(?:, exiting with code| related to files)"),
            (NEVER_STARTED, r"^● (?:Unrecognized CLI Parameter|Multiple configs found)"),
        ],
        lines_below: 3,
        telltales: &["FAIL src/a.js", "Tests:       1 failed, 1 total"],
        verdict_counts_files: true,
        names: &[r"(?m)^  ● (.+)\n\n    (?:[^c\n]|c[^o]|co[^n]|con[^s])"],
        unit: Unit::Before(r"(?m)^ ?FAIL +(.+?)(?: \([\d.]+ m?s.*\))?$"),
        ..ROW
    },
    Row {
        format: Some(Format::Vitest),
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
        ],
        lines_below: 3,
        telltales: &[" FAIL  src/a.js [ src/a.js ]", "      Tests  1 failed (1)"],
        verdict_counts_files: true,
        names: &[r"(?m)^ FAIL  (.+ > .+)$"],
        ..ROW
    },
    Row {
        format: Some(Format::Mocha),
        rules: &[
            (Verdict, r"^ *(?<passed>\d+) passing \(\d+\w+\)$"),
            (Part, r"^ *(?<skipped>\d+) pending$"),
            (Part, r"^ *(?<failed>\d+) failing$"),
            (Fatal, r"^ *Exception during run: "),
            (Bail, r#"^ +(?:\d+\) )?"(?:before|after) (?:all|each)" hook"#),
            (NO_TESTS, r"^Error: No test files found"),
        ],
        lines_below: 1,
        telltales: &["  1 failing"],
        names: &[r"(?m)^  \d+\) ((?:.*\n {6,})*?.*):\n+ {5,6}\S"],
        ..ROW
    },
    Row {
        format: Some(Format::Ava),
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
        telltales: &["  1 test failed", "  1 uncaught exception"],
        ..ROW
    },
    Row {
        format: Some(Format::Jasmine),
        rules: &[
            (Verdict, r"^(?<total>\d+) specs?, (?<failed>\d+) failures?(?:, (?<skipped>\d+) pending specs?)?$"),
            (Fatal, r"^Incomplete: fit\(\) or fdescribe\(\) was found"),
            (NO_TESTS, r"^Incomplete: No specs found"),
        ],
        lines_below: 2,
        ..ROW
    },
    Row {
        format: Some(Format::Tape),
        rules: &[
            // Two spaces tell these from node's.
            (Part, r"^# pass  (?<passed>\d+)$"),
            (Verdict, r"^# fail  (?<failed>\d+)$"),
            (Sequel, r"^# ok$"),
        ],
        lines_below: 3,
        echoes: &[Format::Node, Format::Bats],
        ..ROW
    },
    Row {
        format: Some(Format::Uvu),
        rules: &[
            (Verdict, r"^ *Total:     (?<planned>\d+)$"),
            (Part, r"^ *Passed:    (?<passed>\d+)(?<rest_failed>)$"),
            (Red, r#"^ *FAIL  .*".*"$"#),
        ],
        lines_below: 3,
        names: &[r#"(?m)^ +FAIL  (.*".*")$"#],
        unit: Unit::Before(r"(?m)^(\S+\.[cm]?[jt]sx?)$"),
        ..ROW
    },
    Row {
        format: Some(Format::Playwright),
        rules: &[
            (Start, r"^Running \d+ tests? using \d+ workers?"),
            (Verdict, r"^ *(?<failed>\d+) failed$"),
            (INTERRUPTED, r"^ *\d+ interrupted$"),
            (Verdict, r"^ *(?<passed>\d+) flaky$"),
            (Verdict, r"^ *(?<none>(?<skipped>\d+)) skipped$"),
            (Bail, r"^ *\d+ did not run$"),
            (Verdict, r"^ *(?<passed>\d+) passed \([\d.]+m?[smh]\)$"),
            (Listed, r"^ {0,4}(?:\[.*\] › )?\S+:\d+:\d+ › "),
            (Fatal, r"^ *\d+ errors? (?:was|were) not a part of any test"),
            (Fatal, r"^Timed out waiting \S+ for the "),
            (NO_TESTS, r"^Error: No tests found"),
        ],
        telltales: &["  1 failed"],
        names: &[r"(?m)^  \d+\) ((?:\[.*\] › )?\S+?):\d+:\d+ › (.*?)(?: ─*)?$"],
        ..ROW
    },
    Row {
        format: Some(Format::Bun),
        stream: Stream::Stderr,
        rules: &[
            (Part, r"^ *(?<passed>\d+) pass$"),
            (Part, r"^ *(?<skipped>\d+) skip$"),
            (Part, r"^ *(?<skipped>\d+) todo$"),
            (Verdict, r"^ *(?<failed>\d+) fail$"),
            (Fatal, r"^# Unhandled error between tests$"),
            (Fatal, r"^ \d+ errors?$"),
            (Red, r"^\(fail\) "),
            (Red, r"^Bailed out after \d+ failure"),
            (NO_TESTS, r"^(?:error: 0 test files matching|No tests found!|The following filters did not match|error: regex .* matched 0 tests)"),
        ],
        lines_below: 2,
        names: &[r"(?m)^\(fail\) (.*?)(?: \[[\d.]+m?s\])?$"],
        unit: Unit::Before(r"(?m)^(\S+\.[cm]?[jt]sx?):$"),
        ..ROW
    },
    Row {
        format: Some(Format::Deno),
        rules: &[
            (Verdict, r"^(?:ok|(?<red>FAILED)) \| (?<list>\d+ passed.*)$"),
            (Red, r"^error: Test failed"),
            (Fatal, r"^error: (?:Type checking failed|Module not found|The module's source code could not be parsed)"),
            (Fatal, r" \(uncaught error\)$"),
            (NO_TESTS, r"^error: No test modules found$"),
        ],
        lines_below: 1,
        names: &[r"(?m)^(.+) => (?<file>\S+?):\d+:\d+$"],
        ..ROW
    },
    Row {
        format: Some(Format::Turbo),
        shape: Shape::Wrapper,
        rules: &[
            (Verdict, r"^ *Tasks: +(?<passed>\d+) successful, (?<planned>\d+) total$"),
            (Red, r"^Failed: +\S+#"),
            (Red, r"ERROR +run failed"),
            (NEVER_STARTED, r"Could not find task `"),
        ],
        ..ROW
    },
    Row {
        format: Some(Format::Nx),
        shape: Shape::Wrapper,
        rules: &[
            (Success, r"^[ >]*NX +Successfully ran targets? "),
            (Red, r"^[ >]*NX +(?:Running targets? .* failed|Ran targets? )"),
            (Red, r"^ *Failed tasks:$"),
            (NO_TESTS, r"^[ >]*NX +No (?:tasks were run|projects with target)"),
            (NEVER_STARTED, r"^[ >]*NX +Cannot find (?:project|configuration for task)"),
        ],
        ..ROW
    },
];
