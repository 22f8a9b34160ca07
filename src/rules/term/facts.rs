//! What is known of a value in every active lane, on every run.

use super::{Access, MAX_CONSTANT_WIDTH, Op, Width, mask, sign_extend};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// Bits known to be 0.
    pub zeros: u128,
    /// Bits known to be 1. For an access, its payload.
    pub ones: u128,
    /// The [`Op::bit`]s of the operators that compute the value: a quick test before matching.
    pub ops: u64,
    /// When the value can first be computed: the time of the latest load or opaque input that it needs. Times
    /// number the source instructions in order.
    pub ready: u32,
    pub width: Width,
    /// How many of the top bits equal the sign bit, that bit included.
    pub sign_bits: Width,
    /// All active lanes agree.
    pub uniform: bool,
    /// Read as a float, it is never a signalling NaN.
    pub quiet: bool,
}

impl Facts {
    pub fn unknown(width: Width) -> Self {
        Self { width, sign_bits: 1, ..Self::default() }
    }

    pub fn of_constant(width: Width, value: u128) -> Self {
        Self { zeros: !value & mask(width), ones: value, ..Self::unknown(width) }.completed()
    }

    /// Returns the facts of an unsigned value no greater than `bound`.
    pub fn at_most(width: Width, bound: u128) -> Self {
        let zeros = if width > MAX_CONSTANT_WIDTH { 0 } else { mask(width) & !mask(bit_length(bound)) };
        Self { zeros, ..Self::unknown(width) }.completed()
    }

    /// Returns the value, if all its bits are known.
    #[inline]
    pub fn constant(&self) -> Option<u128> {
        let has_bits = (1..=MAX_CONSTANT_WIDTH).contains(&self.width);
        (self.zeros | self.ones == mask(self.width) && has_bits).then_some(self.ones)
    }

    /// Returns the memory access that the value describes, if it is one.
    pub fn access(&self) -> Option<Access> {
        (self.ops == Op::ACCESS.bit()).then(|| Access::from_payload(self.ones))
    }

    pub fn umin(&self) -> u128 {
        self.ones
    }

    pub fn umax(&self) -> u128 {
        !self.zeros & mask(self.width)
    }

    pub fn smin(&self) -> i128 {
        let sign = self.sign_bit();
        sign_extend(self.ones | sign & !self.zeros, self.width).max(-1 << self.magnitude_bits())
    }

    pub fn smax(&self) -> i128 {
        let sign = self.sign_bit();
        sign_extend(self.umax() & (!sign | self.ones), self.width).min(mask(self.magnitude_bits()) as i128)
    }

    pub fn sign_bit(&self) -> u128 {
        1 << (self.width.clamp(1, MAX_CONSTANT_WIDTH) - 1)
    }

    fn magnitude_bits(&self) -> Width {
        self.width.saturating_sub(self.sign_bits).min(MAX_CONSTANT_WIDTH - 1)
    }

    /// Adds what `other` knows of the same value. Returns whether anything changed.
    #[inline]
    pub fn learn(&mut self, other: &Self) -> bool {
        let old = *self;
        self.zeros |= other.zeros;
        // Facts contradict each other only in code that has undefined behaviour; stay consistent.
        self.ones = (self.ones | other.ones) & !self.zeros;
        self.sign_bits = self.sign_bits.max(other.sign_bits);
        self.uniform |= other.uniform;
        self.quiet |= other.quiet;
        if *self != old {
            *self = self.completed();
        }
        *self != old
    }

    /// Returns what holds of a value that is one of the two. It is not uniform, since lanes may pick
    /// differently.
    pub fn either(&self, other: &Self) -> Self {
        Self {
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            sign_bits: self.sign_bits.min(other.sign_bits),
            quiet: self.quiet && other.quiet,
            ..Self::unknown(self.width)
        }
    }

    /// Derives what the facts imply of each other: known bits and sign bits, uniformity, and not being a
    /// signalling NaN.
    #[inline]
    pub fn completed(mut self) -> Self {
        if !(1..=MAX_CONSTANT_WIDTH).contains(&self.width) {
            return self;
        }
        let top = mask(self.width) & !mask(self.width - self.sign_bits);
        for known in [&mut self.zeros, &mut self.ones] {
            if *known & top != 0 {
                *known |= top;
                self.sign_bits = self.sign_bits.max(self.width - bit_length(mask(self.width) & !*known));
            }
        }
        self.uniform |= self.constant().is_some();
        if let Some(fraction_bits) = fraction_bits(self.width) {
            let exponent = mask(self.width - 1) & !mask(fraction_bits);
            let payload = mask(fraction_bits - 1);
            self.quiet |= self.zeros & exponent != 0
                || self.ones >> (fraction_bits - 1) & 1 != 0
                || self.zeros & payload == payload;
        }
        self
    }
}

pub fn bit_length(value: u128) -> Width {
    (128 - value.leading_zeros()) as Width
}

/// Returns how many bits below the sign it takes to hold every number from `least` to `most`.
pub fn magnitude_bits(least: i128, most: i128) -> Width {
    bit_length((least ^ least >> 127 | most ^ most >> 127) as u128)
}

/// Returns the bits of fraction in a float of this width, if there is such a float.
pub fn fraction_bits(width: Width) -> Option<Width> {
    match width {
        16 => Some(10),
        32 => Some(23),
        64 => Some(52),
        _ => None,
    }
}
