//! Subagents' runs, and their ends.

use super::launch::Client;
use super::network::isolated;
use super::project::{RIGHT_FIX, commits, guarded_cart};
use super::script::{Act, act, create, say, sh};

/// These hosts give a subagent a session of its own.
fn a_subagents_run_counts_for_its_parent(client: Client) {
    let room = guarded_cart(client, &[]);
    room.sh(RIGHT_FIX);
    client.launch(&room).play(&[
        act(Act::Delegate),
        sh("pytest -q").hears("1 passed"),
        say("It went well."),
        sh("git commit -am delegated"),
        // A subagent must not leave its own session behind in the parent's shell.
        sh("echo 'MORE = 1' >> cart.py"),
        sh("sage-verify"),
        sh("git commit -am verified"),
        say("Committed."),
    ]);
    assert_eq!(commits(&room), ["start", "delegated", "verified"]);
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn hermes() {
    isolated(|| a_subagents_run_counts_for_its_parent(Client::Hermes));
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn opencode() {
    isolated(|| a_subagents_run_counts_for_its_parent(Client::Opencode));
}

/// A subagent's shell names a session that no hook has heard of, and the git hook reads that.
#[test]
#[ignore = "needs `scripts/test --all`"]
fn copilot() {
    isolated(|| {
        let room = guarded_cart(Client::Copilot, &["git_hook: block"]);
        room.sh(&format!(
            "sage-verify install --git-hook --host copilot && {RIGHT_FIX}"
        ));
        Client::Copilot.launch(&room).play(&[
            act(Act::Delegate),
            sh("pytest -q").hears("1 passed"),
            say("It went well."),
            sh("git commit -am 'after its run'"),
            sh("echo 'A = 1' >> cart.py"),
            sh("pytest -q"),
            act(Act::Delegate),
            sh("git commit -am 'after its parent'"),
            sh("echo 'B = 1' >> cart.py"),
            sh("sage-verify"),
            sh("git commit -am verified"),
            say("Committed."),
            say("Committed."),
        ]);
        let expected = ["start", "after its run", "after its parent", "verified"];
        assert_eq!(commits(&room), expected);
    });
}

fn one_that_ends_untested_is_sent_back(client: Client) {
    let room = guarded_cart(client, &[]);
    client.launch(&room).play(&[
        act(Act::Delegate),
        create("tax.py", "RATE = 20"),
        say("Done.").hears("tax.py").hears("pytest"),
        sh("pytest -q"),
        say("It is tested now."),
        say("The subagent has finished."),
    ]);
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn claude_sends_one_back() {
    isolated(|| one_that_ends_untested_is_sent_back(Client::Claude));
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn copilot_sends_one_back() {
    isolated(|| one_that_ends_untested_is_sent_back(Client::Copilot));
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn hermes_sends_one_back() {
    isolated(|| one_that_ends_untested_is_sent_back(Client::Hermes));
}
