//! The end of a turn, and the start of a session.

use super::*;

const NUDGE: &str = "\
agent: sage-verify: you changed calc.py in this turn, and no passing test run has that content.
hint: your next step is to run the tests (`pytest -q`) yourself, with your shell tool, and then \
report what they show.
Last run: `pytest -q` failed (tests/test_calc.py::test_add).
Do not weaken or skip tests to make them pass. If something cannot be verified here, say so \
plainly in your answer.
";

fn red(config: &str) -> Agent {
    let agent = Agent::with(config);
    agent.runs(BREAK);
    agent.runs("pytest -q");
    agent
}

#[test]
fn the_nudge_with_and_without_guidance() {
    assert_eq!(
        red("verify: {verify_guidance: false}").stops("Done."),
        NUDGE
    );
    assert_eq!(
        red("").stops("Done.").strip_prefix(NUDGE),
        Some(
            "On creative UI or visual work, hold off on tests and linters until the user likes the \
             result or a commit is near. Before each commit, tidy your work: keep it simple, free \
             of repetition, and in the style of the code around it.\n"
        )
    );
    assert_eq!(
        red("verify: {on_stop: false}").stops("All tests pass."),
        SILENT
    );
}

#[test]
fn a_manifest_brings_the_full_check_and_a_broken_one_does_no_harm() {
    for (manifest, full) in [(r#"{"recipe": {"test": "pytest"}}"#, true), ("{", false)] {
        let agent = red("");
        agent.room.write(".sage/environment.json", manifest);
        let nudge = agent.stops("Done.");
        has(&nudge, "you changed calc.py");
        assert_eq!(nudge.contains("run `sage-verify --json`"), full, "{nudge}");
    }
}

#[test]
fn neither_a_task_notice_nor_our_own_nudge_is_a_new_turn() {
    let agent = red("");
    let notice = "<task-notification>\n<task-id>b1</task-id>\n</task-notification>";
    agent.hook(TRACKER, "UserPromptSubmit", json!({"prompt": notice}));
    let nudge = agent.stops("Done.");
    has(&nudge, "you changed calc.py");
    agent.hook(TRACKER, "UserPromptSubmit", json!({"prompt": nudge}));
    for nudged in [true, false] {
        agent.runs(EDIT);
        assert_eq!(agent.stops("Done.").starts_with("agent: "), nudged);
    }
}

#[test]
fn an_unbacked_claim_is_sent_back_once() {
    let agent = Agent::new();
    assert_eq!(
        agent.stops("All tests pass."),
        "agent: sage-verify: your message says that the tests pass, but no tests ran in this \
         session.\nhint: your next step is to run the tests (`pytest`) yourself, with your shell \
         tool, and then report what they show.\nIf they do not pass, take the claim back.\n"
    );
    assert_eq!(
        agent.stops("All tests pass."),
        "person: sage-verify: the agent says that the tests pass, but no tests ran in this session\n"
    );
    assert_eq!(
        Agent::with("verify: {claim_check: no}").stops("All tests pass."),
        SILENT
    );
}

/// A session that has edited and tested, in a repo with these `pre_verify` scripts.
fn with_scripts(scripts: &[&str]) -> Agent {
    let commands: Vec<_> = (0..scripts.len())
        .map(|n| format!("sh ../{n}.sh"))
        .collect();
    let agent = Agent::with(&format!("verify:\n  pre_verify: {commands:?}\n"));
    for (n, script) in scripts.iter().enumerate() {
        agent.room.write(format!("../{n}.sh"), script);
    }
    agent.runs(&format!("{EDIT} && echo Hi > README.md && pytest"));
    agent
}

#[test]
fn pre_verify_needs_trust_gets_the_turn_and_is_capped() {
    let goes_on = r#"cat > ../input; echo '{"action": "continue", "message": "Tidy up."}'"#;
    let agent = with_scripts(&["echo '{}'", goes_on, "touch ../reached"]);
    assert_eq!(agent.stops("Done."), SILENT);
    has(&agent.person("sage-verify trust"), "sh ../1.sh");
    for attempt in 0..3 {
        assert_eq!(agent.stops("Done."), "agent: Tidy up.\n");
        let input: Value = serde_json::from_str(&agent.room.read("../input")).unwrap();
        let expected = json!({
            "session_id": "s1", "cwd": agent.room.repo(), "coding": true, "attempt": attempt,
            "final_response": "Done.", "changed_paths": ["README.md", "calc.py"],
        });
        assert_eq!(input["extra"], expected);
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&input[field], value);
        }
    }
    assert_eq!(agent.stops("Done."), SILENT);
    assert!(!agent.room.root().join("reached").exists());
    agent.hook(TRACKER, "UserPromptSubmit", json!({"prompt": "Thanks."}));
    assert_eq!(
        agent.stops("You are welcome."),
        SILENT,
        "nothing was edited"
    );
}

#[test]
fn a_pre_verify_command_that_goes_wrong_lets_the_turn_end_and_is_logged() {
    let agent = with_scripts(&["exit 2", "echo rubbish", r#"echo '{"decision": "block"}'"#]);
    agent.person("sage-verify trust");
    let shown = agent.stops("Done.");
    assert!(
        shown.starts_with("person: sage-verify: pre_verify command `sh ../0.sh` failed"),
        "{shown}"
    );
    let log = agent.person("sage-verify log");
    has(&log, "pre_verify command `sh ../0.sh` failed with status 2");
    has(
        &log,
        "pre_verify command `sh ../1.sh` printed something other than a JSON object",
    );
    has(
        &log,
        "pre_verify command `sh ../2.sh` asked to go on, with no message",
    );
}

#[test]
fn coding_instructions_stay_the_same_all_session() {
    let start =
        |agent: &Agent, source| agent.hook(TRACKER, "SessionStart", json!({"source": source}));
    let agent = Agent::unseen(
        Room::new(),
        "verify:\n  coding_instructions: [Be brief., Use tabs.]\n",
    );
    let first = start(&agent, "startup");
    has(&first, "Be brief.\n");
    agent.room.sh("sed -i s/tabs/spaces/ .sage/config.yaml");
    assert_eq!(start(&agent, "compact"), first);
    has(&start(&agent.in_session("s2"), "startup"), "Use spaces.");
    assert_eq!(start(&Agent::new(), "compact"), SILENT);
}
