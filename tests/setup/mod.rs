//! `install`, `uninstall` and `doctor`, as a person sees them.

mod audit;
mod cli;
mod doctor;
mod git_hook;
mod install;
mod managers;
mod registrations;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use sage_harness::Room;

/// The status and the output of a line of bash.
fn see(room: &Room, line: &str) -> String {
    room.transcript(room.command("bash").args(["-c", line]))
}

#[track_caller]
fn check(room: &Room, line: &str, expected: &str) {
    let seen = see(room, line);
    assert!(
        seen == expected,
        "`{line}` showed:\n{seen}\nand not:\n{expected}"
    );
}

#[track_caller]
fn shows(room: &Room, line: &str, parts: &[&str]) {
    let seen = see(room, line);
    for part in parts {
        assert!(
            seen.contains(part),
            "`{line}` did not show `{part}`:\n{seen}"
        );
    }
}

fn write_script(room: &Room, name: &str, text: &str) {
    room.write(name, text);
    fs::set_permissions(room.repo().join(name), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Every file, link and folder of the room, with its mode and content.
fn everything(room: &Room) -> BTreeMap<PathBuf, (u32, String)> {
    fn walk(dir: &Path, found: &mut BTreeMap<PathBuf, (u32, String)>) {
        for entry in fs::read_dir(dir).unwrap() {
            let path = entry.unwrap().path();
            let file = path.symlink_metadata().unwrap();
            let content = match fs::read_link(&path) {
                Ok(target) => target.display().to_string(),
                Err(_) => fs::read(&path)
                    .unwrap_or_default()
                    .escape_ascii()
                    .to_string(),
            };
            if file.is_dir() {
                walk(&path, found);
            }
            found.insert(path, (file.mode(), content));
        }
    }
    let mut found = BTreeMap::new();
    walk(room.root(), &mut found);
    found
}

#[track_caller]
fn unchanged_by(room: &Room, action: impl FnOnce()) {
    let before = everything(room);
    action();
    let after = everything(room);
    for path in before.keys().chain(after.keys()) {
        assert_eq!(after.get(path), before.get(path), "{}", path.display());
    }
}

/// Installs, which must change something once and only once, and uninstalls, which must undo it.
#[track_caller]
fn round_trip(room: &Room, flags: &str) {
    unchanged_by(room, || {
        let install = format!("sage-verify install {flags}");
        unchanged_by(room, || {
            shows(room, &format!("{install} --dry-run"), &["exit 0", "would "])
        });
        shows(room, &install, &["exit 0", "sage-verify doctor"]);
        unchanged_by(room, || {
            shows(room, &install, &["exit 0", "Already installed"])
        });
        room.sh(&format!("sage-verify uninstall {flags}"));
    });
}

/// A repo with one commit, and a test that passes while `calc.py` adds.
fn project() -> Room {
    let room = Room::new();
    room.write("calc.py", "def add(a, b):\n    return a + b\n");
    room.write(
        "test_calc.py",
        "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n",
    );
    room.write("pytest.ini", "[pytest]\n");
    room.write(".gitignore", "node_modules/\n");
    room.sh("git add -A && git commit -qm start");
    room
}
