//! Manifests that cannot be parsed. What tests they declare is unknown, which is not "none".

use std::fmt;
use std::path::Path;

use sage_policy::RepoPath;
use sage_policy::text::{contains_any, one_line};

use serde_json::Value;

use super::dir::Dir;

#[rustfmt::skip]
const MANIFESTS: &[&str] = &["Cargo.toml", "composer.json", "package.json", "pubspec.yaml", "pyproject.toml"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BrokenManifest {
    pub path: RepoPath,
    pub error: String,
}

impl fmt::Display for BrokenManifest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = format!("{} cannot be parsed: {}", self.path, self.error);
        f.write_str(&one_line(&text))
    }
}

/// The manifests in exactly this directory that cannot be parsed.
pub fn broken_at(root: &Path, dir: &RepoPath) -> Vec<BrokenManifest> {
    match dir.parts().all(super::may_hold_projects) {
        true => broken_in(&Dir::at(root, dir)),
        false => Vec::new(),
    }
}

/// Those of the whole work tree.
pub fn broken_beneath(root: &Path) -> Vec<BrokenManifest> {
    super::walk::collect(&Dir::at(root, &RepoPath::root()), broken_in)
}

pub fn broken_in(dir: &Dir) -> Vec<BrokenManifest> {
    let broken = MANIFESTS
        .iter()
        .filter(|it| dir.has(it))
        .filter_map(|file| {
            let text = dir.read(file);
            let error = syntax_error(file, &text)?;
            // Deeper down, one with placeholders is a generator's template, and parses once it is filled in.
            let is_template = contains_any(&text, &["{{", "<%", "{%"]);
            let path = dir.path.join(file);
            (dir.path.is_root() || !is_template).then_some(BrokenManifest { path, error })
        });
    broken.collect()
}

/// JSON is read strictly, as npm and Composer read it.
fn syntax_error(file: &str, text: &str) -> Option<String> {
    if file.ends_with(".json") {
        let error = serde_json::from_str::<Value>(text).err();
        return error.filter(|_| !text.is_empty()).map(|it| it.to_string());
    }
    let error = match file.ends_with(".toml") {
        true => {
            let error = toml::from_str::<Value>(text).err()?;
            let above = text.get(..error.span()?.start)?;
            format!("{} at line {}", error.message(), above.split('\n').count())
        }
        false => serde_saphyr::from_str::<Value>(text).err()?.to_string(),
    };
    error.lines().next().map(str::to_owned)
}
