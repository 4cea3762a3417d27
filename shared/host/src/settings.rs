//! Where the hosts keep our hooks in a repo.

/// The files of all hosts that may register our hooks or switch them off, named from the repo's root.
pub fn registration_files() -> &'static [&'static str] {
    &[
        ".claude/settings.json",
        ".claude/settings.local.json",
        ".codex/hooks.json",
        ".cursor/hooks.json",
        ".gemini/settings.json",
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
        ".github/hooks/sage-verify.json",
        ".opencode/plugins/sage-verify.js",
    ]
}
