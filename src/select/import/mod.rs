//! From generic MIR to [`crate::select::ssa`].
//!
//! Vectors are cut into elements, pointers become integers, and each instruction becomes operators.
//! What only the target understands, it imports itself through [`Lowering`].

mod arithmetic;
mod block_memory;
mod control;
mod counters;
mod debug;
mod loop_values;
mod memory;
mod phis;
mod registers;
mod shuffle;
mod spanning;
mod successors;
mod verify;

use crate::select::ssa::ValueId;
use rustc_hash::FxHashMap;

use crate::error::{Error, ErrorKind, Result};
use crate::llvm::mir::{Edits, IrEdits, IrModule};
use crate::machine::{Body, Instr, MemoryOperand, OwnedOperand};
use crate::rules::lang::{Modes, Tables};
use crate::rules::rewrite::Builder;
use crate::select::ssa::{self, BlockId, Cfg, Fixed, Function, FunctionBuilder};

pub use control::Branch;
pub use spanning::between_lanes;
pub use successors::{all_successors, number_blocks, remove_unreachable_blocks};

/// Hints to the optimizer, which need no code.
const NO_OPERATIONS: [&str; 3] = ["llvm.donothing", "llvm.sideeffect", "FAKE_USE"];
/// More than is usual, so that the list of values is seldom moved.
const VALUES_PER_REGISTER: usize = 3;

/// What a target does for one function that cannot be said in its files.
pub trait Lowering {
    fn modes(&self) -> Modes;

    /// Is offered each instruction before the generic import is. Returns whether it imported `instr`.
    fn instruction<'a>(&mut self, importer: &mut Importer<'_, 'a>, instr: &Instr<'a>) -> Result<bool>;

    /// Is offered each instruction that nothing else has imported. Returns whether it imported `instr`.
    fn last_resort<'a>(&mut self, _importer: &mut Importer<'_, 'a>, _instr: &Instr<'a>) -> Result<bool> {
        Ok(false)
    }

    /// The address space and the address by which the hardware reaches `pointer`.
    fn resolve_pointer(
        &self,
        _importer: &mut Importer<'_, '_>,
        space: u8,
        pointer: ValueId,
    ) -> (u8, ValueId) {
        (space, pointer)
    }

    /// Completes the fixed instructions, now that it is known which values are uniform.
    fn finish(&mut self, _function: &mut Function<'_>) -> Result<()> {
        Ok(())
    }

    /// Imports `branch` if lanes may take different sides of it. Returns false for a uniform branch.
    fn divergent_branch(&mut self, importer: &mut Importer<'_, '_>, branch: &Branch<'_, '_>) -> Result<bool>;

    /// Whether the input promises that lanes agree at each plain branch, even where that cannot be seen.
    fn has_uniform_branches(&self) -> bool {
        false
    }

    /// Whether some values are also computed in lanes that a branch has turned off.
    fn computes_in_inactive_lanes(&self) -> bool {
        false
    }

    /// The unconditional branch to `label`.
    fn jump(&self, label: OwnedOperand) -> Fixed;

    /// A copy of `value` to `copy` that writes only the active lanes, and that llc's later passes neither move nor fold.
    fn pin(&self, copy: ValueId, value: ValueId) -> Fixed;

    /// Whether a flag of the target's own says that nothing wrote this memory before.
    fn is_unclobbered(&self, operand: &MemoryOperand<'_>) -> bool;

    /// Physical registers that the entry block now reads, whether or not the input listed them.
    fn live_ins(&self) -> Vec<String>;

    /// Sets the fields outside the body.
    fn edit_fields(&self, edits: &mut Edits);

    /// What the IR must say besides, for llc to read the selected function as it is meant.
    fn edit_ir(&self) -> IrEdits {
        IrEdits::default()
    }
}

pub struct Importer<'i, 'a> {
    pub builder: FunctionBuilder<'a, 'i>,
    pub body: &'i Body<'a>,
    pub module: &'i IrModule<'a>,
    registers: registers::Registers,
    /// The number of lanes, if vectors span them.
    span: Option<u16>,
    blocks_by_number: FxHashMap<u32, BlockId>,
}

/// Imports `body`, and makes its divergence explicit. With `keeps_history`, each rule that fires is recorded.
pub fn import<'a>(
    body: &Body<'a>,
    module: &IrModule<'a>,
    tables: &Tables,
    lowering: &mut dyn Lowering,
    keeps_history: bool,
) -> Result<(Function<'a>, Cfg)> {
    let blocks = body.blocks.iter().map(|_| ssa::Block::default()).collect();
    let function = Function {
        blocks,
        values: Vec::with_capacity(VALUES_PER_REGISTER * body.register_names.len()),
        modes: lowering.modes(),
        history: keeps_history.then(Vec::new),
        ..Function::default()
    };
    let mut importer = Importer {
        builder: FunctionBuilder::new(function, tables),
        body,
        module,
        registers: registers::Registers::new(body),
        span: tables.span(),
        blocks_by_number: successors::number_blocks(body)?,
    };
    let cfg = importer.control_flow()?;
    verify::check_definitions(body, &cfg, &importer.blocks_by_number)?;
    let counters = counters::Counters::new(body, tables.layout.word);
    let phis = importer.declare_phis(&cfg, &counters)?;
    let mut loop_values = loop_values::LoopValues::default();
    for &block in &cfg.order {
        // Where vectors span the lanes, all lanes leave a loop together.
        if importer.span.is_none() {
            loop_values.enter(block, &cfg, &mut importer.builder.function);
        }
        importer.builder.enter(block);
        importer.learn_of_phis(block, &cfg, &phis[block], &counters);
        importer.import_instructions(block, lowering)?;
        for &successor in &cfg.successors[block] {
            importer.feed_phis(successor, &phis[successor])?;
        }
    }

    let mut builder = importer.builder;
    loop_values.restore(&mut builder.function);
    ssa::remove_dead_code(&mut builder.function);
    // Where vectors span the lanes, the types have said what is uniform, and no lane has a path of its own.
    if importer.span.is_none() {
        let divergence = ssa::find_uniform_values(&mut builder.function, &cfg, tables);
        ssa::hoist_uniform_floats(&mut builder.function, &cfg, tables);
        control::make_branches_uniform(&mut builder, lowering)?;
        ssa::lower_divergence(&mut builder, &divergence, &|copy, value| lowering.pin(copy, value));
    }
    if !lowering.computes_in_inactive_lanes() {
        ssa::record_decisions(&mut builder.function, &cfg);
    }
    lowering.finish(&mut builder.function)?;
    ssa::mark_wholly_used_loads(&mut builder.function, &tables.operators);
    builder.fuel().fault.take().map_or(Ok((builder.function, cfg)), Err)
}

impl<'a> Importer<'_, 'a> {
    fn import_instructions(&mut self, block: BlockId, lowering: &mut dyn Lowering) -> Result<()> {
        let instrs = &self.body.blocks[block].instrs;
        for (position, instr) in instrs.iter().enumerate() {
            self.builder.line = instr.line;
            verify::check_types(self.body, instr)?;
            let imported = match instr.opcode {
                "G_PHI" => Ok(()),
                _ if NO_OPERATIONS.contains(&instr.name()) => Ok(()),
                "DBG_VALUE" | "DBG_VALUE_LIST" | "DBG_LABEL" => {
                    self.import_note(instr);
                    Ok(())
                }
                "G_BR" | "G_BRCOND" => {
                    return self
                        .import_branches(&instrs[position..], lowering)
                        .map_err(|error| error.at_line(instr.line));
                }
                _ => self.import_instruction(instr, lowering),
            };
            imported.map_err(|error| match error.kind() {
                ErrorKind::Invalid => error.at_line(instr.line).help(verify::MEND_OPERANDS),
                _ => error.at_line(instr.line),
            })?;
        }
        Ok(())
    }

    fn import_instruction(&mut self, instr: &Instr<'a>, lowering: &mut dyn Lowering) -> Result<()> {
        let is_known = self.span.is_some() && self.import_across_lanes(instr)?
            || lowering.instruction(self, instr)?
            || self.import_memory(instr, lowering)?
            || self.import_shuffle(instr)?
            || self.import_arithmetic(instr)?
            || lowering.last_resort(self, instr)?;
        if is_known { Ok(()) } else { Err(cannot_select(instr.name(), self.builder.tables)) }
    }
}

/// The error for an instruction that eggsel has no code for.
pub fn cannot_select(what: &str, tables: &Tables) -> Error {
    if tables.has_feature("standalone") {
        let (name, help) = in_users_words(what, tables);
        return Error::unsupported(format!("cannot compile {name} for {}", tables.processor)).help(
            help.unwrap_or(
                "eggsel has no code for it on these types; try narrower ones, or other operations",
            ),
        );
    }
    if what == "G_FREM" {
        return Error::unsupported(format!("cannot select {what} for {}", tables.processor))
            .help("write the MIR with LLVM 22, which turns `frem` into an exact loop first");
    }
    Error::unsupported(format!("cannot select {what} for {}", tables.processor))
        .help("eggsel has no rule for this yet; llc's own selectors can compile the function")
}

/// What to call the opcode or intrinsic `what` for a user who has never seen MIR, and any way around it.
fn in_users_words<'t>(what: &'t str, tables: &'t Tables) -> (&'t str, Option<&'t str>) {
    match tables.direct.list(&format!("refusal.{what}")) {
        Some([name, help]) => (name, Some(help)),
        _ if what.starts_with("G_") => ("this operation", None),
        _ => (what, None),
    }
}
