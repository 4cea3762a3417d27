//! `scripts/tools` says what it could not install, and why.

use assert_cmd::assert::Assert;
use predicates::str::contains;

use crate::common::Room;

/// Runs a copy of the script on a list of its own, with only the system's programs on PATH.
fn install(list: &str, names: &[&str]) -> Assert {
    let room = Room::without_git();
    room.write("scripts/tools", include_str!("../scripts/tools"));
    room.write("scripts/test-tools.txt", list);
    room.sh("mkdir bin && for p in awk cut dirname flock grep mkdir sort tr; do ln -s $(type -P $p) bin; done");
    let mut bash = room.command("bash");
    bash.env("PATH", room.repo().join("bin"));
    bash.arg("scripts/tools").args(names).assert()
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
