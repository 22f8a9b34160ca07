//! From an operand to a constant, or to a field of the register files.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::registers::RegisterField;
use crate::arch::amdgpu::launch::{PRIVATE_BASE, SHARED_BASE, SymbolLayout};
use crate::arch::amdgpu::register_class::RegisterClass;
use crate::machine::{Operand, OperandKind};
use crate::rules::term::Width;
use crate::select::target::Source;
use crate::verify::execute::Stop;

/// The physical registers come first in each file. The SGPRs follow the special registers.
pub const EXEC: RegisterField = RegisterField::scalar(0, 64);
pub const VCC: RegisterField = RegisterField::scalar(2, 64);
pub const SCC: RegisterField = RegisterField::scalar(4, 1);
const M0: RegisterField = RegisterField::scalar(5, 32);
const DISCARDED: RegisterField = RegisterField::scalar(6, 64);
const FIRST_SGPR: u32 = 8;
const SGPRS: u32 = 106;
const TRAP_REGISTERS: u32 = 16;
const VGPRS: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterOrConstant {
    Register(RegisterField),
    Constant(i128),
}

pub struct RegisterMap {
    /// By the reader's number; `None` for a register with no class that is known.
    virtuals: Vec<Option<RegisterField>>,
    pub layout: SymbolLayout,
    /// Each word of an SGPR or VGPR that the function names.
    pub physicals: BTreeMap<String, RegisterField>,
    pub scalar_words: u32,
    pub vector_words: u32,
}

impl RegisterMap {
    pub fn new(source: Source<'_, '_>, layout: SymbolLayout) -> Self {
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
        let mut names = Self {
            virtuals: Vec::new(),
            layout,
            physicals: BTreeMap::new(),
            scalar_words: FIRST_SGPR + SGPRS + TRAP_REGISTERS,
            vector_words: VGPRS,
        };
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
            OperandKind::Physical("$sgpr_null" | "$sgpr_null64" | "$private_rsrc_reg") => Some(0),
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
        let displaced = |sign: &str, factor: i128| {
            let (symbol, by) = text.rsplit_once(sign)?;
            Some(i128::from(self.layout.address(symbol)?) + factor * i128::from(by.parse::<i64>().ok()?))
        };
        let whole = self.layout.address(text).map(i128::from);
        whole.or_else(|| displaced(" + ", 1)).or_else(|| displaced(" - ", -1))
    }

    pub fn physical(&mut self, text: &str) -> Option<RegisterField> {
        let name = text.strip_prefix('$')?;
        match name {
            "exec" => return Some(EXEC),
            "vcc" => return Some(VCC),
            "scc" => return Some(SCC),
            "m0" => return Some(M0),
            "sgpr_null" | "sgpr_null64" => return Some(DISCARDED),
            "exec_lo" | "exec_hi" | "vcc_lo" | "vcc_hi" => {
                let whole = if name.starts_with("exec") { EXEC } else { VCC };
                return Some(whole.part(if name.ends_with("hi") { 32 } else { 0 }, 32));
            }
            _ => {}
        }
        let mut whole: Option<RegisterField> = None;
        for part in name.split('_') {
            let number =
                |bank, count| part.strip_prefix(bank)?.parse().ok().filter(|&number: &u32| number < count);
            let word = match (
                number("sgpr", SGPRS).or(number("ttmp", TRAP_REGISTERS).map(|number| SGPRS + number)),
                number("vgpr", VGPRS),
            ) {
                (Some(number), _) => RegisterField::scalar(FIRST_SGPR + number, 32),
                (_, Some(number)) => RegisterField { is_vector: true, bit: 32 * number, width: 32 },
                _ => return subregister(whole?, part),
            };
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
