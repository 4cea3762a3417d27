//! The whole of `sage-verify`: show the plan, run it and report.

use sage_policy::text::one_line;
use sage_project::{Phase, Plan};

use crate::console::Console;
use crate::{Conclusion, Observer, RunOptions, json, left_out, run, setup_steps};

/// What to do with the plan, and how to show it.
#[derive(Clone, Copy, Debug)]
pub struct VerifyMode {
    pub detect_only: bool,
    pub save: bool,
    pub json: bool,
    pub quiet: bool,
}

/// Reports that `--changed` has nothing to run.
pub fn nothing_missing(plan: &Plan, mode: VerifyMode) -> Conclusion {
    let note = "no change lacks a test run or a check".to_owned();
    match mode.json {
        true => json::print(plan, None, Conclusion::Passed, &[note]),
        false => Console::new(false, mode.quiet).tell(&format!("sage-verify: {note}")),
    }
    Conclusion::Passed
}

/// `found_no_tests` is called if the tests were asked for and none ran, and may give a note.
pub fn verify<O: Observer>(
    plan: &Plan,
    options: &RunOptions,
    mode: VerifyMode,
    recorder: &mut O,
    found_no_tests: impl FnOnce(&O) -> Option<String>,
) -> Conclusion {
    let mut console = Console::new(mode.json, mode.quiet);
    let mut plan = options.applied_to(plan);
    let saved = mode
        .save
        .then(|| sage_project::save(&left_out::without_unnamed(&plan)));
    if let Some(Err(error)) = &saved {
        plan.warnings.push(error.to_string());
    }
    for warning in &plan.warnings {
        console.warn(warning);
    }
    console.plan(&plan, options, mode.detect_only);
    if let Some(Ok(path)) = &saved {
        console.tell(&format!("saved {}", one_line(&path.to_string_lossy())));
    }

    let report = (!mode.detect_only).then(|| run(&plan, options, &mut [&mut console, recorder]));
    let conclusion = match &report {
        Some(report) => report.conclusion,
        None if plan.recipes.is_empty() => Conclusion::NothingToVerify,
        None => Conclusion::Passed,
    };
    let looked = report.is_some() && options.asks_for(Phase::Test);
    let found_none = conclusion == Conclusion::NothingToVerify || !plan.has_tests();
    let note = (looked && found_none).then(|| found_no_tests(recorder));
    let of_run = report.iter().flat_map(|report| report.notes.clone());
    let mut steps = report.iter().flat_map(|report| &report.steps);
    let failed = steps.find(|step| step.ending.is_failure() && conclusion == Conclusion::Failed);
    let setup = failed.and_then(|step| setup_steps::note(&plan.root, &step.dir));
    let notes: Vec<_> = of_run.chain(setup).chain(note.flatten()).collect();
    match &report {
        _ if mode.json => json::print(&plan, report.as_ref(), conclusion, &notes),
        Some(report) => console.conclude(&plan, report, &notes),
        None => {}
    }
    conclusion
}
