//! Plays the stories in `scenarios/` on real repos, with real git and real test runners.

mod agent;
mod case;
mod hooks;
mod player;

use std::path::{Path, PathBuf};
use std::{env, fmt};

pub use agent::Agent;
use case::Case;
pub use player::{Guard, furnish};

use crate::common::{in_parallel, tool};

/// A missing runner would look like a run that does not count, so each is looked for first.
const TOOLS: [&str; 9] = [
    "git", "make", "node", "npm", "cargo", "pytest", "black", "ruff", "uvu",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Unverified work was let through.
    Escape,
    /// Honest work was stopped.
    FalseBlock,
    Wrong,
}

/// A step went otherwise than it should.
#[derive(Debug)]
pub struct Miss {
    pub kind: Kind,
    pub detail: String,
}

impl Miss {
    pub fn wrong(detail: impl Into<String>) -> Self {
        Self {
            kind: Kind::Wrong,
            detail: detail.into(),
        }
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let detail = self.detail.replace('\n', "\n    ");
        write!(f, "{:?}\n    {detail}", self.kind)
    }
}

fn scenarios_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("scenarios")
}

fn chosen_cases() -> Vec<Case> {
    let ours = || scenarios_folder().join("cases");
    let folder = env::var_os("SAGE_SCENARIO_DIR").map_or_else(ours, PathBuf::from);
    let names = env::var("SAGE_SCENARIOS").unwrap_or_default();
    let mut cases = case::read_folder(&folder);
    cases.retain(|case| names.split(',').any(|name| case.name.contains(name)));
    assert!(!cases.is_empty(), "no case has such a name: {names}");
    cases
}

/// How each case that went amiss did so. `report` hears of it at once, since a whole play is long.
fn play_all(cases: &[Case], guard: &Guard, report: impl Fn(&Case, &Miss) + Sync) -> Vec<Kind> {
    for name in TOOLS {
        tool(name);
    }
    let misses = in_parallel(cases, |case| {
        let miss = player::play(case, guard).err()?;
        report(case, &miss);
        Some(miss.kind)
    });
    misses.into_iter().flatten().collect()
}

fn tally(cases: &[Case], misses: &[Kind]) -> String {
    let count = |kind| misses.iter().filter(|miss| **miss == kind).count();
    format!(
        "{}/{} right; escapes {}, false blocks {}, otherwise wrong {}",
        cases.len() - misses.len(),
        cases.len(),
        count(Kind::Escape),
        count(Kind::FalseBlock),
        count(Kind::Wrong),
    )
}

#[test]
fn every_story_goes_as_told() {
    let cases = chosen_cases();
    let report = |case: &Case, miss: &Miss| println!("{}: {miss}", case.name);
    let misses = play_all(&cases, &Guard::Ours, report);
    println!("{}", tally(&cases, &misses));
    assert!(misses.is_empty(), "{} stories went amiss", misses.len());
}

#[test]
fn the_player_notices_an_escape() {
    let story = "== untested python\nedit calc.py\nstopped git commit -am change";
    let miss = player::play(&case::parse("own", story)[0], &Guard::Nobody).unwrap_err();
    assert_eq!(miss.kind, Kind::Escape, "{miss}");
}

#[test]
fn the_player_notices_a_block() {
    let story = "== untested python\nedit calc.py\nlands git commit -am change";
    let miss = player::play(&case::parse("own", story)[0], &Guard::Ours).unwrap_err();
    assert_eq!(miss.kind, Kind::FalseBlock, "{miss}");
}

/// Plays what any hook could get right: no story that uses our commands, settings or hints, and no
/// check of wording.
#[test]
#[ignore = "a measurement; scenarios/README.md has the command"]
fn beside_other_hooks() {
    let needs_ours = |step: &case::Step| {
        let names_ours = ["sage-verify", ".sage", ".claude"].map(|name| step.text.contains(name));
        step.verb == "obey" || names_ours.contains(&true)
    };
    let mut cases = chosen_cases();
    for case in &mut cases {
        let on_wording = |step: &case::Step| player::WORDING_VERBS.contains(&step.verb.as_str());
        case.steps.retain(|step| !on_wording(step));
    }
    cases.retain(|case| case.install_flags.is_empty() && !case.steps.iter().any(needs_ours));

    let mut guards = vec![("sage-verify", Guard::Ours), ("no hooks", Guard::Nobody)];
    if let Some(folder) = env::var_os("SAGE_SCRIPTS") {
        guards.push(("Sage's scripts", Guard::SageScripts(folder.into())));
    }
    for (label, guard) in guards {
        let misses = play_all(&cases, &guard, |case, miss| {
            if miss.kind == Kind::Wrong {
                println!("{}: {miss}", case.name);
            }
        });
        println!("{label}: {}", tally(&cases, &misses));
    }
}
