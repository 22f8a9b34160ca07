//! How assembly writes the conversions of small floats.

use super::Decoder;
use crate::arch::amdgpu::assembly::Statement;
use crate::arch::amdgpu::simulator::steps::{Convert, Step};
use crate::arch::amdgpu::wave::Conversion;
use crate::rules::term::Width;

impl Decoder<'_, '_> {
    /// `None` for any other instruction.
    pub(super) fn conversion(&self, statement: &mut Statement<'_>) -> Option<Vec<Step>> {
        let mut conversion = Conversion::named(statement.mnemonic.strip_prefix("v_")?, self.tables[0])?;
        let (result, written) = statement.operands.split_first()?;
        let result = self.register(result).filter(|field| field.is_vector)?;
        let mut operands = Vec::new();
        for (position, operand) in written.iter().enumerate() {
            let float_bits = conversion.float_bits(position);
            let sign = float_bits.map_or(0, |bits| 1 << (bits - 1));
            let name =
                if statement.mnemonic.ends_with("_bf16") && float_bits == Some(16) { "_BF16" } else { "" };
            let input = self.constant_or_register(operand, float_bits.unwrap_or(32) as Width, name)?;
            operands.push((
                input,
                [operand.is_absolute, operand.is_negated].map(|is_set| if is_set { sign } else { 0 }),
            ));
        }

        let (selectors, byte) =
            (statement.take_list("op_sel").unwrap_or_default(), self.number(statement, "byte_sel")?);
        let selector = |index: usize| selectors.get(index).map_or(0, |&bit| bit as usize % 2);
        let sdwa = statement.take("src0_sel").map_or(Some(0), |part| part.get(5..)?.parse().ok())?;
        let [read, write] = conversion.part_counts();
        // The selector after those of the sources belongs to the result.
        let written = if write == 4 { selector(2) + 2 * selector(3) } else { selector(operands.len()) };
        conversion.parts = [
            (selector(0) + 2 * selector(1) + sdwa + byte as usize) % read,
            (written + byte as usize) % write,
        ];
        (operands.len() == conversion.operand_count())
            .then(|| vec![Step::Convert(Box::new(Convert { conversion, result, operands }))])
    }
}
