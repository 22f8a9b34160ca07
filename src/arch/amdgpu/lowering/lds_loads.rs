//! Loads that go straight into LDS.

use super::AmdgpuLowering;
use super::addresses::GLOBAL;
use super::operands::physical;
use crate::error::Result;
use crate::machine::{Instr, MemoryOperand, Operand, OwnedInstr, OwnedOperand};
use crate::select::import::Importer;
use crate::select::ssa::held_in;

/// Where a load into LDS reads, and what its instruction has after that.
pub struct LdsLoad {
    pub opcode: String,
    pub fields: Vec<OwnedOperand>,
    pub space: u8,
}

impl AmdgpuLowering<'_, '_> {
    pub(super) fn global_to_lds(&mut self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<()> {
        let [address, lds, size, offset, policy] = instr.arguments() else { return Err(self.lacks(instr)) };
        // A flat pointer may point into LDS or scratch memory, which the instruction cannot read.
        if importer.address_space(address)? != GLOBAL {
            return Err(self.lacks(instr));
        }
        let opcode = self.entry(&format!("global.load.lds.{size}"), instr)?;
        let (policy, _) = self.buffer_policy(instr, policy)?;
        let fields =
            vec![held_in(importer.value(address)?, self.vgpr), offset.owned(), OwnedOperand::number(policy)];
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
        let lds = importer.slice(lds, 0, 32)?;
        let set_m0 = OwnedInstr::copy_of(held_in(self.first_lane(importer, lds)?, self.sgpr))
            .defining(physical("$m0"));
        let load = OwnedInstr::new(load.opcode).with_all(load.fields).reading("$exec").reading("$m0");
        importer.builder.push_effect([set_m0, load.accessing(memory)]);
        Ok(())
    }
}
