//! A walk over several projects in two work trees, among many untracked files.
//!
//! Each project has one file of code and its tests always pass, so the model is short: a commit is
//! allowed if the session has tested each changed project with that content, in either work tree.

use std::collections::BTreeSet;

use fastrand::Rng;
use sage_harness::{Agent, Miss, Room, in_parallel};

const PROJECTS: [&str; 4] = ["api", "cli", "lib", "web"];
const WORK_TREES: [&str; 2] = ["repo", "side"];
const MOVES: usize = 40;
/// Enough for a snapshot to be stored in several parts.
const UNTRACKED: usize = 1200;

#[test]
fn obeying_clears_the_block_with_several_projects_work_trees_and_untracked_files() {
    let seeds = super::seeds(2);
    let walks = in_parallel(&seeds, |&seed| {
        walk(seed).map_err(|miss| format!("seed {seed}: {miss}"))
    });
    let verdicts: BTreeSet<bool> = walks.into_iter().flat_map(Result::unwrap).collect();
    assert_eq!(verdicts.len(), 2, "the walks tried too little");
}

fn furnished() -> Room {
    let room = Room::new();
    let log = room.root().join("ran");
    for project in PROJECTS {
        let test = format!(
            "import unittest\nimport app\n\n\nclass Test(unittest.TestCase):\n    def test_app(self):\n        \
             with open({log:?}, 'a') as log:\n            print('{project}', app.N, file=log)\n"
        );
        room.write(format!("{project}/app.py"), "N = 0\n");
        room.write(format!("{project}/tests/__init__.py"), "");
        room.write(format!("{project}/tests/test_app.py"), test);
        room.write(
            format!("{project}/Makefile"),
            "test:\n\tpython3 -SB -m unittest\n",
        );
    }
    room.sh(
        "sage-verify install && git add -A && git commit -qm start && git worktree add -q ../side",
    );
    for tree in WORK_TREES {
        (0..UNTRACKED).for_each(|n| room.write(format!("../{tree}/out/{}/{n}.js", n / 100), ""));
    }
    room.write("../ran", "");
    room
}

/// Whether each commit of code was allowed at first.
fn walk(seed: u64) -> Result<Vec<bool>, Miss> {
    let (mut rng, mut agent) = (Rng::with_seed(seed), Agent::enter(furnished()).start()?);
    // The value of `N` in each project of each work tree, and in its HEAD.
    let (mut content, mut committed) = ([[0; PROJECTS.len()]; 2], [[0; PROJECTS.len()]; 2]);
    let mut verdicts = Vec::new();
    for _ in 0..MOVES {
        let (tree, project) = (rng.usize(..2), rng.usize(..PROJECTS.len()));
        let root = agent.room.root().join(WORK_TREES[tree]);
        let (name, enter) = (PROJECTS[project], format!("cd {}", root.display()));
        let line = match rng.u8(..20) {
            0..8 => {
                content[tree][project] = rng.u8(..3);
                format!("echo 'N = {}' > {name}/app.py", content[tree][project])
            }
            8..12 => format!("make -s -C {name} test"),
            12..14 => format!("echo {} > out/0/{}.js", rng.u8(..), rng.u8(..)),
            14 => {
                agent.new_session()?;
                agent.room.write("../ran", "");
                continue;
            }
            _ => {
                let changed =
                    (0..PROJECTS.len()).filter(|&at| content[tree][at] != committed[tree][at]);
                let needed = changed.map(|at| format!("{} {}", PROJECTS[at], content[tree][at]));
                agent.shell(&enter)?;
                verdicts.extend(commit(&mut agent, &enter, needed.collect())?);
                committed[tree] = content[tree];
                continue;
            }
        };
        if !agent.shell(&format!("{enter} && {line}"))? {
            return Err(Miss::wrong(format!("`{line}` was refused: {}", agent.told)));
        }
    }
    Ok(verdicts)
}

/// Commits, doing what each block says. `needed` are the lines that the tests must have logged.
fn commit(agent: &mut Agent, enter: &str, needed: Vec<String>) -> Result<Option<bool>, Miss> {
    let lacking = |agent: &Agent| {
        let log = agent.room.read("../ran");
        needed
            .iter()
            .filter(|it| !log.lines().any(|line| line == *it))
            .count()
    };
    let at_first = (!needed.is_empty()).then(|| lacking(agent) == 0);
    loop {
        agent.told.clear();
        let (before, ran) = (
            lacking(agent),
            agent.shell(&format!("{enter} && git commit -qam change"))?,
        );
        if ran != (before == 0) {
            return Err(Miss::wrong(format!(
                "{before} of {needed:?} lack a run, and: {}",
                agent.told
            )));
        } else if ran {
            return Ok(at_first);
        }
        agent.shell(&agent.hinted_command()?)?;
        if lacking(agent) == before {
            return Err(Miss::wrong(format!("the hint led nowhere: {}", agent.told)));
        }
    }
}
