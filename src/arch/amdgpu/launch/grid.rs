//! Runs a program over a grid of work-groups.
//!
//! Groups run in order, and the waves of a group take turns, each up to its next barrier. The interpreter and the
//! simulator therefore see the same order of memory accesses between waves.

use std::collections::BTreeSet;

use super::Convention;
use crate::verify::execute::{Denormals, Memory, Pause, Program, Registers, Stop, WaveStart, first_lanes};

#[derive(Clone, Debug)]
pub struct Launch {
    /// Work-groups in each dimension.
    pub grid: [u32; 3],
    /// The numbers of the groups to run, if not all are.
    pub only_groups: Option<BTreeSet<u32>>,
    /// Work items in each dimension of a group.
    pub block: [u32; 3],
    /// The lanes of each wave that are active at the start, if they have a work item.
    pub exec: u64,
    /// The arguments that are passed in registers.
    pub arguments: Registers,
    /// How many instructions the waves of one group may run together.
    pub fuel: u64,
    /// The caller's mode, which counts where the function's own is `dynamic`.
    pub denormals: Denormals,
    /// Whether the host has replaced the initial values of the globals that are `externally_initialized`.
    pub has_host_data: bool,
}

impl Launch {
    /// One full wave, with garbage from `seed` in its registers.
    pub fn one_wave(lanes: usize, seed: u64) -> Self {
        let arguments = Registers { seed, ..Registers::default() };
        Self {
            grid: [1; 3],
            only_groups: None,
            block: [lanes as u32, 1, 1],
            exec: u64::MAX,
            arguments,
            fuel: 1 << 20,
            denormals: Denormals::KEPT,
            has_host_data: false,
        }
    }
}

/// The position of the item with this `index` in a box of `size`; x runs fastest.
pub fn position(index: u32, size: [u32; 3]) -> [u32; 3] {
    [index % size[0], index / size[0] % size[1], index / size[0] / size[1]]
}

/// Returns the registers that each wave returned. `launch.fuel` becomes the least that any group had left.
pub fn run_grid(
    program: &dyn Program,
    convention: &Convention,
    launch: &mut Launch,
    memory: &mut Memory,
) -> Result<Vec<Registers>, Stop> {
    let (lanes, items) = (convention.lanes as u32, launch.block.iter().product::<u32>());
    let (mut returned, budget, stride) = (Vec::new(), launch.fuel, items.next_multiple_of(lanes));
    let chosen = launch.only_groups.clone();
    for group in (0..launch.grid.iter().product())
        .filter(|group| chosen.as_ref().is_none_or(|chosen| chosen.contains(group)))
    {
        let start = |first: u32| WaveStart {
            lanes: convention.lanes,
            exec: launch.exec & first_lanes((items - first).min(lanes) as usize),
            group,
            first_item: group * stride + first,
            group_items: group * stride..(group + 1) * stride,
            registers: convention.registers(launch, group, first),
            group_id: position(group, launch.grid),
            item_ids: (first..first + lanes).map(|item| position(item, launch.block)).collect(),
            denormals: convention.denormals.called_with(launch.denormals),
        };
        let starts = (0..items).step_by(convention.lanes).map(start).filter(|start| start.exec != 0);
        let mut waves: Vec<_> = starts.map(|start| (program.start(start), None)).collect();
        let mut fuel = budget;
        while waves.iter().any(|(_, result)| result.is_none()) {
            for (wave, result) in waves.iter_mut().filter(|(_, result)| result.is_none()) {
                let pause = wave.run(memory, &mut fuel);
                if let Pause::Returned(registers) = memory.check_limit().and(pause)? {
                    *result = Some(registers);
                }
            }
        }
        launch.fuel = launch.fuel.min(fuel);
        returned.extend(waves.into_iter().filter_map(|(_, result)| result));
    }
    Ok(returned)
}
