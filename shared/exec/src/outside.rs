//! Finds the installs and builds that would write outside the project, in this checkout.
//!
//! Work trees often borrow the main checkout's dependencies through a link. An install would
//! follow it, and `npm ci` begins by emptying the folder. A manifest cannot know of the link, so
//! this holds for its commands too.

use std::path::{Path, PathBuf};
use std::{env, fs};

use sage_policy::RepoPath;
use sage_project::{Disk, Phase};
use sage_tools::Files;

use crate::environment::nearest_venv;

/// Package managers, and where they put what they install.
struct Installer {
    programs: &'static [&'static str],
    /// From the project's directory.
    folders: &'static [&'static str],
    /// Variables that can name another place.
    variables: &'static [&'static str],
    /// Settings that can: a file, and a key in it.
    settings: &'static [(&'static str, &'static str)],
}

const VENVS: &[&str] = &[".venv", "venv"];

#[rustfmt::skip]
const INSTALLERS: &[Installer] = &[
    Installer {
        programs: &["npm", "pnpm", "yarn", "bun", "deno"], folders: &["node_modules", "node_modules/.pnpm"], variables: &[],
        settings: &[
            (".npmrc", "modules-dir"), (".npmrc", "virtual-store-dir"), (".yarnrc", "--modules-folder"),
            ("pnpm-workspace.yaml", "modulesDir"), ("pnpm-workspace.yaml", "virtualStoreDir"),
        ],
    },
    Installer { programs: &["pip", "pip3", "venv", "virtualenv"], folders: VENVS, variables: &["PIP_TARGET", "PIP_PREFIX"], settings: &[] },
    Installer { programs: &["uv"], folders: VENVS, variables: &["UV_PROJECT_ENVIRONMENT"], settings: &[] },
    Installer { programs: &["poetry", "pdm", "pipenv"], folders: VENVS, variables: ACTIVE_ENVIRONMENTS, settings: &[] },
    Installer { programs: &["composer"], folders: &["vendor"], variables: &["COMPOSER_VENDOR_DIR"], settings: &[("composer.json", "vendor-dir")] },
    Installer { programs: &["bundle"], folders: &["vendor", "vendor/bundle"], variables: &["BUNDLE_PATH"], settings: &[(".bundle/config", "BUNDLE_PATH")] },
    Installer { programs: &["mix"], folders: &["deps"], variables: &["MIX_DEPS_PATH"], settings: &[] },
    Installer { programs: &["dart", "flutter"], folders: &[".dart_tool"], variables: &[], settings: &[] },
];

/// A project's own environment takes the place of these.
const ACTIVE_ENVIRONMENTS: &[&str] = &["VIRTUAL_ENV", "CONDA_PREFIX"];

/// Folders that a build empties or overwrites.
const BUILD_OUTPUTS: &[&str] = &[".next", ".nuxt", ".output", "build", "dist", "out"];

/// How far beneath a workspace's root its members are looked for.
const MEMBER_DEPTH: usize = 3;

/// Why `line` must not run in `dir`, in a project whose top directory is `top`.
pub fn reach(phase: Phase, line: &str, dir: &Path, top: &Path) -> Option<String> {
    if phase == Phase::Build {
        let outputs = BUILD_OUTPUTS.iter().map(|name| dir.join(name));
        let mut outside = outputs.filter(|output| is_outside(output, top));
        return outside.find_map(|output| as_link(&output, top));
    }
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
    if installer.folders.contains(&"node_modules") {
        dirs.extend(beneath(dir, MEMBER_DEPTH));
    }
    let folders = |dir: PathBuf| installer.folders.iter().map(move |name| dir.join(name));
    let mut folders = dirs.into_iter().flat_map(folders);
    folders.find_map(|folder| as_link(&folder, top))
}

fn as_link(folder: &Path, top: &Path) -> Option<String> {
    let target = fs::read_link(folder).ok()?;
    let name = folder.strip_prefix(top).ok()?.display();
    Some(format!("{name} is a link to {}", target.display()))
}

fn folder_elsewhere(installer: &Installer, dir: &Path, top: &Path) -> Option<String> {
    let variable = |name: &'static str| {
        let is_conda_base = || env::var("CONDA_DEFAULT_ENV").is_ok_and(|name| name == "base");
        let is_passed_over = ACTIVE_ENVIRONMENTS.contains(&name)
            && (nearest_venv(dir, top).is_some() || (name == "CONDA_PREFIX" && is_conda_base()));
        Some((name, env::var(name).ok().filter(|_| !is_passed_over)?))
    };
    let variables = installer.variables.iter().filter_map(|name| variable(name));
    let settings = installer.settings.iter().filter_map(|&(file, key)| {
        Some((file, setting(&Disk.read(&dir.join(file))?, key)?.to_owned()))
    });
    let leaves = |place: &str| place.starts_with(['~', '$']) || is_outside(&dir.join(place), top);
    let (source, place) = variables.chain(settings).find(|(_, place)| leaves(place))?;
    Some(format!("{source} names {place}, outside the project"))
}

/// The value of `key` in an INI, YAML or JSON file.
fn setting<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    let is_gap = |c: char| c.is_whitespace() || "=:\"',{}".contains(c);
    let mut lines = text
        .lines()
        .filter(|line| !line.trim_start().starts_with(['#', ';']));
    lines.find_map(|line| {
        let value = line.split_once(key)?.1.strip_prefix(is_gap)?;
        value
            .trim_start_matches(is_gap)
            .split(['"', '\''])
            .next()
            .map(str::trim_end)
    })
}

fn is_outside(path: &Path, top: &Path) -> bool {
    let real = |path: &Path| {
        path.canonicalize()
            .unwrap_or_else(|_| RepoPath::normalize(path))
    };
    !real(path).starts_with(real(top)) && !real(path).starts_with(top)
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
