//! Why the engine could not do its work. In a hook, each of these allows.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read the repo: {0}")]
    Git(#[from] sage_git::Error),
    #[error("cannot use the ledger: {0}")]
    State(#[from] sage_state::Error),
    #[error("the tests passed, but that could not be recorded: {0}")]
    LostPass(String),
    #[error(transparent)]
    Payload(#[from] sage_host::Error),
    #[error(transparent)]
    Limit(#[from] sage_tools::Limit),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("the payload is larger than {0} bytes")]
    TooLarge(u64),
    #[error("`{0}` is no range of commits in this repo")]
    BadRange(String),
    #[error("the range has more than {0} commits")]
    TooManyCommits(usize),
    #[error("not in a git repository")]
    NoRepo,
    #[error("no agent session has been seen in this repo")]
    NoSession,
    #[error("this repo has no record of the session `{0}`")]
    UnknownSession(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
