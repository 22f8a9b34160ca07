//! The instructions that move a word between lanes: which lane each one reads.

use crate::rules::lang::Tables;

/// Lanes in a row, the unit of DPP and `permlane16`.
const ROW: usize = 16;

#[derive(Clone, Copy, Debug)]
pub enum Permutation {
    /// `rows` and `banks` are the masks of those that are written. A bank is four lanes of each row.
    Dpp {
        control: u16,
        rows: u8,
        banks: u8,
        missing: Missing,
    },
    /// Three bits for each lane in a run of eight.
    Dpp8 {
        lanes: u32,
        reads_inactive: bool,
    },
    Swizzle(u16),
    /// `permlane16`, or with `crosses` `permlanex16`. The selector has four bits for each lane of a row, or with
    /// `is_per_lane` only the lane's own.
    Row {
        crosses: bool,
        is_per_lane: bool,
        missing: Missing,
    },
    /// `permlane64`.
    SwapHalves,
    /// `ds_bpermute`: the selector is four times the lane to read, within a run of `span` lanes.
    Backward {
        offset: u32,
        span: usize,
    },
    /// `ds_permute`: the selector names the lane to write.
    Forward {
        offset: u32,
        span: usize,
    },
}

/// What a lane does whose source is inactive, or beyond its row.
#[derive(Clone, Copy, Debug)]
pub struct Missing {
    pub reads_inactive: bool,
    pub gives_zero: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Lane(usize),
    Zero,
    /// The lane is not written.
    Keep,
}

impl Permutation {
    pub fn dpp(control: u16, rows: u8, banks: u8, gives_zero: bool, reads_inactive: bool) -> Option<Self> {
        dpp_source(control, 0, 64)?;
        Some(Self::Dpp { control, rows, banks, missing: Missing { reads_inactive, gives_zero } })
    }

    pub fn row(crosses: bool, is_per_lane: bool, reads_inactive: bool, gives_zero: bool) -> Self {
        Self::Row { crosses, is_per_lane, missing: Missing { reads_inactive, gives_zero } }
    }

    pub fn through_lds(is_backward: bool, offset: u32, tables: &Tables) -> Self {
        let stays_in_half = tables.has_feature("gfx10-plus") && !tables.has_feature("gfx12-plus");
        let span = if stays_in_half { 32 } else { tables.layout.lanes.into() };
        if is_backward { Self::Backward { offset, span } } else { Self::Forward { offset, span } }
    }

    /// What `lane` gets in a wave of `lanes`. `selector` gives the operand that names lanes, in any active lane.
    /// `None` if it does not know a selector that matters.
    pub fn pick(
        self,
        lane: usize,
        lanes: usize,
        exec: u64,
        selector: impl Fn(usize) -> Option<u64>,
    ) -> Option<Pick> {
        let zero = Missing { reads_inactive: false, gives_zero: true };
        let named = |from: usize, offset: u32, span: usize| {
            let within = ((selector(from)? as u32).wrapping_add(offset) as usize / 4) % span;
            Some(from & !(span - 1) | within)
        };
        let (source, missing) = match self {
            Self::Dpp { rows, banks, .. } if rows >> (lane / ROW) & banks >> (lane / 4 % 4) & 1 == 0 => {
                return Some(Pick::Keep);
            }
            Self::Dpp { control, missing, .. } => (dpp_source(control, lane, lanes).flatten(), missing),
            Self::Dpp8 { lanes, reads_inactive } => {
                (Some(lane & !7 | lanes as usize >> (3 * (lane % 8)) & 7), Missing { reads_inactive, ..zero })
            }
            Self::Swizzle(pattern) => (Some(swizzle_source(pattern.into(), lane)), zero),
            Self::Row { crosses, is_per_lane, missing } => {
                let within = selector(lane)? >> if is_per_lane { 0 } else { 4 * (lane % ROW) };
                (Some(((lane / ROW) ^ usize::from(crosses)) * ROW + within as usize % ROW), missing)
            }
            Self::SwapHalves => (Some((lane + 32) % lanes), Missing { reads_inactive: true, ..zero }),
            Self::Backward { offset, span } => (Some(named(lane, offset, span)?), zero),
            // Where several lanes write one, the highest wins.
            Self::Forward { offset, span } => {
                let mut writer = None;
                for from in crate::verify::execute::each_lane(exec) {
                    writer = if named(from, offset, span)? == lane { Some(from) } else { writer };
                }
                (writer, zero)
            }
        };
        Some(match source.filter(|&source| missing.reads_inactive || exec >> source & 1 == 1) {
            Some(source) => Pick::Lane(source),
            None if missing.gives_zero => Pick::Zero,
            None => Pick::Keep,
        })
    }
}

/// The lane that `lane` reads, if there is one. The outer `None` is for a `control` that means nothing.
fn dpp_source(control: u16, lane: usize, lanes: usize) -> Option<Option<usize>> {
    let (row, own, count) = (lane / ROW * ROW, lane % ROW, usize::from(control) % ROW);
    Some(match control {
        ..=0xff => Some(in_quad(control.into(), lane)),
        0x101..=0x10f => (own + count < ROW).then_some(lane + count),
        0x111..=0x11f => own.checked_sub(count).map(|from| row + from),
        0x121..=0x12f => Some(row + (own + ROW - count) % ROW),
        0x130 => (lane + 1 < lanes).then_some(lane + 1),
        0x134 => Some((lane + 1) % lanes),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + lanes - 1) % lanes),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 => row.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        0x150..=0x15f => Some(row + count),
        0x160..=0x16f => Some(lane ^ count),
        _ => return None,
    })
}

/// `pattern` has two bits for each lane in a run of four.
fn in_quad(pattern: usize, lane: usize) -> usize {
    lane & !3 | pattern >> (2 * (lane % 4)) & 3
}

fn swizzle_source(pattern: usize, lane: usize) -> usize {
    let (own, [first, second, third]) = (lane % 32, [0, 5, 10].map(|at| pattern >> at & 31));
    let within = match pattern {
        0xe000.. => usize::from((own as u8).reverse_bits() >> 3) >> first.count_ones() | own & first,
        0xc000.. => own & first | if third & 1 == 1 { own + 32 - second } else { own + second } & !first,
        0x8000.. => in_quad(pattern, own),
        _ => (own & first | second) ^ third,
    };
    lane - own + within % 32
}

/// A `permlane` swap exchanges each odd run of `run` lanes of its first register with the run before it in its second.
/// Returns where a lane of one of the two gets its value: a register and a lane.
pub fn swap_partner(run: usize, register: usize, lane: usize) -> (usize, usize) {
    if lane / run % 2 == register { (register, lane) } else { (1 - register, lane ^ run) }
}

/// What a transposing read does to the elements that each lane has read from LDS.
#[derive(Clone, Copy, Debug)]
pub struct Transposition {
    pub words: usize,
    pub element_bits: usize,
}

impl Transposition {
    /// From the name of an intrinsic or a mnemonic, such as `ds.read.tr16.b64` or `ds_read_b64_tr_b16`.
    pub fn named(name: &str) -> Option<Self> {
        let (element, whole) = match name.strip_prefix("ds.read.tr") {
            Some(sizes) => sizes.split_once(".b")?,
            None => name
                .strip_prefix("ds_read_b")?
                .split_once("_tr_b")
                .map(|(whole, element)| (element, whole))?,
        };
        let (element_bits, words) = (element.parse().ok()?, whole.parse::<usize>().ok()? / 32);
        matches!((element_bits, words), (4 | 8 | 16, 2) | (6, 3)).then_some(Self { words, element_bits })
    }

    /// For each element of `lane`: its first bit, and the lane and the bit that it comes from. A row of lanes reads a
    /// matrix of 16 columns, row by row, and each lane gets a column.
    pub fn sources(self, lane: usize) -> impl Iterator<Item = (usize, (usize, usize))> {
        let (bits, count) = (self.element_bits, 32 * self.words / self.element_bits);
        (0..count).map(move |row| {
            let element = row * ROW + lane % ROW;
            (row * bits, (lane / ROW * ROW + element / count, element % count * bits))
        })
    }
}
