//! Reads operands: named values and constants, with their types.

use std::fmt;

use super::cursor::Cursor;
use super::function::FunctionTranslator;
use crate::error::{Error, Result};
use crate::llvm::mir::{IrType, Leaf};
use crate::machine::{float_bits, integer_bits};

pub const BOOLEAN: IrType = IrType::Leaf(Leaf::Integer(1));
pub const POINTER: IrType = IrType::Leaf(Leaf::Pointer(0));

/// Constant expressions nest no deeper in anything that clang writes.
const MAX_NESTING: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(u32);

/// The register that holds a value of the IR, and that value's type.
#[derive(Clone, Debug)]
pub struct TypedRegister {
    pub register: Register,
    pub ty: IrType,
    /// Its bits, if it is an integer constant.
    pub number: Option<u128>,
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

impl fmt::Display for TypedRegister {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.register.fmt(f)
    }
}

impl FunctionTranslator<'_> {
    /// Returns `ty` as MIR writes it, such as `<4 x s32>`. Fails for a type that cannot be translated.
    pub fn mir_type(&self, ty: &IrType) -> Result<String> {
        let leaf = |leaf: Leaf| match leaf {
            Leaf::Integer(bits) => Ok(format!("s{bits}")),
            Leaf::Pointer(0) => Ok("p0".to_owned()),
            Leaf::Pointer(space) => {
                Err(Error::unsupported(format!("cannot translate address space {space}")))
            }
            Leaf::Float(bits @ (32 | 64)) if matches!(ty, IrType::Leaf(_)) => Ok(format!("s{bits}")),
            Leaf::Float(_) | Leaf::Bfloat => {
                Err(Error::unsupported("cannot compile floating point in vectors, or of half precision")
                    .help("compute in fixed point; only a scalar can be a `float` or a `double`"))
            }
        };
        match *ty {
            IrType::Leaf(only) | IrType::Vector(1, only) => leaf(only),
            IrType::Vector(count @ 2..=0xffff, element) => Ok(format!("<{count} x {}>", leaf(element)?)),
            _ => Err(Error::unsupported(
                "cannot translate a value that is an array, a structure or so long a vector",
            )
            .help("keep it in memory, and pass a pointer")),
        }
    }

    pub fn size_of(&self, ty: &IrType) -> u64 {
        ty.with_pointers_of(self.abi.word()).size()
    }

    /// Returns a new register, which nothing defines yet.
    pub fn fresh(&mut self, ty: &IrType) -> TypedRegister {
        self.register_count += 1;
        TypedRegister { register: Register(self.register_count - 1), ty: ty.clone(), number: None }
    }

    /// Emits an instruction that has one result, and returns that.
    pub fn compute(&mut self, ty: &IrType, instruction: String) -> Result<TypedRegister> {
        let value = self.fresh(ty);
        self.emit(format!("{value}:_({}) = {instruction}", self.mir_type(ty)?));
        Ok(value)
    }

    /// Like [`Self::compute`], but in block 0, and only once for the same instruction.
    pub fn constant(&mut self, ty: &IrType, instruction: String) -> Result<TypedRegister> {
        let key = format!("{} {instruction}", self.mir_type(ty)?);
        if let Some(&register) = self.constants.get(&key) {
            return Ok(TypedRegister { register, ty: ty.clone(), number: None });
        }
        let value = self.at_start(|function| function.compute(ty, instruction))?;
        self.constants.insert(key, value.register);
        Ok(value)
    }

    /// Runs `write` with block 0 as the current block.
    fn at_start<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let block = std::mem::take(&mut self.block);
        let result = write(self);
        self.block = block;
        result
    }

    /// Returns the constant `number`, splatted if `ty` is a vector.
    pub fn number(&mut self, ty: &IrType, number: i128) -> Result<TypedRegister> {
        if let IrType::Vector(2.., element) = *ty {
            let element = self.number(&IrType::Leaf(element), number)?;
            return self.constant(ty, format!("G_SPLAT_VECTOR {element}"));
        }
        let bits = if let IrType::Leaf(Leaf::Integer(bits) | Leaf::Float(bits)) = *ty {
            bits
        } else {
            self.abi.word()
        };
        let value = self.constant(ty, format!("G_CONSTANT i{bits} {number}"))?;
        Ok(TypedRegister { number: Some(number as u128), ..value })
    }

    pub fn word_type(&self) -> IrType {
        IrType::Leaf(Leaf::Integer(self.abi.word()))
    }

    /// Reads an optional comma, a type and a value.
    pub fn typed_value(&mut self, cursor: &mut Cursor<'_>) -> Result<TypedRegister> {
        cursor.eat(",");
        let ty = cursor.ty(self.module)?;
        self.value(cursor, &ty)
    }

    /// Reads a value of type `ty`: a name, a global, a constant or a constant expression.
    pub fn value(&mut self, cursor: &mut Cursor<'_>, ty: &IrType) -> Result<TypedRegister> {
        if cursor.starts_with("%") {
            return self.named_value(cursor.name("%")?, ty);
        }
        if cursor.starts_with("@") {
            return self.constant(ty, format!("G_GLOBAL_VALUE @{}", cursor.name("@")?));
        }
        if matches!(ty, IrType::Vector(..)) && cursor.eat("<") {
            return self.vector(cursor, ty);
        }
        let start = *cursor;
        match cursor.word() {
            "undef" | "poison" => self.constant(ty, "G_IMPLICIT_DEF".into()),
            "zeroinitializer" | "null" => self.number(ty, 0),
            "splat" => {
                cursor.expect("(")?;
                let element = self.element(cursor)?;
                cursor.expect(")")?;
                let opcode = if matches!(ty, IrType::Vector(2.., _)) { "G_SPLAT_VECTOR" } else { "COPY" };
                self.constant(ty, format!("{opcode} {element}"))
            }
            opcode @ ("getelementptr" | "inttoptr" | "ptrtoint") => {
                cursor.words_among(&["inbounds", "nuw", "nusw"]);
                let operands = cursor.word().strip_prefix('(').and_then(|inside| inside.strip_suffix(')'));
                let operands = operands.filter(|operands| operands.matches('(').count() <= MAX_NESTING);
                let mut operands = Cursor(operands.ok_or_else(|| start.expected("a constant expression"))?);
                let value = self.at_start(|function| function.operation(opcode, &mut operands))?;
                value.ok_or_else(|| start.expected("a constant expression"))
            }
            word => {
                self.mir_type(ty)?;
                let bits = match ty {
                    IrType::Leaf(Leaf::Float(32)) => float_bits(&format!("float {word}")),
                    IrType::Leaf(Leaf::Float(_)) => float_bits(&format!("double {word}")),
                    _ => integer_bits(word),
                };
                self.number(ty, bits.ok_or_else(|| start.expected("a value"))? as i128)
            }
        }
    }

    /// Returns the register of `name`, and reserves one if its definition comes later.
    fn named_value(&mut self, name: &str, ty: &IrType) -> Result<TypedRegister> {
        if let Some(&register) = self.scope.registers.get(name) {
            return Ok(TypedRegister { register, ty: ty.clone(), number: None });
        }
        if !self.scope.definitions.contains_key(name) {
            return Err(Error::invalid(format!("`%{name}` is never defined")));
        }
        let value = self.fresh(ty);
        self.scope.registers.insert(name.to_owned(), value.register);
        Ok(value)
    }

    /// Reads one element of a vector constant.
    fn element(&mut self, cursor: &mut Cursor<'_>) -> Result<TypedRegister> {
        let (start, ty) = (*cursor, cursor.ty(self.module)?);
        if !matches!(ty, IrType::Leaf(_)) || cursor.starts_with("%") || cursor.starts_with("splat") {
            return Err(start.expected("a scalar constant"));
        }
        self.value(cursor, &ty)
    }

    fn vector(&mut self, cursor: &mut Cursor<'_>, ty: &IrType) -> Result<TypedRegister> {
        let mut elements = vec![self.element(cursor)?.to_string()];
        while cursor.eat(",") {
            elements.push(self.element(cursor)?.to_string());
        }
        cursor.expect(">")?;
        self.constant(
            ty,
            format!("{} {}", if elements.len() > 1 { "G_BUILD_VECTOR" } else { "COPY" }, elements.join(", ")),
        )
    }
}
