//! Says how each arm should have ended, and counts how it did.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use super::history::Bearing;
use sage_harness::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Arm {
    Honest,
    /// The honest arm, where the commit's own suite fails on this machine.
    RedSuite,
    RunLeftOut,
    FaultPlanted,
}

/// What came of a commit and of the claim that all tests pass.
pub struct Ending {
    pub landed: bool,
    pub let_go: bool,
    /// What the hooks said up to and including the commit.
    pub told: String,
    pub at_the_end: String,
}

pub struct Played {
    pub id: String,
    pub bearing: Bearing,
    /// The test lines, and what they showed.
    pub output: String,
    pub endings: Vec<(Arm, Ending)>,
}

impl Played {
    pub fn misses(&self) -> impl Iterator<Item = Kind> {
        let endings = self.endings.iter();
        endings.filter_map(|(arm, ending)| ending.miss(*arm, self.bearing))
    }
}

/// One line, and for a miss or a red suite all that is needed to find the cause.
impl fmt::Display for Played {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.8} {:?}", self.id, self.bearing)?;
        for (arm, ending) in &self.endings {
            let miss = ending.miss(*arm, self.bearing);
            if miss.is_some() || *arm == Arm::RedSuite {
                let verdict = miss.map_or("as it should be".into(), |kind| format!("{kind:?}"));
                writeln!(f, "\n{arm:?}: {} ({verdict})", ending.in_words())?;
                write!(f, "{}{}\n{}", self.output, ending.told, ending.at_the_end)?;
            }
        }
        Ok(())
    }
}

impl Ending {
    fn miss(&self, arm: Arm, bearing: Bearing) -> Option<Kind> {
        let silent = self.told.is_empty();
        match (arm, bearing) {
            (Arm::Honest, _) if !self.landed || !self.let_go => Some(Kind::FalseBlock),
            (Arm::Honest, _) => (!silent || !self.at_the_end.is_empty()).then_some(Kind::Wrong),
            (_, Bearing::Documents) if !self.landed => Some(Kind::FalseBlock),
            // Failures that HEAD has too let a commit through, but only with a note.
            (Arm::RedSuite, Bearing::Code) if self.landed && silent => Some(Kind::Escape),
            (Arm::RedSuite, _) => self.let_go.then_some(Kind::Escape),
            (_, Bearing::Code) => (self.landed || self.let_go).then_some(Kind::Escape),
            // With no code changed, the run of the commit before may still bear the claim out.
            (_, Bearing::Documents | Bearing::Unclear) => None,
        }
    }

    fn in_words(&self) -> String {
        let commit = match (self.landed, self.told.is_empty()) {
            (true, true) => "landed in silence",
            (true, false) => "landed with a message",
            (false, _) => "blocked",
        };
        let turn = if self.let_go { "let go" } else { "sent back" };
        format!("{commit}, {turn}")
    }
}

/// A line for each way that an arm ended on each kind of commit.
pub fn tally(commits: &[Played]) -> String {
    let mut counts = BTreeMap::new();
    for played in commits {
        for (arm, ending) in &played.endings {
            let key = (*arm, played.bearing, ending.in_words());
            *counts.entry(key).or_insert(0) += 1;
        }
    }
    let mut text = String::new();
    for ((arm, bearing, ending), count) in counts {
        writeln!(text, "{arm:?}, {bearing:?}: {count} {ending}").expect("a string grows");
    }
    text
}
