//! Projects and their recipes, and the running of them.
