//! The instructions emitted so far. Whether a flag is dead, or an instruction needless, is known only after later ones.

use smallvec::SmallVec;

use super::Register;
use crate::machine::{BuiltInstr, RegisterFlags};
use crate::select::extract::Slot;

#[derive(Debug, Default)]
pub struct InstrBuffer<'s> {
    /// The line of the input that new instructions come from.
    pub source_line: u32,
    /// Those of all blocks, in the order in which they were emitted.
    pub entries: Vec<Entry<'s>>,
    registers: u32,
}

#[derive(Debug, Default)]
pub struct Entry<'s> {
    pub instr: BuiltInstr<'s>,
    /// The slot of the cover that it fills.
    pub slot: Option<Slot>,
    /// The number of the block that starts here, inside a block of the input.
    pub starts_block: Option<u32>,
    /// By result; a flag or an effect has no register.
    pub results: SmallVec<[Option<Register>; 2]>,
    /// The position of the operand for the flag that it sets, while nothing has read that.
    pub dead_flag: Option<usize>,
    pub is_read: bool,
    pub is_dropped: bool,
}

/// The position of an [`Entry`].
#[derive(Clone, Copy, Debug)]
pub struct EntryId(u32);

impl<'s> InstrBuffer<'s> {
    pub fn with_capacity(instructions: usize) -> Self {
        Self { entries: Vec::with_capacity(instructions), ..Self::default() }
    }

    /// Adds `entry`, as coming from the current line of the input unless it names another.
    pub fn push(&mut self, mut entry: Entry<'s>) -> EntryId {
        if entry.instr.line == 0 {
            entry.instr.line = self.source_line;
        }
        self.entries.push(entry);
        EntryId(self.entries.len() as u32 - 1)
    }

    pub fn new_register(&mut self) -> Register {
        self.registers += 1;
        Register(self.registers - 1)
    }

    /// The register of a result. The instruction is then kept.
    pub fn read(&mut self, EntryId(entry): EntryId, result: u8) -> Register {
        let entry = &mut self.entries[entry as usize];
        entry.is_read = true;
        entry.results[usize::from(result)].expect("only a flag or an effect has no register")
    }

    /// Like [`Self::read`], but keeps nothing. `None` for an instruction that may yet be dropped.
    pub fn peek(&self, EntryId(entry): EntryId, result: u8) -> Option<Register> {
        let entry = &self.entries[entry as usize];
        entry.results[usize::from(result)].filter(|_| entry.is_read || entry.dead_flag.is_none())
    }

    /// Marks the flag that an instruction sets as live.
    pub fn read_flag(&mut self, EntryId(entry): EntryId) {
        let entry = &mut self.entries[entry as usize];
        entry.is_read = true;
        if let Some(position) = entry.dead_flag.take() {
            entry.instr.operands_mut()[position].flags.remove(RegisterFlags::DEAD);
        }
    }

    pub fn drop_if_unread(&mut self, EntryId(entry): EntryId) {
        let entry = &mut self.entries[entry as usize];
        entry.is_dropped = !entry.is_read;
    }
}
