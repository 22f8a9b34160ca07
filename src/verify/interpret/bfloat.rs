//! The NaNs of the operators named `bf16.`. Their meanings give one NaN, where LLVM allows others.

use super::code::TempId;
use super::temps::Temps;
use super::value::LaneValue;
use crate::rules::term::{Node, Op, Width, mask};
use crate::verify::semantics::Format;

impl Temps<'_> {
    /// `None` unless `node` is an operation on `bfloat`.
    pub(super) fn on_bfloats(&mut self, node: Node<TempId>) -> Option<TempId> {
        let name = self.tables.operators[node.op].name.strip_prefix("bf16.")?;
        if (name, node.width) == ("fpext", 32) {
            let zeros = self.number(16, 0);
            return Some(self.apply(Op::CONCAT, 32, &[zeros, *node.args().first()?]));
        }
        // An operand with open bits would leave the whole result open.
        let reads_floats = !matches!(name, "sitofp" | "uitofp" | "fdot2");
        let settle = |&arg: &TempId| if reads_floats { self.with_nan(arg, false) } else { arg };
        let args: Vec<TempId> = node.args().iter().map(settle).collect();
        let result = self.apply_flagged(Node::new(node.op, node.width, &args), "");
        let result = self.with_nan(result, true);
        // LLVM folds `x * 1` and its like to `x`, which passes a signalling NaN on unchanged.
        let passed = node.args().iter().filter(|_| matches!(name, "fadd" | "fsub" | "fmul" | "fdiv" | "fma"));
        Some(passed.fold(result, |result, &arg| self.unless_signalling(arg, result)))
    }

    /// `result`, or any NaN where `operand` is a signalling one.
    fn unless_signalling(&mut self, operand: TempId, result: TempId) -> TempId {
        let format = Format::BFLOAT;
        let [magnitudes, infinity, quiet] =
            [mask(15), format.infinity(), format.nan()].map(|bits| self.number(16, bits));
        let magnitude = self.apply(Op::AND, 16, &[operand, magnitudes]);
        let bounds = [[infinity, magnitude], [magnitude, quiet]].map(|pair| self.apply(Op::ULT, 1, &pair));
        let signals = self.apply(Op::AND, 1, &bounds);
        let open = format.sign() | mask(format.fraction_bits);
        let nan = self.partly_known(16, LaneValue::partly_known(format.nan(), open));
        self.apply(Op::SELECT, 16, &[signals, nan, result])
    }

    /// `value`, or in place of any NaN the usual quiet one, whose sign and payload may be open.
    fn with_nan(&mut self, value: TempId, is_open: bool) -> TempId {
        let width: Width = self.width(value);
        let Some(format) = (if width == 16 { Some(Format::BFLOAT) } else { Format::of(width) }) else {
            return value;
        };
        let [magnitudes, infinity] =
            [mask(width - 1), format.infinity()].map(|bits| self.number(width, bits));
        let magnitude = self.apply(Op::AND, width, &[value, magnitudes]);
        let is_nan = match width {
            16 => self.apply(Op::ULT, 1, &[infinity, magnitude]),
            _ => self.apply(Op::FUNO, 1, &[value, value]),
        };
        let open = if is_open { format.sign() | (format.quiet_bit() - 1) } else { 0 };
        let nan = self.partly_known(width, LaneValue::partly_known(format.nan(), open));
        self.apply(Op::SELECT, width, &[is_nan, nan, value])
    }
}
