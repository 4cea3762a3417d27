//! Input that is too large, too deep or never ends, under a cap on memory and time.

use assert_cmd::Command;

use super::*;

const GIGABYTE: &str = "ulimit -v 1000000";

/// A shell line that runs `hook` within `limits`. The timeout is only there to end a hang.
fn capped(agent: &Agent, limits: &str, hook: &str) -> Command {
    let mut bash = agent.room.command("bash");
    bash.env("RUST_BACKTRACE", "1");
    bash.args(["-c", &format!("{limits}; exec timeout -s KILL 120 {hook}")]);
    bash
}

/// Checks that the hook allows in silence, and returns the cause that it kept.
#[track_caller]
fn cause_kept(agent: &Agent, hook: &mut Command) -> String {
    let earlier = ledger(agent).faults().unwrap().len();
    assert_eq!(agent.room.transcript(hook), SILENT);
    let faults = ledger(agent).faults().unwrap().split_off(earlier);
    assert_eq!(faults.len(), 1, "{faults:?}");
    faults[0].cause.clone()
}

#[track_caller]
fn both_give_up(agent: &Agent, limits: &str, payload: &str, cause: &str) {
    for hook in [GATE, TRACKER] {
        let kept = cause_kept(agent, capped(agent, limits, hook).write_stdin(payload));
        has(&kept, cause);
    }
    has(&agent.person("sage-verify doctor"), cause);
}

/// For a transcript that has the answer on standard output too.
fn blocks(gate: &str) -> bool {
    gate.starts_with("exit 2\n") && gate.contains("--- stderr\nsage-verify: commit blocked")
}

/// Each line commits. It is blocked, or else allowed in silence with the cause kept.
fn check_judged_or_excused(lines: impl IntoIterator<Item = String>) {
    let agent = untested();
    for line in lines {
        let (shown, payload) = (&line[..40], before(&agent, &line));
        let earlier = ledger(&agent).faults().unwrap().len();
        let [gate, tracker] = [GATE, TRACKER].map(|hook| {
            let mut hook = capped(&agent, GIGABYTE, hook);
            agent.room.transcript(hook.write_stdin(&*payload))
        });
        let faults = ledger(&agent).faults().unwrap().split_off(earlier);
        let excused = gate == SILENT && faults.iter().any(|fault| fault.program == GATE);
        assert!(excused || blocks(&gate), "{shown}…\n{gate}");
        assert_eq!(tracker, SILENT, "{shown}…");
    }
}

#[test]
fn what_users_bring_is_judged() {
    let agent = untested();
    let text = "It doesn't; (and) won't && can't | $shall.\n".repeat(2_000);
    for line in [
        format!("git commit -aF - <<'END'\n{text}END"),
        "ls; ".repeat(100) + COMMIT,
        "ls && ".repeat(50) + COMMIT,
        format!("f() {{ f; git add a | b; f; }}; f; {COMMIT}"),
        "( ".repeat(100) + COMMIT + &" )".repeat(100),
    ] {
        let mut gate = capped(&agent, GIGABYTE, GATE);
        let gate = agent
            .room
            .transcript(gate.write_stdin(before(&agent, &line)));
        assert!(blocks(&gate), "{gate}");
    }
}

#[test]
fn a_payload_past_the_limit() {
    let agent = untested();
    let payload = before(&agent, COMMIT) + &" ".repeat(70 << 20);
    both_give_up(&agent, GIGABYTE, &payload, "the payload is larger than");
}

#[test]
fn a_command_past_the_limit() {
    let agent = untested();
    let payload = before(&agent, &format!("{COMMIT} # {}", "x".repeat(4 << 20)));
    both_give_up(&agent, GIGABYTE, &payload, "the command is longer than");
}

#[test]
fn memory_that_runs_out() {
    let agent = untested();
    let payload = before(&agent, COMMIT) + &" ".repeat(60 << 20);
    both_give_up(&agent, "ulimit -d 30000", &payload, "out of memory");
}

#[test]
fn a_stack_that_overflows() {
    let agent = untested();
    let payload = before(&agent, &("{ ".repeat(450) + "ls" + &";}".repeat(450)));
    both_give_up(&agent, "ulimit -s 256", &payload, "crashed");
}

#[test]
#[ignore = "slow; needs `scripts/test --all`"]
fn long_lists() {
    let list = |count| {
        ["a;", "a&&", "a||", "a|", "a&", "a\n", "a=b "].map(|item| item.repeat(count) + COMMIT)
    };
    check_judged_or_excused([list(30_000), list(1_000_000)].concat());
}

#[test]
fn deep_nesting() {
    #[rustfmt::skip]
    let kinds = [
        ("$(", ")"), ("\"$(", ")\""), ("cat <(", ")"), (": ${x:-", "}"), ("$((", "))"), ("( ", " )"),
        ("{ ", "; }"), ("if a; then ", "; fi"), ("while a; do ", "; done"), ("f() { ", "; }; f"),
        ("case a in a) ", ";; esac"), ("$(case a in a) ", ";; esac)"), ("eval ", ""),
    ];
    let nested = |(open, close): (&str, &str)| open.repeat(20_000) + COMMIT + &close.repeat(20_000);
    let ahead = [
        ("[[ ", "( ", " )", " ]]"),
        ("((", "(", ")", "))"),
        (": ", "{a,", "}", ""),
        (": ", "@(", ")", ""),
    ];
    let ahead = ahead.map(|(start, open, close, end)| {
        format!(
            "{start}{}a{}{end}\n{COMMIT}",
            open.repeat(20_000),
            close.repeat(20_000)
        )
    });
    check_judged_or_excused(kinds.map(nested).into_iter().chain(ahead));
}

#[test]
fn short_lines_that_unfold_without_end() {
    let doubling = "a=$a$a; ".repeat(64);
    check_judged_or_excused([
        format!("f() {{ f; f; f; f; f; f; }}; f; {COMMIT}"),
        format!("a=x; {doubling} {COMMIT}"),
        format!("echo {}; {COMMIT}", "{a,b}".repeat(64)),
        format!("echo {{1..9999999999999}}; {COMMIT}"),
        format!(
            "{} a; {} {COMMIT}",
            "for a in 1 2 3 4; do ".repeat(20),
            "done; ".repeat(20)
        ),
    ]);
}

#[test]
fn scripts_that_call_themselves_are_still_judged() {
    let agent = untested();
    let scripts = json!({"scripts": {"all": "npm run all; ".repeat(8)}});
    agent.room.write("package.json", scripts.to_string());
    agent.room.write("dev.sh", "sh dev.sh\n".repeat(8));
    let makefile = "all:\n".to_owned() + &"\tmake all\n".repeat(8);
    agent.room.write("Makefile", makefile);
    for script in ["sh dev.sh", "npm run all", "make all"] {
        has(&agent.asks(&format!("{script}; {COMMIT}")), BLOCKED);
    }
}

#[test]
fn input_that_never_closes() {
    let agent = untested();
    agent.room.sh("mkfifo ../input");
    for hook in [GATE, TRACKER] {
        // Opened for writing too, the pipe never comes to an end.
        let mut hook = capped(&agent, GIGABYTE, &format!("{hook} <> ../input"));
        has(&cause_kept(&agent, &mut hook), "gave up after");
    }
    has(&agent.person("sage-verify doctor"), "gave up after");
}

#[test]
fn a_pipe_in_place_of_a_file_of_the_project_is_passed_over() {
    let agent = untested();
    agent
        .room
        .sh("mkfifo package.json Makefile test.sh Cargo.toml pyproject.toml new.py");
    let line = format!("npm test; make test; bash test.sh; cargo test; {COMMIT}");
    has(&agent.asks(&line), BLOCKED);
    assert_eq!(
        agent.hook(TRACKER, "PreToolUse", agent.bash_call(&line)),
        SILENT
    );
    assert_eq!(ledger(&agent).faults().unwrap(), []);
}

#[test]
#[ignore = "slow; needs `scripts/test --all`"]
fn a_pipe_in_place_of_the_index_ends_at_the_deadline() {
    let agent = untested();
    agent.room.sh("rm .git/index && mkfifo .git/index");
    let mut gate = capped(&agent, GIGABYTE, GATE);
    let cause = cause_kept(&agent, gate.write_stdin(before(&agent, COMMIT)));
    has(&cause, "gave up after");
}
