//! Packetization: replaces variables by their registers, adds the prologue and the epilogues, and packs each
//! block's instructions into packets.

use super::code::{Arg, Exit, Group, Var, VirtualCode, VirtualInstr};
use super::place::MemoryAccess;
use crate::arch::hlx::isa::{File, Instr, Isa};
use crate::arch::hlx::{BLOCK, packet};
use crate::error::{Error, Result};

/// The scalar stack keeps this alignment.
const STACK_ALIGN: i32 = 8;

/// Instructions that share a packet: one group, or a whole packet as it fills.
#[derive(Clone, Debug, Default)]
pub struct Bundle<'i> {
    pub instrs: Vec<Instr<'i>>,
    places: Vec<MemoryAccess>,
}

/// The packets of a block, and the predicate register of its branch.
pub struct Packed<'i> {
    pub packets: Vec<Bundle<'i>>,
    pub predicate: i32,
}

pub fn instr<'i>(isa: &'i Isa<'i>, opcode: &str, values: &[i32]) -> Instr<'i> {
    Instr { form: isa.form(opcode), values: values.into(), symbol: None }
}

/// Returns the packets of each block, without its jumps. `registers` are those of the variables.
pub fn pack<'i>(function: &VirtualCode<'i>, registers: &[Option<u8>]) -> Result<Vec<Packed<'i>>> {
    let packer = Packer { function, registers };
    let (prologue, epilogue) = packer.frames();
    let mut blocks = Vec::new();
    for (index, block) in function.blocks.iter().enumerate() {
        let mut packets = Vec::new();
        prologue.iter().filter(|_| index == 0).for_each(|instr| append(&mut packets, instr.clone()));
        for bundle in packer.bundles(&block.groups) {
            if let Err(violation) = packet::arrange(&bundle.instrs.iter().collect::<Vec<_>>()) {
                return Err(Error::invalid(format!(
                    "cannot encode `{}`: {}",
                    bundle.instrs[0],
                    violation.reason()
                )));
            }
            insert(&mut packets, bundle, 0);
        }
        if matches!(block.exit, Exit::Return(_)) {
            epilogue.iter().for_each(|instr| append(&mut packets, instr.clone()));
        }
        let predicate =
            if let Exit::Branch(predicate, _) = block.exit { packer.first_register(&[predicate]) } else { 0 };
        blocks.push(Packed { packets, predicate });
    }
    Ok(blocks)
}

struct Packer<'p, 'i> {
    function: &'p VirtualCode<'i>,
    registers: &'p [Option<u8>],
}

impl<'i> Packer<'_, 'i> {
    fn frame_bytes(&self, file: File) -> i32 {
        let frames = self.function.frames;
        if file == File::Vector { frames.vector } else { (frames.scalar + STACK_ALIGN - 1) & -STACK_ALIGN }
    }

    /// Returns the prologue and the epilogue.
    fn frames(&self) -> (Vec<Instr<'i>>, Vec<Instr<'i>>) {
        let (isa, mut prologue, mut epilogue) = (self.function.isa, Vec::new(), Vec::new());
        let [vectors, scalars] =
            [File::Vector, File::Scalar].map(|file| self.first_register(&[Var::frame_pointer(file)]));
        if let bytes @ 1.. = self.frame_bytes(File::Scalar) {
            prologue.push(instr(isa, "A2_addi", &[scalars, scalars, -bytes]));
            epilogue.push(instr(isa, "A2_addi", &[scalars, scalars, bytes]));
        }
        if let blocks @ 1.. = self.frame_bytes(File::Vector) / BLOCK as i32 {
            prologue.push(instr(isa, "V2_vallocframe_imm", &[blocks]));
            epilogue.insert(0, instr(isa, "V2_vdeallocframe_imm", &[blocks]));
        }
        if self.function.groups().flat_map(Group::uses).any(|var| var == Var::frame_pointer(File::Vector)) {
            prologue.push(instr(isa, "A2_tfrcrr", &[vectors]));
        }
        (prologue, epilogue)
    }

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
                Arg::AboveFrame(file, offset) => instr.values[field] = self.frame_bytes(*file) + offset,
                Arg::Global(name) => instr.symbol = Some(name.clone()),
            }
        }
        op.form.result.into_iter().for_each(|field| instr.values[field] = self.first_register(&op.result));
        instr
    }

    /// Returns a bundle for each group. A copy of a register to itself is dropped, and two adjacent copies
    /// that fill a pair become one instruction.
    fn bundles(&self, groups: &[Group<'i>]) -> Vec<Bundle<'i>> {
        let (mut bundles, mut last_copy) = (Vec::<Bundle<'i>>::new(), None::<[i32; 2]>);
        for group in groups {
            if let [only] = &group.0[..]
                && matches!(only.form.name(), "LX_assign" | "A2_tfr")
                && only
                    .as_move()
                    .is_none_or(|(to, from)| self.registers[to.index()] == self.registers[from.index()])
            {
                continue;
            }
            let copy = group.as_copy().filter(|&(to, _)| self.function.variables[to].file == File::Vector);
            let copy = copy.map(|(to, from)| [to, from].map(|var| self.first_register(&[var])));
            if let (Some(first @ [to, _]), Some(second @ [next, from])) = (last_copy.take(), copy)
                && to ^ next == 1
                && from != to
            {
                let ([even, low], [_, high]) = if to < next { (first, second) } else { (second, first) };
                let joined = match low % 2 == 0 && high == low + 1 {
                    true => instr(self.function.isa, "LX_assign_w", &[even, low]),
                    false => instr(self.function.isa, "LX_combine_w", &[even, high, low]),
                };
                bundles.last_mut().into_iter().for_each(|last| last.instrs = vec![joined.clone()]);
                continue;
            }
            last_copy = copy;
            let places = group.0.iter().filter_map(|op| op.place.clone()).collect();
            bundles.push(Bundle { instrs: group.0.iter().map(|op| self.instr(op)).collect(), places });
        }
        bundles
    }
}

impl Bundle<'_> {
    fn reads(&self) -> impl Iterator<Item = (File, u8)> {
        self.instrs.iter().flat_map(Instr::reads)
    }

    fn writes(&self) -> impl Iterator<Item = (File, u8)> {
        self.instrs.iter().flat_map(Instr::writes)
    }

    /// Returns the register that its vector load shadows: within the packet, that reads as the loaded data.
    fn shadowed(&self) -> Option<(File, u8)> {
        let load = self.instrs.iter().find(|instr| instr.form.loads_block())?;
        load.registers(load.form.result?).next()
    }

    /// Returns the registers that it reads, except a shadowed one.
    fn needs(&self) -> impl Iterator<Item = (File, u8)> {
        self.reads().filter(|&register| Some(register) != self.shadowed())
    }

    /// Returns whether this must come in a later packet than `earlier`.
    fn follows(&self, earlier: &Self) -> bool {
        earlier.writes().any(|written| self.needs().chain(self.writes()).any(|register| register == written))
            || earlier.places.iter().any(|place| self.places.iter().any(|own| own.conflicts_with(place)))
            || earlier.instrs.iter().any(|instr| !instr.form.is_encoded())
    }

    /// Returns whether the two fit one packet, with neither shadowing a register that the other reads.
    fn can_join(&self, other: &Self) -> bool {
        let shadows = |a: &Self, b: &Self| b.reads().any(|register| Some(register) == a.shadowed());
        !shadows(self, other)
            && !shadows(other, self)
            && packet::arrange(&self.instrs.iter().chain(&other.instrs).collect::<Vec<_>>()).is_ok()
    }
}

/// Adds `bundle` to the earliest packet from `floor` on that its dependences allow and that has room, or else
/// to a new one.
fn insert<'i>(packets: &mut Vec<Bundle<'i>>, bundle: Bundle<'i>, floor: usize) {
    // A packet reads all its registers before it writes any, so a write may share a packet with an earlier
    // read.
    let bound = |(index, packet): (usize, &Bundle<'_>)| match bundle.follows(packet) {
        true => Some(index + 1),
        false => packet.needs().any(|read| bundle.writes().any(|written| written == read)).then_some(index),
    };
    let first = packets.iter().enumerate().rev().find_map(bound).unwrap_or(0).max(floor);
    match packets.iter_mut().skip(first).find(|packet| packet.can_join(&bundle)) {
        Some(packet) => {
            packet.instrs.extend(bundle.instrs);
            packet.places.extend(bundle.places);
        }
        None => packets.push(bundle),
    }
}

/// Adds `instr` to the last packet, or after it.
pub fn append<'i>(packets: &mut Vec<Bundle<'i>>, instr: Instr<'i>) {
    insert(packets, Bundle { instrs: vec![instr], places: Vec::new() }, packets.len().saturating_sub(1));
}
