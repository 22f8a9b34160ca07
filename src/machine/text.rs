//! Cutting LLVM's text into lines, lists and names.

/// One line, without its line ending.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub number: u32,
    /// Byte offset of the line in the text that was split.
    pub start: usize,
    pub text: &'a str,
}

pub fn lines(text: &str, first_number: u32) -> impl Iterator<Item = Line<'_>> {
    let (mut start, mut number) = (0, first_number);
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
        let line = Line { number, start, text: rest[..length].trim_ascii_end() };
        start += length + 1;
        number += 1;
        Some(line)
    })
}

/// By byte: whether it may be in a word such as `%sum.1` or `G_ADD`.
static IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'%' | b'$' | b'_' | b'.' | b'-');
        byte += 1;
    }
    table
};

/// The offset of the first byte outside words, brackets and quotes for which `wanted` holds.
#[inline]
pub fn find_outside(text: &str, mut wanted: impl FnMut(usize, u8) -> bool) -> Option<usize> {
    let (mut depth, mut bytes) = (0u32, text.bytes().enumerate());
    loop {
        let (at, byte) = bytes.find(|&(_, byte)| !IS_IN_WORD[usize::from(byte)])?;
        match byte {
            b'"' | b'`' | b'\'' => _ = bytes.find(|&(_, closing)| closing == byte)?,
            _ if depth == 0 && wanted(at, byte) => return Some(at),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
}

/// Like `str::split_once`, for the first of some ASCII bytes. It is several times faster on short text.
#[inline]
pub fn split_at_byte<const N: usize>(text: &str, any: [u8; N]) -> Option<(&str, &str)> {
    let at = text.bytes().position(|byte| any.contains(&byte))?;
    Some((&text[..at], &text[at + 1..]))
}

/// Whether a name may have `letter` without quotes.
pub fn is_plain(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "-$._".contains(letter)
}

/// `line` up to its comment, which may start inside brackets.
pub fn without_comment(line: &str) -> &str {
    let mut is_quoted = false;
    let start = memchr::memchr2_iter(b';', b'"', line.as_bytes()).find(|&at| {
        is_quoted ^= line.as_bytes()[at] == b'"';
        !is_quoted && line.as_bytes()[at] == b';'
    });
    line[..start.unwrap_or(line.len())].trim_ascii_end()
}

/// The trimmed, non-empty items between the `separator`s that are outside brackets and quotes.
pub fn split_outside(mut text: &str, separator: u8) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        while !text.is_empty() {
            let end = find_outside(text, |_, byte| byte == separator).unwrap_or(text.len());
            let item = text[..end].trim_ascii();
            text = text.get(end + 1..).unwrap_or("");
            if !item.is_empty() {
                return Some(item);
            }
        }
        None
    })
}

/// An LLVM name as it is meant: `"a\22b"` is `a"b`.
pub fn unquote_name(name: &str) -> String {
    quoted_bytes(name).map_or_else(|| name.to_owned(), |bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// The bytes of `"a\E0"`. `None` if it is not in quotes.
pub fn quoted_bytes(text: &str) -> Option<Vec<u8>> {
    let (mut bytes, mut rest) = (Vec::new(), text.strip_prefix('"')?.strip_suffix('"')?.as_bytes());
    while let Some((&byte, tail)) = rest.split_first() {
        let hex = tail.get(..2).and_then(|hex| u8::from_str_radix(str::from_utf8(hex).ok()?, 16).ok());
        let (byte, skipped) = match (byte, hex) {
            (b'\\', Some(escaped)) => (escaped, 2),
            (b'\\', None) if tail.first() == Some(&b'\\') => (byte, 1),
            _ => (byte, 0),
        };
        bytes.push(byte);
        rest = &tail[skipped..];
    }
    Some(bytes)
}

/// `operand` without the name that MIR may put after a stack object's number.
pub fn without_object_name(operand: &str) -> &str {
    let name_start = operand.match_indices('.').nth(1).filter(|_| operand.starts_with("%stack."));
    name_start.map_or(operand, |(at, _)| &operand[..at])
}
