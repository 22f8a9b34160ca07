//! The selected code, with the reasons under each instruction.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Choice;
use super::trace::{Trace, Tracer};
use crate::machine::Instr;
use crate::rules::lang::LocationId;
use crate::rules::term::Graph;
use crate::select::emit::Selected;
use crate::select::extract::{CandidateKind, ScratchCover, Slot, Solver};
use crate::select::pipeline::Solved;
use crate::select::ssa::BlockId;
use crate::select::tile::Recipe;

struct Explainer<'s, 'a> {
    selected: Selected<'s>,
    tracer: Tracer<'s>,
    scratch: ScratchCover<'s>,
    /// The input, by line.
    instrs: FxHashMap<u32, &'s Instr<'a>>,
    out: String,
}

/// Explains the `only` block, or all of them.
pub fn explain(Solved { selected, body, emitted, stats }: Solved<'_, '_>, only: Option<BlockId>) -> String {
    let figures = &stats.figures;
    let mut out = format!(
        "function `{}` for {}: cost {}, and {} by the greedy selector\n",
        stats.name, selected.tables.processor, figures.cost, figures.greedy_cost
    );
    out.extend(figures.optimality().map(|claim| claim + "\n"));
    out.extend(stats.pressure_trade.map(|trade| {
        format!(
            "register pressure decided: the cheapest cover costs {} and needs about {} vector registers. This one needs \
             about {}, and with up to {} more waves fit\n",
            trade.cheapest_cost, trade.cheapest_registers, trade.registers, trade.step
        )
    }));
    let solver = Solver::new(&selected.linked.problem);
    let instrs = body.instrs().map(|instr| (instr.line, instr)).collect();
    let mut explainer = Explainer {
        selected,
        tracer: Tracer::new(selected),
        scratch: solver.scratch(selected.cover),
        instrs,
        out,
    };

    let (mut slots, mut explained) = (emitted.slots.iter(), FxHashSet::default());
    for block in &emitted.code.blocks {
        let is_shown = only.is_none_or(|only| body.blocks[only].number() == block.number());
        explainer.out.extend(is_shown.then(|| format!("\n{}:\n", block.label)));
        for (instr, &slot) in block.instrs.iter().zip(&mut slots).filter(|_| is_shown) {
            _ = writeln!(explainer.out, "  {instr}");
            match slot {
                Some(slot) if explained.insert(slot) => explainer.explain_slot(slot),
                Some(_) => {
                    explainer.field("cost", ["not counted: it is repeated to set a flag again".into()])
                }
                None => {}
            }
        }
    }
    explainer.out
}

impl<'s> Explainer<'s, '_> {
    fn field(&mut self, name: &str, lines: impl IntoIterator<Item = String>) {
        for (index, line) in lines.into_iter().enumerate() {
            _ = writeln!(self.out, "      {:11}{line}", if index == 0 { name } else { "" });
        }
    }

    fn explain_slot(&mut self, slot: Slot) {
        let (selected, tables) = (self.selected, self.selected.tables);
        if selected.cover.use_counts[slot] == 0 {
            return self.field("cost", ["0: nothing reads this phi".into()]);
        }
        let choice = Choice::of(selected, slot);
        let results: Vec<_> = match choice.key.location {
            Some(_) => vec![choice],
            None => {
                self.scratch.readers(slot).into_iter().map(|result| Choice::of(selected, result)).collect()
            }
        };
        let weighted = match choice.cost().checked_div(choice.candidate.cost) {
            Some(weight @ 2..) => format!(" = {} x {weight} for its loops", choice.candidate.cost),
            _ => String::new(),
        };
        self.field("cost", [format!("{}{weighted}", choice.cost())]);

        let (mut trace, mut tiles) = (Trace::default(), Vec::new());
        let mut parts: Vec<_> = results.iter().copied().filter(|result| result.id != choice.id).collect();
        parts.push(choice);
        while let Some(part) = parts.pop() {
            self.tracer.follow(part, &mut trace);
            tiles.extend(part.tile());
            let operands = part.operands().iter().map(|&operand| Choice::of(selected, operand));
            parts.extend(operands.filter(|operand| operand.block == choice.block && operand.only_reuses()));
        }
        let covered =
            trace.lines.iter().filter_map(|line| Some(format!("{line}: {}", self.instrs.get(line)?)));
        let mut covered: Vec<_> = covered.collect();
        if covered.is_empty() {
            let is_copy = selected.linked.problem.candidates[choice.id].kind == CandidateKind::Copy;
            covered
                .push(format!("no line: it {}", if is_copy { "moves a value" } else { "makes an operand" }));
        }
        self.field("covers", covered);

        let rules = trace.firings();
        let mut seen = FxHashSet::default();
        let chain = rules.chain(tiles.iter().rev().map(|tile| (&*tile.name, tile.place)));
        let chain = chain.filter(|rule| seen.insert(*rule));
        self.field("rules", chain.map(|(name, place)| format!("{name} at {}", tables.describe(place))));
        let banks: Vec<_> = results.into_iter().filter_map(|result| self.bank(result)).collect();
        self.field("bank", banks);
        let runner_up = self.runner_up(choice);
        self.field("runner-up", [runner_up]);
    }

    fn bank(&mut self, choice: Choice<'s>) -> Option<String> {
        let (selected, tables, slot) = (self.selected, self.selected.tables, choice.slot());
        let here = choice.key.location.filter(|&location| location != LocationId::EFFECT)?;
        let facts = choice.tiling.graph.facts(choice.key.class);
        let fitting = tables
            .location_ids()
            .filter(|&other| other != here && tables[other].class(facts.width).is_some());
        let (others, barred): (Vec<_>, Vec<_>) =
            fitting.partition(|&other| tables[other].can_hold(facts.width, facts.uniform));
        let slot_in = |other: &LocationId| {
            let slot = selected.linked.slot(choice.block, choice.tiling.slot_at(choice.key.class, *other)?);
            Some(slot).filter(|&slot| self.scratch.can_fill(slot))
        };
        let (possible, impossible): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|other| slot_in(other).is_some());
        let names = |locations: &[LocationId]| {
            locations.iter().map(|&location| &*tables[location].name).collect::<Vec<_>>().join(" or ")
        };

        let mut reasons = Vec::new();
        if !barred.is_empty() {
            reasons.push(format!("it differs between lanes, so it cannot be in {}", names(&barred)));
        } else if tables.locations.iter().any(|location| location.uniform) && facts.uniform {
            reasons.push("it is uniform".to_owned());
        }
        if !impossible.is_empty() {
            reasons.push(format!("nothing can leave it in {}", names(&impossible)));
        }
        if !possible.is_empty() {
            reasons.push(match self.scratch.cost_without(slot) {
                Some(cost) => {
                    format!("if its readers did without it here, the function would {}", self.change(cost))
                }
                None => format!("{} needs it here", self.insistent_reader(slot)),
            });
        }
        if reasons.is_empty() {
            reasons.push(format!("no other location holds {} bits", facts.width));
        }
        Some(format!("{}: {}", tables[here].name, reasons.join("; ")))
    }

    /// The name of the user of `slot` that has the fewest candidates without it: the likeliest reason for its location.
    fn insistent_reader(&self, slot: Slot) -> &'s str {
        let problem = &self.selected.linked.problem;
        let readers = self.scratch.readers(slot);
        let ways_around = |reader: &Slot| {
            self.scratch
                .candidates(*reader)
                .iter()
                .filter(|&&id| !problem.operands(id).contains(&slot))
                .count()
        };
        let reader = readers
            .into_iter()
            .min_by_key(ways_around)
            .filter(|_| !problem.all_roots(&self.selected.cover.phi_options).any(|root| root == slot));
        match reader.map(|reader| Choice::of(self.selected, reader)) {
            None => "a phi or a fixed instruction",
            Some(reader) if matches!(reader.candidate.recipe, Recipe::LiveIn(_)) => "another block",
            Some(reader) if reader.only_reuses() => self.insistent_reader(reader.slot()),
            Some(reader) => reader.name(),
        }
    }

    /// The other candidate that would leave the whole function cheapest, mirror images aside.
    fn runner_up(&mut self, choice: Choice<'s>) -> String {
        let likeness = |choice: &Choice<'s>| {
            let mut operands = choice.operands().to_vec();
            operands.sort_unstable();
            (choice.name(), choice.cost(), operands)
        };
        let others = self.scratch.candidates(choice.slot()).iter().map(|&id| Choice::new(self.selected, id));
        let others: Vec<_> = others.filter(|other| likeness(other) != likeness(&choice)).collect();
        let priced = others.into_iter().filter_map(|other| Some((self.scratch.cost_with(other.id)?, other)));
        match priced.min_by_key(|(total, _)| *total) {
            Some((total, other)) => {
                let new =
                    other.operands().iter().filter(|&&operand| self.selected.cover.use_counts[operand] == 0);
                let made = new.map(|&operand| Choice::new(self.selected, self.scratch.choice(operand)));
                let after: String = made.map(|made| format!(", after {}", made.name())).collect();
                format!(
                    "{} at cost {}{after}; the function would {}",
                    other.describe(),
                    other.cost(),
                    self.change(total)
                )
            }
            None => "none that could take its place alone".into(),
        }
    }

    fn change(&self, total: u64) -> String {
        let now = self.selected.cover.cost;
        match total.cmp(&now) {
            std::cmp::Ordering::Equal => "cost the same".into(),
            std::cmp::Ordering::Greater => format!("cost {} more", total - now),
            std::cmp::Ordering::Less => format!("cost {} less", now - total),
        }
    }
}
