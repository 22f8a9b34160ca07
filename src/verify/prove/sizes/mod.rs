//! The widths, offsets and access sizes at which a claim is checked.
//!
//! A problem has fixed sizes, and a claim may leave several open, each with thousands of values.
//! So three sets are chosen:
//!
//! | Module | Set | Goes to |
//! |---|---|---|
//! | `usual` | the sizes that programs have most often | the solvers |
//! | `classes` | the smallest of each other class that the claim's `probes` tell apart | the solvers |
//! | `sweep` | every value up to 256 of each open size, and some above | the tests |

mod classes;
mod probes;
mod sweep;
mod usual;

use std::collections::BTreeSet;

use super::claim::Claim;
use super::instance::{self, MAX_WIDTH};
use crate::rules::lang::{Pattern, Shape, Tables, WidthTest};
use crate::rules::term::{Access, MAX_AMOUNT_WIDTH, Op, Sort, Width, mask};

pub use classes::Classes;

pub const TOO_MANY: &str = "it leaves too many widths open";

/// All that must be fixed before a claim is a problem, for each term of its pattern.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sizes {
    pub widths: Vec<Width>,
    /// The bits of an access, or the value of a constant on which a width depends.
    pub numbers: Vec<Option<i128>>,
}

/// One size that a pattern leaves open.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub kind: Kind,
    term: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Width,
    /// A constant on which a width depends, such as the offset of an `extract`.
    Offset,
    Access,
}

/// Where the width of a term comes from. The numbers are earlier terms.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Open,
    Fixed(Width),
    Like(usize),
    Half(usize),
    /// A part of a `concat`: the whole, less the other part.
    Rest {
        whole: usize,
        other: usize,
    },
    /// The amount by which this term is shifted.
    Amount(usize),
}

/// All the sizes that one claim can have.
pub struct Space<'t> {
    claim: Claim<'t>,
    tables: &'t Tables,
    origins: Vec<Origin>,
    pub axes: Vec<Axis>,
}

impl<'t> Space<'t> {
    pub fn new(claim: Claim<'t>, tables: &'t Tables) -> Self {
        let pattern = claim.parts().2;
        let (mut origins, mut axes) = (Vec::new(), Vec::new());
        for (term, it) in pattern.terms.iter().enumerate() {
            let origin = origin(pattern, term, tables);
            let is_access =
                it.shape == Shape::Any && sort(pattern, term, tables) == Some(Sort::Fixed(Access::WIDTH));
            let kinds = [
                (Kind::Width, origin == Origin::Open),
                (Kind::Offset, instance::is_offset(claim, term)),
                (Kind::Access, is_access),
            ];
            axes.extend(kinds.into_iter().filter(|kind| kind.1).map(|(kind, _)| Axis { kind, term }));
            origins.push(origin);
        }
        Self { claim, tables, origins, axes }
    }

    fn pattern(&self) -> &'t Pattern {
        self.claim.parts().2
    }

    /// The value of each axis.
    pub fn coordinates<'s>(&'s self, sizes: &'s Sizes) -> impl Iterator<Item = (Kind, i128)> + 's {
        self.axes.iter().map(|axis| match axis.kind {
            Kind::Width => (axis.kind, sizes.widths[axis.term].into()),
            _ => (axis.kind, sizes.numbers[axis.term].unwrap_or(0)),
        })
    }

    /// Changes one axis, and the widths that follow from it.
    fn set(&self, sizes: &mut Sizes, axis: Axis, value: i128) {
        if axis.kind != Kind::Width {
            sizes.numbers[axis.term] = Some(value);
            return;
        }
        let widths = &mut sizes.widths;
        widths[axis.term] = value as Width;
        for (term, origin) in self.origins.iter().enumerate() {
            widths[term] = match *origin {
                Origin::Open => continue,
                Origin::Fixed(width) => width,
                Origin::Like(earlier) => widths[earlier],
                Origin::Half(whole) => widths[whole] / 2,
                Origin::Rest { whole, other } => widths[whole].saturating_sub(widths[other]),
                Origin::Amount(shifted) => widths[shifted].min(MAX_AMOUNT_WIDTH),
            };
        }
    }

    /// Sizes to start a search from. They need not suit the pattern.
    fn start(&self) -> Sizes {
        let width = |origin: &Origin| if let Origin::Fixed(width) = *origin { width } else { 1 };
        let mut sizes = Sizes {
            widths: self.origins.iter().map(width).collect(),
            numbers: vec![None; self.origins.len()],
        };
        // A pattern may imply a width without leaving any open.
        self.set(&mut sizes, Axis { kind: Kind::Width, term: 0 }, 8);
        self.axes.iter().for_each(|&axis| self.set(&mut sizes, axis, 8));
        sizes
    }

    /// The axes on which the width of `term` depends, a bit for each.
    fn axes_of_width(&self, term: usize) -> u64 {
        match self.origins[term] {
            Origin::Open => self.axis_bit(|axis| axis.term == term && axis.kind == Kind::Width),
            Origin::Fixed(_) => 0,
            Origin::Like(other) | Origin::Half(other) | Origin::Amount(other) => self.axes_of_width(other),
            Origin::Rest { whole, other } => self.axes_of_width(whole) | self.axes_of_width(other),
        }
    }

    /// 0 if `term` is no offset and no access.
    fn axis_of_number(&self, term: usize) -> u64 {
        self.axis_bit(|axis| axis.term == term && axis.kind != Kind::Width)
    }

    fn axis_bit(&self, is_wanted: impl Fn(&Axis) -> bool) -> u64 {
        self.axes.iter().position(is_wanted).map_or(0, |position| 1 << position)
    }
}

impl Kind {
    /// Every value of an axis, in order. An offset may be any constant: masks, powers of two and the numbers that the
    /// claim has `named` stand for the large ones.
    fn values(self, named: &BTreeSet<i128>) -> Vec<i128> {
        let most = i128::from(MAX_WIDTH);
        let large = || {
            let round = (0..128).flat_map(|bits| [mask(bits) as i128, (1u128 << bits) as i128]);
            let near = named.iter().flat_map(|number| [-1, 0, 1].map(|step| number.saturating_add(step)));
            round.chain(near).filter(|&value| value > most).collect::<BTreeSet<_>>()
        };
        match self {
            Self::Width => (1..=most).collect(),
            Self::Offset => (0..=most).chain(large()).collect(),
            Self::Access => (8..=most).step_by(8).collect(),
        }
    }
}

/// The operator above `term`: its position, what it is, and the position of its first operand.
fn parent(pattern: &Pattern, term: usize) -> Option<(usize, Op, usize)> {
    pattern.terms.iter().enumerate().find_map(|(position, it)| match it.shape {
        Shape::Apply { op, first, arity, .. } if (first..first + arity).contains(&(term as u8)) => {
            Some((position, op, first.into()))
        }
        _ => None,
    })
}

fn sort(pattern: &Pattern, term: usize, tables: &Tables) -> Option<Sort> {
    parent(pattern, term).map(|(_, op, first)| tables.operators[op].operands[term - first])
}

fn origin(pattern: &Pattern, term: usize, tables: &Tables) -> Origin {
    match (pattern.terms[term].width, parent(pattern, term)) {
        (WidthTest::Is(width), _) => Origin::Fixed(width),
        (WidthTest::Like(earlier), _) => Origin::Like(earlier.into()),
        (_, Some((whole, Op::UMUL_WIDE | Op::SMUL_WIDE, _))) => Origin::Half(whole),
        (_, Some((whole, Op::CONCAT, first))) if term > first => Origin::Rest { whole, other: first },
        (_, Some((whole, Op::CONCAT, _))) => match pattern.terms[term + 1].width {
            WidthTest::Any => Origin::Open,
            WidthTest::Is(_) => Origin::Rest { whole, other: term + 1 },
            WidthTest::Like(other) if usize::from(other) == term => Origin::Half(whole),
            WidthTest::Like(other) => Origin::Rest { whole, other: other.into() },
        },
        (_, Some((shifted, ..))) if sort(pattern, term, tables) == Some(Sort::Amount) => {
            Origin::Amount(shifted)
        }
        _ => Origin::Open,
    }
}
