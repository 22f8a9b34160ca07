//! Decodes the instructions that compute on each element by itself.

use super::code::TempId;
use super::decode::{Decoded, Decoder, immediate, malformed, operand};
use crate::machine::{Instr, MemoryOperand, Operand};
use crate::rules::term::{
    Graph, MAX_AMOUNT_WIDTH, MAX_ARITY, Node, Op, Operator, Sort, Traits, Width, float_literal,
};

/// The opcodes with two results, and the operator of each.
const PAIRS: [(&str, [Op; 2]); 12] = [
    ("G_UADDO", [Op::ADD, Op::CARRY]),
    ("G_USUBO", [Op::SUB, Op::ULT]),
    ("G_SADDO", [Op::ADD, Op::SADDO]),
    ("G_SSUBO", [Op::SUB, Op::SSUBO]),
    ("G_UMULO", [Op::MUL, Op::UMULO]),
    ("G_SMULO", [Op::MUL, Op::SMULO]),
    ("G_UADDE", [Op::ADDC, Op::CARRY3]),
    ("G_USUBE", [Op::SUBB, Op::BORROW3]),
    ("G_UDIVREM", [Op::UDIV, Op::UREM]),
    ("G_SDIVREM", [Op::SDIV, Op::SREM]),
    ("G_FFREXP", [Op::FREXP_MANT, Op::FREXP_EXP]),
    ("G_FSINCOS", [Op::FSIN, Op::FCOS]),
];

/// Whether a lane's own operands decide the result.
fn is_per_lane(operator: &Operator) -> bool {
    !operator.traits.has(Traits::ANCHORED.with(Traits::DIVERGENT))
}

impl Decoder<'_, '_> {
    /// Decodes `instr` if an operator gives its meaning. Returns false otherwise.
    pub(super) fn arithmetic(&mut self, instr: &Instr<'_>) -> Decoded<bool> {
        let operators = &self.temps.tables.operators;
        if let Some(kind) = instr.opcode.strip_prefix("G_VECREDUCE_") {
            return operators.reducing(kind).map_or(Ok(false), |op| self.reduction(instr, op).map(|()| true));
        }
        for result in 0..instr.defs().len() {
            let op = operators.importing_result(instr.name(), result);
            if let Some(op) =
                op.filter(|&op| operators[op].takes_whole_vectors() && is_per_lane(&operators[op]))
            {
                self.whole_values(instr, result, op)?;
                continue;
            }
            let (count, width) = self.shape(instr, result)?;
            let mut elements = Vec::new();
            for index in 0..count {
                let Some(args) = self.arguments(instr, index) else { return Ok(false) };
                let Some(element) = self.element(instr, result, width, &args)? else { return Ok(false) };
                elements.push(element);
            }
            self.define(instr, result, &elements)?;
        }
        Ok(!instr.defs().is_empty())
    }

    fn reduction(&mut self, instr: &Instr<'_>, op: Op) -> Decoded {
        let vectors = instr.uses().iter().map(|operand| self.elements_of(operand));
        let elements = vectors.collect::<Decoded<Vec<_>>>()?.into_iter().flatten();
        let loose = format!("{} snan-may-win", instr.flags);
        let (op, words) = match instr.opcode {
            "G_VECREDUCE_FMIN" => (Op::FMINNUM, loose.as_str()),
            "G_VECREDUCE_FMAX" => (Op::FMAXNUM, loose.as_str()),
            _ => (op, instr.flags),
        };
        let total = elements
            .reduce(|a, b| self.temps.apply_flagged(Node::new(op, self.temps.width(a), &[a, b]), words));
        self.define(instr, 0, total.as_slice())
    }

    /// Applies `op` to whole vectors. If `instr` has more operands than `op`, its immediates are flags, which are
    /// packed into the last operand of `op`.
    fn whole_values(&mut self, instr: &Instr<'_>, result: usize, op: Op) -> Decoded {
        let operator = &self.temps.tables.operators[op];
        let width = |sort: Option<&Sort>| if let Some(&Sort::Fixed(width)) = sort { width } else { 1 };
        let first = usize::from(instr.intrinsic().is_some());
        let gathers = instr.uses().len() - first > operator.operands.len();
        let (mut args, mut bits, mut count) = (Vec::new(), 0, 0);
        for (position, operand) in instr.uses().iter().enumerate().skip(first) {
            let own = width(operator.operands.get(args.len()));
            if operand.register().is_some() {
                let elements = self.elements_of(operand)?;
                args.extend(self.temps.regroup(&elements, 1, own));
            } else if gathers {
                bits |= (immediate(instr, position)? & 1) << (count % 128);
                count += 1;
            } else {
                args.push(self.temps.number(own, immediate(instr, position)?));
            }
        }
        args.extend(gathers.then(|| self.temps.number(count, bits)));
        if args.len() != operator.operands.len() {
            return Err(malformed(instr));
        }
        let node = Node::new(op, width(Some(&operator.result)), &args);
        let value =
            self.temps.on_bfloats(node).unwrap_or_else(|| self.temps.apply_flagged(node, instr.flags));
        self.define(instr, result, &[value])
    }

    /// Element `index` of each register and number among the operands; a scalar is broadcast.
    fn arguments(&mut self, instr: &Instr<'_>, index: usize) -> Option<Vec<TempId>> {
        let operators = &self.temps.tables.operators;
        let sorts = operators.importing(instr.name()).map_or(&[][..], |op| &operators[op].operands);
        let mut args = Vec::new();
        for (position, operand) in instr.uses().iter().enumerate() {
            if operand.register().is_some() {
                let elements = self.elements_of(operand).ok()?;
                args.push(*elements.get(if elements.len() == 1 { 0 } else { index })?);
            } else if let Ok(number) = immediate(instr, position) {
                let width = if let Some(&Sort::Fixed(width)) = sorts.get(args.len()) { width } else { 32 };
                args.push(self.temps.number(width, number));
            }
        }
        (1..=MAX_ARITY).contains(&args.len()).then_some(args)
    }

    fn element(
        &mut self,
        instr: &Instr<'_>,
        result: usize,
        width: Width,
        args: &[TempId],
    ) -> Decoded<Option<TempId>> {
        let temps = &mut self.temps;
        let pair =
            PAIRS.iter().find(|pair| pair.0 == instr.opcode).and_then(|pair| pair.1.get(result).copied());
        let op = pair
            .or(self.dialect.generic_operator(instr.name()))
            .or_else(|| temps.tables.operators.importing_result(instr.name(), result))
            // Nothing that the interpreter knows changes the rounding mode, or sees an exception.
            .or_else(|| {
                temps.tables.operators.importing(&format!("G_{}", instr.opcode.strip_prefix("G_STRICT_")?))
            });
        let node = |op: Op, args: &[TempId]| Node::new(op, width, args);
        // LLVM folds a conversion there and back as it does `x * 1`.
        if let ("G_FPTRUNC", &[wide], Some(one)) = (instr.opcode, args, float_literal(1.0, width))
            && let [extension @ Node { op: Op::FPEXT, .. }] = *temps.nodes(wide)
            && temps.width(extension.args()[0]) == width
        {
            let factors = [extension.args()[0], temps.number(width, one)];
            return Ok(Some(temps.apply_flagged(node(Op::FMUL, &factors), instr.flags)));
        }
        Ok(Some(match (instr.opcode, op, args) {
            ("G_TRUNC", _, &[whole]) => {
                let at = temps.number(32, 0);
                temps.apply_flagged(node(Op::EXTRACT, &[whole, at]), instr.flags)
            }
            ("G_INTTOPTR" | "G_PTRTOINT", _, &[value]) => temps.resize(value, width, Op::ZEXT),
            ("G_FNEG" | "G_FABS" | "G_FCOPYSIGN", ..) if width == 128 => {
                self.sign_of_quad(instr.opcode, args)
            }
            ("G_PTRMASK", _, &[pointer, mask]) if temps.width(mask) < width => {
                let kept = temps.number(width - temps.width(mask), u128::MAX);
                let mask = temps.apply(Op::CONCAT, width, &[mask, kept]);
                temps.apply(Op::AND, width, &[pointer, mask])
            }
            ("G_SEXT_INREG", ..) => temps.apply(Op::SEXT_INREG, width, args),
            ("G_ASSERT_ZEXT" | "G_ASSERT_SEXT" | "G_ASSERT_ALIGN", _, &[value, _]) => {
                self.assertion(instr, value)?
            }
            ("G_ICMP" | "G_FCMP", _, &[a, b]) => self.comparison(instr, a, b)?,
            ("G_ROTL", _, &[value, amount]) => self.funnel(Op::FSHL, value, value, amount),
            ("G_ROTR", _, &[value, amount]) => self.funnel(Op::FSHR, value, value, amount),
            (_, Some(op @ (Op::FSHL | Op::FSHR)), &[high, low, amount]) => self.funnel(op, high, low, amount),
            (_, Some(op @ (Op::SHL | Op::LSHR | Op::ASHR)), &[value, amount]) => {
                let narrow = temps.resize(amount, width.min(MAX_AMOUNT_WIDTH), Op::ZEXT);
                let shifted = temps.apply_flagged(node(op, &[value, narrow]), instr.flags);
                if temps.facts(amount).constant().is_some_and(|amount| amount < width.into()) {
                    return Ok(Some(shifted));
                }
                let in_range = temps.compare(Op::ULT, amount, width.into());
                temps.only_if(in_range, shifted)
            }
            ("G_FMINNUM" | "G_FMAXNUM", ..) => {
                let op = if instr.opcode == "G_FMINNUM" { Op::FMINNUM } else { Op::FMAXNUM };
                temps.apply_flagged(node(op, args), &format!("{} snan-may-win", instr.flags))
            }
            ("G_PTR_ADD", Some(op), _) if instr.flags.contains("inbounds") => {
                let is_flat =
                    self.source.body.type_of(&instr.defs()[0]).and_then(|ty| ty.address_space()) == Some(0);
                let words = format!("{} nusw {}", instr.flags, if is_flat { "same-aperture" } else { "" });
                self.temps.apply_flagged(node(op, args), &words)
            }
            ("G_USHLSAT" | "G_SSHLSAT", Some(op), &[_, amount]) => {
                let (in_range, shifted) =
                    (temps.compare(Op::ULT, amount, width.into()), temps.apply(op, width, args));
                temps.only_if(in_range, shifted)
            }
            ("G_FFREXP", Some(Op::FREXP_EXP), &[value]) => self.exponent(value, width),
            (_, Some(op), _) if op == Op::FREEZE || is_per_lane(&temps.tables.operators[op]) => {
                let node = node(op, args);
                temps.on_bfloats(node).unwrap_or_else(|| temps.apply_flagged(node, instr.flags))
            }
            _ => return Ok(None),
        }))
    }

    /// There is no arithmetic on fp128, but its sign is a bit like any other.
    fn sign_of_quad(&mut self, opcode: &str, args: &[TempId]) -> TempId {
        let (temps, last) = (&mut self.temps, args[args.len() - 1]);
        let (magnitude, sign) =
            (temps.extract(args[0], 0, 127), temps.extract(last, temps.width(last) - 1, 1));
        let sign = match opcode {
            "G_FNEG" => temps.compare(Op::EQ, sign, 0),
            "G_FABS" => temps.number(1, 0),
            _ => sign,
        };
        temps.apply(Op::CONCAT, 128, &[magnitude, sign])
    }

    /// LLVM does not say what the exponent of an infinity or a NaN is.
    fn exponent(&mut self, value: TempId, width: Width) -> TempId {
        const FINITE: u128 = 0x1f8;
        let (classes, open) = (self.temps.number(32, FINITE), self.temps.undef(width));
        let is_finite = self.temps.apply(Op::FCLASS, 1, &[value, classes]);
        let exponent = self.temps.apply(Op::FREXP_EXP, width, &[value]);
        self.temps.apply(Op::SELECT, width, &[is_finite, exponent, open])
    }

    fn funnel(&mut self, op: Op, high: TempId, low: TempId, amount: TempId) -> TempId {
        let (width, temps) = (self.temps.width(high), &mut self.temps);
        let narrow = width.min(MAX_AMOUNT_WIDTH);
        let amount = match temps.facts(amount).constant() {
            Some(amount) => temps.number(narrow, amount % u128::from(width)),
            None if width.is_power_of_two() => temps.resize(amount, narrow, Op::ZEXT),
            None => {
                let wide = temps.resize(amount, temps.width(amount).max(32), Op::ZEXT);
                let modulus = temps.number(temps.width(wide), width.into());
                let rest = temps.apply(Op::UREM, temps.width(wide), &[wide, modulus]);
                temps.extract(rest, 0, narrow)
            }
        };
        temps.apply(op, width, &[high, low, amount])
    }

    fn assertion(&mut self, instr: &Instr<'_>, value: TempId) -> Decoded<TempId> {
        let (number, width) = (immediate(instr, 1)?, self.temps.width(value));
        let expected = if instr.opcode == "G_ASSERT_ALIGN" {
            let high_bits = self.temps.number(width, number.wrapping_neg());
            self.temps.apply(Op::AND, width, &[value, high_bits])
        } else {
            let low = self.temps.extract(value, 0, number as Width);
            self.temps.resize(low, width, if instr.opcode == "G_ASSERT_ZEXT" { Op::ZEXT } else { Op::SEXT })
        };
        // llc loads only the low bits of an extended argument, and then asserts what the caller did to the rest.
        if instr.opcode != "G_ASSERT_ALIGN" && self.is_stack_argument(operand(instr, 0)?) {
            return Ok(expected);
        }
        let holds = self.temps.apply(Op::EQ, 1, &[value, expected]);
        Ok(self.temps.only_if(holds, value))
    }

    /// Whether `value` is an argument that was loaded from the stack.
    fn is_stack_argument(&self, value: &Operand<'_>) -> bool {
        let definition = value.register().and_then(|register| self.definitions[register as usize]);
        let load = definition.filter(|instr| instr.opcode == "G_LOAD");
        // Only the object matters, so any width of pointer will do.
        let memory = load.and_then(|load| MemoryOperand::parse_all(load.memory, |_| Some(64)).next()?.ok());
        memory.and_then(|memory| memory.object()).is_some_and(|object| object.starts_with("%fixed-stack."))
    }

    fn comparison(&mut self, instr: &Instr<'_>, a: TempId, b: TempId) -> Decoded<TempId> {
        let written = operand(instr, 0)?;
        let (integer, float) = (written.argument_of("intpred"), written.argument_of("floatpred"));
        let result =
            integer.or(float).and_then(|name| self.predicate(name, float.is_some(), [a, b], instr.flags));
        result.ok_or_else(|| malformed(instr))
    }

    /// Compares two values by LLVM's predicate of this `name`.
    pub fn predicate(
        &mut self,
        name: &str,
        is_float: bool,
        [a, b]: [TempId; 2],
        flags: &str,
    ) -> Option<TempId> {
        if let Ok(always) = name.parse::<bool>() {
            return Some(self.temps.number(1, always.into()));
        }
        // The operators are named after the predicates. There are none for `gt` and `ge`, which swap their operands.
        let args = if name.contains('g') { [b, a] } else { [a, b] };
        let name = format!("{}{}", if is_float { "f" } else { "" }, name.replace('g', "l"));
        let op = self.temps.tables.operators.named(&name)?;
        Some(self.temps.apply_flagged(Node::new(op, 1, &args), flags))
    }
}
