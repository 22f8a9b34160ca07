//! Kernel arguments that the hardware loads into SGPRs before the kernel starts.
//!
//! `inreg` asks for that, and SelectionDAG does it, but the IR translator writes plain loads. The preloaded words come
//! after the other user SGPRs, so the work-group ids move up.

use std::ops::Range;

use super::AmdgpuLowering;
use crate::error::Result;
use crate::llvm::mir::{Edits, IrType};
use crate::machine::text::split_outside;
use crate::select::import::Importer;
use crate::select::ssa::ValueId;

const MAX_USER_SGPRS: u64 = 16;
/// The hidden arguments that may be preloaded: the number of groups, their size, and the size of the last.
const PRELOADABLE_HIDDEN_BYTES: u64 = 24;

#[derive(Clone, Copy, Debug)]
pub struct Preload {
    first_sgpr: u64,
    words: u64,
}

impl AmdgpuLowering<'_, '_> {
    /// As many of the first arguments as are `inreg` and fit. If that is all of them, the hidden ones that the kernel
    /// reads follow.
    pub(super) fn plan_preload(&self) -> Option<Preload> {
        let ir = self
            .source
            .ir
            .filter(|_| self.tables.has_feature("kernarg-preload") && self.is_kernel() && self.is_hsa())?;
        if self.arguments.get("kernargSegmentPtr").is_none()
            || self.arguments.get("firstKernArgPreloadReg").is_some()
        {
            return None;
        }
        let first_sgpr = self.user_sgprs().into();
        let room = 4 * MAX_USER_SGPRS.saturating_sub(first_sgpr);
        let (mut bytes, mut are_all_preloaded) = (0u64, true);
        for mut parameter in ir.parameters() {
            let ty = IrType::parse(&mut parameter, self.source.module);
            let Some(ty) = ty
                .filter(|ty| ty.size() <= room && split_outside(parameter, b' ').any(|word| word == "inreg"))
            else {
                are_all_preloaded = false;
                break;
            };
            let end = bytes.next_multiple_of(ty.align()) + ty.size();
            are_all_preloaded &= end <= room && matches!(ty, IrType::Leaf(_) | IrType::Vector(..));
            if end > room {
                break;
            }
            bytes = end;
        }
        if are_all_preloaded {
            let hidden = bytes.next_multiple_of(8);
            let ends = self.argument_loads.values().map(|loaded| loaded.end);
            bytes =
                ends.filter(|&end| end <= room.min(hidden + PRELOADABLE_HIDDEN_BYTES)).fold(bytes, u64::max);
        }
        (bytes > 0).then_some(Preload { first_sgpr, words: bytes.div_ceil(4) })
    }

    /// Where the hardware puts what the input expects in `register`.
    pub(super) fn after_preload(&self, register: &str) -> String {
        let number = register.strip_prefix("$sgpr").and_then(|number| number.parse::<u64>().ok());
        match self.preload.zip(number) {
            Some((preload, number)) if number >= preload.first_sgpr => {
                format!("$sgpr{}", number + preload.words)
            }
            _ => register.to_owned(),
        }
    }

    pub(super) fn preloaded_words(&self) -> u64 {
        self.preload.map_or(0, |preload| preload.words)
    }

    /// The preloaded registers that hold these `words` of the arguments.
    pub(super) fn read_preloaded(
        &mut self,
        importer: &mut Importer<'_, '_>,
        words: Range<u64>,
    ) -> Result<Vec<ValueId>> {
        let first = self.preload.map_or(0, |preload| preload.first_sgpr);
        let (mut sgpr, end, mut parts) = (first + words.start, first + words.end, Vec::new());
        while sgpr < end {
            let is_pair = sgpr.is_multiple_of(2) && sgpr + 1 < end;
            let register =
                if is_pair { format!("$sgpr{sgpr}_sgpr{}", sgpr + 1) } else { format!("$sgpr{sgpr}") };
            parts.push(self.live_in(importer, &register)?);
            sgpr += 1 + u64::from(is_pair);
        }
        Ok(parts)
    }

    pub(super) fn declare_preload(&self, edits: &mut Edits) {
        let Some(Preload { first_sgpr, words }) = self.preload else { return };
        self.declare_preloaded_sgprs(first_sgpr, words, edits);
        for key in super::fields::SYSTEM_SGPRS {
            if let Some(register) = self.arguments.records(key).next().and_then(|record| record.value("reg"))
            {
                let moved = format!("{{ reg: '{}' }}", self.after_preload(register));
                edits.set(&["machineFunctionInfo", "argumentInfo", key], moved);
            }
        }
    }
}
