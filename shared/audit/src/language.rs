//! The languages that can be read, one row each.

/// What a node of a grammar is to us. Nodes with no role are only their tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeRole {
    File,
    /// A named function or method.
    Function,
    /// A class or module.
    Group,
    /// A function with no name, or a Ruby block.
    Closure,
    /// A decorator, attribute or annotation.
    Marker,
    Call,
    Arguments,
    /// The language's own `assert`.
    Assert,
    Assignment,
    If,
    Unless,
    Else,
    Try,
    /// A `catch`, `except` or `rescue`.
    Handler,
    /// Python's `with`.
    With,
    Return,
    Throw,
    /// A list, tuple or record, written out.
    Collection,
    /// The name of a function or group.
    Name,
    /// The condition of an `If` or `Unless`.
    Condition,
    Comment,
    /// A literal that is one token, whatever the grammar finds inside it.
    Text,
}

/// What white space means, beyond what the grammar notices: they all forgive more than the languages do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Free,
    /// A line's end may end a statement.
    Lines,
    /// Outside brackets it does, and indentation makes blocks.
    Indented,
}

pub struct LanguageSpec {
    pub extensions: &'static [&'static str],
    pub grammar: fn() -> tree_sitter::Language,
    /// The grammar's names for each role, parted by spaces.
    pub roles: &'static [(NodeRole, &'static str)],
    /// The nodes in which a name by itself is a call.
    pub bare_calls_in: &'static [&'static str],
    /// A function is a test if its name starts with one of these,
    pub test_prefixes: &'static [&'static str],
    /// or if the name of one of its markers, in lower case and without `_`, ends with one of these.
    pub test_markers: &'static [&'static str],
    /// Calls that declare a test or a suite, given a title and a body.
    pub test_calls: &'static [&'static str],
    pub suite_calls: &'static [&'static str],
    /// Text that shows a file to hold tests, wherever it lies.
    pub inline_tests: &'static [&'static str],
    /// Whether tests are found only in files that are named like tests, and not in helper files.
    pub needs_test_file_name: bool,
    /// Text that shows that something reads the file's comments, which are then code: its doc
    /// comments, or all of them in a language that has none.
    pub comment_readers: &'static [&'static str],
    /// How the comments start whose examples are compiled and run.
    pub doc_comments: &'static [&'static str],
    pub layout: Layout,
}

impl LanguageSpec {
    pub fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        let mut languages = LANGUAGES.iter();
        languages.find(|language| language.extensions.contains(&extension))
    }
}

const PYTHON: LanguageSpec = LanguageSpec {
    extensions: &["py"],
    grammar: || tree_sitter_python::LANGUAGE.into(),
    roles: &[
        (NodeRole::Function, "function_definition"),
        (NodeRole::Group, "class_definition"),
        (NodeRole::Closure, "lambda"),
        (NodeRole::Marker, "decorator"),
        (NodeRole::Call, "call"),
        (NodeRole::Arguments, "argument_list"),
        (NodeRole::Assert, "assert_statement"),
        (NodeRole::Assignment, "assignment"),
        (NodeRole::If, "if_statement"),
        (NodeRole::Else, "else_clause elif_clause"),
        (NodeRole::Try, "try_statement"),
        (NodeRole::Handler, "except_clause"),
        (NodeRole::With, "with_statement"),
        (NodeRole::Return, "return_statement"),
        (NodeRole::Throw, "raise_statement"),
        (NodeRole::Collection, "list tuple dictionary"),
        (NodeRole::Comment, "comment line_continuation"),
        (NodeRole::Text, "string"),
    ],
    bare_calls_in: &[],
    test_prefixes: &["test"],
    test_markers: &[],
    test_calls: &[],
    suite_calls: &[],
    inline_tests: &[],
    needs_test_file_name: false,
    // A script's inline metadata.
    comment_readers: &["# /// "],
    doc_comments: &[],
    layout: Layout::Indented,
};

const TYPESCRIPT: LanguageSpec = LanguageSpec {
    extensions: &["ts", "mts", "cts"],
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    roles: &[
        (NodeRole::Function, "function_declaration method_definition"),
        (
            NodeRole::Closure,
            "arrow_function function_expression generator_function",
        ),
        (NodeRole::Call, "call_expression"),
        (NodeRole::Arguments, "arguments"),
        (NodeRole::Assignment, "variable_declarator"),
        (NodeRole::If, "if_statement"),
        (NodeRole::Else, "else_clause"),
        (NodeRole::Try, "try_statement"),
        (NodeRole::Handler, "catch_clause"),
        (NodeRole::Return, "return_statement"),
        (NodeRole::Throw, "throw_statement"),
        (NodeRole::Collection, "array object"),
        (NodeRole::Comment, "comment"),
        (NodeRole::Text, "string template_string regex"),
    ],
    test_prefixes: &[],
    test_calls: &["it", "test", "specify"],
    suite_calls: &["describe", "suite", "context"],
    inline_tests: &["import.meta.vitest"],
    comment_readers: &["@ts-check", "@swagger", "@openapi"],
    layout: Layout::Free,
    ..PYTHON
};

/// The TSX grammar reads JavaScript too.
const JAVASCRIPT: LanguageSpec = LanguageSpec {
    extensions: &["js", "jsx", "mjs", "cjs", "tsx"],
    grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    ..TYPESCRIPT
};

const RUST: LanguageSpec = LanguageSpec {
    extensions: &["rs"],
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    roles: &[
        (NodeRole::Function, "function_item"),
        (NodeRole::Group, "mod_item"),
        (NodeRole::Closure, "closure_expression async_block"),
        (NodeRole::Marker, "attribute_item inner_attribute_item"),
        (NodeRole::Call, "call_expression macro_invocation"),
        (NodeRole::Arguments, "arguments token_tree"),
        (NodeRole::Assignment, "let_declaration const_item"),
        (NodeRole::If, "if_expression"),
        (NodeRole::Else, "else_clause"),
        (NodeRole::Return, "return_expression"),
        (NodeRole::Collection, "array_expression tuple_expression"),
        (NodeRole::Comment, "line_comment block_comment"),
        (
            NodeRole::Text,
            "string_literal raw_string_literal char_literal",
        ),
    ],
    test_prefixes: &[],
    test_markers: &["test", "testcase", "quickcheck"],
    inline_tests: &["test]", "::test(", "cfg(test)"],
    // Macros that turn doc comments into help texts, schemas and messages.
    comment_readers: &[
        "clap",
        "structopt",
        "argh",
        "JsonSchema",
        "utoipa",
        "displaydoc",
    ],
    doc_comments: &["///", "//!", "/**", "/*!"],
    layout: Layout::Free,
    ..PYTHON
};

const GO: LanguageSpec = LanguageSpec {
    extensions: &["go"],
    grammar: || tree_sitter_go::LANGUAGE.into(),
    roles: &[
        (
            NodeRole::Function,
            "function_declaration method_declaration",
        ),
        (NodeRole::Closure, "func_literal"),
        (NodeRole::Call, "call_expression"),
        (NodeRole::Arguments, "argument_list"),
        (NodeRole::Assignment, "short_var_declaration const_spec"),
        (NodeRole::If, "if_statement"),
        (NodeRole::Return, "return_statement"),
        (NodeRole::Collection, "literal_value"),
        (NodeRole::Comment, "comment"),
        (
            NodeRole::Text,
            "interpreted_string_literal raw_string_literal rune_literal",
        ),
    ],
    test_prefixes: &["Test", "Example", "Fuzz"],
    test_calls: &["Run", "It"],
    suite_calls: &["Describe", "Context"],
    needs_test_file_name: true,
    // C code for cgo, and the expected output of examples.
    comment_readers: &["import \"C\"", "func Example"],
    layout: Layout::Lines,
    ..PYTHON
};

const JAVA: LanguageSpec = LanguageSpec {
    extensions: &["java"],
    grammar: || tree_sitter_java::LANGUAGE.into(),
    roles: &[
        (NodeRole::Function, "method_declaration"),
        (NodeRole::Group, "class_declaration"),
        (NodeRole::Closure, "lambda_expression"),
        (NodeRole::Marker, "annotation marker_annotation"),
        (NodeRole::Call, "method_invocation"),
        (NodeRole::Arguments, "argument_list"),
        (NodeRole::Assert, "assert_statement"),
        (NodeRole::Assignment, "variable_declarator"),
        (NodeRole::If, "if_statement"),
        (NodeRole::Try, "try_statement try_with_resources_statement"),
        (NodeRole::Handler, "catch_clause"),
        (NodeRole::Return, "return_statement"),
        (NodeRole::Throw, "throw_statement"),
        (
            NodeRole::Collection,
            "array_initializer element_value_array_initializer",
        ),
        (NodeRole::Comment, "line_comment block_comment"),
        (NodeRole::Text, "string_literal character_literal"),
    ],
    test_prefixes: &[],
    test_markers: &["test", "testfactory", "testtemplate"],
    layout: Layout::Free,
    comment_readers: &[],
    ..PYTHON
};

const RUBY: LanguageSpec = LanguageSpec {
    extensions: &["rb"],
    grammar: || tree_sitter_ruby::LANGUAGE.into(),
    roles: &[
        (NodeRole::Function, "method singleton_method"),
        (NodeRole::Group, "class module"),
        (NodeRole::Closure, "block do_block"),
        (NodeRole::Call, "call"),
        (NodeRole::Arguments, "argument_list"),
        (NodeRole::Assignment, "assignment"),
        (NodeRole::If, "if if_modifier"),
        (NodeRole::Unless, "unless unless_modifier"),
        (NodeRole::Else, "else elsif"),
        (NodeRole::Try, "begin rescue_modifier"),
        (NodeRole::Handler, "rescue"),
        (NodeRole::Return, "return next"),
        (NodeRole::Collection, "array hash"),
        (NodeRole::Comment, "comment"),
        (
            NodeRole::Text,
            "string regex heredoc_body subshell delimited_symbol bare_string",
        ),
    ],
    bare_calls_in: &[
        "body_statement",
        "block_body",
        "then",
        "if_modifier",
        "unless_modifier",
    ],
    test_prefixes: &["test_"],
    test_calls: &["it", "test", "specify", "scenario", "example"],
    suite_calls: &["describe", "context", "feature"],
    layout: Layout::Lines,
    comment_readers: &[],
    ..PYTHON
};

static LANGUAGES: [LanguageSpec; 7] = [PYTHON, TYPESCRIPT, JAVASCRIPT, RUST, GO, JAVA, RUBY];
