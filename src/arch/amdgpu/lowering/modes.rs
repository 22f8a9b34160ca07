//! The modes that a function runs in.

use super::features::feature;
use crate::error::{Error, Result};
use crate::llvm::mir::Fields;
use crate::rules::lang::{Modes, Tables};
use crate::select::target::Source;

/// For each mode of denormals: how MIR's `mode` field names its floats, and the attributes that set it, of which the
/// first that the function has counts.
const DENORMALS: [(&str, &str, &[&str]); 2] = [
    ("f32-denormals", "fp32", &["denormal-fp-math-f32", "denormal-fp-math"]),
    ("f64-f16-denormals", "fp64-fp16", &["denormal-fp-math"]),
];

/// The attribute's words for results and for operands, such as `ieee` or `dynamic`.
fn stated<'a>(source: Source<'_, 'a>, attributes: &[&str]) -> Option<(&'a str, &'a str)> {
    let value = attributes.iter().find_map(|name| source.attribute(name))?;
    Some(value.split_once(',').unwrap_or((value, value)))
}

/// A mode of denormals is unknown if the caller chooses it, which MIR's field cannot say, or if it flushes one way only.
pub fn of_function(source: Source<'_, '_>, info: &Fields<'_>, tables: &Tables) -> Modes {
    let field = info.nested("mode");
    let is_set = |key: &str| field.boolean(key).unwrap_or(true);
    let setting = |name: &str| match DENORMALS.iter().find(|(mode, ..)| *mode == name) {
        Some(&(_, floats, attributes)) => {
            let [output, input] =
                ["output", "input"].map(|side| is_set(&format!("{floats}-{side}-denormals")));
            let agrees = |word: &str| word != "dynamic" && (word != "preserve-sign") == input;
            let is_known = stated(source, attributes)
                .is_none_or(|(results, operands)| agrees(results) && agrees(operands));
            (is_known && input == output).then_some(input)
        }
        None if name == "unaligned-access" => {
            Some(feature(source, "unaligned-access-mode").unwrap_or(source.runs_on("amdhsa")))
        }
        None => Some(is_set(name)),
    };
    Modes {
        on: tables.modes_where(|name| setting(name) == Some(true)).on,
        unknown: tables.modes_where(|name| setting(name).is_none()).on,
    }
}

/// The hardware keeps the sign of an operand that it flushes. Results need not be flushed at all.
pub fn refuse_unmodelled(source: Source<'_, '_>) -> Result<()> {
    let asks_for_positive_zero = |&(.., attributes): &(&str, &str, &[&str])| {
        stated(source, attributes).is_some_and(|(_, operands)| operands == "positive-zero")
    };
    let moves_bits = [
        "G_FCONSTANT",
        "G_FNEG",
        "G_FABS",
        "G_FCOPYSIGN",
        "G_FRAME_INDEX",
        "G_FREEZE",
        "G_FENCE",
        "G_FSHL",
        "G_FSHR",
    ];
    let mut instrs = source
        .body
        .instrs()
        .filter(|instr| instr.opcode.starts_with("G_F") && !moves_bits.contains(&instr.opcode));
    match DENORMALS.iter().find(|mode| asks_for_positive_zero(mode)).and_then(|_| instrs.next()) {
        None => Ok(()),
        Some(instr) => Err(Error::unsupported(format!(
            "cannot select {} in the denormal mode `positive-zero`",
            instr.opcode
        ))
        .at_line(instr.line)
        .help("the hardware has no such mode; use `preserve-sign` or `ieee` in `denormal-fp-math`")),
    }
}
