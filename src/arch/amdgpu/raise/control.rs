//! Structured branches as intrinsics again, and waterfall loops as straight code.

use rustc_hash::FxHashMap;

use super::{Raised, Raiser, intrinsic, unary};
use crate::error::{Error, Result};
use crate::machine::{Block, Instr, Operand, OwnedInstr, OwnedOperand, Type};

/// The blocks of a waterfall: before it, its head, its body, the restoring of EXEC, and after it.
const WATERFALL_BLOCKS: usize = 5;

fn has(block: Option<&Block<'_>>, opcode: &str) -> bool {
    block.and_then(|block| block.instrs.last()).is_some_and(|last| last.opcode.starts_with(opcode))
}

fn is_waterfall_head(blocks: &[Block<'_>], index: usize) -> bool {
    index > 0
        && index + WATERFALL_BLOCKS - 1 <= blocks.len()
        && has(blocks.get(index), "S_AND_SAVEEXEC_B")
        && has(blocks.get(index + 1), "SI_WATERFALL_LOOP")
}

/// The blocks, in runs that become one block each.
pub fn join_waterfalls<'b, 'a>(blocks: &'b [Block<'a>]) -> Vec<&'b [Block<'a>]> {
    let (mut runs, mut start) = (Vec::new(), 0);
    while start < blocks.len() {
        let mut last = start;
        while is_waterfall_head(blocks, last + 1) {
            last += WATERFALL_BLOCKS - 1;
        }
        runs.push(&blocks[start..=last]);
        start = last + 1;
    }
    runs
}

/// For the last block of each run of several, the label of its first.
pub fn renamed_blocks(runs: &[&[Block<'_>]]) -> FxHashMap<u32, u32> {
    let joined = runs.iter().filter(|run| run.len() > 1);
    joined.map(|run| (run[run.len() - 1].number(), run[0].number())).collect()
}

fn intrinsic_for(opcode: &str) -> Option<&'static str> {
    [("SI_IF", "if"), ("SI_ELSE", "else"), ("SI_LOOP", "loop")]
        .into_iter()
        .find(|pair| pair.0 == opcode)
        .map(|pair| pair.1)
}

impl<'r, 'a> Raiser<'r, 'a> {
    pub(super) fn control_flow(&mut self, block: usize, position: usize) -> Result<Raised> {
        let blocks = &self.source.body.blocks;
        let (instrs, instr) = (&blocks[block].instrs, &blocks[block].instrs[position]);
        let is_turned = |raiser: &Self, branch: &Instr<'_>| {
            intrinsic_for(branch.opcode).is_some()
                || branch.opcode == "G_BRCOND"
                    && branch.uses().first().is_some_and(|tested| raiser.negated(tested).is_some())
        };
        Ok(match instr.opcode {
            "G_XOR" => self.negated(instr.def(0)?).map(|_| Vec::new()),
            "G_BR" => (position > 0 && is_turned(self, &instrs[position - 1])).then(Vec::new),
            "G_BRCOND" | "SI_IF" | "SI_ELSE" | "SI_LOOP" if is_turned(self, instr) => {
                let otherwise = match (&instrs[position + 1..], blocks.get(block + 1)) {
                    ([jump], _) if jump.opcode == "G_BR" => jump.operand(0)?.owned(),
                    ([], Some(next)) => OwnedOperand::label(next.number()),
                    _ => {
                        return Err(Error::invalid(format!(
                            "{} must end a block that has another to go on to",
                            instr.opcode
                        ))
                        .help("put one G_BR after it, and nothing else"));
                    }
                };
                Some(self.turned_branch(instr, otherwise)?)
            }
            opcode if opcode.starts_with("G_") || opcode == "COPY" => None,
            _ => self.waterfall_step(block, instr)?,
        })
    }

    /// These jump to the side that the intrinsic's own branch falls to.
    fn turned_branch(&mut self, instr: &Instr<'a>, otherwise: OwnedOperand) -> Result<Vec<OwnedInstr>> {
        let (tested, mut instrs) = (instr.operand(0)?, Vec::new());
        let condition = match (self.negated(tested), intrinsic_for(instr.opcode)) {
            (Some(plain), None) => plain.owned(),
            (_, name) => {
                let condition = self.temporary(Type::BOOLEAN);
                let mut call = unary("G_INTRINSIC_W_SIDE_EFFECTS", intrinsic(name.unwrap_or_default()))
                    .with(tested)
                    .defining(&condition);
                if let Some(saved) = instr.defs().first() {
                    call.add_def(self.typed(saved)?);
                }
                instrs.push(call);
                condition.as_use()
            }
        };
        instrs.extend([unary("G_BRCOND", condition).with(otherwise), unary("G_BR", instr.operand(1)?)]);
        Ok(instrs)
    }

    /// The result of a control-flow intrinsic that `operand` is the opposite of.
    fn negated(&self, operand: &Operand<'_>) -> Option<&'r Operand<'a>> {
        let xor = self
            .is_boolean(operand)
            .then(|| self.definition(operand))?
            .filter(|xor| xor.opcode == "G_XOR")?;
        let [plain, other] = xor.uses() else { return None };
        let is_control = matches!(
            self.definition(plain)?.name(),
            "llvm.amdgcn.if" | "llvm.amdgcn.else" | "llvm.amdgcn.loop"
        );
        let constant =
            self.definition(other).filter(|constant| is_control && constant.opcode == "G_CONSTANT")?;
        (constant.uses().first()?.integer().ok()? & 1 == 1).then_some(plain)
    }

    /// In a wave of one lane, the first lane's value is its own, and EXEC stays as it is.
    fn waterfall_step(&mut self, block: usize, instr: &Instr<'a>) -> Result<Raised> {
        let blocks = &self.source.body.blocks;
        let is_within = (block.saturating_sub(2)..=block + 1).any(|head| is_waterfall_head(blocks, head));
        if instr.opcode == "V_READFIRSTLANE_B32" && is_waterfall_head(blocks, block) {
            return Ok(Some(vec![unary("COPY", instr.operand(0)?).defining(instr.def(0)?)]));
        }
        let keeps_exec =
            matches!(instr.opcode, "PHI" | "IMPLICIT_DEF" | "S_MOV_B32" | "S_MOV_B64" | "SI_WATERFALL_LOOP")
                || instr.opcode.ends_with("_term")
                || instr.opcode.starts_with("S_AND_SAVEEXEC_B");
        Ok((is_within && keeps_exec && instr.defs().iter().all(|def| self.type_of(def).is_none()))
            .then(Vec::new))
    }
}
