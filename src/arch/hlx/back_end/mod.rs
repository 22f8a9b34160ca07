//! From selected MIR to packets.
//!
//! | Module | Job |
//! |---|---|
//! | `read` | splits each pair into its planes, so that subregisters and joins vanish |
//! | `hoist` | moves splats and other invariants out of loops |
//! | `chains` | orders a sum of products to suit a delay line |
//! | `fuse` | joins each load and store with an instruction that computes, and orders the groups |
//! | `constrain` | leaves SSA, and writes phis, pairs and tied operands as copies |
//! | `coalesce`, `colour`, `spill` | remove the copies that can go, and give out the registers |
//! | `pack`, `link` | fill the packets, and lay out the blocks |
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
mod link;
mod pack;
mod place;
mod read;
mod spill;

use super::isa::{File, Isa};
use crate::error::{Error, Result};
use crate::select::target::Source;

use code::Function;
use fuse::Order;
pub use link::{Code, Word};

/// Each round spills something for good, so this is reached only if what is left cannot be coloured.
const MAX_SPILL_ROUNDS: usize = 256;

/// The order of a block's instructions decides which copies remain, so each of a few is tried.
pub fn compile<'i>(source: Source<'_, '_>, isa: &'i Isa<'i>) -> Result<Code<'i>> {
    let mut function = read::read(source, isa)?;
    hoist::hoist(&mut function);
    chains::order_chains(&mut function);
    let codes = [Order::Input, Order::Operands, Order::OperandsBackwards].map(|order| {
        let mut function = function.clone();
        fuse::fuse(&mut function, order);
        constrain::constrain(&mut function);
        let mut registers = Vec::new();
        // Spilling from each file needs more of the next.
        for file in [File::Vector, File::Predicate, File::Scalar] {
            allocate(&mut function, file, &mut registers)?;
        }
        link::link(&function, pack::pack(&function, &registers)?)
    });
    let codes = codes.into_iter().collect::<Result<Vec<_>>>()?;
    Ok(codes.into_iter().min_by_key(|code| code.cost).expect("there are several"))
}

fn allocate(function: &mut Function<'_>, file: File, registers: &mut Vec<Option<u8>>) -> Result<()> {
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
