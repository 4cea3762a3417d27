//! Gathers the facts that the rules need, and records what happens.
//!
//! [`gate`] judges events and [`track`] records them. Neither holds a rule about evidence: those
//! are in `sage-policy`, which sees a repo through [`view`].

mod effect;
mod error;
mod evidence;
pub mod gate;
pub mod hook;
mod log;
mod no_tests;
mod pre_commit;
mod recorder;
mod snapshots;
pub mod track;
mod view;
mod waive;
mod workspace;

pub(crate) use Workspace as Site;
pub use error::{Error, Result};
pub use log::{Log, log};
pub use recorder::{Recorder, WrappedRun};
pub use waive::waive;
pub use workspace::{Workspace, session_or_latest};
