//! `sage-git` against real git.
#![cfg(unix)]

mod cache;
mod forms;
mod lines;
mod queries;
mod random;
mod sandbox;
