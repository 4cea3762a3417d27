//! What a shell line does, read as the hooks read it: through its make targets and scripts.

use std::path::Path;

use sage_policy::Language;
use sage_tools::{Context, Line, Place, Step};

use crate::Disk;

/// Commands that change the machine or the repo: programs, and words of which one must follow.
#[rustfmt::skip]
const SIDE_EFFECTS: &[(&[&str], &[&str])] = &[
    (&["pre-commit"], &["run", "install"]),
    (&["pip", "pip3", "gem", "go", "cargo", "apt", "apt-get", "brew"], &["install"]),
    (&["npm", "pnpm", "yarn"], &["-g", "--global", "global"]),
    (&["go"], &["get", "tidy"]),
    (&["docker", "docker-compose", "podman"], &["up", "down", "rm", "stop", "prune"]),
    (&["compose", "docker-compose"], &["run"]),
    (&["git"], &["clean", "reset", "stash", "push"]),
    (&["lint"], &["--fix"]),
    (&["sudo"], &[]),
];

pub struct Script {
    pub line: Line,
    /// Each step of the line and of all that it calls, inner ones first.
    pub all_steps: Vec<Step>,
    rewriter: Option<usize>,
}

impl Script {
    /// Reads a line that runs in `dir`, which lies in the work tree at `root`.
    pub fn read(text: &str, dir: &Path, root: &Path) -> Self {
        let context = Context::new(&Disk, root);
        let (line, all_steps) = sage_tools::steps_behind(text, dir, &context);
        let rewriter = all_steps
            .iter()
            .position(|it| it.rewrites_sources(&context));
        Self {
            line,
            all_steps,
            rewriter,
        }
    }

    pub fn runs_tests(&self) -> bool {
        self.line.steps.iter().any(Step::is_test)
    }

    /// Whether it runs a runner that reports in one of these formats.
    pub fn uses(&self, formats: &[&str]) -> bool {
        let tests = self.line.steps.iter().filter_map(Step::test);
        tests
            .flat_map(|test| &test.formats)
            .any(|it| formats.contains(&it.name))
    }

    /// The places whose tests of this language it runs.
    pub fn places(&self, language: Language) -> impl Iterator<Item = &Place> {
        let tests = self.line.steps.iter().filter_map(Step::test);
        tests
            .flat_map(|test| &test.places)
            .filter(move |it| it.language == Some(language))
    }

    /// Whether it tests the project in `dir`. `projects` are those of its language that may be nearer.
    pub fn tests(&self, dir: &Path, language: Language, projects: &[impl AsRef<Path>]) -> bool {
        let nested = projects
            .iter()
            .map(AsRef::as_ref)
            .filter(|it| !dir.starts_with(it));
        self.places(language).any(|place| {
            place.path.starts_with(dir) && !nested.clone().any(|it| place.path.starts_with(it))
        })
    }

    /// The first command that would reformat sources, install globally or the like.
    pub fn harm(&self) -> Option<&str> {
        let has_side_effects = |step: &&Step| {
            let words: Vec<_> = step
                .typed
                .split(' ')
                .filter_map(|it| it.rsplit('/').next())
                .collect();
            SIDE_EFFECTS.iter().any(|(programs, then)| {
                let mut rest = words.iter().skip_while(|word| !programs.contains(word));
                // `uv pip install` fills the project's own environment.
                rest.next().is_some()
                    && (then.is_empty() || rest.any(|word| then.contains(word)))
                    && words[0] != "uv"
            })
        };
        let rewriter = self.rewriter.map(|at| &self.all_steps[at]);
        Some(
            &rewriter
                .or_else(|| self.all_steps.iter().find(has_side_effects))?
                .typed,
        )
    }
}
