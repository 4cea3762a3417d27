//! Finds the files that words name, and the projects that they lie in.

use std::path::{Component, Path, PathBuf};

use sage_policy::{Language, RepoPath};
use serde_json::Value;

use super::names::{is_test_dir, listed, mentions_tests, wildcard};
use crate::text::fill;
use crate::{Context, Invocation, Place, Word, WordKind};

/// How many directories one `**` may visit.
const WALK_LIMIT: usize = 500;

/// The files that mark the top of a project in each language.
#[rustfmt::skip]
const MARKERS: &[(Language, &str)] = &[
    (Language::C, "CMakeLists.txt meson.build"),
    (Language::Dart, "pubspec.yaml"),
    (Language::Elixir, "mix.exs"),
    (Language::Go, "go.mod"),
    (Language::JavaScript, "package.json deno.json deno.jsonc"),
    (Language::Jvm, "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts build.sbt"),
    (Language::Php, "composer.json phpunit.xml phpunit.xml.dist"),
    (Language::Python, "pyproject.toml pytest.ini setup.py setup.cfg tox.ini manage.py"),
    (Language::Ruby, "Gemfile Rakefile .rspec"),
    (Language::Rust, "Cargo.toml"),
    (Language::Swift, "Package.swift"),
    (Language::Zig, "build.zig"),
];

pub fn markers(language: Option<Language>) -> &'static str {
    let row = MARKERS.iter().find(|row| Some(row.0) == language);
    row.map_or("", |row| row.1)
}

/// The first of the space-separated `names` that is a file in `dir`.
pub fn file_in(dir: &Path, names: &str, context: &Context) -> Option<PathBuf> {
    let mut paths = names.split_ascii_whitespace().map(|name| dir.join(name));
    paths.find(|path| context.files.is_file(path))
}

/// `dir` and the directories above it, up to the root of the work tree.
pub fn upwards<'a>(dir: &'a Path, context: &Context<'a>) -> impl Iterator<Item = &'a Path> {
    let root = context.root.filter(|root| dir.starts_with(root));
    dir.ancestors()
        .take_while(move |dir| root.is_none_or(|root| dir.starts_with(root)))
}

/// The nearest directory at or above `dir` that holds one of `names`.
pub fn nearest(dir: &Path, names: &str, context: &Context) -> Option<PathBuf> {
    let found = upwards(dir, context).find(|dir| file_in(dir, names, context).is_some());
    found.map(Path::to_owned)
}

pub fn join(dir: &Path, relative: &str) -> PathBuf {
    RepoPath::normalize(&dir.join(relative))
}

pub fn file_name(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}

/// The language of a source file with this name.
pub fn language_of_file(name: &str) -> Option<Language> {
    Language::of_source(&RepoPath::new(name))
}

pub fn place(path: impl Into<PathBuf>, language: Option<Language>, descends: bool) -> Place {
    Place {
        path: path.into(),
        language,
        descends,
    }
}

/// Whether `path` is a whole project, or the one directory that holds a project's tests.
pub fn is_whole_suite(path: &Path, language: Option<Language>, context: &Context) -> bool {
    let files = context.files;
    let holds_tests = |dir: &Path| files.list(dir).iter().any(|name| is_test_dir(name));
    let top = nearest(path, markers(language), context);
    if top.as_deref().or(context.root) == Some(path) {
        return true;
    }
    if !files.is_dir(path) {
        return false;
    }
    let parent = path.parent().unwrap_or(path);
    match top {
        None => is_test_dir(file_name(path)) || holds_tests(path),
        Some(_) if !is_test_dir(file_name(path)) => false,
        Some(top) if top == parent => !has_tests_beside(path, language, context),
        // `package/tests`, provided that no other package beside it has tests of its own.
        Some(top) => {
            let shelf = parent.parent().unwrap_or(parent);
            let mut others = subdirs(shelf, context).filter(|dir| dir != parent);
            !holds_tests(&top) && !others.any(|dir| holds_tests(&dir))
        }
    }
}

/// Whether there is a test file next to `dir`, or another test directory with sources in it.
fn has_tests_beside(dir: &Path, language: Option<Language>, context: &Context) -> bool {
    let (files, top) = (context.files, dir.parent().unwrap_or(dir));
    let is_source = |name: &String| language.is_some() && language_of_file(name) == language;
    let mut others = files
        .list(top)
        .into_iter()
        .filter(|name| name != file_name(dir));
    others.any(|name| match is_test_dir(&name) {
        true => files.list(&top.join(name)).iter().any(is_source),
        false => listed("test_* *_test.* *.test.*", &name) && is_source(&name),
    })
}

/// The directories in `dir` that may hold a project's own files.
pub fn subdirs(dir: &Path, context: &Context) -> impl Iterator<Item = PathBuf> {
    let names = context.files.list(dir).into_iter();
    let own = names.filter(|name| {
        !name.starts_with('.')
            && !["node_modules", "target", "vendor", "venv"].contains(&name.as_str())
    });
    own.map(|name| dir.join(name))
        .filter(|path| context.files.is_dir(path))
}

/// `dir` and the directories beneath it, nearest first, up to a limit.
pub fn walk(dir: &Path, context: &Context) -> Vec<PathBuf> {
    let mut dirs = vec![dir.to_owned()];
    let mut next = 0;
    while let Some(dir) = dirs.get(next).filter(|_| dirs.len() < WALK_LIMIT).cloned() {
        dirs.extend(subdirs(&dir, context));
        next += 1;
    }
    dirs
}

/// The paths that match an absolute `pattern`. A `[...]` class is taken for any one character.
pub fn glob(pattern: &Path, context: &Context) -> Vec<PathBuf> {
    let mut found = vec![PathBuf::new()];
    for part in pattern.components() {
        let text = part.as_os_str().to_string_lossy();
        if !matches!(part, Component::Normal(_)) || !text.contains(['*', '?', '[']) {
            found.iter_mut().for_each(|path| path.push(part));
        } else if text == "**" {
            found = found.iter().flat_map(|dir| walk(dir, context)).collect();
            found.truncate(WALK_LIMIT);
        } else {
            let pattern = fill(&text, "[", "]", |_| "?".into());
            let matching = |dir: &PathBuf| {
                let mut names = context.files.list(dir);
                names.retain(|name| {
                    wildcard(&pattern, name) && (pattern.starts_with('.') || !name.starts_with('.'))
                });
                names.sort();
                names.iter().map(|name| dir.join(name)).collect::<Vec<_>>()
            };
            found = found.iter().flat_map(matching).collect();
        }
    }
    found.retain(|path| exists(path, context));
    found
}

pub fn exists(path: &Path, context: &Context) -> bool {
    context.files.is_file(path) || context.files.is_dir(path)
}

/// The paths that `word` names, or `None` if they are known only when the line runs.
pub fn expand(call: &Invocation, word: &Word, context: &Context) -> Option<Vec<PathBuf>> {
    let path = call.path(word)?;
    Some(match word.kind {
        WordKind::Glob => glob(&path, context),
        _ => vec![path],
    })
}

/// A JSON, TOML or YAML file's content, told apart by its name. Anything unreadable is `Null`.
pub fn data(path: &Path, context: &Context) -> Value {
    let Some(text) = context.files.read(path) else {
        return Value::Null;
    };
    let value = match path.extension().and_then(|extension| extension.to_str()) {
        Some("json" | "jsonc") => {
            let parsed =
                jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default());
            parsed.ok().and_then(|it| it.value).map(Value::from)
        }
        Some("yaml" | "yml") => serde_saphyr::from_str(&text).ok(),
        _ => toml::from_str(&text).ok(),
    };
    value.unwrap_or_default()
}

/// A string, or the strings of an array.
pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        value => value.as_str().into_iter().collect(),
    }
}

/// The value of `key` in a section of an INI file, with its continuation lines.
pub fn ini_value(text: &str, section: &str, key: &str) -> Option<String> {
    let header = format!("[{section}]");
    let lines = text
        .lines()
        .skip_while(|line| line.trim_end() != header)
        .skip(1);
    let mut lines = lines.take_while(|line| !line.starts_with('['));
    let first = lines.find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix('='))?;
    let more = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '#']));
    let all = std::iter::once(first).chain(more).map(str::trim);
    let kept: Vec<_> = all
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect();
    Some(kept.join("\n"))
}

/// Whether `file` is the one test file of this language in its project.
pub fn is_only_test_file(file: &Path, language: Language, context: &Context) -> bool {
    let top = nearest(file, markers(Some(language)), context);
    let Some(top) = top.as_deref().or(context.root) else {
        return false;
    };
    let dirs = walk(top, context);
    let has_other = |dir: &PathBuf| {
        context.files.list(dir).iter().any(|name| {
            let is_test = mentions_tests(name)
                || is_test_dir(file_name(dir)) && !listed("__init__.py conftest.py", name);
            is_test && language_of_file(name) == Some(language) && dir.join(name) != file
        })
    };
    dirs.len() < WALK_LIMIT && !dirs.iter().any(has_other)
}
