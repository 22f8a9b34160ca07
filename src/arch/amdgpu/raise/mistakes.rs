//! What cannot be raised, and input that was meant for another machine.

use crate::error::{Error, Result};
use crate::machine::{Block, Instr, Operand};
use crate::rules::lang::Tables;
use crate::select::target::Source;

/// How the names of the physical registers start.
const REGISTERS: [&str; 16] = [
    "sgpr",
    "vgpr",
    "agpr",
    "ttmp",
    "exec",
    "vcc",
    "scc",
    "m0",
    "mode",
    "flat_scr",
    "src_",
    "sp_reg",
    "fp_reg",
    "private_rsrc_reg",
    "xnack_mask",
    "noreg",
];

pub fn check_registers(copy: &Instr<'_>, tables: &Tables) -> Result<()> {
    let mut physical = copy.operands().iter().filter_map(Operand::physical);
    match physical.find(|name| !REGISTERS.iter().any(|start| name[1..].starts_with(start))) {
        None => Ok(()),
        Some(name) => Err(Error::invalid(format!("{} has no register {name}", tables.processor)).help(
            "the input may be for another architecture; AMDGPU passes values in $vgpr0, $sgpr0 and so on",
        )),
    }
}

pub fn check_wave_size(source: Source<'_, '_>, tables: &Tables) -> Result<()> {
    if crate::arch::amdgpu::lowering::features::feature(source, "wavefrontsize32") == Some(true)
        && tables.layout.lanes != 32
    {
        return Err(Error::invalid(format!(
            "`+wavefrontsize32` asks for waves of 32 lanes, and {} has {} here",
            tables.processor, tables.layout.lanes
        ))
        .help("select for gfx1030 or later, or remove it from the function's `target-features`"));
    }
    Ok(())
}

/// Whether the instruction does the same whether or not denormals are flushed, or itself says which.
pub fn ignores_mode(opcode: &str) -> bool {
    matches!(opcode, "COPY" | "G_CONSTANT" | "G_FCONSTANT" | "G_FNEG" | "DBG_VALUE" | "S_DENORM_MODE")
        || opcode.starts_with("S_SETREG_IMM32_B32")
}

pub fn check_mode_is_restored(block: &Block<'_>, keeps_denormals: bool) -> Result<()> {
    if keeps_denormals { Err(mode_change().at_line(block.line)) } else { Ok(()) }
}

pub fn mode_change() -> Error {
    Error::unsupported("cannot select a change of the denormal mode, except around a division")
        .help("stop llc earlier, with `-stop-after=irtranslator`")
}

pub fn too_late(instr: &Instr<'_>) -> Error {
    Error::unsupported(format!("cannot select {}, which comes from llc's later passes", instr.opcode))
        .help("stop llc earlier, with `-stop-after=irtranslator`")
}

pub fn malformed(instr: &Instr<'_>) -> Error {
    Error::invalid(format!("{} does not have the operands that llc's legalizer gives it", instr.opcode))
        .help("write the intrinsic in its place, or stop llc earlier, with `-stop-after=irtranslator`")
}

pub fn no_such_type(count: u32, bits: u32) -> Error {
    Error::invalid(format!("the operands call for a type of {count} times {bits} bits"))
        .help("give them the types that llc's legalizer gives them")
}

pub fn untyped(operand: &Operand<'_>) -> Error {
    Error::invalid(format!("expected a register with a type, found `{operand}`"))
        .help("define it as in `%2:_(s32) = ...`")
}
