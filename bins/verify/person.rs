//! The commands that are a person's: `waive`, `trust` and `log`.

use std::env;
use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use sage_engine::Workspace;
use sage_policy::SessionId;
use sage_policy::text::printable;
use serde::Serialize;

pub const WAIVE_EXAMPLES: &str = "\
Examples:
  sage-verify waive \"a failing test for the next change\"   this content may be committed
  sage-verify waive --session \"no database here\"           anything may, in the latest session";

pub const TRUST_EXAMPLES: &str = "\
Agent hooks run outside the host's permission prompts and sandbox, so `pre_verify` and
`recover: run` from a repo's config wait for your trust. It lapses when those settings change.

Examples:
  sage-verify trust
  sage-verify trust --revoke";

pub const LOG_EXAMPLES: &str = "\
Examples:
  sage-verify log                       the host's session, or else the latest
  sage-verify log --sessions
  sage-verify log --session ID --json";

#[derive(Debug, clap::Args)]
pub struct WaiveArgs {
    /// Why, for the log and the agent
    #[arg(required = true, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    reason: Vec<String>,
    /// Waive a whole session: the one named, the host's, or else the latest
    #[arg(long, value_name = "ID", num_args = 0..=1, require_equals = true)]
    session: Option<Option<String>>,
}

#[derive(Debug, clap::Args)]
pub struct TrustArgs {
    /// Take the trust back
    #[arg(long)]
    revoke: bool,
}

#[derive(Debug, clap::Args)]
pub struct LogArgs {
    /// The session to show [default: the host's, or else the latest]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// List the sessions
    #[arg(long, conflicts_with = "session")]
    sessions: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

fn finish(work: impl FnOnce() -> Result<String, Box<dyn Error>>) -> ExitCode {
    match work() {
        Ok(text) => {
            let _ = writeln!(io::stdout(), "{}", printable(text.trim_end()));
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("sage-verify: {}", printable(&error.to_string()));
            ExitCode::FAILURE
        }
    }
}

pub fn waive(mut args: WaiveArgs) -> ExitCode {
    finish(|| {
        let dir = env::current_dir()?;
        // `--session` need not have a value, so an id after it arrives among the reason's words.
        let ledger = Workspace::at(&dir, None).ledger;
        let is_id =
            |word: &String| matches!(ledger.session(&SessionId::new(word.clone())), Ok(Some(_)));
        if let (Some(id @ None), Some(at)) = (&mut args.session, args.reason.iter().position(is_id))
        {
            *id = Some(args.reason.remove(at));
        }
        let what = sage_engine::waive(&dir, &args.reason.join(" "), args.session)?;
        Ok(format!(
            "Waived for {what}: it may be committed without a passing test run."
        ))
    })
}

pub fn trust(args: &TrustArgs) -> ExitCode {
    finish(|| {
        let workspace = Workspace::at(&env::current_dir()?, None);
        workspace.expect_repo()?;
        let loader = sage_config::Loader::for_user();
        if args.revoke {
            return Ok(match loader.revoke(workspace.main_root())? {
                true => "This repo's settings are no longer trusted.".to_owned(),
                false => "This repo's settings were not trusted.".to_owned(),
            });
        }
        let trusted = loader.trust(&workspace.root, workspace.main_root())?;
        Ok(match trusted.is_empty() {
            true => "Nothing in this repo's config needs trust.".to_owned(),
            false => format!("Trusted until they change:\n  {}", trusted.join("\n  ")),
        })
    })
}

pub fn log(args: LogArgs) -> ExitCode {
    finish(|| {
        let dir = env::current_dir()?;
        match args.sessions {
            true => shown(&sage_engine::sessions(&dir)?, args.json),
            false => shown(&sage_engine::log(&dir, args.session)?, args.json),
        }
    })
}

fn shown(value: &(impl Display + Serialize), as_json: bool) -> Result<String, Box<dyn Error>> {
    Ok(match as_json {
        true => serde_json::to_string_pretty(value)?,
        false => value.to_string(),
    })
}
