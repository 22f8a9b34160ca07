//! Replaces the test that ends a counted loop by `counter > 1`, where the counter starts at the number of times that
//! the test runs. That is just what a hardware loop does. The number must be below 2^32, since 0 would run it once.

use super::Function;
use super::edits::{Edits, Position, WORD, end_of};
use super::evolution::{Evolution, Induction, Loop};
use super::polynomial::Polynomial;
use crate::arch::hlx::convention::is_call;
use crate::machine::{Instr, Operand, OperandKind, Type};
use crate::rules::term::Flags;
use crate::select::ssa::BlockId;

/// The hardware has two loop counters.
const MAX_HEIGHT: usize = 1;
/// How many dominating branches are searched for the one that guards a loop.
const MAX_GUARDS: usize = 16;

/// What a loop holds, its inner loops included.
#[derive(Clone, Default)]
pub struct LoopShape {
    /// The levels of loops inside it.
    height: usize,
    exits: usize,
    has_call: bool,
}

/// Each predicate, its negation, and the one for the operands in the other order.
const PREDICATES: [[&str; 3]; 10] = [
    ["eq", "ne", "eq"],
    ["ne", "eq", "ne"],
    ["slt", "sge", "sgt"],
    ["sge", "slt", "sle"],
    ["sgt", "sle", "slt"],
    ["sle", "sgt", "sge"],
    ["ult", "uge", "ugt"],
    ["uge", "ult", "ule"],
    ["ugt", "ule", "ult"],
    ["ule", "ugt", "uge"],
];

/// The loop goes on while `tested predicate bound`.
struct Test<'t> {
    predicate: &'static str,
    /// The value that is tested first, and what it grows by.
    first: Polynomial,
    step: i32,
    bound: Polynomial,
    /// The phi that is tested, if it is one or its next value, and whether it is the next value.
    induction: Option<(&'t Induction, bool)>,
}

/// By header.
pub fn loop_shapes(function: &Function<'_, '_>) -> Vec<LoopShape> {
    let (cfg, mut shapes) = (&function.cfg, vec![LoopShape::default(); function.body.blocks.len()]);
    for &block in &cfg.order {
        let has_call = function.body.blocks[block].instrs.iter().any(is_call);
        for (height, header) in cfg.loops_around(block).enumerate() {
            shapes[header].height = shapes[header].height.max(height);
            shapes[header].has_call |= has_call;
        }
        let left = cfg.successors[block].iter().flat_map(|&to| cfg.loops_left(block, to));
        left.for_each(|header| shapes[header].exits += 1);
    }
    shapes
}

/// The condition of the two-way branch that ends `block`, and whether it holds on the way to `to`.
fn condition<'f, 'a>(
    function: &Function<'f, 'a>,
    block: BlockId,
    to: BlockId,
) -> Option<(&'f Operand<'a>, bool)> {
    let [.., conditional, jump] = &function.body.blocks[block].instrs[..] else { return None };
    let ([condition, taken], [other], "G_BRCOND") = (conditional.uses(), jump.uses(), conditional.opcode)
    else {
        return None;
    };
    (taken != other).then(|| (condition, taken.block() == Some(function.body.blocks[to].number())))
}

/// The comparison that holds if `condition` is `outcome`: its row of [`PREDICATES`], and its operands.
fn comparison<'f, 'a>(
    function: &Function<'f, 'a>,
    condition: &Operand<'_>,
    outcome: bool,
) -> Option<([&'static str; 3], [&'f Operand<'a>; 2])> {
    let [predicate, left, right] = function.definition(condition)?.uses() else { return None };
    let written = predicate.argument_of("intpred")?;
    Some((PREDICATES.into_iter().find(|row| row[usize::from(!outcome)] == written)?, [left, right]))
}

pub fn count_down<'a>(own: &Loop<'_, 'a>, shape: &LoopShape, edits: &mut Edits<'a>) -> Option<()> {
    let Function { body, cfg, dominators, .. } = own.function;
    let before = Some(end_of(body, own.entry)).filter(|_| !shape.has_call && shape.height <= MAX_HEIGHT)?;
    let (block, [inside, outside], count) = own.blocks.iter().rev().find_map(|&block| {
        let &[first, second] = &cfg.successors[block][..] else { return None };
        let sides @ [inside, outside] =
            if cfg.loop_holds(own.header, first) { [first, second] } else { [second, first] };
        (!cfg.loop_holds(own.header, outside) && dominators.dominates(block, own.latch)).then_some(())?;
        let test = Test::new(own, block, inside)?;
        let count = match test.predicate {
            "ne" => test.count_to_equality(own, shape, before, edits),
            _ => test.count_to_bound(before, edits),
        };
        Some((block, sides, count?))
    })?;
    let (less, at) = (edits.constant(before, -1), end_of(body, block));
    let (counter, one) = (edits.induction(own, WORD, count, less), edits.constant(at, 1));
    let predicate = OperandKind::Literal("intpred(ugt)").into();
    let goes_on = edits.compute(at, Type::BOOLEAN, "G_ICMP", &[predicate, counter, one]);
    let label = |to: BlockId| OperandKind::Block(body.blocks[to].number()).into();
    let branches =
        [Instr::of("G_BRCOND", [], [goes_on, label(inside)]), Instr::of("G_BR", [], [label(outside)])];
    for (position, branch) in (at.1..).zip(branches) {
        edits.replace((block, position), branch.in_place_of(&body.blocks[block].instrs[position]));
    }
    Some(())
}

/// Whether a branch on the way into the loop has shown that `difference` is not 0.
fn is_guarded(own: &Loop<'_, '_>, difference: &Polynomial) -> bool {
    let Function { cfg, dominators, .. } = own.function;
    let above =
        std::iter::successors(Some(own.entry), |&block| Some(dominators.parent(block))).take(MAX_GUARDS);
    let edges = above.filter(|&to| to != BlockId(0) && cfg.predecessors[to].len() == 1);
    let edges = edges.map(|to| (cfg.predecessors[to][0], to)).chain([(own.entry, own.header)]);
    edges.filter_map(|(from, to)| condition(own.function, from, to)).any(|(condition, outcome)| {
        // Both operands of an `and` that holds do too.
        let both = own
            .function
            .definition(condition)
            .filter(|it| it.opcode == if outcome { "G_AND" } else { "G_OR" });
        both.into_iter().flat_map(Instr::uses).chain([condition]).any(|condition| {
            let Some((["ne" | "slt" | "sgt" | "ult" | "ugt", ..], [left, right])) =
                comparison(own.function, condition, outcome)
            else {
                return false;
            };
            own.value(left).zip(own.value(right)).is_some_and(|(left, right)| {
                left.clone().minus(&right) == *difference || right.minus(&left) == *difference
            })
        })
    })
}

impl<'t> Test<'t> {
    fn new(own: &'t Loop<'_, '_>, block: BlockId, inside: BlockId) -> Option<Self> {
        let (condition, outcome) = condition(own.function, block, inside)?;
        let ([straight, _, swapped], [left, right]) = comparison(own.function, condition, outcome)?;
        [(straight, left, right), (swapped, right, left)].into_iter().find_map(
            |(predicate, tested, bound)| {
                let (value, bound) = (own.value(tested)?, own.evolution(&own.value(bound)?)?);
                let Evolution { start: first, step } =
                    own.evolution(&value).filter(|_| bound.step.as_constant() == Some(0))?;
                let induction = own.inductions.iter().find_map(|(&phi, induction)| {
                    let is_next = own.function.definition(tested)?.defs().first()?.register()
                        == Some(induction.next)
                        && induction.flags != Flags::NONE;
                    (is_next || value == Polynomial::register(phi)).then_some((induction, is_next))
                });
                let step = step.as_constant().filter(|&step| step != 0 && step != i32::MIN)?;
                Some(Self { predicate, first, step, bound: bound.start, induction })
            },
        )
    }

    /// Whether the value would be poison before it wrapped, in the way that `flag` rules out.
    fn never_wraps(&self, flag: Flags) -> bool {
        self.induction.is_some_and(|(induction, _)| induction.flags.contains(flag))
    }

    fn tests_next(&self) -> bool {
        self.induction.is_some_and(|(_, is_next)| is_next)
    }

    fn count_to_equality<'a>(
        &self,
        own: &Loop<'_, 'a>,
        shape: &LoopShape,
        at: Position,
        edits: &mut Edits<'a>,
    ) -> Option<Operand<'a>> {
        let distance = self.bound.clone().minus(&self.first).times(&Polynomial::constant(self.step.signum()));
        // With no other way out, a loop that would pass the bound, or go all the way round, is undefined.
        let must_arrive = shape.exits == 1
            && shape.height == 0
            && (self.never_wraps(Flags::NSW) || self.never_wraps(Flags::NUW));
        let size = self.step.abs();
        if size == 1 {
            let count = distance.plus(&Polynomial::constant(1));
            let is_positive = match count.as_constant() {
                Some(count) => count != 0,
                None => must_arrive && self.tests_next() || is_guarded(own, &count),
            };
            return is_positive.then(|| edits.word(at, &count));
        }
        let is_multiple =
            distance.as_constant().is_some_and(|distance| (distance as u32).is_multiple_of(size as u32));
        (must_arrive || is_multiple).then(|| {
            let [distance, size, one] =
                [edits.word(at, &distance), edits.constant(at, size), edits.constant(at, 1)];
            let steps = edits.compute(at, WORD, "G_UDIV", &[distance, size]);
            edits.compute(at, WORD, "G_ADD", &[steps, one])
        })
    }

    fn count_to_bound<'a>(&self, at: Position, edits: &mut Edits<'a>) -> Option<Operand<'a>> {
        let (limit, flag, [least, most]) = match (self.predicate, self.step > 0) {
            ("slt", true) => ("G_SMAX", Flags::NSW, [i32::MIN, i32::MAX]),
            ("ult", true) => ("G_UMAX", Flags::NUW, [0, -1]),
            ("sgt", false) => ("G_SMIN", Flags::NSW, [i32::MAX, i32::MIN]),
            ("ugt", false) => ("G_UMIN", Flags::NUW, [-1, 0]),
            _ => return None,
        };
        let (size, differs) =
            (self.step.abs(), |value: &Polynomial, end: i32| value.as_constant().is_some_and(|it| it != end));
        // A step of 1 cannot pass the bound, but it must not cross the whole range.
        let is_short = differs(&self.first, least) || differs(&self.bound, most);
        (size == 1 && is_short || self.never_wraps(flag) && (size > 1 || self.tests_next())).then_some(())?;

        let [first, bound] = [&self.first, &self.bound].map(|value| edits.word(at, value));
        let [size_constant, one] = [size, 1].map(|number| edits.constant(at, number));
        let mut apply =
            |opcode: &'a str, x: Operand<'a>, y: Operand<'a>| edits.compute(at, WORD, opcode, &[x, y]);
        let last = apply(limit, bound, first);
        let mut steps = if self.step > 0 { apply("G_SUB", last, first) } else { apply("G_SUB", first, last) };
        if size > 1 {
            // Rounds up, with no sum that could overflow.
            let started = apply("G_UMIN", steps, one);
            let rest = apply("G_SUB", steps, started);
            let whole = apply("G_UDIV", rest, size_constant);
            steps = apply("G_ADD", whole, started);
        }
        Some(apply("G_ADD", steps, one))
    }
}
