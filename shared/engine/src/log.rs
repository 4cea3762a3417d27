//! `sage-verify log`: a session as a timeline.

use std::fmt::{self, Display};
use std::path::Path;

use sage_policy::text::one_line;
use sage_policy::{
    Check, CheckKind, Entry, Millis, NudgeKind, Outcome, Record, Scope, quoted, some_of,
};
use serde::Serialize;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use crate::{Error, Result, Workspace, session_or_latest};

/// Its fields are what `--json` prints, and so a promise.
#[derive(Debug, Serialize)]
pub struct Log {
    version: u32,
    session: Option<String>,
    events: Vec<LogEvent>,
    totals: Totals,
}

#[derive(Debug, Serialize)]
struct LogEvent {
    /// RFC 3339, in UTC.
    at: String,
    kind: &'static str,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<String>,
}

#[derive(Debug, Serialize)]
struct Totals {
    runs: usize,
    passed: usize,
    failed: usize,
    commits: usize,
    blocks: usize,
    nudges: usize,
    waivers: usize,
    escapes: usize,
}

pub fn log(dir: &Path, session: Option<String>) -> Result<Log> {
    let (workspace, named) = (Workspace::at(dir, None), session.is_some());
    workspace.expect_repo()?;
    let session = session_or_latest(session, &workspace);
    let mut entries = Vec::new();
    if let Some(id) = &session {
        entries = workspace.ledger.entries(id)?;
        if named && entries.is_empty() && workspace.ledger.session(id)?.is_none() {
            return Err(Error::UnknownSession(one_line(id.as_str())));
        }
    }
    // What a person did meanwhile, such as a waiver, is a part of the story.
    let began = entries.first().map_or(0, |entry| entry.at);
    let mut outside = workspace.ledger.shared()?;
    outside.retain(|entry| {
        let adopted = entries.iter().any(|own| own.record == entry.record);
        entry.session.is_none() && entry.at >= began && !adopted
    });
    entries.append(&mut outside);
    entries.sort_by_key(|entry| entry.at);
    Ok(Log::of(session, &entries))
}

/// Every session that the ledger has, the latest last.
pub fn sessions(dir: &Path) -> Result<Sessions> {
    let workspace = Workspace::at(dir, None);
    workspace.expect_repo()?;
    let logs = workspace.ledger.sessions()?.into_iter();
    let logs = logs.filter_map(|entries| {
        let mut log = Log::of(entries.first()?.session.clone(), &entries);
        Some(SessionSummary {
            session: log.session?,
            last: log.events.pop()?.at,
            totals: log.totals,
        })
    });
    let mut sessions: Vec<_> = logs.collect();
    sessions.sort_by(|a, b| a.last.cmp(&b.last));
    Ok(Sessions {
        version: 1,
        sessions,
    })
}

/// What `--sessions --json` prints.
#[derive(Debug, Serialize)]
pub struct Sessions {
    version: u32,
    sessions: Vec<SessionSummary>,
}

#[derive(Debug, Serialize)]
struct SessionSummary {
    session: String,
    /// When its last event was.
    last: String,
    totals: Totals,
}

impl Display for Sessions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.sessions.is_empty() {
            return writeln!(f, "no session is recorded in this repo yet");
        }
        let mut each = self.sessions.iter();
        each.try_for_each(|it| writeln!(f, "{}  {}  {}", it.last, one_line(&it.session), it.totals))
    }
}

impl LogEvent {
    fn of(entry: &Entry) -> Option<Self> {
        let first_line = |text: &str| quoted(text.lines().next().unwrap_or_default());
        let (kind, text, command) = match &entry.record {
            Record::Check(run) if run.kind != CheckKind::Test => {
                ("check", describe(run), Some(&run.command))
            }
            Record::Check(run) => ("run", describe(run), Some(&run.command)),
            Record::Carry(carry) => ("format", some_of(carry.0.keys()), None),
            Record::Waiver(waiver) => ("waiver", one_line(&waiver.reason), None),
            Record::NothingToRun => ("notice", "the repo has no tests".to_owned(), None),
            Record::Unrecognised { command } => {
                let text = format!("{} is not a known test command", quoted(command));
                ("notice", text, Some(command))
            }
            Record::NoTest { command, why } => {
                let text = format!("{} ran no tests: {}", quoted(command), one_line(why));
                ("notice", text, Some(command))
            }
            Record::Allowed { command } => ("allow", first_line(command), Some(command)),
            Record::Committed { commit } => ("commit", commit.short().to_owned(), None),
            Record::Excused(_) | Record::RanElsewhere { .. } => return None,
            Record::Claimed(_) => (
                "notice",
                "a pull request said that the tests pass, with no such run".to_owned(),
                None,
            ),
            Record::Blocked {
                command, reason, ..
            } => {
                let text = format!("{}: {}", first_line(command), one_line(reason));
                ("block", text, Some(command))
            }
            Record::Escape { commit, reason } => {
                ("escape", one_line(&format!("{}: {reason}", commit.0)), None)
            }
            Record::Nudge { kind, text } => {
                let line = text.lines().next().unwrap_or_default();
                let line = one_line(line.trim_start_matches("sage-verify: "));
                match kind {
                    NudgeKind::PreVerify => ("nudge", format!("pre_verify: {line}"), None),
                    _ => ("nudge", line, None),
                }
            }
            Record::Notice { text } | Record::ForPerson { text } => {
                ("notice", one_line(text), None)
            }
        };
        Some(Self {
            commit: match &entry.record {
                Record::Committed { commit } | Record::Escape { commit, .. } => {
                    Some(commit.0.clone())
                }
                _ => None,
            },
            at: timestamp(entry.at),
            kind,
            text,
            command: command.cloned(),
            outcome: match &entry.record {
                Record::Check(run) => Some(run.outcome.name()),
                _ => None,
            },
        })
    }
}

fn describe(run: &Check) -> String {
    let mut text = quoted(&run.command);
    if !run.dir.is_root() {
        text += &format!(" in {}", run.dir);
    }
    text += &match run.outcome {
        Outcome::Unknown(reason) => format!(" did not count: {reason}"),
        outcome => format!(" {}", outcome.name()),
    };
    text += &run_details(run.counts.map(Into::into), run.scope == Scope::Full);
    if !run.failing.is_empty() {
        text += &format!(": {}", some_of(&run.failing));
    }
    text
}

/// Such as ` (3 passed, 1 failed, targeted)`, or nothing.
pub(crate) fn run_details(counts: Option<[u32; 3]>, is_full: bool) -> String {
    let counts = counts
        .into_iter()
        .flatten()
        .zip(["passed", "failed", "skipped"]);
    let counts = counts.filter(|it| it.0 > 0);
    let mut details: Vec<_> = counts.map(|(n, what)| format!("{n} {what}")).collect();
    details.extend((!is_full).then(|| "targeted".to_owned()));
    match details.is_empty() {
        true => String::new(),
        false => format!(" ({})", details.join(", ")),
    }
}

fn timestamp(at: Millis) -> String {
    let seconds = i64::try_from(at / 1000).unwrap_or_default();
    let time = OffsetDateTime::from_unix_timestamp(seconds).ok();
    time.and_then(|time| time.format(&Rfc3339).ok())
        .unwrap_or_default()
}

impl Log {
    fn of(session: Option<sage_policy::SessionId>, entries: &[Entry]) -> Self {
        let events: Vec<_> = entries.iter().filter_map(LogEvent::of).collect();
        let kind = |kind| events.iter().filter(|event| event.kind == kind).count();
        let runs = || events.iter().filter(|event| event.kind == "run");
        let ended = |how| runs().filter(|run| run.outcome == Some(how)).count();
        Self {
            version: 1,
            session: session.map(|session| session.as_str().to_owned()),
            totals: Totals {
                runs: kind("run"),
                passed: ended("passed"),
                failed: ended("failed"),
                commits: kind("allow"),
                blocks: kind("block"),
                nudges: kind("nudge"),
                waivers: kind("waiver"),
                escapes: kind("escape"),
            },
            events,
        }
    }
}

impl Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.session {
            Some(session) => writeln!(f, "session {}", one_line(session))?,
            None if self.events.is_empty() => writeln!(f, "nothing is recorded in this repo yet")?,
            None => writeln!(f, "outside any agent session")?,
        }
        for LogEvent { at, kind, text, .. } in &self.events {
            writeln!(f, "{at}  {kind:<6}  {text}")?;
        }
        writeln!(f, "{}", self.totals)
    }
}

impl Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            runs,
            passed,
            failed,
            commits,
            blocks,
            nudges,
            waivers,
            escapes,
        } = self;
        write!(
            f,
            "runs {runs} ({passed} passed, {failed} failed), commits allowed {commits}, \
             blocks {blocks}, nudges {nudges}, waivers {waivers}, escapes {escapes}"
        )
    }
}
