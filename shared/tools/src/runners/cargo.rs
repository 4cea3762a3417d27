//! Which packages a Cargo command tests.

use std::path::Path;

use crate::output::Format;

use super::Reading;
use crate::args::{Args, getopt};
use crate::names::{listed, wildcard};
use crate::no_test;
use crate::paths::{join, strings, upwards};
use crate::workspaces::{Package, members};
use crate::{Action, Context, Word};

const MANIFEST: &str = "Cargo.toml";

pub fn refine(reading: &mut Reading) -> Option<Action> {
    let harness = getopt("--skip --test-threads --color --format --logfile -Z");
    let harness = Args::parse(&reading.args.rest, harness);
    if let Some(option) = harness.find("--list --help -h") {
        return Some(no_test(format!("with `{}`, no test runs", option.name)));
    }
    reading.targeted |= !reading.args.operands.is_empty()
        || !harness.operands.is_empty()
        || harness.has("--skip --ignored");
    if let Some(manifest) = reading.args.value("--manifest-path") {
        let manifest = reading.call.path(manifest);
        reading.call.dir = manifest.and_then(|path| path.parent().map(Path::to_owned));
    }
    let packages = reading
        .project()
        .map(|dir| tested(&dir, &reading.args, reading.context));
    let dirs = packages.into_iter().flatten().map(|package| package.dir);
    let places: Vec<_> = dirs.map(|dir| reading.place(dir, false)).collect();
    if places.len() == 1 && names_one_binary(reading) {
        reading.formats = &[Format::CargoBinary];
    }
    reading.places = Some(places);
    None
}

/// Whether a plain `cargo test` starts a single test binary in a package.
fn names_one_binary(reading: &Reading) -> bool {
    let targets = "--lib --doc --test* --bin* --example* --bench* --all-targets --target";
    let mut named = reading
        .args
        .options
        .iter()
        .filter(|it| listed(targets, &it.name));
    let is_plain = |word: &Word| !word.is_computed() && !word.text.contains(['*', '?', '[']);
    let is_one = named
        .next()
        .is_some_and(|it| listed("--lib --test --bin", &it.name));
    is_one
        && named.next().is_none()
        && listed(
            "test t",
            reading.call.args().first().map_or("", |it| &it.text),
        )
        && reading.call.args().iter().all(is_plain)
}

fn tested(dir: &Path, args: &Args, context: &Context) -> Vec<Package> {
    let here = Package::read(dir, MANIFEST, context);
    let mut above = upwards(dir, context).map(|dir| Package::read(dir, MANIFEST, context));
    let Some(root) = above.find(|package| package.manifest["workspace"].is_object()) else {
        return vec![here];
    };
    let named = |options: &str, package: &Package| {
        let mut specs = args
            .values(options)
            .filter_map(|spec| spec.text.split('@').next());
        specs.any(|spec| wildcard(spec, package.name()))
    };
    let defaults = strings(&root.manifest["workspace"]["default-members"]);
    if args.has("--workspace --all") {
        let all = workspace(root, context).into_iter();
        all.filter(|package| !named("--exclude", package)).collect()
    } else if args.has("-p --package") {
        let all = workspace(root, context).into_iter();
        all.filter(|package| named("-p --package", package))
            .collect()
    } else if here.dir != root.dir {
        vec![here]
    } else if !defaults.is_empty() {
        members(&root.dir, &defaults, MANIFEST, context)
    } else if root.manifest["package"].is_object() {
        vec![here]
    } else {
        workspace(root, context)
    }
}

/// The root, its listed members, and the path dependencies that are members without being listed.
fn workspace(root: Package, context: &Context) -> Vec<Package> {
    let table = &root.manifest["workspace"];
    let excluded: Vec<_> = strings(&table["exclude"])
        .iter()
        .map(|path| join(&root.dir, path))
        .collect();
    let mut all = members(&root.dir, &strings(&table["members"]), MANIFEST, context);
    all.retain(|member| member.dir != root.dir && !excluded.contains(&member.dir));
    all.insert(0, root.clone());
    let mut next = 0;
    while let Some(package) = all.get(next).cloned() {
        let tables = [
            "/dependencies",
            "/dev-dependencies",
            "/build-dependencies",
            "/workspace/dependencies",
        ];
        let tables = tables
            .iter()
            .filter_map(|key| package.manifest.pointer(key)?.as_object());
        for path in tables
            .flat_map(|table| table.values())
            .filter_map(|it| it["path"].as_str())
        {
            let dir = join(&package.dir, path);
            let is_member =
                dir.starts_with(&root.dir) && !excluded.iter().any(|it| dir.starts_with(it));
            if is_member && all.iter().all(|known| known.dir != dir) {
                all.push(Package::read(&dir, MANIFEST, context));
            }
        }
        next += 1;
    }
    all
}
