//! Loads that go straight into LDS.

use super::Function;
use super::addresses::GLOBAL;
use super::draft::{Behaviour, Draft, Field};
use crate::error::Result;
use crate::llvm::mir::{Instr, MemoryOperand, Operand};
use crate::select::import::Importer;

/// Where a load into LDS reads, and what its instruction has after that.
pub struct LdsLoad {
    pub opcode: String,
    pub fields: Vec<Field>,
    pub space: u8,
}

impl Function<'_, '_> {
    pub(super) fn global_to_lds(&mut self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<()> {
        let [address, lds, size, offset, policy] = instr.arguments() else { return Err(self.lacks(instr)) };
        // A flat pointer may point into LDS or scratch memory, which the instruction cannot read.
        if importer.address_space(address)? != GLOBAL {
            return Err(self.lacks(instr));
        }
        let opcode = self.entry(&format!("global.load.lds.{}", size.text), instr)?;
        let (policy, _) = self.buffer_policy(instr, policy)?;
        let fields = vec![
            Field::Value(importer.value(address)?, self.vgpr),
            Field::text(offset.text),
            Field::text(policy),
        ];
        self.load_into_lds(importer, instr, LdsLoad { opcode, fields, space: GLOBAL }, lds, offset)
    }

    /// The IR translator gives one memory operand, in LDS. llc waits for the load only if it has one of its own.
    pub(super) fn load_into_lds(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
        load: LdsLoad,
        lds: &Operand<'_>,
        offset: &Operand<'_>,
    ) -> Result<()> {
        let memory =
            if instr.memory.is_empty() { "(load store (s32), align 1, addrspace 3)" } else { instr.memory };
        let mut operands = MemoryOperand::parse_all(memory, |space| self.tables.layout.pointer_bits(space));
        let memory = match (operands.next().transpose()?, operands.next()) {
            (Some(only), None) => only.split_copy_from(load.space, offset.integer()? as i64),
            _ => memory.to_owned(),
        };
        let (lds, mut draft) = (importer.slice(lds, 0, 32)?, Draft::default());
        draft.line("$m0 = COPY ").value(self.first_lane(importer, lds)?, self.sgpr);
        draft.line(load.opcode).operands(load.fields).text(", implicit $exec, implicit $m0 :: ").text(memory);
        draft.push(importer, &[], Behaviour::EFFECT);
        Ok(())
    }
}
