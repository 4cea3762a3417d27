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
mod site;
mod snapshots;
pub mod track;
mod view;
mod waive;

pub use error::{Error, Result};
pub use log::{Log, log};
pub use recorder::{Recorder, WrappedRun};
pub use site::{Site, session_or_latest};
pub use waive::waive;
