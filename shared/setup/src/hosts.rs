//! Where each host keeps its hooks, and what we put there.

use std::path::PathBuf;

use sage_config::dir_from_env;
use sage_host::Host;

use crate::Error;
use crate::edit::{TextEdit, yaml};
use crate::place::InstallPlace;
use crate::plan::OurPart;

/// Whose settings get the hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstallScope {
    /// The repo's, to be committed.
    Project,
    /// This clone's, kept out of git.
    Local,
    /// The person's, for every repo.
    User,
}

pub struct HostSpec {
    pub host: Host,
    pub title: &'static str,
    /// Its folder in a repo. `None` if it reads hooks only from the home directory.
    repo_dir: Option<&'static str>,
    /// Other paths that show that a repo uses this host.
    signs: &'static [&'static str],
    /// A variable that moves its folder out of the home, and the folder's name below that.
    home_variable: Option<(&'static str, &'static str)>,
    home_dir: &'static str,
    /// What we change, named from its folder.
    files: &'static [(&'static str, TextEdit)],
    /// A settings file that it reads besides the shared one, and that is never committed.
    pub local_file: Option<&'static str>,
    /// What a person must still do before it runs new hooks.
    pub approval: Option<&'static str>,
    /// Whether it misses the repo's settings when it is started in a subdirectory.
    pub needs_root: bool,
}

/// A host with none of the quirks, which its row then adds.
const fn plain(host: Host, title: &'static str, home_dir: &'static str) -> HostSpec {
    HostSpec {
        host,
        title,
        repo_dir: None,
        signs: &[],
        home_variable: None,
        home_dir,
        files: &[],
        local_file: None,
        approval: None,
        needs_root: false,
    }
}

const CLAUDE: &str = include_str!("../../../hooks.json");
const CODEX: &str = include_str!("../../../install/codex/hooks.json");
const COPILOT: &str = include_str!("../../../install/copilot/sage-verify.json");
const CURSOR: &str = include_str!("../../../install/cursor/hooks.json");
const GEMINI: &str = include_str!("../../../install/gemini/settings.json");
const OPENCODE: &str = include_str!("../../../install/opencode/sage-verify.js");
const HERMES: &str = include_str!("../../../install/hermes/__init__.py");
const HERMES_ABOUT: &str = include_str!("../../../install/hermes/plugin.yaml");
const HERMES_ENABLED: yaml::Insertion = yaml::Insertion {
    parents: &["plugins", "enabled"],
    shape: yaml::EntryShape::Item,
};

pub const HOSTS: [HostSpec; 7] = [
    HostSpec {
        repo_dir: Some(".claude"),
        home_variable: Some(("CLAUDE_CONFIG_DIR", "")),
        files: &[("settings.json", TextEdit::Hooks(CLAUDE))],
        local_file: Some("settings.local.json"),
        needs_root: true,
        ..plain(Host::Claude, "Claude Code", ".claude")
    },
    HostSpec {
        repo_dir: Some(".codex"),
        home_variable: Some(("CODEX_HOME", "")),
        files: &[("hooks.json", TextEdit::Hooks(CODEX))],
        approval: Some(
            "start `codex` in the repo, trust the folder, then trust each hook in /hooks",
        ),
        ..plain(Host::Codex, "Codex", ".codex")
    },
    HostSpec {
        repo_dir: Some(".gemini"),
        home_variable: Some(("GEMINI_CLI_HOME", ".gemini")),
        files: &[("settings.json", TextEdit::Hooks(GEMINI))],
        approval: Some("start `gemini` in the repo and trust the folder"),
        needs_root: true,
        ..plain(Host::Gemini, "Gemini CLI", ".gemini")
    },
    HostSpec {
        home_variable: Some(("HERMES_HOME", "")),
        files: &[
            ("plugins/sage-verify/__init__.py", TextEdit::Whole(HERMES)),
            (
                "plugins/sage-verify/plugin.yaml",
                TextEdit::Whole(HERMES_ABOUT),
            ),
            ("config.yaml", TextEdit::Yaml(HERMES_ENABLED)),
        ],
        ..plain(Host::Hermes, "Hermes Agent", ".hermes")
    },
    HostSpec {
        repo_dir: Some(".opencode"),
        signs: &["opencode.json", "opencode.jsonc"],
        home_variable: Some(("XDG_CONFIG_HOME", "opencode")),
        files: &[("plugins/sage-verify.js", TextEdit::Whole(OPENCODE))],
        ..plain(Host::Opencode, "opencode", ".config/opencode")
    },
    HostSpec {
        repo_dir: Some(".cursor"),
        files: &[("hooks.json", TextEdit::Hooks(CURSOR))],
        approval: Some("open the repo in Cursor and trust the workspace"),
        ..plain(Host::Cursor, "Cursor", ".cursor")
    },
    HostSpec {
        repo_dir: Some(".github/hooks"),
        signs: &[".github/copilot"],
        home_variable: Some(("COPILOT_HOME", "hooks")),
        files: &[("sage-verify.json", TextEdit::Hooks(COPILOT))],
        approval: Some("start `copilot` in the repo and trust the folder"),
        ..plain(Host::Copilot, "Copilot CLI", ".copilot/hooks")
    },
];

impl HostSpec {
    pub fn home_only(&self) -> bool {
        self.repo_dir.is_none()
    }

    /// The scopes that differ for this host.
    pub fn scopes(&self) -> impl Iterator<Item = InstallScope> {
        let all = [
            InstallScope::Project,
            InstallScope::Local,
            InstallScope::User,
        ];
        all.into_iter().filter(|scope| match scope {
            InstallScope::Project => !self.home_only(),
            InstallScope::Local => self.local_file.is_some(),
            InstallScope::User => true,
        })
    }

    pub fn dir(&self, place: &InstallPlace, scope: InstallScope) -> Result<PathBuf, Error> {
        if let Some(dir) = self.repo_dir.filter(|_| scope != InstallScope::User) {
            let repo = place.repo()?;
            // Claude Code reads a linked worktree's local settings from the main checkout.
            return Ok(match (scope, self.local_file) {
                (InstallScope::Local, Some(_)) => repo.main_work_tree.join(dir),
                _ => repo.work_tree.join(dir),
            });
        }
        let moved = |(variable, below)| Some(dir_from_env(variable)?.join(below));
        match self.home_variable.and_then(moved) {
            Some(dir) => Ok(dir),
            None => Ok(place.home()?.join(self.home_dir)),
        }
    }

    /// The files that register our hooks. The first is the one to name to a person.
    pub fn targets(
        &self,
        place: &InstallPlace,
        scope: InstallScope,
    ) -> Result<Vec<OurPart>, Error> {
        let dir = self.dir(place, scope)?;
        let local_file = self.local_file.filter(|_| scope == InstallScope::Local);
        let target = |(name, edit): &(&str, TextEdit)| OurPart {
            path: dir.join(local_file.unwrap_or(name)),
            edit: edit.clone(),
            purpose: format!("hooks for {}", self.title),
        };
        Ok(self.files.iter().map(target).collect())
    }

    /// Whether the repo, or under [`InstallScope::User`] the home, has settings of this host.
    pub fn is_in_use(&self, place: &InstallPlace, scope: InstallScope) -> bool {
        let has_dir = self.dir(place, scope).is_ok_and(|dir| dir.is_dir());
        if scope == InstallScope::User {
            return has_dir;
        }
        let has = |sign| place.root().is_ok_and(|root| root.join(sign).exists());
        !self.home_only() && (has_dir || self.signs.iter().any(has))
    }

    /// The command that installs or uninstalls this host's hooks.
    pub fn command(&self, verb: &str, scope: InstallScope) -> String {
        let flag = match scope {
            InstallScope::Project => "",
            InstallScope::Local => " --local",
            InstallScope::User => " --user",
        };
        format!("sage-verify {verb} --host {}{flag}", self.host.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_host_has_a_row() {
        assert_eq!(HOSTS.map(|spec| spec.host), Host::ALL);
    }

    #[test]
    fn the_guard_knows_every_file_that_install_writes_in_a_repo() {
        for spec in &HOSTS {
            let Some(dir) = spec.repo_dir else { continue };
            for name in spec.files.iter().map(|file| file.0).chain(spec.local_file) {
                let path = format!("{dir}/{name}");
                assert!(sage_host::registration_files().contains(&&*path), "{path}");
            }
        }
    }
}
