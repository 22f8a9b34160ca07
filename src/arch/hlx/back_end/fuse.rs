//! Groups each vector load and store with instructions that compute, and schedules each block's groups.
//!
//! HLX forces this: loaded data is visible only inside the load's packet, and a store can take only a single
//! register that its own packet writes. Where no instruction of the program can play that part, a move is
//! added, which costs a word.

use rustc_hash::{FxHashMap, FxHashSet};

use super::REGION;
use super::code::{Arg, Group, Var, VirtualCode, VirtualInstr};
use super::pressure::lower_pressure;
use crate::arch::hlx::isa::{File, Role};
use crate::arch::hlx::packet;

/// A packet has two slots that compute, so at most two instructions can read one load.
const MAX_READERS: usize = 2;

/// How the groups of a block are scheduled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// As in the input, but a load, a splat or a scalar waits for its first use.
    Input,
    /// Everything is placed just before its first use, with operands from first to last.
    Operands,
    /// The same, with operands from last to first.
    OperandsBackwards,
    /// As `Operands`, but whatever frees a vector register goes as soon as it can.
    Pressure,
}

/// The instructions of one region, their dependences, and the groups formed so far.
struct Grouping<'f, 'i> {
    function: &'f mut VirtualCode<'i>,
    ops: Vec<VirtualInstr<'i>>,
    /// By instruction: the accesses that must come before it.
    earlier: Vec<Vec<usize>>,
    /// The instruction that defines each variable.
    definitions: FxHashMap<Var, usize>,
    /// By instruction: its leader, the first instruction of its group.
    leaders: Vec<usize>,
    /// By leader: the instructions of its group.
    members: Vec<Vec<usize>>,
}

/// Groups and schedules the instructions of each block.
pub fn fuse(function: &mut VirtualCode<'_>, order: Order) {
    let counts = function.use_counts();
    for block in 0..function.blocks.len() {
        for region in std::mem::take(&mut function.blocks[block].groups).chunks(REGION) {
            let (earlier, definitions, leaders, members) = Default::default();
            let mut grouping = Grouping { function, ops: Vec::new(), earlier, definitions, leaders, members };
            region.iter().for_each(|group| _ = grouping.add(group.0[0].clone()));
            grouping.fuse_stores();
            grouping.fuse_loads(&counts);
            let groups = grouping.ordered(order);
            let groups =
                if order == Order::Pressure { lower_pressure(function, groups, &counts) } else { groups };
            function.blocks[block].groups.extend(groups);
        }
    }
}

impl<'i> Grouping<'_, 'i> {
    /// Adds `op` in a group of its own, and returns its index.
    fn add(&mut self, op: VirtualInstr<'i>) -> usize {
        let index = self.ops.len();
        let conflicts = |other: &VirtualInstr<'_>| {
            op.place.as_ref().zip(other.place.as_ref()).is_some_and(|(a, b)| a.conflicts_with(b))
        };
        self.earlier.push((0..index).filter(|&other| conflicts(&self.ops[other])).collect());
        self.definitions.extend(op.result.iter().map(|&var| (var, index)));
        self.leaders.push(index);
        self.members.push(vec![index]);
        self.ops.push(op);
        index
    }

    /// Returns the instructions that this one depends on, through a register or through memory.
    fn needs(&self, index: usize) -> impl Iterator<Item = usize> {
        let definitions = self.ops[index].read().filter_map(|var| self.definitions.get(&var).copied());
        definitions.chain(self.earlier[index].iter().copied())
    }

    /// Merges the groups of `wanted`, if they fit one packet and no other group must come between them.
    /// Returns whether it did.
    fn join(&mut self, wanted: &[usize]) -> bool {
        let mut all: Vec<usize> =
            wanted.iter().flat_map(|&index| &self.members[self.leaders[index]]).copied().collect();
        all.sort_unstable();
        all.dedup();
        if packet::slot_order(&all.iter().map(|&index| self.ops[index].form).collect::<Vec<_>>()).is_err() {
            return false;
        }
        let is_forwarded = |from: usize, to: usize| match (self.ops[from].form, self.ops[to].form) {
            (from, to) if from.loads_block() => to.role == Role::Compute,
            (from, to) => from.role == Role::Compute && to.stores_block(),
        };
        let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
        for &index in &all {
            for needed in self.needs(index) {
                match all.contains(&needed) {
                    true if !is_forwarded(needed, index) => return false,
                    true => {}
                    false => pending.push(needed),
                }
            }
        }
        while let Some(index) = pending.pop() {
            if all.contains(&index) {
                return false;
            }
            if seen.insert(self.leaders[index]) {
                pending
                    .extend(self.members[self.leaders[index]].iter().flat_map(|&member| self.needs(member)));
            }
        }
        let leader = all[0];
        all.iter().for_each(|&index| (self.leaders[index], self.members[index]) = (leader, Vec::new()));
        self.members[leader] = all;
        true
    }

    fn accesses(&self, is_wanted: impl Fn(&VirtualInstr<'_>) -> bool) -> Vec<usize> {
        (0..self.ops.len()).filter(|&index| is_wanted(&self.ops[index])).collect()
    }

    /// Groups each vector store with the instruction that defines its data, or else with a new move.
    fn fuse_stores(&mut self) {
        for store in self.accesses(|op| op.form.stores_block()) {
            let data = self.ops[store].inputs[1].vars()[0];
            let definition = self
                .definitions
                .get(&data)
                .copied()
                .filter(|&definition| self.ops[definition].result.len() == 1);
            if !definition.is_some_and(|definition| self.join(&[definition, store])) {
                let moved = self.function.fresh(File::Vector);
                let mover = self.add(self.function.copy(moved, data));
                self.ops[store].inputs[1] = Arg::one(moved);
                assert!(self.join(&[mover, store]), "a move has no other user");
            }
        }
    }

    /// Groups each vector load with all its readers, or else with a new move. `counts` are the use counts in
    /// the whole function.
    fn fuse_loads(&mut self, counts: &[u32]) {
        let mut readers = FxHashMap::<Var, Vec<usize>>::default();
        for (index, op) in self.ops.iter().enumerate() {
            op.read().for_each(|var| readers.entry(var).or_default().push(index));
        }
        let readers_of = |op: &VirtualInstr<'_>| readers.get(&op.result[0]).cloned().unwrap_or_default();
        let mut loads: Vec<_> = self
            .accesses(|op| op.form.loads_block())
            .into_iter()
            .map(|load| (load, readers_of(&self.ops[load])))
            .collect();
        // Loads with few readers go first: each reader that a load takes is lost to another load.
        loads.sort_by_key(|(_, readers)| readers.len());
        loads.retain_mut(|(load, readers)| {
            let (value, is_local) = (
                self.ops[*load].result[0],
                readers.len() == counts[self.ops[*load].result[0].index()] as usize,
            );
            readers.dedup();
            let may_join = (1..=MAX_READERS).contains(&readers.len())
                && is_local
                && self.bound_uses(readers, value) <= 1;
            !(may_join && self.join(&[&readers[..], &[*load]].concat()))
        });
        for (load, readers) in loads {
            self.move_to_register(load, &readers);
        }
    }

    /// Counts the operands of `readers` that need `value` in a particular register: as half of a pair, or
    /// tied to the result.
    fn bound_uses(&self, readers: &[usize], value: Var) -> usize {
        let in_op = |op: &VirtualInstr<'_>| {
            let inputs = op.inputs.iter().zip(&op.form.inputs);
            let bound =
                inputs.filter(|(input, field)| input.vars().len() == 2 || Some(**field) == op.form.result);
            bound.flat_map(|(input, _)| input.vars()).filter(|&&var| var == value).count()
        };
        readers.iter().map(|&reader| in_op(&self.ops[reader])).sum()
    }

    /// Groups `load` with a move that keeps its data in a register. If it fits, one reader joins them and
    /// reads the load directly.
    fn move_to_register(&mut self, load: usize, readers: &[usize]) {
        let (value, loaded) = (self.ops[load].result[0], self.function.fresh(File::Vector));
        self.ops[load].result[0] = loaded;
        self.definitions.insert(loaded, load);
        let mover = self.add(self.function.copy(value, loaded));
        assert!(self.join(&[load, mover]), "the move needs only the load");
        if let Some(&first) = readers.iter().find(|&&reader| self.bound_uses(&[reader], value) == 0) {
            self.ops[first].rename_inputs(|var| if var == value { loaded } else { var });
            if !self.join(&[load, first]) {
                self.ops[first].rename_inputs(|var| if var == loaded { value } else { var });
            }
        }
    }

    /// Returns the groups in a depth-first order of their dependences, from the stores and the values that
    /// the block does not read.
    fn ordered(&self, order: Order) -> Vec<Group<'i>> {
        let is_vector = |var: Var| self.function.variables[var].file == File::Vector;
        let computes = |op: &VirtualInstr<'_>| op.read().any(is_vector) && op.as_move().is_none();
        let is_eager = |&index: &usize| {
            matches!(self.ops[index].form.role, Role::Store(_) | Role::Call)
                || order == Order::Input && computes(&self.ops[index])
        };
        let read: FxHashSet<Var> = self.ops.iter().flat_map(VirtualInstr::read).collect();
        let is_last = |&index: &usize| self.ops[index].result.iter().all(|var| !read.contains(var));
        let (all, mut is_done, mut groups) = (0..self.ops.len(), vec![false; self.ops.len()], Vec::new());
        // An induction variable advances after its last use, so that both values can have one register.
        let mut last: Vec<usize> = all.clone().filter(is_last).collect();
        last.sort_by_key(|&index| match self.ops[index].form.role {
            Role::Loop(_) => 2,
            _ => usize::from(self.ops[index].as_increment().is_some()),
        });
        for root in all.filter(is_eager).chain(last) {
            let mut stack = vec![self.leaders[root]];
            while let Some(&leader) = stack.last() {
                let needed = self.members[leader].iter().flat_map(|&member| self.needs(member));
                let missing = needed
                    .map(|index| self.leaders[index])
                    .filter(|&other| other != leader && !is_done[other]);
                // Loads, splats and scalars come last, which keeps their live ranges short.
                let rank = |&other: &usize| {
                    let is_leaf = !self.members[other].iter().any(|&member| computes(&self.ops[member]));
                    (is_leaf, if order == Order::OperandsBackwards { usize::MAX - other } else { other })
                };
                if let Some(next) = missing.min_by_key(rank) {
                    stack.push(next);
                } else if stack.pop().is_some() && !std::mem::replace(&mut is_done[leader], true) {
                    groups.push(Group(
                        self.members[leader].iter().map(|&member| self.ops[member].clone()).collect(),
                    ));
                }
            }
        }
        groups
    }
}
