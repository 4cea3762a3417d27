//! Prints how the config of a work tree is read and, on standard error, what loading it costs.
//!
//!     cargo run --release -p sage-config --example load -- DIR

use std::path::PathBuf;
use std::time::Instant;

fn main() {
    let root = PathBuf::from(std::env::args_os().nth(1).unwrap_or_else(|| ".".into()));
    let timed = || {
        let began = Instant::now();
        (sage_config::load(&root, &root), began.elapsed())
    };
    let (loaded, first) = timed();
    let mut later = [(); 101].map(|()| timed().1);
    later.sort();
    eprintln!("first load {first:?}, then a median of {:?}", later[50]);
    println!("{:#?}\nuntrusted: {}", loaded.config, loaded.untrusted);
    for problem in loaded.problems {
        println!("{problem}");
    }
}
