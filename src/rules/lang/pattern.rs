//! Typed patterns, and the index that finds the few worth trying on a node.

use serde::{Deserialize, Serialize};

use super::{Bindings, Expr};
use crate::rules::term::{Graph, GraphId, MAX_ARITY, Op, Operators, Traits, Width};

pub const MAX_PATTERN_TERMS: usize = 32;

/// The terms of a pattern, the root first and each operand after its parent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pattern {
    pub terms: Vec<PatternTerm>,
    /// All must hold.
    pub guards: Vec<Expr>,
    /// Each variable, and the term that binds it.
    pub names: Vec<(String, u8)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PatternTerm {
    pub shape: Shape,
    pub width: WidthTest,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Any,
    AnyConstant,
    /// This number, cut to the value's width.
    Literal(i128),
    /// The value that an earlier term matched.
    Same(u8),
    /// The operands are the terms from `first` on. `swaps` says to try the first two both ways.
    Apply {
        op: Op,
        first: u8,
        arity: u8,
        swaps: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum WidthTest {
    Any,
    Is(Width),
    /// As wide as an earlier term.
    Like(u8),
}

impl Pattern {
    /// The number of operators. The greedy selector takes the pattern that has most.
    pub fn size(&self) -> usize {
        self.terms.iter().filter(|term| matches!(term.shape, Shape::Apply { .. })).count()
    }

    /// Whether every guard holds, however the unknown modes are set.
    #[inline]
    pub fn guards_hold<I: GraphId>(&self, graph: &impl Graph<I>, bindings: &Bindings<I>) -> bool {
        if bindings.modes.unknown == 0 {
            return self.guards.iter().all(|guard| guard.holds(graph, bindings));
        }
        let mut settled = *bindings;
        bindings.modes.possibilities().all(|modes| {
            settled.modes = modes;
            self.guards.iter().all(|guard| guard.holds(graph, &settled))
        })
    }

    /// Stops trying both orders of a commutative operator's operands where the second match would be equivalent to the
    /// first, as in `(add ?a ?b)`. `alike` says whether two terms are interchangeable for whatever uses the match.
    pub(super) fn skip_mirror_images(&mut self, alike: impl Fn(u8, u8) -> bool) {
        let is_free = |pattern: &Self, term: u8| {
            let mentions = |expr: &Expr| matches!(expr, Expr::Fact(_, of) | Expr::Flag(_, of) if *of == term);
            pattern.terms[usize::from(term)].shape == Shape::Any
                && !pattern.terms.iter().any(|other| other.shape == Shape::Same(term))
                && !pattern.guards.iter().any(|guard| guard.any(&mentions))
        };
        for index in 0..self.terms.len() {
            if let Shape::Apply { op, first, arity, swaps: true } = self.terms[index].shape
                && is_free(self, first)
                && is_free(self, first + 1)
                && alike(first, first + 1)
            {
                self.terms[index].shape = Shape::Apply { op, first, arity, swaps: false };
            }
        }
    }

    pub(super) fn application(op: Op, first: u8, operators: &Operators) -> Shape {
        let arity = operators[op].operands.len() as u8;
        Shape::Apply { op, first, arity, swaps: operators.has(op, Traits::COMMUTATIVE) }
    }
}

/// Patterns by root operator, in the order they were added. An entry names the operator that each
/// operand must offer, so most patterns are turned down without being looked at.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PatternIndex {
    by_op: Vec<Vec<IndexEntry>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct IndexEntry {
    /// The [`Op::bit`] that each operand of the node must have, or 0.
    pub needs: [u64; MAX_ARITY],
    pub width: Option<Width>,
    /// This entry is for the node's first two operands in the other order.
    pub swapped: bool,
    pub pattern: u32,
}

impl PatternIndex {
    /// Does nothing for a pattern whose root is a bare variable.
    pub(super) fn add(&mut self, number: usize, pattern: &Pattern) {
        let need = |term: &PatternTerm| match term.shape {
            Shape::Apply { op, .. } => Some(op),
            Shape::AnyConstant | Shape::Literal(_) => Some(Op::CONST),
            Shape::Any | Shape::Same(_) => None,
        };
        let root = &pattern.terms[0];
        let Some(op) = need(root) else { return };
        let width = if let WidthTest::Is(width) = root.width { Some(width) } else { None };
        let mut entry = IndexEntry { needs: [0; MAX_ARITY], width, swapped: false, pattern: number as u32 };
        self.by_op.resize(self.by_op.len().max(op.index() + 1), Vec::new());
        let entries = &mut self.by_op[op.index()];
        let Shape::Apply { arity, swaps, .. } = root.shape else { return entries.push(entry) };
        for (needed, operand) in entry.needs.iter_mut().zip(&pattern.terms[1..=arity.into()]) {
            *needed = need(operand).map_or(0, Op::bit);
        }
        entries.push(entry);
        if swaps {
            entry.needs.swap(0, 1);
            entries.push(IndexEntry { swapped: true, ..entry });
        }
    }

    pub(super) fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        self.by_op.iter_mut().for_each(|entries| entries.retain(|entry| is_kept(entry.pattern as usize)));
    }

    pub fn entries(&self, op: Op) -> &[IndexEntry] {
        self.by_op.get(op.index()).map_or(&[], Vec::as_slice)
    }
}
