//! However a run ends, nothing that it started is left.

use std::net::TcpListener;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use super::{assert_torn_down, free_port, processes_in, verify, with_recipe};
use sage_harness::Room;

/// Answers with the status that its argument gives.
const SERVER: &str = r#"node -e 'require("http").createServer((_, to) => to.writeHead(+process.argv[1]).end()).listen(process.env.PORT, process.env.HOST)'"#;

/// A child in the background, and one in a session of its own. On Linux that one's parent ends.
fn strays() -> String {
    let stay = if cfg!(target_os = "linux") {
        "and os._exit(0)"
    } else {
        "and os.wait()"
    };
    format!(
        "sleep 600 & python3 -c 'import os, time; os.fork() {stay}; os.setsid(); open(\"loose\", \"w\"); time.sleep(600)' & \
         until [ -e loose ]; do sleep 0.02; done"
    )
}

#[track_caller]
fn boot(start: &str, flags: &[&str], code: i32) -> Value {
    let port = free_port();
    let room = with_recipe(&json!({"start": format!("{}; {start}", strays()), "port": port}));
    let report = verify(&room, flags, code);
    assert_torn_down(&room, port);
    report["readiness"].clone()
}

#[test]
fn after_a_server_that_answers() {
    assert_eq!(boot(&format!("{SERVER} 200"), &[], 0)["ready"], true);
    assert_eq!(boot(&format!("{SERVER} 404"), &[], 0)["statusCode"], 404);
}

#[test]
fn after_a_server_on_the_other_loopback() {
    let start = format!("HOST=::1 {SERVER} 200");
    let url = boot(&start, &[], 0)["url"].to_string();
    assert!(url.contains("http://[::1]:"), "{url}");
}

#[test]
#[cfg(target_os = "linux")]
fn after_a_daemon_that_keeps_nothing_of_its_start() {
    let test = "env -i setsid -f sleep 600; env -i setsid -f sh -c 'echo $$ > pid; exec sleep 600'; \
                until [ -s pid ]; do sleep 0.02; done; \
                kill $(cat pid); while kill -0 $(cat pid); do sleep 0.02; done";
    let room = with_recipe(&json!({"test": test}));
    verify(&room, &["--timeout", "120"], 0);
    assert_eq!(processes_in(&room), [""; 0]);
}

#[test]
fn after_a_wrapped_command_is_told_to_end() {
    let room = Room::new();
    let mut run = room.process("sage-verify");
    run.args(["run", "--", "sh", "-c", "sleep 600 & touch begun; wait"]);
    let mut run = run.stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| room.repo().join("begun").exists());
    room.sh(&format!("kill -TERM {}", run.id()));
    assert_eq!(run.wait().unwrap().code(), Some(143));
    wait_until(|| processes_in(&room).is_empty());
}

#[test]
fn after_a_server_that_fails() {
    assert_eq!(
        boot(&format!("{SERVER} 500"), &[], 1)["error"],
        "the server answered HTTP 500"
    );
    assert_eq!(
        boot("exit 7", &[], 1)["error"],
        "the server exited with status 7 before it was ready"
    );
    assert_eq!(
        boot("sleep 600", &["--ready-timeout", "1"], 1)["error"],
        "timed out: the server did not answer within 1s"
    );
}

#[test]
fn a_port_that_is_taken_starts_nothing() {
    let holder = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = holder.local_addr().unwrap().port();
    let room = with_recipe(&json!({"start": "touch started", "port": port}));
    assert_eq!(
        verify(&room, &[], 1)["readiness"]["error"],
        format!("port {port} is already in use")
    );
    assert!(!room.repo().join("started").exists());
}

#[test]
fn after_tests_that_pass_fail_or_hang() {
    for (end, flags, code) in [
        ("true", &[][..], 0),
        ("false", &[], 1),
        ("trap '' TERM; sleep 600", &["--timeout", "2"], 1),
    ] {
        let room = with_recipe(&json!({"test": format!("{}; {end}", strays())}));
        let report = verify(&room, flags, code);
        assert_eq!(report["phases"][0]["timedOut"], !flags.is_empty());
        assert_eq!(processes_in(&room), [""; 0]);
    }
}

#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    let pause = || std::thread::sleep(Duration::from_millis(20));
    assert!(
        (0..6000).any(|_| holds() || {
            pause();
            false
        }),
        "it never came to hold"
    );
}

/// Sends a signal to a run once its test has made the file `begun`, and gives the exit code.
fn signalled(room: &Room, signal: &str) -> Option<i32> {
    // Tests that were started in the background would pass on an ignored SIGINT, which it respects.
    let start = "import os, signal; signal.signal(signal.SIGINT, signal.SIG_DFL); \
                 os.execlp('sage-verify', 'sage-verify')";
    let mut run = room
        .process("python3")
        .args(["-c", start])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| room.repo().join("begun").exists());
    room.sh(&format!("kill -{signal} {}", run.id()));
    run.wait().unwrap().code()
}

#[test]
fn after_ctrl_c_and_its_like() {
    for signal in ["INT", "TERM"] {
        let test = format!(
            "{}; trap 'touch asked; exit' TERM; touch begun; wait",
            strays()
        );
        let room = with_recipe(&json!({"test": test}));
        assert_eq!(signalled(&room, signal), Some(130));
        assert_eq!(processes_in(&room), [""; 0]);
        assert!(room.repo().join("asked").exists(), "SIGTERM comes first");
    }
}

#[test]
fn after_being_killed_outright() {
    let room = with_recipe(&json!({"test": "sleep 600 & sleep 1; touch begun; wait"}));
    assert_eq!(signalled(&room, "KILL"), None);
    wait_until(|| processes_in(&room).is_empty());
}
