//! The transfer functions: the facts of a node, from the facts of its operands.

use super::facts::{bit_length, magnitude_bits};
use super::fold::{fold, shift_amount};
use super::{
    Access, Facts, Graph, GraphId, MAX_CONSTANT_WIDTH, Node, Op, Operators, Traits, Width, mask, sign_extend,
};

/// Stands in for the operands that a node does not have.
static NOTHING: Facts =
    Facts { zeros: 0, ones: 0, ops: 0, ready: 0, width: 1, sign_bits: 1, uniform: true, quiet: false };

impl Facts {
    pub fn of_node<I: GraphId>(node: &Node<I>, graph: &impl Graph<I>, operators: &Operators) -> Self {
        let traits = operators[node.op].traits;
        if node.args().is_empty() {
            return Self { ops: node.op.bit(), ..of_leaf(node) };
        }
        let mut args = [&NOTHING; super::MAX_ARITY];
        for (facts, &arg) in args.iter_mut().zip(node.args()) {
            *facts = graph.facts(arg);
        }
        let mut facts = of_bits(node, [args[0], args[1], args[2]]);
        facts.uniform |= operators.is_uniform(node.op, args.iter().all(|arg| arg.uniform));
        facts.quiet |= traits.has(Traits::QUIET);
        facts.ready = args.iter().map(|arg| arg.ready).max().unwrap_or(0);
        facts.ops = node.op.bit();
        facts
    }
}

impl Operators {
    /// Whether all lanes get one result from `op`.
    pub fn is_uniform(&self, op: Op, operands_are_uniform: bool) -> bool {
        self.has(op, Traits::UNIFORM) || operands_are_uniform && !self.has(op, Traits::DIVERGENT)
    }
}

fn of_leaf<I: GraphId>(node: &Node<I>) -> Facts {
    let unknown = Facts::unknown(node.width);
    match node.op {
        Op::CONST => Facts::of_constant(node.width, node.payload()),
        Op::ACCESS => {
            let access = Access::from_payload(node.payload());
            Facts { ones: node.payload(), ready: access.time, uniform: !access.per_lane, ..unknown }
        }
        Op::SYMBOL | Op::UNDEF => Facts { uniform: true, ..unknown },
        // The payload of an input is its value's number, and above that the time when it is defined.
        _ => Facts { ready: (node.payload() >> 32) as u32, ..unknown },
    }
}

/// Returns the known bits and sign bits of `node`, given the facts of its operands.
fn of_bits<I: GraphId>(node: &Node<I>, args: [&Facts; 3]) -> Facts {
    let (op, width) = (node.op, node.width);
    let [a, b, c] = args;
    let unknown = Facts::unknown(width);
    if width == 0 || width > MAX_CONSTANT_WIDTH || a.width > MAX_CONSTANT_WIDTH {
        return unknown;
    }
    if args[..node.args().len().min(3)].iter().all(|arg| arg.constant().is_some())
        && let Some(value) = fold(op, width, a.width, args.map(|arg| arg.ones))
    {
        return Facts::of_constant(width, value);
    }
    let all = mask(width);
    let bits = |zeros: u128, ones: u128, sign_bits: Width| Facts {
        zeros: zeros & all,
        ones: ones & all,
        sign_bits: sign_bits.clamp(1, width),
        ..unknown
    };
    let both_signs = a.sign_bits.min(b.sign_bits);
    let verdict = |always: bool, never: bool| bits(never.into(), always.into(), 1);
    let differ = a.ones & b.zeros != 0 || a.zeros & b.ones != 0;
    let facts = match op {
        Op::AND => bits(a.zeros | b.zeros, a.ones & b.ones, both_signs),
        Op::OR => bits(a.zeros & b.zeros, a.ones | b.ones, both_signs),
        Op::XOR => bits(a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros, both_signs),
        Op::ADD => sum(a, b, 0, 0),
        Op::ADDC => sum(a, b, c.umin(), c.umax()),
        Op::SUB => sum(a, &inverted(b), 1, 1),
        Op::SUBB => sum(a, &inverted(b), 1 - c.umax(), 1 - c.umin()),
        Op::MUL => product(a, b, width),
        Op::UMUL_WIDE => product(&extended(a, width, false), &extended(b, width, false), width),
        Op::SMUL_WIDE => product(&extended(a, width, true), &extended(b, width, true), width),
        Op::UMULH if width <= 64 => Facts::at_most(width, (a.umax() * b.umax()) >> width),
        Op::SHL | Op::LSHR | Op::ASHR => shifted(op, a, b),
        Op::UMIN => bounded(a.either(b), a.umax().min(b.umax())),
        Op::UMAX => a.either(b),
        Op::SMIN => within(a.either(b), a.smin().min(b.smin()), a.smax().min(b.smax())),
        Op::SMAX => within(a.either(b), a.smin().max(b.smin()), a.smax().max(b.smax())),
        Op::ABS => Facts::at_most(width, a.smin().unsigned_abs().max(a.smax().unsigned_abs())),
        Op::USUBSAT => Facts::at_most(width, a.umax()),
        Op::CTLZ | Op::CTTZ | Op::CTPOP => Facts::at_most(width, width.into()),
        Op::CARRY => verdict(false, b.umax() <= mask(a.width) - a.umax()),
        Op::EQ => verdict(false, differ),
        Op::NE => verdict(differ, false),
        Op::ULT => verdict(a.umax() < b.umin(), a.umin() >= b.umax()),
        Op::ULE => verdict(a.umax() <= b.umin(), a.umin() > b.umax()),
        Op::SLT => verdict(a.smax() < b.smin(), a.smin() >= b.smax()),
        Op::SLE => verdict(a.smax() <= b.smin(), a.smin() > b.smax()),
        Op::SELECT => b.either(c),
        Op::ZEXT => extended(a, width, false),
        Op::SEXT => extended(a, width, true),
        Op::ANYEXT => bits(a.zeros, a.ones, 1),
        Op::SEXT_INREG => {
            let mut facts = extended(&slice(a, 0, b.ones as Width), width, true);
            facts.sign_bits = facts.sign_bits.max(a.sign_bits);
            facts
        }
        Op::EXTRACT => slice(a, b.ones as Width, width),
        Op::CONCAT => bits(a.zeros | b.zeros << a.width, a.ones | b.ones << a.width, b.sign_bits),
        Op::FNEG => {
            let (sign, swapped) = (a.sign_bit(), (a.zeros | a.ones) & a.sign_bit());
            Facts { quiet: a.quiet, ..bits(a.zeros ^ swapped & sign, a.ones ^ swapped & sign, 1) }
        }
        Op::FABS => Facts { quiet: a.quiet, ..bits(a.zeros | a.sign_bit(), a.ones & !a.sign_bit(), 1) },
        Op::UITOFP => bits(unknown.sign_bit(), 0, 1),
        // Even a denormal double has an exponent of 12 bits.
        Op::FREXP_EXP => bits(0, 0, width.saturating_sub(if a.width > 32 { 11 } else { 8 })),
        Op::LOAD => b.access().map_or(unknown, |access| bits(!mask(access.bits), 0, 1)),
        Op::SLOAD => b.access().map_or(unknown, |access| bits(0, 0, width.saturating_sub(access.bits) + 1)),
        _ => unknown,
    };
    facts.completed()
}

fn inverted(facts: &Facts) -> Facts {
    Facts { zeros: facts.ones, ones: facts.zeros, ..*facts }
}

/// Adds the knowledge that the unsigned value is at most `most`.
fn bounded(facts: Facts, most: u128) -> Facts {
    let zeros = facts.zeros | mask(facts.width) & !mask(bit_length(most));
    Facts { zeros, ones: facts.ones & !zeros, ..facts }
}

/// Adds the knowledge that the signed value is in `least..=most`.
fn within(facts: Facts, least: i128, most: i128) -> Facts {
    let sign_bits = facts.sign_bits.max(facts.width.saturating_sub(magnitude_bits(least, most)));
    let facts = Facts { sign_bits, ..facts };
    if least >= 0 { bounded(facts, most as u128) } else { facts }
}

/// Returns the facts of `a + b + carry`. A bit is known where both operands' bits are, and the least and the
/// greatest possible sum have the same carry into it.
fn sum(a: &Facts, b: &Facts, least_carry: u128, most_carry: u128) -> Facts {
    let least = a.umin().wrapping_add(b.umin()).wrapping_add(least_carry);
    let most = a.umax().wrapping_add(b.umax()).wrapping_add(most_carry);
    let carries_differ = (least ^ a.umin() ^ b.umin()) ^ (most ^ a.umax() ^ b.umax());
    let known = (a.zeros | a.ones) & (b.zeros | b.ones) & !carries_differ;
    let sign_bits = (a.sign_bits.min(b.sign_bits) - 1).max(1);
    Facts { zeros: !least & known, ones: least & known, sign_bits, ..Facts::unknown(a.width) }
}

fn product(a: &Facts, b: &Facts, width: Width) -> Facts {
    let low_zeros = (a.zeros.trailing_ones() + b.zeros.trailing_ones()).min(width.into()) as Width;
    let significant_bits = (width - a.sign_bits + 1) + (width - b.sign_bits + 1);
    let sign_bits = (width + 1).saturating_sub(significant_bits).max(1);
    let facts = Facts { zeros: mask(low_zeros), sign_bits, ..Facts::unknown(width) };
    bounded(facts, a.umax().saturating_mul(b.umax()))
}

fn extended(facts: &Facts, width: Width, signed: bool) -> Facts {
    if !signed {
        let zeros = facts.zeros | mask(width) & !mask(facts.width);
        return Facts { zeros, ones: facts.ones, ..Facts::unknown(width) }.completed();
    }
    let widen = |bits: u128| sign_extend(bits, facts.width) as u128 & mask(width);
    let sign_bits = facts.sign_bits + (width - facts.width);
    Facts { zeros: widen(facts.zeros), ones: widen(facts.ones), sign_bits, ..Facts::unknown(width) }
}

fn slice(facts: &Facts, offset: Width, width: Width) -> Facts {
    let sign_bits = facts.sign_bits.saturating_sub(facts.width - offset - width).clamp(1, width);
    let cut = |bits: u128| bits >> offset & mask(width);
    Facts { zeros: cut(facts.zeros), ones: cut(facts.ones), sign_bits, ..Facts::unknown(width) }
}

fn shifted(op: Op, value: &Facts, amount: &Facts) -> Facts {
    let (width, all) = (value.width, mask(value.width));
    let by = |amount: u32| {
        let arithmetic = |bits: u128| (sign_extend(bits, width) >> amount) as u128;
        let (zeros, ones, sign_bits) = match op {
            Op::SHL => (
                !(value.umax() << amount),
                value.ones << amount,
                value.sign_bits.saturating_sub(amount as Width),
            ),
            Op::LSHR => (!(value.umax() >> amount), value.ones >> amount, 1),
            _ => (arithmetic(value.zeros), arithmetic(value.ones), value.sign_bits + amount as Width),
        };
        Facts {
            zeros: zeros & all,
            ones: ones & all,
            sign_bits: sign_bits.clamp(1, width),
            ..Facts::unknown(width)
        }
    };
    let (least, most) = (shift_amount(amount.umin(), width), shift_amount(amount.umax(), width));
    if least == most {
        return by(least);
    }
    // Only the runs of known bits at the two ends survive a shift by an unknown amount.
    let (near, far) = (by(least), by(most));
    let low_zeros = near.zeros.trailing_ones().min(far.zeros.trailing_ones()) as Width;
    let keeps_low_zeros = op == Op::SHL || value.zeros.trailing_ones() >= most;
    let keeps_high_zeros = op != Op::SHL || u32::from(bit_length(value.umax())) + most <= width.into();
    let zeros = if keeps_low_zeros { mask(low_zeros) } else { 0 };
    let facts = Facts { zeros, sign_bits: near.sign_bits.min(far.sign_bits), ..Facts::unknown(width) };
    if keeps_high_zeros { bounded(facts, near.umax().max(far.umax())) } else { facts }
}
