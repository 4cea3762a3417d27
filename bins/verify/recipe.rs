//! The bare command: detect, install, build, test, boot, report.

mod json;
mod progress;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use sage_engine::Recorder;
use sage_policy::text::one_line;
use sage_runner::{Conclusion, Observer, Options, Phase, Recipe, Skipped, Step, Tested};

use progress::Progress;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The project [default: this directory if it is one, else the root of the work tree]
    #[arg(value_parser = directory, value_hint = clap::ValueHint::DirPath)]
    path: Option<PathBuf>,
    /// Print the recipes, and run nothing
    #[arg(long)]
    detect_only: bool,
    /// Write the recipes to .sage/environment.json
    #[arg(long)]
    save: bool,
    /// Boot no server
    #[arg(long)]
    skip_start: bool,
    /// Run only this phase; may be repeated
    #[arg(long, value_parser = phase(), value_delimiter = ',')]
    phase: Vec<Phase>,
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
    Ok(path
        .canonicalize()
        .ok()
        .filter(|_| cfg!(unix))
        .unwrap_or(path))
}

fn phase() -> impl TypedValueParser<Value = Phase> {
    let named = |name: String| {
        Phase::ALL
            .into_iter()
            .find(|phase| phase.name() == name)
            .ok_or("no such phase")
    };
    PossibleValuesParser::new(Phase::ALL.map(Phase::name)).try_map(named)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds| (0.001..=1e7).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("it must be a number of seconds above 0, and at most 10000000")
}

pub fn main(args: Args) -> ExitCode {
    let mut progress = Progress::new(args.json, args.quiet);
    let here = || std::env::current_dir().map(|dir| sage_runner::project_root(&dir));
    let root = match args.path.map_or_else(here, Ok) {
        Ok(root) => root,
        Err(error) => {
            progress.warn(&format!("cannot find the current directory: {error}"));
            return ExitCode::from(2);
        }
    };
    let mut recorder = Recorder::new(&root);
    let base = recorder.options();
    let options = Options {
        phases: args.phase,
        skip_start: args.skip_start,
        port: args.port,
        timeout: args.timeout.unwrap_or(base.timeout),
        ready_timeout: args.ready_timeout.unwrap_or(base.ready_timeout),
        ..base
    };
    let mut plan = options.applied_to(&sage_runner::plan(&root));

    let mut saved = None;
    if args.save {
        match sage_runner::save(&plan) {
            Ok(path) => saved = Some(path),
            Err(error) => plan.warnings.push(error.to_string()),
        }
    }
    plan.warnings
        .iter()
        .for_each(|warning| progress.warn(warning));
    progress.plan(&plan, &options, args.detect_only);
    if let Some(path) = &saved {
        progress.tell(&format!("saved {}", one_line(&path.to_string_lossy())));
    }

    let mut audience = Audience {
        progress: &mut progress,
        recorder: &mut recorder,
    };
    let report = (!args.detect_only).then(|| sage_runner::run(&plan, &options, &mut audience));
    let conclusion = match &report {
        Some(report) => report.conclusion,
        None if plan.recipes.is_empty() => Conclusion::NothingToVerify,
        None => Conclusion::Passed,
    };
    let found_none = conclusion == Conclusion::NothingToVerify || !plan.has_tests();
    let looked = report.is_some() && options.asks_for(Phase::Test);
    let note = (looked && found_none).then(|| recorder.found_no_tests());
    let notes = Vec::from_iter(note.flatten());
    match &report {
        _ if args.json => json::print(&plan, report.as_ref(), conclusion, &notes),
        Some(report) => progress.conclude(&plan, report, &notes),
        None => {}
    }
    ExitCode::from(match conclusion {
        Conclusion::Passed => 0,
        Conclusion::Failed => 1,
        Conclusion::NothingToVerify => 3,
        Conclusion::Interrupted => 130,
    })
}

/// Steps go to the person, and test phases to the ledger.
struct Audience<'a> {
    progress: &'a mut Progress,
    recorder: &'a mut Recorder,
}

impl Observer for Audience<'_> {
    fn step_starting(&mut self, recipe: &Recipe, phase: Phase, command: &str) {
        self.progress.step_starting(recipe, phase, command);
    }

    fn step_running(&mut self, tail: &dyn Fn() -> String) {
        self.progress.step_running(tail);
    }

    fn step_finished(&mut self, step: &Step) {
        self.progress.step_finished(step);
    }

    fn step_skipped(&mut self, skipped: &Skipped) {
        self.progress.step_skipped(skipped);
    }

    fn tests_starting(&mut self, recipe: &Recipe) {
        self.recorder.tests_starting(recipe);
    }

    fn tests_finished(&mut self, recipe: &Recipe, tested: &Tested) {
        self.recorder.tests_finished(recipe, tested);
    }
}
