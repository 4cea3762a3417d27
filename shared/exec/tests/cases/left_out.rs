//! What a detected plan must not run.

use sage_exec::{RunOptions, run};
use sage_project::{Phase, plan};

use crate::tree;

/// Why each command of this phase was left out. The others stop at an unset variable.
fn left_out(phase: Phase, files: &[&str]) -> Vec<String> {
    let root = tree(files);
    let mut plan = plan(root.path());
    for recipe in &mut plan.recipes {
        let lines = recipe.bootstrap.iter_mut().chain(&mut recipe.build);
        lines.for_each(|line| line.push_str(" ${stop?}"));
    }
    let options = RunOptions {
        phases: Some(vec![phase]),
        ..RunOptions::default()
    };
    let skipped = run(&plan, &options, &mut []).skipped.into_iter();
    skipped.map(|it| it.reason).collect()
}

fn package(scripts: &str) -> String {
    format!(
        r#"package.json: {{"dependencies": {{"a": "1"}}, "scripts": {{"test": "mocha", {scripts}}}}}"#
    )
}

#[test]
fn a_build_that_changes_a_service() {
    for (command, is_left_out) in [
        ("drizzle-kit migrate", true),
        ("npx prisma migrate deploy", true),
        ("prisma db push", true),
        ("tsx lib/db/migrate", true),
        ("node scripts/seed-db.js", true),
        ("knex migrate:latest", true),
        ("python manage.py migrate", true),
        ("alembic upgrade head", true),
        ("wrangler deploy", true),
        ("npm install -g pnpm", true),
        ("prisma generate", false),
        ("prisma migrate diff", false),
        ("NODE_ENV=test knex migrate:latest", false),
        ("esbuild src/migrate.ts", false),
        ("cp -r migrate dist", false),
        ("echo now run psql", false),
    ] {
        let scripts = format!(r#""db": "{command}", "build": "npm run db && tsc""#);
        let expected = is_left_out.then(|| format!("it runs `{command}`"));
        assert_eq!(
            left_out(Phase::Build, &[&package(&scripts)]),
            Vec::from_iter(expected),
            "{command}"
        );
    }
}

#[test]
fn a_manifest_may_name_it() {
    let package = package(r#""build": "prisma db push""#);
    let manifest = r#".sage/environment.json: {"recipe": {"build": "npm run build"}}"#;
    assert_eq!(left_out(Phase::Build, &[&package, manifest]), [""; 0]);
}

#[test]
fn an_install_that_reaches_outside() {
    let migrates = package(r#""postinstall": "prisma migrate deploy""#);
    let generates = package(r#""postinstall": "prisma generate""#);
    let own_gems = ".bundle/config: BUNDLE_PATH: \"vendor/bundle\"";
    for (files, expected) in [
        (&[&*migrates][..], Some("it runs `prisma migrate deploy`")),
        (&[&generates], None),
        (
            &[&generates, ".npmrc: virtual-store-dir = ../store\r\n"],
            Some(".npmrc names ../store, outside the project"),
        ),
        (&[&generates, ".npmrc: virtual-store-dir=.store"], None),
        (
            &["Gemfile", "spec/a_spec.rb"],
            Some("it installs into the gems of all projects"),
        ),
        (&["Gemfile", "spec/a_spec.rb", own_gems], None),
    ] {
        assert_eq!(
            left_out(Phase::Bootstrap, files),
            Vec::from_iter(expected),
            "{files:?}"
        );
    }
}
