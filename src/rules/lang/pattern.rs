//! Typed patterns.

use serde::{Deserialize, Serialize};

use super::{Bindings, Expr, Function};
use crate::rules::term::{Graph, GraphId, Op, Operators, Traits, Width};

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

    /// The conditions among the guards that ask about nothing but widths.
    pub(super) fn guards_on_widths(&self) -> Vec<&Expr> {
        let (mut pending, mut found) = (Vec::from_iter(&self.guards), Vec::new());
        while let Some(guard) = pending.pop() {
            match guard {
                Expr::Apply(Function::And, parts) => pending.extend(parts),
                _ => found.extend(guard.on_widths(&|_| Some(1)).map(|_| guard)),
            }
        }
        found
    }

    /// The width of `term` in any match where some terms have the `given` widths.
    pub(super) fn width_of(&self, term: u8, given: &impl Fn(u8) -> Option<Width>) -> Option<Width> {
        given(term).or_else(|| self.required_width(term, given))
    }

    /// The same, from the term's own test alone.
    pub(super) fn required_width(&self, term: u8, given: &impl Fn(u8) -> Option<Width>) -> Option<Width> {
        match self.terms.get(usize::from(term))?.width {
            WidthTest::Is(width) => Some(width),
            WidthTest::Like(earlier) if earlier < term => self.width_of(earlier, given),
            _ => None,
        }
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
