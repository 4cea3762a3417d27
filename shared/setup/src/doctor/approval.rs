//! The settings by which a host declines to run hooks that are registered.

use std::path::{Path, PathBuf};

use sage_host::Host;
use serde_json::Value;

use super::registration::Found;
use crate::edit::hooks;
use crate::files::{resolved, text_or_empty};
use crate::hosts::{InstallScope, Spec};
use crate::place::{InstallPlace, dir_from_env};

/// What is wrong, and its fix.
type Obstacle = (String, String);

const UNTRUSTED_FOLDER: &str = "it does not trust this folder yet";

/// Cursor keeps its approvals in no file that we know, and opencode has none.
pub fn obstacle(place: &InstallPlace, spec: &Spec, found: &[Found]) -> Option<Obstacle> {
    let home = spec.dir(place, InstallScope::User).ok()?;
    let approval = spec.approval.unwrap_or_default();
    let unapproved = |text: &str| (text.to_owned(), approval.to_owned());
    let in_repo = found.iter().all(|found| found.scope != InstallScope::User);
    match spec.host {
        Host::Claude => switched_off(place, spec, "/disableAllHooks", true),
        Host::Gemini => switched_off(place, spec, "/hooksConfig/enabled", false).or_else(|| {
            (in_repo && !gemini_trusts(place, spec, &home)).then(|| unapproved(UNTRUSTED_FOLDER))
        }),
        Host::Codex => codex(place, &home, found, in_repo).map(unapproved),
        Host::Hermes => {
            let config: Value =
                serde_saphyr::from_str(&text_or_empty(&home.join("config.yaml"))).ok()?;
            let disabled = config.pointer("/plugins/disabled")?.as_array()?;
            disabled.contains(&"sage-verify".into()).then(|| {
                (
                    "the plugin is disabled".to_owned(),
                    "hermes plugins enable sage-verify".to_owned(),
                )
            })
        }
        Host::Copilot => copilot_switched_off(place).or_else(|| {
            (in_repo && !copilot_trusts(place, &home)).then(|| unapproved(UNTRUSTED_FOLDER))
        }),
        Host::Opencode | Host::Cursor => None,
    }
}

pub fn plugin_enabled(place: &InstallPlace, spec: &Spec) -> bool {
    let state = |(_, settings): (PathBuf, Value)| {
        let mut plugins = settings.get("enabledPlugins")?.as_object()?.iter();
        plugins
            .find(|(name, _)| name.starts_with("sage-verify@"))?
            .1
            .as_bool()
    };
    settings(place, spec).find_map(state).unwrap_or(false)
}

/// The host's settings files, the one that wins first.
fn settings(place: &InstallPlace, spec: &Spec) -> impl Iterator<Item = (PathBuf, Value)> {
    let scopes = [
        InstallScope::Local,
        InstallScope::Project,
        InstallScope::User,
    ];
    scopes.into_iter().filter_map(|scope| {
        let path = spec.targets(place, scope).ok()?.swap_remove(0).path;
        json(&path).map(|value| (path, value))
    })
}

fn setting(place: &InstallPlace, spec: &Spec, pointer: &str) -> Option<(PathBuf, bool)> {
    settings(place, spec).find_map(|(path, value)| Some((path, value.pointer(pointer)?.as_bool()?)))
}

fn switched_off(place: &InstallPlace, spec: &Spec, pointer: &str, off: bool) -> Option<Obstacle> {
    let (path, _) = setting(place, spec, pointer).filter(|(_, value)| *value == off)?;
    let setting = format!("{}: {off}", pointer[1..].replace('/', "."));
    Some(off_switch(place, &setting, &path))
}

fn off_switch(place: &InstallPlace, setting: &str, path: &Path) -> Obstacle {
    (
        format!("`{setting}` switches all its hooks off"),
        format!("remove that setting from {}", place.show(path)),
    )
}

/// It obeys Claude Code's settings too. The first file that has the key decides.
fn copilot_switched_off(place: &InstallPlace) -> Option<Obstacle> {
    let root = place.root().ok()?;
    let files = ["settings.local.json", "settings.json"].into_iter();
    let mut files =
        files.flat_map(|name| [".github/copilot", ".claude"].map(|dir| root.join(dir).join(name)));
    let (off, path) =
        files.find_map(|path| Some((json(&path)?["disableAllHooks"].as_bool()?, path)))?;
    off.then(|| off_switch(place, "disableAllHooks: true", &path))
}

/// Trust in a folder covers those beneath it.
fn copilot_trusts(place: &InstallPlace, hooks_dir: &Path) -> bool {
    let config = json(&hooks_dir.with_file_name("config.json")).unwrap_or_default();
    let folders = config["trustedFolders"].as_array().into_iter().flatten();
    let mut folders = folders.filter_map(Value::as_str).map(Path::new);
    std::env::var("COPILOT_ALLOW_ALL").is_ok_and(|value| value == "true")
        || folders.any(|folder| is_in(place, &resolved(folder)))
}

fn is_in(place: &InstallPlace, folder: &Path) -> bool {
    (place.root()).is_ok_and(|root| resolved(root).starts_with(folder))
}

fn json(path: &Path) -> Option<Value> {
    hooks::value(&text_or_empty(path))
}

/// The longest rule that covers the repo decides.
fn gemini_trusts(place: &InstallPlace, spec: &Spec, home: &Path) -> bool {
    let asks = setting(place, spec, "/security/folderTrust/enabled").is_none_or(|(_, asks)| asks);
    if !asks || std::env::var("GEMINI_CLI_TRUST_WORKSPACE").is_ok_and(|value| value == "true") {
        return true;
    }
    let file = dir_from_env("GEMINI_CLI_TRUSTED_FOLDERS_PATH");
    let rules = json(&file.unwrap_or_else(|| home.join("trustedFolders.json")));
    let covers = |(folder, level): &(&String, &Value)| {
        let folder = resolved(folder.as_ref());
        let parent = folder.parent().filter(|_| *level == "TRUST_PARENT");
        is_in(place, parent.unwrap_or(&folder))
    };
    let rules = rules.iter().filter_map(Value::as_object).flatten();
    let rule = rules.filter(covers).max_by_key(|(folder, _)| folder.len());
    rule.is_some_and(|(_, level)| level != "DO_NOT_TRUST")
}

/// Codex also compares a hash of each hook, which is not checked here.
fn codex(
    place: &InstallPlace,
    home: &Path,
    found: &[Found],
    in_repo: bool,
) -> Option<&'static str> {
    let config: Value =
        toml::from_str(&text_or_empty(&home.join("config.toml"))).unwrap_or_default();
    let repo = place.repo().ok()?;
    let is_trusted = |root: &&PathBuf| {
        config["projects"][&*resolved(root).to_string_lossy()]["trust_level"] == "trusted"
    };
    if in_repo
        && ![&repo.work_tree, &repo.main_work_tree]
            .iter()
            .any(is_trusted)
    {
        return Some(UNTRUSTED_FOLDER);
    }
    let all_trusted = |found: &Found| {
        let handlers = hooks::ours(&found.text).unwrap_or_default();
        handlers.iter().all(|handler| {
            let (file, (group, index)) = (found.target.path.display(), handler.position);
            let key = format!("{file}:{}:{group}:{index}", snake_case(&handler.event));
            let state = &config["hooks"]["state"][key];
            state["trusted_hash"].is_string() && state["enabled"] != false
        })
    };
    (!found.iter().any(all_trusted))
        .then_some("it skips our hooks, silently, until each is trusted")
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for c in name.chars() {
        if c.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(c.to_ascii_lowercase());
    }
    snake
}
