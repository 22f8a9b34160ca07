//! Matches a statement against the declared instructions. Assembly lists the results and then the sources, in MIR's
//! order. It leaves out the source that is tied to the result, and writes modifiers apart from their operands.

use super::Decoder;
use crate::arch::amdgpu::assembly::{Operand, Statement, Value};
use crate::arch::amdgpu::simulator::encodings::{MatchedInstr, SdwaSelect, SdwaUnused, SourceOperand};
use crate::arch::amdgpu::simulator::formula::{self, Formula};
use crate::arch::amdgpu::simulator::names::{RegisterOrConstant, VCC};
use crate::arch::amdgpu::simulator::registers::RegisterField;
use crate::arch::amdgpu::simulator::syntax::{Syntax, forms, location, modifiers};
use crate::rules::lang::{Encoding, LocationId, Tables};
use crate::rules::term::{Width, mask};
use crate::verify::semantics::Format;

/// Bits of a source's modifiers. In a packed source, `ABS` negates the high half.
const NEG: i64 = 1;
const ABS: i64 = 2;
const OP_SEL: i64 = 4;
const OP_SEL_HI: i64 = 8;

/// What LLVM's opcodes have after the mnemonic, in this order.
const SUFFIXES: [&[&str]; 3] =
    [&["_gfx9", "_opsel", "_pseudo", "_gfx11", ""], &["_t16", "_fake16", ""], &["_e64", "_e32", ""]];

/// A statement, with its modifiers sorted out.
#[derive(Default)]
pub struct Written<'a> {
    /// An opcode, with or without its suffixes.
    pub name: String,
    pub operands: Vec<Operand<'a>>,
    /// Stand in for the first result and the first source.
    pub result: Option<RegisterField>,
    pub first_source: Option<RegisterField>,
    clamps: bool,
    /// `neg_lo`, `neg_hi`, `op_sel` and `op_sel_hi`.
    lists: [Option<Vec<u32>>; 4],
    sdwa: Option<Sdwa<'a>>,
}

struct Sdwa<'a> {
    sources: [SdwaSelect; 2],
    result: SdwaSelect,
    unused: &'a str,
}

impl<'a> Written<'a> {
    pub fn plain(name: String, operands: Vec<Operand<'a>>) -> Self {
        Self { name, operands, ..Self::default() }
    }

    pub fn of_alu(statement: &mut Statement<'a>) -> Option<Self> {
        let selections = ["src0_sel", "src1_sel", "dst_sel"].map(|name| statement.take(name));
        let select = |text: Option<&str>| {
            let names = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
            SdwaSelect::numbered(names.iter().position(|&name| name == text.unwrap_or("DWORD"))? as i64)
        };
        let ([first, second, result], unused) = (selections.map(select), statement.take("dst_unused"));
        let sdwa =
            Sdwa { sources: [first?, second?], result: result?, unused: unused.unwrap_or("UNUSED_PRESERVE") };
        Some(Self {
            clamps: statement.take("clamp").is_some(),
            lists: ["neg_lo", "neg_hi", "op_sel", "op_sel_hi"].map(|name| statement.take_list(name)),
            sdwa: selections.iter().any(Option::is_some).then_some(sdwa),
            ..Self::plain(statement.mnemonic.to_ascii_uppercase(), statement.operands.clone())
        })
    }

    /// The bit `flag` of the modifiers of the source at `position`, if a list gives it.
    fn listed(&self, flag: i64, position: usize) -> Option<bool> {
        Some(*self.lists[flag.trailing_zeros() as usize].as_ref()?.get(position)? != 0)
    }
}

impl Decoder<'_, '_> {
    pub(super) fn matched(&mut self, written: &Written<'_>) -> Option<Formula> {
        let [families, halves, encodings] = SUFFIXES;
        let starts = families
            .iter()
            .flat_map(|family| halves.iter().map(move |half| [&written.name, *family, half].concat()));
        let opcodes: Vec<String> =
            starts.flat_map(|start| encodings.iter().map(move |end| [&start, *end].concat())).collect();
        self.tables.into_iter().find_map(|tables| {
            let syntaxes = opcodes.iter().flat_map(|opcode| Syntax::all(tables, opcode));
            let mut matches: Vec<_> =
                syntaxes.filter_map(|syntax| self.bind(tables, &syntax, written)).collect();
            matches.sort_by_key(|(found, _)| found.clamps);
            matches.iter().find_map(|(found, results)| formula::build(tables, self.semantics, found, results))
        })
    }

    fn bind<'t>(
        &mut self,
        tables: &'t Tables,
        syntax: &Syntax<'t>,
        written: &Written<'_>,
    ) -> Option<(MatchedInstr<'t>, Vec<RegisterField>)> {
        let instruction = syntax.instruction;
        let is_named =
            |location: LocationId| location != LocationId::EFFECT && tables[location].flag.is_none();
        let named = instruction.results.iter().filter(|result| is_named(result.location)).count();
        let mut results: Vec<_> = written.result.into_iter().collect();
        let (registers, given) = written.operands.split_at_checked(named.checked_sub(results.len())?)?;
        results.extend(registers.iter().map(|operand| self.register(operand)).collect::<Option<Vec<_>>>()?);

        let mut found = MatchedInstr::preloaded(tables, syntax, self.names)?;
        let (mut operands, mut fixed) = (Vec::new(), Vec::new());
        for field in syntax.line.explicit_uses() {
            match field.placeholder().map(|placeholder| placeholder.index as usize) {
                Some(operand) if operands.contains(&operand) => return None,
                Some(operand) => operands.push(operand),
                None => fixed.push(field.immediate()?),
            }
        }
        // The first fixed field of an ALU instruction is its clamp.
        let has_clamp = written.name.starts_with("V_") && fixed.first() == Some(&1);
        found.clamps = written.clamps && !has_clamp;
        if has_clamp && !written.clamps {
            return None;
        }
        if operands.len() == given.len() + 1 {
            let last =
                operands.iter().rposition(|&operand| location(tables, instruction, operand).is_some())?;
            let operand = operands.remove(last);
            let is_mask = location(tables, instruction, operand)?.encoding.is_lane_mask();
            let input = RegisterOrConstant::Register(if is_mask { VCC } else { *results.first()? });
            let mut forms = forms(tables, instruction, operand);
            let form = forms.find(|form| form.pattern.as_ref().is_none_or(|pattern| pattern.size() == 0))?;
            found.sources[operand] = Some(SourceOperand { form, input, selection: None });
        }
        (operands.len() == given.len()).then_some(())?;
        for (position, (&operand, text)) in operands.iter().zip(given).enumerate() {
            found.sources[operand] = Some(self.source(tables, syntax, written, (operand, position), text)?);
        }

        let first = instruction.results.first()?;
        match (&written.sdwa, results.first_mut()) {
            (Some(sdwa), Some(&mut result)) if first.width != Some(1) => {
                let unused = match sdwa.unused {
                    "UNUSED_PAD" => SdwaUnused::Zero,
                    "UNUSED_SEXT" => SdwaUnused::SignExtend,
                    _ => SdwaUnused::Preserve(result),
                };
                found.placement = Some((sdwa.result, unused));
            }
            // A result of 16 bits leaves the other half of its VGPR as it is, unless it is declared to clear it.
            (_, Some(result)) if result.is_vector && (first.width, result.width) == (Some(16), 32) => {
                let is_high = written.listed(OP_SEL, given.len()) == Some(true);
                if is_high || tables[first.location].encoding == Encoding::LowBits {
                    *result = result.part(if is_high { 16 } else { 0 }, 16);
                }
            }
            _ => {}
        }
        Some((found, results))
    }

    /// `text` as the declared `operand`, which is the source at `position`.
    fn source<'t>(
        &self,
        tables: &'t Tables,
        syntax: &Syntax<'t>,
        written: &Written<'_>,
        (operand, position): (usize, usize),
        text: &Operand<'_>,
    ) -> Option<SourceOperand<'t>> {
        let forms = || forms(tables, syntax.instruction, operand);
        let width = syntax.instruction.operands[operand].width.unwrap_or(1);
        let has_halves = forms().filter_map(modifiers).any(|bits| bits & OP_SEL_HI != 0);
        let is_packed = has_halves && !written.name.contains("_MIX");
        let defaults =
            [(NEG, text.is_negated), (ABS, text.is_absolute), (OP_SEL, false), (OP_SEL_HI, is_packed)];
        let is_set = |&(flag, default): &(i64, bool)| written.listed(flag, position).unwrap_or(default);
        let mut bits: i64 = defaults.into_iter().filter(is_set).map(|(flag, _)| flag).sum();

        let element = match width {
            _ if has_halves && !is_packed => {
                if bits & OP_SEL_HI != 0 {
                    16
                } else {
                    32
                }
            }
            64 if is_packed => 32,
            // An inline float is a half only for an instruction on halves.
            16 | 32
                if (width == 16 || is_packed && !(written.name.contains("_DOT") && position == 2))
                    && (written.name.contains("_F16") || written.name.ends_with("_BF16")) =>
            {
                16
            }
            _ => width.max(32),
        };
        let mut input = match written.first_source.filter(|_| position == 0) {
            Some(register) => RegisterOrConstant::Register(register),
            None => self.constant_or_register(text, element, &written.name)?,
        };
        if width == 16 && bits & OP_SEL != 0 {
            bits -= OP_SEL;
            input = match input {
                RegisterOrConstant::Register(whole) if whole.width > 16 => {
                    RegisterOrConstant::Register(whole.part(16, 16))
                }
                RegisterOrConstant::Constant(number) => RegisterOrConstant::Constant(number >> 16),
                half => half,
            };
        }
        let form = forms().find(|form| modifiers(form).unwrap_or(0) == bits)?;
        let selection =
            written.sdwa.as_ref().and_then(|sdwa| sdwa.sources.get(position)).filter(|_| width > 1);
        Some(SourceOperand { form, input, selection: selection.map(|&part| (part, text.is_sign_extended)) })
    }

    /// `text` for an operand whose numbers have `element` bits, of the instruction `name`.
    pub(super) fn constant_or_register(
        &self,
        text: &Operand<'_>,
        element: Width,
        name: &str,
    ) -> Option<RegisterOrConstant> {
        let bits = match (text.value, self.input(text)) {
            // 1 / (2 pi) is inline, and its double is one below the nearest.
            (Value::Float(number), _) if element == 64 && number as f32 == 0.159_154_94 => {
                0x3fc4_5f30_6dc9_c882
            }
            (Value::Float(number), _) if element == 16 && name.ends_with("_BF16") => {
                Format::BFLOAT.round(number)
            }
            (Value::Float(number), _) => Format::of(element)?.round(number),
            // A literal has 32 bits. They are the high word of a double, and only signed instructions extend their sign.
            (_, Some(RegisterOrConstant::Constant(number)))
                if element == 64 && !super::memory::is_access(name) =>
            {
                match number {
                    -16..=64 | ..-0x8000_0000 | 0x1_0000_0000.. => number as u128 & mask(64),
                    _ if name.contains("_F64") => u128::from(number as u32) << 32,
                    _ if name.contains("_I64") => number as i32 as u128 & mask(64),
                    _ => (number as u32).into(),
                }
            }
            (_, input) => return input,
        };
        Some(RegisterOrConstant::Constant(bits as i128))
    }
}
