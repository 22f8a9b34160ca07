//! Turns one match of a tile into a candidate for each legal way to supply its operands.

use std::ops::{ControlFlow, Range};

use smallvec::SmallVec;

use super::block::Tiler;
use super::{Arg, Recipe};
use crate::rules::lang::{Argument, Bindings, Build, Holder, Resources};
use crate::rules::rewrite::match_value;
use crate::rules::term::{ClassId, Graph, MAX_CONSTANT_WIDTH, Node, Op, Width};

/// The most candidates from one match. Three operands with every modifier in every location stay below it.
const MAX_COMBINATIONS: usize = 128;

/// One way to supply one operand.
#[derive(Clone, Copy, Debug)]
pub struct OperandChoice {
    class: ClassId,
    holder: Holder,
    form: u16,
    /// How many operators the source modifier covers.
    size: u8,
}

impl Tiler<'_> {
    /// Adds a candidate for each legal combination of operand choices in this match of the tile `number`.
    /// Returns the classes of the operands, which are incomplete if it added none.
    pub fn add_tile(&mut self, class: ClassId, number: usize, bindings: &Bindings) -> SmallVec<[ClassId; 4]> {
        let tile = &self.tables.tiles[number];
        // An instruction that accesses memory is emitted at the time of that access.
        let time = |argument: &Argument| match argument {
            Argument::Value(Build::Matched(term), _) => {
                let facts = self.tiling.graph.facts(bindings.values[usize::from(*term)]);
                (facts.ops == Op::ACCESS.bit()).then_some(facts.ready)
            }
            _ => None,
        };
        let ready =
            tile.arguments.iter().filter_map(time).fold(self.tiling.graph.facts(class).ready, u32::min);
        let (mut operands, mut ranges) = (SmallVec::new(), SmallVec::<[Range<usize>; 6]>::new());
        self.choices.clear();
        for argument in &tile.arguments {
            let start = self.choices.len();
            match argument {
                Argument::Register(register) => {
                    self.choices.push(OperandChoice {
                        class,
                        holder: Holder::Register(*register),
                        form: 0,
                        size: 0,
                    });
                }
                Argument::Value(step, forms) => {
                    let Some(operand) = self.operand_class(step, bindings) else { return operands };
                    operands.push(operand);
                    forms.clone().for_each(|form| self.add_choices(operand, form, ready));
                }
            }
            if self.choices.len() == start {
                return operands;
            }
            ranges.push(start..self.choices.len());
        }

        // Count through the combinations like an odometer, with a digit for each operand.
        let mut picks: SmallVec<[usize; 6]> = ranges.iter().map(|range| range.start).collect();
        for _ in 0..MAX_COMBINATIONS {
            self.add_combination(class, number, &picks);
            let Some(turning) = picks.iter().zip(&ranges).position(|(pick, range)| pick + 1 < range.end)
            else {
                break;
            };
            picks[turning] += 1;
            picks.iter_mut().zip(&ranges).take(turning).for_each(|(pick, range)| *pick = range.start);
        }
        operands
    }

    /// Returns the class of a tile's argument: one that the pattern matched, or a constant computed from
    /// them.
    fn operand_class(&mut self, step: &Build, bindings: &Bindings) -> Option<ClassId> {
        let graph = &self.tiling.graph;
        match step {
            Build::Matched(term) => Some(bindings.values[usize::from(*term)]),
            Build::Constant { width, value } => {
                let width = Width::try_from(width.eval(graph, bindings))
                    .ok()
                    .filter(|width| (1..=MAX_CONSTANT_WIDTH).contains(width))?;
                let class = self.tiling.graph.constant(width, value.eval(graph, bindings) as u128);
                self.make_room();
                Some(class)
            }
            Build::Part { .. } | Build::Apply { .. } => None,
        }
    }

    /// Adds the ways to supply `operand` in `form`. For a modifier such as a negation, the instruction reads
    /// the class below it.
    fn add_choices(&mut self, operand: ClassId, form: u16, ready: u32) {
        let declared = &self.tables.forms[usize::from(form)];
        let Some(pattern) = &declared.pattern else { return self.add_holders(operand, form, 0, ready) };
        let mut inner = SmallVec::<[ClassId; 2]>::new();
        _ = match_value(pattern, &self.tiling.graph, operand, self.modes, |bindings| {
            inner.push(bindings.values[usize::from(declared.inner)]);
            ControlFlow::Continue(())
        });
        inner.dedup();
        inner.into_iter().for_each(|class| self.add_holders(class, form, pattern.size() as u8, ready));
    }

    /// Adds a choice for each holder of `form` that can take `class`, or only for a free immediate if one
    /// fits. `ready` is the time of the result.
    fn add_holders(&mut self, class: ClassId, form: u16, size: u8, ready: u32) {
        let (tables, facts, start) = (self.tables, *self.tiling.graph.facts(class), self.choices.len());
        // Using an operand that needs a later load would pull that load above a store.
        if facts.ready > ready {
            return;
        }
        let possible = tables.locations_for(&facts);
        for &holder in &tables.forms[usize::from(form)].holders {
            let fits = match holder {
                Holder::Location(location) => possible.contains(location),
                Holder::Immediate(immediate) => facts.ops == Op::CONST.bit() && self.fits(class, immediate),
                Holder::Symbol => facts.ops == Op::SYMBOL.bit(),
                Holder::Access => facts.ops == Op::ACCESS.bit(),
                Holder::Register(_) => false,
            };
            let is_free = tables.immediate(holder).is_some_and(|immediate| immediate.free);
            if fits && is_free {
                self.choices.truncate(start);
                return self.choices.push(OperandChoice { class, holder, form, size });
            }
            self.choices.extend(fits.then_some(OperandChoice { class, holder, form, size }));
        }
    }

    /// Returns whether `class` is a part of several registers that are loaded or given together.
    fn is_part(&self, class: ClassId) -> bool {
        let graph = &self.tiling.graph;
        let is_whole = |whole: ClassId| graph.facts(whole).ops & (Op::LOAD.bit() | Op::INPUT.bit()) != 0;
        let is_part = |node: &Node| node.op == Op::EXTRACT && is_whole(node.args()[0]);
        !graph.facts(class).uniform && graph.nodes(class).iter().any(is_part)
    }

    /// Returns whether the class `constant` can be encoded as this kind of immediate.
    fn fits(&mut self, constant: ClassId, immediate: u8) -> bool {
        let (tried, fitting) = &mut self.immediates[usize::from(constant)];
        if *tried >> immediate & 1 == 0 {
            let pattern = &self.tables.immediates[usize::from(immediate)].pattern;
            let fits =
                match_value(pattern, &self.tiling.graph, constant, self.modes, |_| ControlFlow::Break(()))
                    .is_break();
            *tried |= 1 << immediate;
            *fitting |= u64::from(fits) << immediate;
        }
        *fitting >> immediate & 1 != 0
    }

    /// Adds the candidate with the operand choices `picks`, unless they exceed a limit of the instruction.
    fn add_combination(&mut self, class: ClassId, number: usize, picks: &[usize]) {
        let (tables, tile) = (self.tables, &self.tables.tiles[number]);
        let instruction = tile.instruction.map(|instruction| &tables.instructions[instruction]);
        let (mut cost, mut size) =
            (tile.cost + instruction.map_or(0, |instruction| instruction.cost), tile.size);
        let mut used = Resources::default();
        for (position, &pick) in picks.iter().enumerate() {
            let choice = self.choices[pick];
            size = size.saturating_add(choice.size);
            let form = &tables.forms[usize::from(choice.form)];
            cost += form.cost;
            let (uses, price) = match choice.holder {
                Holder::Location(location) => (tables[location].uses, 0),
                Holder::Immediate(immediate) => (
                    tables.immediates[usize::from(immediate)].uses,
                    tables.immediates[usize::from(immediate)].cost,
                ),
                _ => continue,
            };
            // A register or a literal that is read twice counts once, as on the constant bus.
            let is_same = |&earlier: &usize| {
                (self.choices[earlier].class, self.choices[earlier].holder) == (choice.class, choice.holder)
            };
            let is_repeated = picks[..position].iter().any(is_same);
            if form.move_cost > 0 && (is_repeated || self.is_part(choice.class)) {
                cost += form.move_cost;
            }
            if !is_repeated {
                used.iter_mut().zip(uses).for_each(|(total, more)| *total += more);
                cost += price;
            }
        }
        if instruction
            .is_some_and(|instruction| used.iter().zip(instruction.limits).any(|(&used, limit)| used > limit))
        {
            return;
        }
        let first_arg = self.tiling.args.len();
        for &pick in picks {
            let OperandChoice { class, holder, form, .. } = self.choices[pick];
            let source = if let Holder::Location(location) = holder {
                self.slot(class, location)
            } else {
                usize::from(class) as u32
            };
            self.tiling.args.push(Arg { holder, form, source });
        }
        self.add(class, tile.location, Recipe::Tile(number as u32), cost, size, first_arg);
    }
}
