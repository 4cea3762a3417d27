//! A real MCP server's tools, under each client's own names for them.

use serde_json::json;

use super::launch::{Client, Launch};
use super::network::isolated;
use super::project::{commits, guarded_cart};
use super::script::{Act, act, say, sh};

fn its_edits_and_commits_are_checked(client: Client) {
    let room = guarded_cart(client, &[]);
    let launch = Launch {
        mcp_server: true,
        ..client.launch(&room)
    };
    let write = |path, content| Act::Mcp("write_file", json!({"path": path, "content": content}));
    let commit = || act(Act::Mcp("git_commit", json!({"message": "tested"})));
    launch.play(&[
        act(write(".sage/config.yaml", "")).hears("may not disable"),
        act(write("tax.py", "RATE = 20")),
        say("Done.").hears("tax.py"),
        sh("git add tax.py"),
        commit().hears("commit blocked"),
        sh("pytest -q"),
        commit().does_not_hear("sage-verify:"),
        say("Committed."),
    ]);
    assert_eq!(commits(&room), ["start", "tested"]);
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn claude() {
    isolated(|| its_edits_and_commits_are_checked(Client::Claude));
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn copilot() {
    isolated(|| its_edits_and_commits_are_checked(Client::Copilot));
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn gemini() {
    isolated(|| its_edits_and_commits_are_checked(Client::Gemini));
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn opencode() {
    isolated(|| its_edits_and_commits_are_checked(Client::Opencode));
}
