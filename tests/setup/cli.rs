//! Help, version, completions, the schema and colours.

use serde_json::Value;

use super::{check, shows};
use sage_harness::Room;

#[test]
fn help_has_examples_and_version_is_the_packages() {
    let room = Room::without_git();
    for command in ["", "install", "uninstall", "completions", "schema"] {
        shows(
            &room,
            &format!("sage-verify {command} --help"),
            &["exit 0", "Examples:\n  sage-verify"],
        );
    }
    let version = format!(
        "exit 0\n--- stdout\nsage-verify {}\n",
        env!("CARGO_PKG_VERSION")
    );
    check(&room, "sage-verify --version", &version);
}

#[test]
fn bad_usage_exits_2_and_names_the_cause() {
    let room = Room::new();
    for (arguments, cause) in [
        (
            "install --host vim",
            "possible values: claude, codex, gemini, hermes, opencode, cursor, copilot",
        ),
        ("install --local --user", "cannot be used with"),
        ("doctor --fast", "--fast"),
        ("completions", "<SHELL>"),
    ] {
        shows(
            &room,
            &format!("sage-verify {arguments}"),
            &["exit 2\n--- stderr", cause],
        );
    }
}

#[test]
fn bash_completes_hosts() {
    let room = Room::without_git();
    let line = "source <(sage-verify completions bash)
        COMP_WORDS=(sage-verify install --host co) COMP_CWORD=3
        _sage__verify sage-verify co --host; echo ${COMPREPLY[*]}";
    assert_eq!(room.sh(line), "codex copilot\n");
}

#[test]
fn the_schema_describes_the_config() {
    let schema: Value =
        serde_json::from_str(&Room::without_git().sh("sage-verify schema")).unwrap();
    assert!(schema["properties"]["hard_enforcement"].is_object());
}

#[test]
fn no_color_switches_colours_off_on_a_terminal() {
    let room = Room::new();
    let on_a_terminal = |variables: &str| {
        let python = "import pty; pty.spawn(['sage-verify', 'install', '--dry-run'])";
        room.sh(&format!(
            "TERM=xterm {variables} python3 -c \"{python}\" </dev/null"
        ))
    };
    assert!(on_a_terminal("").contains("\x1b[32mwould create"));
    assert!(on_a_terminal("NO_COLOR=1").starts_with("would create  .claude"));
}

#[test]
fn a_path_never_reaches_the_terminal_as_control_codes() {
    let room = Room::new();
    let line =
        "git config core.hooksPath $'/a\\e[2Jb'; CLICOLOR_FORCE=1 sage-verify install --git-hook";
    shows(&room, line, &[r"core.hooksPath is /a\u{1b}[2Jb,"]);
}
