//! Turns a tool call's output into clean lines.

use anstream::adapter::strip_str;

use crate::output::pattern::Pattern;
use crate::output::{OutputFilter, RunOutput};

/// How much of the output's end is read.
const MAX_BYTES: usize = 256 * 1024;

/// Hosts trim blank lines from both ends of the output, so it may be this much longer than it looks.
const TRIMMED_LINES: usize = 3;

/// What pnpm and bun, turbo, compose, yarn and concurrently put before each line of a task.
const PREFIX: &str = concat!(
    r"^(?:[a-z@.]\S* (?:pre|post)?test[\w:-]*:(?: |$)",
    r"|[\w@./-]+:(?:[a-z][\w:-]*)?test[\w:-]*:(?: |$)",
    r"|[\w.-]+[-_]\d+ +\|(?: |$)",
    r"|\[[\w@./-]+\]:(?: |$)",
    r"|\[\d+\] )",
);

/// `text` without colour codes and carriage-return overdraws.
pub fn plain(text: &str) -> String {
    // Line by line, so that a code which was cut short swallows nothing beyond its own line.
    let shown = |line: &str| {
        let mut draws = line.rsplit('\r').map(|draw| strip_str(draw).to_string());
        draws.find(|draw| !draw.is_empty()).unwrap_or_default()
    };
    Vec::from_iter(text.split('\n').map(shown)).join("\n")
}

/// The end of a run's output, ready to be scanned.
pub(crate) struct Text {
    /// The lines without their prefixes. Those of each task are together, and the unprefixed last.
    pub body: String,
    /// How many test tasks had their lines prefixed.
    pub test_tasks: usize,
    /// Whether some of it was not UTF-8.
    pub damaged: bool,
    start_cut: bool,
    end_cut: bool,
    line_count: usize,
}

impl Text {
    pub fn new(output: &RunOutput, line_prefix: Option<&'static str>) -> Self {
        let start = output.text.len().saturating_sub(MAX_BYTES);
        let start_cut = output.start_cut || start > 0;
        let raw = &output.text[output.text.ceil_char_boundary(start)..];
        let cleaned = plain(raw);
        let mut lines: Vec<&str> = cleaned.trim_matches('\n').lines().collect();
        let line_count = lines.len();
        // Half a line can mislead: `1 failed, 2 passed` cut to `2 passed`.
        let by_bytes = [output.stdout, output.stderr].contains(&OutputFilter::Tail(None));
        if (start_cut || by_bytes) && !lines.is_empty() {
            lines.remove(0);
        }

        let prefix = Pattern::new(line_prefix.unwrap_or(PREFIX));
        let mut lines: Vec<(&str, &str)> = lines
            .into_iter()
            .map(|line| {
                let may_have_one = line.contains([':', '|']) || line.starts_with('[');
                let found = may_have_one.then(|| prefix.captures(line)).flatten();
                let found = found.filter(|found| found.name("own").is_none());
                let (task, rest) = line.split_at(found.map_or(0, |found| found[0].len()));
                (task.trim_end(), rest.trim_end())
            })
            .collect();
        lines.sort_by(|a, b| b.0.cmp(a.0));
        let mut tasks: Vec<&str> = lines.iter().map(|line| line.0).collect();
        tasks.dedup();
        let test_tasks = tasks.iter().filter(|task| task.contains("test")).count();
        let body: String = lines.iter().flat_map(|line| [line.1, "\n"]).collect();
        Self {
            damaged: body.contains('\u{fffd}') || raw.contains('\0'),
            body,
            test_tasks,
            start_cut,
            end_cut: output.end_cut,
            line_count,
        }
    }

    /// What is really left of a stream: more than `filter` if the output is short, less if it was cut.
    pub fn actual(&self, filter: OutputFilter) -> OutputFilter {
        let is_short = |limit| !self.start_cut && self.line_count + TRIMMED_LINES < limit;
        match filter {
            OutputFilter::Nothing => filter,
            _ if self.end_cut => OutputFilter::Lossy,
            OutputFilter::Tail(Some(limit)) | OutputFilter::Head(limit) if is_short(limit) => {
                OutputFilter::Whole
            }
            OutputFilter::GrepTail(Some(limit)) | OutputFilter::GrepHead(limit)
                if is_short(limit) =>
            {
                OutputFilter::Grep
            }
            OutputFilter::GrepHead(_) => OutputFilter::Lossy,
            OutputFilter::Grep if self.start_cut => OutputFilter::GrepTail(None),
            OutputFilter::Whole if self.start_cut => OutputFilter::Tail(None),
            _ => filter,
        }
    }
}
