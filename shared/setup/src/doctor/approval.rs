//! The settings by which a host declines to run hooks that are registered.

use std::path::{Path, PathBuf};

use sage_config::dir_from_env;
use sage_host::Host;
use serde_json::Value;

use super::registration::Registration;
use crate::edit::hooks;
use crate::files::{resolved, text_or_empty};
use crate::hosts::{HostSpec, InstallScope};
use crate::place::InstallPlace;

pub enum Obstacle {
    /// A setting is in the way: what is wrong, and its fix.
    Setting(String, String),
    /// The person has yet to approve: what the host does until then.
    Unapproved(&'static str),
}

const UNTRUSTED_FOLDER: Obstacle = Obstacle::Unapproved("it does not trust this folder yet");

/// Cursor keeps its approvals in no file that we know, and opencode has none.
pub fn obstacle(place: &InstallPlace, spec: &HostSpec, found: &[Registration]) -> Option<Obstacle> {
    let home = spec.dir(place, InstallScope::User).ok()?;
    let in_repo = found.iter().all(|found| found.scope != InstallScope::User);
    let files = settings_files(place, spec);
    let switched_off = |pointer: &str, off: bool| {
        let (path, _) = setting(&files, pointer).filter(|(_, value)| *value == off)?;
        let key = pointer[1..].replace('/', ".");
        let text = format!("`{key}: {off}` switches all its hooks off");
        let fix = format!("remove that setting from {}", place.show(path));
        Some(Obstacle::Setting(text, fix))
    };
    let untrusted = |is_trusted: bool| (in_repo && !is_trusted).then_some(UNTRUSTED_FOLDER);
    match spec.host {
        Host::Claude => switched_off("/disableAllHooks", true),
        Host::Copilot => switched_off("/disableAllHooks", true)
            .or_else(|| untrusted(copilot_trusts(place, &home))),
        Host::Gemini => switched_off("/hooksConfig/enabled", false)
            .or_else(|| untrusted(gemini_trusts(place, &files, &home))),
        Host::Codex => {
            let config = toml::from_str(&text_or_empty(&home.join("config.toml")));
            let config: Value = config.unwrap_or_default();
            untrusted(codex_trusts(place, &config)).or_else(|| codex_skips(&config, found))
        }
        Host::Hermes => hermes_disables(&home),
        Host::Opencode | Host::Cursor => None,
    }
}

pub fn plugin_enabled(place: &InstallPlace, spec: &HostSpec) -> bool {
    let state = |file: &PathBuf| {
        let settings = json(file)?;
        let mut plugins = settings["enabledPlugins"].as_object()?.iter();
        let (_, is_enabled) = plugins.find(|(name, _)| name.starts_with("sage-verify@"))?;
        is_enabled.as_bool()
    };
    settings_files(place, spec).iter().find_map(state) == Some(true)
}

/// The files that a host reads its settings from, the one that wins first.
fn settings_files(place: &InstallPlace, spec: &HostSpec) -> Vec<PathBuf> {
    use InstallScope::{Local, Project, User};
    if spec.host == Host::Copilot {
        // It obeys Claude Code's settings too.
        let dirs = [".github/copilot", ".claude"];
        let in_dirs = |name| dirs.map(|dir| Some(place.root().ok()?.join(dir).join(name)));
        let files = ["settings.local.json", "settings.json"].map(in_dirs);
        return files.into_iter().flatten().flatten().collect();
    }
    let file = |scope| Some(spec.targets(place, scope).ok()?.swap_remove(0).path);
    [Local, Project, User].into_iter().flat_map(file).collect()
}

/// A setting's value, with the first of `files` that has one.
fn setting<'a>(files: &'a [PathBuf], pointer: &str) -> Option<(&'a PathBuf, bool)> {
    files
        .iter()
        .find_map(|file| Some((file, json(file)?.pointer(pointer)?.as_bool()?)))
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
fn gemini_trusts(place: &InstallPlace, files: &[PathBuf], home: &Path) -> bool {
    let asks = setting(files, "/security/folderTrust/enabled").is_none_or(|(_, asks)| asks);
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

fn hermes_disables(home: &Path) -> Option<Obstacle> {
    let config: Value = serde_saphyr::from_str(&text_or_empty(&home.join("config.yaml"))).ok()?;
    let disabled = config["plugins"]["disabled"].as_array()?;
    let (text, fix) = (
        "the plugin is disabled",
        "hermes plugins enable sage-verify",
    );
    disabled
        .contains(&"sage-verify".into())
        .then(|| Obstacle::Setting(text.into(), fix.into()))
}

fn codex_trusts(place: &InstallPlace, config: &Value) -> bool {
    let is_trusted = |root: &Path| {
        config["projects"][&*resolved(root).to_string_lossy()]["trust_level"] == "trusted"
    };
    place
        .repo()
        .is_ok_and(|it| is_trusted(&it.work_tree) || is_trusted(&it.main_work_tree))
}

/// Codex also compares a hash of each hook, which is not checked here.
fn codex_skips(config: &Value, found: &[Registration]) -> Option<Obstacle> {
    let all_trusted = |found: &Registration| {
        let handlers = hooks::ours(&found.text).unwrap_or_default();
        handlers.iter().all(|handler| {
            let (file, (group, index)) = (found.target.path.display(), handler.position);
            let key = format!("{file}:{}:{group}:{index}", snake_case(&handler.event));
            let state = &config["hooks"]["state"][key];
            state["trusted_hash"].is_string() && state["enabled"] != false
        })
    };
    let text = "it skips our hooks, silently, until each is trusted";
    (!found.iter().any(all_trusted)).then_some(Obstacle::Unapproved(text))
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
