//! Makes the control flow that llc has structured cheaper, before import.

mod if_conversion;
mod likelihood;
mod loop_masks;
mod speculation;
mod threading;

use crate::error::Result;
use crate::llvm::mir::IrFunction;
use crate::machine::{Body, Instr, Operand, OperandKind};
use crate::rules::lang::Tables;
use crate::select::import::{all_successors, number_blocks, remove_unreachable_blocks};
use crate::select::ssa::BlockId;
use speculation::SpeculationCosts;

const IF: &str = "llvm.amdgcn.if";
const ELSE: &str = "llvm.amdgcn.else";
const BREAK: &str = "llvm.amdgcn.if.break";
const LOOP: &str = "llvm.amdgcn.loop";
const END: &str = "llvm.amdgcn.end.cf";

/// Leaves a malformed body as it is, for import to report.
pub fn simplify(body: &mut Body<'_>, ir: Option<IrFunction<'_, '_>>, tables: &Tables) -> Result<()> {
    if body.blocks.len() < 3 {
        return Ok(());
    }
    let costs = SpeculationCosts::new(tables);
    if_conversion::convert_short_arms(body, &costs);
    likelihood::expect_short_arms(body, &costs);
    if ir.is_some_and(|ir| !ir.has_keyword("amdgpu_ps")) {
        loop_masks::save_masks_on_entry(body);
    }
    if threading::thread_flags(body) {
        remove_unreachable_blocks(body)?;
    }
    Ok(())
}

/// The edges between the blocks of a body.
struct Edges {
    successors: Vec<Vec<BlockId>>,
    predecessors: Vec<Vec<BlockId>>,
}

impl Edges {
    /// `None` for a malformed body.
    fn of(body: &Body<'_>) -> Option<Self> {
        let successors = number_blocks(body).and_then(|numbers| all_successors(body, &numbers)).ok()?;
        let mut predecessors = vec![Vec::new(); successors.len()];
        for (block, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&target| predecessors[target].push(BlockId::new(block)));
        }
        Some(Self { successors, predecessors })
    }
}

fn literal(text: &str) -> Operand<'_> {
    OperandKind::Literal(text).into()
}

fn label<'a>(number: u32) -> Operand<'a> {
    OperandKind::Block(number).into()
}

fn jump<'a>(target: u32, line: u32) -> Instr<'a> {
    let mut jump = Instr::of("G_BR", [], [label(target)]);
    jump.line = line;
    jump
}

/// The value that `phi` takes on the edge from the block numbered `from`.
fn phi_input<'a>(phi: &Instr<'a>, from: u32) -> Option<Operand<'a>> {
    phi.uses().chunks_exact(2).find(|pair| pair[1].block() == Some(from)).map(|pair| pair[0])
}
