//! The packages of a Cargo, JavaScript or uv workspace.

use std::path::{Path, PathBuf};

use sage_policy::Language;
use serde_json::Value;

use super::names::wildcard;
use super::paths::{data, glob, join, strings, upwards};
use crate::Context;

#[derive(Clone, Debug, PartialEq)]
pub struct Package {
    pub dir: PathBuf,
    pub manifest: Value,
}

impl Package {
    pub fn read(dir: &Path, manifest: &str, context: &Context) -> Self {
        Self {
            dir: dir.to_owned(),
            manifest: data(&dir.join(manifest), context),
        }
    }

    pub fn name(&self) -> &str {
        let name = self.manifest["package"]["name"].as_str();
        name.or(self.manifest["name"].as_str()).unwrap_or_default()
    }

    /// Whether a JavaScript package manager's `selector`, a name or a path, picks this package.
    pub fn is_selected(&self, selector: &str, from: &Path) -> bool {
        // The packages that `...` adds are left out: to cover less is the safe side.
        let selector = selector.trim_start_matches("...").trim_end_matches("...");
        let selector = selector.trim_matches(['{', '}']);
        let unscoped = self.name().rsplit('/').next().unwrap_or_default();
        let path = join(from, selector);
        wildcard(selector, self.name())
            || selector == unscoped
            || (selector.contains('/') || self.dir == path || self.dir.parent() == Some(&path))
                && self
                    .dir
                    .ancestors()
                    .take(2)
                    .any(|dir| wildcard(&path.to_string_lossy(), &dir.to_string_lossy()))
    }
}

/// The packages that `patterns` name beneath `root`. A pattern that starts with `!` excludes.
pub fn members(root: &Path, patterns: &[&str], manifest: &str, context: &Context) -> Vec<Package> {
    let mut dirs: Vec<PathBuf> = Vec::new();
    for pattern in patterns {
        let found = glob(&join(root, pattern.trim_start_matches('!')), context);
        dirs.retain(|dir| !found.contains(dir));
        if !pattern.starts_with('!') {
            dirs.extend(found);
        }
    }
    dirs.retain(|dir| context.files.is_file(&dir.join(manifest)));
    dirs.iter()
        .map(|dir| Package::read(dir, manifest, context))
        .collect()
}

/// Where a workspace lists its members: the file, the key, and the manifest that each member has.
#[rustfmt::skip]
const MEMBER_LISTS: &[(Language, &str, &str, &str)] = &[
    (Language::JavaScript, "pnpm-workspace.yaml", "/packages", "package.json"),
    (Language::JavaScript, "package.json", "/workspaces", "package.json"),
    (Language::JavaScript, "package.json", "/workspaces/packages", "package.json"),
    (Language::JavaScript, "lerna.json", "/packages", "package.json"),
    (Language::JavaScript, "deno.json", "/workspace", "deno.json"),
    (Language::JavaScript, "deno.jsonc", "/workspace", "deno.jsonc"),
    (Language::Python, "pyproject.toml", "/tool/uv/workspace/members", "pyproject.toml"),
];

fn listed_in(root: &Path, language: Language, context: &Context) -> Option<Vec<Package>> {
    let mut lists = MEMBER_LISTS.iter().filter(|list| list.0 == language);
    lists.find_map(|(_, file, key, manifest)| {
        let content = data(&root.join(file), context);
        let patterns = strings(content.pointer(key).filter(|list| list.is_array())?);
        Some(members(root, &patterns, manifest, context))
    })
}

/// The root of the JavaScript workspace that `dir` lies in, and its packages.
pub fn javascript(dir: &Path, context: &Context) -> Option<(PathBuf, Vec<Package>)> {
    let packages = |root| listed_in(root, Language::JavaScript, context);
    upwards(dir, context).find_map(|root| Some((root.to_owned(), packages(root)?)))
}

/// The directories of the other members, if a workspace of this language has its root in `dir`.
pub fn workspace_members(dir: &Path, language: Language, context: &Context) -> Vec<PathBuf> {
    let packages = match language {
        Language::Rust => Some(Package::read(dir, "Cargo.toml", context))
            .filter(|root| root.manifest["workspace"].is_object())
            .map(|root| cargo(root, context)),
        _ => listed_in(dir, language, context),
    };
    let dirs = packages.into_iter().flatten().map(|package| package.dir);
    dirs.filter(|member| member != dir).collect()
}

/// A Cargo workspace's root, its listed members, and the path dependencies that are members without being listed.
pub fn cargo(root: Package, context: &Context) -> Vec<Package> {
    let table = &root.manifest["workspace"];
    let excluded: Vec<_> = strings(&table["exclude"])
        .iter()
        .map(|path| join(&root.dir, path))
        .collect();
    let mut all = members(
        &root.dir,
        &strings(&table["members"]),
        "Cargo.toml",
        context,
    );
    all.retain(|member| member.dir != root.dir && !excluded.contains(&member.dir));
    all.insert(0, root.clone());
    let mut next = 0;
    while let Some(package) = all.get(next).cloned() {
        let tables = [
            "/dependencies",
            "/dev-dependencies",
            "/build-dependencies",
            "/workspace/dependencies",
        ];
        let tables = tables
            .iter()
            .filter_map(|key| package.manifest.pointer(key)?.as_object());
        for path in tables
            .flat_map(|table| table.values())
            .filter_map(|it| it["path"].as_str())
        {
            let dir = join(&package.dir, path);
            let is_member =
                dir.starts_with(&root.dir) && !excluded.iter().any(|it| dir.starts_with(it));
            if is_member && all.iter().all(|known| known.dir != dir) {
                all.push(Package::read(&dir, "Cargo.toml", context));
            }
        }
        next += 1;
    }
    all
}
