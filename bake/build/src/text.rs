//! Text from bytes.

use crate::{Error, Result};
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// Text from UTF-8, or from UTF-16 with a byte-order mark.
pub fn decode(bytes: &[u8]) -> Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::new("it is not UTF-8 text").hint("save it as UTF-8")),
    }
}

/// Like [`decode`], for what old Windows exporters write: whatever is not Unicode is taken as Western.
pub fn decode_legacy(bytes: &[u8]) -> String {
    decode(bytes).unwrap_or_else(|_| encoding_rs::WINDOWS_1252.decode(bytes).0.into_owned())
}

/// For TOML, which keeps the line endings inside a string of several lines, though git converts them.
pub fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// A name with its accents composed. macOS keeps them apart where git and other systems join them.
pub fn composed(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { name.nfc().collect::<String>().into() }
}

/// What names that differ only in letter case, and in how their accents are composed, have in common.
pub fn folded(name: &str) -> String {
    name.nfc().flat_map(char::to_lowercase).collect()
}
