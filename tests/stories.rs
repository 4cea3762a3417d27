//! Each story in `scenarios/cases/` as a test of its own. `scenarios/README.md` has the manual.

#[cfg(unix)]
fn main() -> std::process::ExitCode {
    use std::collections::HashMap;
    use std::env;

    use libtest_mimic::{Arguments, Trial};
    use sage_harness::case::{self, Case};
    use sage_harness::player::{Guard, play};

    /// Unless names or a folder are given, a quick run plays this many stories of each file: the last ones.
    const QUICK_STORIES: usize = 25;

    let mut arguments = Arguments::from_args();
    let is_by_name = arguments.filter.is_some() || env::var_os("SAGE_SCENARIO_DIR").is_some();
    let mut cases = case::read_all();
    let step = env::var("SAGE_MAC_EVERY").map_or(12, |step| step.parse().expect("a whole number"));
    let portable = cases
        .iter()
        .filter(|case| case.needs.is_empty() && !case.on_a_mac);
    let again = portable.step_by(step).map(|case| Case {
        name: format!("mac:{}", case.name),
        on_a_mac: true,
        ..case.clone()
    });
    cases.extend(Vec::from_iter(again));
    if let Some(names) = arguments.filter.take_if(|names| names.contains(',')) {
        cases.retain(|case| names.split(',').any(|name| case.name.contains(name)));
    }
    let mut later = HashMap::<String, usize>::new();
    let trials = cases.into_iter().rev().map(|case| {
        let file = case.name.split('/').next().unwrap_or_default();
        let place = later.entry(file.to_owned()).or_default();
        *place += 1;
        let is_left_out = *place > QUICK_STORIES && !is_by_name;
        let ignored = is_left_out || case.on_a_mac || !case.needs.is_empty();
        let name = case.name.clone();
        Trial::test(name, move || Ok(play(&case, &Guard::Ours)?)).with_ignored_flag(ignored)
    });
    let mut trials: Vec<_> = trials.collect();
    trials.reverse();
    libtest_mimic::run(&arguments, trials).exit_code()
}

#[cfg(not(unix))]
fn main() {}
