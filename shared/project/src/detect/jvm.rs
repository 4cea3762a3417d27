//! Maven and Gradle builds. A build is one project, however many modules it has.

use std::path::MAIN_SEPARATOR_STR;

use sage_policy::{Language, RepoPath};

use super::Found;
use super::dir::Dir;
use crate::Recipe;

const GRADLE_SETTINGS: &[&str] = &["settings.gradle", "settings.gradle.kts"];
const GRADLE_BUILDS: &[&str] = &["build.gradle", "build.gradle.kts"];

pub fn detect(dir: &Dir) -> Option<Found> {
    let gradle = dir
        .first_of(GRADLE_SETTINGS)
        .or_else(|| dir.first_of(GRADLE_BUILDS));
    let prefers_gradle = gradle.is_some() && dir.has("gradlew") && !dir.has("mvnw");
    let (mut recipe, build, test);
    if dir.has("pom.xml") && !prefers_gradle {
        let lists_it = |above: Dir| {
            let module = format!("{}</module>", above.way_to(&dir.path));
            above.has("pom.xml") && above.read("pom.xml").contains(&module)
        };
        (!dir.parents().any(lists_it)).then_some(())?;
        let maven = program(dir, "mvn", "mvnw.cmd");
        recipe = Recipe::new(&dir.path, "Maven", "maven");
        recipe.note("pom.xml");
        (build, test) = (
            format!("{maven} -B test-compile"),
            format!("{maven} -B test"),
        );
    } else {
        let file = gradle?;
        let settings = |above: &Dir| above.first_of(GRADLE_SETTINGS).map(|it| above.read(it));
        // A module may have settings of its own, for building it apart.
        let includes_it = |above: Dir| {
            let way = above.way_to(&dir.path);
            let names = [
                format!("file(\"{way}\")"),
                format!("file('{way}')"),
                format!("\":{}\"", way.replace('/', ":")),
            ];
            settings(&above).is_some_and(|text| names.iter().any(|name| text.contains(name)))
        };
        let is_root = GRADLE_SETTINGS.contains(&file)
            && !matches!(dir.path.name(), "buildSrc" | "build-logic")
            && !dir.parents().any(includes_it);
        (is_root || !dir.parents().any(|above| settings(&above).is_some())).then_some(())?;
        let gradle = program(dir, "gradle", "gradlew.bat");
        recipe = Recipe::new(&dir.path, "Gradle", "gradle");
        recipe.note(file);
        (build, test) = (format!("{gradle} assemble"), format!("{gradle} test"));
    }
    recipe.build.push(build);

    // A folder called `test` that is not in `src` may be a module, with source sets of its own.
    let tests = test_set(dir, |parent| parent == "src").or_else(|| test_set(dir, |_| true));
    if let Some(tests) = tests {
        // Kotlin Multiplatform has no task `test`.
        let is_multiplatform = matches!(tests.name(), "commonTest" | "jvmTest");
        recipe.test.push(if is_multiplatform {
            test.replace(" test", " allTests")
        } else {
            test
        });
        recipe.note(format!("tests in {}", dir.way_to(&tests)));
    }
    Some(Found::new(Language::Jvm, recipe))
}

/// A folder of test sources, in a folder whose name `is_parent` accepts.
fn test_set(dir: &Dir, is_parent: impl Fn(&str) -> bool) -> Option<RepoPath> {
    let is_test_set = |name: &&String| *name == "test" || name.ends_with("Test");
    let may_hold = |beneath: &Dir| {
        let mut parts = beneath.path.parts();
        !parts.any(|part| matches!(part, "main" | "build" | "target"))
    };
    dir.search(may_hold, |beneath| {
        let name = beneath.dirs.iter().find(is_test_set)?;
        is_parent(beneath.path.name()).then(|| beneath.path.join(name))
    })
}

/// The project's wrapper, which pins the tool's version, or else the tool on PATH.
fn program(dir: &Dir, tool: &str, on_windows: &str) -> String {
    let wrapper = if cfg!(windows) {
        on_windows.to_owned()
    } else {
        format!("{tool}w")
    };
    match dir.nearest(&wrapper) {
        Some(path) if path == wrapper => format!(".{MAIN_SEPARATOR_STR}{path}"),
        Some(path) => path.replace('/', MAIN_SEPARATOR_STR),
        None => tool.to_owned(),
    }
}
