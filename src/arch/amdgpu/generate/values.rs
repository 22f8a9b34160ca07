//! Random types, constants and operands.

use super::{BOOL, Choices, DOUBLE_WORD, Generator, Type, VirtualRegister, WORD};
use crate::rules::term::{float_literal, mask, sign_extend};

const SCALAR_BITS: [u16; 16] = [32, 32, 32, 32, 32, 32, 64, 64, 64, 16, 16, 8, 1, 1, 24, 48];
const VECTORS: [(u16, u16); 7] = [(2, 16), (2, 32), (4, 8), (3, 16), (3, 32), (2, 64), (4, 1)];
const INTEGER_PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

impl Generator<'_> {
    pub(super) fn any_type(&mut self) -> Type {
        if self.one_in(6) {
            let (elements, bits) = self.pick(&VECTORS);
            return Type { elements, bits };
        }
        Type::scalar(self.pick(&SCALAR_BITS))
    }

    pub(super) fn constant(&mut self, ty: Type, bits: u128) -> VirtualRegister {
        let text =
            if ty.bits == 1 { (bits & 1 == 1).to_string() } else { sign_extend(bits, ty.bits).to_string() };
        let element = self.define(Type::scalar(ty.bits), &format!("G_CONSTANT i{} {text}", ty.bits), &[]);
        if ty.elements == 1 {
            element
        } else {
            self.define(ty, "G_BUILD_VECTOR", &vec![element; ty.elements.into()])
        }
    }

    /// Mostly the constants that rules test for: small numbers, masks, powers of two and round floats.
    fn any_constant(&mut self, ty: Type) -> VirtualRegister {
        let position =
            if self.one_in(2) { self.pick(&[8, 16, 24, 31, 32, 63]) } else { self.below(64) as u16 }
                % ty.bits;
        let bits = match self.below(8) {
            0 | 1 => (self.below(20) as u128).wrapping_sub(3),
            2 => 1 << position,
            3 | 4 => mask(position),
            5 => !mask(position),
            6 => float_literal(self.pick(&[1.0, -1.0, 0.5, 4.0, -0.0, 3.0, f64::INFINITY]), ty.bits)
                .unwrap_or(0),
            _ => (0..ty.bits.div_ceil(8)).fold(0, |bits, _| bits << 8 | self.below(256) as u128),
        };
        self.constant(ty, bits)
    }

    /// A recent value of type `ty` for which `wanted` holds, or else one converted to it.
    fn recent(&mut self, ty: Type, wanted: impl Fn(&VirtualRegister) -> bool) -> VirtualRegister {
        let usable: Vec<VirtualRegister> = self.scope.iter().rev().copied().filter(wanted).collect();
        let fitting: Vec<VirtualRegister> = usable.iter().copied().filter(|value| value.ty == ty).collect();
        let pool = if fitting.is_empty() || self.one_in(6) { usable } else { fitting };
        let reach = if self.one_in(2) { pool.len() } else { pool.len().min(2) };
        let value = pool[self.below(reach)];
        if value.ty == ty {
            return value;
        }
        let settled = self.settled(value);
        self.convert(settled, ty)
    }

    /// May be a NaN with open bits, so only float operations should read it.
    pub(super) fn float_operand(&mut self, ty: Type) -> VirtualRegister {
        if self.one_in(4) { self.any_constant(ty) } else { self.recent(ty, |_| true) }
    }

    pub(super) fn operand(&mut self, ty: Type) -> VirtualRegister {
        let value = self.float_operand(ty);
        self.settled(value)
    }

    pub(super) fn uniform_operand(&mut self, ty: Type) -> VirtualRegister {
        let value = self.recent(ty, |value| value.uniform);
        self.settled(value)
    }

    /// Replaces a NaN that arithmetic made by 0, so that all the bits are defined.
    pub(super) fn settled(&mut self, value: VirtualRegister) -> VirtualRegister {
        if !value.is_float {
            return value;
        }
        let is_number = self.define(value.ty.with_bits(1), "G_FCMP floatpred(ord),", &[value, value]);
        let zero = self.constant(value.ty, 0);
        self.define(value.ty, "G_SELECT", &[is_number, value, zero])
    }

    pub(super) fn convert(&mut self, mut value: VirtualRegister, ty: Type) -> VirtualRegister {
        let by_element = value.ty.elements == ty.elements;
        if !by_element && value.ty.elements > 1 {
            value = self.define(Type::scalar(value.ty.width()), "G_BITCAST", &[value]);
        }
        let resized = if by_element { ty } else { Type::scalar(ty.width()) };
        if resized != value.ty {
            let opcode =
                if resized.bits < value.ty.bits { "G_TRUNC" } else { self.pick(&["G_ZEXT", "G_SEXT"]) };
            value = self.define(resized, opcode, &[value]);
        }
        if resized == ty { value } else { self.define(ty, "G_BITCAST", &[value]) }
    }

    pub(super) fn unmerge(&mut self, whole: VirtualRegister, ty: Type) -> Vec<VirtualRegister> {
        if whole.ty == ty {
            return vec![whole];
        }
        let parts: Vec<_> =
            (0..whole.ty.width() / ty.width()).map(|_| self.fresh(ty, whole.uniform)).collect();
        let defs: Vec<_> = parts.iter().map(|part| format!("{part}:_({ty})")).collect();
        self.line(format!("{} = G_UNMERGE_VALUES {whole}", defs.join(", ")));
        parts
    }

    pub(super) fn with_constant(
        &mut self,
        opcode: &str,
        value: VirtualRegister,
        bits: u128,
    ) -> VirtualRegister {
        let constant = self.constant(value.ty, bits);
        self.define(value.ty, opcode, &[value, constant])
    }

    pub(super) fn condition(&mut self, uniform: bool) -> VirtualRegister {
        let operand = |this: &mut Self, ty| if uniform { this.uniform_operand(ty) } else { this.operand(ty) };
        if self.one_in(3) {
            return operand(self, BOOL);
        }
        let ty = self.pick(&[WORD, WORD, WORD, DOUBLE_WORD, Type::scalar(16), Type::scalar(8)]);
        let left = operand(self, ty);
        let operands = [left, if self.one_in(2) { self.any_constant(ty) } else { operand(self, ty) }];
        let predicate = self.pick(&INTEGER_PREDICATES);
        self.define(BOOL, &format!("G_ICMP intpred({predicate}),"), &operands)
    }
}
