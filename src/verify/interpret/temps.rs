//! Makes temps and the steps that compute them. The temps form a graph, so that `inexact` rules can match them.

use super::code::TempId;
use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::code::{DecodedFunction, RuleResult, Step};
use super::promises::Promises;
use super::value::LaneValue;
use crate::rules::lang::{Exactness, Modes, RuleSet, Tables};
use crate::rules::rewrite::{Builder, Fuel, Root, build_steps, match_node};
use crate::rules::term::{Facts, Flags, Graph, MAX_CONSTANT_WIDTH, Node, Op, Width, fold, mask};
use crate::verify::execute::Stop;

type Nodes = SmallVec<[Node<TempId>; 1]>;

pub struct Temps<'t> {
    pub code: DecodedFunction,
    /// The steps of the block so far, and the line that the next ones come from.
    pub steps: Vec<(u32, Step)>,
    pub line: u32,
    /// What the `!fpmath` of the instruction on that line allows.
    pub allowed_ulps: u32,
    /// Whether that instruction is the sum of an `llvm.fmuladd`.
    pub is_fmuladd: bool,
    /// Whether the code has asked the hardware to give the largest half in place of one that overflows.
    pub may_clamp_halves: bool,
    /// The first term whose widths did not fit.
    pub fault: Option<Stop>,
    /// By temp: its node, followed by its expansion by an `inexact` rule, which another such rule may match.
    terms: Vec<(Nodes, Facts, Flags)>,
    pub tables: &'t Tables,
    modes: Modes,
    fuel: Fuel,
    /// While this is set, no `inexact` rule applies.
    is_exact: bool,
    /// How often one has.
    inexact_steps: usize,
}

impl<'t> Temps<'t> {
    pub fn new(tables: &'t Tables, modes: Modes) -> Self {
        let (code, steps, terms, fuel) = Default::default();
        Self {
            code,
            steps,
            line: 0,
            allowed_ulps: 0,
            is_fmuladd: false,
            may_clamp_halves: false,
            fault: None,
            terms,
            tables,
            modes,
            fuel,
            is_exact: false,
            inexact_steps: 0,
        }
    }

    fn add(&mut self, node: Node<TempId>, flags: Flags, constant: Option<LaneValue>) -> TempId {
        if !(1..=MAX_CONSTANT_WIDTH).contains(&node.width) {
            self.fail(format!("the interpreter has no scalars of {} bits", node.width));
        }
        let exact = constant.and_then(LaneValue::exact);
        let facts = exact.map_or(Facts::unknown(node.width), |bits| Facts::of_constant(node.width, bits));
        self.terms.push(([node].into(), Facts { ops: node.op.bit(), ..facts }, flags));
        self.code.temps.push((node.width, constant));
        TempId::from(self.terms.len() - 1)
    }

    fn fail(&mut self, reason: String) {
        self.fault.get_or_insert(Stop::unsupported(reason).at_line(self.line));
    }

    pub fn push(&mut self, step: Step) {
        self.steps.push((self.line, step));
    }

    /// A temp with no definition. The caller pushes the step that writes it.
    pub fn fresh(&mut self, width: Width) -> TempId {
        self.add(Node::leaf(Op::INPUT, width, self.terms.len() as u128), Flags::NONE, None)
    }

    pub fn number(&mut self, width: Width, bits: u128) -> TempId {
        let width = width.clamp(1, MAX_CONSTANT_WIDTH);
        self.add(Node::constant(width, bits), Flags::NONE, Some(LaneValue::known(bits & mask(width))))
    }

    pub fn undef(&mut self, width: Width) -> TempId {
        self.partly_known(width, LaneValue::undef(width))
    }

    pub fn partly_known(&mut self, width: Width, value: LaneValue) -> TempId {
        self.add(Node::leaf(Op::UNDEF, width, 0), Flags::NONE, Some(value))
    }

    pub fn poison(&mut self, width: Width) -> TempId {
        self.partly_known(width, LaneValue::poison(width))
    }

    fn is_constant_poison(&self, temp: TempId) -> bool {
        self.code.temps[usize::from(temp)].1.is_some_and(|value| value.is_poison)
    }

    pub fn width(&self, temp: TempId) -> Width {
        self.facts(temp).width
    }

    pub fn apply(&mut self, op: Op, width: Width, args: &[TempId]) -> TempId {
        self.apply_flagged(Node::new(op, width, args), "")
    }

    pub fn apply_flagged(&mut self, node: Node<TempId>, words: &str) -> TempId {
        if self.fault.is_some() || !node.is_well_typed(self, &self.tables.operators) {
            self.fail(format!(
                "the operands of `{}` have the wrong types",
                self.tables.operators[node.op].name
            ));
            return self.poison(node.width);
        }
        if let Some(bits) = self.resized_constant(&node).filter(|_| words.is_empty()) {
            return self.number(node.width, bits);
        }
        let (flags, mut promises) = (Flags::parse(words), Promises::parse(words));
        if self.may_clamp_halves && node.width == 16 && node.op != Op::SELECT {
            promises = promises.without_infinities();
        }
        if self.is_fmuladd {
            promises = promises.contracting();
        }
        let by_rule = self.by_rule(&self.tables.simplify, &node, flags);
        let by_rule = by_rule.or_else(|| self.by_rule(&self.tables.expand, &node, flags));
        let ulps = match node.op {
            Op::FDIV if self.may_be_one_root(&node, flags) => self.allowed_ulps.max(2),
            Op::FDIV | Op::FSQRT => self.allowed_ulps,
            _ => 0,
        };
        self.code.may_approximate |=
            by_rule.is_some_and(|rule| !rule.fuses) || promises.has(Promises::APPROXIMATE) || ulps > 0;
        let contractions = self.contractions(&node, flags);
        self.code.may_contract |= !contractions.is_empty();
        let result = self.add(node, flags, None);
        // Only a unary node is recorded: a product from a rule would wrongly take on this temp's `contract` flag.
        let made = by_rule.as_ref().map(|by_rule| self.nodes(by_rule.value)[0]);
        if let Some(made) = made.filter(|made| made.args().len() == 1) {
            let (nodes, facts, _) = &mut self.terms[usize::from(result)];
            nodes.push(made);
            facts.ops |= made.op.bit();
        }
        self.push(Step::Compute { result, node, promises, by_rule, contractions, ulps });
        result
    }

    /// Whether `quotient` and the root that it divides by may be contracted into a reciprocal root.
    fn may_be_one_root(&self, quotient: &Node<TempId>, flags: Flags) -> bool {
        let (divisor, contract) = (quotient.args()[1], Flags::parse("contract"));
        self.nodes(divisor)[0].op == Op::FSQRT
            && flags.contains(contract)
            && self.flags(divisor).contains(contract)
    }

    /// The IR translator cuts or extends a constant length, index or amount to the width that it wants.
    fn resized_constant(&self, node: &Node<TempId>) -> Option<u128> {
        let constant =
            |index: usize| node.args().get(index).map_or(Some(0), |&arg| self.facts(arg).constant());
        let is_resize =
            matches!(node.op, Op::ZEXT | Op::SEXT | Op::EXTRACT) && node.width <= MAX_CONSTANT_WIDTH;
        is_resize
            .then(|| fold(node.op, node.width, self.width(node.args()[0]), [constant(0)?, constant(1)?, 0]))?
    }

    /// Expands `node` by the first `inexact` rule that matches it.
    fn by_rule(&mut self, rules: &RuleSet, node: &Node<TempId>, flags: Flags) -> Option<RuleResult> {
        let inexact =
            |number: usize| Some(&rules.rules[number]).filter(|rule| rule.exactness == Exactness::Inexact);
        let (root, mut first) = (Root { node, value: None, flags, modes: self.modes }, None);
        _ = match_node(
            &rules.index,
            |number| Some(&inexact(number)?.pattern),
            self,
            &root,
            |number, bindings| {
                first = Some((&rules.rules[number], *bindings));
                ControlFlow::Break(())
            },
        );
        let (rule, bindings) = first.filter(|_| !self.is_exact && self.fuel.remains())?;
        let earlier = self.inexact_steps;
        let (value, bound) = (self.instantiate(rule, &bindings)?, rule.bound.as_ref()?);
        let fuses = rule.pattern.size() > 1 && matches!(node.op, Op::FADD | Op::FSUB);
        // These describe the true function, so no rule may expand them.
        let was_exact = std::mem::replace(&mut self.is_exact, true);
        let [scale, domain] = [&bound.scale, &bound.domain]
            .map(|template| build_steps(self, &template.as_ref()?.steps, &bindings));
        let alone =
            if self.inexact_steps > earlier { self.instantiate(rule, &bindings) } else { Some(value) };
        (self.is_exact, self.inexact_steps) = (was_exact, self.inexact_steps + 1);
        Some(RuleResult { value, alone: alone?, fuses, ulps: bound.ulps, scale, domain })
    }

    pub fn extract(&mut self, temp: TempId, at: Width, width: Width) -> TempId {
        if (at, width) == (0, self.width(temp)) {
            return temp;
        }
        if self.is_constant_poison(temp) {
            return self.poison(width);
        }
        let at = self.number(32, at.into());
        self.apply(Op::EXTRACT, width, &[temp, at])
    }

    /// The constant `poison` does not spoil the other part: programs pass three elements as an integer that holds four.
    fn concat(&mut self, low: TempId, high: TempId) -> TempId {
        let width = self.width(low) + self.width(high);
        if self.is_constant_poison(low) && self.is_constant_poison(high) {
            return self.poison(width);
        }
        let parts = [low, high]
            .map(|part| if self.is_constant_poison(part) { self.undef(self.width(part)) } else { part });
        self.apply(Op::CONCAT, width, &parts)
    }

    /// Cuts `temp` short, or extends it with `extension`.
    pub fn resize(&mut self, temp: TempId, width: Width, extension: Op) -> TempId {
        if width <= self.width(temp) {
            self.extract(temp, 0, width)
        } else {
            self.apply(extension, width, &[temp])
        }
    }

    /// The bits of `parts`, lowest first, as `count` parts of `width` bits. Bits beyond them are open.
    pub fn regroup(&mut self, parts: &[TempId], count: usize, width: Width) -> Vec<TempId> {
        let (mut rest, mut used) = (parts, 0);
        let mut take = |temps: &mut Self, most: Width| {
            let Some(&part) = rest.first() else { return temps.undef(most) };
            let taken = most.min(temps.width(part) - used);
            let piece = temps.extract(part, used, taken);
            used += taken;
            if used == temps.width(part) {
                (rest, used) = (&rest[1..], 0);
            }
            piece
        };
        let group = |_| {
            let mut low = take(self, width);
            while self.width(low) < width && self.fault.is_none() {
                let high = take(self, width - self.width(low));
                low = self.concat(low, high);
            }
            low
        };
        (0..count).map(group).collect()
    }

    /// `value`, or poison where `condition` is false.
    pub fn only_if(&mut self, condition: TempId, value: TempId) -> TempId {
        let poison = self.poison(self.width(value));
        self.apply(Op::SELECT, self.width(value), &[condition, value, poison])
    }

    /// Compares `temp` with a number, which need not fit in its width.
    pub fn compare(&mut self, op: Op, temp: TempId, number: u128) -> TempId {
        let wide = self.resize(temp, self.width(temp).max(32), Op::ZEXT);
        let number = self.number(self.width(wide), number);
        self.apply(op, 1, &[wide, number])
    }
}

impl Graph<TempId> for Temps<'_> {
    fn nodes(&self, temp: TempId) -> &[Node<TempId>] {
        &self.terms[usize::from(temp)].0
    }

    fn facts(&self, temp: TempId) -> &Facts {
        &self.terms[usize::from(temp)].1
    }

    fn flags(&self, temp: TempId) -> Flags {
        self.terms[usize::from(temp)].2
    }
}

impl Builder<TempId> for Temps<'_> {
    fn tables(&self) -> &Tables {
        self.tables
    }

    fn build(&mut self, node: Node<TempId>) -> TempId {
        match node.op {
            Op::CONST => self.number(node.width, node.payload()),
            _ => self.apply_flagged(node, ""),
        }
    }

    fn fuel(&mut self) -> &mut Fuel {
        &mut self.fuel
    }
}
