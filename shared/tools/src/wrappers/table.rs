//! The wrappers, one row each. Lists of options are as `args` describes them.

use super::{Unwrapped, contain};
use crate::args::{Syntax, getopt, whole};

pub struct Wrapper {
    pub commands: &'static str,
    pub syntax: Syntax,
    /// What it does to the command.
    pub effect: fn(&mut Unwrapped),
    /// How many operands of its own come first: a duration, an image.
    pub operands: usize,
    /// The words after which the command starts, if it does not simply follow the options.
    pub separator: &'static str,
    /// Options under which it is no wrapper.
    pub unless: &'static str,
    /// Options that change the directory.
    pub dir: &'static str,
    /// Options that set a variable, and those that remove one.
    pub env: &'static str,
    pub unset: &'static str,
    /// Options that make it return at once.
    pub detaching: &'static str,
    /// Options whose value is a shell line to run.
    pub shell: &'static str,
    /// Options under which the command is a Python module.
    pub module: &'static str,
    /// Whether `NAME=value` words may stand before the command.
    pub assigns: bool,
    /// Whether the command may be one quoted shell line.
    pub takes_line: bool,
    /// Whether the command may be a Python file.
    pub runs_python: bool,
    /// Whether the command may be the name of one of the project's scripts.
    pub runs_scripts: bool,
}

const fn row(commands: &'static str, valued: &'static str) -> Wrapper {
    Wrapper {
        commands,
        syntax: getopt(valued),
        effect: |_| {},
        operands: 0,
        separator: "",
        unless: "",
        dir: "",
        env: "",
        unset: "",
        detaching: "",
        shell: "",
        module: "",
        assigns: false,
        takes_line: false,
        runs_python: false,
        runs_scripts: false,
    }
}

const UV: &str = "-p --python -w --with --with-* --from --directory --project --package --extra --group \
    --only-group --no-group --no-extra --env-file --index --index-url --default-index --extra-index-url --resolution \
    --prerelease --exclude-newer --cache-dir --config-file --color --python-preference --link-mode -P \
    --*-package --upgrade-group -f --find-links -c --constraints --spec -i --index-strategy --fork-strategy \
    --keyring-provider -C --config-setting --python-platform --allow-insecure-host";
const CONTAINER: &str = "-e --env --env-file -v --volume --volumes-from --mount -w --workdir -u --user --name --network \
    --net -p --publish --project-name --platform --entrypoint -f --file --profile --project-directory -l --label -m \
    --memory --cpus --gpus --add-host --cap-add --cap-drop --security-opt --shm-size --tmpfs --ulimit --device --pull \
    --link -h --hostname --ipc --pid --userns --group-add --index --context -H --host --ansi --progress --dns --restart";

#[rustfmt::skip]
pub const WRAPPERS: &[Wrapper] = &[
    // The shell and the system.
    Wrapper { unless: "-v -V", ..row("command", "") },
    row("builtin, nohup, unbuffer, chronic, caffeinate, winpty, dbus-run-session, eatmydata, busybox", ""),
    row("exec", "-a"),
    Wrapper { dir: "-C --chdir", unset: "-u --unset", shell: "-S --split-string", assigns: true,
        ..row("env", "-C --chdir -u --unset -S --split-string") },
    Wrapper { unless: "-l -e -v -k", dir: "-D --chdir", detaching: "-b", assigns: true,
        ..row("sudo, doas", "-u --user -g --group -D --chdir -p -C") },
    Wrapper { assigns: true, ..row("time, gtime", "-f --format -o --output") },
    Wrapper { effect: |it| it.modifiers.may_be_killed = true, operands: 1, ..row("timeout, gtimeout", "-s --signal -k --kill-after") },
    row("nice, ionice", "-n --adjustment -c --class"),
    Wrapper { operands: 1, unless: "-p", ..row("taskset, chrt", "") },
    row("stdbuf", "-i -o -e"),
    Wrapper { detaching: "-f --fork", ..row("setsid", "") },
    Wrapper { operands: 1, shell: "-c --command", ..row("flock", "-w --timeout -E -c --command") },
    Wrapper { effect: |it| it.status_is_true = false, unless: "-e --return", operands: 1, shell: "-c --command", ..row("script", "-c --command") },
    row("xvfb-run", "-s --server-args -n --server-num -e --error-file -f --auth-file -w --wait -p"),
    row("valgrind", ""),
    // rtk condenses a command's output. Early releases end these two forms with 0 whatever happened.
    Wrapper { effect: |it| it.status_is_true = false, takes_line: true, ..row("rtk test, rtk err, rtk summary", "") },
    row("rtk proxy, rtk", ""),
    row("xcrun", "--sdk --toolchain"),
    Wrapper { effect: |it| it.modifiers.repeated = true,
        ..row("xargs", "-I -n --max-args -P --max-procs -L -d --delimiter -a --arg-file -s -E") },
    Wrapper { effect: |it| (it.modifiers.repeated, it.status_is_true) = (true, false), takes_line: true, ..row("watch", "-n --interval") },
    // Environments and version managers.
    Wrapper { assigns: true, ..row("cross-env", "") },
    Wrapper { assigns: true, takes_line: true, ..row("cross-env-shell", "") },
    Wrapper { env: "-v", ..row("dotenv run, dotenv, dotenvx run, env-cmd", "-e -f --file --env-file -v -c") },
    Wrapper { separator: "--", dir: "-C --cd", shell: "-c --command", ..row("mise exec, mise x, rtx exec", "-C --cd -c --command") },
    Wrapper { separator: "--", ..row("doppler run, op run, infisical run, devbox run, flox activate, opam exec, fnm exec, volta run", "") },
    row("asdf exec, pyenv exec, rbenv exec, nodenv exec", ""),
    Wrapper { operands: 1, ..row("direnv exec, rustup run, nvm exec", "") },
    Wrapper { separator: "-c --command", ..row("nix develop, nix shell", "") },
    Wrapper { separator: "--run --command", takes_line: true, ..row("nix-shell", "") },
    // Python. `uv run --project` and `--package` choose an environment, and leave the directory alone.
    Wrapper { dir: "--directory", module: "-m --module", runs_python: true, ..row("uv run, uv tool run, uvx, pipx run", UV) },
    Wrapper { dir: "-C --directory", runs_python: true, ..row("poetry run", "-C --directory -P --project") },
    Wrapper { runs_scripts: true, runs_python: true, ..row("pipenv run, pdm run, rye run", "-p --project --venv") },
    Wrapper { runs_scripts: true, ..row("hatch run, pixi run", "-e --env --environment --manifest-path") },
    Wrapper { dir: "--cwd", ..row("conda run, mamba run, micromamba run", "-n --name -p --prefix --cwd -r --root-prefix") },
    Wrapper { effect: |it| it.modifiers.coverage = true, module: "-m --module", runs_python: true,
        ..row("coverage run", "--source --include --omit --rcfile --data-file --context --concurrency") },
    // JavaScript. With a workspace option these run in several places, which `scripts` follows.
    Wrapper { unless: "-w --workspace --workspaces -ws", shell: "-c --call",
        syntax: whole("-p --package -c --call -w --workspace --prefix"), ..row("npx, npm exec, npm x, pnpx, bunx, bun x", "") },
    Wrapper { unless: "-r --recursive -F --filter", dir: "-C --dir --cwd",
        ..row("pnpm exec, pnpm dlx, yarn exec, yarn dlx", "-C --dir --cwd -F --filter -p --package") },
    row("corepack", ""),
    Wrapper { effect: |it| it.modifiers.coverage = true, ..row("c8, nyc", "-r --reporter -x --exclude -n --include -o --reports-dir --report-dir \
        --temp-directory --temp-dir --lines --branches --functions --statements -i --require -e --extension -c --config --src") },
    // Other languages.
    row("bundle exec, bundler exec, composer exec, carton exec, fvm, spring", "--gemfile"),
    row("go tool", ""),
    // Containers. Their paths are not the host's, so `-w` moves nothing.
    Wrapper { effect: contain, operands: 1, env: "-e --env", detaching: "-d --detach",
        ..row("docker run, docker exec, docker compose run, docker compose exec, docker-compose run, docker-compose exec, \
            podman run, podman exec, podman compose run, podman compose exec, podman-compose run, podman-compose exec", CONTAINER) },
    Wrapper { effect: contain, ..row("devcontainer exec, ddev exec", "--workspace-folder") },
    Wrapper { effect: |it| it.modifiers.recorded = true, ..row("sage-verify run", "") },
];
