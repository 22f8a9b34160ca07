//! Blocks, branches, switches and phis.

use super::Statement;
use super::cursor::Cursor;
use super::function::{FunctionTranslator, MirBlock};
use super::values::{BOOLEAN, TypedRegister};
use crate::error::{Error, Result};
use crate::llvm::mir::IrType;
use crate::rules::term::{Width, sign_extend};

const MAX_CASES_IN_CHAIN: usize = 6;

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
        self.scope.entry = self.blocks.len();
        self.declare(body)?;
        self.find_locals(body);
        self.block = self.scope.entry;
        let mut is_open = false;
        for (index, (line, statement)) in body.iter().enumerate() {
            self.line = *line;
            let unended = || {
                Error::invalid("the block before this does not end in a branch or a return").at_line(*line)
            };
            match label_of(statement) {
                Some(_) if is_open => return Err(unended()),
                Some(label) => {
                    (self.block, is_open) = (self.scope.labels[label], true);
                    self.assumed.clear();
                }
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
        self.assumed.clear();
        Ok(())
    }

    /// Records the labels and the names of values first, since they may be used before they are defined.
    fn declare(&mut self, body: &'f [Statement]) -> Result<()> {
        if body.first().is_none_or(|(_, first)| label_of(first).is_none()) {
            self.add_label(self.scope.header.next_number());
        }
        for (line, statement) in body {
            let mut cursor = Cursor(statement);
            let is_new = match (label_of(statement), cursor.name("%")) {
                (Some(label), _) => self.add_label(label.to_owned()),
                (None, Ok(name)) if cursor.eat("=") => {
                    self.scope.definitions.insert(name, cursor.0.trim_start()).is_none()
                        && !self.scope.registers.contains_key(name)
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
        self.scope.labels.insert(label, number).is_none()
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
        self.scope
            .labels
            .get(name)
            .copied()
            .ok_or_else(|| Error::invalid(format!("there is no block `%{name}`")))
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

    fn switch(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let (value, default, mut cases) = (self.typed_value(cursor)?, self.destination(cursor)?, Vec::new());
        cursor.expect("[")?;
        while !cursor.eat("]") {
            let (start, case) = (*cursor, self.typed_value(cursor)?);
            let (IrType::Leaf(leaf), Some(number)) = (&case.ty, case.number) else {
                return Err(start.expected("an integer"));
            };
            cases.push((sign_extend(number, leaf.bits() as Width), case, self.destination(cursor)?));
        }
        cases.sort_by_key(|case| case.0);
        self.search(&value, &cases, default)
    }

    /// Finds `value` among the sorted `cases`: by halving them, and then by trying each.
    fn search(
        &mut self,
        value: &TypedRegister,
        cases: &[(i128, TypedRegister, usize)],
        default: usize,
    ) -> Result<()> {
        if cases.len() > MAX_CASES_IN_CHAIN {
            let ((lower, upper), blocks) =
                (cases.split_at(cases.len() / 2), [self.add_block(), self.add_block()]);
            let is_lower = self.compute(&BOOLEAN, format!("G_ICMP intpred(slt), {value}, {}", upper[0].1))?;
            self.branch(&is_lower, blocks[0], blocks[1]);
            for (block, half) in blocks.into_iter().zip([lower, upper]) {
                self.block = block;
                self.search(value, half, default)?;
            }
            return Ok(());
        }
        for (_, case, taken) in cases {
            let (matches, next) =
                (self.compute(&BOOLEAN, format!("G_ICMP intpred(eq), {value}, {case}"))?, self.add_block());
            self.branch(&matches, *taken, next);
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

    pub fn write_phis(&mut self) -> Result<()> {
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
        self.write_locals(&predecessors)
    }

    /// Appends each block to the only one that leads to it, if that leads nowhere else. Selection works on one block at a
    /// time, and a loop can be pipelined only if it is one.
    pub fn join_blocks(&mut self) {
        let (reachable, mut entries) = (self.reachable_blocks(), vec![0; self.blocks.len()]);
        reachable.iter().flat_map(|&from| &self.blocks[from].successors).for_each(|&to| entries[to] += 1);
        for block in reachable.into_iter().skip(1) {
            let joined = std::iter::from_fn(|| {
                let &[next] = &self.blocks[block].successors[..] else { return None };
                (next != block && entries[next] == 1 && self.blocks[next].phis.is_empty()).then_some(())?;
                let MirBlock { lines, successors, .. } = std::mem::take(&mut self.blocks[next]);
                let own = &mut self.blocks[block];
                own.lines.pop();
                own.lines.extend(lines);
                own.successors = successors;
                Some(next)
            });
            let Some(last) = joined.last() else { continue };
            let (old, new) = (format!(", %bb.{last},"), format!(", %bb.{block},"));
            for successor in self.blocks[block].successors.clone() {
                for (_, text) in &mut self.blocks[successor].phis {
                    *text = format!("{text},").replace(&old, &new).trim_end_matches(',').to_owned();
                }
            }
        }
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
