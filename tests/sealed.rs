//! The room keeps the promises that the other tests lean on.

use predicates::prelude::*;
use predicates::str::contains;

use sage_harness::{Room, tool, tool_folder};

#[test]
fn nothing_is_inherited() {
    // Cargo sets this variable for every test.
    for room in [Room::new(), Room::new().with_registries()] {
        let env = room.command("env").assert();
        env.stdout(contains("CARGO_PKG_NAME").not());
    }
}

#[test]
fn git_commits_under_a_fixed_name() {
    let room = Room::new();
    room.write("src/a.txt", "one\n");
    room.sh("git add -A && git commit -qm start && rm -r src && git restore .");
    assert_eq!(room.read("src/a.txt"), "one\n");
    assert_eq!(room.sh("git log --format=%an%d"), "Dev (HEAD -> main)\n");
}

#[test]
fn python_is_the_one_with_our_pytest() {
    let room = Room::new();
    let found = room.sh("python3 -c 'import pytest; print(pytest.__file__)'");
    assert!(found.starts_with(&*tool_folder("python").to_string_lossy()));
    assert!(tool("pytest").is_absolute());
}

#[test]
fn transcripts_hide_paths_and_times() {
    let room = Room::new();
    let line = "pwd; echo ~ 2031-01-02T03:04:05Z 0.25s >&2; exit 3";
    assert_eq!(
        room.transcript(room.command("bash").args(["-c", line])),
        "exit 3\n--- stdout\n[REPO]\n--- stderr\n[HOME] [TIME] [DURATION]\n"
    );
}

#[test]
#[should_panic(expected = "the tool `no-such-tool` is missing")]
fn a_missing_tool_is_named() {
    tool("no-such-tool");
}
