//! The command reader. An input is a command line, then a NUL and the text of the project's files.

#![no_main]

use std::path::Path;

use sage_tools::{Context, Files, read_line};

/// A project in which every file exists and has the same text.
struct Project<'a>(Option<&'a str>);

impl Files for Project<'_> {
    fn read(&self, _: &Path) -> Option<String> {
        self.0.map(str::to_owned)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.0.is_some() && !self.is_dir(path)
    }

    fn is_dir(&self, path: &Path) -> bool {
        let is_dir = |dir: &&str| path.ends_with(dir);
        ["repo", "src", "tests", "packages", "web"]
            .iter()
            .any(is_dir)
    }

    fn list(&self, dir: &Path) -> Vec<String> {
        let names = dir.ends_with("packages").then(|| "web".to_owned());
        names.into_iter().collect()
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = String::from_utf8_lossy(bytes);
    let mut parts = input.splitn(2, '\0');
    let (text, files) = (parts.next().unwrap_or_default(), parts.next());
    let context = Context {
        agent_has_zsh: false,
        files: &Project(files),
        test_commands: &["./check --all".to_owned()],
        formatters: &["tidy".to_owned()],
        root: Some(Path::new("/repo")),
        home: Some(Path::new("/home")),
        depth: 0,
        all_steps: None,
    };
    let alias = |_: Option<&Path>, _: &str| files.map(str::to_owned);
    let Ok(line) = read_line(text, Path::new("/repo"), &context, &alias) else {
        return;
    };
    for (index, step) in line.steps.iter().enumerate() {
        // The engine uses these as indices into the steps ahead.
        assert!(step.after.iter().all(|&earlier| earlier < index));
        step.prints();
    }
});
