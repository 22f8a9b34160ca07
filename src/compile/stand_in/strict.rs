//! The stand-in for a constrained intrinsic that the translator lacks: the plain operation, marked.

use super::Mark;
use super::instruction::{Call, Instruction, Lines};

pub const PREFIX: &str = "llvm.experimental.constrained.";

impl Instruction<'_> {
    /// `None` for any other instruction.
    pub fn constrained(&self, lines: &mut Lines<'_>) -> Option<String> {
        let call = self.intrinsic_call()?;
        let (name, ty) = (constrained_name(&call)?, call.result_type);
        let values = call.arguments.iter().filter(|(ty, _)| *ty != "metadata");
        let values: Vec<(&str, &str)> = values.map(|&(ty, value)| (ty, self.text(value))).collect();
        let listed = values.iter().map(|(ty, value)| format!("{ty} {value}")).collect::<Vec<_>>().join(", ");
        let plain = match name {
            "fptosi" | "fptoui" => return lines.strict_integer(name, *values.first()?, ty),
            "pow" | "powi" => return Some(lines.pinned_call(name, &values, ty)),
            "fpext" | "fptrunc" | "sitofp" | "uitofp" => format!("{name} {listed} to {ty}"),
            "fmuladd" => format!("call {ty} @llvm.fma({listed})"),
            "floor" | "ceil" | "trunc" | "roundeven" | "exp2" | "log2" => {
                format!("call {ty} @llvm.{name}({listed})")
            }
            _ => return None,
        };
        Some(lines.marked(&plain, Mark::Strict))
    }
}

/// `fadd`, for a call of `llvm.experimental.constrained.fadd.f32`.
pub fn constrained_name<'l>(call: &Call<'_, 'l>) -> Option<&'l str> {
    call.callee.strip_prefix(PREFIX)?.split('.').next()
}

impl Lines<'_> {
    fn define_strict(&mut self, operation: &str) -> String {
        let marked = self.marked(operation, Mark::Strict);
        self.define(&marked)
    }

    /// The instructions convert from 32 bits or more, and to 32.
    fn strict_integer(&mut self, conversion: &str, (from, value): (&str, &str), to: &str) -> Option<String> {
        let bits: u32 = to.trim_end_matches('>').rsplit('i').next()?.parse().ok()?;
        let floats = from.replace("half", "float");
        let value = match floats == from {
            true => value.to_owned(),
            false => self.define_strict(&format!("fpext {from} {value} to {floats}")),
        };
        let words = to.replace(&format!("i{bits}"), &format!("i{}", bits.max(32)));
        let converted = self.define_strict(&format!("{conversion} {floats} {value} to {words}"));
        Some(format!("{} {words} {converted} to {to}", if bits < 32 { "trunc" } else { "bitcast" }))
    }

    /// A strict product with one. It stays in its place, and raises *invalid* for a signalling NaN.
    pub fn pinned(&mut self, ty: &str, value: &str) -> String {
        let one = if ty.starts_with('<') { format!("splat ({} 1.0)", element(ty)) } else { "1.0".to_owned() };
        self.marked(&format!("fmul {ty} {value}, {one}"), Mark::Strict)
    }

    /// A function of many instructions. They cannot leave their place, because its operands and result are pinned.
    fn pinned_call(&mut self, name: &str, arguments: &[(&str, &str)], ty: &str) -> String {
        let mut pin = |&(argument_type, value): &(&str, &str)| {
            if argument_type != ty {
                return format!("{argument_type} {value}");
            }
            let product = self.pinned(ty, value);
            format!("{ty} {}", self.define(&product))
        };
        let arguments: Vec<String> = arguments.iter().map(&mut pin).collect();
        let result = self.define(&format!("call {ty} @llvm.{name}({})", arguments.join(", ")));
        self.pinned(ty, &result)
    }
}

fn element(vector_type: &str) -> &str {
    vector_type.trim_end_matches('>').rsplit(' ').next().unwrap_or(vector_type)
}
