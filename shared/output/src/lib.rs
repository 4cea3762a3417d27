//! The old name of `sage_tools::output`, until its users have moved.

pub use sage_command::output::*;
