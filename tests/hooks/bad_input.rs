//! Nothing but a verdict makes a hook exit 2.

use super::*;

const COMMIT: &str = "git commit -am change";

/// A session whose next commit is blocked.
fn untested(config: &str) -> Agent {
    let agent = Agent::with(config);
    agent.runs(EDIT);
    agent
}

#[test]
fn a_bad_payload_allows_in_silence_and_leaves_its_cause() {
    let agent = untested("");
    let deep = "[".repeat(100_000);
    let nested = format!("git commit -am {}", "${".repeat(100_000));
    let nested = json!({"tool_name": "Bash", "tool_input": {"command": nested}}).to_string();
    #[rustfmt::skip]
    let payloads: [&[u8]; 10] = [
        b"", b"null", b"[]", b"{", b"\xff\xfe\0", b"{}", br#"{"tool_name": 3, "tool_input": [], "cwd": {}}"#,
        br#"{"tool_name": "Bash", "tool_input": {"command": null}}"#, deep.as_bytes(), nested.as_bytes(),
    ];
    for payload in payloads {
        assert_eq!(agent.feed(GATE, payload), SILENT);
        assert_eq!(agent.feed(TRACKER, payload), SILENT);
    }
    has(
        &agent.person("sage-verify doctor"),
        "the command nests more than",
    );
}

#[test]
fn a_bad_flag_allows() {
    let agent = untested("");
    for line in [
        "sage-verify-gate --nope",
        "sage-verify-gate --json",
        "sage-verify-tracker -x",
    ] {
        has(&agent.person(line), "exit 0\n");
    }
}

#[test]
fn a_lone_surrogate_is_still_judged() {
    let payload = r#"{"tool_name": "Bash", "tool_input": {"command": "git commit -am '\ud83d'"}}"#;
    has(&untested("").feed(GATE, payload), "exit 2\n");
}

#[test]
fn a_payload_needs_only_its_tool() {
    let agent = untested("");
    let bare =
        |command| json!({"tool_name": "Bash", "tool_input": {"command": command}}).to_string();
    has(&agent.feed(GATE, bare(COMMIT)), "run the tests");
    assert_eq!(agent.feed(TRACKER, bare("pytest")), SILENT);
    assert_eq!(agent.feed(GATE, bare(COMMIT)), SILENT);
}

#[test]
fn a_typo_in_the_config_is_told_once_and_leaves_the_gate_on() {
    let agent = untested("");
    agent
        .room
        .sh("printf 'verify:\\n  requier: full\\n' >> .sage/config.yaml");
    let told = agent.runs("true") + &agent.hook(TRACKER, "UserPromptSubmit", json!({}));
    assert_eq!(told, SILENT.repeat(2), "it was told before the call");
    has(&agent.asks(COMMIT), "exit 2\n");
    has(
        &agent.person("sage-verify-gate --explain"),
        "config:  .sage/config.yaml, line 3",
    );
    let next = agent.in_session("s2");
    has(
        &next.hook(TRACKER, "SessionStart", json!({})),
        "person: sage-verify: .sage/config.yaml, line 3",
    );
    assert_eq!(next.hook(TRACKER, "SessionStart", json!({})), SILENT);
}

#[test]
fn a_ledger_that_cannot_take_a_run_does_not_lock_the_repo() {
    for damage in ["ln -s ../.. .sage/tmp", "touch .sage/tmp"] {
        let agent = untested("");
        agent.room.sh(&format!("rm -r .sage/tmp && {damage}"));
        assert_eq!(agent.runs("pytest"), SILENT);
        has(
            &agent.asks(COMMIT),
            "person: sage-verify: this command goes through unchecked",
        );
        assert_eq!(agent.stops("All tests pass."), SILENT);
    }
}

#[test]
fn a_repo_with_no_config_is_left_untouched() {
    let agent = Agent::unseen(Room::new(), "");
    agent.room.sh("rm -r .sage && git add -A");
    agent.hook(TRACKER, "SessionStart", json!({}));
    assert_eq!(agent.runs("pytest") + &agent.asks(COMMIT), SILENT.repeat(2));
    assert_eq!(agent.feed(GATE, "{"), SILENT);
    assert!(!agent.room.repo().join(".sage").exists());
}
