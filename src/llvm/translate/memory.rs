//! Translates addresses, loads and stores.

use rustc_hash::FxHashSet;

use super::calls::CallArgument;
use super::cursor::{Cursor, alignment};
use super::function::FunctionTranslator;
use super::values::{POINTER, TypedRegister};
use crate::error::{Error, Result};
use crate::llvm::mir::{IrType, Leaf};
use crate::machine::ORDERINGS;
use crate::machine::text::split_outside;
use crate::rules::term::{Width, sign_extend};

const LONG: IrType = IrType::Leaf(Leaf::Integer(64));

impl<'f> FunctionTranslator<'f> {
    pub fn alloca(&mut self, name: &'f str, cursor: &mut Cursor<'_>) -> Result<TypedRegister> {
        if self.scope.locals.contains_key(name) {
            return self.constant(&POINTER, "G_IMPLICIT_DEF".into());
        }
        let ty = cursor.ty(self.module)?.with_pointers_of(self.abi.word());
        if self.blocks[self.block].label != self.scope.entry || cursor.starts_with(", i") {
            return Err(Error::unsupported("cannot compile `alloca`, or an array of variable length")
                .help("give the array a constant size"));
        }
        let align = alignment(trailing_words(*cursor)).unwrap_or(ty.align().max(1));
        let (object, address) = self.stack_object(format!("size: {}, alignment: {align}", ty.size()))?;
        self.scope.objects.insert(name, object);
        Ok(address)
    }

    /// Adds an object with the given `fields` to the frame. Returns its number and its address.
    pub fn stack_object(&mut self, fields: String) -> Result<(usize, TypedRegister)> {
        let id = self.stack.len();
        self.stack.push(format!("id: {id}, {fields}"));
        Ok((id, self.compute(&POINTER, format!("G_FRAME_INDEX %stack.{id}"))?))
    }

    /// Translates a `getelementptr`. Its constant indices are summed into one final offset.
    pub fn getelementptr(&mut self, cursor: &mut Cursor<'_>) -> Result<TypedRegister> {
        let mut never_wraps = cursor.words_among(&["inbounds", "nuw", "nusw"]).contains(&"nuw");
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
                    (pointer, never_wraps) = (self.ptr_add(&pointer, &bytes)?, false);
                }
            }
        }
        if offset == 0 {
            return Ok(pointer);
        }
        let offset = self.number(&word, sign_extend(offset as u128, self.abi.word() as Width))?;
        let flag = if never_wraps { "nuw " } else { "" };
        self.compute(&POINTER, format!("{flag}G_PTR_ADD {pointer}, {offset}"))
    }

    pub fn ptr_add(&mut self, pointer: &TypedRegister, bytes: &TypedRegister) -> Result<TypedRegister> {
        self.compute(&POINTER, format!("G_PTR_ADD {pointer}, {bytes}"))
    }

    /// Returns an integer at the width of a pointer, truncated or else widened by the opcode `extension`.
    pub fn as_word(&mut self, value: TypedRegister, extension: &str) -> Result<TypedRegister> {
        match value.ty {
            IrType::Leaf(Leaf::Integer(bits)) if bits != self.abi.word() => {
                let opcode = if bits < self.abi.word() { extension } else { "G_TRUNC" };
                self.compute(&self.word_type(), format!("{opcode} {value}"))
            }
            _ => Ok(value),
        }
    }

    pub fn load(&mut self, cursor: &mut Cursor<'f>) -> Result<TypedRegister> {
        let (flags, ty) = (cursor.words_among(&["atomic", "volatile"]), cursor.stored_type(self.module)?);
        if let Some(local) = self.local_at(*cursor) {
            return Ok(self.read_local(local));
        }
        let (pointer, kind) = self.access("load", &flags, &ty, cursor)?;
        let Some(pieces) = odd_pieces(&ty) else {
            return self.compute(
                &ty,
                format!("G_LOAD {} :: {}", pointer.value, self.memory_operand(&kind, &ty, &pointer)?),
            );
        };
        let mut whole = self.number(&LONG, 0)?;
        for (at, piece) in pieces {
            let (address, operand) = self.piece(&kind, &piece, &pointer, at)?;
            let (loaded, shift) = (
                self.compute(&piece, format!("G_LOAD {address} :: {operand}"))?,
                self.number(&LONG, 8 * at)?,
            );
            let wide = self.compute(&LONG, format!("G_ZEXT {loaded}"))?;
            let placed = self.compute(&LONG, format!("G_SHL {wide}, {shift}"))?;
            whole = self.compute(&LONG, format!("G_OR {whole}, {placed}"))?;
        }
        self.compute(&ty, format!("G_TRUNC {whole}"))
    }

    pub fn store(&mut self, cursor: &mut Cursor<'f>) -> Result<()> {
        let (flags, ty) = (cursor.words_among(&["atomic", "volatile"]), cursor.stored_type(self.module)?);
        let value = self.value(cursor, &ty)?;
        if let Some(local) = self.local_at(*cursor) {
            self.write_local(local, value);
            return Ok(());
        }
        let (pointer, kind) = self.access("store", &flags, &ty, cursor)?;
        let Some(pieces) = odd_pieces(&ty) else {
            self.emit(format!(
                "G_STORE {value}, {} :: {}",
                pointer.value,
                self.memory_operand(&kind, &ty, &pointer)?
            ));
            return Ok(());
        };
        let whole = self.compute(&LONG, format!("G_ZEXT {value}"))?;
        for (at, piece) in pieces {
            let ((address, operand), shift) =
                (self.piece(&kind, &piece, &pointer, at)?, self.number(&LONG, 8 * at)?);
            let shifted = self.compute(&LONG, format!("G_LSHR {whole}, {shift}"))?;
            let data = self.compute(&piece, format!("G_TRUNC {shifted}"))?;
            self.emit(format!("G_STORE {data}, {address} :: {operand}"));
        }
        Ok(())
    }

    /// The address and the memory operand for the part of an access that starts `at` bytes into it.
    fn piece(
        &mut self,
        kind: &str,
        ty: &IrType,
        pointer: &CallArgument<'f>,
        at: i128,
    ) -> Result<(TypedRegister, String)> {
        let offset = self.number(&self.word_type(), at)?;
        Ok((
            self.ptr_add(&pointer.value, &offset)?,
            self.memory_operand(
                kind,
                ty,
                &CallArgument { align: pointer.align.min(Some(ty.size())), ..pointer.clone() },
            )?,
        ))
    }

    /// Reads the rest of a load or a store. Returns its pointer, and the words that start its memory operand.
    fn access(
        &mut self,
        kind: &str,
        flags: &[&str],
        ty: &IrType,
        cursor: &mut Cursor<'f>,
    ) -> Result<(CallArgument<'f>, String)> {
        cursor.expect(",")?;
        let (pointer_type, text) = (cursor.ty(self.module)?, *cursor);
        let value = self.value(cursor, &pointer_type)?;
        let ordering = trailing_words(*cursor).find(|word| ORDERINGS.contains(word));
        let words: Vec<&str> =
            flags.iter().copied().filter(|&flag| flag == "volatile").chain([kind]).chain(ordering).collect();
        let align = alignment(trailing_words(*cursor)).or(Some(self.size_of(ty).next_power_of_two()));
        let pointer = CallArgument { align: self.known_alignment(&value, align), value, text };
        Ok((pointer, words.join(" ")))
    }

    pub fn memory_operand(&self, kind: &str, ty: &IrType, pointer: &CallArgument<'f>) -> Result<String> {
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
    pub fn underlying_object(&self, start: Cursor<'f>) -> Option<String> {
        let (mut pending, mut seen, mut found) = (vec![start], FxHashSet::default(), None);
        while let Some(mut cursor) = pending.pop() {
            let is_global = cursor.starts_with("@");
            let name = cursor.name(if is_global { "@" } else { "%" }).ok()?;
            let object = match self.scope.definitions.get(name).map(|text| Cursor(text)) {
                _ if is_global => format!("@{name}"),
                None if self.scope.call.is_some() => self.scope.origins.get(name)?.clone(),
                None => format!("%ir.{name}"),
                Some(_) if !seen.insert(name) => continue,
                Some(mut definition) => match definition.word() {
                    "alloca" => format!("%stack.{}", self.scope.objects.get(name)?),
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
}

/// The offset and the type of each part of an integer of 3, 5, 6 or 7 bytes, which clang makes of a small structure.
fn odd_pieces(ty: &IrType) -> Option<Vec<(i128, IrType)>> {
    let IrType::Leaf(Leaf::Integer(bits @ (24 | 40 | 48 | 56))) = *ty else { return None };
    let piece = |size: u32| (i128::from((bits & !(2 * size - 1)) / 8), IrType::Leaf(Leaf::Integer(size)));
    Some([32, 16, 8].into_iter().filter(|size| bits & size != 0).map(piece).collect())
}

fn trailing_words(cursor: Cursor<'_>) -> impl Iterator<Item = &str> {
    cursor.0.split([' ', ',']).filter(|word| !word.is_empty())
}
