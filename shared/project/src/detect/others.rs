//! The ecosystems that take a few lines each.

use std::iter::repeat;

use sage_policy::Language;
use sage_policy::text::{contains_any, shell_word};
use sage_tools::Detection;

use super::dir::Dir;
use super::{Detected, names};
use crate::Recipe;

/// The projects that the runners' own rows describe.
pub fn by_table(dir: &Dir) -> impl Iterator<Item = Detected> {
    let rows =
        sage_tools::runners().flat_map(|runner| runner.detect.iter().zip(repeat(runner.language)));
    rows.filter_map(|(row, language)| by_row(dir, row, language))
}

fn by_row(dir: &Dir, row: &Detection, language: Option<Language>) -> Option<Detected> {
    let file = match row.file.strip_prefix('*') {
        Some(end) => dir.files_ending(end).next(),
        None => dir.first_of(&[row.file]),
    };
    let file = file.filter(|file| dir.read(file).contains(row.mentions))?;
    let mut recipe = Recipe::new(&dir.path, row.name, &row.name.to_lowercase());
    recipe.note(file);
    recipe.bootstrap.extend(row.bootstrap.map(str::to_owned));
    let tests = dir.find_file(&[row.file], |dir, name| {
        let is_inline = || {
            row.inline_test
                .is_some_and(|it| dir.read(name).contains(it))
        };
        match language {
            Some(it) => dir.is_test(name, it) || names::is_source(name, it) && is_inline(),
            None => {
                dir.is_for_tests()
                    && (names::is_named_as_test(name) || names::is_other_source(name))
                    || is_inline()
            }
        }
    });
    Some(Detected::new(language, recipe).with_tests(tests, row.test))
}

pub fn ruby(dir: &Dir) -> Option<Detected> {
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
        recipe.serve("bin/rails server -b 127.0.0.1 -p 3000", 3000);
    }
    let spec = dir.find_file(MARKERS, |_, name| name.ends_with("_spec.rb"));
    let minitest = || dir.test_file(Language::Ruby, MARKERS);
    let (tests, command) = match spec.filter(|file| !file.starts_with("test/")) {
        Some(file) => (Some(file), format!("{bundled}rspec")),
        None if is_rails => (minitest(), "bin/rails test".to_owned()),
        None if dir.has("Rakefile") => (minitest(), format!("{bundled}rake test")),
        None => return Some(Detected::new(Language::Ruby, recipe)),
    };
    Some(Detected::new(Language::Ruby, recipe).with_tests(tests, command))
}

pub fn php(dir: &Dir) -> Option<Detected> {
    dir.has("composer.json").then_some(())?;
    let composer = dir.data("composer.json");
    let mut recipe = Recipe::new(&dir.path, "PHP", "php");
    recipe.note("composer.json");
    recipe.bootstrap = vec!["composer install --no-interaction".to_owned()];
    if dir.has("artisan") {
        recipe.call("Laravel", "laravel");
        recipe.serve("php artisan serve --host=127.0.0.1 --port=8000", 8000);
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
    let tests = dir.test_file(Language::Php, &["composer.json"]);
    Some(Detected::new(Language::Php, recipe).with_tests(tests, command))
}

/// A solution is one project. Without one, each test project stands for the directory above it.
pub fn dotnet(dir: &Dir) -> Option<Detected> {
    let solutions = |dir: &Dir| -> Vec<String> {
        let files = dir.files_ending(".sln").chain(dir.files_ending(".slnx"));
        files.map(str::to_owned).collect()
    };
    let is_project = |name: &str| {
        let extension = name.rsplit_once('.').map(|it| it.1);
        matches!(extension, Some("csproj" | "fsproj" | "vbproj"))
    };
    let is_test_project = |dir: &Dir, name: &str| {
        let signs = ["test.sdk", "xunit", "nunit", "mstest", "istestproject"];
        is_project(name) && contains_any(&dir.read(name).to_lowercase(), &signs)
    };
    let mut here = solutions(dir);
    let tests = if here.is_empty() {
        let may_have_tests =
            dir.path.is_root() || dir.dirs.iter().any(|name| name.ends_with("Tests"));
        let is_near = |it: &Dir| it.is_for_tests() || it.path.name().ends_with("Tests");
        (may_have_tests && dir.parents().all(|it| solutions(&it).is_empty())).then_some(())?;
        here.push(dir.search_files(is_near, is_test_project)?);
        here.first().cloned()
    } else {
        dir.find_file(&[], is_test_project)
    };
    // `dotnet` finds a lone solution by itself. Of several, the shortest name is the main one.
    let named = here.iter().min_by_key(|name| name.len())?;
    let has_rival = here.len() > 1 || dir.files.iter().any(|it| is_project(it) && it != named);
    let target = match has_rival || named.contains('/') {
        true => format!(" {}", shell_word(named)),
        false => String::new(),
    };
    let mut recipe = Recipe::new(&dir.path, ".NET", "dotnet");
    recipe.note(named);
    recipe.bootstrap.push(format!("dotnet restore{target}"));
    recipe.build.push(format!("dotnet build{target}"));
    Some(Detected::new(Language::DotNet, recipe).with_tests(tests, format!("dotnet test{target}")))
}
