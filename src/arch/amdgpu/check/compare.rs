//! Finds the first value in which two outcomes differ, and reports it.

use std::fmt::Write;

use super::Signature;
use super::inputs::Inputs;
use super::launcher::Outcome;
use crate::arch::amdgpu::launch::STACK_POINTER;
use crate::verify::check::{BitCounts, first_difference, show};
use crate::verify::execute::{Place, Region, first_lanes};

pub struct Difference {
    /// The lane whose inputs are worth showing.
    pub lane: Option<usize>,
    /// The wave whose result differs, if it is a result that does.
    wave: Option<usize>,
    text: String,
    /// The line of the simulated code that gave the value.
    pub line: Option<u32>,
}

/// What a comparison looks at.
#[derive(Clone, Copy)]
pub struct Observed {
    pub lanes: usize,
    pub is_kernel: bool,
    /// Whether to leave out a kernel's LDS, which ends with it and may be laid out in any way.
    pub is_cautious: bool,
}

impl Observed {
    fn includes(self, place: Place) -> bool {
        match place.region {
            Region::Global => true,
            Region::Group(_) => !(self.is_kernel && self.is_cautious),
            Region::Item(_) => !self.is_kernel && place.address < STACK_POINTER,
        }
    }
}

impl Difference {
    pub fn new(text: String, line: Option<u32>) -> Self {
        Self { lane: None, wave: None, text, line }
    }
}

pub fn compare(input: &Outcome, selected: &Outcome, observed: Observed) -> Result<BitCounts, Difference> {
    let mut compared = BitCounts::default();

    for (wave, (expected, found)) in input.returned.iter().zip(&selected.returned).enumerate() {
        for (name, words) in &expected.words {
            for (lane, word) in words.iter().enumerate() {
                compared.count(word.unknown, 32);
                let differs = |text: String| {
                    let line =
                        found.lines.get(name).copied().filter(|&line| line != 0).or(Some(found.end_line));
                    Difference { lane: Some(lane), wave: Some(wave), text, line }
                };
                match found.word(name, lane) {
                    _ if word.unknown == u32::MAX => {}
                    Some(found) if (found.bits ^ word.bits) & !word.unknown == 0 => {}
                    Some(found) => {
                        let expected = (word.bits.into(), word.unknown.into());
                        return Err(differs(first_difference(
                            &format!("${name} in lane {lane}"),
                            expected,
                            (found.bits.into(), 0),
                        )));
                    }
                    None => return Err(differs(format!("the selected code does not return ${name}"))),
                }
            }
        }
    }
    let (lanes, observed) = (observed.lanes, |place: &Place| observed.includes(*place));
    input
        .memory
        .written()
        .filter(observed)
        .for_each(|place| compared.count(input.memory.cell(place).unknown.into(), 8));
    let differs = |place: &Place| {
        let (expected, found) = (input.memory.cell(*place), selected.memory.cell(*place));
        (expected.bits ^ found.bits) & !expected.unknown != 0 || !expected.is_written
    };
    let written = input.memory.written().chain(selected.memory.written());
    let Some(place) = written.filter(observed).filter(differs).min() else { return Ok(compared) };

    let (cell, word) = (input.memory.cell(place), Place { address: place.address & !3, ..place });
    let open = (0..4)
        .rev()
        .fold(0, |high, byte| high << 8 | u128::from(input.memory.cell(word.offset(byte)).unknown));
    let what = match (cell.is_written, selected.memory.cell(place).is_written) {
        (true, true) => format!("{word}, which the input stores on line {}", cell.line),
        (true, false) => format!("{word}, which only the input stores, on line {}", cell.line),
        (false, _) => format!("{word}, which only the selected code stores"),
    };
    let text =
        first_difference(&what, (input.memory.load(word, 4), open), (selected.memory.load(word, 4), 0));
    let stored = Some(selected.memory.cell(place)).filter(|cell| cell.is_written).map(|cell| cell.line);
    let line = stored.or(selected.returned.first().map(|registers| registers.end_line));
    Err(Difference { lane: cell.writer.map(|writer| writer.item as usize % lanes), wave: None, text, line })
}

/// The inputs, in the form of an `; expect:` line, then both results and the difference.
pub fn report(
    signature: &Signature,
    inputs: &Inputs,
    outcomes: &[&Outcome],
    difference: &Difference,
    lanes: usize,
) -> String {
    let launch = &inputs.launch;
    let lane = difference.lane.unwrap_or(launch.exec.trailing_zeros() as usize);
    let [grid, block] = [launch.grid, launch.block].map(|[x, y, z]| format!("{x},{y},{z}"));
    let mut text =
        format!("  launch: grid={grid} block={block} exec={:#x}", launch.exec & first_lanes(lanes));
    if let Some(groups) = launch.only_groups.as_ref().filter(|_| launch.grid != [1; 3]) {
        _ = write!(text, " groups={}", Vec::from_iter(groups.iter().map(u32::to_string)).join(","));
    }
    text.push('\n');
    _ = write!(text, "  inputs of lane {lane}:");
    for (argument, values) in signature.arguments.iter().zip(&inputs.values) {
        let values = values.get(lane).unwrap_or(&values[0]);
        _ = write!(text, " {}={}", argument.name, show(values.iter().map(|&bits| (bits, 0))));
    }
    if let (Some(result), Some(wave)) = (&signature.result, difference.wave) {
        for (side, outcome) in ["input returns:   ", "selected returns:"].into_iter().zip(outcomes) {
            _ = write!(text, "\n  {side} {}", show(result.returned(&outcome.returned[wave], lane)));
        }
    }
    format!("{text}\n  {}", difference.text)
}
