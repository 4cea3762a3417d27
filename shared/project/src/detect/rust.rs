//! Cargo packages and workspaces.

use sage_policy::Language;

use super::Found;
use super::dir::Dir;
use crate::Recipe;

/// What a source file with a test has in it. Doc tests count.
const TEST_SIGNS: &[&str] = &[
    "#[test]",
    "::test]",
    "::test(",
    "cfg(test)",
    "#[rstest",
    "/// ```",
    "//! ```",
];

/// Whether a source file has tests inside it, which its name does not tell.
pub fn has_inline_tests(source: &str) -> bool {
    TEST_SIGNS.iter().any(|sign| source.contains(sign))
}

pub fn detect(dir: &Dir) -> Option<Found> {
    dir.has("Cargo.toml").then_some(())?;
    let members = dir.members(Language::Rust);
    let (all, nested): (_, &[&str]) = match members.is_empty() {
        true => ("", &["Cargo.toml"]),
        false => (" --workspace", &[]),
    };
    let locked = dir.nearest("Cargo.lock").map_or("", |_| " --locked");

    let mut recipe = Recipe::new(&dir.path, "Rust", "rust");
    recipe.note("Cargo.toml");
    recipe.build.push(format!("cargo build{all}{locked}"));
    let has_tests = |dir: &Dir, name: &str| {
        name.ends_with(".rs") && (dir.is_for_tests() || has_inline_tests(&dir.read(name)))
    };
    if let Some(file) = dir.find_file(nested, has_tests) {
        recipe.test.push(format!("cargo test{all}"));
        recipe.note(format!("tests in {file}"));
    }
    Some(Found {
        tested_members: members,
        ..Found::new(Language::Rust, recipe)
    })
}

pub fn find_app(dir: &Dir, recipe: &mut Recipe) {
    let source = dir.read("src/main.rs");
    let serves = ["axum::serve(", "HttpServer::new(", "warp::serve("];
    if serves.iter().any(|call| source.contains(call))
        && !dir.disk.join("src/bin").exists()
        && let Some(port) = crate::port::port_in(&source)
    {
        recipe.serve("cargo run".to_owned(), port);
        recipe.note("src/main.rs serves HTTP");
    }
}
