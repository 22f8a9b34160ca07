//! Blocks, branches, switches and phis.

use super::Statement;
use super::cursor::Cursor;
use super::function::{FunctionTranslator, MirBlock};
use super::values::{BOOLEAN, TypedRegister};
use crate::error::{Error, Result};

/// A phi that is written after all the blocks. Only then are its predecessors known, since a block of the IR
/// may become several.
pub struct PendingPhi {
    block: usize,
    line: u32,
    result: TypedRegister,
    /// By the block of the IR that each comes from.
    inputs: Vec<(usize, TypedRegister)>,
}

fn label_of(statement: &str) -> Option<&str> {
    statement.strip_suffix(':').filter(|label| label.starts_with('"') || !label.contains(' '))
}

impl<'f> FunctionTranslator<'f> {
    /// Translates the statements of the function's body.
    pub fn blocks(&mut self, body: &'f [Statement]) -> Result<()> {
        self.declare(body)?;
        self.block = 1;
        let mut is_open = false;
        for (index, (line, statement)) in body.iter().enumerate() {
            self.line = *line;
            let unended = || {
                Error::invalid("the block before this does not end in a branch or a return").at_line(*line)
            };
            match label_of(statement) {
                Some(_) if is_open => return Err(unended()),
                Some(label) => (self.block, is_open) = (self.labels[label], true),
                None if !is_open && index > 0 => {
                    return Err(Cursor(statement).expected("a label").at_line(*line));
                }
                None => is_open = !self.statement(statement).map_err(|error| error.at_line(*line))?,
            }
        }
        if is_open || body.is_empty() {
            return Err(
                Error::invalid("the last block does not end in a branch or a return").at_line(self.line)
            );
        }
        self.block = 0;
        self.jump(1);
        self.write_phis()
    }

    /// Records the labels and the names of values first, since they may be used before they are defined.
    fn declare(&mut self, body: &'f [Statement]) -> Result<()> {
        if body.first().is_none_or(|(_, first)| label_of(first).is_none()) {
            self.add_label(self.header.next_number());
        }
        for (line, statement) in body {
            let mut cursor = Cursor(statement);
            let is_new = match (label_of(statement), cursor.name("%")) {
                (Some(label), _) => self.add_label(label.to_owned()),
                (None, Ok(name)) if cursor.eat("=") => {
                    self.definitions.insert(name, cursor.0.trim_start()).is_none()
                        && !self.registers.contains_key(name)
                }
                (None, _) => true,
            };
            if !is_new {
                return Err(Error::invalid("this name is defined twice").at_line(*line));
            }
        }
        Ok(())
    }

    /// Adds a block for `label`. Returns false if the label is taken.
    fn add_label(&mut self, label: String) -> bool {
        let number = self.blocks.len();
        self.blocks.push(MirBlock { label: number, ..MirBlock::default() });
        self.labels.insert(label, number).is_none()
    }

    /// Adds another MIR block for the current IR block, and returns its number.
    pub fn add_block(&mut self) -> usize {
        self.blocks.push(MirBlock { label: self.blocks[self.block].label, ..MirBlock::default() });
        self.blocks.len() - 1
    }

    /// Translates one statement. Returns whether it ends its block.
    fn statement(&mut self, statement: &'f str) -> Result<bool> {
        let mut cursor = Cursor(statement);
        let name = cursor.starts_with("%").then(|| cursor.name("%")).transpose()?;
        name.map_or(Ok(()), |_| cursor.expect("="))?;
        cursor.words_among(&["tail", "musttail", "notail"]);
        match cursor.word() {
            "br" => self.br(&mut cursor)?,
            "switch" => self.switch(&mut cursor)?,
            "ret" => self.ret(&mut cursor)?,
            "unreachable" => {}
            opcode => {
                match (name, self.instruction(opcode, name, &mut cursor)?) {
                    (Some(name), Some(value)) => self.name(name, &value)?,
                    (Some(name), None) => {
                        return Err(Error::invalid(format!("this gives `%{name}` no value")));
                    }
                    (None, _) => {}
                }
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn label(&self, cursor: &mut Cursor<'_>) -> Result<usize> {
        let name = cursor.name("%")?;
        self.labels.get(name).copied().ok_or_else(|| Error::invalid(format!("there is no block `%{name}`")))
    }

    fn destination(&self, cursor: &mut Cursor<'_>) -> Result<usize> {
        cursor.eat(",");
        cursor.expect("label")?;
        self.label(cursor)
    }

    pub fn jump(&mut self, to: usize) {
        self.blocks[self.block].successors.push(to);
        self.emit(format!("G_BR %bb.{to}"));
    }

    pub fn branch(&mut self, condition: &TypedRegister, taken: usize, other: usize) {
        if taken != other {
            self.blocks[self.block].successors.push(taken);
            self.emit(format!("G_BRCOND {condition}, %bb.{taken}"));
        }
        self.jump(other);
    }

    fn br(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        if cursor.starts_with("label") {
            return self.destination(cursor).map(|to| self.jump(to));
        }
        let condition = self.typed_value(cursor)?;
        let (taken, other) = (self.destination(cursor)?, self.destination(cursor)?);
        self.branch(&condition, taken, other);
        Ok(())
    }

    /// Lowers a `switch` to a chain of comparisons.
    fn switch(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let (value, default) = (self.typed_value(cursor)?, self.destination(cursor)?);
        cursor.expect("[")?;
        while !cursor.eat("]") {
            let (case, taken, next) =
                (self.typed_value(cursor)?, self.destination(cursor)?, self.add_block());
            let matches = self.compute(&BOOLEAN, format!("G_ICMP intpred(eq), {value}, {case}"))?;
            self.branch(&matches, taken, next);
            self.block = next;
        }
        self.jump(default);
        Ok(())
    }

    pub fn phi(&mut self, cursor: &mut Cursor<'_>) -> Result<TypedRegister> {
        let (ty, mut inputs) = (cursor.ty(self.module)?, Vec::new());
        while cursor.eat("[") {
            let value = self.value(cursor, &ty)?;
            cursor.expect(",")?;
            inputs.push((self.label(cursor)?, value));
            cursor.expect("]")?;
            cursor.eat(",");
        }
        let result = self.fresh(&ty);
        self.phis.push(PendingPhi { block: self.block, line: self.line, result: result.clone(), inputs });
        Ok(result)
    }

    fn write_phis(&mut self) -> Result<()> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for from in self.reachable_blocks() {
            self.blocks[from].successors.iter().for_each(|&to| predecessors[to].push(from));
        }
        for PendingPhi { block, line, result, inputs } in std::mem::take(&mut self.phis) {
            let input = |&from: &usize| {
                let value = inputs.iter().find(|(label, _)| *label == self.blocks[from].label);
                let missing =
                    || Error::invalid("this phi has no value for one of the blocks before it").at_line(line);
                Ok(format!("{}, %bb.{from}", value.ok_or_else(missing)?.1))
            };
            let inputs = predecessors[block].iter().map(input).collect::<Result<Vec<_>>>()?;
            let ty = self.mir_type(&result.ty).map_err(|error| error.at_line(line))?;
            self.blocks[block].phis.push((line, format!("{result}:_({ty}) = G_PHI {}", inputs.join(", "))));
        }
        Ok(())
    }

    /// Returns the blocks that the entry can reach, in the order of their numbers.
    pub fn reachable_blocks(&self) -> Vec<usize> {
        let (mut is_reached, mut pending) = (vec![false; self.blocks.len()], vec![0]);
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut is_reached[block], true) {
                pending.extend(&self.blocks[block].successors);
            }
        }
        (0..self.blocks.len()).filter(|&block| is_reached[block]).collect()
    }
}
