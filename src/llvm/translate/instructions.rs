//! The instructions that compute a value, and calls of intrinsics.

use super::cursor::{Cursor, alignment};
use super::function::FunctionTranslator;
use super::values::{BOOLEAN, TypedRegister};
use crate::error::{Error, Result};
use crate::llvm::mir::{IrType, Leaf};

const BINARY: [&str; 13] =
    ["add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"];
const CASTS: [&str; 6] = ["trunc", "zext", "sext", "bitcast", "ptrtoint", "inttoptr"];
const FLAGS: [&str; 6] = ["nuw", "nsw", "exact", "disjoint", "nneg", "samesign"];
const FLOATS: [&str; 13] = [
    "fadd", "fsub", "fmul", "fdiv", "frem", "fneg", "fcmp", "fpext", "fptrunc", "fptosi", "fptoui", "sitofp",
    "uitofp",
];
/// Valid instructions that cannot be translated.
const UNSUPPORTED: [&str; 12] = [
    "extractvalue",
    "insertvalue",
    "atomicrmw",
    "cmpxchg",
    "fence",
    "addrspacecast",
    "va_arg",
    "invoke",
    "indirectbr",
    "callbr",
    "landingpad",
    "resume",
];

/// Each intrinsic that is a generic opcode, that opcode, and how many of the arguments it takes.
const INTRINSICS: [(&str, &str, usize); 20] = [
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
    ("expect", "COPY", 1),
    ("ssa.copy", "COPY", 1),
];
/// Intrinsics that only inform the optimizer, and are dropped.
const HINTS: [&str; 6] =
    ["assume", "dbg", "lifetime", "experimental.noalias.scope.decl", "donothing", "prefetch"];

/// An argument of a call.
pub struct CallArgument<'s> {
    pub value: TypedRegister,
    /// Its text in the IR, from which a pointer is traced to its underlying object.
    pub text: Cursor<'s>,
    pub align: Option<u64>,
}

impl<'f> FunctionTranslator<'f> {
    /// Translates an instruction that is no terminator, and returns its result if it has one. `name` is that
    /// of the result.
    pub fn instruction(
        &mut self,
        opcode: &str,
        name: Option<&'f str>,
        cursor: &mut Cursor<'f>,
    ) -> Result<Option<TypedRegister>> {
        match opcode {
            "phi" => self.phi(cursor).map(Some),
            "alloca" => self.alloca(name.unwrap_or(""), cursor).map(Some),
            "load" => self.load(cursor).map(Some),
            "store" => self.store(cursor).map(|()| None),
            "call" => self.call(cursor),
            _ => self.operation(opcode, cursor)?.map(Some).ok_or_else(|| match opcode {
                _ if FLOATS.contains(&opcode) => {
                    Error::unsupported("cannot translate floating point").help("compute in fixed point")
                }
                _ if UNSUPPORTED.contains(&opcode) => {
                    Error::unsupported(format!("cannot translate `{opcode}`"))
                }
                _ => Cursor(opcode).expected("an instruction"),
            }),
        }
    }

    /// Translates an instruction without side effects. Returns `None` for any other opcode.
    pub fn operation(&mut self, opcode: &str, cursor: &mut Cursor<'_>) -> Result<Option<TypedRegister>> {
        let flags: String = cursor.words_among(&FLAGS).iter().flat_map(|flag| [flag, " "]).collect();
        let generic = format!("{flags}G_{}", opcode.to_uppercase());
        let (ty, text) = match opcode {
            "getelementptr" => return self.getelementptr(cursor).map(Some),
            _ if BINARY.contains(&opcode) => {
                let (left, right) = self.two_of_a_type(cursor)?;
                (left.ty.clone(), format!("{generic} {left}, {right}"))
            }
            _ if CASTS.contains(&opcode) => {
                let value = self.typed_value(cursor)?;
                cursor.expect("to")?;
                (cursor.ty(self.module)?, format!("{generic} {value}"))
            }
            "icmp" => {
                let (predicate, (left, right)) = (cursor.word(), self.two_of_a_type(cursor)?);
                let ty = if let IrType::Vector(count, _) = left.ty {
                    IrType::Vector(count, Leaf::Integer(1))
                } else {
                    BOOLEAN
                };
                (ty, format!("{generic} intpred({predicate}), {left}, {right}"))
            }
            "freeze" => self
                .operands(cursor, 1)
                .map(|(types, text)| (types[0].clone(), format!("{generic} {text}")))?,
            "select" => self
                .operands(cursor, 3)
                .map(|(types, text)| (types[1].clone(), format!("{generic} {text}")))?,
            "insertelement" => self
                .operands(cursor, 3)
                .map(|(types, text)| (types[0].clone(), format!("G_INSERT_VECTOR_ELT {text}")))?,
            "extractelement" => {
                let (types, text) = self.operands(cursor, 2)?;
                (IrType::Leaf(element_of(&types[0])?), format!("G_EXTRACT_VECTOR_ELT {text}"))
            }
            "shufflevector" => {
                let ((types, text), mask) = (self.operands(cursor, 2)?, self.shuffle_mask(cursor)?);
                let ty = IrType::Vector(mask.len() as u64, element_of(&types[0])?);
                (ty, format!("G_SHUFFLE_VECTOR {text}, shufflemask({})", mask.join(", ")))
            }
            _ => return Ok(None),
        };
        self.compute(&ty, text).map(Some)
    }

    fn two_of_a_type(&mut self, cursor: &mut Cursor<'_>) -> Result<(TypedRegister, TypedRegister)> {
        let left = self.typed_value(cursor)?;
        cursor.expect(",")?;
        self.value(cursor, &left.ty).map(|right| (left, right))
    }

    /// Reads `count` typed operands. Returns their types, and their registers as a MIR list.
    fn operands(&mut self, cursor: &mut Cursor<'_>, count: usize) -> Result<(Vec<IrType>, String)> {
        let values = (0..count).map(|_| self.typed_value(cursor)).collect::<Result<Vec<_>>>()?;
        Ok((values.iter().map(|value| value.ty.clone()).collect(), list(&values)))
    }

    fn shuffle_mask<'s>(&self, cursor: &mut Cursor<'s>) -> Result<Vec<&'s str>> {
        cursor.expect(",")?;
        let IrType::Vector(count, _) = cursor.ty(self.module)? else {
            return Err(cursor.expected("a vector"));
        };
        let index = |word: &'s str| match word {
            "poison" => "undef",
            "zeroinitializer" => "0",
            word => word,
        };
        if cursor.eat("splat (i32") || !cursor.eat("<") {
            return Ok(vec![index(cursor.word()); count as usize]);
        }
        let pick = |_| {
            cursor.eat(",");
            cursor.expect("i32").map(|()| index(cursor.word()))
        };
        (0..count).map(pick).collect()
    }

    /// Translates a call of an intrinsic, and refuses any other call.
    fn call(&mut self, cursor: &mut Cursor<'f>) -> Result<Option<TypedRegister>> {
        let (result, _) = cursor.result_type(self.module)?;
        if cursor.starts_with("(") {
            cursor.word();
        }
        let callee = cursor.name("@").unwrap_or("");
        let Some(name) = callee.strip_prefix("llvm.") else {
            let what = if callee.is_empty() {
                "an indirect call or inline assembly".into()
            } else {
                format!("a call of `{callee}`")
            };
            return Err(Error::unsupported(format!("cannot translate {what}")).help(
                "define the function in this file, as `static inline __attribute__((always_inline))`",
            ));
        };
        let is = |family: &str| {
            name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        if HINTS.into_iter().any(is) {
            return Ok(None);
        }
        let arguments = self.call_arguments(cursor)?;
        let values: Vec<TypedRegister> = arguments.iter().map(|argument| argument.value.clone()).collect();
        let reduction = name.strip_prefix("vector.reduce.").and_then(|rest| rest.split('.').next());
        let text = match (INTRINSICS.iter().find(|(family, ..)| is(family)), reduction) {
            (Some((_, opcode, count)), _) => {
                format!("{opcode} {}", list(&values[..values.len().min(*count)]))
            }
            (_, Some(operation)) => format!("G_VECREDUCE_{} {}", operation.to_uppercase(), list(&values)),
            _ if is("memcpy") || is("memset") => {
                return self.memset_or_memcpy(is("memset"), &arguments).map(|()| None);
            }
            _ => match self.intrinsic_memory_operand(&arguments, result.as_ref())? {
                Some(operand) => {
                    format!("G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@{callee}), {} :: {operand}", list(&values))
                }
                None => format!("G_INTRINSIC intrinsic(@{callee}), {}", list(&values)),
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

    fn call_arguments(&mut self, cursor: &mut Cursor<'f>) -> Result<Vec<CallArgument<'f>>> {
        let mut arguments = Vec::new();
        cursor.expect("(")?;
        while !cursor.eat(")") {
            cursor.eat(",");
            let (ty, align) = (cursor.ty(self.module)?, alignment(cursor.attributes()));
            arguments.push(CallArgument { text: *cursor, value: self.value(cursor, &ty)?, align });
        }
        Ok(arguments)
    }
}

fn list(values: &[TypedRegister]) -> String {
    values.iter().map(TypedRegister::to_string).collect::<Vec<_>>().join(", ")
}

fn element_of(vector: &IrType) -> Result<Leaf> {
    if let IrType::Vector(_, element) = vector {
        Ok(*element)
    } else {
        Err(Error::invalid("the first operand must be a vector"))
    }
}
