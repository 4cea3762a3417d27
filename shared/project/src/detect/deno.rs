//! Deno projects and workspaces.

use sage_policy::Language;

use super::dir::Dir;
use super::{Found, others};
use crate::Recipe;

pub fn detect(dir: &Dir) -> Option<Found> {
    const FILES: &[&str] = &["deno.json", "deno.jsonc"];
    let file = dir.first_of(FILES)?;
    let members = dir.members(Language::JavaScript);
    let nested = if members.is_empty() { FILES } else { &[] };
    let tests = others::test_file(dir, Language::JavaScript, nested)?;
    let task = dir.script("deno task test");
    let has_task = task.runs_tests() && task.harm().is_none();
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
        tested_members: members,
        ..Found::new(Language::JavaScript, recipe)
    })
}
