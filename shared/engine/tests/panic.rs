//! No input is known to make a hook panic, so this program plays one that does.

use std::process::Command;
use std::{env, fs};

use sage_state::Ledger;

const AS_HOOK: &str = "SAGE_TEST_AS_HOOK";

#[test]
fn a_panic_allows_in_silence_and_its_cause_is_kept() {
    if env::var_os(AS_HOOK).is_some() {
        sage_engine::hook::fail_open("a-hook", || panic!("a broken rule"));
        unreachable!("the panic ends the process");
    }
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join(".sage")).unwrap();
    fs::write(dir.path().join(sage_config::PATH), "hard_enforcement: true").unwrap();
    let mut hook = Command::new(env::current_exe().unwrap());
    hook.arg("--nocapture").current_dir(dir.path()).env_clear();
    let ended = hook
        .envs([(AS_HOOK, "1"), ("RUST_BACKTRACE", "1")])
        .output();
    let ended = ended.unwrap();

    assert_eq!(
        (ended.status.code(), &ended.stderr[..]),
        (Some(0), &b""[..])
    );
    let faults = Ledger::at(dir.path()).faults().unwrap();
    assert_eq!(faults.len(), 1, "{faults:?}");
    assert!(faults[0].cause.contains("a broken rule"), "{faults:?}");
}
