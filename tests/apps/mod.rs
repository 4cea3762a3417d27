//! The bare command on real apps and real processes.

mod compose;
mod frameworks;
mod reports;
mod teardown;

use std::net::TcpListener;

use serde_json::Value;

use sage_harness::Room;

/// Runs `sage-verify --json`, which must exit with `code`, and returns its report.
#[track_caller]
fn verify(room: &Room, flags: &[&str], code: i32) -> Value {
    let done = room
        .command("sage-verify")
        .arg("--json")
        .args(flags)
        .assert()
        .code(code);
    serde_json::from_slice(&done.get_output().stdout).expect("one JSON object")
}

fn free_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
    listener.local_addr().expect("its address").port()
}

fn with_recipe(recipe: &Value) -> Room {
    let room = Room::new();
    room.write(
        ".sage/environment.json",
        serde_json::json!({"version": 1, "recipe": recipe}).to_string(),
    );
    room
}

/// The processes that work in the room's repo, as all do that a recipe starts.
#[cfg(target_os = "linux")]
fn processes_in(room: &Room) -> Vec<String> {
    let all = std::fs::read_dir("/proc")
        .expect("/proc")
        .flatten()
        .map(|entry| entry.path());
    let inside = all.filter(|it| {
        it.join("cwd")
            .read_link()
            .is_ok_and(|dir| dir.starts_with(room.repo()))
    });
    inside.map(|it| it.display().to_string()).collect()
}

#[cfg(not(target_os = "linux"))]
fn processes_in(room: &Room) -> Vec<String> {
    let listing = room.sh("repo=$PWD; cd /; /usr/sbin/lsof -t -a -d cwd +D \"$repo\"; true");
    listing.lines().map(str::to_owned).collect()
}

#[track_caller]
fn assert_torn_down(room: &Room, port: u16) {
    assert_eq!(processes_in(room), [""; 0]);
    assert!(
        std::net::TcpStream::connect(("127.0.0.1", port)).is_err(),
        "port {port} is still served"
    );
}
