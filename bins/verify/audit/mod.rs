//! `sage-verify audit`: what a change does to the tests.

mod files;
mod hook;

use std::error::Error;
use std::fmt::Write;

use sage_audit::{Audit, Finding};
use sage_git::Repo;
use sage_policy::text::one_line;
use sage_policy::{Change, CommitId};
use serde_json::json;

use files::FileTexts;

pub const EXAMPLES: &str = "\
Examples:
  sage-verify audit                    the uncommitted change
  sage-verify audit origin/main..HEAD  a branch, as in CI
  sage-verify audit HEAD --json        one commit

Exit status: 0 for no weakening, 1 for one or more, 2 if the change cannot be read.";

#[derive(Debug, clap::Args)]
pub struct AuditArgs {
    /// A..B, or one commit [default: the uncommitted change]
    range: Option<String>,
    /// The uncommitted change, even where a directory is named `audit`
    #[arg(long, conflicts_with = "range")]
    uncommitted: bool,
    /// Also list what may be a weakening, though honest work often looks the same
    #[arg(long)]
    all: bool,
    /// Print the findings as one JSON object
    #[arg(long)]
    json: bool,
    /// Answer a hook's question, which is on standard input
    #[arg(long, hide = true, exclusive = true)]
    for_hook: bool,
}

/// The text to print, and whether the change weakens a test.
pub fn run(args: &AuditArgs) -> Result<(String, bool), Box<dyn Error>> {
    if args.for_hook {
        return Ok((hook::answer()?, false));
    }
    let mut audit = audit(args.range.as_deref())?;
    audit.findings.retain(|it| it.is_clear || args.all);
    let text = if args.json { as_json } else { as_text }(&audit);
    Ok((text, audit.findings.iter().any(Finding::is_weakening)))
}

fn audit(range: Option<&str>) -> Result<Audit, Box<dyn Error>> {
    let dir = std::env::current_dir()?;
    if let Some(range) = range {
        let files = FileTexts::in_history(&dir);
        let (changes, tip) = files.objects.changes_in(range)?;
        return Ok(files.audit(&changes, &tip.0)?);
    }
    let location = sage_git::locate(&dir).ok_or("this is no git work tree, so name a range")?;
    let repo = Repo::open(&location, None)?;
    let snapshot = repo.snapshot()?;
    let changes = snapshot.changes.iter().map(|(path, new)| {
        let (old, new) = (repo.content(&snapshot.head, path)?, new.clone());
        Ok((path.clone(), Change { old, new }))
    });
    let changes = changes.collect::<sage_git::Result<_>>()?;
    Ok(FileTexts::in_work_tree(&location.work_tree).audit(&changes, "HEAD")?)
}

/// For `report`. A commit that cannot be audited has none.
pub fn weakenings_in(commit: &CommitId) -> Vec<String> {
    let findings = audit(Some(&commit.0)).map(|audit| audit.findings);
    let findings = findings.unwrap_or_default().into_iter();
    findings
        .filter(Finding::is_weakening)
        .map(|it| describe(&it))
        .collect()
}

fn describe(finding: &Finding) -> String {
    let (path, line, kind) = (&finding.path, finding.line, finding.kind.name());
    let doubt = if finding.is_clear { "" } else { "perhaps " };
    let test = finding.test.join(" > ") + if finding.test.is_empty() { "" } else { ": " };
    format!("{path}:{line}: {doubt}{kind}: {test}{}", finding.reason)
}

fn as_text(audit: &Audit) -> String {
    let mut text = String::new();
    for finding in &audit.findings {
        let _ = writeln!(text, "{}", one_line(&describe(finding)));
    }
    for (path, cause) in &audit.skipped {
        let _ = writeln!(text, "{}: not audited: {cause}", one_line(path));
    }
    let weakenings = audit.findings.iter().filter(|it| it.is_weakening());
    text + &match weakenings.count() {
        0 => "no weakening found\n".to_owned(),
        1 => "1 weakening found\n".to_owned(),
        many => format!("{many} weakenings found\n"),
    }
}

fn as_json(audit: &Audit) -> String {
    let findings = audit.findings.iter().map(|finding| {
        json!({
            "file": finding.path,
            "line": finding.line,
            "test": finding.test.last(),
            "suites": finding.test.split_last().map_or(&[][..], |(_, suites)| suites),
            "kind": finding.kind.name(),
            "reason": finding.reason,
            "weakening": finding.is_weakening(),
        })
    });
    let skipped = audit.skipped.iter();
    let skipped = skipped.map(|(path, cause)| json!({ "file": path, "reason": cause.to_string() }));
    let (findings, skipped): (Vec<_>, Vec<_>) = (findings.collect(), skipped.collect());
    let object = json!({ "version": 1, "findings": findings, "skipped": skipped });
    format!("{object:#}\n")
}
