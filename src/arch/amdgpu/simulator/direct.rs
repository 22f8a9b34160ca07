//! Decodes the MIR of the `direct` instructions that have a model: permutations and matrix products.

use super::moves;
use super::names::{RegisterMap, RegisterOrConstant};
use super::steps::{Permute, Step};
use crate::arch::amdgpu::wave::{Matrix, MatrixProduct, Permutation};
use crate::machine::{Instr, Operand};
use crate::rules::lang::Tables;
use crate::verify::execute::Stop;

/// Bits of a source's modifiers.
const NEG: i64 = 1;
const OP_SEL: i64 = 4;

/// `None` for any other instruction.
pub fn decode(
    instr: &Instr<'_>,
    names: &mut RegisterMap,
    tables: &Tables,
) -> Result<Option<Vec<Step>>, Stop> {
    let fields: Vec<&Operand<'_>> = instr.explicit_uses().collect();
    let is_known =
        ["V_MOV_B32_dpp", "V_PERMLANE", "DS_SWIZZLE", "DS_PERMUTE", "DS_BPERMUTE_B32", "V_MFMA", "V_WMMA"];
    let ([result], true) = (instr.defs(), is_known.iter().any(|start| instr.opcode.starts_with(start)))
    else {
        return Ok(None);
    };
    let to = names.register(result)?;
    let inputs = fields.iter().map(|field| names.input(field)).collect::<Result<Vec<_>, _>>()?;
    let number = |index: usize| fields.get(index).and_then(|field| field.immediate()).unwrap_or(0);
    let zero = RegisterOrConstant::Constant(0);
    let row = |is_per_lane| {
        Permutation::row(
            instr.opcode.contains('X'),
            is_per_lane,
            number(0) & OP_SEL != 0,
            number(2) & OP_SEL != 0,
        )
    };
    let (permutation, from, old, selector) = match (instr.opcode, &inputs[..]) {
        ("V_MOV_B32_dpp", &[old, from, _, _, _, _]) => (
            Permutation::dpp(number(2) as u16, number(3) as u8, number(4) as u8, number(5) != 0, false),
            from,
            Some(old),
            [zero; 2],
        ),
        (opcode, &[_, from, _, _]) if opcode.contains("_dpp8") => (
            Some(Permutation::Dpp8 { lanes: number(2) as u32, reads_inactive: false }),
            from,
            None,
            [zero; 2],
        ),
        ("V_PERMLANE16_B32_e64" | "V_PERMLANEX16_B32_e64", &[_, from, _, low, _, high, old, _]) => {
            (Some(row(false)), from, Some(old), [low, high])
        }
        (opcode, &[_, from, _, lane, old, _]) if opcode.contains("16_VAR") => {
            (Some(row(true)), from, Some(old), [lane, zero])
        }
        ("V_PERMLANE64_B32", &[from]) => (Some(Permutation::SwapHalves), from, None, [zero; 2]),
        ("DS_SWIZZLE_B32", &[from, _, _]) => {
            (Some(Permutation::Swizzle(number(1) as u16)), from, None, [zero; 2])
        }
        (opcode @ ("DS_PERMUTE_B32" | "DS_BPERMUTE_B32"), &[address, from, _]) => {
            let permutation = Permutation::through_lds(opcode == "DS_BPERMUTE_B32", number(2) as u32, tables);
            (Some(permutation), from, None, [address, zero])
        }
        (opcode, _) => {
            let product = MatrixProduct::named(&opcode["V_".len()..], usize::from(to.width / 32), tables);
            let Some((product, operands)) =
                product.and_then(|product| with_fields(product, opcode, &inputs, number))
            else {
                return Ok(None);
            };
            // A sum of 16 bits leaves the other half of its register as it is in C.
            let mut kept = Vec::new();
            moves::copy(to, Some(operands[2]), &mut kept)?;
            return Ok(Some(vec![
                Step::Move(kept),
                Step::Multiply { product, result: to, operands: operands.into() },
            ]));
        }
    };
    let (Some(permutation), RegisterOrConstant::Register(from)) = (permutation, from) else {
        return Ok(None);
    };
    let mut kept = Vec::new();
    moves::copy(to, old, &mut kept)?;
    Ok(Some(vec![
        Step::Move(kept),
        Step::Permute(Box::new(Permute { permutation, to, from, selector, then: None })),
    ]))
}

/// The product with the modifiers that its line has, and its three matrices.
fn with_fields(
    mut product: MatrixProduct,
    opcode: &str,
    inputs: &[RegisterOrConstant],
    number: impl Fn(usize) -> i64,
) -> Option<(MatrixProduct, [RegisterOrConstant; 3])> {
    let positions = match inputs {
        [_, _, _, _, _, _] if opcode.starts_with("V_MFMA") => {
            product.broadcast = [3, 4, 5].map(|index| number(index) as usize % 16);
            [0, 1, 2]
        }
        [RegisterOrConstant::Register(_), ..] => [0, 1, 3],
        _ => {
            let sum = if opcode.contains("_IU") && opcode.ends_with("twoaddr") { 4 } else { 5 };
            for (matrix, _) in
                [(Matrix::A, 0), (Matrix::B, 2)].into_iter().filter(|&(_, at)| number(at) & NEG != 0)
            {
                product.make_signed(matrix)?;
            }
            product.in_high_halves = sum == 5 && number(4) & OP_SEL != 0;
            product.saturates = opcode.contains("_IU") && number(sum + 1) != 0;
            [1, 3, sum]
        }
    };
    let [a, b, c] = positions.map(|position| inputs.get(position).copied());
    Some((product, [a?, b?, c?]))
}
