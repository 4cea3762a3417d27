//! The description of how a runner reports. Each runner's own stands beside its row in `runners`.

use std::fmt;

use sage_policy::UnknownReason;

pub struct Format {
    /// Its captures are `tests/samples/NAME-CASE.txt`.
    pub name: &'static str,
    /// Whether the tests hold real captures of it.
    pub sampled: bool,
    pub shape: Shape,
    /// The stream that the summary is on.
    pub stream: Stream,
    /// The stream on which a red run ends, if that is the other one.
    pub red_stream: Option<Stream>,
    /// What lines mean. The first rule that matches counts, and a summary's are in printed order.
    pub rules: &'static [(LineKind, &'static str)],
    /// How many lines follow those of the summary that the rules match.
    pub lines_below: usize,
    /// Lines that a filter must keep, because a red run may show in them alone.
    pub failure_lines: &'static [&'static str],
    /// Whether the verdict counts test files, so that a filter may keep either it or the failure_lines.
    pub verdict_counts_files: bool,
    /// Whether its count of passes proves nothing without a [`LineKind::PassedTest`] in view.
    pub counts_files_as_tests: bool,
    /// Exit statuses that are no failure.
    pub statuses: &'static [(i32, UnknownReason)],
    /// Whether a filter that matches no test fails the run, so that success needs no counts.
    pub fails_on_no_match: bool,
    /// Whether a red binary or module ends the run by default.
    pub stops_at_red_unit: bool,
    /// Formats whose lines this one prints too, and which it so overrules.
    pub includes: &'static [&'static Format],
    /// Regexes over the whole text, whose groups make up a failing test's name.
    pub names: &'static [&'static str],
    pub unit: Unit,
    /// What it puts before each line of a task, if that is none of the usual prefixes.
    /// A line in which the group `own` matches is its own, and keeps the prefix.
    pub line_prefix: Option<&'static str>,
}

/// What a format has unless it says otherwise.
pub const FORMAT: Format = Format {
    name: "",
    sampled: true,
    shape: Shape::Once,
    stream: Stream::Stdout,
    red_stream: None,
    rules: &[],
    lines_below: 0,
    failure_lines: &[],
    verdict_counts_files: false,
    counts_files_as_tests: false,
    statuses: &[],
    fails_on_no_match: false,
    stops_at_red_unit: false,
    includes: &[],
    names: &[],
    unit: Unit::None,
    line_prefix: None,
};

impl Format {
    /// Every known format, once.
    pub fn all() -> Vec<&'static Self> {
        let mut all = Vec::new();
        let of_runners = crate::runners().flat_map(|runner| runner.formats);
        for format in of_runners.chain(&crate::scripts::FORMATS) {
            crate::add_new(
                &mut all,
                [format].into_iter().chain(format.includes).copied(),
            );
        }
        all
    }

    pub fn has(&self, kind: LineKind) -> bool {
        self.rules.iter().any(|rule| rule.0 == kind)
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Format {}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

#[derive(Clone, Copy)]
pub enum Shape {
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
pub enum Stream {
    Stdout,
    Stderr,
}

/// A regex for the line that names a failing test's file, package or binary.
#[derive(Clone, Copy)]
pub enum Unit {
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
/// In any line, a `ran` group stands for [`LineKind::Ran`] and a `bail` group for [`LineKind::Bail`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    /// A line of a summary.
    Part,
    /// The line of a summary that a pass needs in view.
    Verdict,
    /// A verdict so short that it counts only after the summary's other lines.
    ShortVerdict,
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
    /// A package's last test has passed. Its single results are its summary, if a filter dropped that.
    UnitEnd,
    /// Tests ran, though they are not counted.
    Ran,
    /// A test passed. It is counted elsewhere.
    PassedTest,
    /// The run executed nothing, and showed results from a cache. A `cached` group must equal `of`.
    Replayed,
    /// A line that a later rule would mistake.
    Other,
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
    Explains(UnknownReason),
}

pub const NO_TESTS: LineKind = LineKind::Explains(UnknownReason::NoTests);
pub const NEVER_STARTED: LineKind = LineKind::Explains(UnknownReason::NeverStarted);
pub const INTERRUPTED: LineKind = LineKind::Explains(UnknownReason::Interrupted);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_regex_compiles() {
        for format in Format::all()
            .into_iter()
            .chain([&crate::output::common::COMMON])
        {
            let unit = match format.unit {
                Unit::None => None,
                Unit::Before(source) | Unit::After(source) => Some(source),
            };
            let rules = format.rules.iter().map(|rule| rule.1);
            for source in rules.chain(format.names.iter().copied()).chain(unit) {
                assert!(regex_lite::Regex::new(source).is_ok(), "{source}");
            }
        }
    }
}
