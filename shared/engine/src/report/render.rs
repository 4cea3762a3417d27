//! A report as text for a terminal, or as Markdown for a pull request.

use sage_git::NOTES_REF;
use sage_policy::some_of;
use sage_policy::text::one_line;

use super::format::{CommitEvidence, EvidenceStatus, Report, RunSummary};

/// Sets a piece of the user's text apart, so that nothing in it is taken for markup.
type Quote = fn(&str) -> String;

/// A code span, whose fence is longer than any run of backticks inside.
fn code_span(text: &str) -> String {
    let text = one_line(text);
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    let pad = if longest > 0 || text.is_empty() {
        " "
    } else {
        ""
    };
    format!("{fence}{pad}{text}{pad}{fence}")
}

impl Report {
    pub fn to_text(&self) -> String {
        let mut lines = Vec::new();
        for commit in &self.commits {
            let (id, status) = (&commit.commit[..9], commit.findings.status.name());
            lines.push(format!("{id}  {status:<8}  {}", one_line(&commit.subject)));
            let details = commit.findings.details(one_line).into_iter();
            lines.extend(details.map(|it| format!("    {it}")));
        }
        lines.push(self.summary(one_line));
        for problem in &self.problems {
            lines.push(format!("warning: {}", one_line(problem)));
        }
        if self.notes_written > 0 {
            lines.push(format!(
                "notes written: {}; share them with `git push origin {NOTES_REF}`",
                self.notes_written
            ));
        }
        lines.join("\n")
    }

    pub fn to_markdown(&self) -> String {
        let mut lines = vec![
            "### Test evidence".to_owned(),
            String::new(),
            self.summary(code_span),
            String::new(),
        ];
        for commit in &self.commits {
            let (id, status) = (&commit.commit[..9], commit.findings.status.name());
            let subject = code_span(&commit.subject);
            lines.push(format!("- {id} {subject}: **{status}**"));
            let details = commit.findings.details(code_span).into_iter();
            lines.extend(details.map(|it| format!("  - {it}")));
        }
        for problem in &self.problems {
            lines.push(format!("- warning: {}", code_span(problem)));
        }
        lines.push("\nThis is what sage-verify recorded on the author's machine. It is no proof against forgery.".to_owned());
        lines.join("\n")
    }

    fn summary(&self, quote: Quote) -> String {
        let state = match self.tip.status {
            _ if self.commits.is_empty() => "no commits".to_owned(),
            EvidenceStatus::NoCode => "no code changes".to_owned(),
            EvidenceStatus::Tested => "all the code at the tip has passed its tests".to_owned(),
            EvidenceStatus::Waived => "some code at the tip was waived".to_owned(),
            EvidenceStatus::NoTests => "the repo has no tests".to_owned(),
            EvidenceStatus::Untested => format!(
                "no passing run has the tip's {}",
                listed(&self.tip.lacking, quote)
            ),
        };
        format!("{}: {state}", quote(&self.range))
    }
}

fn listed(items: &[String], quote: Quote) -> String {
    some_of(items.iter().map(|item| quote(item)))
}

impl EvidenceStatus {
    fn name(self) -> &'static str {
        match self {
            Self::NoCode => "no code",
            Self::Tested => "tested",
            Self::Waived => "waived",
            Self::NoTests => "no tests",
            Self::Untested => "untested",
        }
    }
}

impl CommitEvidence {
    fn details(&self, quote: Quote) -> Vec<String> {
        let mut lines: Vec<_> = self.runs.iter().map(|run| run.line(quote)).collect();
        for (label, tests) in [("red to green", &self.red_to_green), ("flaky", &self.flaky)] {
            lines.extend((!tests.is_empty()).then(|| format!("{label}: {}", listed(tests, quote))));
        }
        let weakened = self.weakened.iter().map(|it| ("weakened", it));
        for (label, text) in weakened.chain(self.waiver.iter().map(|it| ("waiver", it))) {
            lines.push(format!("{label}: {}", quote(text)));
        }
        if self.escape {
            lines.push("escape: it landed unverified".to_owned());
        }
        lines
    }
}

impl RunSummary {
    fn line(&self, quote: Quote) -> String {
        let outcome = if self.passed { "passed" } else { "failed" };
        let mut line = format!("{outcome} {}", quote(&self.command));
        if !self.dir.is_empty() {
            line += &format!(" in {}", quote(&self.dir));
        }
        line += &crate::log::run_details(self.counts, self.full);
        if !self.failing.is_empty() {
            line += &format!(": {}", listed(&self.failing, quote));
        }
        line
    }
}

#[test]
fn no_text_breaks_out_of_a_code_span() {
    assert_eq!(code_span("<b>@all</b> | x"), "`<b>@all</b> | x`");
    assert_eq!(code_span("`a`` b"), "``` `a`` b ```");
    assert_eq!(code_span("a\n# b"), "`a\\n# b`");
}
