//! One host's hooks: registered, approved, working, and heard from?

use sage_host::Host;

use super::approval::Obstacle;
use super::{Doctor, HOUR, LATELY, age, ago, approval, rehearsal};
use crate::edit::{TextEdit, hooks};
use crate::hosts::{HostSpec, InstallScope};
use crate::plan::{InstallPlan, OurPart};
use crate::programs;
use crate::report::Label;

/// Digests of the registrations and plugins that earlier releases wrote, which still work.
const RELEASED: &[&str] = &[
    "e3d3b04ceba715fdddc23b26e6b7b8f0", // 0.1.0, claude
    "1778123a89cfc205a83bedbd7f6a90be", // 0.1.0, codex
    "78535f57df4df4b748286c2a66ee4a3b", // 0.1.0, gemini
    "8ab661331e714c996bec00da670dbe07", // 0.1.0, cursor
    "9a8a4b5a8493c0d8f734e447920c3546", // 0.1.0, copilot
    "f1bf70f441a060b3b2ef2401913744d4", // 0.1.0, hermes
    "86dbc8f11e555825c0e71e66df02e0f7", // 0.1.0, opencode
];

fn is_released(target: &OurPart, text: &str) -> bool {
    let ours = match target.edit {
        TextEdit::Hooks(_) => hooks::behaviour(text),
        _ => text.replace("\r\n", "\n"),
    };
    RELEASED.contains(&&*sage_state::digest(ours.as_bytes()))
}

/// A host's settings that have our hooks.
pub struct Registration {
    pub scope: InstallScope,
    pub target: OurPart,
    pub text: String,
    /// Whether they are all that `install` writes, or once wrote.
    whole: bool,
}

impl Doctor<'_> {
    /// Tells whether the host has our hooks in any form.
    pub(super) fn host(&mut self, spec: &HostSpec) -> bool {
        let found = Vec::from_iter(spec.scopes().filter_map(|scope| self.look_in(spec, scope)));
        let as_plugin = spec.host == Host::Claude && approval::plugin_enabled(self.place, spec);
        if as_plugin {
            self.say_of(spec, Label::Ok, "the sage-verify plugin is enabled");
        } else if found.is_empty() {
            if spec.is_in_use(self.place, InstallScope::Project) {
                let text = "the repo has its settings, but not our hooks";
                let fix = spec.command("install", InstallScope::Project);
                self.advise_on(spec, Label::Warning, text, fix);
            }
            return false;
        }

        match approval::obstacle(self.place, spec, &found) {
            Some(Obstacle::Setting(text, fix)) => self.advise_on(spec, Label::Problem, &text, fix),
            Some(Obstacle::Unapproved(text)) => {
                // A repo may carry hooks for a host that only other people use, and so approve.
                let is_here = programs::find(spec.host.name()).is_some()
                    || spec.is_in_use(self.place, InstallScope::User);
                let kind = if is_here { Label::Problem } else { Label::Note };
                self.advise_on(spec, kind, text, spec.approval.unwrap_or_default());
            }
            None => {}
        }
        // Commands that differ from ours could be anything, so they are never run.
        if let Some(whole) = found.iter().find(|found| found.whole) {
            let is_json = matches!(whole.target.edit, TextEdit::Hooks(_));
            let handlers = is_json.then(|| hooks::ours(&whole.text).unwrap_or_default());
            self.rehearsed(spec.title, || {
                rehearsal::host(spec.host, handlers.as_deref())
            });
        }
        self.heard(spec);
        let only_shared = found.iter().all(|it| it.scope == InstallScope::Project);
        if spec.needs_root && !as_plugin && only_shared {
            let kind = match self.place.in_subdirectory {
                true => Label::Warning,
                false => Label::Note,
            };
            let scope = spec
                .local_file
                .map_or(InstallScope::User, |_| InstallScope::Local);
            let text = "if started in a subdirectory, it loads none of the repo's hooks";
            let install = spec.command("install", scope);
            let fix = format!("start it at the root, or: {install}");
            self.advise_on(spec, kind, text, fix);
        }
        if spec.host == Host::Gemini {
            let text = "its shell switches git hooks off, so only its own hooks apply";
            self.say_of(spec, Label::Note, text);
        }
        true
    }

    fn say_of(&mut self, spec: &HostSpec, kind: Label, text: &str) {
        self.report.say(kind, format!("{}: {text}", spec.title));
    }

    fn advise_on(&mut self, spec: &HostSpec, kind: Label, text: &str, fix: impl Into<String>) {
        let title = spec.title;
        self.report.advise(kind, format!("{title}: {text}"), fix);
    }

    fn look_in(&mut self, spec: &HostSpec, scope: InstallScope) -> Option<Registration> {
        let disk = InstallPlan::new(self.place);
        let mut targets = spec.targets(self.place, scope).ok()?;
        if targets[0].is_beneath_a_file() {
            return None;
        }
        let is_registered = targets.iter().any(|target| disk.has(target));
        let mut missing = InstallPlan::new(self.place);
        if let Err(error) = targets.iter().try_for_each(|target| missing.add(target)) {
            if is_registered || matches!(targets[0].edit, TextEdit::Hooks(_)) {
                let kind = match scope {
                    InstallScope::User => Label::Warning,
                    _ => Label::Problem,
                };
                self.advise_on(spec, kind, &error.message, "correct that file");
            }
            return None;
        }
        if !is_registered {
            return None;
        }
        let target = targets.swap_remove(0);
        let text = disk.read(&target.path).ok().flatten().unwrap_or_default();
        let is_older = missing.paths().eq([&*target.path]) && is_released(&target, &text);
        let name = self
            .place
            .show(missing.paths().next().unwrap_or(&target.path));
        let fix = spec.command("install", scope);
        if missing.is_empty() {
            self.say_of(spec, Label::Ok, &format!("registered in {name}"));
        } else if is_older {
            let text = format!("{name} has an earlier release's hooks, which work but see less");
            self.advise_on(spec, Label::Warning, &text, fix);
        } else {
            let text = format!("our part of {name} is incomplete or out of date");
            self.advise_on(spec, Label::Problem, &text, fix);
        }
        if scope == InstallScope::Project {
            self.committed(&target.path);
        }
        Some(Registration {
            scope,
            text,
            target,
            whole: missing.is_empty() || is_older,
        })
    }

    fn heard(&mut self, spec: &HostSpec) {
        let (title, heard) = (spec.title, self.ledger.heard());
        let last = |program: &str| {
            let of_host = heard.iter().filter(|(host, ..)| host == spec.host.name());
            let times = of_host.filter(|(_, name, _)| name.ends_with(program));
            times.map(|(.., at)| *at).max()
        };
        let fix = format!("have {title} run a command in this repo, then run doctor again");
        match (last("tracker"), last("gate")) {
            (None, None) => {
                self.advise_on(spec, Label::Note, "not heard from yet in this repo", fix)
            }
            // The tracker runs before each call that the gate sees; without it no test is recorded.
            (tracker, Some(gate)) if tracker.is_none_or(|at| gate > at + HOUR) => {
                let text = format!("the gate ran {}, but the tracker did not", ago(gate));
                let fix = format!("approve every sage-verify hook in {title}, and restart it");
                self.advise_on(spec, Label::Problem, &text, fix);
            }
            (tracker, gate) => match tracker.max(gate).unwrap_or_default() {
                at if age(at) > LATELY => {
                    let text = format!("last heard from {}", ago(at));
                    self.advise_on(spec, Label::Warning, &text, fix);
                }
                at => self.say_of(spec, Label::Ok, &format!("heard from {}", ago(at))),
            },
        }
    }
}
