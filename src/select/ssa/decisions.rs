//! What a branch has decided, for the blocks that only one of its sides reaches.
//!
//! These facts are no property of a value, so they stay apart from its own. Only the e-graph of such a block learns
//! them, and nothing that it computes runs elsewhere.

use super::{BlockId, Cfg, Dominators, Function, Step, ValueId};
use crate::rules::term::{Facts, Graph, Op};

/// Bounds the work on long chains of branches and of `and`s. The nearest decisions are kept.
const MAX_DECISIONS: usize = 16;

/// The successors that a lane reaches only if the block's condition is true, or only if it is false.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sides {
    pub if_true: Option<BlockId>,
    pub if_false: Option<BlockId>,
}

/// Fills in [`super::Block::decided`].
pub fn record_decisions(function: &mut Function<'_>, cfg: &Cfg) {
    if cfg.order.len() == 1 {
        return;
    }
    let dominators = Dominators::new(cfg);
    for &block in &cfg.order[1..] {
        let parent = &function.blocks[dominators.parent(block)];
        let mut decided = parent.decided.clone();
        let (is_true, is_false) = (parent.sides.if_true == Some(block), parent.sides.if_false == Some(block));
        let condition = parent.exit.first().and_then(|branch| match branch {
            Step::Effect(effect) => function[*effect].node.args().first().copied(),
            _ => branch.demands().next().map(|(value, _)| value),
        });
        if let Some(condition) =
            condition.filter(|_| cfg.predecessors[block].len() == 1 && is_true != is_false)
        {
            learn(function, condition, is_true, &mut decided);
            decided.drain(..decided.len().saturating_sub(MAX_DECISIONS));
        }
        function.blocks[block].decided = decided;
    }
}

/// `facts`, with all that is `decided` of `value`.
pub fn with_decided(mut facts: Facts, value: ValueId, decided: &[(ValueId, Facts)]) -> Facts {
    for (_, more) in decided.iter().filter(|(subject, _)| *subject == value) {
        let mut both = facts;
        both.learn(more);
        // A number must not become a constant, since an instruction may read it from an inactive lane.
        if both.width == 1 || both.constant().is_none() {
            facts = both;
        }
    }
    facts
}

fn learn(function: &Function<'_>, condition: ValueId, is_true: bool, decided: &mut Vec<(ValueId, Facts)>) {
    let mut pending = vec![(condition, is_true)];
    for _ in 0..MAX_DECISIONS {
        let Some((condition, is_true)) = pending.pop() else { return };
        decided.push((condition, Facts::of_constant(1, is_true.into())));
        let node = &function[condition].node;
        let &[a, b] = node.args() else { continue };
        match (node.op, is_true) {
            (Op::AND, true) | (Op::OR, false) => pending.extend([(a, is_true), (b, is_true)]),
            (Op::XOR, _) if function.facts(b).constant() == Some(1) => pending.push((a, !is_true)),
            (Op::ULT | Op::ULE | Op::SLT | Op::SLE, _) => {
                let values = if is_true { [a, b] } else { [b, a] };
                let is_strict = matches!(node.op, Op::ULT | Op::SLT) == is_true;
                let known = values.map(|value| with_decided(*function.facts(value), value, decided));
                let bounds = ordered(known, is_strict, matches!(node.op, Op::SLT | Op::SLE));
                let is_news = |&((_, mut known), bound): &((ValueId, Facts), Facts)| known.learn(&bound);
                let news = values.into_iter().zip(known).zip(bounds).filter(is_news);
                decided.extend(news.map(|((value, _), bound)| (value, bound)));
            }
            _ => {}
        }
    }
}

/// What follows for each of two numbers if the first is below the second, or with no `is_strict`, at most that.
fn ordered([low, high]: [Facts; 2], is_strict: bool, is_signed: bool) -> [Facts; 2] {
    let (width, unknown) = (low.width, Facts::unknown(low.width));
    if width > 64 {
        return [unknown; 2];
    }
    let at_most = |bound: u128| Facts::at_most(width, bound.saturating_sub(is_strict.into()));
    if !is_signed {
        return [at_most(high.umax()), unknown];
    }
    [
        if low.smin() >= 0 { at_most(high.smax().max(0) as u128) } else { unknown },
        if low.smin() + i128::from(is_strict) >= 0 {
            Facts::at_most(width, low.sign_bit() - 1)
        } else {
            unknown
        },
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::term::sign_extend;

    #[test]
    fn every_ordered_pair_has_the_facts_that_follow() {
        let mut learnt = 0;
        for case in 0..1u128 << 18 {
            let [a, b, known_of_a, known_of_b] = [0, 4, 8, 12].map(|shift| case >> shift & 15);
            let (is_strict, is_signed) = (case >> 16 & 1 == 1, case >> 17 == 1);
            let [x, y] = [a, b].map(|bits| if is_signed { sign_extend(bits, 4) } else { bits as i128 });
            if x < y || x == y && !is_strict {
                let facts = |bits: u128, known: u128| {
                    Facts { zeros: !bits & known, ones: bits & known, ..Facts::unknown(4) }.completed()
                };
                let [low, high] = ordered([facts(a, known_of_a), facts(b, known_of_b)], is_strict, is_signed);
                assert_eq!((a & low.zeros, b & high.zeros), (0, 0), "{case:x}");
                learnt += u32::from(low.zeros & !known_of_a != 0);
            }
        }
        assert!(learnt > 1000);
    }
}
