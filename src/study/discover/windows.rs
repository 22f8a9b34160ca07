//! Cuts windows out of a cover: a few instructions with one result, whose other values nothing else reads.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::term::{MAX_WIDTH, Machine, Term, ones};
use crate::rules::lang::{LocationId, MAX_PATTERN_TERMS, Modes, Tables};
use crate::rules::term::{ClassId, Facts, Graph, Op, Width};
use crate::select::emit::Selected;
use crate::select::extract::{CandidateKind, Slot};
use crate::select::ssa::BlockId;
use crate::select::tile::{Arg, BlockCandidate, BlockTiling, FREE_COST, Recipe, block_weight};

pub const MAX_INPUTS: usize = 4;
/// The small windows of one result have up to this many instructions. Its largest window is taken too.
const MAX_INSTRUCTIONS: usize = 5;
const MAX_WINDOWS_OF_RESULT: usize = 16;
/// Of a window that is too large for any pattern.
const MAX_SLOTS: usize = 96;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Window {
    pub term: Term,
    pub inputs: Vec<Input>,
    /// Where the result is wanted.
    pub location: LocationId,
    /// Those that are on.
    pub modes: u32,
}

/// A value that a window reads, with what is known of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Input {
    pub width: Width,
    pub location: LocationId,
    pub is_uniform: bool,
    /// The bits that are 0.
    pub zeros: u64,
    pub sign_bits: Width,
}

impl Input {
    pub fn facts(&self) -> Facts {
        let known =
            Facts { zeros: self.zeros.into(), sign_bits: self.sign_bits, ..Facts::unknown(self.width) };
        Facts { uniform: self.is_uniform, ..known }.completed()
    }

    pub fn unknown(self) -> Self {
        Self { zeros: 0, sign_bits: 1, ..self }
    }
}

impl Window {
    pub fn machine<'t>(&self, tables: &'t Tables) -> Machine<'t> {
        Machine::new(tables, Modes::known(self.modes))
    }

    /// What windows share if they differ only in their constants and their facts.
    pub fn shape(&self) -> (Term, LocationId) {
        let blank =
            &mut |part: &Term| matches!(part, Term::Constant(..)).then(|| Term::Constant(0, part.width()));
        (self.term.replace(blank), self.location)
    }
}

/// The cost of the cheapest real instruction.
pub fn unit_cost(tables: &Tables) -> u32 {
    let costs = tables.instructions.iter().map(|instruction| instruction.cost);
    costs.filter(|&cost| cost > FREE_COST).min().unwrap_or(1)
}

/// Each window of the cover, with the weight of the loops around it.
pub fn cut(selected: Selected<'_>) -> Vec<(Window, u32)> {
    let Selected { function, linked, tables, cfg, .. } = selected;
    let (machine, mut windows) = (Machine::new(tables, Modes::known(function.modes.on)), Vec::new());
    let least_cost = unit_cost(tables) * 3 / 2;
    for block in function.block_ids() {
        let cutter = Cutter { selected, block, tiling: &linked.blocks[block.index()], machine: &machine };
        for root in (0..cutter.tiling.slots.len() as u32).filter(|&slot| cutter.can_end_window(slot)) {
            let cones = cutter.cones(root).into_iter().filter(|cone| cutter.cost(cone) > least_cost);
            let found = cones.filter_map(|cone| cutter.window(&cone));
            windows.extend(found.map(|window| (window, block_weight(block, cfg, tables))));
        }
    }
    windows
}

/// The cost of the arithmetic in the cover: no memory access, copy or constant.
pub fn arithmetic_cost(selected: Selected<'_>) -> u32 {
    let machine = Machine::new(selected.tables, selected.function.modes);
    let of_block = |block: BlockId| {
        let cutter =
            Cutter { selected, block, tiling: &selected.linked.blocks[block.index()], machine: &machine };
        let slots = (0..cutter.tiling.slots.len() as u32).filter(|&slot| cutter.uses(slot) > 0);
        let computing = slots.filter(|&slot| cutter.is_arithmetic(slot) && !cutter.only_moves(slot));
        computing.map(|slot| cutter.chosen(slot).cost).sum::<u32>()
    };
    selected.function.block_ids().map(of_block).sum()
}

/// The slots of a window, its result first.
type Cone = Vec<u32>;

struct Cutter<'s> {
    selected: Selected<'s>,
    block: BlockId,
    tiling: &'s BlockTiling,
    machine: &'s Machine<'s>,
}

impl<'s> Cutter<'s> {
    fn global(&self, slot: u32) -> Slot {
        self.selected.linked.slot(self.block, slot)
    }

    fn uses(&self, slot: u32) -> u32 {
        self.selected.cover.use_counts[self.global(slot)]
    }

    fn chosen(&self, slot: u32) -> &'s BlockCandidate {
        self.selected.linked.candidate(self.block, self.selected.cover.choices[self.global(slot)])
    }

    fn operands(&self, slot: u32) -> impl Iterator<Item = u32> + use<'s> {
        self.tiling.args(self.chosen(slot)).iter().filter_map(Arg::slot)
    }

    fn facts(&self, slot: u32) -> &'s Facts {
        self.tiling.graph.facts(self.tiling.slots[slot as usize].class)
    }

    fn only_moves(&self, slot: u32) -> bool {
        let choice = self.selected.cover.choices[self.global(slot)];
        self.chosen(slot).cost <= FREE_COST
            || self.facts(slot).constant().is_some()
            || self.selected.linked.problem.candidates[choice].kind == CandidateKind::Copy
    }

    fn is_arithmetic(&self, slot: u32) -> bool {
        let candidate = self.chosen(slot);
        let is_narrow = |slot: u32| (1..=MAX_WIDTH).contains(&self.facts(slot).width);
        let reads_memory = self
            .tiling
            .args(candidate)
            .iter()
            .any(|arg| arg.slot().is_none() && self.tiling.graph.facts(arg.class()).access().is_some());
        matches!(candidate.recipe, Recipe::Tile(_) | Recipe::Result(_))
            && !reads_memory
            && is_narrow(slot)
            && self.operands(slot).all(is_narrow)
    }

    fn can_end_window(&self, slot: u32) -> bool {
        self.uses(slot) > 0
            && self.tiling.slots[slot as usize].location.is_some()
            && self.facts(slot).constant().is_none()
            && self.is_arithmetic(slot)
    }

    fn cost(&self, cone: &Cone) -> u32 {
        cone.iter().map(|&slot| self.chosen(slot).cost).sum()
    }

    fn inputs(&self, cone: &Cone) -> Vec<u32> {
        let mut inputs = Vec::from_iter(
            cone.iter().flat_map(|&slot| self.operands(slot)).filter(|slot| !cone.contains(slot)),
        );
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }

    /// The inputs that only `cone` reads, and so could join it.
    fn own_inputs(&self, cone: &Cone) -> Vec<u32> {
        let reads = |input: u32| {
            cone.iter().flat_map(|&slot| self.operands(slot)).filter(|&slot| slot == input).count()
        };
        let mut inputs = self.inputs(cone);
        inputs.retain(|&input| self.is_arithmetic(input) && reads(input) == self.uses(input) as usize);
        inputs
    }

    /// `cone`, with each own input that `joins`, and theirs in turn.
    fn grown(&self, mut cone: Cone, joins: impl Fn(u32) -> bool) -> Cone {
        loop {
            let before = cone.len();
            let more = self.own_inputs(&cone);
            cone.extend(more.into_iter().filter(|&input| joins(input)));
            if cone.len() == before || cone.len() > MAX_SLOTS {
                cone[1..].sort_unstable();
                return cone;
            }
        }
    }

    fn cones(&self, root: u32) -> Vec<Cone> {
        let with_moves = |cone: Cone| self.grown(cone, |slot| self.only_moves(slot));
        let (mut cones, mut next) = (vec![with_moves(vec![root])], 0);
        while let Some(cone) = cones.get(next).filter(|_| cones.len() < MAX_WINDOWS_OF_RESULT).cloned() {
            next += 1;
            if cone.iter().filter(|&&slot| !self.only_moves(slot)).count() >= MAX_INSTRUCTIONS {
                continue;
            }
            for input in self.own_inputs(&cone) {
                let larger = with_moves([&cone[..], &[input]].concat());
                if !cones.contains(&larger) {
                    cones.push(larger);
                }
            }
        }
        let largest = self.grown(vec![root], |_| true);
        if largest.len() <= MAX_SLOTS && !cones.contains(&largest) {
            cones.push(largest);
        }
        cones
    }

    fn window(&self, cone: &Cone) -> Option<Window> {
        let mut slots = self.inputs(cone);
        slots.retain(|&slot| self.facts(slot).constant().is_none());
        let class = |slot: u32| self.tiling.slots[slot as usize].class;
        let leaf =
            |(index, &slot): (usize, &u32)| (class(slot), Some(Term::Input(index, self.facts(slot).width)));
        let mut known = slots.iter().enumerate().map(leaf).collect();
        let term =
            self.smallest_term(class(cone[0]), &mut known).filter(|term| matches!(term, Term::Apply(..)))?;

        // Inputs are numbered from the left, so that equal windows are equal.
        let mut used: Vec<usize> = Vec::new();
        let term = term.replace(&mut |part| {
            let &Term::Input(index, width) = part else { return None };
            used.extend((!used.contains(&index)).then_some(index));
            Some(Term::Input(used.iter().position(|&known| known == index)?, width))
        });
        let input = |&index: &usize| {
            let (Facts { width, zeros, sign_bits, uniform, .. }, slot) =
                (*self.facts(slots[index]), slots[index]);
            let location = self.tiling.slots[slot as usize].location?;
            Some(Input { width, location, is_uniform: uniform, zeros: zeros as u64 & ones(width), sign_bits })
        };
        let inputs: Vec<Input> = used.iter().map(input).collect::<Option<_>>()?;
        let location = self.tiling.slots[cone[0] as usize].location?;
        (1..=MAX_INPUTS).contains(&inputs.len()).then_some(Window {
            term,
            inputs,
            location,
            modes: self.machine.modes.on,
        })
    }

    /// Over the `known` classes. Of two of one size, the one with generic operators, which more inputs have.
    fn smallest_term(&self, class: ClassId, known: &mut FxHashMap<ClassId, Option<Term>>) -> Option<Term> {
        let graph = &self.tiling.graph;
        if let Some(bits) = graph.facts(class).constant() {
            return Term::constant(bits as i128, graph.facts(class).width);
        }
        if let Some(term) = known.get(&class) {
            return term.clone();
        }
        // This also ends a cycle.
        known.insert(class, None);
        if known.len() > MAX_SLOTS || graph.facts(class).width > MAX_WIDTH {
            return None;
        }
        let nodes = graph.nodes(class).iter().filter(|node| self.machine.is_pure(node.op));
        let terms = nodes.filter_map(|node| {
            let operands = node.args().iter().map(|&arg| self.smallest_term(arg, known));
            Some(Term::Apply(node.op, node.width, operands.collect::<Option<_>>()?))
        });
        let weight = |part: &Term| match part {
            Term::Apply(op, ..) if !op.is_builtin() => 16,
            // Often a rule has made it of an `or`.
            Term::Apply(Op::ADD, ..) => 3,
            _ => 2,
        };
        let fitting = terms.filter(|term| term.size() <= MAX_PATTERN_TERMS);
        let smallest = fitting.min_by_key(|term| term.parts().map(weight).sum::<u32>());
        known.insert(class, smallest.clone());
        smallest
    }
}
