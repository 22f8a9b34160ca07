//! Memory, and the other operators whose result the operands do not determine.
//!
//! A load reads bytes that are any function of their address. The value of an effect is what it writes at
//! one address, which may be any. An atomic is opaque: both sides must do the same ones.

use std::fmt::Write;

use super::operators::ILL_TYPED;
use super::{Bits, Built, Circuit, LaneBits, ProblemBuilder, Stop, WaveValue};
use crate::rules::lang::Fact;
use crate::rules::term::{Access, Op, Traits, Width};
use crate::verify::prove::obligation::Role;

/// The addresses of loaded bytes are compared in pairs, so the work is quadratic in this.
const MAX_ACCESS_BITS: Width = 2048;
/// The value of an effect: a byte, and above it a bit that says whether it was written.
const EFFECT_BITS: Width = 9;

/// Some bytes of the access that a pattern matched.
#[derive(Clone, Copy)]
pub struct Part {
    skipped: Width,
    bits: Width,
    whole_bits: Width,
}

#[derive(Default)]
pub struct Memory<'c> {
    /// Each opaque function's operands and result.
    calls: Vec<(Op, Vec<Bits<'c>>, Bits<'c>)>,
    uses: Vec<AccessUse<'c>>,
    /// How many of `uses` belong to the left side, once that has been built.
    left_uses: Option<usize>,
}

#[derive(Clone, Copy)]
struct AccessUse<'c> {
    access: Bits<'c>,
    address: Bits<'c>,
    part: Part,
    /// The old value, for an atomic.
    exchanged: Option<Bits<'c>>,
}

impl Memory<'_> {
    pub fn start_right_side(&mut self) {
        self.left_uses = Some(self.uses.len());
    }
}

impl<'c> ProblemBuilder<'c> {
    pub(super) fn any_access(&mut self, bits: Width) -> Built<WaveValue<'c>> {
        if bits > MAX_ACCESS_BITS {
            return Err(Stop::Unsupported("it has an access of more than 2,048 bits"));
        }
        let identity = self.variable(Access::WIDTH, Role::Garbage);
        _ = write!(self.obligation.setting, ", an access of {bits} bits");
        Ok(WaveValue {
            access: Some(Part { skipped: 0, bits, whole_bits: bits }),
            ..self.in_every_lane(identity)
        })
    }

    pub(super) fn part_of_access(
        &mut self,
        whole: &WaveValue<'c>,
        bytes: Width,
        bits: Width,
    ) -> Built<WaveValue<'c>> {
        let part = whole
            .access
            .filter(|_| bits > 0 && bits.is_multiple_of(8))
            .ok_or(Stop::Meaningless(ILL_TYPED))?;
        Ok(WaveValue { access: Some(Part { skipped: part.skipped + bytes, bits, ..part }), ..whole.clone() })
    }

    pub(super) fn access_fact(&mut self, fact: Fact, value: &WaveValue<'c>) -> Option<Bits<'c>> {
        match fact {
            Fact::Size => Some(self.circuit.constant(16, value.access?.bits.into())),
            _ => value.access.and_then(|_| self.property(fact, value.lanes[0].bits)),
        }
    }

    fn property(&mut self, fact: Fact, access: Bits<'c>) -> Option<Bits<'c>> {
        let one = self.circuit.constant(64, 1);
        let mut any = |name, width| self.attached(access, name, width, Role::Input);
        Some(match fact {
            Fact::Space => any("space", 8),
            Fact::Align => one.shift(Op::SHL, any("align", 6)),
            Fact::Atomic => any("atomic", 1),
            Fact::Plain => !any("atomic", 1) & !any("volatile", 1),
            Fact::ReadOnly => any("read-only", 1),
            Fact::WhollyUsed => any("wholly-used", 1),
            _ => return None,
        })
    }

    /// An uninterpreted function: equal operands give equal results, and no more is known.
    fn opaque(&mut self, op: Op, width: Width, args: Vec<Bits<'c>>) -> Bits<'c> {
        let mut result = self.variable(width, Role::Garbage);
        for (_, earlier, known) in
            self.memory.calls.iter().filter(|call| call.0 == op && call.2.width == width)
        {
            if earlier.iter().zip(&args).all(|(a, b)| a.width == b.width) {
                result = self
                    .circuit
                    .all(earlier.iter().zip(&args).map(|(a, b)| a.equals(*b)))
                    .select(*known, result);
            }
        }
        self.memory.calls.push((op, args, result));
        result
    }

    /// `None` if `op` is a function of its operands.
    pub(super) fn with_memory(
        &mut self,
        op: Op,
        width: Width,
        operands: &[WaveValue<'c>],
        args: &[LaneBits<'c>],
    ) -> Built<Option<LaneBits<'c>>> {
        let bits: Vec<_> = args.iter().map(|arg| arg.bits).collect();
        let nothing = self.circuit.constant(EFFECT_BITS, 0);
        let result = match (op, operands[operands.len() - 1].access, &bits[..]) {
            (Op::KEEP | Op::DISCARD, ..) => nothing,
            (Op::SEQ, _, &[first, second]) => {
                second.sign().select(second.resize(EFFECT_BITS), first.resize(EFFECT_BITS))
            }
            (_, Some(part), &[.., address, access]) => {
                let (held, moves) = (
                    width.max(operands[0].width * u16::from(op == Op::STORE)),
                    matches!(op, Op::LOAD | Op::SLOAD | Op::STORE),
                );
                if part.bits > held || !moves && part.bits != held {
                    return Err(Stop::Meaningless("an access is wider than its register"));
                }
                if self.memory.left_uses.is_none() {
                    let space = self.attached(access, "space", 8, Role::Input);
                    let spaces = self
                        .tables
                        .layout
                        .address_spaces
                        .iter()
                        .filter(|it| it.pointer_bits == address.width);
                    let is_none = self.circuit.all(spaces.map(|it| !space.is(it.number.into())));
                    self.assume(vec![!is_none])?;
                }
                let at = |byte: Width| address + address.number(byte.into());
                let result = if op == Op::STORE {
                    let probe = self.attached(nothing, "probe", address.width, Role::Input);
                    // Observe relative to the first access, so that small test values hit the written bytes.
                    let origin =
                        self.memory.uses.iter().map(|it| it.address).find(|it| it.width == address.width);
                    let probe = probe + origin.unwrap_or(address);
                    let written = |byte: Width| bits[0].extract(8 * byte, 8).concat(self.circuit.truth(true));
                    (0..part.bits / 8)
                        .fold(nothing, |other, byte| probe.equals(at(byte)).select(written(byte), other))
                } else if moves {
                    let bytes: Vec<_> = (0..part.bits / 8)
                        .map(|byte| self.opaque(Op::LOAD, 8, vec![access, at(byte)]))
                        .collect();
                    if op == Op::SLOAD {
                        Circuit::join(&bytes).sext(width)
                    } else {
                        Circuit::join(&bytes).resize(width)
                    }
                } else {
                    self.opaque(op, width, bits.clone())
                };
                self.memory.uses.push(AccessUse {
                    access,
                    address,
                    part,
                    exchanged: (!moves).then_some(result),
                });
                result
            }
            (Op::BRANCH, ..) => self.opaque(op, EFFECT_BITS, bits),
            (Op::ADDRESS | Op::FRAME, ..) => self.opaque(op, width, bits),
            _ if op != Op::FREEZE && self.tables.operators.has(op, Traits::ANCHORED) => {
                return Err(Stop::Unsupported(
                    "it uses an operator that reads memory or other lanes in an unknown way",
                ));
            }
            _ => return Ok(None),
        };
        Ok(Some(LaneBits::exact(result)))
    }

    /// The result may touch only bytes that are safe, and must keep a volatile or atomic access as it is.
    pub(super) fn compare_accesses(&mut self) {
        let uses = std::mem::take(&mut self.memory.uses);
        let (left, right) = uses.split_at(self.memory.left_uses.unwrap_or(0));
        let circuit = self.circuit;
        for whole in left.iter().filter(|_| self.active.len() == 1).collect::<Vec<_>>() {
            let facts =
                [Fact::Plain, Fact::Atomic, Fact::Align].map(|fact| self.property(fact, whole.access));
            let [Some(plain), Some(atomic), Some(align)] = facts else { continue };
            let parts: Vec<_> = right.iter().filter(|part| part.access.wire == whole.access.wire).collect();
            for &&AccessUse { address, part, exchanged, .. } in &parts {
                let end = part.skipped + part.bits / 8;
                let is_placed = match address.width == whole.address.width {
                    true => address.equals(whole.address + address.number(part.skipped.into())),
                    false => circuit.truth(false),
                };
                let is_safe = circuit.truth(end * 8 <= part.whole_bits)
                    | plain & !align.below(align.number(end.into()));
                self.require(vec![is_placed], "an access has the wrong address");
                self.require(vec![is_safe], "an access reaches bytes that may not be there");
                self.require(
                    vec![atomic.implies(circuit.truth(part.bits == part.whole_bits))],
                    "an atomic access is cut",
                );
                let same = match (whole.exchanged, exchanged) {
                    (Some(old), Some(new)) if old.width == new.width => old.equals(new),
                    (old, new) => circuit.truth(old.is_none() && new.is_none()),
                };
                self.require(vec![same], "the two sides do different atomic operations");
            }
            let moved: u32 = parts.iter().map(|it| u32::from(it.part.bits)).sum();
            let is_kept = circuit.truth(parts.is_empty() || moved == u32::from(whole.part.bits));
            self.require(vec![plain | is_kept], "a volatile access changes its size");
        }
    }
}
