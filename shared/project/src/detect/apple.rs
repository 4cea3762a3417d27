//! Xcode projects, and the Swift packages that only Xcode can test.

use sage_policy::Language;
use sage_policy::text::{contains_any, shell_word};

use super::Detected;
use super::dir::Dir;
use crate::Recipe;

/// Each version of Xcode names its simulators differently, so the shell asks for one.
const ANY_IPHONE: &str =
    "\"id=$(xcrun simctl list devices available | grep -m1 iPhone | grep -oE '[0-9A-F-]{36}')\"";

const PACKAGE: &str = "Package.swift";

/// A package that cannot be built for the Mac, which is all that `swift test` builds for.
pub fn ios_package(dir: &Dir) -> Option<Detected> {
    dir.has(PACKAGE).then_some(())?;
    let manifest = dir.read(PACKAGE);
    (manifest.contains(".testTarget") && !manifest.contains(".macOS(")).then_some(())?;
    let needs_uikit = |dir: &Dir, name: &str| {
        name.ends_with(".swift") && {
            let source = dir.read(name);
            let above = source.split_once("import UIKit").map(|(above, _)| above);
            above.is_some_and(|above| !above.contains("#if"))
        }
    };
    let file = dir.find_file(&[PACKAGE], needs_uikit)?;
    let name = manifest.split_once("Package(")?.1.split('"').nth(1)?;
    // With several products, the scheme that has the tests is the one for the whole package.
    let scheme = match manifest.matches(".library(").count() {
        0 | 1 => name.to_owned(),
        _ => format!("{name}-Package"),
    };
    let mut recipe = Recipe::new(&dir.path, "Xcode", "xcode");
    recipe.note(format!("{PACKAGE}, and {file} imports UIKit"));
    recipe.test.push(command("", &scheme, ANY_IPHONE));
    Some(Detected::new(Language::Swift, recipe))
}

pub fn xcode(dir: &Dir) -> Option<Detected> {
    let bundle = |end: &str| dir.dirs.iter().find(|name| name.ends_with(end));
    let project = bundle(".xcodeproj")?;
    // The native shell of a Flutter or React Native app comes with a template's tests.
    let is_app_above = |above: Dir| above.has_any(&["pubspec.yaml", "package.json"]);
    let is_shell = matches!(dir.path.name(), "ios" | "macos") && dir.parents().any(is_app_above);
    (!is_shell).then_some(())?;
    let tests = dir.find_file(&[PACKAGE], |beneath, name| {
        let mut parts = beneath.path.parts();
        (name.ends_with(".swift") || name.ends_with(".m")) && parts.any(|it| it.ends_with("Tests"))
    })?;

    let name = project.trim_end_matches(".xcodeproj");
    let shared = dir.child(project).child("xcshareddata").child("xcschemes");
    let signs = ["<TestableReference", "<TestPlanReference"];
    let testing = (shared.files_ending(".xcscheme"))
        .filter(|file| contains_any(&shared.read(file), &signs))
        .map(|file| file.trim_end_matches(".xcscheme"));
    let scheme = testing.min_by_key(|it| (*it != name, it.len()));
    let container = match bundle(".xcworkspace") {
        Some(workspace) => format!(" -workspace {}", shell_word(workspace)),
        None => format!(" -project {}", shell_word(project)),
    };
    let settings = dir.read(&format!("{project}/project.pbxproj"));
    let is_ios = settings.contains("SDKROOT = iphoneos")
        || settings.contains("iphonesimulator") && !settings.contains("macosx");
    let destination = if is_ios { ANY_IPHONE } else { "platform=macOS" };
    let mut recipe = Recipe::new(&dir.path, "Xcode", "xcode");
    recipe.note(project);
    let test = command(&container, scheme.unwrap_or(name), destination);
    Some(Detected::new(Language::Swift, recipe).with_tests(tests, test))
}

fn command(container: &str, scheme: &str, destination: &str) -> String {
    let scheme = shell_word(scheme);
    format!("xcodebuild test{container} -scheme {scheme} -destination {destination}")
}
