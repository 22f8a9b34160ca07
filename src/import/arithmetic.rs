//! Instructions that compute on each element by itself.

use smallvec::SmallVec;

use super::Importer;
use super::registers::Parts;
use crate::error::{Error, Result};
use crate::mir::{Instr, Operand};
use crate::rewrite::Builder;
use crate::term::{Flags, Graph, Id, MAX_AMOUNT_WIDTH, MAX_ARITY, Node, Op, Sort};

impl Importer<'_, '_> {
    /// Says whether `instr` was one of these.
    pub(super) fn import_arithmetic(&mut self, instr: &Instr<'_>) -> Result<bool> {
        let operators = &self.builder.tables.operators;
        let operands = &instr.uses()[usize::from(instr.intrinsic().is_some())..];
        if let Some(op) = operators.importing(instr.name()) {
            return self.each_element(instr, 0, op, operands).map(|()| true);
        }
        let results: &[Op] = match instr.opcode {
            "G_ICMP" | "G_FCMP" => return self.import_comparison(instr).map(|()| true),
            "G_INTTOPTR" | "G_PTRTOINT" => return self.import_resize(instr).map(|()| true),
            "G_ROTL" | "G_ROTR" => {
                let op = if instr.opcode == "G_ROTL" { Op::FSHL } else { Op::FSHR };
                let operands = [*instr.operand(0)?, *instr.operand(0)?, *instr.operand(1)?];
                return self.each_element(instr, 0, op, &operands).map(|()| true);
            }
            "G_SEXT_INREG" => &[Op::SEXT_INREG],
            "G_UADDO" => &[Op::ADD, Op::CARRY],
            "G_USUBO" => &[Op::SUB, Op::ULT],
            "G_SADDO" => &[Op::ADD, Op::SADDO],
            "G_SSUBO" => &[Op::SUB, Op::SSUBO],
            "G_UMULO" => &[Op::MUL, Op::UMULO],
            "G_SMULO" => &[Op::MUL, Op::SMULO],
            "G_UADDE" => &[Op::ADDC, Op::CARRY3],
            "G_USUBE" => &[Op::SUBB, Op::BORROW3],
            "G_UDIVREM" => &[Op::UDIV, Op::UREM],
            "G_SDIVREM" => &[Op::SDIV, Op::SREM],
            "G_FFREXP" => &[Op::FREXP_MANT, Op::FREXP_EXP],
            "G_FSINCOS" => &[Op::FSIN, Op::FCOS],
            _ => return self.import_reduction(instr),
        };
        for (result, &op) in results.iter().enumerate() {
            self.each_element(instr, result, op, operands)?;
        }
        Ok(true)
    }

    /// Defines one result of `instr` as `op` on each element of `operands`.
    pub fn each_element(
        &mut self,
        instr: &Instr<'_>,
        result: usize,
        op: Op,
        operands: &[Operand<'_>],
    ) -> Result<()> {
        let def = instr.def(result)?;
        let (shape, flags) = (self.shape(def)?, Flags::parse(instr.flags));
        let sorts = &self.builder.tables.operators[op].operands;
        if operands.len() != sorts.len() {
            return Err(Error::invalid(format!("{} takes {} operands", instr.name(), sorts.len())));
        }
        let mut parts = Parts::new();
        for index in 0..shape.elements {
            let mut args = SmallVec::<[Id; MAX_ARITY]>::new();
            for (operand, &sort) in operands.iter().zip(sorts) {
                let arg = match (operand.register(), sort) {
                    (None, Sort::Fixed(width)) => self.builder.constant(width, operand.integer()? as i128),
                    _ => self.element(operand, index)?,
                };
                args.push(if sort == Sort::Amount {
                    self.resize(arg, shape.bits.min(MAX_AMOUNT_WIDTH), Op::ZEXT)
                } else {
                    arg
                });
            }
            // Cutting a funnel shift's amount short would change it modulo an odd width.
            if matches!(op, Op::FSHL | Op::FSHR) && !shape.bits.is_power_of_two() {
                return Err(super::cannot_select(
                    &format!("{} of {} bits", instr.opcode, shape.bits),
                    self.builder.tables,
                ));
            }
            parts.push(self.checked(instr, Node::new(op, shape.bits, &args), flags)?);
        }
        self.define(def, &parts)
    }

    /// Builds a node whose widths came from the input.
    pub fn checked(&mut self, instr: &Instr<'_>, node: Node, flags: Flags) -> Result<Id> {
        if !node.is_well_typed(&self.builder, &self.builder.tables.operators) {
            let widths: Vec<_> =
                node.args().iter().map(|&arg| format!("s{}", self.builder.facts(arg).width)).collect();
            return Err(Error::invalid(format!(
                "{} cannot make s{} from {}",
                instr.name(),
                node.width,
                widths.join(", ")
            )));
        }
        Ok(self.builder.build_flagged(node, flags))
    }

    fn import_resize(&mut self, instr: &Instr<'_>) -> Result<()> {
        let (shape, mut parts) = (self.shape(instr.def(0)?)?, Parts::new());
        for index in 0..shape.elements {
            let element = self.element(instr.operand(0)?, index)?;
            parts.push(self.resize(element, shape.bits, Op::ZEXT));
        }
        self.define(instr.def(0)?, &parts)
    }

    fn import_comparison(&mut self, instr: &Instr<'_>) -> Result<()> {
        let (written, left, right) = (instr.operand(0)?, *instr.operand(1)?, *instr.operand(2)?);
        let integer = written.argument_of("intpred").and_then(integer_predicate);
        match (
            integer.or_else(|| float_predicate(written.argument_of("floatpred")?)),
            written.argument_of("floatpred"),
        ) {
            (Some((op, swapped)), _) => {
                self.each_element(instr, 0, op, &if swapped { [right, left] } else { [left, right] })
            }
            (None, Some(always @ ("true" | "false"))) => {
                let bit = self.builder.constant(1, (always == "true").into());
                self.define(instr.def(0)?, &vec![bit; self.shape(instr.def(0)?)?.elements.into()])
            }
            _ => Err(Error::invalid(format!("unknown predicate `{}`", written.text))),
        }
    }

    fn import_reduction(&mut self, instr: &Instr<'_>) -> Result<bool> {
        let Some(name @ ("ADD" | "MUL" | "AND" | "OR" | "XOR" | "SMIN" | "SMAX" | "UMIN" | "UMAX")) =
            instr.opcode.strip_prefix("G_VECREDUCE_")
        else {
            return Ok(false);
        };
        let Some(op) = self.builder.tables.operators.importing(&format!("G_{name}")) else {
            return Ok(false);
        };
        let (vector, shape) = (instr.operand(0)?, self.shape(instr.operand(0)?)?);
        let mut total = self.element(vector, 0)?;
        for index in 1..shape.elements {
            let next = self.element(vector, index)?;
            total = self.builder.apply(op, shape.bits, &[total, next]);
        }
        self.define(instr.def(0)?, &[total]).map(|()| true)
    }
}

/// The operator for a predicate, and whether it takes the operands in the other order.
fn integer_predicate(name: &str) -> Option<(Op, bool)> {
    let op = match name {
        "eq" => Op::EQ,
        "ne" => Op::NE,
        "ult" | "ugt" => Op::ULT,
        "ule" | "uge" => Op::ULE,
        "slt" | "sgt" => Op::SLT,
        "sle" | "sge" => Op::SLE,
        _ => return None,
    };
    Some((op, name.contains('g')))
}

fn float_predicate(name: &str) -> Option<(Op, bool)> {
    let op = match name {
        "oeq" => Op::FOEQ,
        "one" => Op::FONE,
        "olt" | "ogt" => Op::FOLT,
        "ole" | "oge" => Op::FOLE,
        "ord" => Op::FORD,
        "uno" => Op::FUNO,
        "ueq" => Op::FUEQ,
        "une" => Op::FUNE,
        "ult" | "ugt" => Op::FULT,
        "ule" | "uge" => Op::FULE,
        _ => return None,
    };
    Some((op, name.contains('g')))
}
