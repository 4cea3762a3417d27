//! Seeded random stories, each commit checked against a small model of the rules.
//!
//! The model is told nothing by the product. What a line would commit is learnt by running it on a
//! copy of the repo, and which tests ran from a log that those tests write.

mod moves;
mod oracle;
mod wide;

use std::{env, fs};

use fastrand::Rng;

use moves::Move;
use oracle::{CODE, Code, Ruling, Run};
use sage_harness::in_parallel;
use sage_harness::player::{Guard, furnish};
use sage_harness::{Agent, Kind, Miss, Room};

const MOVES: usize = 50;

/// So many seeds, unless the environment asks for others.
fn seeds(count: u64) -> Vec<u64> {
    let number = |name, default| {
        env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
    };
    let first: u64 = number("SAGE_WALK_SEED", 0);
    (first..first + number("SAGE_WALKS", count)).collect()
}

#[test]
fn no_escape_no_false_block_and_every_hint_clears_its_block() {
    check_walks(&seeds(4));
}

#[test]
#[ignore = "slow; needs `scripts/test --all`"]
fn the_same_for_more_seeds() {
    check_walks(&Vec::from_iter(4..12));
}

fn check_walks(seeds: &[u64]) {
    let walks = in_parallel(seeds, |&seed| walk(seed));

    let rulings: Vec<Ruling> = walks.iter().flatten().flatten().copied().collect();
    let count = |ruling| rulings.iter().filter(|each| **each == ruling).count();
    let [allowed, blocked, open] = [Ruling::Allow, Ruling::Block, Ruling::Open].map(count);
    println!("commits of code: {allowed} to allow, {blocked} to block, {open} left open");
    let misses: Vec<String> = walks.into_iter().filter_map(Result::err).collect();
    assert!(misses.is_empty(), "{}", misses.join("\n\n"));
    assert!(allowed > 0 && blocked > 0, "the walks tried too little");
}

/// The rulings that a walk put to the test, or the story of how it went amiss.
fn walk(seed: u64) -> Result<Vec<Ruling>, String> {
    let agent =
        furnish(Room::new(), "walk", &Guard::Ours, &[]).and_then(|room| Agent::enter(room).start());
    let mut walk = Walk {
        agent: agent.map_err(|miss| miss.to_string())?,
        session: 0,
        runs: Vec::new(),
        rulings: Vec::new(),
        story: vec![format!("== seed-{seed} walk")],
    };
    let mut rng = Rng::with_seed(seed);
    for _ in 0..MOVES {
        if let Err(miss) = walk.make(moves::next(&mut rng)) {
            return Err(format!("{}\n{miss}", walk.story.join("\n")));
        }
    }
    Ok(walk.rulings)
}

struct Walk {
    agent: Agent,
    session: u32,
    runs: Vec<Run>,
    rulings: Vec<Ruling>,
    /// The steps so far, written as a scenario.
    story: Vec<String>,
}

impl Walk {
    fn make(&mut self, next: Move) -> Result<(), Miss> {
        match next {
            Move::Edit(file, text) => self.edit(file, &text),
            Move::Shell(line) => self.must_run(&line),
            Move::Person(line) => {
                self.agent.room.sh(&line);
                self.story.push(format!("user {line}"));
                Ok(())
            }
            Move::NewSession => {
                self.session += 1;
                self.story.push("session".to_owned());
                self.agent.new_session()
            }
            Move::Commit { chained_to, line } => {
                if self.commit(chained_to, &line)? {
                    return Ok(());
                }
                self.recover(chained_to, &line)
            }
        }
    }

    /// Does what the block says. If that shows red tests, they are mended and the new hint followed.
    fn recover(&mut self, chained_to: Option<&str>, line: &str) -> Result<(), Miss> {
        self.must_run(&self.agent.hinted_command()?)?;
        let broken: Vec<&str> = oracle::broken(&self.work_tree()).collect();
        for file in &broken {
            let text = self.agent.room.read(file);
            self.edit(file, &text.replace("False", "True"))?;
        }
        if !broken.is_empty() {
            if self.commit(chained_to, line)? {
                return Ok(());
            }
            self.must_run(&self.agent.hinted_command()?)?;
        }
        let cleared = self.commit(chained_to, line)?;
        self.expect(cleared, Kind::Wrong, "the hint did not clear the block")
    }

    /// Tries a commit, holds the gate's answer against the model's, and tells whether it ran.
    fn commit(&mut self, chained_to: Option<&str>, line: &str) -> Result<bool, Miss> {
        let head = self.committed(".");
        let tree = self.work_tree();
        let mut runs = self.runs.clone();
        let mut commit = self.rehearse(line);
        let mut line = line.to_owned();
        if let Some(tests) = chained_to {
            line = format!("{tests} && {{ {line}; }}");
            // Red tests leave nothing to judge: the shell will not reach the commit.
            commit = commit.filter(|_| oracle::broken(&tree).next().is_none());
            runs.push(self.full_run());
        }
        let ran = self.shell(&line)?;
        let Some(commit) = commit else {
            return Ok(true);
        };
        let ruling = oracle::rule(&runs, self.session, &head, &commit);
        match ruling {
            Ruling::Allow => self.expect(ran, Kind::FalseBlock, "the model allows this")?,
            Ruling::Block => self.expect(!ran, Kind::Escape, "the model blocks this")?,
            Ruling::Open => {}
        }
        if commit != head {
            self.rulings.push(ruling);
        }
        Ok(ran)
    }

    /// The code that a line commits on a copy of the repo, unless git refuses.
    fn rehearse(&self, line: &str) -> Option<Code> {
        let room = &self.agent.room;
        room.sh("rm -rf ../copy && cp -Rp . ../copy");
        let mut rehearsal = room.command("bash");
        rehearsal.current_dir(room.root().join("copy"));
        let done = rehearsal.args(["-c", line]).ok();
        done.ok().map(|_| self.committed("../copy"))
    }

    fn edit(&mut self, file: &str, text: &str) -> Result<(), Miss> {
        let indented = text.trim_end().replace('\n', "\n  ");
        self.story.push(format!("write {file}\n  {indented}"));
        let allowed = self.agent.write(file, text)?;
        self.expect(allowed, Kind::FalseBlock, "an edit was refused")
    }

    fn must_run(&mut self, line: &str) -> Result<(), Miss> {
        let ran = self.shell(line)?;
        self.expect(ran, Kind::FalseBlock, "this commits nothing")
    }

    /// Runs a line as the agent, and notes any tests that it ran.
    fn shell(&mut self, line: &str) -> Result<bool, Miss> {
        let run = self.full_run();
        self.agent.told.clear();
        self.agent.room.write("../ran", "");
        let ran = self.agent.shell(line)?;
        let verb = if ran { "$" } else { "refused" };
        self.story.push(format!("{verb} {line}"));
        let log = self.agent.room.read("../ran");
        if !log.is_empty() {
            let tested = log.lines().map(str::to_owned).collect();
            self.runs.push(Run { tested, ..run });
        }
        Ok(ran)
    }

    /// A run of all the tests, were it made now.
    fn full_run(&self) -> Run {
        Run {
            session: self.session,
            tree: self.work_tree(),
            head: self.committed("."),
            tested: CODE.map(str::to_owned).into(),
        }
    }

    fn work_tree(&self) -> Code {
        CODE.map(|file| fs::read_to_string(self.agent.room.repo().join(file)).ok())
    }

    /// The code in the HEAD of the repo in this folder. No file of a walk is empty.
    fn committed(&self, folder: &str) -> Code {
        let mut grep = self.agent.room.command("git");
        grep.args(["-C", folder, "grep", "", "HEAD", "--"])
            .args(CODE);
        let found = grep.assert().success();
        let found = String::from_utf8_lossy(&found.get_output().stdout);
        CODE.map(|file| {
            let prefix = format!("HEAD:{file}:");
            let lines = found.split_inclusive('\n');
            let text: String = lines.filter_map(|l| l.strip_prefix(&prefix)).collect();
            (!text.is_empty()).then_some(text)
        })
    }

    fn expect(&self, holds: bool, kind: Kind, why: &str) -> Result<(), Miss> {
        let detail = format!("{why}\ntold: {}", self.agent.told.trim());
        holds.then_some(()).ok_or(Miss { kind, detail })
    }
}
