//! The scripts of `package.json`, as npm, pnpm, yarn and bun run them.

use std::path::{Path, PathBuf};

use regex_lite::Regex;
use sage_policy::{Language, Scope};

use super::{Script, all_of, line_of, missing, with_arguments};
use crate::args::{Args, Syntax, whole};
use crate::names::{listed, tool, wildcard};
use crate::paths::{nearest, place};
use crate::workspaces::{self, Package};
use crate::{Action, Context, Invocation, Place, TestCall, Word, wrappers};

pub const JAVASCRIPT: Option<Language> = Some(Language::JavaScript);
pub const MANIFEST: &str = "package.json";

const NPM: Syntax = whole("--prefix -C -w --workspace --loglevel --script-shell");
const OTHERS: Syntax = whole(
    "-C --dir --cwd -F --filter --workspace-concurrency --reporter --include --exclude --from -j --jobs --run",
);
/// Commands of the package managers themselves, which no script of the same name replaces.
const BUILT_IN: &str = "add remove install update upgrade publish pack link unlink init create dlx patch version \
    import prune rebuild deploy set config";

/// A request to run one script, or one program, in some packages.
pub struct Request<'a> {
    call: &'a Invocation,
    name: &'a str,
    arguments: &'a [Word],
    /// Whether `pre` and `post` scripts run too.
    hooks: bool,
}

pub fn classify(call: &Invocation, context: &Context) -> Option<Action> {
    let manager = tool(call);
    let mut args = match manager {
        "npm" => Args::parse(call.args(), NPM),
        "npx" => Args::leading(call.args(), NPM),
        "pnpm" | "yarn" | "bun" | "node" => Args::leading(call.args(), OTHERS),
        _ => return None,
    };
    if manager == "bun" && args.has("-e --eval -p --print") {
        return None;
    }
    let mut chosen: Vec<String> = Vec::new();
    let mut everywhere = false;
    // Whether the name must be a script, and whether it must be a program.
    let (mut script_only, mut program_only) = (false, manager == "npx");
    match manager {
        "node" => args.rest.insert(0, args.value("--run")?.clone()),
        "npm" => {
            args.rest = args.all_operands();
            match args.rest.first()?.text.as_str() {
                "test" | "t" | "tst" | "it" | "cit" | "install-test" => {
                    args.rest[0] = Word::literal("test")
                }
                "start" => {}
                "run" | "run-script" | "rum" | "urn" => drop(args.rest.remove(0)),
                "exec" | "x" => program_only = !args.rest.remove(0).text.is_empty(),
                _ => return None,
            }
        }
        "npx" => {}
        _ => loop {
            match args.rest.first()?.text.as_str() {
                "workspace" => {
                    args.step(OTHERS);
                    chosen.push(args.step(OTHERS)?.text);
                    continue;
                }
                "workspaces" | "foreach" | "recursive" => everywhere = true,
                "run" | "run-script" if !script_only => script_only = true,
                "exec" if !script_only => program_only = true,
                "t" | "tst" if manager == "pnpm" && !script_only => {
                    args.rest[0] = Word::literal("test");
                    break;
                }
                name if !script_only && !program_only && listed(BUILT_IN, name) => return None,
                _ => break,
            }
            args.step(OTHERS);
        },
    }
    let Some((name, arguments)) = args.rest.split_first().filter(|_| !args.has("--help -h")) else {
        return Some(Action::Quiet);
    };
    let call = &call.moved(args.values("--prefix -C --dir --cwd"));
    let arguments = match arguments {
        [first, rest @ ..] if first.text == "--" => rest,
        all => all,
    };
    let mut request = Request::new(call, &name.text, arguments);
    request.hooks = !args.has("--ignore-scripts") && manager != "node";
    let Some(dir) = &call.dir else {
        return Some(Script::new(&name.text, call, None, JAVASCRIPT).by_name());
    };
    let wanting = "-F --filter --workspace -w --include --from";
    chosen.extend(selectors(&args, wanting, "--exclude"));
    everywhere |= args.has("-r --recursive --workspaces -ws --ws");
    let run = |package: &Package| match program_only {
        true => Some(request.program(&package.dir, context)),
        false => request.script(package, context),
    };
    if everywhere || !chosen.is_empty() {
        let mut packages = select(dir, &chosen, context);
        if args.has("--include-workspace-root") {
            packages.push(Package::read(dir, MANIFEST, context));
        }
        let mut actions: Vec<_> = packages.iter().filter_map(run).collect();
        if actions.is_empty() && manager == "yarn" && !everywhere {
            actions.extend(packages.iter().map(|it| request.program(&it.dir, context)));
        }
        return Some(request.in_packages(actions));
    }
    let at_root = (manager == "pnpm" && args.has("-w --workspace-root"))
        .then(|| workspaces::javascript(dir, context));
    let top = at_root
        .flatten()
        .map(|(root, _)| root)
        .or_else(|| nearest(dir, MANIFEST, context));
    let package = Package::read(top.as_ref().unwrap_or(dir), MANIFEST, context);
    let mut action = run(&package);
    // Only for the line's own commands, since a script around this one may print more.
    if let (Some(Action::Test(test)), 0, false) = (&mut action, context.depth, program_only) {
        test.last_script = request.last_script(&package);
    }
    Some(action.unwrap_or_else(|| {
        // Only npm and node insist on a script; the others go on to look for a program.
        let tries_program = !listed("npm node", manager) && name.text != "test";
        if manager == "bun" && name.text.contains('.') {
            request.file(context)
        } else if tries_program && !name.text.contains(':') {
            request.program(dir, context)
        } else if wrappers::in_container(call) || top.is_some() && package.manifest.is_null() {
            Script::new(&name.text, call, Some(dir), JAVASCRIPT)
                .given(arguments)
                .by_name()
        } else {
            missing("no package.json here has a script", &name.text, call)
        }
    }))
}

/// The workspace's root, if `test` runs all that the root's own `test` script would.
pub fn workspace_root(call: &Invocation, test: &TestCall, context: &Context) -> Option<Place> {
    if test.scope != Scope::Full || test.places.iter().all(|it| it.language != JAVASCRIPT) {
        return None;
    }
    let dir = nearest(call.dir.as_ref()?, MANIFEST, context)?;
    if test.places.iter().any(|it| it.path == dir) {
        return None;
    }
    let root = Package::read(&dir, MANIFEST, context);
    let text = root.manifest["scripts"]["test"].as_str()?;
    // Under no name, the script covers only what its steps do.
    let action = run_unnamed(text, call, &dir, context);
    matches!(action, Action::Test(whole) if whole.places.iter().all(|it| test.places.contains(it)))
        .then(|| place(&dir, JAVASCRIPT, false))
}

/// What a command does in a package, where no script's name speaks for it.
fn run_unnamed(text: &str, call: &Invocation, dir: &Path, context: &Context) -> Action {
    Script::new("", call, Some(dir), JAVASCRIPT).run(&[text.into()], context)
}

/// The values of the options that pick packages, and with a `!` of those that leave some out.
pub fn selectors(args: &Args, wanting: &str, excluding: &str) -> Vec<String> {
    let excluded = args.texts(excluding).map(|it| format!("!{it}"));
    args.texts(wanting).chain(excluded).collect()
}

/// The workspace's packages that `selectors` pick; all of them if there is none but exclusions.
pub fn select(dir: &Path, selectors: &[String], context: &Context) -> Vec<Package> {
    let (_, mut packages) = workspaces::javascript(dir, context).unwrap_or_default();
    let (excluded, wanted): (Vec<_>, Vec<_>) = selectors.iter().partition(|it| it.starts_with('!'));
    packages.retain(|package| {
        (wanted.is_empty() || wanted.iter().any(|it| package.is_selected(it, dir)))
            && !excluded.iter().any(|it| package.is_selected(&it[1..], dir))
    });
    packages
}

impl<'a> Request<'a> {
    pub fn new(call: &'a Invocation, name: &'a str, arguments: &'a [Word]) -> Self {
        Self {
            call,
            name,
            arguments,
            hooks: true,
        }
    }
    /// What the package's script does, if it has one by that name.
    pub fn script(&self, package: &Package, context: &Context) -> Option<Action> {
        let scripts = &package.manifest["scripts"];
        // pnpm takes `/regex/` for all the scripts that match.
        if let Some(source) = self
            .name
            .strip_prefix('/')
            .and_then(|it| it.strip_suffix('/'))
        {
            let regex = Regex::new(source).ok()?;
            let matches = |name: &str| !name.starts_with('/') && regex.is_match(name);
            let actions = self.scripts_where(package, context, matches);
            return (!actions.is_empty()).then(|| all_of(None, actions));
        }
        let main = with_arguments(scripts[self.name].as_str()?, self.arguments);
        let script = Script::new(self.name, self.call, Some(&package.dir), JAVASCRIPT);
        // Hooks are judged apart, so that a `pretest` that builds does not make tests of an `echo`.
        let hook = |when| {
            let text = scripts[format!("{when}{}", self.name)].as_str();
            Some(run_unnamed(
                text.filter(|_| self.hooks)?,
                self.call,
                &package.dir,
                context,
            ))
        };
        let action = script.given(self.arguments).run(&[main], context);
        let actions = [hook("pre"), Some(action), hook("post")];
        Some(all_of(Some(self.name), actions.into_iter().flatten()))
    }

    /// The package's script with its directory, if it runs as written and nothing runs after it.
    fn last_script(&self, package: &Package) -> Option<(PathBuf, String)> {
        let scripts = &package.manifest["scripts"];
        let is_all = self.arguments.is_empty() && scripts[format!("post{}", self.name)].is_null();
        let text = scripts[self.name].as_str().filter(|_| is_all)?;
        Some((package.dir.clone(), text.into()))
    }

    /// The scripts of `package` whose names match, where `*` stands for one part of `test:unit`.
    pub fn matching(&self, package: &Package, context: &Context) -> Vec<Action> {
        let parts = |name: &str| name.matches(':').count();
        self.scripts_where(package, context, |name| {
            wildcard(self.name, name)
                && (self.name.contains("**") || parts(name) == parts(self.name))
        })
    }

    fn scripts_where(
        &self,
        package: &Package,
        context: &Context,
        matches: impl Fn(&str) -> bool,
    ) -> Vec<Action> {
        let scripts = package.manifest["scripts"].as_object();
        let names = scripts.into_iter().flat_map(|it| it.keys());
        names
            .filter(|name| matches(name))
            .filter_map(|name| Request { name, ..*self }.script(package, context))
            .collect()
    }

    fn program(&self, dir: &Path, context: &Context) -> Action {
        let words = [&[Word::literal(self.name)], self.arguments].concat();
        run_unnamed(&line_of(&words), self.call, dir, context)
    }

    /// `bun file.ts`, which is read as `node file.ts` is.
    fn file(&self, context: &Context) -> Action {
        let words = [&["node", self.name].map(Word::literal), self.arguments].concat();
        crate::classify(&self.call.with_words(words), context)
    }

    /// What one command does that ran the script in each of several packages.
    pub fn in_packages(&self, actions: Vec<Action>) -> Action {
        match actions.is_empty() {
            true => missing("no selected package has a script", self.name, self.call),
            false => all_of(Some(self.name), actions),
        }
    }
}
