//! Which of the ledger's entries count for a session.

use std::collections::BTreeMap;

use crate::{Check, CheckKind, Entry, Millis, Record, SessionId, Waiver, WaiverScope};

/// Whose evidence is wanted.
#[derive(Clone, Debug, Default)]
pub struct Viewpoint {
    /// `None` for a person.
    pub session: Option<SessionId>,
    /// `verify.evidence: any`.
    pub any_session: bool,
    /// When the session was first blocked or nudged.
    pub blocked_at: Option<Millis>,
}

impl Viewpoint {
    /// Whether an entry from outside the session counts for it.
    fn accepts(&self, entry: &Entry) -> bool {
        match (&self.session, &entry.session) {
            _ if self.any_session => true,
            // Neither a person nor a host that names no session has one to be held to.
            (None | Some(SessionId::Unnamed), _) | (_, Some(SessionId::Unnamed)) => true,
            (_, Some(SessionId::Named(_))) => false,
            // A run outside any session, after a block, is the answer to that block.
            (_, None) => self.blocked_at.is_some_and(|at| at <= entry.at),
        }
    }
}

pub struct History {
    pub(crate) session: Option<SessionId>,
    /// Oldest first, each with whether it counts for the session.
    entries: Vec<(Entry, bool)>,
}

impl History {
    /// `own` is the session's journal. `shared` has every session's evidence, its own included.
    pub fn new(viewpoint: Viewpoint, own: Vec<Entry>, shared: Vec<Entry>) -> Self {
        // The shared journal has the order of all evidence, whatever the clock said.
        let (mut entries, mut places) = (Vec::new(), BTreeMap::new());
        let mut place = (0, 0);
        for entry in shared {
            place = (entry.at.max(place.0), place.1 + 1);
            if entry.session.is_some() && entry.session == viewpoint.session {
                places.entry((entry.at, entry.key)).or_insert(place);
            } else {
                let counts = viewpoint.accepts(&entry);
                entries.push((place, (entry, counts)));
            }
        }
        place = (0, 0);
        for entry in own {
            let known = places.get(&(entry.at, entry.key.clone()));
            place = known.map_or((entry.at, 0), |known| *known).max(place);
            entries.push((place, (entry, true)));
        }
        entries.sort_by_key(|(place, _)| *place);
        Self {
            session: viewpoint.session,
            entries: entries.into_iter().map(|(_, entry)| entry).collect(),
        }
    }

    /// The entries that count for the session, oldest first.
    pub fn ours(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().filter(|it| it.1).map(|it| &it.0)
    }

    pub fn others(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().filter(|it| !it.1).map(|it| &it.0)
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().map(|it| &it.0)
    }

    /// The test runs that count for the session, oldest first.
    pub fn runs(&self) -> impl DoubleEndedIterator<Item = &Check> {
        self.ours().filter_map(Entry::test_run)
    }

    /// The test runs of every session, oldest first.
    pub(crate) fn all_runs(&self) -> impl DoubleEndedIterator<Item = &Check> {
        self.all().filter_map(Entry::test_run)
    }

    /// Any session's waivers of content, and this one's of the whole session.
    pub(crate) fn waivers(&self) -> impl Iterator<Item = &Waiver> {
        self.all().filter_map(|entry| match &entry.record {
            Record::Waiver(waiver) => {
                let is_own = self.session.is_some() && entry.session == self.session;
                (is_own || waiver.scope != WaiverScope::Session).then_some(waiver)
            }
            _ => None,
        })
    }

    pub(crate) fn waives_session(&self) -> bool {
        self.waivers().any(|it| it.scope == WaiverScope::Session)
    }

    /// The session's latest attempt at running tests, whatever came of it.
    pub(crate) fn last_attempt(&self) -> Option<&Record> {
        let attempt = self.ours().rfind(|entry| entry.is_attempt());
        attempt.map(|entry| &entry.record)
    }
}

impl Entry {
    /// Whether it is of an attempt at a check, whatever came of it.
    pub(crate) fn is_attempt(&self) -> bool {
        matches!(
            self.record,
            Record::Check(_) | Record::Unrecognised { .. } | Record::NoTest { .. }
        )
    }

    pub(crate) fn check(&self) -> Option<&Check> {
        match &self.record {
            Record::Check(check) => Some(check),
            _ => None,
        }
    }

    pub fn test_run(&self) -> Option<&Check> {
        self.check().filter(|check| check.kind == CheckKind::Test)
    }
}
