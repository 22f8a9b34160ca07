//! The text of each function. A result that clang returns through an `sret` pointer becomes an ordinary one here, if
//! registers hold its elements in another order than memory.

use super::cursor::Cursor;
use super::{Abi, Header, Statement};
use crate::error::Result;
use crate::llvm::mir::IrModule;
use crate::machine::text::find_outside;

pub struct Definition {
    pub name: String,
    pub line: u32,
    pub header: String,
    pub body: Vec<Statement>,
}

/// The first argument of a `define` or a `call`, where that is an `sret` pointer.
pub struct ResultPointer<'t> {
    /// Both as they are written.
    ty: &'t str,
    pointer: &'t str,
    align: u64,
}

impl Definition {
    pub fn new(
        line: u32,
        header: String,
        statements: Result<Vec<Statement>>,
        module: &IrModule<'_>,
        abi: &dyn Abi,
    ) -> Result<Self> {
        let original = Header::parse(&header, module)?;
        let statements = statements.map_err(|error| error.in_function(&original.name))?;
        let (rewritten, own) = with_result(&header, module, abi);
        let mut body = Vec::new();
        for (number, statement) in statements {
            let result = format!("%sret.{number}");
            match (&own, with_result(&statement, module, abi)) {
                (Some(ResultPointer { ty, pointer, align }), _) if statement.starts_with("ret void") => {
                    body.push((number, format!("{result} = load {ty}, ptr {pointer}, align {align}")));
                    body.push((number, format!("ret {ty} {result}")));
                }
                (_, (call, Some(ResultPointer { ty, pointer, align }))) => {
                    body.push((number, format!("{result} = {call}")));
                    body.push((number, format!("store {ty} {result}, ptr {pointer}, align {align}")));
                }
                (_, (same, None)) => body.push((number, same)),
            }
        }
        if let Some(ResultPointer { ty, pointer, align }) = own {
            // The entry block's implicit number counts the parameter that is now gone.
            if body.first().is_none_or(|(_, first)| !first.ends_with(':')) {
                body.insert(0, (line, format!("{}:", original.next_number())));
            }
            body.insert(1, (line, format!("{pointer} = alloca {ty}, align {align}")));
        }
        Ok(Self { name: original.name, line, header: rewritten, body })
    }
}

/// Returns `line` with a result in place of its `sret` pointer, and that pointer, if the target reorders the type.
pub fn with_result<'t>(
    line: &'t str,
    module: &IrModule<'_>,
    abi: &dyn Abi,
) -> (String, Option<ResultPointer<'t>>) {
    let rewrite = || {
        let (before, after) = line.split_once("void ").filter(|_| line.contains("sret("))?;
        let (callee, arguments) = after.split_once('(')?;
        let (first, rest) = arguments.split_at(find_outside(arguments, |_, byte| b",)".contains(&byte))?);
        let mut cursor = Cursor(first.trim_start().strip_prefix("ptr ")?);
        let mut attributes = cursor.attributes().into_iter();
        let ty = attributes.find_map(|word| word.strip_prefix("sret(")?.strip_suffix(')'))?;
        let parsed = Cursor(ty).ty(module).ok().filter(|ty| abi.reorders(ty))?;
        let text = format!("{before}{ty} {callee}({}", rest.trim_start_matches([',', ' ']));
        let align = super::cursor::alignment(attributes).unwrap_or(parsed.align());
        Some((text, Some(ResultPointer { ty, pointer: cursor.0.trim(), align })))
    };
    rewrite().unwrap_or_else(|| (line.to_owned(), None))
}
