//! Turns a claim, at given widths, into an obligation.
//!
//! Each side is evaluated to bits in which everything unspecified is a variable. Beside them go a mask
//! of the bits that could be chosen otherwise, and whether the value is defined at all. The right side
//! *refines* the left if it is defined where the left is, and agrees with it outside the left's mask.
//! An equality refines in both directions.

mod guards;
mod lanes;
mod memory;
mod operators;
mod terms;
mod tiles;

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::circuit::{Bits, Circuit, Wire};
use super::claim::Claim;
use super::obligation::{Obligation, Role, Tolerance, Variable};
use super::sizes::Sizes;
use crate::rules::lang::{Bound, Exactness, Rule, Tables};
use crate::rules::term::{MAX_CONSTANT_WIDTH, Width};
use crate::verify::semantics::Semantics;

use terms::Scope;
pub use terms::{fixed_by_guard, is_offset};

/// The widest type in MIR. No term of a claim may be wider.
pub const MAX_WIDTH: Width = 16_384;
const TOO_WIDE: Stop = Stop::Unsupported("it has a term of more than 16,384 bits");

/// Why there is no obligation for these widths and choices.
#[derive(Clone, Copy, Debug)]
pub enum Stop {
    NoMatch,
    /// One lane is not enough to state this claim.
    NeedsLanes,
    /// A term has no value. In a pattern that means no match; in a result it is a fault of the rule.
    Meaningless(&'static str),
    Unsupported(&'static str),
}

type Built<T> = Result<T, Stop>;

/// The choices that one build makes. Building again after each [`Choices::advance`] visits them all.
#[derive(Default)]
pub struct Choices {
    /// For each choice: the option taken, and how many there are.
    made: Vec<(usize, usize)>,
    next: usize,
}

impl Choices {
    fn pick<T: Copy>(&mut self, options: &[T]) -> Built<T> {
        if self.next == self.made.len() {
            self.made.push((0, options.len()));
        }
        self.next += 1;
        options.get(self.made[self.next - 1].0).copied().ok_or(Stop::NoMatch)
    }

    pub fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some((taken, count)) = self.made.pop() {
            if taken + 1 < count {
                self.made.push((taken + 1, count));
                return true;
            }
        }
        false
    }
}

/// A value in one lane.
#[derive(Clone, Copy)]
struct LaneBits<'c> {
    bits: Bits<'c>,
    /// The mask of the unspecified bits.
    loose: Bits<'c>,
    /// False if the value is poison.
    defined: Bits<'c>,
}

#[derive(Clone)]
struct WaveValue<'c> {
    width: Width,
    lanes: Vec<LaneBits<'c>>,
    is_constant: bool,
    access: Option<memory::Part>,
}

impl<'c> LaneBits<'c> {
    fn exact(bits: Bits<'c>) -> Self {
        Self { bits, loose: bits.number(0), defined: bits.circuit.truth(true) }
    }

    fn allows(self, other: Self) -> Bits<'c> {
        (self.defined & other.defined).implies(((self.bits ^ other.bits) & !self.loose).is(0))
    }
}

impl<'c> WaveValue<'c> {
    fn new(width: Width, lanes: Vec<LaneBits<'c>>) -> Self {
        Self { width, lanes, is_constant: false, access: None }
    }
}

struct ProblemBuilder<'c> {
    circuit: &'c Circuit,
    tables: &'c Tables,
    semantics: &'c Semantics<'c>,
    choices: &'c mut Choices,
    obligation: Obligation,
    /// For each lane, whether it is active.
    active: Vec<Bits<'c>>,
    modes_chosen: u32,
    /// The variables for a wire's unspecified bits, so that a term that occurs twice has the same ones.
    attached: FxHashMap<(Wire, Width, &'static str), Bits<'c>>,
    memory: memory::Memory<'c>,
}

pub fn build(
    claim: Claim<'_>,
    sizes: &Sizes,
    lanes: usize,
    choices: &mut Choices,
    tables: &Tables,
    semantics: &Semantics<'_>,
) -> Built<Obligation> {
    if sizes.widths.iter().any(|&width| width > MAX_WIDTH) {
        return Err(TOO_WIDE);
    }
    let circuit = Circuit::default();
    let (obligation, attached, memory) = Default::default();
    let active = vec![circuit.truth(true)];
    let mut builder = ProblemBuilder {
        circuit: &circuit,
        tables,
        semantics,
        choices,
        obligation,
        active,
        modes_chosen: 0,
        attached,
        memory,
    };
    if lanes > 1 {
        builder.start_wave();
    }
    let scope = builder.matched(claim, sizes)?;
    builder.memory.start_right_side();
    let compared = match claim {
        Claim::Rule(rule) => builder.compare_rule(rule, &scope),
        Claim::Tile(tile) => builder.compare_tile(tile, &scope),
    };
    match compared {
        Ok(()) => builder.compare_accesses(),
        Err(Stop::Meaningless(fault)) => builder.obligation.goals = vec![(circuit.truth(false).wire, fault)],
        Err(stop) => return Err(stop),
    }
    Ok(builder.obligation.with_gates(&circuit))
}

impl<'c> ProblemBuilder<'c> {
    fn compare_rule(&mut self, rule: &Rule, scope: &Scope<'c>) -> Built<()> {
        let (left, right) = (&scope.terms[0], self.template(&rule.template, scope)?);
        if right.width != left.width {
            return Err(Stop::Meaningless(operators::ILL_TYPED));
        }
        if rule.exactness == Exactness::Inexact {
            let bound =
                rule.bound.as_ref().ok_or(Stop::Unsupported("it states no bound, as `(inexact 2)` does"))?;
            return self.compare_within(bound, scope, &right);
        }
        self.require_refinement(left, &right);
        if rule.exactness == Exactness::Exact {
            let fault = "the result settles poison or unspecified bits, so the rule only `refines`";
            let lanes = left.lanes.iter().zip(&right.lanes);
            let converse =
                lanes.map(|(&left, &right)| right.defined.implies(left.defined) & right.allows(left));
            self.require(converse.collect(), fault);
        }
        Ok(())
    }

    fn require_refinement(&mut self, left: &WaveValue<'c>, right: &WaveValue<'c>) {
        let lanes = || left.lanes.iter().zip(&right.lanes);
        self.require(
            lanes().map(|(left, right)| left.defined.implies(right.defined)).collect(),
            "the result is poison",
        );
        let agree: Vec<_> = lanes().map(|(&left, &right)| left.allows(right)).collect();
        self.require(agree, "the two sides differ");
        self.show("pattern", left);
        self.show("result", right);
    }

    fn compare_within(&mut self, bound: &Bound, scope: &Scope<'c>, right: &WaveValue<'c>) -> Built<()> {
        let left = &scope.terms[0];
        if left.lanes.len() > 1 || self.format(left.width).is_err() {
            return Err(Stop::Unsupported("only a float that one lane computes can be inexact"));
        }
        if let Some(domain) = &bound.domain {
            let domain = self.template(domain, scope)?;
            self.assume(vec![domain.lanes[0].bits])?;
        }
        let scale = bound.scale.as_ref().map_or(Ok(left.clone()), |scale| self.template(scale, scope))?;
        self.assume(vec![left.lanes[0].defined])?;
        self.require(vec![right.lanes[0].defined], "the result is poison");
        self.show("pattern", left);
        self.show("result", right);
        let [left, right, scale] = [left, right, &scale].map(|value| value.lanes[0].bits.wire);
        self.obligation.tolerance = Some(Tolerance { ulps: bound.ulps, left, right, scale });
        Ok(())
    }

    /// Whether the condition of every active lane holds.
    fn in_active_lanes(&self, conditions: Vec<Bits<'c>>) -> Bits<'c> {
        match conditions.iter().all(|condition| condition.wire == conditions[0].wire) {
            true => conditions[0],
            false => self
                .circuit
                .all(self.active.iter().zip(conditions).map(|(active, holds)| active.implies(holds))),
        }
    }

    fn assume(&mut self, conditions: Vec<Bits<'c>>) -> Built<()> {
        let all = self.in_active_lanes(conditions);
        self.obligation.assumptions.push(all.wire);
        if all.value() == Some(0) { Err(Stop::NoMatch) } else { Ok(()) }
    }

    fn require(&mut self, conditions: Vec<Bits<'c>>, fault: &'static str) {
        self.obligation.goals.push((self.in_active_lanes(conditions).wire, fault));
    }

    /// A boolean is shown as a mask of all lanes, and another value as it is in the first active one.
    fn show(&mut self, name: &str, value: &WaveValue<'c>) {
        let lanes: Vec<_> = value.lanes.iter().map(|lane| lane.bits).collect();
        let bits = if value.width == 1 { Circuit::join(&lanes) } else { self.first_active(&lanes) };
        self.obligation.shown.push((bits.wire, name.to_owned()));
    }

    fn variable(&mut self, width: Width, role: Role) -> Bits<'c> {
        let own = width.min(MAX_CONSTANT_WIDTH);
        self.obligation.variables.push(Variable { width: own, role });
        let low = self.circuit.variable(own, self.obligation.variables.len() - 1);
        if own == width { low } else { low.concat(self.variable(width - own, role)) }
    }

    fn attached(&mut self, to: Bits<'c>, purpose: &'static str, width: Width, role: Role) -> Bits<'c> {
        let key = (to.wire, width, purpose);
        self.attached.get(&key).copied().unwrap_or_else(|| {
            let variable = self.variable(width, role);
            *self.attached.entry(key).or_insert(variable)
        })
    }

    fn in_every_lane(&self, bits: Bits<'c>) -> WaveValue<'c> {
        WaveValue::new(bits.width, vec![LaneBits::exact(bits); self.active.len()])
    }

    fn mode(&mut self, index: u8) -> Built<bool> {
        if self.modes_chosen >> index & 1 == 0 {
            let is_on = self.choices.pick(&[true, false])?;
            self.modes_chosen |= 1 << index;
            self.obligation.modes_off |= u32::from(!is_on) << index;
            let name = &self.tables.modes[usize::from(index)];
            _ = write!(self.obligation.setting, ", {name} {}", if is_on { "on" } else { "off" });
        }
        Ok(self.obligation.modes_off >> index & 1 == 0)
    }
}
