//! Sums that may be contracted with a product, and the search for the way in which selected code did that.
//!
//! `a * b + c * d` has three right results, and a kernel may have hundreds of such sums, so trying every
//! combination is out of the question. Instead each sum takes the result that the selected code is seen to
//! compute somewhere. That is only a hint: whatever it says, the result is one that LLVM allows.

use smallvec::SmallVec;

use super::graph::Slots;
use super::promises::Promises;
use super::value::Value;
use super::wave::Running;
use crate::rules::term::{Flags, Graph, Id, Node, Op, Width};
use crate::verify::execute::{FloatResults, each_lane};

/// One way to compute a sum with a single rounding.
#[derive(Clone, Debug)]
pub struct Fusion {
    factors: [Id; 2],
    /// What lies between the product and the sum, outermost first: exact steps that can move to the factors.
    between: SmallVec<[(Op, Width); 2]>,
    addend: Id,
    negates_addend: bool,
}

/// Where the hints leave a choice, successive runs try each alternative in turn.
#[derive(Debug, Default)]
pub struct Search {
    hints: FloatResults,
    /// For each choice in the order of the run: the alternative taken, and how many there are.
    choices: Vec<(usize, usize)>,
    made: usize,
}

impl Search {
    pub fn new(hints: FloatResults) -> Self {
        Self { hints, ..Self::default() }
    }

    /// Prepares the next run. Returns false if every combination has been tried.
    pub fn advance(&mut self) -> bool {
        self.choices.truncate(std::mem::take(&mut self.made));
        while let Some((taken, count)) = self.choices.pop() {
            if taken + 1 < count {
                self.choices.push((taken + 1, count));
                return true;
            }
        }
        false
    }

    fn choose(&mut self, count: usize) -> usize {
        if self.made == self.choices.len() {
            self.choices.push((0, count));
        }
        self.made += 1;
        self.choices[self.made - 1].0
    }
}

impl Slots<'_> {
    /// The ways to contract `sum`. Both it and the product must have the flag.
    pub fn fusions(&self, sum: &Node, flags: Flags) -> Vec<Fusion> {
        let allows = |flags: Flags| flags.contains(Flags::parse("contract"));
        if !matches!(sum.op, Op::FADD | Op::FSUB) || !allows(flags) {
            return Vec::new();
        }
        let fusion = |side: usize| {
            let (mut slot, mut between) = (sum.args()[side], SmallVec::new());
            if sum.op == Op::FSUB && side == 1 {
                between.push((Op::FNEG, sum.width));
            }
            loop {
                let node = &self.nodes(slot)[0];
                match (node.op, node.args()) {
                    (Op::FMUL, &[x, y]) if allows(self.flags(slot)) => {
                        let (addend, negates_addend) =
                            (sum.args()[1 - side], sum.op == Op::FSUB && side == 0);
                        return Some(Fusion { factors: [x, y], between, addend, negates_addend });
                    }
                    (Op::FNEG | Op::FABS | Op::FPEXT, _) => between.push((node.op, node.width)),
                    (Op::FCANONICALIZE, _) => {}
                    _ => return None,
                }
                slot = node.args()[0];
            }
        };
        (0..2).filter_map(fusion).collect()
    }
}

impl Running<'_> {
    /// `result` holds the sum without contraction. Replaces it by the alternative that the hints speak for.
    pub fn contract(
        &mut self,
        result: Id,
        promises: Promises,
        fusions: &[Fusion],
        lanes: u64,
        search: &mut Search,
    ) {
        let width = self.width(result);
        let mut alternatives: Vec<Vec<Value>> = Vec::new();
        for fusion in fusions.iter().map(Some).chain([None]) {
            let in_lane = |lane: usize| match (fusion, self.get(result, lane)) {
                (Some(fusion), plain) if !plain.is_poison => self.fused(fusion, promises, width, lane),
                (_, plain) => plain,
            };
            let values = each_lane(lanes).map(in_lane).collect();
            if !alternatives.contains(&values) {
                alternatives.push(values);
            }
        }
        // All lanes run the same instruction, so they vote together.
        let votes = |values: &Vec<Value>| {
            let is_seen = |&(lane, value): &(usize, &Value)| {
                search.hints.contains(self.start.first_item + lane as u32, value.bits, width)
            };
            each_lane(lanes).zip(values).filter(is_seen).count()
        };
        let most = alternatives.iter().map(votes).max();
        alternatives.retain(|values| Some(votes(values)) == most);
        let chosen = if alternatives.len() > 1 { search.choose(alternatives.len()) } else { 0 };
        each_lane(lanes).zip(&alternatives[chosen]).for_each(|(lane, &value)| self.set(result, lane, value));
    }

    fn fused(&self, fusion: &Fusion, promises: Promises, width: Width, lane: usize) -> Value {
        let operand = |slot: Id| (self.get(slot, lane), self.width(slot));
        let apply = |op: Op, width: Width, operand| (self.arithmetic.apply(op, width, &[operand]), width);
        let ([mut x, mut y], mut z) = (fusion.factors.map(operand), operand(fusion.addend));
        for &(op, width) in fusion.between.iter().rev() {
            x = apply(op, width, x);
            if op != Op::FNEG {
                y = apply(op, width, y);
            }
        }
        if fusion.negates_addend {
            z = apply(Op::FNEG, width, z);
        }
        let sum = self.arithmetic.apply(Op::FMA, width, &[x, y, z]);
        promises.apply(&self.arithmetic, Op::FMA, &[x, y, z], (sum, width))
    }
}
