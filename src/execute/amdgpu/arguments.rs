//! AMDGPU's calling conventions: where each word of an argument or a result is passed.

use super::{Convention, STACK_POINTER};
use crate::mir::{IrType, Leaf};
use crate::target::Source;

/// A function takes and returns this many VGPRs at most; one of them may hold the work-item ids.
const VGPRS: u32 = 32;
/// A pixel shader has this many inputs that the hardware may leave out.
const PIXEL_INPUTS: u32 = 16;
const SHADERS: [&str; 7] =
    ["amdgpu_ps", "amdgpu_vs", "amdgpu_gs", "amdgpu_hs", "amdgpu_es", "amdgpu_ls", "amdgpu_cs"];

#[derive(Clone, Debug)]
pub enum Home {
    /// From this bit of the register on.
    Register(String, u32),
    /// The whole number is at this global address.
    Kernarg(u64),
    /// At this scratch address of each lane.
    Stack(u64),
}

/// Hands out homes in the order of the arguments.
pub struct Assigner<'c> {
    convention: &'c Convention,
    is_shader: bool,
    /// Which of a pixel shader's next inputs are there, lowest bit first.
    present: u64,
    /// The next free SGPR and VGPR.
    next: [u32; 2],
    /// Bytes of the kernarg segment or the stack that are taken.
    offset: u64,
    /// The result is too large for registers, so a first, hidden argument points to room for it.
    pub returns_through_pointer: bool,
}

impl<'c> Assigner<'c> {
    pub fn new(source: Source<'_, '_>, convention: &'c Convention) -> Self {
        let has = |keyword: &str| source.ir.is_some_and(|ir| ir.has_keyword(keyword));
        let allocated =
            source.fields.nested("machineFunctionInfo").number("psInputAddr").filter(|_| has("amdgpu_ps"));
        let present = allocated.map_or(u64::MAX, |allocated| allocated | u64::MAX << PIXEL_INPUTS);
        let next = if has("amdgpu_gfx") { [4, 0] } else { [0, 0] };
        Self {
            convention,
            is_shader: SHADERS.into_iter().any(has),
            present,
            next,
            offset: 0,
            returns_through_pointer: false,
        }
    }

    /// Call this before [`Self::argument`]. A shader returns integers in SGPRs.
    pub fn result(&mut self, ty: &IrType) -> Option<Vec<(Leaf, Vec<Home>)>> {
        let mut next = [0, 0];
        let leaves = in_words(ty, &mut |leaf| {
            let bank = usize::from(!self.is_shader || matches!(leaf, Leaf::Float(_)));
            next[bank] += 1;
            Home::Register(register(bank, next[bank] - 1), 0)
        });
        self.returns_through_pointer = !self.is_shader && next[1] > VGPRS;
        (!self.returns_through_pointer).then_some(leaves)
    }

    pub fn argument(&mut self, ty: &IrType, is_scalar: bool, align: Option<u64>) -> Vec<(Leaf, Vec<Home>)> {
        if self.convention.is_kernel {
            let start = self.offset.next_multiple_of(align.unwrap_or(ty.align()).clamp(1, 1 << 16));
            self.offset = start + ty.size();
            let base = self.convention.explicit_arguments + start;
            return ty
                .leaves()
                .into_iter()
                .map(|(at, leaf)| (leaf, vec![Home::Kernarg(base + at)]))
                .collect();
        }
        if !is_scalar {
            let is_present = self.present & 1 == 1;
            self.present = self.present >> 1 | 1 << 63;
            if !is_present {
                return ty.leaves().into_iter().map(|(_, leaf)| (leaf, Vec::new())).collect();
            }
        }
        in_words(ty, &mut |_| self.word(usize::from(!is_scalar)))
    }

    fn word(&mut self, bank: usize) -> Home {
        while self.convention.is_preloaded(&register(bank, self.next[bank])) {
            self.next[bank] += 1;
        }
        if self.next[bank] >= VGPRS && !self.is_shader {
            self.offset += 4;
            return Home::Stack(STACK_POINTER + self.offset - 4);
        }
        self.next[bank] += 1;
        Home::Register(register(bank, self.next[bank] - 1), 0)
    }
}

fn register(bank: usize, number: u32) -> String {
    format!("{}gpr{number}", ["s", "v"][bank])
}

/// Each number starts a word, except that the 16-bit elements of a vector go in pairs.
fn in_words(ty: &IrType, next: &mut dyn FnMut(Leaf) -> Home) -> Vec<(Leaf, Vec<Home>)> {
    match *ty {
        IrType::Leaf(leaf) => vec![(leaf, (0..leaf.bits().div_ceil(32)).map(|_| next(leaf)).collect())],
        IrType::Vector(count, leaf) if leaf.bits() == 16 => {
            let pair = |_| match next(leaf) {
                Home::Register(name, _) => [0, 16].map(|shift| Home::Register(name.clone(), shift)),
                Home::Stack(address) | Home::Kernarg(address) => {
                    [0, 2].map(|bytes| Home::Stack(address + bytes))
                }
            };
            (0..count.div_ceil(2))
                .flat_map(pair)
                .take(count as usize)
                .map(|home| (leaf, vec![home]))
                .collect()
        }
        _ => ty.members().iter().flat_map(|(_, member)| in_words(member, next)).collect(),
    }
}
