//! Where the git hook goes, and how it gets on with a hook that is there.
//!
//! A stand-in for the gate notes that it ran and exits as it is told to.

use super::{check, round_trip, shows, unchanged_by, write_script};
use sage_harness::Room;

const INSTALL: &str = "sage-verify install --git-hook";

/// Commits with a gate that ends in `ending`. Gives the hooks that ran, and whether it landed.
fn commit(room: &Room, dir: &str, ending: &str) -> String {
    let gate = format!("#!/bin/sh\necho \"gate $*\" >>~/ran\n{ending}\n");
    write_script(room, "../stand-in/sage-verify-gate", &gate);
    room.sh(&format!(
        ": >~/ran; PATH=$PWD/../stand-in:$PATH; cd {dir}
        git commit -q --allow-empty -m x && echo landed >>~/ran; cat ~/ran"
    ))
}

#[test]
fn only_exit_2_stops_a_commit() {
    let room = Room::new();
    room.sh(INSTALL);
    assert_eq!(commit(&room, ".", "exit 2"), "gate --git-hook\n");
    for ending in ["exit 0", "exit 1", "exit 101", "kill -KILL $$"] {
        assert_eq!(
            commit(&room, ".", ending),
            "gate --git-hook\nlanded\n",
            "{ending}"
        );
    }
    room.sh("git=$(command -v git); PATH=/usr/bin:/bin $git commit --allow-empty -m missing");
}

#[test]
fn a_hook_that_is_there_runs_first_and_can_refuse() {
    for hook in [
        "#!/bin/sh\necho theirs >>~/ran\ntest ! -e ~/refuse",
        "#!/usr/bin/env bash\nset -euo pipefail\n[[ ${0##*/} == pre-commit ]]\necho theirs >>~/ran\nexec test ! -e ~/refuse\n",
        "#!/bin/sh -e\necho theirs >>~/ran\ntest ! -e ~/refuse\nexit 0\n",
        "echo theirs >>~/ran\ntest ! -e ~/refuse\n",
        "#!/usr/bin/env python3\nfrom pathlib import Path\nprint('theirs', file=open(Path.home() / 'ran', 'a'))\nexit((Path.home() / 'refuse').exists())\n",
    ] {
        for making in ["cp ../hook", "ln -s ../../../hook"] {
            if making.starts_with("ln") && hook.contains("${0##*/}") {
                continue;
            }
            let room = Room::new();
            write_script(&room, "../hook", hook);
            room.sh(&format!("{making} .git/hooks/pre-commit"));
            round_trip(&room, "--git-hook");
            room.sh(INSTALL);
            assert_eq!(room.read("../hook"), hook);
            assert_eq!(
                commit(&room, ".", "exit 0"),
                "theirs\ngate --git-hook\nlanded\n",
                "{hook}"
            );
            assert_eq!(
                commit(&room, ".", "exit 1"),
                "theirs\ngate --git-hook\nlanded\n",
                "{hook}"
            );
            assert_eq!(
                commit(&room, ".", "exit 2"),
                "theirs\ngate --git-hook\n",
                "{hook}"
            );
            room.sh("touch ~/refuse");
            assert_eq!(commit(&room, ".", "exit 0"), "theirs\n", "{hook}");
        }
    }
}

#[test]
fn a_hook_that_was_switched_off_stays_off() {
    let room = Room::new();
    room.write(".git/hooks/pre-commit", "#!/bin/sh\necho theirs >>~/ran\n");
    round_trip(&room, "--git-hook");
    room.sh(INSTALL);
    assert_eq!(commit(&room, ".", "exit 0"), "gate --git-hook\nlanded\n");
}

#[test]
fn a_hook_that_needs_its_name_is_not_renamed() {
    let room = Room::new();
    write_script(
        &room,
        "dispatch",
        "#!/bin/sh\nexec \"hooks/$(basename \"$0\")\"\n",
    );
    room.sh("ln -s ../../dispatch .git/hooks/pre-commit");
    unchanged_by(&room, || {
        check(
            &room,
            INSTALL,
            "\
exit 1
--- stderr
sage-verify: cannot set .git/hooks/pre-commit aside: it acts on the name that it is called by
hint: have that hook run this line last: sage-verify-gate --git-hook || [ $? -ne 2 ]
",
        );
    });
}

#[test]
fn lines_added_to_our_hook_outlast_it() {
    let room = Room::new();
    room.sh(&format!(
        "{INSTALL} && echo 'echo theirs >>~/ran' >>.git/hooks/pre-commit"
    ));
    assert_eq!(commit(&room, ".", "exit 2"), "gate --git-hook\n");
    room.sh("sage-verify uninstall --git-hook");
    assert_eq!(commit(&room, ".", "exit 2"), "theirs\nlanded\n");
}

#[test]
fn the_hook_goes_where_git_looks() {
    let room = Room::new();
    room.sh("git config core.hooksPath .githooks");
    round_trip(&room, "--git-hook");
    // Gemini CLI's shell overrides the setting in this way.
    let in_gemini = "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=";
    shows(
        &room,
        &format!("{in_gemini} {INSTALL}"),
        &["git add", ".githooks/pre-commit .githooks/pre-push\n"],
    );
    assert_eq!(commit(&room, ".", "exit 2"), "gate --git-hook\n");
}

#[test]
fn worktrees_share_the_hook() {
    let room = Room::new();
    room.sh(&format!("git commit --allow-empty -m start && git worktree add ../linked && cd ../linked && {INSTALL}"));
    for dir in [".", "../linked"] {
        assert_eq!(commit(&room, dir, "exit 2"), "gate --git-hook\n");
    }
}

#[test]
fn a_hooks_directory_of_other_repos_is_left_alone() {
    for scope in ["--global", "--local"] {
        let room = Room::new();
        room.sh(&format!(
            "mkdir ~/hooks && git config {scope} core.hooksPath ~/hooks"
        ));
        unchanged_by(&room, || {
            check(&room, INSTALL, "\
exit 1
--- stderr
sage-verify: core.hooksPath is ~/hooks, which other repositories may use too
hint: leave out --git-hook, or add this line to the pre-commit hook there: sage-verify-gate --git-hook || [ $? -ne 2 ]
");
        });
    }
}

/// Pushes a new branch with a gate that ends in `ending`. Gives the hooks that ran, each with the
/// first ref that it was given, and whether the branch arrived.
pub fn push(room: &Room, ending: &str) -> String {
    let gate = format!("#!/bin/sh\nread -r ref rest && echo \"gate $* $ref\" >>~/ran\n{ending}\n");
    write_script(room, "../stand-in/sage-verify-gate", &gate);
    room.sh(
        ": >~/ran; rm -rf ../remote; git init -q --bare ../remote; echo x >>pushed
        git add pushed; git -c core.hooksPath=/dev/null commit -qm pushed
        PATH=$PWD/../stand-in:$PATH git push -q ../remote HEAD:refs/heads/new >&2 && echo pushed >>~/ran
        cat ~/ran",
    )
}

pub const THEIR_PUSH_HOOK: &str = "read -r ref rest && echo \"theirs $ref\" >>~/ran";

#[test]
fn only_exit_2_stops_a_push_and_lines_after_ours_get_the_refs() {
    let room = Room::new();
    room.sh(INSTALL);
    assert_eq!(push(&room, "exit 2"), "gate --pre-push HEAD\n");
    let hook = room.read(".git/hooks/pre-push");
    room.write(".git/hooks/pre-push", hook + THEIR_PUSH_HOOK);
    assert_eq!(
        push(&room, "exit 1"),
        "gate --pre-push HEAD\ntheirs HEAD\npushed\n"
    );
}

#[test]
fn a_push_hook_that_is_there_gets_the_refs_too() {
    for making in ["cp ../hook", "ln -s ../../../hook"] {
        let room = Room::new();
        let hook = format!("#!/bin/sh\n{THEIR_PUSH_HOOK}\ntest $1 = ../remote -a ! -e ~/refuse\n");
        write_script(&room, "../hook", &hook);
        room.sh(&format!("{making} .git/hooks/pre-push"));
        round_trip(&room, "--git-hook");
        room.sh(INSTALL);
        assert_eq!(
            push(&room, "exit 0"),
            "theirs HEAD\ngate --pre-push HEAD\npushed\n"
        );
        assert_eq!(push(&room, "exit 2"), "theirs HEAD\ngate --pre-push HEAD\n");
        // With nothing to push, git gives no line, and so must we.
        let fed = ": >~/ran; .git/hooks/pre-push ../remote </dev/null; cat ~/ran";
        assert_eq!(room.sh(fed), "");
        room.sh("touch ~/refuse");
        assert_eq!(push(&room, "exit 0"), "theirs HEAD\n");
    }
}

#[test]
fn a_push_hook_that_cannot_be_chained_leaves_commits_gated() {
    let room = Room::new();
    write_script(&room, "dispatch", "#!/bin/sh\nexec \"hooks/${0##*/}\"\n");
    room.sh("ln -s ../../dispatch .git/hooks/pre-push");
    shows(
        &room,
        INSTALL,
        &["exit 0", "no pre-push hook: cannot set", "--pre-push"],
    );
    shows(&room, "sage-verify doctor", &["none for pushes"]);
    assert_eq!(commit(&room, ".", "exit 2"), "gate --git-hook\n");
}
