//! `sage-verify --changed`: the plan for just what the work tree's changes lack.

use std::collections::BTreeSet;

use sage_policy::{Commit, Reach, Subject, TestCommand, Verdict};
use sage_project::{Plan, Recipe};

use crate::facts::Gathered;
use crate::{Result, Workspace, gate, hints};

/// The kind of a recipe whose one command is among `verify.checks`.
pub const CHECK: &str = "check";

/// The verdict on committing all that has changed, with no credit for what git's hooks would run.
pub fn verdict(workspace: &Workspace) -> Result<Verdict> {
    let facts = Gathered::of(workspace)?;
    let now = workspace.snapshot()?;
    let changes = facts.view.facts().against_base(now.changes.iter());
    facts.judge(&Subject::Commit(Commit::Landed {
        changes: &changes,
        steps: &[],
        passed: &BTreeSet::new(),
    }))
}

/// A recipe for each command that a commit of all changes, or a push of HEAD, would be told to run.
pub fn plan(workspace: &Workspace) -> Result<Option<Plan>> {
    let mut verdicts = vec![verdict(workspace)?];
    verdicts.extend(gate::on_pushing_head(workspace)?);
    verdicts.retain(Verdict::blocks);
    let (mut plan, mut commands) = (Plan::empty(&workspace.root), Vec::new());
    for verdict in &verdicts {
        for command in verdict.missing_runs() {
            if commands.contains(&command) {
                continue;
            }
            // Where the advice is `sage-verify` itself, its own recipes are meant.
            if command == TestCommand::recipe() {
                let whole = whole_for(workspace, verdict);
                plan.recipes.splice(..0, whole.recipes);
                (plan.source, plan.warnings) = (whole.source, whole.warnings);
            } else if !plan
                .recipes
                .iter()
                .any(|it| it.dir == command.dir && it.test == [command.command.as_str()])
            {
                plan.recipes.push(recipe(workspace, &command));
            }
            commands.push(command);
        }
    }
    Ok((!verdicts.is_empty()).then_some(plan))
}

/// The recipes of the whole plan that test the paths which lack evidence.
pub fn whole_for(workspace: &Workspace, verdict: &Verdict) -> Plan {
    let declared = &workspace.config().test_commands;
    let mut plan = sage_project::plan(&workspace.root).with_tests(declared);
    // What a recipe reaches depends on the others, some of which are about to go.
    let reach = |recipe| crate::steps::reach(workspace, &plan.places(recipe));
    let reaches: Vec<_> = plan.recipes.iter().map(reach).collect();
    for (recipe, reach) in plan.recipes.iter_mut().zip(reaches) {
        recipe.covers = reach;
    }
    plan.recipes.retain(|recipe| !recipe.test.is_empty());
    let lacking: Vec<_> = verdict.missing_paths().collect();
    let is_needed = |recipe: &Recipe| lacking.iter().any(|it| it.path.is_in(&recipe.dir));
    if plan.recipes.iter().any(is_needed) {
        plan.recipes.retain(is_needed);
    }
    plan
}

fn recipe(workspace: &Workspace, command: &TestCommand) -> Recipe {
    let config = workspace.config();
    let is_check = command.dir.is_root() && config.checks.contains(&command.command);
    let (name, kind) = match is_check {
        true => ("Check", CHECK),
        false => ("Tests", "changed"),
    };
    let runs = hints::tests_run_by(workspace, command).into_iter();
    let mut covers: Vec<_> = runs.flat_map(|run| run.reach).collect();
    if covers.is_empty() {
        covers.push(Reach {
            path: command.dir.clone(),
            language: None,
            descends: false,
        });
    }
    let mut settings = [
        ("verify.checks", &config.checks),
        ("verify.test_commands", &config.test_commands),
    ]
    .into_iter();
    let named_by = settings.find(|(_, commands)| commands.contains(&command.command));
    Recipe {
        evidence: Vec::from_iter(named_by.map(|(key, _)| key.to_owned())),
        test: vec![command.command.clone()],
        covers,
        ..Recipe::new(&command.dir, name, kind)
    }
}
