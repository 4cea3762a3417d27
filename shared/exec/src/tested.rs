//! What a test phase showed.

use std::path::Path;

use sage_policy::{Outcome, RepoPath, UnknownReason};
use sage_project::Disk;
use sage_tools::output::Reading;
use sage_tools::{Context, Place};

use crate::StepEnd;
use crate::process::OutputBuffer;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tested {
    /// The phase's commands, or the one that failed.
    pub command: String,
    pub reading: Reading,
    /// The last lines of the last command's output, safe to print.
    pub tail: String,
    /// All that the recipe's tests reach.
    pub places: Vec<Place>,
}

/// Reads a test command that has ended by itself.
pub fn read(
    command: &str,
    dir: &RepoPath,
    root: &Path,
    code: i32,
    output: &OutputBuffer,
) -> Reading {
    let (dir, context) = (dir.on_disk(root), Context::new(&Disk, root));
    let line = sage_tools::read_script(command, Some(&dir), false, &context);
    line.read_all_runs(&output.text(), output.is_cut(), code)
}

pub fn unknown(reason: UnknownReason) -> Reading {
    Reading {
        outcome: Outcome::Unknown(reason),
        counts: None,
        failing: Vec::new(),
        stopped_early: false,
        replayed: false,
    }
}

pub fn ending(reading: &Reading, code: i32) -> StepEnd {
    match reading.outcome {
        Outcome::Passed => StepEnd::Passed,
        Outcome::Failed if code == 0 => StepEnd::RedSummary,
        Outcome::Failed => StepEnd::Failed(code),
        Outcome::Unknown(reason) => StepEnd::Unproven(reason),
    }
}

/// The reading of a phase, given that of its commands so far and that of the next.
pub fn join(so_far: Reading, next: Reading) -> Reading {
    let with_earlier = |next| so_far.counts.into_iter().chain([next]).sum();
    match next.outcome {
        // A command with no test in it takes nothing from those that had some.
        Outcome::Unknown(UnknownReason::NoTests | UnknownReason::AllSkipped) => so_far,
        _ if so_far.outcome == Outcome::Unknown(UnknownReason::Hidden)
            && next.outcome == Outcome::Passed =>
        {
            so_far
        }
        _ => Reading {
            counts: next.counts.map(with_earlier),
            ..next
        },
    }
}
