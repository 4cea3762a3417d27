//! Which edits leave a file's code as it was.

use sage_audit::code_digest;

#[rustfmt::skip]
const SAME: &[(&str, &str, &str)] = &[
    ("a.py", "x = 1\n", "# Kept for the old API.\n\nx = 1  # TODO: see https://example.com\n"),
    ("a.py", "def f():\n    return g(1, 2)\n", "def f():\n\t# Why.\n\treturn g(\n\t\t1,\n\t\t2\n\t)\n\t# After.\n"),
    ("a.py", "if a:\n    b()\nc()\n", "if a:\r\n    b()\r\n    # Next.\r\nc()\r\n"),
    ("a.js", "const f = () => {\n  return 1;\n};\n", "/**\n * One.\n * @returns {number}\n */\nconst f = () => {\n\treturn 1; // one\n};\n"),
    ("a.ts", "let a = <T>b;", "let a  =  <T>b; /* A cast. */"),
    ("a.rs", "fn f() -> u8 { 1 }", "//! Numbers.\n\n/// One.\nfn f() -> u8 {\n    // Always.\n    1\n}\n"),
    ("a.rs", "/// ```\n/// f();\n/// ```\nfn f() {}", "/// ```\n/// f();\n/// ```\nfn f() {\n    // Nothing.\n}"),
    ("a.go", "package a\nfunc F() {\n  g( )\n}\n", "package a\n\n// F calls g.\nfunc F() {\n\tg()\n}\n"),
    ("A.java", "class A { int f() { return 1; } }", "/** An A. */\nclass A {\n  int f() {\n    return 1;\n  }\n}\n"),
    ("a.rb", "def f\n  1\nend\n", "# One.\ndef f\n    1 # always\nend\n"),
    ("a.rb", "def f\nend\n", "def f\n  # Nothing yet.\nend\n"),
];

#[rustfmt::skip]
const DIFFERENT: &[(&str, &str, &str)] = &[
    ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
    ("a.py", "x = 'a b\\n'\n", "x = 'a  b\\n'\n"),
    ("a.py", "x = '# a'\n", "x = '# b'\n"),
    ("a.py", "x = f'{a=}'\n", "x = f'{a = }'\n"),
    ("a.py", "def f():\n    '''>>> f()\n    1'''\n", "def f():\n    '''>>> f()\n    2'''\n"),
    ("a.py", "x = (1,)\n", "x = (1)\n"),
    ("a.py", "x = 1\n", "x = 1  # type: ignore\n"),
    ("a.py", "x = 1\n", "x = 1  # pragma: no cover\n"),
    ("a.py", "x = 1\n", "# -*- coding: latin-1 -*-\nx = 1\n"),
    ("a.py", "x = 1\n", "#!/usr/bin/env python2\nx = 1\n"),
    ("a.py", "f()\ng()\n", "f()\n# g()\n"),
    ("a.py", "f()\ng()\n", "f()\n    g()\n"),
    ("a.py", "if a:\n    f()\n    g()\n", "if a:\n    f()\n      g()\n"),
    ("a.py", "if a:\n    f()\n", "if a:\nf()\n"),
    ("a.py", "x = 1 + \\\n  2\n", "x = 1 +\n  2\n"),
    ("a.js", "function f() { return 1 }", "function f() { return\n1 }"),
    ("a.js", "f();", "// @vitest-environment jsdom\nf();"),
    ("a.js", "f();", "/**\n * @jest-environment node\n */\nf();"),
    ("a.js", "f();", "/* istanbul ignore next */ f();"),
    ("a.js", "f(`a\n  b`);", "f(`a\nb`);"),
    ("a.jsx", "f(<p>a <b/></p>);", "f(<p>a<b/></p>);"),
    ("a.jsx", "f(<p><i/> <b/></p>);", "f(<p><i/>\n<b/></p>);"),
    ("a.ts", "f();", "// @ts-expect-error\nf();"),
    ("a.ts", "f();", "/// <reference types=\"vitest\" />\nf();"),
    ("a.rs", "/// ```\n/// f(1);\n/// ```\nfn f() {}", "/// ```\n/// f(2);\n/// ```\nfn f() {}"),
    ("a.rs", "fn f() {}", "/// Like so:\n///\n///     f();\nfn f() {}"),
    ("a.rs", "use clap::Parser;\n/// Old help.\nstruct A;", "use clap::Parser;\n/// New help.\nstruct A;"),
    ("a.rs", "fn f() {\n    // Soon.\n}", "fn f() {\n    /// Soon.\n}"),
    ("a.go", "package a\nvar x = f(1)\n", "package a\nvar x = f(\n1\n)\n"),
    ("a.py", "if a:\n    f()\n    g()\n", "if a:\n    f()\n\tg()\n"),
    ("a.go", "package a\n", "//go:build linux\n\npackage a\n"),
    ("a.go", "package a\nfunc ExampleF() {\n\t// Output: 1\n}\n", "package a\nfunc ExampleF() {\n\t// Output: 2\n}\n"),
    ("a.go", "package a\n// int one = 1;\nimport \"C\"\n", "package a\n// int one = 2;\nimport \"C\"\n"),
    ("a.rb", "x = 1\n", "# frozen_string_literal: true\nx = 1\n"),
    ("a.rb", "x = <<A\n  a\nA\n", "x = <<A\na\nA\n"),
    ("a.rb", "f -1\n", "f - 1\n"),
    ("a.rb", "x = 1\n__END__\na\n", "x = 1\n__END__\nb\n"),
];

#[test]
fn comments_and_layout_are_not_code() {
    for (path, old, new) in SAME {
        let digest = code_digest(path, old);
        assert!(
            digest.is_some() && digest == code_digest(path, new),
            "{new}"
        );
    }
}

#[test]
fn directives_doc_tests_and_layout_with_a_meaning_are_code() {
    let same = DIFFERENT
        .iter()
        .filter(|(path, old, new)| code_digest(path, old) == code_digest(path, new));
    assert_eq!(same.collect::<Vec<_>>(), Vec::<&(&str, &str, &str)>::new());
}

#[test]
fn what_cannot_be_parsed_has_no_digest() {
    assert_eq!(code_digest("a.py", "def f(:\n"), None);
    assert_eq!(code_digest("tests/fixtures/a.py", "x = 1\n"), None);
    assert_eq!(code_digest("a.zig", "const a = 1;\n"), None);
}

#[test]
fn code_after_a_comment_and_a_lone_cr_is_not_taken_for_the_comment() {
    assert_eq!(code_digest("a.py", "# The rate.\rrate = 1\r"), None);
    assert!(code_digest("a.py", "# The rate.\r\nrate = 1\r\n").is_some());
}
