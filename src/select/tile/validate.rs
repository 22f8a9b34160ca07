//! Checks the invariants of the candidates, and of the problem that links them, in linear time.

use super::link::MISSING;
use super::{Arg, BlockCandidate, BlockTiling, LinkedProblem, Recipe, SlotKey};
use crate::rules::lang::{Holder, LocationId, Tables};
use crate::rules::term::Graph;
use crate::select::extract::{CandidateId, Slot};

impl LinkedProblem<'_> {
    /// Checks each block's candidates, the problem by itself, and that a value stays in one location on
    /// its way through a live-in or a phi.
    pub fn validate(&self, tables: &Tables) -> Result<(), String> {
        for (block, tiling) in self.blocks.iter().enumerate() {
            tiling.validate(tables).map_err(|fault| format!("block{block}: {fault}"))?;
        }
        let problem = &self.problem;
        problem.validate()?;
        let is_in = |slot: Slot, location: Option<LocationId>| {
            slot == MISSING || self.key(slot).is_some_and(|(_, key)| key.location == location)
        };
        for (id, linked) in (0..).map(CandidateId).zip(&problem.candidates) {
            let Some((block, key)) = self.key(linked.slot) else {
                return Err(format!("candidate {} fills the slot that must stay empty", id.0));
            };
            let operands = problem.operands(id);
            if matches!(self.candidate(block, id).recipe, Recipe::LiveIn(_))
                && !matches!(operands, &[source] if is_in(source, key.location))
            {
                return Err(format!(
                    "block{}: the live-in c{} has no source in its own location",
                    block.0, key.class
                ));
            }
        }
        if problem.phis.len() != self.phis.len() {
            return Err("the problem and the blocks differ in their numbers of phis".to_owned());
        }
        for (options, (block, position, locations)) in problem.phis.iter().zip(&self.phis) {
            let agrees = options.len() == locations.len()
                && options.iter().zip(locations).all(|(option, &location)| {
                    let own = problem.candidates[option.candidate].slot;
                    option.inputs.iter().chain([&own]).all(|&slot| is_in(slot, Some(location)))
                });
            if !agrees {
                return Err(format!("block{}: an option of phi {position} mixes locations", block.0));
            }
        }
        Ok(())
    }
}

impl BlockTiling {
    /// Checks that each slot is listed under its class and location, and that each candidate fills a slot that
    /// exists from operands that exist, fit where they are held, and are ready no later than its result.
    pub fn validate(&self, tables: &Tables) -> Result<(), String> {
        for (slot, key) in (0..).zip(&self.slots) {
            let is_listed =
                key.location.is_none_or(|location| self.slot_at(key.class, location) == Some(slot));
            if usize::from(key.class) >= self.graph.class_count() || !is_listed {
                return Err(format!("slot {slot} is not listed under its class and location"));
            }
        }
        for (number, candidate) in self.candidates.iter().enumerate() {
            let Some(&key) = self.slots.get(candidate.slot as usize) else {
                return Err(format!("candidate {number} fills a slot that does not exist"));
            };
            self.validate_candidate(candidate, key, tables)
                .map_err(|fault| format!("candidate {number}, for c{}, {fault}", key.class))?;
        }
        Ok(())
    }

    fn validate_candidate(
        &self,
        candidate: &BlockCandidate,
        key: SlotKey,
        tables: &Tables,
    ) -> Result<(), &'static str> {
        let args = self.args(candidate);
        match candidate.recipe {
            Recipe::Tile(tile) => {
                let tile = &tables.tiles[tile as usize];
                let can_hold = tables.locations_for(self.graph.facts(key.class)).contains(tile.location);
                if !can_hold || key.location.is_some_and(|location| location != tile.location) {
                    return Err("leaves its result in the wrong location");
                }
                if args.len() != tile.arguments.len() {
                    return Err("has the wrong number of operands");
                }
                args.iter().try_for_each(|arg| self.validate_arg(arg, key, tables))
            }
            Recipe::Result(_) => match args {
                [arg]
                    if self.slots.get(arg.source as usize).is_some_and(|tuple| tuple.location.is_none()) =>
                {
                    Ok(())
                }
                _ => Err("is a result of something that is no tuple"),
            },
            Recipe::LiveIn(_) if key.location.is_none_or(|location| tables[location].local) => {
                Err("is a live-in in a location that does not outlive a block")
            }
            Recipe::LiveIn(_) | Recipe::Given(_) => Ok(()),
        }
    }

    fn validate_arg(&self, arg: &Arg, user: SlotKey, tables: &Tables) -> Result<(), &'static str> {
        let class = match arg.holder {
            Holder::Register(_) => return Ok(()),
            Holder::Location(location) => match self.slots.get(arg.source as usize) {
                Some(operand) if operand.location == Some(location) => operand.class,
                _ => return Err("reads a slot that does not exist in its operand's location"),
            },
            _ if arg.source as usize >= self.graph.class_count() => {
                return Err("reads a class that does not exist");
            }
            _ => arg.class(),
        };
        let facts = self.graph.facts(class);
        let fits = match arg.holder {
            Holder::Location(location) => tables.locations_for(facts).contains(location),
            Holder::Immediate(_) => facts.constant().is_some(),
            _ => true,
        };
        if !fits || !tables.forms[usize::from(arg.form)].holders.contains(&arg.holder) {
            return Err("holds an operand where it does not fit");
        }
        if facts.ready > self.graph.facts(user.class).ready {
            return Err("reads an operand that is ready later than its result");
        }
        Ok(())
    }
}
