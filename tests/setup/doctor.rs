//! `doctor`: each finding, and that its fix clears it.

use super::{check, project, see, shows, unchanged_by, write_script};
use sage_harness::Room;

const DOCTOR: &str = "sage-verify doctor";

fn installed(flags: &str) -> Room {
    let room = project();
    room.sh(&format!(
        "sage-verify install {flags} && git add -A && git commit -q --no-verify -m hooks"
    ));
    room
}

/// A missing approval is a problem only for someone who has the client.
fn with_client(host: &str) -> Room {
    let mut room = installed(&format!("--host {host}"));
    write_script(&room, &format!("../home/bin/{host}"), "#!/bin/sh\n");
    room.set_env("PATH", room.sh(r#"printf %s "$HOME/bin:$PATH""#));
    room
}

/// Doctor must report `finding` as a problem, and the command that it gives must cure that.
#[track_caller]
fn its_fix_works(room: &Room, finding: &str) {
    let seen = see(room, DOCTOR);
    let mut from_there = seen
        .lines()
        .skip_while(|line| *line != format!("problem  {finding}"));
    let fix = from_there
        .nth(1)
        .unwrap_or_else(|| panic!("no `{finding}` in:\n{seen}"));
    assert!(seen.starts_with("exit 1"), "{seen}");
    room.sh(fix.trim_start_matches([' ', '-', '>']));
    shows(room, DOCTOR, &["exit 0"]);
}

#[test]
fn a_healthy_repo() {
    let room = installed("--git-hook");
    room.sh(
        r#"echo '{"hook_event_name": "SessionStart", "session_id": "s"}' | sage-verify-tracker"#,
    );
    unchanged_by(&room, || {
        check(
            &room,
            "sage-verify doctor | sed '1s/, in .*//'",
            "\
exit 0
--- stdout
ok    the programs are on PATH
ok    the config is valid, and enforcement is on
ok    Claude Code: registered in .claude/settings.json
ok    Claude Code: in a throwaway repo, blocked a commit until a test passed
ok    Claude Code: heard from just now
note  Claude Code: if started in a subdirectory, it loads none of the repo's hooks
      -> start it at the root, or: sage-verify install --host claude --local
ok    git hook: in .git/hooks/pre-commit
ok    git hook: in a throwaway repo, blocked a commit until a test passed
ok    no hook has failed open in the last week

0 problems, 0 warnings
",
        );
    });
}

#[test]
fn a_repo_with_nothing_installed() {
    let room = project();
    check(
        &room,
        "set -o pipefail; sage-verify doctor | sed 1d",
        "\
exit 1
--- stdout
problem  enforcement is off, so the hooks do nothing
         -> sage-verify install
problem  no agent host has the hooks
         -> sage-verify install
note     git hook: none, so a script's commit is reported only afterwards
         -> sage-verify install --git-hook
ok       no hook has failed open in the last week

2 problems, 0 warnings
",
    );
    its_fix_works(&room, "no agent host has the hooks");
}

#[test]
fn every_hosts_wiring_is_played_whatever_the_shell_and_the_defaults() {
    let room = installed("--git-hook --host claude,codex,gemini,hermes,opencode,cursor,copilot");
    room.write(
        "../home/.config/sage-verify/config.yaml",
        "verify_gate: false\nverify:\n  prose: ['*']\n",
    );
    let in_an_agent =
        "CLAUDE_CODE_SESSION_ID=s CLAUDE_PROJECT_DIR=$PWD GIT_INDEX_FILE=$PWD/.git/index";
    unchanged_by(&room, || {
        let seen = see(&room, &format!("{in_an_agent} {DOCTOR}"));
        assert_eq!(
            seen.matches("blocked a commit until a test passed").count(),
            8,
            "{seen}"
        );
    });
}

#[test]
fn programs_that_do_not_do_their_job_are_caught() {
    let room = installed("");
    for (program, finding) in [
        ("sage-verify-tracker", "a tested commit was still blocked"),
        ("sage-verify-gate", "an untested commit was let through"),
    ] {
        write_script(&room, &format!("../old/{program}"), "#!/bin/sh\n");
        shows(
            &room,
            "PATH=$PWD/../old:$PATH sage-verify doctor",
            &["exit 1", finding, "different places"],
        );
    }
    let off_path = "us=$(command -v sage-verify); PATH=/usr/bin:/bin $us doctor";
    shows(&room, off_path, &["exit 1", "problem  not on PATH"]);
}

#[test]
fn an_altered_registration_is_reported_and_never_run() {
    for change in [
        "s/PostToolUseFailure/Notification/",
        "s/Bash|//",
        "s/; exit 0/; touch ~\\/ran/",
    ] {
        let room = installed("");
        room.sh(&format!("sed -i '{change}' .claude/settings.json"));
        its_fix_works(
            &room,
            "Claude Code: our part of .claude/settings.json is incomplete or out of date",
        );
        assert!(!room.home().join("ran").exists());
    }
}

#[test]
fn settings_that_stop_the_hooks_are_named() {
    for (file, text, finding) in [
        (
            ".claude/settings.local.json",
            r#"{"disableAllHooks": true}"#,
            "problem  Claude Code: `disableAllHooks: true`",
        ),
        (
            ".claude/settings.json",
            "{",
            "problem  Claude Code: cannot edit .claude/settings.json: it is not valid JSON",
        ),
        (
            ".sage/config.yaml",
            "hard_enforcement: true\nverify:\n  requier: full\n",
            "problem  .sage/config.yaml, line 3: ",
        ),
    ] {
        let room = installed("");
        room.write(file, text);
        shows(&room, DOCTOR, &["exit 1", finding]);
    }
}

#[test]
fn holes_are_warnings() {
    let room = project();
    room.sh("sage-verify install && mkdir .cursor sub
        printf 'verify:\\n  recover: run\\n' >>.sage/config.yaml
        echo 'not json' | sage-verify-gate");
    shows(
        &room,
        "cd sub && sage-verify doctor",
        &[
            "exit 0",
            "warning  .sage/config.yaml is not committed\n         -> git add :/.sage/config.yaml && git commit\n",
            "warning  .claude/settings.json is not committed",
            "-> sage-verify trust",
            "warning  Claude Code: if started in a subdirectory",
            "warning  Cursor: the repo has its settings, but not our hooks",
            "failed open 1 time, last just now: the payload is not a JSON object",
        ],
    );
}

#[test]
fn an_older_config_hears_of_the_refusals_that_it_lacks() {
    let room = installed("");
    room.write(".sage/config.yaml", "hard_enforcement: true\n");
    shows(
        &room,
        DOCTOR,
        &["exit 0", "`push: block`", "`weakened: block`"],
    );
}

#[test]
fn a_local_install_needs_no_commit_and_serves_subdirectories() {
    let room = project();
    shows(
        &room,
        "sage-verify install --local && mkdir sub && cd sub && sage-verify doctor",
        &["0 problems, 0 warnings"],
    );
}

#[test]
fn a_gate_with_no_tracker_is_a_problem() {
    let room = installed("");
    room.sh(r#"echo '{"hook_event_name": "Stop", "session_id": "s"}' | sage-verify-gate"#);
    shows(
        &room,
        DOCTOR,
        &["exit 1", "the gate ran just now, but the tracker did not"],
    );
}

#[test]
fn codex_must_trust_the_folder_and_each_hook() {
    let room = with_client("codex");
    shows(
        &room,
        DOCTOR,
        &[
            "exit 1",
            "problem  Codex: it does not trust this folder yet",
        ],
    );
    let repo = room.repo().display().to_string();
    let mut config = format!("[projects.\"{repo}\"]\ntrust_level = \"trusted\"\n");
    for hook in [
        "session_start:0:0",
        "user_prompt_submit:0:0",
        "pre_tool_use:0:0",
        "post_tool_use:0:0",
        "stop:0:0",
        "pre_tool_use:0:1",
        "pre_tool_use:1:0",
        "pre_tool_use:1:1",
        "post_tool_use:1:0",
        "subagent_stop:0:0",
    ] {
        room.write("../home/.codex/config.toml", &config);
        shows(&room, DOCTOR, &["exit 1", "until each is trusted"]);
        config += &format!(
            "[hooks.state.\"{repo}/.codex/hooks.json:{hook}\"]\ntrusted_hash = \"sha256:0\"\n"
        );
    }
    room.write("../home/.codex/config.toml", &config);
    shows(&room, DOCTOR, &["exit 0"]);
}

#[test]
fn gemini_must_trust_the_folder() {
    let room = with_client("gemini");
    let (root, repo) = (room.root().display(), room.repo().display().to_string());
    for (rules, status) in [
        (String::new(), "exit 1"),
        (format!(r#""{repo}": "TRUST_FOLDER""#), "exit 0"),
        (format!(r#""{root}/home": "TRUST_PARENT""#), "exit 0"),
        (
            format!(r#""{root}": "TRUST_FOLDER", "{repo}": "DO_NOT_TRUST""#),
            "exit 1",
        ),
    ] {
        room.write(
            "../home/.gemini/trustedFolders.json",
            format!("{{{rules}}}"),
        );
        shows(&room, DOCTOR, &[status]);
    }
}

#[test]
fn the_git_hook_alone_is_no_problem() {
    let room = installed("--git-hook");
    room.sh("rm -r .claude");
    shows(&room, DOCTOR, &["exit 0", "warning  no agent host"]);
}

#[test]
fn copilot_must_trust_the_folder_and_not_be_switched_off() {
    let room = with_client("copilot");
    room.write("../home/.copilot/config.json", "// Managed.\n{}");
    shows(&room, DOCTOR, &["exit 1", "Copilot CLI: it does not trust"]);
    let trust = serde_json::json!({"trustedFolders": [room.root()]});
    room.write(
        "../home/.copilot/config.json",
        format!("// Managed.\n{trust}"),
    );
    shows(&room, DOCTOR, &["exit 0"]);
    room.write(
        ".github/copilot/settings.local.json",
        r#"{"disableAllHooks": true}"#,
    );
    shows(
        &room,
        DOCTOR,
        &["exit 1", "Copilot CLI: `disableAllHooks: true`"],
    );
}

#[test]
fn the_first_releases_registrations_work_and_are_brought_up_to_date() {
    #[rustfmt::skip]
    let registrations = [
        ("claude", ".claude/settings.json", include_str!("released/claude.json")),
        ("codex", ".codex/hooks.json", include_str!("released/codex.json")),
        ("copilot", ".github/hooks/sage-verify.json", include_str!("released/copilot.json")),
        ("cursor", ".cursor/hooks.json", include_str!("released/cursor.json")),
        ("gemini", ".gemini/settings.json", include_str!("released/gemini.json")),
    ];
    for (host, file, text) in registrations {
        let mut room = installed(&format!("--host {host}"));
        // With no client on PATH, nobody is expected to have approved the hooks.
        let ours = sage_harness::tool("sage-verify").with_file_name("");
        room.set_env("PATH", format!("{}:/usr/bin:/bin", ours.display()));
        let json = |room: &Room| serde_json::from_str::<serde_json::Value>(&room.read(file));
        let current = json(&room).unwrap();
        room.write(file, text);
        let findings = [
            "exit 0",
            "an earlier release's hooks",
            "in a throwaway repo, blocked",
        ];
        shows(&room, DOCTOR, &findings);
        room.sh(&format!("sage-verify install --host {host}"));
        assert_eq!(json(&room).unwrap(), current, "{host}");
    }
}

#[test]
fn a_git_hook_that_was_overwritten_is_a_warning() {
    let room = Room::new();
    room.sh("sage-verify install --git-hook && echo 'echo lint' > .git/hooks/pre-commit");
    shows(&room, "sage-verify doctor", &["something has replaced it"]);
    let line = "sage-verify uninstall --git-hook; sage-verify doctor";
    shows(&room, line, &["git hook: none"]);
}
