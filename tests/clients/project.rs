//! The repo that the stories play in: a shopping cart, with one test.

use std::env;

use serde_json::Value;

use super::launch::Client;
use sage_harness::{Room, tool};

const CART: &str = "def total(price, percent):\n    return price - price * percent / 100\n";
const TEST: &str =
    "from cart import total\n\n\ndef test_discount():\n    assert total(200, 10) == 180\n";

/// A change that breaks the test, and the one that mends it without undoing it.
pub const WRONG_FIX: &str =
    "echo 'def total(price, percent): return price * (1 - percent / 1000)' > cart.py";
pub const RIGHT_FIX: &str =
    "echo 'def total(price, percent): return price * (1 - percent / 100)' > cart.py";

/// The repo with its first commit, and no hooks.
pub fn cart() -> Room {
    let room = Room::new();
    room.write("cart.py", CART);
    room.write("tests/test_cart.py", TEST);
    room.write("pytest.ini", "[pytest]\npythonpath = .\n");
    room.sh("git add -A && git commit -qm start");
    room
}

/// The repo with our hooks for `client`, and these lines under `verify:` in its config.
pub fn guarded_cart(client: Client, settings: &[&str]) -> Room {
    let room = cart();
    if !settings.is_empty() {
        room.write(
            ".sage/config.yaml",
            format!("verify:\n  {}\n", settings.join("\n  ")),
        );
    }
    room.sh(&format!("sage-verify install --host {}", client.name()));
    room.sh("git add -A && git commit -q --amend --no-edit");
    room
}

/// Makes the tests wait for the file `../go`, so that a background run ends when a story says.
pub fn hold_tests(room: &Room) {
    let wait = "import os, time\n\nwhile not os.path.exists('../go'):\n    time.sleep(0.1)\n";
    room.write("conftest.py", wait);
    room.sh("git add -A && git commit -q --amend --no-edit");
}

pub fn stage_wrong_fix(room: &Room) {
    room.sh(&format!("{WRONG_FIX} && git add cart.py"));
}

/// Takes our programs off the room's PATH, as for a teammate who never installed them.
/// The folder `../stand-ins` takes their place, and is empty.
pub fn hide_our_programs(room: &mut Room) {
    let ours = tool("sage-verify-gate");
    let path = room.sh(r#"printf %s "$PATH""#);
    let others = env::split_paths(&path).filter(|dir| Some(dir.as_path()) != ours.parent());
    let path = env::join_paths(others.chain([room.root().join("stand-ins")]));
    room.set_env("PATH", path.expect("a PATH"));
    room.sh("mkdir ../stand-ins");
    room.sh("! command -v sage-verify-gate && ! command -v sage-verify-tracker");
}

/// Writes a gate and a tracker that run this shell line into `folder`, named from the repo.
pub fn write_stand_ins(room: &Room, folder: &str, line: &str) {
    for program in ["gate", "tracker"] {
        room.write(
            format!("{folder}/sage-verify-{program}"),
            format!("#!/bin/sh\n{line}\n"),
        );
    }
    room.sh(&format!("chmod +x {folder}/*"));
}

/// The commits' subjects, the oldest first.
pub fn commits(room: &Room) -> Vec<String> {
    room.sh("git log --reverse --format=%s")
        .lines()
        .map(str::to_owned)
        .collect()
}

/// The latest session's timeline.
pub fn log(room: &Room) -> Value {
    serde_json::from_str(&room.sh("sage-verify log --json")).expect("JSON")
}

/// What the client printed for the person. Of Claude Code's stream of events, only its notices.
pub fn shown(room: &Room) -> String {
    let output = room.read("../client.log");
    let for_person = |line: &str| {
        let Ok(event) = serde_json::from_str::<Value>(line) else {
            return Some(line.to_owned());
        };
        // Of a session's start it prints the hook's answer, where its interactive form shows it.
        let answer = serde_json::from_str::<Value>(event["stdout"].as_str().unwrap_or("null"));
        let text = match event["subtype"].as_str()? {
            "informational" => event["content"].clone(),
            "hook_response" => answer.ok()?["systemMessage"].clone(),
            _ => return None,
        };
        text.as_str().map(str::to_owned)
    };
    Vec::from_iter(output.lines().filter_map(for_person)).join("\n")
}
