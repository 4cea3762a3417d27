//! Puts together all that the rules are told, and asks them.

use ::log::debug;
use sage_config::{CannotRun, EvidenceFrom, Require};
use sage_policy::{Entry, Facts, History, Settings, Subject, Tracker, Verdict, Viewpoint};

use crate::repo_view::RepoView;
use crate::{Result, Workspace, track};

const DIGEST_ROUNDS: usize = 4;

/// A repo and its ledger, as they were when they were read.
pub struct Gathered<'a> {
    pub view: RepoView<'a>,
    pub history: History,
}

impl<'a> Gathered<'a> {
    pub fn of(workspace: &'a Workspace) -> Result<Self> {
        Self::with(workspace, workspace.ledger.shared()?)
    }

    /// With the evidence for older commits too, after `earlier` entries from elsewhere.
    pub fn with_archive(workspace: &'a Workspace, mut earlier: Vec<Entry>) -> Result<Self> {
        earlier.extend(workspace.ledger.shared_with_archive()?);
        // The session's own journal lacks what was archived.
        let is_own =
            |entry: &&mut Entry| entry.session.is_some() && entry.session == workspace.session;
        let own = workspace
            .session
            .as_ref()
            .map(|id| workspace.ledger.entries(id));
        let own = own.transpose()?.unwrap_or_default();
        for entry in earlier.iter_mut().filter(is_own) {
            entry.session = entry.session.take().filter(|_| {
                own.iter()
                    .any(|it| (it.at, &it.key) == (entry.at, &entry.key))
            });
        }
        Self::with(workspace, earlier)
    }

    fn with(workspace: &'a Workspace, shared: Vec<Entry>) -> Result<Self> {
        let viewpoint = Viewpoint {
            session: workspace.session.clone(),
            any_session: workspace.config().evidence == EvidenceFrom::Any,
            blocked_at: workspace.state().blocked_at,
        };
        let own = workspace.session.as_ref();
        let own = own.map(|id| workspace.ledger.entries(id)).transpose()?;
        Ok(Self {
            view: RepoView::of(workspace)?,
            history: History::new(viewpoint, own.unwrap_or_default(), shared),
        })
    }

    /// Fails if a fact that the rules asked for could not be had, so that the hook fails open.
    pub fn judge(&self, subject: &Subject) -> Result<Verdict> {
        let judge = || self.ask(|facts| sage_policy::judge(subject, facts));
        let mut verdict = judge();
        // Each round's digests can bring the rules to the next file that differs.
        for _ in 0..DIGEST_ROUNDS {
            if !verdict.lacks_evidence() || !self.view.same_code.fetch(self.view.workspace) {
                break;
            }
            verdict = judge();
        }
        if let Some(error) = self.view.take_error() {
            return Err(error);
        }
        for path in verdict.paths() {
            let (class, project) = (path.class, &path.project);
            debug!("{}: {class:?}, {project:?}, {:?}", path.path, path.basis);
        }
        match verdict.blocks() {
            true => debug!("verdict: evidence is missing: {}", verdict.reason()),
            false => debug!("verdict: no evidence is missing"),
        }
        debug!("notes: {:?}; nudge: {:?}", verdict.notes(), verdict.nudge());
        Ok(verdict)
    }

    pub fn ask<T>(&self, question: impl FnOnce(&Facts) -> T) -> T {
        let workspace = self.view.workspace;
        let (config, ledger) = (workspace.config(), &workspace.ledger);
        question(&Facts {
            repo: &self.view,
            files: &self.view,
            history: &self.history,
            settings: Settings {
                gates_commits: config.verify_gate,
                require_full: config.require == Require::Full,
                claim_check: config.claim_check,
                allows_unrunnable: config.when_tests_cannot_run == CannotRun::Allow,
                checks: config.checks.clone(),
                max_pre_verify_nudges: config.max_verify_nudges,
                weakened: config.weakened,
            },
            // A person's runs need no tracker: `sage-verify` records them.
            tracker: match workspace.state().tracked || workspace.session.is_none() {
                true => Tracker::Heard,
                false => Tracker::Silent {
                    sage: ledger.sage_state(),
                    heard_elsewhere: ledger.latest_session().is_some(),
                },
            },
            running: track::running_tests(workspace),
            writes_since: &|at| {
                self.view
                    .or_fail(ledger.writes_since(at))
                    .unwrap_or_default()
            },
        })
    }
}
