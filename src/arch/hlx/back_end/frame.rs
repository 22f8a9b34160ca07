//! The prologue and the epilogue.
//!
//! From the stack pointer up, the scalar frame has the arguments of calls, the locals and spills, the preserved
//! registers that the function uses, and if it makes calls the old r30 and r31.

use super::bundle::Bundle;
use super::code::{Block, Group, Var, VirtualCode};
use super::place::MemoryAccess;
use crate::arch::hlx::BLOCK;
use crate::arch::hlx::convention::{PRESERVED_SCALARS, STACK_ALIGN};
use crate::arch::hlx::isa::{File, Isa};

const PAIR_BYTES: i32 = 8;
const VECTOR_FRAME_POINTER: i32 = 28;
const STACK_POINTER: i32 = 29;
const RETURN_ADDRESS: i32 = 31;

pub struct Frame<'i> {
    isa: &'i Isa<'i>,
    /// The even register of each pair that is saved, and its offset.
    saved: Vec<(i32, i32)>,
    scalar_bytes: i32,
    vector_bytes: i32,
    makes_calls: bool,
    addresses_vectors: bool,
}

impl<'i> Frame<'i> {
    pub fn new(function: &VirtualCode<'i>, registers: &[Option<u8>]) -> Self {
        let mut is_used = [false; 16];
        for def in function
            .groups()
            .flat_map(Group::defs)
            .filter(|&def| function.variables[def].file == File::Scalar)
        {
            registers[def.index()].into_iter().for_each(|number| is_used[usize::from(number / 2)] = true);
        }
        let start = (function.frames.scalar as u64).next_multiple_of(STACK_ALIGN) as i32;
        let pairs = PRESERVED_SCALARS.step_by(2).filter(|even| is_used[usize::from(even / 2)]).map(i32::from);
        let saved: Vec<_> = pairs.zip((start..).step_by(PAIR_BYTES as usize)).collect();
        Self {
            isa: function.isa,
            scalar_bytes: start + PAIR_BYTES * saved.len() as i32,
            saved,
            vector_bytes: function.frames.vector,
            makes_calls: function.blocks.iter().any(Block::has_call),
            addresses_vectors: function
                .groups()
                .flat_map(Group::uses)
                .any(|var| var == Var::frame_pointer(File::Vector)),
        }
    }

    /// How far the stack pointer of `file` is below where it was on entry.
    pub fn bytes(&self, file: File) -> i32 {
        if file == File::Vector {
            self.vector_bytes
        } else {
            self.scalar_bytes + PAIR_BYTES * i32::from(self.makes_calls)
        }
    }

    fn bundle(&self, opcode: &str, values: &[i32]) -> Bundle<'i> {
        self.isa.instr(opcode, values).into()
    }

    fn move_stack_pointer(&self, bytes: i32) -> Option<Bundle<'i>> {
        (bytes != 0).then(|| self.bundle("A2_addi", &[STACK_POINTER, STACK_POINTER, bytes]))
    }

    fn move_vector_stack(&self, opcode: &str) -> Option<Bundle<'i>> {
        (self.vector_bytes != 0).then(|| self.bundle(opcode, &[self.vector_bytes / BLOCK as i32]))
    }

    fn save_or_restore(&self, is_store: bool) -> impl Iterator<Item = Bundle<'i>> {
        self.saved.iter().map(move |&(pair, offset)| Bundle {
            places: vec![MemoryAccess::spill(File::Scalar, offset, PAIR_BYTES as u32, is_store)],
            ..match is_store {
                true => self.bundle("S2_storerd_io", &[STACK_POINTER, offset, pair]),
                false => self.bundle("L2_loadrd_io", &[pair, STACK_POINTER, offset]),
            }
        })
    }

    /// Sets r28, which no call preserves.
    pub fn vector_frame_pointer(&self) -> Option<Bundle<'i>> {
        self.addresses_vectors.then(|| self.bundle("A2_tfrcrr", &[VECTOR_FRAME_POINTER]))
    }

    pub fn prologue(&self) -> Vec<Bundle<'i>> {
        let is_whole = self.makes_calls && self.isa.instr("S2_allocframe", &[self.scalar_bytes]).fits();
        let allocated = if is_whole { self.scalar_bytes } else { 0 };
        let vectors =
            self.move_vector_stack("V2_vallocframe_imm").into_iter().chain(self.vector_frame_pointer());
        let linking = self.makes_calls.then(|| self.bundle("S2_allocframe", &[allocated]));
        let scalars = linking.into_iter().chain(self.move_stack_pointer(allocated - self.scalar_bytes));
        vectors.chain(scalars).chain(self.save_or_restore(true)).collect()
    }

    /// It ends with the return.
    pub fn epilogue(&self) -> Vec<Bundle<'i>> {
        let mut bundles: Vec<_> =
            self.save_or_restore(false).chain(self.move_vector_stack("V2_vdeallocframe_imm")).collect();
        if self.makes_calls {
            bundles.push(self.bundle("L4_return", &[]));
        } else {
            // An interrupt may overwrite whatever is below the stack pointer.
            bundles.extend(
                self.move_stack_pointer(self.scalar_bytes).map(|it| Bundle { is_closing: true, ..it }),
            );
            bundles.push(self.bundle("J2_jumpr", &[RETURN_ADDRESS]));
        }
        bundles
    }
}
