//! Instructions that compute on each element by itself.

use crate::select::ssa::ValueId;
use smallvec::SmallVec;

use super::Importer;
use super::registers::{Parts, Shape};
use crate::error::{Error, Result};
use crate::machine::{Instr, Operand};
use crate::rules::rewrite::Builder;
use crate::rules::term::{Flags, Graph, MAX_AMOUNT_WIDTH, MAX_ARITY, Node, Op, Sort, Traits, Width};

impl Importer<'_, '_> {
    /// Imports `instr` if it is arithmetic. Returns false for any other opcode.
    pub(super) fn import_arithmetic(&mut self, instr: &Instr<'_>) -> Result<bool> {
        let operators = &self.builder.tables.operators;
        let operands = instr.arguments();
        if instr.opcode == "G_PTRMASK" {
            return self.import_pointer_mask(instr).map(|()| true);
        }
        if operators.importing(instr.name()).is_some() {
            for result in 0..instr.defs().len().max(1) {
                let Some(op) = operators.importing_result(instr.name(), result) else {
                    return Err(Error::invalid(format!("{} has too many results", instr.name())));
                };
                match operators[op].takes_whole_vectors() {
                    true => self.whole_values(instr, result, op, operands)?,
                    false => self.each_element(instr, result, op, operands)?,
                }
            }
            return Ok(true);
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
        let is_short_shift =
            matches!(op, Op::SHL | Op::LSHR | Op::ASHR) && shape.bits <= self.builder.tables.layout.word;
        let flags = if is_short_shift { flags.with(Flags::IN_RANGE) } else { flags };
        let sorts = &self.builder.tables.operators[op].operands;
        if operands.len() != sorts.len() {
            return Err(Error::invalid(format!("{} takes {} operands", instr.name(), sorts.len())));
        }
        if let Some(words) = self.each_word(op, shape, operands)? {
            return self.define(def, &words);
        }
        let (mut parts, start) = (Parts::new(), self.builder.now());
        for index in 0..shape.elements {
            let mut args = SmallVec::<[ValueId; MAX_ARITY]>::new();
            for (operand, &sort) in operands.iter().zip(sorts) {
                let arg = match (operand.register(), sort) {
                    (None, Sort::Fixed(width)) => self.builder.constant(width, operand.integer()? as i128),
                    _ => self.element(operand, index)?,
                };
                args.push(if sort == Sort::Amount { self.amount(op, arg, shape.bits) } else { arg });
            }
            parts.push(self.checked(instr, Node::new(op, shape.bits, &args), flags)?);
        }
        self.note_pairs(self.builder.tables.operators.has(op, Traits::QUIET), shape.bits, &parts, start);
        self.define(def, &parts)
    }

    /// Computes a vector of narrow elements a word at a time, if the operands are in words already. That takes a bitwise
    /// operator, or a rule that replaces the target's operator `bytes.OP`.
    fn each_word(&mut self, op: Op, shape: Shape, operands: &[Operand<'_>]) -> Result<Option<Parts>> {
        let (operators, word) = (&self.builder.tables.operators, self.builder.tables.layout.word);
        if !(8..word).contains(&shape.bits) || !shape.width().is_multiple_of(word) {
            return Ok(None);
        }
        let is_bitwise = operators.has(op, Traits::BITWISE) && self.span.is_none();
        let on_bytes =
            || operators.named(&format!("bytes.{}", operators[op].name)).filter(|_| shape.bits == 8);
        let Some(op) = is_bitwise.then_some(op).or_else(on_bytes) else { return Ok(None) };
        let mut nodes = Vec::new();
        for start in (0..shape.width()).step_by(word.into()) {
            let mut args = Parts::new();
            for operand in operands {
                let Some(own) = operand.register().map(|_| self.shape(operand)).transpose()? else {
                    return Ok(None);
                };
                let pieces = match own {
                    _ if own == shape => self.cut(operand, start, word)?,
                    Shape { elements: 1, .. } if is_bitwise => [self.value(operand)?].into_iter().collect(),
                    _ => return Ok(None),
                };
                if pieces.len() > 1
                    && pieces.iter().any(|&piece| self.builder.facts(piece).constant().is_none())
                {
                    return Ok(None);
                }
                args.push(self.join(&pieces));
            }
            nodes.push(Node::new(op, word, &args));
        }
        let build = |node: Node<ValueId>| match node.is_well_typed(&self.builder, operators) {
            true if is_bitwise => Some(self.builder.build(node)),
            true => self.builder.replacement(node),
            false => None,
        };
        Ok(nodes.into_iter().map(build).collect())
    }

    /// `start` is the time at which the import of the vector began.
    pub(super) fn note_pairs(&mut self, is_float: bool, width: Width, elements: &[ValueId], start: u32) {
        let (tables, block) = (self.builder.tables, self.builder.block());
        let may_pack = 2 * width == tables.layout.word && tables.has_feature("pairs-of-halves")
            || width == tables.layout.word && is_float && tables.has_feature("pairs-of-floats");
        let function = &mut self.builder.function;
        for pair in elements.chunks_exact(2).filter(|_| may_pack) {
            function.blocks[block].pairs.push([pair[0], pair[1]]);
            // Nothing reads a new element before both can be computed, so it may wait for the other.
            let ready = function[pair[0]].facts.ready.max(function[pair[1]].facts.ready);
            for &new in pair.iter().filter(|element| element.index() >= start as usize) {
                function[new].facts.ready = ready;
            }
        }
    }

    /// Resizes the amount of a shift. A funnel shift's is first reduced modulo the width, since truncating it
    /// would change that remainder unless the width is a power of two.
    fn amount(&mut self, op: Op, mut amount: ValueId, shifted: Width) -> ValueId {
        let (own, kept) = (self.builder.facts(amount).width, shifted.min(MAX_AMOUNT_WIDTH));
        if matches!(op, Op::FSHL | Op::FSHR) && !shifted.is_power_of_two() && own > kept {
            let (modulus, mut rest) =
                (self.builder.constant(64, shifted.into()), self.builder.constant(32, 0));
            for at in (0..own).step_by(32).rev() {
                let word = self.extract(amount, at, (own - at).min(32));
                let word = self.resize(word, 32, Op::ZEXT);
                let both = self.builder.apply(Op::CONCAT, 64, &[word, rest]);
                let both = self.builder.apply(Op::UREM, 64, &[both, modulus]);
                rest = self.extract(both, 0, 32);
            }
            amount = rest;
        }
        self.resize(amount, kept, Op::ZEXT)
    }

    /// Imports `instr` as `op` on whole registers, not on their elements. If `op` has fewer operands than `instr`, the
    /// extra immediates become the bits of its last, the first one lowest.
    fn whole_values(
        &mut self,
        instr: &Instr<'_>,
        result: usize,
        op: Op,
        operands: &[Operand<'_>],
    ) -> Result<()> {
        let sorts = &self.builder.tables.operators[op].operands;
        let gathers = operands.len() > sorts.len();
        let (mut args, mut bits) = (SmallVec::<[ValueId; MAX_ARITY]>::new(), Vec::new());
        for operand in operands {
            match (operand.register(), sorts.get(args.len())) {
                (Some(_), _) => args.push(self.value(operand)?),
                (None, Some(&Sort::Fixed(width))) if !gathers => {
                    args.push(self.builder.constant(width, operand.integer()? as i128));
                }
                (None, _) => bits.push(operand.integer()? as i128 & 1),
            }
        }
        if gathers {
            let gathered = bits.iter().rfold(0, |higher, bit| higher << 1 | bit);
            args.push(self.builder.constant(bits.len().clamp(1, 32) as Width, gathered));
        }
        if args.len() != sorts.len() {
            return Err(Error::invalid(format!("{} has the wrong number of operands", instr.name())));
        }
        let def = instr.def(result)?;
        let value = self.checked(instr, Node::new(op, self.width(def)?, &args), Flags::parse(instr.flags))?;
        self.define(def, &[value])
    }

    /// Builds `node`, or reports a mistake in the input if its widths do not fit its operator.
    pub fn checked(&mut self, instr: &Instr<'_>, node: Node<ValueId>, flags: Flags) -> Result<ValueId> {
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

    /// The mask has the width of an offset. The bits of the pointer above that stay as they are.
    fn import_pointer_mask(&mut self, instr: &Instr<'_>) -> Result<()> {
        let (shape, mut parts) = (self.shape(instr.def(0)?)?, Parts::new());
        for index in 0..shape.elements {
            let (pointer, mut mask) =
                (self.element(instr.operand(0)?, index)?, self.element(instr.operand(1)?, index)?);
            if let Some(rest @ 1..) = shape.bits.checked_sub(self.builder.facts(mask).width) {
                let ones = self.builder.constant(rest, -1);
                mask = self.join(&[mask, ones]);
            }
            parts.push(self.checked(instr, Node::new(Op::AND, shape.bits, &[pointer, mask]), Flags::NONE)?);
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
            _ => Err(Error::invalid(format!("unknown predicate `{written}`"))),
        }
    }

    /// Folds from the left. An ordered reduction has its starting value as one more operand.
    fn import_reduction(&mut self, instr: &Instr<'_>) -> Result<bool> {
        let kind = instr.opcode.strip_prefix("G_VECREDUCE_");
        let Some(op) = kind.and_then(|kind| self.builder.tables.operators.reducing(kind)) else {
            return Ok(false);
        };
        let (mut total, width) = (self.element(instr.operand(0)?, 0)?, self.shape(instr.operand(0)?)?.bits);
        for (position, operand) in instr.uses().iter().enumerate() {
            for index in u16::from(position == 0)..self.shape(operand)?.elements {
                let node = Node::new(op, width, &[total, self.element(operand, index)?]);
                total = self.checked(instr, node, Flags::parse(instr.flags))?;
            }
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
