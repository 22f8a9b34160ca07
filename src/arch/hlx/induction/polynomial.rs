//! Polynomials in virtual registers, modulo 2^32.

use std::collections::BTreeMap;

/// Larger ones would cost more to compute before a loop than they save in it.
const MAX_TERMS: usize = 8;
const MAX_DEGREE: usize = 3;

/// By the sorted registers of each term: its coefficient, which is not 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Polynomial(BTreeMap<Vec<u32>, i32>);

impl Polynomial {
    pub fn term(mut registers: Vec<u32>, coefficient: i32) -> Self {
        registers.sort_unstable();
        Self([(registers, coefficient)].into_iter().filter(|_| coefficient != 0).collect())
    }

    pub fn constant(number: i32) -> Self {
        Self::term(Vec::new(), number)
    }

    pub fn register(register: u32) -> Self {
        Self::term(vec![register], 1)
    }

    pub fn terms(&self) -> impl DoubleEndedIterator<Item = (&[u32], i32)> {
        self.0.iter().map(|(registers, &coefficient)| (&registers[..], coefficient))
    }

    /// Its constant term.
    pub fn offset(&self) -> i32 {
        self.0.get(&[][..]).copied().unwrap_or(0)
    }

    pub fn as_constant(&self) -> Option<i32> {
        self.0.keys().all(Vec::is_empty).then(|| self.offset())
    }

    pub fn is_small(&self) -> bool {
        self.0.len() <= MAX_TERMS && self.0.keys().all(|registers| registers.len() <= MAX_DEGREE)
    }

    pub fn plus(mut self, other: &Self) -> Self {
        for (registers, &more) in &other.0 {
            let sum = self.0.entry(registers.clone()).or_default();
            *sum = sum.wrapping_add(more);
        }
        self.0.retain(|_, coefficient| *coefficient != 0);
        self
    }

    pub fn minus(self, other: &Self) -> Self {
        self.plus(&other.times(&Self::constant(-1)))
    }

    pub fn times(&self, other: &Self) -> Self {
        let pairs = self.terms().flat_map(|own| other.terms().map(move |theirs| (own, theirs)));
        pairs.fold(Self::default(), |sum, ((a, first), (b, second))| {
            sum.plus(&Self::term([a, b].concat(), first.wrapping_mul(second)))
        })
    }
}
