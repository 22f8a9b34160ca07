//! Reads the terms of one declaration, infers their widths, and turns them into a pattern and templates.

mod lower;

use super::form::{Form, Parsed, parse_float, parse_integer};
use super::widths::{Relation, WidthVar, Widths};
use super::{Expr, Tables};
use crate::rules::term::{Access, Op, Sort};

/// In one declaration. The built-in division of 64 bits needs a quarter of this.
const MAX_TERMS: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TermId(usize);

#[derive(Debug)]
struct Term<'f> {
    form: &'f Form,
    width: WidthVar,
    kind: Kind<'f>,
}

#[derive(Debug)]
enum Kind<'f> {
    /// `?x` or `#c`.
    Variable(&'f str),
    /// `(as ?x TERM)`.
    Named(&'f str, TermId),
    Integer(i128),
    Float(f64),
    Computed(&'f Form),
    /// Where the upper half starts: the width of this half.
    HalfOffset(WidthVar),
    /// `(part ?m BYTES BITS)`.
    Part(&'f Form, &'f Form, &'f Form),
    Apply(Op, Vec<TermId>),
}

/// Use it in this order: `read` every term, then `pattern`, then `template` and `expr`.
pub struct Terms<'f, 't> {
    tables: &'t Tables,
    terms: Vec<Term<'f>>,
    pub widths: Widths,
    variable_widths: Vec<(&'f str, WidthVar)>,
    named_widths: Vec<(&'f str, WidthVar)>,
    lets: Vec<(&'f str, TermId)>,
    /// Each `lo` and `hi`, with its operand.
    halves: Vec<(TermId, TermId)>,
    /// The position in the pattern of each variable.
    bound: Vec<(&'f str, u8)>,
    computed: Vec<(&'f str, Expr)>,
    /// Constants of a template take the width of where they stand; those of a pattern have one width.
    reading_pattern: bool,
}

impl<'f, 't> Terms<'f, 't> {
    pub fn new(tables: &'t Tables) -> Self {
        Self {
            tables,
            terms: Vec::new(),
            widths: Widths::default(),
            variable_widths: Vec::new(),
            named_widths: Vec::new(),
            lets: Vec::new(),
            halves: Vec::new(),
            bound: Vec::new(),
            computed: Vec::new(),
            reading_pattern: true,
        }
    }

    pub fn read_pattern(&mut self, form: &'f Form) -> Parsed<TermId> {
        self.reading_pattern = true;
        self.read(form)
    }

    pub fn read_template(&mut self, form: &'f Form) -> Parsed<TermId> {
        self.reading_pattern = false;
        self.read(form)
    }

    pub fn width_of(&self, term: TermId) -> WidthVar {
        self.terms[term.0].width
    }

    /// Requires `term` to have the `wanted` width.
    pub fn require(&mut self, term: TermId, wanted: WidthVar) -> Parsed<()> {
        let Term { form, width, .. } = self.terms[term.0];
        self.widths.unify(width, wanted).map_err(|(found, wanted)| {
            form.place.mistake(format!("`{form}` has {found} bits where {wanted} are needed"))
        })
    }

    fn read(&mut self, form: &'f Form) -> Parsed<TermId> {
        if self.terms.len() + self.lets.len() > MAX_TERMS {
            let mistake = form.place.mistake(format!("a declaration may have at most {MAX_TERMS} terms"));
            return Err(mistake.help("share terms with `let`, or write several rules"));
        }
        let (head, arguments) = match form.as_atom() {
            Some(text) => (text, None),
            None => form.call().map(|(head, arguments)| (head, Some(arguments)))?,
        };
        let (name, annotation) =
            head.split_once(':').map_or((head, None), |(name, width)| (name, Some(width)));
        let term = match arguments {
            Some(arguments) => self.read_list(form, name, arguments)?,
            None => self.read_atom(form, name),
        };
        if let Some(annotation) = annotation {
            let width = match annotation.parse() {
                Ok(width) => self.widths.fixed(width),
                Err(_) => width_called(&mut self.named_widths, annotation, &mut self.widths),
            };
            self.require(term, width)?;
        }
        Ok(term)
    }

    fn read_atom(&mut self, form: &'f Form, name: &'f str) -> TermId {
        if let Some(&(_, shared)) = self.lets.iter().rev().find(|(known, _)| *known == name) {
            return shared;
        }
        if name.starts_with('?') || name.starts_with('#') && self.reading_pattern {
            let width = width_called(&mut self.variable_widths, name, &mut self.widths);
            return self.push(form, width, Kind::Variable(name));
        }
        let number = parse_integer(name).map(Kind::Integer).or_else(|| parse_float(name).map(Kind::Float));
        self.push_free(form, number.unwrap_or(Kind::Computed(form)))
    }

    fn read_list(&mut self, form: &'f Form, name: &'f str, arguments: &'f [Form]) -> Parsed<TermId> {
        match (name, arguments) {
            ("const", [expr]) => Ok(self.push_free(form, Kind::Computed(expr))),
            _ if Expr::starts_constant(name) => Ok(self.push_free(form, Kind::Computed(form))),
            ("part", [access, bytes, bits]) if !self.reading_pattern => {
                let width = self.widths.fixed(Access::WIDTH);
                Ok(self.push(form, width, Kind::Part(access, bytes, bits)))
            }
            ("as", [variable, inner]) if self.reading_pattern => {
                let (name, inner) = (variable.atom()?, self.read(inner)?);
                let width = width_called(&mut self.variable_widths, name, &mut self.widths);
                self.require(inner, width)?;
                Ok(self.push(form, width, Kind::Named(name, inner)))
            }
            ("let", [bindings, body]) if !self.reading_pattern => {
                let outer = self.lets.len();
                for binding in bindings.list()? {
                    let (name, [value]) = binding.call()? else {
                        return Err(binding.expected("`(?name TERM)`"));
                    };
                    let value = self.read(value)?;
                    self.lets.push((name, value));
                }
                let body = self.read(body);
                self.lets.truncate(outer);
                body
            }
            ("not" | "neg" | "trunc" | "lo" | "hi", [operand]) => self.read_shorthand(form, name, operand),
            _ => {
                let operators = &self.tables.operators;
                let op =
                    operators.named(name).ok_or_else(|| form.unknown("operator", name, operators.names()))?;
                let operands = arguments.iter().map(|argument| self.read(argument)).collect::<Parsed<_>>()?;
                self.apply(form, op, operands)
            }
        }
    }

    fn read_shorthand(&mut self, form: &'f Form, name: &str, operand: &'f Form) -> Parsed<TermId> {
        let operand = self.read(operand)?;
        let half = self.widths.fresh();
        let constant = match name {
            "not" => Kind::Integer(-1),
            "hi" => Kind::HalfOffset(half),
            _ => Kind::Integer(0),
        };
        let constant = self.push_free(form, constant);
        let term = match name {
            "not" => self.apply(form, Op::XOR, vec![operand, constant])?,
            "neg" => self.apply(form, Op::SUB, vec![constant, operand])?,
            _ => self.apply(form, Op::EXTRACT, vec![operand, constant])?,
        };
        if matches!(name, "lo" | "hi") {
            self.require(term, half)?;
            self.widths
                .relate(Relation::Sum { whole: self.width_of(operand), low: half, high: half }, form.place);
            self.halves.push((term, operand));
        }
        Ok(term)
    }

    fn apply(&mut self, form: &'f Form, op: Op, operands: Vec<TermId>) -> Parsed<TermId> {
        let operator = &self.tables.operators[op];
        if operands.len() != operator.operands.len() {
            let count = operator.operands.len();
            return Err(form
                .place
                .mistake(format!("`{}` takes {count} operands, unlike `{form}`", operator.name)));
        }
        let width = if let Sort::Fixed(width) = operator.result {
            self.widths.fixed(width)
        } else {
            self.widths.fresh()
        };
        let mut letters = vec![(operator.result, width)];
        for (&sort, &operand) in operator.operands.iter().zip(&operands) {
            let own = self.width_of(operand);
            match (sort, letters.iter().find(|(known, _)| *known == sort)) {
                (Sort::Fixed(fixed), _) => {
                    let fixed = self.widths.fixed(fixed);
                    self.require(operand, fixed)?;
                }
                (Sort::Amount, _) => {
                    self.widths.relate(Relation::Amount { amount: own, shifted: width }, form.place)
                }
                (Sort::Letter(_), Some(&(_, same))) => self.require(operand, same)?,
                (Sort::Letter(_), None) => letters.push((sort, own)),
            }
        }
        let operand_width = |index: usize| self.width_of(operands[index]);
        let relation = match op {
            Op::CONCAT => Some(Relation::Sum { whole: width, low: operand_width(0), high: operand_width(1) }),
            Op::UMUL_WIDE | Op::SMUL_WIDE => {
                Some(Relation::Sum { whole: width, low: operand_width(0), high: operand_width(0) })
            }
            Op::ZEXT | Op::SEXT | Op::ANYEXT | Op::FPEXT => {
                Some(Relation::NoWider { narrow: operand_width(0), wide: width })
            }
            Op::EXTRACT | Op::FPTRUNC => Some(Relation::NoWider { narrow: width, wide: operand_width(0) }),
            _ => None,
        };
        if let Some(relation) = relation {
            self.widths.relate(relation, form.place);
        }
        Ok(self.push(form, width, Kind::Apply(op, operands)))
    }

    fn push(&mut self, form: &'f Form, width: WidthVar, kind: Kind<'f>) -> TermId {
        self.terms.push(Term { form, width, kind });
        TermId(self.terms.len() - 1)
    }

    fn push_free(&mut self, form: &'f Form, kind: Kind<'f>) -> TermId {
        let width = self.widths.fresh();
        self.push(form, width, kind)
    }
}

fn width_called<'f>(known: &mut Vec<(&'f str, WidthVar)>, name: &'f str, widths: &mut Widths) -> WidthVar {
    known.iter().find(|(other, _)| *other == name).map(|&(_, width)| width).unwrap_or_else(|| {
        known.push((name, widths.fresh()));
        known[known.len() - 1].1
    })
}
