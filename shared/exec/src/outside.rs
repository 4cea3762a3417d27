//! Finds the steps that would change something outside the project.

use std::fs;
use std::path::{Path, PathBuf};

use crate::environment::nearest_venv;

/// Package managers, and where they put what they install.
struct Installer {
    programs: &'static [&'static str],
    /// From the project's directory.
    folders: &'static [&'static str],
    /// Variables that can name another place.
    variables: &'static [&'static str],
}

const VENVS: &[&str] = &[".venv", "venv"];

#[rustfmt::skip]
const INSTALLERS: &[Installer] = &[
    Installer { programs: &["npm", "pnpm", "yarn", "bun", "deno"], folders: &["node_modules"], variables: &[] },
    Installer { programs: &["pip", "pip3", "venv", "virtualenv"], folders: VENVS, variables: &["PIP_TARGET", "PIP_PREFIX"] },
    Installer { programs: &["uv"], folders: VENVS, variables: &["UV_PROJECT_ENVIRONMENT"] },
    Installer { programs: &["poetry", "pdm", "pipenv"], folders: VENVS, variables: &["VIRTUAL_ENV"] },
    Installer { programs: &["composer"], folders: &["vendor"], variables: &["COMPOSER_VENDOR_DIR"] },
    Installer { programs: &["bundle"], folders: &["vendor", "vendor/bundle"], variables: &[] },
    Installer { programs: &["mix"], folders: &["deps"], variables: &["MIX_DEPS_PATH"] },
    Installer { programs: &["dart", "flutter"], folders: &[".dart_tool"], variables: &[] },
];

/// How far beneath a workspace's root its members are looked for.
const MEMBER_DEPTH: usize = 3;

/// Why the install `line` must not run in `dir`, in a project whose top directory is `top`.
///
/// Work trees often borrow the main checkout's dependencies through a link. An install would
/// follow it, and `npm ci` begins by emptying the folder.
pub fn shared_dependencies(line: &str, dir: &Path, top: &Path) -> Option<String> {
    let words = line.split(|c: char| c.is_whitespace() || ";&|()/\\".contains(c));
    let words: Vec<_> = words.collect();
    let is_called = |it: &&Installer| it.programs.iter().any(|name| words.contains(name));
    INSTALLERS.iter().filter(is_called).find_map(|installer| {
        linked_folder(installer, dir, top).or_else(|| folder_elsewhere(installer, dir, top))
    })
}

fn linked_folder(installer: &Installer, dir: &Path, top: &Path) -> Option<String> {
    // An install also fills the folders of a workspace's root and of its members.
    let above = dir.ancestors().take_while(|above| above.starts_with(top));
    let mut dirs: Vec<_> = above.map(Path::to_owned).collect();
    if installer.folders == ["node_modules"] {
        dirs.extend(beneath(dir, MEMBER_DEPTH));
    }
    let folders = |dir: PathBuf| installer.folders.iter().map(move |name| dir.join(name));
    dirs.into_iter().flat_map(folders).find_map(|folder| {
        let target = fs::read_link(&folder).ok()?;
        let name = folder.strip_prefix(top).ok()?.display();
        Some(format!("{name} is a link to {}", target.display()))
    })
}

fn folder_elsewhere(installer: &Installer, dir: &Path, top: &Path) -> Option<String> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    // The project's own environment takes the place of an active one.
    let is_used = |name: &&&str| **name != "VIRTUAL_ENV" || nearest_venv(dir, top).is_none();
    installer.variables.iter().filter(is_used).find_map(|name| {
        let folder = dir.join(std::env::var_os(name).filter(|value| !value.is_empty())?);
        let is_outside = !real(&folder).starts_with(real(top));
        is_outside.then(|| format!("{name} names {}, outside the project", folder.display()))
    })
}

fn beneath(dir: &Path, depth: usize) -> Vec<PathBuf> {
    if depth == 0 {
        return Vec::new();
    }
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let may_be_member = |entry: &fs::DirEntry| {
        let name = entry.file_name();
        entry.file_type().is_ok_and(|kind| kind.is_dir())
            && name != "node_modules"
            && !name.as_encoded_bytes().starts_with(b".")
            && !entry.path().join(".git").exists()
    };
    let children = entries.filter(may_be_member).map(|entry| entry.path());
    children
        .flat_map(|child| beneath(&child, depth - 1).into_iter().chain([child]))
        .collect()
}
