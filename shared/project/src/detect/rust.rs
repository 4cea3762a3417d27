//! Cargo packages and workspaces.

use std::collections::BTreeSet;

use sage_policy::text::shell_word;
use sage_policy::{Language, RepoPath};
use sage_tools::strings;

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

/// Tests a package with the features that its workspace turns on in it, or that most tests require.
///
/// `cargo test --workspace` builds it with them, and it may not build, or lose tests, without.
pub fn add_features(dir: &Dir, recipe: &mut Recipe) {
    let Some(test) = recipe
        .test
        .iter_mut()
        .find(|it| !it.contains("--workspace"))
    else {
        return;
    };
    let own = dir.data("Cargo.toml");
    let (Some(name), Some(offered)) =
        (own["package"]["name"].as_str(), own["features"].as_object())
    else {
        return;
    };
    let members = dir.upward(|above, way| {
        let manifest = dir.data(&format!("{way}Cargo.toml"));
        manifest["workspace"].is_object().then(|| {
            Dir::at(above, &RepoPath::root())
                .members(Language::Rust)
                .into_iter()
                .chain([above.to_owned()])
                .collect::<Vec<_>>()
        })
    });
    let targets = own["test"].as_array().into_iter().flatten();
    let required: Vec<_> = targets
        .flat_map(|it| strings(&it["required-features"]))
        .collect();
    let files = dir.child("tests").files_ending(".rs").count();
    let is_usual =
        |feature: &&&str| 2 * required.iter().filter(|it| it == feature).count() > files.max(2);
    let mut wanted: BTreeSet<_> = required
        .iter()
        .filter(is_usual)
        .map(|it| (*it).to_owned())
        .collect();
    for member in members.unwrap_or_default() {
        let manifest = dir.data(&member.join("Cargo.toml").to_string_lossy());
        for table in [
            "/dependencies",
            "/dev-dependencies",
            "/workspace/dependencies",
        ] {
            let features = manifest.pointer(&format!("{table}/{name}/features"));
            wanted.extend(features.into_iter().flat_map(strings).map(str::to_owned));
        }
    }
    // The usual name for what a package exports only to its own integration tests.
    wanted.extend((files > 0).then(|| "test".to_owned()));
    let defaults = strings(&own["features"]["default"]);
    wanted.retain(|it| {
        offered.contains_key(it) && it != "default" && !defaults.contains(&it.as_str())
    });
    if !wanted.is_empty() {
        *test += &format!(
            " --features {}",
            shell_word(&Vec::from_iter(wanted).join(","))
        );
    }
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
