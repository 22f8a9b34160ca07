//! The values of patterns and templates.

use super::{Built, LaneBits, MAX_WIDTH, ProblemBuilder, Stop, TOO_WIDE, WaveValue, operators};
use crate::rules::lang::{Argument, Build, Expr, Fact, Function, Pattern, Shape, Template};
use crate::rules::term::{MAX_CONSTANT_WIDTH, Op, Width};
use crate::verify::prove::claim::Claim;
use crate::verify::prove::obligation::Role;
use crate::verify::prove::sizes::Sizes;

/// What the terms of a pattern stand for.
pub struct Scope<'c> {
    pub terms: Vec<WaveValue<'c>>,
    /// Facts are exact and not just bounds, as in the conditions of an instruction.
    pub knows_all: bool,
}

impl<'c> ProblemBuilder<'c> {
    /// Any values that match the claim's pattern and its guards.
    pub(super) fn matched(&mut self, claim: Claim<'_>, sizes: &Sizes) -> Built<Scope<'c>> {
        let (pattern, Sizes { widths, numbers }) = (claim.parts().2, sizes);
        let terms = widths.iter().map(|&width| WaveValue::new(width, Vec::new())).collect();
        let mut scope = Scope { terms, knows_all: false };
        let asks_beyond_widths = |guard: &Expr| {
            guard.any(&|expr| {
                matches!(expr, Expr::Fact(fact, _) if *fact != Fact::Width) || matches!(expr, Expr::Flag(..))
            })
        };
        let (late, early): (Vec<_>, Vec<_>) =
            pattern.guards.iter().partition(|guard| asks_beyond_widths(guard));
        early.into_iter().try_for_each(|guard| self.assume_guard(guard, &scope))?;

        for (position, term) in pattern.terms.iter().enumerate() {
            let width = widths[position];
            scope.terms[position] = match (term.shape, numbers[position]) {
                (Shape::Any, Some(bits)) => self.any_access(bits as Width)?,
                (Shape::Any, None) => self.any_value(width),
                (Shape::AnyConstant, offset) => {
                    let bits = match offset.map(Expr::Number).as_ref().or(fixed_by_guard(pattern, position)) {
                        Some(expr) => self.number(expr, &scope, 0)?.resize(width),
                        None => self.variable(width, Role::Input),
                    };
                    WaveValue { is_constant: true, ..self.in_every_lane(bits) }
                }
                _ => continue,
            };
        }
        let conditions = self.complete(pattern, 0, &mut scope)?;
        conditions.into_iter().try_for_each(|condition| self.assume(condition))?;
        late.into_iter().try_for_each(|guard| self.assume_guard(guard, &scope))?;
        self.assume_flags(pattern, &mut scope)?;
        for (name, term) in &pattern.names {
            let value = &scope.terms[usize::from(*term)];
            if value.access.is_none() {
                self.show(name, value);
            }
        }
        Ok(scope)
    }

    /// Gives a value to `term` and all below it, given the variables. Returns the conditions, one for each
    /// lane, under which its operators are well typed.
    pub(super) fn complete(
        &mut self,
        pattern: &Pattern,
        term: usize,
        scope: &mut Scope<'c>,
    ) -> Built<Vec<Vec<super::Bits<'c>>>> {
        let (width, mut conditions) = (scope.terms[term].width, Vec::new());
        if !scope.terms[term].lanes.is_empty() {
            return Ok(conditions);
        }
        scope.terms[term] = match pattern.terms[term].shape {
            Shape::Literal(number) => {
                WaveValue { is_constant: true, ..self.in_every_lane(self.circuit.constant(width, number)) }
            }
            Shape::Same(earlier) if contains(pattern, earlier.into(), term) => return Err(Stop::NoMatch),
            Shape::Same(earlier) => {
                conditions = self.complete(pattern, earlier.into(), scope)?;
                scope.terms[usize::from(earlier)].clone()
            }
            Shape::Apply { op, first, arity, .. } => {
                let operands = usize::from(first)..usize::from(first + arity);
                for operand in operands.clone() {
                    conditions.extend(self.complete(pattern, operand, scope)?);
                }
                conditions.extend(operators::constant_fits(op, width, &scope.terms[operands.clone()]));
                self.apply(op, width, &scope.terms[operands])?
            }
            Shape::Any | Shape::AnyConstant => self.any_value(width),
        };
        Ok(conditions)
    }

    pub(super) fn template(&mut self, template: &Template, scope: &Scope<'c>) -> Built<WaveValue<'c>> {
        let mut built = Vec::new();
        for step in &template.steps {
            built.push(self.step(step, &built, scope)?);
        }
        built.pop().ok_or(Stop::NoMatch)
    }

    pub(super) fn step(
        &mut self,
        step: &Build,
        built: &[WaveValue<'c>],
        scope: &Scope<'c>,
    ) -> Built<WaveValue<'c>> {
        match step {
            Build::Matched(term) => Ok(scope.terms[usize::from(*term)].clone()),
            Build::Constant { width, value } => {
                let width = Some(self.size(width, scope)?).filter(|&width| width > 0);
                let width = width.ok_or(Stop::Meaningless(operators::ILL_TYPED))?;
                let lanes = (0..self.active.len()).map(|lane| {
                    let number = self.number(value, scope, lane)?;
                    Ok(LaneBits::exact(if width > MAX_CONSTANT_WIDTH {
                        number.sext(width)
                    } else {
                        number.resize(width)
                    }))
                });
                Ok(WaveValue { is_constant: true, ..WaveValue::new(width, lanes.collect::<Built<_>>()?) })
            }
            Build::Part { access, bytes, bits } => {
                let (bytes, bits) = (self.size(bytes, scope)?, self.size(bits, scope)?);
                self.part_of_access(&scope.terms[usize::from(*access)], bytes, bits)
            }
            Build::Apply { op, width, operands } => {
                let width = self.size(width, scope)?;
                let operands: Vec<_> =
                    operands.iter().map(|&step| built[usize::from(step)].clone()).collect();
                let value = self.apply(*op, width, &operands)?;
                if let Some(fits) = operators::constant_fits(*op, width, &operands) {
                    self.require(fits, operators::ILL_TYPED);
                }
                Ok(WaveValue {
                    is_constant: *op != Op::UNDEF && operands.iter().all(|it| it.is_constant),
                    ..value
                })
            }
        }
    }

    fn size(&mut self, expr: &Expr, scope: &Scope<'c>) -> Built<Width> {
        let size = self.number(expr, scope, 0)?.value();
        let size = size.ok_or(Stop::Unsupported("a width depends on what is known of a value"))?;
        let size = Width::try_from(size).map_err(|_| Stop::Meaningless(operators::ILL_TYPED))?;
        if size <= MAX_WIDTH { Ok(size) } else { Err(TOO_WIDE) }
    }
}

/// Whether `inner` is `outer`, or lies below it.
fn contains(pattern: &Pattern, outer: usize, inner: usize) -> bool {
    let (mut pending, mut seen) = (vec![outer], 0u64);
    while let Some(term) = pending.pop() {
        match pattern.terms[term].shape {
            _ if seen >> term & 1 != 0 => {}
            Shape::Apply { first, arity, .. } => {
                pending.extend(usize::from(first)..usize::from(first + arity))
            }
            Shape::Same(earlier) => pending.push(earlier.into()),
            _ => {}
        }
        seen |= 1 << term;
    }
    seen >> inner & 1 != 0
}

/// What a guard says that the constant at `position` equals, if widths and earlier variables give that.
pub fn fixed_by_guard(pattern: &Pattern, position: usize) -> Option<&Expr> {
    let is_known =
        |term: usize| term < position && matches!(pattern.terms[term].shape, Shape::Any | Shape::AnyConstant);
    let is_unknown = |expr: &Expr| match *expr {
        Expr::Fact(Fact::Width, _) => false,
        Expr::Fact(_, term) | Expr::Flag(_, term) => !is_known(term.into()),
        _ => false,
    };
    pattern.guards.iter().find_map(|guard| match guard {
        Expr::Apply(Function::Equal, sides) => match &sides[..] {
            [Expr::Fact(Fact::Unsigned, term), value] if usize::from(*term) == position => {
                (!value.any(&is_unknown)).then_some(value)
            }
            _ => None,
        },
        _ => None,
    })
}

/// Whether the term at `position` is a constant that needs a value before the claim's widths are known.
pub fn is_offset(claim: Claim<'_>, position: usize) -> bool {
    let pattern = claim.parts().2;
    pattern.terms[position].shape == Shape::AnyConstant
        && decides_a_width(claim, position)
        && fixed_by_guard(pattern, position).is_none()
}

fn decides_a_width(claim: Claim<'_>, position: usize) -> bool {
    let mentions = |size: &Expr| {
        size.any(&|expr| matches!(*expr, Expr::Fact(fact, term) if fact != Fact::Width && usize::from(term) == position))
    };
    let decides = |step: &Build| match step {
        Build::Matched(_) => false,
        Build::Constant { width, .. } | Build::Apply { width, .. } => mentions(width),
        Build::Part { bytes, bits, .. } => mentions(bytes) || mentions(bits),
    };
    match claim {
        Claim::Rule(rule) => rule.template.steps.iter().any(decides),
        Claim::Tile(tile) => tile
            .arguments
            .iter()
            .any(|argument| matches!(argument, Argument::Value(step, _) if decides(step))),
    }
}
