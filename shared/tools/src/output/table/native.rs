//! Runners for Rust, Go, C and C++, Swift and Zig.

use sage_policy::Doubt;

use super::Sign::{
    Bail, Empty, End, Fatal, Next, Part, Ran, Red, Start, Test, Unbuilt, Verdict, WentOn,
};
use super::{INTERRUPTED, NEVER_STARTED, NO_TESTS, ROW, Row, Shape, Stream, Unit};
use crate::output::Format;

const RUST_BUILD_FAILED: &str =
    r"^error(?:\[E\d+\]: |: could not compile |: failed to run custom build command)";
const CARGO_USAGE: &str = r"^error: (?:unexpected argument|no such (?:sub)?command|could not find `Cargo\.toml`|package ID specification|no (?:test|bin|example|library) targets? |manifest path|Unrecognized option|invalid value|none of the selected packages|the package .* does not contain)";

#[rustfmt::skip]
const CARGO: Row = Row {
    format: Some(Format::Cargo),
    shape: Shape::Units,
    red_stream: Some(Stream::Stderr),
    rules: &[
        (Start, r"^running \d+ tests?$"),
        (Next, r"^ +(?:Running|Doc-tests) \S"),
        (Verdict, r"^test result: (?:ok|(?<red>FAILED))\. (?<list>\d+ passed; \d+ failed; \d+ ignored)"),
        (INTERRUPTED, r"^ *process didn't exit successfully: .*SIG(?:INT|TERM|KILL|PIPE)"),
        (Fatal, r"^ *process didn't exit successfully: .*\(signal"),
        (Unbuilt, RUST_BUILD_FAILED),
        (WentOn, r"^error: \d+ targets? failed"),
        (Red, r"^error: (?:doc)?test failed, to rerun"),
        (Red, r"^ +`(?:-p \S+ )?--(?:lib|doc|(?:test|bin|example|bench) \S+)`$"),
        (Red, r"^test .* \.\.\. FAILED$"),
        (NEVER_STARTED, CARGO_USAGE),
    ],
    telltales: &["error: test failed, to rerun pass `--lib`", "error: 1 target failed:"],
    stops_at_red_unit: true,
    names: &[r"(?m)^failures:\n(?<items>(?:    .+\n)+)\ntest result"],
    unit: Unit::After(r"(?m)^error: (?:doc)?test failed, to rerun pass `(.*)`$"),
    ..ROW
};

#[rustfmt::skip]
pub(super) static ROWS: &[Row] = &[
    Row { echoes: &[Format::CargoBinary], ..CARGO },
    Row { format: Some(Format::CargoBinary), telltales: &[], ..CARGO },
    Row {
        format: Some(Format::Nextest),
        stream: Stream::Stderr,
        rules: &[
            (Start, r"^ *Starting \d+ tests? across "),
            (Verdict, r"^ *Summary \[.*\] (?:\d+/(?<planned>\d+)|\d+) tests? run: (?<list>.*)$"),
            (Unbuilt, RUST_BUILD_FAILED),
            (Bail, r"^warning: \d+/\d+ tests? (?:was|were) not run"),
            (INTERRUPTED, r"^ *Cancell?ing due to (?:interrupt|signal)"),
            (Red, r"^error: test run failed$"),
            (Red, r"^ *FAIL \[ *[\d.]+s\] "),
            (NO_TESTS, r"^error: no tests to run$"),
            (NEVER_STARTED, CARGO_USAGE),
        ],
        statuses: &[(4, Doubt::NoTests)],
        names: &[r"(?m)^ *(?:TRY \d+ )?(?:FAIL|TIMEOUT|SIG[A-Z]+) \[ *[\d.]+s\] (?:\(.*?\) )?(\S+) (.+)$"],
        ..ROW
    },
    Row {
        format: Some(Format::Go),
        shape: Shape::Units,
        rules: &[
            (Test, r"^ *--- (?:(?<passed>PASS)|(?<failed>FAIL)|(?<skipped>SKIP)): "),
            (Verdict, r"^(?:ok|\?) +\t\S+\t.*\[(?<none>no test)(?: files|s to run)\]$"),
            // Without `-v` go counts no tests, so a green package counts as one.
            (Verdict, r"^(?<passed>ok) +\t\S+\t(?:\(cached\)|[\d.]+s)"),
            (Verdict, r"^\t\S+\t\t(?<none>coverage): "),
            // A package that exists is named by its import path.
            (NEVER_STARTED, r"^FAIL\t\./\S* \[setup failed\]$"),
            (Verdict, r"^(?<red>FAIL)\t\S+(?:\t[\d.]+s| \[\w+ failed\])"),
            (Red, r"^FAIL$"),
            (Fatal, r"^panic: .*(?:\[recovered|test timed out)"),
            (NO_TESTS, r"^no packages to test$"),
            (NEVER_STARTED, r"^(?:go: (?:cannot find main module|go\.mod file not found)|flag provided but not defined|no Go files in )"),
        ],
        telltales: &["FAIL"],
        names: &[r"(?m)^ *--- FAIL: (\S+)"],
        unit: Unit::After(r"(?m)^FAIL\t(\S+)"),
        ..ROW
    },
    Row {
        format: Some(Format::Gotestsum),
        rules: &[
            (Verdict, r"^DONE (?<list>\d+ tests?(?:, \d+ \w+)*) in [\dm.]+s$"),
            (Fatal, r"^=== Errors$"),
            (Fatal, r"^panic: .*(?:\[recovered|test timed out)"),
            (Red, r"^=== FAIL: "),
        ],
        echoes: &[Format::Go],
        names: &[r"(?m)^=== FAIL: (\S+) (\S+) \("],
        ..ROW
    },
    Row {
        format: Some(Format::Ctest),
        rules: &[
            (Start, r"^Test project \S"),
            (Verdict, r"^\d+% tests passed(?:, (?<failed>\d+) tests? failed)? out of (?<total>\d+)$"),
            (Test, r"^\s*\d+ - .* \((?<skipped>Skipped)\)$"),
            (End, r"^Total Test time \(real\) = "),
            (Red, r"^(?:The following tests FAILED:|Errors while running CTest)$"),
            (Red, r#"^Use "--rerun-failed --output-on-failure""#),
            (NO_TESTS, r"^No tests were found!!!$"),
            (NEVER_STARTED, r"^(?:No test configuration file found!|Failed to change working directory to|CMake Error: Unknown argument)"),
        ],
        lines_below: 2,
        names: &[r"(?m)^\t *\d+ - (.*) \((?:Failed|Timeout|SEGFAULT|Subprocess aborted|ILLEGAL|NUMERICAL)\)"],
        ..ROW
    },
    Row {
        format: Some(Format::Meson),
        rules: &[
            (Part, r"^Ok: +(?<passed>\d+)$"),
            (Part, r"^Expected Fail: +(?<passed>\d+)$"),
            (Verdict, r"^Fail: +(?<failed>\d+)$"),
            (Part, r"^Unexpected Pass: +(?<failed>\d+)$"),
            (Part, r"^Skipped: +(?<skipped>\d+)$"),
            (Part, r"^Timeout: +(?<failed>\d+)$"),
            (Fatal, r"^(?:Could not rebuild |ninja: build stopped: )"),
            (NO_TESTS, r"^No (?:suitable )?tests defined\.$"),
            (NO_TESTS, r"^ERROR: .* test name does not match any test"),
            (NEVER_STARTED, r"^ERROR: No such build data file"),
        ],
        lines_below: 2,
        telltales: &["Fail:              1", "Timeout:           1"],
        names: &[r"(?m)^ *\d+/\d+ (.*?) +(?:FAIL|ERROR|TIMEOUT|UNEXPECTEDPASS) +[\d.]+s"],
        ..ROW
    },
    Row {
        format: Some(Format::Bazel),
        sampled: false,
        rules: &[
            (Fatal, r"^Executed \d+ out of \d+ tests?: .*fails? to build"),
            (Verdict, r"^Executed \d+ out of \d+ tests?: (?<list>.*)\.$"),
            (Fatal, r"^All tests passed but there were other errors during the build"),
            (NO_TESTS, r"^ERROR: No test targets were found"),
            (NEVER_STARTED, r"^ERROR: (?:Skipping '.*': no such (?:target|package)|.* :: Unrecognized option)"),
            (Fatal, r"^(?:ERROR|FAILED): Build did NOT complete successfully"),
        ],
        statuses: &[(2, Doubt::NeverStarted), (4, Doubt::NoTests), (8, Doubt::Interrupted)],
        names: &[r"(?m)^(@*\S*//\S+) +(?:FAILED|TIMEOUT) in "],
        ..ROW
    },
    Row {
        format: Some(Format::Swift),
        sampled: false,
        rules: &[
            (Start, r"^Test Suite '.*' started at "),
            // XCTest repeats this for each suite, and last for them all.
            (Verdict, r"^\s*Executed (?<total>\d+) tests?, with (?:(?<skipped>\d+) tests? skipped and )?(?<failed>\d+) failures? "),
            // Swift Testing follows it, and reports 0 tests in a package that has only XCTest's.
            (Part, r"^\S+ +Test run with (?<total>[1-9]\d*) tests? (?:in \d+ suites? )?(?:passed|(?<red>failed)) after "),
            (Empty, r"^\S+ +Test run with 0 tests "),
            // With `--parallel`, XCTest prints no summary.
            (Ran, r"^\[\d+/\d+\] Testing \S"),
            (Fatal, r"^error: (?:fatalError|Exited with (?:unexpected )?signal)"),
            (NO_TESTS, r"^(?:error: no tests found|warning: No matching test cases were run)"),
        ],
        telltales: &["Test Suite 'All tests' started at", "\t Executed 2 tests, with 1 failure (0 unexpected)", "✘ Test run with 2 tests failed after"],
        names: &[r"(?m)^Test Case '(.*)' failed \("],
        ..ROW
    },
    Row {
        format: Some(Format::Zig),
        stream: Stream::Stderr,
        rules: &[
            (Verdict, r"^All (?<passed>\d+) tests passed\.$"),
            (Verdict, r"^(?<list>\d+ passed; \d+ skipped; \d+ failed)\.$"),
            (Verdict, r"^Build Summary: \d+/\d+ steps succeeded.*(?<red>[1-9]\d* failed)"),
            (Verdict, r"^Build Summary: \d+/\d+ steps succeeded; (?<passed>\d+)/\d+ tests passed"),
            (Verdict, r"^Build Summary: \d+/\d+ steps (?<none>succeeded)$"),
            (Fatal, r"^\d+ (?:tests leaked memory|errors were logged)\.$"),
            (Fatal, r"^\S+\.zig:\d+:\d+: error: "),
            (Red, r"^error: the following (?:test|build) command (?:failed|crashed|terminated)"),
        ],
        names: &[r"(?m)^\d+/\d+ (\S*test\..*?)\.\.\.(?:FAIL|.*\nFAIL) \("],
        ..ROW
    },
];
