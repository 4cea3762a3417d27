//! What a run is evidence for.

use super::*;

#[track_caller]
fn check(facts: &[&str], changes: &str, expected: &str) {
    Story::new(facts).commit("", changes).is(expected);
}

#[test]
fn a_pass_must_have_each_changed_path() {
    check(&[], "README.md=1", "allowed");
    check(&[], "a.py=1", "NoRun");
    check(&["green a.py=1"], "a.py=1 README.md=2", "allowed");
    check(&["green a.py=1"], "a.py=2", "Stale");
    check(&["green a.py=1"], "a.py=1 b.py=", "Stale");
    check(&["green a.py=1", "green b.py=1"], "a.py=1 b.py=1", "Stale");
    check(&["green a.py=1", "red a.py=2"], "a.py=1", "allowed");
    check(&["unknown a.py=1"], "a.py=1", "Uncounted");
    check(&["green a.py=1 untested:a.py"], "a.py=1", "Stale");
    check(&["green a.py=1 @pruned"], "a.py=1", "NoRun");
}

#[test]
fn the_projects_other_code_must_be_as_it_was() {
    check(&["green a.py=1 lib.py=0 @old"], "a.py=1", "allowed");
    check(&["green a.py=1 @old"], "a.py=1", "Moved");
    check(&["green in:web web/a.js=1 @old"], "web/a.js=1", "allowed");
}

#[test]
fn a_run_covers_its_own_project_and_those_that_it_descends_into() {
    check(&["green web/a.js=1 descends"], "web/a.js=1", "OtherProject");
    check(&["green a.rs=1"], "a.rs=1", "OtherProject");
    check(&["green plugin/a.py=1"], "plugin/a.py=1", "OtherProject");
    check(
        &["green plugin/a.py=1 descends"],
        "plugin/a.py=1",
        "allowed",
    );
    check(&["green in:plugin a.py=1"], "a.py=1", "OtherProject");
    check(&["green in:tests/unit a.py=1"], "a.py=1", "allowed");
    check(&["green in:web schema.sql=1"], "schema.sql=1", "allowed");
}

#[test]
fn a_failure_stands_until_it_is_answered() {
    let (red, one_red, one_green) = ("red a.py=1", "red only:x a.py=1", "green only:x a.py=1");
    check(&[red], "a.py=1", "Failed");
    check(&[red, one_green], "a.py=1", "Failed");
    check(&["green a.py=1", one_red], "a.py=1", "Failed");
    check(&[one_red, "green only:y a.py=1"], "a.py=1", "Failed");
    check(&[red, "green a.py=2", one_green], "a.py=1", "Failed");
    check(
        &[red, "green only:x a.py=1 scratch.py=1"],
        "a.py=1",
        "Failed",
    );
    check(&[red, "green only:x a.py=1 web/a.js=1"], "a.py=1", "Failed");
    check(&[red, "green a.py=1"], "a.py=1", "allowed");
    check(&[one_red, one_green], "a.py=1", "allowed");
    check(&["green a.py=1", "unknown a.py=1"], "a.py=1", "allowed");
    check(
        &["green a.py=1", "red in:web a.py=1"],
        "a.py=1",
        "OtherProjectRed",
    );
    check(&[red, "green only:x a.py=2"], "a.py=2", "FullRunWasRed");
    check(&["require-full", one_green], "a.py=1", "TargetedOnly");
}

#[test]
fn a_failure_is_old_only_if_heads_code_has_it_by_name() {
    let now = "red fails:t a.py=1";
    check(&["red fails:t", now], "a.py=1", "OldFailures");
    check(
        &[now, "red fails:t fails:u README.md=1"],
        "a.py=1",
        "OldFailures",
    );
    check(
        &["red fails:t", "red fails:t fails:u a.py=1"],
        "a.py=1",
        "Failed",
    );
    check(&["red fails:t b.py=1", now], "a.py=1", "Failed");
    check(&["red fails:t @old", now], "a.py=1", "Failed");
    check(&["red fails:t in:plugin", now], "a.py=1", "Failed");
    check(&["red", "red a.py=1"], "a.py=1", "Failed");
    check(
        &["red fails:t", "red only:t fails:t a.py=1"],
        "a.py=1",
        "Failed",
    );
    check(
        &["red fails:t @old", "red fails:t a.py=1 lib.py=0 @old"],
        "a.py=1",
        "OldFailures",
    );
}

#[test]
fn formatters_carry_passes_and_failures_forward() {
    check(
        &["green a.py=1", "format 1 a.py=2", "format 2 a.py=3"],
        "a.py=3",
        "allowed",
    );
    check(
        &["green a.py=1", "format 0 b.py=1"],
        "a.py=1 b.py=1",
        "allowed",
    );
    check(&["green a.py=1", "format 2 a.py=3"], "a.py=3", "Stale");
    check(&["green a.py=2", "format 1 a.py=2"], "a.py=1", "Stale");
    check(
        &["red a.py=1", "format 1 a.py=2", "green only:x a.py=2"],
        "a.py=2",
        "Failed",
    );
}

#[test]
fn a_waiver_is_for_its_content() {
    check(&["red a.py=1", "waive a.py=1 b.py=1"], "a.py=1", "Waived");
    check(&["waive a.py=1"], "a.py=2", "NoRun");
}

#[test]
fn only_this_sessions_runs_count() {
    check(
        &["other: green a.py=1"],
        "a.py=1",
        "NoRun PassedInAnotherSession",
    );
    check(&["any-session", "other: green a.py=1"], "a.py=1", "allowed");
    check(&["unnamed: green a.py=1"], "a.py=1", "allowed");
    check(
        &["person: green a.py=1"],
        "a.py=1",
        "NoRun PassedInAnotherSession",
    );
    check(&["blocked", "person: green a.py=1"], "a.py=1", "allowed");
    check(
        &["other: red fails:t", "red fails:t a.py=1"],
        "a.py=1",
        "OldFailures",
    );
    check(&["waive-session"], "a.py=1", "Waived");
    check(&["other: waive-session"], "a.py=1", "NoRun");
    check(&["other: waive a.py=1"], "a.py=1", "Waived");
}

#[test]
fn the_journal_orders_runs_and_the_clock_does_not() {
    check(
        &["green a.py=1", "clock-back", "red a.py=1"],
        "a.py=1",
        "Failed",
    );
}

#[test]
fn with_nothing_to_run_a_commit_passes_once_the_runner_has_looked() {
    check(&["no-suite"], "a.py=1", "NoRun");
    check(&["no-suite", "searched"], "a.py=1", "NothingToRun");
    check(&["no-suite", "other: searched"], "a.py=1", "NothingToRun");
    check(
        &["no-suite", "test-files", "searched"],
        "a.py=1",
        "NoRun NoRunner",
    );
    check(
        &["no-suite", "tests-deleted", "searched"],
        "a.py=1",
        "NoRun NoRunner",
    );
    check(&["no-suite", "searched", "red a.py=1"], "a.py=1", "Failed");
    check(&["searched"], "a.py=1", "NoRun");
    check(&["empty a.py=1", "searched"], "a.py=1", "NothingToRun");
    check(
        &["test-files", "empty a.py=1", "searched"],
        "a.py=1",
        "Uncounted EmptySuite",
    );
}

#[test]
fn every_path_is_code_but_prose_and_housekeeping() {
    #[rustfmt::skip]
    let classes = [
        (Class::Code, "a.py Makefile data.json requirements.txt requirements/dev.txt CMakeLists.txt docs/conf.py _config.yml license.py \
            tests/golden/report.md src/__snapshots__/a.png .github/scripts/release.py .env Dockerfile tests/.gitignore"),
        (Class::Prose, "README.md README LICENSE-MIT docs/spec/api.md logo.SVG notes.txt CHANGELOG.rst"),
        (Class::Housekeeping, ".gitignore api/.gitignore .github/workflows/test.yml .claude/hooks/x.py .sage/config.yaml \
            web/.vscode/settings.json .taskmaster/tasks/tasks.json mkdocs.yml docs/_config.yml .editorconfig shop.code-workspace .geminiignore"),
    ];
    for (class, paths) in classes {
        for path in paths.split_whitespace().map(RepoPath::new) {
            assert_eq!(classify(&path, None).class, class, "{path}");
            assert_eq!(classify(&path, Some(true)).class, Class::Code, "{path}");
            assert_eq!(classify(&path, Some(false)).class, Class::Prose, "{path}");
        }
    }
}

#[test]
fn a_failure_ends_when_each_of_its_tests_has_passed_on_the_same_code() {
    let red = "red fails:t.py::x fails:t.py::y a.py=1";
    check(&[red, "green only:t.py a.py=1"], "a.py=1", "Flaky");
    check(&[red, "green only:t.py::x a.py=1"], "a.py=1", "Failed");
    check(
        &[red, "green only:t.py::x a.py=1", "green only:y a.py=1"],
        "a.py=1",
        "Flaky",
    );
    check(
        &["require-full", red, "green only:t.py a.py=1"],
        "a.py=1",
        "Flaky",
    );
    check(
        &[
            "red stopped-early fails:t.py::x a.py=1",
            "green only:x a.py=1",
        ],
        "a.py=1",
        "Failed",
    );
    check(
        &["red stopped-early fails:t.py::x a.py=1", "green a.py=1"],
        "a.py=1",
        "Flaky",
    );
}

#[test]
fn a_narrowed_command_has_run_a_test_only_if_it_surely_selects_it() {
    #[rustfmt::skip]
    let cases = [
        ("tests/t.py::T::add", "--lf", true), ("tests/t.py::T::add", "-xvs tests/t.py", true),
        ("tests/t.py::T::add", "tests/ -k add", true), ("tests/t.py::T::add[1]", "-k=add", true),
        ("a.test.js > sums > adds two", "-t 'adds two'", true), ("pkg > TestAdd", "-run '^TestAdd$' -count=1", true),
        ("tests/t.py::T::add", "tests/t.py -k sub", false), ("tests/t.py::T::add", "-k 'not add'", false),
        ("tests/t.py::T::add", "tests/u.py -k add", false), ("tests/t.py::T::add", "tests/u.py --lf", false),
        ("tests/t.py::T::add", "tests/t.py -m fast", false), ("tests/t.py::T::add", "tests/t", false),
        ("tests/t.py::T::add", "--deselect tests/t.py::T::add", false), ("tests/t.py::T::add", "--ignore tests/t.py", false),
    ];
    for (test, words, expected) in cases {
        let red = Check {
            failing: vec![test.to_owned()],
            ..run("red")
        };
        let pass = Check {
            command: format!("test {words}"),
            ..run("green")
        };
        assert_eq!(pass.reran(test, &red), expected, "{test}: {words}");
    }
}

#[test]
fn a_failure_in_a_file_that_stays_out_of_git_does_not_block() {
    let red = "red fails:new.py::x a.py=1 new.py=1";
    check(&[red], "a.py=1", "FailsOutsideCommit");
    check(&[red], "a.py=1 new.py=1", "Failed");
    check(
        &["red fails:new.py::x fails:t.py::y a.py=1 new.py=1"],
        "a.py=1",
        "Failed",
    );
    check(
        &["red stopped-early fails:new.py::x a.py=1 new.py=1"],
        "a.py=1",
        "Failed",
    );
}

#[test]
fn a_failure_is_not_old_if_the_session_brought_it_about() {
    let (on_head, now) = ("red fails:t.py::x", "red fails:t.py::x a.py=1");
    check(
        &["green @old", "green only:y lib.py=0 @old", on_head, now],
        "a.py=1",
        "Failed",
    );
    // The change to `lib.py` came from elsewhere.
    check(&["green @old", on_head, now], "a.py=1", "OldFailures");
}

#[test]
fn a_sandboxs_empty_files_are_no_code() {
    check(&[], ".newrc=empty", "allowed");
    check(&[], ".newrc=1", "NoRun");
    check(&[], "src/.newrc=empty", "NoRun");
    check(
        &["red a.py=1 .newrc=empty", "green only:x a.py=1"],
        "a.py=1",
        "Failed",
    );
}

#[test]
fn a_required_check_must_pass_too_and_stands_in_only_where_there_are_no_tests() {
    let (green, lint) = ("green a.py=1", "lint-green a.py=1");
    check(&["require-lint", green], "a.py=1", "CheckMissing");
    check(
        &["require-lint", green, "lint-green a.py=2"],
        "a.py=1",
        "CheckMissing",
    );
    check(
        &["require-lint", green, lint, "lint-red a.py=1"],
        "a.py=1",
        "CheckFailed",
    );
    check(&["require-lint", green, lint], "a.py=1", "allowed");
    check(&["require-lint", lint], "a.py=1", "NoRun");
    check(&["require-lint", "no-suite", lint], "a.py=1", "allowed");
    check(&["require-lint", "no-suite"], "a.py=1", "CheckMissing");
    check(
        &["require-lint", green, "waive a.py=1"],
        "a.py=1",
        "allowed",
    );
    check(&["require-lint"], "README.md=1", "allowed");
    check(&[green, "boot-red a.py=1"], "a.py=1", "BootFailed");
}
