//! The stand-in for an instruction on `bfloat`: the same on `half`, which has its size and its calling convention.
//!
//! An operation that rounds is marked. The others become exact conversions around an operation on a wider type, or only
//! move bits.

use super::Mark;
use super::instruction::{Call, Instruction, Lines};
use super::strict::constrained_name;
use crate::llvm::mir::{IrFunction, tokens};

/// What one of a target's intrinsics does with a `bfloat`.
pub enum BfloatIntrinsic {
    Moves,
    /// It takes any type. In generic MIR its name gains `.bf16`.
    Computes,
    /// It takes only `bfloat`. The intrinsic of this name has the same signature with `half`.
    HasTwin(String),
}

/// Generic intrinsics that only move bits.
const MOVES: [&str; 9] = [
    "fabs",
    "copysign",
    "masked",
    "arithmetic",
    "ssa",
    "is.constant",
    "fake",
    "vector.insert",
    "vector.extract",
];
/// Those whose result in a wider format is exact, so that rounding it once gives the right `bfloat`.
const EXACT: [&str; 23] = [
    "minnum",
    "maxnum",
    "minimum",
    "maximum",
    "minimumnum",
    "maximumnum",
    "canonicalize",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "nearbyint",
    "round",
    "roundeven",
    "lround",
    "llround",
    "lrint",
    "llrint",
    "ldexp",
    "frexp",
    "modf",
    "fptosi",
    "fptoui",
];
/// Those that are computed in `float` in any mode.
const IN_FLOAT: [&str; 12] =
    ["is.fpclass", "exp", "exp2", "exp10", "log", "log2", "log10", "sin", "cos", "sincos", "pow", "powi"];

/// How a function treats denormals.
#[derive(Clone, Copy, Default)]
pub struct Arithmetic {
    may_flush_bfloats: bool,
    may_flush_floats: bool,
}

impl Arithmetic {
    pub fn of(function: IrFunction<'_, '_>) -> Self {
        let flushes = |name| Some(function.attribute(name)?.split(',').any(|side| side != "ieee"));
        let may_flush_bfloats = flushes("denormal-fp-math").unwrap_or(false);
        Self {
            may_flush_bfloats,
            may_flush_floats: flushes("denormal-fp-math-f32").unwrap_or(may_flush_bfloats),
        }
    }

    /// The type that has the denormals of `bfloat`, if the function keeps those.
    fn wide_type(self) -> &'static str {
        if self.may_flush_floats && !self.may_flush_bfloats { "double" } else { "float" }
    }
}

impl Lines<'_> {
    fn on_bfloats(&mut self, operation: &str) -> String {
        self.marked(operation, Mark::Bfloat)
    }

    fn extend(&mut self, ty: &str, value: &str, wide: &str) -> String {
        let operation = self.on_bfloats(&format!("fpext {ty} {value} to {}", ty.replace("bfloat", wide)));
        self.define(&operation)
    }

    /// The operation that turns `value`, which was computed with `wide` for `bfloat`, back into the type `ty`.
    fn narrowed(&mut self, ty: &str, value: &str, wide: &str) -> String {
        let wide_type = ty.replace("bfloat", wide);
        let Some(fields) = ty.strip_prefix("{ ").and_then(|rest| rest.strip_suffix(" }")) else {
            return self.on_bfloats(&format!("fptrunc {wide_type} {value} to {ty}"));
        };
        let mut whole = format!("freeze {ty} poison");
        for (index, field) in fields.split(", ").enumerate() {
            let mut part = self.define(&format!("extractvalue {wide_type} {value}, {index}"));
            if field.contains("bfloat") {
                let operation = self.narrowed(field, &part, wide);
                part = self.define(&operation);
            }
            whole = format!("insertvalue {ty} {}, {field} {part}, {index}", self.define(&whole));
        }
        whole
    }
}

impl Instruction<'_> {
    /// `None` if it only moves bits. The lines still say `bfloat`.
    pub fn on_bfloats(
        &self,
        lines: &mut Lines<'_>,
        arithmetic: Arithmetic,
        classify: fn(&str) -> BfloatIntrinsic,
    ) -> Option<String> {
        let operands = self.proper_operands();
        match self.opcode {
            "fadd" | "fsub" | "fmul" | "fdiv" if arithmetic.may_flush_bfloats => self.widened(lines, "float"),
            "frem" | "fcmp" | "fptosi" | "fptoui" => self.widened(lines, arithmetic.wide_type()),
            "atomicrmw" if operands.iter().any(|token| token.text == "xchg") => None,
            "fadd" | "fsub" | "fmul" | "fdiv" | "fpext" | "fptrunc" | "sitofp" | "uitofp" | "atomicrmw" => {
                Some(lines.on_bfloats(&format!("{} {}", self.opcode, self.text(operands))))
            }
            _ => self.call(&self.intrinsic_call()?, lines, arithmetic, classify),
        }
    }

    /// The same instruction on the type `wide`.
    fn widened(&self, lines: &mut Lines<'_>, wide: &str) -> Option<String> {
        let (predicate, operands) =
            self.proper_operands().split_at_checked(usize::from(self.opcode == "fcmp"))?;
        let (ty, rest) = self.typed(operands);
        let (values, target) =
            rest.split_at(rest.iter().take_while(|token| token.text != "to" || token.depth > 0).count());
        let values = values.split(|token| token.depth == 0 && token.text == ",");
        let values: Vec<String> = values.map(|value| lines.extend(ty, self.text(value), wide)).collect();
        let words = [
            self.opcode,
            self.text(predicate),
            &ty.replace("bfloat", wide),
            &values.join(", "),
            self.text(target),
        ];
        if !predicate.is_empty() || !target.is_empty() {
            return Some(words.join(" "));
        }
        let value = lines.define(&words.join(" "));
        Some(lines.narrowed(ty, &value, wide))
    }

    fn call(
        &self,
        call: &Call<'_, '_>,
        lines: &mut Lines<'_>,
        arithmetic: Arithmetic,
        classify: fn(&str) -> BfloatIntrinsic,
    ) -> Option<String> {
        let &Call { result_type: ty, callee, .. } = call;
        let is_one_of = |names: &[&str]| {
            let rest = |name: &&str| callee["llvm.".len()..].strip_prefix(name);
            names.iter().filter_map(rest).any(|rest| rest.starts_with('.'))
        };
        let arguments = call.arguments.iter().map(|&(ty, value)| (ty, self.text(value)));
        if constrained_name(call) == Some("fpext") {
            let (from, value) = arguments.clone().next()?;
            let widened = lines.on_bfloats(&format!("fpext {from} {value} to {ty}"));
            let widened = lines.define(&widened);
            return Some(lines.pinned(ty, &widened));
        }
        if is_one_of(&["fmuladd"]) {
            let [(_, a), (_, b), (_, c)] = arguments.collect::<Vec<_>>()[..] else { return None };
            let product = lines.on_bfloats(&format!("fmul {ty} {a}, {b}"));
            let product = lines.define(&product);
            let fused = format!("call {ty} @llvm.fma({ty} {a}, {ty} {b}, {ty} {c})");
            let [apart, fused] = [format!("fadd {ty} {product}, {c}"), fused].map(|operation| {
                let marked = lines.on_bfloats(&operation);
                lines.define(&marked)
            });
            // `check` allows either. The selector takes the first, which is much shorter.
            return Some(format!("select i1 undef, {ty} {apart}, {ty} {fused}"));
        }
        let wide = if is_one_of(&EXACT) {
            arithmetic.wide_type()
        } else if is_one_of(&IN_FLOAT) || is_one_of(&["sqrt"]) && arithmetic.may_flush_bfloats {
            "float"
        } else {
            let (name, mark) = match classify(callee) {
                _ if is_one_of(&MOVES) => return None,
                BfloatIntrinsic::Moves => return None,
                BfloatIntrinsic::Computes => (callee.to_owned(), Mark::Bfloat),
                BfloatIntrinsic::HasTwin(twin) => (twin, Mark::Intrinsic(callee.to_owned())),
            };
            let arguments: Vec<String> = arguments.map(|(ty, value)| format!("{ty} {value}")).collect();
            return Some(lines.marked(&format!("call {ty} @{name}({})", arguments.join(", ")), mark));
        };
        let widen = |(ty, value): (&str, &str)| match ty.contains("bfloat") {
            true => format!("{} {}", ty.replace("bfloat", wide), lines.extend(ty, value, wide)),
            false => format!("{ty} {value}"),
        };
        let arguments: Vec<String> = arguments.map(widen).collect();
        let call = format!("call {} @{callee}({})", ty.replace("bfloat", wide), arguments.join(", "));
        if !ty.contains("bfloat") {
            return Some(call);
        }
        let value = lines.define(&call);
        Some(lines.narrowed(ty, &value, wide))
    }
}

/// `line` with `half` for each `bfloat`. A constant keeps its bits.
pub fn with_halves(line: &str) -> String {
    let (mut edited, mut copied) = (String::new(), 0);
    for token in tokens(line) {
        let (old, new) = match token.text {
            "bfloat" => ("bfloat", "half"),
            number if number.starts_with("0xR") => ("0xR", "0xH"),
            _ => continue,
        };
        edited.extend([&line[copied..token.start], new]);
        copied = token.start + old.len();
    }
    edited + &line[copied..]
}
