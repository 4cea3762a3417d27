//! The bare command: detect, install, build, test, boot, report.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use sage_engine::Recorder;
use sage_exec::{Conclusion, RunOptions, VerifyMode};
use sage_project::{Phase, Plan};

use crate::cli::one_of;

#[derive(Debug, clap::Args)]
pub struct RecipeArgs {
    /// The project [default: this directory if it is one, else the root of the work tree]
    #[arg(value_parser = directory, value_hint = clap::ValueHint::DirPath)]
    path: Option<PathBuf>,
    /// Print the recipes, and run nothing
    #[arg(long)]
    detect_only: bool,
    /// Write the recipes to .sage/environment.json
    #[arg(long)]
    save: bool,
    /// Run only the tests and checks that this work tree's changes still lack
    #[arg(long, conflicts_with_all = ["path", "save", "phase", "port"])]
    changed: bool,
    /// Boot no server
    #[arg(long)]
    skip_start: bool,
    /// Run only this phase; may be repeated
    #[arg(long, value_parser = one_of(&Phase::ALL, Phase::name), value_delimiter = ',')]
    phase: Option<Vec<Phase>>,
    /// Boot the server on this port
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    port: Option<u16>,
    /// How long each phase may take [default: 1800]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// How long a server may take to answer [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    ready_timeout: Option<Duration>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Print only what goes wrong
    #[arg(long, short)]
    quiet: bool,
}

fn directory(text: &str) -> Result<PathBuf, String> {
    let path = std::path::absolute(text).ok().filter(|path| path.is_dir());
    let path = path.ok_or("it is neither a directory nor a subcommand")?;
    // Windows' canonical form is one that `cmd` cannot start in.
    let real = path.canonicalize().ok().filter(|_| cfg!(unix));
    Ok(real.unwrap_or(path))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds @ 0.001..=1e7) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("it must be a number of seconds above 0, and at most 10000000"),
    }
}

pub fn main(args: RecipeArgs) -> ExitCode {
    let root_of = |dir: PathBuf| match sage_project::work_tree(&dir) {
        Some(top) if args.changed => top.to_owned(),
        _ => sage_project::project_root(&dir),
    };
    let here = || std::env::current_dir().map(root_of);
    let root = match args.path.map_or_else(here, Ok) {
        Ok(root) => root,
        Err(error) => {
            eprintln!("sage-verify: cannot find the current directory: {error}");
            return ExitCode::from(2);
        }
    };
    let mut recorder = Recorder::new(&root);
    let base = recorder.options();
    let options = RunOptions {
        phases: args.phase,
        skip_start: args.skip_start,
        port: args.port,
        timeout: args.timeout.unwrap_or(base.timeout),
        ready_timeout: args.ready_timeout.unwrap_or(base.ready_timeout),
        ..base
    };
    let mode = VerifyMode {
        detect_only: args.detect_only,
        save: args.save,
        json: args.json,
        quiet: args.quiet,
    };
    let conclusion = match args.changed {
        true => run_changed(&root, options, mode, &mut recorder),
        false => run(&sage_project::plan(&root), &options, mode, &mut recorder),
    };
    ExitCode::from(match conclusion {
        Conclusion::Passed => 0,
        Conclusion::Failed => 1,
        Conclusion::NothingToVerify => 3,
        Conclusion::Interrupted => 130,
    })
}

fn run(plan: &Plan, options: &RunOptions, mode: VerifyMode, recorder: &mut Recorder) -> Conclusion {
    sage_exec::verify(plan, options, mode, recorder, Recorder::found_no_tests)
}

fn run_changed(
    root: &Path,
    mut options: RunOptions,
    mode: VerifyMode,
    recorder: &mut Recorder,
) -> Conclusion {
    options.phases = Some(vec![Phase::Test]);
    let plan = match recorder.plan_for_changes() {
        Ok(Some(plan)) => plan,
        Ok(None) => return sage_exec::nothing_missing(&Plan::empty(root), mode),
        Err(error) => {
            eprintln!("sage-verify: cannot tell what has changed, so all tests run: {error}");
            return run(&sage_project::plan(root), &options, mode, recorder);
        }
    };
    options.extra_tests.clear();
    let conclusion = run(&plan, &options, mode, recorder);
    // A commit may be chained to this command, and is then taken to be tested.
    let passed = conclusion == Conclusion::Passed && !mode.detect_only;
    match passed.then(|| recorder.still_missing()).flatten() {
        Some(reason) => {
            eprintln!("sage-verify: evidence is still missing: {reason}");
            Conclusion::Failed
        }
        None => conclusion,
    }
}
