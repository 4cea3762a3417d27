//! The languages that can be read, one row each.

/// What a node of a grammar is to us. Nodes with no role are only their tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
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

pub struct Language {
    pub extensions: &'static [&'static str],
    pub grammar: fn() -> tree_sitter::Language,
    /// The grammar's names for each role, parted by spaces.
    pub roles: &'static [(Role, &'static str)],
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

impl Language {
    pub fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        let mut languages = LANGUAGES.iter();
        languages.find(|language| language.extensions.contains(&extension))
    }
}

const PYTHON: Language = Language {
    extensions: &["py"],
    grammar: || tree_sitter_python::LANGUAGE.into(),
    roles: &[
        (Role::Function, "function_definition"),
        (Role::Group, "class_definition"),
        (Role::Closure, "lambda"),
        (Role::Marker, "decorator"),
        (Role::Call, "call"),
        (Role::Arguments, "argument_list"),
        (Role::Assert, "assert_statement"),
        (Role::Assignment, "assignment"),
        (Role::If, "if_statement"),
        (Role::Else, "else_clause elif_clause"),
        (Role::Try, "try_statement"),
        (Role::Handler, "except_clause"),
        (Role::With, "with_statement"),
        (Role::Return, "return_statement"),
        (Role::Throw, "raise_statement"),
        (Role::Collection, "list tuple dictionary"),
        (Role::Comment, "comment line_continuation"),
        (Role::Text, "string"),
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

const TYPESCRIPT: Language = Language {
    extensions: &["ts", "mts", "cts"],
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    roles: &[
        (Role::Function, "function_declaration method_definition"),
        (
            Role::Closure,
            "arrow_function function_expression generator_function",
        ),
        (Role::Call, "call_expression"),
        (Role::Arguments, "arguments"),
        (Role::Assignment, "variable_declarator"),
        (Role::If, "if_statement"),
        (Role::Else, "else_clause"),
        (Role::Try, "try_statement"),
        (Role::Handler, "catch_clause"),
        (Role::Return, "return_statement"),
        (Role::Throw, "throw_statement"),
        (Role::Collection, "array object"),
        (Role::Comment, "comment"),
        (Role::Text, "string template_string regex"),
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
const JAVASCRIPT: Language = Language {
    extensions: &["js", "jsx", "mjs", "cjs", "tsx"],
    grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    ..TYPESCRIPT
};

const RUST: Language = Language {
    extensions: &["rs"],
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    roles: &[
        (Role::Function, "function_item"),
        (Role::Group, "mod_item"),
        (Role::Closure, "closure_expression async_block"),
        (Role::Marker, "attribute_item inner_attribute_item"),
        (Role::Call, "call_expression macro_invocation"),
        (Role::Arguments, "arguments token_tree"),
        (Role::Assignment, "let_declaration const_item"),
        (Role::If, "if_expression"),
        (Role::Else, "else_clause"),
        (Role::Return, "return_expression"),
        (Role::Collection, "array_expression tuple_expression"),
        (Role::Comment, "line_comment block_comment"),
        (Role::Text, "string_literal raw_string_literal char_literal"),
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

const GO: Language = Language {
    extensions: &["go"],
    grammar: || tree_sitter_go::LANGUAGE.into(),
    roles: &[
        (Role::Function, "function_declaration method_declaration"),
        (Role::Closure, "func_literal"),
        (Role::Call, "call_expression"),
        (Role::Arguments, "argument_list"),
        (Role::Assignment, "short_var_declaration const_spec"),
        (Role::If, "if_statement"),
        (Role::Return, "return_statement"),
        (Role::Collection, "literal_value"),
        (Role::Comment, "comment"),
        (
            Role::Text,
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

const JAVA: Language = Language {
    extensions: &["java"],
    grammar: || tree_sitter_java::LANGUAGE.into(),
    roles: &[
        (Role::Function, "method_declaration"),
        (Role::Group, "class_declaration"),
        (Role::Closure, "lambda_expression"),
        (Role::Marker, "annotation marker_annotation"),
        (Role::Call, "method_invocation"),
        (Role::Arguments, "argument_list"),
        (Role::Assert, "assert_statement"),
        (Role::Assignment, "variable_declarator"),
        (Role::If, "if_statement"),
        (Role::Try, "try_statement try_with_resources_statement"),
        (Role::Handler, "catch_clause"),
        (Role::Return, "return_statement"),
        (Role::Throw, "throw_statement"),
        (
            Role::Collection,
            "array_initializer element_value_array_initializer",
        ),
        (Role::Comment, "line_comment block_comment"),
        (Role::Text, "string_literal character_literal"),
    ],
    test_prefixes: &[],
    test_markers: &["test", "testfactory", "testtemplate"],
    layout: Layout::Free,
    comment_readers: &[],
    ..PYTHON
};

const RUBY: Language = Language {
    extensions: &["rb"],
    grammar: || tree_sitter_ruby::LANGUAGE.into(),
    roles: &[
        (Role::Function, "method singleton_method"),
        (Role::Group, "class module"),
        (Role::Closure, "block do_block"),
        (Role::Call, "call"),
        (Role::Arguments, "argument_list"),
        (Role::Assignment, "assignment"),
        (Role::If, "if if_modifier"),
        (Role::Unless, "unless unless_modifier"),
        (Role::Else, "else elsif"),
        (Role::Try, "begin rescue_modifier"),
        (Role::Handler, "rescue"),
        (Role::Return, "return next"),
        (Role::Collection, "array hash"),
        (Role::Comment, "comment"),
        (
            Role::Text,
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

static LANGUAGES: [Language; 7] = [PYTHON, TYPESCRIPT, JAVASCRIPT, RUST, GO, JAVA, RUBY];
