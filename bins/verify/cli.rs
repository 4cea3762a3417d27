//! The command line. Bad usage exits 2.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};

use crate::{audit, person, print, recipe, report, run, setup};

const EXAMPLES: &str = "\
Examples:
  sage-verify install --git-hook  put the hooks into this repo
  sage-verify doctor              check that they work
  sage-verify                     install, build, test and boot the project, and record the result
  sage-verify --phase test        only its tests
  sage-verify --changed           only the tests and checks that your changes still lack
  sage-verify-gate --explain      why a commit would be blocked, or not

Set NO_COLOR to get no colours.";

/// Lets a coding agent commit only code that passed its tests.
#[derive(Debug, Parser)]
#[command(name = "sage-verify", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<CliCommand>,
    #[command(flatten)]
    pub recipe: recipe::RecipeArgs,
}

/// The subcommands of the first release. Any other word could be given as PATH, and so still can.
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "completions", "doctor", "help", "install", "log", "run", "schema", "trust", "uninstall", "waive",
];

/// The command line with no subcommands.
#[derive(Parser)]
struct Bare {
    #[command(flatten)]
    recipe: recipe::RecipeArgs,
}

impl Cli {
    /// `sage-verify audit` verifies the directory `audit` if there is one.
    pub fn read() -> Self {
        let first = std::env::args_os().nth(1).unwrap_or_default();
        match Bare::try_parse() {
            Ok(Bare { recipe }) if !RESERVED.iter().any(|name| first == *name) => Self {
                command: None,
                recipe,
            },
            _ => Self::parse(),
        }
    }
}

#[derive(Debug, Subcommand)]
pub enum CliCommand {
    /// Run a test command, and record its true outcome whatever pipe follows
    #[command(after_help = run::EXAMPLES)]
    Run(run::RunArgs),
    /// Say what a change does to the tests: skips, deletions, loosened assertions
    #[command(after_help = audit::EXAMPLES)]
    Audit(audit::AuditArgs),
    /// Show what was run on each commit of a range, for a reviewer or for CI
    #[command(after_help = report::EXAMPLES)]
    Report(report::ReportArgs),
    /// Show a session's runs, blocks, nudges, waivers and escapes
    #[command(after_help = person::LOG_EXAMPLES)]
    Log(person::LogArgs),
    /// Allow a commit that is red on purpose
    #[command(after_help = person::WAIVE_EXAMPLES)]
    Waive(person::WaiveArgs),
    /// Let hooks run the commands that this repo's config names
    #[command(after_help = person::TRUST_EXAMPLES)]
    Trust(person::TrustArgs),
    /// Register the hooks with agent hosts, and switch enforcement on
    #[command(after_help = setup::INSTALL_EXAMPLES)]
    Install(setup::SetupArgs),
    /// Take back what `install` added
    #[command(after_help = setup::UNINSTALL_EXAMPLES, mut_args = setup::as_for_uninstall)]
    Uninstall(setup::SetupArgs),
    /// Check that the hooks are in place and work
    #[command(after_help = setup::DOCTOR_NOTES)]
    Doctor,
    /// Print a completion script for a shell
    #[command(after_help = print::COMPLETIONS_EXAMPLES)]
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of .sage/config.yaml
    #[command(after_help = print::SCHEMA_EXAMPLES)]
    Schema,
}

/// Parses a word into the one of `all` that has that name.
pub fn one_of<T>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync,
{
    let named = move |word: String| all.iter().copied().find(|it| name(*it) == word);
    PossibleValuesParser::new(all.iter().map(|it| name(*it)))
        .try_map(move |word| named(word).ok_or("no such value"))
}
