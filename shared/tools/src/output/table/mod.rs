//! How each runner reports. A new format is a row here and a sample in `tests/samples`.

mod common;
mod javascript;
mod native;
mod scripting;
mod vm;

use sage_policy::Doubt;

use crate::output::Format;

pub(crate) use common::COMMON;

pub(crate) fn rows() -> impl Iterator<Item = &'static Row> {
    [scripting::ROWS, javascript::ROWS, native::ROWS, vm::ROWS]
        .into_iter()
        .flatten()
}

pub(crate) struct Row {
    pub format: Option<Format>,
    /// Whether the tests hold real captures of it.
    pub sampled: bool,
    pub shape: Shape,
    /// The stream that the summary is on.
    pub stream: Stream,
    /// The stream on which a red run ends, if that is the other one.
    pub red_stream: Option<Stream>,
    /// What lines mean. The first rule that matches counts, and a summary's are in printed order.
    pub rules: &'static [(Sign, &'static str)],
    /// How many lines follow those of the summary that the rules match.
    pub lines_below: usize,
    /// Lines that a filter must keep, because a red run may show in them alone.
    pub telltales: &'static [&'static str],
    /// Whether the verdict counts test files, so that a filter may keep either it or the telltales.
    pub verdict_counts_files: bool,
    /// Exit statuses that are no failure.
    pub statuses: &'static [(i32, Doubt)],
    /// Whether a filter that matches no test fails the run, so that success needs no counts.
    pub fails_on_no_match: bool,
    /// Whether a red binary or module ends the run by default.
    pub stops_at_red_unit: bool,
    /// Formats whose lines this one prints too.
    pub echoes: &'static [Format],
    /// Regexes over the whole text, whose groups make up a failing test's name.
    pub names: &'static [&'static str],
    pub unit: Unit,
}

/// What a row has unless it says otherwise.
const ROW: Row = Row {
    format: None,
    sampled: true,
    shape: Shape::Once,
    stream: Stream::Stdout,
    red_stream: None,
    rules: &[],
    lines_below: 0,
    telltales: &[],
    verdict_counts_files: false,
    statuses: &[],
    fails_on_no_match: false,
    stops_at_red_unit: false,
    echoes: &[],
    names: &[],
    unit: Unit::None,
};

impl Row {
    pub fn has(&self, sign: Sign) -> bool {
        self.rules.iter().any(|rule| rule.0 == sign)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    /// One summary, at the end.
    Once,
    /// A summary for each binary or package, and a red run ends in a red line.
    Units,
    /// A summary for each project, and nothing at the end.
    LooseUnits,
    /// A summary for each module, and the build's result at the end.
    Build,
    /// It runs other runners, and has a total of its own.
    Wrapper,
}

#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

/// A regex for the line that names a failing test's file, package or binary.
#[derive(Clone, Copy)]
pub(crate) enum Unit {
    None,
    Before(&'static str),
    After(&'static str),
}

/// What a line means.
///
/// The first four are read by their named groups. `passed`, `failed`, `skipped`, `total` and
/// `planned` hold a number, or else count one. `list` holds counts with their words, and `files`
/// the same for test files. `red` makes the summary red, and `none` says that it has no tests.
/// `rest_failed` says that all the planned tests that did not pass failed.
/// In any line, a `ran` group stands for [`Sign::Ran`] and a `bail` group for [`Sign::Bail`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    /// A line of a summary.
    Part,
    /// The line of a summary that a pass needs in view.
    Verdict,
    /// A verdict so short that it counts only after the summary's other lines.
    Sequel,
    /// One test's result.
    Test,
    /// An item of a summary's list of tests, which may be failures if its heading is out of view.
    Listed,
    /// A run or a test binary begins, and owes a summary.
    Start,
    /// Another test binary is about to be built or started.
    Next,
    /// The whole run succeeded.
    Success,
    /// The run's last line, unless red ones follow.
    End,
    /// Tests ran, though they are not counted.
    Ran,
    /// A module had no tests.
    Empty,
    /// The build had several modules.
    Modules,
    /// A failure, unless it is a test's own print and a green summary follows.
    Red,
    /// A failure that no test's name accounts for: a load error, a crash, a coverage threshold.
    Fatal,
    /// As `Fatal`, but it precludes a summary, so beside one it is another step's: `cargo clippy`.
    Unbuilt,
    /// The run ended at a failure, with tests left unrun.
    Bail,
    /// The run went on after a red binary.
    WentOn,
    /// An error of some program, which may or may not be part of the run.
    Trouble,
    /// A write to a closed pipe.
    BrokenPipe,
    /// The reason for a run with no result.
    Explains(Doubt),
}

const NO_TESTS: Sign = Sign::Explains(Doubt::NoTests);
const NEVER_STARTED: Sign = Sign::Explains(Doubt::NeverStarted);
const INTERRUPTED: Sign = Sign::Explains(Doubt::Interrupted);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_regex_compiles() {
        for row in rows().chain([&COMMON]) {
            let unit = match row.unit {
                Unit::None => None,
                Unit::Before(source) | Unit::After(source) => Some(source),
            };
            let rules = row.rules.iter().map(|rule| rule.1);
            for source in rules.chain(row.names.iter().copied()).chain(unit) {
                assert!(regex_lite::Regex::new(source).is_ok(), "{source}");
            }
        }
    }
}
