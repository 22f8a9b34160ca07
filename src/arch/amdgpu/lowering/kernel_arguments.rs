//! Loads of a kernel's arguments. They come from preloaded SGPRs, or from a few wide loads when the kernel starts.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::AmdgpuLowering;
use crate::error::Result;
use crate::machine::{Instr, MemoryOperand, Operand, OwnedInstr};
use crate::rules::term::Width;
use crate::select::import::Importer;
use crate::select::ssa::{ValueId, held_in};

/// With more words of arguments than this, each is loaded where the input does so, or SGPRs might spill.
const MAX_EARLY_WORDS: usize = 40;
/// The sizes of the scalar loads, in words.
const SIZES: [u64; 5] = [1, 2, 4, 8, 16];
/// One load is worth as much as this many SGPRs.
const LOAD_COST: u64 = 12;
/// The arguments start at a multiple of this many words, so all of such a group can be read if one word can.
const ALIGNMENT: u64 = 4;
/// The most sums that lie between the pointer to the arguments and a load.
const MAX_SUMS: usize = 4;

impl AmdgpuLowering<'_, '_> {
    /// The bytes that each plain load of a kernel argument reads, by the register that it defines.
    pub(super) fn find_argument_loads(&self) -> FxHashMap<u32, Range<u64>> {
        let body = self.source.body;
        let register =
            self.arguments.records("kernargSegmentPtr").next().and_then(|record| record.value("reg"));
        if !self.is_kernel() || register.is_none() {
            return FxHashMap::default();
        }
        // Later on, the register may hold something else.
        let first_copies = body.blocks.iter().take(1).flat_map(|entry| &entry.instrs).take_while(|instr| {
            instr.defs().iter().all(|def| !def.is_physical()) && !instr.uses().iter().any(Operand::is_output)
        });
        let copies = first_copies.filter(|instr| {
            instr.opcode == "COPY" && instr.uses().first().and_then(Operand::physical) == register
        });
        let pointers = Vec::from_iter(copies.filter_map(|copy| copy.defs().first()?.register()));
        let definitions = body.definitions();
        let definition = |operand: &Operand<'_>| definitions[operand.register()? as usize];
        let offset_of = |load: &Instr<'_>| {
            let (mut pointer, mut offset) = (definition(load.uses().first()?)?, 0);
            for _ in 0..=MAX_SUMS {
                match (pointer.name(), pointer.uses()) {
                    ("llvm.amdgcn.kernarg.segment.ptr", _) => return Some(offset),
                    ("COPY", _) if pointers.contains(&pointer.defs().first()?.register()?) => {
                        return Some(offset);
                    }
                    ("llvm.amdgcn.implicitarg.ptr", _) => {
                        return Some(offset + self.hidden_arguments_offset());
                    }
                    ("COPY", [source]) => pointer = definition(source)?,
                    ("G_PTR_ADD", [base, added]) => {
                        let added = definition(added).filter(|added| added.opcode == "G_CONSTANT")?;
                        offset += u64::from(u16::try_from(added.uses().first()?.integer().ok()?).ok()?);
                        pointer = definition(base)?;
                    }
                    _ => break,
                }
            }
            None
        };
        let pointer_bits = |space| self.tables.layout.pointer_bits(space);
        let loaded = |load: &Instr<'_>| {
            let (offset, def) = (offset_of(load)?, load.defs().first()?);
            let memory = MemoryOperand::parse_all(load.memory, pointer_bits).next()?.ok()?;
            let ty = body.type_of(def)?;
            let is_whole = u32::from(ty.element_bits(pointer_bits)?) * u32::from(ty.elements) == memory.bits;
            let is_plain = is_whole && memory.bits > 0 && !memory.has("volatile") && !memory.is_atomic();
            is_plain.then_some((def.register()?, offset..offset + u64::from(memory.bits.div_ceil(8))))
        };
        body.instrs().filter(|instr| instr.opcode == "G_LOAD").filter_map(loaded).collect()
    }

    /// The words that each of the wide loads reads.
    pub(super) fn plan_windows(&self) -> Vec<Range<u64>> {
        let loads =
            self.argument_loads.values().map(words_of).filter(|words| words.end > self.preloaded_words());
        let mut needed = Vec::from_iter(loads.flatten());
        needed.sort_unstable();
        needed.dedup();
        let end = needed.last().map_or(0, |last| (last + 1).next_multiple_of(ALIGNMENT));
        // An offset this large may not fit the instruction.
        if needed.len() > MAX_EARLY_WORDS || end > u16::MAX.into() {
            return Vec::new();
        }
        // For each needed word: the cost of loading it and those after it, and the first window that does so.
        let mut best = vec![(0, 0, 0); needed.len() + 1];
        let after = |end: u64| needed.partition_point(|&word| word < end);
        for (index, &word) in needed.iter().enumerate().rev() {
            let window = |size: u64| {
                // Pairs of words must stay in aligned pairs of SGPRs.
                let start = if size == 1 { word } else { word.min(end.checked_sub(size)?) & !1 };
                Some((LOAD_COST + size + best[after(start + size)].0, start, start + size))
            };
            best[index] = SIZES.into_iter().filter_map(window).min().unwrap_or_default();
        }
        let firsts = std::iter::successors(Some(0), |&index| Some(after(best[index].2)));
        firsts.take_while(|&index| index < needed.len()).map(|index| best[index].1..best[index].2).collect()
    }

    /// Imports `instr` if it loads arguments that are preloaded or in a window. Returns false for anything else.
    pub(super) fn import_argument_load(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
    ) -> Result<bool> {
        let def = instr.defs().first().filter(|_| instr.opcode == "G_LOAD");
        let Some((def, bytes)) =
            def.and_then(|def| Some((def, self.argument_loads.get(&def.register()?)?.clone())))
        else {
            return Ok(false);
        };
        let words = words_of(&bytes);
        let parts = if words.end <= self.preloaded_words() {
            self.read_preloaded(importer, words)?
        } else if self.windows.is_empty() {
            return Ok(false);
        } else {
            words.map(|word| self.read_from_window(importer, instr, word)).collect::<Result<_>>()?
        };
        let joined = importer.join(&parts);
        let value = importer.extract(joined, 8 * (bytes.start % 4) as Width, importer.width(def)?);
        importer.learn_range(instr, value)?;
        importer.define(def, &[value]).map(|()| true)
    }

    fn read_from_window(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
        word: u64,
    ) -> Result<ValueId> {
        let window = self.windows.iter().find(|window| window.contains(&word)).cloned();
        let Range { start, end } = window.expect("the windows cover each word that is loaded");
        let bits = 32 * (end - start) as Width;
        let opcode = self.tables.direct.list(&format!("scalar-load.{bits}")).and_then(<[_]>::first);
        let load = OwnedInstr::new(opcode.ok_or_else(|| self.lacks(instr))?.clone())
            .with(held_in(self.argument(importer, "kernargSegmentPtr")?, self.sgpr))
            .with(4 * i128::from(start))
            .with(0)
            .accessing(format!("(dereferenceable invariant load (s{bits}), align 4, addrspace 4)"));
        let loaded = self.read_on_entry(importer, &format!("window {start}"), vec![load], bits, self.sgpr);
        Ok(importer.extract(loaded, 32 * (word - start) as Width, 32))
    }
}

fn words_of(bytes: &Range<u64>) -> Range<u64> {
    bytes.start / 4..bytes.end.div_ceil(4)
}
