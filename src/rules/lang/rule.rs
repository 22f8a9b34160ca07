//! Rewrite rules: `(KIND NAME PATTERN => TEMPLATE CLAUSE...)`.

use serde::{Deserialize, Serialize};

use super::clauses::Clauses;
use super::expr::Fact;
use super::form::{Form, Parsed};
use super::term::Terms;
use super::{Expr, Lazy, Pattern, PatternIndex, Place, Shape, Tables};
use crate::rules::term::Op;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    pub name: String,
    pub place: Place,
    pub pattern: Pattern,
    pub template: Template,
    pub exactness: Exactness,
    pub bound: Option<Bound>,
}

/// How far an inexact rule's result may be from the pattern's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bound {
    pub ulps: u32,
    /// The error is measured in the ulps of this float, where that is larger than the result.
    pub scale: Option<Template>,
    /// Where this is false, nothing is promised.
    pub domain: Option<Template>,
}

/// How the template's value relates to the pattern's. Only exact rules run on an e-graph.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Exactness {
    Exact,
    /// One of the values that the pattern allows: it picks a value for poison or for unspecified bits.
    Refines,
    /// A float result that may differ from the exact one.
    Inexact,
}

/// The steps that build a term, operands first and the root last.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Template {
    pub steps: Vec<Build>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Build {
    /// The value under this term of the pattern.
    Matched(u8),
    Constant {
        width: Expr,
        value: Expr,
    },
    /// The `bits` of a matched access that start `bytes` into it.
    Part {
        access: u8,
        bytes: Expr,
        bits: Expr,
    },
    Apply {
        op: Op,
        width: Expr,
        operands: Box<[u16]>,
    },
}

/// The rules of one kind, in the order written.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RuleSet {
    pub rules: Vec<Lazy<Rule>>,
    pub index: PatternIndex,
}

impl RuleSet {
    pub(super) fn add(&mut self, rule: Rule) {
        self.index.add(self.rules.len(), &rule.pattern);
        self.rules.push(rule.into());
    }
}

/// The four parts that rules, tiles and copies share, and the clauses after them.
pub(super) fn split_arrow<'f>(
    form: &'f Form,
    parts: &'f [Form],
) -> Parsed<(&'f str, &'f Form, &'f Form, &'f [Form])> {
    match parts {
        [name, pattern, arrow, result, clauses @ ..] if arrow.as_atom() == Some("=>") => {
            Ok((name.atom()?, pattern, result, clauses))
        }
        _ => Err(form.place.mistake("expected `NAME PATTERN => RESULT` after the first word")),
    }
}

impl Rule {
    /// Whether the result is just one of the root's operands, as in `x + 0`.
    pub fn yields_an_operand(&self) -> bool {
        let Shape::Apply { arity, .. } = self.pattern.terms[0].shape else { return false };
        matches!(self.template.steps[..], [Build::Matched(term)] if term <= arity)
    }

    /// Reads `(meaning NAME (OPERATOR ?x...) => TERM CLAUSE...)`.
    pub(super) fn parse_meaning(form: &Form, parts: &[Form], tables: &Tables) -> Parsed<Self> {
        let meaning = Self::parse(form, parts, true, tables)?;
        let terms = &meaning.pattern.terms;
        // Only earlier operators may be used, so no meaning depends on itself.
        let is_definition = matches!(terms[0].shape, Shape::Apply { op: defined, .. } if !defined.is_builtin()
            && meaning.template.steps.iter().all(|step| !matches!(step, Build::Apply { op, .. } if *op >= defined)));
        if !is_definition || terms[1..].iter().any(|term| term.shape != Shape::Any) {
            return Err(form.place.mistake(format!("`{}` does not define an operator", meaning.name)).help(
                "apply a declared operator to distinct variables, and use only operators declared before it",
            ));
        }
        Ok(meaning)
    }

    /// `replaces` says that the rule may run before its root is in the graph, and take its place.
    pub(super) fn parse(form: &Form, parts: &[Form], replaces: bool, tables: &Tables) -> Parsed<Self> {
        let (name, left, right, clauses) = split_arrow(form, parts)?;
        let clauses = Clauses::new(clauses, &["if", "where", "refines", "inexact", "ulps-of", "bounded-if"])?;
        let mut terms = Terms::new(tables);
        let (left_term, right_term) = (terms.read_pattern(left)?, terms.read_template(right)?);
        terms.require(right_term, terms.width_of(left_term))?;
        let (own_width, one_bit) = (terms.width_of(left_term), terms.widths.fixed(1));
        let mut read_clause = |name, width| {
            let term = clauses.one(name)?.map(|form| terms.read_template(form)).transpose()?;
            term.map(|term| terms.require(term, width).map(|()| term)).transpose()
        };
        let (scale, domain) = (read_clause("ulps-of", own_width)?, read_clause("bounded-if", one_bit)?);
        let pattern = terms.pattern(left_term, &clauses)?;
        let template = terms.template(right_term)?;
        let [scale, domain] = [scale, domain].map(|term| term.map(|term| terms.template(term)).transpose());
        let (scale, domain) = (scale?, domain?);
        let ulps = clauses.items("inexact").last().map(Form::number).transpose()?;
        let bound = ulps.map(|ulps| Bound { ulps, scale, domain });
        let exactness = match (clauses.has("inexact"), clauses.has("refines")) {
            (true, _) => Exactness::Inexact,
            (_, true) => Exactness::Refines,
            _ => Exactness::Exact,
        };

        let in_guards = |test: fn(&Expr) -> bool| pattern.guards.iter().any(|guard| guard.any(&test));
        let reads_root = in_guards(|expr| matches!(expr, Expr::Fact(fact, 0) if *fact != Fact::Width))
            || template.steps.iter().any(|step| matches!(step, Build::Matched(0)));
        let complaint = if !matches!(pattern.terms[0].shape, Shape::Apply { .. }) {
            "a pattern must start with an operator"
        } else if exactness != Exactness::Exact && !replaces {
            "only `simplify` and `expand` may refine or be inexact; the other kinds state equalities"
        } else if exactness == Exactness::Exact && in_guards(|expr| matches!(expr, Expr::Flag(..))) {
            "a flag holds for one instruction, not for a value; mark this rule `refines` or `inexact`"
        } else if replaces && reads_root {
            "this kind of rule replaces its root, and cannot use it"
        } else {
            return Ok(Self {
                name: name.to_owned(),
                place: form.place,
                pattern,
                template,
                exactness,
                bound,
            });
        };
        Err(form.place.mistake(format!("in `{name}`: {complaint}")))
    }
}
