//! Translates the text of LLVM IR to generic MIR, for a target that LLVM has no IR translator for.
//!
//! It reads what clang writes for integer code: one instruction a line, with or without debug information.
//! The result is what LLVM's own translator would give, except that a splat constant is a `G_SPLAT_VECTOR`,
//! and a memory operand names the underlying object of its pointer.

mod control;
mod cursor;
mod function;
mod header;
mod instructions;
mod memory;
mod values;

use crate::error::{Error, Result};
use crate::llvm::mir::{IrModule, IrType};
use crate::machine::text::without_comment;

pub use header::Header;

/// Where the caller puts an argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ArgumentLocation {
    /// By its MIR name, with the `$`.
    Register(String),
    Stack {
        offset: u64,
        align: u64,
    },
}

/// What translation needs to know of a target.
pub trait Abi: Sync {
    /// Bits in a pointer, and in the register that holds a narrower argument.
    fn word(&self) -> u32;

    /// Bytes in a vector register; `memcpy` and `memset` move that many at once where they can.
    fn vector_bytes(&self) -> u64;

    /// Returns where each parameter of the function arrives.
    fn arguments(&self, header: &Header<'_>) -> Result<Vec<ArgumentLocation>>;

    /// The register that returns a value of type `ty`.
    fn result(&self, ty: &IrType) -> Result<String>;

    /// The return instruction, without the registers of the result.
    fn return_instruction(&self) -> &'static str;

    /// Refuses a line outside the functions' bodies that asks for something the target cannot write.
    fn check_declaration(&self, line: &str) -> Result<()>;
}

/// A MIR file, and where its lines came from.
#[derive(Debug, Default)]
pub struct Translation {
    pub mir: String,
    /// For each line of the MIR, the line of the IR that it came from.
    origins: Vec<u32>,
}

impl Translation {
    /// Returns the line of the IR that `line` of the MIR was made from.
    pub fn origin(&self, line: u32) -> Option<u32> {
        self.origins.get((line as usize).checked_sub(1)?).copied()
    }

    fn push(&mut self, origin: u32, line: &str) {
        self.mir.extend([line, "\n"]);
        self.origins.push(origin);
    }
}

/// The number of a line of the IR, and the text of the statement that starts there or was made from it.
type Statement = (u32, String);

/// Translates a module. Fails with the first error of every function that has one.
pub fn translate(text: &str, abi: &dyn Abi) -> Result<Translation> {
    let text = text.trim_start_matches('\u{feff}');
    let (module, mut out) = (IrModule::parse(text), Translation::default());
    out.push(1, "--- |");
    (1..).zip(text.lines()).for_each(|(number, line)| out.push(number, &format!("  {line}")));
    out.push(1, "...");

    let code = |line: &str| without_comment(line).trim().to_owned();
    let mut lines = (1..).zip(text.lines().map(code)).filter(|(_, line)| !line.is_empty()).peekable();
    if lines.peek().is_none() {
        return Err(Error::invalid("the input is empty").help(MAKE_IR));
    }
    let mut errors = Vec::new();
    while let Some((number, mut line)) = lines.next() {
        if line.starts_with("define ") {
            while let Some((_, more)) = lines.next_if(|_| !line.ends_with(['{', '}'])) {
                line.extend([" ", &more]);
            }
            let body = body(&mut lines);
            errors.extend(abi.check_declaration(&line).map_err(|error| error.at_line(number)).err());
            let translated = Header::parse(&line, &module).and_then(|header| {
                let translated =
                    body.and_then(|body| function::translate(&header, number, &body, &module, abi, &mut out));
                translated.map_err(|error| error.in_function(&header.name))
            });
            errors.extend(translated.map_err(|error| error.at_line(number)).err());
        } else if is_declaration(&line) {
            errors.extend(abi.check_declaration(&line).map_err(|error| error.at_line(number)).err());
        } else {
            errors.push(
                Error::invalid("expected a definition or a declaration of LLVM IR")
                    .at_line(number)
                    .help(MAKE_IR),
            );
            break;
        }
    }
    Error::join(errors).map_or(Ok(out), Err)
}

const MAKE_IR: &str = "`clang -O2 -S -emit-llvm` writes what eggsel reads";

fn is_declaration(line: &str) -> bool {
    let keywords = ["declare ", "attributes ", "target ", "module ", "source_filename", "uselistorder"];
    line.starts_with(['@', '%', '!', '$', '^']) || keywords.iter().any(|keyword| line.starts_with(keyword))
}

/// Takes the statements up to the closing brace. It joins the lines of a `switch`, and drops debug records.
fn body(lines: &mut impl Iterator<Item = Statement>) -> Result<Vec<Statement>> {
    let mut statements: Vec<Statement> = Vec::new();
    for (number, line) in lines {
        match statements.last_mut() {
            _ if line == "}" => return Ok(statements),
            Some((_, open)) if open.starts_with("switch ") && !open.contains(']') => {
                *open += &format!(" {line}")
            }
            _ if line.starts_with("#dbg_") => {}
            _ => statements.push((number, line)),
        }
    }
    Err(Error::invalid("the function has no closing `}`").help("the input may be cut short"))
}
