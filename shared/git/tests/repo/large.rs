//! Files that are hashed without being held in memory, or without their filter.

use crate::sandbox::Sandbox;

#[test]
fn line_ends_of_large_files_are_converted_as_git_does() {
    let sandbox = Sandbox::new();
    // Lines of 17 bytes put a CR at the end of the first MiB.
    let text = "123456789012345\r\n".repeat(62_000);
    assert_eq!(text.as_bytes()[(1 << 20) - 1], b'\r');
    for kind in ["auto", "text", "plain"] {
        for (name, end) in [("crlf", ""), ("binary", "\0"), ("cr", "\r")] {
            let file = sandbox.root.join(format!("{name}.{kind}"));
            std::fs::write(file, text.clone() + end).unwrap();
        }
    }
    sandbox.sh("printf '*.auto text=auto\\n*.text text\\n' > .gitattributes");
    sandbox.check_snapshot("");
}

#[test]
#[ignore = "needs git-lfs"]
fn an_lfs_file_has_its_pointers_id_and_is_not_stored() {
    let sandbox = Sandbox::new();
    sandbox.sh("git lfs install --local && git lfs track '*.bin' && seq 5000 > model.bin");
    let snapshot = sandbox.open().snapshot().unwrap();
    assert_eq!(sandbox.sh("find .git -path '*/lfs/objects/*' -type f"), "");
    let id = sage_policy::BlobId::new(sandbox.sh("git hash-object model.bin"));
    let found = snapshot
        .changes
        .get(&sage_policy::RepoPath::new("model.bin"));
    assert_eq!(found, Some(&sage_policy::Content::Blob(id)));
}
