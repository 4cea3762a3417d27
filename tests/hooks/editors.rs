//! Cursor and VS Code, which no test can start: payloads after their documentation.

use super::*;

fn cursor(agent: &Agent, program: &str, event: &str, mut fields: Value) -> String {
    fields["hook_event_name"] = json!(event);
    fields["conversation_id"] = json!("c1");
    fields["workspace_roots"] = json!([agent.room.home(), agent.room.repo()]);
    agent.feed(program, fields.to_string())
}

#[test]
fn cursor_checks_a_claim_in_the_second_folder_of_a_workspace() {
    let agent = Agent::new();
    let prompt = || {
        cursor(
            &agent,
            TRACKER,
            "beforeSubmitPrompt",
            json!({"prompt": "Go."}),
        )
    };
    let claim = || {
        cursor(
            &agent,
            TRACKER,
            "afterAgentResponse",
            json!({"text": "All tests pass."}),
        )
    };
    let stop = || cursor(&agent, GATE, "stop", json!({"status": "completed"}));
    assert_eq!(prompt() + &claim() + &prompt() + &stop(), SILENT.repeat(4));
    claim();
    has(
        &stop(),
        r#"{"followup_message":"sage-verify: your message says"#,
    );
}

#[test]
fn vscode_blocks_counts_a_run_once_and_reads_the_last_message() {
    let agent = Agent::new();
    let transcript = agent.room.root().join("transcript.jsonl");
    // Each event comes through two registrations.
    let fire = |program, event: &str, second: u8, mut fields: Value| {
        fields["hook_event_name"] = json!(event);
        fields["timestamp"] = json!(format!("2026-01-07T08:00:{second:02}.000Z"));
        fields["session_id"] = json!("v1");
        fields["cwd"] = json!(agent.room.repo());
        fields["transcript_path"] = json!(transcript);
        let answer = agent.feed(program, fields.to_string());
        assert_eq!(agent.feed(program, fields.to_string()), SILENT);
        answer
    };
    let call = |id: &str, command: &str| json!({"tool_name": "run_in_terminal", "tool_input": {"command": command}, "tool_use_id": id});
    fire(TRACKER, "UserPromptSubmit", 0, json!({"prompt": "Go."}));
    let said = json!({"type": "assistant.message", "data": {"content": "All tests pass."}});
    agent.room.write(&transcript, format!("{said}\n"));
    has(&fire(GATE, "Stop", 1, json!({})), "your message says");

    agent.room.sh(EDIT);
    let commit = |second| fire(GATE, "PreToolUse", second, call("c", "git commit -am x"));
    has(&commit(2), r#""permissionDecision":"deny""#);
    has(&commit(3), r#""permissionDecision":"deny""#);
    let mut run = call("t", "pytest -q");
    fire(TRACKER, "PreToolUse", 4, run.clone());
    run["tool_response"] = json!(agent.room.sh("pytest -q"));
    fire(TRACKER, "PostToolUse", 5, run);
    assert_eq!(commit(6), SILENT);
}
