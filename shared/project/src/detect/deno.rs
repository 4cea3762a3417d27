//! Deno projects and workspaces.

use sage_policy::Language;

use super::dir::{Dir, strings};
use super::{Found, others, text};
use crate::Recipe;

pub fn detect(dir: &Dir) -> Option<Found> {
    const FILES: &[&str] = &["deno.json", "deno.jsonc"];
    let file = dir.first_of(FILES)?;
    let config = dir.data(file);
    let members: Vec<_> = strings(&config["workspace"]).map(str::to_owned).collect();
    let nested = if members.is_empty() { FILES } else { &[] };
    let tests = others::test_file(dir, Language::JavaScript, nested)?;
    let has_task = config["tasks"]["test"]
        .as_str()
        .is_some_and(|task| text::harm(task).is_none() && !task.contains("--watch"));
    let mut recipe = Recipe::new(&dir.path, "Deno", "deno");
    recipe.note(file);
    recipe.note(format!("tests in {tests}"));
    recipe.test.push(
        if has_task {
            "deno task test"
        } else {
            "deno test"
        }
        .to_owned(),
    );
    Some(Found {
        tested_members: members.clone(),
        members,
        ..Found::new(Language::JavaScript, recipe)
    })
}
