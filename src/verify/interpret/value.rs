//! Values with open bits and poison, and how operators carry those along.

use smallvec::SmallVec;

use crate::rules::lang::Modes;
use crate::rules::term::{MAX_ARITY, Op, Width, mask};
use crate::verify::semantics::{Format, Semantics, Side};

/// With no more open bits than this in an operand, every choice for them is tried.
const MAX_TRIED_BITS: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LaneValue {
    /// Where `unknown` is set, these bits are just one of the allowed values.
    pub bits: u128,
    pub unknown: u128,
    pub is_poison: bool,
    /// If not 0, the value is a float at most this far from `bits`. That says more than its open bits do.
    pub error: f64,
}

pub type SizedValue = (LaneValue, Width);

impl LaneValue {
    pub fn known(bits: u128) -> Self {
        Self::partly_known(bits, 0)
    }

    pub fn partly_known(bits: u128, unknown: u128) -> Self {
        Self { bits, unknown, is_poison: false, error: 0.0 }
    }

    pub fn undef(width: Width) -> Self {
        Self::partly_known(0, mask(width))
    }

    pub fn poison(width: Width) -> Self {
        Self { is_poison: true, ..Self::undef(width) }
    }

    pub fn exact(self) -> Option<u128> {
        (self.unknown == 0).then_some(self.bits)
    }

    /// A value that may be `self` or `other`: the bits in which they differ are open.
    pub fn or(self, other: Self) -> Self {
        let unknown = self.unknown | other.unknown | self.bits ^ other.bits;
        Self { is_poison: self.is_poison || other.is_poison, ..Self::partly_known(self.bits, unknown) }
    }

    pub(super) fn least(self) -> u128 {
        self.bits & !self.unknown
    }

    pub(super) fn most(self) -> u128 {
        self.bits | self.unknown
    }

    /// A NaN that may be signalling has no certain bit in its fraction, so there the chosen bits decide.
    pub fn is_nan(self, format: Format) -> bool {
        let fraction = mask(format.fraction_bits);
        format.is_nan(self.least())
            || self.unknown & !format.sign() == fraction && self.bits & !format.sign() == format.nan()
    }

    fn may_signal(self, format: Format) -> bool {
        self.is_nan(format) && self.least() & format.quiet_bit() == 0
    }
}

#[derive(Clone)]
pub struct Arithmetic<'t> {
    pub semantics: Semantics<'t>,
    pub modes: Modes,
    /// See [`super::Dialect::apertures`].
    pub apertures: &'static [u64],
}

impl Arithmetic<'_> {
    pub fn apply(&self, op: Op, width: Width, args: &[SizedValue]) -> LaneValue {
        let first = args[0].0;
        match (op, first.exact()) {
            (Op::FREEZE, _) => LaneValue { is_poison: false, ..first },
            (Op::SELECT, Some(condition)) => args[2 - condition as usize].0,
            (Op::SELECT, None) if !first.is_poison => args[1].0.or(args[2].0),
            _ if args.iter().any(|arg| arg.0.is_poison) => LaneValue::poison(width),
            (Op::ANYEXT, _) => {
                LaneValue::partly_known(first.bits, first.unknown | mask(width) & !mask(args[0].1))
            }
            _ if args.iter().all(|arg| arg.0.unknown == 0) => self.on_known(op, width, args),
            _ => self
                .by_masks(op, width, args)
                .or_else(|| self.by_trying(op, width, args))
                .unwrap_or(LaneValue::undef(width)),
        }
    }

    fn evaluate(
        &self,
        op: Op,
        width: Width,
        args: &[SizedValue],
        bits: impl Fn(usize, LaneValue) -> u128,
    ) -> Option<u128> {
        let mut plain = [(0, 0); MAX_ARITY];
        for (index, arg) in args.iter().enumerate() {
            plain[index] = (bits(index, arg.0), arg.1);
        }
        self.semantics.evaluate(op, width, &plain[..args.len()], self.modes)
    }

    fn on_known(&self, op: Op, width: Width, args: &[SizedValue]) -> LaneValue {
        let Some(bits) = self.evaluate(op, width, args, |_, arg| arg.bits) else {
            return LaneValue::poison(width);
        };
        if let Some(kept) = self.unflushed(op, width, args, bits) {
            return LaneValue::known(bits).or(LaneValue::known(kept));
        }
        let is_nan = |format: &Format| format.is_nan(bits) && self.gives_float(op, width);
        let Some(format) = Format::of(width).filter(is_nan) else { return LaneValue::known(bits) };
        // LLVM lets arithmetic pass a signalling NaN on unchanged.
        let stays_quiet = op == Op::FCANONICALIZE || !self.has_signalling_operand(op, args);
        let open = format.sign() | mask(format.fraction_bits - Width::from(stays_quiet));
        LaneValue::partly_known(format.nan(), open)
    }

    /// The denormal that `op` may give in place of `bits`. Where only results are flushed, LLVM allows that but does not
    /// demand it. And in any mode it folds `x * 1`, `x - 0` and `min(x, x)` to `x`.
    fn unflushed(&self, op: Op, width: Width, args: &[SizedValue], bits: u128) -> Option<u128> {
        let magnitude = |bits: u128| bits & mask(width - 1);
        (op != Op::FCANONICALIZE && self.gives_float(op, width) && magnitude(bits) == 0).then_some(())?;
        let is_optional = self.semantics.spared.contains(&(width, Side::Operands));
        let may_fold = match op {
            Op::FMINNUM | Op::FMAXNUM | Op::FMINIMUM | Op::FMAXIMUM => args[0].0.bits == args[1].0.bits,
            _ => matches!(op, Op::FADD | Op::FSUB | Op::FMUL | Op::FDIV),
        };
        (is_optional || may_fold).then_some(())?;
        let plain: SmallVec<[_; MAX_ARITY]> =
            args.iter().map(|&(value, width)| (value.bits, width)).collect();
        let kept = self.semantics.evaluate(
            op,
            width,
            &plain,
            self.semantics.keeping_denormals(width, self.modes),
        )?;
        let is_an_operand =
            magnitude(kept) != 0 && args.iter().any(|arg| magnitude(arg.0.bits) == magnitude(kept));
        (is_optional || is_an_operand).then_some(kept)
    }

    /// The aperture that `address` lies in.
    pub fn aperture(&self, address: u128) -> Option<u64> {
        Some(address as u64 >> 32 << 32).filter(|base| self.apertures.contains(base))
    }

    pub fn gives_float(&self, op: Op, width: Width) -> bool {
        self.semantics.unspecified_nan_width(op, width) == Some(width)
    }

    /// The format in which `op` reads the operand at `index`, if it reads a number and not bits.
    pub fn float_operand(&self, op: Op, index: usize, width: Width) -> Option<Format> {
        const READ_ONE: [Op; 7] =
            [Op::FLDEXP, Op::FCLASS, Op::FREXP_EXP, Op::FPTOSI, Op::FPTOUI, Op::FPTOSI_SAT, Op::FPTOUI_SAT];
        let is_float = match op {
            Op::SITOFP | Op::UITOFP => false,
            _ if READ_ONE.contains(&op) => index == 0,
            _ => (Op::FOEQ..=Op::FULE).contains(&op) || self.gives_float(op, width),
        };
        Format::of(width).filter(|_| is_float)
    }

    pub fn has_signalling_operand(&self, op: Op, args: &[SizedValue]) -> bool {
        args.iter().enumerate().any(|(index, &(value, width))| {
            self.float_operand(op, index, width).is_some_and(|format| value.may_signal(format))
        })
    }

    /// The operators whose open bits follow from those of their operands.
    fn by_masks(&self, op: Op, width: Width, args: &[SizedValue]) -> Option<LaneValue> {
        let (a, b) = (args[0].0, args.get(1).map_or(LaneValue::known(0), |arg| arg.0));
        let either = a.unknown | b.unknown;
        let with = |bits: &dyn Fn(usize, LaneValue) -> u128| self.evaluate(op, width, args, bits);
        // The first `count` operands are data, whose open bits move like their other bits. The rest must be known.
        let moved = |count: usize| {
            args[count..].iter().all(|arg| arg.0.unknown == 0).then_some(())?;
            with(&|index, arg| if index < count { arg.unknown } else { arg.bits })
        };
        // The result bits that differ between `op(greatest a, least b)` and `op(least a, greatest b)`.
        let extremes = |sign: u128| {
            let pushed = |arg: LaneValue, up: bool| arg.least() | arg.unknown & if up { !sign } else { sign };
            Some(with(&|index, arg| pushed(arg, index == 0))? ^ with(&|index, arg| pushed(arg, index == 1))?)
        };
        let unknown = match op {
            Op::AND => either & a.most() & b.most(),
            Op::OR => either & !a.least() & !b.least(),
            Op::XOR | Op::FNEG => either,
            Op::ADD => either | a.least().wrapping_add(b.least()) ^ a.most().wrapping_add(b.most()),
            Op::SUB => either | extremes(0)?,
            Op::MUL if a.most() == 0 || b.most() == 0 => 0,
            Op::MUL => u128::MAX << either.trailing_zeros(),
            Op::EQ | Op::NE => ((a.bits ^ b.bits) & !either == 0).into(),
            Op::ULT | Op::ULE => extremes(0)?,
            Op::SLT | Op::SLE => extremes(1 << (args[0].1 - 1))?,
            Op::UMIN | Op::UMAX | Op::SMIN | Op::SMAX => {
                let order = if matches!(op, Op::UMIN | Op::UMAX) { Op::ULE } else { Op::SLE };
                let (low, high) = if matches!(op, Op::UMIN | Op::SMIN) { (0, 1) } else { (1, 0) };
                let is_ordered = (self.apply(order, 1, args), 1);
                return Some(self.apply(Op::SELECT, width, &[is_ordered, args[low], args[high]]));
            }
            Op::SHL | Op::LSHR | Op::ASHR | Op::EXTRACT | Op::SEXT_INREG => moved(1)?,
            Op::ZEXT | Op::SEXT | Op::BSWAP | Op::BITREVERSE | Op::FABS => moved(1)?,
            Op::FSHL | Op::FSHR | Op::CONCAT | Op::FCOPYSIGN => moved(2)?,
            _ => return None,
        };
        Some(LaneValue::partly_known(with(&|_, arg| arg.bits)?, unknown & mask(width)))
    }

    /// Tries each choice for a few open bits. All quiet NaNs act alike, and so do all signalling ones.
    fn by_trying(&self, op: Op, width: Width, args: &[SizedValue]) -> Option<LaneValue> {
        let Some(index) = args.iter().position(|arg| arg.0.unknown != 0) else {
            return Some(self.on_known(op, width, args));
        };
        let (value, from) = args[index];
        let choices: SmallVec<[u128; 4]> = match self.float_operand(op, index, from) {
            Some(format) if value.may_signal(format) => [format.nan(), format.infinity() | 1][..].into(),
            Some(format) if value.is_nan(format) => [format.nan()][..].into(),
            _ if value.unknown.count_ones() <= MAX_TRIED_BITS => {
                let subsets = std::iter::successors(Some(value.unknown), |&set| {
                    Some(set.checked_sub(1)? & value.unknown)
                });
                subsets.map(|set| value.bits ^ value.unknown ^ set).collect()
            }
            // Some choice may be out of range.
            _ if matches!(op, Op::FPTOSI | Op::FPTOUI | Op::CTLZ_NONZERO | Op::CTTZ_NONZERO) => {
                return Some(LaneValue::poison(width));
            }
            _ => return None,
        };
        let mut args: SmallVec<[SizedValue; MAX_ARITY]> = args.into();
        let results = choices.into_iter().map(|bits| {
            args[index].0 = LaneValue::known(bits);
            self.by_trying(op, width, &args)
        });
        results.reduce(|one, other| Some(one?.or(other?)))?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whatever the open bits of the operands are, the result must agree outside its own open bits.
    #[test]
    fn open_bits_cover_every_choice() {
        let tables = crate::rules::lang::load("amdgpu", "gfx1100", &[], &[]).unwrap();
        let arithmetic = Arithmetic {
            semantics: Semantics::new(&tables),
            modes: tables.modes_where(|_| true),
            apertures: &[],
        };
        let same = "add sub mul and or xor shl lshr ashr umin umax smin smax fadd fmul fcopysign fmaxnum";
        let tests = "eq ne ult ule slt sle folt fune";
        let mut random = fastrand::Rng::with_seed(1);
        let mut certain = 0;
        for (name, width) in
            same.split(' ').map(|name| (name, 16)).chain(tests.split(' ').map(|name| (name, 1)))
        {
            let op = tables.operators.named(name).unwrap();
            for _ in 0..2000 {
                let args = [(); 2].map(|()| {
                    let unknown = (0..random.u8(1..6)).fold(0xffff, |set, _| set & random.u128(..));
                    (LaneValue::partly_known(random.u16(..).into(), unknown), 16)
                });
                let chosen = args.map(|(arg, width)| {
                    (LaneValue::known(arg.least() | arg.unknown & random.u128(..)), width)
                });
                let (open, one) = (arithmetic.apply(op, width, &args), arithmetic.apply(op, width, &chosen));
                assert_eq!(
                    (open.bits ^ one.bits | one.unknown) & !open.unknown,
                    0,
                    "{name} {args:x?} {chosen:x?}"
                );
                certain += u32::from(open.unknown != mask(width));
            }
        }
        assert!(certain > 25_000, "only {certain} results had a certain bit");
    }
}
