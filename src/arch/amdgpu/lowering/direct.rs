//! Selects the instructions that the files declare `direct`.

use std::sync::{Arc, Mutex, PoisonError};

use super::Function;
use super::draft::{Behaviour, Draft, Field};
use crate::error::{Error, Result};
use crate::llvm::mir::{Instr, Operand};
use crate::rules::lang::{self, Direct, IfDivergent, Parameter, Size, Tables};
use crate::rules::term::{Facts, Graph, Id, Width, mask, sign_extend};
use crate::select::import::{Importer, cannot_select};

/// The variant of the target's files that has these declarations and little else. Few functions need
/// them, so they are read on first use.
const VARIANT: &str = "direct";

pub fn built_in(like: &Tables) -> Result<Arc<Tables>> {
    static LOADED: Mutex<Vec<Arc<Tables>>> = Mutex::new(Vec::new());
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    let variants = like.variants_with(VARIANT);
    if let Some(known) = loaded.iter().find(|known| known.was_loaded_for(&like.processor, &variants)) {
        return Ok(Arc::clone(known));
    }
    let tables = Arc::new(lang::load("amdgpu", &like.processor, &variants, &[])?);
    loaded.push(Arc::clone(&tables));
    Ok(tables)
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

impl Function<'_, '_> {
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
        let repeats = match direct.results.first() {
            Some((Size::EachWord, _)) => importer.width(instr.def(0)?)?.div_ceil(32),
            _ => 1,
        };
        let mut results = Vec::new();
        for (def, &(size, location)) in instr.defs().iter().zip(&direct.results) {
            let width = importer.width(def)?;
            let held = if size == Size::EachWord { 32 } else { padded(size, width) };
            self.class(location, held)?;
            results.push((held, location));
        }
        let mut parts = vec![Vec::new(); results.len()];
        for word in 0..usize::from(repeats) {
            let fields = self.fields(importer, instr, direct, word)?;
            let mut draft = self.fill(direct, fields, instr).map_err(|name| {
                Error::invalid(format!(
                    "{} names the unknown operand `{name}`",
                    tables.describe(direct.place)
                ))
            })?;
            if !direct.lines.is_empty() {
                let is_pure = direct.is_pure && Behaviour::of_load(instr).is_pure;
                let values = draft.push(importer, &results, Behaviour { is_pure, uniform: direct.uniform });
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

    fn fields<'d>(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
        direct: &'d Direct,
        word: usize,
    ) -> Result<Vec<(&'d str, Field)>> {
        let (operands, mut fields) = (instr.arguments(), Vec::new());
        for (parameter, operand) in direct.parameters.iter().zip(operands) {
            match *parameter {
                Parameter::Constant(ref name, bits) => {
                    let number = constant_of(importer, operand)
                        .map(|number| sign_extend(number as u128 & mask(bits), bits));
                    fields.extend(number.map(|number| (&**name, Field::text(number))));
                }
                Parameter::Register { ref name, size, location: Some(location), if_divergent } => {
                    let mut value = importer.value(operand)?;
                    if size == Size::EachWord {
                        value = *Self::words(importer, value).get(word).ok_or_else(|| self.lacks(instr))?;
                    }
                    let is_exact = matches!(size, Size::Bits(1 | 16));
                    let field = match self.tables[location].uniform {
                        _ if is_exact => Field::Value(value, location),
                        true if if_divergent == IfDivergent::Waterfall => Field::Value(value, location),
                        true => Field::Value(self.first_lane(importer, value)?, location),
                        false => self.in_vgprs(importer, value)?,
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
            let pieces = join.pieces.iter().map(piece).collect::<Result<Vec<Id>>>()?;
            fields.push((&join.name, Field::Value(importer.join(&pieces), join.location)));
        }
        Ok(fields)
    }

    /// The error is a name that nothing defines.
    fn fill<'d>(
        &mut self,
        direct: &'d Direct,
        mut fields: Vec<(&'d str, Field)>,
        instr: &Instr<'_>,
    ) -> Result<Draft, &'d str> {
        let mut draft = Draft::default();
        let accessing = direct.lines.iter().rposition(|line| !line.contains("COPY "));
        for (index, line) in direct.lines.iter().enumerate() {
            let mut pieces = line.split(['?', '#']);
            draft.line(pieces.next().unwrap_or(""));
            for piece in pieces {
                let (name, rest) =
                    piece.split_at(piece.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(piece.len()));
                if rest.starts_with(':') {
                    fields.push((name, Field::Text(self.temporary(name))));
                }
                let known = fields.iter().rfind(|(known, _)| *known == name).map(|(_, field)| field.clone());
                draft.field(&known.or_else(|| self.own_field(name)).ok_or(name)?).text(rest);
            }
            if accessing == Some(index) {
                draft.memory_of(instr);
            }
        }
        Ok(draft)
    }

    /// What a declaration may name besides its operands.
    fn own_field(&mut self, name: &str) -> Option<Field> {
        match name {
            "sp" => Some(Field::text(self.info.value("stackPtrOffsetReg").unwrap_or("$sp_reg"))),
            "gds" => Some(Field::text(self.segments().gds.size)),
            _ => None,
        }
    }
}

fn padded(size: Size, width: Width) -> Width {
    if size == Size::Any { width.next_multiple_of(32) } else { width }
}

fn has_size(importer: &Importer<'_, '_>, operand: &Operand<'_>, size: Size) -> Result<bool> {
    Ok(match size {
        Size::Any | Size::EachWord => true,
        Size::Bits(width) => importer.width(operand)? == width,
        Size::Pointer(space) => importer.address_space(operand).is_ok_and(|own| own == space),
    })
}

fn fits(importer: &mut Importer<'_, '_>, instr: &Instr<'_>, direct: &Direct) -> Result<bool> {
    let operands = instr.arguments();
    let mut fits = operands.len() == direct.parameters.len() && instr.defs().len() == direct.results.len();
    for (def, &(size, _)) in instr.defs().iter().zip(&direct.results) {
        fits = fits && has_size(importer, def, size)?;
    }
    for (operand, parameter) in operands.iter().zip(&direct.parameters) {
        fits = fits
            && match *parameter {
                Parameter::Ignored => true,
                Parameter::Literal(wanted) => constant_of(importer, operand)
                    .is_some_and(|number| (number ^ wanted) as u128 & mask(64) == 0),
                Parameter::Constant(..) => constant_of(importer, operand).is_some(),
                Parameter::Register { size, if_divergent, .. } => {
                    let value = importer.value(operand)?;
                    has_size(importer, operand, size)?
                        && (if_divergent != IfDivergent::Skip || importer.builder.facts(value).uniform)
                }
            };
    }
    Ok(fits)
}
