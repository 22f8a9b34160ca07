//! Matches patterns and builds templates on any [`Graph`]: the imported function, an e-graph or its snapshot.

mod firing;
mod fuel;
mod matcher;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

use smallvec::SmallVec;

use crate::error::Error;
use crate::rules::lang::{Bindings, Build, Exactness, Rule, RuleSet, Tables};
use crate::rules::term::{Access, ClassId, Graph, GraphId, MAX_ARITY, MAX_CONSTANT_WIDTH, Node, Op, Width};

pub use firing::{Application, Firing};
pub use fuel::Fuel;
pub use matcher::{Root, match_node, match_value};

pub type Match<'t, I = ClassId> = (&'t Rule, Bindings<I>);

/// A graph that rewrites each node as it is added, by its *eager* rules: `simplify`, `expand` or `legalize`.
pub trait Builder<I: GraphId = ClassId>: Graph<I> + Sized {
    fn tables(&self) -> &Tables;

    /// Adds a well-typed node, and returns its value or that of what the rules replaced it with.
    fn build(&mut self, node: Node<I>) -> I;

    fn fuel(&mut self) -> &mut Fuel;

    /// Builds the constant `value`. Above 128 bits it is sign-extended, as a `concat` of constants.
    fn constant(&mut self, width: Width, value: i128) -> I {
        let low = self.build(Node::constant(width.min(MAX_CONSTANT_WIDTH), value as u128));
        if width <= MAX_CONSTANT_WIDTH {
            return low;
        }
        let high = self.constant(width - MAX_CONSTANT_WIDTH, value >> 127);
        self.build(Node::new(Op::CONCAT, width, &[low, high]))
    }

    /// Builds the right side of `rule`. Returns `None` if that is ill typed here, and leaves the error in
    /// [`Fuel::fault`].
    fn instantiate(&mut self, rule: &Rule, bindings: &Bindings<I>) -> Option<I> {
        let is_users = rule.place.file >= self.tables().builtin_files;
        self.fuel().enter(rule, is_users);
        let built = build_steps(self, &rule.template.steps, bindings);
        let built = built.filter(|&built| self.facts(built).width == bindings.root_width);
        self.fuel().leave(is_users);
        if built.is_none() {
            let (name, place) = (&rule.name, self.tables().describe(rule.place));
            let error =
                Error::invalid(format!("the rule `{name}` at {place} builds a term whose widths do not fit"));
            self.fuel().fault.get_or_insert(error.help("add a guard on the widths"));
        }
        built
    }
}

/// Builds each step of a template, and returns the last. Returns `None` if one is ill typed.
pub fn build_steps<I: GraphId>(
    builder: &mut impl Builder<I>,
    steps: &[Build],
    bindings: &Bindings<I>,
) -> Option<I> {
    let mut built: SmallVec<[I; 16]> = SmallVec::new();
    for step in steps {
        built.push(match step {
            Build::Matched(term) => bindings.values[usize::from(*term)],
            Build::Constant { width, value } => {
                let width = Width::try_from(width.eval(builder, bindings)).ok().filter(|&width| width > 0)?;
                builder.constant(width, value.eval(builder, bindings))
            }
            Build::Part { access, bytes, bits } => {
                let whole = builder.facts(bindings.values[usize::from(*access)]).access()?;
                let skipped = whole.skipped.checked_add(bytes.eval(builder, bindings).try_into().ok()?)?;
                builder.build(
                    Access { skipped, bits: bits.eval(builder, bindings).try_into().ok()?, ..whole }.node(),
                )
            }
            Build::Apply { op, width, operands } => {
                let args: SmallVec<[I; MAX_ARITY]> =
                    operands.iter().map(|&step| built[usize::from(step)]).collect();
                let node = Node::new(*op, width.eval(builder, bindings).try_into().ok()?, &args);
                node.is_well_typed(builder, &builder.tables().operators).then(|| builder.build(node))?
            }
        });
    }
    built.last().copied()
}

/// Returns the first of `rules` that matches `root` and that `fuel` allows. A rule that is no exact equality
/// counts only if `one_way` is set.
pub fn first_match<'t, I: GraphId>(
    rules: &'t RuleSet,
    graph: &impl Graph<I>,
    root: &Root<'_, I>,
    one_way: bool,
    fuel: &Fuel,
) -> Option<Match<'t, I>> {
    let pattern = |number: usize| {
        Some(&rules.rules[number])
            .filter(|rule| (one_way || rule.exactness == Exactness::Exact) && fuel.allows(rule))
            .map(|rule| &rule.pattern)
    };
    let mut first = None;
    _ = match_node(&rules.index, pattern, graph, root, |number, bindings| {
        first = Some((&*rules.rules[number], *bindings));
        ControlFlow::Break(())
    });
    first
}
