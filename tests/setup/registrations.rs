//! What the registered commands make of a program that refuses, crashes or is missing.

use serde_json::Value;

use super::write_script;
use sage_harness::Room;

const CLAUDE: &str = include_str!("../../hooks.json");

/// What the programs do (`None`: they are missing), and whether that is a refusal.
const BEHAVIOURS: [(Option<&str>, bool); 5] = [
    (None, false),
    (Some("exit 0"), false),
    (Some("exit 101"), false),
    (Some("kill -KILL $$"), false),
    (Some("exit 2"), true),
];

fn commands(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(commands).collect(),
        Value::Object(fields) => {
            let own = ["command", "bash", "powershell"]
                .iter()
                .filter_map(|key| value[key].as_str());
            own.map(str::to_owned)
                .chain(fields.values().flat_map(commands))
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Copilot CLI refuses a tool call on any status but 0, and Gemini CLI on nearly any. Copilot also
/// runs Claude Code's registration, and on Windows gives it to PowerShell.
#[test]
#[ignore = "needs `scripts/test --all`"]
fn only_a_refusal_to_claude_code_gives_a_status_other_than_0() {
    let registrations = [
        CLAUDE,
        include_str!("../../install/gemini/settings.json"),
        include_str!("../../install/copilot/sage-verify.json"),
    ];
    let mut lines: Vec<_> = registrations
        .iter()
        .flat_map(|text| commands(&serde_json::from_str(text).unwrap()))
        .collect();
    lines.sort();
    lines.dedup();
    assert_eq!(lines.len(), 6, "{lines:?}");

    let mut room = Room::without_git();
    room.set_env("PATH", format!("{}:/usr/bin:/bin", room.repo().display()));
    room.set_env(
        "DOTNET_ROOT",
        sage_harness::tool_folder("pwsh").join("lib/dotnet"),
    );
    room.set_env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    room.set_env("POWERSHELL_UPDATECHECK", "Off");
    for (behaviour, refuses) in BEHAVIOURS {
        if let Some(script) = behaviour {
            for program in ["sage-verify-gate", "sage-verify-tracker"] {
                write_script(&room, program, &format!("#!/bin/sh\n{script}\n"));
            }
        }
        for line in &lines {
            let is_claudes_gate = line.contains("gate") && CLAUDE.contains(line);
            let expected = if refuses && is_claudes_gate { 2 } else { 0 };
            // Copilot CLI has a line for each shell.
            let shells = match line {
                _ if line.contains("-not $?") => &["pwsh"][..],
                _ => &["sh", "bash", "pwsh"],
            };
            for shell in shells {
                let status = room
                    .command(shell)
                    .args(["-c", line])
                    .output()
                    .unwrap()
                    .status;
                assert_eq!(
                    status.code(),
                    Some(expected),
                    "{shell}: {line}: {behaviour:?}"
                );
            }
        }
    }
}

#[test]
fn the_plugin_has_the_programs_version() {
    let plugin: Value =
        serde_json::from_str(include_str!("../../.claude-plugin/plugin.json")).unwrap();
    assert_eq!(plugin["version"], env!("CARGO_PKG_VERSION"));
}
