//! Calls of intrinsics.

use super::Parameter;
use super::calls::CallArgument;
use super::cursor::Cursor;
use super::function::FunctionTranslator;
use super::instructions::list;
use super::values::{POINTER, TypedRegister};
use crate::error::{Error, Result};
use crate::llvm::mir::{IrType, Leaf};

/// Each intrinsic that is a generic opcode, that opcode, and how many of the arguments it takes.
const INTRINSICS: [(&str, &str, usize); 36] = [
    ("smin", "G_SMIN", 2),
    ("smax", "G_SMAX", 2),
    ("umin", "G_UMIN", 2),
    ("umax", "G_UMAX", 2),
    ("abs", "G_ABS", 1),
    ("ctlz", "G_CTLZ", 1),
    ("cttz", "G_CTTZ", 1),
    ("ctpop", "G_CTPOP", 1),
    ("bswap", "G_BSWAP", 1),
    ("bitreverse", "G_BITREVERSE", 1),
    ("fshl", "G_FSHL", 3),
    ("fshr", "G_FSHR", 3),
    ("sadd.sat", "G_SADDSAT", 2),
    ("uadd.sat", "G_UADDSAT", 2),
    ("ssub.sat", "G_SSUBSAT", 2),
    ("usub.sat", "G_USUBSAT", 2),
    ("sshl.sat", "G_SSHLSAT", 2),
    ("ushl.sat", "G_USHLSAT", 2),
    ("scmp", "G_SCMP", 2),
    ("ucmp", "G_UCMP", 2),
    ("fabs", "G_FABS", 1),
    ("copysign", "G_FCOPYSIGN", 2),
    ("minnum", "G_FMINNUM", 2),
    ("maxnum", "G_FMAXNUM", 2),
    ("minimumnum", "G_FMINIMUMNUM", 2),
    ("maximumnum", "G_FMAXIMUMNUM", 2),
    ("fma.f32", "G_FMA", 3),
    ("sqrt", "G_FSQRT", 1),
    ("floor", "G_FFLOOR", 1),
    ("ceil", "G_FCEIL", 1),
    ("trunc", "G_INTRINSIC_TRUNC", 1),
    ("round", "G_INTRINSIC_ROUND", 1),
    ("rint", "G_FRINT", 1),
    ("nearbyint", "G_FRINT", 1),
    ("expect", "COPY", 1),
    ("ssa.copy", "COPY", 1),
];
/// Intrinsics that only inform the optimizer, and are dropped.
const HINTS: [&str; 6] =
    ["assume", "dbg", "lifetime", "experimental.noalias.scope.decl", "donothing", "prefetch"];
/// Intrinsics that are the functions of the same names in the C library.
const MATH_LIBRARY: [&str; 16] = [
    "exp", "exp2", "exp10", "log", "log2", "log10", "pow", "sin", "cos", "tan", "atan2", "tanh", "ldexp",
    "lrint", "lround", "fma",
];

impl<'f> FunctionTranslator<'f> {
    pub fn intrinsic(
        &mut self,
        callee: &str,
        result: Option<IrType>,
        cursor: &mut Cursor<'f>,
    ) -> Result<Option<TypedRegister>> {
        let name = &callee["llvm.".len()..];
        let is = |family: &str| {
            name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        if is("assume") {
            self.note_alignment(*cursor);
        }
        if HINTS.into_iter().any(is) {
            return Ok(None);
        }
        let (_, arguments) = self.call_arguments(cursor)?;
        let values: Vec<TypedRegister> = arguments.iter().map(|argument| argument.value.clone()).collect();
        let reduction = name.strip_prefix("vector.reduce.").and_then(|rest| rest.split('.').next());
        let text = match (INTRINSICS.iter().find(|(family, ..)| is(family)), reduction, &values[..]) {
            (Some((_, opcode, count)), ..) => {
                format!("{opcode} {}", list(&values[..values.len().min(*count)]))
            }
            (_, Some(operation), _) => format!("G_VECREDUCE_{} {}", operation.to_uppercase(), list(&values)),
            // Not fused, so that the result is the same as on a host that has no such instruction.
            (.., [x, y, z]) if is("fmuladd") => {
                format!("G_FADD {}, {z}", self.compute(&x.ty, format!("G_FMUL {x}, {y}"))?)
            }
            _ if ["memcpy", "memmove", "memset"].into_iter().any(is) => {
                return self.block_memory(name, &arguments).map(|()| None);
            }
            _ => match (MATH_LIBRARY.into_iter().find(|family| is(family)), &result) {
                (Some(function), Some(ty)) => return self.call_math_library(function, ty, &values),
                _ => match self.intrinsic_memory_operand(&arguments, result.as_ref())? {
                    Some(operand) => {
                        format!(
                            "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@{callee}), {} :: {operand}",
                            list(&values)
                        )
                    }
                    None => format!("G_INTRINSIC intrinsic(@{callee}), {}", list(&values)),
                },
            },
        };
        match result {
            Some(ty) => self.compute(&ty, text).map(Some),
            None => {
                self.emit(text);
                Ok(None)
            }
        }
    }

    /// Calls the variant of `function` for the type of its first argument.
    pub fn call_math_library(
        &mut self,
        function: &str,
        result: &IrType,
        values: &[TypedRegister],
    ) -> Result<Option<TypedRegister>> {
        let suffix = match values.first().map(|first| &first.ty) {
            Some(IrType::Leaf(Leaf::Float(32))) => "f",
            Some(IrType::Leaf(Leaf::Float(64))) => "",
            _ => return Err(Error::invalid(format!("`{function}` takes a float or a double"))),
        };
        let prefix = if *result == IrType::Leaf(Leaf::Integer(64)) { "l" } else { "" };
        let parameters: Vec<_> = values.iter().map(|value| Parameter::of(value.ty.clone())).collect();
        let argument =
            |value: &TypedRegister| CallArgument { value: value.clone(), text: Cursor(""), align: None };
        let arguments: Vec<_> = values.iter().map(argument).collect();
        self.pass_and_call(&format!("@{prefix}{function}{suffix}"), &parameters, &arguments, Some(result))
    }

    /// Records what `__builtin_assume_aligned` says. An optimized build also has it on the accesses themselves.
    fn note_alignment(&mut self, mut cursor: Cursor<'f>) -> Option<()> {
        cursor.eat("(i1 true) [ \"align\"(ptr").then_some(())?;
        let pointer = self.value(&mut cursor, &POINTER).ok()?;
        let align = u64::try_from(self.typed_value(&mut cursor).ok()?.number?).ok()?;
        // A third operand would be an offset.
        (cursor.eat(")") && align.is_power_of_two()).then(|| _ = self.assumed.insert(pointer.register, align))
    }

    /// The greater of `stated` and what the current block has assumed.
    pub fn known_alignment(&self, pointer: &TypedRegister, stated: Option<u64>) -> Option<u64> {
        self.assumed.get(&pointer.register).copied().max(stated)
    }
}
