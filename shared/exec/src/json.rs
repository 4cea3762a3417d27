//! The object that `--json` prints.

use std::io::Write;

use sage_project::Plan;
use serde_json::{Value, json};

use crate::{Conclusion, RunReport, StepEnd, StepResult};

/// There is no report under `--detect-only`.
pub fn print(plan: &Plan, report: Option<&RunReport>, conclusion: Conclusion, notes: &[String]) {
    let steps = report.map_or(&[][..], |report| &report.steps);
    let left_out = report.map_or(&[][..], |report| &report.left_out);
    let skipped = report.map_or(&[][..], |report| &report.skipped);
    let boots = steps.iter().filter(|step| step.readiness.is_some());
    let first_bad_boot = boots.min_by_key(|step| step.ending == StepEnd::Passed);
    let object = json!({
        "version": 1,
        "ok": conclusion == Conclusion::Passed,
        "result": match conclusion {
            Conclusion::Passed if report.is_none() => "not-run",
            Conclusion::Passed => "passed",
            Conclusion::Failed => "failed",
            Conclusion::NothingToVerify => "nothing-to-verify",
            Conclusion::Interrupted => "interrupted",
        },
        "partial": report.is_none_or(|report| report.is_partial()),
        "leftOut": left_out,
        "skipped": skipped.iter().map(|it| json!({
            "dir": if it.dir.is_root() { "." } else { it.dir.as_str() }, "phase": it.phase, "command": it.command, "reason": it.reason,
        })).collect::<Vec<_>>(),
        "root": plan.root.to_string_lossy(),
        "source": plan.source,
        "recipes": plan.recipes,
        "phases": steps.iter().map(phase).collect::<Vec<_>>(),
        "readiness": first_bad_boot.and_then(readiness),
        "warnings": plan.warnings,
        "notes": notes,
    });
    // A reader that has gone away must not change the exit code.
    let _ = writeln!(std::io::stdout(), "{object:#}");
}

fn phase(step: &StepResult) -> Value {
    json!({
        "recipe": step.recipe,
        "dir": if step.dir.is_root() { "." } else { step.dir.as_str() },
        "phase": step.phase,
        "command": step.command,
        "ok": step.ending == StepEnd::Passed,
        "error": error(step),
        "exitCode": step.exit_code,
        "timedOut": matches!(step.ending, StepEnd::TimedOut(_) | StepEnd::NotReady(_)),
        "durationMs": step.duration.as_millis(),
        "counts": step.counts.map(|it| json!({"passed": it.passed, "failed": it.failed, "skipped": it.skipped})),
        "outputTail": step.tail,
        "readiness": readiness(step),
    })
}

fn readiness(step: &StepResult) -> Option<Value> {
    let readiness = step.readiness.as_ref()?;
    Some(json!({
        "url": readiness.url,
        "ready": step.ending == StepEnd::Passed,
        "statusCode": readiness.status,
        "error": error(step),
    }))
}

fn error(step: &StepResult) -> Option<String> {
    (step.ending != StepEnd::Passed).then(|| step.ending.to_string())
}
