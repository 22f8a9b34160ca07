//! Expresses each operator in terms of the few that SMT-LIB has.

use super::circuit::{Bits, Circuit};
use crate::rules::term::{Op, Width};
use crate::verify::semantics::Format;

/// Returns an integer operator in terms of addition, multiplication, unsigned division, logic, shifts and
/// three comparisons. Returns `None` if `op` is one of those already, or no integer operator.
pub fn integer<'c>(op: Op, width: Width, args: &[Bits<'c>]) -> Option<Bits<'c>> {
    let [a, b, c] = [0, 1, 2].map(|index| *args.get(index).unwrap_or(&args[0]));
    let (circuit, from) = (a.circuit, a.width);
    let of = |op: Op, args: &[Bits<'c>]| integer(op, args[0].width, args);
    let negate_if = |condition: Bits<'c>, x: Bits<'c>| condition.select(x.number(0) - x, x);
    let less = |x: Bits<'c>, y: Bits<'c>| x.test(Op::SLT, y);
    let unsigned = |x: Bits<'c>| x.resize(from + 1);
    let saturated = || a.sign().select(a.least_signed(), !a.least_signed());
    let bit = |index: Width| a.extract(index, 1);
    // Narrow sums are far easier for a solver.
    let count_bits = if from < 1 << 10 { 10 } else { 16 };
    let count = |number: Width| circuit.constant(count_bits, number.into());
    Some(match op {
        Op::UMUL_WIDE => a.resize(2 * from) * b.resize(2 * from),
        Op::SMUL_WIDE => a.sext(2 * from) * b.sext(2 * from),
        Op::UMULH => of(Op::UMUL_WIDE, args)?.extract(from, from),
        Op::SMULH => of(Op::SMUL_WIDE, args)?.extract(from, from),
        Op::FSHL | Op::FSHR => {
            let amount = match width.is_power_of_two() {
                true => c & c.number((width - 1).into()),
                false => c.binary(Op::UREM, c.number(width.into())),
            };
            match op {
                Op::FSHL => b.concat(a).shift(Op::SHL, amount).extract(width, width),
                _ => b.concat(a).shift(Op::LSHR, amount).extract(0, width),
            }
        }
        Op::SMIN => less(a, b).select(a, b),
        Op::SMAX => less(a, b).select(b, a),
        Op::UMIN => a.below(b).select(a, b),
        Op::UMAX => a.below(b).select(b, a),
        Op::ABS => negate_if(a.sign(), a),
        Op::CARRY => (unsigned(a) + unsigned(b)).sign(),
        Op::CARRY3 => (unsigned(a) + unsigned(b) + unsigned(c)).sign(),
        Op::BORROW3 => (unsigned(a) - unsigned(b) - unsigned(c)).sign(),
        Op::ADDC => a + b + c.resize(width),
        Op::SUBB => a - b - c.resize(width),
        Op::NE => !a.equals(b),
        Op::ULE => !b.below(a),
        Op::SLE => !less(b, a),
        Op::SEXT_INREG => {
            // One mask is far easier for a solver than two shifts of the value.
            let upper = a.number(-1).shift(Op::SHL, b - b.number(1));
            (a & upper & !(upper + upper)).is(0).select(a & !upper, a | upper)
        }
        Op::SDIV | Op::SREM => {
            let magnitudes = [negate_if(a.sign(), a), negate_if(b.sign(), b)];
            match op {
                Op::SREM => negate_if(a.sign(), circuit.apply(Op::UREM, width, &magnitudes)),
                _ => (a.equals(a.least_signed()) & b.is(-1)).select(
                    a.number(0),
                    negate_if(a.sign() ^ b.sign(), circuit.apply(Op::UDIV, width, &magnitudes)),
                ),
            }
        }
        Op::SADDO => !(a.sext(from + 1) + b.sext(from + 1)).equals((a + b).sext(from + 1)),
        Op::SSUBO => !(a.sext(from + 1) - b.sext(from + 1)).equals((a - b).sext(from + 1)),
        Op::UMULO => !of(Op::UMULH, args)?.is(0),
        Op::SMULO => !of(Op::SMUL_WIDE, args)?.equals((a * b).sext(2 * from)),
        Op::UADDSAT => of(Op::CARRY, args)?.select(a.number(-1), a + b),
        Op::USUBSAT => a.below(b).select(a.number(0), a - b),
        Op::SADDSAT => of(Op::SADDO, args)?.select(saturated(), a + b),
        Op::SSUBSAT => of(Op::SSUBO, args)?.select(saturated(), a - b),
        Op::CTLZ => {
            (0..from).fold(count(from), |rest, at| bit(at).select(count(from - 1 - at), rest)).resize(width)
        }
        Op::CTTZ => (0..from).rfold(count(from), |rest, at| bit(at).select(count(at), rest)).resize(width),
        Op::CTPOP => (0..from).fold(count(0), |sum, at| sum + bit(at).resize(count_bits)).resize(width),
        Op::BSWAP => Circuit::join(&(0..from / 8).rev().map(|at| a.extract(8 * at, 8)).collect::<Vec<_>>()),
        Op::BITREVERSE => Circuit::join(&(0..from).rev().map(bit).collect::<Vec<_>>()),
        Op::FNEG => a ^ a.least_signed(),
        Op::FABS => a & !a.least_signed(),
        Op::FCOPYSIGN => a & !a.least_signed() | b.sign().sext(width) & a.least_signed(),
        _ => return None,
    })
}

pub fn is_nan(x: Bits<'_>, format: Format) -> Bits<'_> {
    x.number(format.infinity() as i128).below(x & x.number(!format.sign() as i128))
}

/// Returns a float operator in terms of bit operations and IEEE operators, with any flushing of denormals
/// made explicit. Returns `None` if it has no such form, or needs none.
pub fn float<'c>(
    op: Op,
    width: Width,
    args: &[Bits<'c>],
    format: impl Fn(Width) -> Option<Format>,
) -> Option<Bits<'c>> {
    let flush = |x: Bits<'c>| {
        let format = format(x.width)?;
        let is_tiny = (x & x.number(format.infinity() as i128)).is(0);
        Some(if format.flushes { is_tiny.select(x & x.least_signed(), x) } else { x })
    };
    let circuit = args[0].circuit;
    let nan = |x: Bits<'c>| Some(is_nan(x, format(x.width)?));
    let quieted = |x: Bits<'c>| Some(nan(x)?.select(x.number(format(x.width)?.nan() as i128), x));
    match op {
        Op::SITOFP | Op::UITOFP => return None,
        Op::FCLASS => return Some(class(args[0], args[1], format(args[0].width)?)),
        Op::FLDEXP => return flush(flush(args[0])?.binary(op, args[1])),
        _ => {}
    }
    let args = args.iter().map(|&arg| flush(arg)).collect::<Option<Vec<_>>>()?;
    let (a, b) = (args[0], *args.get(1).unwrap_or(&args[0]));
    let unordered = nan(a)? | nan(b)?;
    // Flipping the magnitude of a negative number orders floats as signed integers, with -0 below +0.
    let key = |x: Bits<'c>| x.sign().select(x ^ !x.least_signed(), x);
    let before = key(a).test(Op::SLT, key(b));
    let equal = a.equals(b) | ((a | b) & !a.least_signed()).is(0);
    let extreme =
        if matches!(op, Op::FMINNUM | Op::FMINIMUM) { before.select(a, b) } else { before.select(b, a) };
    Some(match op {
        Op::FSUB => flush(a.binary(Op::FADD, b ^ b.least_signed()))?,
        // Adding -0 and multiplying by 1 are exact, so such an fma is a single multiply or add.
        Op::FMA if args[2].value() == Some(format(width)?.sign()) => flush(a.binary(Op::FMUL, b))?,
        Op::FMA if [a.value(), b.value()].contains(&Some(format(width)?.round(1.0))) => {
            let is_first = a.value() == Some(format(width)?.round(1.0));
            flush(if is_first { b } else { a }.binary(Op::FADD, args[2]))?
        }
        Op::FCANONICALIZE => quieted(a)?,
        Op::FMINNUM | Op::FMAXNUM => nan(a)?.select(quieted(b)?, nan(b)?.select(a, extreme)),
        Op::FMINIMUM | Op::FMAXIMUM => quieted(unordered.select(a.number(-1), extreme))?,
        Op::FOEQ => !unordered & equal,
        Op::FONE => !unordered & !equal,
        Op::FOLT => !unordered & before & !equal,
        Op::FOLE => !unordered & (before | equal),
        Op::FORD => !unordered,
        Op::FUNO => unordered,
        Op::FUEQ => unordered | equal,
        Op::FUNE => unordered | !equal,
        Op::FULT => unordered | before & !equal,
        Op::FULE => unordered | before | equal,
        Op::FPTOSI_SAT | Op::FPTOUI_SAT => circuit.apply(op, width, &args),
        Op::FPEXT | Op::FPTRUNC | Op::FADD | Op::FMUL | Op::FMA | Op::FDIV | Op::FSQRT => {
            flush(circuit.apply(op, width, &args))?
        }
        Op::FFLOOR | Op::FCEIL | Op::FTRUNC | Op::FRINT | Op::FROUND => a.unary(op),
        _ => return None,
    })
}

/// Lowers `fclass`: whether `x` is in one of `classes`, a mask as in `llvm.is.fpclass`.
fn class<'c>(x: Bits<'c>, classes: Bits<'c>, format: Format) -> Bits<'c> {
    let magnitude = x & !x.least_signed();
    let wanted = |bit: Width| classes.extract(bit, 1);
    let signed = |from_zero: Width| x.sign().select(wanted(5 - from_zero), wanted(6 + from_zero));
    let nonzero = magnitude.below(x.number(1 << format.fraction_bits)).select(signed(1), signed(2));
    let number =
        magnitude.is(format.infinity() as i128).select(signed(3), magnitude.is(0).select(signed(0), nonzero));
    is_nan(x, format).select(x.extract(format.fraction_bits - 1, 1).select(wanted(1), wanted(0)), number)
}
