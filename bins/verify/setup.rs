//! `sage-verify install`, `uninstall` and `doctor`.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use sage_host::Host;
use sage_policy::text::printable;
use sage_setup::{Error, InstallScope, Label, ReportLine, SetupReport, SetupRequest};

use crate::cli::one_of;

pub const INSTALL_EXAMPLES: &str = "\
Examples:
  sage-verify install                    Claude Code, and each host that the repo has settings for
  sage-verify install --git-hook         the same, and git's pre-commit and pre-push hooks
  sage-verify install --host codex --host gemini
  sage-verify install --local --dry-run  for this clone alone; only show the changes";

pub const UNINSTALL_EXAMPLES: &str = "\
Examples:
  sage-verify uninstall --git-hook    takes back `sage-verify install --git-hook`
  sage-verify uninstall --host codex  one host; enforcement stays on for the others";

pub const DOCTOR_NOTES: &str = "\
Checks the programs, the config, each host and the git hook, and plays a blocked and an allowed
commit through each in a throwaway repo. Exits 1 if it finds a problem.";

#[derive(Debug, clap::Args)]
pub struct SetupArgs {
    /// An agent host; may be repeated [default: claude, and each host that has settings here]
    #[arg(long = "host", value_name = "HOST", value_parser = one_of(&Host::ALL, Host::name), value_delimiter = ',')]
    hosts: Option<Vec<Host>>,
    /// Also the git pre-commit and pre-push hooks, which see commits by scripts and by people
    #[arg(long)]
    git_hook: bool,
    /// For this clone alone, in files that are kept out of git
    #[arg(long, conflicts_with = "user")]
    local: bool,
    /// For all your repos, in your home directory
    #[arg(long)]
    user: bool,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
}

/// An option of `install`, with the help that it has under `uninstall`.
pub fn as_for_uninstall(option: clap::Arg) -> clap::Arg {
    let help = match option.get_id().as_str() {
        "git_hook" => "Also the git pre-commit and pre-push hooks",
        "local" => "What `install --local` added to this clone",
        "user" => "What `install --user` added to your home directory",
        _ => return option,
    };
    option.help(help)
}

impl From<SetupArgs> for SetupRequest {
    fn from(args: SetupArgs) -> Self {
        Self {
            hosts: args.hosts,
            git_hook: args.git_hook,
            scope: match (args.local, args.user) {
                (true, _) => InstallScope::Local,
                (_, true) => InstallScope::User,
                _ => InstallScope::Project,
            },
            dry_run: args.dry_run,
        }
    }
}

/// Runs a command in the current directory, and shows what came of it.
pub fn here(command: impl FnOnce(&Path) -> Result<SetupReport, Error>) -> ExitCode {
    let dir = std::env::current_dir().map_err(|error| Error {
        message: format!("cannot tell the current directory: {error}"),
        hint: None,
    });
    // The streams drop the colours under NO_COLOR, and where there is no terminal. A reader that
    // has gone away does not change the result.
    match dir.and_then(|dir| command(&dir)) {
        Ok(report) => {
            let _ = anstream::stdout().write_all(render(&report).as_bytes());
            ExitCode::from(u8::from(report.count(Label::Problem) > 0))
        }
        Err(Error { message, hint }) => {
            let hint = hint.map_or_else(String::new, |hint| format!("hint: {hint}\n"));
            let text = printable(&format!("sage-verify: {message}\n{hint}"));
            let _ = anstream::stderr().write_all(text.as_bytes());
            ExitCode::FAILURE
        }
    }
}

fn label(kind: Label) -> (&'static str, Style) {
    let (word, colour) = match kind {
        Label::Change(verb) => (verb, AnsiColor::Green),
        Label::Ok => ("ok", AnsiColor::Green),
        Label::Note => ("note", AnsiColor::Cyan),
        Label::Warning => ("warning", AnsiColor::Yellow),
        Label::Problem => ("problem", AnsiColor::Red),
        Label::Plain => return ("", Style::new()),
    };
    (word, colour.on_default().bold())
}

fn render(report: &SetupReport) -> String {
    let widths = report.lines.iter().map(|line| label(line.kind).0.len());
    let width = widths.max().unwrap_or_default();
    let show = |ReportLine { kind, text, fix }: &ReportLine| {
        let (text, (word, style)) = (printable(text), label(*kind));
        let mut shown = match kind {
            Label::Plain => format!("{text}\n"),
            _ => format!("{style}{word:width$}{style:#}  {text}\n"),
        };
        if let Some(fix) = fix {
            shown += &format!("{:width$}  -> {}\n", "", printable(fix));
        }
        shown
    };
    report.lines.iter().map(show).collect()
}
