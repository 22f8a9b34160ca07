//! Decodes MIR: gives each register its temps, and hands each instruction to the module for its kind.

use super::Dialect;
use super::code::{DecodedFunction, LaneOp, Step, TempId, WaveModel, WaveOperands};
use super::temps::Temps;
use super::value::LaneValue;
use crate::machine::{Instr, Operand, float_bits};
use crate::rules::lang::{Modes, Tables};
use crate::rules::term::{MAX_CONSTANT_WIDTH, Op, Width};
use crate::select::target::Source;
use crate::verify::execute::Stop;

pub type Decoded<T = ()> = Result<T, Stop>;

pub struct Decoder<'d, 'a> {
    pub temps: Temps<'d>,
    pub source: Source<'d, 'a>,
    pub(super) dialect: &'d dyn Dialect,
    /// The instruction that defines each virtual register.
    pub definitions: Vec<Option<&'d Instr<'a>>>,
    /// The temp of each element of each virtual register.
    registers: Vec<Option<Vec<TempId>>>,
    /// The condition of the block's structured branch, and the side whose lanes wait.
    pub structured: Option<(TempId, bool)>,
}

pub fn decode(
    source: Source<'_, '_>,
    dialect: &dyn Dialect,
    tables: &Tables,
    modes: Modes,
) -> Decoded<DecodedFunction> {
    let registers = vec![None; source.body.register_names.len()];
    let (temps, definitions) = (Temps::new(tables, modes), source.body.definitions());
    let mut decoder = Decoder { temps, source, dialect, definitions, registers, structured: None };
    decoder.blocks()?;
    decoder.temps.fault.map_or(Ok(decoder.temps.code), Err)
}

pub fn malformed(instr: &Instr<'_>) -> Stop {
    Stop::unsupported(format!("the operands of {} are not as expected", instr.name()))
}

pub fn operand<'i, 'a>(instr: &'i Instr<'a>, index: usize) -> Decoded<&'i Operand<'a>> {
    instr.uses().get(index).ok_or_else(|| malformed(instr))
}

pub fn immediate(instr: &Instr<'_>, index: usize) -> Decoded<u128> {
    operand(instr, index)?.integer_bits().ok_or_else(|| malformed(instr))
}

impl<'a> Decoder<'_, 'a> {
    /// The number of elements of a result, and their width.
    pub fn shape(&self, instr: &Instr<'_>, result: usize) -> Decoded<(usize, Width)> {
        let ty = instr
            .defs()
            .get(result)
            .and_then(|def| self.source.body.type_of(def))
            .ok_or_else(|| malformed(instr))?;
        let width = ty.element_bits(|space| self.temps.tables.layout.pointer_bits(space));
        let width = width.filter(|&width| width <= MAX_CONSTANT_WIDTH);
        Ok((
            ty.elements.into(),
            width.ok_or_else(|| Stop::unsupported(format!("the interpreter has no type {ty}")))?,
        ))
    }

    pub fn elements_of(&self, operand: &Operand<'_>) -> Decoded<Vec<TempId>> {
        let known = operand.register().and_then(|register| self.registers[register as usize].clone());
        known.ok_or_else(|| Stop::unsupported(format!("`{operand}` has no value here")))
    }

    pub fn elements(&self, instr: &Instr<'_>, index: usize) -> Decoded<Vec<TempId>> {
        self.elements_of(operand(instr, index)?)
    }

    pub fn scalar(&self, instr: &Instr<'_>, index: usize) -> Decoded<TempId> {
        match self.elements(instr, index)?[..] {
            [only] => Ok(only),
            _ => Err(malformed(instr)),
        }
    }

    /// Gives a result the bits of `parts`, cut as its type says.
    pub fn define(&mut self, instr: &Instr<'_>, result: usize, parts: &[TempId]) -> Decoded {
        let def = instr.defs().get(result).filter(|_| !parts.is_empty()).ok_or_else(|| malformed(instr))?;
        let elements = match self.source.body.type_of(def) {
            Some(_) => {
                self.shape(instr, result).map(|(count, width)| self.temps.regroup(parts, count, width))?
            }
            None => parts.to_vec(),
        };
        self.registers[def.register().ok_or_else(|| malformed(instr))? as usize] = Some(elements);
        Ok(())
    }

    /// The bits of an operand in words. Those beyond its end are open.
    pub fn words(&mut self, instr: &Instr<'_>, index: usize) -> Decoded<Vec<TempId>> {
        let elements = self.elements(instr, index)?;
        let bits = elements.len() * usize::from(self.temps.width(elements[0]));
        // One poison element must not spoil its neighbour in the word.
        let freeze = |element| match self.temps.width(element) {
            width @ ..32 => self.temps.apply(Op::FREEZE, width, &[element]),
            _ => element,
        };
        let elements: Vec<TempId> = elements.into_iter().map(freeze).collect();
        Ok(self.temps.regroup(&elements, bits.div_ceil(32), 32))
    }

    /// Gives a virtual register that is no result of its instruction the value of another.
    pub fn alias(&mut self, register: &Operand<'_>, value: &Operand<'_>) -> Decoded {
        let elements = self.elements_of(value)?;
        register.register().into_iter().for_each(|to| self.registers[to as usize] = Some(elements.clone()));
        Ok(())
    }

    pub fn define_number(&mut self, instr: &Instr<'_>, bits: u128) -> Decoded {
        let number = self.temps.number(self.shape(instr, 0)?.1, bits);
        self.define(instr, 0, &[number])
    }

    /// The temp for the result of `op`, which looks beyond its own lane.
    pub fn cross_lane(&mut self, op: LaneOp, width: Width, args: &[TempId]) -> TempId {
        let result = self.temps.fresh(width);
        self.temps.push(Step::CrossLane { result, op, args: args.to_vec() });
        result
    }

    /// The temps for results of these `widths`, which `model` computes from `args` in all lanes.
    pub fn on_wave(
        &mut self,
        widths: &[Width],
        args: Vec<TempId>,
        model: impl Fn(&WaveOperands<'_>) -> Vec<Vec<LaneValue>> + 'static,
    ) -> Vec<TempId> {
        let results: Vec<TempId> = widths.iter().map(|&width| self.temps.fresh(width)).collect();
        self.temps.push(Step::Wave { results: results.clone(), args, model: WaveModel(Box::new(model)) });
        results
    }

    /// Only a reference has this operand, and `fmuladd`; see `compile/reference.rs`.
    fn allowed_ulps(&self, instr: &Instr<'_>) -> Option<u32> {
        let node = instr.uses().last()?.literal().strip_prefix("fpmath ")?;
        let ulps = self.source.module.entity(node)?.trim().strip_prefix("!{")?.strip_suffix('}')?;
        Some(f32::from_bits(float_bits(ulps)? as u32).ceil() as u32)
    }

    pub(super) fn instruction(&mut self, instr: &Instr<'a>) -> Decoded {
        self.temps.allowed_ulps = self.allowed_ulps(instr).unwrap_or(0);
        self.temps.is_fmuladd =
            instr.uses().last().is_some_and(|last| last.literal().starts_with("fmuladd "));
        let is_known = self.dialect.decode(self, instr)?
            || self.moves(instr)?
            || self.memory(instr)?
            || self.arithmetic(instr)?;
        is_known
            .then_some(())
            .ok_or_else(|| Stop::unsupported(format!("the interpreter has no {}", instr.name())))
    }
}
