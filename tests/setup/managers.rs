//! The real husky, lefthook, pre-commit and prek, each running the real gate beside its own hook.

use super::git_hook::{THEIR_PUSH_HOOK, push};
use super::{project, round_trip, see, shows};
use sage_harness::Room;

const THEIRS: &str = "sh -c 'echo theirs >>~/ran; test ! -e ~/refuse'";

/// With both hooks in place: red code is refused, green code lands, and theirs can refuse too.
#[track_caller]
fn both_hooks_run(room: &Room) {
    room.sh("git add -A && git commit -q --allow-empty --no-verify -m hooks");
    shows(
        room,
        "sage-verify doctor",
        &["exit 0", "git hook: in a throwaway repo, blocked"],
    );
    let commit = |change: &str| {
        let line = format!(": >~/ran; {change}; git commit -am change");
        let seen = see(room, &line);
        (seen.starts_with("exit 0"), room.read("../home/ran"), seen)
    };
    let (landed, _, seen) = commit("sed -i 's/a + b/a - b/' calc.py");
    assert!(!landed && seen.contains("test_add"), "{seen}");
    let (landed, ran, seen) = commit("sed -i 's/a - b/a + b + 0/' calc.py");
    assert!(landed && ran == "theirs\n", "{ran}{seen}");
    let (landed, ran, seen) = commit("echo 'X = 1' >>calc.py; touch ~/refuse");
    assert!(!landed && ran == "theirs\n", "{ran}{seen}");
    room.sh("rm ~/refuse; git checkout -q .");
}

/// `setup` makes the manager's hook, and is run again later, as package managers do.
#[track_caller]
fn beside(room: &Room, setup: &str, our_place: &str) {
    room.sh(&format!(
        "{setup} && git add -A && git commit -q --no-verify -m manager"
    ));
    round_trip(room, "--git-hook");
    shows(
        room,
        "sage-verify install --git-hook",
        &[&format!("{our_place} (the git hook)")],
    );
    room.sh(setup);
    both_hooks_run(room);
    assert_eq!(push(room, "exit 2"), "gate --pre-push HEAD\n");
}

fn with_pre_commit_config(more: &str) -> Room {
    let room = project();
    let hook = format!(
        "{{id: theirs, name: theirs, entry: \"{THEIRS}\", language: system, always_run: true}}"
    );
    room.write(
        ".pre-commit-config.yaml",
        format!("repos:\n- repo: local\n  hooks: [{hook}]\n{more}"),
    );
    room
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn husky() {
    let room = project();
    room.write(".husky/pre-commit", format!("{THEIRS}\nexit 0\n"));
    beside(&room, "husky", ".husky/pre-commit");
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn lefthook() {
    let room = project();
    room.write(
        "lefthook.yml",
        format!("# mine\npre-commit:\n  jobs:\n    - run: {THEIRS}\n"),
    );
    beside(&room, "lefthook install", "lefthook.yml");
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn lefthook_with_a_toml_config() {
    let room = project();
    room.write(
        "lefthook.toml",
        format!("[pre-commit.commands.mine]\nrun = \"{THEIRS}\"\n"),
    );
    beside(&room, "lefthook install", "lefthook-local.yml");
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn pre_commit() {
    beside(
        &with_pre_commit_config(""),
        "pre-commit install",
        ".git/hooks/pre-commit.legacy",
    );
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn prek() {
    beside(
        &with_pre_commit_config(""),
        "prek install",
        ".git/hooks/pre-commit.legacy",
    );
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn pre_commit_that_comes_after_us() {
    let room = with_pre_commit_config("");
    room.sh("sage-verify install --git-hook && pre-commit install");
    both_hooks_run(&room);
    shows(
        &room,
        "sage-verify uninstall --git-hook",
        &["removed  .git/hooks/pre-commit.legacy"],
    );
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn pre_commit_with_our_published_hook() {
    let room =
        with_pre_commit_config("- repo: ../ours\n  rev: v1\n  hooks:\n  - id: sage-verify\n");
    room.write(
        "../ours/.pre-commit-hooks.yaml",
        include_str!("../../.pre-commit-hooks.yaml"),
    );
    room.sh("cd ../ours && git init -q && git add -A && git commit -qm ours && git tag v1");
    room.sh("sed -i \"s|[.][.]/ours|$PWD/&|\" .pre-commit-config.yaml && pre-commit install");
    room.sh("sage-verify install --git-hook && test ! -e .git/hooks/pre-commit.legacy");
    both_hooks_run(&room);
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn a_manager_that_pushes_us_out_is_noticed() {
    for (file, text, setup) in [
        (
            "lefthook.yml",
            format!("pre-commit:\n  jobs:\n    - run: {THEIRS}\n"),
            "lefthook install",
        ),
        (".husky/pre-commit", format!("{THEIRS}\n"), "husky"),
    ] {
        let room = project();
        room.write(file, text);
        room.sh(&format!("sage-verify install --git-hook && {setup}"));
        shows(
            &room,
            "sage-verify doctor",
            &["exit 1", "but git does not get to that file"],
        );
        room.sh("sage-verify install --git-hook");
        both_hooks_run(&room);
    }
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn a_managers_own_push_hook_runs_too() {
    let lefthook =
        "pre-push:\n  commands:\n    a:\n      run: sh theirs.sh\n      use_stdin: true\n";
    let framework = "repos:\n- repo: local\n  hooks: [{id: a, name: a, language: system, always_run: true, \
        stages: [pre-push], pass_filenames: false, entry: \"sh -c 'echo theirs HEAD >>~/ran'\"}]\n";
    for (file, text, setup) in [
        (".husky/pre-push", THEIR_PUSH_HOOK, "husky"),
        ("lefthook.yml", lefthook, "lefthook install"),
        (
            ".pre-commit-config.yaml",
            framework,
            "pre-commit install -t pre-push",
        ),
        (
            ".pre-commit-config.yaml",
            framework,
            "prek install -t pre-push",
        ),
    ] {
        let room = project();
        room.write(file, text);
        room.write("theirs.sh", THEIR_PUSH_HOOK);
        room.sh(&format!(
            "{setup} && git add -A && git commit -q --no-verify -m manager"
        ));
        round_trip(&room, "--git-hook");
        room.sh("sage-verify install --git-hook");
        let ran = push(&room, "exit 0");
        let mut ran: Vec<_> = ran.lines().collect();
        ran.sort_unstable();
        assert_eq!(
            ran,
            ["gate --pre-push HEAD", "pushed", "theirs HEAD"],
            "{setup}"
        );
        assert!(!push(&room, "exit 2").contains("pushed"), "{setup}");
    }
}
