//! Installs, removes and checks the hooks.
//!
//! We are a guest in every file that we touch. All changes are worked out in memory first, so a
//! file that cannot be understood stops the command before anything is written.

mod doctor;
mod edit;
mod error;
mod files;
mod git_hook;
mod hosts;
mod install;
mod place;
mod plan;
mod programs;
mod report;
mod undo;

pub use doctor::doctor;
pub use error::Error;
pub use hosts::InstallScope;
pub use install::{SetupRequest, install, uninstall};
pub use report::{Label, ReportLine, SetupReport};
