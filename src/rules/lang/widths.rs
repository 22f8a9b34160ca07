//! Width inference: unification, plus the sums and amounts that unification cannot express.

use super::Expr;
use super::expr::Function;
use super::form::{Parsed, Place};
use crate::index::DisjointSets;
use crate::rules::term::{MAX_AMOUNT_WIDTH, Width};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WidthVar(usize);

#[derive(Debug, Default)]
pub struct Widths {
    equal: DisjointSets,
    values: Vec<Option<Expr>>,
    relations: Vec<(Relation, Place)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Relation {
    Sum { whole: WidthVar, low: WidthVar, high: WidthVar },
    Amount { amount: WidthVar, shifted: WidthVar },
    NoWider { narrow: WidthVar, wide: WidthVar },
}

impl Widths {
    pub fn fresh(&mut self) -> WidthVar {
        self.values.push(None);
        WidthVar(self.equal.push())
    }

    pub fn fixed(&mut self, width: Width) -> WidthVar {
        let var = self.fresh();
        self.set(var, Expr::Number(width.into()));
        var
    }

    fn root(&self, var: WidthVar) -> WidthVar {
        WidthVar(self.equal.find(var.0))
    }

    pub fn value(&self, var: WidthVar) -> Option<&Expr> {
        self.values[self.root(var).0].as_ref()
    }

    pub fn number(&self, var: WidthVar) -> Option<i128> {
        self.value(var)?.number()
    }

    pub fn set(&mut self, var: WidthVar, value: Expr) {
        let root = self.root(var);
        self.values[root.0] = Some(value);
    }

    /// Fails with the two widths if both are known and differ.
    pub fn unify(&mut self, a: WidthVar, b: WidthVar) -> Result<(), (i128, i128)> {
        let (a, b) = (self.root(a), self.root(b));
        match (self.number(a), self.number(b)) {
            (Some(first), Some(second)) if first != second => return Err((first, second)),
            (Some(_), _) => self.equal.absorb(a.0, b.0),
            (None, _) => self.equal.absorb(b.0, a.0),
        }
        Ok(())
    }

    pub fn relate(&mut self, relation: Relation, place: Place) {
        self.relations.push((relation, place));
    }

    /// Gives a value to each width that the relations determine, and checks those that are numbers.
    pub fn propagate(&mut self) -> Parsed<()> {
        while let Some(((var, value), place)) =
            self.relations.iter().find_map(|&(relation, place)| Some((self.deduce(relation)?, place)))
        {
            self.set(var, value.within_limit(place)?);
        }
        for &(relation, place) in &self.relations {
            let complaint = match relation {
                Relation::Sum { whole, low, high } => match [whole, low, high].map(|var| self.number(var)) {
                    [Some(whole), Some(low), Some(high)] if low + high != whole || low.min(high) < 1 => {
                        format!("parts of {low} and {high} bits do not make {whole}")
                    }
                    _ => continue,
                },
                Relation::Amount { amount, shifted } => match [amount, shifted].map(|var| self.number(var)) {
                    [Some(amount), Some(shifted)] if amount != shifted.min(MAX_AMOUNT_WIDTH.into()) => {
                        format!("a value of {shifted} bits cannot be shifted by an amount of {amount} bits")
                    }
                    _ => continue,
                },
                Relation::NoWider { narrow, wide } => match [narrow, wide].map(|var| self.number(var)) {
                    [Some(narrow), Some(wide)] if narrow > wide => {
                        format!("{narrow} bits do not fit in {wide}")
                    }
                    _ => continue,
                },
            };
            return Err(place.mistake(complaint));
        }
        Ok(())
    }

    fn deduce(&self, relation: Relation) -> Option<(WidthVar, Expr)> {
        let apply = |function: Function, a: &Expr, b: &Expr| Expr::apply(function, [a.clone(), b.clone()]);
        match relation {
            Relation::Sum { whole, low, high } => match [whole, low, high].map(|var| self.value(var)) {
                [None, Some(a), Some(b)] => Some((whole, apply(Function::Add, a, b))),
                [Some(all), None, Some(part)] => Some((low, apply(Function::Subtract, all, part))),
                [Some(all), Some(part), None] => Some((high, apply(Function::Subtract, all, part))),
                [Some(all), None, None] if self.root(low) == self.root(high) => {
                    Some((low, apply(Function::Divide, all, &Expr::Number(2))))
                }
                _ => None,
            },
            Relation::Amount { amount, shifted } if self.value(amount).is_none() => Some((
                amount,
                apply(Function::Min, self.value(shifted)?, &Expr::Number(MAX_AMOUNT_WIDTH.into())),
            )),
            _ => None,
        }
    }
}
