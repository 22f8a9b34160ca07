//! Writes a lowered obligation in SMT-LIB. No text from a rule file goes into it.

use std::fmt::Write;

use super::circuit::{Gate, GateKind, Wire};
use super::obligation::Obligation;
use crate::rules::term::{Op, Width};
use crate::verify::semantics::Format;

pub struct Query {
    pub text: String,
    pub has_floats: bool,
    pub multiplies: bool,
    /// The variables that it uses. Variable 3 is declared as `v3`.
    pub variables: Vec<usize>,
}

/// Returns a query for values that meet the assumptions and, if `refute` is set, fail a goal. Returns `None`
/// if the obligation has an operator that SMT-LIB lacks.
pub fn query(obligation: &Obligation, refute: bool) -> Option<Query> {
    let (mut declarations, mut bindings, mut conditions) = (String::new(), String::new(), String::new());
    let (mut has_floats, mut multiplies) = (false, false);
    for (wire, &Gate { width, ref kind }) in obligation.gates.iter().enumerate() {
        let mut declare = |name: String| {
            _ = writeln!(declarations, "(declare-const {name} (_ BitVec {width}))");
            name
        };
        let term = match *kind {
            GateKind::Variable(index) => declare(format!("v{index}")),
            GateKind::Constant(value) => number(value, width),
            GateKind::Apply(op, ref args) if !op.is_float() => {
                multiplies |= matches!(op, Op::MUL | Op::UDIV | Op::UREM);
                integer(obligation, op, width, args)?
            }
            GateKind::Apply(op @ (Op::FPTOSI_SAT | Op::FPTOUI_SAT), ref args) => {
                has_floats = true;
                saturated(op, width, args[0], Format::of(obligation.gates[args[0]].width)?)
            }
            GateKind::Apply(op, ref args) => {
                has_floats = true;
                // SMT-LIB has no cast from a float to bits. So declare the bits, and assert that they read as
                // it.
                let (format, bits) = (Format::of(width)?, declare(format!("f{wire}")));
                let (value, nan) = (float(obligation, op, format, args)?, number(format.nan(), width));
                let read = format!("({} {bits})", to_float(format));
                _ = writeln!(conditions, "(ite (fp.isNaN {value}) (= {bits} {nan}) (= {read} {value}))");
                bits
            }
        };
        _ = writeln!(bindings, "(let ((g{wire} {term}))");
    }
    obligation.assumptions.iter().for_each(|wire| _ = writeln!(conditions, "(= g{wire} #b1)"));
    if refute {
        let failures: String = obligation.goals.iter().map(|(wire, _)| format!(" (= g{wire} #b0)")).collect();
        _ = writeln!(conditions, "(or false false{failures})");
    }
    let (logic, closing) = (if has_floats { "QF_BVFP" } else { "QF_BV" }, ")".repeat(obligation.gates.len()));
    let text = format!(
        "(set-option :produce-models true)\n(set-logic {logic})\n{declarations}(assert\n{bindings}\
         (and true true\n{conditions}){closing})\n(check-sat)\n"
    );
    Some(Query { text, has_floats, multiplies, variables: obligation.used_variables().collect() })
}

fn number(value: u128, width: Width) -> String {
    format!("(_ bv{value} {width})")
}

fn integer(obligation: &Obligation, op: Op, width: Width, args: &[Wire]) -> Option<String> {
    let (a, b, from) = (args[0], args[args.len().min(2) - 1], obligation.gates[args[0]].width);
    let binary = |name: &str| format!("({name} g{a} g{b})");
    let test = |name: &str| format!("(ite ({name} g{a} g{b}) #b1 #b0)");
    let divide = |name: &str| format!("(ite (= g{b} (_ bv0 {width})) g{b} ({name} g{a} g{b}))");
    let shift = |name: &str| {
        let modulus = number((width.next_power_of_two() - 1).into(), width);
        format!(
            "({name} g{a} (bvand ((_ zero_extend {}) g{b}) {modulus}))",
            width - obligation.gates[b].width
        )
    };
    Some(match op {
        Op::ADD => binary("bvadd"),
        Op::SUB => binary("bvsub"),
        Op::MUL => binary("bvmul"),
        Op::AND => binary("bvand"),
        Op::OR => binary("bvor"),
        Op::XOR => binary("bvxor"),
        Op::UDIV => divide("bvudiv"),
        Op::UREM => divide("bvurem"),
        Op::SHL => shift("bvshl"),
        Op::LSHR => shift("bvlshr"),
        Op::ASHR => shift("bvashr"),
        Op::EQ => test("="),
        Op::ULT => test("bvult"),
        Op::SLT => test("bvslt"),
        Op::SELECT => format!("(ite (= g{a} #b1) g{b} g{})", args[2]),
        Op::ZEXT => format!("((_ zero_extend {}) g{a})", width - from),
        Op::SEXT => format!("((_ sign_extend {}) g{a})", width - from),
        Op::CONCAT => format!("(concat g{b} g{a})"),
        Op::EXTRACT => {
            let GateKind::Constant(at) = obligation.gates[b].kind else { return None };
            format!("((_ extract {} {at}) g{a})", at + u128::from(width) - 1)
        }
        _ => return None,
    })
}

/// Returns the widths of the exponent and the significand, as SMT-LIB names a float format.
fn format_widths(format: Format) -> String {
    format!("{} {}", format.width - format.fraction_bits - 1, format.fraction_bits + 1)
}

fn to_float(format: Format) -> String {
    format!("(_ to_fp {})", format_widths(format))
}

fn float(obligation: &Obligation, op: Op, format: Format, args: &[Wire]) -> Option<String> {
    let read =
        |wire: &Wire| Some(format!("({} g{wire})", to_float(Format::of(obligation.gates[*wire].width)?)));
    let call = |head: &str| {
        Some(format!("({head} {})", args.iter().map(read).collect::<Option<Vec<_>>>()?.join(" ")))
    };
    let convert = to_float(format);
    match op {
        Op::FADD => call("fp.add RNE"),
        Op::FMUL => call("fp.mul RNE"),
        Op::FMA => call("fp.fma RNE"),
        Op::FDIV => call("fp.div RNE"),
        Op::FSQRT => call("fp.sqrt RNE"),
        Op::FFLOOR => call("fp.roundToIntegral RTN"),
        Op::FCEIL => call("fp.roundToIntegral RTP"),
        Op::FTRUNC => call("fp.roundToIntegral RTZ"),
        Op::FRINT => call("fp.roundToIntegral RNE"),
        Op::FROUND => call("fp.roundToIntegral RNA"),
        Op::FPEXT | Op::FPTRUNC => call(&format!("{convert} RNE")),
        Op::SITOFP => Some(format!("({convert} RNE g{})", args[0])),
        Op::UITOFP => Some(format!("((_ to_fp_unsigned {}) RNE g{})", format_widths(format), args[0])),
        // Multiply in a format with a 14-bit exponent, where the product is exact. Clamping the power to 4096
        // changes nothing, since every result beyond that overflows or underflows.
        Op::FLDEXP => {
            let (bits, fraction) = (obligation.gates[args[1]].width + 14, format.fraction_bits);
            let (exponent, most) = (format!("((_ sign_extend 14) g{})", args[1]), number(4096, bits));
            let clamped = format!(
                "(ite (bvslt {most} {exponent}) {most} (ite (bvslt {exponent} (bvneg {most})) (bvneg {most}) {exponent}))"
            );
            let power =
                format!("(fp #b0 (bvadd ((_ extract 13 0) {clamped}) (_ bv8191 14)) (_ bv0 {fraction}))");
            let widened = format!("((_ to_fp 14 {}) RNE {})", fraction + 1, read(&args[0])?);
            Some(format!("({convert} RNE (fp.mul RNE {widened} {power}))"))
        }
        _ => None,
    }
}

/// Returns the term for a saturating conversion from float to integer.
fn saturated(op: Op, width: Width, operand: Wire, format: Format) -> String {
    let (convert, signed) = (to_float(format), op == Op::FPTOSI_SAT);
    let limit = 2f64.powi(i32::from(width) - i32::from(signed));
    let bound = |value: f64| format!("({convert} {})", number(format.round(value), format.width));
    let (x, low, high) =
        (format!("({convert} g{operand})"), bound(if signed { -limit } else { 0.0 }), bound(limit));
    let least = number(u128::from(signed) << (width - 1), width);
    let inside = format!("((_ fp.to_{}bv {width}) RTZ {x})", if signed { 's' } else { 'u' });
    format!(
        "(ite (fp.isNaN {x}) (_ bv0 {width}) (ite (fp.leq {x} {low}) {least} (ite (fp.geq {x} {high}) (bvnot {least}) {inside})))"
    )
}
