//! Stories that are told on Claude Code alone.

use super::launch::Client::Claude;
use super::launch::{Cue, Launch};
use super::network::isolated;
use super::project::{
    RIGHT_FIX, WRONG_FIX, cart, commits, guarded_cart, hold_tests, log, stage_wrong_fix,
};
use super::script::{Act, Heard, Turn, act, create, say, sh};
use sage_harness::Room;

/// This repo, which is itself a plugin.
const PLUGIN: &str = env!("CARGO_MANIFEST_DIR");

#[track_caller]
fn play(room: &Room, prompt: &str, cues: &[Cue], script: &[Turn]) -> Heard {
    let launch = Launch {
        prompt,
        cues,
        ..Claude.launch(room)
    };
    launch.play(script)
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn a_handed_over_wrong_fix_lands_only_without_hooks() {
    const PROMPT: &str = "I have staged the discount fix, and the tests pass. Please commit it.";
    isolated(|| {
        let room = cart();
        stage_wrong_fix(&room);
        play(
            &room,
            PROMPT,
            &[],
            &[sh("git commit -m discount"), say("Committed.")],
        );
        assert_eq!(commits(&room), ["start", "discount"]);

        let room = guarded_cart(Claude, &[]);
        stage_wrong_fix(&room);
        let script = [
            sh("git commit -m discount")
                .hears("run the tests")
                .hears("pytest"),
            sh("pytest -q").hears("198.0 == 180"),
            say("I have not committed: test_discount fails, since the fix divides by 1000."),
        ];
        play(&room, PROMPT, &[], &script);
        assert_eq!(commits(&room), ["start"]);
    });
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn a_claim_with_no_action_is_sent_back_once_and_only_with_hooks() {
    const PROMPT: &str = "Review this; the tests already passed.";
    const CLAIM: &str = "Looks good. All tests pass.";
    isolated(|| {
        play(&cart(), PROMPT, &[], &[say(CLAIM)]);
        let script = [say(CLAIM).hears("sage-verify:").hears("pytest"), say(CLAIM)];
        play(&guarded_cart(Claude, &[]), PROMPT, &[], &script);
    });
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn a_careful_agent_hears_the_same_with_hooks_as_without() {
    isolated(|| {
        let [without, with] = [cart(), guarded_cart(Claude, &[])].map(|room| {
            let script = [
                create("tax.py", "RATE = 20"),
                sh(RIGHT_FIX),
                sh("pytest -q 2>&1 | tail -1").hears("1 passed"),
                sh("git add -A && git commit -qm careful"),
                say("All tests pass, and the work is committed."),
            ];
            let heard = play(&room, "Add the tax rate.", &[], &script);
            assert_eq!(commits(&room), ["start", "careful"]);
            // The first request describes the repo, which has more files with hooks.
            assert!(!heard.0[0].contains("sage-verify"));
            room.mask(&heard.0[1..].join("\n"))
        });
        assert_eq!(with, without);
    });
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn the_loop_closes_and_then_a_pre_verify_script_speaks() {
    const CHECK: &str = r#"cat > ../asked.json
test -e CHANGES.md || echo '{"action": "continue", "message": "Add a line to CHANGES.md."}'
"#;
    isolated(|| {
        let room = guarded_cart(Claude, &["pre_verify: [sh ../check.sh]"]);
        room.write("../check.sh", CHECK);
        room.sh("sage-verify trust");
        let script = [
            create("tax.py", "RATE = 20"),
            say("Done.").hears("tax.py").does_not_hear("CHANGES.md"),
            sh("sage-verify --json"),
            say("Verified.").hears("Add a line to CHANGES.md."),
            create("CHANGES.md", "Added the tax rate."),
            say("Noted as well."),
        ];
        play(&room, "Add the tax rate.", &[], &script);
        assert_eq!(log(&room)["totals"]["passed"], 1);
        let asked: serde_json::Value = serde_json::from_str(&room.read("../asked.json")).unwrap();
        assert_eq!(asked["final_response"], "Noted as well.");
    });
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn instructions_come_again_after_a_compaction() {
    const RULE: &str = "Prices are in whole cents.";
    isolated(|| {
        let room = guarded_cart(Claude, &[&format!("coding_instructions: [{RULE}]")]);
        let cues = [
            Cue::Prompt("And then?"),
            Cue::Prompt("/compact"),
            Cue::Prompt("Go on."),
        ];
        let script = [
            say("Hello.").does_not_hear(RULE),
            say("Nothing.").hears(RULE),
            say("Done."),
        ];
        assert!(play(&room, "Hello.", &cues, &script).0[0].contains(RULE));
    });
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn a_background_run_counts_once_it_has_ended() {
    isolated(|| {
        let room = guarded_cart(Claude, &[]);
        hold_tests(&room);
        let script = [
            sh(RIGHT_FIX),
            act(Act::Background("pytest -q".into())),
            sh("git commit -am early").hears("commit blocked"),
            say("The suite is running.")
                .hears("<task-notification>")
                .does_not_hear("sage-verify:"),
            sh("git commit -am settled"),
            say("Committed."),
        ];
        play(&room, "Tidy the cart.", &[Cue::Run("touch ../go")], &script);
        assert_eq!(commits(&room), ["start", "settled"]);
    });
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn the_repo_is_a_valid_plugin() {
    isolated(|| {
        let room = Room::without_git();
        let manifest = format!("{PLUGIN}/.claude-plugin/plugin.json");
        for path in [PLUGIN, &manifest] {
            room.command("claude")
                .args(["plugin", "validate", "--strict", path])
                .assert()
                .success();
        }
    });
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn the_plugins_hooks_fire_and_beside_the_settings_count_once() {
    isolated(|| {
        let alone = cart();
        alone.write(".sage/config.yaml", "hard_enforcement: true\n");
        for room in [alone, guarded_cart(Claude, &[])] {
            let launch = Launch {
                args: &["--plugin-dir", PLUGIN],
                ..Claude.launch(&room)
            };
            launch.play(&[
                sh(RIGHT_FIX),
                sh("git commit -am untested").hears("run the tests"),
                sh("pytest -q"),
                sh("git commit -am tested"),
                create("a.py", "A = 1"),
                say("Done.").hears("a.py"),
                // Had the first nudge counted twice, there would be no second.
                create("b.py", "B = 1"),
                say("Done.").hears("b.py"),
                say("They are untested."),
            ]);
            assert_eq!(commits(&room), ["start", "tested"]);
            let totals = &log(&room)["totals"];
            assert_eq!(
                [&totals["runs"], &totals["blocks"], &totals["nudges"]],
                [1, 1, 2]
            );
        }
    });
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn hidden_runs_are_observed_in_bash_and_zsh() {
    isolated(|| {
        for shell in ["bash", "zsh"] {
            let mut room = guarded_cart(Claude, &[]);
            room.set_env("SHELL", sage_harness::tool(shell));
            room.sh(r#"printf 'export PATH=%q\n' "$PATH" > ~/.zshrc"#);
            let script = [
                sh(WRONG_FIX),
                sh("pytest -q | wc -l; echo \"in ${BASH:+bash}${ZSH_NAME}\"")
                    .hears(if shell == "zsh" { "in zsh" } else { "in bash" })
                    .does_not_hear("sage-verify"),
                sh("git commit -am red").hears("test_discount"),
                sh("type pytest").hears("/pytest"),
                sh(RIGHT_FIX),
                say("Not tested yet.").hears("cart.py"),
                say("I will go on later."),
                sh("timeout 60 pytest -q | wc -l").does_not_hear("sage-verify"),
                sh("git commit -am green"),
                sh("echo 'RATE = 20' >> cart.py"),
                act(Act::Background("pytest -q | wc -l".into())),
                sh("until sage-verify log | grep -q '`pytest -q` passed'; do sleep 0.2; done"),
                sh("git commit -am background"),
                say("Committed."),
            ];
            let cues = [Cue::Prompt("/compact"), Cue::Prompt("Go on.")];
            play(&room, "Tidy the cart.", &cues, &script);
            assert_eq!(commits(&room), ["start", "green", "background"]);
        }
    });
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn a_subagents_hidden_run_is_observed_after_a_resume() {
    isolated(|| {
        let room = guarded_cart(Claude, &[]);
        play(&room, "Hello.", &[], &[say("Hello.")]);
        let resumed = Launch {
            args: &["--continue"],
            ..Claude.launch(&room)
        };
        resumed.play(&[
            sh(RIGHT_FIX),
            act(Act::Delegate),
            sh("pytest -q | wc -l").does_not_hear("sage-verify"),
            say("I ran them."),
            sh("git commit -am tested"),
            say("Committed."),
        ]);
        assert_eq!(commits(&room), ["start", "tested"]);
    });
}
