//! AMDGPU's calling conventions: where each word of an argument or a result is passed.

use std::ops::Range;

use super::{Convention, STACK_POINTER};
use crate::llvm::mir::{IrType, Leaf};
use crate::select::target::Source;
use crate::verify::execute::Registers;

/// A pixel shader has this many inputs that the hardware may leave out.
const PIXEL_INPUTS: u32 = 16;
pub(super) const SHADERS: [&str; 7] =
    ["amdgpu_ps", "amdgpu_vs", "amdgpu_gs", "amdgpu_hs", "amdgpu_es", "amdgpu_ls", "amdgpu_cs"];
const SCALAR: usize = 0;
const VECTOR: usize = 1;

#[derive(Clone, Debug)]
pub enum ArgumentHome {
    /// From this bit of the register on.
    Register(String, u32),
    /// The whole number is at this global address, from this bit of the byte on.
    Kernarg(u64, u32),
    /// At this scratch address of each lane.
    Stack(u64),
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// The default one, and `fastcc` and `coldcc`.
    C,
    /// `amdgpu_gfx`.
    Graphics,
    Shader,
    /// `amdgpu_cs_chain`.
    Chain,
}

/// Assigns registers and stack slots to the arguments, in their order.
pub struct Assigner<'c> {
    convention: &'c Convention,
    kind: Kind,
    /// Which of a pixel shader's next inputs are there, lowest bit first.
    present: u64,
    /// The SGPRs and the VGPRs that are left.
    free: [Range<u32>; 2],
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
        let (kind, free) = if SHADERS.into_iter().any(has) {
            let taken =
                convention.register_of("implicitBufferPtr").map_or(0, |pair| Registers::parts(pair).count());
            (Kind::Shader, [taken as u32..106, 0..256])
        } else if has("amdgpu_cs_chain") || has("amdgpu_cs_chain_preserve") {
            (Kind::Chain, [0..106, 8..256])
        } else if has("amdgpu_gfx") {
            (Kind::Graphics, [4..30, 0..32])
        } else {
            (Kind::C, [0..30, 0..32])
        };
        Self { convention, kind, present, free, offset: 0, returns_through_pointer: false }
    }

    /// Call this before [`Self::argument`]. A shader returns integers in SGPRs.
    pub fn result(&mut self, ty: &IrType) -> Option<Vec<(Leaf, Vec<ArgumentHome>)>> {
        let mut next = [0, 0];
        let leaves = in_words(ty, &mut |leaf| {
            let bank = usize::from(self.kind != Kind::Shader || leaf.is_float());
            next[bank] += 1;
            ArgumentHome::Register(register(bank, next[bank] - 1), 0)
        });
        self.returns_through_pointer = match self.kind {
            Kind::C => next[VECTOR] > 32,
            Kind::Graphics => next[VECTOR] > 136,
            Kind::Shader | Kind::Chain => false,
        };
        (!self.returns_through_pointer).then_some(leaves)
    }

    pub fn argument(&mut self, ty: &IrType, is_inreg: bool) -> Vec<(Leaf, Vec<ArgumentHome>)> {
        if self.convention.is_kernel {
            return self.in_memory(ty, None);
        }
        if !is_inreg {
            let is_present = self.present & 1 == 1;
            self.present = self.present >> 1 | 1 << 63;
            if !is_present {
                return ty.leaves().into_iter().map(|(_, leaf)| (leaf, Vec::new())).collect();
            }
        }
        self.in_registers(ty, is_inreg)
    }

    /// An argument that is laid out as in memory: any of a kernel's, or one that is `byval`.
    pub fn in_memory(&mut self, ty: &IrType, align: Option<u64>) -> Vec<(Leaf, Vec<ArgumentHome>)> {
        let is_kernel = self.convention.is_kernel;
        let least = if is_kernel { 1 } else { 4 };
        let start = self.offset.next_multiple_of(align.unwrap_or(ty.align()).clamp(least, 1 << 16));
        self.offset = start + ty.size().max(if is_kernel { 0 } else { 4 }).next_multiple_of(least);
        let homes = |(bit, leaf): (u64, Leaf)| {
            let at = start + bit / 8;
            let word = |word: u32| ArgumentHome::Stack(STACK_POINTER + at + 4 * u64::from(word));
            match is_kernel {
                true => (
                    leaf,
                    vec![ArgumentHome::Kernarg(self.convention.explicit_arguments + at, bit as u32 % 8)],
                ),
                false => (leaf, (0..leaf.bits().div_ceil(32)).map(word).collect()),
            }
        };
        bit_offsets(ty, 0).into_iter().map(homes).collect()
    }

    fn in_registers(&mut self, ty: &IrType, is_inreg: bool) -> Vec<(Leaf, Vec<ArgumentHome>)> {
        let banks: &[usize] = match (ty, self.kind, is_inreg) {
            (IrType::Array(..) | IrType::Struct { .. }, ..) => {
                let members = ty.members();
                return members.iter().flat_map(|(_, member)| self.in_registers(member, is_inreg)).collect();
            }
            (IrType::Leaf(Leaf::Integer(1)), Kind::Graphics, _) => &[],
            (_, _, false) => &[VECTOR],
            (_, Kind::C, true) => &[SCALAR, VECTOR],
            (_, _, true) => &[SCALAR],
        };
        in_words(ty, &mut |_| self.word(banks))
    }

    /// The next register of the first of `banks` that has one left, or else the next word of the stack.
    fn word(&mut self, banks: &[usize]) -> ArgumentHome {
        let is_free = |name: &String| self.kind != Kind::C || !self.convention.is_preloaded(name);
        let next =
            |&bank: &usize| self.free[bank].by_ref().map(|number| register(bank, number)).find(is_free);
        if let Some(name) = banks.iter().find_map(next) {
            return ArgumentHome::Register(name, 0);
        }
        self.offset += 4;
        ArgumentHome::Stack(STACK_POINTER + self.offset - 4)
    }
}

/// Each number of `ty` in memory, by its first bit. The elements of a vector have no padding, even if they are `i1`.
fn bit_offsets(ty: &IrType, start: u64) -> Vec<(u64, Leaf)> {
    match *ty {
        IrType::Leaf(leaf) => vec![(start, leaf)],
        IrType::Vector(count, leaf) => {
            (0..count).map(|index| (start + index * u64::from(leaf.bits()), leaf)).collect()
        }
        _ => ty.members().iter().flat_map(|(at, member)| bit_offsets(member, start + 8 * at)).collect(),
    }
}

fn register(bank: usize, number: u32) -> String {
    format!("{}gpr{number}", ["s", "v"][bank])
}

/// Each number starts a word, except that the 16-bit elements of a vector go in pairs.
fn in_words(ty: &IrType, next: &mut dyn FnMut(Leaf) -> ArgumentHome) -> Vec<(Leaf, Vec<ArgumentHome>)> {
    match *ty {
        IrType::Leaf(leaf) => vec![(leaf, (0..leaf.bits().div_ceil(32)).map(|_| next(leaf)).collect())],
        IrType::Vector(count, leaf) if leaf.bits() == 16 => {
            let pair = |_| match next(leaf) {
                ArgumentHome::Register(name, _) => {
                    [0, 16].map(|shift| ArgumentHome::Register(name.clone(), shift))
                }
                ArgumentHome::Stack(address) | ArgumentHome::Kernarg(address, _) => {
                    [0, 2].map(|bytes| ArgumentHome::Stack(address + bytes))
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
