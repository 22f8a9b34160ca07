//! What the IR says of a function or a variable beside its contents, and which of that is refused.

use crate::error::{Error, Result};
use crate::llvm::mir::IrModule;
use crate::machine::text::{find_outside, unquote_name, without_comment};

/// Each word that asks for something that is not written, what that is, and the way out.
const REFUSED: [(&str, &str, &str); 8] = [
    ("thread_local", "is `thread_local`", "pass a pointer to each thread's data"),
    ("ifunc", "is an `ifunc`", "choose the function in a file that llc compiles"),
    ("appending", "has `appending` linkage", "define it in a file that llc compiles"),
    ("partition", "is in a `partition`", "leave that out"),
    ("prefix", "has `prefix` data", "leave that out"),
    ("prologue", "has `prologue` data", "leave that out"),
    ("!associated", "is `!associated` with another symbol", "leave that out"),
    ("!exclude", "is in an `!exclude` section", "leave that out"),
];

/// The words of a function's header, or of what follows the `=` of a global. Brackets and quotes hold a word together.
#[derive(Default)]
pub struct Declaration<'a>(Vec<&'a str>);

impl<'a> Declaration<'a> {
    pub fn parse(text: &'a str) -> Self {
        Self(text.lines().flat_map(|line| words(without_comment(line))).collect())
    }

    /// The part of a function's header from its name on.
    pub fn after_name(&self) -> Self {
        Self(self.0.iter().copied().skip_while(|word| !word.starts_with('@')).collect())
    }

    /// Whether it has `keyword`, with an argument or without.
    pub fn has(&self, keyword: &str) -> bool {
        self.argument(keyword).is_some()
    }

    /// What follows `keyword`, with a space between them or not.
    pub fn argument(&self, keyword: &str) -> Option<&'a str> {
        self.0.iter().enumerate().find_map(|(position, word)| match word.strip_prefix(keyword)? {
            "" => Some(self.0.get(position + 1).copied().unwrap_or("")),
            rest => rest.starts_with(['(', '"']).then_some(rest),
        })
    }

    /// The name of its comdat as it is written, without the `$`. A bare `comdat` has that of the global, `own`.
    pub fn comdat(&self, own: &'a str) -> Option<&'a str> {
        let named = self.argument("comdat")?.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        Some(named.and_then(|name| name.trim().strip_prefix('$')).unwrap_or(own))
    }

    /// The global that an alias stands for. `None` if that is an expression.
    pub fn aliasee(&self) -> Option<String> {
        self.0.iter().find_map(|word| word.strip_prefix('@')).map(unquote_name)
    }

    /// The value of a string attribute, such as `"bss-section"`.
    pub fn attribute(&self, name: &str, module: &IrModule<'a>) -> Option<String> {
        let groups =
            self.0.iter().filter(|word| word.starts_with('#')).filter_map(|word| module.entity(word));
        let grouped = groups.flat_map(|group| words(group.trim_matches(['{', '}'])));
        let key = format!("\"{name}\"=");
        self.0.iter().copied().chain(grouped).find_map(|word| word.strip_prefix(&key)).map(unquote_name)
    }

    /// Refuses what cannot be honoured. `name` has its `@`.
    pub fn check(&self, name: &str) -> Result<()> {
        let refusal = |what: &str, help: &str| {
            Err(Error::unsupported(format!("cannot write `{name}`, which {what}")).help(help))
        };
        match name {
            "@llvm.used" | "@llvm.compiler.used" => Ok(()),
            // LLVM itself writes nothing for these, such as `llvm.global.annotations`.
            _ if self.argument("section") == Some("\"llvm.metadata\"") => Ok(()),
            "@llvm.global_ctors" | "@llvm.global_dtors" if self.has("[0 x { i32, ptr, ptr }]") => Ok(()),
            "@llvm.global_ctors" | "@llvm.global_dtors" => {
                refusal("lists constructors or destructors", "register them in a file that llc compiles")
            }
            _ if self.has("alias") && self.aliasee().is_none() => {
                refusal("is an alias of an expression", "make it an alias of a whole variable or function")
            }
            _ => REFUSED.iter().find(|row| self.has(row.0)).map_or(Ok(()), |row| refusal(row.1, row.2)),
        }
    }
}

fn words(mut text: &str) -> impl Iterator<Item = &str> {
    let is_separator = |byte: u8| byte == b',' || byte.is_ascii_whitespace();
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|letter| u8::try_from(letter).is_ok_and(is_separator));
        let word;
        (word, text) = text.split_at(find_outside(text, |_, byte| is_separator(byte)).unwrap_or(text.len()));
        Some(word).filter(|word| !word.is_empty())
    })
}

/// Refuses a line of IR outside the functions' bodies that cannot be honoured.
pub fn check_line(line: &str) -> Result<()> {
    if line.starts_with("module ") {
        return Err(Error::unsupported("cannot write `module asm`").help("move it to an assembly file"));
    }
    let is_symbol = ["@", "define ", "declare "].iter().any(|start| line.starts_with(start));
    let Some(named) = find_outside(line, |_, byte| byte == b'@').filter(|_| is_symbol).map(|at| &line[at..])
    else {
        return Ok(());
    };
    let (name, rest) =
        named.split_at(find_outside(named, |_, byte| b" =(".contains(&byte)).unwrap_or(named.len()));
    Declaration::parse(rest.trim_start_matches([' ', '='])).check(name)
}
