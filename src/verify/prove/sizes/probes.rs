//! A *probe* is an expression in a claim that depends only on its sizes. Where a probe changes, the claim may
//! behave differently, so both sides of the change need checking.
//!
//! The guard `(if (< 8 w 16) (< #n w))` has the probes `(< 8 w)` and `(< w 16)`. `(< #n w)` depends on a
//! value, and is left to the solvers.

use std::collections::BTreeSet;

use super::{SizeSpace, Sizes};
use crate::rules::lang::{Argument, Bindings, Build, Expr, Fact, Function, Shape, WidthTest};
use crate::rules::term::{Access, Facts, Graph, MAX_CONSTANT_WIDTH, Node, Op, Sort};
use crate::verify::prove::claim::Claim;
use crate::verify::prove::instance::{MAX_WIDTH, fixed_by_guard};

/// How deep to follow a target operator's meaning into those that it uses. An expression may double at each
/// level.
const MAX_MEANING_DEPTH: u32 = 4;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum ProbeRole {
    /// The claim applies only where this is not 0.
    Requirement,
    /// A condition or a computed number.
    Value,
    /// The difference between two sides of a comparison, which is small near its boundary.
    Distance,
}

pub struct Probe {
    pub expr: Expr,
    pub role: ProbeRole,
    /// The axes that it depends on, a bit each.
    pub axes: u64,
}

pub struct Probes<'s> {
    space: &'s SizeSpace<'s>,
    pub all: Vec<Probe>,
    /// Each number that the claim mentions.
    pub numbers: BTreeSet<i128>,
}

fn apply<const N: usize>(function: Function, arguments: [Expr; N]) -> Expr {
    Expr::apply(function, arguments)
}

fn width(term: usize) -> Expr {
    Expr::Fact(Fact::Width, term as u8)
}

/// The value of a constant term. In a probe, it is also the size of an access.
fn number(term: usize) -> Expr {
    Expr::Fact(Fact::Unsigned, term as u8)
}

/// Returns `expr` with each leaf replaced by what `leaf` gives for it.
fn substituted(expr: &Expr, leaf: &impl Fn(&Expr) -> Expr) -> Expr {
    match expr {
        Expr::Apply(function, arguments) => {
            Expr::apply(*function, arguments.iter().map(|it| substituted(it, leaf)).collect::<Vec<_>>())
        }
        _ => leaf(expr),
    }
}

impl<'s> Probes<'s> {
    pub fn new(space: &'s SizeSpace<'s>) -> Self {
        let mut probes = Self { space, all: Vec::new(), numbers: BTreeSet::new() };
        for term in 0..space.origins.len() {
            probes.add_typing(term);
        }
        for guard in &space.pattern().guards {
            probes.add_guard(&probes.resolved(guard));
        }
        let results = match space.claim {
            Claim::Rule(rule) => {
                let bounds = rule.bound.iter().flat_map(|bound| bound.scale.iter().chain(&bound.domain));
                bounds.chain([&rule.template]).map(|template| template.steps.clone()).collect()
            }
            Claim::Tile(tile) => {
                let step = |argument: &Argument| match argument {
                    Argument::Value(step, _) => Some(step.clone()),
                    Argument::Register(_) => None,
                };
                vec![tile.arguments.iter().filter_map(step).collect()]
            }
        };
        for steps in results {
            probes.add_steps(&steps, None, 0);
        }
        probes
    }

    /// Rewrites `expr` in terms of axes where it can: an access's size, or a constant that a guard fixes.
    fn resolved(&self, expr: &Expr) -> Expr {
        substituted(expr, &|leaf| match *leaf {
            Expr::Fact(Fact::Size, term) if self.space.axis_of_number(term.into()) != 0 => {
                number(term.into())
            }
            Expr::Fact(Fact::Unsigned, term) => match fixed_by_guard(self.space.pattern(), term.into()) {
                Some(value) if self.axes_of(value).is_some() => {
                    apply(Function::BitAnd, [value.clone(), apply(Function::Mask, [width(term.into())])])
                }
                _ => leaf.clone(),
            },
            _ => leaf.clone(),
        })
    }

    /// Returns the axes that `expr` depends on, or `None` if it depends on anything but sizes.
    fn axes_of(&self, expr: &Expr) -> Option<u64> {
        match *expr {
            Expr::Number(_) => Some(0),
            Expr::Fact(Fact::Width, term) => Some(self.space.axes_of_width(term.into())),
            Expr::Fact(Fact::Unsigned, term) => {
                Some(self.space.axis_of_number(term.into())).filter(|&bit| bit != 0)
            }
            Expr::Apply(_, ref arguments) => {
                arguments.iter().try_fold(0, |all, it| Some(all | self.axes_of(it)?))
            }
            _ => None,
        }
    }

    fn push(&mut self, role: ProbeRole, expr: Expr) {
        let Some(axes) = self.axes_of(&expr).filter(|&axes| axes != 0 || role == ProbeRole::Requirement)
        else {
            return;
        };
        if !self.all.iter().any(|known| known.role == role && known.expr == expr) {
            self.all.push(Probe { expr, role, axes });
        }
    }

    fn add_guard(&mut self, guard: &Expr) {
        match guard {
            Expr::Apply(Function::And, parts) => parts.iter().for_each(|part| self.add_guard(part)),
            _ => {
                self.push(ProbeRole::Requirement, guard.clone());
                self.add(guard);
            }
        }
    }

    /// Adds `expr` and its subexpressions, and for each comparison the distance between its sides.
    fn add(&mut self, expr: &Expr) {
        use Function::*;

        self.numbers.extend(expr.number());
        let Expr::Apply(function, arguments) = expr else { return };
        self.push(ProbeRole::Value, expr.clone());
        arguments.iter().for_each(|argument| self.add(argument));
        for later in 1..arguments.len() {
            let (test, earlier) = match *function {
                Less | AtMost | Greater | AtLeast | NotEqual => (*function, later - 1..later),
                Equal => (Equal, 0..1),
                Min | Max => (Less, 0..later),
                _ => break,
            };
            for earlier in earlier {
                let pair = [arguments[earlier].clone(), arguments[later].clone()];
                self.push(ProbeRole::Value, apply(test, pair.clone()));
                self.push(ProbeRole::Distance, apply(Subtract, pair));
            }
        }
    }

    /// Adds the widths and constants that a template computes. If it is that of a meaning, `operands` are the
    /// widths of the meaning's terms.
    fn add_steps(&mut self, steps: &[Build], operands: Option<&[Expr]>, depth: u32) {
        let mut widths: Vec<Expr> = Vec::new();
        for step in steps {
            let (own, other) = match step {
                Build::Matched(term) => (width((*term).into()), None),
                Build::Constant { width, value } => (width.clone(), Some(value)),
                Build::Part { bytes, bits, .. } => (bits.clone(), Some(bytes)),
                Build::Apply { width, .. } => (width.clone(), None),
            };
            let resolved =
                |expr: &Expr| operands.map_or_else(|| self.resolved(expr), |widths| in_meaning(expr, widths));
            let (own, other) = (resolved(&own), other.map(resolved));
            other.iter().chain([&own]).for_each(|expr| self.add(expr));
            if let Build::Apply { op, operands, .. } = step {
                let operands = operands.iter().map(|&step| widths[usize::from(step)].clone());
                self.add_meanings(*op, &[own.clone()].into_iter().chain(operands).collect::<Vec<_>>(), depth);
            }
            widths.push(own);
        }
    }

    /// Adds the probes in the meanings of `op`. `widths` are those of the result and of each operand.
    fn add_meanings(&mut self, op: Op, widths: &[Expr], depth: u32) {
        let meanings = &self.space.tables.meanings;
        if depth == MAX_MEANING_DEPTH || widths.iter().all(|width| self.axes_of(width) == Some(0)) {
            return;
        }
        for entry in meanings.index.entries(op).iter().filter(|entry| !entry.swapped) {
            let meaning = &meanings.rules[entry.pattern as usize];
            for (term, width) in meaning.pattern.terms.iter().zip(widths) {
                if let WidthTest::Is(stated) = term.width {
                    self.add(&apply(Function::Equal, [width.clone(), Expr::Number(stated.into())]));
                }
            }
            meaning.pattern.guards.iter().for_each(|guard| self.add(&in_meaning(guard, widths)));
            self.add_steps(&meaning.template.steps, Some(widths), depth + 1);
        }
    }

    /// Adds the requirements for `term` to be well typed. They only steer the search: building an obligation
    /// checks the types again.
    fn add_typing(&mut self, term: usize) {
        use Function::*;

        let (space, own, n) = (self.space, width(term), Expr::Number);
        let (shape, mut needs) = (space.pattern().terms[term].shape, Vec::new());
        if space.axes_of_width(term) != 0 {
            let is_constant = matches!(shape, Shape::AnyConstant | Shape::Literal(_));
            let most = if is_constant { MAX_CONSTANT_WIDTH } else { MAX_WIDTH };
            needs.push(apply(AtMost, [n(1), own.clone(), n(most.into())]));
        }
        match shape {
            Shape::Literal(literal) => _ = self.numbers.insert(literal),
            Shape::AnyConstant => needs.push(apply(Equal, [apply(ShiftRight, [number(term), own]), n(0)])),
            Shape::Apply { op, first, arity, .. } => {
                let (first, end) = (usize::from(first), usize::from(first + arity));
                let widths: Vec<_> = [term].into_iter().chain(first..end).map(width).collect();
                self.add_meanings(op, &widths, 0);
                let a = width(first);
                match op {
                    Op::ZEXT | Op::SEXT | Op::ANYEXT | Op::FPEXT => needs.push(apply(AtMost, [a, own])),
                    Op::FPTRUNC => needs.push(apply(AtMost, [own, a])),
                    Op::UMUL_WIDE | Op::SMUL_WIDE => {
                        needs.push(apply(Equal, [apply(Add, [a.clone(), a]), own]))
                    }
                    Op::CONCAT => needs.push(apply(Equal, [apply(Add, [a, width(first + 1)]), own])),
                    Op::BSWAP => needs.push(apply(Equal, [apply(Remainder, [own, n(16)]), n(0)])),
                    Op::SEXT_INREG => needs.push(apply(AtMost, [n(1), self.constant(first + 1), own])),
                    Op::EXTRACT => {
                        let end = apply(Add, [self.constant(first + 1), own.clone()]);
                        needs.extend([apply(AtMost, [own, a.clone()]), apply(AtMost, [end, a])]);
                    }
                    _ if arity >= 2
                        && space.tables.operators[op].operands.last()
                            == Some(&Sort::Fixed(Access::WIDTH)) =>
                    {
                        let pointers =
                            space.tables.layout.address_spaces.iter().map(|it| n(it.pointer_bits.into()));
                        needs.push(Expr::apply(
                            Equal,
                            [width(end - 2)].into_iter().chain(pointers).collect::<Vec<_>>(),
                        ));
                        needs.push(apply(AtMost, [number(end - 1), if op == Op::STORE { a } else { own }]));
                    }
                    _ => {}
                }
            }
            Shape::Any | Shape::Same(_) => {}
        }
        needs.into_iter().for_each(|need| self.push(ProbeRole::Requirement, need));
    }

    fn constant(&self, term: usize) -> Expr {
        match self.space.pattern().terms[term].shape {
            Shape::Literal(literal) => Expr::Number(literal),
            _ => self.resolved(&number(term)),
        }
    }
}

/// Rewrites an expression of a meaning whose terms have these `widths`. Any other leaf becomes a mode, which
/// marks it as depending on more than sizes.
fn in_meaning(expr: &Expr, widths: &[Expr]) -> Expr {
    substituted(expr, &|leaf| match *leaf {
        Expr::Number(_) => leaf.clone(),
        Expr::Fact(Fact::Width, term) => widths[usize::from(term)].clone(),
        _ => Expr::Mode(0),
    })
}

/// Evaluates probes as the matcher would: each term is a value of which only its sizes are known.
pub struct Evaluator {
    facts: Vec<Facts>,
    bindings: Bindings<usize>,
}

impl Evaluator {
    pub fn new(terms: usize) -> Self {
        let bindings = Bindings { values: std::array::from_fn(|term| term), ..Bindings::default() };
        Self { facts: vec![Facts::default(); terms], bindings }
    }

    pub fn move_to(&mut self, sizes: &Sizes) {
        for ((facts, &width), number) in self.facts.iter_mut().zip(&sizes.widths).zip(&sizes.numbers) {
            (facts.width, facts.ones) = (width, number.unwrap_or(0) as u128);
        }
        self.bindings.root_width = sizes.widths[0];
    }

    pub fn value(&self, probe: &Probe) -> i128 {
        probe.expr.eval(self, &self.bindings)
    }
}

impl Graph<usize> for Evaluator {
    fn nodes(&self, _value: usize) -> &[Node<usize>] {
        &[]
    }

    fn facts(&self, value: usize) -> &Facts {
        &self.facts[value]
    }
}
