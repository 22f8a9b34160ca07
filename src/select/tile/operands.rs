//! Turns one match of a tile into a candidate for each legal way to supply its operands.

use std::ops::{ControlFlow, Range};

use smallvec::SmallVec;

use super::block::Tiler;
use super::{Arg, Recipe};
use crate::rules::lang::{Argument, Bindings, Build, Holder, LocationId, Resources};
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
    /// That of the form.
    cost: u32,
    /// What is added if the operand must first be moved, and whether it is a part that must.
    move_cost: u32,
    is_part: bool,
    /// What the register or the immediate takes. Both count once, however often an instruction reads it.
    uses: Resources,
    price: u32,
}

/// The choices for one operand, and the current one.
pub struct Dial {
    range: Range<usize>,
    pick: usize,
}

impl Dial {
    /// Returns false if it has gone round to the start.
    fn turn(&mut self) -> bool {
        let has_next = self.pick + 1 < self.range.end;
        self.pick = if has_next { self.pick + 1 } else { self.range.start };
        has_next
    }
}

/// What all candidates of one match have in common.
struct Bare {
    class: ClassId,
    location: LocationId,
    recipe: Recipe,
    cost: u32,
    size: u8,
    limits: Resources,
    /// Whether two operands may be the same.
    may_repeat: bool,
}

impl Tiler<'_> {
    /// Adds a candidate for each legal combination of operand choices in this match of the tile `number`.
    /// Returns the classes of the operands, which are incomplete if it added none.
    pub fn add_tile(&mut self, class: ClassId, number: usize, bindings: &Bindings) -> SmallVec<[ClassId; 4]> {
        let tile = &*self.tables.tiles[number];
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
        let (mut operands, mut may_repeat, mut seen) = (SmallVec::new(), false, 0u64);
        self.choices.clear();
        self.dials.clear();
        for argument in &tile.arguments {
            let start = self.choices.len();
            match argument {
                Argument::Register(register) => {
                    self.choices.push(self.choice(class, Holder::Register(*register), 0, 0));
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
            let classes = self.choices[start..]
                .iter()
                .fold(0, |set, choice| set | 1 << (usize::from(choice.class) % 64));
            may_repeat |= seen & classes != 0;
            seen |= classes;
            self.dials.push(Dial { pick: start, range: start..self.choices.len() });
        }

        let instruction = tile.instruction.map(|instruction| &*self.tables.instructions[instruction]);
        let bare = Bare {
            class,
            location: tile.location,
            recipe: Recipe::Tile(number as u32),
            cost: tile.cost + instruction.map_or(0, |instruction| instruction.cost),
            size: tile.size,
            limits: instruction.map_or([u8::MAX; 4], |instruction| instruction.limits),
            may_repeat,
        };
        // Count through the combinations like an odometer.
        for _ in 0..MAX_COMBINATIONS {
            self.add_combination(&bare);
            if !self.dials.iter_mut().any(Dial::turn) {
                break;
            }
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
        let (tables, facts, start) = (self.tables, self.tiling.graph.facts(class), self.choices.len());
        // Using an operand that needs a later load would pull that load above a store.
        if facts.ready > ready {
            return;
        }
        let (possible, ops) = (tables.locations_for(facts), facts.ops);
        for &holder in &tables.forms[usize::from(form)].holders {
            let fits = match holder {
                Holder::Location(location) => possible.contains(location),
                Holder::Immediate(immediate) => ops == Op::CONST.bit() && self.fits(class, immediate),
                Holder::Symbol => ops == Op::SYMBOL.bit(),
                Holder::Access => ops == Op::ACCESS.bit(),
                Holder::Register(_) => false,
            };
            if !fits {
                continue;
            }
            let is_free = tables.immediate(holder).is_some_and(|immediate| immediate.free);
            if is_free {
                self.choices.truncate(start);
            }
            self.choices.push(self.choice(class, holder, form, size));
            if is_free {
                return;
            }
        }
    }

    #[inline]
    fn choice(&self, class: ClassId, holder: Holder, form: u16, size: u8) -> OperandChoice {
        let declared = &self.tables.forms[usize::from(form)];
        let (uses, price, move_cost) = match (holder, self.tables.immediate(holder)) {
            (Holder::Location(location), _) => (self.tables[location].uses, 0, declared.move_cost),
            (_, Some(immediate)) => (immediate.uses, immediate.cost, declared.move_cost),
            _ => Default::default(),
        };
        let is_part = move_cost > 0 && self.is_part(class);
        OperandChoice { class, holder, form, size, cost: declared.cost, move_cost, is_part, uses, price }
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

    /// Adds `bare` with the operands that the dials show, unless they exceed a limit of the instruction.
    fn add_combination(&mut self, bare: &Bare) {
        let (mut cost, mut size, mut used) = (bare.cost, bare.size, Resources::default());
        for (position, dial) in self.dials.iter().enumerate() {
            let choice = &self.choices[dial.pick];
            let is_same = |&Dial { pick: earlier, .. }: &Dial| {
                (self.choices[earlier].class, self.choices[earlier].holder) == (choice.class, choice.holder)
            };
            let is_repeated = bare.may_repeat && self.dials[..position].iter().any(is_same);
            size = size.saturating_add(choice.size);
            cost += choice.cost + if is_repeated || choice.is_part { choice.move_cost } else { 0 };
            if !is_repeated {
                used.iter_mut().zip(choice.uses).for_each(|(total, more)| *total += more);
                cost += choice.price;
            }
        }
        if used.iter().zip(bare.limits).fold(false, |exceeds, (&used, limit)| exceeds | (used > limit)) {
            return;
        }
        let first_arg = self.tiling.args.len();
        for position in 0..self.dials.len() {
            let OperandChoice { class, holder, form, .. } = self.choices[self.dials[position].pick];
            let source = if let Holder::Location(location) = holder {
                self.slot(class, location)
            } else {
                usize::from(class) as u32
            };
            self.tiling.args.push(Arg { holder, form, source });
        }
        self.add(bare.class, bare.location, bare.recipe, cost, size, first_arg);
    }
}
