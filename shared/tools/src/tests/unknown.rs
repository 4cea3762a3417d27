//! Programs that no table knows, judged by what they print.

use super::*;

const PYTEST: &str = "..\n2 passed in 0.01s";
const FILES: &[(&str, &str)] = &[
    ("pyproject.toml", ""),
    ("ci.py", "print('2 passed in 0.01s')"),
    ("old.log", PYTEST),
    ("remote.sh", "ssh builder pytest"),
    ("tests/test_a.py", "assert True"),
    ("tests/test_b.py", "assert True"),
    (
        "web/package.json",
        r#"{"scripts": {"smoke": "node sums.test.js"}}"#,
    ),
    ("web/sums.test.js", ""),
];

/// The outcome, scope and language of the run that a line shows, or `none`.
fn shown(command: &str, status: i32, output: &str) -> String {
    let (files, root) = (Tree::of(FILES), Path::new(ROOT));
    let context = Context::new(&files, root);
    let line = read_line(command, root, &context, &|_, _| None).unwrap();
    let end = LineEnd {
        is_stale: &|file| file.ends_with("old.log"),
        ..ended(status, output)
    };
    let Some((at, test)) = line.shown_run(&end, &context) else {
        return "none".into();
    };
    let language = test.places[0].language.unwrap().name();
    let outcome = line.read_run(at, &test, &end).outcome.name();
    format!("{outcome} {:?} {language}", test.scope)
}

#[test]
fn a_known_summary_makes_a_run_of_its_runners_language() {
    #[rustfmt::skip]
    let cases = [
        ("python3 ci.py", 0, PYTEST, "passed Targeted python"),
        ("./prepare && python3 ci.py > new.log; cat new.log", 0, PYTEST, "passed Targeted python"),
        ("python3 ci.py", 1, PYTEST, "failed Targeted python"),
        ("python3 ci.py || true", 0, "1 failed, 1 passed in 0.01s", "failed Targeted python"),
        // An earlier suite may have failed, out of view.
        ("python3 ci.py | tail -2", 0, PYTEST, "unknown Targeted python"),
        ("cargo xtask ci", 0, "test result: ok. 3 passed; 0 failed; 0 ignored; 0 measured", "passed Targeted rust"),
        ("withsecrets -e dev -- pytest -q | tail -2", 0, PYTEST, "passed Full python"),
        ("withsecrets timeout 9 pytest -k a", 0, PYTEST, "passed Targeted python"),
        ("withsecrets -- pytest -q", 0, "would run: pytest -q", "none"),
        ("python3 ci.py", 0, "2 skipped in 0.01s", "none"),
        ("python3 ci.py", 0, "Passed: 2", "none"),
    ];
    for (command, status, output, expected) in cases {
        assert_eq!(shown(command, status, output), expected, "{command}");
    }
}

#[test]
fn a_summary_of_another_time_or_place_is_no_run() {
    #[rustfmt::skip]
    let commands = [
        "cat old.log", "viewer old.log", "viewer --file=old.log", "viewer < old.log", "cat *.log | viewer", "./prepare; tail old.log",
        "python3 -c 'print(x)'", "python3 - <<E\nprint(x)\nE", "ssh builder pytest", "sh remote.sh", "kubectl exec a -- pytest",
        "pm2 logs", "codex exec review", "./prepare && git log -1", "./prepare; gh run view --log", "./prepare; echo '2 passed in 0.01s'",
        "python3 ci.py > /dev/null 2>&1", "tool:ci_results pytest",
    ];
    for command in commands {
        assert_eq!(shown(command, 0, PYTEST), "none", "{command}");
    }
    let replay = format!("{PYTEST}\nCached:    1 cached, 1 total");
    assert_eq!(shown("./ci", 0, &replay), "none");
}

#[test]
fn a_test_file_that_counts_for_itself_is_a_run() {
    #[rustfmt::skip]
    let cases = [
        ("node web/sums.test.js", "Passed: 1\nFailed: 0", "passed Full javascript"),
        ("node web/sums.test.js | tail -2", "  Passed: 1\n  Failed: 0", "passed Full javascript"),
        ("cd web && npm run smoke", "Passed: 1", "passed Full javascript"),
        ("node web/sums.test.js adds", "3/3 tests passed", "passed Targeted javascript"),
        ("python3 tests/test_a.py", "Results: 27 passed, 0 failed", "passed Targeted python"),
        ("node web/sums.test.js", "Passed: 1\nFailed: 2", "failed Full javascript"),
        ("node web/sums.test.js", "2 passed\n1 failed\n3 passed", "failed Full javascript"),
        ("node web/sums.test.js", "2/3 passed", "failed Full javascript"),
        ("node web/sums.test.js", "Passed: 0", "none"),
        ("node web/sums.test.js", "All good", "none"),
        ("python3 tests/test_a.py", "", "none"),
    ];
    for (command, output, expected) in cases {
        assert_eq!(shown(command, 0, output), expected, "{command}: {output}");
    }
}

#[test]
fn an_unknown_program_ahead_of_a_whole_commit_is_a_wrapper() {
    let (files, root) = (Tree::of(&[]), Path::new(ROOT));
    let commits = |text| {
        let line = read_line(text, root, &Context::new(&files, root), &|_, _| None);
        line.unwrap().steps.iter().any(|step| step.is_commit())
    };
    for text in [
        "wrap -- git commit -am x",
        "../rtk git -C . commit --message=x",
        "$RUN git commit --amend --no-edit",
    ] {
        assert!(commits(text), "{text}");
    }
    for text in [
        "tldr git commit",
        "echo git commit -m x",
        "ssh host git commit -m x",
        "ask 'git commit -m x'",
        "tool:note git commit -m x",
    ] {
        assert!(!commits(text), "{text}");
    }
}

#[test]
fn a_python_that_the_line_picks_is_a_python() {
    check(
        FILES,
        "if [ -x a ]; then PY=a; else PY=python3; fi; \"$PY\" -m pytest => full ./**",
    );
}

#[test]
fn bats_covers_the_program_that_it_tests() {
    let files = [
        ("a/a.bats", "run ./greet.sh"),
        ("b/b.bats", "run cargo run; ./setup.sh"),
        ("c/c.bats", "run greet"),
    ];
    check(
        &files,
        "bats a/a.bats => targeted a/a.bats\nbats b => targeted *:b/**\nbats c/c.bats => targeted *:c/c.bats",
    );
}

#[test]
fn a_test_script_that_counts_for_itself_passes_through_a_pipe() {
    let files = Tree::of(&[("package.json", r#"{"scripts": {"test": "node sums.js"}}"#)]);
    let root = Path::new(ROOT);
    let line = read_line(
        "npm test 2>&1 | tail -3",
        root,
        &Context::new(&files, root),
        &|_, _| None,
    )
    .unwrap();
    for (output, expected) in [
        ("Passed: 9\nFailed: 0", "passed"),
        ("Passed: 9\nFailed: 1", "unknown"),
        ("Passed: 9\nTypeError: x is not a function", "unknown"),
        ("Passed: 9\nNode.js v22.1.0", "unknown"),
        // Jest's count of files, which would show one that did not load, is out of view.
        (
            "Tests:       9 passed, 9 total\nSnapshots:   0 total",
            "unknown",
        ),
    ] {
        let end = ended(0, output);
        let reading = line.read_run(0, line.steps[0].test().unwrap(), &end);
        assert_eq!(reading.outcome.name(), expected, "{output}");
    }
}
