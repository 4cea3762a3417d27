//! What can be told from the words of a script or a source file, without running it.

use sage_policy::Language::{self, *};

/// Words that show a script to run a language's tests: a program, and a word that must follow it.
#[rustfmt::skip]
const RUNNERS: &[(Language, &[&str], &[&str])] = &[
    (C, &["ctest"], &[]),
    (C, &["meson"], &["test"]),
    (Dart, &["dart", "flutter"], &["test"]),
    (DotNet, &["dotnet"], &["test"]),
    (Elixir, &["mix"], &["test"]),
    (Go, &["go"], &["test"]),
    (Go, &["gotestsum", "ginkgo"], &[]),
    (JavaScript, &["jest", "vitest", "mocha", "ava"], &[]),
    (JavaScript, &["npm", "pnpm", "yarn", "bun", "deno", "turbo"], &["test"]),
    (JavaScript, &["node"], &["--test"]),
    (Jvm, &["mvn", "mvnw", "gradle", "gradlew", "sbt"], &["test", "check", "verify"]),
    (Php, &["phpunit", "pest"], &[]),
    (Php, &["composer", "artisan"], &["test"]),
    (Python, &["pytest", "py.test", "unittest", "tox", "nox"], &[]),
    (Python, &["manage.py", "manage", "django", "django-admin", "hatch"], &["test"]),
    (Ruby, &["rspec"], &[]),
    (Ruby, &["rake", "rails"], &["test", "spec"]),
    (Rust, &["cargo"], &["test", "nextest"]),
    (Shell, &["bats"], &[]),
    (Swift, &["swift"], &["test"]),
    (Zig, &["zig"], &["test"]),
];

/// Programs that change sources or the machine: their names, a word that must follow, and the
/// words that make them harmless.
#[rustfmt::skip]
const HARMS: &[(&[&str], &[&str], &[&str])] = &[
    (&["black", "isort", "rustfmt"], &[], &["--check", "--check-only", "--diff", "-c"]),
    (&["ruff", "cargo", "go", "deno", "dotnet", "mix", "zig"], &["format", "fmt", "fix", "tidy"],
        &["--check", "--diff", "-diff", "--verify-no-changes", "--check-formatted"]),
    (&["gofmt", "goimports", "gofumpt", "shfmt", "prettier"], &["-w", "--write"], &[]),
    (&["clang-format", "autopep8", "yapf", "autoflake"], &["-i", "--in-place"], &[]),
    (&["eslint", "ruff", "xo", "standard", "biome", "stylelint", "oxlint", "tslint", "clippy", "golangci-lint", "lint"],
        &["--fix", "--write", "--apply"], &[]),
    (&["rubocop"], &["-a", "-A", "--autocorrect"], &[]),
    (&["pre-commit"], &["run", "install"], &[]),
    (&["pip", "pip3", "gem", "go", "cargo", "apt", "apt-get", "brew"], &["install"], &["uv"]),
    (&["npm", "pnpm", "yarn"], &["-g", "--global", "global"], &[]),
    (&["go"], &["get"], &[]),
    (&["docker", "docker-compose", "podman"], &["up", "down", "rm", "stop", "prune"], &[]),
    (&["compose", "docker-compose"], &["run"], &[]),
    (&["git"], &["clean", "reset", "stash", "push"], &[]),
    (&["sudo"], &[], &[]),
];

/// The simple commands of a script, less comments and messages. Programs lose their directories.
pub fn commands(script: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines = script
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    let lines = lines.filter_map(|line| line.split(" # ").next());
    let commands = lines.flat_map(|line| line.split([';', '&', '|']));
    let commands = commands.map(|command| {
        let words = command.split(|c: char| c.is_whitespace() || "\"'`(){}@".contains(c));
        let names = words.filter_map(|word| word.rsplit('/').next());
        names.filter(|name| !name.is_empty()).collect::<Vec<_>>()
    });
    let idle = ["echo", "printf", "exit", "true", "false", ":"];
    commands.filter(move |words| words.first().is_some_and(|first| !idle.contains(first)))
}

pub fn has_word(script: &str, wanted: &[&str]) -> bool {
    commands(script)
        .flatten()
        .any(|word| wanted.contains(&word))
}

/// Whether a line does its work in another directory, which it names outright.
pub fn changes_dir(line: &str) -> bool {
    has_word(line, &["cd", "pushd", "-C", "--prefix"]) && !line.contains('$')
}

fn calls(words: &[&str], programs: &[&str], then: &[&str]) -> bool {
    let at = words.iter().position(|word| programs.contains(word));
    at.is_some_and(|at| then.is_empty() || words[at..].iter().any(|word| then.contains(word)))
}

/// The languages whose test runners a script calls.
pub fn languages_tested(script: &str) -> Vec<Language> {
    let mut languages = Vec::new();
    for words in commands(script).filter(|words| !words.contains(&"install")) {
        let rows = RUNNERS.iter().filter(|row| calls(&words, row.1, row.2));
        languages.extend(rows.map(|row| row.0));
    }
    languages.sort_unstable();
    languages.dedup();
    languages
}

/// The first command of a script that would reformat sources, install globally or the like.
pub fn harm(script: &str) -> Option<String> {
    let harmful = |words: &Vec<&str>| {
        HARMS.iter().any(|(programs, then, unless)| {
            calls(words, programs, then) && !words.iter().any(|word| unless.contains(word))
        })
    };
    commands(script).find(harmful).map(|words| words.join(" "))
}

/// The port that a command or a server's source names: the first fitting number that follows a
/// word such as `port` or `listen` on its line.
pub fn port_in(text: &str) -> Option<u16> {
    const CUES: &[&str] = &[
        "port",
        "listen",
        "addr",
        "bind",
        "127.0.0.1:",
        "localhost:",
        "0.0.0.0:",
        "\":",
        " -p ",
    ];
    text.lines().find_map(|line| {
        let line = line
            .trim_start()
            .to_ascii_lowercase()
            .replace("import", "")
            .replace("export", "");
        if line.starts_with("//") || line.starts_with('#') {
            return None;
        }
        let at = CUES.iter().filter_map(|cue| line.find(cue)).min()?;
        let words = line[at..].split(|c: char| !c.is_alphanumeric());
        words
            .filter_map(|word| word.parse().ok())
            .find(|port| *port > 1024)
    })
}
