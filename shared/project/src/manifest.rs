//! The manifest: recipes that a person keeps in the repo, in place of detection.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use sage_policy::text::one_line;
use serde::Serialize;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use crate::manifest_format::{self, Parsed, VERSION};
use crate::{Plan, Recipe};

pub use sage_config::MANIFESTS;

/// The manifest's recipes, if there is one that can be read.
pub fn manifest(root: &Path) -> Option<Vec<Recipe>> {
    load(root, &mut Vec::new())
}

pub(crate) fn load(root: &Path, warnings: &mut Vec<String>) -> Option<Vec<Recipe>> {
    let is_absent =
        |it: io::Error| matches!(it.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
    let exists = |name: &&&str| !root.join(name).metadata().is_err_and(is_absent);
    let name = MANIFESTS.iter().find(exists)?;
    match read(&root.join(name)) {
        Ok(Parsed { recipes, remarks }) => {
            warnings.extend(remarks.iter().map(|it| one_line(&format!("{name}: {it}"))));
            Some(recipes)
        }
        Err(cause) => {
            let warning = format!("{name} is not used, so the recipes are detected: {cause}");
            warnings.push(one_line(&warning));
            None
        }
    }
}

fn read(path: &Path) -> Result<Parsed, Box<dyn std::error::Error>> {
    if !path.metadata()?.is_file() {
        return Err("it is not a file".into());
    }
    let text = sage_text::decode(&fs::read(path)?)?;
    Ok(manifest_format::parse(&text)?)
}

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error("there is no recipe to save")]
    Empty,
    #[error("{} is there already, and is left as it is; delete it to save a new one", MANIFESTS[0])]
    Exists,
    #[error("cannot write {}: {}", MANIFESTS[0], .0)]
    Write(#[from] io::Error),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Saved<'a> {
    version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    recipe: Option<&'a Recipe>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recipes: Option<&'a [Recipe]>,
    updated_at: String,
}

/// Writes the plan as a manifest, unless there is one: that may hold a person's edits.
pub fn save(plan: &Plan) -> Result<PathBuf, SaveError> {
    let path = plan.root.join(MANIFESTS[0]);
    if path.symlink_metadata().is_ok() {
        return Err(SaveError::Exists);
    }
    let (recipe, recipes) = match &plan.recipes[..] {
        [] => return Err(SaveError::Empty),
        [only] => (Some(only), None),
        several => (None, Some(several)),
    };
    let now = OffsetDateTime::now_utc().truncate_to_second();
    let updated_at = now.format(&Rfc3339).map_err(io::Error::other)?;
    let saved = Saved {
        version: VERSION,
        recipe,
        recipes,
        updated_at,
    };
    let json = serde_json::to_string_pretty(&saved).map_err(io::Error::other)?;

    fs::create_dir_all(plan.root.join(".sage"))?;
    let draft = path.with_extension(format!("{}.tmp", std::process::id()));
    let written = fs::write(&draft, json + "\n").and_then(|()| fs::rename(&draft, &path));
    written.inspect_err(|_| drop(fs::remove_file(&draft)))?;
    Ok(path)
}
