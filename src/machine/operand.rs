//! The operands of an instruction.

use std::borrow::Cow;
use std::ops::BitOr;

use serde::{Deserialize, Serialize};

use super::Type;
use crate::error::{Error, Result};

pub type Operand<'a> = OperandOf<&'a str>;
pub type BuiltOperand<'a> = OperandOf<Cow<'a, str>>;
pub type OwnedOperand = BuiltOperand<'static>;

/// MIR writes the parts in this order: `implicit target-flags(...) %x.sub0:vreg_64(tied-def 0)(s32)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OperandOf<S> {
    pub flags: RegisterFlags,
    /// The relocation of a symbol, such as `amdgpu-rel32-lo`.
    pub target_flags: Option<S>,
    pub kind: OperandKind<S>,
    pub subregister: Option<S>,
    /// The class or the bank, if this mention of a virtual register states it.
    pub class: Option<S>,
    /// The position of the result that must get the same register.
    pub tied_to: Option<u8>,
    /// The type, if this mention of a virtual register states it.
    pub ty: Option<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum OperandKind<S> {
    /// In a [`super::Body`] the indices are dense. A register with an empty name is printed by its index.
    Virtual {
        index: u32,
        name: S,
    },
    /// With its `$`.
    Physical(S),
    Immediate(i64),
    /// By the number in its label.
    Block(u32),
    /// A global, an external name or a stack object, with any offset: `@table + 4`, `%stack.0`.
    Symbol(S),
    /// The `sub0` of `%subreg.sub0`.
    SubregisterIndex(S),
    /// Anything else, as it is written: `i32 7`, `float 1.0`, `intpred(eq)`, `!8`.
    Literal(S),
    /// An SSA value in a location, while a target builds an instruction that reads it.
    Value {
        value: u32,
        location: u8,
    },
    Placeholder(Placeholder),
}

/// Stands for operands that [`super::InstrOf::fill`] asks for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placeholder {
    pub index: u32,
    /// Written `?a!`: it stands for the `field` of the operand's form, and not for the operand.
    pub is_field: bool,
    /// Written `?x.#at`: the placeholder that gives the name of the subregister.
    pub subregister: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RegisterFlags(u16);

impl RegisterFlags {
    /// In the order in which LLVM prints them. Each is the bit at its position.
    pub(super) const WORDS: [&str; 10] = [
        "implicit",
        "implicit-def",
        "def",
        "internal",
        "dead",
        "killed",
        "undef",
        "early-clobber",
        "renamable",
        "debug-use",
    ];
    pub const NONE: Self = Self(0);
    pub const IMPLICIT: Self = Self(1 << 0);
    pub const IMPLICIT_DEF: Self = Self(1 << 1);
    /// A result among the uses, as inline assembly has.
    pub const DEF: Self = Self(1 << 2);
    pub const DEAD: Self = Self(1 << 4);
    pub const UNDEF: Self = Self(1 << 6);

    pub(super) fn named(word: &str) -> Option<Self> {
        Self::WORDS.iter().position(|&known| known == word).map(|bit| Self(1 << bit))
    }

    pub(super) fn words(self) -> impl Iterator<Item = &'static str> {
        let count = (u16::BITS - self.0.leading_zeros()) as usize;
        (0..count).filter(move |bit| self.0 >> bit & 1 == 1).map(|bit| Self::WORDS[bit])
    }

    pub fn has_any(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    pub fn remove(&mut self, flags: Self) {
        self.0 &= !flags.0;
    }
}

impl BitOr for RegisterFlags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<S> From<OperandKind<S>> for OperandOf<S> {
    fn from(kind: OperandKind<S>) -> Self {
        let flags = RegisterFlags::NONE;
        Self { flags, target_flags: None, kind, subregister: None, class: None, tied_to: None, ty: None }
    }
}

impl<S> OperandOf<S> {
    /// The same operand with another kind of string.
    pub fn map<'s, T>(&'s self, convert: impl Fn(&'s S) -> T) -> OperandOf<T> {
        let kind = match &self.kind {
            OperandKind::Virtual { index, name } => {
                OperandKind::Virtual { index: *index, name: convert(name) }
            }
            OperandKind::Physical(name) => OperandKind::Physical(convert(name)),
            OperandKind::Immediate(number) => OperandKind::Immediate(*number),
            OperandKind::Block(number) => OperandKind::Block(*number),
            OperandKind::Symbol(symbol) => OperandKind::Symbol(convert(symbol)),
            OperandKind::SubregisterIndex(name) => OperandKind::SubregisterIndex(convert(name)),
            OperandKind::Literal(text) => OperandKind::Literal(convert(text)),
            &OperandKind::Value { value, location } => OperandKind::Value { value, location },
            OperandKind::Placeholder(placeholder) => OperandKind::Placeholder(*placeholder),
        };
        OperandOf {
            flags: self.flags,
            target_flags: self.target_flags.as_ref().map(&convert),
            kind,
            subregister: self.subregister.as_ref().map(&convert),
            class: self.class.as_ref().map(&convert),
            tied_to: self.tied_to,
            ty: self.ty,
        }
    }

    /// The index of a virtual register.
    pub fn register(&self) -> Option<u32> {
        if let OperandKind::Virtual { index, .. } = self.kind { Some(index) } else { None }
    }

    pub fn immediate(&self) -> Option<i64> {
        if let OperandKind::Immediate(number) = self.kind { Some(number) } else { None }
    }

    /// The number of a block.
    pub fn block(&self) -> Option<u32> {
        if let OperandKind::Block(number) = self.kind { Some(number) } else { None }
    }

    pub fn placeholder(&self) -> Option<Placeholder> {
        if let OperandKind::Placeholder(placeholder) = self.kind { Some(placeholder) } else { None }
    }

    pub fn is_physical(&self) -> bool {
        matches!(self.kind, OperandKind::Physical(_))
    }

    pub fn is_implicit(&self) -> bool {
        self.flags.has_any(RegisterFlags::IMPLICIT | RegisterFlags::IMPLICIT_DEF)
    }

    /// Whether it is written although it stands among the uses.
    pub fn is_output(&self) -> bool {
        self.flags.has_any(RegisterFlags::DEF | RegisterFlags::IMPLICIT_DEF)
    }

    /// The operand as a plain use: without its flags, class, tie and type.
    pub fn as_use(&self) -> Self
    where
        S: Clone,
    {
        Self { flags: RegisterFlags::NONE, class: None, tied_to: None, ty: None, ..self.clone() }
    }
}

impl<S: AsRef<str>> OperandOf<S> {
    pub fn borrowed(&self) -> Operand<'_> {
        self.map(AsRef::as_ref)
    }

    /// A copy that borrows its strings from this one.
    pub fn reborrowed(&self) -> BuiltOperand<'_> {
        self.map(|text| text.as_ref().into())
    }

    pub fn owned(&self) -> OwnedOperand {
        self.map(|text| text.as_ref().to_owned().into())
    }
}

impl<'a> Operand<'a> {
    /// The name of a physical register, with its `$`.
    pub fn physical(&self) -> Option<&'a str> {
        if let OperandKind::Physical(name) = self.kind { Some(name) } else { None }
    }

    pub fn symbol(&self) -> Result<&'a str> {
        match self.kind {
            OperandKind::Symbol(symbol) => Ok(symbol),
            _ => Err(Error::invalid(format!("expected a global or a stack object, found `{self}`"))),
        }
    }

    /// The text of an [`OperandKind::Literal`]. Empty for any other kind.
    pub fn literal(&self) -> &'a str {
        if let OperandKind::Literal(text) = self.kind { text } else { "" }
    }

    /// The `eq` of `intpred(eq)`, given `intpred`.
    pub fn argument_of(&self, function: &str) -> Option<&'a str> {
        self.literal().strip_prefix(function)?.strip_prefix('(')?.strip_suffix(')')
    }

    /// The low 128 bits of an immediate, or of a constant such as `i32 -1`.
    pub fn integer_bits(&self) -> Option<u128> {
        self.immediate().map(|number| number as u128).or_else(|| super::integer_bits(self.literal()))
    }

    pub fn integer(&self) -> Result<u128> {
        let wrong = || Error::invalid(format!("expected an integer of at most 128 bits, found `{self}`"));
        self.integer_bits().ok_or_else(wrong)
    }
}

impl<'a> BuiltOperand<'a> {
    pub fn named(name: impl Into<Cow<'a, str>>) -> Self {
        OperandKind::Virtual { index: 0, name: name.into() }.into()
    }

    pub fn numbered(index: u32) -> Self {
        OperandKind::Virtual { index, name: Cow::Borrowed("") }.into()
    }

    pub fn physical_register(name: impl Into<Cow<'a, str>>) -> Self {
        OperandKind::Physical(name.into()).into()
    }

    pub fn number(number: impl Into<i128>) -> Self {
        let number = number.into();
        i64::try_from(number)
            .map_or_else(|_| Self::text(number.to_string()), |fits| OperandKind::Immediate(fits).into())
    }

    pub fn label(block: u32) -> Self {
        OperandKind::Block(block).into()
    }

    pub fn address_of(symbol: impl Into<Cow<'a, str>>) -> Self {
        OperandKind::Symbol(symbol.into()).into()
    }

    pub fn subregister_index(name: impl Into<Cow<'a, str>>) -> Self {
        OperandKind::SubregisterIndex(name.into()).into()
    }

    pub fn text(literal: impl Into<Cow<'a, str>>) -> Self {
        OperandKind::Literal(literal.into()).into()
    }

    pub fn with_flags(self, flags: RegisterFlags) -> Self {
        Self { flags, ..self }
    }

    pub fn with_target_flags(self, flags: impl Into<Cow<'a, str>>) -> Self {
        Self { target_flags: Some(flags.into()), ..self }
    }

    pub fn with_subregister(self, name: impl Into<Cow<'a, str>>) -> Self {
        Self { subregister: Some(name.into()), ..self }
    }

    pub fn with_class(self, class: impl Into<Cow<'a, str>>) -> Self {
        Self { class: Some(class.into()), ..self }
    }
}

impl From<&Operand<'_>> for BuiltOperand<'_> {
    fn from(operand: &Operand<'_>) -> Self {
        operand.owned()
    }
}

impl<'a> From<&BuiltOperand<'a>> for BuiltOperand<'a> {
    fn from(operand: &BuiltOperand<'a>) -> Self {
        operand.clone()
    }
}

impl From<i128> for BuiltOperand<'_> {
    fn from(number: i128) -> Self {
        Self::number(number)
    }
}

impl Placeholder {
    pub fn new(index: usize) -> Self {
        Self { index: index as u32, is_field: false, subregister: None }
    }
}
