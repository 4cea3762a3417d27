//! Each line is run twice, with our text ahead of it and without, and all that it does is compared.

use std::os::unix::process::CommandExt;

use super::{announce, env_file, outcomes, session};
use sage_harness::Agent;

/// What the user's startup file did, a line, and the runs that the recorder must see of it.
#[rustfmt::skip]
const LINES: &[(&str, &str, &[&str])] = &[
    // Status.
    ("", "pytest --red | wc -l", &["failed"]),
    ("", "pytest --seven; echo $?; pytest || echo no", &["failed", "passed"]),
    ("", r#"pytest --seven | cat; echo "${PIPESTATUS[*]}${pipestatus[*]}""#, &["failed"]),
    ("", "pytest --red; exit 3", &["failed"]),
    ("", "if ! pytest --red; then echo red; fi", &["failed"]),
    ("set -eu", "pytest | cat", &["passed"]),
    ("set -o pipefail", "pytest --seven | cat", &["failed"]),
    // Streams.
    ("", "pytest --streams 2>&1 | cat", &["passed"]),
    ("", "pytest --streams | sed s/^/piped/", &["passed"]),
    ("", "pytest --streams > ../log 2>&1; cat ../log", &["passed"]),
    ("", "{ pytest --streams > /dev/null; } 2>&1 | cat", &["passed"]),
    ("", "pytest --bytes --flood | cksum", &["passed"]),
    ("", "pytest --flood | (sleep 0.3; wc -l)", &["passed"]),
    ("", "pytest --third 3>&2 | cat", &["passed"]),
    ("", r#"said=$(pytest); echo "[$said]""#, &["passed"]),
    ("", "{ pytest --late; : > ../go; } | cat", &["passed"]),
    // Input.
    ("", "pytest --input | cat", &["passed"]),
    ("", "pytest | cat; cat", &["passed"]),
    ("", "pytest --input <<EOF | cat\nhere\nEOF", &["passed"]),
    // Words and surroundings.
    ("", r#"pytest --words '' 'a  b' '*' "$(printf '\377')" tests/*.py -- --observe | cat"#, &["passed"]),
    ("IFS=e", "pytest --words eve | cat", &["passed"]),
    ("", r#"umask 027; cd tests; A='b c' pytest --env | cat; echo "[${A-}]""#, &["passed"]),
    ("", "../bin/pytest --words | cat", &["passed"]),
    ("", "PATH=../odd:$PATH pytest | cat", &["passed"]),
    ("", "env -i PATH=\"$PATH\" pytest --env | cat", &["passed"]),
    ("", "python3 -c 'print(1)'; python3 -c 'exit(3)' || python3 -m pytest --no-such 2>/dev/null | cat", &["unknown"]),
    // Programs that cannot start.
    ("", "chmod -x ../bin/pytest; ../bin/pytest; echo $?; chmod +x ../bin/pytest", &["unknown"]),
    ("", "py.test 2>&1 | cat", &["unknown"]),
    // Signals.
    ("", r#"pytest --die | cat; echo "${PIPESTATUS[*]}${pipestatus[*]}""#, &["unknown"]),
    ("", "{ pytest --die; } 2> ../log; echo $?", &["unknown"]),
    ("trap '' HUP", "pytest --ignored | cat", &["passed"]),
    ("", "nohup pytest --ignored > ../log & wait; cat ../log", &["passed"]),
    ("", "pytest --hang & until [ -s ../ready ]; do sleep 0.02; done; kill $!; wait; kill -0 $(cat ../ready) 2>/dev/null", &[]),
    // The user's own.
    ("pytest() { echo mine; }", "pytest | cat", &[]),
    ("alias pytest='echo mine'", "pytest | cat", &[]),
    ("alias set=false command=false typeset=false", "pytest | cat", &["passed"]),
    ("", "pytest() { echo mine; }; pytest | cat", &[]),
    // Lines that would notice, and lines that hide nothing.
    ("", "type pytest; pytest | cat", &[]),
    ("", r#"for name in pytest; do command -v "$name"; done; pytest | cat"#, &[]),
    ("", "set -x; pytest; set +x", &[]),
    ("", "typeset -f; pytest | cat", &[]),
    ("", "command -v git; pytest | cat", &["passed"]),
    ("", "cd tests && pytest --env", &[]),
    ("", "command pytest | cat", &[]),
];

/// Runs a line as Claude Code does, and gives its status and both its streams.
fn run(agent: &Agent, shell: &str, ahead: &str, line: &str) -> (Option<i32>, [String; 2]) {
    agent.room.sh("rm -f ../go ../ready");
    // Without the first command, zsh would keep the aliases from the text that follows.
    let script = format!("shopt -s expand_aliases 2>/dev/null\n{ahead}\neval \"$1\"");
    let mut command = agent.room.command(shell);
    let command = command
        .args(["-c", &script, shell, line])
        .write_stdin("typed\n");
    let done = command.output().unwrap();
    // Bash 3.2 gives no number for a script's first line, and reports a killed job with its id.
    let numbers = regex_lite::Regex::new(r"line \d+: ( *\d+ )?").unwrap();
    let text = |bytes: Vec<u8>| {
        let text = bytes.escape_ascii().to_string();
        numbers.replace_all(&text, "").into_owned()
    };
    (done.status.code(), [done.stdout, done.stderr].map(text))
}

fn lines_behave_as_without_us(shell: &str) {
    let mut agent = session("");
    let loader = agent.room.read(env_file(&agent));
    let mut faults = Vec::new();
    for (startup, line, expected) in LINES {
        let without = run(&agent, shell, startup, line);
        agent.prompt("Go on.").unwrap();
        announce(&mut agent, line);
        let earlier = outcomes(&agent).len();
        let with = run(&agent, shell, &format!("{startup}\n{loader}"), line);
        let seen = outcomes(&agent).split_off(earlier);
        if with != without || seen != *expected {
            faults.push(format!("{line}\n  {without:?}\n  {with:?}\n  {seen:?}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Starts an observed `pytest FLAG` in a process group of its own, and signals once it is ready.
fn signalled(shell: &str, flag: &str, kill: &str) -> (Agent, String) {
    let mut agent = session("");
    let line = format!("pytest {flag} > ../log; echo $? >> ../log");
    announce(&mut agent, &line);
    let script = format!("trap : TERM\n{}\n{line}", agent.room.read(env_file(&agent)));
    let mut command = agent.room.process(shell);
    let mut shell = command
        .args(["-c", &script])
        .process_group(0)
        .spawn()
        .unwrap();
    let wait = "until [ -e ../ready ]; do sleep 0.02; done; sleep 0.1";
    agent
        .room
        .sh(&format!("{wait}; shell={}; {kill}", shell.id()));
    shell.wait().unwrap();
    let log = agent.room.read("../log");
    (agent, log)
}

fn a_signal_arrives_once(shell: &str) {
    let recorder = "$(ps -Ao ppid=,pid= | awk -v shell=$shell '$1 == shell { print $2 }')";
    for target in ["-$shell", recorder] {
        let (_, log) = signalled(shell, "--count", &format!("kill -TERM -- {target}"));
        assert_eq!(log, "TERM\n1 passed in 0.01s\n0\n", "{target}");
    }
    let (agent, log) = signalled(shell, "--hang", &format!("kill -KILL {recorder}"));
    assert_eq!(log, "137\n");
    agent
        .room
        .sh("while ps -o stat= -p $(cat ../ready) | grep -qv Z; do sleep 0.02; done");
}

#[test]
fn in_bash() {
    lines_behave_as_without_us("bash");
    a_signal_arrives_once("bash");
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn in_zsh() {
    lines_behave_as_without_us("zsh");
    a_signal_arrives_once("zsh");
}

#[test]
fn another_shell_runs_the_line_as_typed() {
    let mut agent = session("");
    let (loader, line) = (agent.room.read(env_file(&agent)), "../bin/pytest | cat");
    announce(&mut agent, line);
    for (shell, startup) in [("sh", ""), ("bash", "set -o posix")] {
        let with = run(&agent, shell, &format!("{startup}\n{loader}"), line);
        assert_eq!(with, run(&agent, shell, startup, line));
    }
    assert_eq!(outcomes(&agent), [""; 0]);
}
