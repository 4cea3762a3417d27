//! Runners for Python, Ruby, PHP and the shell.

use sage_policy::Doubt;

use super::Sign::{Bail, End, Fatal, Part, Red, Sequel, Start, Success, Test, Verdict};
use super::{INTERRUPTED, NEVER_STARTED, NO_TESTS, ROW, Row, Shape, Stream};
use crate::output::Format;

#[rustfmt::skip]
pub(super) static ROWS: &[Row] = &[
    Row {
        format: Some(Format::Pytest),
        rules: &[
            (Start, r"^=+ test session starts =+$"),
            (Verdict, r"^(?:=+ )?(?<list>(?:\d+ [a-z ]+, )*\d+ (?:subtests? )?(?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun)(?:, \d+ [a-z ]+)*|no tests ran) in [\d.]+(?:s| seconds)(?: \([^)]*\))?(?: =+)?$"),
            (NO_TESTS, r"^(?:=+ )?(?:no|[\d/]+) tests? collected.* in [\d.]+s"),
            // Under `-qq` there is no summary, but failures would still be listed after this.
            (End, r"^[sxX]*(?<ran>\.)[.sxX]* +\[100%\]$"),
            (Bail, r"^!+ .*stopping after \d+ failures? !+$"),
            (Bail, r"^!+ Interrupted: Test failed, continuing from this test"),
            (Fatal, r"^!+ Interrupted: \d+ errors? during collection"),
            (Fatal, r"^!+ _pytest\.outcomes\.Exit"),
            (Fatal, r"^ImportError while loading conftest"),
            (Fatal, r"^INTERNALERROR> "),
            (Fatal, r"^Fatal Python error: "),
            // A plugin that raises as pytest shuts down does so after the summary, however green.
            (Fatal, r"^[ |]+File .*, line \d+, in _ensure_unconfigure$"),
            (INTERRUPTED, r"^!+ KeyboardInterrupt"),
            (INTERRUPTED, r"^\(to show a full traceback on KeyboardInterrupt"),
            (NEVER_STARTED, r"^ERROR: (?:usage: |file or directory not found|not found: |Wrong expression passed)"),
            (NEVER_STARTED, r"^\S*(?:pytest|py\.test|__main__\.py): error: "),
            (Red, r"^=+ (?:FAILURES|ERRORS) =+$"),
            (Red, r"^(?:FAILED|ERROR) \S+\.py(?:::|$| - )"),
            (Red, r"^\S+\.py::.* (?:FAILED|ERROR)(?: +\[ *\d+%\])?$"),
            (Red, r"^(?:\S+\.py )?[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]$"),
        ],
        statuses: &[(4, Doubt::NeverStarted), (5, Doubt::NoTests)],
        names: &[r"(?m)^(?:FAILED|ERROR) (\S+?::[^\s\[]+(?:\[.*?\])?)(?: - .*)?$"],
        ..ROW
    },
    Row {
        format: Some(Format::Unittest),
        stream: Stream::Stderr,
        rules: &[
            (Part, r"^Ran (?<total>\d+) tests? in [\d.]+s$"),
            (Sequel, r"^(?:OK|NO TESTS RAN)(?: \((?<list>[a-z =,\d]+)\))?$"),
            (Verdict, r"^(?<red>FAILED) \((?<list>[a-z ]+=\d[a-z =,\d]*)\)$"),
            (Fatal, r"^ERROR: .*\(unittest\.loader\._FailedTest"),
            (Fatal, r"^SystemCheckError: "),
            (Red, r"^(?:FAIL|ERROR): \w+ \([\w.]+\)"),
            (NO_TESTS, r"^Found 0 test\(s\)\.$"),
            (NEVER_STARTED, r"^(?:\S*python\S* -m unittest|manage\.py test)(?: discover)?: error: "),
            (NEVER_STARTED, r"^ImportError: (?:Start directory is not importable|Couldn't import Django)"),
        ],
        statuses: &[(5, Doubt::NoTests)],
        names: &[r"(?m)^(?:FAIL|ERROR): (\w+ \([\w.]+\).*)$"],
        ..ROW
    },
    Row {
        format: Some(Format::Tox),
        shape: Shape::Wrapper,
        rules: &[
            (Success, r"^ *congratulations :\)"),
            (Red, r"^ *evaluation failed :\("),
            (Red, r"^ +\S+: FAIL code -?\d+"),
            (NEVER_STARTED, r"^tox(?: \w+)?: error: "),
            (NEVER_STARTED, r"provided environments not found in configuration file"),
        ],
        ..ROW
    },
    Row {
        format: Some(Format::Nox),
        shape: Shape::Wrapper,
        stream: Stream::Stderr,
        rules: &[
            (Success, r"^nox > Session .* was successful"),
            (Success, r"^nox > \* .*: success"),
            (Start, r"^nox > Running session "),
            (Red, r"^nox > Session .* (?:failed|raised exception|aborted)"),
            (Red, r"^nox > \* .*: (?:failed|aborted)"),
            (NEVER_STARTED, r"^nox > (?:Sessions not found|Failed to load Noxfile|Error while collecting)"),
        ],
        ..ROW
    },
    Row {
        format: Some(Format::Rspec),
        rules: &[
            (Fatal, r"^\d+ examples?, .*errors? occurred outside of examples"),
            (Verdict, r"^(?<list>\d+ examples?, \d+ failures?(?:, \d+ pending)?)$"),
            (Red, r"^rspec '?\./\S+ # "),
            (INTERRUPTED, r"^RSpec is shutting down"),
        ],
        lines_below: 1,
        names: &[r"(?m)^rspec '?\./([^\s:\[]+)\S* # (.*)$"],
        ..ROW
    },
    Row {
        format: Some(Format::Minitest),
        rules: &[
            (Verdict, r"^(?<list>\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ (?:skips|pendings))"),
            (Red, r"^rake aborted!$"),
            (INTERRUPTED, r"^Interrupted\. Exiting\.\.\.$"),
        ],
        names: &[r"(?m)^(?: *\d+\) )?(?:Failure|Error):\n(\S+#.*?)(?: \[.*\])?:$"],
        ..ROW
    },
    Row {
        format: Some(Format::Phpunit),
        rules: &[
            (Verdict, r"^OK \((?<total>\d+) tests?, \d+ assertions?\)$"),
            (Verdict, r"^(?<list>Tests: \d+, Assertions: \d+.*)\.$"),
            (Red, r"^(?:FAILURES|ERRORS)!$"),
            (Fatal, r"^PHP (?:Fatal|Parse) error: "),
            (NO_TESTS, r"^No tests executed!$"),
            (NEVER_STARTED, r#"^(?:Cannot open file|Unknown option|Test file) ""#),
        ],
        names: &[r"(?m)^\d+\) ([\w\\]+::\w+(?: with data set (?:#\d+|\x22.*?\x22))?)"],
        ..ROW
    },
    Row {
        format: Some(Format::Bats),
        rules: &[
            (Verdict, r"^1\.\.(?<planned>\d+)$"),
            (Test, r"^(?:not )?ok \d+ .*# (?<skipped>skip|SKIP|TODO)"),
            (Test, r"^(?<passed>ok) \d+\b"),
            (Fatal, r"^not ok \d+ (?:setup_file|setup_suite|teardown_file|teardown_suite|bats-gather-tests)"),
            (Test, r"^(?<failed>not ok) \d+\b"),
            (NEVER_STARTED, r"^(?:Error: Bad command line option|bats: .* does not exist$)"),
        ],
        names: &[r"(?m)^not ok \d+ (.*?)(?: in \d+ms)?\n(?:#.*\n)*?# .*in test file (?<file>[^,]+),"],
        ..ROW
    },
];
