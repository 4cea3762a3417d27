//! Go modules.

use sage_policy::Language;
use sage_policy::text::{contains_any, shell_word};

use super::Detected;
use super::dir::Dir;
use crate::Recipe;
use crate::port::port_in;

/// Without it, `go build` leaves a lone program in the tree.
const NOWHERE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

/// What a program that serves HTTP calls.
const SERVER_SIGNS: &[&str] = &[
    "ListenAndServe(",
    "http.Serve(",
    ".Run(\":",
    ".Start(\":",
    ".Listen(\":",
    "gin.Default(",
];
/// A program with one of these is a tool that can serve, not a server to start without arguments.
const TOOL_SIGNS: &[&str] = &["os.Args", "flag.Arg", "cobra.", "cli.App", "net/http/pprof"];

pub fn detect(dir: &Dir) -> Option<Detected> {
    dir.has("go.mod").then_some(())?;
    let mut recipe = Recipe::new(&dir.path, "Go", "go");
    recipe.note("go.mod");
    if dir.has("go.sum") && !dir.has_dir("vendor") {
        recipe.bootstrap.push("go mod download".to_owned());
    }
    if dir.find_file(&["go.mod"], |_, it| is_built(it)).is_some() {
        recipe.build.push(format!("go build -o {NOWHERE} ./..."));
    }
    let tests = dir.find_file(&["go.mod"], |_, name| name.ends_with("_test.go"));
    Some(Detected::new(Language::Go, recipe).with_tests(tests, "go test ./..."))
}

fn is_built(file: &str) -> bool {
    file.ends_with(".go") && !file.ends_with("_test.go")
}

pub fn find_app(dir: &Dir, recipe: &mut Recipe) {
    let commands = dir.child("cmd");
    let programs = commands.dirs.iter().map(|name| commands.child(name));
    for package in [dir.clone(), commands.clone()].into_iter().chain(programs) {
        let files = package.files.iter().filter(|name| is_built(name));
        let source: String = files.map(|name| package.read(name)).collect();
        // A library's documentation may show a whole program.
        let clause = source.lines().find(|line| line.starts_with("package "));
        let is_program = clause.and_then(|line| line.split_whitespace().nth(1)) == Some("main");
        if is_program && contains_any(&source, SERVER_SIGNS) && !contains_any(&source, TOOL_SIGNS) {
            let way = match dir.way_to(&package.path).as_str() {
                "" => ".".to_owned(),
                way => shell_word(&format!("./{way}")),
            };
            recipe.serve(format!("go run {way}"), port_in(&source).unwrap_or(8080));
            recipe.note(format!("the program in {way} serves HTTP"));
            return;
        }
    }
}
