//! One instruction: `DEFS = FLAGS OPCODE USES, LOCATION :: MEMORY`.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{BuiltOperand, Operand, OperandOf, RegisterFlags};
use crate::error::{Error, Result};

pub type Instr<'a> = InstrOf<&'a str>;
pub type BuiltInstr<'a> = InstrOf<Cow<'a, str>>;
pub type OwnedInstr = BuiltInstr<'static>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct InstrOf<S> {
    /// The line of the input that it stands on, or came from.
    pub line: u32,
    /// The words before the opcode, such as `nsw nuw`.
    pub flags: S,
    pub opcode: S,
    /// The results, and then the uses.
    pub(super) operands: Vec<OperandOf<S>>,
    pub(super) def_count: u32,
    /// The list of memory operands, which [`super::MemoryOperand`] reads, or nothing.
    pub memory: S,
    /// Such as `debug-location !7`, or nothing.
    pub location: S,
}

/// How the opcodes start that leave a function.
const LEAVING_OPCODES: [&str; 7] =
    ["S_ENDPGM", "SI_RETURN", "SI_TCRETURN", "SI_CS_CHAIN_TC", "S_SETPC_B64", "PS_jmpret", "PS_tailcall"];

impl<S> InstrOf<S> {
    pub fn operands(&self) -> &[OperandOf<S>] {
        &self.operands
    }

    pub fn operands_mut(&mut self) -> &mut [OperandOf<S>] {
        &mut self.operands
    }

    pub fn defs(&self) -> &[OperandOf<S>] {
        &self.operands[..self.def_count as usize]
    }

    /// All that follows the opcode, implicit operands included.
    pub fn uses(&self) -> &[OperandOf<S>] {
        &self.operands[self.def_count as usize..]
    }

    pub fn uses_mut(&mut self) -> &mut [OperandOf<S>] {
        &mut self.operands[self.def_count as usize..]
    }

    pub fn retain_uses(&mut self, mut keep: impl FnMut(&OperandOf<S>) -> bool) {
        let (mut positions, def_count) = (0.., self.def_count);
        self.operands.retain(|operand| positions.next() < Some(def_count) || keep(operand));
    }

    pub fn explicit_uses(&self) -> impl Iterator<Item = &OperandOf<S>> {
        self.uses().iter().filter(|operand| !operand.is_implicit())
    }

    /// The same instruction with another kind of string.
    pub fn map<'s, T>(&'s self, convert: impl Fn(&'s S) -> T) -> InstrOf<T> {
        InstrOf {
            line: self.line,
            flags: convert(&self.flags),
            opcode: convert(&self.opcode),
            operands: self.operands.iter().map(|operand| operand.map(&convert)).collect(),
            def_count: self.def_count,
            memory: convert(&self.memory),
            location: convert(&self.location),
        }
    }
}

impl<S: AsRef<str>> InstrOf<S> {
    pub fn owned(&self) -> OwnedInstr {
        self.map(|text| text.as_ref().to_owned().into())
    }

    pub fn is_phi(&self) -> bool {
        matches!(self.opcode.as_ref(), "PHI" | "G_PHI")
    }

    /// Whether it only tells a debugger something.
    pub fn is_debug(&self) -> bool {
        self.opcode.as_ref().starts_with("DBG_")
    }
}

impl<'a> Instr<'a> {
    pub fn of<const DEFS: usize>(
        opcode: &'a str,
        defs: [Operand<'a>; DEFS],
        uses: impl IntoIterator<Item = Operand<'a>>,
    ) -> Self {
        Self {
            opcode,
            operands: defs.into_iter().chain(uses).collect(),
            def_count: DEFS as u32,
            ..Self::default()
        }
    }

    /// With the line and the debug location of `other`.
    pub fn in_place_of(self, other: &Self) -> Self {
        Self { line: other.line, location: other.location, ..self }
    }

    /// The uses, without the name of an intrinsic.
    pub fn arguments(&self) -> &[Operand<'a>] {
        &self.uses()[usize::from(self.intrinsic().is_some())..]
    }

    /// The use at `index`, which the opcode must have.
    pub fn operand(&self, index: usize) -> Result<&Operand<'a>> {
        self.uses().get(index).ok_or_else(|| Error::invalid(format!("{} has too few operands", self.opcode)))
    }

    /// The definition at `index`, which the opcode must have.
    pub fn def(&self, index: usize) -> Result<&Operand<'a>> {
        self.defs().get(index).ok_or_else(|| Error::invalid(format!("{} has too few results", self.opcode)))
    }

    /// The name of the intrinsic that this calls, without the `@`.
    pub fn intrinsic(&self) -> Option<&'a str> {
        self.uses().first()?.argument_of("intrinsic")?.strip_prefix('@')
    }

    /// Whether this is a return, a tail call or the end of the program.
    pub fn leaves_function(&self) -> bool {
        LEAVING_OPCODES.iter().any(|start| self.opcode.starts_with(start))
    }

    /// The intrinsic's name, or else the opcode.
    pub fn name(&self) -> &'a str {
        self.intrinsic().unwrap_or(self.opcode)
    }
}

/// For building, as in `BuiltInstr::new("S_BRANCH").with(BuiltOperand::label(2))`.
impl<'a> BuiltInstr<'a> {
    pub fn new(opcode: impl Into<Cow<'a, str>>) -> Self {
        let [flags, memory, location] = [const { Cow::Borrowed("") }; 3];
        Self { line: 0, flags, opcode: opcode.into(), operands: Vec::new(), def_count: 0, memory, location }
    }

    pub fn copy_of(source: impl Into<BuiltOperand<'a>>) -> Self {
        Self::new("COPY").with(source)
    }

    /// Adds a result after those that it has.
    pub fn defining(mut self, result: impl Into<BuiltOperand<'a>>) -> Self {
        self.add_def(result.into());
        self
    }

    pub fn add_def(&mut self, result: BuiltOperand<'a>) {
        self.operands.insert(self.def_count as usize, result);
        self.def_count += 1;
    }

    /// Adds a use after those that it has.
    pub fn with(mut self, operand: impl Into<BuiltOperand<'a>>) -> Self {
        self.operands.push(operand.into());
        self
    }

    pub fn with_all(mut self, operands: impl IntoIterator<Item: Into<BuiltOperand<'a>>>) -> Self {
        self.operands.extend(operands.into_iter().map(Into::into));
        self
    }

    /// Adds an implicit use of a physical register.
    pub fn reading(self, register: &'a str) -> Self {
        self.with(BuiltOperand::physical_register(register).with_flags(RegisterFlags::IMPLICIT))
    }

    /// Adds an implicit definition of a physical register.
    pub fn writing(self, register: &'a str) -> Self {
        self.with(BuiltOperand::physical_register(register).with_flags(RegisterFlags::IMPLICIT_DEF))
    }

    /// Adds an implicit definition that nothing reads.
    pub fn clobbering(self, register: &'a str) -> Self {
        let flags = RegisterFlags::IMPLICIT_DEF | RegisterFlags::DEAD;
        self.with(BuiltOperand::physical_register(register).with_flags(flags))
    }

    pub fn accessing(self, memory: impl Into<Cow<'a, str>>) -> Self {
        Self { memory: memory.into(), ..self }
    }
}
