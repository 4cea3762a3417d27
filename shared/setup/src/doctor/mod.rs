//! `doctor`: finds what keeps the hooks from working. It changes nothing in the repo or the home.

mod approval;
mod registration;
mod rehearsal;

use std::collections::BTreeMap;
use std::path::Path;

use sage_git::Location;
use sage_policy::Millis;
use sage_policy::text::one_line;
use sage_state::Ledger;

use crate::edit::script::{PRE_COMMIT, PRE_PUSH};
use crate::git_hook::GitHook;
use crate::hosts::HOSTS;
use crate::place::{InstallPlace, Standing};
use crate::plan::InstallPlan;
use crate::report::{Label, SetupReport};
use crate::undo::Undo;
use crate::{Error, programs};

const MINUTE: Millis = 60_000;
const HOUR: Millis = 60 * MINUTE;
const DAY: Millis = 24 * HOUR;
/// How far back "lately" reaches.
const LATELY: Millis = 7 * DAY;
const FAULTS_SHOWN: usize = 5;

struct Doctor<'a> {
    place: &'a InstallPlace,
    repo: &'a Location,
    ledger: Ledger,
    has_programs: bool,
    report: SetupReport,
}

pub fn doctor(dir: &Path) -> Result<SetupReport, Error> {
    let place = &InstallPlace::of(dir);
    let repo = place.repo()?;
    let mut report = SetupReport::default();
    let mut doctor = Doctor {
        place,
        repo,
        ledger: Ledger::at(&repo.main_work_tree),
        has_programs: programs::report_missing(&mut report, Label::Problem),
        report,
    };
    if doctor.has_programs {
        doctor.programs();
    }
    doctor.config();
    let hosts = HOSTS.iter().filter(|spec| doctor.host(spec)).count();
    if hosts == 0 {
        // A team may want the git hook alone, as it comes through pre-commit.
        let kind = match GitHook::find(PRE_COMMIT, place).map(|hook| hook.in_force()) {
            Ok(Some(_)) => Label::Warning,
            _ => Label::Problem,
        };
        let text = "no agent host has the hooks";
        doctor.report.advise(kind, text, "sage-verify install");
    }
    doctor.git_hook();
    doctor.faults();
    let mut report = doctor.report;
    let problems = counted(report.count(Label::Problem) as u64, "problem");
    let warnings = counted(report.count(Label::Warning) as u64, "warning");
    report.say(Label::Plain, format!("\n{problems}, {warnings}"));
    Ok(report)
}

impl Doctor<'_> {
    fn programs(&mut self) {
        let dir_of = |program| Some(self.place.show(programs::find(program)?.parent()?));
        let mut dirs: Vec<_> = programs::ALL.into_iter().filter_map(dir_of).collect();
        dirs.dedup();
        let shown = dirs.join(", ");
        if dirs.len() == 1 {
            let text = format!("the programs are on PATH, in {shown}");
            return self.report.say(Label::Ok, text);
        }
        let text = format!("the programs on PATH come from different places: {shown}");
        let fix = "remove the older copies, so that all three are of one version";
        self.report.advise(Label::Warning, text, fix);
    }

    fn config(&mut self) {
        let loader = sage_config::Loader::for_user().read_only();
        let loaded = loader.load(&self.repo.work_tree, &self.repo.main_work_tree);
        for problem in &loaded.problems {
            let text = problem.in_file(&self.place.show(&problem.file));
            self.report
                .advise(Label::Problem, one_line(&text), one_line(&problem.fix));
        }
        let name = sage_config::PATH;
        let file = self.repo.work_tree.join(name);
        if let Err(error) = self.place.check_not_left_out(&[&file]) {
            self.report.advise(
                Label::Problem,
                error.message,
                error.hint.unwrap_or_default(),
            );
        } else if !loaded.config.hard_enforcement {
            let text = "enforcement is off, so the hooks do nothing";
            self.report
                .advise(Label::Problem, text, "sage-verify install");
        } else if !loaded.config.verify_gate {
            let text = "`verify_gate: false` lets every commit through";
            let fix = format!("set `verify_gate: true` in {name}");
            self.report.advise(Label::Warning, text, fix);
        } else if loaded.problems.is_empty() {
            self.report
                .say(Label::Ok, "the config is valid, and enforcement is on");
        }
        let rules = [
            ("push", loaded.config.push, "an untested push"),
            ("weakened", loaded.config.weakened, "a weakened test"),
        ];
        for (key, strictness, what) in rules {
            if loaded.config.hard_enforcement && strictness == sage_config::Strictness::Tell {
                let text = format!("{what} is reported, and not refused");
                let fix = format!("to refuse it, set `{key}: block` under `verify` in {name}");
                self.report.advise(Label::Note, text, fix);
            }
        }
        for command in &loaded.config.test_commands {
            if let Some(text) = sage_project::runs_no_tests(command, &self.repo.work_tree) {
                self.report.say(Label::Warning, text);
            }
        }
        if loaded.untrusted {
            let text = format!("`pre_verify` and `recover: run` in {name} wait for your trust");
            self.report
                .advise(Label::Warning, text, "sage-verify trust");
        }
        self.committed(&file);
    }

    /// Warns of a file that other clones and new worktrees would lack.
    fn committed(&mut self, path: &Path) {
        let kept_local = crate::install::exclusion(self.place, path)
            .is_some_and(|line| InstallPlan::new(self.place).has(&line));
        if kept_local || !path.exists() {
            return;
        }
        let (state, flag) = match self.place.standing(path) {
            Some(Standing::Untracked) => ("is not committed", ""),
            Some(Standing::Changed) => ("has changes that are not committed", ""),
            Some(Standing::Ignored) => ("is ignored by git", "-f "),
            Some(Standing::Committed) | None => return,
        };
        let name = self.place.show(path);
        let fix = format!("git add {flag}{} && git commit", self.place.pathspec(path));
        self.report
            .advise(Label::Warning, format!("{name} {state}"), fix);
    }

    fn git_hook(&mut self) {
        let fix = "sage-verify install --git-hook";
        let hook = match GitHook::find(PRE_COMMIT, self.place) {
            Ok(hook) => hook,
            Err(error) => {
                let fix = "see whether `git status` can";
                return self.report.advise(Label::Problem, error.message, fix);
            }
        };
        if let Some(path) = hook.in_force() {
            let text = format!("git hook: in {}", self.place.show(&path));
            self.report.say(Label::Ok, text);
            self.rehearsed("git hook", rehearsal::git_hook);
            if GitHook::find(PRE_PUSH, self.place).is_ok_and(|hook| hook.in_force().is_none()) {
                let text = "git hook: none for pushes, so a script's push is not judged";
                self.report.advise(Label::Note, text, fix);
            }
        } else if let Some(target) = hook.installed(&InstallPlan::new(self.place)).first() {
            let path = self.place.show(&target.path);
            let text = format!("git hook: it is in {path}, but git does not get to that file");
            let fix = format!("set up the repo's hook manager, if it has one; then: {fix}");
            self.report.advise(Label::Problem, text, fix);
        } else if Undo::load(&self.repo.git_dir).git_hook {
            let text = "git hook: it was installed here, and something has replaced it";
            let fix = format!("{fix}, or `sage-verify uninstall --git-hook` to do without");
            self.report.advise(Label::Warning, text, fix);
        } else {
            let text = "git hook: none, so a script's commit is reported only afterwards";
            self.report.advise(Label::Note, text, fix);
        }
    }

    fn rehearsed(&mut self, who: &str, play: impl FnOnce() -> Result<(), String>) {
        match self.has_programs.then(play) {
            None => {}
            Some(Ok(())) => {
                let text =
                    format!("{who}: in a throwaway repo, blocked a commit until a test passed");
                self.report.say(Label::Ok, text);
            }
            Some(Err(cause)) => self.report.advise(
                Label::Problem,
                format!("{who}: in a throwaway repo, {}", one_line(cause.trim())),
                "install the programs again, and check that no other copy comes first on PATH",
            ),
        }
    }

    fn faults(&mut self) {
        let faults = match self.ledger.faults() {
            Ok(faults) => faults,
            Err(error) => {
                let text = one_line(&format!("the ledger cannot be read: {error}"));
                let fix =
                    "delete .sage/tmp/ledger, or .sage/tmp if that is a link; it is begun afresh";
                return self.report.advise(Label::Problem, text, fix);
            }
        };
        // A hook that cannot write to the ledger cannot leave that cause in it either.
        if let Some(Err(error)) = self.ledger.exists().then(|| self.ledger.check_writable()) {
            let error = one_line(&error.to_string());
            let text = format!("the ledger cannot be written, so commits go unchecked: {error}");
            let fix = "make room on the disk, or make .sage/tmp writable";
            return self.report.advise(Label::Problem, text, fix);
        }
        let mut causes = BTreeMap::<_, (Millis, u64)>::new();
        for fault in faults.iter().filter(|fault| age(fault.at) <= LATELY) {
            let (last, count) = causes.entry((&fault.program, &fault.cause)).or_default();
            (*last, *count) = (fault.at, *count + 1);
        }
        let mut causes = Vec::from_iter(causes);
        causes.sort_by_key(|(_, (last, _))| std::cmp::Reverse(*last));
        if causes.is_empty() {
            self.report
                .say(Label::Ok, "no hook has failed open in the last week");
        }
        for ((program, cause), (last, count)) in causes.into_iter().take(FAULTS_SHOWN) {
            let (times, when) = (counted(count, "time"), ago(last));
            let text = format!("{program} failed open {times}, last {when}: {cause}");
            let fix = "see \"Failing open\" in docs/troubleshooting.md";
            self.report.advise(Label::Warning, one_line(&text), fix);
        }
    }
}

fn age(at: Millis) -> Millis {
    sage_state::now().saturating_sub(at)
}

fn ago(at: Millis) -> String {
    let age = age(at);
    let units = [(DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")];
    match units.into_iter().find(|(unit, _)| age >= *unit) {
        Some((unit, noun)) => format!("{} ago", counted(age / unit, noun)),
        None => "just now".to_owned(),
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
