//! The text of a verdict. Users' scripts match on "run the tests", on "since the last test run",
//! and on the command in backticks on the `hint:` line.

mod commit;
mod note;
mod push;
mod shell_dir;
mod turn;
mod weakened;

pub use note::Audience;
pub use push::OutOfView;
pub use shell_dir::ShellDir;
pub use turn::NudgeStyle;

const NO_KNOWN_WAY: &str =
    "run the tests if you know a way; we know none, so this may need the user";

/// Says who must act. Told only to run the tests, a weak model passes that on to the user and stops.
fn run_them(tests: &str) -> String {
    format!(
        "your next step is to run the tests ({}) yourself, with your shell tool",
        crate::quoted(tests)
    )
}
