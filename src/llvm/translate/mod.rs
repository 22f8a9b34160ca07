//! Translates the text of LLVM IR to generic MIR, for a target that LLVM has no IR translator for.
//!
//! It reads what clang writes for C: one instruction a line, with or without debug information. The result is much
//! what LLVM's own translator would give. But a splat constant is a `G_SPLAT_VECTOR`, a memory operand names the
//! underlying object of its pointer, and a local variable whose address is not taken is in a register.

mod block_memory;
mod calls;
mod control;
mod cursor;
mod definitions;
mod function;
mod header;
mod inlining;
mod instructions;
mod intrinsics;
mod locals;
mod memory;
mod source_place;
mod values;

use crate::error::{Error, Result};
use crate::llvm::mir::{IrModule, IrType};
use crate::machine::text::without_comment;

use definitions::Definition;
pub use header::{Header, Parameter};
pub use source_place::source_place;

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

    /// Returns where each of a function's `parameters` is passed.
    fn arguments(&self, parameters: &[Parameter<'_>]) -> Result<Vec<ArgumentLocation>>;

    /// Whether registers hold the elements of a value of type `ty` in another order than memory does. Such a value is
    /// returned in registers even where clang asks for `sret`, and a function that points to one is inlined if it can be.
    fn reorders(&self, ty: &IrType) -> bool;

    /// The opcode of a call of a symbol, or else of an address in a register.
    fn call_instruction(&self, is_direct: bool) -> &'static str;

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
    let (module, mut errors) = (IrModule::parse(text), Vec::new());
    let code = |line: &str| without_comment(line).trim().to_owned();
    let mut lines = (1..).zip(text.lines().map(code)).filter(|(_, line)| !line.is_empty()).peekable();
    if lines.peek().is_none() {
        return Err(Error::invalid("the input is empty").help(MAKE_IR));
    }
    let mut definitions = Vec::new();
    while let Some((number, mut line)) = lines.next() {
        let is_definition = line.starts_with("define ");
        if !is_definition && !is_declaration(&line) {
            let error = Error::invalid("expected a definition or a declaration of LLVM IR");
            errors.push((number, error.help(MAKE_IR)));
            break;
        }
        while let Some((_, more)) = lines.next_if(|_| is_definition && !line.ends_with(['{', '}'])) {
            line.extend([" ", &more]);
        }
        errors.extend(abi.check_declaration(&line).err().map(|error| (number, error)));
        if is_definition {
            match Definition::new(number, line, body(&mut lines), &module, abi) {
                Ok(definition) => definitions.push(definition),
                Err(error) => errors.push((number, error)),
            }
        }
    }

    let mut out = Translation::default();
    out.push(1, "--- |");
    for (number, line) in (1..).zip(text.lines()) {
        let line =
            if line.contains("sret(") { definitions::with_result(line, &module, abi).0 } else { line.into() };
        out.push(number, &format!("  {line}"));
    }
    out.push(1, "...");
    let inlined = inlining::InlinedFunctions::choose(&definitions, text, &module, abi);
    for definition in definitions.iter().filter(|definition| !inlined.is_dropped(definition)) {
        let translated = function::translate(definition, &inlined, &module, abi, &mut out);
        errors.extend(translated.err().map(|error| (definition.line, error.in_function(&definition.name))));
    }
    errors.sort_by_key(|(number, _)| *number);
    Error::join(errors.into_iter().map(|(number, error)| error.at_line(number))).map_or(Ok(out), Err)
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
