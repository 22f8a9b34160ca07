//! Facts are sound: whatever is derived from true facts of the operands is true of the result.

use quickcheck::{Arbitrary, Gen, TestResult};

use super::fold::fold;
use super::*;
use crate::testing::{check_property, tables};

/// A value, and some of what is true of it.
#[derive(Clone, Copy, Debug)]
struct Known {
    value: u128,
    facts: Facts,
}

#[derive(Clone, Debug)]
struct Application {
    node: Node,
    args: Vec<Known>,
}

impl Graph for Application {
    fn nodes(&self, _: ClassId) -> &[Node] {
        &[]
    }

    fn facts(&self, value: ClassId) -> &Facts {
        &self.args[usize::from(value)].facts
    }
}

fn sign_bits(value: u128, width: Width) -> Width {
    let extended = sign_extend(value, width);
    (extended ^ extended >> 127).leading_zeros() as Width - (128 - width)
}

fn is_signalling(value: u128, width: Width) -> bool {
    let Some(infinity) = float_literal(f64::INFINITY, width) else { return false };
    let quiet_bit = (infinity >> 1) & !infinity;
    value & mask(width - 1) > infinity && value & quiet_bit == 0
}

fn holds(facts: &Facts, value: u128) -> bool {
    let signed = sign_extend(value, facts.width);
    value & facts.zeros == 0
        && value & facts.ones == facts.ones
        && (facts.zeros | facts.ones) <= mask(facts.width)
        && (1..=sign_bits(value, facts.width)).contains(&facts.sign_bits)
        && (facts.smin()..=facts.smax()).contains(&signed)
        && !(facts.quiet && is_signalling(value, facts.width))
}

fn known(random: &mut Gen, width: Width) -> Known {
    let mut bits = || u128::arbitrary(random).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
    let [raw, shift, shape, sparse, dense] = [(); 5].map(|()| bits());
    let shift = (shift >> 100) as u32 % u32::from(width);
    let value = [raw, (raw & mask(width)) >> shift, !((raw & mask(width)) >> shift), raw << shift]
        [(shape >> 100) as usize % 4]
        & mask(width);
    let told = [0, !0, sparse, sparse | dense, !mask(shift as Width), mask(shift as Width)]
        [(shape >> 110) as usize % 6]
        & mask(width);
    let sign_bits = if shape >> 120 & 1 == 0 { 1 } else { sign_bits(value, width) };
    Known {
        value,
        facts: Facts { zeros: !value & told, ones: value & told, sign_bits, ..Facts::unknown(width) }
            .completed(),
    }
}

impl Arbitrary for Application {
    fn arbitrary(random: &mut Gen) -> Self {
        let operators = &tables().operators;
        let foldable = operators
            .names()
            .filter_map(|name| operators.named(name))
            .filter(|&op| fold(op, 8, 8, [1, 1, 1]).is_some());
        // An any-extension has no one value to compare with.
        let op = *random.choose(&foldable.filter(|&op| op != Op::ANYEXT).collect::<Vec<_>>()).unwrap();
        let mut letters = [(); 3].map(|()| *random.choose(&[1, 3, 8, 16, 24, 32, 32, 64, 128]).unwrap());
        match op {
            Op::CONCAT => letters[2] = letters[0] + letters[1],
            Op::UMUL_WIDE | Op::SMUL_WIDE => letters[1] = 2 * letters[0],
            _ => {}
        }
        let width_of = |sort: Sort| match sort {
            Sort::Fixed(width) => width,
            Sort::Letter(letter) => letters[usize::from(letter - b'a')],
            Sort::Amount => letters[0].min(MAX_AMOUNT_WIDTH),
        };
        let mut args: Vec<_> =
            operators[op].operands.iter().map(|&sort| known(random, width_of(sort))).collect();
        if matches!(op, Op::EXTRACT | Op::SEXT_INREG) {
            let value = u128::from(u16::arbitrary(random) % letters[0]);
            args[1] = Known { value, facts: Facts::of_constant(32, value) };
        }
        let ids: Vec<_> = (0..args.len()).map(ClassId::from).collect();
        Self { node: Node::new(op, width_of(operators[op].result), &ids), args }
    }
}

#[test]
fn derived_facts_are_true() {
    fn property(application: Application) -> TestResult {
        let (Application { node, args }, operators) = (&application, &tables().operators);
        let values = std::array::from_fn(|index| args.get(index).map_or(0, |arg| arg.value));
        let fits = node.width <= MAX_CONSTANT_WIDTH && node.is_well_typed(&application, operators);
        match fits.then(|| fold(node.op, node.width, args[0].facts.width, values)).flatten() {
            Some(result) => TestResult::from_bool(
                args.iter().all(|arg| holds(&arg.facts, arg.value))
                    && holds(&Facts::of_node(node, &application, operators), result),
            ),
            None => TestResult::discard(),
        }
    }
    check_property(100_000, property as fn(Application) -> TestResult);
}

#[test]
fn an_access_survives_its_encoding() {
    fn property(
        (time, skipped, bits, space, log2_align): (u32, u16, u16, u8, u8),
        flags: (bool, bool, bool, bool, bool),
    ) -> bool {
        let (volatile, atomic, read_only, per_lane, wholly_used) = flags;
        let access = Access {
            time,
            skipped,
            bits,
            space,
            log2_align,
            volatile,
            atomic,
            read_only,
            per_lane,
            wholly_used,
        };
        Access::from_payload(access.node::<ClassId>().payload()) == access
    }
    check_property(200, property as fn(_, _) -> bool);
}
