//! Input that needs no corpus: the meaning of each instruction, and of pairs of them, as LLVM IR.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::term::{Machine, Term};
use super::vocabulary::Word;
use crate::rules::term::{Op, Width};

/// Pairs are drawn from a fixed seed.
const PAIRS: usize = 600;
/// A vector that spans the lanes is kept in memory as blocks with this many bits of each lane.
const PART: Width = 16;

/// A function that one or two instructions compute.
pub struct Exercise {
    /// Those instructions, the last first.
    pub instructions: String,
    pub cost: u32,
    pub ir: String,
}

/// The function at position N is called `fN`.
pub fn exercises(machine: &Machine<'_>, words: &[Word]) -> Vec<Exercise> {
    let is_plain =
        |word: &&Word| word.operands.iter().all(|operand| !operand.locations.is_empty() && operand.width > 1);
    let words = Vec::from_iter(words.iter().filter(is_plain).filter(|word| word.width() > 1));
    let (mut random, mut all) = (Rng::with_seed(4), Vec::new());
    let singles = words.iter().map(|&word| (word, None));
    let pairs = (0..PAIRS * 20).filter_map(|_| {
        let (&outer, &inner) = (random.choice(&words)?, random.choice(&words)?);
        let position = random.usize(..outer.operands.len());
        let fits = outer.operands[position].width == inner.width()
            && (outer.is_uniform, outer.has_floats) == (inner.is_uniform, inner.has_floats)
            && outer.operands[position].must_be_uniform == inner.is_uniform
            && outer.operands.len() + inner.operands.len() <= super::windows::MAX_INPUTS + 1;
        fits.then_some((outer, Some((position, inner))))
    });
    for (outer, inner) in singles.chain(pairs.take(PAIRS)) {
        let mut parameters = Vec::new();
        let term = applied(outer, inner, &mut parameters);
        let mut function =
            IrFunction { span: machine.tables.span().filter(|_| !outer.is_uniform), ..IrFunction::default() };
        let is_standalone = machine.tables.has_feature("standalone");
        let ir = machine
            .expand(&term)
            .and_then(|term| function.write(all.len(), &term, &parameters, is_standalone));
        let names = [outer].into_iter().chain(inner.map(|(_, inner)| inner));
        all.extend(ir.map(|ir| Exercise {
            instructions: Vec::from_iter(names.clone().map(|word| &*word.name)).join(" of "),
            cost: names.map(|word| word.cost).sum(),
            ir,
        }));
    }
    all
}

/// `outer` on new `parameters`, each a width and whether it is uniform, and on `inner` at its position.
fn applied(outer: &Word, inner: Option<(usize, &Word)>, parameters: &mut Vec<(Width, bool)>) -> Term {
    let operands = outer.operands.iter().enumerate().map(|(position, operand)| match inner {
        Some((at, inner)) if at == position => applied(inner, None, parameters),
        _ => {
            parameters.push((operand.width, operand.must_be_uniform));
            Term::Input(parameters.len() - 1, operand.width)
        }
    });
    outer.meaning.with_inputs(&Vec::from_iter(operands))
}

#[derive(Default)]
struct IrFunction {
    /// The number of lanes, if each value is a vector that spans them.
    span: Option<u16>,
    lines: Vec<String>,
    names: FxHashMap<Term, String>,
}

impl IrFunction {
    /// `None` if an operator has no plain form in IR. Vectors that span the lanes are passed in memory.
    fn write(
        &mut self,
        number: usize,
        term: &Term,
        parameters: &[(Width, bool)],
        is_standalone: bool,
    ) -> Option<String> {
        let mut declared = Vec::new();
        for (index, &(width, is_uniform)) in parameters.iter().enumerate() {
            let (ty, name) = (self.integer(width), format!("%p{index}"));
            let value = match (self.span, is_uniform) {
                (None, _) => name.clone(),
                (Some(_), false) => self.load(&name, width)?,
                (Some(lanes), true) => {
                    let first = self.line(format!("insertelement {ty} poison, i{width} {name}, i32 0"));
                    self.line(format!(
                        "shufflevector {ty} {first}, {ty} poison, <{lanes} x i32> zeroinitializer"
                    ))
                }
            };
            self.names.insert(Term::Input(index, width), value);
            declared.push(match (self.span, is_uniform) {
                (Some(_), false) => format!("ptr {name}"),
                (_, true) if !is_standalone => format!("i{width} inreg {name}"),
                _ => format!("i{width} {name}"),
            });
        }
        let (ty, value) = (self.integer(term.width()), self.value(term)?);
        declared.extend(self.span.map(|_| "ptr %out".to_owned()));
        let (result, end) = match self.span {
            Some(_) => ("void", self.stores(term)? + "ret void"),
            None => (&*ty, format!("ret {ty} {value}")),
        };
        Some(format!(
            "define {result} @f{number}({}) {{\n{}\n{end}\n}}\n",
            declared.join(", "),
            self.lines.join("\n")
        ))
    }

    /// The block of memory that holds the part of each lane from bit `at` up.
    fn block(&mut self, pointer: &str, at: Width) -> String {
        self.line(format!("getelementptr {}, ptr {pointer}, i32 {}", self.integer(PART), at / PART))
    }

    fn load(&mut self, pointer: &str, width: Width) -> Option<String> {
        let mut parts = Vec::new();
        for at in (0..width).step_by(PART.into()) {
            let block = self.block(pointer, at);
            let value = self.line(format!("load {}, ptr {block}, align 2048", self.integer(PART)));
            // Numbered from the top, apart from the parameters.
            let part = Term::Input(usize::MAX - self.lines.len(), PART);
            self.names.insert(part.clone(), value);
            parts.push(part);
        }
        let join = |low: Term, high: Term| Term::Apply(Op::CONCAT, low.width() + PART, vec![low, high]);
        self.value(&parts.into_iter().reduce(join)?.extract(0, width))
    }

    fn stores(&mut self, term: &Term) -> Option<String> {
        let whole = Term::Apply(Op::ZEXT, term.width().next_multiple_of(PART), vec![term.clone()]);
        let store = |at: Width| {
            let (value, block) = (self.value(&whole.clone().extract(at, PART))?, self.block("%out", at));
            Some(format!("store {} {value}, ptr {block}, align 2048\n", self.integer(PART)))
        };
        (0..whole.width()).step_by(PART.into()).map(store).collect()
    }

    fn line(&mut self, operation: String) -> String {
        let name = format!("%v{}", self.lines.len());
        self.lines.push(format!("{name} = {operation}"));
        name
    }

    fn vector_of(&self, element: String) -> String {
        self.span.map_or(element.clone(), |lanes| format!("<{lanes} x {element}>"))
    }

    fn integer(&self, width: Width) -> String {
        self.vector_of(format!("i{width}"))
    }

    fn value(&mut self, term: &Term) -> Option<String> {
        let name = match term {
            _ if self.names.contains_key(term) => return self.names.get(term).cloned(),
            Term::Constant(bits, width) if self.span.is_some() => format!("splat (i{width} {bits})"),
            Term::Constant(bits, _) => bits.to_string(),
            Term::Apply(op, width, operands) => match in_simpler_operators(*op, *width, operands) {
                Some(simpler) => self.value(&simpler)?,
                None if op.is_float() || matches!(*op, Op::FNEG | Op::FABS) => {
                    self.float_operation(*op, *width, operands)?
                }
                None => self.integer_operation(*op, *width, operands)?,
            },
            Term::Input(..) => return None,
        };
        Some(self.names.entry(term.clone()).or_insert(name).clone())
    }

    fn integer_operation(&mut self, op: Op, width: Width, operands: &[Term]) -> Option<String> {
        const PLAIN: [(Op, &str); 15] = [
            (Op::ADD, "add"),
            (Op::SUB, "sub"),
            (Op::MUL, "mul"),
            (Op::AND, "and"),
            (Op::OR, "or"),
            (Op::XOR, "xor"),
            (Op::SHL, "shl"),
            (Op::LSHR, "lshr"),
            (Op::ASHR, "ashr"),
            (Op::EQ, "icmp eq"),
            (Op::NE, "icmp ne"),
            (Op::ULT, "icmp ult"),
            (Op::ULE, "icmp ule"),
            (Op::SLT, "icmp slt"),
            (Op::SLE, "icmp sle"),
        ];
        const CALLED: [(Op, &str); 16] = [
            (Op::SMIN, "smin"),
            (Op::SMAX, "smax"),
            (Op::UMIN, "umin"),
            (Op::UMAX, "umax"),
            (Op::UADDSAT, "uadd.sat"),
            (Op::SADDSAT, "sadd.sat"),
            (Op::USUBSAT, "usub.sat"),
            (Op::SSUBSAT, "ssub.sat"),
            (Op::CTPOP, "ctpop"),
            (Op::BSWAP, "bswap"),
            (Op::BITREVERSE, "bitreverse"),
            (Op::FSHL, "fshl"),
            (Op::FSHR, "fshr"),
            (Op::ABS, "abs"),
            (Op::CTLZ, "ctlz"),
            (Op::CTTZ, "cttz"),
        ];
        let mut operands = operands.to_vec();
        if matches!(op, Op::SHL | Op::LSHR | Op::ASHR | Op::FSHL | Op::FSHR) {
            // In IR an amount has the width of the value, and does not wrap.
            let amount = operands.pop()?;
            let amount = match amount.width() > width {
                true => amount.extract(0, width),
                false => Term::Apply(Op::ZEXT, width, vec![amount]),
            };
            operands.push(Term::Apply(
                Op::AND,
                width,
                vec![amount, Term::Constant(u64::from(width.next_power_of_two()) - 1, width)],
            ));
        }
        let values: Vec<String> =
            operands.iter().map(|operand| self.value(operand)).collect::<Option<_>>()?;
        let typed = Vec::from_iter(
            operands.iter().zip(&values).map(|(it, value)| format!("{} {value}", self.integer(it.width()))),
        );
        let (ty, all) = (self.integer(width), typed.join(", "));
        Some(self.line(match (op, named(&PLAIN, op), named(&CALLED, op)) {
            (_, Some(name), _) => format!("{name} {}, {}", typed[0], values[1]),
            (Op::ABS | Op::CTLZ | Op::CTTZ, _, Some(name)) => {
                format!("call {ty} @llvm.{name}({all}, i1 false)")
            }
            (_, _, Some(name)) => format!("call {ty} @llvm.{name}({all})"),
            (Op::SELECT, ..) => format!("select {all}"),
            (Op::ZEXT, ..) => format!("zext {all} to {ty}"),
            (Op::SEXT, ..) => format!("sext {all} to {ty}"),
            (Op::EXTRACT, ..) => format!("trunc {} to {ty}", typed[0]),
            _ => return None,
        }))
    }

    fn float_operation(&mut self, op: Op, width: Width, operands: &[Term]) -> Option<String> {
        const PLAIN: [(Op, &str); 3] = [(Op::FADD, "fadd"), (Op::FSUB, "fsub"), (Op::FMUL, "fmul")];
        const CALLED: [(Op, &str); 8] = [
            (Op::FMA, "fma"),
            (Op::FABS, "fabs"),
            (Op::FFLOOR, "floor"),
            (Op::FCEIL, "ceil"),
            (Op::FTRUNC, "trunc"),
            (Op::FRINT, "rint"),
            (Op::FMINIMUM, "minimum"),
            (Op::FMAXIMUM, "maximum"),
        ];
        const CONVERSIONS: [(Op, &str); 4] =
            [(Op::FPEXT, "fpext"), (Op::FPTRUNC, "fptrunc"), (Op::SITOFP, "sitofp"), (Op::UITOFP, "uitofp")];
        let float = |width: Width| {
            [(16, "half"), (32, "float"), (64, "double")].into_iter().find(|it| it.0 == width).map(|it| it.1)
        };
        let (ty, mut typed) = (self.vector_of(float(width)?.into()), Vec::new());
        for operand in operands {
            let (bits, value) = (self.integer(operand.width()), self.value(operand)?);
            typed.push(match op {
                Op::SITOFP | Op::UITOFP => (bits, value),
                _ => {
                    let own = self.vector_of(float(operand.width())?.into());
                    (own.clone(), self.line(format!("bitcast {bits} {value} to {own}")))
                }
            });
        }
        let all = Vec::from_iter(typed.iter().map(|(ty, value)| format!("{ty} {value}"))).join(", ");
        let result = self.line(match (named(&PLAIN, op), named(&CALLED, op), named(&CONVERSIONS, op)) {
            (Some(name), ..) => format!("{name} {ty} {}, {}", typed[0].1, typed[1].1),
            (_, Some(name), _) => format!("call {ty} @llvm.{name}({all})"),
            (.., Some(name)) => format!("{name} {all} to {ty}"),
            _ if op == Op::FNEG => format!("fneg {all}"),
            _ => return None,
        });
        Some(self.line(format!("bitcast {ty} {result} to {}", self.integer(width))))
    }
}

fn named(table: &[(Op, &'static str)], op: Op) -> Option<&'static str> {
    table.iter().find(|(known, _)| *known == op).map(|(_, name)| *name)
}

/// For an operator that IR lacks, or one that does nothing here.
fn in_simpler_operators(op: Op, width: Width, operands: &[Term]) -> Option<Term> {
    let apply = |op: Op, width: Width, operands: &[&Term]| {
        Term::Apply(op, width, operands.iter().map(|&it| it.clone()).collect())
    };
    let product = |extend: Op, width: Width| {
        Term::Apply(Op::MUL, width, operands.iter().map(|operand| apply(extend, width, &[operand])).collect())
    };
    let (first, amount) = (&operands[0], |bits: u64| Term::Constant(bits, 8));
    Some(match (op, operands.get(1)) {
        (Op::ZEXT | Op::SEXT | Op::EXTRACT, _) if first.width() == width => first.clone(),
        (Op::ANYEXT, _) => apply(Op::ZEXT, width, &[first]),
        (Op::EXTRACT, Some(&Term::Constant(offset @ 1.., _))) => {
            apply(Op::LSHR, first.width(), &[first, &amount(offset)]).extract(0, width)
        }
        (Op::SEXT_INREG, Some(&Term::Constant(bits, _))) => {
            apply(Op::SEXT, width, &[&first.clone().extract(0, bits as Width)])
        }
        (Op::CONCAT, Some(high)) => {
            let moved =
                apply(Op::SHL, width, &[&apply(Op::ZEXT, width, &[high]), &amount(first.width().into())]);
            apply(Op::OR, width, &[&apply(Op::ZEXT, width, &[first]), &moved])
        }
        (Op::UMUL_WIDE, _) => product(Op::ZEXT, width),
        (Op::SMUL_WIDE, _) => product(Op::SEXT, width),
        (Op::UMULH, _) => product(Op::ZEXT, 2 * width).extract(width, width),
        (Op::SMULH, _) => product(Op::SEXT, 2 * width).extract(width, width),
        _ => return None,
    })
}
