//! Links the release binaries statically on Linux with glibc.
//!
//! A static hook starts faster, and one file runs on every distribution. The usual switch,
//! `-C target-feature=+crt-static`, also reaches proc macros unless `--target` is given, and a
//! package cannot set it for `cargo install --git`. So this script changes the final link alone:
//! it shadows each system library that `std` asks for with a linker script that names its archive.
//!
//! Most of what a hook costs is page faults. So the programs are linked at a fixed address, which
//! leaves no pointer to be rewritten at the start, and the code of an ordinary call is kept together.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// What `std` links by name, besides libc itself and the unwinder.
const LIBC_PARTS: [&str; 5] = ["m", "dl", "pthread", "rt", "util"];
/// Names of Rust functions, and of files in `libc.a`.
const HOT_FUNCTIONS: &str = include_str!("bins/hot-functions.txt");
const GNU_LD: &str = "-fuse-ld=bfd";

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
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // Only GNU ld does all that the script says. Whoever chose another linker keeps it.
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    if linker == "cc" && !flags.contains("link") && has_gnu_ld() {
        let script = dir.join("hot.ld");
        write(&script, &layout())?;
        println!("cargo::rustc-link-arg-bins={GNU_LD}");
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
    Ok(())
}

fn has_gnu_ld() -> bool {
    let output = Command::new("cc").args([GNU_LD, "-Wl,--version"]).output();
    output.is_ok_and(|output| output.stdout.starts_with(b"GNU ld"))
}

/// A linker script that puts [`HOT_FUNCTIONS`] ahead of all other code, and drops the half megabyte
/// of tables for unwinding Rust code, which a release build never does.
fn layout() -> String {
    let names = HOT_FUNCTIONS.lines().filter(|line| !line.starts_with('#'));
    let rules = names.map(|name| match name.ends_with(".o") {
        true => format!("*libc.a:{name}(.text .text.*)\n"),
        false => format!("*(.text.{name} .text.unlikely.{name})\n"),
    });
    let rules: String = rules.collect();
    let unwinding = "/DISCARD/ : { *.rcgu.o(.eh_frame) }";
    format!("SECTIONS {{ .text.hot : {{\n{rules}}} {unwinding} }} INSERT BEFORE .text;\n")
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

fn write(path: &Path, text: &str) -> Result<(), String> {
    fs::write(path, text).map_err(|error| format!("cannot write {}: {error}", path.display()))
}
