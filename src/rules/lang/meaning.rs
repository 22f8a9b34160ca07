//! Finds what one of a target's own operators computes.

use super::{Bindings, Expr, Modes, Rule, Tables, WidthTest};
use crate::rules::term::{Facts, Graph, MAX_ARITY, Node, Op, Width};

impl Tables {
    /// The first `meaning` of `op` that is for these widths and modes.
    pub fn meaning(&self, op: Op, width: Width, widths: &[Width], modes: Modes) -> Option<(&Rule, Sizes)> {
        let mut known = Sizes {
            facts: [Facts::unknown(width); MAX_ARITY + 1],
            bindings: Bindings { root_width: width, modes, ..Bindings::default() },
        };
        for (index, &width) in widths.iter().enumerate() {
            known.facts[index + 1].width = width;
            known.bindings.values[index + 1] = index + 1;
        }
        let meanings = &self.meanings;
        let mut candidates =
            meanings.index.entries(op).iter().map(|entry| &meanings.rules[entry.pattern as usize]);
        let meaning = candidates.find(|meaning| {
            let fits = meaning.pattern.terms.iter().zip(&known.facts).all(|(term, facts)| match term.width {
                WidthTest::Any => true,
                WidthTest::Is(width) => facts.width == width,
                WidthTest::Like(earlier) => facts.width == known.facts[usize::from(earlier)].width,
            });
            fits && meaning.pattern.guards.iter().all(|guard| known.number(guard) != 0)
        })?;
        Some((meaning, known))
    }
}

/// What the expressions in a `meaning` may ask about: widths and modes.
pub struct Sizes {
    facts: [Facts; MAX_ARITY + 1],
    bindings: Bindings<usize>,
}

impl Sizes {
    pub fn number(&self, expr: &Expr) -> i128 {
        expr.eval(self, &self.bindings)
    }

    pub fn width(&self, expr: &Expr) -> Option<Width> {
        self.number(expr).try_into().ok()
    }
}

impl Graph<usize> for Sizes {
    fn nodes(&self, _value: usize) -> &[Node<usize>] {
        &[]
    }

    fn facts(&self, value: usize) -> &Facts {
        &self.facts[value]
    }
}
