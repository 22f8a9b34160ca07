//! Carries what the IR allows through llc's translator, for the reference that final code is checked against.
//!
//! The translator drops `!fpmath`, and settles whether an `llvm.fmuladd` is fused. It keeps `!pcsections`. So both pass
//! under that name, and then become a last operand that the interpreter reads: `fpmath !N` or `fmuladd !N`.

use crate::llvm::mir::tokens;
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

pub fn with_licence_operands(generic: &str) -> String {
    let renamed = |line: &str| match line.split(' ').find(|word| word.starts_with("G_")) {
        Some("G_FDIV" | "G_FSQRT") => line.replace(", pcsections !", ", fpmath !"),
        Some("G_FMA" | "G_FADD") => line.replace(", pcsections !", ", fmuladd !"),
        _ => line.to_owned(),
    };
    generic.split_inclusive('\n').map(renamed).collect()
}
