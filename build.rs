//! Links the release binaries statically on Linux with glibc.
//!
//! A static hook starts faster, and one file runs on every distribution. The usual switch,
//! `-C target-feature=+crt-static`, also reaches proc macros unless `--target` is given, and a
//! package cannot set it for `cargo install --git`. So this script changes the final link alone:
//! it shadows each system library that `std` asks for with a linker script that names its archive.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// What `std` links by name, besides libc itself and the unwinder.
const LIBC_PARTS: [&str; 5] = ["m", "dl", "pthread", "rt", "util"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=SAGE_VERIFY_DYNAMIC");
    if wants_static()
        && let Err(cause) = link_statically()
    {
        println!("cargo::warning=linking dynamically: {cause}");
    }
}

fn wants_static() -> bool {
    let var = |name| env::var(name).unwrap_or_default();
    var("PROFILE") == "release"
        && var("CARGO_CFG_TARGET_OS") == "linux"
        && var("CARGO_CFG_TARGET_ENV") == "gnu"
        && !var("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        && var("SAGE_VERIFY_DYNAMIC").is_empty()
}

fn link_statically() -> Result<(), String> {
    let dir = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let linker = match env::var("RUSTC_LINKER") {
        Ok(linker) => linker,
        Err(_) if env::var("HOST") == env::var("TARGET") => "cc".to_owned(),
        Err(_) => return Err("no linker is configured for the target".to_owned()),
    };
    let find = |file: &str| locate(&linker, file);

    // These three refer to one another, so they are searched as a group.
    let core = [find("libc.a")?, find("libgcc.a")?, find("libgcc_eh.a")?];
    shadow(&dir, "c", &core)?;
    shadow(&dir, "gcc_s", &core)?;
    for name in LIBC_PARTS {
        shadow(&dir, name, &[find(&format!("lib{name}.a"))?])?;
    }
    println!("cargo::rustc-link-arg-bins=-L{}", dir.display());
    println!("cargo::rustc-link-arg-bins=-static");
    // rustc asks for `-pie`, which does not go with `-static`.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    drop_unwind_tables(&linker, &dir)
}

/// A release build aborts on a panic, so the tables for unwinding Rust code are 0.7 MB of dead
/// weight in each hook. It takes GNU ld to leave them out; whoever chose a linker keeps it.
fn drop_unwind_tables(linker: &str, dir: &Path) -> Result<(), String> {
    const GNU_LD: &str = "-fuse-ld=bfd";
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let version = Command::new(linker)
        .args([GNU_LD, "-Wl,--version"])
        .output();
    let has_gnu_ld = version.is_ok_and(|it| it.stdout.starts_with(b"GNU ld"));
    if has_gnu_ld && linker == "cc" && !flags.contains("link") {
        let script = dir.join("small.ld");
        let rule = "SECTIONS { /DISCARD/ : { *.rcgu.o(.eh_frame) } } INSERT BEFORE .text;\n";
        write(&script, rule)?;
        println!("cargo::rustc-link-arg-bins={GNU_LD}");
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
    Ok(())
}

/// Where the C compiler finds `file`. It echoes the bare name of a file that it lacks.
fn locate(linker: &str, file: &str) -> Result<PathBuf, String> {
    let output = Command::new(linker)
        .arg(format!("-print-file-name={file}"))
        .output()
        .map_err(|error| format!("cannot run {linker}: {error}"))?;
    let path = PathBuf::from(String::from_utf8_lossy(&output.stdout).trim());
    if path.is_absolute() && path.exists() {
        Ok(path)
    } else {
        Err(format!(
            "{linker} has no {file} (it comes with libc6-dev or glibc-static)"
        ))
    }
}

/// Makes `-l<name>` mean `archives`.
fn shadow(dir: &Path, name: &str, archives: &[PathBuf]) -> Result<(), String> {
    let quoted: Vec<_> = archives
        .iter()
        .map(|path| format!("\"{}\"", path.display()))
        .collect();
    let script = dir.join(format!("lib{name}.so"));
    write(&script, &format!("GROUP({})\n", quoted.join(" ")))
}

fn write(file: &Path, text: &str) -> Result<(), String> {
    fs::write(file, text).map_err(|error| format!("cannot write {}: {error}", file.display()))
}
