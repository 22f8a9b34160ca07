//! The stages that one function goes through.

use rayon::prelude::*;

use super::stats::{FunctionStats, Stage};
use super::{Effort, Strategy};
use crate::emit::{Selected, emit};
use crate::error::{Error, Result};
use crate::extract::{Cover, Depth, Solver};
use crate::graph::BlockGraph;
use crate::import::{Lowering, cannot_select, import};
use crate::ir::{BlockId, Cfg, Function};
use crate::lang::Tables;
use crate::mir::Body;
use crate::target::Source;
use crate::term::Id;
use crate::tile::{BlockTiling, Linked, blame, tile_block};

/// About this many values make one parallel task; fewer are not worth handing to another thread.
const VALUES_PER_TASK: usize = 512;

struct Pipeline<'p, 'a> {
    function: Function<'a>,
    cfg: Cfg,
    body: &'p Body<'a>,
    tables: &'p Tables,
    live_ins: Vec<String>,
    blocks_per_task: usize,
}

/// Returns the text of the selected body.
pub fn select(
    source: Source<'_, '_>,
    tables: &Tables,
    lowering: &mut dyn Lowering,
    strategy: Strategy,
    effort: Effort,
    stats: &mut FunctionStats,
) -> Result<String> {
    let (function, cfg) =
        stats.times.measure(Stage::Import, || import(source.body, source.module, tables, lowering))?;
    stats.figures.blocks = function.blocks.len();
    stats.figures.generic_instructions = source.body.blocks.iter().map(|block| block.instrs.len()).sum();
    let blocks_per_task = (VALUES_PER_TASK * function.blocks.len()).div_ceil(function.values.len().max(1));
    Pipeline { function, cfg, body: source.body, tables, live_ins: lowering.live_ins(), blocks_per_task }
        .run(strategy, effort, stats)
}

impl<'p> Pipeline<'p, '_> {
    fn run(&self, strategy: Strategy, effort: Effort, stats: &mut FunctionStats) -> Result<String> {
        let mut graphs = stats.times.measure(Stage::Legalize, || self.build_graphs())?;
        let exported = self.exported_values(&graphs);
        let tilings = stats.times.measure(Stage::Tile, || self.tile(&graphs, &exported));
        let linked = stats
            .times
            .measure(Stage::Tile, || Linked::new(&tilings, &self.function, &self.cfg, self.tables));
        let solver = stats.times.measure(Stage::Extract, || Solver::new(&linked.problem));
        let greedy =
            stats.times.measure(Stage::Extract, || solver.greedy()).ok_or_else(|| self.refusal(&linked))?;
        stats.figures.greedy_cost = greedy.cost;
        if strategy == Strategy::Greedy {
            return Ok(self.finish(&graphs, &linked, &greedy, stats));
        }

        let depth = if effort == Effort::Fast { Depth::Swaps } else { Depth::GroupMoves };
        if effort == Effort::Default && stats.times.measure(Stage::Saturate, || self.saturate(&mut graphs))? {
            let tilings = stats.times.measure(Stage::Tile, || self.tile(&graphs, &exported));
            let linked = stats
                .times
                .measure(Stage::Tile, || Linked::new(&tilings, &self.function, &self.cfg, self.tables));
            let cover = stats.times.measure(Stage::Extract, || Solver::new(&linked.problem).search(depth));
            // Merging classes can hide the greedy cover; should that have been cheaper, go back to it.
            if let Some(cover) = cover.filter(|cover| cover.cost <= greedy.cost) {
                return Ok(self.finish(&graphs, &linked, &cover, stats));
            }
        }
        let cover = stats.times.measure(Stage::Extract, || {
            solver
                .search(depth)
                .filter(|cover| cover.cost <= greedy.cost)
                .unwrap_or_else(|| solver.improve(greedy, depth))
        });
        Ok(self.finish(&graphs, &linked, &cover, stats))
    }

    fn build_graphs(&self) -> Result<Vec<BlockGraph<'p>>> {
        let blocks = (0..self.function.blocks.len()).into_par_iter().with_min_len(self.blocks_per_task);
        let graphs: Vec<_> = blocks
            .map(|block| BlockGraph::new(&self.function, &self.cfg, BlockId::new(block), self.tables))
            .collect();
        // Collected in order first, so that the same error wins with any number of threads.
        graphs.into_iter().collect()
    }

    /// Returns whether any graph changed.
    fn saturate(&self, graphs: &mut [BlockGraph<'_>]) -> Result<bool> {
        let changes: Vec<_> =
            graphs.par_iter_mut().with_min_len(self.blocks_per_task).map(BlockGraph::saturate).collect();
        changes.into_iter().try_fold(false, |any, changed| Ok(any | changed?))
    }

    /// For each block, the values that another block or a phi may read from it.
    fn exported_values(&self, graphs: &[BlockGraph<'_>]) -> Vec<Vec<Id>> {
        let mut exported = vec![Vec::new(); graphs.len()];
        let live_ins = graphs
            .iter()
            .flat_map(|graph| &graph.live_ins)
            .filter_map(|&value| Some((self.function[value].block?, value)));
        let phi_inputs = self
            .function
            .blocks
            .iter()
            .flat_map(|block| &block.phis)
            .flat_map(|phi| phi.inputs.iter().copied());
        live_ins.chain(phi_inputs).for_each(|(block, value)| exported[block].push(value));
        exported
    }

    fn tile(&self, graphs: &[BlockGraph<'_>], exported: &[Vec<Id>]) -> Vec<BlockTiling> {
        let blocks = graphs.par_iter().zip(exported).enumerate().with_min_len(self.blocks_per_task);
        blocks
            .map(|(block, (graph, exported))| {
                tile_block(graph.snapshot(), &self.function, BlockId::new(block), exported, self.tables)
            })
            .collect()
    }

    fn finish(
        &self,
        graphs: &[BlockGraph<'_>],
        linked: &Linked<'_>,
        cover: &Cover,
        stats: &mut FunctionStats,
    ) -> String {
        let selected =
            Selected { function: &self.function, cfg: &self.cfg, linked, cover, tables: self.tables };
        let (text, instructions) =
            stats.times.measure(Stage::Emit, || emit(selected, self.body, &self.live_ins));
        let figures = &mut stats.figures;
        (figures.cost, figures.instructions, figures.candidates) =
            (cover.cost, instructions, linked.problem.candidates.len());
        for graph in graphs {
            figures.classes += graph.class_count();
            figures.nodes += graph.node_count();
            figures.rewrites += graph.rewrites as usize;
        }
        text
    }

    fn refusal(&self, linked: &Linked<'_>) -> Error {
        let Some(value) =
            blame(linked, &self.function, &self.cfg, self.tables).map(|value| &self.function[value])
        else {
            return cannot_select("an input of a G_PHI", self.tables);
        };
        let instr =
            self.body.blocks.iter().flat_map(|block| &block.instrs).find(|instr| instr.line == value.line);
        let (operator, width) = (&self.tables.operators[value.node.op].name, value.node.width);
        let operands: Vec<_> =
            value.node.args().iter().map(|&arg| format!(" _:{}", self.function[arg].node.width)).collect();
        let missing = format!(
            "no rule or tile covers `({operator}:{width}{})` here; llc's own selectors may",
            operands.concat()
        );
        let name = instr.map_or("this value", |instr| instr.name());
        Error::unsupported(format!("cannot select {name} for {}", self.tables.processor))
            .at_line(value.line)
            .help(missing)
    }
}
