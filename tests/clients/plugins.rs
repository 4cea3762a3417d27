//! What our plugins for Hermes and opencode add to their hosts' own hooks.

use super::launch::Client;
use super::network::isolated;
use super::project::{
    RIGHT_FIX, WRONG_FIX, commits, guarded_cart, hide_our_programs, write_stand_ins,
};
use super::script::{say, sh};

/// Neither host puts a limit on a plugin's time. `shorten` cuts the plugin's own.
fn a_hung_program_is_given_up_on(client: Client, shorten: &str) {
    let mut room = guarded_cart(client, &[]);
    hide_our_programs(&mut room);
    write_stand_ins(&room, "../stand-ins", "exec sleep 3600");
    room.sh(&format!("{shorten} && {RIGHT_FIX}"));
    client
        .launch(&room)
        .play(&[sh("git commit -m hung cart.py"), say("Committed.")]);
    assert_eq!(commits(&room), ["start", "hung"]);
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn hermes_with_a_hung_program() {
    let shorten =
        "echo 'PATIENCE = {GATE: 0.2, TRACKER: 0.2}' >> ~/.hermes/plugins/sage-verify/__init__.py";
    isolated(|| a_hung_program_is_given_up_on(Client::Hermes, shorten));
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn opencode_with_a_hung_program() {
    let shorten =
        "echo 'PATIENCE[GATE] = PATIENCE[TRACKER] = 200;' >> .opencode/plugins/sage-verify.js";
    isolated(|| a_hung_program_is_given_up_on(Client::Opencode, shorten));
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn hermes_is_judged_where_an_earlier_cd_left_it() {
    isolated(|| {
        let room = guarded_cart(Client::Hermes, &[]);
        room.sh(&format!(
            "git clone -q . ../other && cd ../other && {RIGHT_FIX}"
        ));
        Client::Hermes.launch(&room).play(&[
            sh("cd ../other"),
            sh("git commit -am untested").hears("run the tests"),
            sh("pytest -q && cd .."),
            sh("git -C other commit -am tested"),
            say("Committed."),
        ]);
        assert_eq!(
            room.sh("git -C ../other log --format=%s"),
            "tested\nstart\n"
        );
    });
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn opencode_has_a_hidden_run_observed() {
    isolated(|| {
        let room = guarded_cart(Client::Opencode, &[]);
        Client::Opencode.launch(&room).play(&[
            sh(WRONG_FIX),
            sh("pytest -q | wc -l").does_not_hear("sage-verify"),
            sh("git commit -am red").hears("test_discount"),
            sh(RIGHT_FIX),
            sh("pytest -q | wc -l; echo \"[$BASH_ENV]\"").hears("[]"),
            sh("git commit -am green"),
            say("Committed."),
        ]);
        assert_eq!(commits(&room), ["start", "green"]);
    });
}
