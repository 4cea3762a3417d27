//! Reads from the ledger what counts for a session, and judges with it.

use std::cell::OnceCell;

use sage_config::Require;
use sage_policy::{
    Cause, Check, Diff, Entry, Evidence, Millis, Note, Outcome, Record, Scope, SessionId, Verdict,
};
use sage_state::{Glance, Unread};

use crate::view::View;
use crate::workspace::unnamed;
use crate::{Result, Workspace};

/// The ledger's entries, oldest first. Most verdicts need few of them, so they are decoded late.
pub struct History {
    own: Unread,
    shared: Unread,
    session: Option<SessionId>,
    /// Whether every session's evidence counts.
    takes_any: bool,
    blocked_at: Option<Millis>,
    sorted: OnceCell<Sorted>,
    all_others: OnceCell<Vec<Entry>>,
}

struct Sorted {
    /// Those that count for the session.
    ours: Vec<Entry>,
    /// The rest, but of other sessions' runs only those that may show a failure to be old.
    others: Vec<Entry>,
}

impl Workspace {
    pub(crate) fn history(&self) -> Result<History> {
        let own = self
            .session
            .as_ref()
            .map(|id| self.ledger.unread_entries(id));
        Ok(History {
            own: own.transpose()?.unwrap_or_default(),
            shared: self.ledger.unread_shared()?,
            session: self.session.clone(),
            // A person, and a host that names no session, may use any session's evidence.
            takes_any: self.config().evidence == sage_config::Evidence::Any
                || self.session_id() == unnamed(),
            blocked_at: self.state().blocked_at,
            sorted: OnceCell::new(),
            all_others: OnceCell::new(),
        })
    }
}

fn runs(entries: &[Entry]) -> impl DoubleEndedIterator<Item = (Millis, &Check)> {
    entries.iter().filter_map(|entry| match &entry.record {
        Record::Check(run) => Some((entry.at, run)),
        _ => None,
    })
}

impl History {
    /// Whether a shared entry is the copy of one of the session's own.
    fn is_own(&self, entry: &Entry) -> bool {
        entry.session.is_some() && entry.session == self.session
    }

    /// Whether an entry that is not the session's own counts for it.
    fn counts(&self, entry: &Entry) -> bool {
        match &entry.session {
            _ if self.takes_any => true,
            Some(session) => *session == unnamed(),
            // A run outside any session, after a block, is the answer to that block.
            None => self.blocked_at.is_some_and(|at| at <= entry.at),
        }
    }

    /// The `wanted` entries that do not count.
    fn others(&self, wanted: impl Fn(Glance) -> bool) -> Vec<Entry> {
        let mut others = self.shared.decode(wanted);
        others.retain(|entry| !self.is_own(entry) && !self.counts(entry));
        others
    }

    fn sorted(&self) -> &Sorted {
        self.sorted.get_or_init(|| {
            let may_count = |line: Glance| self.takes_any || !line.is_run_of_named_session();
            let shared = self.shared.decode(may_count).into_iter();
            let shared = shared.filter(|entry| !self.is_own(entry));
            let (counting, mut others): (Vec<_>, _) = shared.partition(|entry| self.counts(entry));
            let mut ours = self.own.decode(|_| true);
            ours.extend(counting);
            ours.sort_by_key(|entry| entry.at);
            if runs(&ours).any(|(_, run)| !run.failing.is_empty()) {
                others.extend(self.others(|line| !may_count(line) && line.names_failures()));
            }
            Sorted { ours, others }
        })
    }

    pub fn runs(&self) -> impl DoubleEndedIterator<Item = (Millis, &Check)> {
        runs(&self.sorted().ours)
    }

    pub fn other_runs(&self) -> impl Iterator<Item = (Millis, &Check)> {
        runs(self.all_others.get_or_init(|| self.others(|_| true)))
    }

    /// The session's latest run, unless a later one from elsewhere counts too.
    fn latest_run(&self) -> Option<Check> {
        let latest = self.own.newest_runs().next()?;
        let mut later = (self.shared.newest_runs()).take_while(|entry| *entry != latest);
        let is_overtaken = later.any(|entry| self.is_own(&entry) || self.counts(&entry));
        match latest.record {
            Record::Check(run) if !is_overtaken => Some(run),
            _ => None,
        }
    }

    pub fn last_entry(&self) -> Option<&Entry> {
        self.sorted().ours.last()
    }

    /// The session's latest attempt at running tests, whatever came of it.
    pub fn last_try(&self) -> Option<&Record> {
        let mut records = self.sorted().ours.iter().map(|entry| &entry.record);
        records.rfind(|record| {
            matches!(
                record,
                Record::Check(_) | Record::Unrecognised { .. } | Record::NoTest { .. }
            )
        })
    }

    pub fn waives_session(&self, workspace: &Workspace) -> bool {
        let mut waivers = self.evidence(workspace).waivers.into_iter();
        waivers.any(|waiver| waiver.scope == sage_policy::WaiverScope::Session)
    }

    pub fn all(&self) -> impl Iterator<Item = &Entry> {
        let Sorted { ours, others } = self.sorted();
        others.iter().chain(ours)
    }

    pub fn evidence(&self, workspace: &Workspace) -> Evidence {
        let mut evidence = Evidence {
            runs: self.runs().map(|(_, run)| run.clone()).collect(),
            require_full: workspace.config().require == Require::Full,
            ..Evidence::default()
        };
        for entry in self.all() {
            match &entry.record {
                Record::Check(run) if !run.failing.is_empty() => {
                    evidence.baselines.push(run.clone())
                }
                Record::Carry(carry) => evidence.carries.push(carry.clone()),
                Record::Waiver(waiver) => {
                    let for_us = workspace.session.is_some() && entry.session == workspace.session;
                    if waiver.scope != sage_policy::WaiverScope::Session || for_us {
                        evidence.waivers.push(waiver.clone());
                    }
                }
                _ => {}
            }
        }
        evidence
    }

    /// The rule's verdict on `changes`, where the runs in `assumed` are taken to have passed.
    pub fn judge(&self, view: &View, changes: &Diff, assumed: &[Check]) -> Verdict {
        // A full pass lifts every earlier failure. So where the latest run is one and has all the
        // content, nothing older can change the verdict.
        let latest = assumed.last().cloned().or_else(|| self.latest_run());
        let is_clean = |run: &Check| run.outcome == Outcome::Passed && run.untested.is_empty();
        if let Some(run) = latest.filter(|run| run.scope == Scope::Full && is_clean(run)) {
            let evidence = Evidence {
                runs: vec![run],
                ..Evidence::default()
            };
            let verdict = sage_policy::judge(view, &view.base, changes, &evidence);
            if !verdict.blocks() {
                return verdict;
            }
        }
        let mut evidence = self.evidence(view.workspace);
        evidence.runs.extend_from_slice(assumed);
        let mut verdict = sage_policy::judge(view, &view.base, changes, &evidence);
        self.excuse(view, &mut verdict);
        verdict
    }

    /// Adds to a block what else the agent should know of why its work did not count.
    pub fn remark(&self, view: &View, changes: &Diff, verdict: &mut Verdict) {
        let workspace = view.workspace;
        verdict.notes.extend(match self.last_try().cloned() {
            Some(Record::Unrecognised { command }) => Some(Note::Unrecognised { command }),
            Some(Record::NoTest { command, why }) => Some(Note::NoTest { command, why }),
            _ => None,
        });
        let running = crate::track::running_tests(workspace).into_iter();
        verdict
            .notes
            .extend(running.map(|command| Note::StillRunning { command }));
        let never_ran = verdict.gaps.iter().all(|gap| gap.cause == Cause::NoRun);
        if never_ran {
            let paths = verdict.gaps.iter().flat_map(|gap| &gap.paths);
            let Some(change) = paths.filter_map(|path| changes.get(path)).next() else {
                return;
            };
            let others = self.others(|line| line.may_hold(&change.new));
            let mut evidence = self.evidence(workspace);
            evidence.runs = runs(&others).map(|(_, run)| run.clone()).collect();
            if evidence.runs.is_empty() {
                return;
            }
            let elsewhere = sage_policy::judge(view, &view.base, changes, &evidence);
            let passed = (!elsewhere.blocks()).then_some(Note::PassedInAnotherSession);
            verdict.notes.extend(passed);
        }
    }
}
