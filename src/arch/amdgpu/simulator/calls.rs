//! Jumps, calls and returns in final code, and what the calling convention makes a function preserve.

use super::names::{EXEC, FLAT_SCRATCH, RegisterOrConstant, register_file};
use super::registers::{RegisterField, RegisterFiles};
use super::steps::Linked;
use super::wave::SimulatedWave;
use crate::arch::amdgpu::assembly::Bank;
use crate::arch::amdgpu::launch::{STACK_POINTER, WAVE_SCRATCH};
use crate::rules::lang::Tables;
use crate::verify::execute::{Pause, Stop, each_lane};

/// Where the outermost function returns to.
const OUTSIDE: u64 = 0x3e00_1234_5600;
/// A deeper run counts as endless.
const MAX_DEPTH: usize = 256;

/// The registers that a function leaves as they were. Beside these it keeps the inactive lanes of every VGPR.
#[derive(Clone, Default)]
pub struct Preserved(Vec<RegisterField>);

impl Preserved {
    /// `convention` names a table in `targets/amdgpu/simulation/calls.lisp`.
    pub fn by(convention: &str, tables: &Tables) -> Self {
        let range = |text: &String| {
            let bank = [Bank::Scalar, Bank::Vector, Bank::Accumulator]
                [b"sva".iter().position(|&bank| text.as_bytes()[0] == bank)?];
            let (first, last) = text[1..].split_once('-')?;
            Some(
                (first.parse().ok()?..=last.parse().ok()?)
                    .filter_map(move |number| register_file(bank, number, 1)),
            )
        };
        let ranges = tables.direct.list(&format!("preserved.{convention}")).unwrap_or_default();
        Self(ranges.iter().filter_map(range).flatten().collect())
    }
}

/// A call that has not returned yet.
pub struct OpenCall {
    callee: u64,
    returns_to: u64,
    registers: RegisterFiles,
    mode: u8,
}

impl<'s> SimulatedWave<'s, '_> {
    fn linked(&self) -> &'s Linked {
        self.simulator.code.linked.as_ref().expect("only final code has addresses")
    }

    /// Starts at the entry. A function that is called, unlike a kernel or a shader, finds its stack set up.
    pub(super) fn enter(&mut self) {
        let (linked, tables) = (self.linked(), self.simulator.tables);
        let is_called = linked.preserved.contains_key(&linked.entry);
        if is_called || tables.has_feature("architected-flat-scratch") {
            self.registers.write(FLAT_SCRATCH, 0, WAVE_SCRATCH.into());
        }
        self.next_step = linked.step_at[&linked.entry];
        if is_called {
            let scalar = |first, count| register_file(Bank::Scalar, first, count).expect("these exist");
            let scale = if tables.has_feature("buffer-scratch") { self.start.lanes as u64 } else { 1 };
            self.registers.write(scalar(30, 2), 0, OUTSIDE.into());
            self.registers.write(scalar(32, 1), 0, (STACK_POINTER * scale).into());
            self.open_call(linked.entry, OUTSIDE);
        }
    }

    fn open_call(&mut self, callee: u64, returns_to: u64) {
        self.calls.push(OpenCall { callee, returns_to, registers: self.registers.clone(), mode: self.mode });
    }

    pub(super) fn call(
        &mut self,
        link: RegisterField,
        target: RegisterOrConstant,
        next: u64,
    ) -> Result<Option<Pause>, Stop> {
        if self.calls.len() == MAX_DEPTH {
            Stop::use_fuel(&mut 0)?;
        }
        let callee = self.read(target, 0) as u64;
        self.registers.write(link, 0, next.into());
        self.open_call(callee, next);
        self.jump(callee)
    }

    pub(super) fn jump(&mut self, address: u64) -> Result<Option<Pause>, Stop> {
        if let Some(call) = self.calls.pop_if(|call| call.returns_to == address) {
            self.check_convention(&call)?;
            if address == OUTSIDE {
                return Ok(Some(Pause::Returned(self.returned(&self.linked().results))));
            }
        }
        let step = self.linked().step_at.get(&address);
        self.next_step = *step.ok_or_else(|| {
            Stop::illegal(format!("it jumps to {address:#x}, where there is no instruction"))
        })?;
        Ok(None)
    }

    fn check_convention(&self, call: &OpenCall) -> Result<(), Stop> {
        let broken = |what: String| {
            Err(Stop::illegal(format!("it breaks the calling convention: it returns with {what}")))
        };
        let (exec, before) = (self.exec(), call.registers.read(EXEC, 0) as u64 & self.all_lanes());
        if exec != before {
            return broken(format!("EXEC = {exec:#x}, and started with {before:#x}"));
        }
        if self.mode != call.mode {
            return broken("another rounding or denormal mode than it started with".into());
        }
        if let Some(line) = self.counters.any_pending() {
            return broken(format!("no wait for the load on line {line}"));
        }
        let preserved = self.linked().preserved.get(&call.callee).map_or(&[][..], |preserved| &preserved.0);
        let changed = |field: RegisterField, lanes: u64| {
            let differs =
                |&lane: &usize| self.registers.read(field, lane) != call.registers.read(field, lane);
            let lane = each_lane(if field.is_vector { lanes } else { 1 }).find(differs)?;
            let place = if field.is_vector { format!(" in lane {lane}") } else { String::new() };
            Some(format!("{field} changed{place}, last on line {}", self.registers.last_writer(field)))
        };
        let vectors = [Bank::Vector, Bank::Accumulator].into_iter();
        let mut vectors =
            vectors.flat_map(|bank| (0..).map_while(move |number| register_file(bank, number, 1)));
        let found = preserved.iter().find_map(|&field| changed(field, exec));
        let inactive = self.all_lanes() & !exec;
        found.or_else(|| vectors.find_map(|field| changed(field, inactive))).map_or(Ok(()), broken)
    }
}
