//! Observed runs touch the user's shell, so a line must behave exactly as it does without us.
//!
//! `pytest` here is a stand-in that does what its arguments say. The stories in
//! `scenarios/cases/observed.cases` use the real one.

mod calls;
mod lines;

use serde_json::Value;

use sage_harness::{Agent, Room};

const STAND_IN: &str = r#"#!/bin/sh
for what; do
  case $what in
    --streams) for n in $(seq 200); do echo "out $n"; echo "err $n" >&2; done ;;
    --input) cat ;;
    --words) printf '[%s]' "$@"; echo ;;
    --env) env | grep -v '^SHLVL=' | sort; umask; pwd ;;
    --ignored) python3 -c 'import signal as s; print([s.getsignal(n) == s.SIG_IGN for n in (1, 15)])' ;;
    --bytes) printf '\377\000\033[31m\r' ;;
    --flood) seq 400000 ;;
    --third) echo third >&3 ;;
    --late) (while [ ! -e ../go ]; do sleep 0.02; done; echo late) & ;;
    --die) kill -TERM $$ ;;
    --count) trap 'echo TERM' TERM; : > ../ready; for n in 1 2 3 4 5 6 7 8; do sleep 0.1 & wait $!; done ;;
    --hang) echo $$ > ../ready; exec sleep 600 ;;
    --hold) : > ../ready; while [ ! -e ../go ]; do sleep 0.02; done ;;
    --red) echo '1 failed in 0.01s'; exit 1 ;;
    --seven) exit 7 ;;
  esac
done
echo '1 passed in 0.01s'
"#;

/// A session whose host offers an env file. `config` follows the master switch.
fn session(config: &str) -> Agent {
    let mut room = Room::new();
    room.write("calc.py", "A = 1\n");
    room.write("tests/test_calc.py", "def test_a(): pass\n");
    room.write(
        ".sage/config.yaml",
        format!("hard_enforcement: true\n{config}"),
    );
    room.write("../bin/pytest", STAND_IN);
    room.write(
        "../odd/pytest",
        "echo 'no first line'; echo '1 passed in 0.01s'\n",
    );
    room.sh("chmod +x ../*/pytest && sage-verify install && git add -A && git commit -qm start");
    let path = room.sh(r#"printf %s "$PATH""#);
    room.set_env("PATH", format!("{}/bin:{path}", room.root().display()));
    let mut agent = Agent::enter(room);
    agent.offers_env_file = true;
    agent.start().unwrap()
}

fn env_file(agent: &Agent) -> String {
    format!("../session-env/{}/sessionstart-hook-0.sh", agent.session)
}

/// Puts a line to the hooks, and returns its call.
fn announce(agent: &mut Agent, line: &str) -> Value {
    let call = agent.bash_call(line);
    assert!(agent.before(&call).unwrap());
    call
}

/// The outcomes of the session's runs. Before a call has ended only the recorder can have made one.
fn outcomes(agent: &Agent) -> Vec<String> {
    let log: Value = serde_json::from_str(&agent.room.sh("sage-verify log --json")).unwrap();
    let events = log["events"].as_array().unwrap().iter();
    let outcomes = events.filter_map(|event| event["outcome"].as_str());
    outcomes.map(str::to_owned).collect()
}
