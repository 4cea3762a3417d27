//! The ecosystems that take a few lines each.

use std::iter::repeat;

use sage_policy::text::shell_word;
use sage_policy::{Language, RepoPath};
use sage_tools::Detection;

use super::dir::Dir;
use super::{Found, names};
use crate::Recipe;

/// The projects that the runners' own rows describe.
pub fn by_table(dir: &Dir) -> impl Iterator<Item = Found> {
    let rows =
        sage_tools::runners().flat_map(|runner| runner.detect.iter().zip(repeat(runner.language)));
    rows.filter_map(|(row, language)| by_row(dir, row, language))
}

fn by_row(dir: &Dir, row: &Detection, language: Option<Language>) -> Option<Found> {
    let file = match row.file.strip_prefix('*') {
        Some(end) => dir.files_ending(end).next(),
        None => dir.first_of(&[row.file]),
    };
    let file = file.filter(|file| dir.read(file).contains(row.mentions))?;
    let mut recipe = Recipe::new(&dir.path, row.name, &row.name.to_lowercase());
    recipe.note(file);
    recipe.bootstrap.extend(row.bootstrap.map(str::to_owned));
    let tests = dir.find_file(&[row.file], |dir, name| {
        let (is_placed, is_named) = (dir.is_for_tests(), names::is_named_as_test(name));
        let is_inline = || {
            row.inline_test
                .is_some_and(|sign| dir.read(name).contains(sign))
        };
        match language {
            Some(language) => is_source(name, language) && (is_placed || is_named || is_inline()),
            None => is_placed && (is_named || names::is_other_source(name)) || is_inline(),
        }
    });
    Some(with_tests(
        language,
        recipe,
        tests.map(|file| (file, row.test.to_owned())),
    ))
}

fn is_source(name: &str, language: Language) -> bool {
    Language::of_source(&RepoPath::new(name)) == Some(language)
}

/// A test file of this language, short of nested projects, which have a `marker`.
pub fn test_file(dir: &Dir, language: Language, markers: &[&str]) -> Option<String> {
    dir.find_file(markers, |dir, name| {
        (dir.is_for_tests() || names::is_named_as_test(name)) && is_source(name, language)
    })
}

/// `tests` is a file that has some, and the command that runs them.
pub fn with_tests(
    language: impl Into<Option<Language>>,
    mut recipe: Recipe,
    tests: Option<(String, String)>,
) -> Found {
    if let Some((file, command)) = tests {
        recipe.note(format!("tests in {file}"));
        recipe.test.push(command);
    }
    Found::new(language, recipe)
}

pub fn ruby(dir: &Dir) -> Option<Found> {
    const MARKERS: &[&str] = &["Gemfile", "Rakefile", ".rspec"];
    let mut recipe = Recipe::new(&dir.path, "Ruby", "ruby");
    recipe.note(dir.first_of(MARKERS)?);
    let bundled = dir.nearest("Gemfile").map_or("", |_| "bundle exec ");
    if dir.has("Gemfile") {
        recipe.bootstrap.push("bundle install".to_owned());
    }
    let is_rails = dir.has_path("bin/rails") && dir.has("config.ru");
    if is_rails {
        recipe.call("Rails", "rails");
        recipe.serve("bin/rails server -b 127.0.0.1 -p 3000".to_owned(), 3000);
    }
    let spec = dir.find_file(MARKERS, |_, name| name.ends_with("_spec.rb"));
    let tests = match spec.filter(|file| !file.starts_with("test/")) {
        Some(file) => Some((file, format!("{bundled}rspec"))),
        None => test_file(dir, Language::Ruby, MARKERS).and_then(|file| match is_rails {
            true => Some((file, "bin/rails test".to_owned())),
            false => dir
                .has("Rakefile")
                .then(|| (file, format!("{bundled}rake test"))),
        }),
    };
    Some(with_tests(Language::Ruby, recipe, tests))
}

pub fn php(dir: &Dir) -> Option<Found> {
    dir.has("composer.json").then_some(())?;
    let composer = dir.data("composer.json");
    let mut recipe = Recipe::new(&dir.path, "PHP", "php");
    recipe.note("composer.json");
    recipe
        .bootstrap
        .push("composer install --no-interaction".to_owned());
    if dir.has("artisan") {
        recipe.call("Laravel", "laravel");
        recipe.serve(
            "php artisan serve --host=127.0.0.1 --port=8000".to_owned(),
            8000,
        );
    }
    let script = dir.script("composer test");
    let command = if script.uses(&["phpunit"]) && script.harm().is_none() {
        "composer test"
    } else if dir.has("artisan") {
        "php artisan test"
    } else if composer["require-dev"].get("pestphp/pest").is_some() {
        "vendor/bin/pest"
    } else if dir.files.iter().any(|name| name.starts_with("phpunit.")) {
        "vendor/bin/phpunit"
    } else {
        "vendor/bin/phpunit tests"
    };
    let tests = test_file(dir, Language::Php, &["composer.json"]);
    Some(with_tests(
        Language::Php,
        recipe,
        tests.map(|file| (file, command.to_owned())),
    ))
}

/// A solution is one project. Without one, each test project stands for the directory above it.
pub fn dotnet(dir: &Dir) -> Option<Found> {
    let solutions = |dir: &Dir| -> Vec<String> {
        let files = dir.files_ending(".sln").chain(dir.files_ending(".slnx"));
        files.map(str::to_owned).collect()
    };
    let is_project = |name: &str| {
        [".csproj", ".fsproj", ".vbproj"]
            .iter()
            .any(|end| name.ends_with(end))
    };
    let is_test_project = |dir: &Dir, name: &str| {
        let signs = ["test.sdk", "xunit", "nunit", "mstest", "istestproject"];
        is_project(name) && {
            let text = dir.read(name).to_lowercase();
            signs.iter().any(|sign| text.contains(sign))
        }
    };
    let mut here = solutions(dir);
    let tests = if here.is_empty() {
        let may_have_tests =
            dir.path.is_root() || dir.dirs.iter().any(|name| name.ends_with("Tests"));
        let is_near =
            |beneath: &Dir| beneath.is_for_tests() || beneath.path.name().ends_with("Tests");
        (may_have_tests && !dir.parents().any(|above| !solutions(&above).is_empty()))
            .then_some(())?;
        let file = dir.search(is_near, |beneath| {
            let name = beneath
                .files
                .iter()
                .find(|name| is_test_project(beneath, name))?;
            Some(dir.way_to(&beneath.path.join(name)))
        })?;
        here.push(file.clone());
        Some(file)
    } else {
        dir.find_file(&[], is_test_project)
    };
    // `dotnet` finds a lone solution by itself. Of several, the shortest name is the main one.
    let named = here.iter().min_by_key(|name| name.len())?;
    let rivals = here.len()
        + dir
            .files
            .iter()
            .filter(|name| is_project(name) && *name != named)
            .count();
    let target = match rivals == 1 && !named.contains('/') {
        true => String::new(),
        false => format!(" {}", shell_word(named)),
    };
    let mut recipe = Recipe::new(&dir.path, ".NET", "dotnet");
    recipe.note(named);
    recipe.bootstrap.push(format!("dotnet restore{target}"));
    recipe.build.push(format!("dotnet build{target}"));
    Some(with_tests(
        Language::DotNet,
        recipe,
        tests.map(|file| (file, format!("dotnet test{target}"))),
    ))
}
