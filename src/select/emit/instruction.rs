//! Writes one chosen or fixed instruction, with its results and its operands.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::{Emitter, Register};
use crate::rules::lang::{Holder, Piece, Tile};
use crate::rules::rewrite::match_value;
use crate::rules::term::{Graph, sign_extend};
use crate::select::ssa::Fixed;
use crate::select::tile::Arg;

impl Emitter<'_> {
    pub(super) fn write_instruction(&mut self, slot: u32) {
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
                Piece::Field(index) => {
                    let form = args[usize::from(*index)].form;
                    self.lines.text().push_str(&self.selected.tables.forms[usize::from(form)].field);
                }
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

    pub(super) fn write_fixed(&mut self, fixed: &Fixed) {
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
