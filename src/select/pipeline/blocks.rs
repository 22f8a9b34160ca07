//! The stages that take each block by itself, and so run in parallel.

use crate::select::ssa::ValueId;
use rayon::prelude::*;

use crate::error::Result;
use crate::rules::lang::Tables;
use crate::select::egraph::BlockGraph;
use crate::select::ssa::{BlockId, Cfg, Function};
use crate::select::tile::{BlockTiling, tile_block};

/// About this many values make one parallel task; fewer are not worth handing to another thread.
const VALUES_PER_TASK: usize = 512;

/// The e-graph of each block of a function.
pub struct BlockGraphs<'g> {
    function: &'g Function<'g>,
    tables: &'g Tables,
    pub graphs: Vec<BlockGraph<'g>>,
    /// For each block, the values that another block or a phi may read from it.
    live_outs: Vec<Vec<ValueId>>,
    blocks_per_task: usize,
}

impl<'g> BlockGraphs<'g> {
    /// Builds the graphs, which legalizes them.
    pub fn legalize(function: &'g Function<'g>, cfg: &Cfg, tables: &'g Tables) -> Result<Self> {
        let blocks_per_task =
            (VALUES_PER_TASK * function.blocks.len()).div_ceil(function.values.len().max(1));
        let blocks = (0..function.blocks.len()).into_par_iter().with_min_len(blocks_per_task);
        let graphs: Vec<_> =
            blocks.map(|block| BlockGraph::new(function, cfg, BlockId::new(block), tables)).collect();
        // Collected in order first, so that the same error wins with any number of threads.
        let graphs = graphs.into_iter().collect::<Result<Vec<_>>>()?;

        let mut live_outs = vec![Vec::new(); graphs.len()];
        let live_ins = graphs.iter().flat_map(|graph| &graph.live_ins);
        let live_ins = live_ins.filter_map(|&value| Some((function[value].block?, value)));
        let phis = function.blocks.iter().flat_map(|block| &block.phis);
        let phi_inputs = phis.flat_map(|phi| phi.inputs.iter().copied());
        live_ins.chain(phi_inputs).for_each(|(block, value)| live_outs[block].push(value));
        Ok(Self { function, tables, graphs, live_outs, blocks_per_task })
    }

    /// Returns whether any graph changed.
    pub fn saturate(&mut self) -> Result<bool> {
        let graphs = self.graphs.par_iter_mut().with_min_len(self.blocks_per_task);
        let changes: Vec<_> = graphs.map(BlockGraph::saturate).collect();
        changes.into_iter().try_fold(false, |any, changed| Ok(any | changed?))
    }

    pub fn print(&self) -> String {
        self.graphs
            .iter()
            .enumerate()
            .map(|(block, graph)| format!("block{block}:\n{}", graph.print()))
            .collect()
    }

    pub fn validate(&self) -> Result<(), String> {
        self.graphs.iter().try_for_each(BlockGraph::validate)
    }

    pub fn tile(&self) -> Vec<BlockTiling> {
        let blocks =
            self.graphs.par_iter().zip(&self.live_outs).enumerate().with_min_len(self.blocks_per_task);
        let tile = |(block, (graph, live_outs)): (usize, (&BlockGraph<'_>, &Vec<ValueId>))| {
            tile_block(graph.snapshot(), self.function, BlockId::new(block), live_outs, self.tables)
        };
        blocks.map(tile).collect()
    }
}
