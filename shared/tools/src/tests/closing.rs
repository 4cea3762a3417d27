//! Package scripts that end in a checker, seen through a `tail` that shows the checker alone.

use serde_json::{Value, json};

use super::*;

const CLEAN: &str = "Checking formatting...\nAll matched files use Prettier code style!\n";
const CHAIN: &str = "jest && prettier --check .";
const TAIL: &str = "npm test 2>&1 | tail -2";

/// Whether `command` is credited, where the root and the package `web` both have these scripts.
fn passes(mut scripts: Value, command: &str, output: &str) -> bool {
    scripts["style"] = json!("prettier --check .");
    let manifest = json!({"workspaces": ["web"], "scripts": scripts}).to_string();
    let files = Tree::of(&[("package.json", &manifest), ("web/package.json", &manifest)]);
    let root = Path::new(ROOT);
    let line = read_line(command, root, &Context::new(&files, root), &|_, _| None).unwrap();
    let end = ended(0, output);
    let at = line.steps.iter().position(crate::Step::is_test).unwrap();
    let reading = line.read_run(at, line.steps[at].test().unwrap(), &end);
    reading.outcome == sage_policy::Outcome::Passed
}

#[test]
fn the_last_checkers_all_clear_proves_the_steps_before_it() {
    #[rustfmt::skip]
    let cases = [
        (CHAIN, TAIL, CLEAN),
        (CHAIN, "cd web && pnpm test 2>&1 | tail -2", CLEAN),
        ("jest && mocha && eslint . && npm run style", TAIL, CLEAN),
        ("jest && markdownlint-cli2 docs", TAIL, "Linting: 4 file(s)\nSummary: 0 error(s)"),
        ("pytest && mypy src", TAIL, "\x1b[32mSuccess: no issues found in 3 source files\x1b[0m"),
    ];
    for (script, command, output) in cases {
        let scripts = json!({"pretest": "tsc", "test": script});
        assert!(passes(scripts, command, output), "{script}: {command}");
    }
}

#[test]
fn it_proves_nothing_if_the_script_could_print_it_and_fail() {
    #[rustfmt::skip]
    let scripts = [
        "jest; tsc && prettier --check .", "jest || true && prettier --check .", "jest | cat && prettier --check .",
        "jest & tsc && prettier --check .", "! jest && prettier --check .", "prettier --check . && jest",
        "npm run style && jest && npm run style", "jest && prettier --check . && eslint .",
        "sh -c 'jest || true' && npm run style", "jest && sh -c 'prettier --check . && tsc'",
    ];
    for script in scripts {
        assert!(!passes(json!({"test": script}), TAIL, CLEAN), "{script}");
    }
    for hooked in [
        json!({"test": CHAIN, "pretest": "npm run style"}),
        json!({"test": CHAIN, "posttest": "tsc"}),
    ] {
        assert!(!passes(hooked.clone(), TAIL, CLEAN), "{hooked}");
    }
}

#[test]
fn it_proves_nothing_unless_it_is_the_end_of_the_one_run() {
    #[rustfmt::skip]
    let commands = [
        "npm test 2>&1 | head -2", "npm test 2>&1 | grep -i 'format\\|style'", "npm test 2>/dev/null | tail -2",
        "npm test 2>&1 | tail -2; npm run style", "npm run style; npm test 2>&1 | tail -2",
        "npm test --workspaces --include-workspace-root 2>&1 | tail -2", "npm test -- sums 2>&1 | tail -2",
        "for n in $ROUNDS; do npm test; done 2>&1 | tail -2", "for n in 1 2; do npm test; done 2>&1 | tail -2",
    ];
    for command in commands {
        assert!(!passes(json!({"test": CHAIN}), command, CLEAN), "{command}");
    }
    for output in [
        "Checking formatting...".into(),
        format!("{CLEAN}Killed"),
        format!("Tests: 1 failed, 1 total\n{CLEAN}"),
    ] {
        assert!(!passes(json!({"test": CHAIN}), TAIL, &output), "{output}");
    }
}

#[test]
fn a_script_is_read_again_only_if_its_status_is_hidden() {
    let manifest = json!({"scripts": {"test": CHAIN}}).to_string();
    let reads = |command| {
        let files = Tree::of(&[("package.json", &manifest)]);
        describe(command, &Context::new(&files, Path::new(ROOT)));
        files.touched.get()
    };
    assert!(reads("npm test") < reads("npm test; true"));
}
