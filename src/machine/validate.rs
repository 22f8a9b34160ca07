//! Checks that code is well-formed SSA. It knows no opcode but the phi; llc's verifier knows the rest.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BlockOf, InstrOf, OperandKind, OperandOf, RegisterFlags};

/// A virtual register, by its name or else by its index.
type Register<'b> = (&'b str, u32);
/// The position of a block, and of an instruction in it.
type Position = (usize, usize);

/// Returns the first fault in `blocks`.
pub fn validate<S: AsRef<str>>(blocks: &[BlockOf<S>]) -> Result<(), String> {
    let mut numbers = FxHashSet::default();
    if let Some(second) = blocks.iter().find(|block| !numbers.insert(block.number())) {
        return Err(format!("two blocks are called bb.{}", second.number()));
    }
    let definitions = definitions(blocks)?;
    for (position, block) in blocks.iter().enumerate() {
        let named = block.instrs.iter().flat_map(InstrOf::uses).filter_map(OperandOf::block);
        if let Some(missing) = block.listed_successors().chain(named).find(|number| !numbers.contains(number))
        {
            return Err(format!("{} names bb.{missing}, which does not exist", block.label));
        }
        if block.instrs.iter().skip_while(|instr| instr.is_phi()).any(InstrOf::is_phi) {
            return Err(format!("{} has a phi after another instruction", block.label));
        }
        for (at, instr) in block.instrs.iter().enumerate() {
            check_uses(instr, (position, at), &definitions)
                .map_err(|fault| format!("{fault}, in `{instr}`"))?;
        }
    }
    Ok(())
}

fn register<S: AsRef<str>>(operand: &OperandOf<S>) -> Option<Register<'_>> {
    let OperandKind::Virtual { index, name } = &operand.kind else { return None };
    // A line that was filled as text has the number of its register as a name.
    Some(match name.as_ref() {
        "" => ("", *index),
        name => name.parse().map_or((name, 0), |number| ("", number)),
    })
}

fn definitions<S: AsRef<str>>(blocks: &[BlockOf<S>]) -> Result<FxHashMap<Register<'_>, Position>, String> {
    let mut definitions = FxHashMap::default();
    for (position, block) in blocks.iter().enumerate() {
        for (at, instr) in block.instrs.iter().enumerate() {
            for def in instr.defs().iter().chain(instr.uses().iter().filter(|operand| operand.is_output())) {
                let Some(register) = register(def) else { continue };
                if def.class.is_none() {
                    return Err(format!("{def} has no class, in `{instr}`"));
                }
                if definitions.insert(register, (position, at)).is_some() {
                    return Err(format!("{def} is defined twice"));
                }
            }
        }
    }
    Ok(definitions)
}

fn check_uses<S: AsRef<str>>(
    instr: &InstrOf<S>,
    (block, at): Position,
    definitions: &FxHashMap<Register<'_>, Position>,
) -> Result<(), String> {
    let is_open = |operand: &&OperandOf<S>| {
        matches!(operand.kind, OperandKind::Placeholder(_) | OperandKind::Value { .. })
    };
    if let Some(open) = instr.operands().iter().find(is_open) {
        return Err(format!("{open} was given no register"));
    }
    let is_read =
        |operand: &&OperandOf<S>| !operand.is_output() && !operand.flags.has_any(RegisterFlags::UNDEF);
    for operand in instr.uses().iter().filter(is_read) {
        match register(operand).map(|register| definitions.get(&register)) {
            Some(None) => return Err(format!("{operand} is never defined")),
            Some(Some(&(home, defined_at))) if home == block && defined_at >= at && !instr.is_phi() => {
                return Err(format!("{operand} is read before it is defined"));
            }
            _ => {}
        }
    }
    Ok(())
}
