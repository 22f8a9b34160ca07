//! What the hardware and the runtime put in registers and in memory before a wave starts.

use std::ops::Range;

use super::KernelDescriptor;
use super::address_spaces::{SCRATCH_MEMORY, WAVE_OFFSET, WAVE_SCRATCH};
use super::arguments::SHADERS;
use super::denormals::EntryDenormals;
use super::grid::{Launch, position};
use super::groups::GroupLimits;
use crate::arch::amdgpu::wave::Resource;
use crate::select::target::Source;
use crate::verify::execute::{Denormals, Memory, Place, RegisterWord, Registers};

pub const KERNARG_SEGMENT: u64 = 0x7e00_1000_0000;
const DISPATCH_PACKET: u64 = 0x7e00_2000_0000;
const QUEUE: u64 = 0x7e00_3000_0000;
/// Where the explicit kernel arguments start when no runtime is named. Before them are three words each of
/// the grid in groups, the grid in work items, and the group.
const LEGACY_KERNARG_OFFSET: u64 = 36;

const MAX_USER_SGPRS: u64 = 32;

/// An entry of `argumentInfo`: key, register and mask.
pub(super) type Preloaded = (String, String, Option<u32>);

/// Where one function expects what the hardware and the runtime give it.
#[derive(Clone, Debug)]
pub struct Convention {
    pub lanes: usize,
    pub is_kernel: bool,
    /// The addresses of the explicit and the implicit kernel arguments.
    pub explicit_arguments: u64,
    pub implicit_arguments: u64,
    pub groups: GroupLimits,
    pub denormals: EntryDenormals,
    /// Whether a function calls it. The hardware starts a kernel or a shader.
    pub is_called: bool,
    /// The entries that are really passed.
    preloaded: Vec<Preloaded>,
    /// The words of the kernel arguments that the hardware loads into SGPRs.
    preloaded_words: Range<u64>,
    /// Whether a descriptor gave all this, so that what it does not list is not passed.
    is_described: bool,
}

/// For a function that is called, `argumentInfo` lists every input that a caller could pass. The register of one
/// that this function does not take is free for an `inreg` argument.
fn is_passed(source: Source<'_, '_>, key: &str, register: &str) -> bool {
    let info = source.fields.nested("machineFunctionInfo");
    let unused: &[&str] = match key {
        _ if info.boolean("isEntryFunction") == Some(true) => return true,
        // Flat scratch needs no descriptor.
        "privateSegmentBuffer" => {
            return info.value("scratchRSrcReg").is_none_or(|own| own.contains(register));
        }
        "dispatchPtr" => &["dispatch-ptr"],
        "queuePtr" => &["queue-ptr"],
        "implicitArgPtr" => &["implicitarg-ptr"],
        "dispatchID" => &["dispatch-id"],
        "LDSKernelId" => &["lds-kernel-id"],
        "workGroupIDX" => &["workgroup-id-x", "cluster-id-x"],
        "workGroupIDY" => &["workgroup-id-y", "cluster-id-y"],
        "workGroupIDZ" => &["workgroup-id-z", "cluster-id-z"],
        _ => return true,
    };
    !unused.iter().all(|input| source.attribute(&format!("amdgpu-no-{input}")).is_some())
}

impl Convention {
    pub fn new(source: Source<'_, '_>, lanes: usize) -> Self {
        let info = source.fields.nested("machineFunctionInfo");
        let entries = info.nested("argumentInfo").list.into_iter().filter_map(|field| {
            let record = field.records().next()?;
            let mask = record.number("mask").map(|mask| mask as u32).filter(|&mask| mask != 0);
            Some((field.key.to_owned(), record.value("reg")?.to_owned(), mask))
        });
        let preloaded: Vec<_> =
            entries.filter(|(key, register, _)| is_passed(source, key, register)).collect();
        let is_kernel =
            source.ir.map_or(preloaded.iter().any(|entry| entry.0 == "kernargSegmentPtr"), |ir| {
                ir.has_keyword("amdgpu_kernel") || ir.has_keyword("spir_kernel")
            });

        let (skipped, align) =
            match (source.runs_on("amdhsa"), source.runs_on("amdpal") || source.runs_on("mesa3d")) {
                (true, _) => (0, 8),
                (_, true) => (0, 4),
                _ => (LEGACY_KERNARG_OFFSET, 4),
            };
        let size = info.number("explicitKernArgSize").unwrap_or(0).min(u32::MAX.into());
        let explicit_arguments = KERNARG_SEGMENT + skipped;
        let implicit_arguments = explicit_arguments + size.next_multiple_of(align);
        Self {
            lanes,
            is_kernel,
            explicit_arguments,
            implicit_arguments,
            groups: GroupLimits::of(source),
            denormals: EntryDenormals::of(source),
            preloaded,
            preloaded_words: 0..info.number("numKernargPreloadSGPRs").unwrap_or(0).min(MAX_USER_SGPRS),
            is_called: !is_kernel
                && !source.ir.is_some_and(|ir| SHADERS.into_iter().any(|kind| ir.has_keyword(kind))),
            is_described: false,
        }
    }

    /// For code that comes with no IR. A kernel has so many bytes of explicit arguments.
    pub fn without_ir(lanes: usize, kernel_arguments: Option<u64>) -> Self {
        let size = kernel_arguments.unwrap_or(0);
        Self {
            lanes,
            is_kernel: kernel_arguments.is_some(),
            explicit_arguments: KERNARG_SEGMENT,
            implicit_arguments: KERNARG_SEGMENT + size.next_multiple_of(8),
            groups: GroupLimits::default(),
            denormals: EntryDenormals::fixed(Denormals::KEPT),
            is_called: kernel_arguments.is_none(),
            preloaded: vec![("privateSegmentBuffer".into(), "$sgpr0_sgpr1_sgpr2_sgpr3".into(), None)],
            preloaded_words: 0..0,
            is_described: false,
        }
    }

    /// The same launch, with the registers and the modes that `descriptor` asks for.
    pub fn described_by(&self, descriptor: &KernelDescriptor) -> Self {
        Self {
            preloaded: descriptor.preloaded.clone(),
            preloaded_words: descriptor.preloaded_words.clone(),
            denormals: EntryDenormals::fixed(descriptor.denormals),
            is_described: true,
            ..self.clone()
        }
    }

    /// The register of the `argumentInfo` entry `key`.
    pub(super) fn register_of(&self, key: &str) -> Option<&str> {
        self.preloaded.iter().find(|entry| entry.0 == key).map(|entry| entry.1.as_str())
    }

    /// Whether the hardware or the caller puts something other than an argument in `register`.
    pub fn is_preloaded(&self, register: &str) -> bool {
        let mut taken = self.preloaded.iter().flat_map(|(_, operand, _)| Registers::parts(operand));
        taken.any(|word| Registers::parts(register).any(|part| part == word))
    }

    /// A small grid and block that the function allows, in the dimensions that it reads.
    pub fn typical_launch(&self, source: Source<'_, '_>, random: &mut fastrand::Rng) -> ([u32; 3], [u32; 3]) {
        let reads = |key: &str| self.register_of(key).is_some();
        let size = |axis: usize| {
            let is_read =
                source.attribute(&format!("amdgpu-no-workgroup-id-{}", ["x", "y", "z"][axis])).is_none();
            // A kernel may be launched with an axis that it does not read, and on gfx12 z shares a register with y.
            let most = if !self.is_kernel {
                1
            } else if is_read {
                6
            } else {
                2
            };
            random.u32(1..=most).min(self.groups.most_groups[axis])
        };
        let grid = [0, 1, 2].map(size);
        if let Some(block) = self.groups.required {
            return (grid, block);
        }
        let wanted = match *self.groups.items.end() {
            _ if !self.is_kernel => self.lanes as u32,
            // A kernel that states a small limit is usually written for just that size.
            most @ ..=256 if random.bool() => most,
            _ => [64, 64, 32, 16, 80, 128, 51][random.usize(..7)],
        };
        let [items, ..] = self.groups.nearest(wanted);
        let row = self.lanes as u32;
        let block = match (items % 16, reads("workItemIDY"), reads("workItemIDZ")) {
            (_, true, _) if self.is_kernel && items.is_multiple_of(row) && random.bool() => {
                [row, items / row, 1]
            }
            (0, true, true) => [items / 16, 4, 4],
            (0, true, false) => [items / 8, 8, 1],
            _ => [items, 1, 1],
        };
        (grid, block)
    }

    /// The value of the `argumentInfo` entry `key` for one work item of a group.
    pub fn value(&self, key: &str, group: [u32; 3], item: [u32; 3]) -> Option<u64> {
        let axis =
            |prefix: &str| ["X", "Y", "Z"].iter().position(|&axis| key.strip_prefix(prefix) == Some(axis));
        match key {
            "kernargSegmentPtr" => Some(KERNARG_SEGMENT),
            "implicitArgPtr" => Some(self.implicit_arguments),
            "dispatchPtr" => Some(DISPATCH_PACKET),
            "queuePtr" => Some(QUEUE),
            "dispatchID" => Some(7),
            "flatScratchInit" => Some(SCRATCH_MEMORY),
            "privateSegmentWaveByteOffset" => Some(WAVE_OFFSET),
            "LDSKernelId" => Some(0),
            _ => axis("workGroupID")
                .map(|axis| group[axis])
                .or(axis("workItemID").map(|axis| item[axis]))
                .map(u64::from),
        }
    }

    /// The registers of the wave whose lane 0 is item `first` of `group`.
    pub fn registers(&self, launch: &Launch, group: u32, first: u32) -> Registers {
        let mut registers = launch.arguments.clone();
        let group = position(group, launch.grid);
        let mut packed: Vec<&str> = Vec::new();
        // From gfx12 on, these hold the ids.
        registers.set_scalar("$ttmp9", group[0].into());
        let id = |axis: usize, key| {
            if self.is_described && self.register_of(key).is_none() { 0 } else { group[axis] }
        };
        registers.set_scalar("$ttmp7", (id(1, "workGroupIDY") | id(2, "workGroupIDZ") << 16).into());
        for (key, register, mask) in self.preloaded.iter().filter(|entry| !entry.1.starts_with("$ttmp")) {
            let name = register.trim_start_matches('$');
            if key.starts_with("workItemID") {
                let is_shared = packed.contains(&name);
                packed.push(name);
                let id = |lane: usize| {
                    let id = self.value(key, group, position(first + lane as u32, launch.block)).unwrap_or(0)
                        as u32;
                    let field = mask.map_or(id, |mask| id << mask.trailing_zeros() & mask);
                    field | if is_shared { registers.get(name, lane) } else { 0 }
                };
                let lanes: Vec<u32> = (0..self.lanes).map(id).collect();
                registers.set(name, lanes);
            } else if key == "privateSegmentBuffer" {
                let resource =
                    Resource::for_scratch(if self.is_called { WAVE_SCRATCH } else { SCRATCH_MEMORY });
                for (part, shift) in Registers::parts(register).zip((0..128).step_by(32)) {
                    registers
                        .words
                        .entry(part.to_owned())
                        .or_insert(vec![RegisterWord { bits: (resource >> shift) as u32, unknown: 0 }]);
                }
            } else if let Some(value) = self.value(key, group, [0; 3])
                // Some of a shader's inputs are given by way of its arguments.
                && launch.arguments.word(Registers::parts(name).next().unwrap_or(name), 0).is_none()
            {
                registers.set_scalar(register, value);
            }
        }
        registers
    }

    /// Writes the dispatch packet and the implicit arguments of code object version 5, and preloads the kernel
    /// arguments that ask for it.
    pub fn write_launch_data(&self, launch: &mut Launch, memory: &mut Memory) {
        let (packet, implicit) = (Place::global(DISPATCH_PACKET), Place::global(self.implicit_arguments));
        memory.preset(packet, &[0; 64]);
        memory.preset(implicit, &[0; 256]);
        let used = |axis: &usize| launch.grid[*axis] * launch.block[*axis] > 1;
        let dimensions = (0..3).rfind(used).map_or(1, |axis| axis as u16 + 1).to_le_bytes();
        memory.preset(packet.offset(2), &dimensions);
        memory.preset(implicit.offset(64), &dimensions);
        for (axis, (&groups, &items)) in (0..).zip(launch.grid.iter().zip(&launch.block)) {
            memory.preset(packet.offset(4 + 2 * axis), &(items as u16).to_le_bytes());
            memory.preset(packet.offset(12 + 4 * axis), &(groups * items).to_le_bytes());
            memory.preset(implicit.offset(4 * axis), &groups.to_le_bytes());
            memory.preset(implicit.offset(12 + 2 * axis), &(items as u16).to_le_bytes());
            if self.explicit_arguments != KERNARG_SEGMENT {
                for (row, size) in (0..).zip([groups, groups * items, items]) {
                    memory.preset(Place::global(KERNARG_SEGMENT + 12 * row + 4 * axis), &size.to_le_bytes());
                }
            }
        }
        memory.preset(packet.offset(40), &KERNARG_SEGMENT.to_le_bytes());
        let first = self.register_of("firstKernArgPreloadReg").and_then(|name| name.strip_prefix("$sgpr"));
        if let Some(first) = first.and_then(|number| number.parse::<u8>().ok()) {
            for (number, word) in (u64::from(first)..).zip(self.preloaded_words.clone()) {
                let bits = memory.load(Place::global(KERNARG_SEGMENT + 4 * word), 4) as u32;
                launch.arguments.set(&format!("sgpr{number}"), [bits]);
            }
        }
    }
}
