//! The bits of a wave's registers.

use crate::rules::term::{Width, mask};
use crate::verify::execute::noise;

/// The most bits that are read or written at once.
pub const CHUNK: Width = 128;

/// A register, or a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterField {
    /// Whether it is in a VGPR, so that each lane has its own.
    pub is_vector: bool,
    /// Counted from the start of its file. A field of more than one word starts at a word.
    pub bit: u32,
    pub width: Width,
}

impl RegisterField {
    pub const fn scalar(word: u32, width: Width) -> Self {
        Self { is_vector: false, bit: 32 * word, width }
    }

    pub fn part(self, skipped: Width, width: Width) -> Self {
        Self { bit: self.bit + u32::from(skipped), width, ..self }
    }

    pub fn overlaps(self, other: Self) -> bool {
        let end = |field: Self| field.bit + u32::from(field.width);
        self.is_vector == other.is_vector && self.bit < end(other) && other.bit < end(self)
    }
}

/// Registers that start full of garbage.
#[derive(Clone)]
pub struct RegisterFiles {
    scalar: Vec<u32>,
    /// A word of every lane, then the next word.
    vector: Vec<u32>,
    lanes: usize,
    garbage: fastrand::Rng,
    /// The line of the instruction that runs.
    pub line: u32,
    /// For each word of the scalar file and of the vector file, the line that last wrote it.
    writers: [Vec<u32>; 2],
}

impl RegisterFiles {
    pub fn new(scalar_words: u32, vector_words: u32, lanes: usize, seed: u64) -> Self {
        let mut garbage = fastrand::Rng::with_seed(noise(seed, 0));
        let mut fill = |words: usize| (0..words).map(|_| garbage.u64(..) as u32).collect();
        Self {
            scalar: fill(scalar_words as usize),
            vector: fill(vector_words as usize * lanes),
            lanes,
            garbage,
            line: 0,
            writers: [scalar_words, vector_words].map(|words| vec![0; words as usize]),
        }
    }

    pub fn garbage(&mut self, width: Width) -> u128 {
        self.garbage.u128(..) & mask(width)
    }

    pub fn last_writer(&self, field: RegisterField) -> u32 {
        self.writers[usize::from(field.is_vector)][field.bit as usize / 32]
    }

    /// The index of the field's first word, and the distance to the next.
    fn locate(&self, field: RegisterField, lane: usize) -> (usize, usize) {
        let word = field.bit as usize / 32;
        if field.is_vector { (word * self.lanes + lane, self.lanes) } else { (word, 1) }
    }

    #[inline]
    pub fn read(&self, field: RegisterField, lane: usize) -> u128 {
        let (first, stride) = self.locate(field, lane);
        let file = if field.is_vector { &self.vector } else { &self.scalar };
        if field.width <= 32 {
            return (file[first] >> (field.bit % 32) & u32::MAX >> (32 - field.width)).into();
        }
        let words = (0..usize::from(field.width / 32)).rev();
        words.fold(0, |high, word| high << 32 | u128::from(file[first + word * stride]))
    }

    #[inline]
    pub fn write(&mut self, field: RegisterField, lane: usize, value: u128) {
        let (first, stride) = self.locate(field, lane);
        let file = if field.is_vector { &mut self.vector } else { &mut self.scalar };
        let writers = &mut self.writers[usize::from(field.is_vector)][field.bit as usize / 32..];
        writers[..field.width.div_ceil(32).into()].fill(self.line);
        if field.width <= 32 {
            let (shift, word) = (field.bit % 32, &mut file[first]);
            let written = u32::MAX >> (32 - field.width) << shift;
            *word = *word & !written | (value as u32) << shift & written;
            return;
        }
        for word in 0..usize::from(field.width / 32) {
            file[first + word * stride] = (value >> (32 * word)) as u32;
        }
    }
}
