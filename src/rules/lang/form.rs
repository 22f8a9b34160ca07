//! S-expressions that know where they were written.
//!
//! `symbolic_expressions` parses one form, without comments or positions. So a file is first cut into
//! forms, with the line of every token noted, and the lines are put back onto each parsed form.

use std::sync::Arc;

use symbolic_expressions::Sexp;

/// A line in one of the loaded files.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Place {
    pub file: u32,
    pub line: u32,
}

/// A mistake in a rule or target file.
#[derive(Debug)]
pub struct Mistake {
    pub place: Place,
    pub error: crate::Error,
}

pub type Parsed<T> = Result<T, Mistake>;

#[derive(Clone, Debug)]
pub struct Form {
    pub place: Place,
    pub kind: FormKind,
}

#[derive(Clone, Debug)]
pub enum FormKind {
    Atom(Arc<str>),
    List(Arc<[Form]>),
}

/// Far deeper than any rule, and shallow enough for the recursive readers' stack.
pub const MAX_NESTING: usize = 100;

impl Place {
    pub fn mistake(self, message: impl Into<String>) -> Mistake {
        Mistake { place: self, error: crate::Error::invalid(message) }
    }
}

impl Mistake {
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { error: self.error.help(help), ..self }
    }
}

impl Form {
    pub fn read_all(text: &str, file: u32) -> Parsed<Vec<Self>> {
        let mut forms = Vec::new();
        let (mut clean, mut lines, mut open) = (String::new(), Vec::new(), Vec::new());
        // A lone carriage return ends a line too, or a comment would swallow the rest of such a file.
        let text_lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
        for (line, text) in (1..).zip(text_lines) {
            let place = Place { file, line };
            let mut rest = text.trim_start();
            while !rest.is_empty() && !rest.starts_with(';') {
                let token = next_token(rest)
                    .ok_or_else(|| place.mistake("a string must end on its own line, and hold no `\\`"))?;
                rest = rest[token.len()..].trim_start();
                clean.extend([token, " "]);
                match token {
                    "(" if open.len() == MAX_NESTING => {
                        return Err(place
                            .mistake(format!(
                                "this is nested too deeply, past the limit of {MAX_NESTING} levels"
                            ))
                            .help("name its parts with `let` or a macro"));
                    }
                    "(" => open.push(place),
                    _ if open.is_empty() => {
                        return Err(place.mistake(format!("`{token}` is outside any form")));
                    }
                    ")" => _ = open.pop(),
                    _ => {}
                }
                lines.extend((token != ")").then_some(place));
                if open.is_empty() {
                    let sexp = symbolic_expressions::parser::parse_str(&clean);
                    let sexp = sexp.map_err(|error| lines[0].mistake(error.to_string()))?;
                    forms.push(Self::placed(&sexp, &mut lines.drain(..)));
                    clean.clear();
                }
            }
        }
        open.first().map_or(Ok(forms), |place| Err(place.mistake("this `(` is never closed")))
    }

    fn placed(sexp: &Sexp, places: &mut impl Iterator<Item = Place>) -> Self {
        let place = places.next().unwrap_or_default();
        let kind = match sexp {
            Sexp::String(text) => FormKind::Atom(text.as_str().into()),
            Sexp::List(items) => {
                FormKind::List(items.iter().map(|item| Self::placed(item, places)).collect())
            }
            Sexp::Empty => FormKind::List([].into()),
        };
        Self { place, kind }
    }

    pub fn as_atom(&self) -> Option<&str> {
        match &self.kind {
            FormKind::Atom(text) => Some(text),
            FormKind::List(_) => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Form]> {
        match &self.kind {
            FormKind::List(items) => Some(items),
            FormKind::Atom(_) => None,
        }
    }

    /// The name and the arguments of `(name arguments...)`.
    pub fn as_call(&self) -> Option<(&str, &[Form])> {
        let (head, rest) = self.as_list()?.split_first()?;
        Some((head.as_atom()?, rest))
    }

    pub fn atom(&self) -> Parsed<&str> {
        self.as_atom().ok_or_else(|| self.expected("a name"))
    }

    pub fn list(&self) -> Parsed<&[Form]> {
        self.as_list().ok_or_else(|| self.expected("a list"))
    }

    pub fn call(&self) -> Parsed<(&str, &[Form])> {
        self.as_call().ok_or_else(|| self.expected("a list that starts with a name"))
    }

    pub fn number<T: TryFrom<i128>>(&self) -> Parsed<T> {
        let number = self.as_atom().and_then(parse_integer).and_then(|number| number.try_into().ok());
        number.ok_or_else(|| self.expected("a number in range"))
    }

    pub fn expected(&self, what: &str) -> Mistake {
        self.place.mistake(format!("expected {what}, found `{self}`"))
    }

    /// `name`, which this form mentions, is not one of the `known` things of its `kind`.
    pub fn unknown<'a>(&self, kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Mistake {
        let error = crate::Error::invalid(format!("unknown {kind} `{name}`")).suggest(name, known);
        Mistake { place: self.place, error }
    }
}

impl std::fmt::Display for Form {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.kind {
            FormKind::Atom(text) => f.write_str(text),
            FormKind::List(items) => {
                write!(f, "({})", items.iter().map(Self::to_string).collect::<Vec<_>>().join(" "))
            }
        }
    }
}

fn next_token(text: &str) -> Option<&str> {
    let end = match text.as_bytes()[0] {
        b'(' | b')' => 1,
        b'"' => text[1..].find(['"', '\\']).filter(|&at| text.as_bytes()[at + 1] == b'"')? + 2,
        _ => {
            text.find(|c: char| c.is_whitespace() || matches!(c, '(' | ')' | ';' | '"')).unwrap_or(text.len())
        }
    };
    Some(&text[..end])
}

/// Decimal or `0x` hexadecimal, with an optional minus sign.
pub fn parse_integer(text: &str) -> Option<i128> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let magnitude = match digits.as_bytes() {
        [b'0', b'x', ..] => u128::from_str_radix(&digits[2..], 16).ok()?,
        [b'0'..=b'9', ..] => digits.parse().ok()?,
        _ => return None,
    } as i128;
    Some(if digits.len() < text.len() { magnitude.wrapping_neg() } else { magnitude })
}

/// A number with a decimal point, or `inf` with a sign.
pub fn parse_float(text: &str) -> Option<f64> {
    let is_float =
        text.contains('.') && text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
    (is_float || text == "+inf" || text == "-inf").then(|| text.parse().ok())?
}
