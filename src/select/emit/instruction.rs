//! Builds one chosen or fixed instruction, with its results and its operands.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::output::Entry;
use super::{Emitter, Register};
use crate::error::Result;
use crate::machine::{BuiltInstr, BuiltOperand, Placeholder, TemplateLine};
use crate::rules::lang::{Holder, Tile};
use crate::rules::rewrite::match_value;
use crate::rules::term::{Graph, sign_extend};
use crate::select::ssa::Fixed;
use crate::select::tile::Arg;

impl<'s> Emitter<'s> {
    /// Emits the instruction that the cover has in `slot`. Its operands have been emitted, unless they are flags.
    pub(super) fn emit_instruction(&mut self, slot: u32) -> Result<()> {
        let (tables, tiling) = (self.selected.tables, self.tiling());
        let Some(tile @ Tile { instruction: Some(id), .. }) = self.tile(slot) else { return Ok(()) };
        let (instruction, args) = (&tables.instructions[*id], tiling.args(self.chosen(slot)));
        let Some((last, setup)) = instruction.mir.lines.split_last() else { return Ok(()) };
        let flag_read =
            args.iter().find_map(|arg| Some((arg.slot()?, self.flag(self.location(arg.slot()?))?)));
        if let Some((operand, _)) = flag_read {
            self.set_flag(operand)?;
        }
        let temporaries: SmallVec<[Register; 4]> =
            (args.len()..instruction.mir.names.len()).map(|_| self.output.new_register()).collect();
        for line in setup {
            let instr = self.fill(line, [], args, &temporaries)?;
            self.output.push(Entry { instr, ..Entry::default() });
        }

        let key = tiling.slots[slot as usize];
        let width = tiling.graph.facts(key.class).width;
        let (mut results, mut classes) =
            (SmallVec::<[Option<Register>; 2]>::new(), SmallVec::<[&str; 2]>::new());
        let mut flag_written = self.flag(instruction.clobbers);
        for (index, result) in (0..).zip(&instruction.results) {
            let (location, width) = match key.location {
                Some(location) if index == tile.result => (location, width),
                _ => (result.location, result.width.unwrap_or(width)),
            };
            flag_written = flag_written.or(self.flag(Some(location)));
            let has_register = width > 0 && self.flag(Some(location)).is_none();
            results.push(has_register.then(|| self.output.new_register()));
            classes.extend(has_register.then(|| self.class(location, width)));
        }
        let defs = results
            .iter()
            .flatten()
            .zip(classes)
            .map(|(register, class)| register.operand().with_class(class));
        let mut instr = self.fill(last, defs, args, &temporaries)?;
        let dead_flag = flag_written.map(|_| instr.operands().len());
        if let Some(flag) = flag_written {
            instr = instr.clobbering(flag);
        }
        if let Some((_, flag)) = flag_read {
            instr = instr.reading(flag);
        }
        let access = args.iter().find(|arg| arg.holder == Holder::Access);
        if let Some(access) = access.and_then(|arg| tiling.graph.facts(arg.class()).access()) {
            let lanes = if access.per_lane { tables.span().unwrap_or(1) } else { 1 };
            let bits = u32::from(access.bits) * u32::from(lanes);
            instr.memory = self.selected.function.accesses[&access.time].part(access.skipped.into(), bits);
        }
        instr.line = self.credited_lines.get(&key.class).copied().unwrap_or(0);

        let global = self.global(slot);
        let entry = Entry { instr, slot: Some(global), results, dead_flag, ..Entry::default() };
        self.made_by[global] = Some(self.output.push(entry));
        if flag_written.is_some() {
            self.flag_holder = Some(global);
        }
        Ok(())
    }

    /// The placeholders of a `mir` clause are the instruction's operands, and then its temporaries.
    fn fill(
        &mut self,
        line: &'s TemplateLine,
        results: impl IntoIterator<Item = BuiltOperand<'s>>,
        args: &[Arg],
        temporaries: &[Register],
    ) -> Result<BuiltInstr<'s>> {
        let forms = &self.selected.tables.forms;
        line.fill_defining(results, |Placeholder { index, is_field, .. }, _, out: &mut Vec<_>| {
            let Some(arg) = args.get(index as usize) else {
                out.push(temporaries[index as usize - args.len()].operand());
                return Ok(());
            };
            let form = &forms[usize::from(arg.form)];
            let mut push_value = |_, _, out: &mut Vec<_>| {
                out.extend(self.operand(arg));
                Ok(())
            };
            match if is_field { &form.field } else { &form.mir } {
                Some(operands) => operands.fill_operands(push_value, out),
                None if is_field => Ok(()),
                None => push_value(Placeholder::new(0), false, out),
            }
        })
    }

    /// `None` for a memory access, which is no operand.
    fn operand(&mut self, arg: &Arg) -> Option<BuiltOperand<'s>> {
        let (tables, function, graph) = (self.selected.tables, self.selected.function, &self.tiling().graph);
        Some(match arg.holder {
            Holder::Location(_) => self.register(arg.source).operand(),
            Holder::Immediate(immediate) => {
                let (immediate, facts) =
                    (&tables.immediates[usize::from(immediate)], graph.facts(arg.class()));
                let mut number = sign_extend(facts.ones, facts.width);
                if let Some(written) = &immediate.written {
                    _ = match_value(&immediate.pattern, graph, arg.class(), function.modes, |bindings| {
                        number = written.eval(graph, bindings);
                        ControlFlow::Break(())
                    });
                }
                let spelling = immediate.spellings.iter().find(|(value, _)| *value == number);
                spelling.map_or_else(|| BuiltOperand::number(number), |(_, operand)| operand.reborrowed())
            }
            Holder::Register(register) => tables.registers[usize::from(register)].1.reborrowed(),
            Holder::Symbol => function.symbols[graph.nodes(arg.class())[0].payload() as usize].reborrowed(),
            Holder::Access => return None,
        })
    }

    pub(super) fn emit_fixed(&mut self, fixed: &'s Fixed) -> Result<()> {
        for (position, instr) in fixed.instrs.iter().enumerate() {
            let defs =
                fixed.defs.iter().filter(|_| position + 1 == fixed.instrs.len()).map(|&(value, location)| {
                    let class = self.class(location, self.selected.function.facts(value).width);
                    self.given_register(value).operand().with_class(class)
                });
            let defs: SmallVec<[_; 1]> = defs.collect();
            let mut instr = instr.fill(|Placeholder { index, .. }, _, out: &mut Vec<_>| {
                let (value, location) = fixed.uses[index as usize];
                let slot = self.tiling().slot_of(value, location).expect("every root is covered");
                out.push(self.register(slot).operand());
                Ok(())
            })?;
            defs.into_iter().for_each(|def| instr.add_def(def));
            instr.line = self.output.source_line;
            let starts_block =
                fixed.block_starts.iter().find(|start| start.0 == position).map(|start| start.1);
            self.output.push(Entry { instr, starts_block, ..Entry::default() });
        }
        self.flag_holder = None;
        Ok(())
    }
}
