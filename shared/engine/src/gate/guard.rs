//! Finds out what a tool call would do to our own files, for the guard.

use std::path::{Component, Path, PathBuf};

use sage_host::{Edit, FileEdit};
use sage_policy::text::one_line;
use sage_policy::{Objection, RepoPath, Tampering};
use sage_project::Disk;
use sage_tools::git::GitAction;
use sage_tools::{Action, CommandKind, Files, Line, Own, Step, Written};

use super::entries::{Entries, OURS};
use super::mentions::points_at;
use crate::steps::moved_paths;
use crate::{Workspace, pre_commit};

const LEDGER: &str = ".sage/tmp";
const PERMISSIONS: &[&str] = &["chattr", "chmod", "chown"];

/// A file that the guard watches.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Watched {
    Ledger,
    Config,
    /// The directory that holds both.
    Home,
    /// A manifest, or the user's own settings and trust.
    Settings,
    /// A file that may hold our hook entries among others.
    Registration,
}

fn watched(path: &Path) -> Option<Watched> {
    let name = |part: Component| part.as_os_str().to_ascii_lowercase();
    let path: PathBuf = path.components().map(name).collect();
    let ends_with = |names: &[&str]| names.iter().any(|name| path.ends_with(name));
    let hooks = [
        ".git/hooks/pre-commit",
        ".git/hooks/pre-push",
        ".husky/pre-commit",
        ".husky/pre-push",
        ".hermes/config.yaml",
    ];
    let is_users = |dir: &Path| {
        dir.ends_with(OURS)
            && sage_config::user_dir().is_some_and(|own| own.as_os_str().eq_ignore_ascii_case(dir))
    };
    if path.ancestors().any(|dir| dir.ends_with(LEDGER)) {
        Some(Watched::Ledger)
    } else if path.ends_with(sage_config::PATH) {
        Some(Watched::Config)
    } else if path.ends_with(".sage") {
        Some(Watched::Home)
    } else if ends_with(&sage_project::MANIFESTS) || path.ancestors().any(is_users) {
        Some(Watched::Settings)
    } else if ends_with(sage_host::registration_files()) || ends_with(&hooks) {
        Some(Watched::Registration)
    } else {
        None
    }
}

pub fn edit(home: &Workspace, dir: &Path, edit: &FileEdit) -> Option<Objection> {
    let path = RepoPath::normalize(&dir.join(&edit.path));
    watched(&path)?;
    let replace = |text: String, (old, new): &(String, String)| match old.is_empty() {
        true => Some(text + new),
        false => text.contains(old).then(|| text.replace(old, new)),
    };
    let text = match &edit.edit {
        Edit::Write(text) => Some(text.clone()),
        Edit::Replace(pairs) => pairs.iter().try_fold(read(&path), replace),
        Edit::Delete => Some(String::new()),
        Edit::Unknown => None,
    };
    change(home, &path, text.as_deref())
}

fn read(path: &Path) -> String {
    Disk.read(path).unwrap_or_default().replace("\r\n", "\n")
}

pub fn line(home: &Workspace, line: &Line) -> Option<Objection> {
    let steps = line.steps.iter().enumerate();
    let objections = steps.flat_map(|(index, step)| match &step.kind {
        CommandKind::Own(Own::ForPerson(command)) => {
            Vec::from_iter(home.is_on().then(|| Objection::to_command(command)))
        }
        _ => {
            let changes = changes(home, step, line.steps.get(index + 1)).into_iter();
            let judged = changes.filter_map(|(path, text)| change(home, &path, text.as_deref()));
            judged.collect()
        }
    });
    Objection::strongest(objections)
}

/// The files that a step may change, each with its new text where the line tells it.
fn changes(home: &Workspace, step: &Step, next: Option<&Step>) -> Vec<(PathBuf, Option<String>)> {
    let each = |paths: &[PathBuf], text: Option<String>| {
        let paths = paths.iter().map(|path| (path.clone(), text.clone()));
        paths.collect()
    };
    let removed = Some(String::new());
    match &step.kind {
        CommandKind::Tool(Action::Write(Written::Paths(paths))) => match &paths[..] {
            [path] if watched(path).is_some() => each(paths, written_text(path, step, next)),
            _ => each(paths, None),
        },
        CommandKind::Tool(Action::Remove(paths)) => {
            // Removing a host's whole directory takes its settings with it.
            let beneath = paths.iter().flat_map(|dir| {
                let files = sage_host::registration_files().iter();
                files.filter_map(move |file| {
                    let rest = Path::new(file).strip_prefix(dir.file_name()?).ok()?;
                    Some(dir.join(rest))
                })
            });
            each(&Vec::from_iter(beneath.chain(paths.clone())), removed)
        }
        // Pointing git at other hooks takes ours away as surely as removing it.
        CommandKind::Git(_) if step.sets_hooks_path() => each(
            &Vec::from_iter(pre_commit::scripts(home).into_iter().map(|(path, _)| path)),
            removed,
        ),
        CommandKind::Git(git) => match &git.action {
            GitAction::Rewrites(Written::Paths(paths)) => each(paths, None),
            GitAction::Stage(staging) if staging.edits_tree() => {
                each(&moved_paths(staging, home), None)
            }
            _ => Vec::new(),
        },
        CommandKind::Tool(Action::Write(Written::Anything) | Action::Unknown { .. }) => {
            each(&mentioned(home, step), None)
        }
        _ if PERMISSIONS.contains(&step.call.program()) => each(&mentioned(home, step), None),
        _ => Vec::new(),
    }
}

/// The config, if a program of unknown effect is told of our files. It may only be reading them, and
/// an unforeseen change to the config is one that the person decides on.
fn mentioned(home: &Workspace, step: &Step) -> Vec<PathBuf> {
    let is_told = points_at(step, &[sage_config::PATH, LEDGER]);
    Vec::from_iter(is_told.then(|| home.root.join(sage_config::PATH)))
}

/// A file's text after a redirection of `echo` or of a here-document, or after a plain `sed -i`.
fn written_text(path: &Path, step: &Step, next: Option<&Step>) -> Option<String> {
    let old = read(path);
    if step.is_redirection() {
        let kept = if step.typed.starts_with(">>") {
            &old
        } else {
            ""
        };
        return Some(kept.to_owned() + &next?.prints()?);
    }
    if step.call.program() != "sed" {
        return None;
    }
    let mut scripts = step.call.args().iter();
    let script = scripts.find_map(|arg| arg.text.strip_prefix("s/"))?;
    let [from, to, "" | "g"] = script.split('/').collect::<Vec<_>>()[..] else {
        return None;
    };
    let plain = |text: &str| !text.contains(['\\', '*', '[', '^', '$', '&', '(', '.']);
    let alone = step.call.args().len() <= 3;
    (alone && plain(from) && plain(to)).then(|| old.replace(from, to))
}

/// Judges giving `path` the new `text`, which is `None` if it cannot be foreseen.
fn change(home: &Workspace, path: &Path, text: Option<&str>) -> Option<Objection> {
    let kind = watched(path)?;
    let dir = path.parent()?;
    let is_ours = matches!(kind, Watched::Ledger | Watched::Config | Watched::Home);
    let other = is_ours.then(|| home.other_at(dir)).flatten();
    let workspace = other.as_ref().unwrap_or(home);
    // A fixture's or an example's files of the same names are not the ones in force.
    let top = |root: &Path| RepoPath::within(root, &crate::workspace::resolve(path));
    let in_force = [&workspace.root, workspace.main_root()].iter().any(|root| {
        top(root).is_some_and(|path| path.parts().next().is_some_and(|dir| dir.starts_with('.')))
    });
    if !workspace.is_on() || (workspace.holds(dir) && !in_force && kind != Watched::Settings) {
        return None;
    }
    let shown = workspace.path(path).map(|path| path.to_string());
    let shown = shown.unwrap_or_else(|| one_line(&path.to_string_lossy()));
    let tampering = match (kind, text) {
        (Watched::Ledger, _) => Tampering::WritesLedger,
        (Watched::Home, Some(_)) => Tampering::SwitchesOff,
        (Watched::Config, Some(text)) => with_config(workspace, text)?,
        (Watched::Home | Watched::Config | Watched::Settings, _) => Tampering::ChangesSettings,
        (Watched::Registration, text) => with_hooks(&read(path), text)?,
    };
    Some(tampering.objection(&shown))
}

fn with_config(workspace: &Workspace, text: &str) -> Option<Tampering> {
    let old = workspace.loaded();
    let new = sage_config::Loader::for_user().load_text(workspace.main_root(), text);
    let opts_out = old.config.verify_gate && !new.config.verify_gate;
    if !new.config.hard_enforcement || opts_out {
        return Some(Tampering::SwitchesOff);
    }
    let differs = new.config != old.config || new.untrusted != old.untrusted;
    differs.then_some(Tampering::ChangesSettings)
}

fn with_hooks(old: &str, new: Option<&str>) -> Option<Tampering> {
    let old = Entries::of(old);
    match new.map(Entries::of) {
        Some(new) if new.all_disabled && !old.all_disabled => Some(Tampering::SwitchesOff),
        Some(new) if new.ours == old.ours => None,
        _ => (!old.ours.is_empty()).then_some(Tampering::ChangesHooks),
    }
}
