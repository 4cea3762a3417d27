//! Decides which commands of a plan are not run, because they would reach outside the project.

use std::env;
use std::path::Path;

use sage_policy::text::quoted;
use sage_project::{Phase, Plan, PlanSource, Recipe, TaskScript, work_tree};

use crate::outside;

/// Package managers, and how the scripts are called that an install runs by itself.
#[rustfmt::skip]
const INSTALL_SCRIPTS: &[(&[&str], &[&str])] = &[
    (&["npm", "pnpm", "yarn", "bun"], &["npm run preinstall", "npm run install", "npm run postinstall", "npm run prepare"]),
    (&["composer"], &["composer run-script post-install-cmd", "composer run-script post-autoload-dump"]),
];

/// Why `line` is left out, if it is.
pub fn reason(plan: &Plan, recipe: &Recipe, phase: Phase, line: &str) -> Option<String> {
    let (dir, top) = (recipe.dir.on_disk(&plan.root), top(plan));
    let in_this_checkout = (phase < Phase::Test).then(|| outside::reach(phase, line, &dir, top));
    (in_this_checkout.flatten()).or_else(|| needs_naming(plan, recipe, phase, line))
}

/// The plan without the commands that run only if a manifest names them.
pub fn without_unnamed(plan: &Plan) -> Plan {
    let mut kept = plan.clone();
    for (recipe, kept) in plan.recipes.iter().zip(&mut kept.recipes) {
        let stays = |phase, line: &String| needs_naming(plan, recipe, phase, line).is_none();
        kept.bootstrap.retain(|line| stays(Phase::Bootstrap, line));
        kept.build.retain(|line| stays(Phase::Build, line));
        kept.test.retain(|line| stays(Phase::Test, line));
        kept.start.take_if(|line| !stays(Phase::Start, line));
    }
    kept
}

/// The root of the work tree that the plan is in, or else its own.
pub fn top(plan: &Plan) -> &Path {
    work_tree(&plan.root).unwrap_or(&plan.root)
}

fn needs_naming(plan: &Plan, recipe: &Recipe, phase: Phase, line: &str) -> Option<String> {
    let is_declared = || (recipe.evidence.iter()).any(|it| it.starts_with("verify."));
    let is_named = plan.source == PlanSource::Manifest
        || (phase == Phase::Test && is_declared())
        || (phase == Phase::Start && recipe.start_on_request);
    if is_named {
        return None;
    }
    let dir = recipe.dir.on_disk(&plan.root);
    let read = |line| TaskScript::read(line, &dir, top(plan));
    let program = line.split(' ').next().unwrap_or_default();
    let command = match phase {
        Phase::Bootstrap if program == "bundle" => {
            let has_own_path = env::var_os("BUNDLE_PATH").is_some()
                || sage_tools::Files::read(&sage_project::Disk, &dir.join(".bundle/config"))
                    .is_some_and(|config| config.contains("BUNDLE_PATH"));
            return (!has_own_path).then(|| "it installs into the gems of all projects".to_owned());
        }
        Phase::Bootstrap => {
            let (_, scripts) = INSTALL_SCRIPTS
                .iter()
                .find(|row| row.0.contains(&program))?;
            let mut scripts = scripts.iter().map(|script| read(script));
            scripts.find_map(|script| script.side_effect().map(str::to_owned))?
        }
        Phase::Build | Phase::Start => read(line).harm()?.to_owned(),
        // Where it can, detection has picked the runner out of such a script.
        Phase::Test => read(line).changes_a_service()?.to_owned(),
    };
    Some(format!("it runs {}", quoted(&command)))
}
