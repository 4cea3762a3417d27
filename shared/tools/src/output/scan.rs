//! What the output holds of one format, and what that proves through a given filter.

use sage_policy::Counts;

use crate::output::format::{Format, LineKind, NO_TESTS, Shape, Stream};
use crate::output::pattern::Pattern;
use crate::output::summary::Summary;
use crate::output::text::Text;
use crate::output::{OutputFilter, RunOutput};

pub(crate) struct Scan {
    pub format: &'static Format,
    /// What is left of the stream that the summary is on.
    pub filter: OutputFilter,
    /// What is left of the stream on which a red run ends.
    red_filter: OutputFilter,
    pub summaries: Vec<Summary>,
    /// The other lines that a rule matched, by number.
    marks: Vec<(usize, LineKind)>,
}

/// What else might have gone wrong with a run that looks green.
#[derive(Clone, Copy)]
pub(crate) struct Risks {
    pub killed: bool,
    pub coverage: bool,
}

impl Scan {
    pub fn new(format: &'static Format, text: &Text, output: &RunOutput) -> Self {
        let filter = |stream| match stream {
            Stream::Stdout => text.actual(output.stdout),
            Stream::Stderr => text.actual(output.stderr),
        };
        let mut scan = Self {
            format,
            filter: filter(format.stream),
            red_filter: filter(format.red_stream.unwrap_or(format.stream)),
            summaries: Vec::new(),
            marks: Vec::new(),
        };
        scan.read(&text.body);
        if scan.filter == OutputFilter::Nothing {
            // Whatever looks like its summary was printed by some other step.
            scan.summaries.clear();
            scan.marks.retain(|mark| {
                !matches!(mark.1, LineKind::Success | LineKind::End | LineKind::Ran)
            });
        }
        scan
    }

    fn read(&mut self, body: &str) {
        let rules = self.format.rules.iter().enumerate();
        let rules: Vec<_> = rules
            .map(|(index, &(kind, source))| (index, kind, Pattern::new(source)))
            .filter(|rule| rule.2.may_match(body))
            .collect();
        let once = self.sums_up_once();
        // Single tests' results, until their summary comes.
        let mut tally: Option<Summary> = None;
        for (number, line) in body.lines().enumerate() {
            let mut matches = rules.iter().filter_map(|(index, kind, pattern)| {
                Some((*index, *kind, pattern.captures(line)?))
            });
            let Some((rule, kind, found)) = matches.next() else {
                continue;
            };
            let last = self.summaries.last_mut();
            let last_rule = last.as_ref().and_then(|last| last.last_rule);
            let continues = once && last_rule.is_some_and(|last| last < rule);
            match kind {
                // Results follow a TAP plan or ctest's summary, and come before a package's in go.
                LineKind::Test => match last.filter(|_| once) {
                    Some(summary) => summary.add(&found),
                    None => {
                        let tally = tally.get_or_insert_default();
                        tally.add(&found);
                        tally.has_verdict = false;
                    }
                },
                LineKind::UnitEnd => {
                    if let Some(tally) = &mut tally {
                        (tally.has_verdict, tally.last_line) = (true, number);
                    }
                }
                LineKind::ShortVerdict if !continues => {}
                LineKind::Listed if last.is_some() => {}
                LineKind::Replayed
                    if found.name("cached").map(|it| it.as_str())
                        != found.name("of").map(|it| it.as_str()) => {}
                LineKind::Part | LineKind::Verdict | LineKind::ShortVerdict => {
                    let open = continues.then(|| self.summaries.pop()).flatten();
                    let mut summary = open.unwrap_or_default();
                    summary.add(&found);
                    summary.stated = tally.take().map_or(summary.stated, |tally| tally.stated);
                    summary.has_verdict |= kind != LineKind::Part;
                    summary.line_count += 1;
                    summary.last_line = number;
                    summary.last_rule = (kind != LineKind::ShortVerdict).then_some(rule);
                    self.summaries.push(summary);
                }
                _ => self.marks.push((number, kind)),
            }
            for (group, kind) in [("ran", LineKind::Ran), ("bail", LineKind::Bail)] {
                self.marks.extend(found.name(group).map(|_| (number, kind)));
            }
        }
        match tally {
            Some(tally) if tally.is_red() => self.marks.push((body.lines().count(), LineKind::Red)),
            Some(tally) if tally.has_verdict => self.summaries.push(tally),
            _ => {}
        }
    }

    /// For a single run, drops what its summary shows to be a test's print or another step's.
    pub fn keep_last_summary(&mut self) {
        if !self.summaries.is_empty() {
            self.marks.retain(|mark| mark.1 != LineKind::Unbuilt);
        }
        let (Shape::Once, [earlier @ .., last]) = (self.format.shape, &self.summaries[..]) else {
            return;
        };
        let (start, end) = (earlier.last().map(|it| it.last_line), last.last_line);
        // Short of the end, the summary in view may be one that a failing test printed.
        let overrules = self.sees_end();
        self.marks.retain(|&(line, kind)| {
            start.is_none_or(|start| line > start)
                && !(overrules && kind == LineKind::Red && line < end)
        });
        self.summaries.drain(..self.summaries.len() - 1);
    }

    pub fn has(&self, kind: LineKind) -> bool {
        self.count(kind) > 0 || kind == LineKind::Fatal && self.has(LineKind::Unbuilt)
    }

    fn count(&self, kind: LineKind) -> usize {
        self.marks.iter().filter(|mark| mark.1 == kind).count()
    }

    pub fn has_after(&self, kind: LineKind, line: Option<usize>) -> bool {
        self.marks
            .iter()
            .any(|mark| mark.1 == kind && Some(mark.0) > line)
    }

    /// The number of the last line that sums up or closes a run.
    pub fn last_line(&self) -> Option<usize> {
        let closings = self
            .marks
            .iter()
            .filter(|mark| matches!(mark.1, LineKind::Success | LineKind::End));
        let summaries = self.summaries.iter().map(|summary| summary.last_line);
        closings.map(|mark| mark.0).chain(summaries).max()
    }

    /// Whether this runner is seen to have started.
    pub fn is_active(&self) -> bool {
        self.last_line().is_some() || self.has(LineKind::Start)
    }

    pub fn sums_up_once(&self) -> bool {
        matches!(self.format.shape, Shape::Once)
    }

    pub fn is_red(&self) -> bool {
        self.summaries.iter().any(Summary::is_red)
    }

    pub fn counts(&self) -> Counts {
        self.summaries.iter().map(Summary::counts).sum()
    }

    pub fn ran_tests(&self) -> bool {
        let is_real = !self.format.counts_files_as_tests || self.has(LineKind::PassedTest);
        self.counts().passed > 0 && is_real || self.has(LineKind::Ran)
    }

    pub fn sees_end(&self) -> bool {
        matches!(self.filter, OutputFilter::Whole | OutputFilter::Tail(_))
    }

    /// Whether it says that no test passed, and nothing that would say otherwise is out of view.
    pub fn shows_no_tests(&self) -> bool {
        let is_all = match self.format.shape {
            // That one part had no tests says nothing of another that has scrolled off.
            Shape::Once if self.summaries.is_empty() || self.format.counts_files_as_tests => {
                self.filter == OutputFilter::Whole
            }
            Shape::Once | Shape::Wrapper => true,
            _ => {
                let has_one_module =
                    self.format.has(LineKind::Modules) && !self.has(LineKind::Modules);
                self.filter == OutputFilter::Whole || has_one_module && self.sees_end()
            }
        };
        let says_so =
            self.has(LineKind::Empty) || self.summaries.iter().any(|summary| summary.is_counted);
        self.has(NO_TESTS) || is_all && says_so && !self.ran_tests()
    }

    /// Whether a run or a test binary began, and never summed up.
    pub fn is_unfinished(&self, risks: Risks) -> bool {
        let last = self.last_line();
        let units_left_open = matches!(self.format.shape, Shape::Units)
            && self.filter == OutputFilter::Whole
            && self.count(LineKind::Start) > self.summaries.len();
        units_left_open
            || self.has_after(LineKind::Start, last)
            || risks.killed && self.has_after(LineKind::Next, last)
    }

    /// How many runs, at most, are seen to finish.
    pub fn finishes(&self) -> usize {
        let closings = self.count(LineKind::Success).max(self.count(LineKind::End));
        match self.format.shape {
            Shape::Build => closings,
            _ => closings.max(self.summaries.len()),
        }
    }

    /// Whether the run is seen to finish, through a filter that would have shown a failure.
    pub fn is_conclusive(&self, risks: Risks) -> bool {
        if self.is_unfinished(risks) || self.has(LineKind::Listed) {
            return false;
        }
        let is_whole = self.filter == OutputFilter::Whole;
        let ends = self.has(LineKind::End) && self.sees_end() && (is_whole || !risks.coverage);
        let closes = self.has(LineKind::Success) || ends;
        match self.format.shape {
            Shape::Build => closes,
            Shape::Once | Shape::Wrapper
                if self.summaries.iter().any(|summary| summary.has_verdict) =>
            {
                self.summaries
                    .iter()
                    .all(|summary| self.is_trusted(summary, risks))
            }
            Shape::Once if self.shows_red_files() => !self.summaries.is_empty() && !risks.coverage,
            Shape::Once | Shape::Wrapper => closes,
            _ if self.summaries.is_empty() => false,
            Shape::Units => {
                let shows_red = matches!(
                    self.red_filter,
                    OutputFilter::Whole
                        | OutputFilter::Tail(_)
                        | OutputFilter::Grep
                        | OutputFilter::GrepTail(_)
                ) && !matches!(self.filter, OutputFilter::Head(_));
                let shows_kill = self.format.has(LineKind::Start) && self.sees_end();
                (is_whole || shows_red) && (shows_kill || !risks.killed)
            }
            Shape::LooseUnits => (is_whole || self.filter == OutputFilter::Grep) && !risks.killed,
        }
    }

    /// Whether a filter that dropped the count of test files would have kept a red file's own line.
    fn shows_red_files(&self) -> bool {
        self.format.verdict_counts_files
            && self.filter == OutputFilter::Grep
            && matches!(self.red_filter, OutputFilter::Whole | OutputFilter::Grep)
    }

    fn is_trusted(&self, summary: &Summary, risks: Risks) -> bool {
        let format = self.format;
        let coverage = risks.coverage && self.sums_up_once();
        summary.is_decided()
            && match self.filter {
                OutputFilter::Whole => true,
                OutputFilter::Tail(lines) => {
                    let height = summary.line_count + format.lines_below;
                    let sees_above = lines.is_none_or(|lines| lines > height);
                    sees_above || !(coverage || format.has(LineKind::Listed))
                }
                OutputFilter::Grep => !coverage,
                // Such a list of failures stands above the count of passes.
                OutputFilter::GrepTail(_) => !coverage && !format.has(LineKind::Listed),
                OutputFilter::Head(_) | OutputFilter::GrepHead(_) | OutputFilter::Lossy => {
                    !coverage && (format.failure_lines.is_empty() || format.verdict_counts_files)
                }
                OutputFilter::Nothing => false,
            }
    }
}
