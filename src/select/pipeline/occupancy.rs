//! Trades a little cost for occupancy: how many waves fit a SIMD, which falls in steps as registers rise.
//!
//! Pressure is no sum over candidates, so extraction cannot see it. Where a cover lies just above a step, the values
//! that hold vector registers for long get a price, and the search goes on from there.

use super::stats::PressureTrade;
use crate::select::emit::Selected;
use crate::select::extract::{CandidateId, Cover, SearchDepth, Solver};
use crate::select::tile::Recipe;

/// The price of a long-lived register: about that of an instruction in a loop.
const REGISTER_COST: u32 = 72;
/// A step is worth trying for if it lies within this many percent of the registers.
const REACH_PERCENT: u32 = 25;
/// A step is worth this many percent of the cost.
const WORTH_PERCENT: u64 = 4;

/// A cover that needs few enough registers for the next step, if there is one that costs little more than that of
/// `selected`. That one needs `registers`, and `registers_of` estimates those of another.
pub fn trade_for_occupancy(
    selected: Selected<'_>,
    registers: u32,
    registers_of: impl Fn(&Cover) -> Option<u32>,
) -> Option<(Cover, PressureTrade)> {
    let Selected { linked, cover, tables, .. } = selected;
    let steps = tables.direct.list("occupancy-steps")?.iter().filter_map(|step| step.parse::<u32>().ok());
    let step = steps.filter(|&step| step < registers).max()?;
    if 100 * (registers - step) > REACH_PERCENT * registers {
        return None;
    }

    let mut priced = linked.problem.clone();
    for (id, data) in (0..).map(CandidateId).zip(&mut priced.candidates) {
        let Some((block, _)) = linked.key(data.slot) else { continue };
        if matches!(linked.candidate(block, id).recipe, Recipe::LiveIn(_) | Recipe::Given(_)) {
            data.cost += REGISTER_COST * selected.vector_registers_of(data.slot);
        }
    }
    let lighter = Solver::new(&priced).improve(cover.clone(), SearchDepth::GroupMoves);
    let lighter = Solver::new(&linked.problem).reprice(lighter);
    if lighter.cost > cover.cost + cover.cost * WORTH_PERCENT / 100 {
        return None;
    }
    let fewer = registers_of(&lighter).filter(|&fewer| fewer <= step)?;
    Some((
        lighter,
        PressureTrade { cheapest_cost: cover.cost, cheapest_registers: registers, registers: fewer, step },
    ))
}
