//! Programs that run several package scripts: turbo, nx, lerna, npm-run-all and concurrently.

use std::path::Path;

use crate::output::LineKind::*;
use crate::output::format::*;

use super::packages::{JAVASCRIPT, MANIFEST, Request, select, selectors};
use super::{Script, all_of, reported};
use crate::args::{Args, split, whole};
use crate::names::{listed, tool};
use crate::paths::{data, file_name, nearest, walk};
use crate::workspaces::Package;
use crate::{Action, Context, Invocation, no_test, unknown};

#[rustfmt::skip]
pub const TURBO: Format = Format {
    name: "turbo",
    shape: Shape::Wrapper,
    rules: &[
        (Verdict, r"^ *Tasks: +(?<passed>\d+) successful, (?<planned>\d+) total$"),
        (Red, r"^Failed: +\S+#"),
        (Red, r"ERROR +run failed"),
        (NEVER_STARTED, r"Could not find task `"),
    ],
    ..FORMAT
};

#[rustfmt::skip]
pub const NX: Format = Format {
    name: "nx",
    shape: Shape::Wrapper,
    // A project's bare name, which under any other tool is too like `error: `.
    line_prefix: Some(r"^[a-z@][\w@./-]*:(?: |$)"),
    rules: &[
        (Success, r"^[ >]*NX +Successfully ran targets? "),
        (Red, r"^[ >]*NX +(?:Running targets? .* failed|Ran targets? )"),
        (Red, r"^ *Failed tasks:$"),
        (NO_TESTS, r"^[ >]*NX +No (?:tasks were run|projects with target)"),
        (NEVER_STARTED, r"^[ >]*NX +Cannot find (?:project|configuration for task)"),
    ],
    ..FORMAT
};

pub fn classify(call: &Invocation, context: &Context) -> Option<Action> {
    let read = match tool(call) {
        "turbo" | "lerna" => turbo,
        "nx" => nx,
        "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => run_all,
        "concurrently" | "conc" => concurrently,
        _ => return None,
    };
    let action = call.dir.as_ref().and_then(|dir| read(call, dir, context));
    Some(action.unwrap_or_else(|| unknown(call)))
}

fn turbo(call: &Invocation, dir: &Path, context: &Context) -> Option<Action> {
    let syntax = whole(
        "-F --filter --scope --ignore --concurrency --cache-dir --output-logs --log-order --env-mode --ui --cwd",
    );
    let args = Args::parse(call.args(), syntax);
    let is_turbo = tool(call) == "turbo";
    let tasks = match args.first() {
        "run" => &args.operands[1..],
        first if is_turbo && !listed("watch prune gen login link daemon", first) => {
            &args.operands[..]
        }
        _ => return None,
    };
    if args.has("--dry --dry-run --graph --help") {
        return Some(no_test("a dry run runs no tests"));
    }
    let mut selectors = selectors(&args, "-F --filter --scope", "--ignore");
    // Which packages have changed is for the tool to say; the changed ones are those that matter.
    let by_change = selectors.extract_if(.., |it| it.contains('[')).count() > 0
        || args.has("--affected --since");
    let mut packages = select(dir, &selectors, context);
    if is_turbo && selectors.is_empty() && packages.iter().any(|package| package.dir == dir) {
        packages = vec![Package::read(dir, MANIFEST, context)];
    }
    let actions = tasks.iter().map(|task| {
        let (only, name) = task
            .text
            .split_once('#')
            .map_or((None, &*task.text), |(a, b)| (Some(a), b));
        let request = Request::new(call, name, &args.rest);
        let chosen = packages
            .iter()
            .filter(|package| only.is_none_or(|only| package.name() == only));
        request.in_packages(Vec::from_iter(
            chosen.filter_map(|it| request.script(it, context)),
        ))
    });
    let action = reported(all_of(None, actions), is_turbo.then_some(&TURBO), by_change);
    Some(action.with_status(!args.has("--no-bail")))
}

fn nx(call: &Invocation, dir: &Path, context: &Context) -> Option<Action> {
    let own = "-t --target --targets -p --projects --exclude --base --head -c --configuration --parallel --output-style";
    let args = Args::parse(call.args(), whole(own));
    if args.has("--graph --dry-run --help --watch") {
        return Some(no_test("this form runs no tests to their end"));
    }
    let operands: Vec<_> = args
        .operands
        .iter()
        .map(|word| word.text.as_str())
        .collect();
    let (targets, projects): (Vec<&str>, Vec<&str>) = match operands[..] {
        ["run-many" | "affected", ref more @ ..] => {
            // Both lists may go on over several words, so each further word is tried as either.
            let projects: Vec<_> = args.items("-p --projects").collect();
            let more_projects = if projects.is_empty() { &[][..] } else { more };
            let targets = args
                .items("-t --target --targets")
                .chain(more.iter().copied());
            (targets.collect(), [&projects, more_projects].concat())
        }
        ["run", task, ..] => task
            .split_once(':')
            .map(|(project, target)| (vec![target], vec![project]))?,
        [target] => (vec![target.trim_start_matches("affected:")], Vec::new()),
        [target, project, ..] => (vec![target], vec![project]),
        [] => return None,
    };
    let root = nearest(dir, "nx.json", context).unwrap_or_else(|| dir.to_owned());
    let start = if operands.len() == 1 && !listed("run-many affected*", operands[0]) {
        dir
    } else {
        &root
    };
    let mut actions = Vec::new();
    for dir in walk(start, context) {
        let project = data(&dir.join("project.json"), context);
        let package = Package::read(&dir, MANIFEST, context);
        let name = project["name"].as_str().unwrap_or(package.name());
        let is = |pattern: &str| listed(pattern, name) || pattern == file_name(&dir);
        let is_project = project.is_object() || package.manifest.is_object() && dir != root;
        if !is_project
            || args.items("--exclude").any(is)
            || !projects.is_empty() && !projects.iter().any(|it| is(it))
        {
            continue;
        }
        for target in &targets {
            // Plugins infer targets that no file lists, so a project's is known by its name.
            let inferred = || Script::new(target, call, Some(&dir), JAVASCRIPT).by_name();
            let scripted = Request::new(call, target, &args.rest).script(&package, context);
            actions.extend(scripted.or_else(|| project.is_object().then(inferred)));
        }
    }
    let narrowed = args.first().starts_with("affected") || args.has("--test* --grep");
    (!actions.is_empty()).then(|| reported(all_of(None, actions), Some(&NX), narrowed))
}

fn run_all(call: &Invocation, dir: &Path, context: &Context) -> Option<Action> {
    let args = Args::parse(call.args(), whole("--max-parallel --npm-path"));
    let package = Package::read(&nearest(dir, MANIFEST, context)?, MANIFEST, context);
    let actions = args.operands.iter().flat_map(|task| {
        let mut words = split(&task.text);
        words.retain(|word| !listed("-- {*}", &word.text));
        let (name, arguments) = words.split_first()?;
        Some(Request::new(call, &name.text, arguments).matching(&package, context))
    });
    Some(all_of(None, actions.flatten()))
}

fn concurrently(call: &Invocation, dir: &Path, context: &Context) -> Option<Action> {
    let args = Args::parse(
        call.args(),
        whole("-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes"),
    );
    let commands = args
        .operands
        .iter()
        .map(|command| match command.text.split_once(':') {
            Some(("npm" | "pnpm" | "yarn" | "bun", script)) => format!("run-s '{script}'"),
            _ => command.text.clone(),
        });
    let needs_all = args
        .texts("-s --success")
        .last()
        .is_none_or(|rule| rule == "all");
    let script = Script::new("", call, Some(dir), JAVASCRIPT);
    Some(
        script
            .run(&Vec::from_iter(commands), context)
            .with_status(needs_all),
    )
}
