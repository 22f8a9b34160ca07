//! Chooses the widths, offsets and access sizes at which a claim is checked.
//!
//! A solver needs fixed sizes, but a claim may leave several open, each with thousands of possible values.
//! Each open size is an *axis*. Three sets of points are chosen:
//!
//! | Module | Set | Checked by |
//! |---|---|---|
//! | `usual` | the sizes that programs have most often | the solvers |
//! | `classes` | the smallest in each other class of sizes that the claim's guards tell apart | the solvers |
//! | `sweep` | every value up to 256 on each axis, and some above | the tests |

mod classes;
mod probes;
mod sweep;
mod usual;

use std::collections::BTreeSet;

use super::claim::Claim;
use super::instance::{self, MAX_WIDTH};
use crate::rules::lang::{Pattern, Shape, Tables, WidthTest};
use crate::rules::term::{Access, MAX_AMOUNT_WIDTH, Op, Sort, Width, mask};

pub use classes::SizeClasses;

pub const TOO_MANY: &str = "it leaves too many widths open";

/// The sizes that turn a claim into an obligation, by term of its pattern.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sizes {
    pub widths: Vec<Width>,
    /// The bits of an access, or the value of a constant on which a width depends.
    pub numbers: Vec<Option<i128>>,
}

/// One size that a pattern leaves open.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub kind: AxisKind,
    term: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AxisKind {
    Width,
    /// A constant on which a width depends, such as the offset of an `extract`.
    Offset,
    Access,
}

/// Where the width of a term comes from. The numbers are earlier terms.
#[derive(Clone, Copy, PartialEq)]
enum WidthSource {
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
pub struct SizeSpace<'t> {
    claim: Claim<'t>,
    tables: &'t Tables,
    origins: Vec<WidthSource>,
    pub axes: Vec<Axis>,
}

impl<'t> SizeSpace<'t> {
    pub fn new(claim: Claim<'t>, tables: &'t Tables) -> Self {
        let pattern = claim.parts().2;
        let (mut origins, mut axes) = (Vec::new(), Vec::new());
        for (term, it) in pattern.terms.iter().enumerate() {
            let origin = origin(pattern, term, tables);
            let is_access =
                it.shape == Shape::Any && sort(pattern, term, tables) == Some(Sort::Fixed(Access::WIDTH));
            let kinds = [
                (AxisKind::Width, origin == WidthSource::Open),
                (AxisKind::Offset, instance::is_offset(claim, term)),
                (AxisKind::Access, is_access),
            ];
            axes.extend(kinds.into_iter().filter(|kind| kind.1).map(|(kind, _)| Axis { kind, term }));
            origins.push(origin);
        }
        Self { claim, tables, origins, axes }
    }

    fn pattern(&self) -> &'t Pattern {
        self.claim.parts().2
    }

    /// Returns the value that `sizes` has on each axis.
    pub fn coordinates<'s>(&'s self, sizes: &'s Sizes) -> impl Iterator<Item = (AxisKind, i128)> + 's {
        self.axes.iter().map(|axis| match axis.kind {
            AxisKind::Width => (axis.kind, sizes.widths[axis.term].into()),
            _ => (axis.kind, sizes.numbers[axis.term].unwrap_or(0)),
        })
    }

    /// Sets one axis of `sizes`, and updates the widths that follow from it.
    fn set(&self, sizes: &mut Sizes, axis: Axis, value: i128) {
        if axis.kind != AxisKind::Width {
            sizes.numbers[axis.term] = Some(value);
            return;
        }
        let widths = &mut sizes.widths;
        widths[axis.term] = value as Width;
        for (term, origin) in self.origins.iter().enumerate() {
            widths[term] = match *origin {
                WidthSource::Open => continue,
                WidthSource::Fixed(width) => width,
                WidthSource::Like(earlier) => widths[earlier],
                WidthSource::Half(whole) => widths[whole] / 2,
                WidthSource::Rest { whole, other } => widths[whole].saturating_sub(widths[other]),
                WidthSource::Amount(shifted) => widths[shifted].min(MAX_AMOUNT_WIDTH),
            };
        }
    }

    /// Returns sizes to start a search from. They need not be well typed.
    fn start(&self) -> Sizes {
        let width = |origin: &WidthSource| if let WidthSource::Fixed(width) = *origin { width } else { 1 };
        let mut sizes = Sizes {
            widths: self.origins.iter().map(width).collect(),
            numbers: vec![None; self.origins.len()],
        };
        // A pattern may imply a width without leaving any open.
        self.set(&mut sizes, Axis { kind: AxisKind::Width, term: 0 }, 8);
        self.axes.iter().for_each(|&axis| self.set(&mut sizes, axis, 8));
        sizes
    }

    /// Returns the axes on which the width of `term` depends, a bit each.
    fn axes_of_width(&self, term: usize) -> u64 {
        match self.origins[term] {
            WidthSource::Open => self.axis_bit(|axis| axis.term == term && axis.kind == AxisKind::Width),
            WidthSource::Fixed(_) => 0,
            WidthSource::Like(other) | WidthSource::Half(other) | WidthSource::Amount(other) => {
                self.axes_of_width(other)
            }
            WidthSource::Rest { whole, other } => self.axes_of_width(whole) | self.axes_of_width(other),
        }
    }

    /// Returns the bit of the axis that is `term`'s offset or access size, or 0 if it has none.
    fn axis_of_number(&self, term: usize) -> u64 {
        self.axis_bit(|axis| axis.term == term && axis.kind != AxisKind::Width)
    }

    fn axis_bit(&self, is_wanted: impl Fn(&Axis) -> bool) -> u64 {
        self.axes.iter().position(is_wanted).map_or(0, |position| 1 << position)
    }
}

impl AxisKind {
    /// Returns the values of an axis, in order. An offset can be any constant, so above the widest width only
    /// masks, powers of two and the neighbours of the numbers that the claim has `named` are listed.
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

/// Returns the operator that has `term` as an operand: its position, its `Op`, and its first operand's
/// position.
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

/// Works out whether the width of `term` is open, or how it follows from other terms.
fn origin(pattern: &Pattern, term: usize, tables: &Tables) -> WidthSource {
    match (pattern.terms[term].width, parent(pattern, term)) {
        (WidthTest::Is(width), _) => WidthSource::Fixed(width),
        (WidthTest::Like(earlier), _) => WidthSource::Like(earlier.into()),
        (_, Some((whole, Op::UMUL_WIDE | Op::SMUL_WIDE, _))) => WidthSource::Half(whole),
        (_, Some((whole, Op::CONCAT, first))) if term > first => WidthSource::Rest { whole, other: first },
        (_, Some((whole, Op::CONCAT, _))) => match pattern.terms[term + 1].width {
            WidthTest::Any => WidthSource::Open,
            WidthTest::Is(_) => WidthSource::Rest { whole, other: term + 1 },
            WidthTest::Like(other) if usize::from(other) == term => WidthSource::Half(whole),
            WidthTest::Like(other) => WidthSource::Rest { whole, other: other.into() },
        },
        (_, Some((shifted, ..))) if sort(pattern, term, tables) == Some(Sort::Amount) => {
            WidthSource::Amount(shifted)
        }
        _ => WidthSource::Open,
    }
}
