//! Go modules.

use sage_policy::Language;
use sage_policy::text::shell_word;

use super::Found;
use super::dir::Dir;
use crate::Recipe;

/// Without it, `go build` leaves a lone program in the tree.
const NOWHERE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

/// A program with one of these is a tool that can serve, not a server to start without arguments.
const TOOL_SIGNS: &[&str] = &["os.Args", "flag.Arg", "cobra.", "cli.App", "net/http/pprof"];

pub fn detect(dir: &Dir) -> Option<Found> {
    dir.has("go.mod").then_some(())?;
    let mut recipe = Recipe::new(&dir.path, "Go", "go");
    recipe.note("go.mod");
    if dir.has("go.sum") && !dir.has_dir("vendor") {
        recipe.bootstrap.push("go mod download".to_owned());
    }
    let is_built = |_: &Dir, name: &str| name.ends_with(".go") && !name.ends_with("_test.go");
    if dir.find_file(&["go.mod"], is_built).is_some() {
        recipe.build.push(format!("go build -o {NOWHERE} ./..."));
    }
    if let Some(file) = dir.find_file(&["go.mod"], |_, name| name.ends_with("_test.go")) {
        recipe.test.push("go test ./...".to_owned());
        recipe.note(format!("tests in {file}"));
    }
    Some(Found::new(Language::Go, recipe))
}

pub fn find_app(dir: &Dir, recipe: &mut Recipe) {
    let commands = dir.child("cmd");
    let programs = commands.dirs.iter().map(|name| commands.child(name));
    for package in [dir.clone(), commands.clone()].into_iter().chain(programs) {
        let files = package
            .files_ending(".go")
            .filter(|name| !name.ends_with("_test.go"));
        let source: String = files.map(|name| package.read(name)).collect();
        let has = |sign: &&str| source.contains(sign);
        // A library's documentation may show a whole program.
        let is_program = source.lines().find(|line| line.starts_with("package "));
        let is_program =
            is_program.is_some_and(|line| line.split_whitespace().nth(1) == Some("main"));
        let serves = [
            "ListenAndServe(",
            "http.Serve(",
            ".Run(\":",
            ".Start(\":",
            ".Listen(\":",
            "gin.Default(",
        ];
        if is_program && serves.iter().any(has) && !TOOL_SIGNS.iter().any(has) {
            let way = dir.way_to(&package.path);
            let way = if way.is_empty() {
                ".".to_owned()
            } else {
                shell_word(&format!("./{way}"))
            };
            recipe.serve(
                format!("go run {way}"),
                crate::port::port_in(&source).unwrap_or(8080),
            );
            recipe.note(format!("the program in {way} serves HTTP"));
            return;
        }
    }
}
