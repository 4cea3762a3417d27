//! What the test goals of build tools cover.

use std::path::{Path, PathBuf};

use super::Reading;
use crate::names::{listed, promises_all_tests, promises_tests, tool};
use crate::paths::{file_in, file_name, glob, join, nearest, upwards, walk};
use crate::{Action, Context};
use crate::{scripts, unknown};

pub fn maven(reading: &mut Reading) -> Option<Action> {
    let context = reading.context;
    let mut dir = reading.call.dir.clone()?;
    if let Some(pom) = reading.args.value("-f --file") {
        dir = reading.call.path(pom)?;
        if file_name(&dir).ends_with(".xml") {
            dir.pop();
        }
    }
    let selectors = reading.args.items("-pl --projects");
    let (left_out, chosen): (Vec<_>, Vec<_>) = selectors.partition(|it| it.starts_with(['!', '-']));
    // A build is one project with all its modules, so a run of some must not stand for the rest.
    reading.targeted |= reading.args.has("-pl --projects -N --non-recursive");
    let module = |selector: &str| match selector.rsplit_once(':') {
        Some((_, artifact)) => named_dir(&dir, artifact, context),
        None => Some(join(&dir, selector)),
    };
    let dirs = if !chosen.is_empty() {
        chosen.into_iter().filter_map(module).collect()
    } else if !left_out.is_empty() {
        let left_out: Vec<_> = left_out.iter().filter_map(|it| module(&it[1..])).collect();
        let mut modules = walk(&dir, context);
        modules.retain(|it| !left_out.contains(it) && file_in(it, "pom.xml", context).is_some());
        modules
    } else {
        let above = dir.parent().map(|parent| parent.join("pom.xml"));
        reading.targeted |= above.is_some_and(|pom| context.files.is_file(&pom));
        let descends = !reading.args.has("-N --non-recursive");
        reading.places = Some(vec![reading.place(dir, descends)]);
        return None;
    };
    reading.places = Some(
        dirs.into_iter()
            .map(|dir| reading.place(dir, false))
            .collect(),
    );
    None
}

/// The module beneath `root` that has this name, as its directory's or as its Maven artifact's.
fn named_dir(root: &Path, name: &str, context: &Context) -> Option<PathBuf> {
    let dirs = walk(root, context);
    let artifact = format!("<artifactId>{name}</artifactId>");
    let is_artifact = |dir: &&PathBuf| {
        let pom = context.files.read(&dir.join("pom.xml")).unwrap_or_default();
        let own = pom.split_once("</parent>").map_or(&*pom, |(_, own)| own);
        own.find("<artifactId>")
            .is_some_and(|at| own[at..].starts_with(&artifact))
    };
    let by_name = || dirs.iter().find(|dir| file_name(dir) == name);
    dirs.iter().find(is_artifact).or_else(by_name).cloned()
}

/// A bare task runs in every project beneath; `:app:test` in that one alone.
pub fn gradle(reading: &mut Reading) -> Option<Action> {
    let context = reading.context;
    let dir = reading.project()?;
    let mut places = Vec::new();
    let mut whole = false;
    for task in reading
        .args
        .operands
        .iter()
        .filter(|task| reading.row.is_goal(&task.text))
    {
        let (project, name) = task.text.rsplit_once(':').unwrap_or(("", &task.text));
        let settings = nearest(&dir, "settings.gradle settings.gradle.kts", context);
        whole |= listed("test check build allTests test*UnitTest", name)
            && project.is_empty()
            && settings.as_ref().is_none_or(|top| *top == dir);
        let base = settings
            .filter(|_| task.text.starts_with(':'))
            .unwrap_or_else(|| dir.clone());
        let mut path = join(&base, project.replace(':', "/").trim_start_matches('/'));
        if !context.files.is_dir(&path) {
            path = named_dir(&base, file_name(&path), context).unwrap_or(path);
        }
        places.push(reading.place(path, !task.text.contains(':')));
    }
    reading.targeted |= !whole;
    reading.places = Some(places);
    None
}

/// A build directory stands for the sources that it was configured from.
pub fn out_of_tree(reading: &mut Reading) -> Option<Action> {
    let context = reading.context;
    let build = reading.call.dir.clone()?;
    reading.targeted |= tool(&reading.call) == "meson" && !reading.args.operands.is_empty();
    let source = upwards(&build, context).find_map(|dir| {
        let cache = context.files.read(&dir.join("CMakeCache.txt"))?;
        let mut lines = cache.lines();
        lines.find_map(|line| {
            line.strip_prefix("CMAKE_HOME_DIRECTORY:INTERNAL=")
                .map(PathBuf::from)
        })
    });
    let source = source.or_else(|| reading.project())?;
    reading.places = Some(vec![reading.place(source, true)]);
    None
}

pub fn bazel(reading: &mut Reading) -> Option<Action> {
    let here = reading.call.dir.clone()?;
    let root = nearest(
        &here,
        "MODULE.bazel WORKSPACE WORKSPACE.bazel",
        reading.context,
    );
    let root = root.unwrap_or_else(|| here.clone());
    let mut places = Vec::new();
    let mut whole = false;
    for label in reading
        .args
        .all_operands()
        .iter()
        .filter(|label| !label.text.starts_with('-'))
    {
        let package = label.text.split(':').next().unwrap_or_default();
        let base = if package.starts_with("//") {
            &root
        } else {
            &here
        };
        let dir = join(
            base,
            package.trim_start_matches('/').trim_end_matches("..."),
        );
        let descends = package.ends_with("...");
        whole |= descends && dir == root;
        places.push(reading.place(dir, descends));
    }
    reading.targeted |= !whole;
    reading.places = Some(places);
    None
}

/// A test project exercises the projects that it refers to, which lie elsewhere in its solution.
pub fn dotnet(reading: &mut Reading) -> Option<Action> {
    reading.args.rest.clear();
    let named = reading.args.value("--project --solution").cloned();
    reading.args.operands.extend(named);
    reading
        .args
        .operands
        .retain(|word| !listed("/p:* /property:*", &word.text));
    let here = reading.call.dir.clone()?;
    if reading.args.operands.is_empty() {
        reading.places = Some(vec![reading.place(here, true)]);
        return None;
    }
    let mut places = reading.named_places();
    for word in &reading.args.operands {
        let path = reading.call.path(word)?;
        let file = match reading.context.files.is_dir(&path) {
            true => glob(&path.join("*.??proj"), reading.context).pop(),
            false => Some(path),
        };
        let Some(file) = file else { continue };
        let is_in_solution = upwards(&file, reading.context)
            .any(|dir| !glob(&dir.join("*.sln*"), reading.context).is_empty());
        reading.targeted |= is_in_solution && file_name(&file).ends_with("proj");
        let text = reading.context.files.read(&file).unwrap_or_default();
        for reference in text.split("<ProjectReference Include=\"").skip(1) {
            let relative = reference
                .split('"')
                .next()
                .unwrap_or_default()
                .replace('\\', "/");
            places.push(reading.place(join(&file, &format!("../{relative}/..")), false));
        }
    }
    reading.places = Some(places);
    None
}

/// `bun --filter x test` runs each package's script, and not Bun's own runner.
pub fn bun(reading: &mut Reading) -> Option<Action> {
    let filtered = reading.args.has("--filter -F");
    filtered.then(|| scripts::classify(&reading.call, reading.context))?
}

/// A Rakefile is a program, so a task is known by its name alone.
pub fn rake(reading: &mut Reading) -> Option<Action> {
    let (variables, tasks): (Vec<_>, Vec<_>) = reading
        .args
        .operands
        .iter()
        .partition(|word| word.assignment().is_some());
    let mut tasks: Vec<_> = tasks.iter().map(|task| task.text.as_str()).collect();
    let rakefile = reading
        .project()
        .and_then(|dir| reading.context.files.read(&dir.join("Rakefile")));
    let rakefile = rakefile.unwrap_or_default();
    if tasks.is_empty() && tool(&reading.call) == "rake" {
        let defaults = rakefile
            .lines()
            .filter(|line| line.contains("task") && line.contains("default"));
        tasks.extend(
            defaults.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_')),
        );
        // Rails makes the tests the default task.
        tasks.extend(rakefile.contains("load_tasks").then_some("test"));
    }
    let is_rails_command =
        tool(&reading.call) == "rails" && !listed("test:* spec spec:* db:*", reading.args.first());
    tasks.retain(|task| promises_tests(task));
    if tasks.is_empty() || is_rails_command {
        return Some(unknown(&reading.call));
    }
    let narrows = |name: &str| listed(reading.row.narrowing_env, name);
    reading.several_suites = tasks.len() > 1;
    reading.targeted |= !tasks.iter().any(|task| promises_all_tests(task))
        || variables
            .iter()
            .filter_map(|word| word.assignment())
            .any(|(name, _)| narrows(&name));
    None
}
