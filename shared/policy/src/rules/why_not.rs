//! Why one run is no evidence, for a person who asks.

use std::collections::BTreeSet;

use super::compare::Compare;
use super::evidence::Evidence;
use crate::{Basis, Check, Facts, Outcome, Scope, Verdict, some_of};

/// Why a run is no evidence for the code that a verdict is about, or `None` if it is some.
pub fn why_not(verdict: &Verdict, run: &Check, facts: &Facts) -> Option<String> {
    let (repo, evidence) = (facts.repo, Evidence::new(facts, facts.history.runs()));
    let compare = Compare::new(repo, &evidence);
    let all = verdict.changes(|_| true);
    let rated = compare.rate(run, &evidence, &all);
    let passes = rated.as_ref().map(|rated| rated.rating.passes());
    match run.outcome {
        Outcome::Unknown(reason) => return Some(reason.to_string()),
        Outcome::Failed if passes != Some(true) => {
            return Some(match run.failing.is_empty() {
                true => "it was red".to_owned(),
                false => format!("it was red on {}", some_of(&run.failing)),
            });
        }
        _ if evidence.require_full && run.scope == Scope::Targeted => {
            return Some("this repo asks for a full run".to_owned());
        }
        _ => {}
    }
    let version = rated?.version;
    let code = verdict.paths.iter().filter(|p| p.basis != Basis::NotCode);
    let mut why = match code.clone().next() {
        Some(_) => "it tested another project".to_owned(),
        None => "there is no changed code for it to count for".to_owned(),
    };
    let projects: BTreeSet<_> = code.clone().map(|path| path.project.as_ref()).collect();
    for project in projects.into_iter().filter(|p| repo.covers(run, *p)) {
        let own =
            verdict.changes(|it| it.basis != Basis::NotCode && it.project.as_ref() == project);
        let mut differing = compare.missing(&version, &own);
        differing.extend(compare.moved(&version, project, &all));
        if differing.is_empty() {
            return None;
        }
        why = format!("it had other content in {}", some_of(differing));
    }
    Some(why)
}
