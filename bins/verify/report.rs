//! `sage-verify report`: the evidence for a range of commits.

use std::error::Error;

use crate::audit::weakenings_in;

pub const EXAMPLES: &str = "\
Examples:
  sage-verify report --markdown                 this branch, for a pull request
  sage-verify report origin/main..HEAD --notes  also write the evidence as git notes
  sage-verify report origin/main..HEAD --check  in CI, after fetching refs/notes/sage-verify

Exit status: 0, or 1 if --check finds code with no evidence, or 2 if the range cannot be read.";

#[derive(Debug, clap::Args)]
pub struct ReportArgs {
    /// A..B, or one commit [default: since the remote's main branch, or else the last commit]
    range: Option<String>,
    /// Print one JSON object
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Print Markdown, for a pull request
    #[arg(long)]
    markdown: bool,
    /// Write the evidence as git notes, which can be pushed
    #[arg(long)]
    notes: bool,
    /// Exit 1 if the tip has code with no evidence
    #[arg(long)]
    check: bool,
}

/// The text to print, and whether `--check` fails.
pub fn run(args: &ReportArgs) -> Result<(String, bool), Box<dyn Error>> {
    let dir = std::env::current_dir().map_err(sage_engine::Error::from)?;
    let report = sage_engine::report(&dir, args.range.as_deref(), args.notes, &weakenings_in)?;
    let text = match args {
        ReportArgs { json: true, .. } => report.to_json(),
        ReportArgs { markdown: true, .. } => report.to_markdown(),
        _ => report.to_text(),
    };
    Ok((text + "\n", args.check && report.lacks_evidence()))
}
