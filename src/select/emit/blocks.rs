//! Arranges the emitted instructions in the input's blocks, each after its phis.

use std::borrow::Cow;
use std::ops::Range;

use super::{Emitted, Emitter};
use crate::machine::{Body, BuiltBlock, BuiltInstr, BuiltOperand, Label};
use crate::rules::lang::LocationId;
use crate::rules::term::Graph;
use crate::select::ssa::{BlockId, Phi};

impl<'s> Emitter<'s> {
    /// `spans` has, for each block, the range of its entries in the output.
    pub(super) fn arrange(
        mut self,
        source: &'s Body<'s>,
        spans: &[Range<usize>],
        live_ins: &'s [String],
    ) -> Emitted<'s> {
        let (selected, mut emitted) = (self.selected, Emitted::default());
        let mut phis = selected.linked.phis.iter().zip(&selected.cover.phi_options).peekable();
        for (id, input) in selected.function.block_ids().zip(&source.blocks) {
            let mut block = input.heading(|&text| Cow::Borrowed(text));
            if id == BlockId(0) {
                let added = live_ins.iter().filter(|added| !input.live_ins.contains(&added.as_str()));
                block.live_ins.extend(added.map(Cow::from));
            }
            block.instrs.reserve(spans[id.index()].len());
            while let Some(((_, index, locations), &option)) = phis.next_if(|((block, ..), _)| *block == id) {
                let (phi, location) =
                    (&selected.function.blocks[id].phis[*index], locations[usize::from(option)]);
                block.instrs.push(self.phi(phi, location, source));
                emitted.slots.push(Some(selected.linked.slot_of(id, phi.value, location)));
            }
            for entry in
                self.output.entries[spans[id.index()].clone()].iter_mut().filter(|entry| !entry.is_dropped)
            {
                if let Some(number) = entry.starts_block {
                    let successors = block.successors.take();
                    let next =
                        BuiltBlock { successors, ..BuiltBlock::new(Label::numbered(number), input.line) };
                    emitted.code.blocks.push(std::mem::replace(&mut block, next));
                }
                let mut instr = std::mem::take(&mut entry.instr);
                instr.location = self.debug_locations.get(&instr.line).copied().unwrap_or("").into();
                block.instrs.push(instr);
                emitted.slots.push(entry.slot);
            }
            emitted.code.blocks.push(block);
        }
        emitted
    }

    fn phi(&mut self, phi: &Phi, location: LocationId, source: &Body<'_>) -> BuiltInstr<'s> {
        let (function, linked) = (self.selected.function, self.selected.linked);
        let class = self.class(location, function.facts(phi.value).width);
        let result = self.given_register(phi.value).operand().with_class(class);
        let inputs = phi.inputs.iter().flat_map(|&(from, input)| {
            let register =
                self.exported[linked.slot_of(from, input, location)].expect("the inputs of a phi are roots");
            let predecessor = function.blocks[from].last_part.unwrap_or(source.blocks[from].number());
            [register.operand(), BuiltOperand::label(predecessor)]
        });
        BuiltInstr::new("PHI").defining(result).with_all(inputs)
    }
}
