//! Loads, stores and atomics. Each family's operands are put in MIR's order, and its addressing mode in the opcode.

use super::Decoder;
use super::matching::Written;
use crate::arch::amdgpu::assembly::{Operand, Statement};
use crate::arch::amdgpu::simulator::counters::{Issue, Unit};
use crate::arch::amdgpu::simulator::names::TEMPORARY;
use crate::arch::amdgpu::simulator::registers::RegisterField;
use crate::arch::amdgpu::simulator::steps::Step;
use crate::arch::amdgpu::wave::{Permutation, Transposition};

const FAMILIES: [(&str, Unit); 7] = [
    ("global_", Unit::Vector),
    ("scratch_", Unit::Vector),
    ("buffer_", Unit::Vector),
    ("flat_", Unit::Flat),
    ("ds_", Unit::Lds),
    ("s_load_", Unit::Scalar),
    ("s_buffer_load_", Unit::Scalar),
];
/// These say only how caches treat the data, except that some make an atomic return the old value.
const CACHE_POLICIES: [&str; 10] = ["glc", "sc0", "th", "slc", "dlc", "sc1", "nt", "scc", "nv", "scope"];

fn family(name: &str) -> Option<(&'static str, Unit)> {
    FAMILIES
        .into_iter()
        .find(|(start, _)| name.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start)))
}

pub fn is_access(name: &str) -> bool {
    family(name).is_some()
}

impl Decoder<'_, '_> {
    /// Takes the result of a load out of `touched`, since a load may follow another to the same register.
    pub(super) fn access(
        &mut self,
        statement: &mut Statement<'_>,
        touched: &mut Vec<RegisterField>,
    ) -> Option<Vec<Step>> {
        let (family, unit) = family(&statement.mnemonic)?;
        let policies = CACHE_POLICIES.map(|name| statement.take(name));
        let asks_result =
            policies[0].or(policies[1]).is_some() || policies[2].is_some_and(|hint| hint.contains("RETURN"));
        let into_lds = statement.take("lds").is_some() || statement.mnemonic.contains("_lds_");
        let transposition = Transposition::named(&statement.mnemonic);
        let name = statement.mnemonic.split("_tr_b").next()?.replace("_lds_", "_").to_ascii_uppercase();
        let has_result = match (family, statement.operands.len()) {
            _ if name.contains("_ATOMIC_") => asks_result,
            ("ds_", _) => ["READ", "_RTN", "PERMUTE", "SWIZZLE"].iter().any(|part| name.contains(part)),
            _ => name.contains("_LOAD_") && !into_lds,
        };
        let mut result = has_result.then(|| self.register(statement.operands.first()?)).flatten();
        let offset = statement.take("offset").unwrap_or("0");
        let mut steps = match &name[..] {
            "DS_SWIZZLE_B32" => self.permute(statement, self.swizzle(offset)?, 1, &[])?,
            "DS_PERMUTE_B32" | "DS_BPERMUTE_B32" => {
                let offset = self.evaluator.value(offset)? as u32;
                self.permute(
                    statement,
                    Permutation::through_lds(name.contains("BP"), offset, self.tables[0]),
                    2,
                    &[1],
                )?
            }
            _ => {
                // A buffer's compare-and-swap returns the old value in the first half of its data.
                result = result.map(|whole| {
                    whole.part(0, whole.width >> u8::from(name.starts_with("BUFFER_ATOMIC_CMPSWAP")))
                });
                let mut written = self.in_mir_order(statement, &name, has_result, Operand::parse(offset))?;
                written.result = if into_lds { Some(TEMPORARY.part(0, 32)) } else { result };
                vec![Step::Compute(self.matched(&written)?)]
            }
        };
        steps.extend(
            result
                .zip(transposition)
                .map(|(register, transposition)| Step::Transpose(register, transposition)),
        );
        if into_lds {
            steps.push(Step::IntoLds { offset: self.evaluator.value(offset)? as u32 });
        }
        if has_result && !name.starts_with("BUFFER_ATOMIC") {
            touched.remove(result.map(|_| 0)?);
        }
        let result = result.map(|whole| match name.split_once("_D16") {
            Some((_, half)) if whole.width == 32 => whole.part(if half == "_HI" { 16 } else { 0 }, 16),
            _ => whole,
        });
        steps.push(Step::Issue(Issue { unit, loads: has_result || into_lds, result }));
        Some(steps)
    }

    /// The opcode and the sources.
    fn in_mir_order<'a>(
        &self,
        statement: &mut Statement<'a>,
        name: &str,
        has_result: bool,
        offset: Operand<'a>,
    ) -> Option<Written<'a>> {
        let (zero, is_atomic) = (Operand::parse("0"), name.contains("_ATOMIC_"));
        let returns = if is_atomic && has_result { "_RTN" } else { "" };
        let skipped = usize::from(has_result && !(is_atomic && name.starts_with("BUFFER")));
        let sources = statement.operands.get(skipped..)?.to_vec();
        let (mode, operands) = match (name.split('_').next()?, &sources[..]) {
            ("GLOBAL", [rest @ .., base]) if base.is_off() => (String::new(), [rest, &[offset]].concat()),
            ("GLOBAL", &[index, base]) => ("_SADDR".into(), vec![base, index, offset]),
            ("GLOBAL", &[index, data, base]) => ("_SADDR".into(), vec![index, data, base, offset]),
            ("SCRATCH", &[index, base]) => ("_SVS".into(), vec![index, base, offset]),
            ("SCRATCH", &[index, data, base]) => ("_SVS".into(), vec![data, index, base, offset]),
            ("DS", all) if name.contains("READ2") || name.contains("WRITE2") => {
                let offsets =
                    ["offset0", "offset1"].map(|name| statement.take(name).map_or(zero, Operand::parse));
                (String::new(), [all, &offsets].concat())
            }
            ("FLAT" | "DS", all) => (String::new(), [all, &[offset]].concat()),
            ("S", &[base, index]) if self.register(&index).is_some() => {
                ("_SGPR_IMM".into(), vec![base, index, offset])
            }
            ("S", &[base, offset]) => ("_SGPR_IMM".into(), vec![base, zero, offset]),
            ("BUFFER", all) => {
                let mode = match (statement.take("idxen"), statement.take("offen")) {
                    (None, None) => "OFFSET",
                    (None, _) => "OFFEN",
                    (_, None) => "IDXEN",
                    _ => "BOTHEN",
                };
                // The cache policy follows, and for all but an atomic whether the buffer is swizzled.
                let fields = [offset, zero, zero].into_iter().take(if is_atomic { 2 } else { 3 });
                let encoding = if self.has_feature("gfx12-plus") { "_VBUFFER" } else { "" };
                (
                    format!("{encoding}_{mode}"),
                    all.iter().copied().filter(|operand| !operand.is_off()).chain(fields).collect(),
                )
            }
            _ => return None,
        };
        Some(Written::plain(format!("{name}{mode}{returns}"), operands))
    }
}
