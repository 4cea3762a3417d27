//! What a person sees: the plan, a live line on a terminal, each command's result, the conclusion.

use std::io::Write;
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use sage_policy::RepoPath;
use sage_policy::text::one_line;
use sage_project::{Phase, Plan, PlanSource, Recipe};

use crate::{Conclusion, Observer, RunOptions, RunReport, Skipped, StepEnd, StepResult, left_out};

const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();

/// With no terminal, a line tells that a step still runs: first after this long, and then
/// less and less often.
const FIRST_SIGN_OF_LIFE: Duration = Duration::from_secs(10);
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

/// How the running step is shown.
enum Live {
    Spinner(ProgressBar),
    Lines { began: Instant, due: Duration },
}

pub struct Console {
    /// Under `--json` standard output is the object's, and all else goes to standard error.
    to_stderr: bool,
    quiet: bool,
    live: Option<Live>,
}

impl Console {
    pub fn new(to_stderr: bool, quiet: bool) -> Self {
        Self {
            to_stderr,
            quiet,
            live: None,
        }
    }

    fn print(&self, line: &str) {
        // A reader that has gone away, as `head` does, must not end the run.
        let _ = match self.to_stderr {
            true => writeln!(anstream::stderr(), "{line}"),
            false => writeln!(anstream::stdout(), "{line}"),
        };
    }

    pub fn tell(&self, line: &str) {
        if !self.quiet {
            self.print(line);
        }
    }

    pub fn warn(&self, warning: &str) {
        let line = format!("{DOUBTFUL}warning:{DOUBTFUL:#} {}", one_line(warning));
        let _ = writeln!(anstream::stderr(), "{line}");
    }

    pub fn plan(&self, plan: &Plan, options: &RunOptions, with_evidence: bool) {
        if with_evidence && plan.recipes.is_empty() {
            self.print("sage-verify: nothing to verify: no project was found");
        }
        let row = |label: &str, text: &str| self.tell(&format!("  {label:9}  {}", one_line(text)));
        let source = match plan.source {
            PlanSource::Manifest => "from the manifest",
            _ => "detected",
        };
        for recipe in &plan.recipes {
            let name = one_line(&recipe.name);
            self.tell(&format!("{name} in {} ({source})", recipe.dir));
            for phase in Phase::ALL {
                let remark = match options.includes(recipe, phase) {
                    true => "",
                    false if options.asks_for(phase) => "  (only with --phase start)",
                    false => "  (left out)",
                };
                for command in recipe.commands(phase) {
                    let reason = left_out::reason(plan, recipe, phase, command);
                    let reason = reason.map(|it| format!("  (left out: {it})"));
                    let remark = reason.as_deref().unwrap_or(remark);
                    row(phase.name(), &format!("{command}{remark}"));
                }
            }
            if with_evidence && !recipe.evidence.is_empty() {
                row("because", &recipe.evidence.join("; "));
            }
        }
    }

    /// The last line says it all, for those who read through `tail -1`.
    pub fn conclude(&self, plan: &Plan, report: &RunReport, notes: &[String]) {
        if !report.skipped.is_empty() {
            self.print("note: run what was left out yourself, if it is safe here");
        }
        for note in notes {
            self.print(&format!("note: {note}"));
        }
        let failed = report.steps.iter().find(|step| step.ending.is_failure());
        let empty = report.steps.iter().find(|step| step.ending.is_empty());
        let cause = |step: &StepResult| {
            let ending = one_line(&step.ending.to_string());
            format!("{} in {}: {ending}", step.phase, step.dir)
        };
        let line = match (report.conclusion, failed) {
            (Conclusion::Passed, _) if self.quiet => return,
            (Conclusion::Passed, _) => format!("{GOOD}passed{GOOD:#}{}", limits(plan, report)),
            (Conclusion::Failed, Some(step)) => format!("{BAD}FAILED{BAD:#}: {}", cause(step)),
            (Conclusion::NothingToVerify, _) => {
                let why = match empty {
                    Some(step) => &cause(step),
                    None if !report.skipped.is_empty() => "commands were left out",
                    None if plan.has_tests() => "no recipe has the phases asked for",
                    None => "no tests were found",
                };
                format!("{DOUBTFUL}nothing to verify{DOUBTFUL:#}: {why}")
            }
            _ => "interrupted".to_owned(),
        };
        self.print(&format!("sage-verify: {line}"));
    }
}

/// What a pass does not speak for.
fn limits(plan: &Plan, report: &RunReport) -> String {
    let mut limits = Vec::new();
    if !report.left_out.is_empty() {
        let phases: Vec<_> = report.left_out.iter().map(|phase| phase.name()).collect();
        limits.push(format!("partial run: without {}", phases.join(", ")));
    }
    for skipped in &report.skipped {
        limits.push(format!("left out `{}`", one_line(&skipped.command)));
    }
    if let Some(part) = &report.part {
        limits.push(format!("partial run: only {part}"));
    }
    if !plan.has_tests() {
        limits.push("there are no tests".to_owned());
    }
    match limits.is_empty() {
        true => String::new(),
        false => format!(" ({})", limits.join("; ")),
    }
}

/// For after the name of something that is run in `dir`: nothing at the root.
pub fn in_dir(dir: &RepoPath) -> String {
    match dir.is_root() {
        true => String::new(),
        false => format!(" in {dir}"),
    }
}

fn label(phase: Phase, dir: &RepoPath, command: &str) -> String {
    format!("{phase}{}: {}", in_dir(dir), one_line(command))
}

impl Observer for Console {
    fn step_starting(&mut self, recipe: &Recipe, phase: Phase, command: &str) {
        if self.quiet {
            return;
        }
        let label = label(phase, &recipe.dir, command);
        let live = ProgressBar::new_spinner();
        if live.is_hidden() {
            self.print(&format!("running {label}"));
            let (began, due) = (Instant::now(), FIRST_SIGN_OF_LIFE);
            self.live = Some(Live::Lines { began, due });
        } else if let Ok(style) =
            ProgressStyle::with_template("{spinner} {prefix} [{elapsed}] {wide_msg:.dim}")
        {
            let live = live.with_style(style).with_prefix(label);
            live.enable_steady_tick(Duration::from_millis(100));
            self.live = Some(Live::Spinner(live));
        }
    }

    fn step_running(&mut self, tail: &dyn Fn() -> String) {
        let last_line = || one_line(tail().lines().last().unwrap_or_default().trim());
        match &mut self.live {
            Some(Live::Spinner(live)) => live.set_message(last_line()),
            Some(Live::Lines { began, due }) if began.elapsed() >= *due => {
                let elapsed = began.elapsed();
                *due = elapsed + elapsed.min(LONGEST_SILENCE);
                let seconds = elapsed.as_secs();
                let line = format!("  still running ({seconds}s)  {:.200}", last_line());
                self.print(line.trim_end());
            }
            _ => {}
        }
    }

    fn step_skipped(&mut self, skipped: &Skipped) {
        let label = label(skipped.phase, &skipped.dir, &skipped.command);
        let reason = one_line(&skipped.reason);
        let line = format!("{DOUBTFUL}left out{DOUBTFUL:#} {label} ({reason})");
        self.print(&line);
    }

    fn step_finished(&mut self, step: &StepResult) {
        if let Some(Live::Spinner(live)) = self.live.take() {
            live.finish_and_clear();
        }
        let label = label(step.phase, &step.dir, &step.command);
        let time = format!("{:.1}s", step.duration.as_secs_f64());
        if step.ending == StepEnd::Passed {
            let readiness = step.readiness.as_ref();
            let answer =
                readiness.and_then(|it| Some(format!("HTTP {} from {}, ", it.status?, it.url)));
            let counts = step.counts.map(|it| format!("{} passed, ", it.passed));
            let detail = answer.or(counts).unwrap_or_default();
            return self.tell(&format!("{GOOD}ok{GOOD:#}      {label} ({detail}{time})"));
        }
        let word = match step.ending.is_empty() {
            true => format!("{DOUBTFUL}empty  {DOUBTFUL:#}"),
            false => format!("{BAD}FAILED {BAD:#}"),
        };
        let ending = one_line(&step.ending.to_string());
        self.print(&format!("{word} {label} ({ending}, {time})"));
        for line in step.tail.lines() {
            self.print(format!("  | {line}").trim_end());
        }
    }
}
