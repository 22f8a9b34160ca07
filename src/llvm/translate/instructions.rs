//! The instructions that compute a value.

use super::cursor::Cursor;
use super::function::FunctionTranslator;
use super::values::{BOOLEAN, TypedRegister};
use crate::error::{Error, Result};
use crate::llvm::mir::{IrType, Leaf};

const BINARY: [&str; 17] = [
    "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor", "fadd",
    "fsub", "fmul", "fdiv",
];
const CASTS: [&str; 12] = [
    "trunc", "zext", "sext", "bitcast", "ptrtoint", "inttoptr", "fpext", "fptrunc", "fptosi", "fptoui",
    "sitofp", "uitofp",
];
const FLAGS: [&str; 6] = ["nuw", "nsw", "exact", "disjoint", "nneg", "samesign"];
/// These only permit, so they are dropped.
const FAST_MATH: [&str; 8] = ["fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"];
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

impl<'f> FunctionTranslator<'f> {
    /// Translates an instruction that is no terminator, and returns its result if it has one. `name` is that
    /// of the result.
    pub fn instruction(
        &mut self,
        opcode: &str,
        name: Option<&'f str>,
        cursor: &mut Cursor<'f>,
    ) -> Result<Option<TypedRegister>> {
        cursor.words_among(&FAST_MATH);
        match opcode {
            "phi" => self.phi(cursor).map(Some),
            "alloca" => self.alloca(name.unwrap_or(""), cursor).map(Some),
            "load" => self.load(cursor).map(Some),
            "store" => self.store(cursor).map(|()| None),
            "call" => self.call(cursor),
            "frem" => {
                let (left, right) = self.two_of_a_type(cursor)?;
                self.call_math_library("fmod", &left.ty.clone(), &[left, right])
            }
            _ => self.operation(opcode, cursor)?.map(Some).ok_or_else(|| match opcode {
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
                let read_type = if opcode == "bitcast" { Cursor::stored_type } else { Cursor::ty };
                let from = read_type(cursor, self.module)?;
                let value = self.value(cursor, &from)?;
                cursor.expect("to")?;
                let to = read_type(cursor, self.module)?;
                if opcode == "bitcast" && self.mir_type(&from)? == self.mir_type(&to)? {
                    return Ok(Some(TypedRegister { ty: to, ..value }));
                }
                (to, format!("{generic} {value}"))
            }
            "icmp" | "fcmp" => {
                let (predicate, (left, right)) = (cursor.word(), self.two_of_a_type(cursor)?);
                let ty = if let IrType::Vector(count, _) = left.ty {
                    IrType::Vector(count, Leaf::Integer(1))
                } else {
                    BOOLEAN
                };
                let kind = if opcode == "icmp" { "intpred" } else { "floatpred" };
                (ty, format!("{generic} {kind}({predicate}), {left}, {right}"))
            }
            "freeze" | "fneg" => self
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
}

pub fn list(values: &[TypedRegister]) -> String {
    values.iter().map(TypedRegister::to_string).collect::<Vec<_>>().join(", ")
}

fn element_of(vector: &IrType) -> Result<Leaf> {
    if let IrType::Vector(_, element) = vector {
        Ok(*element)
    } else {
        Err(Error::invalid("the first operand must be a vector"))
    }
}
