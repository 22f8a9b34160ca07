//! Branches, calls, waits and the hardware's own registers.

use super::Decoder;
use crate::arch::amdgpu::assembly::{Operand, Statement};
use crate::arch::amdgpu::simulator::counters::{Counter, Issue, Unit};
use crate::arch::amdgpu::simulator::moves::Move;
use crate::arch::amdgpu::simulator::names::{EXEC, FLAT_SCRATCH, M0, RegisterOrConstant, SCC, VCC};
use crate::arch::amdgpu::simulator::registers::RegisterField;
use crate::arch::amdgpu::simulator::steps::{ModeBits, Step};
use crate::verify::execute::Stop;

fn assign(to: RegisterField, from: RegisterOrConstant) -> Step {
    Step::Move(vec![Move { to, from: Some(from) }])
}

impl Decoder<'_, '_> {
    fn is_listed(&self, table: &str, statement: &Statement<'_>) -> bool {
        self.table(table).is_some_and(|names| names.contains(&statement.mnemonic))
    }

    /// Whether it changes no value, whatever its operands are.
    pub(super) fn is_ignored(&self, statement: &Statement<'_>) -> bool {
        self.is_listed("ignored", statement) || self.is_listed("counted", statement)
    }

    /// `None` for any other instruction.
    pub(super) fn control(&mut self, statement: &Statement<'_>) -> Option<Vec<Step>> {
        if self.is_ignored(statement) {
            let counted = Step::Issue(Issue { unit: Unit::Vector, loads: true, result: None });
            return Some(self.is_listed("counted", statement).then_some(counted).into_iter().collect());
        }
        let (lanes, next) = (self.tables[0].layout.lanes, self.address + 4);
        let jump = |test, target| Some(Step::Jump { test, target: self.input(target)? });
        let step = match (statement.mnemonic.strip_prefix("s_")?, &statement.operands[..]) {
            (name, operands) if name.starts_with("wait") => return self.waits(name, operands),
            ("branch" | "setpc_b64", [target]) => jump(None, target)?,
            ("cbranch_scc0", [target]) => jump(Some((SCC, true)), target)?,
            ("cbranch_scc1", [target]) => jump(Some((SCC, false)), target)?,
            ("cbranch_vccz", [target]) => jump(Some((VCC.part(0, lanes), true)), target)?,
            ("cbranch_vccnz", [target]) => jump(Some((VCC.part(0, lanes), false)), target)?,
            ("cbranch_execz", [target]) => jump(Some((EXEC.part(0, lanes), true)), target)?,
            ("cbranch_execnz", [target]) => jump(Some((EXEC.part(0, lanes), false)), target)?,
            ("getpc_b64", [result]) => assign(self.pair(result)?, RegisterOrConstant::Constant(next.into())),
            ("swappc_b64" | "call_b64", [link, target]) => {
                Step::Call { link: self.pair(link)?, target: self.input(target)?, next }
            }
            ("endpgm", _) => Step::EndProgram,
            ("barrier", []) | ("barrier_wait", [Operand { text: "-1" | "0xffff", .. }]) => Step::Barrier,
            ("barrier_signal", [Operand { text: "-1", .. }])
            | ("sendmsg", [Operand { text: "sendmsg(MSG_DEALLOC_VGPRS)", .. }])
            | ("trap", [Operand { text: "3", .. }]) => return Some(Vec::new()),
            ("trap", _) => Step::Stop(Stop::illegal("it traps")),
            ("denorm_mode", [value]) => {
                Step::SetMode { value: self.input(value)?, bits: ModeBits::DENORMALS }
            }
            ("round_mode", [value]) => Step::SetMode { value: self.input(value)?, bits: ModeBits::ROUNDING },
            ("setreg_b32" | "setreg_imm32_b32", [field, value]) => match field.text {
                "hwreg(HW_REG_FLAT_SCR_LO)" => assign(FLAT_SCRATCH.part(0, 32), self.input(value)?),
                "hwreg(HW_REG_FLAT_SCR_HI)" => assign(FLAT_SCRATCH.part(32, 32), self.input(value)?),
                _ => Step::SetMode { value: self.input(value)?, bits: self.mode_bits(field)? },
            },
            ("getreg_b32", [result, field]) => {
                Step::GetMode { result: self.register(result)?, bits: self.mode_bits(field)? }
            }
            ("set_gpr_idx_on", [index, operands]) => {
                self.indexing = Some(["SRC0", "DST"].map(|operand| operands.text.contains(operand)));
                let index = match self.input(index)? {
                    RegisterOrConstant::Register(whole) => RegisterOrConstant::Register(whole.part(0, 8)),
                    constant => constant,
                };
                assign(M0, index)
            }
            ("set_gpr_idx_off", []) => {
                self.indexing = None;
                return Some(Vec::new());
            }
            _ => return None,
        };
        Some(vec![step])
    }

    fn pair(&self, operand: &Operand<'_>) -> Option<RegisterField> {
        self.register(operand).filter(|field| field.width == 64 && !field.is_vector)
    }

    /// From `hwreg(HW_REG_MODE, FIRST, COUNT)`, or the number that packs those.
    fn mode_bits(&self, operand: &Operand<'_>) -> Option<ModeBits> {
        let Some(inside) = operand.text.strip_prefix("hwreg(").and_then(|rest| rest.strip_suffix(')')) else {
            return ModeBits::named(self.evaluator.value(operand.text)?);
        };
        let ["HW_REG_MODE" | "HW_REG_WAVE_MODE" | "1", first, count] =
            inside.split(',').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let [first, count] = [first, count]
            .map(|number| self.evaluator.value(number).filter(|number| (0..=32).contains(number)));
        ModeBits::named(1 | first? << 6 | (count? - 1) << 11)
    }

    /// `name` is the mnemonic without its `s_`.
    fn waits(&self, name: &str, operands: &[Operand<'_>]) -> Option<Vec<Step>> {
        let number = || Some(self.evaluator.value(operands.last()?.text)? as u32);
        let shared = |left: u32| [(Counter::Lds, left), (Counter::Scalar, left)];
        let waits = match (name, number()) {
            ("waitcnt", Some(bits)) => {
                let (vector, others) = match (self.has_feature("gfx11-plus"), self.has_feature("gfx10-plus"))
                {
                    (true, _) => (bits >> 10 & 63, bits >> 4 & 63),
                    (_, is_wider) => {
                        (bits & 15 | bits >> 10 & 48, bits >> 8 & if is_wider { 63 } else { 15 })
                    }
                };
                [&[(Counter::Vector, vector)][..], &shared(others)].concat()
            }
            ("waitcnt", None) => {
                let mut waits = Vec::new();
                for operand in operands {
                    let (counter, left) = operand.text.strip_suffix(')')?.split_once('(')?;
                    match (counter, self.evaluator.value(left)? as u32) {
                        ("vmcnt", left) => waits.push((Counter::Vector, left)),
                        ("lgkmcnt", left) => waits.extend(shared(left)),
                        ("expcnt", _) => {}
                        _ => return None,
                    }
                }
                waits
            }
            ("waitcnt_vmcnt" | "wait_loadcnt", Some(left)) => vec![(Counter::Vector, left)],
            ("waitcnt_lgkmcnt", Some(left)) => shared(left).into(),
            ("wait_dscnt", Some(left)) => vec![(Counter::Lds, left)],
            ("wait_kmcnt", Some(left)) => vec![(Counter::Scalar, left)],
            ("wait_loadcnt_dscnt", Some(bits)) => {
                vec![(Counter::Vector, bits >> 8 & 63), (Counter::Lds, bits & 63)]
            }
            ("wait_storecnt_dscnt", Some(bits)) => vec![(Counter::Lds, bits & 63)],
            ("wait_idle", _) => [&[(Counter::Vector, 0)][..], &shared(0)].concat(),
            _ => return None,
        };
        Some(waits.into_iter().map(|(counter, left)| Step::Wait(counter, left)).collect())
    }
}
