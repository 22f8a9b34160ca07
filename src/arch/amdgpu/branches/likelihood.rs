//! Marks a short arm that accesses memory as likely, as it is behind a check of bounds.
//!
//! llc then leaves out the branch that skips the arm when no lane takes it, and keeps the arm in line. With no lane
//! active, the arm costs about what that branch would.

use super::speculation::SpeculationCosts;
use super::{Edges, IF};
use crate::machine::{Body, Instr};

/// In issue slots.
const MAX_ARM_COST: u32 = 16;
/// Probabilities are fractions of 2^31. llc writes the first where the program gives none.
const EVEN: &str = "0x40000000";
const LIKELY: &str = "0x7e000000";
const UNLIKELY: &str = "0x02000000";

pub fn expect_short_arms(body: &mut Body<'_>, costs: &SpeculationCosts<'_>) {
    let Some(edges) = Edges::of(body) else { return };
    for head in 0..body.blocks.len() {
        let &[arm, join] = &edges.successors[head][..] else { continue };
        let cost = |instr: &Instr<'_>| match instr.opcode {
            "G_LOAD" | "G_STORE" | "G_BR" => Some(1),
            _ if instr.is_debug() => Some(0),
            _ => costs.of(instr, body),
        };
        let is_short = edges.successors[arm] == [join]
            && body.blocks[head].instrs.iter().any(|instr| instr.name() == IF)
            && body.blocks[arm]
                .instrs
                .iter()
                .map(cost)
                .sum::<Option<u32>>()
                .is_some_and(|sum| sum <= MAX_ARM_COST);
        let arm = body.blocks[arm].number();
        for successor in body.blocks[head].successors.iter_mut().flatten() {
            if is_short && successor.probability == Some(EVEN) {
                successor.probability = Some(if successor.block == arm { LIKELY } else { UNLIKELY });
            }
        }
    }
}
