//! What a shell line does, read as the hooks read it: through its make targets and scripts.

use std::path::{Path, PathBuf};

use sage_policy::Language;
use sage_policy::text::one_line;
use sage_tools::{Action, CommandKind, Context, Line, Place, Step};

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

/// Commands that change a database or a service, whichever the environment names.
#[rustfmt::skip]
const SERVICE_CHANGES: &[(&[&str], &[&str])] = &[
    (&["prisma", "drizzle-kit", "supabase", "docker", "podman"], &["push", "execute", "reset"]),
    (&["alembic", "flask"], &["upgrade", "downgrade"]),
    (&["dbmate", "goose", "node-pg-migrate", "sqlx", "diesel"], &["up", "down", "run", "reset"]),
    (&["typeorm", "mikro-orm"], &["migration:run", "migration:up", "schema:sync", "schema:drop"]),
    (&["rails", "rake", "mix"], &["db:reset", "db:drop", "db:setup", "db:prepare", "db:schema:load", "ecto.reset", "ecto.drop"]),
    (&["atlas", "liquibase", "terraform", "tofu", "kubectl", "helm"], &["apply", "update", "upgrade", "destroy", "delete"]),
    (&["npm", "pnpm", "yarn", "cargo", "poetry", "changeset", "lerna"], &["publish"]),
    (&["aws", "gsutil", "sentry-cli", "twine"], &["sync", "rsync", "cp", "upload"]),
    (&["psql", "mysql", "mongosh", "dropdb", "gh-pages", "semantic-release", "scp", "ssh"], &[]),
];
/// The same for any program: a word of its name, of its subcommand or of the file that it runs.
const SERVICE_VERBS: &[&str] = &["migrate", "seed", "deploy"];
/// With these a command only looks, or writes files.
#[rustfmt::skip]
const ONLY_LOOKS: &[&str] = &["status", "diff", "generate", "validate", "--check", "--dry-run", "--help"];
#[rustfmt::skip]
const INTERPRETERS: &[&str] = &["bash", "bun", "deno", "node", "php", "python", "python3", "ruby", "sh", "ts-node", "tsx", "vite-node"];
/// Their operand is a name of the project's choosing, and the steps behind it are judged instead.
const TASK_RUNNERS: &[&str] = &["just", "make", "npm", "nx", "pnpm", "turbo", "yarn"];

/// A warning if a declared test command is known to run none, as a linter or a type checker is.
pub fn runs_no_tests(command: &str, root: &Path) -> Option<String> {
    use Action::{Format, NoTest, Quiet};
    let steps = TaskScript::read(command, root, root).line.steps;
    let is_other = |it: &Step| matches!(it.kind, CommandKind::Tool(Quiet | Format | NoTest(_)));
    (!steps.is_empty() && steps.iter().all(is_other)).then(|| {
        format!(
            "`{}` runs no tests, yet `test_commands` lets it count as a test run; \
             a linter or a type checker belongs under `checks`",
            one_line(command)
        )
    })
}

pub struct TaskScript {
    pub line: Line,
    /// Each step of the line and of all that it calls, inner ones first.
    pub all_steps: Vec<Step>,
    /// The first of them that reformats sources, as typed.
    rewriter: Option<String>,
}

impl TaskScript {
    /// Reads a line that runs in `dir`, which lies in the work tree at `root`.
    pub fn read(text: &str, dir: &Path, root: &Path) -> Self {
        let context = Context::new(&Disk, root);
        let (line, all_steps) = sage_tools::steps_behind(text, dir, &context);
        let rewriter = all_steps.iter().find(|it| it.rewrites_sources(&context));
        Self {
            line,
            rewriter: rewriter.map(|it| it.typed.clone()),
            all_steps,
        }
    }

    pub fn runs_tests(&self) -> bool {
        self.line.steps.iter().any(Step::is_test)
    }

    pub fn runs_tests_safely(&self) -> bool {
        self.runs_tests() && self.harm().is_none()
    }

    /// Whether it runs a runner that reports in one of these formats.
    pub fn uses(&self, formats: &[&str]) -> bool {
        let mut tests = self.line.steps.iter().filter_map(Step::test);
        tests.any(|test| test.formats.iter().any(|it| formats.contains(&it.name)))
    }

    /// The places whose tests of this language it runs.
    pub fn places(&self, language: Language) -> impl Iterator<Item = &Place> {
        let tests = self.line.steps.iter().filter_map(Step::test);
        let places = tests.flat_map(|test| &test.places);
        places.filter(move |it| it.language == Some(language))
    }

    /// Whether it tests the project in `dir`. `projects` are those of its language that may be nearer.
    pub fn tests(&self, dir: &Path, language: Language, projects: &[PathBuf]) -> bool {
        self.places(language).any(|Place { path, .. }| {
            let is_nearer = |other: &PathBuf| !dir.starts_with(other) && path.starts_with(other);
            path.starts_with(dir) && !projects.iter().any(is_nearer)
        })
    }

    /// The first command that would reformat sources, or has a side effect.
    pub fn harm(&self) -> Option<&str> {
        self.rewriter.as_deref().or_else(|| self.side_effect())
    }

    /// The first command that would install globally, migrate a database or the like.
    pub fn side_effect(&self) -> Option<&str> {
        // `uv pip install` fills the project's own environment.
        let is_local = |step: &Step| step.typed.starts_with("uv ");
        let found = self.first(|step| has_row(SIDE_EFFECTS, step) && !is_local(step));
        found.or_else(|| self.changes_a_service())
    }

    /// The first command that would change a database or a service which is not just for tests.
    pub fn changes_a_service(&self) -> Option<&str> {
        self.first(|step| {
            let mut settings = step.call.env.iter().map(|(_, value)| value.text.as_str());
            let is_for_tests = has_word(&step.typed, &["test", "testing"])
                || settings.any(|value| has_word(value, &["test", "testing"]));
            !is_for_tests
                && !step.call.arg_texts().any(|arg| ONLY_LOOKS.contains(&arg))
                && (has_row(SERVICE_CHANGES, step) || has_service_verb(step))
        })
    }

    fn first(&self, matches: impl Fn(&Step) -> bool) -> Option<&str> {
        let mut programs = self.all_steps.iter().filter(|it| !it.call.words.is_empty());
        Some(&programs.find(|step| matches(step))?.typed)
    }
}

fn has_row(table: &[(&[&str], &[&str])], step: &Step) -> bool {
    let words = || step.typed.split(' ').filter_map(|it| it.rsplit('/').next());
    let is_message = matches!(step.call.program(), "echo" | "printf");
    !is_message
        && table.iter().any(|(programs, then)| {
            let mut rest = words().skip_while(|word| !programs.contains(word));
            rest.next().is_some() && (then.is_empty() || rest.any(|word| then.contains(&word)))
        })
}

/// Whether no table knows the step's program.
pub fn is_unknown(step: &Step) -> bool {
    matches!(step.kind, CommandKind::Tool(Action::Unknown { .. }))
}

fn has_service_verb(step: &Step) -> bool {
    let program = step.call.program();
    let is_interpreter = INTERPRETERS.contains(&program);
    let operands = step.call.arg_texts().filter(|arg| !arg.starts_with('-'));
    // To a bundler, `src/migrate.ts` is only a file.
    let is_run = |it: &&str| is_interpreter || !it.contains(['/', '.']) || it.starts_with("ecto.");
    let run = operands.take(3).filter(is_run);
    let mut names = run.filter_map(|it| it.rsplit('/').next()).chain([program]);
    (is_unknown(step) || is_interpreter)
        && !TASK_RUNNERS.contains(&program)
        && names.any(|name| has_word(name, SERVICE_VERBS))
}

fn has_word(text: &str, wanted: &[&str]) -> bool {
    let mut words = text.split(|c: char| !c.is_alphanumeric());
    words.any(|word| wanted.contains(&word))
}
