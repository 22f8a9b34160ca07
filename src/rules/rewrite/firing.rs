//! A *firing* is the record of one application of a rule. Only commands that explain a result record them.

use std::ops::Range;

use smallvec::SmallVec;

use crate::rules::lang::{Bindings, Pattern, Place, Rule, Shape};
use crate::rules::term::{ClassId, GraphId, MAX_ARITY, Op};

#[derive(Clone, Debug)]
pub struct Firing<I = ClassId> {
    pub name: String,
    pub place: Place,
    /// The node that it rewrote; `None` if that was replaced before it entered the graph.
    pub root: Option<I>,
    /// The operators that the pattern matched below its root.
    pub matched: Vec<Application<I>>,
    /// The ids of the nodes that it added, including those of the rules that it triggered.
    pub made: Range<u32>,
    pub result: I,
    /// The line of the input that was being imported; 0 in an e-graph.
    pub line: u32,
}

/// One operator of a match.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Application<I = ClassId> {
    pub value: I,
    pub op: Op,
    /// Sorted by id, since a commutative operator matches both ways.
    operands: SmallVec<[I; MAX_ARITY]>,
}

impl<I: GraphId> Firing<I> {
    pub fn new(rule: &Rule, bindings: &Bindings<I>, made: Range<u32>, result: I, line: u32) -> Self {
        let matched = Application::all(&rule.pattern, bindings).skip(1).collect();
        Self { name: rule.name.clone(), place: rule.place, root: None, matched, made, result, line }
    }
}

impl<I: GraphId> Application<I> {
    pub fn new(value: I, op: Op, operands: impl IntoIterator<Item = I>) -> Self {
        let mut operands: SmallVec<_> = operands.into_iter().collect();
        operands.sort_unstable();
        Self { value, op, operands }
    }

    /// Returns the operators of a match, the root first.
    pub fn all(pattern: &Pattern, bindings: &Bindings<I>) -> impl Iterator<Item = Self> {
        pattern.terms.iter().zip(bindings.values).filter_map(|(term, value)| {
            let Shape::Apply { op, first, arity, .. } = term.shape else { return None };
            Some(Self::new(value, op, bindings.values[first.into()..][..arity.into()].iter().copied()))
        })
    }

    pub fn operands(&self) -> &[I] {
        &self.operands
    }

    pub fn renamed(&self, rename: impl Fn(I) -> I) -> Self {
        Self::new(rename(self.value), self.op, self.operands.iter().map(|&operand| rename(operand)))
    }
}
