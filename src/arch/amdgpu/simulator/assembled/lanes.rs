//! How assembly writes permutations and matrix products.

use super::Decoder;
use crate::arch::amdgpu::assembly::Statement;
use crate::arch::amdgpu::simulator::names::RegisterOrConstant;
use crate::arch::amdgpu::simulator::steps::{Permute, Step};
use crate::arch::amdgpu::wave::{Matrix, MatrixProduct, Permutation};
use crate::rules::term::Width;

/// The modifiers that choose DPP's lanes, and the control for a count of 0.
const DPP_CONTROLS: [(&str, i64); 13] = [
    ("row_shl", 0x100),
    ("row_shr", 0x110),
    ("row_ror", 0x120),
    ("wave_shl", 0x130 - 1),
    ("wave_rol", 0x134 - 1),
    ("wave_shr", 0x138 - 1),
    ("wave_ror", 0x13c - 1),
    ("row_mirror", 0x140 - 1),
    ("row_half_mirror", 0x141 - 1),
    ("row_bcast", 0x142 - 15),
    ("row_share", 0x150),
    ("row_newbcast", 0x150),
    ("row_xmask", 0x160),
];

/// The numbers of `list`, lowest first, in `bits` each.
fn packed(list: &[u32], bits: u32) -> u32 {
    list.iter().rev().fold(0, |high, number| high << bits | (number % (1 << bits)))
}

impl Decoder<'_, '_> {
    /// Takes the DPP modifiers, if there are any. The inner `None` is for some that mean nothing.
    pub(super) fn dpp(&self, statement: &mut Statement<'_>) -> Option<Option<Permutation>> {
        let reads_inactive = statement.take("fi") == Some("1");
        if let Some(lanes) = statement.take_list("dpp8") {
            return Some(Some(Permutation::Dpp8 { lanes: packed(&lanes, 3), reads_inactive }));
        }
        let control =
            statement.take_list("quad_perm").map(|lanes| Some(packed(&lanes, 2).into())).or_else(|| {
                let (name, base, count) = DPP_CONTROLS
                    .iter()
                    .find_map(|&(name, base)| Some((name, base, statement.take(name)?)))?;
                let count = self.evaluator.value(count).filter(|count| (0..32).contains(count));
                Some(count.map(|count| if (name, count) == ("row_bcast", 31) { 0x143 } else { base + count }))
            })?;
        let [rows, banks] = ["row_mask", "bank_mask"]
            .map(|name| statement.take(name).map_or(Some(15), |mask| self.evaluator.value(mask)));
        // Both `bound_ctrl:0` and `bound_ctrl:1` set the bit.
        let gives_zero = statement.take("bound_ctrl").is_some();
        Some(control.zip(rows.zip(banks)).and_then(|(control, (rows, banks))| {
            Permutation::dpp(control as u16, rows as u8, banks as u8, gives_zero, reads_inactive)
        }))
    }

    /// `None` for any instruction but a `permlane`, an MFMA or a WMMA.
    pub(super) fn across_lanes(&self, statement: &mut Statement<'_>) -> Option<Vec<Step>> {
        let name = statement.mnemonic.strip_prefix("v_")?.to_owned();
        if name.starts_with("mfma_") || name.starts_with("wmma_") {
            return self.matrix_product(statement, &name);
        }
        let (crosses, is_per_lane) = match name.strip_prefix("permlane")? {
            "64_b32" => return self.permute(statement, Permutation::SwapHalves, 1, &[]),
            swap @ ("16_swap_b32" | "32_swap_b32") => {
                // These say what an inactive partner gives, which the reference leaves open.
                _ = ["fi", "bound_ctrl"].map(|name| statement.take(name));
                let registers = [0, 1]
                    .map(|at| self.register(statement.operands.get(at)?).filter(|field| field.is_vector));
                return Some(vec![Step::Swap([registers[0]?, registers[1]?], swap[..2].parse().ok()?)]);
            }
            "16_b32" => (false, false),
            "x16_b32" => (true, false),
            "16_var_b32" => (false, true),
            "x16_var_b32" => (true, true),
            _ => return None,
        };
        let flags = packed(&statement.take_list("op_sel").unwrap_or_default(), 1);
        let row = Permutation::row(crosses, is_per_lane, flags & 1 != 0, flags & 2 != 0);
        self.permute(statement, row, 1, if is_per_lane { &[2] } else { &[2, 3] })
    }

    /// The source and the words of the selector are the operands at these positions.
    pub(super) fn permute(
        &self,
        statement: &Statement<'_>,
        permutation: Permutation,
        source: usize,
        selectors: &[usize],
    ) -> Option<Vec<Step>> {
        let operands = &statement.operands;
        let [to, from] = [0, source]
            .map(|at| self.register(operands.get(at)?).filter(|field| field.is_vector && field.width == 32));
        let word = |index: usize| {
            selectors
                .get(index)
                .map_or(Some(RegisterOrConstant::Constant(0)), |&at| self.input(operands.get(at)?))
        };
        Some(vec![Step::Permute(Box::new(Permute {
            permutation,
            to: to?,
            from: from?,
            selector: [word(0)?, word(1)?],
            then: None,
        }))])
    }

    /// The offset of `ds_swizzle_b32`, which may be written as `swizzle(MODE, ...)`.
    pub(super) fn swizzle(&self, text: &str) -> Option<Permutation> {
        let Some(inside) = text.strip_prefix("swizzle(").and_then(|rest| rest.strip_suffix(')')) else {
            return Some(Permutation::Swizzle(self.evaluator.value(text)? as u16));
        };
        let (mode, rest) = inside.split_once(',')?;
        let numbers = rest.split(',').map(|number| {
            self.evaluator.value(number).and_then(|number| u8::try_from(number).ok()).map(u32::from)
        });
        let pattern = match (mode.trim(), &numbers.collect::<Option<Vec<_>>>().unwrap_or_default()[..]) {
            ("QUAD_PERM", lanes @ [_, _, _, _]) => 0x8000 | packed(lanes, 2),
            ("SWAP", &[size]) => packed(&[31, 0, size], 5),
            ("REVERSE", &[size @ (1..)]) => packed(&[31, 0, size - 1], 5),
            ("BROADCAST", &[size @ ..=32, lane]) => packed(&[32 - size, lane, 0], 5),
            ("FFT", &[kept]) => 0xe000 | (kept % 32),
            ("ROTATE", &[is_right, count]) => 0xc000 | packed(&[0, count, is_right % 2], 5),
            // Each bit of the lane's number is cleared, set, preserved or inverted.
            ("BITMASK_PERM", _) => {
                let bits = |letters: &str| {
                    rest.trim()
                        .trim_matches('"')
                        .chars()
                        .fold(0, |high, own| high << 1 | u32::from(letters.contains(own)))
                };
                packed(&[bits("pi"), bits("1"), bits("i")], 5)
            }
            _ => return None,
        };
        Some(Permutation::Swizzle(pattern as u16))
    }

    fn matrix_product(&self, statement: &mut Statement<'_>, name: &str) -> Option<Vec<Step>> {
        let [result, a, b, c, ref scales @ ..] = statement.operands.clone()[..] else { return None };
        let result = self.register(&result).filter(|field| field.is_vector)?;
        let mut product = MatrixProduct::named(name, usize::from(result.width / 32), self.tables[0])?;
        let [shared, chosen, pattern] = ["cbsz", "abid", "blgp"]
            .map(|name| self.number(statement, name).map(|number| number as usize % 16));
        let negated = packed(&statement.take_list("neg").unwrap_or_default(), 1) as usize;
        if name.ends_with("f8f6f4") {
            product.choose_formats([shared?, pattern?], self.tables[0])?;
        } else {
            product.broadcast = [shared?, chosen?, pattern? | negated];
        }
        let signed = packed(&statement.take_list("neg_lo").unwrap_or_default(), 1);
        for matrix in
            [Matrix::A, Matrix::B, Matrix::C].into_iter().filter(|&matrix| signed >> matrix as u32 & 1 == 1)
        {
            product.make_signed(matrix)?;
        }
        let [low, high] =
            ["op_sel", "op_sel_hi"].map(|name| packed(&statement.take_list(name).unwrap_or_default(), 1));
        product.in_high_halves = low & 4 != 0;
        match (name.contains("_scale_"), scales.len()) {
            (true, 2) => {
                product.scale_bytes = Some([0, 1].map(|at| (low >> at & 1 | (high >> at & 1) << 1) as usize))
            }
            (false, 0) if high == 0 => {}
            _ => return None,
        }
        product.saturates = statement.take("clamp").is_some();
        let sum = self.constant_or_register(&c, product.sum_bits() as Width, "_F64")?;
        let scales = scales.iter().map(|scale| self.constant_or_register(scale, 32, ""));
        let operands =
            [self.input(&a), self.input(&b), Some(sum)].into_iter().chain(scales).collect::<Option<_>>()?;
        Some(vec![Step::Multiply { product, result, operands }])
    }
}
