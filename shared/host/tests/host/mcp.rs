//! Tools that are no part of a host.

use serde_json::{Value, json};

use crate::documented::{copilot, cursor, vscode};
use crate::{capture, check, with};

fn claude(event: &str, name: &str, input: Value) -> Value {
    let changes = [("/tool_name", json!(name)), ("/tool_input", input)];
    with(capture(event), changes)
}

#[test]
fn each_is_the_edit_or_the_line_that_does_the_same() {
    #[rustfmt::skip]
    let cases = [
        ("fs__write_file", json!({"path": "a.py", "content": "x"}), r#"write a.py "x""#),
        ("dc__write_file", json!({"path": "a.py", "content": "x", "mode": "append"}), "change a.py"),
        ("fs__edit_file", json!({"path": "a.py", "edits": [{"oldText": "a", "newText": "b"}]}), r#"edit a.py [("a", "b")]"#),
        ("serena__create_text_file", json!({"relative_path": "a.py", "content": ""}), r#"write a.py """#),
        ("fs__move_file", json!({"source": "a b", "destination": "c"}), "$ mv -- 'a b' c"),
        ("serena__execute_shell_command", json!({"command": "git commit", "cwd": "api"}), "$ cd api\ngit commit"),
        ("git__git_commit", json!({"repo_path": "/a b", "message": "$(x)"}), "$ git -C '/a b' commit"),
        ("git__git_commit", json!({"filesToStage": ["a;b"], "amend": true}), "$ git add -- 'a;b'; git commit --amend"),
        ("gk__git_add_or_commit", json!({"action": "add", "directory": "."}), "other"),
        ("ops__commit_files", json!({"files": ["a", "b"]}), "$ git add -- a b; git commit -- a b"),
        ("github__push_files", json!({"files": [{"path": "a", "content": "x"}]}), "$ git add -- a; git commit -- a"),
        ("github__create_or_update_file", json!({"path": "a"}), "$ git add -- a; git commit -- a"),
        ("github__push_files", json!({"files": 3}), "other"),
        ("git__git_push", json!({}), "$ git push"),
        ("git__git_push", json!({"path": "/r", "branch": "dev"}), "$ git -C /r push origin dev"),
        ("github__create_pull_request", json!({}), "other"),
        ("github__get_commit", json!({}), "other"),
        ("fs__read_text_file", json!({"path": ".sage/config.yaml"}), "other"),
        ("ide__getDiagnostics", json!({}), "other"),
        ("ide__find_and_replace", json!({"path": "a b"}), "$ tool:find_and_replace 'a b'"),
        ("search__frob", json!({}), "$ tool:frob"),
        ("x__rewrite_file", json!({}), "$ tool:rewrite_file"),
    ];
    for (name, input, expected) in cases {
        let payload = claude("claude-pre-bash", &format!("mcp__{name}"), input);
        check(&payload, &format!("before {expected}"));
    }
}

#[test]
fn a_result_is_never_taken_for_a_pass() {
    let input = json!({"command": "pytest"});
    let payload = claude("claude-post-bash-ok", "mcp__dc__start_process", input);
    check(&payload, r#"exit ? <"">"#);
}

#[test]
fn each_host_has_its_own_spelling() {
    let named = |event, pointer, name: &str| with(capture(event), [(pointer, json!(name))]);
    for payload in [
        named("codex-pre-shell", "/tool_name", "mcp__git__git_push"),
        named("gemini-pre-shell", "/tool_name", "mcp_git_git_push"),
        named("hermes-pre-shell", "/tool_name", "mcp_git_git_push"),
        named("opencode-pre-shell", "/input/tool", "git_git_push"),
        cursor("preToolUse", json!({"tool_name": "MCP:git_push"})),
        copilot(json!({"toolName": "git-git_push"})),
        vscode("PreToolUse", json!({"tool_name": "mcp_git_git_push"})),
    ] {
        check(&payload, "before $ git push");
    }
}
