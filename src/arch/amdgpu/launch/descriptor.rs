//! What a kernel descriptor asks of the hardware: the registers to fill and to reserve, and the modes to start in.

use super::convention::Preloaded;
use crate::arch::amdgpu::assembly::{AssemblyFile, Evaluator};
use crate::rules::lang::{Modes, Tables};
use crate::verify::execute::{Denormals, Stop};

/// In their order: the directive that asks for each, its key in `argumentInfo`, and its words.
const USER_SGPRS: [(&str, &str, u32); 7] = [
    ("private_segment_buffer", "privateSegmentBuffer", 4),
    ("dispatch_ptr", "dispatchPtr", 2),
    ("queue_ptr", "queuePtr", 2),
    ("kernarg_segment_ptr", "kernargSegmentPtr", 2),
    ("dispatch_id", "dispatchID", 2),
    ("flat_scratch_init", "flatScratchInit", 2),
    ("private_segment_size", "privateSegmentSize", 1),
];
const SYSTEM_SGPRS: [(&str, &str); 5] = [
    ("workgroup_id_x", "workGroupIDX"),
    ("workgroup_id_y", "workGroupIDY"),
    ("workgroup_id_z", "workGroupIDZ"),
    ("workgroup_info", "workGroupInfo"),
    ("private_segment_wavefront_offset", "privateSegmentWaveByteOffset"),
];

pub struct KernelDescriptor {
    pub(super) preloaded: Vec<Preloaded>,
    /// The words of the kernel arguments that the hardware loads into SGPRs.
    pub(super) preloaded_words: std::ops::Range<u64>,
    pub(super) denormals: Denormals,
    pub reserved: Reserved,
    /// `None` before gfx10, where there is no choice.
    pub lanes: Option<u16>,
    /// The names of modes, and whether each is on.
    modes: [(&'static str, bool); 2],
}

#[derive(Clone, Copy)]
pub struct Reserved {
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
    pub vcc: bool,
    /// For each lane. `None` if the stack may grow beyond it.
    pub scratch_bytes: Option<u64>,
    pub preloads_arguments: bool,
}

impl KernelDescriptor {
    /// `None` if `kernel` has none. A directive that is left out has the assembler's default.
    pub fn read(file: &AssemblyFile<'_>, kernel: &str, tables: &Tables) -> Result<Option<Self>, Stop> {
        let Some(directives) = file.descriptors.get(kernel) else { return Ok(None) };
        let evaluator = Evaluator::new(file, &|_| None, tables.has_feature("gfx90a-insts"));
        let stated = |name: &str| u32::try_from(evaluator.value(directives.get(name)?)?).ok();
        let number = |name: &str, default: u32| match directives.contains_key(name) {
            true => {
                stated(name).ok_or_else(|| Stop::unsupported(format!("`.amdhsa_{name}` has no known value")))
            }
            false => Ok(default),
        };
        if number("float_round_mode_32", 0)?
            | number("float_round_mode_16_64", 0)?
            | number("fp16_overflow", 0)?
            != 0
        {
            return Err(Stop::unsupported(
                "the descriptor asks for a rounding that the simulator does not have",
            ));
        }

        let (mut preloaded, mut next) = (Vec::new(), 0);
        let mut add = |key: &str, first: u32, words: u32| {
            let names: Vec<_> = (first..first + words).map(|number| format!("sgpr{number}")).collect();
            preloaded.push((key.to_owned(), format!("${}", names.join("_")), None));
            first + words
        };
        for (directive, key, words) in USER_SGPRS {
            if number(&format!("user_sgpr_{directive}"), 0)? != 0 {
                next = add(key, next, words);
            }
        }
        let (skipped, length) = (
            number("user_sgpr_kernarg_preload_offset", 0)?,
            number("user_sgpr_kernarg_preload_length", 0)?.min(32),
        );
        add("firstKernArgPreloadReg", next, 1);
        next = number("user_sgpr_count", next + length)?.min(32);
        let mut ids = Vec::new();
        for (directive, key) in SYSTEM_SGPRS {
            match number(&format!("system_sgpr_{directive}"), (key == "workGroupIDX").into())? {
                0 => {}
                _ if tables.has_feature("architected-sgprs") => {
                    ids.push((key.to_owned(), "$ttmp7".to_owned(), None))
                }
                _ => next = add(key, next, 1),
            }
        }
        preloaded.retain(|entry| entry.0 != "firstKernArgPreloadReg" || length > 0);
        for (axis, name) in (0..=number("system_vgpr_workitem_id", 0)?).zip(["X", "Y", "Z"]) {
            let (register, mask) =
                if tables.has_feature("packed-tid") { (0, Some(0x3ff << (10 * axis))) } else { (axis, None) };
            ids.push((format!("workItemID{name}"), format!("$vgpr{register}"), mask));
        }
        preloaded.extend(ids);

        // A count that depends on a function in another file is not known, and then limits nothing.
        let total = stated("next_free_vgpr").unwrap_or(u32::MAX);
        let first_agpr = stated("accum_offset");
        let reserved = Reserved {
            sgprs: stated("next_free_sgpr").unwrap_or(u32::MAX),
            vgprs: first_agpr.map_or(total, |first| first.min(total)),
            agprs: total.saturating_sub(first_agpr.unwrap_or(0)),
            vcc: stated("reserve_vcc") != Some(0),
            scratch_bytes: number("private_segment_fixed_size", 0)
                .ok()
                .filter(|_| number("uses_dynamic_stack", 0) == Ok(0))
                .map(u64::from),
            preloads_arguments: length > 0,
        };
        let denormals =
            number("float_denorm_mode_32", 0)? & 3 | (number("float_denorm_mode_16_64", 3)? & 3) << 2;
        Ok(Some(Self {
            preloaded,
            preloaded_words: skipped.into()..u64::from(skipped) + u64::from(length),
            denormals: Denormals(denormals as u8),
            reserved,
            lanes: tables.has_feature("gfx10-plus").then_some(if number("wavefront_size32", 1)? == 0 {
                64
            } else {
                32
            }),
            modes: [("ieee", number("ieee_mode", 1)? != 0), ("dx10-clamp", number("dx10_clamp", 1)? != 0)],
        }))
    }

    /// `modes`, with those that the descriptor sets. gfx12 has no such bits.
    pub fn applied_to(&self, modes: Modes, tables: &Tables) -> Modes {
        let named = |wanted: bool| tables.modes_where(|mode| self.modes.contains(&(mode, wanted))).on;
        if tables.has_feature("gfx12-plus") {
            modes
        } else {
            Modes::known(modes.on & !named(false) | named(true))
        }
    }
}
