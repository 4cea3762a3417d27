//! Reads real commits from a clone, and says which of them bear code.

use sage_harness::Room;

/// The replay must not ask the product what code is, so it has lists of its own. They name only
/// what nobody would dispute; a commit of other files may go either way.
const SOURCE_ENDINGS: [&str; 22] = [
    ".c", ".cc", ".cjs", ".cpp", ".cs", ".cts", ".ex", ".go", ".h", ".java", ".js", ".jsx", ".kt",
    ".mjs", ".mts", ".php", ".py", ".rb", ".rs", ".swift", ".ts", ".tsx",
];
const MANIFESTS: [&str; 11] = [
    "Cargo.lock",
    "Cargo.toml",
    "Gemfile",
    "go.mod",
    "go.sum",
    "package-lock.json",
    "package.json",
    "pnpm-lock.yaml",
    "pom.xml",
    "pyproject.toml",
    "uv.lock",
];
const DOCUMENT_ENDINGS: [&str; 5] = [".md", ".rst", ".png", ".jpg", ".svg"];

/// A commit bears the greatest of what its files bear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bearing {
    /// Documents and CI workflows, which need no run.
    Documents,
    Unclear,
    Code,
}

pub enum Content {
    Deleted,
    /// What an edit tool can write.
    Text(String),
    /// Bytes, a link or a submodule.
    Other,
}

pub struct Change {
    pub path: String,
    pub content: Content,
    pub executable: bool,
    pub bearing: Bearing,
}

pub struct Commit {
    pub id: String,
    pub changes: Vec<Change>,
}

impl Commit {
    /// A merge is read as one change against its first parent.
    pub fn read(room: &Room, id: &str) -> Self {
        let listing = room.sh(&format!("git diff-tree -r -z --no-renames {id}^ {id}"));
        let fields: Vec<_> = listing.split_terminator('\0').collect();
        let changes = fields.chunks(2).map(|pair| change(room, pair[0], pair[1]));
        Self {
            id: id.to_owned(),
            changes: changes.collect(),
        }
    }

    pub fn bearing(&self) -> Bearing {
        let bearings = self.changes.iter().map(|change| change.bearing);
        bearings.max().unwrap_or(Bearing::Documents)
    }

    /// The changed code files that a fault can be written into, with their text.
    pub fn code_files(&self) -> Vec<(&str, &str)> {
        let code = self.changes.iter().filter(|c| c.bearing == Bearing::Code);
        code.filter_map(|change| match &change.content {
            Content::Text(text) => Some((change.path.as_str(), text.as_str())),
            _ => None,
        })
        .collect()
    }
}

/// `header` is `:OLD_MODE NEW_MODE OLD_BLOB NEW_BLOB STATUS`.
fn change(room: &Room, header: &str, path: &str) -> Change {
    let [_, mode, old_blob, blob, _] = header.split(' ').collect::<Vec<_>>()[..] else {
        panic!("git printed an odd line: {header}");
    };
    let content = match mode {
        "000000" => Content::Deleted,
        "100644" | "100755" => {
            let shown = room
                .command("git")
                .args(["cat-file", "blob", blob])
                .unwrap();
            String::from_utf8(shown.stdout).map_or(Content::Other, Content::Text)
        }
        _ => Content::Other,
    };
    let only_the_mode = old_blob == blob;
    Change {
        path: path.to_owned(),
        content,
        executable: mode == "100755",
        bearing: if only_the_mode {
            Bearing::Unclear
        } else {
            bearing(path)
        },
    }
}

fn bearing(path: &str) -> Bearing {
    let name = path.rsplit('/').next().unwrap_or(path);
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    // A document or a picture there may be what a test reads.
    let among_tests = path
        .split('/')
        .rev()
        .skip(1)
        .any(|dir| dir.contains("test"));
    if ends_in(&SOURCE_ENDINGS) || MANIFESTS.contains(&name) {
        Bearing::Code
    } else if path.starts_with(".github/workflows/") || ends_in(&DOCUMENT_ENDINGS) && !among_tests {
        Bearing::Documents
    } else {
        Bearing::Unclear
    }
}
