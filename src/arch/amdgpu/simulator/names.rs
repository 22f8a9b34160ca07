//! From an operand to a constant, or to a field of the register files.

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::FxHashMap;

use super::registers::RegisterField;
use crate::arch::amdgpu::assembly::Bank;
use crate::arch::amdgpu::launch::{Frame, PRIVATE_BASE, SHARED_BASE, SymbolLayout};
use crate::arch::amdgpu::register_class::RegisterClass;
use crate::machine::{Operand, OperandKind};
use crate::rules::term::Width;
use crate::select::target::Source;
use crate::verify::execute::Stop;

/// The physical registers come first in each file. The SGPRs follow the special registers.
pub const EXEC: RegisterField = RegisterField::scalar(0, 64);
pub const VCC: RegisterField = RegisterField::scalar(2, 64);
pub const SCC: RegisterField = RegisterField::scalar(4, 1);
pub const M0: RegisterField = RegisterField::scalar(5, 32);
pub const DISCARDED: RegisterField = RegisterField::scalar(6, 64);
pub const FLAT_SCRATCH: RegisterField = RegisterField::scalar(8, 64);
/// MIR's `$private_rsrc_reg`, which llc later gives four SGPRs.
pub const SCRATCH_RESOURCE: RegisterField = RegisterField::scalar(10, 128);
const FIRST_SGPR: u32 = 14;
const SGPRS: u32 = 106;
const TRAP_REGISTERS: u32 = 16;
/// As many AGPRs follow them.
const VGPRS: u32 = 256;
/// Holds what one step of an instruction passes to the next.
pub const TEMPORARY: RegisterField = RegisterField { is_vector: true, bit: 32 * 2 * VGPRS, width: 64 };

/// `count` registers of `bank`, if there are so many from `first` on.
pub fn register_file(bank: Bank, first: u32, count: u32) -> Option<RegisterField> {
    let (is_vector, start, size) = match bank {
        Bank::Scalar => (false, FIRST_SGPR, SGPRS),
        Bank::Trap => (false, FIRST_SGPR + SGPRS, TRAP_REGISTERS),
        Bank::Vector => (true, 0, VGPRS),
        Bank::Accumulator => (true, VGPRS, VGPRS),
    };
    (first + count <= size).then(|| RegisterField {
        is_vector,
        bit: 32 * (start + first),
        width: 32 * count as Width,
    })
}

/// The register that MIR calls `name`, such as `sgpr4`.
pub fn word_named(name: &str) -> Option<RegisterField> {
    let banks =
        [("sgpr", Bank::Scalar), ("ttmp", Bank::Trap), ("vgpr", Bank::Vector), ("agpr", Bank::Accumulator)];
    let (number, bank) =
        banks.into_iter().find_map(|(prefix, bank)| Some((name.strip_prefix(prefix)?, bank)))?;
    register_file(bank, number.parse::<u16>().ok()?.into(), 1)
}

/// The registers that have a name of their own, which is the same in MIR and in assembly.
pub fn special(name: &str) -> Option<RegisterField> {
    let whole = |name| match name {
        "exec" => Some(EXEC),
        "vcc" => Some(VCC),
        "flat_scratch" => Some(FLAT_SCRATCH),
        "m0" => Some(M0),
        _ => None,
    };
    let half = |suffix, skipped| Some(whole(name.strip_suffix(suffix)?)?.part(skipped, 32));
    whole(name).or_else(|| half("_lo", 0)).or_else(|| half("_hi", 32))
}

/// As in assembly.
impl fmt::Display for RegisterField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (bank, first) = match (self.is_vector, self.bit / 32) {
            (true, word @ ..VGPRS) => ("v", word),
            (true, word) => ("a", word - VGPRS),
            (false, ..FIRST_SGPR) => {
                return f.write_str(if self.overlaps(VCC) { "vcc" } else { "a special register" });
            }
            (false, word) if word < FIRST_SGPR + SGPRS => ("s", word - FIRST_SGPR),
            (false, word) => ("ttmp", word - FIRST_SGPR - SGPRS),
        };
        match u32::from(self.width / 32) {
            0 | 1 => write!(f, "{bank}{first}"),
            count => write!(f, "{bank}[{first}:{}]", first + count - 1),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterOrConstant {
    Register(RegisterField),
    Constant(i128),
}

pub struct RegisterMap {
    /// By the reader's number; `None` for a register with no class that is known.
    virtuals: Vec<Option<RegisterField>>,
    pub layout: SymbolLayout,
    frame: Frame,
    /// Each word of an SGPR or VGPR that the function names.
    pub physicals: BTreeMap<String, RegisterField>,
    pub scalar_words: u32,
    pub vector_words: u32,
}

impl RegisterMap {
    /// With only the physical registers.
    pub fn new(layout: SymbolLayout) -> Self {
        let (virtuals, frame, physicals) = Default::default();
        let (scalar_words, vector_words) = (FIRST_SGPR + SGPRS + TRAP_REGISTERS, (TEMPORARY.bit + 64) / 32);
        Self { virtuals, layout, frame, physicals, scalar_words, vector_words }
    }

    pub fn of_mir(source: Source<'_, '_>, layout: SymbolLayout) -> Self {
        let records = source.fields.records("registers");
        let listed: FxHashMap<&str, &str> =
            records.filter_map(|record| Some((record.value("id")?, record.value("class")?))).collect();
        let mut classes: Vec<_> =
            source.body.register_names.iter().map(|name| listed.get(name).copied()).collect();
        let instrs = source.body.instrs();
        for operand in instrs.flat_map(|instr| instr.defs().iter().chain(instr.uses())) {
            if let (Some(number), class @ Some(_)) = (operand.register(), operand.class) {
                classes[number as usize] = class;
            }
        }
        let mut names = Self { frame: Frame::of(source), ..Self::new(layout) };
        for class in classes {
            let field = class
                .and_then(RegisterClass::named)
                .map(|class| names.allocate(class.is_vector, class.width));
            names.virtuals.push(field);
        }
        names
    }

    pub fn allocate(&mut self, is_vector: bool, width: Width) -> RegisterField {
        let words = if is_vector { &mut self.vector_words } else { &mut self.scalar_words };
        let field = RegisterField { is_vector, bit: 32 * *words, width };
        *words += u32::from(width.div_ceil(32));
        field
    }

    pub fn register(&mut self, operand: &Operand<'_>) -> Result<RegisterField, Stop> {
        let whole = match operand.kind {
            OperandKind::Virtual { index, .. } => self.virtuals[index as usize],
            OperandKind::Physical(name) => self.physical(name),
            _ => None,
        };
        let field = whole
            .and_then(|whole| operand.subregister.map_or(Some(whole), |index| subregister(whole, index)));
        field.ok_or_else(|| Stop::unsupported(format!("the simulator has no register like `{operand}`")))
    }

    pub fn input(&mut self, operand: &Operand<'_>) -> Result<RegisterOrConstant, Stop> {
        let whole = match operand.kind {
            OperandKind::Physical("$sgpr_null" | "$sgpr_null64") => Some(0),
            OperandKind::Physical("$src_shared_base") => Some(SHARED_BASE.into()),
            OperandKind::Physical("$src_private_base") => Some(PRIVATE_BASE.into()),
            OperandKind::Immediate(number) => Some(number.into()),
            OperandKind::Literal(too_large) => too_large.parse().ok(),
            OperandKind::Symbol(symbol) => self.address(symbol),
            _ => return self.register(operand).map(RegisterOrConstant::Register),
        };
        let constant = whole.and_then(|whole| match operand.target_flags {
            None => Some(whole),
            Some("amdgpu-abs32-lo") => Some(whole & 0xffff_ffff),
            Some("amdgpu-abs32-hi") => Some(whole >> 32 & 0xffff_ffff),
            Some(_) => None,
        });
        constant
            .map(RegisterOrConstant::Constant)
            .ok_or_else(|| Stop::unsupported(format!("the simulator has no value for `{operand}`")))
    }

    /// The address of a symbol, which may have an offset.
    fn address(&self, text: &str) -> Option<i128> {
        let address = |symbol: &str| match symbol.starts_with('%') {
            true => self.frame.object(symbol).map(|object| object.start),
            false => self.layout.address(symbol),
        };
        let displaced = |sign: &str, factor: i128| {
            let (symbol, by) = text.rsplit_once(sign)?;
            Some(i128::from(address(symbol)?) + factor * i128::from(by.parse::<i64>().ok()?))
        };
        let whole = address(text).map(i128::from);
        whole.or_else(|| displaced(" + ", 1)).or_else(|| displaced(" - ", -1))
    }

    pub fn physical(&mut self, text: &str) -> Option<RegisterField> {
        let name = text.strip_prefix('$')?;
        match name {
            "scc" => return Some(SCC),
            "sgpr_null" | "sgpr_null64" => return Some(DISCARDED),
            "private_rsrc_reg" => return Some(SCRATCH_RESOURCE),
            _ if special(name).is_some() => return special(name),
            _ => {}
        }
        let mut whole: Option<RegisterField> = None;
        for part in name.split('_') {
            let Some(word) = word_named(part) else { return subregister(whole?, part) };
            self.physicals.insert(part.to_owned(), word);
            whole = Some(match whole {
                None => word,
                Some(low) if low.part(low.width, 32) == word => low.part(0, low.width + 32),
                Some(_) => return None,
            });
        }
        whole
    }
}

/// The part that an index such as `sub2_sub3` or `sub1_hi16` names.
pub fn subregister(whole: RegisterField, index: &str) -> Option<RegisterField> {
    let (mut skipped, mut width) = (0, 0);
    for part in index.split('_') {
        match part {
            "lo16" => width = 16,
            "hi16" if width != 16 => (skipped, width) = (skipped + 16, 16),
            _ => {
                let word = Width::from(part.strip_prefix("sub")?.parse::<u8>().ok()?);
                if width == 0 {
                    skipped = 32 * word;
                }
                width = (skipped + width == 32 * word).then_some(width + 32)?;
            }
        }
    }
    (skipped + width <= whole.width).then(|| whole.part(skipped, width))
}
