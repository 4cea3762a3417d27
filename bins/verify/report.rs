//! `sage-verify report`: the evidence for a range of commits.

use std::process::ExitCode;

use sage_policy::text::one_line;

pub const EXAMPLES: &str = "\
Examples:
  sage-verify report --markdown                 this branch, for a pull request
  sage-verify report origin/main..HEAD --notes  also write the evidence as git notes
  sage-verify report origin/main..HEAD --check  in CI, after fetching refs/notes/sage-verify

Exit status: 0, or 1 if --check finds code with no evidence, or 2 if the range cannot be read.";

#[derive(Debug, clap::Args)]
pub struct Args {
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

pub fn run(args: &Args) -> ExitCode {
    let report = std::env::current_dir().map_err(Into::into).and_then(|dir| {
        sage_engine::report(
            &dir,
            args.range.as_deref(),
            args.notes,
            &crate::audit::weakenings_in,
        )
    });
    let report = match report {
        Ok(report) => report,
        Err(error) => {
            eprintln!("sage-verify: {}", one_line(&error.to_string()));
            return ExitCode::from(2);
        }
    };
    let text = match args {
        Args { json: true, .. } => report.to_json(),
        Args { markdown: true, .. } => report.to_markdown(),
        _ => report.to_text(),
    };
    match crate::print::print(format!("{text}\n").as_bytes()) == ExitCode::SUCCESS {
        true => ExitCode::from(u8::from(args.check && report.lacks_evidence())),
        false => ExitCode::from(2),
    }
}
