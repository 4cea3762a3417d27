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
    fs::write(&script, format!("GROUP({})\n", quoted.join(" ")))
        .map_err(|error| format!("cannot write {}: {error}", script.display()))
}
