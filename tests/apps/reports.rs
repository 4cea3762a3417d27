//! What the bare command prints, and how it exits.

use serde_json::json;

use super::{verify, with_recipe};
use sage_harness::Room;

#[track_caller]
fn check(room: &Room, flags: &[&str], expected: &str) {
    let shown = room.transcript(room.command("sage-verify").args(flags));
    let durations = regex_lite::Regex::new(r"\d+\.\ds\)|<\w+>\)|\[\w+\]\)").unwrap();
    assert_eq!(durations.replace_all(&shown, "TIME)"), expected);
}

#[test]
fn a_failure_shows_the_plan_and_the_tail() {
    let room =
        with_recipe(&json!({"name": "Shop", "build": "echo broken; exit 4", "test": "true"}));
    check(
        &room,
        &[],
        "\
exit 1
--- stdout
Shop in . (from the manifest)
  build      echo broken; exit 4
  test       true
running build: echo broken; exit 4
FAILED  build: echo broken; exit 4 (failed with exit status 4, TIME)
  | broken
sage-verify: FAILED: build in .: failed with exit status 4
",
    );
    check(
        &room,
        &["--phase", "test"],
        "\
exit 0
--- stdout
Shop in . (from the manifest)
  build      echo broken; exit 4  (left out)
  test       true
running test: true
ok      test: true (TIME)
sage-verify: passed (partial run: without build)
",
    );
    check(&room, &["--phase", "test", "--quiet"], "exit 0\n");
}

#[test]
fn a_long_step_shows_signs_of_life() {
    let test = "echo working; until grep -q '^  still running' ../said; do sleep 0.2; done";
    let room = with_recipe(&json!({"test": test}));
    room.sh("sage-verify --timeout 120 > ../said");
    assert!(room.read("../said").contains("s)  working\n"));
}

#[test]
fn exit_codes() {
    let room = Room::new();
    assert_eq!(verify(&room, &[], 3)["ok"], false);
    for flags in [
        &["missing"][..],
        &["--phase", "lint"],
        &["--port", "0"],
        &["--timeout", "0"],
    ] {
        room.command("sage-verify").args(flags).assert().code(2);
    }
    room.write(
        "test_a.py",
        "import pytest\n@pytest.mark.skip\ndef test_a(): pass\n",
    );
    assert_eq!(
        verify(&room, &[], 3)["phases"][0]["error"],
        "every test was skipped"
    );
}

#[test]
fn the_simple_cases_need_no_network_and_leave_no_litter() {
    let mut room = Room::new();
    room.set_env("PIP_NO_INDEX", "1");
    room.write("api/requirements.txt", "pytest\n");
    room.write("api/calc.py", "TWO = 2\n");
    room.write(
        "api/tests/test_calc.py",
        "import calc\ndef test_two(): assert calc.TWO == 2\n",
    );
    room.write(
        "web/package.json",
        r#"{"scripts": {"test": "node --test"}}"#,
    );
    room.write("web/a.test.js", "require('node:test')('a', () => {})");
    room.sh("git add -A && git commit -qm start");
    let report = verify(&room, &[], 0);
    let steps = report["phases"].as_array().unwrap().iter();
    let passed: Vec<_> = steps.map(|step| &step["counts"]["passed"]).collect();
    assert_eq!(passed, [1, 1]);
    assert_eq!(room.sh("git status --porcelain"), "");
    assert_eq!(verify(&room, &["api"], 0)["partial"], true);

    // An install that fails must not leave an empty environment in front of PATH.
    room.write("api/requirements.txt", "six\n");
    assert_eq!(verify(&room, &[], 1)["phases"][1]["ok"], false);
    verify(&room, &["--phase", "test"], 0);
}
