//! Payloads that were not captured, but written after a host's documentation or source.

use sage_host::Host;
use serde_json::{Value, json};

use crate::{capture, check, read, with};

fn merged(mut payload: Value, fields: Value) -> Value {
    if let (Some(payload), Value::Object(fields)) = (payload.as_object_mut(), fields) {
        payload.extend(fields);
    }
    payload
}

pub fn cursor(event: &str, fields: Value) -> Value {
    let common = json!({
        "hook_event_name": event, "conversation_id": "c1", "generation_id": "g1",
        "cursor_version": "2.4.0", "workspace_roots": ["/repo"],
    });
    merged(common, fields)
}

pub fn copilot(fields: Value) -> Value {
    merged(
        json!({"sessionId": "c1", "timestamp": 1_704_614_400_000_u64, "cwd": "/repo"}),
        fields,
    )
}

pub fn vscode(event: &str, fields: Value) -> Value {
    let common = json!({
        "hook_event_name": event, "session_id": "c1", "timestamp": "2026-01-07T08:00:00.000Z",
        "cwd": "/repo", "transcript_path": "/transcripts/c1.jsonl", "tool_use_id": "t1",
    });
    merged(common, fields)
}

#[track_caller]
fn check_envelope(payload: &Value, host: Host, dir: &str) {
    let event = read(payload).event;
    assert_eq!((event.host, event.dir), (host, Some(dir.into())));
    assert_eq!(event.session.unwrap().as_str().to_owned(), "c1");
}

#[test]
fn cursor_events() {
    let shell = |event, fields| {
        let call = json!({
            "tool_name": "Shell", "tool_use_id": "t1", "cwd": "",
            "tool_input": {"command": "pytest", "working_directory": "api"},
        });
        cursor(event, merged(call, fields))
    };
    check_envelope(&shell("preToolUse", json!({})), Host::Cursor, "/repo/api");
    check(&shell("preToolUse", json!({})), "before $ pytest");
    check(&shell("PreToolUse", json!({})), "before $ pytest");
    for (output, expected) in [
        (
            r#"{"exitCode":0,"stdout":"1 passed"}"#,
            r#"exit 0 "1 passed""#,
        ),
        (
            r#"{"exitCode":1,"output":"1 failed"}"#,
            r#"exit 1 "1 failed""#,
        ),
        ("1 failed", r#"exit ? "1 failed""#),
    ] {
        check(
            &shell("postToolUse", json!({"tool_output": output})),
            expected,
        );
    }
    for (failure, expected) in [
        ("error", r#"exit 1 "no""#),
        ("timeout", r#"exit ? killed "no""#),
        ("permission_denied", "not run $ pytest"),
    ] {
        let fields = json!({"failure_type": failure, "error_message": "no"});
        check(&shell("postToolUseFailure", fields), expected);
    }
    let delete = json!({"tool_name": "Delete", "tool_input": {"file_path": "a.py"}});
    check(&cursor("preToolUse", delete), "before delete a.py");
    check(
        &cursor("beforeSubmitPrompt", json!({"prompt": "go"})),
        r#"prompt "go""#,
    );
    check(
        &cursor("stop", json!({"status": "completed"})),
        r#"stop """#,
    );
    check(
        &cursor("stop", json!({"status": "aborted"})),
        r#"failed stop """#,
    );
}

#[test]
fn cursor_has_several_folders_and_writes_them_as_in_a_url() {
    let roots = json!({"workspace_roots": ["/c:/Users/me/api", "/web"]});
    let event = read(&cursor("stop", roots)).event;
    assert_eq!(event.dir, Some("c:/Users/me/api".into()));
    assert_eq!(event.other_dirs, [std::path::Path::new("/web")]);
}

#[test]
fn vscode_events() {
    let start = vscode("SessionStart", json!({"source": "new"}));
    check_envelope(&start, Host::Copilot, "/repo");
    check(&start, "start");
    let call = |event, name: &str, input: Value, response: &str| {
        let fields = json!({"tool_name": name, "tool_input": input, "tool_response": response});
        vscode(event, fields)
    };
    let pytest = || json!({"command": "pytest"});
    check(
        &call("PreToolUse", "run_in_terminal", pytest(), ""),
        "before $ pytest",
    );
    check(
        &call("PreToolUse", "read_file", pytest(), ""),
        "before other",
    );
    check(
        &call("PreToolUse", "runTests", json!({}), ""),
        "before $ tool:runTests",
    );
    let one = |path| json!({"filePath": path, "oldString": "a", "newString": "b"});
    let input = json!({"replacements": [one("x"), one("y")]});
    check(
        &call("PreToolUse", "multi_replace_string_in_file", input, ""),
        r#"before edit x [("a", "b")], edit y [("a", "b")]"#,
    );
    for (response, expected) in [
        ("1 passed", r#"exit ? "1 passed""#),
        (
            "F\n\nCommand exited with code 1",
            r#"exit 1 "F\n\nCommand exited with code 1""#,
        ),
        (
            "Note: Command timed out",
            r#"exit ? "Note: Command timed out">"#,
        ),
    ] {
        check(
            &call("PostToolUse", "run_in_terminal", pytest(), response),
            expected,
        );
    }
}

#[test]
fn copilot_gives_one_time_in_two_forms() {
    let fired = |time| {
        read(&copilot(json!({"timestamp": time, "prompt": "go"})))
            .event
            .fired
    };
    let of_day = fired(json!("2026-01-07T08:00:01.250Z")).map(|at| at % 86_400_000);
    assert_eq!(of_day, Some(28_801_250));
    assert_eq!(fired(json!(1_767_772_801_250_u64)), Some(1_767_772_801_250));
    assert_eq!(fired(json!("T99999999999:0:0.0Z")), None);
}

#[test]
fn copilot_events_have_no_name() {
    let call = json!({"toolName": "bash", "toolArgs": r#"{"command":"pytest"}"#});
    check_envelope(&copilot(call.clone()), Host::Copilot, "/repo");
    check(&copilot(call.clone()), "before $ pytest");
    let after = |call: &Value, text| {
        let result = json!({"toolResult": {"resultType": "success", "textResultForLlm": text}});
        copilot(merged(call.clone(), result))
    };
    for (text, expected) in [
        (
            "1 failed\n<shellId: 2 completed with exit code 1>",
            r#"exit 1 "1 failed\n""#,
        ),
        (
            "1 passed\n<exited with exit code 0>",
            r#"exit 0 "1 passed\n""#,
        ),
        (
            "..\n<command with shellId: 2 is still running after 30 seconds>",
            "background 2",
        ),
        ("<b>exit code 0</b>", r#"exit ? "<b>exit code 0</b>""#),
    ] {
        check(&after(&call, text), expected);
    }
    let later = after(
        &json!({"toolName": "read_bash"}),
        "ok\n<shellId: 2 completed with exit code 0>",
    );
    check(&later, r#"task 2: exit 0 <"ok\n""#);
    let create = json!({"toolName": "create", "toolArgs": {"path": "a.py", "file_text": "x"}});
    check(&copilot(create), r#"before write a.py "x""#);
    check(
        &copilot(json!({"source": "new", "initialPrompt": "go"})),
        "start",
    );
    check(&copilot(json!({"prompt": "go"})), r#"prompt "go""#);
    check(&copilot(json!({"stopReason": "end_turn"})), r#"stop """#);
    check(
        &copilot(json!({"stopReason": "end_turn", "agentName": "explore", "response": "ok"})),
        r#"subagent stop "ok""#,
    );
}

#[test]
fn copilot_running_claude_codes_registration() {
    let payload = json!({
        "hook_event_name": "PostToolUse", "session_id": "c1", "timestamp": "2026-01-07T08:00:00Z",
        "cwd": "/repo", "tool_name": "Bash", "tool_input": {"command": "pytest"},
        "tool_result": {"text_result_for_llm": "<shellId: 0 completed with exit code 1>"},
    });
    check_envelope(&payload, Host::Copilot, "/repo");
    check(&payload, r#"exit 1 """#);
}

#[test]
fn several_replacements() {
    let edits =
        json!([{"old_string": "a", "new_string": "b"}, {"old_string": "c", "new_string": ""}]);
    let input = json!({"file_path": "a.py", "edits": edits});
    let payload = with(
        capture("claude-pre-edit"),
        [("/tool_name", json!("MultiEdit")), ("/tool_input", input)],
    );
    check(&payload, r#"before edit a.py [("a", "b"), ("c", "")]"#);
}

#[test]
fn a_patch_names_every_file_that_it_touches() {
    let patch = "*** Begin Patch\r\n*** Delete File: old one.py\r\n\
        *** Update File: a.py\n*** Move to: b.py\n@@\n-x\n+y\n\
        *** Update File: c.py\n@@ def f():\n keep\n-*** Add File: no.py\n+é\n@@\n-gone\n*** End of File\n\
        *** Update File: d.py\n@@\n+appended\n*** End Patch";
    let expected = r#"after delete old one.py, delete a.py, change b.py, edit c.py [("keep\n*** Add File: no.py\n", "keep\né\n"), ("gone\n", "")], change d.py"#;
    check(
        &with(
            capture("codex-post-edit"),
            [("/tool_input/command", json!(patch))],
        ),
        expected,
    );
    let input = json!({"mode": "patch", "patch": patch});
    check(
        &with(capture("hermes-post-edit"), [("/tool_input", input)]),
        expected,
    );
    let changes = [
        ("/input/tool", json!("apply_patch")),
        ("/input/args", json!({"patchText": patch})),
    ];
    check(&with(capture("opencode-post-edit"), changes), expected);
}

#[test]
fn gemini_output_that_looks_like_its_trailer_or_is_no_output() {
    for (text, expected) in [
        (
            "Output: Exit Code: 3\nfine\nProcess Group PGID: 1",
            r#"exit 0 "Exit Code: 3\nfine""#,
        ),
        (
            "Output: Error: expected\nProcess Group PGID: 1",
            r#"exit 0 "Error: expected""#,
        ),
        (
            "Output: x\nExit Code: 2\nBackground PIDs: 4, 5\nProcess Group PGID: 1",
            r#"exit 2 "x""#,
        ),
        (
            "<untrusted_context source=\"remote\">\nOutput: x\n</untrusted_context>",
            r#"exit 0 "x""#,
        ),
        (
            "All of the tests passed.",
            r#"exit ? <"All of the tests passed.">"#,
        ),
    ] {
        let change = ("/tool_response/llmContent", json!(text));
        check(&with(capture("gemini-post-shell-ok"), [change]), expected);
    }
}

#[test]
fn hermes_words_the_end_of_a_process_as_a_prompt() {
    for (how, expected) in [
        (
            "completed normally (exit code 0).",
            r#"task proc_1: exit 0 <"[100%]""#,
        ),
        ("exited (exit code 1).", r#"task proc_1: exit 1 <"[100%]""#),
        (
            "terminated by Hermes (exit code -15, SIGTERM).",
            r#"task proc_1: exit -15 killed <"[100%]""#,
        ),
    ] {
        let text = format!(
            "[IMPORTANT: Background process proc_1 {how}\nCommand: pytest\nOutput:\n[100%]]"
        );
        check(
            &with(
                capture("hermes-prompt"),
                [("/extra/user_message", json!(text))],
            ),
            expected,
        );
    }
}

#[test]
fn a_directory_may_start_at_home() {
    let payload = with(
        capture("hermes-pre-shell"),
        [("/tool_input/workdir", json!("~/api"))],
    );
    assert_eq!(
        read(&payload).event.dir,
        std::env::home_dir().map(|home| home.join("api"))
    );
}

#[test]
fn hermes_on_a_messaging_service() {
    let on = |platform| {
        with(
            capture("hermes-stop"),
            [("/extra/platform", json!(platform))],
        )
    };
    check(&on("telegram"), r#"chat stop "done""#);
    check(&on("tui"), r#"stop "done""#);
    check(&on("subagent"), "other");
}
