//! SSA construction for one lane mask that several blocks write, each for its own active lanes.

use super::ValueId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BlockId, Cfg, FunctionBuilder, Phi};
use crate::rules::term::Op;

pub struct LaneMask<'c> {
    cfg: &'c Cfg,
    /// The blocks that may be entered with bits in the mask that inactive lanes still need.
    carrying: FxHashSet<BlockId>,
    /// A block is missing if no bit matters at its end.
    at_end: FxHashMap<BlockId, ValueId>,
}

impl<'c> LaneMask<'c> {
    /// The mask is carried through what can be reached from `starts`, by way of blocks that are `within`.
    pub fn new(
        cfg: &'c Cfg,
        starts: impl IntoIterator<Item = BlockId>,
        within: impl Fn(BlockId) -> bool,
    ) -> Self {
        let (mut pending, mut carrying) = (Vec::from_iter(starts), FxHashSet::default());
        while let Some(block) = pending.pop() {
            if within(block) && carrying.insert(block) {
                pending.extend(&cfg.successors[block]);
            }
        }
        Self { cfg, carrying, at_end: FxHashMap::default() }
    }

    /// Merges each boolean of `writes` into the mask at the end of its block.
    pub fn write(&mut self, builder: &mut FunctionBuilder<'_, '_>, writes: &[(BlockId, ValueId)]) {
        let lanes = builder.tables.layout.lanes;
        let mut blocks: Vec<_> =
            self.carrying.iter().copied().chain(writes.iter().map(|&(block, _)| block)).collect();
        blocks.sort_unstable_by_key(|&block| self.cfg.rank[block]);
        blocks.dedup();
        let mut phis = Vec::new();
        for block in blocks {
            let mut mask = None;
            if self.carrying.contains(&block) {
                let sources = &self.cfg.predecessors[block];
                mask = sources.first().and_then(|from| self.at_end.get(from)).copied();
                if sources.iter().any(|&from| {
                    self.cfg.is_back_edge(from, block) || self.at_end.get(&from) != mask.as_ref()
                }) {
                    phis.push((block, *mask.insert(wave_value(builder, block))));
                }
            }
            let written = writes
                .iter()
                .find(|&&(from, bit)| from == block && builder.function[bit].node.op != Op::UNDEF);
            if let Some(&(_, bit)) = written {
                builder.enter(block);
                mask = Some(match mask {
                    Some(old) => builder.apply(Op::LANES_MERGE, lanes, &[old, bit]),
                    None => builder.apply(Op::LANES_LOOSE, lanes, &[bit]),
                });
            }
            self.at_end.extend(mask.map(|mask| (block, mask)));
        }
        phis.into_iter().for_each(|(block, value)| self.add_phi(builder, block, value));
    }

    pub fn at_end(&self, builder: &mut FunctionBuilder<'_, '_>, block: BlockId) -> ValueId {
        self.at_end.get(&block).copied().unwrap_or_else(|| builder.undef(builder.tables.layout.lanes))
    }

    /// The mask at the start of `block`.
    pub fn join(&self, builder: &mut FunctionBuilder<'_, '_>, block: BlockId) -> ValueId {
        let value = wave_value(builder, block);
        self.add_phi(builder, block, value);
        value
    }

    fn add_phi(&self, builder: &mut FunctionBuilder<'_, '_>, block: BlockId, value: ValueId) {
        let inputs =
            self.cfg.predecessors[block].iter().map(|&from| (from, self.at_end(builder, from))).collect();
        builder.function.blocks[block].phis.push(Phi { value, inputs, needs_uniform_location: true });
    }
}

fn wave_value(builder: &mut FunctionBuilder<'_, '_>, block: BlockId) -> ValueId {
    let value = builder.opaque(builder.tables.layout.lanes, block, 0);
    builder.function[value].belongs_to_wave = true;
    builder.function[value].facts.uniform = true;
    value
}
