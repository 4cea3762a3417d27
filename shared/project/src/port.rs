//! Finds the port that a server listens on.

/// The port that a command or a server's source names: the first fitting number that follows a
/// word such as `port` or `listen` on its line.
pub fn port_in(text: &str) -> Option<u16> {
    const CUES: &[&str] = &[
        "port",
        "listen",
        "addr",
        "bind",
        "127.0.0.1:",
        "localhost:",
        "0.0.0.0:",
        "\":",
        " -p ",
    ];
    text.lines().find_map(|line| {
        let line = line.trim_start().to_ascii_lowercase();
        let line = line.replace("import", "").replace("export", "");
        if line.starts_with("//") || line.starts_with('#') {
            return None;
        }
        let at = CUES.iter().filter_map(|cue| line.find(cue)).min()?;
        let words = line[at..].split(|c: char| !c.is_alphanumeric());
        words.flat_map(str::parse).find(|port| *port > 1024)
    })
}
