//! `scripts/tools` says what it could not install, and why.

use assert_cmd::assert::Assert;
use predicates::str::contains;

use sage_harness::Room;

/// Runs a copy of the script on a list of its own, with no package client on PATH.
fn install(list: &str, names: &[&str]) -> Assert {
    let room = Room::without_git();
    room.write("scripts/tools", include_str!("../scripts/tools"));
    room.write("scripts/test-tools.txt", list);
    let mut python = room.command("python3");
    python.env("PATH", room.repo().join("bin"));
    python.arg("scripts/tools").args(names).assert()
}

#[test]
fn a_missing_client_is_named_for_each_tool() {
    install("go conda go go=1\nvite npm - vite@1\n", &[])
        .failure()
        .stderr(contains("go needs `micromamba`"))
        .stderr(contains("vite needs `npm`"))
        .stderr(contains("not installed: go vite"));
}

#[test]
fn an_unlisted_tool_is_named() {
    let done = install("go conda go go=1\n", &["zig"]);
    done.failure().stderr(contains("a tool named zig"));
}

#[test]
fn one_tool_has_one_source() {
    let done = install("go conda go go=1\ngo npm - go@1\n", &[]);
    done.failure().stderr(contains("not: conda and npm"));
}
