//! The HLX back end: from selected MIR to packets.
//!
//! | Module | Job |
//! |---|---|
//! | `read` | splits each register pair into single registers, so that subregisters vanish |
//! | `hoist` | moves splats and other invariants out of loops |
//! | `chains` | reorders a sum of products so that a filter's delay line needs fewer copies |
//! | `overlap` | starts the scalar work of a loop's next iteration in this one |
//! | `hardware_loops` | replaces a counter and its branch by a hardware loop |
//! | `reload` | repeats vector loads, where their values would be spilled |
//! | `fuse`, `pressure` | group each vector load and store with an instruction that computes, and order the groups |
//! | `constrain` | leaves SSA, and turns phis, calls, pairs and tied operands into copies |
//! | `coalesce`, `colour`, `spill` | allocate registers by graph colouring |
//! | `bundle`, `peephole`, `copies`, `frame` | write the instructions with their registers, the prologue and the epilogue |
//! | `layout`, `pack`, `finished` | order the blocks, add the jumps and fill the packets |
//!
//! regalloc2 has no registers that overlap, as a pair and its halves do, so the allocator is our own.

mod bundle;
mod chains;
mod coalesce;
mod code;
mod colour;
mod constrain;
mod copies;
mod dead_code;
mod finished;
mod frame;
mod fuse;
mod hardware_loops;
mod hoist;
mod interference;
mod layout;
mod overlap;
mod pack;
mod peephole;
mod place;
mod pressure;
mod read;
mod reload;
mod spill;

use super::isa::{File, Isa};
use crate::error::{Error, Result};
use crate::select::ssa::BlockId;
use crate::select::target::Source;

use code::VirtualCode;
pub use finished::{Code, Reference, Word};
use fuse::Order;
use overlap::Overlap;

/// A spilled variable never comes back, so this is reached only if the rest cannot be coloured at all.
const MAX_SPILL_ROUNDS: usize = 256;
/// A longer block is scheduled in regions of this many instructions, so that the time stays linear in its size.
const REGION: usize = 384;

/// The choices whose effect shows only in the finished code.
#[derive(Clone)]
struct Plan {
    order: Order,
    repeats_loads: bool,
    /// By block.
    overlaps: Vec<Overlap>,
}

/// The cheapest code so far.
struct Best<'i> {
    plan: Plan,
    code: Code<'i>,
    has_vector_spills: bool,
}

/// Compiles one function. The schedule decides which copies can be coalesced and what is spilled, so this tries
/// several plans and returns the cheapest code.
pub fn compile<'i>(source: Source<'_, '_>, isa: &'i Isa<'i>) -> Result<Code<'i>> {
    let mut function = read::read(source, isa)?;
    hoist::hoist(&mut function);
    chains::order_chains(&mut function);
    let plain = Plan {
        order: Order::Input,
        repeats_loads: false,
        overlaps: vec![Overlap::NONE; function.blocks.len()],
    };
    let mut best = plain.carry_out(&function)?;
    let consider = |best: &mut Best<'i>, plan: Plan| {
        let rival = plan.carry_out(&function)?;
        let sizes = rival.code.sizes.clone();
        if rival.code.cost < best.code.cost {
            *best = rival;
        }
        Ok::<_, Error>(sizes)
    };
    for order in [Order::Operands, Order::OperandsBackwards] {
        consider(&mut best, Plan { order, ..plain.clone() })?;
    }
    for (order, repeats_loads) in [(Order::Pressure, false), (Order::Input, true), (Order::Pressure, true)] {
        if best.has_vector_spills {
            consider(&mut best, Plan { order, repeats_loads, ..plain.clone() })?;
        }
    }

    // Each loop takes the overlap that made it shortest when all the loops had it.
    let (mut mixed, mut least) = (best.plan.clone(), best.code.sizes.clone());
    let choices = if best.code.loop_packets.is_some() { &Overlap::CHOICES[..] } else { &[] };
    for &choice in choices {
        let sizes = consider(&mut best, Plan { overlaps: vec![choice; least.len()], ..mixed.clone() })?;
        for (block, size) in sizes.into_iter().enumerate() {
            if size < least[block] {
                (least[block], mixed.overlaps[block]) = (size, choice);
            }
        }
    }
    if mixed.overlaps != plain.overlaps {
        for order in [Order::Input, Order::Operands, Order::OperandsBackwards] {
            consider(&mut best, Plan { order, ..mixed.clone() })?;
        }
    }
    Ok(best.code)
}

impl Plan {
    fn carry_out<'i>(&self, function: &VirtualCode<'i>) -> Result<Best<'i>> {
        let mut function = function.clone();
        for (block, &choice) in self.overlaps.iter().enumerate() {
            overlap::overlap(&mut function, BlockId::new(block), choice);
        }
        hardware_loops::form_hardware_loops(&mut function);
        dead_code::remove_dead_code(&mut function);
        if self.repeats_loads {
            reload::repeat_loads(&mut function);
        }
        fuse::fuse(&mut function, self.order);
        constrain::constrain(&mut function);
        let (mut registers, objects) = (Vec::new(), function.frames.vector);
        // Spilling a vector or a predicate needs scalar registers, so those are allocated last.
        for file in [File::Vector, File::Predicate, File::Scalar] {
            allocate(&mut function, file, &mut registers)?;
        }
        let code = layout::lay_out(&function, bundle::bundle(&function, &registers)?)?;
        Ok(Best { plan: self.clone(), code, has_vector_spills: function.frames.vector > objects })
    }
}

/// Gives each variable of `file` a register, and spills until that succeeds.
fn allocate(function: &mut VirtualCode<'_>, file: File, registers: &mut Vec<Option<u8>>) -> Result<()> {
    coalesce::coalesce(function, file);
    for _ in 0..MAX_SPILL_ROUNDS {
        match colour::colour(function, file, registers) {
            Some(evicted) if evicted.is_empty() => return Ok(()),
            Some(evicted) => spill::spill(function, &evicted),
            None => break,
        }
    }
    Err(Error::unsupported("cannot allocate the registers").help("this is a fault in eggsel"))
}
