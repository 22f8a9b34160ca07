//! The least and the greatest value of each integer, which import turns into known bits and into flags.
//!
//! Known bits lose a bit at every sum. Ranges do not, so they can show that a long sum of products never
//! wraps, or that a clamp is the only one needed. They rely on no flag of the input.

use super::ValueId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::rules::lang::{Build, Modes, Tables};
use crate::rules::term::{Facts, Flags, Graph, Node, Op, Traits, Width, magnitude_bits, mask};

/// The product of two wider values might not fit the numbers that hold the bounds.
const MAX_WIDTH: Width = 64;

/// The least and the greatest number, both included.
type Span = (i128, i128);

/// Bounds on one value, read as signed and as unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    width: Width,
    signed: Span,
    unsigned: Span,
}

pub struct Ranges<'t> {
    tables: &'t Tables,
    known: FxHashMap<ValueId, Range>,
}

impl<'t> Ranges<'t> {
    pub fn new(tables: &'t Tables) -> Self {
        Self { tables, known: FxHashMap::default() }
    }

    pub fn record(&mut self, value: ValueId, range: Range) {
        if range != Range::whole(range.width) {
            self.known.entry(value).and_modify(|known| *known = known.meet(range)).or_insert(range);
        }
    }

    /// The range of `node`. Adds what follows from it to its `facts` and its `flags`.
    pub fn refine(
        &self,
        node: &Node<ValueId>,
        graph: &impl Graph<ValueId>,
        facts: &mut Facts,
        flags: &mut Flags,
    ) -> Option<Range> {
        if self.tables.operators.has(node.op, Traits::QUIET) || !(1..=MAX_WIDTH).contains(&node.width) {
            return None;
        }
        let mut args = SmallVec::<[_; 3]>::new();
        for arg in node.args() {
            let range = Range::of_facts(graph.facts(*arg))?;
            args.push(self.known.get(arg).map_or(range, |known| range.meet(*known)));
        }
        let range = self.apply(node.op, node.width, &args)?;
        facts.learn(&range.facts());
        if let (Op::ADD | Op::SUB, [a, b]) = (node.op, &args[..]) {
            let whole = Range::whole(node.width);
            let kept = |flag: Flags, view: fn(&Range) -> Span| {
                let never_wraps =
                    exact(node.op, view(a), view(b)).is_some_and(|span| within(span, view(&whole)));
                if never_wraps { flag } else { Flags::NONE }
            };
            *flags = flags.with(kept(Flags::NSW, |it| it.signed)).with(kept(Flags::NUW, |it| it.unsigned));
        }
        Some(range)
    }

    fn apply(&self, op: Op, width: Width, args: &[Range]) -> Option<Range> {
        if !(1..=MAX_WIDTH).contains(&width) {
            return None;
        }
        Some(if op.is_builtin() { generic(op, width, args) } else { self.by_meaning(op, width, args)? })
    }

    fn by_meaning(&self, op: Op, width: Width, args: &[Range]) -> Option<Range> {
        let widths: Vec<Width> = args.iter().map(|arg| arg.width).collect();
        let (meaning, sizes) = self.tables.meaning(op, width, &widths, Modes::default())?;
        let mut steps: Vec<Range> = Vec::new();
        for step in &meaning.template.steps {
            steps.push(match step {
                Build::Matched(term) => args[usize::from(*term) - 1],
                Build::Constant { width, value } => {
                    let width = sizes.width(width)?;
                    Range::of_facts(&Facts::of_constant(width, sizes.number(value) as u128 & mask(width)))?
                }
                Build::Apply { op, width, operands } => {
                    let args: Vec<Range> = operands.iter().map(|&step| steps[usize::from(step)]).collect();
                    self.apply(*op, sizes.width(width)?, &args)?
                }
                Build::Part { .. } => return None,
            });
        }
        steps.pop()
    }
}

fn generic(op: Op, width: Width, args: &[Range]) -> Range {
    let (a, b) = (args[0], args[args.len() - 1]);
    let wrap = |span: Option<Span>| span.map_or(Range::whole(width), |span| Range::wrapping(width, span));
    let both = |view: &dyn Fn(fn(&Range) -> Span) -> Option<Span>| {
        wrap(view(|it| it.signed)).meet(wrap(view(|it| it.unsigned)))
    };
    let each = |a: Span, b: Span, pick: fn(i128, i128) -> i128| Some((pick(a.0, b.0), pick(a.1, b.1)));
    let amount = Some(b.unsigned).filter(|amount| amount.1 < width.into());
    let shifted = |(least, most): Span, (near, far): Span| {
        ((least >> near).min(least >> far), (most >> near).max(most >> far))
    };
    let saturated = |op: Op, view: fn(&Range) -> Span| {
        let (bottom, top) = view(&Range::whole(width));
        exact(op, view(&a), view(&b)).map(|(least, most)| (least.clamp(bottom, top), most.clamp(bottom, top)))
    };
    match op {
        Op::ADD | Op::SUB | Op::MUL => both(&|view| exact(op, view(&a), view(&b))),
        Op::SMUL_WIDE => wrap(exact(Op::MUL, a.signed, b.signed)),
        Op::UMUL_WIDE => wrap(exact(Op::MUL, a.unsigned, b.unsigned)),
        Op::SHL => both(&|view| exact(Op::MUL, view(&a), amount.map(|(near, far)| (1 << near, 1 << far))?)),
        Op::ASHR => wrap(amount.map(|amount| shifted(a.signed, amount))),
        Op::LSHR => wrap(amount.map(|amount| shifted(a.unsigned, amount))),
        Op::EXTRACT => both(&|view| Some(shifted(view(&a), b.unsigned))),
        Op::ZEXT => wrap(Some(a.unsigned)),
        Op::SEXT => wrap(Some(a.signed)),
        Op::SMIN => wrap(each(a.signed, b.signed, i128::min)),
        Op::SMAX => wrap(each(a.signed, b.signed, i128::max)),
        Op::UMIN => wrap(each(a.unsigned, b.unsigned, i128::min)),
        Op::UMAX => wrap(each(a.unsigned, b.unsigned, i128::max)),
        Op::ABS => wrap(Some((0, a.signed.0.abs().max(a.signed.1.abs())))),
        Op::AND => wrap(Some((0, a.unsigned.1.min(b.unsigned.1)))),
        Op::SADDSAT => wrap(saturated(Op::ADD, |it| it.signed)),
        Op::SSUBSAT => wrap(saturated(Op::SUB, |it| it.signed)),
        Op::UADDSAT => wrap(saturated(Op::ADD, |it| it.unsigned)),
        Op::USUBSAT => wrap(saturated(Op::SUB, |it| it.unsigned)),
        Op::SELECT => {
            both(&|view| Some((view(&args[1]).0.min(view(&b).0), view(&args[1]).1.max(view(&b).1))))
        }
        _ => Range::whole(width),
    }
}

/// The bounds of a sum, a difference or a product of whole numbers.
fn exact(op: Op, a: Span, b: Span) -> Option<Span> {
    Some(match op {
        Op::ADD => (a.0 + b.0, a.1 + b.1),
        Op::SUB => (a.0 - b.1, a.1 - b.0),
        _ => {
            let corners =
                [a.0.checked_mul(b.0)?, a.0.checked_mul(b.1)?, a.1.checked_mul(b.0)?, a.1.checked_mul(b.1)?];
            (corners.into_iter().min()?, corners.into_iter().max()?)
        }
    })
}

fn within(inner: Span, outer: Span) -> bool {
    outer.0 <= inner.0 && inner.1 <= outer.1
}

impl Range {
    fn whole(width: Width) -> Self {
        let half = 1 << (width - 1);
        Self { width, signed: (-half, half - 1), unsigned: (0, 2 * half - 1) }
    }

    fn of_facts(facts: &Facts) -> Option<Self> {
        (1..=MAX_WIDTH).contains(&facts.width).then(|| Self {
            width: facts.width,
            signed: (facts.smin(), facts.smax()),
            unsigned: (facts.umin() as i128, facts.umax() as i128),
        })
    }

    /// The numbers of `span`, cut to `width` bits.
    fn wrapping(width: Width, span: Span) -> Self {
        let whole = Self::whole(width);
        let view = |limits: Span| {
            let moved = || {
                let least = (span.0.checked_sub(limits.0)? & ((1 << width) - 1)) + limits.0;
                Some((least, least.checked_add(span.1.checked_sub(span.0)?)?))
            };
            moved().filter(|&moved| within(moved, limits)).unwrap_or(limits)
        };
        Self { width, signed: view(whole.signed), unsigned: view(whole.unsigned) }
    }

    /// What holds if both do. They contradict each other only where the input has undefined behaviour.
    fn meet(self, other: Self) -> Self {
        let common =
            |a: Span, b: Span| Some((a.0.max(b.0), a.1.min(b.1))).filter(|it| it.0 <= it.1).unwrap_or(a);
        Self {
            width: self.width,
            signed: common(self.signed, other.signed),
            unsigned: common(self.unsigned, other.unsigned),
        }
    }

    fn facts(self) -> Facts {
        let sign_bits = self.width - magnitude_bits(self.signed.0, self.signed.1);
        Facts { sign_bits, ..Facts::at_most(self.width, self.unsigned.1 as u128) }.completed()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::term::{fold, sign_extend};

    #[test]
    fn a_result_lies_in_its_range() {
        let mut random = fastrand::Rng::with_seed(1);
        let same =
            [Op::ADD, Op::SUB, Op::MUL, Op::SHL, Op::ASHR, Op::LSHR, Op::SMIN, Op::SMAX, Op::UMIN, Op::UMAX];
        let more = [Op::AND, Op::SADDSAT, Op::SSUBSAT, Op::UADDSAT, Op::USUBSAT];
        let binary = same.into_iter().chain(more).map(|op| (op, 8, 2));
        let others = [
            (Op::ABS, 8, 1),
            (Op::ZEXT, 16, 1),
            (Op::SEXT, 16, 1),
            (Op::SMUL_WIDE, 16, 2),
            (Op::UMUL_WIDE, 16, 2),
        ];
        for (op, width, arity) in binary.chain(others) {
            let mut narrowed = 0;
            for _ in 0..3000 {
                // Few random amounts would be in range.
                let is_amount = matches!(op, Op::SHL | Op::ASHR | Op::LSHR) && random.bool();
                let operands = [false, is_amount].map(|is_amount| {
                    let least =
                        if is_amount { random.i128(0..6) } else { random.i128(-128..256) >> random.u8(..8) };
                    let most = least + (random.i128(0..256) >> if is_amount { 7 } else { random.u8(..9) });
                    (Range::wrapping(8, (least, most)), random.i128(least..=most) as u128 & 0xff)
                });
                let range = generic(op, width, &operands.map(|it| it.0)[..arity]);
                let value = fold(op, width, 8, [operands[0].1, operands[1].1, 0]).unwrap();
                let (signed, facts) = (sign_extend(value, width), range.facts());
                let holds = within((signed, signed), range.signed)
                    && within((value as i128, value as i128), range.unsigned)
                    && within((signed, signed), (facts.smin(), facts.smax()))
                    && value & facts.zeros == 0;
                assert!(holds, "{op:?} of {operands:?} is {value}, outside {range:?}");
                narrowed += u32::from(range != Range::whole(width));
            }
            assert!(narrowed > 300, "{op:?} is seldom bounded");
        }
    }
}
