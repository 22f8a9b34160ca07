//! Which blocks of a body lead to which.

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::machine::{Body, Operand, OperandKind};
use crate::select::ssa::BlockId;

/// The blocks, by the numbers in their labels.
type Numbers = FxHashMap<u32, BlockId>;

pub fn number_blocks(body: &Body<'_>) -> Result<Numbers> {
    let mut numbers = FxHashMap::default();
    for (index, block) in body.blocks.iter().enumerate() {
        if numbers.insert(block.number(), BlockId::new(index)).is_some() {
            return Err(Error::invalid(format!("two blocks are called bb.{}", block.number()))
                .at_line(block.line)
                .help("give each a number of its own"));
        }
    }
    if numbers.is_empty() {
        Err(Error::invalid("the body has no blocks").help("the input may be cut short"))
    } else {
        Ok(numbers)
    }
}

pub fn named_block(operand: &Operand<'_>, numbers: &Numbers) -> Result<BlockId> {
    let OperandKind::Block(number) = operand.kind else {
        return Err(Error::invalid(format!("expected a block, found `{operand}`")));
    };
    numbers.get(&number).copied().ok_or_else(|| {
        Error::invalid(format!("there is no block bb.{number}"))
            .help("add it, or name another; the input may also be cut short")
    })
}

pub fn next_block(body: &Body<'_>, block: BlockId) -> Result<BlockId> {
    let next = Some(BlockId(block.0 + 1)).filter(|next| next.index() < body.blocks.len());
    next.ok_or_else(|| {
        Error::invalid("the last block falls through to nothing").help("the input may be cut short")
    })
}

pub fn all_successors(body: &Body<'_>, numbers: &Numbers) -> Result<Vec<Vec<BlockId>>> {
    (0..body.blocks.len()).map(|block| successors(body, BlockId::new(block), numbers)).collect()
}

fn successors(body: &Body<'_>, id: BlockId, numbers: &Numbers) -> Result<Vec<BlockId>> {
    let block = &body.blocks[id];
    let mut successors = Vec::new();
    for instr in block.instrs.iter().filter(|instr| matches!(instr.opcode, "G_BR" | "G_BRCOND")) {
        let target = instr
            .operand(usize::from(instr.opcode == "G_BRCOND"))
            .and_then(|target| named_block(target, numbers));
        successors.push(target.map_err(|error| error.at_line(instr.line))?);
    }
    // Without a `successors:` line, LLVM has a block fall through unless it ends in a jump or a return.
    let falls_through = match block.instrs.last() {
        // Their targets would otherwise pass for unreachable blocks.
        Some(jump) if matches!(jump.opcode, "G_BRJT" | "G_BRINDIRECT") => {
            return Err(Error::unsupported(format!("cannot select {}", jump.opcode))
                .at_line(jump.line)
                .help("eggsel has no indirect jumps; write a chain of comparisons and branches"));
        }
        Some(last) if last.opcode == "G_BR" => false,
        Some(last) if last.opcode == "G_BRCOND" => true,
        _ if block.successors.is_some() => block.listed_successors().next().is_some(),
        last => next_block(body, id).is_ok() && last.is_none_or(|last| !last.leaves_function()),
    };
    let next = falls_through.then(|| next_block(body, id)).transpose();
    successors.extend(next.map_err(|error| error.at_line(block.line))?);
    successors.dedup();
    Ok(successors)
}

/// Removes the blocks that no path from the entry reaches. Import ignores what phis take from them.
pub fn remove_unreachable_blocks(body: &mut Body<'_>) -> Result<()> {
    let numbers = number_blocks(body)?;
    let (mut is_reached, mut pending) = (vec![false; body.blocks.len()], vec![BlockId(0)]);
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_reached[block], true) {
            pending.extend(successors(body, block, &numbers)?);
        }
    }
    let is_removed = |number: u32| numbers.get(&number).is_some_and(|&block| !is_reached[block]);
    body.blocks.retain(|block| !is_removed(block.number()));
    for block in &mut body.blocks {
        // Without the line, llc works out the successors from the branches.
        if block.listed_successors().any(is_removed) {
            block.successors = None;
        }
    }
    Ok(())
}
