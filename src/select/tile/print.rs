//! Prints the candidates of a function, and its cover.
//!
//! `c3@v` is the slot of class 3 in the location `v`; the classes are those that the block's e-graph
//! prints. A slot of another block has that block's name in front, as in `block0.c3@v`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::{Arg, BlockTiling, LinkedProblem, Recipe};
use crate::rules::lang::{Holder, Tables};
use crate::select::extract::{CandidateId, Cover, Slot, feasible_slots};
use crate::select::ssa::BlockId;

impl LinkedProblem<'_> {
    /// Returns each slot with its candidates, cheapest first. Those that differ only in their operands share a
    /// line. What no cover could choose, because it or an operand cannot be computed, is left out.
    pub fn print(&self, tables: &Tables) -> String {
        let (problem, feasible) = (&self.problem, feasible_slots(&self.problem));
        let mut is_root = vec![false; problem.slot_count()];
        problem.roots.iter().for_each(|&root| is_root[root] = true);
        let mut lines = BTreeMap::<_, BTreeSet<String>>::new();
        for (id, candidate) in (0..).map(CandidateId).zip(&problem.candidates) {
            if let Some((block, key)) = self.key(candidate.slot)
                && problem.operands(id).iter().all(|&operand| feasible[operand])
            {
                let (name, operands) = self.describe(block, id, tables);
                let place = (block, key.class, candidate.slot);
                lines.entry((place, candidate.cost, name)).or_default().insert(operands);
            }
        }

        let (mut text, mut current, mut last_slot) = (String::new(), None, None);
        for (((block, _, slot), cost, name), operands) in lines {
            start_block(&mut text, &mut current, block);
            let mut label = String::new();
            if last_slot.replace(slot) != Some(slot) {
                label = self.slot_name(slot, block, tables) + if is_root[slot] { " (root)" } else { "" };
            }
            write_row(&mut text, &label, cost, &name, &Vec::from_iter(operands).join(" | "));
        }
        text
    }

    /// Returns the live slots of `cover`, block by block and operands first, each with its choice and that
    /// choice's cost, and then the total. For choices that are no cover, returns why not.
    pub fn print_cover(&self, cover: &Cover, tables: &Tables) -> String {
        let slots = match cover.live_slots(&self.problem) {
            Ok(slots) => slots,
            Err(fault) => return format!("no cover: {fault}\n"),
        };
        let mut slots: Vec<_> =
            slots.into_iter().filter_map(|slot| Some((self.key(slot)?.0, slot))).collect();
        slots.sort_by_key(|&(block, _)| block);
        let (mut text, mut current) = (String::new(), None);
        for (block, slot) in slots {
            start_block(&mut text, &mut current, block);
            let choice = cover.choices[slot];
            let (name, operands) = self.describe(block, choice, tables);
            write_row(
                &mut text,
                &self.slot_name(slot, block, tables),
                self.problem.candidates[choice].cost,
                &name,
                &operands,
            );
        }
        text + &format!("total cost {}\n", cover.cost)
    }

    /// Returns the name of `slot` as it is written inside `block`.
    fn slot_name(&self, slot: Slot, block: BlockId, tables: &Tables) -> String {
        let Some((home, key)) = self.key(slot) else { return "nothing".to_owned() };
        let prefix = if home == block { String::new() } else { format!("block{}.", home.0) };
        let location = key.location.map_or("results", |location| &tables[location].name);
        format!("{prefix}{}@{location}", self.blocks[home.index()].graph.class_name(key.class))
    }

    /// Returns a candidate's instruction, or what it does in place of one, and its operands.
    fn describe(&self, block: BlockId, id: CandidateId, tables: &Tables) -> (String, String) {
        let (tiling, candidate) = (&self.blocks[block.index()], self.candidate(block, id));
        let name = match candidate.recipe {
            Recipe::Tile(tile) => {
                let tile = &tables.tiles[tile as usize];
                let name =
                    tile.instruction.map_or(&tile.name, |instruction| &tables.instructions[instruction].name);
                let args: Vec<_> = tiling
                    .args(candidate)
                    .iter()
                    .filter_map(|arg| self.arg_name(block, tiling, arg, tables))
                    .collect();
                return (name.clone(), args.join(", "));
            }
            Recipe::Result(result) => format!("result {result} of"),
            Recipe::LiveIn(_) => "live-in".to_owned(),
            Recipe::Given(_) => "given".to_owned(),
        };
        let operands = self.problem.operands(id).iter().map(|&slot| self.slot_name(slot, block, tables));
        (name, operands.collect::<Vec<_>>().join(", "))
    }

    /// Returns `None` for the description of a memory access, which is no operand of the instruction. A `*`
    /// marks a source modifier, such as a negation.
    fn arg_name(&self, block: BlockId, tiling: &BlockTiling, arg: &Arg, tables: &Tables) -> Option<String> {
        let name = match arg.holder {
            Holder::Location(_) => self.slot_name(self.slot(block, arg.source), block, tables),
            Holder::Immediate(_) | Holder::Symbol => tiling.graph.class_name(arg.class()),
            Holder::Register(register) => return Some(tables.registers[usize::from(register)].0.clone()),
            Holder::Access => return None,
        };
        Some(name + if tables.forms[usize::from(arg.form)].pattern.is_some() { "*" } else { "" })
    }
}

/// Writes the heading of `block`, unless it is the `current` one.
fn start_block(text: &mut String, current: &mut Option<BlockId>, block: BlockId) {
    if current.replace(block) != Some(block) {
        _ = writeln!(text, "block{}:", block.0);
    }
}

fn write_row(text: &mut String, label: &str, cost: u32, name: &str, operands: &str) {
    _ = writeln!(text, "{}", format!("  {label:<18} {cost:>4}  {name} {operands}").trim_end());
}
