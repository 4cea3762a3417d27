//! What is read from the files that payloads point to.

use std::path::PathBuf;

use sage_host::Background;
use sage_host::{EventKind, background_result};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{capture, check, describe, ending, read, with};

fn file(dir: &TempDir, name: &str, text: &str) -> PathBuf {
    let path = dir.path().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, text).unwrap();
    path
}

fn persisted_at(path: PathBuf) -> Value {
    let pointer = "/tool_response/persistedOutputPath";
    with(
        capture("claude-post-bash-long-persisted"),
        [(pointer, json!(path))],
    )
}

#[test]
fn long_output_is_read_from_the_tail_of_its_file_and_only_on_demand() {
    let dir = TempDir::new().unwrap();
    let text = format!("{}5 passed\n", "é\n".repeat(1_000_000));
    let payload = persisted_at(file(&dir, "long.txt", &text));
    assert_eq!(describe(&read(&payload).event.kind), r#"exit 0 """#);
    check(&payload, r#"exit 0 <.."5 passed""#);
}

#[test]
#[cfg(unix)]
fn only_a_regular_file_is_read() {
    let dir = TempDir::new().unwrap();
    let pipe = dir.path().join("pipe");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    for path in [pipe, dir.path().into(), dir.path().join("missing")] {
        check(&persisted_at(path), r#"exit 0 .."line 0001500 ......">"#);
    }
}

#[test]
fn a_background_task_has_ended_once_its_file_says_so() {
    let dir = TempDir::new().unwrap();
    for (text, expected) in [
        ("", None),
        ("tests/a.py ..  [100%]\n", None),
        ("[exited with code 0]\nstill going\n", None),
        (
            "2 passed\n[exited with code 0]\n",
            Some(r#"exit 0 "2 passed\n""#),
        ),
        (
            "1 failed\n\n[exited with code 1]",
            Some(r#"exit 1 "1 failed\n\n""#),
        ),
        (
            "1 passed\n[killed]\n",
            Some(r#"exit ? killed "1 passed\n""#),
        ),
    ] {
        let output = Some(file(&dir, "b1.output", text));
        let result = background_result(&Background { task: None, output });
        assert_eq!(result.as_ref().map(ending).as_deref(), expected, "{text}");
    }
    assert_eq!(background_result(&Background::default()), None);
}

#[test]
fn a_task_notice_names_its_call_and_brings_the_output() {
    let dir = TempDir::new().unwrap();
    let output = file(&dir, "b1.output", "1 failed\n[exited with code 1]\n");
    let notice = |status: &str, summary: &str| {
        let prompt = format!(
            "<task-notification>\n<task-id>b1</task-id>\n<tool-use-id>toolu_1</tool-use-id>\n\
             <output-file>{}</output-file>\n<status>{status}</status>\n{summary}</task-notification>",
            output.display()
        );
        json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt})
    };
    let summary =
        r#"<summary>Background command "echo "exit code 0"" failed with exit code 1</summary>"#;
    check(
        &notice("failed", summary),
        r#"task b1: exit 1 "1 failed\n""#,
    );
    // With no summary, the file decides: "completed" does not prove 0.
    check(&notice("completed", ""), r#"task b1: exit 1 "1 failed\n""#);
    check(&notice("running", ""), "task b1: ?");
    let kind = read(&notice("failed", "")).event.kind;
    assert!(matches!(kind, EventKind::TaskNotice { call: Some(id), .. } if id == "toolu_1"));
}

#[test]
fn codex_has_the_status_and_the_whole_output_in_its_transcript() {
    let cases = [
        ("post-shell-exit3", r#"exit 3 "1 failed\n""#),
        ("post-shell-codemode-exit3", r#"exit 3 "1 failed\n""#),
        ("post-shell-polled-exit4", r#"exit 4 "early\nlate\n""#),
    ];
    let lines =
        cases.map(|(case, _)| capture(&format!("codex-transcript-line-for-{case}")).to_string());
    let later = json!({"payload": {"call_id": "call_2", "output": "x".repeat(400_000)}});
    let dir = TempDir::new().unwrap();
    let transcript = file(
        &dir,
        "t.jsonl",
        &format!("{}\n{later}\n{{\"call_2", lines.join("\n")),
    );
    let payload = |case| {
        with(
            capture(&format!("codex-{case}")),
            [("/transcript_path", json!(transcript))],
        )
    };
    for (case, expected) in cases {
        check(&payload(case), expected);
    }
    check(&payload("post-shell-ok"), r#"exit ? <"out\nerr\n""#);
}

#[test]
fn gemini_keeps_a_background_commands_output_in_a_log() {
    let dir = TempDir::new().unwrap();
    file(
        &dir,
        ".gemini/tmp/background-processes/background-16253.log",
        "early\n",
    );
    let transcript = dir.path().join(".gemini/tmp/repo/chats/s.jsonl");
    let payload = with(
        capture("gemini-post-background-list"),
        [("/transcript_path", json!(transcript))],
    );
    check(&payload, r#"task 16253: exit 4 "early\n""#);
}

#[test]
fn copilot_names_the_file_that_has_long_output() {
    let dir = TempDir::new().unwrap();
    for (name, expected) in [
        ("1-copilot-tool-output-a.txt", r#"exit 0 "5 passed\n""#),
        ("another.txt", r#"exit 0 .."start">"#),
    ] {
        let text = format!(
            "Output too large to read at once (39.1 KB). Saved to: {}\n\n\
             Preview (first 500 chars):\nstart\n<exited with exit code 0>",
            file(&dir, name, "5 passed\n").display()
        );
        let fields = json!({
            "toolName": "bash", "toolArgs": {"command": "pytest"}, "toolResult": {"textResultForLlm": text},
        });
        check(&crate::documented::copilot(fields), expected);
    }
}
