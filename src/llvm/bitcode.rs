//! The outermost layer of LLVM's bitcode format.

const MAGIC: &[u8] = b"BC\xc0\xde";
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";

pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

/// The bitcode files in `stream`, where they may lie between text.
pub fn files_in(mut stream: &[u8]) -> Vec<&[u8]> {
    let mut files = Vec::new();
    while let Some(start) = memchr::memmem::find(stream, MAGIC) {
        let mut end = start + MAGIC.len();
        while let Some(length) = block_length(&stream[end..]) {
            end += length;
        }
        files.push(&stream[start..end]);
        stream = &stream[end..];
    }
    files
}

/// A block starts with a word whose low bits say so, and a word that counts the words after it.
fn block_length(bytes: &[u8]) -> Option<usize> {
    const ENTER_BLOCK: u8 = 1;

    let &[first, _, 0, 0, a, b, c, d, ..] = bytes else { return None };
    let length = 8 + 4 * u32::from_le_bytes([a, b, c, d]) as usize;
    (first % 4 == ENTER_BLOCK && length <= bytes.len()).then_some(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_ends_with_its_last_block_and_may_hold_the_magic() {
        let first = [MAGIC, b"\x35\x14\0\0\x01\0\0\0", MAGIC, b"\x21\x0c\0\0\0\0\0\0"].concat();
        let second = [MAGIC, b"\x35\x14\0\0\x01\0\0\0word"].concat();
        let stream = [b"LLD 22\n", &first[..], &second, b"extracted a.o\n"].concat();
        assert_eq!(files_in(&stream), [first, second]);
        assert!(files_in(b"LLD 22\n").is_empty());
    }
}
