//! Every file in `samples/` is a real capture, named `<runner>-<case>.txt`, whose first line is
//! `$ COMMAND  # exit STATUS`. The case's name says what came of the run.

use std::fs;

use regex_lite::Regex;
use sage_policy::Outcome::{self, Failed, Passed, Unknown};
use sage_policy::Scope;
use sage_policy::UnknownReason::{AllSkipped, Hidden, Interrupted, NeverStarted, NoTests};
use sage_tools::output::{
    Format, OutputFilter, Reading, RunOutput, Status, Suites, plain, read, speaks_of_tests,
    through_grep,
};
use sage_tools::{Context, read_script};

/// The formats of those captures that are not named after their only format.
#[rustfmt::skip]
const OTHER_NAMES: &[(&str, &str)] = &[
    ("django", "unittest"), ("mix", "exunit"), ("nox", "nox pytest"), ("npm", "mocha"), ("nx", "nx mocha"),
    ("pnpm", "mocha"), ("rails", "minitest"), ("tox", "tox pytest"), ("turbo", "turbo mocha"), ("yarn", "mocha"),
    ("zigbuild", "zig"), ("mise", "mise node"),
];

/// The outcome of each case, or of a capture that differs from its case.
#[rustfmt::skip]
const OUTCOMES: &[(Outcome, &str)] = &[
    (Passed, "pass pass-quiet pass-color pass-default pass-qq pass-spec pass-prints-failed cached \
        only lf xdist addopts-q xfail-only recursive-pass pass-cov"),
    // These tested less than they seem to, which only the command or the files can show.
    (Passed, "root-package-workspace nested-module stale-binary empty-file echo-only os-exit0 \
        script-no-main lint-only go-skipped tape-skipped"),
    (Failed, "fail fail-stdout-only fail-spec error abort no-fail-fast no-fail-fast-stdout-only \
        root-package-workspace-all covfail c8-covfail one-suite-broken unhandled failure-ignore \
        cancelled posttest-fails workspaces-first-fails conftest-error exit-call teardown-error \
        exitfirst fail-nested fail-doc recursive-fail chain-pipe echo-status-pipe"),
    (Unknown(NoTests), "zero nomatch nomatch-chain passwithnotests skiptests placeholder \
        filter-nomatch collect-only setup-only tests-dir-no-init uvu-skipped"),
    (Unknown(AllSkipped), "skipped skipped-verbose jest-nomatch nextest-nomatch node-nomatch vitest-nomatch"),
    (Unknown(NeverStarted), "wrong-dir badpath usage"),
    (Unknown(Interrupted), "interrupted timeout pass-pipefail-head"),
    (Unknown(Hidden), "abort-grep later-target-fails-head no-fail-fast-grep fail-grep-ok go-timeout \
        covfail-tail1 echo-status head pass-grep-failed fail-prints-ok pass-prints"),
];

/// Captures whose outcome is in their status alone.
const SILENT: &str = "jest-fail-stdout-only maven-pass-quiet nextest-fail-stdout-only npm-echo-only \
    npm-posttest-fails pytest-os-exit0 pytest-pass-pipefail-head pytest-script-no-main pytest-timeout \
    zigbuild-pass-quiet unittest-fail-stdout-only jasmine-error tape-error tape-unhandled uvu-error uvu-unhandled";

const GREPS: &[&str] = &[
    "passed|failed",
    "passed",
    "passing",
    "passing|failing",
    "test result",
    "^ok",
    "^(ok|FAIL)",
    "Tests:",
    "Tests",
    "Tests|FAIL",
    "^# (pass|fail)",
    "OK",
    "PASS",
    "Tests run|BUILD",
    "pass|fail|error",
];

struct Capture {
    name: String,
    formats: Vec<&'static Format>,
    command: String,
    status: i32,
    text: String,
    outcome: Outcome,
}

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn captures() -> Vec<Capture> {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples")).unwrap();
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some());
    paths.sort();
    let load = |path: &std::path::PathBuf| {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let (runner, case) = name.split_once('-').unwrap();
        let content = fs::read_to_string(path).unwrap();
        let (header, text) = content.split_once('\n').unwrap();
        let (command, status) = header.rsplit_once("  # exit ").unwrap();
        let outcome = |key| OUTCOMES.iter().find(|row| is_among(row.1, key));
        let other = OTHER_NAMES.iter().find(|row| row.0 == runner);
        Capture {
            name: name.to_owned(),
            formats: crate::formats(other.map_or(runner, |row| row.1)),
            command: command.to_owned(),
            status: status.parse().unwrap(),
            text: text.to_owned(),
            outcome: outcome(name).or(outcome(case)).expect(name).0,
        }
    };
    paths.iter().map(load).collect()
}

impl Capture {
    fn has(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.command.contains(part))
    }

    /// What the command's own pipes left.
    fn view(&self) -> OutputFilter {
        let lines = |filter| {
            let rest = self.command.split_once(filter)?.1;
            rest.split([' ', ';']).next()?.parse().ok()
        };
        match (lines("| tail -"), lines("| head -")) {
            _ if self.has(&["| grep"]) => OutputFilter::Lossy,
            _ if self.has(&[">out.log"]) => OutputFilter::Nothing,
            (Some(lines), _) => OutputFilter::Tail(Some(lines)),
            (_, Some(lines)) => OutputFilter::Head(lines),
            _ => OutputFilter::Whole,
        }
    }

    fn seen<'a>(&self, text: &'a str, status: Status, view: OutputFilter) -> RunOutput<'a> {
        RunOutput {
            stderr: if self.has(&["2>/dev/null"]) {
                OutputFilter::Nothing
            } else {
                view
            },
            scope: if self.has(&["nope", "Nope", "typo"]) {
                Scope::Targeted
            } else {
                Scope::Full
            },
            suites: if self.has(&["--workspaces", "pnpm -r"]) {
                Suites::Within
            } else {
                Suites::One
            },
            may_be_killed: self.has(&["timeout "]),
            coverage: self.has(&["--cov", "c8 "]),
            ..crate::seen(text, status, view)
        }
    }

    fn as_run(&self) -> Reading {
        let is_known = self.view() == OutputFilter::Whole || self.has(&["pipefail"]);
        let status = if is_known {
            Status::Known(self.status)
        } else {
            Status::Hidden
        };
        read(&self.formats, &self.seen(&self.text, status, self.view()))
    }

    /// The outcome behind a filter, with blank lines trimmed from the ends as hosts do.
    fn through(&self, filter: &str, formats: &[&'static Format]) -> Outcome {
        let mut lines: Vec<&str> = self.text.lines().collect();
        let view = match filter.split_once(' ') {
            Some(("tail", count)) => {
                let count = count[1..].parse().unwrap();
                lines.drain(..lines.len().saturating_sub(count));
                OutputFilter::Tail(Some(count))
            }
            Some(("head", count)) => {
                let count = count[1..].parse().unwrap();
                lines.truncate(count);
                OutputFilter::Head(count)
            }
            Some((_, pattern)) => {
                let regex = Regex::new(pattern).unwrap();
                lines.retain(|line| regex.is_match(line));
                through_grep(formats, &["-E", pattern])
            }
            None => OutputFilter::Whole,
        };
        let text = lines.join("\n");
        read(
            formats,
            &self.seen(text.trim_matches('\n'), Status::Hidden, view),
        )
        .outcome
    }
}

fn unpiped() -> impl Iterator<Item = Capture> {
    captures()
        .into_iter()
        .filter(|capture| capture.view() == OutputFilter::Whole)
}

/// Compares a listing with the file that pins it. `UPDATE_PINS=1` rewrites the file.
fn check_pinned(file: &str, listing: &str) {
    let path = format!("{}/tests/pinned/{file}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_PINS").is_some() {
        fs::write(&path, listing).unwrap();
    }
    let pinned = plain(&fs::read_to_string(path).unwrap());
    assert!(pinned == listing, "{file} is now:\n{listing}");
}

#[test]
fn each_is_judged_rightly_as_it_was_run() {
    let results = captures()
        .into_iter()
        .map(|capture| (capture.as_run().outcome, capture));
    let wrong = results.filter(|(outcome, capture)| *outcome != capture.outcome);
    let wrong: Vec<_> = wrong
        .map(|(outcome, capture)| (capture.name, outcome))
        .collect();
    assert_eq!(wrong, []);
}

#[test]
fn each_is_judged_rightly_with_its_status_hidden() {
    let mut wrong = Vec::new();
    for capture in unpiped() {
        let expected = if is_among(SILENT, &capture.name) {
            Unknown(Hidden)
        } else {
            capture.outcome
        };
        let outcome = capture.through("cat", &capture.formats);
        if outcome != expected {
            wrong.push((capture.name, outcome));
        }
    }
    assert_eq!(wrong, []);
}

#[test]
fn behind_an_unknown_script_red_never_passes_and_green_never_fails() {
    let mut wrong = Vec::new();
    for capture in unpiped() {
        let outcome = capture.through("cat", &[]);
        // nx hides its tasks' output, so nothing shows that the script ran tests.
        let is_plain_pass = capture.name.ends_with("-pass") && capture.name != "nx-pass";
        if outcome != capture.outcome
            && (is_plain_pass
                || outcome == Passed
                || capture.outcome == Passed && outcome == Failed)
        {
            wrong.push((capture.name, outcome));
        }
    }
    assert_eq!(wrong, []);
}

/// For each capture, the filters through which it reads as a pass.
fn passes(captures: impl Iterator<Item = Capture>) -> String {
    let cuts = [
        "tail -1", "tail -2", "tail -3", "tail -5", "tail -10", "tail -20", "head -20",
    ];
    let greps = GREPS.iter().map(|pattern| format!("grep {pattern}"));
    let filters: Vec<String> = cuts.map(str::to_owned).into_iter().chain(greps).collect();
    let list = |capture: Capture| {
        let passing = filters
            .iter()
            .filter(|filter| capture.through(filter, &capture.formats) == Passed);
        let passing: Vec<&str> = passing.map(String::as_str).collect();
        (!passing.is_empty()).then(|| format!("{}: {}\n", capture.name, passing.join(", ")))
    };
    captures.filter_map(list).collect()
}

#[test]
fn red_passes_only_where_the_filter_leaves_no_trace() {
    let red = unpiped().filter(|capture| matches!(capture.outcome, Failed | Unknown(Interrupted)));
    check_pinned("red-that-passes.txt", &passes(red));
}

#[test]
fn green_counts_through_the_filters_that_would_show_red() {
    let green =
        unpiped().filter(|capture| capture.name.contains("-pass") && capture.outcome == Passed);
    check_pinned("green-that-passes.txt", &passes(green));
}

#[test]
fn no_length_of_tail_or_head_hides_a_failing_test() {
    for capture in unpiped().filter(|capture| capture.name.ends_with("-fail")) {
        for count in 1..=capture.text.lines().count() {
            for filter in [format!("tail -{count}"), format!("head -{count}")] {
                let outcome = capture.through(&filter, &capture.formats);
                assert_ne!(outcome, Passed, "{} | {filter}", capture.name);
            }
        }
    }
}

#[test]
fn failures_are_named_only_if_all_have_names() {
    let describe = |capture: Capture| {
        let Reading {
            counts,
            failing,
            stopped_early,
            ..
        } = capture.as_run();
        let counts = counts.unwrap_or_default();
        let early = if stopped_early { ", stopped early" } else { "" };
        format!(
            "{}: {} passed, {} failed{early} {failing:?}\n",
            capture.name, counts.passed, counts.failed
        )
    };
    let red = captures()
        .into_iter()
        .filter(|capture| capture.outcome == Failed);
    check_pinned("failing-names.txt", &red.map(describe).collect::<String>());
}

#[test]
fn a_sampled_format_has_a_pass_a_failure_and_a_run_of_nothing() {
    let captures = captures();
    for format in Format::all() {
        for case in [
            "-pass",
            "-fail",
            if format.name == "turbo" {
                "-nomatch"
            } else {
                "-zero"
            },
        ] {
            let is_it = |it: &Capture| it.formats[0] == format && it.name.ends_with(case);
            assert_eq!(
                captures.iter().any(is_it),
                format.sampled,
                "{format:?}{case}"
            );
        }
    }
}

#[test]
fn the_command_of_a_capture_is_known_to_report_in_its_format() {
    let empty = tempfile::tempdir().unwrap();
    let context = Context::new(&sage_project::Disk, empty.path());
    let is_direct =
        |it: &Capture| it.formats.len() == 1 && it.name == format!("{:?}-pass", it.formats[0]);
    for capture in captures().into_iter().filter(is_direct) {
        let line = read_script(&capture.command[2..], Some(empty.path()), false, &context);
        let mut tests = line.steps.iter().filter_map(|step| step.test());
        assert!(
            tests.any(|test| test.formats.contains(&capture.formats[0])),
            "{}",
            capture.command
        );
    }
}

#[test]
fn output_that_is_cut_short_or_damaged_never_passes() {
    for capture in unpiped() {
        let cut = RunOutput {
            end_cut: true,
            ..capture.seen(&capture.text, Status::Hidden, OutputFilter::Whole)
        };
        let text = format!("\u{fffd}\n{}", capture.text);
        for seen in [
            cut,
            capture.seen(&text, Status::Hidden, OutputFilter::Whole),
        ] {
            assert_ne!(
                read(&capture.formats, &seen).outcome,
                Passed,
                "{}",
                capture.name
            );
        }
    }
}

#[test]
fn line_ends_prefixes_and_other_steps_change_nothing() {
    for capture in
        unpiped().filter(|capture| capture.formats.len() == 1 && !capture.name.contains("npm"))
    {
        let text = &capture.text;
        let prefixed: String = text
            .lines()
            .map(|line| format!("web-1  | {line}\n"))
            .collect();
        let among_others = format!(
            "On branch main\n{text}\n M calc.py\nls: cannot access 'x': No such file or directory\n"
        );
        let judge = |text: &str| {
            read(
                &capture.formats,
                &capture.seen(text, Status::Hidden, OutputFilter::Whole),
            )
        };
        for variant in [text.replace('\n', "\r\n"), prefixed, among_others] {
            assert_eq!(judge(&variant), judge(text), "{}:\n{variant}", capture.name);
        }
    }
}

#[test]
fn the_end_of_each_green_run_has_a_word_that_gets_it_read() {
    for capture in captures() {
        let output = RunOutput::whole(&capture.text, Status::Hidden);
        if read(&capture.formats, &output).outcome == Passed {
            let end = Vec::from_iter(capture.text.lines().rev().take(10)).join("\n");
            assert!(speaks_of_tests(&end), "{}: add a word", capture.name);
        }
    }
    assert!(!speaks_of_tests("Wrote 12 rows to out.csv"));
}
