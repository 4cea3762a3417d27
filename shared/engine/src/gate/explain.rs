//! `--explain`: the verdict on a command, with all that went into it. It changes nothing.

use std::fmt::{self, Display};
use std::path::Path;

use sage_policy::text::one_line;
use sage_policy::{Basis, Check, Outcome, PathVerdict, Scope, Verdict, quoted, some_of};
use serde::Serialize;

use super::planned::{PlannedCommit, commits};
use crate::facts::Gathered;
use crate::repo_view::RepoView;
use crate::workspace::resolve;
use crate::{Result, Workspace, lines, problems, session_or_latest};

/// Its fields are what `--json` prints, and so a promise.
#[derive(Debug, Default, Serialize)]
pub struct Explanation {
    version: u32,
    command: String,
    session: Option<String>,
    /// `allow` or `block`.
    verdict: &'static str,
    reason: String,
    next_step: Option<String>,
    paths: Vec<PathLine>,
    runs: Vec<RunLine>,
    notes: Vec<String>,
    config_problems: Vec<String>,
}

#[derive(Debug, Serialize)]
struct PathLine {
    path: String,
    class: &'static str,
    rule: &'static str,
    project: Option<String>,
    evidence: String,
}

#[derive(Debug, Serialize)]
struct RunLine {
    command: String,
    dir: String,
    scope: &'static str,
    outcome: &'static str,
    counts_for_commit: bool,
    why_not: Option<String>,
}

/// How many of the latest runs are shown.
const MAX_RUNS: usize = 20;

pub fn explain(command: &str, session: Option<String>) -> Result<Explanation> {
    sage_git::init();
    let dir = resolve(&std::env::current_dir()?);
    let mut home = Workspace::at(&dir, session_or_latest(session, &Workspace::at(&dir, None)));
    home.read_only = true;
    let mut explanation = Explanation {
        version: 1,
        command: command.to_owned(),
        session: home
            .session
            .clone()
            .map(|session| session.as_str().to_owned()),
        verdict: "allow",
        reason: "this command makes no commit".to_owned(),
        config_problems: problems::all(&home),
        ..Explanation::default()
    };
    let line = lines::read(&home, command, &dir)?;
    for (index, commit_dir) in commits(&line, &dir) {
        let other = home.other_at(commit_dir);
        let workspace = other.as_ref().unwrap_or(&home);
        if !workspace.gates_commits() {
            let switch = if workspace.is_on() {
                "verify_gate"
            } else {
                "hard_enforcement"
            };
            explanation.reason = format!("`{switch}` is not on in {}", sage_config::PATH);
            explanation
                .notes
                .extend(workspace.expect_repo().err().map(|error| error.to_string()));
            continue;
        }
        let verdict = PlannedCommit::new(workspace, &line, index).verdict()?;
        explanation.describe(workspace, &verdict, &dir)?;
        if verdict.blocks() {
            break;
        }
    }
    Ok(explanation)
}

impl Explanation {
    pub fn blocks(&self) -> bool {
        self.verdict == "block"
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }

    fn describe(&mut self, workspace: &Workspace, verdict: &Verdict, dir: &Path) -> Result<()> {
        self.paths = verdict.paths().iter().map(PathLine::of).collect();
        self.notes = verdict.notes().iter().map(ToString::to_string).collect();
        if verdict.blocks() {
            self.verdict = "block";
            self.reason = verdict.reason();
            self.next_step = Some(verdict.next_step(&workspace.seen_from(dir)));
        } else if verdict
            .paths()
            .iter()
            .all(|path| path.basis == Basis::NotCode)
        {
            self.reason = "it would record no change to code".to_owned();
            self.notes.extend(unstaged_code(workspace));
        } else {
            self.reason = "all the code that it changes has its evidence".to_owned();
        }
        let facts = Gathered::of(workspace)?;
        let ours = facts.history.ours().filter_map(|entry| {
            let run = entry.test_run()?;
            let why_not = facts.ask(|facts| sage_policy::why_not(verdict, run, facts));
            Some((entry.at, RunLine::of(run, why_not)))
        });
        let others = facts.history.others().filter_map(|entry| {
            let why_not = "it is another session's".to_owned();
            Some((entry.at, RunLine::of(entry.test_run()?, Some(why_not))))
        });
        let mut runs: Vec<_> = ours.chain(others).collect();
        runs.sort_by_key(|(at, _)| *at);
        let older = runs.len().saturating_sub(MAX_RUNS);
        self.runs = runs.into_iter().skip(older).map(|(_, run)| run).collect();
        Ok(())
    }
}

/// A plain `git commit` is allowed when nothing is staged, which may not be what was asked.
fn unstaged_code(workspace: &Workspace) -> Option<String> {
    let (view, now) = (RepoView::of(workspace).ok()?, workspace.snapshot().ok()?);
    let mut code = now
        .changes
        .keys()
        .filter(|path| view.facts().is_code(path))
        .peekable();
    code.peek()?;
    Some(format!(
        "it would leave out {}; for those, try `--explain 'git add -A && git commit'`",
        some_of(code)
    ))
}

impl PathLine {
    fn of(path: &PathVerdict) -> Self {
        Self {
            path: path.path.as_str().to_owned(),
            class: path.class.class.name(),
            rule: path.class.rule,
            project: path.project.as_ref().map(|project| match project.language {
                Some(language) => format!("{} ({})", project.dir, language.name()),
                None => project.dir.to_string(),
            }),
            evidence: match &path.basis {
                Basis::NotCode => "none needed".to_owned(),
                Basis::Run(command) => format!("passed {}", quoted(command)),
                Basis::Waived => "waived".to_owned(),
                Basis::NothingToRun => "nothing to run".to_owned(),
                Basis::Missing => "missing".to_owned(),
            },
        }
    }
}

impl RunLine {
    fn of(run: &Check, why_not: Option<String>) -> Self {
        Self {
            command: run.command.clone(),
            dir: run.dir.to_string(),
            scope: match run.scope {
                Scope::Full => "full",
                Scope::Targeted => "targeted",
            },
            outcome: run.outcome.name(),
            counts_for_commit: why_not.is_none() && !matches!(run.outcome, Outcome::Unknown(_)),
            why_not,
        }
    }
}

impl Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "command: {}", one_line(&self.command))?;
        writeln!(
            f,
            "session: {}",
            one_line(self.session.as_deref().unwrap_or("none"))
        )?;
        for problem in &self.config_problems {
            writeln!(f, "config:  {problem}")?;
        }
        if !self.paths.is_empty() {
            writeln!(f, "paths:")?;
        }
        for line in &self.paths {
            let PathLine {
                class,
                rule,
                evidence,
                ..
            } = line;
            write!(f, "  {}: {class} ({rule})", one_line(&line.path))?;
            if let Some(project) = &line.project {
                write!(f, ", project {project}")?;
            }
            writeln!(f, "; evidence: {evidence}")?;
        }
        writeln!(
            f,
            "runs:{}",
            if self.runs.is_empty() { "    none" } else { "" }
        )?;
        for run in &self.runs {
            let RunLine {
                dir,
                scope,
                outcome,
                ..
            } = run;
            write!(f, "  {} in {dir}: {outcome}, {scope}", quoted(&run.command))?;
            match &run.why_not {
                Some(why) => writeln!(f, "; does not count: {why}")?,
                None => writeln!(f, "; counts")?,
            }
        }
        writeln!(f, "verdict: {}: {}", self.verdict, self.reason)?;
        for note in &self.notes {
            writeln!(f, "note:    {note}")?;
        }
        match &self.next_step {
            Some(step) => writeln!(f, "next:    {step}"),
            None => Ok(()),
        }
    }
}
