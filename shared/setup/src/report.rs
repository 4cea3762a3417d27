//! What a command has to tell the person, as data. The binary gives it colour.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    /// A file was changed, or would be; the word says how.
    Change(&'static str),
    Ok,
    Note,
    /// The hooks work, but have a hole.
    Warning,
    /// The hooks do not do their job.
    Problem,
    /// A sentence with no label.
    Plain,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReportLine {
    pub kind: Label,
    pub text: String,
    pub fix: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SetupReport {
    pub lines: Vec<ReportLine>,
}

impl SetupReport {
    pub fn count(&self, kind: Label) -> usize {
        self.lines.iter().filter(|line| line.kind == kind).count()
    }

    pub(crate) fn say(&mut self, kind: Label, text: impl Into<String>) {
        let (text, fix) = (text.into(), None);
        self.lines.push(ReportLine { kind, text, fix });
    }

    pub(crate) fn advise(&mut self, kind: Label, text: impl Into<String>, fix: impl Into<String>) {
        let (text, fix) = (text.into(), Some(fix.into()));
        self.lines.push(ReportLine { kind, text, fix });
    }
}
