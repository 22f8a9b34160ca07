//! Translates addresses, loads and stores, and expands `memcpy` and `memset` to loops.

use rustc_hash::FxHashSet;

use super::cursor::{Cursor, alignment};
use super::function::FunctionTranslator;
use super::instructions::CallArgument;
use super::values::{BOOLEAN, POINTER, TypedRegister};
use crate::error::{Error, Result};
use crate::llvm::mir::{IrType, Leaf};
use crate::machine::ORDERINGS;
use crate::machine::text::split_outside;
use crate::rules::term::{Width, sign_extend};

const BYTE: Leaf = Leaf::Integer(8);

impl<'f> FunctionTranslator<'f> {
    pub fn alloca(&mut self, name: &'f str, cursor: &mut Cursor<'_>) -> Result<TypedRegister> {
        let ty = cursor.ty(self.module)?.with_pointers_of(self.abi.word());
        if self.block != 1 || cursor.starts_with(", i") {
            return Err(Error::unsupported(
                "cannot translate an `alloca` with a count, or outside the first block",
            )
            .help("give the array a constant size"));
        }
        self.stack.push((name, ty.size(), alignment(trailing_words(*cursor)).unwrap_or(ty.align().max(1))));
        self.compute(&POINTER, format!("G_FRAME_INDEX %stack.{}", self.stack.len() - 1))
    }

    /// Translates a `getelementptr`. Its constant indices are summed into one final offset.
    pub fn getelementptr(&mut self, cursor: &mut Cursor<'_>) -> Result<TypedRegister> {
        cursor.words_among(&["inbounds", "nuw", "nusw"]);
        // The first index steps over whole objects, as if they were in an array.
        let mut ty = IrType::Array(0, Box::new(cursor.ty(self.module)?.with_pointers_of(self.abi.word())));
        let (mut pointer, mut offset, word) = (self.typed_value(cursor)?, 0i128, self.word_type());
        while cursor.eat(",") && !cursor.starts_with("!") {
            let index = self.typed_value(cursor)?;
            let (IrType::Leaf(Leaf::Integer(bits)), &POINTER) = (&index.ty, &pointer.ty) else {
                return Err(Error::unsupported("cannot translate a vector of addresses"));
            };
            let number = index.number.map(|number| sign_extend(number, *bits as Width));
            ty = match ty {
                IrType::Array(_, element) => *element,
                IrType::Vector(_, element) => IrType::Leaf(element),
                _ => {
                    let field =
                        number.and_then(|number| ty.members().into_iter().nth(number.try_into().ok()?));
                    let (at, field) =
                        field.ok_or_else(|| Error::invalid("an index names no field of its type"))?;
                    (offset, ty) = (offset.wrapping_add(at.into()), field);
                    continue;
                }
            };
            match number {
                Some(number) => offset = offset.wrapping_add(number.wrapping_mul(ty.size().into())),
                None => {
                    let (index, stride) =
                        (self.as_word(index, "G_SEXT")?, self.number(&word, ty.size().into())?);
                    let bytes = self.compute(&word, format!("G_MUL {index}, {stride}"))?;
                    pointer = self.ptr_add(&pointer, &bytes)?;
                }
            }
        }
        if offset == 0 {
            return Ok(pointer);
        }
        let offset = self.number(&word, sign_extend(offset as u128, self.abi.word() as Width))?;
        self.ptr_add(&pointer, &offset)
    }

    fn ptr_add(&mut self, pointer: &TypedRegister, bytes: &TypedRegister) -> Result<TypedRegister> {
        self.compute(&POINTER, format!("G_PTR_ADD {pointer}, {bytes}"))
    }

    /// Returns an integer at the width of a pointer, truncated or else widened by the opcode `extension`.
    fn as_word(&mut self, value: TypedRegister, extension: &str) -> Result<TypedRegister> {
        match value.ty {
            IrType::Leaf(Leaf::Integer(bits)) if bits != self.abi.word() => {
                let opcode = if bits < self.abi.word() { extension } else { "G_TRUNC" };
                self.compute(&self.word_type(), format!("{opcode} {value}"))
            }
            _ => Ok(value),
        }
    }

    pub fn load(&mut self, cursor: &mut Cursor<'f>) -> Result<TypedRegister> {
        let (flags, ty) = (cursor.words_among(&["atomic", "volatile"]), cursor.ty(self.module)?);
        let (pointer, operand) = self.access("load", &flags, &ty, cursor)?;
        self.compute(&ty, format!("G_LOAD {pointer} :: {operand}"))
    }

    pub fn store(&mut self, cursor: &mut Cursor<'f>) -> Result<()> {
        let (flags, value) = (cursor.words_among(&["atomic", "volatile"]), self.typed_value(cursor)?);
        let (pointer, operand) = self.access("store", &flags, &value.ty, cursor)?;
        self.emit(format!("G_STORE {value}, {pointer} :: {operand}"));
        Ok(())
    }

    /// Reads the rest of a load or a store. Returns its pointer and its memory operand.
    fn access(
        &mut self,
        kind: &str,
        flags: &[&str],
        ty: &IrType,
        cursor: &mut Cursor<'f>,
    ) -> Result<(TypedRegister, String)> {
        cursor.expect(",")?;
        let (pointer_type, text) = (cursor.ty(self.module)?, *cursor);
        let value = self.value(cursor, &pointer_type)?;
        let ordering = trailing_words(*cursor).find(|word| ORDERINGS.contains(word));
        let words: Vec<&str> =
            flags.iter().copied().filter(|&flag| flag == "volatile").chain([kind]).chain(ordering).collect();
        let align = alignment(trailing_words(*cursor)).or(Some(self.size_of(ty).next_power_of_two()));
        let pointer = CallArgument { value, text, align };
        self.memory_operand(&words.join(" "), ty, &pointer).map(|operand| (pointer.value, operand))
    }

    fn memory_operand(&self, kind: &str, ty: &IrType, pointer: &CallArgument<'f>) -> Result<String> {
        let preposition = if kind.contains("load") { "from" } else { "into" };
        let object = self
            .underlying_object(pointer.text)
            .map_or(String::new(), |object| format!(" {preposition} {object}"));
        Ok(format!("({kind} ({}){object}, align {})", self.mir_type(ty)?, pointer.align.unwrap_or(1)))
    }

    /// Returns the memory operand of an intrinsic that takes a pointer. It is assumed to load its result, or
    /// if it has none to store its vector argument. Returns `None` for any other intrinsic.
    pub fn intrinsic_memory_operand(
        &self,
        arguments: &[CallArgument<'f>],
        result: Option<&IrType>,
    ) -> Result<Option<String>> {
        let vector =
            arguments.iter().map(|argument| &argument.value.ty).find(|ty| matches!(ty, IrType::Vector(..)));
        let pointer = arguments.iter().find(|argument| argument.value.ty == POINTER);
        let kind = if result.is_some() { "load" } else { "store" };
        pointer.zip(result.or(vector)).map(|(pointer, ty)| self.memory_operand(kind, ty, pointer)).transpose()
    }

    /// Returns the argument, local or global that the pointer at `start` is based on, if that is the same on
    /// every path.
    fn underlying_object(&self, start: Cursor<'f>) -> Option<String> {
        let (mut pending, mut seen, mut found) = (vec![start], FxHashSet::default(), None);
        while let Some(mut cursor) = pending.pop() {
            let is_global = cursor.starts_with("@");
            let name = cursor.name(if is_global { "@" } else { "%" }).ok()?;
            let object = match self.definitions.get(name).map(|text| Cursor(text)) {
                _ if is_global => format!("@{name}"),
                None => format!("%ir.{name}"),
                Some(_) if !seen.insert(name) => continue,
                Some(mut definition) => match definition.word() {
                    "alloca" => format!("%stack.{}", self.stack.iter().position(|object| object.0 == name)?),
                    opcode => {
                        pending.extend(self.bases(opcode, definition)?);
                        continue;
                    }
                },
            };
            if *found.get_or_insert_with(|| object.clone()) != object {
                return None;
            }
        }
        found
    }

    /// Returns the pointers that an instruction's result may be based on, or `None` if they are unknown.
    fn bases(&self, opcode: &str, mut operands: Cursor<'f>) -> Option<Vec<Cursor<'f>>> {
        let after_type = |operand: &'f str| operand.strip_prefix("ptr ").map(Cursor);
        match opcode {
            "getelementptr" => {
                operands.words_among(&["inbounds", "nuw", "nusw"]);
                operands.ty(self.module).ok()?;
                Some(vec![after_type(split_outside(operands.0, b',').next()?)?])
            }
            "select" => split_outside(operands.0, b',').skip(1).take(2).map(after_type).collect(),
            "phi" if operands.eat("ptr") => Some(
                split_outside(operands.0, b',')
                    .filter_map(|input| input.strip_prefix('[').map(Cursor))
                    .collect(),
            ),
            _ => None,
        }
    }

    /// Returns whether `length` is known to be a multiple of `unit`, a power of two: it is a constant, or is
    /// shifted or multiplied by one.
    fn is_multiple(&self, length: &CallArgument<'f>, unit: u64) -> bool {
        let factor = || {
            let mut definition = Cursor(self.definitions.get({ length.text }.name("%").ok()?)?);
            let (opcode, number) =
                (definition.word(), split_outside(definition.0, b',').nth(1)?.parse::<u32>().ok()?);
            match opcode {
                "shl" => 1u128.checked_shl(number),
                "mul" => Some(number.into()),
                _ => None,
            }
        };
        length.value.number.or_else(factor).is_some_and(|factor| factor.is_multiple_of(unit.into()))
    }

    /// Expands `memset` or `memcpy` to a loop. It moves a vector at a time if the alignments and the length
    /// allow that, and otherwise a byte.
    pub fn memset_or_memcpy(&mut self, is_memset: bool, arguments: &[CallArgument<'f>]) -> Result<()> {
        let [to, from, length, CallArgument { value: TypedRegister { number: Some(0), .. }, .. }] = arguments
        else {
            return Err(Error::unsupported("cannot translate a volatile `memcpy` or `memset`"));
        };
        let vector = self.abi.vector_bytes();
        let is_aligned = |pointer: &CallArgument<'_>| pointer.align >= Some(vector);
        let is_wide = is_aligned(to) && (is_memset || is_aligned(from)) && self.is_multiple(length, vector);
        let (unit, ty) =
            if is_wide { (vector, IrType::Vector(vector, BYTE)) } else { (1, IrType::Leaf(BYTE)) };
        let operand = |function: &Self, kind: &str, pointer: &CallArgument<'f>| {
            function.memory_operand(
                kind,
                &ty,
                &CallArgument { value: pointer.value.clone(), text: pointer.text, align: Some(unit) },
            )
        };

        let (word, before, body, after) = (self.word_type(), self.block, self.add_block(), self.add_block());
        let (zero, step) = (self.number(&word, 0)?, self.number(&word, unit.into())?);
        let end = self.as_word(length.value.clone(), "G_ZEXT")?;
        let is_empty = self.compute(&BOOLEAN, format!("G_ICMP intpred(eq), {end}, {zero}"))?;
        self.branch(&is_empty, after, body);

        self.block = body;
        let next = self.fresh(&word);
        let done = self.compute(&word, format!("G_PHI {zero}, %bb.{before}, {next}, %bb.{body}"))?;
        let data = match (is_memset, is_wide) {
            (true, true) => self.compute(&ty, format!("G_SPLAT_VECTOR {}", from.value))?,
            (true, false) => from.value.clone(),
            (false, _) => {
                let source = self.ptr_add(&from.value, &done)?;
                self.compute(&ty, format!("G_LOAD {source} :: {}", operand(self, "load", from)?))?
            }
        };
        let destination = self.ptr_add(&to.value, &done)?;
        self.emit(format!("G_STORE {data}, {destination} :: {}", operand(self, "store", to)?));
        self.emit(format!("{next}:_({}) = G_ADD {done}, {step}", self.mir_type(&word)?));
        let is_done = self.compute(&BOOLEAN, format!("G_ICMP intpred(eq), {next}, {end}"))?;
        self.branch(&is_done, after, body);
        self.block = after;
        Ok(())
    }
}

fn trailing_words(cursor: Cursor<'_>) -> impl Iterator<Item = &str> {
    cursor.0.split([' ', ',']).filter(|word| !word.is_empty())
}
