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
            "fpext" | "fptrunc" | "sitofp" | "uitofp" | "fptosi" | "fptoui" => {
                format!("{name} {} to {ty}", values.first()?)
            }
            "fmuladd" => format!("call {ty} @llvm.fma({})", values.join(", ")),
            "floor" | "ceil" | "trunc" | "roundeven" => {
                format!("call {ty} @llvm.{name}({})", values.first()?)
            }
            _ => return None,
        };
        Some(lines.marked(&plain, Mark::Strict))
    }
}
