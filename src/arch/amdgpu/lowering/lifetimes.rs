//! Keeps lifetime markers, by which llc lets stack objects share a place.
//!
//! llc needs the alloca behind each marked object, and finds it by name when it reads MIR. So an unnamed alloca is given one.

use std::collections::BTreeMap;

use super::AmdgpuLowering;
use crate::error::Result;
use crate::llvm::mir::{Edits, IrType, Record, alloca_name};
use crate::machine::text::{find_outside, split_outside, without_object_name};
use crate::machine::{Instr, OwnedInstr, OwnedOperand};
use crate::select::import::Importer;
use crate::select::target::Source;

pub struct StackObjects<'a> {
    /// By the object's number: the alloca, as the IR spells it.
    allocas: BTreeMap<u64, &'a str>,
}

impl AmdgpuLowering<'_, '_> {
    /// A marker whose alloca is not known is left out. Its object then has a place of its own.
    pub(super) fn import_lifetime_marker(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
    ) -> Result<()> {
        let objects = self.stack_objects.get_or_insert_with(|| StackObjects::new(self.source));
        let object = without_object_name(instr.operand(0)?.symbol()?);
        let number = object.strip_prefix("%stack.").and_then(|number| number.parse().ok());
        if number.is_some_and(|number| objects.allocas.contains_key(&number)) {
            let marker =
                OwnedInstr::new(instr.opcode.to_owned()).with(OwnedOperand::address_of(object.to_owned()));
            importer.builder.push_effect([marker]);
        }
        Ok(())
    }
}

impl<'a> StackObjects<'a> {
    /// The IR translator makes an object for each alloca of fixed size in the entry block, in order.
    fn new(source: Source<'_, 'a>) -> Self {
        let lines = source.ir.iter().flat_map(|ir| ir.body_lines()).enumerate();
        let entry_block = lines.take_while(|&(position, line)| position == 0 || !line.ends_with(':'));
        let allocas: Vec<_> = entry_block.filter_map(|(_, line)| fixed_alloca(line, source)).collect();
        let objects: Vec<_> = source
            .fields
            .records("stack")
            .filter(|object| object.value("type") != Some("variable-sized"))
            .collect();
        let agree = |(object, &(alloca, size)): (&Record<'_>, &(&str, Option<u64>))| {
            is_unnamed(alloca) == object.value("name").is_none_or(str::is_empty)
                && size.is_none_or(|size| object.number("size") == Some(size.max(1)))
        };
        let is_understood = objects.len() == allocas.len() && objects.iter().zip(&allocas).all(agree);
        let pairs = objects
            .iter()
            .zip(allocas)
            .filter_map(|(object, (alloca, _))| Some((object.number("id")?, alloca)));
        Self { allocas: pairs.filter(|_| is_understood).collect() }
    }

    pub fn unnamed_allocas(&self) -> impl Iterator<Item = String> {
        self.allocas.values().filter(|alloca| is_unnamed(alloca)).map(|&alloca| alloca.to_owned())
    }

    pub fn edit_fields(&self, source: Source<'_, '_>, edits: &mut Edits) {
        let named = |object: Record<'_>| match object.number("id").and_then(|id| self.allocas.get(&id)) {
            Some(alloca) if is_unnamed(alloca) => {
                let others = split_outside(object.0, b',').filter(|entry| !entry.starts_with("name:"));
                format!("\n  - {{ {}, name: {} }}", Vec::from_iter(others).join(", "), alloca_name(alloca))
            }
            _ => format!("\n  - {{{}}}", object.0),
        };
        if self.unnamed_allocas().next().is_some() {
            edits.set(&["stack"], source.fields.records("stack").map(named).collect::<String>());
        }
    }
}

/// If `line` allocates a fixed size: its result, and its size if the type is one that eggsel can lay out.
fn fixed_alloca<'a>(line: &'a str, source: Source<'_, '_>) -> Option<(&'a str, Option<u64>)> {
    let (result, operation) = line.split_at(find_outside(line, |_, byte| byte == b' ')?);
    let mut operands = split_outside(operation.strip_prefix(" = alloca ")?, b',');
    let size = IrType::parse(&mut operands.next()?, source.module).map(|ty| ty.size());
    let count = match operands.next().filter(|operand| operand.starts_with('i')) {
        Some(count) => count.rsplit(' ').next()?.parse().ok()?,
        None => 1,
    };
    Some((result, size.and_then(|size| size.checked_mul(count))))
}

fn is_unnamed(alloca: &str) -> bool {
    alloca.trim_start_matches('%').starts_with(|first: char| first.is_ascii_digit())
}
