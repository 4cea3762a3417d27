//! The packages of a Cargo or JavaScript workspace.

use std::path::{Path, PathBuf};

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

/// The root of the JavaScript workspace that `dir` lies in, and its packages.
pub fn javascript(dir: &Path, context: &Context) -> Option<(PathBuf, Vec<Package>)> {
    upwards(dir, context).find_map(|root| {
        let lists = [
            ("pnpm-workspace.yaml", "/packages"),
            ("package.json", "/workspaces"),
            ("package.json", "/workspaces/packages"),
            ("lerna.json", "/packages"),
        ];
        lists.into_iter().find_map(|(file, key)| {
            let content = data(&root.join(file), context);
            let patterns = strings(content.pointer(key).filter(|list| list.is_array())?);
            Some((
                root.to_owned(),
                members(root, &patterns, "package.json", context),
            ))
        })
    })
}
