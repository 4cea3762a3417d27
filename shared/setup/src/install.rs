//! `install`, and `uninstall`, which takes the same request back.

use std::path::{Path, PathBuf};

use sage_host::Host;

use crate::edit::TextEdit;
use crate::edit::script::{PRE_COMMIT, PRE_PUSH};
use crate::git_hook::GitHook;
use crate::hosts::{HOSTS, HostSpec, InstallScope};
use crate::place::{InstallPlace, Standing};
use crate::plan::{InstallPlan, OurPart};
use crate::report::{Label, SetupReport};
use crate::undo::Undo;
use crate::{Error, programs};

#[derive(Clone, Debug)]
pub struct SetupRequest {
    /// If none is named: Claude Code, and each other host that has settings in the scope.
    pub hosts: Option<Vec<Host>>,
    pub git_hook: bool,
    pub scope: InstallScope,
    pub dry_run: bool,
}

impl SetupRequest {
    fn specs(&self, place: &InstallPlace) -> impl Iterator<Item = &'static HostSpec> {
        HOSTS.iter().filter(|spec| match &self.hosts {
            None => spec.host == Host::Claude || spec.is_in_use(place, self.scope),
            Some(named) => named.contains(&spec.host),
        })
    }

    fn config(&self, place: &InstallPlace) -> Result<OurPart, Error> {
        let path = match self.scope {
            InstallScope::User => user_config()?,
            _ => place.root()?.join(sage_config::PATH),
        };
        Ok(OurPart::new(
            path,
            TextEdit::Switch,
            "the enforcement switch",
        ))
    }

    fn undo_dir(&self, place: &InstallPlace) -> Result<PathBuf, Error> {
        Ok(match self.scope {
            InstallScope::User => user_config()?.with_file_name(""),
            _ => place.repo()?.git_dir.clone(),
        })
    }

    fn finish(&self, plan: &InstallPlan, if_empty: &str) -> Result<SetupReport, Error> {
        plan.check_links()?;
        // A new file must not take the place of a tracked one that is only absent from this checkout.
        plan.place
            .check_not_left_out(&Vec::from_iter(plan.paths()))?;
        if !self.dry_run {
            plan.carry_out(&self.undo_dir(plan.place)?)?;
        }
        let mut report = SetupReport::default();
        plan.describe(&mut report, self.dry_run);
        if plan.is_empty() {
            report.say(Label::Plain, if_empty);
        }
        Ok(report)
    }
}

pub fn install(dir: &Path, request: &SetupRequest) -> Result<SetupReport, Error> {
    let place = &InstallPlace::of(dir);
    let scope = request.scope;
    let mut plan = InstallPlan::new(place);
    plan.undo = Undo::load(&request.undo_dir(place)?);
    let mut notes = SetupReport::default();
    let mut files = Vec::new();

    for spec in request.specs(place) {
        let targets = spec.targets(place, scope)?;
        if scope == InstallScope::Local && place.tracks(&targets[0].path) {
            let (title, file) = (spec.title, place.show(&targets[0].path));
            let reason = format!("{title} has only {file} for hooks, and git tracks that file");
            let fix = spec.command("install", InstallScope::User);
            if request.hosts.is_some() {
                return Err(Error::new(reason).hint(fix));
            }
            notes.advise(Label::Warning, format!("left out: {reason}"), fix);
            continue;
        }
        let steps_before = plan.paths().count();
        targets.iter().try_for_each(|target| plan.add(target))?;
        if plan.paths().count() > steps_before {
            explain(&mut notes, spec, scope);
        }
        files.extend(targets.into_iter().map(|target| target.path));
    }
    let config = request.config(place)?;
    plan.add(&config)?;
    files.push(config.path);

    for path in &files {
        match (scope, exclusion(place, path)) {
            (InstallScope::Local, Some(line)) if !place.tracks(path) => plan.add(&line)?,
            // After `--local`, the line would keep the file from being shared.
            (InstallScope::Project, Some(line)) => plan.remove(&line)?,
            _ => {}
        }
    }
    if request.git_hook {
        plan.undo.git_hook = true;
        GitHook::find(PRE_COMMIT, place)?.install(&mut plan)?;
        // Commits are gated even so, and the agent's own pushes are.
        if let Err(error) = GitHook::find(PRE_PUSH, place)?.install(&mut plan) {
            let text = format!("no pre-push hook: {}", error.message);
            notes.advise(Label::Warning, text, error.hint.unwrap_or_default());
        }
    }

    let mut report = request.finish(&plan, "Already installed; nothing to change.")?;
    report.lines.extend(notes.lines);
    programs::report_missing(&mut report, Label::Warning);
    if !request.dry_run && !plan.is_empty() {
        next_steps(&mut report, place, &plan, scope);
    }
    Ok(report)
}

pub fn uninstall(dir: &Path, request: &SetupRequest) -> Result<SetupReport, Error> {
    let place = &InstallPlace::of(dir);
    let mut plan = InstallPlan::new(place);
    plan.undo = Undo::load(&request.undo_dir(place)?);
    let take_back = |plan: &mut InstallPlan, target: &OurPart| {
        plan.remove(target)?;
        exclusion(place, &target.path).map_or(Ok(()), |line| plan.remove(&line))
    };
    for spec in request.specs(place) {
        for target in spec.targets(place, request.scope)? {
            // A tracked file has its hooks from a shared install.
            if request.scope != InstallScope::Local || !place.tracks(&target.path) {
                take_back(&mut plan, &target)?;
            }
        }
    }
    if request.git_hook {
        plan.undo.git_hook = false;
        GitHook::find(PRE_COMMIT, place)?.uninstall(&mut plan)?;
        GitHook::find(PRE_PUSH, place)?.uninstall(&mut plan)?;
    }
    let remaining = remaining(place, &plan, request.scope);
    if remaining.lines.is_empty() {
        take_back(&mut plan, &request.config(place)?)?;
    }
    let mut report = request.finish(&plan, "Nothing to remove.")?;
    report.lines.extend(remaining.lines);
    Ok(report)
}

/// Hooks that outlast `plan` and depend on the scope's enforcement switch.
fn remaining(place: &InstallPlace, plan: &InstallPlan, asked: InstallScope) -> SetupReport {
    let mut report = SetupReport::default();
    let mut stays = |what: &str, path: &Path, command: String| {
        let text = format!("enforcement stays on for {what}, in {}", place.show(path));
        report.advise(Label::Note, text, command);
    };
    for spec in &HOSTS {
        let same_switch =
            |scope: &InstallScope| (*scope == InstallScope::User) == (asked == InstallScope::User);
        for scope in spec.scopes().filter(same_switch) {
            let targets = spec.targets(place, scope).unwrap_or_default();
            if let Some(target) = targets.iter().find(|target| plan.has(target)) {
                stays(spec.title, &target.path, spec.command("uninstall", scope));
            }
        }
    }
    if asked != InstallScope::User
        && let Ok(hook) = GitHook::find(PRE_COMMIT, place)
        && let Some(target) = hook.installed(plan).first()
    {
        let command = "sage-verify uninstall --git-hook".to_owned();
        stays("the git hook", &target.path, command);
    }
    report
}

/// What a person should know of a host whose hooks are new.
fn explain(notes: &mut SetupReport, spec: &HostSpec, scope: InstallScope) {
    let title = spec.title;
    if spec.home_only() && scope != InstallScope::User {
        let text = format!(
            "{title} reads hooks only from your home; they act in repos that have enforcement on"
        );
        notes.say(Label::Note, text);
    }
    if let Some(step) = spec.approval {
        let text = format!("{title} runs no hook until you approve");
        notes.advise(Label::Note, text, step);
    }
}

fn next_steps(
    report: &mut SetupReport,
    place: &InstallPlace,
    plan: &InstallPlan,
    scope: InstallScope,
) {
    let mut to_commit = Vec::new();
    for path in plan.paths() {
        let (name, pathspec) = (place.show(path), place.pathspec(path));
        match (place.standing(path), scope) {
            (Some(Standing::Changed | Standing::Untracked), InstallScope::Project) => {
                to_commit.push(pathspec)
            }
            (Some(Standing::Ignored), InstallScope::Project) => report.advise(
                Label::Warning,
                format!("git ignores {name}, so other clones and worktrees will lack it"),
                format!("git add -f {pathspec}"),
            ),
            (Some(Standing::Changed), InstallScope::Local) => {
                let text = format!("{name} had to change, and git tracks it");
                report.say(Label::Note, text);
            }
            _ => {}
        }
    }
    if scope == InstallScope::User {
        let text = "enforcement is now on in every repo whose own config does not say otherwise";
        report.say(Label::Note, text);
    }
    if !to_commit.is_empty() {
        let files = to_commit.join(" ");
        let text = format!("\nTo share the hooks, commit them:\n  git add {files}");
        report.say(Label::Plain, text);
    }
    report.say(Label::Plain, "\nTo check the wiring:\n  sage-verify doctor");
}

/// The line of `.git/info/exclude` that keeps `path` out of git.
pub fn exclusion(place: &InstallPlace, path: &Path) -> Option<OurPart> {
    let file = place.repo().ok()?.common_dir.join("info/exclude");
    let edit = TextEdit::Exclude(place.in_a_checkout(path)?);
    Some(OurPart::new(file, edit, "keeps local files out of git"))
}

fn user_config() -> Result<PathBuf, Error> {
    sage_config::user_dir()
        .map(|dir| dir.join("config.yaml"))
        .ok_or_else(|| Error::new("cannot find your config directory").hint("set HOME"))
}
