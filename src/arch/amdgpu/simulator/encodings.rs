//! Matches a line against the instructions that have its opcode.
//!
//! The files declare the `_e64` encoding of a vector instruction. What every such instruction shares is
//! here: `_e32` is `_e64` without modifiers and with VCC for its lane masks, `_sdwa` adds the choice of a
//! byte or a half to that, and a float result may be clamped.

use super::names::{RegisterMap, RegisterOrConstant, VCC};
use super::registers::RegisterField;
use super::syntax::{Syntax, forms, is_same, location, modifiers};
use crate::machine::{Instr, Operand};
use crate::rules::lang::{Instruction, OperandForm, Tables};
use crate::rules::term::Width;
use crate::verify::execute::Stop;

/// Bits of a source's modifiers.
const NEG_AND_ABS: i64 = 3;
const SIGN_EXTEND: i64 = 16;

/// A declared instruction, with the operands and the modifiers of the line that matched it.
pub struct MatchedInstr<'t> {
    pub instruction: &'t Instruction,
    /// By operand; a memory access and a flag have none.
    pub sources: Vec<Option<SourceOperand<'t>>>,
    /// The line asks for a clamp that the `mir` clause does not have.
    pub clamps: bool,
    /// Where SDWA puts the result.
    pub placement: Option<(SdwaSelect, SdwaUnused)>,
    /// A lane mask that the line does not name goes to VCC.
    pub implies_vcc: bool,
}

#[derive(Clone, Copy)]
pub struct SourceOperand<'t> {
    pub form: &'t OperandForm,
    pub input: RegisterOrConstant,
    /// The part that SDWA reads, and whether it extends the sign.
    pub selection: Option<(SdwaSelect, bool)>,
}

#[derive(Clone, Copy)]
pub struct SdwaSelect {
    pub skipped: Width,
    pub width: Width,
}

/// What becomes of the bits that SDWA does not write.
#[derive(Clone, Copy)]
pub enum SdwaUnused {
    Zero,
    SignExtend,
    Preserve(RegisterField),
}

impl<'t> MatchedInstr<'t> {
    /// A match with only the operands that earlier lines put in physical registers.
    pub fn preloaded(tables: &'t Tables, syntax: &Syntax<'t>, names: &mut RegisterMap) -> Option<Self> {
        let instruction = syntax.instruction;
        let mut sources = vec![None; instruction.operands.len()];
        for &(operand, register) in &syntax.preloaded {
            let form = forms(tables, instruction, operand).next()?;
            let input = RegisterOrConstant::Register(names.physical(register)?);
            sources[operand] = Some(SourceOperand { form, input, selection: None });
        }
        Some(Self { instruction, sources, clamps: false, placement: None, implies_vcc: false })
    }
}

impl SdwaSelect {
    pub fn numbered(number: i64) -> Option<Self> {
        let (skipped, width) = match number {
            0..=3 => (8 * number, 8),
            4 | 5 => (16 * (number - 4), 16),
            6 => (0, 32),
            _ => return None,
        };
        Some(Self { skipped: skipped as Width, width })
    }
}

/// Each instruction of `tables` that `instr` fits, best first.
pub fn matches<'t>(
    tables: &'t Tables,
    instr: &Instr<'_>,
    names: &mut RegisterMap,
) -> Result<Vec<MatchedInstr<'t>>, Stop> {
    let fields: Vec<_> = instr.explicit_uses().collect();
    let mut line = Line { tables, instr, fields: &fields, names, failure: None };
    // `_exact` only tells llc to run a store without helper lanes.
    let mut found: Vec<_> = Syntax::all(tables, instr.opcode.trim_end_matches("_exact"))
        .filter_map(|syntax| line.in_full(&syntax))
        .collect();
    if let Some((name, encoding @ ("e32" | "sdwa"))) = instr.opcode.rsplit_once('_') {
        let long = Syntax::all(tables, &format!("{name}_e64"));
        found.extend(long.filter_map(|syntax| line.in_short(&syntax, encoding == "sdwa")));
    }
    found.sort_by_key(|found| found.clamps);
    line.failure.filter(|_| found.is_empty()).map_or(Ok(found), Err)
}

struct Line<'l, 'a, 't> {
    tables: &'t Tables,
    instr: &'l Instr<'a>,
    fields: &'l [&'l Operand<'a>],
    names: &'l mut RegisterMap,
    /// Why an operand could not be read.
    failure: Option<Stop>,
}

impl<'t> Line<'_, '_, 't> {
    fn input(&mut self, field: &Operand<'_>) -> Option<RegisterOrConstant> {
        self.names.input(field).map_err(|stop| self.failure = Some(stop)).ok()
    }

    /// Matches the encoding that `syntax` itself has.
    fn in_full(&mut self, syntax: &Syntax<'t>) -> Option<MatchedInstr<'t>> {
        let mut found = MatchedInstr::preloaded(self.tables, syntax, self.names)?;
        let (mut fields, mut is_clamp) = (self.fields.iter(), true);
        for expected in syntax.line.explicit_uses() {
            let field = *fields.next()?;
            let Some(operand) = expected.placeholder().map(|placeholder| placeholder.index as usize) else {
                // A clamp is the first fixed field, and LLVM writes a set one as 1 or -1.
                let is_set = std::mem::take(&mut is_clamp) && matches!(field.immediate(), Some(1 | -1));
                match (expected.immediate(), is_set) {
                    (Some(0), true) => found.clamps = true,
                    (Some(1), true) => {}
                    _ if is_same(expected, field) => {}
                    _ => return None,
                }
                continue;
            };
            let mut forms = forms(self.tables, found.instruction, operand);
            let form =
                forms.find(|form| modifiers(form).is_none_or(|bits| Some(bits) == field.immediate()))?;
            let mut field = **if modifiers(form).is_some() { fields.next()? } else { &field };
            // A relocation that the clause names is part of the instruction's meaning.
            if let Some(relocation) = &expected.target_flags {
                field.target_flags.take().filter(|own| own == relocation)?;
            }
            let input = self.input(&field)?;
            let earlier = found.sources[operand].replace(SourceOperand { form, input, selection: None });
            if earlier.is_some_and(|earlier| earlier.input != input || !std::ptr::eq(earlier.form, form)) {
                return None;
            }
        }
        fields.next().is_none().then_some(found)
    }

    /// The fields of SDWA are: modifiers and a source, for each; clamp; omod, if the instruction has it;
    /// `dst_sel` and `dst_unused`, unless it is a comparison; and a selection for each source.
    fn in_short(&mut self, syntax: &Syntax<'t>, is_sdwa: bool) -> Option<MatchedInstr<'t>> {
        let mut found =
            MatchedInstr { implies_vcc: true, ..MatchedInstr::preloaded(self.tables, syntax, self.names)? };
        let (instruction, tables) = (found.instruction, self.tables);
        let number = |field: &&Operand<'_>| field.immediate();
        let (mut fields, mut selected, mut literals) = (self.fields.iter(), Vec::new(), Vec::new());
        for expected in syntax.line.explicit_uses() {
            let Some(operand) = expected.placeholder().map(|placeholder| placeholder.index as usize) else {
                literals.push(expected.immediate()?);
                continue;
            };
            let (bits, input) = match location(tables, instruction, operand) {
                Some(location) if location.encoding.is_lane_mask() => (0, RegisterOrConstant::Register(VCC)),
                _ if is_sdwa => {
                    let bits =
                        number(fields.next()?).filter(|bits| bits & !(NEG_AND_ABS | SIGN_EXTEND) == 0)?;
                    selected.push((operand, bits & SIGN_EXTEND != 0));
                    (bits & NEG_AND_ABS, self.input(fields.next()?)?)
                }
                _ => (0, self.input(fields.next()?)?),
            };
            let mut forms = forms(tables, instruction, operand);
            let form = forms.find(|form| modifiers(form).unwrap_or(0) == bits)?;
            found.sources[operand] = Some(SourceOperand { form, input, selection: None });
        }

        let rest: Vec<i64> = fields.map(number).collect::<Option<_>>()?;
        let (mut options, selections) = rest.split_at(rest.len().checked_sub(selected.len())?);
        for (&(operand, is_signed), &selection) in selected.iter().zip(selections) {
            found.sources[operand].as_mut()?.selection = Some((SdwaSelect::numbered(selection)?, is_signed));
        }
        if is_sdwa && instruction.results[0].width != Some(1) {
            let &[ref before @ .., selection, unused] = options else { return None };
            let unused = match unused {
                0 => SdwaUnused::Zero,
                1 => SdwaUnused::SignExtend,
                _ => {
                    let tied = self.instr.uses().iter().rfind(|field| field.tied_to.is_some())?;
                    SdwaUnused::Preserve(self.names.register(tied).ok()?)
                }
            };
            (found.placement, options) = (Some((SdwaSelect::numbered(selection)?, unused)), before);
        }
        let clamps = options.first().is_some_and(|&clamp| clamp != 0);
        let has_clamp = literals.first() == Some(&1);
        found.clamps = clamps && !has_clamp;
        let is_plain = literals.iter().skip(has_clamp.into()).all(|&literal| literal == 0)
            && options.iter().skip(1).all(|&option| option == 0);
        (is_plain && options.is_empty() != is_sdwa && (clamps || !has_clamp)).then_some(found)
    }
}
