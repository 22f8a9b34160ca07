//! Replaces variables by their registers, and gives each block its final instructions but for its jumps.

use super::code::{Arg, Exit, Group, Var, VirtualCode, VirtualInstr};
use super::frame::Frame;
use super::peephole;
use super::place::MemoryAccess;
use crate::arch::hlx::isa::{File, Instr, Role};
use crate::arch::hlx::packet;
use crate::error::{Error, Result};

/// Instructions that share a packet: one group, or a whole packet as it fills.
#[derive(Clone, Debug, Default)]
pub struct Bundle<'i> {
    pub instrs: Vec<Instr<'i>>,
    pub places: Vec<MemoryAccess>,
    /// Nothing before it may come in a later packet.
    pub is_closing: bool,
}

/// The bundles of a block, and the predicate register of its branch.
pub struct Bundled<'i> {
    pub bundles: Vec<Bundle<'i>>,
    pub predicate: i32,
}

impl<'i> From<Instr<'i>> for Bundle<'i> {
    fn from(instr: Instr<'i>) -> Self {
        let is_closing = instr.form.is_branch() || matches!(instr.form.role, Role::Loop(_));
        Self { instrs: vec![instr], places: Vec::new(), is_closing }
    }
}

impl Bundle<'_> {
    pub fn reads(&self) -> impl Iterator<Item = (File, u8)> {
        self.instrs.iter().flat_map(Instr::reads)
    }

    pub fn writes(&self) -> impl Iterator<Item = (File, u8)> {
        self.instrs.iter().flat_map(Instr::writes)
    }

    /// Returns the register that its vector load shadows: within the packet, that reads as the loaded data.
    pub fn shadowed(&self) -> Option<(File, u8)> {
        let load = self.instrs.iter().find(|instr| instr.form.loads_block())?;
        load.registers(load.form.result?).next()
    }

    /// Returns the registers that it reads, except a shadowed one.
    pub fn needs(&self) -> impl Iterator<Item = (File, u8)> {
        let shadowed = self.shadowed();
        self.reads().filter(move |&register| Some(register) != shadowed)
    }
}

/// `registers` are those of the variables. A block that returns ends with its return.
pub fn bundle<'i>(function: &VirtualCode<'i>, registers: &[Option<u8>]) -> Result<Vec<Bundled<'i>>> {
    let bundler = Bundler { registers, frame: Frame::new(function, registers) };
    let mut blocks = Vec::new();
    for (index, block) in function.blocks.iter().enumerate() {
        let mut bundles = if index == 0 { bundler.frame.prologue() } else { Vec::new() };
        bundles.extend(peephole::improve(function.isa, bundler.bundles(&block.groups)));
        if matches!(block.exit, Exit::Return(_)) {
            bundles.extend(bundler.frame.epilogue());
        }
        for bundle in &bundles {
            if let Err(violation) = packet::arrange(&bundle.instrs.iter().collect::<Vec<_>>()) {
                return Err(Error::invalid(format!(
                    "cannot encode `{}`: {}",
                    bundle.instrs[0],
                    violation.reason()
                )));
            }
        }
        let predicate = if let Exit::Branch(predicate, _) = block.exit {
            bundler.first_register(&[predicate])
        } else {
            0
        };
        blocks.push(Bundled { bundles, predicate });
    }
    Ok(blocks)
}

struct Bundler<'b, 'i> {
    registers: &'b [Option<u8>],
    frame: Frame<'i>,
}

impl<'i> Bundler<'_, 'i> {
    /// Returns the register at which an operand starts. An undefined operand gets register 0.
    fn first_register(&self, vars: &[Var]) -> i32 {
        let known = (0..).zip(vars).find(|(_, var)| **var != Var::UNDEF);
        known
            .map_or(0, |(half, var)| i32::from(self.registers[var.index()].expect("it was allocated")) - half)
    }

    fn instr(&self, op: &VirtualInstr<'i>) -> Instr<'i> {
        let mut instr = Instr { form: op.form, values: vec![0; op.form.fields.len()].into(), symbol: None };
        for (input, &field) in op.inputs.iter().zip(&op.form.inputs) {
            match input {
                Arg::Registers(vars) => instr.values[field] = self.first_register(vars),
                Arg::Number(number) => instr.values[field] = *number,
                Arg::AboveFrame(file, offset) => instr.values[field] = self.frame.bytes(*file) + offset,
                Arg::Symbol(symbol) => instr.symbol = Some(symbol.clone()),
            }
        }
        op.form.result.into_iter().for_each(|field| instr.values[field] = self.first_register(&op.result));
        instr
    }

    /// Returns a bundle for each group, except for a copy of a register to itself.
    fn bundles(&self, groups: &[Group<'i>]) -> Vec<Bundle<'i>> {
        let mut bundles = Vec::new();
        for group in groups {
            if let [only] = &group.0[..]
                && matches!(only.form.name(), "LX_assign" | "A2_tfr")
                && only
                    .as_move()
                    .is_none_or(|(to, from)| self.registers[to.index()] == self.registers[from.index()])
            {
                continue;
            }
            let mut bundle = Bundle::from(self.instr(&group.0[0]));
            bundle.instrs.extend(group.0[1..].iter().map(|op| self.instr(op)));
            bundle.places.extend(group.0.iter().filter_map(|op| op.place.clone()));
            bundles.push(bundle);
            if group.0[0].form.role == Role::Call {
                bundles.extend(self.frame.vector_frame_pointer());
            }
        }
        bundles
    }
}
