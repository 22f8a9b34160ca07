//! The stages that one function goes through.

use rayon::prelude::*;

use super::method::{DEFAULT_EXACT_LIMIT, Effort, Extraction, Method, Strategy};
use super::stats::{FunctionStats, Stage};
use crate::error::{Error, Result};
use crate::llvm::mir::Body;
use crate::rules::lang::Tables;
use crate::rules::term::Id;
use crate::select::egraph::BlockGraph;
use crate::select::emit::{Selected, emit};
use crate::select::extract::{Cover, Depth, Solver};
use crate::select::import::{Lowering, cannot_select, import};
use crate::select::ssa::{BlockId, Cfg, Function};
use crate::select::target::Source;
use crate::select::tile::{BlockTiling, Linked, blame, tile_block};

/// About this many values make one parallel task; fewer are not worth handing to another thread.
const VALUES_PER_TASK: usize = 512;

/// A function with its cover, and the history of how that came about.
#[derive(Clone, Copy)]
pub struct Solved<'s, 'a> {
    pub selected: Selected<'s>,
    pub body: &'s Body<'a>,
    pub live_ins: &'s [String],
    pub stats: &'s FunctionStats,
}

/// If there is one, every rule that fires is recorded.
pub type Observer<'o> = Option<&'o mut dyn FnMut(Solved<'_, '_>)>;

struct Pipeline<'p, 'a> {
    function: Function<'a>,
    cfg: Cfg,
    body: &'p Body<'a>,
    tables: &'p Tables,
    method: &'p Method,
    live_ins: Vec<String>,
    blocks_per_task: usize,
}

/// Returns the text of the selected body.
pub fn select(
    source: Source<'_, '_>,
    tables: &Tables,
    lowering: &mut dyn Lowering,
    method: &Method,
    stats: &mut FunctionStats,
    observer: Observer<'_>,
) -> Result<String> {
    let (body, module) = (source.body, source.module);
    let (function, cfg) =
        stats.times.measure(Stage::Import, || import(body, module, tables, lowering, observer.is_some()))?;
    stats.figures.blocks = function.blocks.len();
    stats.figures.generic_instructions = body.instrs().count();
    let blocks_per_task = (VALUES_PER_TASK * function.blocks.len()).div_ceil(function.values.len().max(1));
    Pipeline { function, cfg, body, tables, method, live_ins: lowering.live_ins(), blocks_per_task }
        .run(stats, observer)
}

impl<'p> Pipeline<'p, '_> {
    fn run(&self, stats: &mut FunctionStats, observer: Observer<'_>) -> Result<String> {
        let Method { strategy, effort, .. } = *self.method;
        let mut graphs = stats.times.measure(Stage::Legalize, || self.build_graphs())?;
        let exported = self.exported_values(&graphs);
        let tilings = stats.times.measure(Stage::Tile, || self.tile(&graphs, &exported));
        let linked = stats.times.measure(Stage::Tile, || self.link(&tilings));
        let solver = stats.times.measure(Stage::Extract, || Solver::new(&linked.problem));
        let greedy =
            stats.times.measure(Stage::Extract, || solver.greedy()).ok_or_else(|| self.refusal(&linked))?;
        let greedy_cost = greedy.cost;
        stats.figures.greedy_cost = greedy_cost;
        if strategy == Strategy::Greedy {
            return Ok(self.finish(&graphs, &linked, &greedy, stats, observer));
        }

        // Search never ends above the greedy cover. The other extractors are there to be measured as they are.
        let is_search = matches!(self.method.extraction, Extraction::Search);
        let is_good = |cover: &Cover| !is_search || cover.cost <= greedy_cost;
        let unsaturated = || {
            let cover = self.extract(&solver)?.filter(is_good);
            Ok::<_, Error>(cover.unwrap_or_else(|| solver.improve(greedy.clone(), self.depth())))
        };
        if effort != Effort::Fast && stats.times.measure(Stage::Saturate, || self.saturate(&mut graphs))? {
            let tilings = stats.times.measure(Stage::Tile, || self.tile(&graphs, &exported));
            let saturated = stats.times.measure(Stage::Tile, || self.link(&tilings));
            let solver = stats.times.measure(Stage::Extract, || Solver::new(&saturated.problem));
            if let Some(cover) = stats.times.measure(Stage::Extract, || self.extract(&solver))? {
                // Merging classes can hide the greedy cover; should that have been cheaper, go back to it.
                let other = (!is_good(&cover)).then(|| stats.times.measure(Stage::Extract, unsaturated));
                let cover = self.perfect(&solver, cover, stats);
                return Ok(match other.transpose()?.filter(|other| other.cost < cover.cost) {
                    Some(other) => self.finish(&graphs, &linked, &other, stats, observer),
                    None => self.finish(&graphs, &saturated, &cover, stats, observer),
                });
            }
        }
        let cover = stats.times.measure(Stage::Extract, unsaturated)?;
        let cover = self.perfect(&solver, cover, stats);
        Ok(self.finish(&graphs, &linked, &cover, stats, observer))
    }

    fn depth(&self) -> Depth {
        if self.method.effort == Effort::Fast { Depth::Swaps } else { Depth::GroupMoves }
    }

    fn extract(&self, solver: &Solver<'_>) -> Result<Option<Cover>> {
        match &self.method.extraction {
            Extraction::Tree => Ok(solver.tree()),
            Extraction::Flow => Ok(solver.area_flow()),
            Extraction::Search => Ok(solver.search(self.depth())),
            Extraction::Custom(extractor) => {
                solver.search(self.depth()).map(|cover| solver.consult(&**extractor, cover)).transpose()
            }
        }
    }

    /// With [`Effort::Exact`], the cheapest cover that the solver finds within its limit.
    fn perfect(&self, solver: &Solver<'_>, cover: Cover, stats: &mut FunctionStats) -> Cover {
        if self.method.effort != Effort::Exact {
            return cover;
        }
        let limit = self.method.exact_limit.unwrap_or(DEFAULT_EXACT_LIMIT);
        let (cover, bound) = stats.times.measure(Stage::Extract, || solver.exact(cover, limit));
        stats.figures.lower_bound = Some(bound);
        cover
    }

    fn link<'l>(&self, tilings: &'l [BlockTiling]) -> Linked<'l> {
        let mut linked = Linked::new(tilings, &self.function, &self.cfg, self.tables);
        if self.method.has_per_lane_booleans {
            linked.prefer_lane_masks(self.tables);
        }
        linked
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
        observer: Observer<'_>,
    ) -> String {
        let selected =
            Selected { function: &self.function, cfg: &self.cfg, linked, cover, tables: self.tables };
        let (text, instructions) =
            stats.times.measure(Stage::Emit, || emit(selected, self.body, &self.live_ins));
        let figures = &mut stats.figures;
        (figures.cost, figures.instructions, figures.candidates) =
            (cover.cost, instructions, linked.problem.candidates.len());
        figures.lower_bound = figures.lower_bound.map(|bound| bound.min(cover.cost));
        for graph in graphs {
            figures.classes += graph.class_count();
            figures.nodes += graph.node_count();
            figures.rewrites += graph.rewrites as usize;
        }
        if let Some(observer) = observer {
            observer(Solved { selected, body: self.body, live_ins: &self.live_ins, stats });
        }
        text
    }

    fn refusal(&self, linked: &Linked<'_>) -> Error {
        let Some(value) =
            blame(linked, &self.function, &self.cfg, self.tables).map(|value| &self.function[value])
        else {
            return cannot_select("an input of a G_PHI", self.tables);
        };
        let instr = self.body.instrs().find(|instr| instr.line == value.line);
        let (operator, width) = (&self.tables.operators[value.node.op].name, value.node.width);
        let operands: Vec<_> =
            value.node.args().iter().map(|&arg| format!(" _:{}", self.function[arg].node.width)).collect();
        let others = if self.tables.has_feature("standalone") { "" } else { "; llc's own selectors may" };
        let missing =
            format!("no rule or tile covers `({operator}:{width}{})` here{others}", operands.concat());
        let name = instr.map_or("this value", |instr| instr.name());
        Error::unsupported(format!("cannot select {name} for {}", self.tables.processor))
            .at_line(value.line)
            .help(missing)
    }
}
