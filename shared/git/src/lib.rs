//! The one door to git: snapshots, pending commits and the reflog.
