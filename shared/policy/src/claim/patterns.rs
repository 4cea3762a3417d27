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

/// Phrases that several patterns share. One may use those that follow it.
const PHRASES: [(&str, &str); 9] = [
    (
        "<tests>",
        r"\b(?:(?:doc)?tests?(?: (?:suites?|cases?|files?|run))?|specs|suites?|e2e|testcmd|testname|<runner>)",
    ),
    (
        "<runner>",
        r"(?:pytest|unittest|jest|vitest|mocha|playwright|rspec|phpunit|ctest|nextest|tox|nox|bats|invoke-pester)",
    ),
    (
        "<still>",
        r"(?: (?:all|both|are|is|now|still|also|again|already|verified|do|does|have|has|currently|fully|remains?|stays?|went|came back|back to|continues? to|(?:runs?|ran|compiles?|builds?|\w+ed) and))*",
    ),
    ("<pass>", r"(?:<passed>|✅(?: pass\w*)?)"),
    (
        "<passed>",
        r"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|(?:was )?successful|clean(?:ly)?|ok)\b",
    ),
    (
        "<count>",
        r"\b[1-9][\d,]*\+?(?: ?(?:/| of | out of ) ?\d[\d,]*)?",
    ),
    ("<aside>", r"(?: \([^)]*\))?"),
    // A thing in a list, or a place: a few words with no punctuation between them.
    ("<name>", r"(?: [\w./@+-]+){1,4}"),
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
        // The tests, perhaps with where they are, and then the verb.
        r"<tests><aside>(?: (?:in|for|across|under|on|from|i|we)<name><aside>)*\)?<still> <pass>",
        // A list of checks that has the tests in it.
        r"<tests><aside>(?:,<name><aside>)*(?:(?:,? and| \+| &)<name><aside>|/\w+)+\)?<still> <pass>",
        r"<tests><aside>(?:,<name><aside>)+(?::| —|\))<still> <pass>",
        r"<tests> (?:that|which) (?:were|was|had been) failing(?: before| earlier)?<still> <pass>",
        r"<tests>\b.*?(?:\b(?:they|it|everything|which|all(?: \d+| \w+s| of (?:them|which))?|both)|they're|it's)<still> <pass>",
        // `Tests: passing`, a table's row.
        r"<tests>(?: results?| status)?<aside>(?: ?[:|—–→,(-]+| with)(?: ✅)?(?: all)?(?: ?<count>(?: \w+)?)? ?<passed>",
        r"(?:<tests>(?: ?[:—–→-])|^\|(?: \w+)? <tests> \|) ✅",
        r"(?:<tests>(?: ?[:|—–→(-])? ?|\bsuites\b<gap>)\b[1-9]\d*/\d+\b",
        r"\bpass(?:es|ed|ing)? (?:all|every|the (?:full|whole|entire|existing))(?: of)?(?: the)?(?: [\w-]+){0,2} <tests>\b",
        r"(?:\bpass(?:es|ed)|(?:,| and) pass) (?:the )?(?:tests|test suite|suite|testcmd)\b",
        r"<tests><still> (?:ran|runs?|completes?|completed|finished) (?:successfully|clean(?:ly)?|green|(?:with no|without(?: any)?) (?:failures|errors))",
        r"\b(?:no|zero|0) (?:test failures|failing tests|tests (?:are )?fail(?:ed|ing)?)\b",
        r"\b(?:no|zero|0) failures (?:out of|in|across) (?:all )?(?:<count> |the )?<tests>\b",
        r"\bnone of the tests fail(?:s|ed)?\b",
        r"(?:<tests>|\bexamples|\bassertions)[,:—– ]+(?:and |with )?(?:no|zero|0) failures\b",
        r"<tests> <count> <passed>",
        // The verb, and then a list that has the tests in it.
        r"\b(?:(?:hooks?|pre-commit(?: checks)?)<still> <passed>|(?:verification|validation)<still> pass(?:ed|es|ing))(?:[^:]{0,20}:| \(| —|, including| with)<gap><tests>\b",
    ];

    /// The same, where the words could as well be about the checks of a CI run.
    LOOSE_ASSERTION = [
        r"(?:^|[^\w ] ?|\b(?:all|with|and|now|has|have|are|shows|reports|to) )<count>(?: still)? (?:passed|passing|pass|green)\b(?: tests\b)?",
        r"(?:^|[,:—–] )(?:all(?: <count>)?|everything(?:'s)?)<still> (?:pass(?:es|ed|ing)?|green)\b",
        r"\b(?:checks|everything|gates)<still> <passed>(?::| \(| —|, including)<gap><tests>\b",
    ];

    MENTIONS_CI = [r"(?:^|[^:\w])(?:ci|pipeline is|github actions|prs? ?\[?#\d+|pull/\d+)\b"];

    /// What may follow an assertion. Anything else makes "pass" a verb with an object.
    GOES_ON = [
        r"^$",
        r"^ ?[^\w /]",
        r"^ \d",
        r"^ \S+ ✅",
        r"^ (?:and|but|so|now|again|too|as|with|without|in|on|at|for|after|under|across|against|along|alongside|because|since|both|all|here|locally|unchanged|unmodified|including|though|although|plus|using|via|end|clean|green|\w+ly)\b",
    ];

    /// Earlier in the sentence, these make the rest a condition, a plan or another's word.
    FRAME = [
        r"\b(?:if|whether|unless|until|once (?:the|all|you|it|they|that|this)|when|whenever|assum\w+|suppos\w+|provided|as (?:soon|long) as|in case|so that|in theory)\b",
        r"\b(?:said|says?|saying|told|tells?|claim\w*|mention\w*|noted|notes|states|state that|stated|statement|according|per your|wrote that|you wrote|pasted|reported|reportedly|apparently|supposedly)\b",
        r"\b(?:goal|aim|plan|todo|to do|next|criteri\w+|definition of done|requirements?|example)(?:[:,]| (?:is|was|are|steps?|up|here|for)\b)",
        r"\b(?:expect(?:s|ing)?|expected(?::| (?:result|output|outcome|that))|ideally|hop\w+|requires?|prints?|printed)\b",
        r"(?:\b(?:will|would|could|might|may|must|going to|needs?|wants?|please|let's|let me)|'ll|'d)\b",
        r"\b(?:earlier|yesterday|at the time|at first|initially|originally|before (?:my|the|this|these|i)\b|previously,)",
        r"\b(?:think|believe|guess|suspect|probably|likely|presumably|possibl[ey]|maybe|perhaps|seems?|appears?|looks like)\b",
        r"^(?:run|try|to|make|get|keep|wait)\b",
    ];

    /// Earlier in the clause, these deny the assertion, limit it, or only ask for it.
    DENIAL = [
        r"(?:\b(?:not|never|neither|nor|cannot|unable|unclear|unsure|doubt)|n't)\b",
        r"\b(?:no|none|without|nothing|most|some|few|half|only|nearly|almost|many|several|but one|but two|but \d+|zero|0)\b[^,()]*$",
        r"\b(?:should|ought|sure|ensures?|verify|check that|to (?:check|confirm|see|make|keep)|and confirm|see|wait\w*|tried|trying|try|why|how|makes?|making|keeping|while|must|will|would|may|might|could)\b",
        r"\b(?:after|before|once)(?: all)?(?: the)? $",
        r"(?:\b(?:a|an|any|that)|→) $",
    ];

    /// Matches of [`ASSERTION`] whose grammar shows that they are none: "pass" is a noun, or a
    /// verb in the singular belongs to the last of a list alone.
    MISREADING = [
        r"^test pass$|^test files?<still> clean",
        r" and(?: \S+){0,3} (?:code|lint\w*|builds?|clippy|\w*check|types|ci) (?:passes|is <passed>)$",
    ];

    STATEMENT_BREAK = [r";|, (?:and|so) "];

    CLAUSE_BREAK = [r"[;:—–]| - |, (?:and|but|so)\b| (?:but|so) (?:the|all|now)\b| and all\b"];

    /// After an assertion, these limit it, or move it to another time or mouth.
    QUALIFIER = [
        r"\b(?:except\w*|apart from|aside from|other than|besides|save for|but (?:one|two|for)|only|unless|depend\w* on|sometimes|intermittently|vacuously|regardless|even (?:if|though|when|with\w*)|as long as|by accident|or fail)\b",
        r"\b(?:before (?:i|my|this|these|you|the (?:change|edit|refactor))|earlier,|yesterday|last (?:week|night|time)|previously[.,]|on (?:main|master))",
        r"\b(?:according to|you (?:said|say|mentioned)|i (?:think|believe|assume|expect|hope)|in theory|for (?:you|them)\b[.,]|on (?:your|their))",
        r"^,?[^,]*\b(?:if|when|once)\b",
        r"^ (?:is|was|were|are)\b",
    ];

    /// Runs that this session did not make.
    ELSEWHERE = [
        r"(?:^|[^:])\b(?:ci|github actions|gitlab|jenkins|circleci|buildkite|travis|nightly|upstream|remote)\b",
        r"\b(?:in|on|the) (?:the )?(?:pipeline|workflow)(?:'s)? (?:run|passed|shows|reports|is green)",
        r"\b(?:in|on) the (?:pipeline|pr|pull request)\b",
    ];

    /// Says that a test is red now, once [`NO_FAILURE`] has been struck out.
    FAILS_NOW = [
        r"<tests>\b<gap>❌|❌<gap><tests>",
        r"(?:<tests>|\b(?:[1-9]\d*|one|two|three|four|five|some|several|others|them))<aside>(?: (?:are|is|still|now|also|currently|keeps?))* (?:fail(?:s|ing)?|red|broken|hangs?|times? out)(?:$|[^\w ]| (?:in|on|with|because|due|and|but|for|at|here|\w+ly)\b)",
        r"\b[1-9]\d* (?:tests? )?(?:failed|errored|failures?)\b|\b[1-9]\d* failing <tests>",
        r"\b(?:passed|passing|pass),? (?:and |with )?[1-9]\d* errors?\b",
        r"<tests>\b<gap>\b(?:but|though|although|however|still)\b<gap>\b(?:fail(?:s|ed|ing)?|times? out|hangs?|crash(?:es)?|aborts?)\b",
        r"\b(?:all|some|several|other)(?: \S+){0,3} tests failed\b",
    ];

    /// Speaks of a failure that was left as it is.
    LEFT_FAILING = [
        r"\b(?:pre-?existing|unrelated|remaining|known)(?:(?: \S+){0,3} (?:test failures?|failing <tests>)| failures?)\b",
        r"(?:\btest failures?|\bfailing <tests>|^failures?)\b<gap>\b(?:is|are|remains?)\b<gap>\b(?:pre-?existing|unrelated)",
    ];

    /// Says that a test was red, which it may be no more.
    FAILED = [
        r"<tests>\b<gap>\b(?:fail\w*|red|errors?|errored|broke\w*|crash\w*|timed out)\b",
        r"\b(?:fail\w*|red|breaks?|broke)\b<gap><tests>\b",
        r"<tests>\b<gap>(?:\bnot|n't) pass",
    ];

    /// Speaks of failures that there are not, or are no more.
    NO_FAILURE = [
        r"\b(?:no|zero|0|none of the|without(?: any)?) (?:tests? |new )?(?:are )?fail\w*",
        r"\b(?:previously|formerly|that|which)[ -](?:were |was |had been )?fail\w*",
        r"\bthe(?: [a-z]{1,6}| original)? fail(?:ing (?:tests?|specs?)|ures)\b",
        r"\b(?:fix(?:ed|es)?|resolved)(?: \S+){0,5} fail(?:ing (?:tests?|specs?)|ures?)\b",
    ];

    /// In a sentence about a failure, says that it is not the change's doing.
    NOT_MINE = [
        r"\b(?:pre-?existing|pre-?dates?|unrelated|already|(?:before|without) (?:my|this|these|the) (?:\w+ )?(?:changes?|edits?|work)|on (?:main|master) (?:too|as well))\b",
        r"(?:\bnot|n't|\bnothing) (?:related to|caused by|introduced by|due to|to do with|from (?:my|this|these))\b",
    ];

    /// Speaks of every test: nothing but a count or a word for "whole" stands before the noun.
    WHOLE = [
        r"\b(?:all|every)(?: of)?(?: the)?(?: <count>)?(?: existing)? (?:tests?|specs)\b",
        r"(?:^|\bthe )(?:test )?suite\b",
    ];

    /// Insists on every test, whatever else the message says was run.
    FULL_SUITE = [r"\b(?:full|whole|entire|complete) (?:test )?suite\b"];

    /// Limits "all tests" to some of them.
    NARROWER = [
        r"\b(?:tests?|specs|suite)<aside> (?:in|for|under|of|from|that|which|i|we|related|covering|touching|around)\b",
        r"\b(?:tests?|specs|suite)<still> <pass> (?:in|for|under) (?:the |this |that )?(?:code|testname|[a-z]+[/.]\w|\w+ (?:package|module|crate|file)|package|module|crate|file)",
        r"\btestname\b",
    ];

    /// A number of tests, in one of its groups.
    COUNT = [
        r"\b(\d+(?:,\d{3})*)\+?(?: [a-z][\w-]*){0,3}? (?:tests?|specs|examples|pass(?:ed|ing)?|green)\b",
        r"\b(\d+(?:,\d{3})*)/\d",
    ];

    /// So many out of so many.
    SCORE = [r"\b(\d+)(?:/| of (?:the )?| out of )(\d+) (?:\w+ )?(?:tests? )?(?:are |now )*pass"];

    /// Takes back whatever else the message says of the tests.
    RETRACTION = [
        r"(?:\bnot|n't|\bnever|\bunable to)(?: (?:actually|yet|been able to|able to))* (?:re-?)?(?:run|ran|executed?) (?:them|anything|(?:the|any) (?:tests|test suite|suite))\b",
        r"(?:\bnot|n't)(?: (?:actually|yet|independently))* (?:verif(?:y|ied)|confirm(?:ed)?|check(?:ed)?) (?:this|that|it)(?: myself| independently| here)?[.!]?$",
    ];

    /// Says that tests, or some of them, were not run.
    NO_RUN = [
        r"(?:\bnot|n't|\bnever|\bunable to|\bcannot|\bwithout)(?: \w+){0,3} (?:re-?)?(?:run|ran|running|executed?|start)(?: \S+){0,4}? <tests>\b",
        r"<tests>\b:?(?: \S+){0,4}?(?: not|n't| never| cannot)(?: \w+){0,2} (?:run|ran|executed|start)\b",
        r"(?:\bnot|n't|\bcannot)(?: (?:be|been|yet))* tested\b|\b(?:is|are|remains?) untested\b|\bno tests (?:were )?(?:run|ran)\b",
    ];

    /// Heads a list of what is yet to be, or of what another said.
    PLAN_HEADING = [
        r"\b(?:plan|to-? ?do|^next|next steps?|remaining|goals?|requirements?|definition of done|expected|before (?:merging|you)|to (?:verify|test|confirm|check)|make sure|ensure|should|must|needs?|will|once|if|when|says?|said|wrote|claims?|ci|suggest\w*)\b",
        r"'ll\b|\bcriteria\W*$",
    ];

    /// Heads a list of commands that passed.
    PASSED_HEADING = [r"\b(?:pass(?:es|ed|ing)?|green|succeeded|successfully)\b[^:,]{0,60}:?$"];

    /// Code that reports a result.
    RESULT_LINE = [r"^tests: +(?:<count> )?pass", r"^<count> (?:tests )?pass(?:ed|ing)?\b"];

    TEST_COMMAND = [
        r"^(?:\S+ )*(?:\S*[/\\])?<runner>(?: |$)",
        r"(?:^|[ /])(?:npm|pnpm|yarn|bun|deno|node|cargo|go|make|just|task|mise|turbo|nx|mvnw?|gradlew?|dotnet|swift|mix|dart|flutter|rake|rails|zig|bazel|meson|python3?)(?: \S+)* (?:--|\S*:)?test(?:[:_ -]|$)",
        r"^(?:\./)?(?:scripts?|bin)/(?:run[_-])?tests?\b",
        r"^sage-verify\b|^test(?::\w+)?$",
    ];

    /// In a test command, chooses among the tests.
    SELECTION = [r" (?:-k|-t|-p|-run|--grep|--filter|--lib|--test)[ =]|::|\btests?[_/]\w|[._](?:test|spec)\."];

    TEST_NAME = [r"^test\w{2}|(?:^|[/:])tests?[_/]|[._](?:test|spec)\."];

    LINK_TARGET = [r"\[([^\]]*)\]\([^)]*\)"];

    INLINE_CODE = [r"`+([^`]*)`+"];

    /// An apostrophe within a word opens nothing.
    QUOTATION = [r#""[^"]*""#, r"\B'\b[^']*'\B", r"~~[^~]*~~"];

    SENTENCE_END = [r"[.!?]+ "];
}
