//! Measures the hooks against an empty process, `git status` and Sage's scripts, and prints ratios.
//!
//!     cargo bench -p sage-bench -- [PEER] [--real REPO] [--only PART,...]
//!
//! The two sides of each row run in turns, so that the machine's moods reach both. Every answer is
//! checked, since a hook that fails open is fast. It needs Linux, `git` and `rustc`.

mod audit;
mod caller;
mod growth;
mod observed;
mod repo;
mod rows;
mod timing;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

#[derive(Parser)]
struct Options {
    /// A folder with Sage's sage-verify-gate.sh and sage-verify-tracker.sh
    peer: Option<PathBuf>,
    /// A repository to clone and measure as well
    #[arg(long, value_name = "REPO")]
    real: Option<PathBuf>,
    /// The program checkwash, from PyPI, to compare `sage-verify audit` with
    #[arg(long, value_name = "PROGRAM")]
    checkwash: Option<PathBuf>,
    /// A folder with clones, named OWNER+NAME, of the repositories in audit-commits.tsv
    #[arg(long, value_name = "DIR")]
    clones: Option<PathBuf>,
    /// The parts to run [default: all]
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    only: Vec<Part>,
    /// The folder of the hooks to measure [default: it makes a release build]
    #[arg(long, value_name = "DIR")]
    bin: Option<PathBuf>,
    /// Where the repositories are made, and kept for the next time; they take 3 GB
    #[arg(long, value_name = "DIR", default_value = env!("CARGO_TARGET_TMPDIR"))]
    scratch: PathBuf,
    /// Passed by `cargo bench`, and not by `cargo test`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Ordinary,
    Verdict,
    Story,
    Observed,
    Ledger,
    Untracked,
    Growth,
    Large,
    Push,
    Huge,
    Real,
    Binaries,
    Audit,
}

fn main() {
    timing::serve_as_gauge();
    let options = Options::parse();
    if !options.bench {
        return;
    }
    let bench = caller::Bench::new(&options);
    timing::heading();
    for part in Part::value_variants() {
        if !options.only.is_empty() && !options.only.contains(part) {
            continue;
        }
        match part {
            Part::Ordinary => rows::ordinary(&bench),
            Part::Verdict | Part::Story if options.peer.is_none() => {}
            Part::Verdict => rows::verdict(&bench),
            Part::Story => rows::story(&bench),
            Part::Observed => observed::rows(&bench),
            Part::Ledger => rows::ledger(&bench),
            Part::Untracked => rows::untracked(&bench),
            Part::Growth => {
                growth::changed(&bench);
                growth::untracked(&bench);
            }
            Part::Large => rows::at_scale(&repo::Repo::generated(&bench, "large", 50_000)),
            Part::Push => {
                for (name, files) in [("push", 1000), ("large", 50_000)] {
                    rows::push(&repo::Repo::generated(&bench, name, files));
                }
            }
            Part::Huge => rows::at_scale(&repo::Repo::generated(&bench, "huge", 500_000)),
            Part::Real => {
                if let Some(source) = &options.real {
                    rows::at_scale(&repo::Repo::cloned(&bench, source));
                }
            }
            Part::Binaries => rows::binaries(&bench),
            Part::Audit => {
                audit::speed(&bench, options.checkwash.as_deref());
                if let Some(clones) = &options.clones {
                    audit::accuracy(&bench, options.checkwash.as_deref(), clones);
                }
            }
        }
    }
    let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    let load: Vec<_> = load.split(' ').take(3).collect();
    println!("\nLoad average at the end: {}", load.join(" "));
}
