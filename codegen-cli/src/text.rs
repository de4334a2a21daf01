//! Words for messages, and text from a spec or a trace made safe to show.

use std::borrow::Cow;

/// Whether a character could steer a terminal, or is not allowed in XML.
pub fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether `text` is printable ASCII with no quote or backslash, and so is itself in any kind of string.
#[inline]
pub fn is_plain(text: &str) -> bool {
    text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~') & (byte != b'"') & (byte != b'\\'))
}

/// `text` with every character that [`steers`] written as its escape.
#[inline]
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~')) { text.into() } else { escaped(text) }
}

fn escaped(text: &str) -> Cow<'_, str> {
    if !text.contains(steers) {
        return text.into();
    }
    let mut safe = String::new();
    for c in text.chars() {
        match steers(c) {
            true => safe.extend(c.escape_default()),
            false => safe.push(c),
        }
    }
    safe.into()
}

/// A cell or a name in backticks, cut short if it is long.
pub fn quoted(text: impl AsRef<[u8]>) -> String {
    format!("`{}`", shortened(&String::from_utf8_lossy(text.as_ref()), 60))
}

/// The first `most` characters of `text`, and an ellipsis if it has more.
pub fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    text.char_indices().nth(most).map_or(text.into(), |(cut, _)| format!("{}…", &text[..cut]).into())
}

/// The first few names, each in backticks.
pub fn list(names: &[impl AsRef<[u8]>]) -> String {
    const MOST: usize = 12;
    let shown = names.iter().take(MOST).map(quoted).chain((names.len() > MOST).then(|| "…".into()));
    shown.collect::<Vec<_>>().join(", ")
}

/// `1 row`, `2 rows`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The items called `wanted`: those that are spelt exactly so, or else those that differ from it only in letter case.
pub fn named<T>(wanted: &str, items: impl Iterator<Item = (impl AsRef<str>, T)>) -> Vec<T> {
    let folded = |name: &str| name.to_lowercase();
    let (wanted_folded, mut exact, mut alike) = (folded(wanted), Vec::new(), Vec::new());
    for (name, item) in items {
        if name.as_ref() == wanted {
            exact.push(item);
        } else if folded(name.as_ref()) == wanted_folded {
            alike.push(item);
        }
    }
    if exact.is_empty() { alike } else { exact }
}
