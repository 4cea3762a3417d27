//! Deno projects and workspaces.

use sage_policy::Language;

use super::Detected;
use super::dir::Dir;
use crate::Recipe;

pub fn detect(dir: &Dir) -> Option<Detected> {
    const FILES: &[&str] = &["deno.json", "deno.jsonc"];
    let file = dir.first_of(FILES)?;
    let members = dir.members(Language::JavaScript);
    let nested = if members.is_empty() { FILES } else { &[] };
    let tests = dir.test_file(Language::JavaScript, nested)?;
    let command = match dir.script("deno task test").runs_tests_safely() {
        true => "deno task test",
        false => "deno test",
    };
    let mut recipe = Recipe::new(&dir.path, "Deno", "deno");
    recipe.note(file);
    Some(Detected {
        tested_members: members,
        ..Detected::new(Language::JavaScript, recipe).with_tests(tests, command)
    })
}
