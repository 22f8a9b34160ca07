//! Joins each access to a block with an instruction that computes, and puts a block's groups in order.
//!
//! A load is seen only inside its packet, and a store takes only what its packet writes to a single
//! register. Where no instruction of the program can play that part, a move does, and costs a word.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Arg, Function, Group, Op, Var};
use crate::arch::hlx::isa::{File, Role};
use crate::arch::hlx::packet;

/// Two slots compute, so no more can share a load.
const MAX_READERS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// As in the input, but a load, a splat or a scalar waits for its first use.
    Input,
    /// Everything waits for its first use, operands from the first to the last or the other way.
    Operands,
    OperandsBackwards,
}

struct Fuser<'f, 'i> {
    function: &'f mut Function<'i>,
    ops: Vec<Op<'i>>,
    /// By instruction: the accesses that must come before it.
    earlier: Vec<Vec<usize>>,
    makers: FxHashMap<Var, usize>,
    /// By instruction: the first one of its group. By that: all of them.
    leaders: Vec<usize>,
    members: Vec<Vec<usize>>,
}

pub fn fuse(function: &mut Function<'_>, order: Order) {
    let counts = function.use_counts();
    for block in 0..function.blocks.len() {
        let ops = std::mem::take(&mut function.blocks[block].groups).into_iter().flat_map(|group| group.0);
        let (earlier, makers, leaders, members) = Default::default();
        let mut fuser = Fuser { function, ops: Vec::new(), earlier, makers, leaders, members };
        ops.for_each(|op| _ = fuser.add(op));
        fuser.fuse_stores();
        fuser.fuse_loads(&counts);
        function.blocks[block].groups = fuser.ordered(order);
    }
}

impl<'i> Fuser<'_, 'i> {
    fn add(&mut self, op: Op<'i>) -> usize {
        let index = self.ops.len();
        let conflicts = |other: &Op<'_>| {
            op.place.as_ref().zip(other.place.as_ref()).is_some_and(|(a, b)| a.conflicts_with(b))
        };
        self.earlier.push((0..index).filter(|&other| conflicts(&self.ops[other])).collect());
        self.makers.extend(op.result.iter().map(|&var| (var, index)));
        self.leaders.push(index);
        self.members.push(vec![index]);
        self.ops.push(op);
        index
    }

    fn needs(&self, index: usize) -> impl Iterator<Item = usize> {
        let makers = self.ops[index].read().filter_map(|var| self.makers.get(&var).copied());
        makers.chain(self.earlier[index].iter().copied())
    }

    /// Puts the groups of `wanted` into one, if that is a packet and nothing has to come in between.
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

    fn accesses(&self, is_wanted: impl Fn(&Op<'_>) -> bool) -> Vec<usize> {
        (0..self.ops.len()).filter(|&index| is_wanted(&self.ops[index])).collect()
    }

    fn fuse_stores(&mut self) {
        for store in self.accesses(|op| op.form.stores_block()) {
            let data = self.ops[store].inputs[1].vars()[0];
            let maker = self.makers.get(&data).copied().filter(|&maker| self.ops[maker].result.len() == 1);
            if !maker.is_some_and(|maker| self.join(&[maker, store])) {
                let moved = self.function.fresh(File::Vector);
                let mover = self.add(self.function.copy(moved, data));
                self.ops[store].inputs[1] = Arg::one(moved);
                assert!(self.join(&[mover, store]), "a move has no other user");
            }
        }
    }

    /// `counts` are the uses of each variable in the whole function.
    fn fuse_loads(&mut self, counts: &[u32]) {
        let mut readers = FxHashMap::<Var, Vec<usize>>::default();
        for (index, op) in self.ops.iter().enumerate() {
            op.read().for_each(|var| readers.entry(var).or_default().push(index));
        }
        let readers_of = |op: &Op<'_>| readers.get(&op.result[0]).cloned().unwrap_or_default();
        let mut loads: Vec<_> = self
            .accesses(|op| op.form.loads_block())
            .into_iter()
            .map(|load| (load, readers_of(&self.ops[load])))
            .collect();
        // A load that has one reader can block only one other.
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
            self.keep(load, &readers);
        }
    }

    /// How often `readers` need `value` in a particular register: as half of a pair, or in that of the result.
    fn bound_uses(&self, readers: &[usize], value: Var) -> usize {
        let in_op = |op: &Op<'_>| {
            let inputs = op.inputs.iter().zip(&op.form.inputs);
            let bound =
                inputs.filter(|(input, field)| input.vars().len() == 2 || Some(**field) == op.form.result);
            bound.flat_map(|(input, _)| input.vars()).filter(|&&var| var == value).count()
        };
        readers.iter().map(|&reader| in_op(&self.ops[reader])).sum()
    }

    /// Moves a loaded value into a register. Its first reader need not wait for that.
    fn keep(&mut self, load: usize, readers: &[usize]) {
        let (value, loaded) = (self.ops[load].result[0], self.function.fresh(File::Vector));
        self.ops[load].result[0] = loaded;
        self.makers.insert(loaded, load);
        let mover = self.add(self.function.copy(value, loaded));
        assert!(self.join(&[load, mover]), "the move needs only the load");
        if let Some(&first) = readers.iter().find(|&&reader| self.bound_uses(&[reader], value) == 0) {
            self.ops[first].rename_inputs(|var| if var == value { loaded } else { var });
            if !self.join(&[load, first]) {
                self.ops[first].rename_inputs(|var| if var == loaded { value } else { var });
            }
        }
    }

    fn ordered(&self, order: Order) -> Vec<Group<'i>> {
        let is_vector = |var: Var| self.function.variables[var].file == File::Vector;
        let computes = |op: &Op<'_>| op.read().any(is_vector) && op.as_move().is_none();
        let is_eager = |&index: &usize| {
            matches!(self.ops[index].form.role, Role::Store(_))
                || order == Order::Input && computes(&self.ops[index])
        };
        let read: FxHashSet<Var> = self.ops.iter().flat_map(Op::read).collect();
        let is_last = |&index: &usize| self.ops[index].result.iter().all(|var| !read.contains(var));
        let (all, mut is_done, mut groups) = (0..self.ops.len(), vec![false; self.ops.len()], Vec::new());
        for root in all.clone().filter(is_eager).chain(all.filter(is_last)) {
            let mut stack = vec![self.leaders[root]];
            while let Some(&leader) = stack.last() {
                let needed = self.members[leader].iter().flat_map(|&member| self.needs(member));
                let missing = needed
                    .map(|index| self.leaders[index])
                    .filter(|&other| other != leader && !is_done[other]);
                // Loads, splats and scalars come last, and so stay in their registers for the shortest time.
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
