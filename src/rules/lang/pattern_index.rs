//! Finds the few patterns that are worth trying on a node, by its operator, its width, and those of its operands.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::pattern::PatternTerm;
use super::{Lazy, Pattern, Shape, WidthTest};
use crate::rules::term::{MAX_ARITY, Op, Width};

/// Most rules that fail do so on a guard about widths. For these, such guards are settled in advance.
const COMMON_WIDTHS: [Option<Width>; 8] =
    [None, Some(1), Some(8), Some(16), Some(32), Some(64), Some(128), Some(256)];

/// Patterns by root operator, in the order they were added.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PatternIndex {
    by_op: Vec<Lazy<Bucket>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct IndexEntry {
    /// The [`Op::bit`] that each operand of the node must have, or 0.
    needs: [u64; MAX_ARITY],
    /// The [`width_class`]es in which it may match, a bit each.
    widths: u64,
    pub width: Option<Width>,
    /// This entry is for the node's first two operands in the other order.
    pub swapped: bool,
    pub pattern: u32,
}

/// The entries of one operator.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Bucket {
    entries: Vec<IndexEntry>,
    #[serde(skip)]
    sieves: OnceLock<Vec<Sieve>>,
}

/// Tests 64 entries at once. Each `u64` is a set of them, and the outer arrays go by the position of the operand.
#[derive(Clone, Debug)]
pub struct Sieve {
    by_width_class: [u64; 64],
    indifferent: [u64; MAX_ARITY],
    /// By the number of the bit that they need.
    needing: [[u64; 64]; MAX_ARITY],
}

impl PatternIndex {
    /// Does nothing for a pattern whose root is a bare variable.
    pub(super) fn add(&mut self, number: usize, pattern: &Pattern) {
        let need = |term: &PatternTerm| match term.shape {
            Shape::Apply { op, .. } => Some(op),
            Shape::AnyConstant | Shape::Literal(_) => Some(Op::CONST),
            Shape::Any | Shape::Same(_) => None,
        };
        let root = &pattern.terms[0];
        let Some(op) = need(root) else { return };
        let width = if let WidthTest::Is(width) = root.width { Some(width) } else { None };
        let widths = possible_width_classes(pattern, 1);
        let mut entry =
            IndexEntry { needs: [0; MAX_ARITY], widths, width, swapped: false, pattern: number as u32 };
        self.by_op.resize_with(self.by_op.len().max(op.index() + 1), Lazy::default);
        let entries = self.by_op[op.index()].entries_mut();
        let Shape::Apply { arity, swaps, .. } = root.shape else { return entries.push(entry) };
        for (needed, operand) in entry.needs.iter_mut().zip(&pattern.terms[1..=arity.into()]) {
            *needed = need(operand).map_or(0, Op::bit);
        }
        entries.push(entry);
        if swaps {
            entry.needs.swap(0, 1);
            entries.push(IndexEntry { swapped: true, widths: possible_width_classes(pattern, 2), ..entry });
        }
    }

    pub(super) fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        for bucket in &mut self.by_op {
            bucket.entries_mut().retain(|entry| is_kept(entry.pattern as usize));
        }
    }

    pub fn entries(&self, op: Op) -> &[IndexEntry] {
        self.by_op.get(op.index()).map_or(&[], |bucket| &bucket.entries)
    }

    /// The entries of `op`, in runs of [`Sieve::SIZE`], and the sieve for each run.
    #[inline]
    pub fn sieved(&self, op: Op) -> (&[IndexEntry], &[Sieve]) {
        let Some(bucket) = self.by_op.get(op.index()) else { return (&[], &[]) };
        let Bucket { entries, sieves } = &**bucket;
        (entries, sieves.get_or_init(|| entries.chunks(Sieve::SIZE).map(Sieve::new).collect()))
    }
}

impl Bucket {
    fn entries_mut(&mut self) -> &mut Vec<IndexEntry> {
        self.sieves.take();
        &mut self.entries
    }
}

impl Sieve {
    pub const SIZE: usize = u64::BITS as usize;

    fn new(entries: &[IndexEntry]) -> Self {
        let mut sieve =
            Self { by_width_class: [0; 64], indifferent: [0; MAX_ARITY], needing: [[0; 64]; MAX_ARITY] };
        for (position, entry) in entries.iter().enumerate() {
            set_bits(entry.widths).for_each(|class| sieve.by_width_class[class] |= 1 << position);
            for (operand, needed) in entry.needs.iter().enumerate() {
                let needing = sieve.needing[operand].get_mut(needed.trailing_zeros() as usize);
                *needing.unwrap_or(&mut sieve.indifferent[operand]) |= 1 << position;
            }
        }
        sieve
    }

    /// The positions of the entries whose needs are met. `offered` has the [`Op::bit`]s of each operand.
    #[inline]
    pub fn passing(&self, width_class: usize, offered: &[u64]) -> impl Iterator<Item = usize> + use<> {
        let mut passing = self.by_width_class[width_class];
        for ((&bits, &indifferent), needing) in offered.iter().zip(&self.indifferent).zip(&self.needing) {
            passing &= set_bits(bits).fold(indifferent, |met, bit| met | needing[bit]);
        }
        set_bits(passing)
    }
}

/// A number below 64 for the width of a node and that of its first operand.
#[inline]
pub fn width_class(root: Width, first_operand: Width) -> usize {
    let position = |width: Width| {
        (0..COMMON_WIDTHS.len()).map(|at| at * usize::from(COMMON_WIDTHS[at] == Some(width))).sum::<usize>()
    };
    COMMON_WIDTHS.len() * position(root) + position(first_operand)
}

/// `first_operand` is the term that is tried on the node's first operand.
fn possible_width_classes(pattern: &Pattern, first_operand: u8) -> u64 {
    let has_operands = matches!(pattern.terms[0].shape, Shape::Apply { arity: 1.., .. });
    let classes = COMMON_WIDTHS.into_iter().flat_map(|root| COMMON_WIDTHS.map(|operand| (root, operand)));
    let on_widths = pattern.guards_on_widths();
    let is_possible = |(root, operand): (Option<Width>, Option<Width>)| {
        let given = |term: u8| {
            if term == 0 { root } else { operand.filter(|_| has_operands && term == first_operand) }
        };
        let width_of = |term: u8| pattern.width_of(term, &given);
        let agrees = |term: u8| {
            given(term).zip(pattern.required_width(term, &given)).is_none_or(|(is, must)| is == must)
        };
        agrees(0)
            && agrees(first_operand)
            && on_widths.iter().all(|guard| guard.on_widths(&width_of) != Some(0))
    };
    classes.enumerate().fold(0, |set, (class, widths)| set | u64::from(is_possible(widths)) << class)
}

/// Their numbers, lowest first.
#[inline]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
