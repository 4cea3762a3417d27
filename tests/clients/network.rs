//! Keeps a client from reaching anything but its scripted model.

use std::process::Command;
use std::{env, thread};

const INSIDE: &str = "SAGE_TEST_ISOLATED";

/// Runs the calling test again, in a network namespace that has only loopback.
///
/// Where the system allows none, `test` runs here, and only the proxy variables that every launch
/// sets keep the client in.
pub fn isolated(test: impl FnOnce()) {
    if env::var_os(INSIDE).is_some() {
        return test();
    }
    if !unshare()
        .arg("true")
        .output()
        .is_ok_and(|probe| probe.status.success())
    {
        eprintln!("no network namespace for this client: `unshare` or `ip` is missing or refused");
        return test();
    }
    let thread = thread::current();
    let done = unshare()
        .arg(env::current_exe().expect("the test program"))
        .args([
            "--exact",
            thread.name().expect("the test's name"),
            "--include-ignored",
            "--nocapture",
        ])
        .env(INSIDE, "1")
        .output()
        .expect("`unshare` starts");
    let [stdout, stderr] = [&done.stdout, &done.stderr].map(|text| String::from_utf8_lossy(text));
    eprint!("{stderr}");
    assert!(stdout.contains("test result: ok. 1 passed"), "{stdout}");
}

fn unshare() -> Command {
    let mut command = Command::new("unshare");
    let script = r#"PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@""#;
    command.args(["--map-root-user", "--net", "sh", "-c", script, "sh"]);
    command
}
