//! Spilling: a spilled variable is saved after each definition, and reloaded or rematerialized before each
//! use.

use std::collections::BTreeMap;

use super::code::{Arg, Group, Var, VirtualCode, VirtualInstr};
use super::place::{MemoryAccess, Object};
use crate::arch::hlx::BLOCK;
use crate::arch::hlx::isa::{File, Role};

/// Where a spilled variable is.
#[derive(Clone)]
enum SpillLocation<'i> {
    /// At this offset in the frame of its file.
    Frame(i32),
    /// A predicate, in this scalar register.
    Scalar(Var),
    /// Nowhere: this instruction computes it again.
    Rematerialized(VirtualInstr<'i>),
}

struct Spiller<'f, 'i> {
    function: &'f mut VirtualCode<'i>,
    locations: BTreeMap<Var, SpillLocation<'i>>,
    use_counts: Vec<u32>,
    /// The rewritten groups of the current block.
    out: Vec<Group<'i>>,
}

/// Returns, for each variable that can be rematerialized, its only definition: a constant, a frame address or
/// a splat. A splat's scalar is still in SSA form and can be read anywhere, since vectors are allocated
/// first.
pub fn rematerializable<'f, 'i>(function: &'f VirtualCode<'i>) -> Vec<Option<&'f VirtualInstr<'i>>> {
    let (mut rematerializable, mut is_defined) =
        (vec![None; function.variables.len()], vec![false; function.variables.len()]);
    for group in function.groups() {
        for def in group.defs() {
            let (op, file) = (&group.0[0], function.variables[def].file);
            let is_always_available = |var: Var| {
                file == File::Vector && function.variables[var].file == File::Scalar
                    || [File::Vector, File::Scalar].map(Var::frame_pointer).contains(&var)
            };
            let can_repeat =
                group.0.len() == 1 && op.form.role == Role::Compute && op.read().all(is_always_available);
            rematerializable[def] =
                Some(op).filter(|_| !std::mem::replace(&mut is_defined[def], true) && can_repeat);
        }
    }
    rematerializable
}

/// Gives each of `evicted` a spill location, and rewrites its definitions and uses.
pub fn spill(function: &mut VirtualCode<'_>, evicted: &[Var]) {
    let rematerializable: Vec<Option<VirtualInstr<'_>>> = {
        let all = rematerializable(function);
        let is_whole = |op: &&VirtualInstr<'_>| op.result.iter().all(|&half| all[half].is_some());
        evicted.iter().map(|&var| all[var].filter(is_whole).cloned()).collect()
    };
    let mut locations = BTreeMap::new();
    for (&var, definition) in evicted.iter().zip(rematerializable) {
        let location = match (definition, function.variables[var].file) {
            (Some(definition), _) => SpillLocation::Rematerialized(definition),
            (_, File::Predicate) => SpillLocation::Scalar(function.fresh(File::Scalar)),
            (_, file) => {
                *function.frames.of(file) += bytes(file) as i32;
                SpillLocation::Frame(*function.frames.of(file) - bytes(file) as i32)
            }
        };
        locations.insert(var, location);
    }
    let use_counts = function.use_counts();
    let mut spiller = Spiller { function, locations, use_counts, out: Vec::new() };
    for block in 0..spiller.function.blocks.len() {
        std::mem::take(&mut spiller.function.blocks[block].groups)
            .into_iter()
            .for_each(|group| spiller.rewrite(group));
        let mut exit = spiller.function.blocks[block].exit.clone();
        for var in exit.uses_mut().into_iter().filter(|var| evicted.contains(var)) {
            let reloaded = spiller.temporary(*var, false)[0];
            spiller.reload(std::mem::replace(var, reloaded), reloaded, &mut Group(Vec::new()));
        }
        let block = &mut spiller.function.blocks[block];
        (block.groups, block.exit) = (std::mem::take(&mut spiller.out), exit);
    }
}

fn bytes(file: File) -> u32 {
    if file == File::Vector { BLOCK } else { 4 }
}

impl<'i> Spiller<'_, 'i> {
    /// Returns one new unspillable variable, or a pair, in the file of `like`.
    fn temporary(&mut self, like: Var, is_pair: bool) -> Vec<Var> {
        let vars = self.function.fresh_operand(self.function.variables[like].file, is_pair);
        vars.iter().for_each(|&var| self.function.variables[var].is_temporary = true);
        vars.into_vec()
    }

    /// Emits `group` with temporaries for its spilled variables, and the reloads and saves around it. The
    /// definition of a rematerialized variable is dropped.
    fn rewrite(&mut self, mut group: Group<'i>) {
        let spilled = |vars: &mut dyn Iterator<Item = Var>| {
            vars.filter(|var| self.locations.contains_key(var)).collect::<std::collections::BTreeSet<_>>()
        };
        let (uses, defs) = (spilled(&mut group.uses()), spilled(&mut group.defs()));
        if defs.iter().any(|def| matches!(self.locations[def], SpillLocation::Rematerialized(_))) {
            return;
        }
        let operands = group.0.iter().flat_map(|op| op.inputs.iter().map(Arg::vars).chain([&op.result[..]]));
        let paired = spilled(&mut operands.filter(|vars| vars.len() == 2).flatten().copied());
        let mut names = BTreeMap::new();
        for var in
            paired.iter().chain(&uses).chain(&defs).copied().chain(spilled(&mut group.loaded().into_iter()))
        {
            if !names.contains_key(&var) {
                let old =
                    if paired.contains(&var) { self.function.with_partner(var) } else { [var][..].into() };
                names.extend(old.iter().copied().zip(self.temporary(var, old.len() == 2)));
            }
        }
        group.rename(|var| names.get(&var).copied().unwrap_or(var));
        for &var in &uses {
            match self.locations[&var].clone() {
                SpillLocation::Rematerialized(definition) if definition.result.len() == 2 => {
                    self.rematerialize_pair(definition, var, names[&var])
                }
                _ => self.reload(var, names[&var], &mut group),
            }
        }
        let read: Vec<Var> = defs.into_iter().filter(|&def| self.use_counts[def] > 0).collect();
        let after: Vec<_> =
            read.into_iter().flat_map(|def| self.save(def, names[&def], &mut group)).collect();
        self.out.extend([group].into_iter().chain(after));
    }

    /// Rematerializes the pair that `var` is half of, so that `name` holds that half.
    fn rematerialize_pair(&mut self, definition: VirtualInstr<'i>, var: Var, name: Var) {
        let result = self.function.with_partner(name);
        if result.len() == 1 {
            let pair = self.temporary(name, true);
            let half = pair[usize::from(definition.result[1] == var)];
            self.out.extend([
                VirtualInstr { result: pair.into(), ..definition }.into(),
                self.function.copy(name, half).into(),
            ]);
        } else if self.out.last().is_none_or(|last| last.0[0].result != result) {
            self.out.push(VirtualInstr { result, ..definition }.into());
        }
    }

    /// Returns a load of `var` from `offset` in its frame, or a store to there. For a vector, it first emits
    /// the instruction that computes the address.
    fn access(&mut self, var: Var, offset: i32, is_store: bool) -> VirtualInstr<'i> {
        let file = self.function.variables[var].file;
        let (base, displacement) = (Var::frame_pointer(file), Arg::Number(offset));
        let mut inputs = vec![Arg::one(base), displacement];
        if file == File::Vector {
            let address = self.function.fresh(File::Scalar);
            self.out.push(
                self.function
                    .op("A2_addi", &[address], std::mem::replace(&mut inputs, vec![Arg::one(address)]))
                    .into(),
            );
        }
        inputs.extend(is_store.then(|| Arg::one(var)));
        let op = match (file, is_store) {
            (File::Vector, true) => self.function.op("LX_S16b_new", &[], inputs),
            (File::Vector, false) => self.function.op("LX_L16b_tmp", &[var], inputs),
            (_, true) => self.function.op("S2_storeri_io", &[], inputs),
            (_, false) => self.function.op("L2_loadri_io", &[var], inputs),
        };
        let place = MemoryAccess::spill(file, offset, bytes(file), is_store);
        VirtualInstr { place: Some(place), ..op }
    }

    /// Reloads `var` into `name` for `user`: within `user`'s own packet if that has room, and otherwise
    /// before it.
    fn reload(&mut self, var: Var, name: Var, user: &mut Group<'i>) {
        let reloading = match self.locations[&var].clone() {
            SpillLocation::Rematerialized(definition) => {
                VirtualInstr { result: [name][..].into(), ..definition }.into()
            }
            SpillLocation::Scalar(word) => {
                self.function.op("C2_cmpgtui", &[name], [Arg::one(word), Arg::Number(0)]).into()
            }
            SpillLocation::Frame(offset) if self.function.variables[var].file == File::Scalar => {
                self.access(name, offset, false).into()
            }
            SpillLocation::Frame(offset) if has_room(user, false, offset) => {
                return user.0.push(self.access(name, offset, false));
            }
            SpillLocation::Frame(offset) => {
                let loaded = self.temporary(var, false)[0];
                Group(vec![self.function.copy(name, loaded), self.access(loaded, offset, false)])
            }
        };
        self.out.push(reloading);
    }

    /// Saves `name`, which `maker` defines, to the spill location of `var`. Returns the group that must
    /// follow `maker`, unless the store fits into `maker` itself.
    fn save(&mut self, var: Var, name: Var, maker: &mut Group<'i>) -> Option<Group<'i>> {
        Some(match self.locations[&var].clone() {
            SpillLocation::Rematerialized(_) => return None,
            SpillLocation::Scalar(word) => {
                self.function.op("C2_muxii", &[word], [Arg::one(name), Arg::Number(1), Arg::Number(0)]).into()
            }
            SpillLocation::Frame(offset) if self.function.variables[var].file == File::Scalar => {
                self.access(name, offset, true).into()
            }
            SpillLocation::Frame(offset) => {
                let is_single = maker.0.iter().any(|op| op.result[..] == [name] && !op.form.loads_block());
                if is_single && has_room(maker, true, offset) {
                    maker.0.push(self.access(name, offset, true));
                    return None;
                }
                let moved = self.temporary(var, false)[0];
                Group(vec![self.function.copy(moved, name), self.access(moved, offset, true)])
            }
        })
    }
}

/// Returns whether `group` can take a load, or a store, of the spill slot at `offset`: it has no other access
/// of that kind, and none to that slot.
fn has_room(group: &Group<'_>, is_store: bool, offset: i32) -> bool {
    if group.0[0].form.role == Role::Call {
        return false;
    }
    let mut places = group.0.iter().filter_map(|op| op.place.as_ref());
    places
        .all(|place| place.is_store != is_store && (place.object != Object::Spill || place.offset != offset))
}
