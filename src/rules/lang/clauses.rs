//! The optional parts of a declaration: bare words and `(name ...)` lists, in any order.

use super::form::{Form, Parsed};

pub struct Clauses<'f>(&'f [Form]);

impl<'f> Clauses<'f> {
    /// Checks that each of `forms` has one of the `allowed` names.
    pub fn new(forms: &'f [Form], allowed: &[&'static str]) -> Parsed<Self> {
        for form in forms {
            let name = name_of(form).ok_or_else(|| form.expected("a clause"))?;
            if !allowed.contains(&name) {
                let mistake = form.unknown("clause", name, allowed.iter().copied());
                return Err(mistake.help(format!("the clauses here are: {}", allowed.join(", "))));
            }
        }
        Ok(Self(forms))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|form| name_of(form) == Some(name))
    }

    /// Each clause called `name`, with its arguments.
    pub fn each(&self, name: &'static str) -> impl Iterator<Item = (&'f Form, &'f [Form])> + use<'f> {
        self.0
            .iter()
            .filter(move |form| name_of(form) == Some(name))
            .map(|form| (form, form.as_call().map_or(&[][..], |call| call.1)))
    }

    /// The arguments of all clauses called `name`, joined.
    pub fn items(&self, name: &'static str) -> impl Iterator<Item = &'f Form> + use<'f> {
        self.each(name).flat_map(|(_, arguments)| arguments)
    }

    /// The argument of the last clause called `name`, so that a use of a macro can override the macro.
    pub fn one(&self, name: &'static str) -> Parsed<Option<&'f Form>> {
        match self.each(name).last() {
            None => Ok(None),
            Some((_, [argument])) => Ok(Some(argument)),
            Some((clause, _)) => Err(clause.expected(&format!("`({name} VALUE)`"))),
        }
    }

    pub fn number<T: TryFrom<i128>>(&self, name: &'static str) -> Parsed<Option<T>> {
        self.one(name)?.map(Form::number).transpose()
    }

    pub fn text(&self, name: &'static str) -> Parsed<Option<&'f str>> {
        self.one(name)?.map(Form::atom).transpose()
    }
}

fn name_of(form: &Form) -> Option<&str> {
    form.as_atom().or_else(|| Some(form.as_call()?.0))
}
