//! Takes MIR that is handwritten, or that llc's later passes have worked on, back to the form that the IR
//! translator writes. Import and the interpreter then need to know only that form.
//!
//! Banks and classes are ignored. Exec masks go too: each lane runs as it would in a wave of its own, where EXEC is
//! always true and a waterfall loop runs once, and import makes the divergence explicit again.

mod booleans;
mod buffers;
mod chosen;
mod control;
mod images;
mod mistakes;
mod outputs;
mod symbols;
mod templates;
mod versions;

use std::cell::OnceCell;

use crate::error::Result;
use crate::machine::{Block, BuiltBlock, Instr, Listing, Operand, OwnedInstr, OwnedOperand, Type};
use crate::rules::lang::Tables;
use crate::select::target::Source;

pub use versions::missing_attributes;

/// The instructions that take the place of one, or `None` if it stays.
type Raised = Option<Vec<OwnedInstr>>;

struct Raiser<'r, 'a> {
    source: Source<'r, 'a>,
    tables: &'r Tables,
    /// By register.
    definitions: OnceCell<Vec<Option<&'r Instr<'a>>>>,
    temporaries: u32,
    /// Between the two writes of MODE in a division.
    keeps_denormals: bool,
    outputs: outputs::Outputs,
}

/// `None` if the body has that form already.
pub fn raise(source: Source<'_, '_>, tables: &Tables) -> Result<Option<Listing<'static>>> {
    mistakes::check_wave_size(source, tables)?;
    let (definitions, outputs) = Default::default();
    let mut raiser = Raiser { source, tables, definitions, temporaries: 0, keeps_denormals: false, outputs };
    let mut changes = Vec::new();
    for (index, block) in source.body.blocks.iter().enumerate() {
        for (position, instr) in block.instrs.iter().enumerate() {
            let raised = raiser.instruction(index, position).map_err(|error| error.at_line(instr.line))?;
            changes.extend(raised.map(|instrs| (instr.line, instrs)));
        }
        mistakes::check_mode_is_restored(block, raiser.keeps_denormals)?;
    }
    let ending = raiser.missing_return();
    if changes.is_empty() && ending.is_none() {
        return Ok(None);
    }
    let (mut listing, mut changes) = (Listing::default(), changes.into_iter().peekable());
    let runs = control::join_waterfalls(&source.body.blocks);
    let renamed = control::renamed_blocks(&runs);
    for run in runs {
        let heading = |block: &Block<'_>| block.heading(|&text| text.to_owned().into());
        let mut block =
            BuiltBlock { successors: heading(&run[run.len() - 1]).successors, ..heading(&run[0]) };
        for instr in run.iter().flat_map(|block| &block.instrs) {
            let raised = changes.next_if(|(line, _)| *line == instr.line);
            for mut own in raised.map_or_else(|| vec![instr.owned()], |(_, instrs)| instrs) {
                (own.line, own.location) = (instr.line, instr.location.to_owned().into());
                block.instrs.push(own);
            }
        }
        block.rename_predecessors(&renamed);
        listing.blocks.push(block);
    }
    listing.blocks.last_mut().into_iter().zip(ending).for_each(|(last, ending)| last.instrs.push(ending));
    Ok(Some(listing))
}

fn copies(operands: &[Operand<'_>]) -> Vec<OwnedOperand> {
    operands.iter().map(Operand::owned).collect()
}

/// An instruction with the flags and the memory operands of `instr`.
fn like(instr: &Instr<'_>, defs: Vec<OwnedOperand>, opcode: &str, uses: Vec<OwnedOperand>) -> OwnedInstr {
    let mut new = OwnedInstr::new(opcode.to_owned()).with_all(uses).accessing(instr.memory.to_owned());
    defs.into_iter().for_each(|def| new.add_def(def));
    new.flags = instr.flags.to_owned().into();
    new
}

/// An instruction of one operand.
fn unary(opcode: &'static str, operand: impl Into<OwnedOperand>) -> OwnedInstr {
    OwnedInstr::new(opcode).with(operand)
}

fn constant(bits: u16, value: impl std::fmt::Display) -> OwnedInstr {
    unary("G_CONSTANT", OwnedOperand::text(format!("i{bits} {value}")))
}

/// The first operand of a call of `llvm.amdgcn.NAME`.
fn intrinsic(name: &str) -> OwnedOperand {
    OwnedOperand::text(format!("intrinsic(@llvm.amdgcn.{name})"))
}

/// The type of `count` elements.
fn vector(count: u32, bits: u32) -> Result<Type> {
    let fitting = |number: u32| u16::try_from(number).ok().filter(|&number| number > 0);
    let ty = fitting(count).zip(fitting(bits)).map(|(count, bits)| Type::vector(count, bits));
    ty.ok_or_else(|| mistakes::no_such_type(count, bits))
}

impl<'r, 'a> Raiser<'r, 'a> {
    fn instruction(&mut self, block: usize, position: usize) -> Result<Raised> {
        let instr = &self.source.body.blocks[block].instrs[position];
        if let Some(instrs) = self.control_flow(block, position)? {
            return Ok(Some(instrs));
        }
        match instr.opcode {
            "G_FMA" | "G_FMUL" if self.keeps_denormals => {
                let opcode = format!("{}_UNFLUSHED", instr.opcode);
                Ok(Some(vec![like(instr, copies(instr.defs()), &opcode, copies(instr.uses()))]))
            }
            opcode if self.keeps_denormals && !mistakes::ignores_mode(opcode) => Err(mistakes::mode_change()),
            "COPY" => mistakes::check_registers(instr, self.tables).and_then(|()| self.mask_copy(instr)),
            "G_LOAD" => self.load_of_address(instr),
            "G_BUILD_VECTOR_TRUNC" => self.truncated_elements(instr),
            "G_ICMP" | "G_FCMP" | "G_SELECT" | "G_BRCOND" | "G_UADDO" | "G_USUBO" | "G_UADDE" | "G_USUBE"
            | "G_SADDO" | "G_SSUBO" | "G_SADDE" | "G_SSUBE" => self.wide_booleans(instr),
            "S_ENDPGM" | "SI_RETURN" | "SI_RETURN_TO_EPILOG" | "S_NOP" => self.implicit_outputs(instr),
            "S_SETPC_B64" | "S_SETPC_B64_return" => self.old_return(instr),
            "G_CTPOP" | "G_CTLZ" | "G_CTTZ" | "G_CTLZ_ZERO_UNDEF" | "G_CTTZ_ZERO_UNDEF" => {
                self.resized_count(instr)
            }
            "G_INTRINSIC" if self.has_fixed_arguments(instr) => self.by_template(instr),
            "G_AMDGPU_MAD_U64_U32" | "G_AMDGPU_MAD_I64_I32" => self.wide_booleans(instr),
            "G_AMDGPU_WAVE_ADDRESS"
            | "G_AMDGPU_WHOLE_WAVE_FUNC_SETUP"
            | "G_AMDGPU_WHOLE_WAVE_FUNC_RETURN" => Ok(None),
            opcode if opcode.starts_with("G_AMDGPU_") => self.generic_of_the_target(instr),
            opcode if opcode.starts_with("G_") => Ok(None),
            _ => self.chosen(instr),
        }
    }

    fn generic_of_the_target(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        match instr.opcode.trim_start_matches("G_AMDGPU_") {
            name if name.starts_with("BUFFER_") || name.starts_with("TBUFFER_") => self.buffer(instr, name),
            name if name.starts_with("INTRIN_IMAGE_") => self.image(instr),
            _ if self.tables.operators.importing(instr.opcode).is_some() => Ok(None),
            _ => self.by_template(instr)?.map(Some).ok_or_else(|| mistakes::too_late(instr)),
        }
    }

    /// The legalizer gives a count the type that the instruction has.
    fn resized_count(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let (def, source, mut instrs) = (instr.def(0)?, instr.operand(0)?, Vec::new());
        let Some((_, ty)) = self.type_of(def).zip(self.type_of(source)).filter(|(to, from)| to != from)
        else {
            return Ok(None);
        };
        let count = self.define(ty, OwnedInstr::new(instr.opcode.to_owned()).with(source), &mut instrs);
        let resize = if self.bits(def)? < self.bits(source)? { "G_TRUNC" } else { "G_ZEXT" };
        instrs.push(unary(resize, count).defining(def));
        Ok(Some(instrs))
    }

    fn truncated_elements(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let (def, mut instrs) = (instr.def(0)?, Vec::new());
        let element = self.ty(def)?.element();
        let cut = |whole: &Operand<'_>| self.define(element, unary("G_TRUNC", whole), &mut instrs);
        let elements: Vec<_> = instr.uses().iter().map(cut).collect();
        instrs.push(OwnedInstr::new("G_BUILD_VECTOR").defining(def).with_all(elements));
        Ok(Some(instrs))
    }

    /// A name for a register that no input can have.
    fn new_name(&mut self) -> String {
        self.temporaries += 1;
        format!("raised~{}", self.temporaries)
    }

    /// The definition of a new register.
    fn temporary(&mut self, ty: Type) -> OwnedOperand {
        OwnedOperand { ty: Some(ty), ..OwnedOperand::named(self.new_name()).with_class("_") }
    }

    /// Adds `operation` to `instrs`, and returns the new register that it defines.
    fn define(&mut self, ty: Type, operation: OwnedInstr, instrs: &mut Vec<OwnedInstr>) -> OwnedOperand {
        let register = self.temporary(ty);
        instrs.push(operation.defining(&register));
        register.as_use()
    }

    fn type_of(&self, operand: &Operand<'_>) -> Option<Type> {
        self.source.body.type_of(operand)
    }

    fn ty(&self, operand: &Operand<'_>) -> Result<Type> {
        self.type_of(operand).ok_or_else(|| mistakes::untyped(operand))
    }

    fn bits(&self, operand: &Operand<'_>) -> Result<u32> {
        let ty = self.ty(operand)?;
        let bits = ty.element_bits(|space| self.tables.layout.pointer_bits(space));
        Ok(u32::from(bits.ok_or_else(|| mistakes::untyped(operand))?) * u32::from(ty.elements))
    }

    /// A result with its type, which the printer may have left to another operand.
    fn typed(&self, def: &Operand<'_>) -> Result<OwnedOperand> {
        Ok(OwnedOperand { ty: Some(self.ty(def)?), ..def.owned() })
    }

    fn definition(&self, operand: &Operand<'_>) -> Option<&'r Instr<'a>> {
        let definitions = self.definitions.get_or_init(|| self.source.body.definitions());
        definitions[operand.register()? as usize]
    }

    /// The bank or the class that the input gives a virtual register.
    fn bank(&self, operand: &Operand<'_>) -> Option<&'a str> {
        let defs = self.definition(operand)?.defs();
        let def = defs.iter().find(|def| def.register() == operand.register())?;
        def.class.or_else(|| self.source.listed_class(operand))
    }
}
