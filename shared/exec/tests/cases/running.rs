use std::time::Duration;

use sage_exec::{Conclusion, Observer, RunOptions, RunReport, Tested, capture, run, shell};
use sage_policy::{Language, Outcome, UnknownReason};
use sage_project::{Phase, Recipe, plan};

use crate::tree;

#[derive(Default)]
struct RunOutput(Vec<Tested>);

impl Observer for RunOutput {
    fn tests_finished(&mut self, _: &Recipe, tested: &Tested) {
        self.0.push(tested.clone());
    }
}

/// Runs a manifest's recipes beside these files. Places come back as seen from the root.
fn play(recipes: &str, files: &[&str], options: &RunOptions) -> (RunReport, Vec<Tested>) {
    let manifest = format!(r#".sage/environment.json: {{"recipes": [{recipes}]}}"#);
    let root = tree(&[files, &[&manifest]].concat());
    let mut seen = RunOutput::default();
    let report = run(&plan(root.path()), options, &mut [&mut seen]);
    for place in seen.0.iter_mut().flat_map(|tested| &mut tested.places) {
        place.path = place.path.strip_prefix(root.path()).unwrap().into();
    }
    (report, seen.0)
}

#[test]
fn outcomes() {
    use {Conclusion::*, Outcome::Unknown};
    let empty = r#""echo 'no tests ran in 0.01s'; exit 5""#;
    for (tests, outcome, conclusion) in [
        (r#""true""#, Outcome::Passed, Passed),
        (r#""true", "exit 1""#, Outcome::Failed, Failed),
        (
            r#""echo '1 failed, 2 passed in 0.01s'""#,
            Outcome::Failed,
            Failed,
        ),
        (
            r#""no-such-runner""#,
            Unknown(UnknownReason::NeverStarted),
            Failed,
        ),
        (empty, Unknown(UnknownReason::NoTests), NothingToVerify),
        (&format!(r#"{empty}, "true""#), Outcome::Passed, Passed),
        (
            r#""test $CI = true && ! read line && test -z \"$HOME\"""#,
            Outcome::Passed,
            Passed,
        ),
    ] {
        let options = RunOptions {
            clear_env: vec!["HOME".into()],
            ..RunOptions::default()
        };
        let (report, tested) = play(&format!(r#"{{"test": [{tests}]}}"#), &[], &options);
        assert_eq!(
            (tested[0].reading.outcome, report.conclusion),
            (outcome, conclusion),
            "{tests}"
        );
    }
}

#[test]
fn a_failure_ends_its_own_recipe_only() {
    let recipes = r#"{"dir": "a", "build": ["exit 4", "echo never"], "test": "echo never"}, {"dir": "b", "test": "echo b"}"#;
    let (report, tested) = play(recipes, &["a/x", "b/x"], &RunOptions::default());
    let ran: Vec<_> = report
        .steps
        .iter()
        .map(|step| step.command.as_str())
        .collect();
    assert_eq!((ran, tested.len()), (vec!["exit 4", "echo b"], 1));
    assert_eq!(report.conclusion, Conclusion::Failed);
}

#[test]
fn a_build_alone_is_partial_and_no_evidence() {
    let options = RunOptions {
        phases: Some(vec![Phase::Build]),
        ..RunOptions::default()
    };
    let (report, tested) = play(r#"{"build": "true", "test": "false"}"#, &[], &options);
    assert_eq!(
        (report.conclusion, report.left_out, tested),
        (Conclusion::Passed, vec![Phase::Test], vec![])
    );
    let (report, _) = play(r#"{"build": "true"}"#, &[], &RunOptions::default());
    assert_eq!(report.conclusion, Conclusion::NothingToVerify);
}

#[test]
fn a_manifest_reaches_all_that_no_other_recipe_tests() {
    let files = [
        "go.mod",
        "a_test.go",
        "a/go.mod",
        "a/a_test.go",
        "b/go.mod",
        "b/a_test.go",
    ];
    let reach = |recipes| {
        let places = play(recipes, &files, &RunOptions::default())
            .1
            .remove(0)
            .places
            .into_iter();
        places
            .map(|it| (it.path.display().to_string(), it.language, it.descends))
            .collect::<Vec<_>>()
    };
    assert_eq!(reach(r#"{"test": "true"}"#), [(String::new(), None, true)]);
    let go = |dir: &str| (dir.to_owned(), Some(Language::Go), false);
    assert_eq!(
        reach(r#"{"test": "true"}, {"dir": "a", "test": "true"}"#),
        [go(""), go("b")]
    );
}

#[test]
fn no_install_goes_through_a_link() {
    for (install, link, is_left_out) in [
        ("npm ci", "node_modules", true),
        ("pnpm install", "packages/web/node_modules", true),
        (".venv/bin/python -m pip install -e .", ".venv", true),
        ("uv sync", ".venv", true),
        ("composer install", "vendor", true),
        ("mix deps.get", "deps", true),
        ("npm ci", ".venv", false),
    ] {
        let recipe = format!(r#"{{"bootstrap": "touch ran; : {install}", "test": "true"}}"#);
        let manifest = format!(r#".sage/environment.json: {{"recipe": {recipe}}}"#);
        let (root, theirs) = (tree(&[&manifest, "packages/web/a"]), tree(&[]));
        std::os::unix::fs::symlink(theirs.path(), root.path().join(link)).unwrap();
        let report = run(&plan(root.path()), &RunOptions::default(), &mut []);
        assert_eq!(root.path().join("ran").exists(), !is_left_out, "{install}");
        let names_link = report.skipped.iter().any(|it| it.reason.starts_with(link));
        assert_eq!(names_link, is_left_out, "{install}");
        assert_eq!(report.conclusion, Conclusion::Passed);
    }
}

#[test]
fn capture_feeds_bounds_and_times_out() {
    let long = Duration::from_secs(600);
    let echoed = capture(
        shell("cat; echo oops >&2; exit 3"),
        Some(b"in".to_vec()),
        long,
    )
    .unwrap();
    assert_eq!(
        (echoed.status, &*echoed.stdout, &*echoed.stderr),
        (Some(3), "in", "oops\n")
    );
    let flood = capture(
        shell("yes | head -c 5000000; echo end"),
        Some(vec![0; 1 << 20]),
        long,
    )
    .unwrap();
    assert!(flood.stdout.len() == 1 << 20 && flood.stdout.ends_with("end\n"));
    let hung = capture(shell("sleep 600"), None, Duration::from_millis(50)).unwrap();
    assert_eq!((hung.status, hung.timed_out), (None, true));
}
