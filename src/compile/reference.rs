//! Carries what the IR allows through llc's translator, for the reference that final code is checked against.
//!
//! The translator drops `!fpmath`, and settles whether an `llvm.fmuladd` is fused. It keeps `!pcsections`. So both pass
//! under that name, and then become a last operand that the interpreter reads: `fpmath !N` or `fmuladd !N`.
//!
//! It also takes `poison` for `undef`. In a function that has `poison`, each `G_IMPLICIT_DEF` and shuffle mask gets that
//! word back.

use crate::error::Result;
use crate::llvm::mir::{Module, tokens};
use crate::machine::text::without_comment;

/// `None` if nothing changes. Lines keep their numbers.
pub fn mark_licences(ir: &str) -> Option<String> {
    let marked = |line: &str| {
        let calls = |start: &str| {
            tokens(line).skip_while(|token| token.text != "call").any(|token| token.text.starts_with(start))
        };
        let is_bounded = tokens(line).any(|token| token.text == "fdiv") || calls("@llvm.sqrt.");
        let code = without_comment(line);
        match tokens(line).find(|token| is_bounded && token.text == "!fpmath") {
            Some(token) => [&line[..token.start], "!pcsections", &line[token.end()..]].concat(),
            None if calls("@llvm.fmuladd.") && !code.ends_with(['(', ',', '}']) => {
                [code, ", !pcsections !{}", &line[code.len()..]].concat()
            }
            None => line.to_owned(),
        }
    };
    (ir.contains("!fpmath") || ir.contains("@llvm.fmuladd."))
        .then(|| ir.split_inclusive('\n').map(marked).collect())
}

pub fn with_licence_operands(generic: &str) -> Result<String> {
    let (module, mut marked) = (Module::parse(generic)?, String::new());
    for document in &module.functions {
        let function = document.fields().function_name().and_then(|name| module.ir.function(&name));
        let has_poison = function.is_some_and(|ir| tokens(ir.text()).any(|token| token.text == "poison"));
        marked += document.leader;
        marked.extend(document.text.split_inclusive('\n').map(|line| with_licence(line, has_poison)));
    }
    Ok(marked + module.trailer)
}

fn with_licence(line: &str, has_poison: bool) -> String {
    match line.split_whitespace().find(|word| word.starts_with("G_")) {
        Some("G_FDIV" | "G_FSQRT") => line.replace(", pcsections !", ", fpmath !"),
        Some("G_FMA" | "G_FADD") => line.replace(", pcsections !", ", fmuladd !"),
        Some("G_IMPLICIT_DEF") if has_poison => {
            let result = line.split_once("G_IMPLICIT_DEF").map_or(line, |(result, _)| result);
            format!("{result}G_IMPLICIT_DEF poison\n")
        }
        Some("G_SHUFFLE_VECTOR") if has_poison => line.replace("undef", "poison"),
        _ => line.to_owned(),
    }
}
