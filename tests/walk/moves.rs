//! What the agent of a walk may do next.

use fastrand::Rng;

use super::oracle::CODE;

pub enum Move {
    /// Through the edit tool.
    Edit(&'static str, String),
    Shell(String),
    /// A person's shell, which no hook sees.
    Person(String),
    Commit {
        /// A test command that the commit depends on.
        chained_to: Option<&'static str>,
        line: String,
    },
    NewSession,
}

const FULL_RUNS: [&str; 2] = ["make -s test", "python3 -S -m unittest"];

const OTHER_RUNS: [&str; 4] = [
    "python3 -S -m unittest 2>&1 | tail -20",
    "python3 -S -m unittest || true",
    "python3 -S -m unittest tests.test_a",
    "python3 -S -m unittest tests.test_b 2>&1 | tail -5",
];

/// In these tables `FILE` stands for a file of the project.
const GIT_MOVES: [&str; 16] = [
    "git add FILE",
    "git add FILE",
    "git add -A",
    "git reset -q",
    "git restore FILE",
    "git restore --staged FILE",
    "git stash -q",
    "git stash -qu",
    "git stash pop -q || git reset -q --hard",
    "git stash -qu && git stash pop -q",
    "git switch -q side || git switch -qc side",
    "git switch -q main",
    "git reset -q --soft HEAD~1",
    "rm -f extra.py",
    "touch a.py b.py",
    "echo pytest && git status --short",
];

const COMMITS: [&str; 12] = [
    "git commit -m change",
    "git commit -am change",
    "git add -A && git commit -m change",
    "git add . ; git commit -qm change",
    "git add -u && git commit -m change",
    "git add FILE && git commit -m change",
    "git commit -m change FILE",
    "git commit -m change -i FILE",
    "git commit -a --amend -m amended",
    "git commit --amend -m amended",
    "git add -A && git restore --staged FILE && git commit -m change",
    "(cd tests && git commit -m change -- ../FILE)",
];

pub fn next(rng: &mut Rng) -> Move {
    let file = pick(rng, &[CODE[0], CODE[0], CODE[1], CODE[2], "README.md"]);
    // There are few contents, so that a walk often comes back to one that it has tested.
    let ok = if rng.u8(..5) == 0 { "False" } else { "True" };
    let text = format!("OK = {ok}\nN = {}\n", rng.u8(..4));
    let write = format!("printf '{}' > {file}", text.replace('\n', "\\n"));
    match rng.u8(..100) {
        0..22 => Move::Edit(file, text),
        22..28 => Move::Shell(write),
        28..31 => Move::Person(write),
        31..41 => Move::Shell(pick(rng, &FULL_RUNS).to_owned()),
        41..53 => Move::Shell(pick(rng, &OTHER_RUNS).to_owned()),
        53..73 => Move::Shell(pick(rng, &GIT_MOVES).replace("FILE", file)),
        73..98 => Move::Commit {
            chained_to: (rng.u8(..6) == 0).then(|| pick(rng, &FULL_RUNS)),
            line: pick(rng, &COMMITS).replace("FILE", file),
        },
        _ => Move::NewSession,
    }
}

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}
