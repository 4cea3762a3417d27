//! Every capture, against the line for it in `captures.txt`.

use crate::{capture, captures_dir, describe, loaded, read};

pub fn names() -> Vec<String> {
    let files = std::fs::read_dir(captures_dir()).unwrap();
    let stem = |path: std::path::PathBuf| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let mut names: Vec<_> = files.map(|file| stem(file.unwrap().path())).collect();
    // These are what Codex's payloads point to.
    names.retain(|name| !name.starts_with("codex-transcript-line"));
    names.sort();
    names
}

#[test]
fn each_reads_as_listed() {
    let mut expected = include_str!("captures.txt").lines();
    for name in names() {
        let event = loaded(&capture(&name));
        let dir = event
            .dir
            .map_or("?".into(), |dir| dir.display().to_string());
        let line = format!("{name} in {dir}: {}", describe(&event.kind));
        assert_eq!(Some(line.as_str()), expected.next());
    }
    assert_eq!(expected.next(), None);
}

#[test]
fn each_shows_its_host_and_session() {
    for name in names() {
        let event = read(&capture(&name)).event;
        assert_eq!(Some(event.host.name()), name.split('-').next());
        assert!(event.session.is_some(), "{name}");
    }
}

#[test]
fn a_call_is_the_same_before_and_after() {
    use sage_host::EventKind::{After, Before};
    for host in ["claude", "codex", "gemini", "hermes", "opencode"] {
        let tool = if host == "claude" { "bash" } else { "shell" };
        let before = read(&capture(&format!("{host}-pre-{tool}"))).event.kind;
        let after = read(&capture(&format!("{host}-post-{tool}-ok"))).event.kind;
        let (Before(before), After(after, _)) = (before, after) else {
            panic!("{host}: not a pair");
        };
        assert_eq!(before, after);
        assert_eq!(before.id.is_none(), host == "gemini");
    }
}

#[test]
fn a_subagent_of_opencode_has_its_parents_session() {
    let session = |name| read(&capture(name)).event.session;
    assert_eq!(
        session("opencode-session-start-subagent"),
        session("opencode-session-start")
    );
}
