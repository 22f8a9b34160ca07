//! Gives an address to all that a function reaches, and the data its contents, as a linker and a loader would.

use std::collections::{BTreeMap, BTreeSet};

use crate::arch::amdgpu::assembly::{AssemblyFile, Evaluator, Statement, Value, name_in_ir, symbols_in};
use crate::arch::amdgpu::launch::{SCRATCH_MEMORY, SymbolLayout};
use crate::arch::amdgpu::wave::Resource;
use crate::verify::execute::{MAX_MEMORY_BYTES, Stop};

/// The address of each function that `entry` reaches, by its position in the file.
pub fn link(
    file: &AssemblyFile<'_>,
    entry: usize,
    layout: &mut SymbolLayout,
) -> Result<BTreeMap<usize, u64>, Stop> {
    let (mut functions, mut objects, mut seen) = (BTreeMap::new(), Vec::new(), BTreeSet::new());
    let mut pending = vec![file.functions[entry].name];
    while let Some(name) = pending.pop() {
        if !seen.insert(name) {
            continue;
        }
        if let Some(definition) = file.definition(name) {
            pending.extend(symbols_in(definition));
        } else if let Some(&(index, _)) = file.labels.get(name) {
            let function = &file.functions[index];
            if functions.insert(index, layout.add(name_in_ir(function.name), function.end)).is_none() {
                let refers = |text: &&str| {
                    text.contains('@') || text.starts_with("s_call") || text.starts_with("s_branch")
                };
                let lines = function.lines.iter().map(|line| line.text).filter(refers);
                let last_operands = lines.filter_map(|text| Statement::parse(text).operands.pop());
                pending.extend(last_operands.flat_map(|operand| {
                    symbols_in(if let Value::Text(text) = operand.value { text } else { "" })
                }));
            }
        } else {
            let address = layout.add(name_in_ir(name), MAX_MEMORY_BYTES);
            if let Some(data) = file.objects.get(name) {
                pending.extend(data.iter().filter_map(|datum| datum.expression()).flat_map(symbols_in));
                objects.push((name, address, data));
            }
        }
    }
    let placed = layout.clone();
    let linker = |name: &str| address_of(name, file, &placed);
    let evaluator = Evaluator::new(file, &linker, false);
    for (name, address, data) in objects {
        let mut bytes = Vec::new();
        let unknown = || Stop::unsupported(format!("the simulator cannot work out the contents of `{name}`"));
        data.iter().try_for_each(|datum| datum.append_to(&mut bytes, &evaluator)).ok_or_else(unknown)?;
        layout.fill(address, bytes);
    }
    Ok(functions)
}

/// The address of a symbol or a label, and that of its entry in the global offset table.
pub fn address_of(name: &str, file: &AssemblyFile<'_>, layout: &SymbolLayout) -> Option<(u64, u64)> {
    // Without HSA, the driver fills these in.
    if let Some(word @ ("0" | "1")) = name.strip_prefix("SCRATCH_RSRC_DWORD") {
        return Some((
            (Resource::for_scratch(SCRATCH_MEMORY) >> if word == "1" { 32 } else { 0 }) as u32 as u64,
            0,
        ));
    }
    let (symbol, offset) =
        file.labels.get(name).map_or((name, 0), |&(index, offset)| (file.functions[index].name, offset));
    layout.linked(name_in_ir(symbol)).map(|(address, entry)| (address + offset, entry))
}
