//! `install` and `uninstall` for agent hosts.

use std::os::unix::fs::MetadataExt;

use serde_json::Value;

use super::{check, everything, round_trip, shows, unchanged_by};
use sage_harness::Room;

const EVERY_HOST: &str = "--host claude,codex,gemini,hermes,opencode,cursor,copilot";

#[test]
fn a_fresh_repo_is_told_what_changed_and_what_to_commit() {
    let room = Room::new();
    check(
        &room,
        "mkdir sub && cd sub && sage-verify install --git-hook",
        "\
exit 0
--- stdout
created  .claude/settings.json (hooks for Claude Code)
created  .sage/config.yaml (the enforcement switch)
created  .git/hooks/pre-commit (the git hook)
created  .git/hooks/pre-push (the git hook, for pushes)

To share the hooks, commit them:
  git add :/.claude/settings.json :/.sage/config.yaml

To check the wiring:
  sage-verify doctor
",
    );
    assert_eq!(
        room.read(".claude/settings.json"),
        include_str!("../../hooks.json")
    );
    check(
        &room,
        "sage-verify uninstall",
        "\
exit 0
--- stdout
removed  .claude/settings.json (hooks for Claude Code)
note     enforcement stays on for the git hook, in .git/hooks/pre-commit
         -> sage-verify uninstall --git-hook
",
    );
    check(
        &room,
        "sage-verify uninstall --git-hook --dry-run",
        "\
exit 0
--- stdout
would remove  .git/hooks/pre-commit (the git hook)
would remove  .git/hooks/pre-push (the git hook, for pushes)
would remove  .sage/config.yaml (the enforcement switch)
",
    );
}

#[test]
fn a_file_named_like_a_hosts_folder_is_no_sign_of_that_host() {
    let room = Room::new();
    room.write(".codex", "");
    room.sh("sage-verify install && test -f .claude/settings.json");
    assert!(!room.sh("sage-verify doctor").contains("Codex"));
    room.sh("sage-verify uninstall && test ! -e .claude/settings.json");
    assert_eq!(room.read(".codex"), "");
}

#[test]
fn hosts_are_found_by_their_settings_and_name_their_approval() {
    let room = Room::new();
    room.write(".codex/config.toml", "");
    room.write(".gemini/settings.json", "{}\n");
    room.write("opencode.json", "{}\n");
    room.sh("mkdir ~/.hermes ~/.cursor");
    check(
        &room,
        "sage-verify install --dry-run",
        "\
exit 0
--- stdout
would create  .claude/settings.json (hooks for Claude Code)
would create  .codex/hooks.json (hooks for Codex)
would update  .gemini/settings.json (hooks for Gemini CLI)
would create  .opencode/plugins/sage-verify.js (hooks for opencode)
would create  .sage/config.yaml (the enforcement switch)
note          Codex runs no hook until you approve
              -> start `codex` in the repo, trust the folder, then trust each hook in /hooks
note          Gemini CLI runs no hook until you approve
              -> start `gemini` in the repo and trust the folder
",
    );
}

#[test]
fn hermes_goes_into_the_home_and_says_so() {
    let room = Room::new();
    room.write(
        "../home/.hermes/config.yaml",
        "model: x # mine\nplugins:\n  enabled: []\n",
    );
    round_trip(&room, "--host hermes");
    shows(
        &room,
        "sage-verify install --host hermes",
        &[
            "created  ~/.hermes/plugins/sage-verify/plugin.yaml",
            "note     Hermes Agent reads hooks only from your home",
        ],
    );
    let config = room.read("../home/.hermes/config.yaml");
    assert_eq!(
        config,
        "model: x # mine\nplugins:\n  enabled:\n    - sage-verify\n"
    );
}

#[test]
fn every_host_in_every_scope_is_taken_back() {
    for scope in ["", "--local", "--user"] {
        round_trip(&Room::new(), &format!("{EVERY_HOST} --git-hook {scope}"));
    }
    round_trip(&Room::without_git(), "--user");
}

#[test]
fn settings_of_any_layout_come_back_byte_for_byte() {
    for settings in [
        "",
        "{}",
        r#"{"a":1,"hooks":{}}"#,
        "{ \"hooks\": { \"Stop\": [], \"PreToolUse\": [{\"matcher\": \"Bash\", \"hooks\": [{\"command\": \"lint\"}]}] } }\n",
        "\u{feff}{\r\n\t// why\r\n\t\"z\": [1,2,],\r\n}",
    ] {
        let room = Room::new();
        room.write(".claude/settings.json", settings);
        room.write(".cursor/hooks.json", "{\"version\": 1}");
        room.sh("chmod 600 .claude/settings.json");
        round_trip(&room, "");
    }
}

#[test]
fn configs_of_any_kind_come_back_byte_for_byte() {
    for config in [
        "",
        "project: x",
        "hard_enforcement: No # not yet\r\n",
        "hard_enforcement: True\n",
    ] {
        let room = Room::new();
        room.write(".sage/config.yaml", config);
        round_trip(&room, "");
    }
}

#[test]
fn uninstall_in_another_clone_keeps_what_was_added_since() {
    let room = Room::new();
    room.sh("sage-verify install
        sed -i '1a\\  \"model\": \"x\", // mine' .claude/settings.json
        echo 'project: calc' >> .sage/config.yaml
        git add -A && git commit -qm hooks && git clone -q . ../clone
        cd ../clone && sage-verify uninstall");
    assert_eq!(
        room.read("../clone/.claude/settings.json"),
        "{\n  \"model\": \"x\" // mine\n}\n"
    );
    assert_eq!(room.read("../clone/.sage/config.yaml"), "project: calc\n");
}

#[test]
fn other_hooks_stay_first_and_permissions_stay() {
    let room = Room::new();
    let theirs = r#"{"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}}"#;
    room.write("shared.json", theirs);
    room.sh("chmod 640 shared.json && mkdir .claude && ln -s ../shared.json .claude/settings.json");
    round_trip(&room, "");
    room.sh("sage-verify install && test -L .claude/settings.json");
    assert_eq!(room.sh("stat -c %a shared.json"), "640\n");
    let settings: Value = serde_json::from_str(&room.read("shared.json")).unwrap();
    assert_eq!(
        settings["hooks"]["Stop"][0]["hooks"][0]["command"],
        "say done"
    );
    assert_eq!(settings["hooks"]["Stop"].as_array().unwrap().len(), 2);
}

#[test]
fn a_file_that_cannot_be_understood_stops_everything() {
    let room = Room::new();
    room.write(".gemini/settings.json", "{\n  \"a\": 1\n  \"b\": 2\n}\n");
    unchanged_by(&room, || {
        check(&room, "sage-verify install --git-hook", "\
exit 1
--- stderr
sage-verify: cannot edit .gemini/settings.json: it is not valid JSON: Expected comma on line 2 column 9
hint: nothing was changed; correct the file, then try again
");
    });
    for (making, cause) in [
        ("printf '\\377' >", "it is not UTF-8 text"),
        ("mkdir", "it is not a file"),
        ("mkfifo", "it is not a file"),
        ("ln -s nowhere", "it is a link to nothing"),
    ] {
        room.sh(&format!(
            "rm -r .gemini/settings.json && {making} .gemini/settings.json"
        ));
        shows(
            &room,
            "sage-verify install; ls -A",
            &[cause, "--- stdout\n.gemini\n.git\n---"],
        );
    }
}

#[test]
fn a_link_does_not_lead_install_into_the_home() {
    let room = Room::new();
    room.sh("mkdir ~/.claude && ln -s ~/.claude .claude");
    unchanged_by(&room, || {
        shows(
            &room,
            "sage-verify install",
            &[
                "exit 1",
                "leads out of the repository, to ~/.claude/settings.json",
            ],
        );
    });
}

#[test]
fn outside_a_repo_there_is_nothing_to_install_into() {
    check(
        &Room::without_git(),
        "sage-verify install",
        "\
exit 1
--- stderr
sage-verify: this directory is not in a git repository
hint: change to one, or run `git init` here
",
    );
}

#[test]
fn local_leaves_git_status_clean_until_the_hooks_are_shared() {
    let room = Room::new();
    room.sh("sage-verify install --local --host claude --host codex");
    assert_eq!(
        room.read(".claude/settings.local.json"),
        include_str!("../../hooks.json")
    );
    assert_eq!(room.sh("git status --porcelain"), "");
    room.sh("sage-verify install");
    let shared = "?? .claude/settings.json\n?? .codex/hooks.json\n?? .sage/config.yaml\n";
    assert_eq!(room.sh("git status --porcelain -uall"), shared);
}

#[test]
fn local_in_a_linked_worktree_goes_where_claude_code_looks() {
    let room = Room::new();
    room.sh("git commit --allow-empty -m start && git worktree add ../linked");
    unchanged_by(&room, || {
        room.sh("cd ../linked && sage-verify install --local");
        assert!(
            room.read(".claude/settings.local.json")
                .contains("sage-verify-gate")
        );
        assert_eq!(room.sh("git --no-optional-locks status --porcelain"), "");
        room.sh("cd ../linked && sage-verify uninstall --local");
    });
}

#[test]
fn local_never_edits_a_hosts_tracked_settings() {
    let room = Room::new();
    room.write(".gemini/settings.json", "{}\n");
    room.sh("git add -A && git commit -qm start");
    shows(
        &room,
        "sage-verify install --local --host gemini",
        &["exit 1", "git tracks that file"],
    );
    shows(
        &room,
        "sage-verify install --local",
        &["exit 0", "warning  left out: Gemini CLI"],
    );
    assert_eq!(room.sh("git status --porcelain"), "");
}

#[test]
fn user_touches_only_the_home_and_follows_the_hosts_variables() {
    let room = Room::new();
    shows(
        &room,
        "mkdir ~/codex && CODEX_HOME=~/codex sage-verify install --user",
        &[
            "created  ~/.claude/settings.json",
            "created  ~/codex/hooks.json",
            "created  ~/.config/sage-verify/config.yaml",
            "enforcement is now on in every repo",
        ],
    );
    assert_eq!(room.sh("ls -A"), ".git\n");
}

#[test]
fn one_host_can_go_while_enforcement_stays_for_another() {
    let room = Room::new();
    room.sh("sage-verify install --host claude --host codex");
    shows(
        &room,
        "sage-verify uninstall --host codex",
        &["enforcement stays on for Claude Code"],
    );
    assert!(
        room.read(".sage/config.yaml")
            .contains("hard_enforcement: true")
    );
}

#[test]
fn programs_off_the_path_and_ignored_settings_are_warned_of() {
    let room = Room::new();
    room.write(".gitignore", ".claude/\n");
    shows(
        &room,
        "us=$(command -v sage-verify); PATH=/usr/bin:/bin $us install",
        &[
            "exit 0",
            "warning  not on PATH, where the hooks look: sage-verify, sage-verify-gate, sage-verify-tracker",
            "-> add to your shell's profile: export PATH=",
            "-> git add -f .claude/settings.json",
        ],
    );
}

#[test]
fn a_sparse_checkout_keeps_the_teams_files() {
    let room = Room::new();
    room.write(".claude/settings.json", "{\"model\": \"x\"}\n");
    room.write("src/a.py", "");
    room.sh("git add -A && git commit -qm team && git sparse-checkout set src");
    let fix = "git sparse-checkout add .claude";
    shows(
        &room,
        "sage-verify install",
        &["leaves out .claude/settings.json", fix],
    );
    assert_eq!(room.sh("git status --porcelain"), "");
    let line = format!("{fix} && sage-verify install && cat .claude/settings.json");
    shows(&room, &line, &["\"model\": \"x\"", "sage-verify-gate"]);
}

#[test]
fn files_come_back_after_a_move_and_keep_their_owner() {
    let room = Room::new();
    room.write(".claude/settings.json", "{}\n");
    room.write(".git/info/exclude", "no line end");
    let settings = room.repo().join(".claude/settings.json");
    // Only root can give a file away.
    let _ = std::os::unix::fs::chown(&settings, Some(4321), None);
    let (before, owner) = (everything(&room), settings.metadata().unwrap().uid());
    room.sh("sage-verify install --local && sage-verify uninstall --local && sage-verify install");
    room.sh(
        "here=$PWD && mv $here ../moved && cd ../moved && sage-verify uninstall; mv ../moved $here",
    );
    assert_eq!(everything(&room), before);
    assert_eq!(settings.metadata().unwrap().uid(), owner);
}
