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
            // The instructions convert from 32 bits or more, and to 32.
            "fptosi" | "fptoui" => {
                let bits: u32 = ty.trim_end_matches('>').rsplit('i').next()?.parse().ok()?;
                let (from, mut value) = (call.arguments.first()?.0, values.first()?.clone());
                if from.contains("half") {
                    let floats = from.replace("half", "float");
                    let extension = lines.marked(&format!("fpext {value} to {floats}"), Mark::Strict);
                    value = format!("{floats} {}", lines.define(&extension));
                }
                if bits >= 32 {
                    return Some(lines.marked(&format!("{name} {value} to {ty}"), Mark::Strict));
                }
                let words = ty.replace(&format!("i{bits}"), "i32");
                let conversion = lines.marked(&format!("{name} {value} to {words}"), Mark::Strict);
                return Some(format!("trunc {words} {} to {ty}", lines.define(&conversion)));
            }
            "fpext" | "fptrunc" | "sitofp" | "uitofp" => {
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
