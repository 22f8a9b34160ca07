//! Sums that may be contracted with a product, and the search for the way in which selected code did that.
//!
//! `a * b + c * d` has three right results, and a kernel may have hundreds of such sums, so trying every
//! combination is out of the question. Instead each sum takes the result that the selected code is seen to
//! compute somewhere. That is only a hint: whatever it says, the result is one that LLVM allows.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::code::TempId;
use super::promises::Promises;
use super::temps::Temps;
use super::value::LaneValue;
use super::wave::InterpretedWave;
use crate::rules::term::{Flags, Graph, Node, Op, Width, mask};
use crate::verify::execute::each_lane;

/// One way to compute a sum with a single rounding.
#[derive(Clone, Debug)]
pub struct Contraction {
    factors: [TempId; 2],
    /// The `fneg`, `fabs` and `fpext` between the product and the sum, outermost first. They can move to the factors.
    between: SmallVec<[(Op, Width); 2]>,
    addend: TempId,
    negates_addend: bool,
    /// The other way round: an `llvm.fmuladd` that llc's translator has fused may round its product.
    rounds_product: bool,
}

/// The floats that the selected code computed in each work item: the hints.
#[derive(Debug, Default)]
pub struct FloatResults(FxHashSet<(u32, Width, u64)>);

impl FloatResults {
    /// The sign is left out, since a negation may move into an instruction or out of it.
    fn key(item: u32, bits: u128, width: Width) -> (u32, Width, u64) {
        (item, width, (bits & mask(width - 1)) as u64)
    }

    pub fn insert(&mut self, item: u32, bits: u128, width: Width) {
        self.0.insert(Self::key(item, bits, width));
    }

    /// Whether some instruction gave the work item this float, or its negation.
    pub fn contains(&self, item: u32, bits: u128, width: Width) -> bool {
        self.0.contains(&Self::key(item, bits, width))
    }
}

/// The code may compute several of a sum's results, in different places. The first run leaves the bits open in which
/// those differ. That fails if a branch reads them, so the later runs try each alternative in turn.
#[derive(Debug, Default)]
pub struct ContractionSearch {
    hints: FloatResults,
    /// For each choice in the order of the run: the alternative taken, and how many there are.
    choices: Vec<(usize, usize)>,
    made: usize,
    /// False in the first run.
    settles_ties: bool,
}

impl ContractionSearch {
    pub fn new(hints: FloatResults) -> Self {
        Self { hints, ..Self::default() }
    }

    /// Prepares the next run. Returns false if every combination has been tried.
    pub fn advance(&mut self) -> bool {
        self.choices.truncate(std::mem::take(&mut self.made));
        if !std::mem::replace(&mut self.settles_ties, true) {
            self.choices.clear();
            return true;
        }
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

impl Temps<'_> {
    /// The ways to contract `sum`. Both it and the product must have the flag.
    pub fn contractions(&self, sum: &Node<TempId>, flags: Flags) -> Vec<Contraction> {
        let allows = |flags: Flags| flags.contains(Flags::parse("contract"));
        if let (Op::FMA, &[x, y, addend], true) = (sum.op, sum.args(), self.is_fmuladd) {
            let between = SmallVec::new();
            return vec![Contraction {
                factors: [x, y],
                between,
                addend,
                negates_addend: false,
                rounds_product: true,
            }];
        }
        if !matches!(sum.op, Op::FADD | Op::FSUB) || !allows(flags) && !self.is_fmuladd {
            return Vec::new();
        }
        let contraction = |side: usize| {
            let (mut temp, mut between) = (sum.args()[side], SmallVec::new());
            if sum.op == Op::FSUB && side == 1 {
                between.push((Op::FNEG, sum.width));
            }
            loop {
                let node = &self.nodes(temp)[0];
                match (node.op, node.args()) {
                    (Op::FMUL, &[x, y])
                        if allows(self.flags(temp)) && allows(flags) || self.is_fmuladd && side == 0 =>
                    {
                        let (addend, negates_addend) =
                            (sum.args()[1 - side], sum.op == Op::FSUB && side == 0);
                        return Some(Contraction {
                            factors: [x, y],
                            between,
                            addend,
                            negates_addend,
                            rounds_product: false,
                        });
                    }
                    (Op::FNEG | Op::FABS | Op::FPEXT, _) => between.push((node.op, node.width)),
                    (Op::FCANONICALIZE, _) => {}
                    _ => return None,
                }
                temp = node.args()[0];
            }
        };
        (0..2).filter_map(contraction).collect()
    }
}

impl InterpretedWave<'_> {
    /// `result` holds the sum without contraction. Replaces it by the alternative that matches the most hints.
    pub fn contract(
        &mut self,
        result: TempId,
        promises: Promises,
        contractions: &[Contraction],
        lanes: u64,
        search: &mut ContractionSearch,
    ) {
        let width = self.width(result);
        let mut alternatives: Vec<Vec<LaneValue>> = Vec::new();
        for contraction in contractions.iter().map(Some).chain([None]) {
            let in_lane = |lane: usize| match (contraction, self.get(result, lane)) {
                (Some(contraction), plain) if !plain.is_poison => {
                    self.fused(contraction, promises, width, lane)
                }
                (_, plain) => plain,
            };
            alternatives.push(each_lane(lanes).map(in_lane).collect());
        }
        // A product that underflows may change the sign of a zero. Both zeros are nearly always among the hints, so
        // that sign is left open.
        for position in 0..lanes.count_ones() as usize {
            let either = alternatives.iter().map(|values| values[position]).reduce(LaneValue::or);
            if let Some(zero) = either.filter(|either| either.most() & mask(width - 1) == 0) {
                alternatives.iter_mut().for_each(|values| values[position] = zero);
            }
        }
        // All lanes run the same instruction, so they vote together.
        let is_seen = |lane: usize, value: LaneValue| {
            search.hints.contains(self.start.first_item + lane as u32, value.bits, width)
        };
        let votes = |values: &Vec<LaneValue>| {
            each_lane(lanes).zip(values).filter(|&(lane, &value)| is_seen(lane, value)).count()
        };
        let most = alternatives.iter().map(votes).max();
        alternatives.retain(|values| Some(votes(values)) == most);
        if !search.settles_ties {
            for (position, lane) in each_lane(lanes).enumerate() {
                let seen =
                    alternatives.iter().map(|values| values[position]).filter(|&value| is_seen(lane, value));
                if let Some(either) = seen.reduce(LaneValue::or) {
                    alternatives.iter_mut().for_each(|values| values[position] = either);
                }
            }
        }
        let is_first = |&(index, values): &(usize, &Vec<LaneValue>)| !alternatives[..index].contains(values);
        let alternatives: Vec<_> =
            alternatives.iter().enumerate().filter(is_first).map(|(_, values)| values).collect();
        let chosen = if alternatives.len() > 1 { search.choose(alternatives.len()) } else { 0 };
        each_lane(lanes).zip(alternatives[chosen]).for_each(|(lane, &value)| self.set(result, lane, value));
    }

    fn fused(&self, contraction: &Contraction, promises: Promises, width: Width, lane: usize) -> LaneValue {
        let operand = |temp: TempId| (self.get(temp, lane), self.width(temp));
        let apply = |op: Op, width: Width, operand| (self.arithmetic.apply(op, width, &[operand]), width);
        let ([mut x, mut y], mut z) = (contraction.factors.map(operand), operand(contraction.addend));
        for &(op, width) in contraction.between.iter().rev() {
            x = apply(op, width, x);
            if op != Op::FNEG {
                y = apply(op, width, y);
            }
        }
        if contraction.negates_addend {
            z = apply(Op::FNEG, width, z);
        }
        let sum = match contraction.rounds_product {
            true => self.arithmetic.apply(
                Op::FADD,
                width,
                &[(self.arithmetic.apply(Op::FMUL, width, &[x, y]), width), z],
            ),
            false => self.arithmetic.apply(Op::FMA, width, &[x, y, z]),
        };
        promises.apply(&self.arithmetic, Op::FMA, &[x, y, z], (sum, width))
    }
}
