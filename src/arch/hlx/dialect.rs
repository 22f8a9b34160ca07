//! Decodes what is HLX's own. The function runs as one lane, whose vectors have all their elements, so
//! nothing here depends on how import spreads them over the lanes.

use crate::verify::interpret::code::{Access, Step};
use crate::verify::interpret::decode::{Decoded, Decoder, immediate, malformed, operand};
use crate::arch::hlx::isa::{Meaning, meaning};
use crate::arch::hlx::launch::{Objects, register_address};
use crate::arch::hlx::{BLOCK, Intrinsic, LANES, Physical, intrinsic};
use crate::machine::Instr;
use crate::rules::lang::Instruction;
use crate::rules::term::{Id, Op, Width};
use crate::verify::execute::Stop;

impl Decoder<'_, '_> {
    /// Says whether `instr` was one of these.
    pub(super) fn for_hlx(&mut self, instr: &Instr<'_>) -> Decoded<bool> {
        let physical =
            |operands: &[crate::machine::Operand<'_>]| Physical::named(operands.first()?.physical()?);
        let parts = match (instr.opcode, physical(instr.defs()), physical(instr.uses())) {
            ("COPY", Some(register), _) => {
                let (address, parts) =
                    (self.slots.number(32, register_address(register).into()), self.elements(instr, 0)?);
                self.write_at(address, parts);
                return Ok(true);
            }
            ("COPY", _, Some(register)) => {
                let (address, (count, width)) =
                    (self.slots.number(32, register_address(register).into()), self.shape(instr, 0)?);
                self.read_at(address, count, width.next_multiple_of(8))
            }
            ("G_FRAME_INDEX" | "G_GLOBAL_VALUE", ..) => {
                let address =
                    Objects::new(self.source)?.address(operand(instr, 0)?.symbol().unwrap_or(""))?;
                vec![self.slots.number(32, address.into())]
            }
            ("G_SPLAT_VECTOR", ..) => {
                let ((count, width), element) = (self.shape(instr, 0)?, self.scalar(instr, 0)?);
                vec![self.slots.extract(element, 0, width); count]
            }
            _ => match intrinsic(instr, self.slots.tables) {
                Some(called) => self.call_hlx(instr, called)?,
                None => return Ok(false),
            },
        };
        if parts.is_empty() { Ok(true) } else { self.define(instr, 0, &parts).map(|()| true) }
    }

    fn read_at(&mut self, address: Id, count: usize, width: Width) -> Vec<Id> {
        let parts: Vec<Id> = (0..count).map(|_| self.slots.fresh(width)).collect();
        self.slots.push(Step::Load { parts: parts.clone(), access: plain(address) });
        parts
    }

    fn write_at(&mut self, address: Id, mut parts: Vec<Id>) {
        for part in &mut parts {
            *part = self.slots.resize(*part, self.slots.width(*part).next_multiple_of(8), Op::ANYEXT);
        }
        self.slots.push(Step::Store { parts, access: plain(address) });
    }

    /// The `width` bits that each lane has of a vector. A scalar serves them all.
    fn lanes_of(&mut self, elements: &[Id], width: Width) -> Vec<Id> {
        match *elements {
            [scalar] => vec![self.slots.resize(scalar, width, Op::ZEXT); LANES],
            _ => self.slots.regroup(elements, LANES, width),
        }
    }

    /// The result of an intrinsic; nothing for a store.
    fn call_hlx(&mut self, instr: &Instr<'_>, called: Intrinsic<'_>) -> Decoded<Vec<Id>> {
        let registers = instr.uses().iter().filter(|operand| operand.register().is_some());
        let given = registers.map(|operand| self.elements_of(operand)).collect::<Decoded<Vec<_>>>()?;
        Ok(match (called, &given[..]) {
            (Intrinsic::Load { is_masked: true }, [address, mask, other]) => {
                let loaded = self.read_at(address[0], other.len(), self.slots.width(other[0]));
                self.blend(mask, &loaded, other)
            }
            (Intrinsic::Store { is_masked: true }, [new, address, mask]) => {
                let old = self.read_at(address[0], new.len(), self.slots.width(new[0]));
                let parts = self.blend(mask, new, &old);
                self.write_at(address[0], parts);
                Vec::new()
            }
            (Intrinsic::Load { .. }, [address]) => {
                let (count, width) = self.shape(instr, 0)?;
                let (block, planes) =
                    (self.block_at(address[0]), (count * usize::from(width)).div_ceil(16 * LANES));
                let halfwords = self.read_at(block, planes * LANES, 16);
                (0..planes * LANES).map(|index| halfwords[index % planes * LANES + index / planes]).collect()
            }
            (Intrinsic::Store { .. }, [address, data]) => {
                let planes = (data.len() * usize::from(self.slots.width(data[0]))).div_ceil(16 * LANES);
                let (block, halfwords) =
                    (self.block_at(address[0]), self.slots.regroup(data, planes * LANES, 16));
                self.write_at(
                    block,
                    (0..planes * LANES)
                        .map(|index| halfwords[index % LANES * planes + index / LANES])
                        .collect(),
                );
                Vec::new()
            }
            (Intrinsic::Plane(start), [pair]) => {
                self.lanes_of(pair, 32).into_iter().map(|lane| self.slots.extract(lane, start, 16)).collect()
            }
            (Intrinsic::Compute(instruction), _) => self.by_meaning(instr, instruction)?,
            _ => return Err(malformed(instr)),
        })
    }

    fn block_at(&mut self, address: Id) -> Id {
        let high_bits = self.slots.number(32, BLOCK.wrapping_neg().into());
        self.slots.apply(Op::AND, 32, &[address, high_bits])
    }

    fn blend(&mut self, mask: &[Id], chosen: &[Id], other: &[Id]) -> Vec<Id> {
        let all = mask.iter().zip(chosen).zip(other);
        all.map(|((&bit, &chosen), &other)| {
            self.slots.apply(Op::SELECT, self.slots.width(other), &[bit, chosen, other])
        })
        .collect()
    }

    fn by_meaning(&mut self, instr: &Instr<'_>, instruction: &Instruction) -> Decoded<Vec<Id>> {
        let mut operands = Vec::new();
        for (position, declared) in (1..).zip(&instruction.operands) {
            let elements = match operand(instr, position)?.register() {
                Some(_) => self.elements(instr, position)?,
                None => vec![self.slots.number(32, immediate(instr, position)?)],
            };
            operands.push(self.lanes_of(&elements, declared.width.unwrap_or(16)));
        }
        let lanes = meaning(instruction, &mut |term: Meaning<Vec<Id>>, width| match term {
            Meaning::Operand(position) => Some(operands[position].clone()),
            Meaning::Number(bits) => Some(vec![self.slots.number(width, bits); LANES]),
            Meaning::Apply(op, args) => {
                let in_lane = |lane: usize| args.iter().map(|arg| arg[lane]).collect::<Vec<_>>();
                Some((0..LANES).map(|lane| self.slots.apply(op, width, &in_lane(lane))).collect())
            }
        });
        lanes.ok_or_else(|| Stop::unsupported(format!("{} has no meaning", instruction.name)))
    }
}

fn plain(address: Id) -> Access {
    Access { address, space: 0, align: 1, is_ordered: false, is_unwritten: false, bounds: None }
}
