//! The rules. `docs/rules.md`, and the pages that it links to, say the same in words.

mod backing;
mod checks;
pub mod commit;
mod compare;
mod doubts;
mod evidence;
mod failures;
pub mod guard;
mod hint;
pub mod no_tests;
pub mod range;
pub mod receipt;
pub mod recording;
mod selection;
pub mod turn;
mod untracked;
mod way_out;
mod weakened;
pub mod why_not;
