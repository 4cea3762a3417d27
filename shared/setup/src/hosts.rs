//! Where each host keeps its hooks, and what we put there.

use std::path::PathBuf;

use sage_host::Host;

use crate::Error;
use crate::edit::{Edit, yaml};
use crate::place::{InstallPlace, dir_from_env};
use crate::plan::Target;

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

impl InstallScope {
    pub(crate) const ALL: [Self; 3] = [Self::Project, Self::Local, Self::User];

    pub(crate) fn flag(self) -> &'static str {
        match self {
            Self::Project => "",
            Self::Local => " --local",
            Self::User => " --user",
        }
    }
}

pub struct Spec {
    pub host: Host,
    pub title: &'static str,
    /// The client's own command.
    pub client: &'static str,
    /// Its folder in a repo. `None` if it reads hooks only from the home directory.
    repo_dir: Option<&'static str>,
    /// Other paths that show that a repo uses this host.
    signs: &'static [&'static str],
    /// A variable that moves its folder out of the home, and the folder's name below that.
    home_variable: Option<(&'static str, &'static str)>,
    home_dir: &'static str,
    /// What we change, named from its folder.
    files: &'static [(&'static str, Edit)],
    /// A settings file that it reads besides the shared one, and that is never committed.
    pub local_file: Option<&'static str>,
    /// What a person must still do before it runs new hooks.
    pub approval: Option<&'static str>,
    /// Whether it misses the repo's settings when it is started in a subdirectory.
    pub needs_root: bool,
}

const PLAIN: Spec = Spec {
    host: Host::Claude,
    title: "",
    client: "",
    repo_dir: None,
    signs: &[],
    home_variable: None,
    home_dir: "",
    files: &[],
    local_file: None,
    approval: None,
    needs_root: false,
};

macro_rules! embed {
    ($path:literal) => {
        include_str!(concat!("../../../", $path))
    };
}

const HERMES_ENABLED: yaml::Insertion = yaml::Insertion {
    parents: &["plugins", "enabled"],
    value: yaml::Value::Item,
};

pub const HOSTS: [Spec; 7] = [
    Spec {
        host: Host::Claude,
        title: "Claude Code",
        client: "claude",
        repo_dir: Some(".claude"),
        home_variable: Some(("CLAUDE_CONFIG_DIR", "")),
        home_dir: ".claude",
        files: &[("settings.json", Edit::Hooks(embed!("hooks.json")))],
        local_file: Some("settings.local.json"),
        needs_root: true,
        ..PLAIN
    },
    Spec {
        host: Host::Codex,
        title: "Codex",
        client: "codex",
        repo_dir: Some(".codex"),
        home_variable: Some(("CODEX_HOME", "")),
        home_dir: ".codex",
        files: &[(
            "hooks.json",
            Edit::Hooks(embed!("install/codex/hooks.json")),
        )],
        approval: Some(
            "start `codex` in the repo, trust the folder, then trust each hook in /hooks",
        ),
        ..PLAIN
    },
    Spec {
        host: Host::Gemini,
        title: "Gemini CLI",
        client: "gemini",
        repo_dir: Some(".gemini"),
        home_variable: Some(("GEMINI_CLI_HOME", ".gemini")),
        home_dir: ".gemini",
        files: &[(
            "settings.json",
            Edit::Hooks(embed!("install/gemini/settings.json")),
        )],
        approval: Some("start `gemini` in the repo and trust the folder"),
        needs_root: true,
        ..PLAIN
    },
    Spec {
        host: Host::Hermes,
        title: "Hermes Agent",
        client: "hermes",
        home_variable: Some(("HERMES_HOME", "")),
        home_dir: ".hermes",
        files: &[
            (
                "plugins/sage-verify/__init__.py",
                Edit::Whole(embed!("install/hermes/__init__.py")),
            ),
            (
                "plugins/sage-verify/plugin.yaml",
                Edit::Whole(embed!("install/hermes/plugin.yaml")),
            ),
            ("config.yaml", Edit::Yaml(HERMES_ENABLED)),
        ],
        ..PLAIN
    },
    Spec {
        host: Host::Opencode,
        title: "opencode",
        client: "opencode",
        repo_dir: Some(".opencode"),
        signs: &["opencode.json", "opencode.jsonc"],
        home_variable: Some(("XDG_CONFIG_HOME", "opencode")),
        home_dir: ".config/opencode",
        files: &[(
            "plugins/sage-verify.js",
            Edit::Whole(embed!("install/opencode/sage-verify.js")),
        )],
        ..PLAIN
    },
    Spec {
        host: Host::Cursor,
        title: "Cursor",
        client: "cursor",
        repo_dir: Some(".cursor"),
        home_dir: ".cursor",
        files: &[(
            "hooks.json",
            Edit::Hooks(embed!("install/cursor/hooks.json")),
        )],
        approval: Some("open the repo in Cursor and trust the workspace"),
        ..PLAIN
    },
    Spec {
        host: Host::Copilot,
        title: "Copilot CLI",
        client: "copilot",
        repo_dir: Some(".github/hooks"),
        signs: &[".github/copilot"],
        home_variable: Some(("COPILOT_HOME", "hooks")),
        home_dir: ".copilot/hooks",
        files: &[(
            "sage-verify.json",
            Edit::Hooks(embed!("install/copilot/sage-verify.json")),
        )],
        approval: Some("start `copilot` in the repo and trust the folder"),
        ..PLAIN
    },
];

impl Spec {
    pub fn home_only(&self) -> bool {
        self.repo_dir.is_none()
    }

    /// The scopes that differ for this host.
    pub fn scopes(&self) -> impl Iterator<Item = InstallScope> {
        InstallScope::ALL.into_iter().filter(|scope| match scope {
            InstallScope::Project => !self.home_only(),
            InstallScope::Local => self.local_file.is_some(),
            InstallScope::User => true,
        })
    }

    pub fn dir(&self, place: &InstallPlace, scope: InstallScope) -> Result<PathBuf, Error> {
        if let Some(dir) = self.repo_dir.filter(|_| scope != InstallScope::User) {
            let repo = place.repo()?;
            // Claude Code reads a linked worktree's local settings from the main checkout.
            let in_main = scope == InstallScope::Local && self.local_file.is_some();
            return Ok(if in_main {
                &repo.main_work_tree
            } else {
                &repo.work_tree
            }
            .join(dir));
        }
        let moved = self
            .home_variable
            .and_then(|(variable, below)| Some(dir_from_env(variable)?.join(below)));
        match moved {
            Some(dir) => Ok(dir),
            None => Ok(place.home()?.join(self.home_dir)),
        }
    }

    /// The files that register our hooks. The first is the one to name to a person.
    pub fn targets(&self, place: &InstallPlace, scope: InstallScope) -> Result<Vec<Target>, Error> {
        let dir = self.dir(place, scope)?;
        let local_file = self.local_file.filter(|_| scope == InstallScope::Local);
        let target = |(name, edit): &(&str, Edit)| Target {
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
        format!(
            "sage-verify {verb} --host {}{}",
            self.host.name(),
            scope.flag()
        )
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
