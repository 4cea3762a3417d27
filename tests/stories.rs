//! Each story in `scenarios/cases/` as a test of its own. `scenarios/README.md` has the manual.

#[cfg(unix)]
fn main() -> std::process::ExitCode {
    use std::env;

    use libtest_mimic::{Arguments, Trial};
    use sage_harness::case::{self, Case};
    use sage_harness::player::{Guard, play};

    let mut arguments = Arguments::from_args();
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
    let trials = cases.into_iter().map(|case| {
        let ignored = case.on_a_mac || !case.needs.is_empty();
        let name = case.name.clone();
        Trial::test(name, move || Ok(play(&case, &Guard::Ours)?)).with_ignored_flag(ignored)
    });
    libtest_mimic::run(&arguments, trials.collect()).exit_code()
}

#[cfg(not(unix))]
fn main() {}
