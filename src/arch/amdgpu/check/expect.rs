//! Runs one `expect:` line.

use super::launcher::Simulated;
use super::reference::Reference;
use super::{Launcher, Literal, Signature};
use crate::arch::amdgpu::launch::{Launch, places_of};
use crate::error::{Error, Result};
use crate::machine::text::split_outside;
use crate::verify::check::{Expectation, Verdict, show};
use crate::verify::execute::{Fill, Memory, Stop, StopKind, first_lanes};

const FORM: &str = "one reads `; expect: exec=0xf n=[0x0,0x3,_,0xe] k=0x100 mem32[0x20]=0x1234 -> 0x103`";

pub struct ExpectedRun<'c> {
    expectation: &'c Expectation,
    launch: Launch,
    memory: Memory,
    result: Literal,
}

impl<'c> ExpectedRun<'c> {
    pub fn new(line: &'c Expectation, launcher: &Launcher<'_>, signature: &Signature) -> Result<Self> {
        Self::read(line, launcher, signature).map_err(|error| line.locate(error).help(FORM))
    }

    fn read(line: &'c Expectation, launcher: &Launcher<'_>, signature: &Signature) -> Result<Self> {
        let (given, result) =
            line.text().split_once("->").ok_or_else(|| Error::invalid("this `expect:` line has no `->`"))?;
        let returned = signature.result.as_ref();
        let returned = returned.ok_or_else(|| {
            Error::invalid(format!("`{}` declares no result in registers", launcher.name()))
        })?;
        let lanes = launcher.convention.lanes;
        let (mut launch, mut memory) = (Launch::one_wave(lanes, 0), Memory::new(0, Fill::Noise));
        launch.block = launcher.convention.groups.nearest(lanes as u32);
        launch.exec = first_lanes(lanes.min(launch.block.iter().product::<u32>() as usize));
        let mut missing: Vec<&str> =
            signature.arguments.iter().map(|argument| argument.name.as_str()).collect();
        for item in split_outside(given, b' ') {
            let unreadable = || Error::invalid(format!("cannot read `{item}`"));
            let number = |text: &str| {
                text.strip_prefix("0x")
                    .map_or(text.parse(), |hex| u64::from_str_radix(hex, 16))
                    .map_err(|_| unreadable())
            };
            let (name, value) = item.split_once('=').ok_or_else(unreadable)?;
            if let Some(argument) = signature.arguments.iter().find(|argument| argument.name == name) {
                let literal = Literal::parse(value, argument)?;
                launch.exec &= literal.exec();
                argument.pass(&literal.for_lanes(argument, lanes), &mut launch, &mut memory);
                missing.retain(|&other| other != name);
            } else if name == "exec" {
                launch.exec &= number(value)?;
            } else if let Some(address) = name.strip_prefix("mem32[").and_then(|rest| rest.strip_suffix(']'))
            {
                let word = u32::try_from(number(value)?).map_err(|_| unreadable())?;
                places_of(number(address)?, lanes)
                    .into_iter()
                    .for_each(|place| memory.preset(place, &word.to_le_bytes()));
            } else {
                let error = Error::invalid(format!("`{}` has no argument `{name}`", launcher.name()));
                return Err(error.suggest(name, missing));
            }
        }
        let result = Literal::parse(result.trim(), returned)?;
        match missing.first() {
            Some(name) => Err(Error::invalid(format!("this `expect:` line gives no value for `{name}`"))),
            None if launch.exec & result.exec() & first_lanes(lanes) == 0 => {
                Err(Error::invalid("this `expect:` line has no active lane with a result"))
            }
            None => Ok(Self { expectation: line, launch, memory, result }),
        }
    }

    /// Both the input and the selected code must give the value.
    pub fn check(
        &self,
        input: &Reference<'_>,
        code: &Simulated<'_>,
        signature: &Signature,
    ) -> Result<(), Verdict> {
        let mismatch = |detail: String| self.expectation.mismatch(&detail);
        let stopped = |stop: Stop| match stop.kind {
            StopKind::Unsupported => Verdict::NotChecked(format!("in {}, {stop}", code.kind())),
            _ => mismatch(format!("in {}, {stop}{}", code.kind(), code.quote(stop.line))),
        };
        let found = code.run(&self.launch, &self.memory).map_err(stopped)?;
        let mut reference = input.launcher.run(&input.interpreter, &self.launch, &self.memory).ok();
        if let Some((contracted, _)) = input.matching_contraction(code, &self.launch, &self.memory, &found) {
            reference = Some(contracted);
        }
        let result = signature.result.as_ref().expect("the line was read against it");
        for lane in (0..code.convention.lanes).filter(|lane| self.launch.exec >> lane & 1 == 1) {
            let Some(expected) = self.result.lane(lane) else { continue };
            let selected = result.returned(&found.returned[0], lane);
            let input = reference.as_ref().map(|reference| result.returned(&reference.returned[0], lane));
            let holds = |index: usize| {
                let (wanted, (bits, unknown)) =
                    (expected[index], input.as_ref().map_or((0, u128::MAX), |input| input[index]));
                let leaf = result.leaves[index].0;
                let format = super::literal::format_of(leaf).filter(|_| leaf.is_float() && unknown != 0);
                let both_nans =
                    format.is_some_and(|format| format.is_nan(wanted) && format.is_nan(selected[index].0));
                (bits ^ wanted) & !unknown == 0 && (selected[index] == (wanted, 0) || both_nans)
            };
            if !(0..expected.len()).all(holds) {
                return Err(mismatch(format!(
                    "first difference: the result in lane {lane}\n    expected: {}\n    input:    {}\n    selected: {}{}",
                    show(expected.iter().map(|&bits| (bits, 0))),
                    input.map_or("undefined".into(), show),
                    show(selected),
                    code.quote(found.returned[0].lines.values().copied().max()),
                )));
            }
        }
        Ok(())
    }
}

/// The function's result for the arguments of `line`, written as in an `expect:` line. `None` if it is all open.
pub fn result_for(line: &Expectation, launcher: &Launcher<'_>) -> Option<String> {
    let signature = Signature::of(launcher);
    let ExpectedRun { launch, memory, .. } = ExpectedRun::read(line, launcher, &signature).ok()?;
    let outcome = launcher.run(&launcher.interpreter().ok()?, &launch, &memory).ok()?;
    let result = signature.result.as_ref()?;
    let in_lane = |lane: usize| {
        let leaves = result.returned(&outcome.returned[0], lane);
        (launch.exec >> lane & 1 == 1 && leaves.iter().all(|leaf| leaf.1 == 0)).then(|| show(leaves))
    };
    let mut lanes: Vec<_> = (0..launcher.convention.lanes).map(in_lane).collect();
    lanes.truncate(lanes.iter().rposition(Option::is_some)? + 1);
    if lanes.iter().all(|lane| *lane == lanes[0]) && lanes.len() == launcher.convention.lanes {
        return lanes.swap_remove(0);
    }
    Some(format!(
        "[{}]",
        lanes.iter().map(|lane| lane.as_deref().unwrap_or("_")).collect::<Vec<_>>().join(",")
    ))
}
