//! Numbers and conditions over the constants of a pattern, as the rule language writes them.

use crate::rules::lang::{Bindings, Expr, Fact, Function};
use crate::rules::term::{Facts, Graph, Node, Width};

/// Values for the constants. In a formula, the first is `(unsigned 1)`, and `(width 0)` is the window's main width.
pub struct Point {
    pub constants: Vec<u64>,
    facts: Vec<Facts>,
    bindings: Bindings<usize>,
}

/// A condition, and how a rule file says it.
#[derive(Clone)]
pub struct Condition {
    pub expr: Expr,
    /// The macro of `guards.lisp` that is short for it, and the constant.
    pub shorthand: Option<(&'static str, usize)>,
}

pub const WIDTH: Expr = Expr::Fact(Fact::Width, 0);

impl Point {
    pub fn new(constants: Vec<u64>, widths: &[Width], main_width: Width) -> Self {
        let of_constant =
            |(&bits, &width): (&u64, &Width)| Facts { ones: bits.into(), ..Facts::unknown(width) };
        let facts =
            [Facts::default()].into_iter().chain(constants.iter().zip(widths).map(of_constant)).collect();
        let bindings = Bindings {
            values: std::array::from_fn(|index| index),
            root_width: main_width,
            ..Bindings::default()
        };
        Self { constants, facts, bindings }
    }

    pub fn value(&self, formula: &Expr) -> i128 {
        formula.eval(self, &self.bindings)
    }
}

impl Graph<usize> for Point {
    fn nodes(&self, _value: usize) -> &[Node<usize>] {
        &[]
    }

    fn facts(&self, value: usize) -> &Facts {
        &self.facts[value]
    }
}

pub fn constant(index: usize) -> Expr {
    Expr::Fact(Fact::Unsigned, index as u8 + 1)
}

pub fn mentions(formula: &Expr, index: usize) -> bool {
    formula.any(&|expr| matches!(*expr, Expr::Fact(Fact::Unsigned | Fact::Signed, term) if usize::from(term) == index + 1))
}

fn apply<const N: usize>(function: Function, arguments: [&Expr; N]) -> Expr {
    Expr::Apply(function, arguments.map(Expr::clone).into())
}

/// Formulas over `count` constants, the simplest first.
pub fn formulas(count: usize) -> Vec<Expr> {
    use Function::*;
    let plain = Vec::from_iter((0..count).map(constant));
    let unary = [BitNot, Subtract, Popcount, Log2, TrailingZeros, Mask].into_iter();
    let unary =
        Vec::from_iter(unary.flat_map(|function| plain.iter().map(move |each| apply(function, [each]))));
    let signed = (0..count).map(|index| Expr::Fact(Fact::Signed, index as u8 + 1));
    let simple = [&plain[..], &[Expr::Number(1), WIDTH], &unary].concat();
    let half = apply(Divide, [&WIDTH, &Expr::Number(2)]);
    let mut pairs = Vec::from_iter((0..simple.len()).flat_map(|a| (0..simple.len()).map(move |b| (a, b))));
    pairs.retain(|&(a, b)| {
        a != b && (0..count).any(|index| mentions(&simple[a], index) || mentions(&simple[b], index))
    });
    pairs.sort_by_key(|&(a, b)| usize::from(a >= count + 2) + usize::from(b >= count + 2));
    let binary = pairs.into_iter().flat_map(|(first, second)| {
        let (a, b) = (&simple[first], &simple[second]);
        let commuting = [Add, BitOr, BitAnd, BitXor, Multiply].into_iter().filter(move |_| first < second);
        let packed = apply(BitOr, [a, &apply(ShiftLeft, [b, &half])]);
        commuting
            .chain([Subtract, ShiftLeft, ShiftRight])
            .map(move |function| apply(function, [a, b]))
            .chain([packed])
    });
    let high_halves = plain.iter().map(|each| apply(ShiftLeft, [each, &half]));
    Vec::from_iter(
        plain.iter().cloned().chain(unary.iter().cloned()).chain(signed).chain(high_halves).chain(binary),
    )
}

/// Conditions on constants of these `widths` that hold at `origin`, the plainest first.
pub fn conditions(origin: &Point, widths: &[Width]) -> Vec<Condition> {
    use Function::*;
    let (zero, one, mut all) = (Expr::Number(0), Expr::Number(1), Vec::new());
    let mut add = |expr: Expr, shorthand| all.push(Condition { expr, shorthand });
    for (index, &width) in widths.iter().enumerate() {
        let (c, signed) = (constant(index), Expr::Fact(Fact::Signed, index as u8 + 1));
        let ends_in_ones = apply(Equal, [&apply(BitAnd, [&c, &apply(Add, [&c, &one])]), &zero]);
        add(apply(Less, [&c, &WIDTH]), None);
        add(apply(NotEqual, [&c, &zero]), None);
        add(apply(And, [&apply(NotEqual, [&c, &zero]), &ends_in_ones]), Some(("low-mask", index)));
        add(apply(Equal, [&apply(Popcount, [&c]), &one]), Some(("power-of-2", index)));
        add(apply(AtLeast, [&signed, &zero]), None);
        add(apply(Less, [&signed, &zero]), None);
        add(apply(NotEqual, [&signed, &Expr::Number(-1)]), None);
        add(apply(Equal, [&apply(Remainder, [&c, &Expr::Number(8)]), &zero]), None);
        for bound in [8, 16, 24, 32, 1 << 8, 1 << 16, 1 << 23, 1 << 24]
            .into_iter()
            .filter(|&bound| bound >> width == 0)
        {
            for function in [Less, AtMost, AtLeast] {
                add(apply(function, [&c, &Expr::Number(bound)]), None);
            }
        }
    }
    for (first, second) in
        (0..widths.len()).flat_map(|a| (0..widths.len()).map(move |b| (a, b))).filter(|(a, b)| a != b)
    {
        let (a, b) = (constant(first), constant(second));
        let [signed_a, signed_b] = [first, second].map(|index| Expr::Fact(Fact::Signed, index as u8 + 1));
        for function in [AtMost, Less] {
            add(apply(function, [&a, &b]), None);
            add(apply(function, [&signed_a, &signed_b]), None);
            for amount in [&b, &apply(Popcount, [&b]), &apply(Log2, [&b])] {
                add(apply(function, [&apply(Add, [&a, amount]), &WIDTH]), None);
            }
        }
        add(apply(Equal, [&apply(BitAnd, [&a, &b]), &zero]), None);
        add(apply(Equal, [&apply(BitAnd, [&a, &b]), &a]), None);
        add(apply(AtMost, [&a, &apply(TrailingZeros, [&b])]), None);
    }
    for (index, relation) in relations(origin, widths) {
        let all_ones = apply(
            Mask,
            [&if origin.value(&WIDTH) == widths[index].into() {
                WIDTH
            } else {
                Expr::Number(widths[index].into())
            }],
        );
        let can_be_negative =
            relation.any(&|expr| matches!(expr, Expr::Apply(BitNot | Subtract | ShiftLeft, _)));
        let value = if can_be_negative && origin.constants[index] > 64 {
            apply(BitAnd, [&relation, &all_ones])
        } else {
            relation
        };
        add(apply(Equal, [&constant(index), &value]), None);
    }
    all.retain(|condition| origin.value(&condition.expr) != 0);
    all
}

/// For each constant, a few formulas of the others that give it at `origin`.
pub fn relations(origin: &Point, widths: &[Width]) -> Vec<(usize, Expr)> {
    const MOST: usize = 3;
    let formulas = formulas(widths.len());
    let of_constant = |(index, &width): (usize, &Width)| {
        let gives_it = move |formula: &&Expr| {
            !mentions(formula, index)
                && origin.value(formula) as u64 & super::term::ones(width) == origin.constants[index]
        };
        formulas.iter().filter(gives_it).take(MOST).map(move |formula| (index, formula.clone()))
    };
    widths.iter().enumerate().flat_map(of_constant).collect()
}

pub fn constant_name(index: usize) -> String {
    format!("#{}", char::from(b'a' + index as u8))
}

/// With `width` for [`WIDTH`], or `w` if there is none.
pub fn write(formula: &Expr, width: Option<Width>) -> String {
    match (formula, with_width(formula, width)) {
        (_, Some(number)) => {
            if number > 255 {
                format!("{number:#x}")
            } else {
                number.to_string()
            }
        }
        (Expr::Fact(Fact::Unsigned, term), _) => constant_name(usize::from(*term) - 1),
        (Expr::Fact(Fact::Signed, term), _) => format!("(signed {})", constant_name(usize::from(*term) - 1)),
        (Expr::Apply(function, arguments), _) => {
            let arguments = Vec::from_iter(arguments.iter().map(|argument| write(argument, width)));
            format!("({} {})", function.name(), arguments.join(" "))
        }
        _ => "w".to_owned(),
    }
}

/// The number that `formula` is, if it reads no constant.
fn with_width(formula: &Expr, width: Option<Width>) -> Option<i128> {
    let is_open =
        |expr: &Expr| matches!(expr, Expr::Fact(fact, _) if *fact != Fact::Width || width.is_none());
    (!formula.any(&is_open)).then(|| Point::new(Vec::new(), &[], width.unwrap_or(0)).value(formula))
}

impl Condition {
    pub fn write(&self, width: Option<Width>) -> String {
        self.shorthand.map_or_else(
            || write(&self.expr, width),
            |(name, index)| format!("({name} {})", constant_name(index)),
        )
    }
}
