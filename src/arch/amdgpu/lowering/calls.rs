//! Calls, tail calls and inline assembly: instructions that arrive chosen, with operands of their own.

use super::Function;
use super::draft::{Behaviour, Draft, Field};
use crate::error::{Error, Result};
use crate::llvm::mir::{Block, Instr, Operand, OperandKind};
use crate::rules::lang::LocationId;
use crate::rules::term::{Graph, Id, Op, Width};
use crate::select::import::Importer;

/// A call whose arguments are being put in place. They wait here, so that a waterfall loop can repeat them.
pub struct Outgoing {
    start: String,
    pub arguments: Vec<(String, Id, LocationId)>,
}

impl Outgoing {
    fn draft(self) -> Draft {
        let mut draft = Draft::default();
        draft.line(self.start);
        for (register, value, location) in self.arguments {
            draft.line(format!("{register} = COPY ")).value(value, location);
        }
        draft
    }
}

impl Function<'_, '_> {
    /// Says whether `instr` was one of these.
    pub(super) fn import_call(&mut self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<bool> {
        match instr.opcode {
            "ADJCALLSTACKUP" => {
                self.outgoing = Some(Outgoing { start: instr.to_string(), arguments: Vec::new() })
            }
            "G_SI_CALL" => self.call(importer, instr)?,
            // A call has ended its own sequence; a tail call comes after its end.
            "ADJCALLSTACKDOWN" => {
                if let Some(outgoing) = self.outgoing.take() {
                    outgoing.draft().line(instr).push(importer, &[], Behaviour::EFFECT);
                }
            }
            "INLINEASM" => self.inline_assembly(importer, instr)?,
            opcode if opcode.starts_with("SI_TCRETURN") || opcode.starts_with("SI_CS_CHAIN_TC") => {
                let mut draft = Draft::default();
                let fields = instr.uses().iter().map(|operand| self.passed(importer, &mut draft, operand));
                let fields = fields.collect::<Result<Vec<_>>>()?;
                importer.push_exit(draft.line(opcode).operands(fields).take());
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn call(&mut self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<()> {
        let block = &importer.body.blocks[importer.builder.block()];
        let end =
            block.instrs.iter().find(|other| other.line > instr.line && other.opcode == "ADJCALLSTACKDOWN");
        let (Some(outgoing), Some(end)) = (self.outgoing.take(), end) else {
            return Err(Error::invalid("a call must stand between ADJCALLSTACKUP and ADJCALLSTACKDOWN"));
        };
        let callee = importer.slice(instr.operand(0)?, 0, 64)?;
        let mut draft = outgoing.draft();
        draft.line(format!("{} = SI_CALL ", instr.def(0)?.text)).value(callee, self.sgpr);
        instr.uses()[1..].iter().for_each(|operand| _ = draft.text(", ").text(operand.text));
        let mut results = Vec::new();
        for register in written_registers(instr) {
            let (width, temporary) = (self.physical(register)?.1, self.temporary("returned"));
            draft.line(format!("{temporary}:{} = COPY {register}", self.class(self.vgpr, width)?));
            results.push((register, width, temporary));
        }
        draft.line(end).push(importer, &[], Behaviour::EFFECT);
        self.has_calls = true;
        self.written.clear();
        for (register, width, temporary) in results {
            let value = self.adopt(importer, &temporary, width, self.vgpr);
            self.written.push((register.to_owned(), value));
        }
        Ok(())
    }

    fn inline_assembly(&mut self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<()> {
        let (mut draft, mut fields, mut results) = (Draft::default(), Vec::new(), Vec::new());
        for operand in instr.uses() {
            if operand.register().is_some() && operand.text.starts_with("def ") {
                let (class, location, width) = self.class_of(importer, operand)?;
                let (flags, temporary) =
                    (operand.text.split('%').next().unwrap_or(""), self.temporary("output"));
                fields.push(Field::Text(format!("{flags}{temporary}:{class}")));
                results.push((operand, temporary, width, location));
            } else {
                fields.push(self.passed(importer, &mut draft, operand)?);
            }
        }
        draft.line("INLINEASM").operands(fields).push(importer, &[], Behaviour::EFFECT);
        self.written.clear();
        // The others are clobbers.
        let block = &importer.body.blocks[importer.builder.block()];
        for register in written_registers(instr).filter(|&register| is_copied_later(block, instr, register)) {
            let (location, width) = self.physical(register)?;
            let value = self.adopt(importer, register, width, location);
            self.written.push((register.to_owned(), value));
        }
        for (operand, temporary, width, location) in results {
            let value = self.adopt(importer, &temporary, width, location);
            importer.define(operand, &[value])?;
        }
        Ok(())
    }

    /// Makes a value of what an earlier line left in `register`.
    pub(super) fn adopt(
        &self,
        importer: &mut Importer<'_, '_>,
        register: &str,
        width: Width,
        location: LocationId,
    ) -> Id {
        let behaviour = Behaviour { is_pure: true, uniform: Some(location == self.sgpr) };
        Draft::default().line("COPY ").text(register).define(importer, width, location, behaviour)
    }

    /// An operand as it is, but a virtual register by a copy in the class that the input gives it.
    fn passed(
        &mut self,
        importer: &mut Importer<'_, '_>,
        draft: &mut Draft,
        operand: &Operand<'_>,
    ) -> Result<Field> {
        if operand.register().is_none() {
            return Ok(Field::text(operand.text));
        }
        let (class, location, width) = self.class_of(importer, operand)?;
        let value = importer.value(operand)?;
        let value = importer.resize(value, width, Op::ANYEXT);
        let field = match location {
            _ if location == self.sgpr => Field::Value(self.first_lane(importer, value)?, location),
            _ if location == self.vgpr => self.in_vgprs(importer, value)?,
            _ => Field::Value(value, location),
        };
        let temporary = self.temporary("input");
        draft.line(format!("{temporary}:{class} = COPY ")).field(&field);
        let tie =
            operand.text.find("(tied-def").and_then(|at| operand.text[at..].split_inclusive(')').next());
        Ok(Field::Text(temporary + tie.unwrap_or("")))
    }

    /// The class that the input gives a virtual register, with its location and width.
    fn class_of(
        &self,
        importer: &mut Importer<'_, '_>,
        operand: &Operand<'_>,
    ) -> Result<(String, LocationId, Width)> {
        let mut defs = self
            .source
            .body
            .instrs()
            .flat_map(Instr::defs)
            .filter(|def| def.register() == operand.register());
        let inline = defs.find_map(Operand::class).or(operand.class());
        let Some(class) = inline.or_else(|| self.source.listed_class(operand)).filter(|&class| class != "_")
        else {
            let value = importer.value(operand)?;
            let width = importer.builder.facts(value).width.next_multiple_of(32);
            return Ok((self.class(self.vgpr, width)?.to_owned(), self.vgpr, width));
        };
        let width = class.split('_').find_map(|part| part.parse().ok());
        let location = match width {
            _ if !class.starts_with(['v', 'a']) => Some(self.sgpr),
            Some(16) => self.tables.location_named("h"),
            _ => Some(self.vgpr),
        };
        match (location, width) {
            (Some(location), Some(width)) if self.class(location, width).is_ok() => {
                Ok((class.to_owned(), location, width))
            }
            _ => Err(Error::unsupported(format!("cannot select an operand of the class {class}"))),
        }
    }
}

fn written_registers<'a>(instr: &Instr<'a>) -> impl Iterator<Item = &'a str> {
    let is_written = |operand: &&Operand<'_>| {
        operand.kind == OperandKind::Physical && operand.text.starts_with("implicit-def")
    };
    instr.uses().iter().filter(is_written).map(Operand::bare)
}

fn is_copied_later(block: &Block<'_>, instr: &Instr<'_>, register: &str) -> bool {
    let mut later = block.instrs.iter().filter(|other| other.line > instr.line && other.opcode == "COPY");
    later.any(|copy| copy.uses().first().is_some_and(|from| from.bare() == register))
}
