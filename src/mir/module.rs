//! A MIR file: YAML documents that hold an optional LLVM IR module and then one function each.

use super::{Fields, IrModule};
use crate::error::{Error, Result};

#[derive(Debug)]
pub struct Module<'a> {
    pub ir: IrModule<'a>,
    pub functions: Vec<Document<'a>>,
    /// The text after the last function.
    pub trailer: &'a str,
}

/// One machine function, not yet parsed, so that many can be parsed in parallel.
#[derive(Clone, Copy, Debug)]
pub struct Document<'a> {
    /// All text between the function before and this one's first field.
    pub leader: &'a str,
    pub text: &'a str,
    pub line: u32,
}

impl<'a> Module<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut module = Self { ir: IrModule::default(), functions: Vec::new(), trailer: "" };
        let markers = document_markers(text);
        let (mut copied, mut line, mut counted) = (0, 1, 0);
        let mut has_ir = false;
        for (index, &at) in markers.iter().enumerate().filter(|&(_, &at)| text[at..].starts_with("---")) {
            let end = markers.get(index + 1).copied().unwrap_or(text.len());
            let start = text[at..end].find('\n').map_or(end, |length| at + length + 1);
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..start]).count() as u32;
            counted = start;
            if text[at + 3..start].trim_start().starts_with('|') {
                module.ir = IrModule::parse(&text[start..end]);
                has_ir = true;
            } else if !text[start..end].trim_ascii().is_empty() {
                module.functions.push(Document {
                    leader: &text[copied..start],
                    text: &text[start..end],
                    line,
                });
                copied = end;
            }
        }
        module.trailer = &text[copied..];
        if module.functions.is_empty() && (!has_ir || module.ir.functions().next().is_some()) {
            return Err(no_functions(text, has_ir));
        }
        Ok(module)
    }
}

impl<'a> Document<'a> {
    pub fn fields(&self) -> Fields<'a> {
        Fields::parse(self.text, self.line)
    }
}

impl Fields<'_> {
    /// The `name` of a machine function, with YAML's escapes undone.
    pub fn function_name(&self) -> Option<String> {
        let field = self.get("name")?;
        let written = field.text.split_once(':')?.1.trim();
        Some(match written.bytes().next()? {
            b'\'' => field.value().replace("''", "'"),
            b'"' => serde_json::from_str(written).unwrap_or_else(|_| field.value().to_owned()),
            _ => field.value().to_owned(),
        })
    }
}

/// The offsets of the `---` and `...` lines.
fn document_markers(text: &str) -> Vec<usize> {
    let first = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let mut markers: Vec<usize> = text[first..].starts_with("---").then_some(first).into_iter().collect();
    for marker in ["\n---", "\n..."] {
        markers.extend(memchr::memmem::find_iter(text.as_bytes(), marker).map(|at| at + 1));
    }
    markers.sort_unstable();
    markers
}

fn no_functions(text: &str, has_ir: bool) -> Error {
    let make_mir = "`llc-22 -mcpu=CPU -global-isel -stop-after=irtranslator` writes generic MIR";
    if text.trim().is_empty() {
        Error::invalid("the input is empty").help(make_mir)
    } else if has_ir {
        Error::invalid("the input ends before its first machine function")
            .help("it may be cut short; write it again")
    } else if text.lines().any(|line| line.starts_with("define ")) {
        Error::invalid("this is LLVM IR, not MIR").help(format!("`eggsel compile` takes IR, and {make_mir}"))
    } else {
        Error::invalid("found no machine function; each starts with a `---` line").help(make_mir)
    }
}
