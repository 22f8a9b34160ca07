//! From terms whose widths are inferred to the flat patterns and templates that the matcher runs.

use super::{Kind, TermId, Terms};
use crate::rules::lang::clauses::Clauses;
use crate::rules::lang::expr::{Fact, Function, Scope};
use crate::rules::lang::form::{Form, Parsed};
use crate::rules::lang::pattern::PatternTerm;
use crate::rules::lang::{Build, Expr, MAX_PATTERN_TERMS, Pattern, Shape, Template, WidthTest};
use crate::rules::term::{Width, float_literal};

impl<'f> Terms<'f, '_> {
    /// The pattern under `root`, guarded by the `if` clauses. Settles every width of the declaration.
    pub fn pattern(&mut self, root: TermId, clauses: &Clauses<'f>) -> Parsed<Pattern> {
        self.widths.propagate()?;
        let (mut order, mut pattern) = (vec![root], Pattern::default());
        while let Some(&next) = order.get(pattern.terms.len()) {
            if order.len() > MAX_PATTERN_TERMS {
                let message = format!("a pattern may have at most {MAX_PATTERN_TERMS} terms");
                return Err(self.terms[root.0].form.place.mistake(message));
            }
            let position = pattern.terms.len() as u8;
            let width = self.width_test(next, position)?;
            let shape = self.shape(position, &mut order)?;
            pattern.terms.push(PatternTerm { shape, width });
        }
        for definition in clauses.items("where") {
            self.define(definition, &mut pattern)?;
        }
        self.widths.propagate()?;
        for (position, &term) in order.iter().enumerate() {
            self.constrain(term, position as u8, &mut pattern)?;
        }
        for guard in clauses.items("if") {
            pattern.guards.push(self.expr(guard)?);
        }
        pattern.guards.retain(|guard| guard.number().is_none_or(|number| number == 0));
        pattern.names = self.bound.iter().map(|&(name, term)| (name.to_owned(), term)).collect();
        Ok(pattern)
    }

    fn width_test(&mut self, term: TermId, position: u8) -> Parsed<WidthTest> {
        let width = self.width_of(term);
        Ok(match self.widths.value(width) {
            Some(&Expr::Fact(Fact::Width, earlier)) => WidthTest::Like(earlier),
            Some(_) => WidthTest::Is(self.fixed_width(term)?),
            None => {
                self.widths.set(width, Expr::Fact(Fact::Width, position));
                WidthTest::Any
            }
        })
    }

    fn fixed_width(&self, term: TermId) -> Parsed<Width> {
        let width = self.widths.number(self.width_of(term)).and_then(|width| width.try_into().ok());
        width.ok_or_else(|| {
            self.terms[term.0].form.expected("a term of one fixed width").help("add one, as in `1.0:32`")
        })
    }

    fn shape(&mut self, position: u8, order: &mut Vec<TermId>) -> Parsed<Shape> {
        let term = order[usize::from(position)];
        Ok(match self.terms[term.0].kind {
            Kind::Variable(name) => match self.position_of(name) {
                Some(earlier) => Shape::Same(earlier),
                None => {
                    self.bound.push((name, position));
                    if name.starts_with('#') { Shape::AnyConstant } else { Shape::Any }
                }
            },
            Kind::Named(name, _) if self.position_of(name).is_some() => {
                return Err(self.terms[term.0]
                    .form
                    .place
                    .mistake(format!("`as` must be the outermost use of `{name}`")));
            }
            Kind::Named(name, inner) => {
                self.bound.push((name, position));
                order[usize::from(position)] = inner;
                self.shape(position, order)?
            }
            Kind::Integer(number) => Shape::Literal(number),
            Kind::Float(number) => Shape::Literal(self.float(term, number)?),
            Kind::Computed(_) | Kind::HalfOffset(_) | Kind::Part(..) => Shape::AnyConstant,
            Kind::Apply(op, ref operands) => {
                order.extend(operands);
                Pattern::application(op, (order.len() - operands.len()) as u8, &self.tables.operators)
            }
        })
    }

    fn float(&self, term: TermId, number: f64) -> Parsed<i128> {
        let bits = float_literal(number, self.fixed_width(term)?);
        bits.map(|bits| bits as i128)
            .ok_or_else(|| self.terms[term.0].form.expected("a float of 16, 32 or 64 bits"))
    }

    /// Reads one `(NAME EXPR)` of a `where` clause. The name may also be used as a width.
    fn define(&mut self, definition: &'f Form, pattern: &mut Pattern) -> Parsed<()> {
        let (name, [value]) = definition.call()? else { return Err(definition.expected("`(NAME VALUE)`")) };
        let value = self.expr(value)?;
        if let Some(&(_, width)) = self.named_widths.iter().find(|(known, _)| *known == name) {
            match self.widths.value(width) {
                Some(matched) => {
                    pattern.guards.push(Expr::apply(Function::Equal, [matched.clone(), value.clone()]))
                }
                None => self.widths.set(width, value.clone()),
            }
        }
        self.computed.push((name, value));
        Ok(())
    }

    /// Adds the tests of `term` that need the rest of the match.
    fn constrain(&self, term: TermId, position: u8, pattern: &mut Pattern) -> Parsed<()> {
        if let Some(&(_, whole)) = self.halves.iter().find(|(half, _)| *half == term) {
            let doubled = Expr::apply(Function::Multiply, [self.width(term)?, Expr::Number(2)]);
            pattern.guards.push(Expr::apply(Function::Equal, [doubled, self.width(whole)?]));
        }
        if matches!(self.terms[term.0].kind, Kind::Computed(_) | Kind::HalfOffset(_)) {
            match self.constant(term)? {
                Some(Expr::Number(number)) => {
                    pattern.terms[usize::from(position)].shape = Shape::Literal(number)
                }
                value => {
                    let mask = Expr::apply(Function::Mask, [self.width(term)?]);
                    let cut =
                        Expr::apply(Function::BitAnd, value.into_iter().chain([mask]).collect::<Vec<_>>());
                    pattern
                        .guards
                        .push(Expr::apply(Function::Equal, [Expr::Fact(Fact::Unsigned, position), cut]));
                }
            }
        }
        Ok(())
    }

    pub fn position_of(&self, variable: &str) -> Option<u8> {
        self.bound.iter().find(|(name, _)| *name == variable).map(|&(_, position)| position)
    }

    pub fn expr(&self, form: &Form) -> Parsed<Expr> {
        Expr::parse(form, self)
    }

    pub fn width(&self, term: TermId) -> Parsed<Expr> {
        let form = self.terms[term.0].form;
        self.widths.value(self.width_of(term)).cloned().ok_or_else(|| {
            form.place
                .mistake(format!("cannot tell the width of `{form}`"))
                .help("write it, as in `(zext:32 ?x)` or `1:32`")
        })
    }

    fn constant(&self, term: TermId) -> Parsed<Option<Expr>> {
        Ok(Some(match self.terms[term.0].kind {
            Kind::Integer(number) => Expr::Number(number),
            Kind::Float(number) => Expr::Number(self.float(term, number)?),
            Kind::Computed(form) => self.expr(form)?,
            Kind::HalfOffset(half) => return Ok(self.widths.value(half).cloned()),
            _ => return Ok(None),
        }))
    }

    /// The steps that build the term under `root`.
    pub fn template(&self, root: TermId) -> Parsed<Template> {
        let mut steps = Vec::new();
        self.build(root, &mut vec![None; self.terms.len()], &mut steps)?;
        Ok(Template { steps })
    }

    fn build(&self, term: TermId, built: &mut [Option<u16>], steps: &mut Vec<Build>) -> Parsed<u16> {
        if let Some(step) = built[term.0] {
            return Ok(step);
        }
        let form = self.terms[term.0].form;
        let step = match self.terms[term.0].kind {
            Kind::Variable(_) | Kind::Named(..) => Build::Matched(self.variable(form)?),
            Kind::Part(access, bytes, bits) => Build::Part {
                access: self.variable(access)?,
                bytes: self.expr(bytes)?,
                bits: self.expr(bits)?,
            },
            Kind::Apply(op, ref operands) => {
                let operands = operands
                    .iter()
                    .map(|&operand| self.build(operand, built, steps))
                    .collect::<Parsed<_>>()?;
                Build::Apply { op, width: self.width(term)?, operands }
            }
            _ => {
                let width = self.width(term)?;
                Build::Constant {
                    width,
                    value: self.constant(term)?.ok_or_else(|| form.expected("a known width"))?,
                }
            }
        };
        steps.push(step);
        Ok(*built[term.0].insert(steps.len() as u16 - 1))
    }
}

impl Scope for Terms<'_, '_> {
    fn variable(&self, form: &Form) -> Parsed<u8> {
        let name = form.atom()?.split(':').next().unwrap_or("");
        self.position_of(name).ok_or_else(|| {
            form.unknown("variable", name, self.bound.iter().map(|(name, _)| *name))
                .help("the pattern must bind it")
        })
    }

    fn number(&self, form: &Form, name: &str) -> Parsed<Expr> {
        let name = name.split(':').next().unwrap_or("");
        let computed = self.computed.iter().rev().find(|(known, _)| *known == name).map(|(_, value)| value);
        let width = || self.widths.value(self.named_widths.iter().find(|(known, _)| *known == name)?.1);
        computed.or_else(width).cloned().ok_or_else(|| {
            let known = self
                .computed
                .iter()
                .map(|(name, _)| *name)
                .chain(self.named_widths.iter().map(|(name, _)| *name));
            form.unknown("name", name, known.filter(|known| *known != name))
        })
    }

    fn modes(&self) -> &[String] {
        &self.tables.modes
    }
}
