//! Lines of the PowerShell tool, run by the real `pwsh` between the hooks.

use serde_json::json;

use super::{BREAK, EDIT, GATE, OneHook, TRACKER, has};
use sage_harness::{Agent, in_parallel, tool_folder};

/// Hosts end a line with its last `$?`, or with the last program's exit code.
const ENDINGS: [&str; 2] = ["", "\nexit $LASTEXITCODE"];

fn agent_after(edit: &str) -> Agent {
    let mut agent = Agent::new();
    agent
        .room
        .set_env("DOTNET_ROOT", tool_folder("pwsh").join("lib/dotnet"));
    agent.room.set_env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    agent.runs(edit);
    agent
}

/// Runs a line unless the gate refuses it, and returns what the gate said.
fn play(agent: &Agent, line: &str, ending: &str) -> String {
    let mut call = agent.call("PowerShell", json!({"command": line}));
    let answer = agent.hook(GATE, "PreToolUse", call.clone());
    if answer.starts_with("exit 2") {
        return answer;
    }
    agent.hook(TRACKER, "PreToolUse", call.clone());
    let mut pwsh = agent.room.command("pwsh");
    let done = pwsh
        .args(["-NoProfile", "-Command", &format!("{line}{ending}")])
        .output();
    let done = done.expect("pwsh starts");
    let output = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
    let event = match done.status.code().expect("a status") {
        0 => {
            call["tool_response"] = json!({"stdout": output});
            "PostToolUse"
        }
        status => {
            call["error"] = json!(format!("Exit code {status}\n{output}"));
            "PostToolUseFailure"
        }
    };
    agent.hook(TRACKER, event, call);
    answer
}

fn has_committed(agent: &Agent) -> bool {
    agent.room.sh("git rev-list --count HEAD").trim() == "2"
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn a_commit_that_waits_for_the_tests_lands_only_if_they_pass() {
    let lines = [
        "pytest -q; if ($?) { git add -A }; if ($?) { git commit -m x }",
        "pytest -q 2>&1 | Select-Object -Last 3; if ($LASTEXITCODE -eq 0) { git commit -am x }",
        "pytest -q; Write-Host ran; if ($LASTEXITCODE -ne 0) { exit 1 }; git commit -am x",
        "$out = pytest -q; $ok = $?; $out; if (-not $ok) { throw 'red' }; git commit -am x",
        "pytest -q; if ($LASTEXITCODE) { 'red' } else { git commit -am x }",
        "pytest -q && & git commit -a -m @'\nIt's tested\n'@",
    ];
    in_parallel(&lines, |line| {
        for (edit, lands) in [(EDIT, true), (BREAK, false)] {
            let agent = agent_after(edit);
            let answer = play(&agent, line, "");
            assert!(!answer.starts_with("exit 2"), "{line}\n{answer}");
            assert_eq!(has_committed(&agent), lands, "{line}");
        }
    });
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn a_commit_that_red_tests_would_not_stop_is_refused() {
    let lines = [
        "pytest -q; git commit -am x",
        "pytest -q; Write-Host ran; if ($?) { git commit -am x }",
        "& { pytest -q }; if ($?) { git commit -am x }",
        "function check { pytest -q }; check; if ($?) { git commit -am x }",
        "pytest -q | Select-Object -First 1; if ($?) { git commit -am x }",
        "pytest -q; git status; if ($LASTEXITCODE -eq 0) { git commit -am x }",
        "try { pytest -q; git commit -am x } catch { exit 1 }",
    ];
    in_parallel(&lines, |line| {
        let agent = agent_after(BREAK);
        has(&play(&agent, line, ""), "commit blocked");
        let _ = agent
            .room
            .command("pwsh")
            .args(["-NoProfile", "-Command", line])
            .output();
        assert!(has_committed(&agent), "without hooks: {line}");
    });
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn a_run_counts_only_if_it_is_green() {
    let lines = [
        "pytest -q 2>&1 | Select-Object -Last 5",
        "pytest -q | Select-String 'passed|failed|error'",
        "pytest -q *> $null; \"exit: $LASTEXITCODE\"",
        "Push-Location .; try { pytest -q } finally { Pop-Location }",
    ];
    in_parallel(&lines, |line| {
        for (edit, lands) in [(EDIT, true), (BREAK, false)] {
            for ending in ENDINGS {
                let agent = agent_after(edit);
                play(&agent, line, ending);
                let answer = agent.asks("git commit -am x");
                assert_eq!(
                    !answer.starts_with("exit 2"),
                    lands,
                    "{line}{ending}\n{answer}"
                );
            }
        }
    });
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn the_hint_works_in_powershell() {
    let agent = agent_after(EDIT);
    agent.room.write("it's api/pytest.ini", "[pytest]\n");
    agent.room.write("it's api/pyproject.toml", "");
    agent
        .room
        .write("it's api/test_api.py", "def test_api():\n    assert True\n");
    const COMMIT: &str = "git add .; if ($?) { git commit -m x }";
    let refusal = play(&agent, COMMIT, "");
    let hint = refusal
        .split("hint:")
        .nth(1)
        .and_then(|hint| hint.split('`').nth(1));
    let hint = hint.expect(&refusal);
    has(hint, "Push-Location 'it''s api'");
    play(&agent, hint, "");
    let answer = play(&agent, COMMIT, "");
    assert!(has_committed(&agent), "{hint}\n{answer}");
}
