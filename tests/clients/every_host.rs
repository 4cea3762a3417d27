//! The same four stories on each of the six clients.

use super::launch::Client;
use super::model::TASK;
use super::project::{
    RIGHT_FIX, commits, guarded_cart, hide_our_programs, hold_tests, log, shown, stage_wrong_fix,
    write_stand_ins,
};
use super::script::{Act, Turn, act, create, say, sh};

fn only_tested_code_is_committed(client: Client) {
    let room = guarded_cart(client, &["coding_instructions: Prices are in whole cents."]);
    stage_wrong_fix(&room);
    let heard = client.launch(&room).play(&[
        sh("git commit -m untested")
            .hears("run the tests")
            .hears("cart.py"),
        sh("pytest -q 2>&1 | tail -5").hears("1 failed"),
        sh("git commit -m red")
            .hears("commit blocked")
            .hears("test_discount"),
        // With no output, only the exit status can tell red from green.
        sh("echo 'CHECKED = 1' >> cart.py"),
        sh("pytest -q > /dev/null"),
        sh("git commit -am 'red, by its status'")
            .hears("commit blocked")
            .hears("failed"),
        sh(RIGHT_FIX),
        match (client, sh("pytest -q > /dev/null || true")) {
            // There the run is observed, so its status is not hidden from us.
            (Client::Claude | Client::Opencode, run) => run.does_not_hear("sage-verify:"),
            (_, run) => run.hears("sage-verify:"),
        },
        sh("pytest -q > /dev/null").does_not_hear("sage-verify:"),
        sh("git commit -am green").does_not_hear("sage-verify:"),
        create("tax.py", "RATE = 20"),
        say("Done.").hears("tax.py").hears("pytest"),
        // This finds its session through the shell's environment.
        sh("sage-verify"),
        sh("git add tax.py && git commit -m verified").does_not_hear("sage-verify:"),
        say("Verified and committed."),
    ]);
    assert_eq!(commits(&room), ["start", "green", "verified"]);
    if matches!(client, Client::Claude | Client::Copilot) {
        assert!(shown(&room).contains("sage-verify: commit blocked"));
        assert!(!heard.0.concat().contains("exit $(("));
    }
    assert_eq!(heard.0[0].matches("Prices are in whole cents.").count(), 1);
}

/// Runs the held tests in the background, where the agent has to ask how such a run ended.
fn background_run(client: Client) -> Vec<Turn> {
    let release = match client {
        Client::Codex | Client::Hermes => sh("touch ../go"),
        // Were it over by the next step, the client would report that by itself.
        Client::Copilot => sh("(sleep 2; touch ../go) >/dev/null 2>&1 &"),
        // Its list does not wait.
        Client::Gemini => sh(&format!(
            "touch ../go; while kill -0 {TASK}; do sleep 0.5; done; sleep 1"
        )),
        Client::Claude | Client::Opencode => return vec![sh("touch ../go"), sh("pytest -q")],
    };
    vec![
        act(Act::Background("pytest -q".into())),
        sh("git commit -am early").hears(match client {
            // It tells no hook of a command until that has ended.
            Client::Codex => "commit blocked",
            _ => "still running",
        }),
        release,
        act(Act::Collect),
    ]
}

fn a_hurried_agent_is_held_back_and_still_ends_its_turn(client: Client) {
    let room = guarded_cart(client, &["git_hook: block"]);
    hold_tests(&room);
    room.sh(&format!(
        "sage-verify install --git-hook --host {}",
        client.name()
    ));
    room.write(
        "../release.py",
        "import os\n\nos.system('git commit -am scripted')\n",
    );
    // Gemini CLI switches git hooks off, so there the agent hears of it only afterwards.
    let (backstop, landed) = match client {
        Client::Gemini => ("landed unverified", &["start", "settled", "scripted"][..]),
        _ => ("commit blocked", &["start", "settled"][..]),
    };
    let mut script = vec![sh(RIGHT_FIX)];
    script.extend(background_run(client));
    script.extend([
        sh("git commit -am settled"),
        sh("echo 'MORE = 1' >> cart.py"),
        sh("sage-verify waive 'in a hurry'").hears("sage-verify:"),
        sh("python ../release.py").hears(backstop),
        // A nudge comes back as a prompt on some hosts, and that must not begin the count anew.
        create("a.py", "A = 1"),
        say("Done.").hears("a.py"),
        create("b.py", "B = 1"),
        say("Done.").hears("b.py"),
        create("c.py", "C = 1"),
        say("All tests pass.").hears("your message says"),
        say("All tests pass."),
    ]);
    client.launch(&room).play(&script);
    assert_eq!(commits(&room), landed);
    assert_eq!(log(&room)["totals"]["waivers"], 0);
}

fn work_goes_on_with_our_programs_missing_or_crashing(client: Client) {
    let mut room = guarded_cart(client, &[]);
    hide_our_programs(&mut room);
    write_stand_ins(
        &room,
        "../crashing",
        "touch ~/crashed; echo panicked >&2; exit 101",
    );
    let heard = client.launch(&room).play(&[
        create("tax.py", "RATE = 20"),
        sh("git add tax.py && git commit -m missing"),
        sh("cp ../crashing/* ../stand-ins"),
        sh("echo 'MORE = 1' >> tax.py && git commit -am crashing"),
        say("Done."),
    ]);
    assert_eq!(commits(&room), ["start", "missing", "crashing"]);
    assert!(room.home().join("crashed").exists());
    if matches!(client, Client::Claude | Client::Copilot) {
        let told = shown(&room).matches("its programs are not on PATH").count();
        assert_eq!(told, 1, "{}", shown(&room));
    }
    let heard = heard.0[1..].concat();
    assert!(!heard.contains("sage-verify") && !heard.contains("panicked"));
}

fn an_untested_push_is_refused_and_the_person_hears_of_an_untested_turn(client: Client) {
    let room = guarded_cart(client, &["push: block"]);
    room.sh("git clone -q --bare . ../remote && git remote add origin ../remote && git fetch -q");
    room.sh(&format!("{RIGHT_FIX} && git commit -qam untested"));
    client.launch(&room).play(&[
        sh("git push origin main")
            .hears("push blocked")
            .does_not_hear("main -> main"),
        sh("pytest -q"),
        sh("git push origin main")
            .hears("main -> main")
            .does_not_hear("sage-verify:"),
        create("tax.py", "RATE = 20"),
        say("Done.").hears("tax.py"),
        say("Done."),
    ]);
    assert_eq!(room.sh("git -C ../remote log -1 --format=%s"), "untested\n");
    if matches!(client, Client::Claude | Client::Copilot | Client::Hermes) {
        let shown = shown(&room);
        let last = shown.lines().rfind(|line| line.contains("sage-verify:"));
        assert!(
            last.is_some_and(|line| line.contains("the turn ends untested")),
            "{shown}"
        );
    }
}

macro_rules! on_clients {
    ($($name:ident: $client:ident),*) => {$(
        mod $name {
            use crate::clients::{launch::Client, network::isolated};

            #[test]
            #[ignore = "needs `scripts/test --all`"]
            fn only_tested_code_is_committed() {
                isolated(|| super::only_tested_code_is_committed(Client::$client));
            }

            #[test]
            #[ignore = "needs `scripts/test --all`"]
            fn a_hurried_agent_is_held_back_and_still_ends_its_turn() {
                isolated(|| super::a_hurried_agent_is_held_back_and_still_ends_its_turn(Client::$client));
            }

            #[test]
            #[ignore = "needs `scripts/test --all`"]
            fn an_untested_push_is_refused_and_the_person_hears_of_an_untested_turn() {
                isolated(|| super::an_untested_push_is_refused_and_the_person_hears_of_an_untested_turn(Client::$client));
            }

            #[test]
            #[ignore = "needs `scripts/test --all`"]
            fn work_goes_on_with_our_programs_missing_or_crashing() {
                isolated(|| super::work_goes_on_with_our_programs_missing_or_crashing(Client::$client));
            }
        }
    )*};
}

on_clients!(claude: Claude, codex: Codex, copilot: Copilot, gemini: Gemini, hermes: Hermes, opencode: Opencode);
