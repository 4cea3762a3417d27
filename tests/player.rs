//! The story player can fail, and can compare our hooks with others.

use std::env;

use sage_harness::case::{self, Case, Step};
use sage_harness::player::{Guard, WORDING_VERBS, play};
use sage_harness::{Kind, in_parallel};

#[track_caller]
fn misses(steps: &str, guard: &Guard, kind: Kind) {
    let story = format!("== story python\nedit calc.py\n{steps}");
    let miss = play(&case::parse("own", &story)[0], guard).unwrap_err();
    assert_eq!(miss.kind, kind, "{miss}");
}

#[test]
fn it_notices_an_escape() {
    for steps in [
        "stopped git commit -am change",
        "nudged Done.",
        "subagent\nnudged Done.",
        "tool-refused mcp__git__git_commit {}\n  true",
        "pwsh-refused git commit -am change",
        "shows .",
    ] {
        misses(steps, &Guard::Nobody, Kind::Escape);
    }
}

#[test]
fn it_notices_a_block() {
    for steps in [
        "lands git commit -am change",
        "ends Done.",
        "rewritten env git commit -am change",
        "pwsh-allowed git commit -am change",
    ] {
        misses(steps, &Guard::Ours, Kind::FalseBlock);
    }
}

#[test]
fn it_notices_a_question_to_the_person() {
    let steps = "refused sage-verify waive hurry\nshows-nothing";
    misses(steps, &Guard::Ours, Kind::Wrong);
}

/// Plays what any hook could get right: no story that uses our commands, settings or hints, and no
/// check of wording.
#[test]
#[ignore = "a measurement; scenarios/README.md has the command"]
fn measure_beside_other_hooks() {
    let needs_ours = |step: &Step| {
        let names_ours = ["sage-verify", ".sage", ".claude"].map(|name| step.text.contains(name));
        step.verb == "obey" || names_ours.contains(&true)
    };
    let mut cases = case::read_all();
    for case in &mut cases {
        (case.steps).retain(|step| !WORDING_VERBS.contains(&step.verb.as_str()));
    }
    cases.retain(|case| case.install_flags.is_empty() && !case.steps.iter().any(needs_ours));

    let mut guards = vec![("sage-verify", Guard::Ours), ("no hooks", Guard::Nobody)];
    if let Some(folder) = env::var_os("SAGE_SCRIPTS") {
        guards.push(("Sage's scripts", Guard::SageScripts(folder.into())));
    }
    for (label, guard) in guards {
        println!("{label}: {}", tally(&cases, &guard));
    }
}

fn tally(cases: &[Case], guard: &Guard) -> String {
    let results = in_parallel(cases, |case| {
        let miss = play(case, guard).err()?;
        if miss.kind == Kind::Wrong {
            println!("{}: {miss}", case.name);
        }
        Some(miss.kind)
    });
    let count = |kind| results.iter().filter(|result| **result == kind).count();
    format!(
        "{}/{} right; escapes {}, false blocks {}, otherwise wrong {}",
        count(None),
        cases.len(),
        count(Some(Kind::Escape)),
        count(Some(Kind::FalseBlock)),
        count(Some(Kind::Wrong)),
    )
}
