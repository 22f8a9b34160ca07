//! Selects the instructions that the files declare `direct`.

use crate::select::ssa::ValueId;
use std::sync::Arc;

use super::AmdgpuLowering;
use super::operands::physical;
use crate::error::{Error, Result};
use crate::machine::{Instr, MirTemplate, Operand, OwnedInstr, OwnedOperand, Placeholder};
use crate::rules::lang::{Direct, IfDivergent, Parameter, Size, Tables};
use crate::rules::term::{Facts, Graph, Width, mask, sign_extend};
use crate::select::import::{Importer, cannot_select};
use crate::select::ssa::{Behaviour, held_in};

/// The variant of the target's files that has these declarations and little else. Few functions need
/// them, so they are read on first use.
const VARIANT: &str = "direct";

pub fn built_in(like: &Tables) -> Result<Arc<Tables>> {
    like.built_in_with(VARIANT)
}

/// The number that an immediate is, or that a register is known to hold.
pub fn constant_of(importer: &mut Importer<'_, '_>, operand: &Operand<'_>) -> Option<i128> {
    if operand.register().is_none() {
        return operand.integer().ok().map(|number| number as i128);
    }
    let value = importer.value(operand).ok()?;
    let facts = importer.builder.facts(value);
    facts.constant().map(|bits| sign_extend(bits, facts.width))
}

impl AmdgpuLowering<'_, '_> {
    pub(super) fn direct_tables(&mut self) -> Result<Arc<Tables>> {
        let tables = self.direct_tables.take().map_or_else(|| built_in(self.tables), Ok)?;
        Ok(Arc::clone(self.direct_tables.insert(tables)))
    }

    /// The items of a `table`. Without one, the processor cannot do `instr`.
    pub(super) fn table(&mut self, key: &str, instr: &Instr<'_>) -> Result<Vec<String>> {
        let list = self.direct_tables()?.direct.list(key).map(<[String]>::to_vec);
        list.filter(|list| !list.is_empty()).ok_or_else(|| self.lacks(instr))
    }

    pub(super) fn has_table(&mut self, key: &str) -> Result<bool> {
        Ok(self.direct_tables()?.direct.list(key).is_some_and(|list| !list.is_empty()))
    }

    pub(super) fn entry<T: std::str::FromStr>(&mut self, key: &str, instr: &Instr<'_>) -> Result<T> {
        self.table(key, instr)?[0].parse().map_err(|_| self.lacks(instr))
    }

    pub(super) fn lacks(&self, instr: &Instr<'_>) -> Error {
        cannot_select(instr.name(), self.tables)
            .help("eggsel knows no instruction of this processor for it, with these operands")
    }

    /// Selects `instr` as the first declaration under `key` that fits it, and says whether one did.
    pub(super) fn import_direct(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
        key: &str,
    ) -> Result<bool> {
        let (own, built_in) = (self.tables, self.direct_tables()?);
        for tables in [own, &built_in] {
            for direct in tables.direct.rows(key) {
                if fits(importer, instr, direct)? {
                    return self.apply(importer, instr, direct, tables).map(|()| true);
                }
            }
        }
        Ok(false)
    }

    fn apply(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
        direct: &Direct,
        tables: &Tables,
    ) -> Result<()> {
        let instruction = &tables.instructions[direct.instruction];
        let repeats = match direct.result_sizes.first() {
            Some(Size::EachWord) => importer.width(instr.def(0)?)?.div_ceil(32),
            Some(Size::EachElement(_)) => importer.shape(instr.def(0)?)?.elements,
            _ => 1,
        };
        let mut results = Vec::new();
        for ((def, &size), result) in instr.defs().iter().zip(&direct.result_sizes).zip(&instruction.results)
        {
            let held = held_bits(size, importer.width(def)?);
            self.class(result.location, held)?;
            results.push((held, result.location));
        }
        let mut parts = vec![Vec::new(); results.len()];
        for word in 0..usize::from(repeats) {
            let operands = self.operands(importer, instr, direct, word)?;
            let mut instrs = self.fill(&instruction.mir, operands, &tables.describe(direct.place))?;
            if let Some(access) =
                instrs.iter_mut().rfind(|own| own.opcode != "COPY" && !instr.memory.is_empty())
            {
                access.memory = instr.memory.to_owned().into();
            }
            if !instrs.is_empty() {
                let is_pure = direct.is_pure && Behaviour::of_load(instr).is_pure;
                let values = importer.builder.push_fixed(
                    instrs,
                    &results,
                    Behaviour { is_pure, uniform: direct.uniform },
                );
                parts.iter_mut().zip(values).for_each(|(parts, value)| parts.push(value));
            }
        }
        for (index, parts) in parts.iter().enumerate() {
            let value = importer.join(parts);
            let facts = &mut importer.builder.function[value].facts;
            if let (0, Some(bound)) = (index, direct.at_most) {
                facts.learn(&Facts::at_most(facts.width, bound));
            }
            Self::define_from(importer, instr, index, value, Width::MAX)?;
        }
        Ok(())
    }

    /// The operands of the declaration by name, for the repeat that handles this `word`, or element.
    fn operands<'d>(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
        direct: &'d Direct,
        word: usize,
    ) -> Result<Vec<(&'d str, OwnedOperand)>> {
        let (operands, mut fields) = (instr.arguments(), Vec::new());
        for (parameter, operand) in direct.parameters.iter().zip(operands) {
            match *parameter {
                Parameter::Constant { ref name, bits, factor } => {
                    let number = constant_of(importer, operand)
                        .map(|number| sign_extend(number.wrapping_mul(factor) as u128 & mask(bits), bits));
                    fields.extend(number.map(|number| (&**name, OwnedOperand::number(number))));
                }
                Parameter::Register { ref name, size, location: Some(location), if_divergent } => {
                    let mut value = importer.value(operand)?;
                    if size == Size::EachWord {
                        value = *Self::words(importer, value).get(word).ok_or_else(|| self.lacks(instr))?;
                    }
                    if let Size::EachElement(bits) = size {
                        value = importer.slice(operand, word as Width * bits, bits)?;
                    }
                    let is_exact = matches!(size, Size::Bits(1 | 16) | Size::EachElement(16));
                    let field = match self.tables[location].uniform {
                        _ if is_exact => held_in(value, location),
                        true if if_divergent == IfDivergent::Waterfall => held_in(value, location),
                        true => held_in(self.first_lane(importer, value)?, location),
                        false if Some(location) == self.agpr => {
                            held_in(self.in_tuple(importer, value, location)?, location)
                        }
                        false => held_in(self.in_vgprs(importer, value)?, self.vgpr),
                    };
                    fields.push((name, field));
                }
                _ => {}
            }
        }
        for join in &direct.joins {
            let piece = |&(source, first, bits): &(usize, Width, Width)| {
                importer.slice(&operands[source], first, bits)
            };
            let pieces = join.pieces.iter().map(piece).collect::<Result<Vec<ValueId>>>()?;
            let mut joined = importer.join(&pieces);
            if join.location == self.vgpr {
                joined = self.in_vgprs(importer, joined)?;
            }
            fields.push((&join.name, held_in(joined, join.location)));
        }
        Ok(fields)
    }

    /// A placeholder that is written with a class defines a new temporary. `place` is where the declaration is.
    fn fill<'d>(
        &mut self,
        mir: &'d MirTemplate,
        mut operands: Vec<(&'d str, OwnedOperand)>,
        place: &str,
    ) -> Result<Vec<OwnedInstr>> {
        let mut argument = |placeholder: Placeholder, has_class, out: &mut Vec<_>| {
            let name = &mir.names[placeholder.index as usize][1..];
            if has_class {
                operands.push((name, self.temporary(name, "").as_use()));
            }
            let given =
                operands.iter().rfind(|(known, _)| *known == name).map(|(_, operand)| operand.clone());
            let unknown = || Error::invalid(format!("{place} names the unknown operand `{name}`"));
            out.push(given.or_else(|| self.operand_of_function(name)).ok_or_else(unknown)?);
            Ok(())
        };
        mir.lines.iter().map(|line| Ok(line.fill(&mut argument)?.owned())).collect()
    }

    /// What a declaration may name besides its operands.
    fn operand_of_function(&mut self, name: &str) -> Option<OwnedOperand> {
        match name {
            "sp" => Some(physical(self.info.value("stackPtrOffsetReg").unwrap_or("$sp_reg").to_owned())),
            "gds" => Some(OwnedOperand::number(self.segments().gds.size)),
            _ => None,
        }
    }
}

/// The bits that one instruction gives of a result of `width`.
fn held_bits(size: Size, width: Width) -> Width {
    match size {
        Size::Any => width.next_multiple_of(32),
        Size::EachWord => 32,
        Size::EachElement(bits) => bits,
        _ => width,
    }
}

fn has_size(importer: &Importer<'_, '_>, operand: &Operand<'_>, size: Size) -> Result<bool> {
    Ok(match size {
        Size::Any | Size::EachWord => true,
        Size::Bits(width) => importer.width(operand)? == width,
        Size::EachElement(bits) => importer.shape(operand)?.bits == bits,
        Size::Pointer(space) => importer.address_space(operand).is_ok_and(|own| own == space),
    })
}

fn fits(importer: &mut Importer<'_, '_>, instr: &Instr<'_>, direct: &Direct) -> Result<bool> {
    let operands = instr.arguments();
    let mut fits =
        operands.len() == direct.parameters.len() && instr.defs().len() == direct.result_sizes.len();
    for (def, &size) in instr.defs().iter().zip(&direct.result_sizes) {
        fits = fits && has_size(importer, def, size)?;
    }
    for (operand, parameter) in operands.iter().zip(&direct.parameters) {
        fits = fits
            && match *parameter {
                Parameter::Ignored => true,
                Parameter::Literal(0) if operand.register().is_some() => {
                    let value = importer.value(operand)?;
                    let words = AmdgpuLowering::words(importer, value);
                    importer.builder.facts(value).constant() == Some(0)
                        || words.iter().all(|&word| importer.builder.facts(word).constant() == Some(0))
                }
                Parameter::Literal(wanted) => constant_of(importer, operand)
                    .is_some_and(|number| (number ^ wanted) as u128 & mask(64) == 0),
                Parameter::Constant { .. } => constant_of(importer, operand).is_some(),
                Parameter::Register { size, if_divergent, .. } => {
                    let value = importer.value(operand)?;
                    has_size(importer, operand, size)?
                        && (if_divergent != IfDivergent::Skip || importer.builder.facts(value).uniform)
                }
            };
    }
    Ok(fits)
}
