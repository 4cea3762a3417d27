//! Cargo packages and workspaces.

use sage_policy::Language;

use super::dir::{Dir, strings};
use super::{Found, text};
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
    let manifest = dir.data("Cargo.toml");
    let mut members: Vec<_> = strings(&manifest["workspace"]["members"])
        .map(str::to_owned)
        .collect();
    if manifest.get("workspace").is_some() {
        // A workspace takes in the packages that its root depends on by path.
        let tables = [
            &manifest["dependencies"],
            &manifest["dev-dependencies"],
            &manifest["workspace"]["dependencies"],
        ];
        let dependencies = tables
            .into_iter()
            .filter_map(|table| table.as_object())
            .flatten();
        members.extend(dependencies.filter_map(|(_, it)| it["path"].as_str().map(str::to_owned)));
        members.extend(strings(&manifest["workspace"]["exclude"]).map(|path| format!("!{path}")));
    }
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
        tested_members: members.clone(),
        members,
        ..Found::new(Language::Rust, recipe)
    })
}

pub fn find_app(dir: &Dir, recipe: &mut Recipe) {
    let source = dir.read("src/main.rs");
    let serves = ["axum::serve(", "HttpServer::new(", "warp::serve("];
    if serves.iter().any(|call| source.contains(call))
        && !dir.disk.join("src/bin").exists()
        && let Some(port) = text::port_in(&source)
    {
        recipe.serve("cargo run".to_owned(), port);
        recipe.note("src/main.rs serves HTTP");
    }
}
