//! Each story in `scenarios/cases/` as a test of its own. `scenarios/README.md` has the manual.

#[cfg(unix)]
fn main() -> std::process::ExitCode {
    use libtest_mimic::{Arguments, Trial};
    use sage_harness::case;
    use sage_harness::player::{Guard, play};

    let mut arguments = Arguments::from_args();
    let mut cases = case::read_all();
    if let Some(names) = arguments.filter.take_if(|names| names.contains(',')) {
        cases.retain(|case| names.split(',').any(|name| case.name.contains(name)));
    }
    let trials = cases.into_iter().map(|case| {
        let ignored = !case.needs.is_empty();
        let name = case.name.clone();
        Trial::test(name, move || Ok(play(&case, &Guard::Ours)?)).with_ignored_flag(ignored)
    });
    libtest_mimic::run(&arguments, trials.collect()).exit_code()
}

#[cfg(not(unix))]
fn main() {}
