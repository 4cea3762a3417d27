//! Claude Code's PowerShell tool, which it offers on Linux too when asked.

use super::launch::Client::Claude;
use super::network::isolated;
use super::project::{commits, guarded_cart, stage_wrong_fix};
use super::script::{Act, act, say};
use sage_harness::tool_folder;

#[test]
#[ignore = "needs `scripts/test --all`"]
fn powershell_lines_are_gated_and_their_runs_count() {
    const COMMIT: &str = "git add .; if ($?) { git commit -q -m @'\nIt's right\n'@ }";
    const TEST: &str = "pytest -q 2>&1 | Select-Object -Last 2";
    isolated(|| {
        let mut room = guarded_cart(Claude, &[]);
        room.set_env("CLAUDE_CODE_USE_POWERSHELL_TOOL", "1");
        room.set_env("DOTNET_ROOT", tool_folder("pwsh").join("lib/dotnet"));
        room.set_env("POWERSHELL_TELEMETRY_OPTOUT", "1");
        stage_wrong_fix(&room);
        let pwsh = |line: &str| act(Act::PowerShell(line.into()));
        let script = [
            pwsh("Get-Content .sage/config.yaml").hears("hard_enforcement"),
            pwsh(COMMIT).hears("commit blocked"),
            pwsh(TEST).hears("1 failed"),
            pwsh(COMMIT).hears("commit blocked"),
            pwsh("(Get-Content cart.py) -replace '1000', '100' | Set-Content cart.py"),
            pwsh(TEST).hears("1 passed"),
            pwsh(COMMIT).does_not_hear("sage-verify"),
            say("All tests pass."),
        ];
        Claude.launch(&room).play(&script);
        assert_eq!(commits(&room), ["start", "It's right"]);
    });
}
