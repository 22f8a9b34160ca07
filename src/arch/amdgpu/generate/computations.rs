//! Random instructions that compute.

use super::{Choices, DOUBLE_WORD, Generator, Type, VirtualRegister, WORD};
use crate::rules::term::mask;

const BINARY: [&str; 20] = [
    "ADD", "ADD", "ADD", "SUB", "SUB", "MUL", "MUL", "AND", "AND", "OR", "OR", "XOR", "SMIN", "SMAX", "UMIN",
    "UMAX", "UADDSAT", "SADDSAT", "USUBSAT", "SSUBSAT",
];
const FLOAT_PREDICATES: [&str; 14] =
    ["oeq", "one", "olt", "ole", "ogt", "oge", "ord", "uno", "ueq", "une", "ult", "ule", "ugt", "uge"];

impl Generator<'_> {
    pub(super) fn computation(&mut self) -> VirtualRegister {
        let ty = self.any_type();
        match self.below(16) {
            5 | 6 if ty.bits > 1 => self.shift(ty),
            7 => self.condition(false),
            8 => {
                let operands = [self.condition(false), self.operand(ty), self.operand(ty)];
                self.define(ty, "G_SELECT", &operands)
            }
            9..=11 => self.float_computation(ty),
            12 if ty.bits > 1 => self.uncommon_computation(ty),
            13 => self.regrouping(ty),
            14 => self.across_lanes(),
            15 => {
                let operand = self.operand(ty);
                self.with_constant("G_XOR", operand, u128::MAX)
            }
            _ => {
                let opcode = self.pick(&BINARY[..if ty.bits == 1 { 16 } else { BINARY.len() }]);
                let operands = [self.operand(ty), self.operand(ty)];
                self.define(ty, &format!("G_{opcode}"), &operands)
            }
        }
    }

    fn shift(&mut self, ty: Type) -> VirtualRegister {
        let value = self.operand(ty);
        let amount = if self.one_in(3) {
            let any = self.operand(ty);
            self.with_constant("G_AND", any, (1 << ty.bits.ilog2()) - 1)
        } else {
            let amount =
                if self.one_in(2) { 8 * self.below(8) } else { self.below(64) } % usize::from(ty.bits);
            self.constant(ty, amount as u128)
        };
        match self.pick(&["G_SHL", "G_LSHR", "G_ASHR", "G_SHL", "G_LSHR", "G_FSHL", "G_FSHR"]) {
            funnel @ ("G_FSHL" | "G_FSHR") => {
                let operands = [value, self.operand(ty), amount];
                if ty.bits.is_power_of_two() { self.define(ty, funnel, &operands) } else { value }
            }
            opcode => self.define(ty, opcode, &[value, amount]),
        }
    }

    fn uncommon_computation(&mut self, ty: Type) -> VirtualRegister {
        let [x, y] = [self.operand(ty), self.operand(ty)];
        match self.below(5) {
            0 => {
                let opcode = self.pick(&[
                    "G_ABS",
                    "G_CTLZ",
                    "G_CTTZ",
                    "G_CTPOP",
                    "G_BITREVERSE",
                    "G_FREEZE",
                    "G_BSWAP",
                ]);
                if opcode == "G_BSWAP" && !ty.bits.is_multiple_of(16) {
                    x
                } else {
                    self.define(ty, opcode, &[x])
                }
            }
            1 => {
                let opcode = self.pick(&["G_UMULH", "G_SMULH"]);
                self.define(ty, opcode, &[x, y])
            }
            2 => {
                let opcode = self.pick(&["G_UADDO", "G_USUBO", "G_SADDO", "G_SSUBO", "G_UMULO", "G_SMULO"]);
                let [result, flag] = [ty, ty.with_bits(1)].map(|ty| self.fresh(ty, x.uniform && y.uniform));
                self.line(format!("{result}:_({ty}), {flag}:_({}) = {opcode} {x}, {y}", flag.ty));
                self.scope.push(result);
                flag
            }
            choice => {
                // A positive divisor is never 0 or -1.
                let divisor = if choice == 3 && ty.bits <= 32 {
                    let positive = self.with_constant("G_AND", y, mask(ty.bits - 1));
                    self.with_constant("G_OR", positive, 1)
                } else {
                    let divisor = 1 + self.below(126) as u128;
                    self.constant(ty, divisor)
                };
                let opcode = self.pick(&["G_UDIV", "G_SDIV", "G_UREM", "G_SREM"]);
                self.define(ty, opcode, &[x, divisor])
            }
        }
    }

    fn float_computation(&mut self, ty: Type) -> VirtualRegister {
        let ty = if matches!(ty.bits, 16 | 32 | 64) { ty } else { WORD };
        // Operands are converted by way of one integer, which has at most 128 bits.
        let widest = if ty.elements > 2 { 32 } else { 64 };
        let other = ty.with_bits(self.pick(&[32, 16, widest]));
        let (opcode, arity) = match self.below(12) {
            0 | 1 => (self.pick(&["G_FADD", "G_FSUB", "G_FMUL"]), 2),
            2 => ("G_FMA", 3),
            3 => (
                self.pick(&[
                    "G_FFLOOR",
                    "G_FCEIL",
                    "G_INTRINSIC_TRUNC",
                    "G_FRINT",
                    "G_INTRINSIC_ROUND",
                    "G_FCANONICALIZE",
                ]),
                1,
            ),
            4 => (self.pick(&["G_FMINIMUMNUM", "G_FMAXIMUMNUM", "G_FMINIMUM", "G_FMAXIMUM", "G_FDIV"]), 2),
            5 | 6 => {
                let (opcode, operand) = (self.pick(&["G_FNEG", "G_FABS"]), self.float_operand(ty));
                return VirtualRegister { is_float: operand.is_float, ..self.define(ty, opcode, &[operand]) };
            }
            7 => {
                let (predicate, operands) =
                    (self.pick(&FLOAT_PREDICATES), [self.float_operand(ty), self.float_operand(ty)]);
                return self.define(ty.with_bits(1), &format!("G_FCMP floatpred({predicate}),"), &operands);
            }
            8 => {
                let operands = [self.operand(ty), self.operand(ty)];
                return self.define(ty, "G_FCOPYSIGN", &operands);
            }
            9 if other != ty => {
                let operand = self.float_operand(other);
                let opcode = if other.bits < ty.bits { "G_FPEXT" } else { "G_FPTRUNC" };
                return VirtualRegister { is_float: true, ..self.define(ty, opcode, &[operand]) };
            }
            10 => {
                let (opcode, operand) =
                    (self.pick(&["G_FPTOSI_SAT", "G_FPTOUI_SAT"]), self.float_operand(ty));
                return self.define(ty.with_bits(32), opcode, &[operand]);
            }
            _ => {
                let from = ty.with_bits(self.pick(&[32, widest, 16, 8, 1]));
                let (opcode, operand) = (self.pick(&["G_SITOFP", "G_UITOFP"]), self.operand(from));
                return self.define(ty, opcode, &[operand]);
            }
        };
        let operands: Vec<_> = (0..arity).map(|_| self.float_operand(ty)).collect();
        VirtualRegister { is_float: true, ..self.define(ty, opcode, &operands) }
    }

    fn regrouping(&mut self, ty: Type) -> VirtualRegister {
        let element = Type::scalar(ty.bits);
        if ty.elements == 1 {
            let halves = [self.operand(WORD), self.operand(WORD)];
            let whole = if self.one_in(2) {
                self.define(DOUBLE_WORD, "G_MERGE_VALUES", &halves)
            } else {
                self.operand(DOUBLE_WORD)
            };
            let parts = self.unmerge(whole, if ty.bits.is_power_of_two() && ty.bits > 1 { ty } else { WORD });
            return self.pick(&parts);
        }
        let (vector, any) = (self.operand(ty), self.operand(WORD));
        let index = self.with_constant("G_AND", any, (1 << ty.elements.ilog2()) - 1);
        match self.below(4) {
            0 => self.define(element, "G_EXTRACT_VECTOR_ELT", &[vector, index]),
            1 => {
                let operands = [vector, self.operand(element), index];
                self.define(ty, "G_INSERT_VECTOR_ELT", &operands)
            }
            2 => {
                let (other, picks) = (
                    self.operand(ty),
                    (0..ty.elements).map(|_| self.below(2 * usize::from(ty.elements)).to_string()),
                );
                let (picks, result) =
                    (picks.collect::<Vec<_>>().join(", "), self.fresh(ty, vector.uniform && other.uniform));
                self.line(format!(
                    "{result}:_({ty}) = G_SHUFFLE_VECTOR {vector}, {other}, shufflemask({picks})"
                ));
                result
            }
            _ => {
                let elements: Vec<_> = (0..ty.elements).map(|_| self.operand(element)).collect();
                self.define(ty, "G_BUILD_VECTOR", &elements)
            }
        }
    }

    fn across_lanes(&mut self) -> VirtualRegister {
        let (name, ty, operand) = match self.one_in(2) {
            true => ("ballot", Type::scalar(self.lanes), self.condition(false)),
            false => ("readfirstlane", WORD, self.operand(WORD)),
        };
        let opcode = format!("G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.{name}),");
        VirtualRegister { uniform: true, ..self.define(ty, &opcode, &[operand]) }
    }
}
