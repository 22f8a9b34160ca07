//! Guards and computed constants: integer expressions over what a pattern matched.

use serde::{Deserialize, Serialize};

use super::MAX_PATTERN_TERMS;
use super::form::{Form, Parsed, Place, parse_integer};
use crate::rules::term::{ClassId, Flags, Graph, GraphId, Width, mask, sign_extend};

/// The most nodes in an expression. Each `where` name is replaced by its definition, so a chain of them can grow
/// exponentially.
const MAX_SIZE: usize = 2_000;

/// Arithmetic wraps at 128 signed bits. A condition is 1 or 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Expr {
    Number(i128),
    /// Something known of the value that this term of the pattern matched.
    Fact(Fact, u8),
    Flag(Flags, u8),
    Mode(u8),
    Apply(Function, Box<[Expr]>),
}

/// A function's settings of the target's modes, a bit each in the order they are declared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modes {
    pub on: u32,
    /// These may be on or off when the function runs, so a guard must hold either way.
    pub unknown: u32,
}

impl Modes {
    pub fn known(on: u32) -> Self {
        Self { on, unknown: 0 }
    }

    /// Each setting of the unknown modes, with the known ones as they are.
    pub fn possibilities(self) -> impl Iterator<Item = Self> {
        let fewer = move |&subset: &u32| Some(subset.checked_sub(1)? & self.unknown);
        let subsets = std::iter::successors(Some(self.unknown), fewer);
        subsets.map(move |subset| Self::known(self.on & !self.unknown | subset))
    }
}

/// What a pattern matched.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bindings<I = ClassId> {
    /// The value under each term. The root may not be in the graph yet; then only its width and flags are known.
    pub values: [I; MAX_PATTERN_TERMS],
    pub root_width: Width,
    pub root_flags: Flags,
    pub modes: Modes,
}

macro_rules! named_enum {
    ($name:ident { $($variant:ident $text:literal),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum $name { $($variant),* }

        impl $name {
            const NAMES: &[&str] = &[$($text),*];

            #[allow(dead_code, reason = "only functions are written out")]
            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            fn named(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

named_enum!(Fact {
    Width "width", Unsigned "unsigned", Signed "signed", IsConstant "constant", Zeros "zeros", Ones "ones",
    Least "umin", Most "umax", SignedLeast "smin", SignedMost "smax", SignBits "sign-bits", Uniform "uniform",
    Quiet "quiet", Size "size", Space "space", Align "align", Plain "plain", Atomic "atomic", ReadOnly "read-only",
    WhollyUsed "wholly-used",
});

named_enum!(Function {
    Add "+", Subtract "-", Multiply "*", Divide "/", Remainder "%", ShiftLeft "<<", ShiftRight ">>", BitAnd "&",
    BitOr "|", BitXor "^", BitNot "~", Min "min", Max "max", Log2 "log2", TrailingZeros "ctz", Popcount "popcount",
    Mask "mask", Equal "=", NotEqual "!=", Less "<", AtMost "<=", Greater ">", AtLeast ">=", And "and", Or "or",
    Not "not", Choose "?",
});

/// What the names in an expression mean.
pub trait Scope {
    /// The term that binds `?x` or `#c`.
    fn variable(&self, form: &Form) -> Parsed<u8>;
    /// A width or a `where` name.
    fn number(&self, form: &Form, name: &str) -> Parsed<Expr>;
    fn modes(&self) -> &[String];
}

impl Expr {
    pub fn parse(form: &Form, names: &impl Scope) -> Parsed<Self> {
        if let Some(text) = form.as_atom() {
            return match (parse_integer(text), text.as_bytes().first()) {
                (Some(number), _) => Ok(Self::Number(number)),
                (_, Some(b'#')) => Ok(Self::Fact(Fact::Unsigned, names.variable(form)?)),
                (_, Some(b'?')) => Err(form
                    .expected("a number")
                    .help("ask about a value, as in `(umax ?x)`, or match a constant with `#c`")),
                _ => names.number(form, text),
            };
        }
        match form.call()? {
            ("mode", [name]) => {
                let (modes, text) = (names.modes(), name.atom()?);
                let index = modes.iter().position(|mode| mode == text);
                Ok(Self::Mode(
                    index.ok_or_else(|| name.unknown("mode", text, modes.iter().map(String::as_str)))? as u8,
                ))
            }
            ("flag", [name, of @ ..]) if of.len() < 2 => {
                let text = name.atom()?;
                let flag = Flags::named(text).ok_or_else(|| name.unknown("flag", text, Flags::NAMES))?;
                Ok(Self::Flag(flag, of.first().map_or(Ok(0), |of| names.variable(of))?))
            }
            (name, arguments) => match (Fact::named(name), Function::named(name), arguments) {
                (Some(fact), _, [of]) => Ok(Self::Fact(fact, names.variable(of)?)),
                (_, Some(function), _) if function.takes(arguments.len()) => {
                    let arguments = arguments.iter().map(|argument| Self::parse(argument, names));
                    Self::apply(function, arguments.collect::<Parsed<Vec<_>>>()?).within_limit(form.place)
                }
                (None, None, _) => {
                    Err(form.unknown("function", name, [Fact::NAMES, Function::NAMES].concat()))
                }
                _ => {
                    Err(form.place.mistake(format!("`{name}` has the wrong number of arguments in `{form}`")))
                }
            },
        }
    }

    /// Folds the application if its arguments are all numbers.
    pub fn apply(function: Function, arguments: impl Into<Box<[Expr]>>) -> Self {
        let arguments = arguments.into();
        if arguments.iter().all(|argument| argument.number().is_some()) {
            return Self::Number(function.call(&arguments, |argument| argument.number().unwrap_or(0)));
        }
        Self::Apply(function, arguments)
    }

    pub(super) fn within_limit(self, place: Place) -> Parsed<Self> {
        if self.size() > MAX_SIZE {
            return Err(place.mistake(format!("a number may be computed in at most {MAX_SIZE} steps")));
        }
        Ok(self)
    }

    fn size(&self) -> usize {
        1 + if let Self::Apply(_, arguments) = self { arguments.iter().map(Self::size).sum() } else { 0 }
    }

    /// Whether a list with this head is a computed constant where a term is expected.
    pub fn starts_constant(name: &str) -> bool {
        name == "signed" || Function::named(name).is_some() && !matches!(name, "and" | "or" | "not")
    }

    pub fn number(&self) -> Option<i128> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// Whether `test` holds of this or any expression in it.
    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self)
            || matches!(self, Self::Apply(_, arguments) if arguments.iter().any(|argument| argument.any(test)))
    }

    /// Its value, if that depends only on widths which `width_of` knows for their terms.
    pub(super) fn on_widths(&self, width_of: &impl Fn(u8) -> Option<Width>) -> Option<i128> {
        match *self {
            Self::Number(number) => Some(number),
            Self::Fact(Fact::Width, term) => width_of(term).map(i128::from),
            Self::Apply(function, ref arguments) => {
                let values = arguments.iter().map(|argument| argument.on_widths(width_of).map(Self::Number));
                Some(function.call(&values.collect::<Option<Vec<_>>>()?, |value| value.number().unwrap_or(0)))
            }
            _ => None,
        }
    }

    pub fn holds<I: GraphId>(&self, graph: &impl Graph<I>, bindings: &Bindings<I>) -> bool {
        self.eval(graph, bindings) != 0
    }

    #[inline]
    pub fn eval<I: GraphId>(&self, graph: &impl Graph<I>, bindings: &Bindings<I>) -> i128 {
        match self {
            Self::Number(number) => *number,
            Self::Fact(Fact::Width, 0) => bindings.root_width.into(),
            _ => self.eval_compound(graph, bindings),
        }
    }

    fn eval_compound<I: GraphId>(&self, graph: &impl Graph<I>, bindings: &Bindings<I>) -> i128 {
        match *self {
            Self::Number(number) => number,
            Self::Fact(fact, term) => fact.of(graph.facts(bindings.values[usize::from(term)])),
            Self::Flag(flag, 0) => bindings.root_flags.contains(flag).into(),
            Self::Flag(flag, term) => graph.flags(bindings.values[usize::from(term)]).contains(flag).into(),
            Self::Mode(index) => (bindings.modes.on >> index & 1).into(),
            Self::Apply(function, ref arguments) => {
                function.call(arguments, |argument| argument.eval(graph, bindings))
            }
        }
    }
}

impl Fact {
    fn of(self, facts: &crate::rules::term::Facts) -> i128 {
        // Where 128 bits are not enough for an honest answer, claim nothing.
        let too_wide = facts.width > crate::rules::term::MAX_CONSTANT_WIDTH;
        let access = |question: fn(crate::rules::term::Access) -> i128| facts.access().map_or(0, question);
        match self {
            Self::Width => facts.width.into(),
            Self::Unsigned | Self::Ones => facts.ones as i128,
            Self::Signed => sign_extend(facts.ones, facts.width),
            Self::IsConstant => facts.constant().is_some().into(),
            Self::Zeros => facts.zeros as i128,
            Self::Least => facts.umin().try_into().unwrap_or(i128::MAX),
            Self::Most => facts.umax().try_into().unwrap_or(i128::MAX),
            Self::SignedLeast => {
                if too_wide {
                    i128::MIN
                } else {
                    facts.smin()
                }
            }
            Self::SignedMost => {
                if too_wide {
                    i128::MAX
                } else {
                    facts.smax()
                }
            }
            Self::SignBits => facts.sign_bits.into(),
            Self::Uniform => facts.uniform.into(),
            Self::Quiet => facts.quiet.into(),
            Self::Size => access(|access| access.bits.into()),
            Self::Space => access(|access| access.space.into()),
            Self::Align => access(|access| access.align().into()),
            Self::Plain => access(|access| access.is_plain().into()),
            Self::Atomic => access(|access| access.atomic.into()),
            Self::ReadOnly => access(|access| access.read_only.into()),
            Self::WhollyUsed => access(|access| access.wholly_used.into()),
        }
    }
}

impl Function {
    fn takes(self, count: usize) -> bool {
        use Function::*;
        match self {
            BitNot | Log2 | TrailingZeros | Popcount | Mask | Not => count == 1,
            Divide | Remainder | ShiftLeft | ShiftRight | NotEqual => count == 2,
            Choose => count == 3,
            And | Or => true,
            Subtract => count >= 1,
            _ => count >= 2,
        }
    }

    #[inline]
    fn call(self, arguments: &[Expr], value: impl Fn(&Expr) -> i128) -> i128 {
        let mut values = arguments.iter().map(&value);
        match self {
            Self::And => return values.all(|value| value != 0).into(),
            Self::Or => return values.any(|value| value != 0).into(),
            _ => {}
        }
        let first = values.next().unwrap_or(0);
        let amount = |amount: i128| u32::try_from(amount).unwrap_or(u32::MAX);
        let mut previous = first;
        let mut ordered = |test: fn(&i128, &i128) -> bool| {
            i128::from(
                arguments[1..]
                    .iter()
                    .map(&value)
                    .all(|next| test(&std::mem::replace(&mut previous, next), &next)),
            )
        };
        match self {
            Self::Add => values.fold(first, i128::wrapping_add),
            Self::Subtract if arguments.len() == 1 => first.wrapping_neg(),
            Self::Subtract => values.fold(first, i128::wrapping_sub),
            Self::Multiply => values.fold(first, i128::wrapping_mul),
            Self::Divide => values.fold(first, |a, b| a.checked_div(b).unwrap_or(0)),
            Self::Remainder => values.fold(first, |a, b| a.checked_rem(b).unwrap_or(0)),
            Self::ShiftLeft => values.fold(first, |a, b| a.unbounded_shl(amount(b))),
            Self::ShiftRight => values.fold(first, |a, b| a.unbounded_shr(amount(b))),
            Self::BitAnd => values.fold(first, |a, b| a & b),
            Self::BitOr => values.fold(first, |a, b| a | b),
            Self::BitXor => values.fold(first, |a, b| a ^ b),
            Self::BitNot => !first,
            Self::Min => values.fold(first, i128::min),
            Self::Max => values.fold(first, i128::max),
            Self::Log2 => (first as u128).checked_ilog2().map_or(-1, i128::from),
            Self::TrailingZeros => first.trailing_zeros().into(),
            Self::Popcount => first.count_ones().into(),
            Self::Mask => mask(first.clamp(0, 128) as Width) as i128,
            Self::Equal => values.any(|other| other == first).into(),
            Self::NotEqual => ordered(i128::ne),
            Self::Less => ordered(i128::lt),
            Self::AtMost => ordered(i128::le),
            Self::Greater => ordered(i128::gt),
            Self::AtLeast => ordered(i128::ge),
            Self::Not | Self::And | Self::Or => (first == 0).into(),
            Self::Choose => value(&arguments[if first != 0 { 1 } else { 2 }]),
        }
    }
}
