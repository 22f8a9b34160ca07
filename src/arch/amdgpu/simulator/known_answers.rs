//! Runs every ALU instruction that the selector has on the cases of `tests/opcodes.txt`.

use std::collections::{BTreeMap, BTreeSet};

use super::syntax::{Syntax, forms, modifiers};
use super::tests::{Run, tables};
use crate::rules::lang::{Holder, LocationId, Tables};
use crate::rules::term::{Width, mask};
use crate::verify::semantics::Format;

/// Not functions of one lane's operands; `tests.rs` has each. The first is too wide for this file, and
/// `semantics/tests.rs` has it.
const TESTED_APART: [&str; 6] = [
    "V_MQSAD_U32_U8",
    "V_READFIRSTLANE_B32",
    "V_READLANE_B32",
    "V_WRITELANE_B32",
    "V_MBCNT_LO_U32_B32",
    "V_MBCNT_HI_U32_B32",
];

fn cases() -> BTreeMap<&'static str, &'static str> {
    let lines = include_str!("../../../../tests/opcodes.txt").lines();
    let rows = lines.filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(": "));
    rows.flat_map(|(opcodes, cases)| opcodes.split(' ').map(move |opcode| (opcode, cases))).collect()
}

/// The name in the file, if this is an ALU instruction.
fn name(syntax: &Syntax<'_>, tables: &Tables) -> Option<String> {
    let (instruction, opcode) = (syntax.instruction, &syntax.line.opcode);
    let forms = instruction.operands.iter().map(|operand| &tables.forms[usize::from(operand.forms.start)]);
    let is_alu = (opcode.starts_with("S_") || opcode.starts_with("V_"))
        && instruction.results[0].location != LocationId::EFFECT
        && forms
            .flat_map(|form| &form.holders)
            .all(|holder| !matches!(holder, Holder::Access | Holder::Symbol));
    let words: Vec<_> = opcode.split('_').filter(|word| !word.starts_with(char::is_lowercase)).collect();
    let clamps = syntax.line.uses().iter().any(|operand| operand.immediate() == Some(1));
    let name = words.join("_") + if clamps { ".clamp" } else { "" };
    (is_alu && !TESTED_APART.contains(&name.as_str())).then_some(name)
}

/// Lane 0 of each result, with its width. The sources are in `$sgpr0_sgpr1` and the pairs after it.
fn run(tables: &Tables, syntax: &Syntax<'_>, sources: &[u64]) -> Vec<(u64, Width)> {
    let (instruction, opcode) = (syntax.instruction, &syntax.line.opcode);
    let pair = |bank: &str, index: usize| format!("${bank}{}_{bank}{}", 2 * index, 2 * index + 1);
    let (mut before, mut fields, mut used) = (String::new(), Vec::new(), 0);
    for operand in syntax.line.explicit_uses() {
        match operand.placeholder() {
            None => fields.push(operand.to_string()),
            Some(operand) => {
                fields.extend(
                    forms(tables, instruction, operand.index as usize)
                        .next()
                        .and_then(modifiers)
                        .map(|bits| bits.to_string()),
                );
                fields.push(pair("sgpr", used));
                used += 1;
            }
        }
    }
    if used < sources.len() {
        let flag = pair("sgpr", used);
        before = format!("$vcc = COPY {flag}\nS_CMP_LG_U64 {flag}, 0\n");
    }
    let (mut defs, mut after, mut results) = (Vec::new(), String::new(), Vec::new());
    // The simulator knows SCC after some instructions that only clobber it for the selector.
    let simulated = tables.built_in_with(super::VARIANT).unwrap();
    let outputs = &simulated
        .instructions
        .iter()
        .find(|other| other.name == instruction.name)
        .map_or(instruction, |other| other)
        .results;
    for (index, output) in outputs.iter().enumerate() {
        let location = &simulated[output.location];
        let width = output.width.unwrap_or_else(|| panic!("{opcode} would match a value of any width"));
        let bank = if location.uniform || width == 1 { "sgpr" } else { "vgpr" };
        let register = pair(bank, 10 + index);
        match location.flag {
            Some(_) => after = format!("{register} = S_CSELECT_B64 1, 0\n"),
            None => defs.push(register.clone()),
        }
        results.push((register, width));
    }
    let defs = if defs.is_empty() { String::new() } else { defs.join(", ") + " = " };
    let returned: Vec<_> = results.iter().map(|(register, _)| register.as_str()).collect();
    let body = format!(
        "bb.0:\n{before}{defs}{opcode} {}\n{after}SI_RETURN {}",
        fields.join(", "),
        returned.join(", ")
    );
    let mut run = Run::new(&tables.processor, &body);
    for (index, &source) in sources.iter().enumerate() {
        run.launch.arguments.set_scalar(&pair("sgpr", index), source);
    }
    let registers = run.finish().unwrap_or_else(|stop| panic!("{stop}:\n{body}"));
    let read = |(register, width): (String, Width)| {
        let (low, high) = register[1..].split_once('_').unwrap();
        let bits = u64::from(registers.get(high, 0)) << 32 | u64::from(registers.get(low, 0));
        (bits & mask(width) as u64, width)
    };
    results.into_iter().map(read).collect()
}

/// An answer from the file, with each of its floats limited to [0, 1]. A NaN becomes 0.
fn clamped(answer: &str, width: Width, element: Width) -> u64 {
    let (format, bits) = (Format::of(element).unwrap(), u128::from_str_radix(answer, 16).unwrap_or(0));
    let clamp = |at: Width| {
        let value = format.read(bits >> at & mask(element));
        format.round(if value > 0.0 { value.min(1.0) } else { 0.0 }) << at
    };
    (0..width).step_by(element.into()).map(clamp).sum::<u128>() as u64
}

#[test]
fn every_alu_opcode_gives_its_known_answers() {
    let (cases, mut faults) = (cases(), BTreeSet::new());
    for processor in crate::rules::lang::distinct_processors("amdgpu") {
        let tables = tables(&processor);
        for syntax in tables.instructions.iter().filter_map(|instruction| Syntax::of(instruction)) {
            let (Some(name), opcode) = (name(&syntax, tables), &syntax.line.opcode) else { continue };
            // A float instruction with a clamp needs no row of its own.
            let unclamped = name
                .strip_suffix(".clamp")
                .filter(|_| name.contains("_F") && !cases.contains_key(name.as_str()));
            let Some(cases) = cases.get(unclamped.unwrap_or(&name)) else {
                faults.insert(format!("{name} has no known answers"));
                continue;
            };
            for case in cases.split("; ") {
                let (sources, expected) = case.split_once(" -> ").unwrap();
                let sources: Vec<_> =
                    sources.split(' ').map(|bits| u64::from_str_radix(bits, 16).unwrap()).collect();
                let results = run(tables, &syntax, &sources);
                let agrees = |(index, expected): (usize, &str)| match (results.get(index), expected) {
                    (Some(&(bits, width)), _) if unclamped.is_some() => {
                        bits == clamped(expected, width, if name.contains("_PK_") { 16 } else { width })
                    }
                    (Some(&(bits, width)), "nan") => Format::of(width).unwrap().read(bits.into()).is_nan(),
                    (result, _) => result.is_some_and(|(bits, _)| format!("{bits:x}") == expected),
                };
                if !expected.split(' ').enumerate().all(agrees) {
                    faults.insert(format!("{opcode} on {processor}: {case}, but it gave {results:x?}"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", Vec::from_iter(faults).join("\n"));
}
