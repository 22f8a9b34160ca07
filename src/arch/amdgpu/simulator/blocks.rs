//! Decodes a function of selected MIR into steps, with phis and control flow arranged as llc will lower them.
//!
//! A phi has a second register that its predecessors write. For a vector phi they write the active lanes
//! before their branches, so lanes that come by different ways each bring their own value.

use rustc_hash::FxHashMap;

use super::formula::{self, Formula};
use super::moves::{self, Indexed, Move};
use super::names::{EXEC, RegisterMap, RegisterOrConstant, SCC, TEMPORARY, VCC};
use super::registers::RegisterField;
use super::steps::{Code, Edge, ModeBits, Step};
use super::{direct, encodings};
use crate::arch::amdgpu::launch::SymbolLayout;
use crate::machine::{Block, Instr, Operand, OperandKind};
use crate::rules::lang::Tables;
use crate::select::target::Source;
use crate::verify::execute::{Registers, Stop};
use crate::verify::semantics::Semantics;

/// These have no effect on a wave that has all memory to itself until its next barrier.
const IGNORED: &[&str] = &[
    "S_BARRIER_SIGNAL_IMM",
    "SCHED_BARRIER",
    "SCHED_GROUP_BARRIER",
    "IGLP_OPT",
    "S_SLEEP",
    "S_SETPRIO",
    "S_NOP",
    "S_WAITCNT",
    "S_WAITCNT_soft",
    "ATOMIC_FENCE",
    "WAVE_BARRIER",
    "LIFETIME_START",
    "LIFETIME_END",
    "SI_MASKED_UNREACHABLE",
    "DBG_VALUE",
    "DBG_VALUE_LIST",
    "DBG_LABEL",
];

pub fn decode(
    source: Source<'_, '_>,
    layout: SymbolLayout,
    built_in: &Tables,
    tables: &Tables,
    semantics: &Semantics<'_>,
) -> Result<Code, Stop> {
    let blocks = &source.body.blocks;
    let mut decoder = Decoder {
        built_in,
        tables,
        semantics,
        positions: blocks.iter().enumerate().map(|(position, block)| (block.number(), position)).collect(),
        arrivals: vec![Vec::new(); blocks.len()],
        departures: vec![Vec::new(); blocks.len()],
        code: Code {
            linked: None,
            steps: Vec::new(),
            starts: Vec::new(),
            names: RegisterMap::of_mir(source, layout),
        },
    };
    for (position, block) in blocks.iter().enumerate() {
        for phi in block.instrs.iter().filter(|instr| instr.opcode == "PHI") {
            decoder.phi(position, phi).map_err(|stop| stop.at_line(phi.line))?;
        }
    }
    for (position, block) in blocks.iter().enumerate() {
        decoder.block(position, block)?;
    }
    decoder.code.steps.push((off_the_end(), source.body.blocks.last().map_or(0, |block| block.line)));
    Ok(decoder.code)
}

struct Decoder<'d> {
    /// The tables that describe more of the hardware than the selector uses.
    built_in: &'d Tables,
    /// The selector's, which may have instructions from a user's files.
    tables: &'d Tables,
    semantics: &'d Semantics<'d>,
    positions: FxHashMap<u32, usize>,
    /// By block: the moves into its phis, and those for the phis of each successor.
    arrivals: Vec<Vec<Move>>,
    departures: Vec<Vec<(usize, Move)>>,
    code: Code,
}

impl Decoder<'_> {
    fn position(&self, label: &Operand<'_>) -> Result<usize, Stop> {
        match label.kind {
            OperandKind::Block(number) if self.positions.contains_key(&number) => Ok(self.positions[&number]),
            _ => Err(Stop::unsupported(format!("`{label}` is not a block of this function"))),
        }
    }

    fn phi(&mut self, block: usize, phi: &Instr<'_>) -> Result<(), Stop> {
        let [def] = phi.defs() else { return Err(unknown(phi)) };
        let to = self.code.names.register(def)?;
        let incoming = self.code.names.allocate(to.is_vector, to.width);
        moves::copy(to, Some(RegisterOrConstant::Register(incoming)), &mut self.arrivals[block])?;
        for pair in phi.uses().chunks_exact(2) {
            let (mut moves, from) = (Vec::new(), self.position(&pair[1])?);
            moves::copy(incoming, Some(self.code.names.input(&pair[0])?), &mut moves)?;
            self.departures[from].extend(moves.into_iter().map(|part| (block, part)));
        }
        Ok(())
    }

    fn edge(&self, from: usize, block: usize) -> Edge {
        let moves = self.departures[from].iter().filter(|(to, part)| *to == block && !part.to.is_vector);
        Edge { block, moves: moves.map(|&(_, part)| part).collect() }
    }

    fn push_moves(&mut self, step: fn(Vec<Move>) -> Step, moves: Vec<Move>, line: u32) {
        if !moves.is_empty() {
            self.code.steps.push((step(moves), line));
        }
    }

    fn block(&mut self, position: usize, block: &Block<'_>) -> Result<(), Stop> {
        self.code.starts.push(self.code.steps.len());
        let rejoins = |instr: &Instr<'_>| matches!(instr.opcode, "SI_END_CF" | "SI_ELSE");
        let arrivals = std::mem::take(&mut self.arrivals[position]);
        // Elsewhere an inactive lane may have left a loop, and must keep the value that it left with.
        let arrive = if block.instrs.iter().any(rejoins) { Step::MoveAllLanes } else { Step::Move };
        self.push_moves(arrive, arrivals, block.line);

        // llc brings the lanes back at the top of the block, unless the block itself computes their mask.
        let is_hoisted = |instr: &Instr<'_>| {
            let mask = instr.uses().first().and_then(Operand::register);
            let defines = |other: &Instr<'_>| {
                other.opcode != "PHI" && other.defs().iter().any(|def| def.register() == mask)
            };
            rejoins(instr) && !block.instrs.iter().any(defines)
        };
        let (hoisted, others): (Vec<_>, Vec<_>) = block.instrs.iter().partition(|instr| is_hoisted(instr));
        let before = self.code.names.allocate(false, 64);
        for instr in &hoisted {
            self.rejoin(instr, before)?;
        }

        let departing =
            self.departures[position].iter().map(|&(_, part)| part).filter(|part| part.to.is_vector);
        let mut departing: Vec<_> = departing.collect();
        for instr in
            block.instrs.iter().filter(|instr| instr.opcode != "PHI" && !IGNORED.contains(&instr.opcode))
        {
            if rejoins(instr) && others.iter().any(|&other| std::ptr::eq(other, instr)) {
                self.rejoin(instr, before)?;
            }
            if instr.uses().iter().any(|operand| matches!(operand.kind, OperandKind::Block(_))) {
                self.push_moves(Step::Move, std::mem::take(&mut departing), instr.line);
            }
            if instr.opcode != "SI_END_CF" {
                let steps = self.steps(position, instr, before).map_err(|stop| stop.at_line(instr.line))?;
                self.code.steps.extend(steps.into_iter().map(|step| (step, instr.line)));
            }
        }
        self.push_moves(Step::Move, departing, block.line);
        let falls_through = position + 1 < self.arrivals.len() && !block.is_dead_end();
        let last = if falls_through {
            Step::Branch { test: None, edge: self.edge(position, position + 1) }
        } else {
            off_the_end()
        };
        self.code.steps.push((last, block.line));
        Ok(())
    }

    fn rejoin(&mut self, instr: &Instr<'_>, before: RegisterField) -> Result<(), Stop> {
        let lanes = instr.uses().first().ok_or_else(|| unknown(instr)).and_then(|lanes| self.mask(lanes));
        let lanes = lanes.map_err(|stop| stop.at_line(instr.line))?;
        self.code.steps.push((
            Step::Rejoin { lanes, before: (instr.opcode == "SI_ELSE").then_some(before) },
            instr.line,
        ));
        Ok(())
    }

    fn mask(&mut self, operand: &Operand<'_>) -> Result<RegisterOrConstant, Stop> {
        match self.code.names.input(operand)? {
            RegisterOrConstant::Register(_) => self.mask_register(operand).map(RegisterOrConstant::Register),
            constant => Ok(constant),
        }
    }

    fn mask_register(&mut self, operand: &Operand<'_>) -> Result<RegisterField, Stop> {
        let (field, lanes) = (self.code.names.register(operand)?, self.tables.layout.lanes);
        if field.is_vector || field.width < lanes {
            return Err(Stop::illegal(format!("`{operand}` cannot hold a mask of {lanes} lanes")));
        }
        Ok(field.part(0, lanes))
    }

    fn steps(&mut self, block: usize, instr: &Instr<'_>, before: RegisterField) -> Result<Vec<Step>, Stop> {
        if let Some((start, end)) = instr.opcode.split_once("_LDS") {
            // The offset is the third field from the end in a buffer access, and the second in any other.
            let fields: Vec<_> = instr.explicit_uses().collect();
            let offset = fields.iter().rev().nth(if start.starts_with("BUFFER") { 2 } else { 1 });
            let offset = offset.and_then(|field| field.immediate()).ok_or_else(|| unknown(instr))? as u32;
            let (opcode, mut plain) = ([start, end].concat(), instr.map(|text| *text));
            plain.opcode = &opcode;
            let load = self.formula_into(&plain, &[TEMPORARY.part(0, 32)])?;
            return Ok(vec![Step::Compute(load), Step::IntoLds { offset }]);
        }
        match direct::decode(instr, &mut self.code.names, self.tables)? {
            Some(steps) => Ok(steps),
            None => Ok(vec![self.step(block, instr, before)?]),
        }
    }

    fn step(&mut self, block: usize, instr: &Instr<'_>, before: RegisterField) -> Result<Step, Stop> {
        let lanes = self.tables.layout.lanes;
        let edge = |label| self.position(label).map(|to| self.edge(block, to));
        let branch = |test, label| Ok(Step::Branch { test, edge: edge(label)? });
        Ok(match (instr.opcode, instr.defs(), instr.uses()) {
            ("S_BRANCH", [], [label, ..]) => branch(None, label)?,
            ("S_CBRANCH_SCC0", [], [label, ..]) => branch(Some((SCC, true)), label)?,
            ("S_CBRANCH_SCC1", [], [label, ..]) => branch(Some((SCC, false)), label)?,
            ("S_CBRANCH_VCCZ", [], [label, ..]) => branch(Some((VCC.part(0, lanes), true)), label)?,
            ("S_CBRANCH_VCCNZ", [], [label, ..]) => branch(Some((VCC.part(0, lanes), false)), label)?,
            ("S_CBRANCH_EXECZ", [], [label, ..]) => branch(Some((EXEC.part(0, lanes), true)), label)?,
            ("S_CBRANCH_EXECNZ", [], [label, ..]) => branch(Some((EXEC.part(0, lanes), false)), label)?,
            ("SI_IF", [saved], [condition, label, ..]) => Step::If {
                edge: edge(label)?,
                saved: self.mask_register(saved)?,
                condition: self.mask(condition)?,
            },
            ("SI_ELSE", [saved], [_, label, ..]) => {
                Step::Else { edge: edge(label)?, saved: self.mask_register(saved)?, before }
            }
            ("SI_IF_BREAK", [result], [condition, earlier, ..]) => Step::Break {
                result: self.mask_register(result)?,
                condition: self.mask(condition)?,
                earlier: self.mask(earlier)?,
            },
            ("SI_LOOP", [], [finished, label, ..]) => {
                Step::Loop { edge: edge(label)?, finished: self.mask(finished)? }
            }
            ("S_DENORM_MODE", [], [value, ..]) => {
                Step::SetMode { value: self.code.names.input(value)?, bits: ModeBits::DENORMALS }
            }
            (opcode, [], [value, bits, ..]) if opcode.starts_with("S_SETREG") => Step::SetMode {
                value: self.code.names.input(value)?,
                bits: bits.immediate().and_then(ModeBits::named).ok_or_else(|| unknown(instr))?,
            },
            (opcode, [result], [bits, ..]) if opcode.starts_with("S_GETREG_B32") => Step::GetMode {
                result: self.code.names.register(result)?,
                bits: bits.immediate().and_then(ModeBits::named).ok_or_else(|| unknown(instr))?,
            },
            ("SI_CALL" | "SI_CALL_ISEL" | "ADJCALLSTACKUP" | "SI_TCRETURN" | "INLINEASM", ..) => {
                return Err(Stop::unsupported(
                    "calls and inline assembly run only in final code; add --after-llc",
                ));
            }
            ("S_BARRIER" | "S_BARRIER_WAIT", [], _) => Step::Barrier,
            ("S_ENDPGM" | "SI_RETURN" | "SI_RETURN_TO_EPILOG", [], operands) => {
                let words = operands.iter().filter_map(Operand::physical).flat_map(Registers::parts);
                let field =
                    |word: &str| Some((word.to_owned(), self.code.names.physical(&format!("${word}"))?));
                Step::Return {
                    words: words.filter_map(field).collect(),
                    has_caller: instr.opcode == "SI_RETURN",
                }
            }
            _ => match moves::decode(instr, &mut self.code.names)? {
                Some(moves) => Step::Move(moves),
                None => match Indexed::decode(instr, &mut self.code.names)? {
                    Some(indexed) => Step::Indexed(indexed),
                    None => Step::Compute(self.formula(instr)?),
                },
            },
        })
    }

    fn formula(&mut self, instr: &Instr<'_>) -> Result<Formula, Stop> {
        let defs = instr.defs().iter().map(|def| self.code.names.register(def));
        let defs = defs.collect::<Result<Vec<_>, _>>()?;
        self.formula_into(instr, &defs)
    }

    fn formula_into(&mut self, instr: &Instr<'_>, defs: &[RegisterField]) -> Result<Formula, Stop> {
        let names = &mut self.code.names;
        for tables in [self.built_in, self.tables] {
            let matches = encodings::matches(tables, instr, names)?;
            if let Some(formula) =
                matches.iter().find_map(|line| formula::build(tables, self.semantics, line, defs))
            {
                return Ok(formula);
            }
        }
        Err(unknown(instr))
    }
}

fn off_the_end() -> Step {
    Step::Stop(Stop::illegal("it ran off the end of a block"))
}

fn unknown(instr: &Instr<'_>) -> Stop {
    Stop::unsupported(format!("the simulator has no meaning for {} with these operands", instr.opcode))
}
