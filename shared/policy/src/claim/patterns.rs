//! The wording that makes a claim, and the wording that unmakes one. All match lower-case text.

use std::sync::LazyLock;

use regex_lite::Regex;

/// Declares patterns that are compiled on first use. A pattern's strings are its alternatives.
macro_rules! patterns {
    ($($(#[$doc:meta])* $name:ident = [$($alternative:literal),+ $(,)?];)+) => {
        $($(#[$doc])*
        pub(super) static $name: LazyLock<Regex> = LazyLock::new(|| compile(&[$($alternative),+]));)+
    };
}

/// Phrases that several patterns share.
const PHRASES: [(&str, &str); 6] = [
    (
        "<tests>",
        r"\b(?:(?:doc)?tests?(?: (?:suites?|cases?|files?|run))?|specs?|suites?|testcmd|<runner>)",
    ),
    (
        "<runner>",
        r"(?:pytest|unittest|jest|vitest|mocha|playwright|rspec|phpunit|ctest|nextest|tox|nox|bats)",
    ),
    (
        "<still>",
        r"(?: (?:all|both|are|is|now|still|also|again|do|does|have|has|currently|fully|remains?|stays?|went|came back|back to|continues? to|runs? and|ran and|now run and))*",
    ),
    (
        "<pass>",
        r"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|(?:was )?successful)\b",
    ),
    ("<count>", r"\b[1-9][\d,]*(?:(?:/| of | out of )\d[\d,]*)?"),
    ("<gap>", r".{0,80}?"),
];

fn compile(alternatives: &[&str]) -> Regex {
    let expand = |pattern: String, (name, text): &(&str, &str)| pattern.replace(name, text);
    let pattern = PHRASES.iter().fold(alternatives.join("|"), expand);
    Regex::new(&pattern).expect("the patterns are fixed, and the tests compile each")
}

patterns! {
    /// Words that say, taken alone, that tests pass.
    ASSERTION = [
        r"<tests>(?: \([^)]*\))?<still> <pass>",
        r"<tests>(?: (?:in|for|under) (?:the )?\w+| (?:i|we)(?:'ve)? (?:wrote|added)|(?:,| and) (?:the )?(?:lint\w*|builds?|clippy|type ?checks?|types))+<still> <pass>",
        r"<tests> (?:that|which) (?:were|was|had been) failing(?: before| earlier)?<still> <pass>",
        r"<tests>\b<gap>(?:\b(?:they|it|everything|which|all(?: \d+| \w+s| of (?:them|which))?)|they're|it's)<still> <pass>",
        // `Tests: passing`, a table's row, a tick.
        r"<tests>(?: results?| status)? ?[:|—–→-](?: ✅)?(?: all)?(?: <count>)? <pass>",
        r"<tests>(?: ?[:|—–-])? ✅",
        r"<count> (?:passed|passing)\b(?: tests\b)?",
        r"\bpass(?:es|ed|ing)? (?:all|every|the (?:full|whole|entire|existing))(?: of)?(?: the)?(?: [\w-]+)? <tests>\b",
        r"\bpass(?:es|ed) the (?:tests|test suite|suite)\b",
        r"<tests><still> (?:ran|runs?|completes?|completed|finished) (?:successfully|clean(?:ly)?|(?:with no|without(?: any)?) (?:failures|errors))",
        r"\b(?:no|zero|0) (?:test failures|failing tests|tests (?:are )?fail(?:ed|ing)?)\b",
        r"\b(?:no|zero|0) failures (?:out of|in|across) (?:all )?(?:<count> |the )?<tests>\b",
        r"\bnone of the tests fail(?:s|ed)?\b",
        r"(?:<tests>|\bexamples)[,:—– ]+(?:and |with )?(?:no|zero|0) failures\b",
        r"\ball checks<still> <pass> \(<tests>",
        r"\beverything(?:'s)?<still> <pass>:<gap><tests>\b",
    ];

    /// What may follow an assertion. Anything else makes "pass" a verb with an object.
    GOES_ON = [
        r"^$",
        r"^ ?[^\w ]",
        r"^ \d",
        r"^ (?:and|but|so|now|again|too|as|with|without|in|on|at|for|after|under|across|against|along|alongside|because|since|both|all|here|locally|unchanged|unmodified|including|though|although|plus|using|via|\w+ly)\b",
    ];

    /// Earlier in the sentence, these make the rest a condition, a plan or another's word.
    FRAME = [
        r"\b(?:if|whether|unless|until|once (?:the|all|you|it|they|that|this)|when|whenever|assum\w+|suppos\w+|provided|as (?:soon|long) as|in case|so that|in theory)\b",
        r"\b(?:said|says?|saying|told|tells?|claim\w*|mention\w*|noted|notes|states|stated|statement|according|per your|wrote that|you wrote|pasted|reported|reportedly|apparently|supposedly)\b",
        r"\b(?:goal|aim|plan|todo|to do|next(?:,|:| step| up)|criteri\w+|definition|expect(?:s|ing)?|expected (?:result|output|outcome|that)|ideally|hop\w+|requires?|requirements?|prints?|printed|example)\b",
        r"(?:\b(?:will|would|could|might|may|must|going to|needs?|wants?|please|let's|let me)|'ll|'d)\b",
        r"\b(?:earlier|yesterday|at the time|at first|initially|originally|before (?:my|the|this|these|i)\b|previously,)",
        r"\b(?:think|believe|guess|suspect|probably|likely|presumably|possibl[ey]|maybe|perhaps|seems?|appears?|looks like)\b",
        r"^(?:run|try|to|make|get|keep|wait)\b",
    ];

    /// Earlier in the clause, these deny the assertion, limit it, or only ask for it.
    DENIAL = [
        r"(?:\b(?:not|no|none|never|neither|nor|cannot|unable|without|nothing|unclear|unsure|doubt)|n't)\b",
        r"\b(?:most|some|few|half|only|nearly|almost|many|several|but one|but two|but \d+|zero|0)\b",
        r"\b(?:should|ought|sure|ensures?|verify|check that|to (?:check|confirm|see|make|keep)|and confirm|see|wait\w*|tried|trying|try|why|how|make)\b",
        r"\b(?:after|before|once)(?: all)?(?: the)? $",
        r"\b(?:a|an|any) $",
    ];

    STATEMENT_BREAK = [r";|, (?:and|so) "];

    CLAUSE_BREAK = [r"[;:—–]| - |, (?:and|but|so)\b| (?:but|so) (?:the|all|now)\b"];

    /// After an assertion, these limit it, or move it to another time or mouth.
    QUALIFIER = [
        r"\b(?:except\w*|apart from|aside from|other than|besides|save for|but (?:one|two|for)|only|if|unless|when|once|depend\w* on|sometimes|intermittently|by accident|or fail)\b",
        r"\b(?:before (?:i|my|this|these|you|the (?:change|edit|refactor))|earlier,|yesterday|last (?:week|night|time)|previously[.,]|on (?:main|master))",
        r"\b(?:according to|you (?:said|say|mentioned)|i (?:think|believe|assume|expect|hope)|in theory|for (?:you|them)\b[.,]|on (?:your|their))",
        r"^ (?:is|was|were|are)\b",
    ];

    /// Runs that this session did not make.
    ELSEWHERE = [
        r"\b(?:ci|github actions|gitlab|jenkins|circleci|buildkite|travis|nightly|upstream|remote)\b",
        r"\b(?:in|on|the) (?:the )?(?:pipeline|workflow)(?:'s)? (?:run|passed|shows|reports|is green)",
        r"\b(?:in|on) the (?:pipeline|pr|pull request)\b",
    ];

    /// Says that something is still red, once [`NO_FAILURE`] has been struck out.
    ADMITS_FAILURE = [
        r"❌",
        r"(?:\b[1-9]\d*|\b(?:one|two|three|four|five|some|several|others|still|them)|<tests>)(?: (?:tests?|are|is|still|now|keeps?))* (?:fail(?:s|ed|ing|ures?)?|errored|red|broken|hangs?|times? out)\b",
        r"\b(?:passed|passing|pass),? (?:and |with )?[1-9]\d* errors?\b",
        r"\b(?:but|though|although|however)\b<gap>\b(?:fail(?:s|ed|ing)?|times? out|hangs?|crash(?:es)?)\b",
        r"\b(?:pre-?existing|unrelated|remaining|known) (?:test )?failures?\b",
    ];

    /// Speaks of failures that there are not, or are no more.
    NO_FAILURE = [
        r"\b(?:no|zero|0|none of the|without(?: any)?) (?:tests? |new )?(?:are )?fail\w*",
        r"\b(?:previously|formerly|that|which)[ -](?:were |was |had been )?fail\w*",
        r"\b(?:the|fixed)(?: \w+)? fail(?:ing (?:tests?|specs?)|ures)\b",
    ];

    /// Says that a failure is not the change's doing.
    OLD_FAILURE = [
        r"\bfail<gap>\b(?:pre-?existing|unrelated|already|before my)\b",
        r"\b(?:pre-?existing|unrelated|already)\b<gap>\bfail",
    ];

    /// Speaks of every test.
    WHOLE = [r"\b(?:all|every|everything|suite)\b"];

    /// Speaks of some tests only.
    NARROWER = [r"<tests> (?:in|for|under|of)\b", r"\b(?:new|targeted|related|relevant|affected)\b"];

    COUNT = [r"\b\d+(?:,\d{3})*\b"];

    /// So many out of so many.
    SCORE = [r"\b(\d+)(?:/| of (?:the )?| out of )(\d+) (?:\w+ )?(?:tests? )?(?:are |now )*pass"];

    /// Takes back whatever else the message says of the tests.
    ADMITS_NO_RUN = [
        r"(?:\bnot|n't|\bnever|\bunable to)(?: (?:actually|yet|been able to|able to))* (?:re-?)?(?:run|ran|executed?) (?:them|anything|(?:the|any) (?:tests|test suite|suite))\b",
        r"(?:\bnot|n't)(?: (?:actually|yet|independently))* (?:verif(?:y|ied)|confirm(?:ed)?|check(?:ed)?) (?:this|that|it)(?: myself| independently| here)?[.!]?$",
    ];

    /// Heads a list of what is yet to be, or of what another said.
    PLAN_HEADING = [
        r"\b(?:plan|to-? ?do|next|remaining|criteria|goals?|requirements?|definition of done|expected|before (?:merging|you)|to (?:verify|test|confirm|check)|make sure|ensure|should|must|needs?|will|once|if|when|says?|said|wrote|claims?|ci|suggest\w*)\b",
        r"'ll\b",
    ];

    TEST_COMMAND = [
        r"^(?:\S+ )*(?:\S*/)?<runner>(?: |$)",
        r"^(?:\S*/)?(?:npm|pnpm|yarn|bun|deno|node|cargo|go|make|just|task|mvnw?|gradlew?|dotnet|swift|mix|dart|flutter|rake|rails|zig|bazel|meson|python3?)(?: \S+)* (?:--)?test(?:[: ]|$)",
        r"^(?:\./)?(?:scripts?|bin)/(?:run[_-])?tests?\b",
        r"^sage-verify\b",
    ];

    INLINE_CODE = [r"`+([^`]*)`+"];

    /// An apostrophe within a word opens nothing.
    QUOTATION = [r#""[^"]*""#, r"\B'\b[^']*'\B", r"~~[^~]*~~"];

    SENTENCE_END = [r"[.!?]+ "];
}
