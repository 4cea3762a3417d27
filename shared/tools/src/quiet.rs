//! Commands that write no code and make no commit.
//!
//! What a build or an install leaves behind is output, not a change to the code that was tested.

use super::args::{Args, mentions, whole};
use super::names::{listed, tool};
use crate::{Action, Context, Invocation};

const PROGRAMS: &str = ": true false echo printf test [ [[ pwd ls ll dir tree cat bat tac nl head tail less more wc grep egrep \
    fgrep rg ag ack sed gsed awk gawk mawk cut tr sort uniq paste join comm column fold fmt rev seq yes expr bc diff cmp \
    delta jq yq xxd od hexdump strings base64 file stat du df basename dirname realpath readlink which whereis type command \
    hash man help printenv env uname hostname whoami id date uptime nproc free ps pgrep top lsof ss netstat kill pkill killall \
    jobs wait sleep clear tput stty sync mkdir rmdir mktemp chmod chown chgrp umask ulimit read export unset set shopt \
    alias declare local readonly md5sum sha*sum cksum cloc tokei curl ping dig nslookup nc open xdg-open pbcopy ldd nm objdump \
    mypy pyright basedpyright ty pyre pytype flake8 pylint pyflakes pycodestyle pydocstyle bandit vulture pip-audit twine \
    sphinx-build mkdocs virtualenv venv py_compile compileall json.tool build coverage codecov coveralls \
    tsc tsgo vue-tsc svelte-check tsd attw publint knip jshint flow webpack rollup esbuild tsup tsdown swc babel \
    shellcheck hadolint yamllint actionlint zizmor cspell vale commitlint staticcheck golint govulncheck gosec \
    phpstan psalm phpcs brakeman srb cppcheck cpplint detekt luacheck \
    cc c++ gcc g++ clang clang++ rustc rustup javac cmake ninja meson configure pkg-config apt apt-get apk dnf yum brew";

/// Programs that are quiet only with these subcommands.
#[rustfmt::skip]
const SUBCOMMANDS: &[(&str, &str)] = &[
    ("cargo", "build b check c doc d clean tree metadata fetch bench audit deny machete udeps package install search info \
        version help nextest locate-project semver-checks expand"),
    ("go", "build vet list env version doc install clean help"),
    ("npm", "ci install i ls list view info outdated audit why explain whoami config cache root prefix ping help"),
    ("pnpm", "install i ls list why outdated audit store fetch config"),
    ("yarn", "install list why info outdated audit cache config"),
    ("bun", "install i pm outdated build"),
    ("deno", "check info cache doc install"),
    ("vite next nuxt astro ng", "build check"),
    ("playwright cypress", "install install-deps show-report verify"),
    ("dprint", "check"),
    ("pip pipx", "*"),
    ("uv", "sync pip venv tree build python tool cache"),
    ("poetry pdm pipenv hatch pixi rye", "install sync show list info check build env graph config"),
    ("conda mamba micromamba", "install create activate deactivate list info env"),
    ("pre-commit", "install"),
    ("bundle", "install check list show info config outdated"),
    ("gem", "install list build"),
    ("composer", "install validate show audit outdated dump-autoload"),
    ("dotnet", "build restore clean pack publish list tool"),
    ("swift zig", "build version"),
    ("mix", "compile deps.get deps.compile credo dialyzer docs local.*"),
    ("dart flutter", "analyze doctor build compile"),
    ("bazel bazelisk", "build query cquery info clean version"),
    ("mvn mvnw", "clean compile test-compile validate dependency:* help:* *:check"),
    ("gradle gradlew", "clean assemble* compile* classes testClasses jar tasks projects dependencies lint* *Check detekt javadoc"),
    ("terraform tofu", "validate plan show"),
    ("docker podman", "ps images logs inspect build pull push stop start rm rmi info version compose"),
    ("docker-compose", "up down ps logs build pull stop restart config"),
    ("kubectl", "get describe logs"),
    ("gh glab", "api auth issue run release search status workflow browse label pr mr"),
];

/// Words that take a command above out of the table: it runs or writes something after all.
#[rustfmt::skip]
const UNLESS: &[(&str, &str)] = &[
    ("gh glab", "checkout co merge download develop"),
    ("npm pnpm yarn", "fix --fix"),
    ("uv", "compile"),
    ("docker podman docker-compose", "run exec cp --exit-code-from* --abort-on-container-exit"),
    ("cmake", "-P -E --workflow"),
    ("zig", "run"),
    ("find", "-delete -exec -execdir -ok -okdir -fprint* -fls"),
    ("awk gawk mawk", "*system(*"),
    ("fd fdfind", "-x -X --exec*"),
    ("env command", "-S*"),
];

pub fn classify(call: &Invocation, _: &Context) -> Option<Action> {
    let tool = tool(call);
    let row = |rows: &[(&str, &'static str)]| {
        rows.iter().find(|row| listed(row.0, tool)).map(|row| row.1)
    };
    let is_quiet = matches!(call.args(), [only] if listed("--help --version", &only.text))
        && !tool.is_empty()
        || listed(PROGRAMS, tool)
        || listed("find fd fdfind", tool)
        || row(SUBCOMMANDS).is_some_and(|quiet| {
            let args = Args::parse(
                call.args(),
                whole("-C --prefix --dir --cwd --filter -F --workspace -f -pl -p -R --repo"),
            );
            let mut goals = args
                .operands
                .iter()
                .filter(|word| !word.text.starts_with('+'));
            match tool {
                "mvn" | "mvnw" | "gradle" | "gradlew" => goals.all(|goal| {
                    listed(quiet, goal.text.rsplit(':').next().unwrap_or_default())
                        || listed(quiet, &goal.text)
                }),
                _ => goals.next().is_none_or(|goal| listed(quiet, &goal.text)),
            }
        });
    let acts = row(UNLESS).is_some_and(|words| mentions(call.args(), words));
    (is_quiet && !acts).then_some(Action::Quiet)
}
