//! Small operations on the text of scripts and manifests.

/// `text` with each `open … close` replaced by what `value` makes of its inside.
pub fn fill(text: &str, open: &str, close: &str, value: impl Fn(&str) -> String) -> String {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, inside)) = rest.split_once(open)
        && let Some((inside, after)) = inside.split_once(close)
    {
        filled = filled + before + &value(inside.trim());
        rest = after;
    }
    filled + rest
}

/// `text` up to the first of `ends`, or all of it.
pub fn before<'a>(text: &'a str, ends: &[char]) -> &'a str {
    text.split(ends).next().unwrap_or(text)
}
