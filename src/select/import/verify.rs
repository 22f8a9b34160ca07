//! The mistakes in handwritten MIR that import would not notice by itself, and would make wrong code of.

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::machine::{Body, Instr, Operand, OperandKind};
use crate::select::ssa::{BlockId, Cfg, Dominators};

pub const MEND_OPERANDS: &str = "mend its operands, or convert one with G_TRUNC, G_ZEXT or G_BITCAST; `llc-22 -run-pass=none` also checks them";

/// Each virtual register has one definition, which comes before its uses on every path.
pub fn check_definitions(body: &Body<'_>, cfg: &Cfg, blocks: &FxHashMap<u32, BlockId>) -> Result<()> {
    let name = |register: u32| body.register_names[register as usize];
    let mut definitions: Vec<Option<(BlockId, usize)>> = vec![None; body.register_names.len()];
    let line_of = |(block, position): (BlockId, usize)| body.blocks[block].instrs[position].line;
    let placed = || {
        let blocks = body.blocks.iter().enumerate();
        blocks.flat_map(|(block, own)| {
            own.instrs.iter().enumerate().map(move |(at, instr)| ((BlockId::new(block), at), instr))
        })
    };
    for (place, instr) in placed() {
        let outputs = instr.uses().iter().filter(|operand| operand.is_output());
        for register in instr.defs().iter().chain(outputs).filter_map(Operand::register) {
            if let Some(first) = definitions[register as usize].replace(place) {
                return Err(Error::invalid(format!("%{} is defined twice", name(register))).at_line(instr.line).help(format!(
                    "line {} defines it too; give each value a register of its own, and join them with a G_PHI",
                    line_of(first)
                )));
            }
        }
    }
    let dominators = Dominators::new(cfg);
    for (place, instr) in placed().filter(|(_, instr)| !instr.opcode.starts_with("DBG_")) {
        for (index, operand) in instr.uses().iter().enumerate().filter(|(_, operand)| !operand.is_output()) {
            let Some(register) = operand.register() else { continue };
            // A phi reads each input at the end of the predecessor that is named after it.
            let (block, position) = match instr.uses().get(index + 1).map(|from| from.kind) {
                Some(OperandKind::Block(from)) if instr.opcode == "G_PHI" => match blocks.get(&from) {
                    Some(&from) => (from, usize::MAX),
                    None => continue,
                },
                _ => place,
            };
            let (problem, help) = match definitions[register as usize] {
                Some((home, at))
                    if if home == block { at < position } else { dominators.dominates(home, block) } =>
                {
                    continue;
                }
                Some(definition) => (
                    "is read before it is defined",
                    format!(
                        "some path gets here without passing line {}; move that up, or use a G_PHI",
                        line_of(definition)
                    ),
                ),
                None => (
                    "is never defined",
                    format!("define it first, as in `%{}:_(s32) = COPY ...`", name(register)),
                ),
            };
            return Err(Error::invalid(format!("%{} {problem}", name(register)))
                .at_line(instr.line)
                .help(help));
        }
    }
    Ok(())
}

/// Refuses operands of mismatched types. Import would not notice them: it reads only the bits that it needs, and
/// takes a scalar for a splat.
pub fn check_types(body: &Body<'_>, instr: &Instr<'_>) -> Result<()> {
    let (result, uses) = (instr.defs().get(..1).unwrap_or(&[]), instr.uses());
    let from = |first: usize| uses.get(first..).unwrap_or(&[]);
    // The operands in `same` must have one type. Those in `alike` need only have as many elements.
    let (same, alike): ([&[Operand<'_>]; 2], &[Operand<'_>]) =
        match instr.opcode.strip_prefix("G_").unwrap_or(instr.opcode) {
            "ADD" | "SUB" | "MUL" | "UMULH" | "SMULH" | "AND" | "OR" | "XOR" | "UDIV" | "SDIV" | "UREM"
            | "SREM" | "SMIN" | "SMAX" | "UMIN" | "UMAX" | "ABS" | "UADDSAT" | "SADDSAT" | "USUBSAT"
            | "SSUBSAT" | "FADD" | "FSUB" | "FMUL" | "FDIV" | "FMA" | "FNEG" | "FABS" | "FSQRT"
            | "FMINNUM" | "FMAXNUM" | "FREEZE" | "PHI" => ([result, uses], &[]),
            "SELECT" => ([result, from(1)], &[]),
            "SHL" | "LSHR" | "ASHR" | "PTR_ADD" => ([result, uses.get(..1).unwrap_or(&[])], from(1)),
            "ICMP" | "FCMP" => ([uses, &[]], result),
            "TRUNC" | "ZEXT" | "SEXT" | "ANYEXT" | "FPEXT" | "FPTRUNC" | "SITOFP" | "UITOFP" | "FPTOSI"
            | "FPTOUI" => ([result, &[]], uses),
            _ => return Ok(()),
        };
    let mut typed = same.into_iter().flatten().filter_map(|operand| Some((operand, body.type_of(operand)?)));
    let Some((first, ty)) = typed.next() else { return Ok(()) };
    let unlike = || {
        alike
            .iter()
            .filter_map(|operand| Some((operand, body.type_of(operand)?)))
            .find(|(_, own)| own.elements != ty.elements)
    };
    let Some((other, own)) = typed.find(|&(_, own)| own != ty).or_else(unlike) else { return Ok(()) };
    let name = |operand: &Operand<'_>| {
        operand.register().map_or("", |register| body.register_names[register as usize])
    };
    Err(Error::invalid(format!(
        "mismatched types in {}: %{} is {ty}, and %{} is {own}",
        instr.opcode,
        name(first),
        name(other)
    ))
    .at_line(instr.line)
    .help("give them the same type, or convert one with G_TRUNC, G_ZEXT or G_BITCAST"))
}
