//! The text of a verdict. Users' scripts match on "run the tests", on "since the last test run",
//! and on the command in backticks on the `hint:` line.

mod commit;
mod shell_dir;
mod turn;

pub use shell_dir::ShellDir;
pub use turn::NudgeStyle;
