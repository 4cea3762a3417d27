//! The guard: which changes to what checks it an agent may make.

/// What a tool call would do to one of our files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tampering {
    WritesLedger,
    /// It switches the master switch, the commit gate or all of the host's hooks off.
    SwitchesOff,
    /// It changes, or may change, the config, a manifest or the person's trust.
    ChangesSettings,
    /// It changes, or may change, our entries among a host's or git's hooks.
    ChangesHooks,
}

/// The guard's answer, with its message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Objection {
    Block(String),
    /// The person decides. A host that cannot ask blocks.
    Ask(String),
}

impl Tampering {
    /// `file` is safe to print.
    pub fn objection(self, file: &str) -> Objection {
        let ask = |what: &str| {
            Objection::Ask(format!(
                "sage-verify: this may change {what} ({file}), and needs the user's approval: an \
                 agent may not disable its own enforcement"
            ))
        };
        match self {
            Self::WritesLedger => Objection::Block(format!(
                "sage-verify: blocked: only the hooks write to the record of test runs ({file})\n\
                 hint: run the tests, and they are recorded"
            )),
            Self::SwitchesOff => Objection::Block(format!(
                "sage-verify: blocked: an agent may not disable its own enforcement ({file})\n\
                 hint: leave it as it is; if it is in the way, say so to the user"
            )),
            Self::ChangesSettings => ask("the verification settings"),
            Self::ChangesHooks => ask("the verification hooks"),
        }
    }
}

impl Objection {
    /// To one of our commands that is for people only.
    pub fn to_command(command: &str) -> Self {
        Self::Ask(format!(
            "sage-verify: `sage-verify {command}` is the user's decision, and needs their approval"
        ))
    }

    /// A call gets one answer: the first block, or else the first question.
    pub fn strongest(all: impl IntoIterator<Item = Self>) -> Option<Self> {
        all.into_iter().min_by_key(|it| matches!(it, Self::Ask(_)))
    }
}
