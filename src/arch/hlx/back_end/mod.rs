//! The HLX back end: from selected MIR to packets.
//!
//! | Module | Job |
//! |---|---|
//! | `read` | splits each register pair into single registers, so that subregisters vanish |
//! | `hoist` | moves splats and other invariants out of loops |
//! | `chains` | reorders a sum of products so that a filter's delay line needs fewer copies |
//! | `fuse` | groups each vector load and store with an instruction that computes, and schedules the groups |
//! | `constrain` | leaves SSA, and turns phis, pairs and tied operands into copies |
//! | `coalesce`, `colour`, `spill` | allocate registers by graph colouring |
//! | `pack`, `layout` | fill the packets, order the blocks and add the jumps |
//!
//! regalloc2 has no registers that overlap, as a pair and its halves do, so the allocator is our own.

mod chains;
mod coalesce;
mod code;
mod colour;
mod constrain;
mod fuse;
mod hoist;
mod interference;
mod layout;
mod pack;
mod place;
mod read;
mod spill;

use super::isa::{File, Isa};
use crate::error::{Error, Result};
use crate::select::target::Source;

use code::VirtualCode;
use fuse::Order;
pub use layout::{Code, Word};

/// A spilled variable never comes back, so this is reached only if the rest cannot be coloured at all.
const MAX_SPILL_ROUNDS: usize = 256;

/// Compiles one function. The schedule decides which copies can be coalesced, so this tries three and returns
/// the cheapest code.
pub fn compile<'i>(source: Source<'_, '_>, isa: &'i Isa<'i>) -> Result<Code<'i>> {
    let mut function = read::read(source, isa)?;
    hoist::hoist(&mut function);
    chains::order_chains(&mut function);
    let codes = [Order::Input, Order::Operands, Order::OperandsBackwards].map(|order| {
        let mut function = function.clone();
        fuse::fuse(&mut function, order);
        constrain::constrain(&mut function);
        let mut registers = Vec::new();
        // Spilling a vector or a predicate needs scalar registers, so those are allocated last.
        for file in [File::Vector, File::Predicate, File::Scalar] {
            allocate(&mut function, file, &mut registers)?;
        }
        layout::lay_out(&function, pack::pack(&function, &registers)?)
    });
    let codes = codes.into_iter().collect::<Result<Vec<_>>>()?;
    Ok(codes.into_iter().min_by_key(|code| code.cost).expect("there are several"))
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
