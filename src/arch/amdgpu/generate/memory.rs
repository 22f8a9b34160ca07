//! Loads and stores in global memory. Each lane writes only its own bytes, so their order cannot matter.

use super::{Choices, DOUBLE_WORD, Generator, Type, VirtualRegister, WORD};

const BYTES_PER_LANE: usize = 64;

/// Two pointers into one buffer.
#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    /// The end of the part that nothing writes, which all lanes read.
    shared: VirtualRegister,
    own: VirtualRegister,
}

impl Generator<'_> {
    pub(super) fn open_buffer(&mut self, register: &str) -> Buffer {
        let raw = self.fresh(DOUBLE_WORD, true);
        self.line(format!("{raw}:_(p1) = COPY {register}"));
        let alignment = self.constant(DOUBLE_WORD, !(BYTES_PER_LANE as u128 - 1));
        let shared = self.pointer("G_PTRMASK", raw, alignment);
        let (all, mut lane) = (self.constant(WORD, u128::MAX), self.constant(WORD, 0));
        for half in ["lo", "hi"] {
            lane = self.define(
                WORD,
                &format!("G_INTRINSIC intrinsic(@llvm.amdgcn.mbcnt.{half}),"),
                &[all, lane],
            );
        }
        let offset =
            self.with_constant("G_MUL", VirtualRegister { uniform: false, ..lane }, BYTES_PER_LANE as u128);
        let offset = self.convert(offset, DOUBLE_WORD);
        Buffer { shared, own: self.pointer("G_PTR_ADD", shared, offset) }
    }

    fn pointer(&mut self, opcode: &str, base: VirtualRegister, operand: VirtualRegister) -> VirtualRegister {
        let pointer = self.fresh(DOUBLE_WORD, base.uniform && operand.uniform);
        self.line(format!("{pointer}:_(p1) = {opcode} {base}, {operand}"));
        pointer
    }

    pub(super) fn access(&mut self) {
        let Some(Buffer { shared, own }) = self.buffer else { return };
        let ty = match self.any_type() {
            _ if self.one_in(8) => Type { elements: self.pick(&[4, 8, 5]), bits: 32 },
            ty if ty.bits == 1 => WORD,
            ty => ty,
        };
        let room = BYTES_PER_LANE - usize::from(ty.width() / 8);
        let offset = self.below(room + 1) & !self.pick(&[15, 3, 3, 1, 0]);
        let align = 1 << (offset | BYTES_PER_LANE).trailing_zeros();
        let (is_store, is_shared) = (self.one_in(2), self.one_in(2));
        let (base, offset, flag) = match is_shared && !is_store {
            true => (shared, (offset as u128).wrapping_sub(BYTES_PER_LANE as u128), "invariant "),
            false => (own, offset as u128, if self.one_in(8) { "volatile " } else { "" }),
        };
        let offset = self.constant(DOUBLE_WORD, offset);
        let address = self.pointer("G_PTR_ADD", base, offset);
        if is_store {
            let data = self.assembled(ty);
            self.line(format!(
                "G_STORE {data}, {address} :: ({flag}store ({ty}), align {align}, addrspace 1)"
            ));
        } else {
            let loaded = self.fresh(ty, address.uniform);
            self.line(format!(
                "{loaded}:_({ty}) = G_LOAD {address} :: ({flag}load ({ty}), align {align}, addrspace 1)"
            ));
            let usable = if ty.width() > 128 { self.unmerge(loaded, WORD) } else { vec![loaded] };
            self.scope.extend(usable);
        }
    }

    /// No integer is as wide as the widest vectors, so those are built from their elements.
    fn assembled(&mut self, ty: Type) -> VirtualRegister {
        if ty.width() <= 128 {
            return self.operand(ty);
        }
        let elements: Vec<_> = (0..ty.elements).map(|_| self.operand(WORD)).collect();
        self.define(ty, "G_BUILD_VECTOR", &elements)
    }
}
