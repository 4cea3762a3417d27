//! What a shell line does, read as the hooks read it: through its make targets and scripts.

use std::path::Path;

use sage_policy::Language;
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

pub struct TaskScript {
    pub line: Line,
    /// Each step of the line and of all that it calls, inner ones first.
    pub all_steps: Vec<Step>,
    rewriter: Option<usize>,
}

impl TaskScript {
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

    /// The first command that would reformat sources, or has a side effect.
    pub fn harm(&self) -> Option<&str> {
        let rewriter = self.rewriter.map(|at| self.all_steps[at].typed.as_str());
        rewriter.or_else(|| self.side_effect())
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
            let args = || step.call.args().iter().map(|arg| arg.text.as_str());
            let mut settings = step.call.env.iter().map(|(_, value)| value.text.as_str());
            let is_for_tests = has_word(&step.typed, &["test", "testing"])
                || settings.any(|value| has_word(value, &["test", "testing"]));
            !is_for_tests
                && !args().any(|arg| ONLY_LOOKS.contains(&arg))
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

fn has_service_verb(step: &Step) -> bool {
    let program = step.call.program();
    let is_unknown = matches!(step.kind, CommandKind::Tool(Action::Unknown { .. }));
    let args = step.call.args().iter().map(|arg| arg.text.as_str());
    let operands = args.filter(|arg| !arg.starts_with('-')).take(3);
    // To a bundler, `src/migrate.ts` is only a file.
    let is_run = |arg: &&str| {
        INTERPRETERS.contains(&program) || !arg.contains(['/', '.']) || arg.starts_with("ecto.")
    };
    let names = operands
        .filter(is_run)
        .filter_map(|arg| arg.rsplit('/').next());
    (is_unknown || INTERPRETERS.contains(&program))
        && !TASK_RUNNERS.contains(&program)
        && names
            .chain([program])
            .any(|name| has_word(name, SERVICE_VERBS))
}

fn has_word(text: &str, wanted: &[&str]) -> bool {
    let mut words = text.split(|c: char| !c.is_alphanumeric());
    words.any(|word| wanted.contains(&word))
}
