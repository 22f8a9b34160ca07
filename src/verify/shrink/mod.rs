//! Makes a generic function small while it keeps some property, such as being miscompiled.

mod body;
mod steps;

use crate::error::{Error, Result};
use crate::llvm::mir::{Edits, Fields, Module};
use crate::machine::text::find_outside;

use body::EditableBody;

struct Shrinker<'r> {
    /// The text before the function's fields.
    leader: String,
    fields: Fields<'r>,
    best: EditableBody,
    holds: &'r dyn Fn(&str) -> bool,
}

/// The smallest file found for which the property `holds`, and its number of instructions.
/// `text` has one function, and the property holds for it.
pub fn shrink(text: &str, holds: &dyn Fn(&str) -> bool) -> Result<(String, usize)> {
    let module = Module::parse(text)?;
    let document = module.functions.first().ok_or_else(|| Error::invalid("there is no function"))?;
    let (_, fields, body) = document.read()?;
    let mut shrinker =
        Shrinker { leader: document.leader.to_owned(), best: EditableBody::new(&body), fields, holds };
    shrinker.drop_ir_body();
    loop {
        let before = shrinker.best.size();
        shrinker.round();
        if shrinker.best.size() == before {
            break;
        }
    }
    let reduced = shrinker.file(&shrinker.leader, &shrinker.best);
    Ok(if holds(&reduced) {
        (reduced, shrinker.best.size())
    } else {
        (text.to_owned(), instruction_count(text)?)
    })
}

/// Of all functions in a MIR file.
pub fn instruction_count(text: &str) -> Result<usize> {
    let count = |document: &crate::llvm::mir::Document<'_>| {
        let body = document.fields().get("body").map(|_| document.fields().body()).transpose()?;
        Ok(body.map_or(0, |body| body.instrs().count()))
    };
    Module::parse(text)?.functions.iter().map(count).sum()
}

impl Shrinker<'_> {
    /// The steps that can remove most come first.
    fn round(&mut self) {
        let straight: Vec<_> =
            [true, false].into_iter().filter_map(|first| self.best.straightened(first)).collect();
        // The wrong value may feed only a branch, and die when the blocks are joined. So try each value as an output.
        for variant in &straight[..if self.best.blocks.len() > 1 { straight.len() } else { 0 }] {
            let others = variant.outputs().split_last().map_or(Vec::new(), |(_, others)| others.to_vec());
            if self.take_first([variant.clone()]) || self.take_first(variant.without(&others).redirections())
            {
                break;
            }
        }
        let mut span = self.best.outputs().len().next_power_of_two();
        while span > 0 {
            for start in (0..self.best.outputs().len()).step_by(span).rev() {
                let outputs = self.best.outputs();
                let dropped: Vec<_> = outputs.into_iter().skip(start).take(span).collect();
                self.take_first([self.best.without(&dropped)]);
            }
            span /= 2;
        }
        self.take_first(self.best.clone().redirections());
        // Positions count from the end, since a simplification removes only earlier instructions.
        let mut passed = 0;
        while let Some(position) = self.best.size().checked_sub(passed + 1) {
            passed += usize::from(!self.take_first(self.best.simplifications(position)));
        }
    }

    /// Returns whether one of `variants` was smaller, and kept the property.
    fn take_first(&mut self, variants: impl IntoIterator<Item = EditableBody>) -> bool {
        let tidy = |mut variant: EditableBody| {
            variant.remove_dead_code();
            variant
        };
        let is_better = |variant: &EditableBody| {
            variant.size() < self.best.size() && (self.holds)(&self.file(&self.leader, variant))
        };
        let better = variants.into_iter().map(tidy).find(is_better);
        better.map(|variant| self.best = variant).is_some()
    }

    /// Empties the IR's body, which no longer matches the MIR. It stays if stack objects name its allocas.
    fn drop_ir_body(&mut self) {
        if self.fields.records("stack").next().is_some() {
            return;
        }
        let (mut leader, mut is_inside) = (String::new(), false);
        for line in self.leader.split_inclusive('\n') {
            is_inside &= line.trim() != "}";
            let text = line.trim();
            let declares_intrinsic = text.starts_with("declare ") && text.contains(" @llvm.");
            let is_needless = is_inside || declares_intrinsic || text.is_empty() || text.starts_with(';');
            leader += if is_needless { "" } else { line };
            if line.trim_start().starts_with("define ") && line.trim_end().ends_with('{') {
                is_inside = true;
                leader += "    unreachable\n";
            }
        }
        let mut variant = self.best.clone();
        variant.instrs_mut().for_each(|instr| instr.memory = without_ir_values(&instr.memory).into());
        if (self.holds)(&self.file(&leader, &variant)) {
            (self.leader, self.best) = (leader, variant);
        }
    }

    fn file(&self, leader: &str, variant: &EditableBody) -> String {
        let (body, mut edits, mut out) = (variant.text(), Edits::default(), leader.to_owned());
        edits.forget_registers(self.fields.records("liveins").filter_map(|record| record.value("reg")));
        edits.set(&["body"], body);
        edits.apply(&self.fields, &mut out);
        out + "...\n"
    }
}

/// A memory operand without its `from %ir.name`.
fn without_ir_values(memory: &str) -> String {
    let found =
        [" from %ir.", " into %ir.", " on %ir."].into_iter().filter_map(|words| memory.find(words)).min();
    let Some((front, back)) = found.map(|at| memory.split_at(at)) else { return memory.to_owned() };
    let end = find_outside(back, |_, byte| matches!(byte, b',' | b')')).unwrap_or(back.len());
    front.to_owned() + &without_ir_values(&back[end..])
}
