//! The writers, one row each. Lists of options are as `args` describes them.

use crate::args::{Syntax, getopt, whole};

/// Which files a writer changes.
#[derive(Clone, Copy)]
pub enum Target {
    Operands,
    /// The operands after its script, which is the first of them unless one of these options gives it.
    AfterScript(&'static str),
    /// The values of these options.
    Value(&'static str),
    /// The value of the operand `key=value`.
    Assigned(&'static str),
    /// Those operands that do not exist yet.
    Missing,
    /// Anything in the directory where it runs.
    Directory,
    Copies,
    Moves,
    /// These files of the nearest project; without an operand only if `bare`.
    Manifests {
        files: &'static str,
        bare: bool,
    },
    Patched,
    Removed,
    Anything,
}

pub struct Writer {
    pub commands: &'static str,
    pub syntax: Syntax,
    pub target: Target,
    /// The options that make it write. Empty if it always does.
    pub when: &'static str,
    /// The options that keep it from writing.
    pub unless: &'static str,
    /// The options that change the directory.
    pub dir: &'static str,
}

const fn row(commands: &'static str, valued: &'static str, target: Target) -> Writer {
    Writer {
        commands,
        syntax: getopt(valued),
        target,
        when: "",
        unless: "",
        dir: "",
    }
}

/// A package manager's commands that edit its manifest and lock file.
const fn manifests(commands: &'static str, files: &'static str, bare: bool) -> Writer {
    let valued = "-C --prefix --dir --cwd --directory -F --filter -w --workspace --registry --cache --omit --include --loglevel";
    Writer {
        unless: "-g --global --no-save --dry-run --check --locked -diff",
        dir: "-C --prefix --dir --cwd --directory",
        syntax: whole(valued),
        ..row(commands, "", Target::Manifests { files, bare })
    }
}

const NODE: &str = "package.json package-lock.json pnpm-lock.yaml yarn.lock bun.lock";
const PYTHON: &str = "pyproject.toml uv.lock poetry.lock pdm.lock";

#[rustfmt::skip]
pub const WRITERS: &[Writer] = &[
    Writer { when: "-i -I --in-place", ..row("sed, gsed", "-e --expression -f --file", Target::AfterScript("-e --expression -f --file")) },
    Writer { when: "-i", ..row("perl, ruby", "-e -E -M -I -r", Target::AfterScript("-e -E")) },
    Writer { when: "-i=inplace", ..row("awk, gawk", "-i -v -F -f", Target::AfterScript("-f")) },
    Writer { when: "-i --inplace --in-place", ..row("yq", "", Target::AfterScript("")) },
    row("tee, sponge, dos2unix, unix2dos, ed", "", Target::Operands),
    row("truncate", "-s --size -r --reference", Target::Operands),
    Writer { unless: "-c --no-create", ..row("touch", "-r --reference -d --date -t", Target::Missing) },
    row("dd", "", Target::Assigned("of")),
    row("cp, ln", "-t --target-directory -S --suffix", Target::Copies),
    Writer { unless: "-d --directory", ..row("install", "-t --target-directory -m --mode -o -g", Target::Copies) },
    Writer { unless: "-n --dry-run", ..row("rsync", "-e --exclude --include --filter", Target::Copies) },
    row("mv", "-t --target-directory -S --suffix", Target::Moves),
    row("rm, unlink, shred, trash, rimraf", "", Target::Removed),
    Writer { unless: "--dry-run", dir: "-d --directory", ..row("patch", "-p --strip -i --input -d --directory -F", Target::Patched) },
    row("apply_patch, applypatch", "", Target::Patched),
    Writer { when: "-o --output", ..row("sort", "-o --output -k -t", Target::Value("-o --output")) },
    Writer { when: "-o --output", ..row("curl", "-o --output -H -d -X -u -w -A -F -b -m", Target::Value("-o --output")) },
    Writer { when: "-O --remote-name", ..row("curl", "-H -d -X -u -w -A -F -b -m", Target::Directory) },
    Writer { when: "-O --output-document", ..row("wget", "-O --output-document", Target::Value("-O --output-document")) },
    Writer { unless: "--spider", dir: "-P --directory-prefix", ..row("wget", "-P --directory-prefix", Target::Directory) },
    Writer { when: "-x --extract", dir: "-C --directory", ..row("tar", "-C --directory -f --file", Target::Directory) },
    Writer { dir: "-C --directory", ..row("tar x*", "-C --directory", Target::Directory) },
    Writer { unless: "-l -t -p", dir: "-d", ..row("unzip", "-d", Target::Directory) },
    Writer { when: "-U --update-all", ..row("ast-grep, sg", "", Target::Anything) },
    row("gh pr checkout, go generate", "", Target::Anything),
    manifests("npm install, npm i, npm add, npm uninstall, npm remove, npm rm, pnpm add, pnpm install, pnpm i, pnpm remove, pnpm rm, \
        yarn add, yarn remove, bun add, bun install, bun remove, npm pkg set, npm pkg delete", NODE, false),
    manifests("npm update, npm dedupe, npm audit fix, pnpm update, pnpm up, yarn upgrade, yarn up, bun update", NODE, true),
    manifests("cargo add, cargo remove, cargo rm", "Cargo.toml Cargo.lock", false),
    manifests("cargo update, cargo generate-lockfile", "Cargo.lock", true),
    manifests("go get, go mod tidy, go mod edit, go mod init", "go.mod go.sum", true),
    manifests("uv add, uv remove, uv lock, poetry add, poetry remove, poetry lock, poetry update, pdm add, pdm remove, pdm lock, pdm update", PYTHON, true),
    manifests("uv version, poetry version", PYTHON, false),
    manifests("pipenv install, pipenv uninstall", "Pipfile Pipfile.lock", false),
    manifests("bundle add, bundle remove, bundle update", "Gemfile Gemfile.lock", true),
    manifests("composer require, composer remove, composer update", "composer.json composer.lock", true),
];
