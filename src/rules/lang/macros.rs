//! Unrolls `for`, `when`, `define` and `macro`, so that a family is written once.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::form::{Form, FormKind, MAX_NESTING, Parsed};

/// Forms produced in one load. The built-in files need about a tenth of this.
const MAX_FORMS: usize = 4_000_000;
const MAX_ATOM_BYTES: usize = 4_096;

#[derive(Clone, Debug, Default)]
pub struct Expander {
    /// What the processor has; `when` tests these.
    pub features: Vec<String>,
    /// What any processor has, so that a misspelt feature is a mistake and not just absent.
    pub known_features: Vec<String>,
    definitions: FxHashMap<Arc<str>, Binding>,
    /// Once the built-in files are read: their number.
    pub first_user_file: Option<u32>,
    /// The built-in ones, and a user's. A user's hides a built-in one from the user's files only.
    macros: [FxHashMap<Arc<str>, Arc<Macro>>; 2],
    depth: usize,
    produced: usize,
}

#[derive(Debug)]
struct Macro {
    parameters: Vec<Arc<str>>,
    body: Vec<Form>,
}

/// What a `{name}` stands for.
#[derive(Clone, Debug)]
enum Binding {
    One(Form),
    Many(Arc<[Form]>),
}

type Scope = Vec<(Arc<str>, Binding)>;

impl Expander {
    pub fn expand_top(&mut self, form: &Form) -> Parsed<Vec<Form>> {
        let mut out = Vec::new();
        self.expand(form, &mut Scope::new(), &mut out)?;
        Ok(out)
    }

    fn expand(&mut self, form: &Form, scope: &mut Scope, out: &mut Vec<Form>) -> Parsed<()> {
        self.count(form, 1, self.depth)?;
        match &form.kind {
            FormKind::Atom(text) if text.contains('{') => {
                let first = out.len();
                self.substitute(form, text, scope, out)?;
                out[first..].iter().try_for_each(|value| self.count_whole(form, value, self.depth))
            }
            FormKind::Atom(_) => {
                out.push(form.clone());
                Ok(())
            }
            FormKind::List(items) => {
                self.depth += 1;
                let expanded = self.expand_list(form, items, scope, out);
                self.depth -= 1;
                expanded
            }
        }
    }

    fn macro_called(&self, head: &Form) -> Option<Arc<Macro>> {
        let ([built_in, users], name) = (&self.macros, head.as_atom()?);
        let is_users = self.first_user_file.is_some_and(|first| head.place.file >= first);
        is_users.then(|| users.get(name)).flatten().or_else(|| built_in.get(name)).cloned()
    }

    /// Counts `forms` that `origin` makes at this `depth` against the limits.
    fn count(&mut self, origin: &Form, forms: usize, depth: usize) -> Parsed<()> {
        self.produced += forms;
        if depth > 2 * MAX_NESTING {
            let mistake = origin.place.mistake("this expands without end, or is nested too deeply");
            return Err(mistake.help("check for a macro that uses itself"));
        }
        if self.produced > MAX_FORMS {
            let mistake = origin.place.mistake(format!("the files expand to more than {MAX_FORMS} forms"));
            return Err(mistake.help("make the families smaller; a guard can stand for many rows"));
        }
        Ok(())
    }

    /// Counts every form in `value`. Sharing makes it cheap to substitute, but its later readers walk all of it.
    fn count_whole(&mut self, origin: &Form, value: &Form, depth: usize) -> Parsed<()> {
        self.count(origin, 1 + value.as_atom().map_or(0, |text| text.len() / size_of::<Form>()), depth)?;
        value.as_list().into_iter().flatten().try_for_each(|item| self.count_whole(origin, item, depth + 1))
    }

    fn expand_each(&mut self, forms: &[Form], scope: &mut Scope, out: &mut Vec<Form>) -> Parsed<()> {
        forms.iter().try_for_each(|form| self.expand(form, scope, out))
    }

    fn expanded(&mut self, forms: &[Form], scope: &mut Scope) -> Parsed<Vec<Form>> {
        let mut out = Vec::with_capacity(forms.len());
        self.expand_each(forms, scope, &mut out)?;
        Ok(out)
    }

    fn expand_list(
        &mut self,
        form: &Form,
        items: &[Form],
        scope: &mut Scope,
        out: &mut Vec<Form>,
    ) -> Parsed<()> {
        match form.as_call() {
            Some(("for", [names, rows, body @ ..])) => self.expand_for(names, rows, body, scope, out),
            Some((word @ ("when" | "unless"), [condition, body @ ..])) => {
                let wanted = self.holds(condition, scope)? == (word == "when");
                self.expand_each(if wanted { body } else { &[] }, scope, out)
            }
            Some(("pick", [condition, yes, no])) => {
                let picked = if self.holds(condition, scope)? { yes } else { no };
                self.expand(picked, scope, out)
            }
            Some(("define", [name, value @ ..])) => {
                let value = Binding::of(self.expanded(value, scope)?);
                self.definitions.insert(name.atom()?.into(), value);
                Ok(())
            }
            Some(("macro", [signature, body @ ..])) => {
                let (name, parameters) = signature.call()?;
                let parameters =
                    parameters.iter().map(|name| name.atom().map(Arc::from)).collect::<Parsed<_>>()?;
                let macros = &mut self.macros[usize::from(self.first_user_file.is_some())];
                match macros.insert(name.into(), Arc::new(Macro { parameters, body: body.to_vec() })) {
                    Some(_) => Err(form.place.mistake(format!("the macro `{name}` is defined twice"))),
                    None => Ok(()),
                }
            }
            Some((word @ ("for" | "when" | "unless" | "pick" | "define" | "macro"), _)) => {
                Err(form.place.mistake(format!("`{word}` has the wrong number of parts in `{form}`")))
            }
            _ => {
                let items = self.expanded(items, scope)?;
                match items.first().and_then(|head| self.macro_called(head)) {
                    Some(called) => self.expand_call(form, &called, &items[1..], out),
                    None => {
                        out.push(Form { place: form.place, kind: FormKind::List(items.into()) });
                        Ok(())
                    }
                }
            }
        }
    }

    fn expand_for(
        &mut self,
        names: &Form,
        rows: &Form,
        body: &[Form],
        scope: &mut Scope,
        out: &mut Vec<Form>,
    ) -> Parsed<()> {
        let outer = scope.len();
        for row in self.expanded(rows.list()?, scope)? {
            let (names, values) = match names.as_list() {
                Some(names) => (names, row.list()?),
                None => (std::slice::from_ref(names), std::slice::from_ref(&row)),
            };
            if names.len() != values.len() {
                return Err(row.expected(&format!("a row of {} items", names.len())));
            }
            for (name, value) in names.iter().zip(values) {
                scope.push((name.atom()?.into(), Binding::One(value.clone())));
            }
            self.expand_each(body, scope, out)?;
            scope.truncate(outer);
        }
        Ok(())
    }

    fn expand_call(
        &mut self,
        call: &Form,
        called: &Macro,
        arguments: &[Form],
        out: &mut Vec<Form>,
    ) -> Parsed<()> {
        let takes_rest = called.parameters.last().is_some_and(|last| last.ends_with("..."));
        let fixed = called.parameters.len() - usize::from(takes_rest);
        if arguments.len() < fixed || arguments.len() > fixed && !takes_rest {
            return Err(call.expected(&format!("the arguments `{}`", called.parameters.join(" "))));
        }
        let values = arguments[..fixed]
            .iter()
            .cloned()
            .map(Binding::One)
            .chain([Binding::Many(arguments[fixed..].into())]);
        let mut scope = called.parameters.iter().cloned().zip(values).collect();
        let first = out.len();
        self.expand_each(&called.body, &mut scope, out)?;
        // A declaration belongs to the line that asked for it, not to the macro.
        out[first..].iter_mut().for_each(|form| form.place = call.place);
        Ok(())
    }

    fn substitute(&self, form: &Form, text: &str, scope: &Scope, out: &mut Vec<Form>) -> Parsed<()> {
        let lookup = |name: &str| {
            let local = scope.iter().rev().find(|(known, _)| &**known == name).map(|(_, value)| value);
            local.or_else(|| self.definitions.get(name)).ok_or_else(|| {
                form.unknown(
                    "parameter",
                    name,
                    scope.iter().map(|(name, _)| name).chain(self.definitions.keys()).map(|name| &**name),
                )
            })
        };
        let (mut built, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('{') {
            let (name, after) = after.split_once('}').ok_or_else(|| form.expected("a `}` after the `{`"))?;
            match lookup(name)? {
                value if name.len() + 2 == text.len() => {
                    out.extend_from_slice(value.forms());
                    return Ok(());
                }
                Binding::One(Form { kind: FormKind::Atom(value), .. }) => built.extend([before, value]),
                _ => {
                    return Err(form
                        .place
                        .mistake(format!("`{{{name}}}` is a list, and cannot be part of `{text}`")));
                }
            }
            if built.len() > MAX_ATOM_BYTES {
                return Err(form.place.mistake(format!("this expands to more than {MAX_ATOM_BYTES} bytes")));
            }
            rest = after;
        }
        built.push_str(rest);
        out.push(Form { place: form.place, kind: FormKind::Atom(built.into()) });
        Ok(())
    }

    fn holds(&mut self, condition: &Form, scope: &mut Scope) -> Parsed<bool> {
        match &self.expanded(std::slice::from_ref(condition), scope)?[..] {
            [condition] => self.test(condition),
            _ => Err(condition.expected("one condition")),
        }
    }

    pub fn test(&self, condition: &Form) -> Parsed<bool> {
        if let Some(feature) = condition.as_atom() {
            if !self.known_features.iter().any(|known| known == feature) {
                return Err(condition.unknown(
                    "feature",
                    feature,
                    self.known_features.iter().map(String::as_str),
                ));
            }
            return Ok(self.features.iter().any(|present| present == feature));
        }
        match condition.call()? {
            ("and", parts) => parts.iter().try_fold(true, |all, part| Ok(all & self.test(part)?)),
            ("or", parts) => parts.iter().try_fold(false, |any, part| Ok(any | self.test(part)?)),
            ("not", [part]) => Ok(!self.test(part)?),
            ("=", [first, others @ ..]) => Ok(others.iter().any(|other| other.as_atom() == first.as_atom())),
            _ => Err(condition.expected("a feature, or `and`, `or`, `not` or `=`")),
        }
    }
}

impl Binding {
    fn of(mut forms: Vec<Form>) -> Self {
        if forms.len() == 1 { Self::One(forms.remove(0)) } else { Self::Many(forms.into()) }
    }

    fn forms(&self) -> &[Form] {
        match self {
            Self::One(form) => std::slice::from_ref(form),
            Self::Many(forms) => forms,
        }
    }
}
