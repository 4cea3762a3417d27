//! What each host is sent.

use sage_host::{HookOutput, Reply, Say};
use serde_json::{Value, json};

use crate::documented::{copilot, cursor, vscode};
use crate::{capture, captures, read};

fn answer(payload: &Value, say: fn(String) -> Say) -> HookOutput {
    read(payload).answer(&Reply {
        to_agent: Some(say("why".into())),
        to_person: None,
    })
}

/// The answer is `expected` on stdout with exit 0; or nothing at all, for null.
#[track_caller]
fn check(payload: &Value, say: fn(String) -> Say, expected: &Value) {
    let answer = answer(payload, say);
    assert_eq!((answer.exit, answer.stderr.as_str()), (0, ""));
    let stdout = (!answer.stdout.is_empty()).then(|| serde_json::from_str(&answer.stdout).unwrap());
    assert_eq!(&stdout.unwrap_or(Value::Null), expected, "{payload}");
}

fn block() -> Value {
    json!({"decision": "block", "reason": "why"})
}

fn context(event: &str) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": "why"}})
}

fn permission(decision: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": "why",
    }})
}

#[test]
fn a_block() {
    let mut stdout = permission("deny");
    stdout["systemMessage"] = json!("why");
    let expected = HookOutput {
        stdout: format!("{stdout}\n"),
        stderr: "why\n".into(),
        exit: 2,
    };
    assert_eq!(answer(&capture("claude-pre-bash"), Say::Block), expected);
    check(
        &capture("codex-pre-commit"),
        Say::Block,
        &permission("deny"),
    );
    for host in ["gemini", "hermes", "opencode"] {
        check(
            &capture(&format!("{host}-pre-commit")),
            Say::Block,
            &block(),
        );
    }
    let deny = json!({"permission": "deny", "agent_message": "why", "user_message": "why"});
    check(&cursor("preToolUse", json!({})), Say::Block, &deny);
    let deny = json!({"permissionDecision": "deny", "permissionDecisionReason": "why"});
    check(&copilot(json!({"toolName": "bash"})), Say::Block, &deny);
    check(
        &vscode("PreToolUse", json!({})),
        Say::Block,
        &permission("deny"),
    );
}

#[test]
fn cursor_is_never_left_without_an_answer_before_a_call() {
    let answer = read(&cursor("preToolUse", json!({}))).answer(&Reply::default());
    assert_eq!(answer.stdout, "{\"permission\":\"allow\"}\n");
}

#[test]
fn a_question_is_a_block_where_the_host_cannot_ask() {
    check(&capture("claude-pre-bash"), Say::Ask, &permission("ask"));
    for host in ["codex", "gemini", "hermes", "opencode"] {
        let payload = capture(&format!("{host}-pre-commit"));
        let refusal = |_| {
            Say::Block(
                "why\nThis host cannot ask for approval: leave this step to the person.".into(),
            )
        };
        assert_eq!(answer(&payload, Say::Ask), answer(&payload, refusal));
    }
}

#[test]
fn context_names_the_event_that_it_answers() {
    for (name, expected) in [
        ("claude-failure-bash-exit-3", context("PostToolUseFailure")),
        ("claude-post-bash-ok", context("PostToolUse")),
        ("claude-prompt-task-failed", context("UserPromptSubmit")),
        ("claude-session-start-compact", context("SessionStart")),
        ("codex-pre-commit", context("PreToolUse")),
        ("gemini-post-shell-ok", context("AfterTool")),
        ("gemini-pre-commit", Value::Null),
        ("hermes-prompt", json!({"context": "why"})),
        ("opencode-session-start", json!({"context": "why"})),
        // There it would keep the turn going.
        ("claude-stop", Value::Null),
        ("claude-subagent-stop", Value::Null),
    ] {
        check(&capture(name), Say::Tell, &expected);
    }
    check(
        &json!({"tool_name": "Bash"}),
        Say::Tell,
        &context("PostToolUse"),
    );
    check(
        &cursor("sessionStart", json!({})),
        Say::Tell,
        &json!({"additional_context": "why"}),
    );
}

#[test]
fn a_nudge() {
    check(&capture("claude-stop"), Say::Continue, &context("Stop"));
    check(&capture("claude-subagent-stop"), Say::Continue, &block());
    check(
        &capture("claude-subagent-stop-compaction"),
        Say::Continue,
        &Value::Null,
    );
    let nested = json!({"hookEventName": "Stop", "decision": "block", "reason": "why"});
    check(
        &vscode("Stop", json!({})),
        Say::Continue,
        &json!({"hookSpecificOutput": nested}),
    );
    for host in ["codex", "gemini", "hermes", "opencode"] {
        check(&capture(&format!("{host}-stop")), Say::Continue, &block());
    }
    check(
        &cursor("stop", json!({})),
        Say::Continue,
        &json!({"followup_message": "why"}),
    );
    check(
        &copilot(json!({"stopReason": "end_turn"})),
        Say::Continue,
        &block(),
    );
}

#[test]
fn text_for_the_person_does_not_continue_a_turn() {
    let reply = Reply {
        to_agent: None,
        to_person: Some("a \"typo\"".into()),
    };
    let answer = read(&capture("claude-stop")).answer(&reply);
    assert_eq!(answer.stdout, "{\"systemMessage\":\"a \\\"typo\\\"\"}\n");
}

#[test]
fn no_reply_is_no_output_and_only_a_tool_call_can_be_blocked() {
    for name in captures::names() {
        let payload = capture(&name);
        assert_eq!(
            read(&payload).answer(&Reply::default()),
            HookOutput::default()
        );
        let blocked = answer(&payload, Say::Block) != HookOutput::default();
        assert_eq!(blocked, name.contains("-pre-"), "{name}");
    }
}
