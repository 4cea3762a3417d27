//! Installs, removes and checks the hooks.
