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
use crate::llvm::mir::{Block, Instr, Listing, Operand, Type};
use crate::rules::lang::Tables;
use crate::select::target::Source;

pub use versions::missing_attributes;

/// The lines that take the place of one instruction, or `None` if it stays.
type Raised = Option<Vec<String>>;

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
pub fn raise(source: Source<'_, '_>, tables: &Tables) -> Result<Option<Listing>> {
    mistakes::check_wave_size(source, tables)?;
    let (definitions, outputs) = Default::default();
    let mut raiser = Raiser { source, tables, definitions, temporaries: 0, keeps_denormals: false, outputs };
    let mut changes = Vec::new();
    for (index, block) in source.body.blocks.iter().enumerate() {
        for (position, instr) in block.instrs.iter().enumerate() {
            let raised = raiser.instruction(index, position).map_err(|error| error.at_line(instr.line))?;
            changes.extend(raised.map(|lines| (instr.line, lines)));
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
        write_heading(run, &mut listing);
        for instr in run.iter().flat_map(|block| &block.instrs) {
            let lines = changes.next_if(|(line, _)| *line == instr.line);
            for line in lines.map_or_else(|| vec![instr.to_string()], |(_, lines)| lines) {
                listing.push(instr.line, control::with_new_names(located(line, instr), &renamed));
            }
        }
    }
    ending.into_iter().for_each(|(line, text)| listing.push(line, text));
    Ok(Some(listing))
}

/// The label of the first block of `run`, and the successors of its last.
fn write_heading(run: &[Block<'_>], listing: &mut Listing) {
    let [first, last] = [&run[0], &run[run.len() - 1]];
    listing.push(
        first.line,
        if first.label.is_empty() { format!("bb.{}:", first.number) } else { first.label.to_owned() },
    );
    last.successors.into_iter().for_each(|list| listing.push(first.line, format!("successors: {list}")));
    listing.push(first.line, format!("liveins: {}", first.live_ins.join(", ")));
}

/// `line`, with the debug location of `instr`.
fn located(line: String, instr: &Instr<'_>) -> String {
    match line.strip_suffix(instr.memory).and_then(|code| code.strip_suffix(" :: ")) {
        _ if instr.location.is_empty() => line,
        Some(code) => format!("{code} , {} :: {}", instr.location, instr.memory),
        None => format!("{line} , {}", instr.location),
    }
}

fn texts(operands: &[Operand<'_>]) -> Vec<String> {
    operands.iter().map(|operand| operand.text.to_owned()).collect()
}

/// `instr` with other operands, and perhaps another opcode.
fn respelt(instr: &Instr<'_>, defs: &[String], opcode: &str, uses: &[String]) -> String {
    let (equals, colons) =
        (if defs.is_empty() { "" } else { " = " }, if instr.memory.is_empty() { "" } else { " :: " });
    format!("{}{equals}{} {opcode} {}{colons}{}", defs.join(", "), instr.flags, uses.join(", "), instr.memory)
}

impl<'r, 'a> Raiser<'r, 'a> {
    fn instruction(&mut self, block: usize, position: usize) -> Result<Raised> {
        let instr = &self.source.body.blocks[block].instrs[position];
        if let Some(lines) = self.control_flow(block, position)? {
            return Ok(Some(lines));
        }
        match instr.opcode {
            "G_FMA" | "G_FMUL" if self.keeps_denormals => {
                let opcode = format!("{}_UNFLUSHED", instr.opcode);
                Ok(Some(vec![respelt(instr, &texts(instr.defs()), &opcode, &texts(instr.uses()))]))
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
            "G_AMDGPU_WAVE_ADDRESS" => Ok(None),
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
        let (def, source, mut lines) = (instr.def(0)?, instr.operand(0)?, Vec::new());
        let Some((_, ty)) = self.type_of(def).zip(self.type_of(source)).filter(|(to, from)| to != from)
        else {
            return Ok(None);
        };
        let count = self.define(ty, &format!("{} {}", instr.opcode, source.text), &mut lines);
        let resize = if self.bits(def)? < self.bits(source)? { "G_TRUNC" } else { "G_ZEXT" };
        lines.push(format!("{} = {resize} {count}", def.text));
        Ok(Some(lines))
    }

    fn truncated_elements(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let (def, mut lines) = (instr.def(0)?, Vec::new());
        let element = self.ty(def)?.element();
        let cut = |whole: &Operand<'_>| self.define(element, &format!("G_TRUNC {}", whole.text), &mut lines);
        let elements: Vec<String> = instr.uses().iter().map(cut).collect();
        lines.push(format!("{} = G_BUILD_VECTOR {}", def.text, elements.join(", ")));
        Ok(Some(lines))
    }

    /// A name that no input can have.
    fn temporary(&mut self) -> String {
        self.temporaries += 1;
        format!("%raised~{}", self.temporaries)
    }

    /// Adds a line that gives a new register the value of `operation`.
    fn define(&mut self, ty: impl std::fmt::Display, operation: &str, lines: &mut Vec<String>) -> String {
        let register = self.temporary();
        lines.push(format!("{register}:_({ty}) = {operation}"));
        register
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
    fn typed(&self, def: &Operand<'_>) -> Result<String> {
        Ok(if def.text.ends_with(')') {
            def.text.to_owned()
        } else {
            format!("{}({})", def.text, self.ty(def)?)
        })
    }

    fn definition(&self, operand: &Operand<'_>) -> Option<&'r Instr<'a>> {
        let definitions = self.definitions.get_or_init(|| self.source.body.definitions());
        definitions[operand.register()? as usize]
    }

    /// The bank or the class that the input gives a virtual register.
    fn bank(&self, operand: &Operand<'_>) -> Option<&'a str> {
        let defs = self.definition(operand)?.defs();
        let def = defs.iter().find(|def| def.register() == operand.register())?;
        def.class().or_else(|| self.source.listed_class(operand))
    }
}
