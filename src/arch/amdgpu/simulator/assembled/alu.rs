//! Scalar and vector arithmetic, with DPP and indexed registers.

use super::Decoder;
use super::matching::Written;
use crate::arch::amdgpu::assembly::{Operand, Statement};
use crate::arch::amdgpu::simulator::formula::Formula;
use crate::arch::amdgpu::simulator::moves::{Move, Relative};
use crate::arch::amdgpu::simulator::names::{EXEC, RegisterOrConstant, TEMPORARY};
use crate::arch::amdgpu::simulator::registers::RegisterField;
use crate::arch::amdgpu::simulator::steps::{Permute, Step};

impl Decoder<'_, '_> {
    pub(super) fn alu(&mut self, statement: &mut Statement<'_>) -> Option<Vec<Step>> {
        if let Some([indexes_source, indexes_result]) = self.indexed_operands(&statement.mnemonic) {
            let [to, from] = &statement.operands[..] else { return None };
            let to = self.register(to).filter(|_| statement.mnemonic.contains("_mov"))?;
            let from = self.constant_or_register(from, to.width, "")?;
            return Some(vec![Step::Relative(Relative { to, from, indexes_source, indexes_result })]);
        }
        if statement.mnemonic.starts_with("v_cmpx_") && !self.has_feature("gfx10-plus") {
            // It writes its result to EXEC too.
            statement.mnemonic = statement.mnemonic.replace("cmpx", "cmp");
            let result = self.register(statement.operands.first()?)?;
            let copy = Move { to: EXEC, from: Some(RegisterOrConstant::Register(result)) };
            return Some(vec![Step::Compute(self.formula(statement, None)?), Step::Move(vec![copy])]);
        }
        let Some(permutation) = self.dpp(statement) else {
            return Some(vec![Step::Compute(self.formula(statement, None)?)]);
        };
        // The first source follows the result, and the carry if there is one.
        let results = usize::from(!statement.mnemonic.starts_with("v_cmpx_"));
        let from = statement
            .operands
            .iter()
            .skip(results)
            .filter_map(|operand| self.register(operand))
            .find(|field| field.is_vector)?;
        let to = TEMPORARY.part(0, Some(from.width).filter(|&width| width <= TEMPORARY.width)?);
        let (then, selector) =
            (Some(self.formula(statement, Some(to))?), [RegisterOrConstant::Constant(0); 2]);
        Some(vec![Step::Permute(Box::new(Permute { permutation: permutation?, to, from, selector, then }))])
    }

    /// Whether M0 is added to the number of the source, and to that of the result.
    fn indexed_operands(&self, mnemonic: &str) -> Option<[bool; 2]> {
        match mnemonic.get(2..)?.rsplit_once('_')?.0 {
            "movrels" => Some([true, false]),
            "movreld" => Some([false, true]),
            "movrelsd" => Some([true, true]),
            _ => self.indexing.filter(|_| mnemonic.starts_with("v_")),
        }
    }

    /// `first_source` stands in for the one that is written.
    pub(super) fn formula(
        &mut self,
        statement: &mut Statement<'_>,
        first_source: Option<RegisterField>,
    ) -> Option<Formula> {
        let mut written = Written::of_alu(statement)?;
        if written.name.starts_with("V_BITOP3") {
            written.operands.push(Operand::parse(statement.take("bitop3").unwrap_or("0")));
        }
        written.first_source = first_source;
        if let Some(comparison) = written.name.strip_prefix("V_CMPX_") {
            (written.name, written.result) = (format!("V_CMP_{comparison}"), Some(EXEC));
        }
        if let Some([opcode]) = self.table(&format!("opcode.{}", statement.mnemonic)) {
            written.name.clone_from(opcode);
        }
        self.matched(&written)
    }
}
