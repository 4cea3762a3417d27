//! Which project a path goes with.

use super::*;

#[test]
fn a_path_goes_with_the_nearest_project_that_can_test_it() {
    let repo: &dyn RepoFacts = &Repo::default();
    for (path, expected) in [
        ("a.rs", ". rust"),
        ("Cargo.lock", ". rust"),
        ("schema.sql", ""),
        ("web/build.py", "web javascript"),
        ("web/requirements.txt", "web javascript"),
        // A lockfile above the projects of its language.
        ("pnpm-lock.yaml", "web javascript"),
        ("pubspec.lock", "apps/shop dart, side/app dart"),
        ("apps/pubspec.lock", "apps/shop dart"),
        // `side` has only tests.
        ("side/scripts/a.py", "side python"),
        ("side/tests/data.json", "side python"),
        ("side/config.yaml", ""),
    ] {
        let owner = repo.owner(&RepoPath::new(path));
        let show = |it: Project| format!("{} {}", it.dir, it.language.unwrap().name());
        let projects: Vec<_> = owner
            .iter()
            .flat_map(|it| repo.tested_in(it))
            .map(show)
            .collect();
        assert_eq!(projects.join(", "), expected, "{path}");
    }
}
