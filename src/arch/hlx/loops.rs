//! Whether a function has a loop. That decides which tables it gets, so it is asked before import.

use rustc_hash::FxHashMap;

use crate::machine::{Body, Instr, OperandKind};

/// Tries a topological sort of the blocks, which fails exactly if there is a loop.
pub fn has_loop(body: &Body<'_>) -> bool {
    let mut edges = edges(body);
    let mut entering = FxHashMap::<u32, u32>::default();
    edges.iter().for_each(|edge| *entering.entry(edge.1).or_default() += 1);
    edges.sort_unstable();
    let numbers = body.blocks.iter().map(|block| block.number());
    let mut free: Vec<u32> = numbers.filter(|number| !entering.contains_key(number)).collect();
    while let Some(block) = free.pop() {
        let first = edges.partition_point(|edge| edge.0 < block);
        for &(_, to) in edges[first..].iter().take_while(|edge| edge.0 == block) {
            match entering.remove(&to) {
                Some(1) => free.push(to),
                Some(count) => _ = entering.insert(to, count - 1),
                None => {}
            }
        }
    }
    !entering.is_empty()
}

/// The edges of the control-flow graph, as pairs of block numbers.
fn edges(body: &Body<'_>) -> Vec<(u32, u32)> {
    let mut edges = Vec::new();
    for (index, block) in body.blocks.iter().enumerate() {
        let jumps =
            block.instrs.iter().filter(|instr| instr.opcode.starts_with("G_BR")).flat_map(Instr::uses);
        let named = jumps
            .filter_map(|operand| if let OperandKind::Block(to) = operand.kind { Some(to) } else { None });
        let stays = block.instrs.last().is_some_and(|last| matches!(last.opcode, "G_BR" | "PS_jmpret"));
        let next = body.blocks.get(index + 1).filter(|_| block.successors.is_none() && !stays);
        let targets = named.chain(block.listed_successors()).chain(next.map(|next| next.number()));
        edges.extend(targets.map(|to| (block.number(), to)));
    }
    edges
}

#[cfg(test)]
mod tests {
    use crate::llvm::mir::Fields;

    fn has_loop(blocks: &str) -> bool {
        super::has_loop(&Fields::parse(&format!("body: |\n{blocks}"), 1).body().unwrap())
    }

    #[test]
    fn a_loop_may_fall_through_from_block_to_block() {
        assert!(has_loop("  bb.0:\n  bb.1:\n  bb.2:\n    G_BRCOND %0, %bb.1\n  bb.3:\n"));
        assert!(!has_loop("  bb.0:\n    G_BR %bb.2\n  bb.1:\n    PS_jmpret $r31\n  bb.2:\n    G_BR %bb.1\n"));
    }
}
