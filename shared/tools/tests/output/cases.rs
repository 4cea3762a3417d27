//! Small written cases. None of this text is a capture.

use sage_policy::Doubt::{Hidden, Interrupted, NeverStarted, NoTests};
use sage_policy::Outcome::{self, Failed, Passed, Unknown};
use sage_policy::Scope;
use sage_tools::output::Format::{
    self, Bazel, Cargo, Dart, Dotnet, Go, Jest, Mocha, Playwright, Pytest, Swift,
};
use sage_tools::output::Status::{Known, Perhaps};
use sage_tools::output::{Seen, Status, Suites, View, plain, read};

use crate::seen;

const GREEN: &str = "2 passed in 0.01s\n";
const RED: &str = "FAILED t.py::a[x - y] - no\n1 failed, 1 passed in 0.01s\n";
const DOC_TESTS: &str =
    "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured";

#[track_caller]
fn check(formats: &[Format], seen: Seen, expected: Outcome) {
    assert_eq!(read(formats, &seen).outcome, expected, "{seen:?}");
}

fn tail(text: &str, lines: usize) -> Seen<'_> {
    seen(text, Status::Hidden, View::Tail(Some(lines)))
}

#[test]
fn formats_known_from_documentation_alone() {
    #[rustfmt::skip]
    let cases = [
        (Bazel, "Executed 1 out of 2 tests: 2 tests pass.", Passed),
        (Bazel, "Executed 2 out of 2 tests: 1 test passes and 1 fails locally.", Failed),
        (Bazel, "Executed 0 out of 1 test: 1 fails to build.", Failed),
        (Bazel, "ERROR: No test targets were found, yet testing was requested", Unknown(NoTests)),
        (Bazel, "ERROR: Build did NOT complete successfully\nExecuted 1 out of 2 tests: 1 test passes and 1 was skipped.", Failed),
        (Dart, "00:00 +2: All tests passed!", Passed),
        (Dart, "00:00 +1 -1: Some tests failed.", Failed),
        (Dart, "No tests ran.", Unknown(NoTests)),
        (Dotnet, "Passed!  - Failed:     0, Passed:     2, Skipped:     0, Total:     2", Passed),
        (Dotnet, "Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2", Failed),
        (Dotnet, "No test is available in a.dll.", Unknown(NoTests)),
        (Dotnet, "Test summary: total: 2; failed: 0; succeeded: 2; skipped: 0; duration: 0,7s", Passed),
        (Dotnet, "Test Run Successful.\nTotal tests: 2\n     Passed: 2", Passed),
        (Dotnet, "Total tests: 2\n     Passed: 1\n     Failed: 1", Failed),
        (Dotnet, "Test run summary: Passed!\n  total: 2\n  failed: 0\n  succeeded: 2\n  skipped: 0", Passed),
        (Dotnet, "Test run summary: Failed!\n  total: 2\n  failed: 1\n  succeeded: 1\n  skipped: 0", Failed),
        (Dotnet, "Test run summary: Zero tests ran\n  total: 0\n  failed: 0\n  succeeded: 0", Unknown(NoTests)),
        (Swift, "\t Executed 0 tests, with 0 failures (0 unexpected)\n✔ Test run with 2 tests in 1 suite passed after 0.1 seconds.", Passed),
        (Swift, "\t Executed 2 tests, with 0 failures (0 unexpected)\n✘ Test run with 1 test failed after 0.1 seconds with 1 issue.", Failed),
        (Swift, "\t Executed 2 tests, with 0 failures (0 unexpected) in 0.1 (0.1) seconds", Passed),
        (Swift, "\t Executed 2 tests, with 1 failure (0 unexpected) in 0.1 (0.1) seconds", Failed),
        (Swift, "\t Executed 0 tests, with 0 failures (0 unexpected) in 0.0 (0.0) seconds", Unknown(NoTests)),
    ];
    for (format, text, expected) in cases {
        assert!(!format.sampled());
        check(&[format], seen(text, Status::Hidden, View::Whole), expected);
    }
}

#[test]
fn a_status_that_is_no_failure_of_the_code() {
    for (text, status, expected) in [
        ("", 1, Failed),
        ("", 127, Unknown(NeverStarted)),
        ("", 137, Unknown(Interrupted)),
        ("", 5, Unknown(NoTests)),
        (
            "/usr/bin/python3: No module named pytest",
            1,
            Unknown(NeverStarted),
        ),
        (
            "bash: line 1: cd: api: No such file or directory",
            1,
            Unknown(NeverStarted),
        ),
        (
            "npm error Missing script: \"test\"",
            1,
            Unknown(NeverStarted),
        ),
        (
            "make: *** [Makefile:2: test] Error 127",
            2,
            Unknown(NeverStarted),
        ),
        ("E   ModuleNotFoundError: No module named 'calc'", 2, Failed),
        ("sh: 1: tool: not found\n1 failed in 0.1s", 1, Failed),
    ] {
        check(&[Pytest], seen(text, Known(status), View::Whole), expected);
    }
}

#[test]
fn counts_may_scroll_off_a_full_run_only() {
    for status in [Known(0), Status::Hidden] {
        let full = Seen {
            status,
            ..tail(DOC_TESTS, 5)
        };
        check(&[Cargo], full, Passed);
        check(
            &[Cargo],
            Seen {
                scope: Scope::Targeted,
                ..full
            },
            Unknown(Hidden),
        );
    }
    check(&[Cargo], tail(DOC_TESTS, 20), Unknown(NoTests));
}

#[test]
fn of_several_runs_each_must_be_seen_green() {
    let (two, mixed) = (GREEN.repeat(2), [RED, GREEN].concat());
    let several = |text, suites| Seen {
        suites,
        ..tail(text, 2)
    };
    check(&[Pytest], several(&two, Suites::Exactly(2)), Passed);
    check(
        &[Pytest],
        several(&two, Suites::Exactly(3)),
        Unknown(Hidden),
    );
    check(&[Pytest], several(&two, Suites::Repeated), Passed);
    check(&[Pytest], several(&two, Suites::Within), Unknown(Hidden));
    let done = [GREEN, "Done\n"].concat();
    for suites in [Suites::Exactly(2), Suites::Within] {
        check(&[Pytest], several(&done, suites), Unknown(Hidden));
    }
    for suites in [Suites::Exactly(2), Suites::Repeated, Suites::Within] {
        check(
            &[Pytest],
            Seen {
                status: Known(0),
                ..several(&mixed, suites)
            },
            Failed,
        );
    }
}

#[test]
fn another_steps_failure_is_not_the_runners() {
    let text = "2 passed in 0.01s\nmake: *** [Makefile:5: lint] Error 1\n";
    check(&[Pytest], seen(text, Perhaps(2), View::Whole), Passed);
    check(&[], seen(text, Perhaps(2), View::Whole), Unknown(Hidden));
    check(
        &[Pytest],
        seen(&text.replace("lint", "test"), Perhaps(2), View::Whole),
        Failed,
    );
    check(
        &[Pytest],
        seen(GREEN, Perhaps(1), View::Tail(Some(1))),
        Unknown(Hidden),
    );
}

#[test]
fn a_failed_clippy_after_green_tests_is_no_build_failure() {
    let text = format!("{DOC_TESTS}\nerror: could not compile `demo` (lib)\n");
    check(&[Cargo], tail(&text, 5), Passed);
    check(
        &[Cargo],
        Seen {
            suites: Suites::Exactly(2),
            ..tail(&text, 5)
        },
        Failed,
    );
}

#[test]
fn a_summary_that_cannot_be_the_runners_proves_nothing() {
    check(
        &[Pytest],
        seen(GREEN, Status::Hidden, View::Nothing),
        Unknown(Hidden),
    );
    check(
        &[Pytest],
        seen(GREEN, Status::Hidden, View::Tail(None)),
        Unknown(Hidden),
    );
    check(
        &[],
        seen("all good\n", Status::Hidden, View::Whole),
        Unknown(Hidden),
    );
}

#[test]
fn the_end_of_long_output_is_read() {
    let text = "é\n".repeat(300_000) + GREEN;
    check(&[Pytest], seen(&text, Status::Hidden, View::Whole), Passed);
}

#[test]
fn a_name_keeps_its_parameters() {
    assert_eq!(read(&[Pytest], &tail(RED, 2)).failing, ["t.py::a[x - y]"]);
}

#[test]
fn grep_is_judged_by_what_it_keeps() {
    #[rustfmt::skip]
    let cases: [(Format, &[&str], View); 10] = [
        (Cargo, &["test result"], View::Lossy),
        (Cargo, &["-E", "passed|failed"], View::Sifted),
        (Cargo, &["passed|failed"], View::Lossy),
        (Format::CargoBinary, &["test result"], View::Sifted),
        (Cargo, &[r"test result\|error"], View::Sifted),
        (Go, &["-v", "no test files"], View::Sifted),
        (Go, &["-v", "FAIL"], View::Lossy),
        (Go, &["-A", "2", "-ie", "fail"], View::Sifted),
        (Mocha, &["-m1", "-E", "passing|failing"], View::Lossy),
        (Jest, &["-oE", "[0-9]+ passed.*"], View::Nothing),
    ];
    for (format, args, expected) in cases {
        assert_eq!(View::grep(&[format], args), expected, "{args:?}");
    }
}

#[test]
fn a_cut_after_grep_matters_only_if_it_may_have_dropped_a_failure() {
    let cargo = "test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured";
    let dotnet = "Passed!  - Failed:     0, Passed:     2, Skipped:     0";
    let jest = "Tests:       2 passed, 2 total";
    #[rustfmt::skip]
    let cases = [
        (Cargo, cargo, View::SiftedHead(20), Passed),
        (Cargo, cargo, View::SiftedHead(1), Unknown(Hidden)),
        (Cargo, cargo, View::SiftedTail(Some(1)), Passed),
        (Dotnet, dotnet, View::SiftedTail(Some(20)), Passed),
        (Dotnet, dotnet, View::SiftedTail(Some(1)), Unknown(Hidden)),
        (Jest, jest, View::Sifted, Passed),
        (Jest, jest, View::SiftedTail(Some(1)), Unknown(Hidden)),
        (Playwright, "  1 passed (1.0s)", View::SiftedTail(Some(1)), Unknown(Hidden)),
    ];
    for (format, text, view, expected) in cases {
        check(&[format], seen(text, Status::Hidden, view), expected);
    }
}

#[test]
fn swift_testing_with_no_tests_says_nothing_of_xctest() {
    let text = "[2/2] Testing A.B/testC\n✔ Test run with 0 tests passed after 0.001 seconds.";
    check(&[Swift], seen(text, Known(0), View::Whole), Passed);
    let last = text.lines().last().unwrap();
    check(&[Swift], seen(last, Known(0), View::Tail(Some(1))), Passed);
    check(
        &[Swift],
        seen(last, Known(0), View::Whole),
        Unknown(NoTests),
    );
}

#[test]
fn plain_text() {
    for (text, expected) in [
        ("\x1b[1;32mok\x1b[0m\x1b(B", "ok"),
        ("10%\r100%\r\nnext", "100%\nnext"),
        ("\x1b]8;;file:///a\x1b\\a\x1b]8;;\x07", "a"),
        ("cut\x1b[3\nnext\x1b", "cut\nnext"),
    ] {
        assert_eq!(plain(text), expected);
    }
}
