//! `sage-verify report`: the evidence for each commit of a range, from the ledger and from git notes.

mod format;
mod render;

use std::collections::BTreeSet;
use std::path::Path;

use sage_git::{CommitRange, Repo};
use sage_policy::text::one_line;
use sage_policy::{CommitId, Range, Receipt, Record, RepoPath, Subject, TreeId, Verdict};

pub use self::format::Report;
use self::format::{CommitReport, GitNote, RangeSummary};
use crate::facts::Gathered;
use crate::{Error, Result, Workspace};

const MOST_COMMITS: usize = 1000;
/// Tried in turn where no range is given. The first that has commits is taken.
const USUAL_RANGES: [&str; 4] = [
    "origin/HEAD..HEAD",
    "origin/main..HEAD",
    "@{upstream}..HEAD",
    "HEAD^!",
];

/// What a commit does to the tests, in words.
pub type AuditCommit<'a> = &'a dyn Fn(&CommitId) -> Vec<String>;

pub fn report(
    dir: &Path,
    range: Option<&str>,
    write_notes: bool,
    audit: AuditCommit,
) -> Result<Report> {
    let mut workspace = Workspace::at(dir, None);
    workspace.read_only = true;
    let repo = workspace.repo()?;
    let (name, range) = find_range(repo, range)?;
    let (notes, problems) = read_notes(repo, &range)?;
    let noted = notes
        .iter()
        .flat_map(|(tree, note)| note.evidence.entries(tree));
    let mut with_notes = Gathered::with_archive(&workspace, noted.collect())?;
    let mut ledger = Gathered::with_archive(&workspace, Vec::new())?;
    let escapes = escapes(&workspace)?;
    let mut report = Report::new(name, problems);
    let trees = range.trees();
    for (index, commit) in range.commits.iter().enumerate().rev() {
        let parents = commit.parents.iter().map(|id| tree_of(&range, id));
        let parents: Vec<_> = parents.flatten().collect();
        let paths = repo.new_in(&commit.tree, parents)?;
        let (verdict, receipt) = judge(&mut ledger, &trees[index..], &paths)?;
        let mut entry = CommitReport::new(commit, &verdict, &receipt);
        (entry.findings.escape, entry.findings.weakened) =
            (escapes.contains(&commit.tree), audit(&commit.id));
        let noted = notes.iter().find(|it| it.0 == commit.tree);
        if let Some((_, note)) = noted.filter(|_| verdict.blocks() && receipt.checks.is_empty()) {
            entry.take_from(note);
        } else if write_notes {
            let earlier = noted.filter(|_| !verdict.blocks());
            let mut evidence = earlier.map(|it| it.1.evidence.clone()).unwrap_or_default();
            evidence.add(&verdict, &receipt);
            // A squash keeps only the tip's tree, whose note must therefore speak for the whole range.
            if index == 0 {
                let (verdict, receipt) = judge(&mut ledger, &trees, &range.paths(repo)?)?;
                evidence.add(&verdict, &receipt);
            }
            repo.write_note(&commit.tree, &GitNote::new(&entry, evidence).to_json())?;
            report.notes_written += 1;
        }
        report.commits.push(entry);
    }
    if !range.commits.is_empty() {
        report.tip = RangeSummary::new(&judge(&mut with_notes, &trees, &range.paths(repo)?)?.0);
    }
    Ok(report)
}

fn find_range(repo: &Repo, given: Option<&str>) -> Result<(String, CommitRange)> {
    let (name, range) = match given {
        // One revision means that commit, and not all history.
        Some(name)
            if repo.commit(&format!("{name}^{{commit}}")).is_some() && !name.contains("..") =>
        {
            (name.to_owned(), repo.range(&format!("{name}^!")))
        }
        Some(name) => (name.to_owned(), repo.range(name)),
        None => {
            let mut usual = USUAL_RANGES
                .iter()
                .map(|name| ((*name).to_owned(), repo.range(name)));
            let found = usual.find(|it| it.1.as_ref().is_ok_and(|range| !range.commits.is_empty()));
            found.unwrap_or_else(|| ("HEAD".to_owned(), Ok(CommitRange::default())))
        }
    };
    match range {
        Ok(range) if range.commits.len() > MOST_COMMITS => Err(Error::TooManyCommits(MOST_COMMITS)),
        Ok(range) => Ok((name, range)),
        Err(_) => Err(Error::BadRange(one_line(&name))),
    }
}

fn tree_of<'r>(range: &'r CommitRange, id: &CommitId) -> Option<&'r TreeId> {
    let mut known = range.commits.iter().chain(&range.boundary);
    known
        .find(|commit| commit.id == *id)
        .map(|commit| &commit.tree)
}

/// `trees` has the tip's, and then those of the commits before it.
fn judge(facts: &mut Gathered, trees: &[TreeId], paths: &[RepoPath]) -> Result<(Verdict, Receipt)> {
    facts.view.move_to_past(trees[0].clone());
    let verdict = facts.judge(&Subject::Range(Range {
        changes: facts.view.facts().unchanged(paths),
        earlier: trees[1..].to_vec(),
        ..Range::default()
    }))?;
    let receipt = facts.ask(|facts| sage_policy::receipt(&verdict, facts));
    Ok((verdict, receipt))
}

type Notes = Vec<(TreeId, GitNote)>;

/// The notes on the range's trees, and why any could not be read.
fn read_notes(repo: &Repo, range: &CommitRange) -> Result<(Notes, Vec<String>)> {
    let (all, mut notes, mut problems) = (repo.notes()?, Vec::new(), Vec::new());
    for commit in range.commits.iter().rev() {
        let Some(blob) = all.get(&commit.tree) else {
            continue;
        };
        match GitNote::parse(&repo.text(blob)?) {
            Ok(note) => notes.push((commit.tree.clone(), note)),
            Err(why) => problems.push(format!("the note for commit {} {why}", commit.id.short())),
        }
    }
    Ok((notes, problems))
}

/// The trees of the commits that landed unverified, in any session.
fn escapes(workspace: &Workspace) -> Result<BTreeSet<TreeId>> {
    let (repo, entries) = (workspace.repo()?, workspace.ledger.sessions()?);
    let trees = entries
        .iter()
        .flatten()
        .filter_map(|entry| match &entry.record {
            Record::Escape { commit, .. } => Some(repo.commit(&commit.0)?.tree),
            _ => None,
        });
    Ok(trees.collect())
}
