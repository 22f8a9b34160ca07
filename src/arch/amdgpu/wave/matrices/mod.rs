//! MFMA and WMMA: `D = A * B + C`, with the elements of each matrix spread over the lanes of a wave.
//!
//! AMD does not say in which order or precision the products are summed. Here they are summed in order, as doubles,
//! and rounded once; products of floats and of doubles are a chain of fused multiply-adds.

use super::elements::{Element, power_of_scale};
use crate::rules::lang::Tables;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matrix {
    A,
    B,
    C,
    /// Each scale is a power of 2, for `SCALED_RUN` elements of a row of A or of a column of B.
    ScalesOfA,
    ScalesOfB,
}

const SCALED_RUN: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Family {
    Mfma,
    /// Every row of 16 lanes holds all of A and of B.
    RepeatedWmma,
    Wmma,
}

#[derive(Clone, Copy, Debug)]
pub struct MatrixProduct {
    family: Family,
    /// A has `size` rows of `depth` elements, and B as many columns. There are `blocks` such products.
    size: usize,
    depth: usize,
    blocks: usize,
    lanes: usize,
    /// Of A, B and C.
    elements: [Element; 3],
    /// Whether a repeated WMMA has its 16-bit sums in the high halves.
    pub in_high_halves: bool,
    pub saturates: bool,
    /// MFMA's `cbsz`, `abid` and `blgp`: they make blocks share A, and lanes share B.
    pub broadcast: [usize; 3],
    /// The byte of its word that each of the two scales is, if there are scales.
    pub scale_bytes: Option<[usize; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Sum {
    pub bits: u64,
    pub is_nan: bool,
}

/// Where an element is: a lane, and a bit of that lane's registers.
type Position = (usize, usize);

impl MatrixProduct {
    /// From the name of an intrinsic, an opcode or a mnemonic, such as `mfma.f32.32x32x8f16` or `WMMA_F16_16X16X16_F16`.
    /// `sum_words` is the number of registers of the result.
    pub fn named(name: &str, sum_words: usize, tables: &Tables) -> Option<Self> {
        let name = name.to_ascii_lowercase().replace("f8f6f4", "fp8");
        let mut words = name.split(['.', '_']).filter(|&word| word != "scale");
        let family = match words.next()? {
            "mfma" => Family::Mfma,
            "wmma" if tables.has_feature("gfx12-plus") => Family::Wmma,
            "wmma" => Family::RepeatedWmma,
            _ => return None,
        };
        let sum = Element::named(words.next()?, tables)?;
        let [size, _, rest] = words.next()?.splitn(3, 'x').collect::<Vec<_>>()[..] else { return None };
        let (depth, joined) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
        let mut factors = [joined].into_iter().chain(words).filter_map(|word| Element::named(word, tables));
        let a = factors.next()?;
        let b = factors.next().filter(|b| b.bits() == 8 && matches!(b, Element::Small(_))).unwrap_or(a);
        let (size, depth, lanes): (usize, usize, usize) =
            (size.parse().ok()?, depth.parse().ok()?, tables.layout.lanes.into());
        if ![4, 16, 32].contains(&size) || !depth.is_power_of_two() {
            return None;
        }
        let sum_bits = if family == Family::RepeatedWmma { 32 } else { sum.bits() };
        let blocks = 32 * sum_words * lanes / (sum_bits * size * size);
        let fits = match family {
            Family::Mfma => {
                lanes == 64 && blocks.is_power_of_two() && (64..=64 * 32).contains(&(size * blocks * depth))
            }
            _ => (size, blocks) == (16, 1) && matches!(depth, 16 | 32),
        };
        let (elements, broadcast) = ([a, b, sum], [0; 3]);
        (fits && size * blocks <= 64).then_some(Self {
            family,
            size,
            depth,
            blocks,
            lanes,
            elements,
            in_high_halves: false,
            saturates: false,
            broadcast,
            scale_bytes: None,
        })
    }

    /// Gives A and B the formats with these numbers.
    pub fn choose_formats(&mut self, numbers: [usize; 2], tables: &Tables) -> Option<()> {
        for (element, number) in self.elements.iter_mut().zip(numbers) {
            *element = Element::named(["fp8", "bf8", "fp6", "bf6", "fp4"].get(number)?, tables)?;
        }
        Some(())
    }

    /// Makes the integers of A or of B signed.
    pub fn make_signed(&mut self, matrix: Matrix) -> Option<()> {
        let Element::Integer { is_signed, .. } = &mut self.elements[matrix as usize] else { return None };
        *is_signed = true;
        Some(())
    }

    pub fn sum_bits(&self) -> usize {
        self.elements[Matrix::C as usize].bits()
    }

    /// Where element `k` of a row of A or a column of B is, for the sums that the lane `reader` holds.
    fn factor(&self, matrix: Matrix, block: usize, line: usize, k: usize, reader: usize) -> Position {
        let bits = self.elements[matrix as usize].bits();
        let (lane, item) = match self.family {
            Family::Mfma => {
                let per_lane = self.depth * self.size * self.blocks / 64;
                let [shared, chosen, pattern] = if bits == 64 { [0; 3] } else { self.broadcast };
                let own = if matrix == Matrix::A {
                    (block >> shared << shared) + chosen % (1 << shared)
                } else {
                    block
                };
                // A lane has a run of at most 128 bits of bytes from each half of the line.
                let run = if bits == 8 { per_lane.min(16) } else { per_lane };
                let runs_across = self.depth / per_lane;
                let lane = line + self.size * (own % self.blocks + self.blocks * (k / run % runs_across));
                let lane = match pattern {
                    _ if matrix == Matrix::A => lane,
                    0 => lane,
                    1 | 2 => lane % 32 + 32 * (pattern - 1),
                    3 => (lane + 16) % 64,
                    _ => lane % 16 + 16 * (pattern % 4),
                };
                (lane, k / run / runs_across * run + k % run)
            }
            Family::RepeatedWmma => (line + reader / 16 * 16, k),
            // Runs of elements alternate between two rows of lanes. A wave of 64 has the second word of each pair
            // of runs in the other two rows.
            Family::Wmma => {
                let per_row = self.depth / 2;
                let run = if bits == 16 { 4 } else { per_row };
                let (row, item) = (k / run % 2, k / run / 2 * run + k % run);
                let per_lane = (per_row * 32 / self.lanes).max(32 / bits);
                (line + 16 * (row + 2 * (item / per_lane)), item % per_lane)
            }
        };
        (lane, item * bits)
    }

    /// Where an element of C and of D is.
    fn sum(&self, block: usize, row: usize, column: usize) -> Position {
        let (size, bits) = (self.size, self.sum_bits());
        match self.family {
            Family::Mfma if (size, bits) == (4, 64) => (16 * row + 4 * block + column, 0),
            // A lane holds runs of `height` rows of one column.
            Family::Mfma => {
                let height = if bits == 64 { 1 } else { 4 };
                let blocks_across = 64usize.div_ceil(size * size / height);
                let runs_across = 64 / blocks_across / size;
                let runs = size / (height * runs_across);
                let item =
                    row % height + height * (row / (height * runs_across) + runs * (block / blocks_across));
                (
                    column + size * (row / height % runs_across + runs_across * (block % blocks_across)),
                    item * bits,
                )
            }
            Family::RepeatedWmma => {
                let rows = self.lanes / 16;
                (
                    column + 16 * (row % rows),
                    32 * (row / rows) + if self.in_high_halves { 32 - bits } else { 0 },
                )
            }
            Family::Wmma => {
                let per_lane = 256 / self.lanes;
                (column + 16 * (row / 8 + 2 * (row % 8 / per_lane)), row % per_lane * bits)
            }
        }
    }

    /// Each element of D with its position. `read` gives the element of so many bits at a position, or `None` if that
    /// is not known; the sums that depend on it are then not known either.
    pub fn multiply(
        &self,
        read: impl Fn(Matrix, Position, usize) -> Option<u64>,
    ) -> Vec<(Position, Option<Sum>)> {
        let number = |matrix: Matrix, position: Position| {
            let element = self.elements[matrix as usize];
            // For doubles, the bits of `blgp` negate the operands.
            let negates = element.bits() == 64 && self.broadcast[2] >> matrix as usize & 1 == 1;
            read(matrix, position, element.bits()).map(|raw| element.read(raw ^ u64::from(negates) << 63))
        };
        let copies = if self.family == Family::RepeatedWmma { self.lanes / 16 } else { 1 };
        let mut sums = Vec::with_capacity(self.blocks * self.size * self.size);
        for block in 0..self.blocks {
            let [rows, columns] = [Matrix::A, Matrix::B].map(|matrix| {
                let line = |index: usize| {
                    let position =
                        |k| self.factor(matrix, block, index % self.size, k, index / self.size * 16);
                    let scale = |k: usize| match self.scale_bytes {
                        Some(bytes) => {
                            let scales =
                                if matrix == Matrix::A { Matrix::ScalesOfA } else { Matrix::ScalesOfB };
                            let lane = index + self.size * (k / SCALED_RUN);
                            read(scales, (lane, 8 * bytes[matrix as usize]), 8).map(power_of_scale)
                        }
                        None => Some(1.0),
                    };
                    (0..self.depth)
                        .map(|k| Some(number(matrix, position(k))? * scale(k)?))
                        .collect::<Option<Vec<f64>>>()
                };
                (0..copies * self.size).map(line).collect::<Vec<_>>()
            });
            for (row, column) in
                (0..self.size * self.size).map(|index| (index / self.size, index % self.size))
            {
                let position = self.sum(block, row, column);
                let copy = position.0 / 16 % copies * self.size;
                let total = || {
                    let pairs = rows[copy + row].as_ref()?.iter().zip(columns[copy + column].as_ref()?);
                    let total =
                        pairs.fold(number(Matrix::C, position)?, |sum, (&a, &b)| match self.elements[0] {
                            Element::Float(32) => (a as f32).mul_add(b as f32, sum as f32).into(),
                            Element::Float(64) => a.mul_add(b, sum),
                            _ => a * b + sum,
                        });
                    let bits = self.elements[Matrix::C as usize].round(total, self.saturates);
                    Some(Sum { bits, is_nan: total.is_nan() })
                };
                sums.push((position, total()));
            }
        }
        sums
    }
}

#[cfg(test)]
mod tests;
