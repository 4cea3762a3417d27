//! Small written cases. None of this text is a capture.

use sage_policy::Outcome::{self, Failed, Passed, Unknown};
use sage_policy::Scope;
use sage_policy::UnknownReason::{Hidden, Interrupted, NeverStarted, NoTests};
use sage_tools::output::Status::{Known, Perhaps};
use sage_tools::output::{
    OutputFilter, RunOutput, Status, Suites, missing_dependency, plain, read, through_grep,
};

use crate::{formats, seen};

const GREEN: &str = "2 passed in 0.01s\n";
const RED: &str = "FAILED t.py::a[x - y] - no\n1 failed, 1 passed in 0.01s\n";
const DOC_TESTS: &str =
    "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured";

#[track_caller]
fn check(names: &str, seen: RunOutput, expected: Outcome) {
    assert_eq!(read(&formats(names), &seen).outcome, expected, "{seen:?}");
}

fn tail(text: &str, lines: usize) -> RunOutput<'_> {
    seen(text, Status::Hidden, OutputFilter::Tail(Some(lines)))
}

#[test]
fn formats_known_from_documentation_alone() {
    #[rustfmt::skip]
    let cases = [
        ("bazel", "Executed 1 out of 2 tests: 2 tests pass.", Passed),
        ("bazel", "Executed 2 out of 2 tests: 1 test passes and 1 fails locally.", Failed),
        ("bazel", "Executed 0 out of 1 test: 1 fails to build.", Failed),
        ("bazel", "ERROR: No test targets were found, yet testing was requested", Unknown(NoTests)),
        ("bazel", "ERROR: Build did NOT complete successfully\nExecuted 1 out of 2 tests: 1 test passes and 1 was skipped.", Failed),
        ("dart", "00:00 +2: All tests passed!", Passed),
        ("dart", "00:00 +1 -1: Some tests failed.", Failed),
        ("dart", "No tests ran.", Unknown(NoTests)),
        ("dotnet", "Passed!  - Failed:     0, Passed:     2, Skipped:     0, Total:     2", Passed),
        ("dotnet", "Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2", Failed),
        ("dotnet", "No test is available in a.dll.", Unknown(NoTests)),
        ("dotnet", "Test summary: total: 2; failed: 0; succeeded: 2; skipped: 0; duration: 0,7s", Passed),
        ("dotnet", "Test Run Successful.\nTotal tests: 2\n     Passed: 2", Passed),
        ("dotnet", "Total tests: 2\n     Passed: 1\n     Failed: 1", Failed),
        ("dotnet", "Test run summary: Passed!\n  total: 2\n  failed: 0\n  succeeded: 2\n  skipped: 0", Passed),
        ("dotnet", "Test run summary: Failed!\n  total: 2\n  failed: 1\n  succeeded: 1\n  skipped: 0", Failed),
        ("dotnet", "Test run summary: Zero tests ran\n  total: 0\n  failed: 0\n  succeeded: 0", Unknown(NoTests)),
        ("swift", "\t Executed 0 tests, with 0 failures (0 unexpected)\n✔ Test run with 2 tests in 1 suite passed after 0.1 seconds.", Passed),
        ("swift", "\t Executed 2 tests, with 0 failures (0 unexpected)\n✘ Test run with 1 test failed after 0.1 seconds with 1 issue.", Failed),
        ("swift", "\t Executed 2 tests, with 0 failures (0 unexpected) in 0.1 (0.1) seconds", Passed),
        ("swift", "\t Executed 2 tests, with 1 failure (0 unexpected) in 0.1 (0.1) seconds", Failed),
        ("swift", "\t Executed 0 tests, with 0 failures (0 unexpected) in 0.0 (0.0) seconds", Unknown(NoTests)),
    ];
    for (format, text, expected) in cases {
        assert!(!formats(format)[0].sampled);
        check(
            format,
            seen(text, Status::Hidden, OutputFilter::Whole),
            expected,
        );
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
        check(
            "pytest",
            seen(text, Known(status), OutputFilter::Whole),
            expected,
        );
    }
}

#[test]
fn counts_may_scroll_off_a_full_run_only() {
    for status in [Known(0), Status::Hidden] {
        let full = RunOutput {
            status,
            ..tail(DOC_TESTS, 5)
        };
        check("cargo", full, Passed);
        check(
            "cargo",
            RunOutput {
                scope: Scope::Targeted,
                ..full
            },
            Unknown(Hidden),
        );
    }
    check("cargo", tail(DOC_TESTS, 20), Unknown(NoTests));
}

#[test]
fn of_several_runs_each_must_be_seen_green() {
    let (two, mixed) = (GREEN.repeat(2), [RED, GREEN].concat());
    let several = |text, suites| RunOutput {
        suites,
        ..tail(text, 2)
    };
    check("pytest", several(&two, Suites::Exactly(2)), Passed);
    check("pytest", several(&two, Suites::Exactly(3)), Unknown(Hidden));
    check("pytest", several(&two, Suites::Repeated), Passed);
    check("pytest", several(&two, Suites::Within), Unknown(Hidden));
    let done = [GREEN, "Done\n"].concat();
    for suites in [Suites::Exactly(2), Suites::Within] {
        check("pytest", several(&done, suites), Unknown(Hidden));
    }
    for suites in [Suites::Exactly(2), Suites::Repeated, Suites::Within] {
        check(
            "pytest",
            RunOutput {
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
    check(
        "pytest",
        seen(text, Perhaps(2), OutputFilter::Whole),
        Passed,
    );
    check(
        "",
        seen(text, Perhaps(2), OutputFilter::Whole),
        Unknown(Hidden),
    );
    check(
        "pytest",
        seen(
            &text.replace("lint", "test"),
            Perhaps(2),
            OutputFilter::Whole,
        ),
        Failed,
    );
    check(
        "pytest",
        seen(GREEN, Perhaps(1), OutputFilter::Tail(Some(1))),
        Unknown(Hidden),
    );
}

#[test]
fn a_failed_clippy_after_green_tests_is_no_build_failure() {
    let text = format!("{DOC_TESTS}\nerror: could not compile `demo` (lib)\n");
    check("cargo", tail(&text, 5), Passed);
    check(
        "cargo",
        RunOutput {
            suites: Suites::Exactly(2),
            ..tail(&text, 5)
        },
        Failed,
    );
}

#[test]
fn a_summary_that_cannot_be_the_runners_proves_nothing() {
    check(
        "pytest",
        seen(GREEN, Status::Hidden, OutputFilter::Nothing),
        Unknown(Hidden),
    );
    check(
        "pytest",
        seen(GREEN, Status::Hidden, OutputFilter::Tail(None)),
        Unknown(Hidden),
    );
    check(
        "",
        seen("all good\n", Status::Hidden, OutputFilter::Whole),
        Unknown(Hidden),
    );
}

#[test]
fn the_end_of_long_output_is_read() {
    let text = "é\n".repeat(300_000) + GREEN;
    check(
        "pytest",
        seen(&text, Status::Hidden, OutputFilter::Whole),
        Passed,
    );
}

#[test]
fn a_name_keeps_its_parameters() {
    assert_eq!(
        read(&formats("pytest"), &tail(RED, 2)).failing,
        ["t.py::a[x - y]"]
    );
}

#[test]
fn grep_is_judged_by_what_it_keeps() {
    #[rustfmt::skip]
    let cases: [(&str, &[&str], OutputFilter); 10] = [
        ("cargo", &["test result"], OutputFilter::Lossy),
        ("cargo", &["-E", "passed|failed"], OutputFilter::Grep),
        ("cargo", &["passed|failed"], OutputFilter::Lossy),
        ("cargo-binary", &["test result"], OutputFilter::Grep),
        ("cargo", &[r"test result\|error"], OutputFilter::Grep),
        ("go", &["-v", "no test files"], OutputFilter::Grep),
        ("go", &["-v", "FAIL"], OutputFilter::Lossy),
        ("go", &["-A", "2", "-ie", "fail"], OutputFilter::Grep),
        ("mocha", &["-m1", "-E", "passing|failing"], OutputFilter::Lossy),
        ("jest", &["-oE", "[0-9]+ passed.*"], OutputFilter::Nothing),
    ];
    for (format, args, expected) in cases {
        assert_eq!(through_grep(&formats(format), args), expected, "{args:?}");
    }
}

#[test]
fn a_cut_after_grep_matters_only_if_it_may_have_dropped_a_failure() {
    let cargo = "test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured";
    let dotnet = "Passed!  - Failed:     0, Passed:     2, Skipped:     0";
    let jest = "Tests:       2 passed, 2 total";
    #[rustfmt::skip]
    let cases = [
        ("cargo", cargo, OutputFilter::GrepHead(20), Passed),
        ("cargo", cargo, OutputFilter::GrepHead(1), Unknown(Hidden)),
        ("cargo", cargo, OutputFilter::GrepTail(Some(1)), Passed),
        ("dotnet", dotnet, OutputFilter::GrepTail(Some(20)), Passed),
        ("dotnet", dotnet, OutputFilter::GrepTail(Some(1)), Unknown(Hidden)),
        ("jest", jest, OutputFilter::Grep, Passed),
        ("jest", jest, OutputFilter::GrepTail(Some(1)), Unknown(Hidden)),
        ("playwright", "  1 passed (1.0s)", OutputFilter::GrepTail(Some(1)), Unknown(Hidden)),
    ];
    for (format, text, view, expected) in cases {
        check(format, seen(text, Status::Hidden, view), expected);
    }
}

#[test]
fn gos_single_results_count_once_their_package_has_passed() {
    use OutputFilter::{Grep, GrepTail, Head, Lossy, Whole};
    let one = "--- PASS: TestAdd (0.00s)\nPASS\n";
    #[rustfmt::skip]
    let cases = [
        (one.into(), Grep, Passed),
        (one.repeat(2) + "PASS", GrepTail(Some(5)), Passed),
        (one.into(), Lossy, Unknown(Hidden)),
        (one.into(), Head(2), Unknown(Hidden)),
        ("PASS".into(), Grep, Unknown(Hidden)),
        (one.replace("- PASS", "- SKIP"), Grep, Unknown(Hidden)),
        (format!("{one}--- PASS: TestSub (0.00s)"), Grep, Unknown(Hidden)),
        (format!("{one}--- FAIL: TestSub (0.00s)\nPASS"), Grep, Failed),
        (format!("{one}FAIL\ta.example/b [build failed]"), Grep, Failed),
        (format!("{one}leaked a goroutine\nFAIL\ta.example/a\t0.1s"), Whole, Failed),
    ];
    for (text, view, expected) in cases {
        let targeted = RunOutput {
            scope: Scope::Targeted,
            ..seen(&text, Status::Hidden, view)
        };
        check("go", targeted, expected);
    }
    let killed = RunOutput {
        may_be_killed: true,
        ..seen(one, Status::Hidden, Grep)
    };
    check("go", killed, Unknown(Hidden));
}

#[test]
fn swift_testing_with_no_tests_says_nothing_of_xctest() {
    let text = "[2/2] Testing A.B/testC\n✔ Test run with 0 tests passed after 0.001 seconds.";
    check("swift", seen(text, Known(0), OutputFilter::Whole), Passed);
    let last = text.lines().last().unwrap();
    check(
        "swift",
        seen(last, Known(0), OutputFilter::Tail(Some(1))),
        Passed,
    );
    check(
        "swift",
        seen(last, Known(0), OutputFilter::Whole),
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

#[test]
fn condensed_and_newer_summaries() {
    #[rustfmt::skip]
    let cases = [
        ("pytest", "✓ Pytest: 78 passed", Passed),
        ("pytest", "Pytest: 77 passed, 1 failed", Failed),
        ("pytest", "Pytest: No tests collected", Unknown(NoTests)),
        ("cargo", "cargo test: 63 passed, 5 ignored, 2 filtered out (2 suites, 0.70s)", Passed),
        ("cargo", "cargo test: 0 passed (3 suites, 0.00s)", Unknown(NoTests)),
        ("go", "Go test: 9 passed in 2 packages", Passed),
        ("go", "Go test: 8 passed, 1 failed in 2 packages", Failed),
        ("exunit", "Result: 944 passed, 4 excluded", Passed),
        ("exunit", "Result: 2/3 passed\nFailed: 1 test", Failed),
        ("exunit", "Result: 0 tests, 2 skipped", Unknown(sage_policy::UnknownReason::AllSkipped)),
        ("phpunit", r#"{"tool":"pest","result":"passed","tests":11,"passed":10,"skipped":1}"#, Passed),
        ("phpunit", r#"{"tool":"phpunit","result":"failed","tests":12,"passed":11,"failed":1}"#, Failed),
        ("phpunit", "  Tests:    1 skipped, 4 passed (9 assertions)", Passed),
        ("phpunit", "  Tests:    1 failed, 4 passed (9 assertions)", Failed),
        ("helm", "Charts:      1 passed, 1 total\nTests:       2 passed, 2 total", Passed),
        ("helm", "Charts:      1 failed, 0 passed, 1 total\nTests:       2 passed, 2 total", Failed),
        ("helm", "Charts:      1 passed, 1 total\nTests:       0 passed, 0 total", Unknown(NoTests)),
        ("vitest", "PASS (4) FAIL (0)", Passed),
        ("vitest", "PASS (4) FAIL (1)", Failed),
        ("playwright", "Running 1 test using 1 worker\n[1/1] [chromium] › a.spec.js:3:1 › adds\n  1 passed (1.2s)", Passed),
        ("xcodebuild", "\t Executed 3 tests, with 0 failures (0 unexpected) in 0.1\n** TEST SUCCEEDED **", Passed),
        ("xcodebuild", "\t Executed 0 tests, with 0 failures (0 unexpected) in 0.1\n** TEST SUCCEEDED **", Unknown(NoTests)),
        ("xcodebuild", "\t Executed 3 tests, with 0 failures (0 unexpected) in 0.1\n** TEST FAILED **", Failed),
        ("xcodebuild", "\t Executed 3 tests, with 0 failures (0 unexpected) in 0.1", Unknown(Hidden)),
    ];
    for (format, text, expected) in cases {
        check(
            format,
            seen(text, Status::Hidden, OutputFilter::Whole),
            expected,
        );
    }
}

#[test]
fn the_end_of_buns_summary_shows_that_tests_ran() {
    let targeted = |text| RunOutput {
        scope: Scope::Targeted,
        ..tail(text, 3)
    };
    check(
        "bun",
        targeted(" 0 fail\n 9 expect() calls\nRan 4 tests across 1 file."),
        Passed,
    );
    check(
        "bun",
        targeted(" 0 fail\nRan 4 tests across 1 file."),
        Unknown(Hidden),
    );
}

#[test]
fn mise_must_be_seen_to_finish_all_its_tasks() {
    let one_done = "[test] 2 passed in 0.01s\n[test] Finished in 310.5ms";
    check("mise pytest", tail(one_done, 2), Unknown(Hidden));
    check(
        "mise pytest",
        tail(&format!("{one_done}\nFinished in 1.2s"), 3),
        Passed,
    );
}

#[test]
fn a_run_is_a_replay_only_if_every_task_came_from_the_cache() {
    let nx = "Nx read the output from the cache instead of running the command for";
    for (text, expected) in [
        ("Cached:    2 cached, 2 total", true),
        ("Cached:    1 cached, 2 total", false),
        ("Cached:    0 cached, 0 total", false),
        ("  Cache:             2/2 hit (100%)", true),
        ("  Cache:             0/2 hit (0%)", false),
        (&format!("{nx} 1 out of 1 tasks."), true),
        (&format!("{nx} 1 out of 12 tasks."), false),
    ] {
        assert_eq!(read(&[], &tail(text, 5)).replayed, expected, "{text}");
    }
}

#[test]
fn a_module_or_a_service_is_named_and_a_mistake_in_the_code_is_not() {
    #[rustfmt::skip]
    let cases = [
        ("E   ModuleNotFoundError: No module named 'psycopg'", Some("psycopg")),
        ("Error: Cannot find module '@acme/db'\nRequire stack:", Some("@acme/db")),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", Some("ECONNREFUSED")),
        ("Error: Cannot find module './calc'", None),
        ("E   SyntaxError: invalid syntax", None),
    ];
    for (output, expected) in cases {
        assert_eq!(missing_dependency(output).as_deref(), expected, "{output}");
    }
}
