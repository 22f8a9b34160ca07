//! The instructions that only move bits between registers.

use super::names::{RegisterMap, RegisterOrConstant, SCC, subregister};
use super::registers::{CHUNK, RegisterField};
use crate::machine::{Instr, Operand, OperandKind};
use crate::verify::execute::Stop;

/// A move of at most [`CHUNK`] bits. Without a source it writes garbage.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub to: RegisterField,
    pub from: Option<RegisterOrConstant>,
}

/// `SI_INDIRECT_SRC` and `SI_INDIRECT_DST`, which read or replace one word of a tuple.
#[derive(Debug)]
pub struct Indexed {
    pub result: RegisterField,
    pub tuple: RegisterField,
    pub index: RegisterOrConstant,
    pub offset: u128,
    pub new: Option<RegisterOrConstant>,
}

/// A move in final code, of which M0 is added to the number of one register or both.
#[derive(Clone, Copy, Debug)]
pub struct Relative {
    pub to: RegisterField,
    pub from: RegisterOrConstant,
    pub indexes_source: bool,
    pub indexes_result: bool,
}

impl Indexed {
    /// `None` for any other opcode.
    pub fn decode(instr: &Instr<'_>, names: &mut RegisterMap) -> Result<Option<Self>, Stop> {
        let (Some(form), [result], [tuple, index, offset, next, ..]) =
            (instr.opcode.strip_prefix("SI_INDIRECT_"), instr.defs(), instr.uses())
        else {
            return Ok(None);
        };
        let (result, tuple) = (names.register(result)?, names.register(tuple)?);
        let new = form.starts_with("DST").then(|| names.input(next)).transpose()?;
        let offset =
            offset.integer().ok().filter(|_| result.width == if new.is_some() { tuple.width } else { 32 });
        let index = names.input(index)?;
        Ok(offset.map(|offset| Self { result, tuple, index, offset, new }))
    }
}

/// Moves as many bits as both sides have, and garbage into any above them.
pub fn copy(to: RegisterField, from: Option<RegisterOrConstant>, moves: &mut Vec<Move>) -> Result<(), Stop> {
    let width = match from {
        Some(RegisterOrConstant::Register(from)) if from.is_vector && !to.is_vector => {
            return Err(Stop::illegal("a vector register is copied to a scalar one"));
        }
        Some(RegisterOrConstant::Register(from)) if (from.width == 1) != (to.width == 1) => {
            return Err(Stop::unsupported("the simulator has no model of a COPY of SCC"));
        }
        Some(RegisterOrConstant::Register(from)) => from.width.min(to.width),
        Some(RegisterOrConstant::Constant(_)) => to.width.min(64),
        None => 0,
    };
    if width < to.width {
        let chunks = (0..to.width).step_by(CHUNK.into());
        moves.extend(chunks.map(|at| Move { to: to.part(at, CHUNK.min(to.width - at)), from: None }));
    }
    for at in (0..width).step_by(CHUNK.into()) {
        let width = CHUNK.min(width - at);
        let from = if let Some(RegisterOrConstant::Register(from)) = from {
            Some(RegisterOrConstant::Register(from.part(at, width)))
        } else {
            from
        };
        moves.push(Move { to: to.part(at, width), from });
    }
    Ok(())
}

/// The moves that a copy, a `REG_SEQUENCE` or the like makes. `None` for any other opcode.
pub fn decode(instr: &Instr<'_>, names: &mut RegisterMap) -> Result<Option<Vec<Move>>, Stop> {
    let (whole, parts) = match (instr.opcode, instr.defs(), instr.uses()) {
        ("IMPLICIT_DEF", [_], _) => (None, &[][..]),
        ("COPY", [_], [from, ..]) => (Some(from), &[][..]),
        ("REG_SEQUENCE", [_], parts) => (None, parts),
        ("INSERT_SUBREG", [_], [from, parts @ ..]) => (Some(from), parts),
        ("SI_PC_ADD_REL_OFFSET", [def], [low, high, ..]) => return table_entry(def, [low, high], names),
        _ => return Ok(None),
    };
    let to = names.register(&instr.defs()[0])?;
    let part = |index: &Operand<'_>| {
        let part =
            if let OperandKind::SubregisterIndex(name) = index.kind { subregister(to, name) } else { None };
        part.ok_or_else(|| Stop::unsupported(format!("`{index}` is not a part of this register")))
    };
    let mut moves = Vec::new();
    for pair in parts.chunks_exact(2) {
        copy(part(&pair[1])?, Some(names.input(&pair[0])?), &mut moves)?;
    }
    let defined: u32 =
        moves.iter().filter(|part| part.from.is_some()).map(|part| u32::from(part.to.width)).sum();
    let mut first = Vec::new();
    if defined < to.width.into() {
        copy(to, whole.map(|whole| names.input(whole)).transpose()?, &mut first)?;
    }
    Ok(Some([first, moves].concat()))
}

/// Gives `def` the address of a symbol's entry in the global offset table, if `halves` ask for that.
fn table_entry(
    def: &Operand<'_>,
    halves: [&Operand<'_>; 2],
    names: &mut RegisterMap,
) -> Result<Option<Vec<Move>>, Stop> {
    let is_entry =
        halves.map(|half| half.target_flags) == [Some("amdgpu-gotprel32-lo"), Some("amdgpu-gotprel32-hi")];
    let symbol = halves[0].symbol().ok().filter(|_| is_entry && halves[0].kind == halves[1].kind);
    let Some(entry) = symbol.and_then(|symbol| names.layout.table_entry(symbol)) else { return Ok(None) };
    let mut moves = vec![Move { to: SCC, from: None }];
    copy(names.register(def)?, Some(RegisterOrConstant::Constant(entry.into())), &mut moves)?;
    Ok(Some(moves))
}
