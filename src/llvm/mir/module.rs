//! A MIR file: YAML documents that hold an optional LLVM IR module and then one function each.

use std::sync::OnceLock;

use super::{Fields, IrModule};
use crate::error::{Error, Result};
use crate::machine::{Body, Listing};

const MAKE_MIR: &str = "`llc-22 -mcpu=CPU -global-isel -stop-after=irtranslator` writes generic MIR";
const WRITE_AGAIN: &str = "the input may be cut short; write it again";

#[derive(Debug)]
pub struct Module<'a> {
    pub ir: IrModule<'a>,
    pub functions: Vec<Document<'a>>,
    /// The text after the last function.
    pub trailer: &'a str,
}

/// One machine function, not yet parsed, so that many can be parsed in parallel.
#[derive(Debug)]
pub struct Document<'a> {
    /// All text between the function before and this one's first field.
    pub leader: &'a str,
    pub text: &'a str,
    pub line: u32,
    /// Storage for the body after raising, so that it can be borrowed for as long as the module.
    pub raised: OnceLock<Listing<'static>>,
}

impl<'a> Module<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut module = Self { ir: IrModule::default(), functions: Vec::new(), trailer: "" };
        let starts = document_starts(text);
        let (mut copied, mut line, mut counted) = (0, 1, 0);
        let mut ir_end = None;
        for (index, &at) in starts.iter().enumerate() {
            let end = starts.get(index + 1).copied().unwrap_or(text.len());
            let (is_marked, has_marker) = (text[at..].starts_with("---"), is_marker(&text[at..]));
            let start =
                if has_marker { text[at..end].find('\n').map_or(end, |length| at + length + 1) } else { at };
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..start]).count() as u32;
            counted = start;
            let mut content = text[start..end].lines().map(str::trim_ascii).filter(|line| !is_remark(line));
            if is_marked && text[at + 3..start].trim_start().starts_with('|') {
                (module.ir, ir_end) = (IrModule::parse(&text[start..end]), Some(end));
            } else if content.next().is_some_and(|first| is_marked || first.starts_with("name:")) {
                let (leader, raised) = (&text[copied..start], OnceLock::new());
                module.functions.push(Document { leader, text: &text[start..end], line, raised });
                copied = end;
            }
        }
        module.trailer = &text[copied..];
        match (module.functions.last(), ir_end) {
            (None, None) => Err(not_mir(text)),
            (None, Some(end))
                if end == text.len() || module.ir.functions().any(|(_, ir)| ir.is_exported()) =>
            {
                Err(Error::invalid("the input ends before its first machine function").help(WRITE_AGAIN))
            }
            (Some(last), _) if module.trailer.is_empty() && last.is_cut_short() => {
                let line = last.line + last.text.lines().count() as u32 - 1;
                Err(Error::invalid("the input ends in the middle of a function")
                    .at_line(line)
                    .help(WRITE_AGAIN))
            }
            _ => Ok(module),
        }
    }
}

impl<'a> Document<'a> {
    pub fn fields(&self) -> Fields<'a> {
        Fields::parse(self.text, self.line)
    }

    /// The name, the fields and the body.
    pub fn read(&self) -> Result<(String, Fields<'a>, Body<'a>)> {
        let fields = self.fields();
        let name = fields.required_name().map_err(|error| error.at_line(self.line))?;
        let body = fields.body().map_err(|error| error.at_line(self.line).in_function(&name))?;
        Ok((name, fields, body))
    }

    /// Whether this last document, which no `...` follows, is truncated. Handwritten MIR may stop anywhere. llc's
    /// output always has `alignment` and `frameInfo`, and ends in a whole line with a terminator.
    fn is_cut_short(&self) -> bool {
        let (fields, last) =
            (self.fields(), self.text.lines().map(str::trim_ascii).rfind(|line| !is_remark(line)));
        let leaves = |line: &str| {
            ["G_BR ", "S_ENDPGM", "SI_RETURN", "SI_TCRETURN", "PS_jmpret"]
                .iter()
                .any(|end| line.contains(end))
        };
        fields.get("alignment").is_some()
            && fields.get("frameInfo").is_some()
            && !(self.text.ends_with('\n') && last.is_some_and(leaves))
    }
}

impl<'a> Fields<'a> {
    pub fn function_name(&self) -> Option<String> {
        self.get("name")?.string()
    }

    pub fn required_name(&self) -> Result<String> {
        let missing = || {
            Error::invalid("this function has no `name:`")
                .help("add one, as in `name: f`; the input may also be cut short")
        };
        self.function_name().ok_or_else(missing)
    }

    pub fn body(&self) -> Result<Body<'a>> {
        let field =
            self.get("body").ok_or_else(|| Error::invalid("there is no `body:`").help(WRITE_AGAIN))?;
        // The first line has the key.
        Body::read(crate::machine::text::lines(field.text, field.line).skip(1))
    }
}

fn is_marker(line: &str) -> bool {
    line.starts_with("---") || line.starts_with("...")
}

fn is_remark(line: &str) -> bool {
    line.is_empty() || line.starts_with(['#', ';'])
}

/// The offsets of the first line, and of the `---` and `...` lines.
fn document_starts(text: &str) -> Vec<usize> {
    let mut starts = vec![if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 }];
    for marker in ["\n---", "\n..."] {
        starts.extend(memchr::memmem::find_iter(text.as_bytes(), marker).map(|at| at + 1));
    }
    starts.sort_unstable();
    starts
}

fn not_mir(text: &str) -> Error {
    let starts = |words: &[&str]| {
        text.lines().any(|line| words.iter().any(|word| line.trim_start().starts_with(word)))
    };
    if text.trim_start_matches('\u{feff}').trim().is_empty() {
        Error::invalid("the input is empty").help(MAKE_MIR)
    } else if starts(&["define ", "declare ", "target triple"]) {
        Error::invalid("this is LLVM IR, not MIR").help(format!("`eggsel compile` takes IR, and {MAKE_MIR}"))
    } else {
        Error::invalid("found no machine function; each starts with `---` and `name:`").help(MAKE_MIR)
    }
}
