//! Decodes blocks, phis and branches.

use super::code::{BranchEdge, DecodedBlock, TempId, Terminator};
use super::decode::{Decoded, Decoder, malformed, operand};
use crate::machine::{Instr, Operand, OperandKind};
use crate::verify::execute::{Registers, Stop};

impl<'a> Decoder<'_, 'a> {
    /// Decodes each block after one of its predecessors, and so after its dominators: definitions come before uses.
    pub(super) fn blocks(&mut self) -> Decoded {
        let blocks = &self.source.body.blocks;
        if blocks.is_empty() {
            return Err(Stop::unsupported("the function has no blocks"));
        }
        self.temps.code.blocks.resize_with(blocks.len(), DecodedBlock::default);
        for phi in self.source.body.instrs().filter(|instr| instr.opcode == "G_PHI") {
            let (count, width) = self.shape(phi, 0).map_err(|stop| stop.at_line(phi.line))?;
            let temps: Vec<TempId> = (0..count).map(|_| self.temps.fresh(width)).collect();
            self.define(phi, 0, &temps)?;
        }
        let (mut pending, mut is_seen) = (vec![0], vec![false; blocks.len()]);
        while let Some(index) = pending.pop() {
            if std::mem::replace(&mut is_seen[index], true) {
                continue;
            }
            self.temps.line = blocks[index].line;
            let exit = self.block(index).map_err(|stop| stop.at_line(self.temps.line))?;
            match &exit {
                Terminator::Jump(edge) => pending.push(edge.to),
                Terminator::Branch { edges, .. } => pending.extend(edges.iter().map(|edge| edge.to)),
                Terminator::Unreachable | Terminator::Return(_) => {}
            }
            let steps = std::mem::take(&mut self.temps.steps);
            self.temps.code.blocks[index] = DecodedBlock { steps, exit, exit_line: self.temps.line };
        }
        Ok(())
    }

    fn block(&mut self, index: usize) -> Decoded<Terminator> {
        let block = &self.source.body.blocks[index];
        let mut branch = None;
        let mut next = Some(index + 1).filter(|&next| next < self.source.body.blocks.len());
        if block.is_dead_end() {
            next = None;
        }
        for instr in &block.instrs {
            self.temps.line = instr.line;
            match instr.opcode {
                "G_PHI" => {}
                "G_BRCOND" => branch = Some((self.scalar(instr, 0)?, self.target(instr, 1)?)),
                "G_BR" => next = Some(self.target(instr, 0)?),
                _ if self.dialect.is_return(instr) => {
                    // A tail call is a step too.
                    self.dialect.decode(self, instr)?;
                    let words = instr.uses().iter().filter_map(Operand::physical).flat_map(Registers::parts);
                    return Ok(Terminator::Return(words.map(str::to_owned).collect()));
                }
                _ => self.instruction(instr)?,
            }
        }
        let structured = self.structured.take();
        let Some(next) = next else { return Ok(Terminator::Unreachable) };
        let Some((condition, taken)) = branch else { return self.edge(index, next).map(Terminator::Jump) };
        let waiting =
            structured.filter(|structured| structured.0 == condition).map(|structured| structured.1);
        Ok(Terminator::Branch {
            condition,
            edges: [self.edge(index, next)?, self.edge(index, taken)?],
            waiting,
        })
    }

    fn target(&self, instr: &Instr<'_>, index: usize) -> Decoded<usize> {
        let label = operand(instr, index)?.kind;
        let mut blocks = self.source.body.blocks.iter();
        blocks.position(|block| label == OperandKind::Block(block.number())).ok_or_else(|| malformed(instr))
    }

    fn edge(&self, from: usize, to: usize) -> Decoded<BranchEdge> {
        let blocks = &self.source.body.blocks;
        let mut copies = Vec::new();
        for phi in blocks[to].instrs.iter().filter(|instr| instr.opcode == "G_PHI") {
            let mut inputs = phi.uses().chunks_exact(2);
            let input = inputs.find(|input| input[1].kind == OperandKind::Block(blocks[from].number()));
            let input = self.elements_of(&input.ok_or_else(|| malformed(phi).at_line(phi.line))?[0])?;
            let result = self.elements_of(&phi.defs()[0])?;
            if (input.len(), self.temps.width(input[0])) != (result.len(), self.temps.width(result[0])) {
                return Err(malformed(phi).at_line(phi.line));
            }
            copies.extend(result.into_iter().zip(input));
        }
        Ok(BranchEdge { to, copies })
    }
}
