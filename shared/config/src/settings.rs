//! The settings, and their defaults.

use sage_policy::Strictness;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Config {
    /// The master switch.
    pub hard_enforcement: bool,
    /// False opts out of the commit gate.
    pub verify_gate: bool,
    /// More commands that count as a full run.
    pub test_commands: Vec<String>,
    /// Commands, such as a linter, that must have passed too. They never stand in for tests.
    pub checks: Vec<String>,
    /// More commands that carry evidence over their changes.
    pub formatters: Vec<String>,
    /// Globs of paths that need a test run, whatever they look like.
    pub code: Vec<String>,
    /// Globs of paths that need none.
    pub prose: Vec<String>,
    pub require: Require,
    pub evidence: EvidenceFrom,
    pub git_hook: GitHookMode,
    pub recover: Recover,
    /// Whether a test step whose status its line would hide goes through our recorder.
    pub observe: bool,
    pub when_tests_cannot_run: CannotRun,
    /// What a push of untested code meets.
    pub push: Strictness,
    /// What a commit that weakens a failing test meets.
    pub weakened: Strictness,
    pub on_stop: OnStop,
    pub claim_check: bool,
    pub verify_guidance: bool,
    /// How often in a turn the `pre_verify` commands may send the agent back.
    pub max_verify_nudges: u32,
    pub pre_verify: Vec<String>,
    /// A list's items are joined by newlines. Empty means none.
    pub coding_instructions: String,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            hard_enforcement: false,
            verify_gate: true,
            test_commands: Vec::new(),
            checks: Vec::new(),
            formatters: Vec::new(),
            code: Vec::new(),
            prose: Vec::new(),
            require: Require::default(),
            evidence: EvidenceFrom::default(),
            git_hook: GitHookMode::default(),
            recover: Recover::default(),
            observe: true,
            when_tests_cannot_run: CannotRun::default(),
            push: Strictness::default(),
            weakened: Strictness::default(),
            on_stop: OnStop::default(),
            claim_check: true,
            verify_guidance: true,
            max_verify_nudges: 3,
            pre_verify: Vec::new(),
            coding_instructions: String::new(),
        }
    }
}

/// Which passing runs are enough.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Require {
    #[default]
    Any,
    Full,
}

/// Whose runs count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EvidenceFrom {
    #[default]
    Session,
    Any,
}

/// What the git hook does when evidence is lacking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GitHookMode {
    #[default]
    Run,
    Block,
}

/// What the agent's gate does when evidence is lacking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Recover {
    #[default]
    Tell,
    Run,
}

/// What becomes of a commit after a run was tried and could not start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CannotRun {
    #[default]
    Block,
    Allow,
}

/// Whether the end of a turn is checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnStop {
    /// On, except on chat and messaging surfaces.
    #[default]
    Auto,
    On,
    Off,
}
