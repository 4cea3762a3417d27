//! Scripts that are files of the project.

use std::path::{Path, PathBuf};

use sage_policy::text::shell_word;
use sage_policy::{Language, Scope};

use super::{Script, line_of};
use crate::args::mentions;
use crate::names::{is_test_dir, listed, promises_all_tests, promises_tests};
use crate::paths::{file_name, language_of_file, place};
use crate::{Action, Context, Invocation, Word};

/// Directories whose scripts serve the project above them.
const SCRIPT_DIRS: &str =
    "scripts script bin tools tool hack ci .ci dev etc support util utils build";

/// What the shell script at `path` does. `None` if it cannot be read.
pub fn shell_file(
    path: &Path,
    call: &Invocation,
    arguments: &[Word],
    errexit: bool,
    context: &Context,
) -> Option<Action> {
    let mut text = context.files.read(path)?;
    if file_name(path).ends_with(".ps1") {
        // Such a script succeeds whatever failed in it, unless it exits with a status.
        text = sage_shell::powershell::to_bash(&text).unwrap_or(super::COMPUTED.into()) + "; :";
    }
    let first = text.lines().next().unwrap_or_default();
    let errexit = errexit || first.starts_with("#!") && first.contains(" -e");
    let name = script_name(path);
    let script = file_script(&name, path, call, None).given(arguments);
    let shell = format!("bash {}", if errexit { "-ec" } else { "-c" });
    let line = format!(
        "{shell} {} - {}",
        shell_word(&located(&text, path)),
        line_of(arguments)
    );
    let mut steps = script.steps(&line, context);
    // A step in one branch of an `if` need not run, yet a test script that hides no status is believed.
    let hides_status = ["|", "set +e", "exit 0", " &\n"]
        .iter()
        .any(|sign| text.replace("|| exit", "").contains(sign));
    let stops = errexit || text.contains("set -e") || text.contains("errexit");
    if promises_tests(&name) && stops && !hides_status {
        steps.iter_mut().for_each(|step| step.decides_status = true);
    }
    Some(script.sum_up(steps))
}

/// The run of a script that we cannot read, if its name is the usual one for a project's tests.
pub fn conventional(path: &Path, call: &Invocation, arguments: &[Word]) -> Option<Action> {
    let name = file_name(path);
    let dir = path.parent().map_or("", file_name);
    // A bare `test.py` is as likely a scratch file or one module's tests.
    let is_runner = name.contains("run")
        || listed(SCRIPT_DIRS, dir)
        || !name.contains('.')
        || name.ends_with(".sh");
    let name = script_name(path);
    let language = language_of_file(file_name(path)).filter(|it| *it != Language::Shell);
    let only_lists = mentions(
        arguments,
        "--help -h --version --list* --dry-run --collect-only",
    );
    if !is_runner || !promises_all_tests(&name) || only_lists {
        return None;
    }
    let mut action = file_script(&name, path, call, language)
        .given(arguments)
        .by_name();
    if let (Action::Test(test), true) = (&mut action, dir == "build") {
        // One binary of a build may be one suite of many.
        test.scope = Scope::Targeted;
    }
    Some(action)
}

/// The name to judge a script by: `tests/run.sh` is `tests run.sh`.
fn script_name(path: &Path) -> String {
    let (dir, name) = (path.parent().map_or("", file_name), file_name(path));
    match is_test_dir(dir) && listed("run run.* all all.* run_all* run-all*", name) {
        true => format!("tests/{name}"),
        false => name.into(),
    }
}

fn file_script<'a>(
    name: &'a str,
    path: &Path,
    call: &'a Invocation,
    language: Option<Language>,
) -> Script<'a> {
    let serves_parent =
        |dir: &&Path| listed(SCRIPT_DIRS, file_name(dir)) || is_test_dir(file_name(dir));
    let home: Option<PathBuf> = path
        .ancestors()
        .skip(1)
        .find(|dir| !serves_parent(dir))
        .map(Path::to_owned);
    Script {
        assumed: home.map(|home| place(home, language, true)),
        ..Script::new(name, call, call.dir.as_deref(), language)
    }
}

/// `text` with the usual ways in which a script finds its own directory filled in.
///
/// They become variables, which read rightly in and out of quotes whatever the path holds.
fn located(text: &str, path: &Path) -> String {
    let mut text = text.replace("${0%/*}", "${OWN_DIR_0}");
    for own in [
        "$0",
        "${0}",
        "${BASH_SOURCE[0]}",
        "${BASH_SOURCE}",
        "$BASH_SOURCE",
    ] {
        for call in [
            format!("dirname \"{own}\""),
            format!("dirname -- \"{own}\""),
            format!("dirname {own}"),
        ] {
            text = text
                .replace(&format!("$({call})"), "${OWN_DIR_0}")
                .replace(&format!("`{call}`"), "${OWN_DIR_0}");
        }
    }
    let mut assignments = String::new();
    for (level, dir) in path.ancestors().skip(1).take(3).enumerate() {
        let up = "/..".repeat(level);
        text = text.replace(
            &format!("$(cd \"${{OWN_DIR_0}}{up}\" && pwd)"),
            &format!("${{OWN_DIR_{level}}}"),
        );
        assignments += &format!("OWN_DIR_{level}={}\n", shell_word(&dir.to_string_lossy()));
    }
    assignments + &text
}
