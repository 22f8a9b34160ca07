//! Takes one function through the stages, from its generic body to its selected one.

use std::cell::OnceCell;

use super::blocks::BlockGraphs;
use super::checkpoint::Checkpoint;
use super::method::{Method, Strategy};
use super::occupancy::trade_for_occupancy;
use super::stats::{FunctionStats, Stage};
use crate::error::{Error, Result};
use crate::machine::{self, Body, print_blocks};
use crate::rules::lang::Tables;
use crate::select::emit::{Emitted, Selected, emit};
use crate::select::extract::{Cover, Solver};
use crate::select::import::{Lowering, cannot_select, import};
use crate::select::ssa::{Cfg, Function};
use crate::select::target::Source;
use crate::select::tile::{BlockTiling, LinkedProblem, first_unselectable};

/// A function with its cover, and the history of how that came about.
#[derive(Clone, Copy)]
pub struct Solved<'s, 'a> {
    pub selected: Selected<'s>,
    pub body: &'s Body<'a>,
    pub emitted: &'s Emitted<'s>,
    pub stats: &'s FunctionStats,
}

/// If there is one, every rule that fires is recorded.
pub type Observer<'o> = Option<&'o mut dyn FnMut(Solved<'_, '_>)>;

/// What the stages after import share.
struct Pipeline<'p> {
    function: &'p Function<'p>,
    cfg: &'p Cfg,
    body: &'p Body<'p>,
    tables: &'p Tables,
    method: &'p Method,
    live_ins: &'p [String],
    checkpoint: Checkpoint<'p>,
    /// Computed only on demand, since it takes a tiling of its own.
    greedy_cost: OnceCell<Option<u64>>,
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
    let (body, module, name) = (source.body, source.module, stats.name.clone());
    let checkpoint = Checkpoint { function_name: &name, print_after: method.print_after };
    // The input is the user's, so import checks it in every build.
    checkpoint.after(Stage::Read, || print_blocks(&body.blocks), || Ok(()))?;
    let (function, cfg) =
        stats.times.measure(Stage::Import, || import(body, module, tables, lowering, observer.is_some()))?;
    checkpoint.after(Stage::Import, || function.print(tables), || function.validate(&cfg, tables))?;
    stats.figures.blocks = function.blocks.len();
    stats.figures.generic_instructions = body.instrs().count();
    let live_ins = lowering.live_ins();
    let greedy_cost = OnceCell::new();
    Pipeline {
        function: &function,
        cfg: &cfg,
        body,
        tables,
        method,
        live_ins: &live_ins,
        checkpoint,
        greedy_cost,
    }
    .run(stats, observer)
}

impl Pipeline<'_> {
    fn run(&self, stats: &mut FunctionStats, observer: Observer<'_>) -> Result<String> {
        let method = self.method;
        let mut blocks = stats.times.measure(Stage::Legalize, || self.legalize())?;
        self.checkpoint.after(Stage::Legalize, || blocks.print(), || blocks.validate())?;
        let is_held_to_greedy = method.is_held_to_greedy(stats.figures.generic_instructions);
        if method.saturates() && (is_held_to_greedy || !method.skips_greedy_cost) {
            stats.figures.greedy_cost =
                self.greedy_cost.get_or_init(|| self.greedy_cost_of(&blocks)).unwrap_or(0);
        }
        let has_changed = method.saturates() && stats.times.measure(Stage::Saturate, || blocks.saturate())?;
        self.checkpoint.after(Stage::Saturate, || blocks.print(), || blocks.validate())?;
        if !has_changed {
            return self.cover_unsaturated(&blocks, stats, observer);
        }

        let tilings = stats.times.measure(Stage::Tile, || blocks.tile());
        let linked = stats.times.measure(Stage::Tile, || self.link(&tilings));
        let solver = stats.times.measure(Stage::Extract, || Solver::new(&linked.problem));
        let cover = stats.times.measure(Stage::Extract, || method.extract(&solver))?;
        let cover = cover.map(|cover| method.solve_exactly(&solver, cover, stats));
        // Merging classes can hide the greedy cover. The unsaturated graphs then get a turn.
        match cover.filter(|cover| !(is_held_to_greedy && self.is_above_greedy(cover))) {
            Some(cover) => self.finish(&blocks, &linked, &cover, stats, observer),
            None => self.cover_unsaturated(&self.legalize()?, stats, observer),
        }
    }

    fn legalize(&self) -> Result<BlockGraphs<'_>> {
        BlockGraphs::legalize(self.function, self.cfg, self.tables)
    }

    fn cover_unsaturated(
        &self,
        blocks: &BlockGraphs<'_>,
        stats: &mut FunctionStats,
        observer: Observer<'_>,
    ) -> Result<String> {
        let method = self.method;
        let tilings = stats.times.measure(Stage::Tile, || blocks.tile());
        let linked = stats.times.measure(Stage::Tile, || self.link(&tilings));
        let solver = stats.times.measure(Stage::Extract, || Solver::new(&linked.problem));
        let greedy =
            stats.times.measure(Stage::Extract, || solver.greedy()).ok_or_else(|| self.refusal(&linked))?;
        stats.figures.greedy_cost = greedy.cost;
        _ = self.greedy_cost.set(Some(greedy.cost));
        if method.strategy == Strategy::Greedy {
            return self.finish(blocks, &linked, &greedy, stats, observer);
        }
        let cover = stats.times.measure(Stage::Extract, || method.extract_from_greedy(&solver, greedy))?;
        self.finish(blocks, &linked, &method.solve_exactly(&solver, cover, stats), stats, observer)
    }

    fn greedy_cost_of(&self, unsaturated: &BlockGraphs<'_>) -> Option<u64> {
        Some(Solver::new(&self.link(&unsaturated.tile()).problem).greedy()?.cost)
    }

    fn is_above_greedy(&self, cover: &Cover) -> bool {
        let greedy = self.greedy_cost.get_or_init(|| self.greedy_cost_of(&self.legalize().ok()?));
        greedy.is_some_and(|greedy| cover.cost > greedy)
    }

    fn link<'l>(&self, tilings: &'l [BlockTiling]) -> LinkedProblem<'l> {
        let mut linked = LinkedProblem::new(tilings, self.function, self.cfg, self.tables);
        if self.method.has_per_lane_booleans {
            linked.prefer_lane_masks(self.tables);
        }
        linked
    }

    fn emit<'s>(&'s self, selected: Selected<'s>) -> Result<Emitted<'s>> {
        emit(selected, self.body, self.live_ins, self.method.block_order())
    }

    /// Emits `cover`, and records its figures.
    fn finish(
        &self,
        blocks: &BlockGraphs<'_>,
        linked: &LinkedProblem<'_>,
        cover: &Cover,
        stats: &mut FunctionStats,
        observer: Observer<'_>,
    ) -> Result<String> {
        let (checkpoint, tables) = (self.checkpoint, self.tables);
        checkpoint.after(Stage::Tile, || linked.print(tables), || linked.validate(tables))?;
        let cheapest = Selected { function: self.function, cfg: self.cfg, linked, cover, tables };
        let mut emitted = stats.times.measure(Stage::Emit, || self.emit(cheapest))?;

        let registers_of = |cover: &Cover| Some(self.emit(Selected { cover, ..cheapest }).ok()?.registers);
        let trade = || {
            trade_for_occupancy(cheapest, emitted.registers, registers_of)
                .filter(|(lighter, _)| !self.is_above_greedy(lighter))
        };
        let lighter =
            self.method.heeds_occupancy().then(|| stats.times.measure(Stage::Extract, trade)).flatten();
        let cover = lighter.as_ref().map_or(cover, |(lighter, _)| lighter);
        let selected = Selected { cover, ..cheapest };
        checkpoint.after(
            Stage::Extract,
            || linked.print_cover(cover, tables),
            || cover.validate(&linked.problem),
        )?;
        if let Some((_, trade)) = lighter {
            stats.pressure_trade = Some(trade);
            emitted = stats.times.measure(Stage::Emit, || self.emit(selected))?;
        }
        checkpoint.after(
            Stage::Emit,
            || print_blocks(&emitted.code.blocks),
            || machine::validate(&emitted.code.blocks),
        )?;
        let text = stats.times.measure(Stage::Emit, || machine::print_body(&emitted.code.blocks));

        let figures = &mut stats.figures;
        (figures.cost, figures.instructions) = (cover.cost, emitted.instruction_count());
        figures.candidates = linked.problem.candidates.len();
        figures.lower_bound = figures.lower_bound.map(|bound| bound.min(cover.cost));
        for graph in &blocks.graphs {
            figures.classes += graph.class_count();
            figures.nodes += graph.node_count();
            figures.rewrites += graph.rewrites as usize;
        }
        if let Some(observer) = observer {
            observer(Solved { selected, body: self.body, emitted: &emitted, stats });
        }
        Ok(text)
    }

    /// The error for a function that has no cover. It names the operation that no tile covers.
    fn refusal(&self, linked: &LinkedProblem<'_>) -> Error {
        let Some(value) = first_unselectable(linked, self.function, self.cfg, self.tables)
            .map(|value| &self.function[value])
        else {
            return cannot_select("an input of a G_PHI", self.tables);
        };
        let instr = self.body.instrs().find(|instr| instr.line == value.line);
        let (operator, width) = (&self.tables.operators[value.node.op].name, value.node.width);
        let operands: Vec<_> =
            value.node.args().iter().map(|&arg| format!(" _:{}", self.function[arg].node.width)).collect();
        let missing = format!("no rule or tile covers `({operator}:{width}{})` here", operands.concat());
        let name = instr.map_or("this value", |instr| instr.name());
        if self.tables.has_feature("standalone") {
            tracing::info!("{missing}");
            return cannot_select(name, self.tables).at_line(value.line);
        }
        Error::unsupported(format!("cannot select {name} for {}", self.tables.processor))
            .at_line(value.line)
            .help(format!("{missing}; llc's own selectors may"))
    }
}
