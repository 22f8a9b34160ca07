//! A YAML mapping cut into fields that keep their text.

use crate::machine::text::{lines, split_at_byte, split_outside};

/// `key: value`, with every line indented under it.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub key: &'a str,
    pub line: u32,
    /// All of the field's lines, from the key's indentation on.
    pub text: &'a str,
}

#[derive(Clone, Debug, Default)]
pub struct Fields<'a> {
    /// Comments and blank lines before the first field.
    pub preamble: &'a str,
    pub list: Vec<Field<'a>>,
}

impl<'a> Fields<'a> {
    pub fn parse(text: &'a str, first_line: u32) -> Self {
        let mut starts = Vec::new();
        let mut key_indent = None;
        for line in lines(text, first_line) {
            let deeper = key_indent.is_some_and(|indent| line.text.as_bytes().get(indent) == Some(&b' '));
            let content = line.text.trim_ascii_start();
            if !deeper
                && content.starts_with(|first: char| first.is_ascii_alphabetic())
                && let Some((key, _)) = split_at_byte(content, [b':'])
                && *key_indent.get_or_insert(line.text.len() - content.len())
                    == line.text.len() - content.len()
            {
                starts.push((key, line));
            }
        }
        let ends = starts.iter().skip(1).map(|(_, line)| line.start).chain([text.len()]);
        let field = |(&(key, line), end): (&(&'a str, crate::machine::text::Line<'a>), usize)| Field {
            key,
            line: line.number,
            text: &text[line.start..end],
        };
        let preamble = &text[..starts.first().map_or(text.len(), |(_, line)| line.start)];
        Self { preamble, list: starts.iter().zip(ends).map(field).collect() }
    }

    pub fn get(&self, key: &str) -> Option<&Field<'a>> {
        self.list.iter().find(|field| field.key == key)
    }

    /// The mapping under `key`; empty if there is none.
    pub fn nested(&self, key: &str) -> Fields<'a> {
        self.get(key).map(Field::nested).unwrap_or_default()
    }

    /// The records of the list under `key`; none if there is no such list.
    pub fn records(&self, key: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        self.get(key).copied().into_iter().flat_map(|field| field.records())
    }

    pub fn value(&self, key: &str) -> Option<&'a str> {
        self.get(key).map(Field::value)
    }

    pub fn number(&self, key: &str) -> Option<u64> {
        self.value(key)?.parse().ok()
    }

    pub fn boolean(&self, key: &str) -> Option<bool> {
        self.value(key)?.parse().ok()
    }
}

impl<'a> Field<'a> {
    fn after_key(&self) -> &'a str {
        split_at_byte(self.text, [b':']).map_or("", |(_, rest)| rest)
    }

    /// The scalar on the key's own line, without quotes or a comment.
    pub fn value(&self) -> &'a str {
        let value = self.after_key().lines().next().unwrap_or("").trim();
        unquote(uncommented(value))
    }

    /// Like [`Self::value`], with YAML's escapes undone. `None` if it is empty.
    pub fn string(&self) -> Option<String> {
        Some(match uncommented(self.after_key().lines().next()?.trim()).bytes().next()? {
            b'\'' => self.value().replace("''", "'"),
            b'"' => unescaped(self.value()),
            _ => self.value().to_owned(),
        })
    }

    pub fn nested(&self) -> Fields<'a> {
        Fields::parse(self.text.split_once('\n').map_or("", |(_, rest)| rest), self.line + 1)
    }

    /// The insides of the `{ key: value }` mappings in this field.
    pub fn records(&self) -> impl Iterator<Item = Record<'a>> + use<'a> {
        let mut rest = self.after_key();
        std::iter::from_fn(move || {
            let inside = rest.split_once('{')?.1;
            let end = crate::machine::text::find_outside(inside, |_, byte| byte == b'}')?;
            rest = &inside[end..];
            Some(Record(&inside[..end]))
        })
    }
}

/// A mapping in braces.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a>(pub &'a str);

impl<'a> Record<'a> {
    pub fn value(self, key: &str) -> Option<&'a str> {
        let entry = |entry: &'a str| entry.strip_prefix(key)?.strip_prefix(':');
        split_outside(self.0, b',').find_map(entry).map(|value| unquote(value.trim()))
    }

    pub fn number(self, key: &str) -> Option<u64> {
        self.value(key)?.parse().ok()
    }
}

fn uncommented(value: &str) -> &str {
    let quote = value.chars().next().filter(|first| matches!(first, '\'' | '"'));
    let mut cuts = value.match_indices(" #").map(|(at, _)| value[..at].trim_end());
    cuts.find(|before| quote.is_none_or(|quote| before.len() > 1 && before.ends_with(quote))).unwrap_or(value)
}

fn unquote(value: &str) -> &str {
    let inside = |quote: char| value.strip_prefix(quote)?.strip_suffix(quote);
    inside('\'').or_else(|| inside('"')).unwrap_or(value)
}

/// The inside of a YAML string in double quotes.
fn unescaped(mut rest: &str) -> String {
    const SHORT: [(char, char); 12] = [
        ('0', '\0'),
        ('a', '\x07'),
        ('b', '\x08'),
        ('t', '\t'),
        ('n', '\n'),
        ('v', '\x0b'),
        ('f', '\x0c'),
        ('r', '\r'),
        ('e', '\x1b'),
        ('N', '\u{85}'),
        ('_', '\u{a0}'),
        ('L', '\u{2028}'),
    ];
    let mut plain = String::new();
    while let Some((before, after)) = rest.split_once('\\') {
        let mut letters = after.chars();
        let letter = letters.next().unwrap_or('\\');
        let digits =
            [('x', 2), ('u', 4), ('U', 8)].iter().find(|form| form.0 == letter).map_or(0, |form| form.1);
        let (number, tail) = letters.as_str().split_at_checked(digits).unwrap_or_default();
        let coded = u32::from_str_radix(number, 16).ok().and_then(char::from_u32);
        let short = SHORT.iter().find(|short| short.0 == letter).map(|short| short.1);
        plain.extend(before.chars().chain([coded.or(short).unwrap_or(letter)]));
        rest = tail;
    }
    plain + rest
}
