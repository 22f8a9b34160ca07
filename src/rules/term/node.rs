//! One operator applied to values.

use std::hash::{Hash, Hasher};

use super::{ClassId, Graph, GraphId, MAX_AMOUNT_WIDTH, Op, Operators, Sort, Traits, Width, mask};

pub const MAX_ARITY: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node<I = ClassId> {
    pub op: Op,
    pub width: Width,
    arity: u8,
    /// The operands. A leaf has none and keeps its 128-bit payload here, so every node is 24 bytes.
    words: [I; MAX_ARITY],
}

impl<I: GraphId> Node<I> {
    pub fn new(op: Op, width: Width, args: &[I]) -> Self {
        let words = std::array::from_fn(|index| args.get(index).copied().unwrap_or_default());
        Self { op, width, arity: args.len() as u8, words }
    }

    pub fn leaf(op: Op, width: Width, payload: u128) -> Self {
        let words = std::array::from_fn(|index| I::from((payload >> (32 * index)) as u32 as usize));
        Self { op, width, arity: 0, words }
    }

    pub fn constant(width: Width, value: u128) -> Self {
        Self::leaf(Op::CONST, width, value & mask(width))
    }

    pub fn args(&self) -> &[I] {
        &self.words[..self.arity.into()]
    }

    pub fn args_mut(&mut self) -> &mut [I] {
        &mut self.words[..self.arity.into()]
    }

    /// Returns the data of a leaf, such as a constant's bits.
    pub fn payload(&self) -> u128 {
        self.words.iter().rev().fold(0, |payload, &word| payload << 32 | word.into() as u128)
    }

    /// Returns the node with canonical operands. Commutative ones are sorted, with a constant last.
    pub fn canonical(mut self, graph: &impl Graph<I>, operators: &Operators) -> Self {
        self.args_mut().iter_mut().for_each(|arg| *arg = graph.find(*arg));
        let rank = |arg: I| (graph.facts(arg).constant().is_some(), arg);
        if operators.has(self.op, Traits::COMMUTATIVE) && rank(self.words[0]) > rank(self.words[1]) {
            self.words.swap(0, 1);
        }
        self
    }

    /// Returns whether the widths of the operands and the result suit the operator.
    pub fn is_well_typed(&self, graph: &impl Graph<I>, operators: &Operators) -> bool {
        let operator = &operators[self.op];
        let width = |index: usize| graph.facts(self.words[index]).width;
        let mut letters = [None; 26];
        let mut fits = |sort: Sort, actual: Width| match sort {
            Sort::Fixed(fixed) => actual == fixed,
            Sort::Amount => actual == self.width.min(MAX_AMOUNT_WIDTH),
            Sort::Letter(letter) => {
                actual > 0 && actual == *letters[usize::from(letter - b'a')].get_or_insert(actual)
            }
        };
        let constant_operand = || graph.facts(self.words[1]).constant();
        operator.operands.len() == self.args().len()
            && fits(operator.result, self.width)
            && operator.operands.iter().enumerate().all(|(index, &sort)| fits(sort, width(index)))
            && match self.op {
                Op::ZEXT | Op::SEXT | Op::ANYEXT | Op::FPEXT => width(0) <= self.width,
                Op::FPTRUNC => width(0) >= self.width,
                Op::UMUL_WIDE | Op::SMUL_WIDE => width(0).checked_mul(2) == Some(self.width),
                Op::CONCAT => width(0).checked_add(width(1)) == Some(self.width),
                Op::EXTRACT => {
                    constant_operand().is_some_and(|at| at + u128::from(self.width) <= width(0).into())
                }
                Op::SEXT_INREG => {
                    constant_operand().is_some_and(|bits| (1..=self.width.into()).contains(&bits))
                }
                _ => true,
            }
    }

    /// The same operator on the operands that `convert` gives, in another graph. A leaf keeps its payload.
    pub fn map<J: GraphId>(&self, mut convert: impl FnMut(I) -> J) -> Node<J> {
        let words = std::array::from_fn(|index| match self.args().get(index) {
            Some(&arg) => convert(arg),
            None => J::from(self.words[index].into()),
        });
        Node { op: self.op, width: self.width, arity: self.arity, words }
    }
}

impl<I: GraphId> Hash for Node<I> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let pair =
            |index: usize| self.words[index].into() as u64 | (self.words[index + 1].into() as u64) << 32;
        state.write_u32((self.op.index() as u32) << 16 | u32::from(self.width));
        state.write_u64(pair(0));
        state.write_u64(pair(2));
    }
}

impl egg::Language for Node {
    /// egg indexes classes by this at every rebuild, for its own matcher. Ours does not use that index, so it
    /// is left trivial.
    type Discriminant = ();

    fn discriminant(&self) {}

    fn matches(&self, other: &Self) -> bool {
        (self.op, self.width, self.arity) == (other.op, other.width, other.arity)
            && (self.arity > 0 || self.words == other.words)
    }

    fn children(&self) -> &[ClassId] {
        self.args()
    }

    fn children_mut(&mut self) -> &mut [ClassId] {
        self.args_mut()
    }
}
