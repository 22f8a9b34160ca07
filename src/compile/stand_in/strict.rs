//! The stand-in for a constrained intrinsic that the translator lacks: the plain operation, marked.

use super::Mark;
use super::instruction::{Instruction, Lines};

pub const PREFIX: &str = "llvm.experimental.constrained.";

impl Instruction<'_> {
    /// `None` for any other instruction.
    pub fn constrained(&self, lines: &mut Lines<'_>) -> Option<String> {
        let call = self.intrinsic_call()?;
        let (name, ty) = (call.callee.strip_prefix(PREFIX)?.split('.').next()?, call.result_type);
        let values = call.arguments.iter().filter(|(ty, _)| *ty != "metadata");
        let values: Vec<String> = values.map(|&(ty, value)| format!("{ty} {}", self.text(value))).collect();
        let plain = match name {
            // No instruction converts to a boolean.
            "fptosi" | "fptoui" if ty.trim_end_matches('>').ends_with("i1") => {
                let words = ty.replace("i1", "i32");
                let conversion =
                    lines.marked(&format!("{name} {} to {words}", values.first()?), Mark::Strict);
                return Some(format!("trunc {words} {} to {ty}", lines.define(&conversion)));
            }
            "fpext" | "fptrunc" | "sitofp" | "uitofp" | "fptosi" | "fptoui" => {
                format!("{name} {} to {ty}", values.first()?)
            }
            "fmuladd" => format!("call {ty} @llvm.fma({})", values.join(", ")),
            "floor" | "ceil" | "trunc" | "roundeven" | "exp2" | "log2" => {
                format!("call {ty} @llvm.{name}({})", values.first()?)
            }
            _ => return None,
        };
        Some(lines.marked(&plain, Mark::Strict))
    }
}
