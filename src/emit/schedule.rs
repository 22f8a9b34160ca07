//! Puts the chosen instructions of a block in order.
//!
//! A flag is one bit that many instructions overwrite. So its value is made right before each use that
//! finds it overwritten, by repeating the instruction; that is always valid, since the operands are SSA.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::{Emitter, Register};
use crate::extract::{Slot, Standing};
use crate::ir::{BlockId, Fixed, Step};
use crate::lang::{Holder, LocationId, Piece, Tile};
use crate::rewrite::match_value;
use crate::term::{Graph, Id, sign_extend};
use crate::tile::{Arg, BlockTiling, Candidate, Recipe};

/// Where a slot's value really is, once the tiles that only reuse a register are seen through.
enum Origin {
    /// This result of the instruction that fills this slot of the block.
    Result(u32, u8),
    Given(Id),
    Register(Register),
}

impl<'s> Emitter<'s> {
    pub(super) fn emit_block(&mut self, block: BlockId) {
        (self.block, self.flag_holder, self.notes_written) = (block, None, 0);
        self.early_notes.clear();
        self.credited_lines.clear();
        let (own, tiling) = (&self.selected.function.blocks[block], self.tiling());
        let live: Vec<u32> = (0..tiling.slots.len() as u32).filter(|&slot| self.is_live(slot)).collect();
        let access =
            |slot: u32| tiling.args(self.chosen(slot)).iter().find(|arg| arg.holder == Holder::Access);
        let timed =
            live.iter().filter_map(|&slot| Some((tiling.graph.facts(access(slot)?.class()).ready, slot)));
        let mut accesses: Vec<(u32, u32)> = timed.collect();
        accesses.sort_by_key(|&(time, _)| time);
        let mut accesses = accesses.into_iter().peekable();

        for step in own.entry.iter().chain(&own.steps) {
            self.reach(step);
            if let Step::Access(now) = *step {
                while let Some((_, slot)) = accesses.next_if(|&(time, _)| time <= now) {
                    self.ensure(slot);
                }
            }
            self.emit_step(step);
        }
        let tables = self.selected.tables;
        let kept: Vec<u32> = live
            .into_iter()
            .filter(|&slot| self.location(slot).is_some_and(|location| !tables[location].local))
            .collect();
        kept.iter().for_each(|&slot| self.ensure(slot));
        self.write_notes_before(u32::MAX);
        for step in &own.exit {
            self.reach(step);
            self.emit_step(step);
        }
        for slot in kept {
            let global = self.global(slot);
            self.exported[global] = Some(self.register(slot));
        }
    }

    /// What is written from now on comes from the line of `step`.
    fn reach(&mut self, step: &Step) {
        self.lines.source_line = step.line(self.selected.function).unwrap_or(0);
        self.write_notes_before(self.lines.source_line);
    }

    fn emit_step(&mut self, step: &Step) {
        let tiling = self.tiling();
        for (value, location) in step.demands() {
            self.ensure(tiling.slot_of(value, location).expect("every root is covered"));
        }
        match step {
            Step::Compute(value) => {
                let Some(class) =
                    tiling.graph.class_of(*value).filter(|&class| tiling.graph.facts(class).width > 0)
                else {
                    return;
                };
                if self.lines.has_locations() {
                    self.credit_halves(class);
                }
                for slot in
                    self.selected.tables.location_ids().filter_map(|location| tiling.slot_at(class, location))
                {
                    if self.is_live(slot) && self.standing(slot) != Standing::Copy {
                        self.ensure(slot);
                    }
                }
            }
            Step::Fixed(fixed) => self.write_fixed(fixed),
            Step::Access(_) | Step::Effect(_) => {}
        }
    }

    fn tiling(&self) -> &'s BlockTiling {
        &self.selected.linked.blocks[self.block.index()]
    }

    fn global(&self, slot: u32) -> Slot {
        self.selected.linked.slot(self.block, slot)
    }

    pub(super) fn is_live(&self, slot: u32) -> bool {
        self.selected.cover.references[self.global(slot)] > 0
    }

    fn chosen(&self, slot: u32) -> &'s Candidate {
        self.selected.linked.candidate(self.block, self.selected.cover.choices[self.global(slot)])
    }

    fn standing(&self, slot: u32) -> Standing {
        self.selected.linked.problem.candidates[self.selected.cover.choices[self.global(slot)]].standing
    }

    fn location(&self, slot: u32) -> Option<LocationId> {
        self.tiling().slots[slot as usize].location
    }

    fn flag(&self, location: Option<LocationId>) -> Option<&'s str> {
        self.selected.tables[location?].flag.as_deref()
    }

    fn tile(&self, slot: u32) -> Option<&'s Tile> {
        if let Recipe::Tile(tile) = self.chosen(slot).recipe {
            Some(&self.selected.tables.tiles[tile as usize])
        } else {
            None
        }
    }

    /// Emits `root` and whatever it still needs. A flag only gets its operands ready.
    fn ensure(&mut self, root: u32) {
        let mut stack: SmallVec<[u32; 16]> = [root].into_iter().collect();
        while let Some(&slot) = stack.last() {
            let operands = self.tiling().args(self.chosen(slot)).iter().filter_map(Arg::slot);
            let missing = operands.filter(|&operand| !self.is_done[self.global(operand)]);
            // A flag comes last, so that the other operands do not overwrite it.
            if let Some(operand) = missing.min_by_key(|&operand| self.flag(self.location(operand)).is_some())
            {
                stack.push(operand);
                continue;
            }
            stack.pop();
            let global = self.global(slot);
            if !std::mem::replace(&mut self.is_done[global], true) && self.flag(self.location(slot)).is_none()
            {
                self.write_instruction(slot);
            }
        }
    }

    fn origin(&self, mut slot: u32) -> Origin {
        loop {
            let candidate = self.chosen(slot);
            let first_operand = || self.tiling().args(candidate)[0].source;
            match (candidate.recipe, self.tile(slot)) {
                (_, Some(Tile { instruction: Some(_), result, .. })) => return Origin::Result(slot, *result),
                (Recipe::Tile(_), _) => slot = first_operand(),
                (Recipe::Result(result), _) => return Origin::Result(first_operand(), result),
                (Recipe::Given(value), _) => return Origin::Given(value),
                (Recipe::LiveIn(_), _) => {
                    let source =
                        self.selected.linked.problem.operands(self.selected.cover.choices[self.global(slot)])
                            [0];
                    return Origin::Register(
                        self.exported[source].expect("a definition comes before its uses"),
                    );
                }
            }
        }
    }

    fn register(&mut self, slot: u32) -> Register {
        match self.origin(slot) {
            Origin::Register(register) => register,
            Origin::Given(value) => self.given_register(value),
            Origin::Result(maker, result) => {
                self.lines.read(self.made_by[self.global(maker)].expect("operands come first"), result)
            }
        }
    }

    /// The register of `slot`, if it has been written already.
    pub(super) fn existing_register(&self, slot: u32) -> Option<Register> {
        let is_given = || matches!(self.chosen(slot).recipe, Recipe::Given(_) | Recipe::LiveIn(_));
        if !self.is_live(slot) || !self.is_done[self.global(slot)] && !is_given() {
            return None;
        }
        match self.origin(slot) {
            Origin::Register(register) => Some(register),
            Origin::Given(value) => self.given.get(&value).copied(),
            Origin::Result(maker, result) => self.lines.peek(self.made_by[self.global(maker)]?, result),
        }
    }

    /// Leaves the value of `slot` in its flag, for an instruction that follows at once.
    fn set_flag(&mut self, slot: u32) {
        let Origin::Result(maker, _) = self.origin(slot) else { unreachable!("a flag never crosses blocks") };
        let global = self.global(maker);
        if self.flag_holder != Some(global) {
            self.made_by[global].into_iter().for_each(|earlier| self.lines.drop_if_unread(earlier));
            self.write_instruction(maker);
        }
        self.made_by[global].into_iter().for_each(|line| self.lines.read_flag(line));
    }

    fn write_instruction(&mut self, slot: u32) {
        let (tables, tiling) = (self.selected.tables, self.tiling());
        let Some(tile @ Tile { instruction: Some(id), .. }) = self.tile(slot) else { return };
        let (instruction, args) = (&tables.instructions[*id], tiling.args(self.chosen(slot)));
        let Some((last, setup)) = instruction.lines.split_last() else { return };
        let flag_read =
            args.iter().find_map(|arg| Some((arg.slot()?, self.flag(self.location(arg.slot()?))?)));
        if let Some((operand, _)) = flag_read {
            self.set_flag(operand);
        }
        let temporaries: SmallVec<[Register; 4]> =
            (0..instruction.temporaries).map(|_| self.lines.new_register()).collect();
        for pieces in setup {
            self.lines.start();
            self.write_pieces(pieces, args, &temporaries);
        }

        let (line, global) = (self.lines.start(), self.global(slot));
        self.lines.fills(global);
        let key = tiling.slots[slot as usize];
        self.credited_lines.get(&key.class).into_iter().for_each(|&line| self.lines.credit(line));
        let width = tiling.graph.facts(key.class).width;
        let mut flag_written = self.flag(instruction.clobbers);
        for (index, result) in (0..).zip(&instruction.results) {
            let (location, width) = match key.location {
                Some(location) if index == tile.result => (location, width),
                _ => (result.location, result.width.unwrap_or(width)),
            };
            flag_written = flag_written.or(self.flag(Some(location)));
            let has_register = width > 0 && self.flag(Some(location)).is_none();
            self.lines.define(has_register.then(|| self.class(location, width)));
        }
        self.lines.end_definitions();
        self.write_pieces(last, args, &temporaries);
        self.lines.set_flags(flag_written, flag_read.map(|(_, flag)| flag));
        if let Some(access) = args
            .iter()
            .find(|arg| arg.holder == Holder::Access)
            .and_then(|arg| tiling.graph.facts(arg.class()).access())
        {
            let lanes = if access.per_lane { tables.span().unwrap_or(1) } else { 1 };
            self.lines.text().push_str(" :: ");
            self.selected.function.accesses[&access.time].write_part(
                access.skipped.into(),
                u32::from(access.bits) * u32::from(lanes),
                self.lines.text(),
            );
        }
        self.made_by[global] = Some(line);
        if flag_written.is_some() {
            self.flag_holder = Some(global);
        }
    }

    fn write_pieces(&mut self, pieces: &[Piece], args: &[Arg], temporaries: &[Register]) {
        for piece in pieces {
            match piece {
                Piece::Text(text) => self.lines.text().push_str(text),
                Piece::Temporary(index) => self.lines.write_register(temporaries[usize::from(*index)]),
                Piece::Operand(index) => self.write_operand(&args[usize::from(*index)]),
            }
        }
    }

    fn write_operand(&mut self, arg: &Arg) {
        let (tables, function, graph) = (self.selected.tables, self.selected.function, &self.tiling().graph);
        let form = &tables.forms[usize::from(arg.form)];
        self.lines.text().push_str(&form.prefix);
        match arg.holder {
            Holder::Location(_) => {
                let register = self.register(arg.source);
                self.lines.write_register(register);
            }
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
                self.lines
                    .text()
                    .push_str(spelling.map_or(itoa::Buffer::new().format(number), |(_, text)| text));
            }
            Holder::Register(register) => {
                self.lines.text().push_str(&tables.registers[usize::from(register)].1)
            }
            Holder::Symbol => {
                self.lines.text().push_str(&function.symbols[graph.nodes(arg.class())[0].payload() as usize])
            }
            Holder::Access => {}
        }
        self.lines.text().push_str(&form.suffix);
    }

    fn write_fixed(&mut self, fixed: &Fixed) {
        let mut lines_left: usize = fixed.text.iter().map(|text| text.matches('\n').count()).sum();
        self.start_fixed_line(fixed, lines_left);
        for (index, text) in fixed.text.iter().enumerate() {
            for (position, piece) in text.split('\n').enumerate() {
                if position > 0 {
                    lines_left -= 1;
                    self.start_fixed_line(fixed, lines_left);
                }
                self.lines.text().push_str(piece);
            }
            let used = fixed.uses.get(index);
            if let Some(slot) = used.and_then(|&(value, location)| self.tiling().slot_of(value, location)) {
                let register = self.register(slot);
                self.lines.write_register(register);
            }
        }
        self.flag_holder = None;
    }

    fn start_fixed_line(&mut self, fixed: &Fixed, lines_left: usize) {
        self.lines.start();
        for &(value, location) in fixed.defs.iter().filter(|_| lines_left == 0) {
            let register = self.given_register(value);
            self.lines.define_as(register, self.class(location, self.selected.function.facts(value).width));
        }
        self.lines.end_definitions();
    }
}
