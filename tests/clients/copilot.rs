//! Stories that are told on Copilot CLI alone.

use super::launch::Client::Copilot;
use super::network::isolated;
use super::project::{RIGHT_FIX, commits, guarded_cart, hold_tests, log};
use super::script::{Act, act, create, say, sh};

#[test]
#[ignore = "needs `scripts/test --all`"]
fn beside_claude_codes_registration_each_event_counts_once() {
    isolated(|| {
        let room = guarded_cart(Copilot, &["coding_instructions: Use cents."]);
        room.sh(
            "sage-verify install --host claude && git add -A && git commit -q --amend --no-edit",
        );
        let heard = Copilot.launch(&room).play(&[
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
        assert_eq!(heard.0[0].matches("Use cents.").count(), 1);
        let totals = &log(&room)["totals"];
        assert_eq!(
            [&totals["runs"], &totals["blocks"], &totals["nudges"]],
            [1, 1, 2]
        );
    });
}

/// The pipe hides the status, so the output must be found, which no hook is sent.
#[test]
#[ignore = "needs `scripts/test --all`"]
fn a_long_suite_counts_when_the_idle_agent_is_told_of_its_end() {
    isolated(|| {
        let room = guarded_cart(Copilot, &[]);
        hold_tests(&room);
        let release = "until grep -qs 'It is running' ~/.copilot/session-state/*/events.jsonl; \
                       do sleep 0.2; done; sleep 2; touch ../go";
        Copilot.launch(&room).play(&[
            sh(RIGHT_FIX),
            act(Act::Background(format!(
                "({release}) & pytest -q | tail -3"
            ))),
            say("It is running.").hears("1 passed"),
            // The client does not wait for that hook, and a scripted model takes no time.
            sh("for _ in $(seq 300); do sage-verify log | grep 'runs 1' && break; sleep 0.2; done"),
            sh("git commit -am settled"),
            say("Committed."),
        ]);
        assert_eq!(commits(&room), ["start", "settled"]);
    });
}
