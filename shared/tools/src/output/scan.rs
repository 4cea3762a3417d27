//! What the output holds of one format, and what that proves through a given view.

use sage_policy::{Counts, Doubt};

use crate::output::pattern::Pattern;
use crate::output::report::{self, Report};
use crate::output::table::{Row, Shape, Sign, Stream};
use crate::output::text::Text;
use crate::output::{Seen, View};

pub(crate) struct Scan {
    pub row: &'static Row,
    /// The view of the stream that the summary is on.
    pub view: View,
    /// The view of the stream on which a red run ends.
    red_view: View,
    pub reports: Vec<Report>,
    /// The other lines that a rule matched, by number.
    marks: Vec<(usize, Sign)>,
}

/// What else might have gone wrong with a run that looks green.
#[derive(Clone, Copy)]
pub(crate) struct Risks {
    pub killed: bool,
    pub coverage: bool,
}

impl Scan {
    pub fn new(row: &'static Row, text: &Text, seen: &Seen) -> Self {
        let view = |stream| match stream {
            Stream::Stdout => text.view(seen.stdout),
            Stream::Stderr => text.view(seen.stderr),
        };
        let mut scan = Self {
            row,
            view: view(row.stream),
            red_view: view(row.red_stream.unwrap_or(row.stream)),
            reports: Vec::new(),
            marks: Vec::new(),
        };
        scan.read(&text.body);
        if scan.view == View::Nothing {
            // Whatever looks like its summary was printed by some other step.
            scan.reports.clear();
            scan.marks
                .retain(|mark| !matches!(mark.1, Sign::Success | Sign::End | Sign::Ran));
        }
        scan
    }

    fn read(&mut self, body: &str) {
        let rules = self.row.rules.iter().enumerate();
        let rules: Vec<_> = rules
            .map(|(index, &(sign, source))| (index, sign, Pattern::new(source)))
            .filter(|rule| rule.2.may_match(body))
            .collect();
        // Single tests' results, until their summary comes.
        let mut tally: Option<Report> = None;
        for (number, line) in body.lines().enumerate() {
            let mut matches = rules.iter().filter_map(|(index, sign, pattern)| {
                Some((*index, *sign, pattern.captures(line)?))
            });
            let Some((rule, sign, found)) = matches.next() else {
                continue;
            };
            let last = self.reports.last_mut();
            let continues = last.as_ref().is_some_and(|last| last.last_rule < rule)
                && matches!(self.row.shape, Shape::Once);
            match sign {
                // Results follow a TAP plan or ctest's summary, and come before a package's in go.
                Sign::Test => match last.filter(|_| matches!(self.row.shape, Shape::Once)) {
                    Some(report) => report.add(&found),
                    None => tally.get_or_insert_default().add(&found),
                },
                Sign::Sequel if !continues => {}
                Sign::Listed if last.is_some() => {}
                Sign::Part | Sign::Verdict | Sign::Sequel => {
                    let open = continues.then(|| self.reports.pop()).flatten();
                    let mut report = open.unwrap_or_default();
                    report.add(&found);
                    report.stated = tally.take().map_or(report.stated, |tally| tally.stated);
                    report.has_verdict |= sign != Sign::Part;
                    report.line_count += 1;
                    report.last_line = number;
                    report.last_rule = if sign == Sign::Sequel {
                        usize::MAX
                    } else {
                        rule
                    };
                    self.reports.push(report);
                }
                _ => self.marks.push((number, sign)),
            }
            for (group, sign) in [("ran", Sign::Ran), ("bail", Sign::Bail)] {
                self.marks.extend(found.name(group).map(|_| (number, sign)));
            }
        }
        if tally.is_some_and(|tally| tally.is_red()) {
            self.marks.push((usize::MAX, Sign::Red));
        }
    }

    /// For a single run, drops what its summary shows to be a test's print or another step's.
    pub fn keep_last_summary(&mut self) {
        if !self.reports.is_empty() {
            self.marks.retain(|mark| mark.1 != Sign::Unbuilt);
        }
        let (Shape::Once, Some(last)) = (self.row.shape, self.reports.last()) else {
            return;
        };
        let end = last.last_line;
        let start = self
            .reports
            .iter()
            .rev()
            .nth(1)
            .map(|report| report.last_line);
        // Short of the end, the summary in view may be one that a failing test printed.
        let overrules = self.sees_end();
        self.marks.retain(|&(line, sign)| {
            start.is_none_or(|start| line > start)
                && !(overrules && sign == Sign::Red && line < end)
        });
        self.reports.drain(..self.reports.len() - 1);
    }

    pub fn has(&self, sign: Sign) -> bool {
        self.count(sign) > 0 || sign == Sign::Fatal && self.has(Sign::Unbuilt)
    }

    fn count(&self, sign: Sign) -> usize {
        self.marks.iter().filter(|mark| mark.1 == sign).count()
    }

    pub fn has_after(&self, sign: Sign, line: Option<usize>) -> bool {
        self.marks
            .iter()
            .any(|mark| mark.1 == sign && Some(mark.0) > line)
    }

    /// The number of the last line that sums up or closes a run.
    pub fn last_line(&self) -> Option<usize> {
        let closings = self
            .marks
            .iter()
            .filter(|mark| matches!(mark.1, Sign::Success | Sign::End));
        let summaries = self.reports.iter().map(|report| report.last_line);
        closings.map(|mark| mark.0).chain(summaries).max()
    }

    /// Whether this runner is seen to have started.
    pub fn is_active(&self) -> bool {
        self.last_line().is_some() || self.has(Sign::Start)
    }

    pub fn is_red(&self) -> bool {
        self.reports.iter().any(Report::is_red)
    }

    pub fn counts(&self) -> Counts {
        report::sum(self.reports.iter().map(Report::counts))
    }

    pub fn ran_tests(&self) -> bool {
        self.counts().passed > 0 || self.has(Sign::Ran)
    }

    pub fn sees_end(&self) -> bool {
        matches!(self.view, View::Whole | View::Tail(_))
    }

    /// Whether it says that no test passed, and nothing that would say otherwise is out of view.
    pub fn shows_no_tests(&self) -> bool {
        let is_all = match self.row.shape {
            // That one part had no tests says nothing of another that has scrolled off.
            Shape::Once if self.reports.is_empty() => self.view == View::Whole,
            Shape::Once | Shape::Wrapper => true,
            _ if self.row.has(Sign::Modules) && self.sees_end() && !self.has(Sign::Modules) => true,
            _ => self.view == View::Whole,
        };
        let says_so = self.has(Sign::Empty) || self.reports.iter().any(|report| report.is_counted);
        self.has(Sign::Explains(Doubt::NoTests)) || is_all && says_so && !self.ran_tests()
    }

    /// Whether a run or a test binary began, and never summed up.
    pub fn is_unfinished(&self, risks: Risks) -> bool {
        let last = self.last_line();
        let units_left_open = matches!(self.row.shape, Shape::Units)
            && self.view == View::Whole
            && self.count(Sign::Start) > self.reports.len();
        units_left_open
            || self.has_after(Sign::Start, last)
            || risks.killed && self.has_after(Sign::Next, last)
    }

    /// How many runs, at most, are seen to finish.
    pub fn finishes(&self) -> usize {
        let closings = self.count(Sign::Success).max(self.count(Sign::End));
        match self.row.shape {
            Shape::Build => closings,
            _ => closings.max(self.reports.len()),
        }
    }

    /// Whether the run is seen to finish, through a view in which a failure would have shown.
    pub fn is_conclusive(&self, risks: Risks) -> bool {
        if self.is_unfinished(risks) || self.has(Sign::Listed) {
            return false;
        }
        let is_whole = self.view == View::Whole;
        let ends = self.has(Sign::End) && self.sees_end() && (is_whole || !risks.coverage);
        let closes = self.has(Sign::Success) || ends;
        match self.row.shape {
            Shape::Build => closes,
            Shape::Once | Shape::Wrapper
                if self.reports.iter().any(|report| report.has_verdict) =>
            {
                self.reports
                    .iter()
                    .all(|report| self.is_trusted(report, risks))
            }
            Shape::Once if self.shows_red_files() => !self.reports.is_empty() && !risks.coverage,
            Shape::Once | Shape::Wrapper => closes,
            _ if self.reports.is_empty() => false,
            Shape::Units => {
                let shows_red = matches!(
                    self.red_view,
                    View::Whole | View::Tail(_) | View::Sifted | View::SiftedTail(_)
                ) && !matches!(self.view, View::Head(_));
                let shows_kill = self.row.has(Sign::Start) && self.sees_end();
                (is_whole || shows_red) && (shows_kill || !risks.killed)
            }
            Shape::LooseUnits => (is_whole || self.view == View::Sifted) && !risks.killed,
        }
    }

    /// Whether a filter that dropped the count of test files would have kept a red file's own line.
    fn shows_red_files(&self) -> bool {
        self.row.verdict_counts_files
            && self.view == View::Sifted
            && matches!(self.red_view, View::Whole | View::Sifted)
    }

    fn is_trusted(&self, report: &Report, risks: Risks) -> bool {
        let row = self.row;
        let coverage = risks.coverage && matches!(row.shape, Shape::Once);
        report.is_decided()
            && match self.view {
                View::Whole => true,
                View::Tail(lines) => {
                    let height = report.line_count + row.lines_below;
                    let sees_above = lines.is_none_or(|lines| lines > height);
                    sees_above || !(coverage || row.has(Sign::Listed))
                }
                View::Sifted => !coverage,
                // Such a list of failures stands above the count of passes.
                View::SiftedTail(_) => !coverage && !row.has(Sign::Listed),
                View::Head(_) | View::SiftedHead(_) | View::Lossy => {
                    !coverage && (row.telltales.is_empty() || row.verdict_counts_files)
                }
                View::Nothing => false,
            }
    }
}
