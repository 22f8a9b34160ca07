//! Adds values to a function, simplified and expanded as they come.
//!
//! A value here is still one instruction's result, and no equalities have merged it with others. So this is the only
//! stage at which a rule may read flags such as `nsw`, pick a value for poison, or be inexact.

use super::ValueId;
use rustc_hash::FxHashMap;

use super::ranges::{Range, Ranges};
use super::{BlockId, Function, Step, Value};
use crate::machine::OwnedOperand;
use crate::rules::lang::{Exactness, Tables};
use crate::rules::rewrite::{Builder, Firing, Fuel, Root, first_match};
use crate::rules::term::{Facts, Flags, Graph, Node, Op, Traits, Width};

/// Enough for most blocks.
const KEPT_ENTRIES: usize = 200;

pub struct FunctionBuilder<'a, 't> {
    pub function: Function<'a>,
    pub tables: &'t Tables,
    /// The source line of what is being built.
    pub line: u32,
    block: BlockId,
    built_in_block: FxHashMap<(Node<ValueId>, Flags), ValueId>,
    leaves: FxHashMap<Node<ValueId>, ValueId>,
    fuel: Fuel,
    /// Kept if the target has the feature `ranges`.
    ranges: Option<Ranges<'t>>,
}

impl<'a, 't> FunctionBuilder<'a, 't> {
    pub fn new(function: Function<'a>, tables: &'t Tables) -> Self {
        let (built_in_block, leaves) = Default::default();
        let (fuel, ranges) = (Fuel::default(), tables.has_feature("ranges").then(|| Ranges::new(tables)));
        Self { function, tables, line: 0, block: BlockId(0), built_in_block, leaves, fuel, ranges }
    }

    /// New values go to the end of `block` from now on.
    pub fn enter(&mut self, block: BlockId) {
        self.block = block;
        // Clearing takes time in proportion to the room, so a large table is not kept.
        self.built_in_block.clear();
        self.built_in_block.shrink_to(KEPT_ENTRIES);
    }

    pub fn block(&self) -> BlockId {
        self.block
    }

    /// The current *time*: the number of values so far. Times order the loads, stores and fixed instructions of a block.
    pub fn now(&self) -> u32 {
        self.function.values.len() as u32
    }

    pub fn push_step(&mut self, mut step: Step) {
        if let Step::Fixed(fixed) = &mut step {
            fixed.line = self.line;
        }
        self.function.blocks[self.block].steps.push(step);
    }

    /// A value that a phi or a fixed instruction defines in `block`, at the given time there.
    pub fn opaque(&mut self, width: Width, block: BlockId, time: u32) -> ValueId {
        let node = Node::leaf(Op::INPUT, width, u128::from(time) << 32 | u128::from(self.now()));
        self.push(node, Facts::of_node(&node, self, &self.tables.operators), Flags::NONE, Some(block))
    }

    pub fn undef(&mut self, width: Width) -> ValueId {
        self.build(Node::leaf(Op::UNDEF, width, self.now().into()))
    }

    pub fn symbol(&mut self, operand: OwnedOperand) -> ValueId {
        self.function.symbols.push(operand);
        self.build(Node::leaf(Op::SYMBOL, 32, self.function.symbols.len() as u128 - 1))
    }

    pub fn apply(&mut self, op: Op, width: Width, args: &[ValueId]) -> ValueId {
        self.build(Node::new(op, width, args))
    }

    /// Returns the value of `node`: a constant, an equal value of this block, what a rule makes of it, or a new one.
    pub fn build_flagged(&mut self, mut node: Node<ValueId>, flags: Flags) -> ValueId {
        let operators = &self.tables.operators;
        if node.args().is_empty() {
            return self.leaves.get(&node).copied().unwrap_or_else(|| {
                let value = self.push(node, Facts::of_node(&node, self, operators), Flags::NONE, None);
                self.leaves.insert(node, value);
                value
            });
        }
        if let Some(settled) = self.fold_undef(&mut node) {
            return settled;
        }
        let node = node.canonical(self, operators);
        if let Some(&known) = self.built_in_block.get(&(node, flags)) {
            return known;
        }
        let (mut facts, mut proved) = (Facts::of_node(&node, self, operators), flags);
        let range = self
            .ranges
            .as_ref()
            .and_then(|ranges| ranges.refine(&node, &self.function, &mut facts, &mut proved));
        let value = match facts.constant() {
            Some(constant) => self.build(Node::constant(node.width, constant)),
            None => self.rewritten(&node, &facts, range, proved).unwrap_or_else(|| {
                let value = self.push(node, facts, proved, Some(self.block));
                self.record(value, range);
                self.push_step(Step::Compute(value));
                value
            }),
        };
        self.built_in_block.insert((node, flags), value);
        value
    }

    /// What a rule makes of `node`, if one matches.
    pub fn replacement(&mut self, mut node: Node<ValueId>) -> Option<ValueId> {
        self.fold_undef(&mut node).or_else(|| {
            let facts = Facts::of_node(&node, self, &self.tables.operators);
            self.rewritten(&node, &facts, None, Flags::NONE)
        })
    }

    fn record(&mut self, value: ValueId, range: Option<Range>) {
        self.ranges.iter_mut().zip(range).for_each(|(ranges, range)| ranges.record(value, range));
    }

    fn rewritten(
        &mut self,
        node: &Node<ValueId>,
        facts: &Facts,
        range: Option<Range>,
        flags: Flags,
    ) -> Option<ValueId> {
        let (tables, root) = (self.tables, Root { node, value: None, flags, modes: self.function.modes });
        let (rule, bindings) = first_match(&tables.simplify, self, &root, true, &self.fuel)
            .or_else(|| first_match(&tables.expand, self, &root, true, &self.fuel))?;
        let first = self.now();
        let value = self.instantiate(rule, &bindings)?;
        let made = first..self.now();
        if let Some(history) = &mut self.function.history {
            history.push(Firing::new(rule, &bindings, made, value, self.line));
        }
        if rule.exactness == Exactness::Exact {
            self.function[value].facts.learn(facts);
            self.record(value, range);
        } else if flags.contains(Flags::CONTRACT)
            && value.index() == first as usize
            && self.function[value].node.args() == node.args()
        {
            // The rule has only named the instruction, which may be contracted as the operation may.
            self.function[value].flags = Flags::CONTRACT;
            self.built_in_block.remove(&(self.function[value].node, Flags::NONE));
        }
        Some(value)
    }

    /// Replaces an `undef` operand of arithmetic by zero, so that no two uses of the result can disagree. For an
    /// operator that only moves bits, such as `extract` or `select`, returns what the whole node folds to.
    fn fold_undef(&mut self, node: &mut Node<ValueId>) -> Option<ValueId> {
        let is_undef = |builder: &Self, value: ValueId| builder.function[value].node.op == Op::UNDEF;
        let position = node.args().iter().position(|&arg| is_undef(self, arg))?;
        match (node.op, position) {
            (Op::CONCAT, _) if !node.args().iter().all(|&arg| is_undef(self, arg)) => None,
            (Op::CONCAT | Op::EXTRACT | Op::ANYEXT, _) => Some(self.undef(node.width)),
            (Op::SELECT, 1 | 2) => Some(node.args()[3 - position]),
            (Op::STORE, 0) => None,
            _ => {
                for arg in node.args_mut() {
                    if is_undef(self, *arg) {
                        *arg = self.constant(self.facts(*arg).width, 0);
                    }
                }
                None
            }
        }
    }

    fn push(&mut self, node: Node<ValueId>, facts: Facts, flags: Flags, block: Option<BlockId>) -> ValueId {
        let belongs_to_wave = self.tables.operators.has(node.op, Traits::WAVE);
        self.function.values.push(Value { node, facts, flags, block, line: self.line, belongs_to_wave });
        ValueId::from(self.function.values.len() - 1)
    }
}

impl Graph<ValueId> for FunctionBuilder<'_, '_> {
    fn nodes(&self, value: ValueId) -> &[Node<ValueId>] {
        let value = &self.function[value];
        let is_hidden =
            value.block != Some(self.block) && self.tables.operators.has(value.node.op, Traits::ANCHORED);
        if is_hidden { &[] } else { std::slice::from_ref(&value.node) }
    }

    fn facts(&self, value: ValueId) -> &Facts {
        &self.function[value].facts
    }

    fn flags(&self, value: ValueId) -> Flags {
        self.function[value].flags
    }
}

impl Builder<ValueId> for FunctionBuilder<'_, '_> {
    fn tables(&self) -> &Tables {
        self.tables
    }

    fn build(&mut self, node: Node<ValueId>) -> ValueId {
        self.build_flagged(node, Flags::NONE)
    }

    fn fuel(&mut self) -> &mut Fuel {
        &mut self.fuel
    }
}
