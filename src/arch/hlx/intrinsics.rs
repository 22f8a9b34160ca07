//! The `llvm.hexagon.LX` intrinsics. Each that computes gives the instruction that it names.

use super::HlxLowering;
use crate::error::{Error, Result};
use crate::machine::{Instr, Operand, OwnedInstr};
use crate::rules::lang::{Holder, Instruction, Tables};
use crate::rules::rewrite::{Builder, match_value};
use crate::rules::term::{Graph, Op, sign_extend};
use crate::select::import::Importer;
use crate::select::ssa::{Behaviour, ValueId, held_in};

#[derive(Clone, Copy, Debug)]
pub enum Intrinsic<'t> {
    Load {
        is_masked: bool,
    },
    Store {
        is_masked: bool,
    },
    /// The plane that starts at this bit of a pair.
    Plane(u16),
    Compute(&'t Instruction),
}

/// What the intrinsic that `instr` calls does, if it is one that HLX has.
pub fn intrinsic<'t>(instr: &Instr<'_>, tables: &'t Tables) -> Option<Intrinsic<'t>> {
    let name = instr.intrinsic()?;
    Some(match name.strip_prefix("llvm.hexagon.LX.") {
        None if name.starts_with("llvm.masked.load") => Intrinsic::Load { is_masked: true },
        None if name.starts_with("llvm.masked.store") => Intrinsic::Store { is_masked: true },
        None => return None,
        Some("L16b.tmp" | "LL16b.tmp") => Intrinsic::Load { is_masked: false },
        Some("S16b.new" | "SS16b.new") => Intrinsic::Store { is_masked: false },
        Some("lo") => Intrinsic::Plane(0),
        Some("hi") => Intrinsic::Plane(16),
        Some(name) if name.contains("16b") => return None,
        Some(name) => {
            let opcode = format!("LX_{}", name.replace('.', "_"));
            Intrinsic::Compute(tables.instructions.iter().find(|instruction| instruction.name == opcode)?)
        }
    })
}

impl HlxLowering<'_> {
    /// Imports `instr` if it calls one of these. Returns false for anything else.
    pub(super) fn import_intrinsic(
        &self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
    ) -> Result<bool> {
        let value = match intrinsic(instr, self.tables) {
            Some(Intrinsic::Plane(start)) => importer.slice(instr.operand(1)?, start, 16)?,
            // As `concat`, it cancels with `lo` and `hi`.
            Some(Intrinsic::Compute(instruction)) if instruction.name == "LX_combine_w" => {
                let planes =
                    [importer.slice(instr.operand(2)?, 0, 16)?, importer.slice(instr.operand(1)?, 0, 16)?];
                importer.builder.apply(Op::CONCAT, 32, &planes)
            }
            Some(Intrinsic::Compute(instruction)) => self.import_as(importer, instr, instruction)?,
            _ => return Ok(false),
        };
        importer.define(instr.def(0)?, &[value]).map(|()| true)
    }

    /// Imports the call `instr` as the fixed `instruction`, and returns its result.
    fn import_as(
        &self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
        instruction: &Instruction,
    ) -> Result<ValueId> {
        let given = &instr.uses()[1..];
        if given.len() != instruction.operands.len() {
            return Err(Error::invalid(format!(
                "{} takes {} arguments",
                instr.name(),
                instruction.operands.len()
            )));
        }
        let mut operands = Vec::new();
        for (position, (argument, operand)) in given.iter().zip(&instruction.operands).enumerate() {
            let (holder, width) =
                (self.tables.forms[usize::from(operand.forms.start)].holders[0], operand.width.unwrap_or(16));
            let wrong = |wanted: &str| {
                Error::invalid(format!("argument {} of {} must be {wanted}", position + 1, instr.name()))
            };
            let value = self.argument(importer, argument, width)?;
            match holder {
                Holder::Location(location)
                    if self.tables[location].uniform && !importer.spans_lanes(argument) =>
                {
                    operands.push(held_in(importer.resize(value, width, Op::ZEXT), location));
                }
                Holder::Location(location) if self.tables[location].uniform => return Err(wrong("a scalar")),
                Holder::Location(location)
                    if importer.spans_lanes(argument) && importer.width(argument)? == width =>
                {
                    operands.push(held_in(value, location));
                }
                Holder::Immediate(kind) => {
                    let (immediate, facts) =
                        (&self.tables.immediates[usize::from(kind)], *importer.builder.facts(value));
                    let found = |_: &_| std::ops::ControlFlow::Break(());
                    if match_value(&immediate.pattern, &importer.builder, value, Default::default(), found)
                        .is_continue()
                    {
                        return Err(wrong(&format!("a constant that fits `#{}`", immediate.name)));
                    }
                    operands.push(sign_extend(facts.ones, facts.width).into());
                }
                _ => {
                    return Err(wrong(&format!(
                        "a vector of {} bytes",
                        u32::from(width) * super::BLOCK / 16
                    )));
                }
            }
        }
        let (result, selected) =
            (&instruction.results[0], OwnedInstr::new(instruction.name.clone()).with_all(operands));
        Ok(importer.builder.define_fixed(
            [selected],
            result.width.unwrap_or(16),
            result.location,
            Behaviour::pure_and_uniform_if(false),
        ))
    }

    /// MIR may write a constant argument as a bare number.
    fn argument(
        &self,
        importer: &mut Importer<'_, '_>,
        argument: &Operand<'_>,
        width: u16,
    ) -> Result<ValueId> {
        match argument.register() {
            Some(_) => importer.value(argument),
            None => Ok(importer.builder.constant(width.max(32), argument.integer()? as i128)),
        }
    }
}
