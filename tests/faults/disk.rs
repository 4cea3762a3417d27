//! A disk that is really full or really read-only, which holds for root too.

use super::*;

/// Runs `script` with mounts of its own. In it `hook gate commit` prints how the gate took the
/// payload before a commit, and `hook tracker pass1` the tracker that after a run.
fn with_own_mounts(agent: &Agent, script: &str) -> String {
    agent.room.write("../commit", before(agent, COMMIT));
    for name in ["../pass1", "../pass2"] {
        agent.room.write(name, after_a_pass(agent));
    }
    let hook =
        r#"hook() { said=$("sage-verify-$1" <"../$2" 2>&1); echo "$1 $?${said:+ and spoke}"; }"#;
    let mut unshare = agent.room.command("unshare");
    unshare.args(["--map-root-user", "--mount", "bash", "-c"]);
    let transcript = agent
        .room
        .transcript(unshare.arg(format!("{hook}\n{script}")));
    let printed = transcript.strip_prefix("exit 0\n--- stdout\n");
    let printed = printed.unwrap_or_else(|| panic!("this needs user namespaces:\n{transcript}"));
    printed.to_owned()
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn a_full_disk_loses_no_record_and_does_not_lock_the_repo() {
    let agent = untested();
    agent.runs("pytest");
    let script = "
        cp -a .sage/tmp ../saved
        mount -t tmpfs -o size=256k none .sage/tmp || exit
        cp -a ../saved/. .sage/tmp
        cp calc.py ../tested.py
        echo 'Y = 2' >> calc.py
        hook gate commit
        cat /dev/zero > .sage/tmp/filler 2>/dev/null
        echo full
        hook gate commit
        sage-verify doctor | grep -o -m1 'No space left'
        hook tracker pass1
        # The record may have fitted in the journal's last page, and then the gate is silent.
        hook gate commit | cut -d' ' -f1,2
        rm .sage/tmp/filler
        echo 'the earlier run still counts, and so does the rule'
        cp ../tested.py calc.py
        hook gate commit
        echo 'Z = 3' >> calc.py
        hook gate commit
        hook tracker pass2
        hook gate commit";
    let expected = "\
gate 2 and spoke
full
gate 0 and spoke
No space left
tracker 0
gate 0
the earlier run still counts, and so does the rule
gate 0
gate 2 and spoke
tracker 0
gate 0
";
    assert_eq!(with_own_mounts(&agent, script), expected);
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn a_read_only_state_directory_loses_no_record_and_does_not_lock_the_repo() {
    let agent = Agent::new();
    agent.runs("pytest");
    agent.runs(EDIT);
    let script = "
        mount --bind -o ro .sage .sage || exit
        hook gate commit
        hook tracker pass1
        hook gate commit
        sage-verify doctor | grep -o -m1 'Read-only file system'";
    let expected = "gate 0 and spoke\ntracker 0\ngate 0 and spoke\nRead-only file system\n";
    assert_eq!(with_own_mounts(&agent, script), expected);
    assert_eq!(passes_on_record(&agent), 1);
    has(&agent.asks(COMMIT), BLOCKED);
}
