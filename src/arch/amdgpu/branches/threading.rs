//! Jump threading: an edge that sets a flag only to have it tested goes straight to where the test leads.
//!
//! llc structures uniform branches too, so that `if c { a } else { b }` has become:
//!
//! ```text
//! head:  branch on c to a, or to flow
//! a:     ...
//! flow:  flag = phi(false from a, true from head); branch on flag to b, or to join
//! ```

use rustc_hash::FxHashMap;

use super::{ELSE, Edges, IF, LOOP, jump, label, phi_input};
use crate::machine::{Block, Body, Instr, Label, Operand};
use crate::select::ssa::{BlockId, Cfg};

/// The instructions and blocks that may be visited, for each instruction of the body.
const WORK_PER_INSTRUCTION: usize = 256;

struct Threader<'t, 'a> {
    body: &'t mut Body<'a>,
    edges: Edges,
    /// The booleans that are constants.
    truths: FxHashMap<u32, bool>,
    highest_number: u32,
    work_left: usize,
}

/// Returns whether anything changed. Some blocks may then be unreachable.
pub fn thread_flags(body: &mut Body<'_>) -> bool {
    if !body.blocks.iter().any(|block| tested_flag(block).is_some()) {
        return false;
    }
    let Some(edges) = Edges::of(body) else { return false };
    let Ok(cfg) = Cfg::new(edges.successors.clone()) else { return false };
    let truth = |instr: &Instr<'_>| match (instr.opcode, instr.defs(), instr.uses()) {
        ("G_CONSTANT", [def], [value]) => Some((def.register()?, value.integer().ok()? & 1 == 1)),
        _ => None,
    };
    let truths = body.instrs().filter_map(truth).collect();
    let highest_number = body.blocks.iter().map(Block::number).max().unwrap_or(0);
    let (last, size) = (body.blocks.len() - 1, body.instrs().count());
    if edges.successors[last].is_empty() {
        // New blocks follow it, and it must not fall through to them.
        body.blocks[last].successors = Some(Vec::new());
    }
    let mut threader =
        Threader { body, edges, truths, highest_number, work_left: WORK_PER_INSTRUCTION * size };
    // Skipping the header of a loop would give it a second entry.
    for &flow in cfg.order.iter().filter(|&&block| cfg.loops_around(block).next() != Some(block)) {
        for from in threader.edges.predecessors[flow].clone() {
            if let Some(to) = threader.destination(from, flow).filter(|_| threader.work_left > size) {
                threader.work_left -= size;
                threader.thread(from, flow, to);
            }
        }
    }
    threader.body.blocks.len() > last + 1
}

/// If `block` only merges values and then branches on one: that phi.
fn tested_flag<'b, 'a>(block: &'b Block<'a>) -> Option<&'b Instr<'a>> {
    let (phis, rest) = block.instrs.split_at(block.instrs.iter().take_while(|instr| instr.is_phi()).count());
    let mut rest = rest.iter().filter(|instr| instr.opcode != "G_BR");
    let (Some(branch), None) = (rest.next().filter(|instr| instr.opcode == "G_BRCOND"), rest.next()) else {
        return None;
    };
    let tested = branch.uses().first()?.register();
    let is_sound =
        phis.iter().all(|phi| matches!(phi.defs(), [def] if def.register().is_some() && def.ty.is_some()));
    phis.iter().find(|phi| is_sound && phi.defs()[0].register() == tested)
}

fn with_inputs<'a>(phi: &Instr<'a>, inputs: impl IntoIterator<Item = Operand<'a>>) -> Instr<'a> {
    Instr::of(phi.opcode, [phi.defs()[0]], inputs).in_place_of(phi)
}

impl<'a> Threader<'_, 'a> {
    /// Where the edge from `from` to `flow` is sure to lead.
    fn destination(&self, from: BlockId, flow: BlockId) -> Option<BlockId> {
        let (blocks, &[taken, not_taken]) = (&self.body.blocks, &self.edges.successors[flow][..]) else {
            return None;
        };
        let number = blocks[from].number();
        let flag = *self.truths.get(&phi_input(tested_flag(&blocks[flow])?, number)?.register()?)?;
        let to = if flag { taken } else { not_taken };
        let has = |block: BlockId, names: &[&str]| {
            blocks[block].instrs.iter().any(|instr| names.contains(&instr.name()))
        };
        let phis_have = |block: BlockId, number| {
            blocks[block]
                .instrs
                .iter()
                .filter(|instr| instr.is_phi())
                .all(|phi| phi.defs().len() == 1 && phi_input(phi, number).is_some())
        };
        let is_sound = phis_have(flow, number) && phis_have(to, blocks[flow].number());
        (is_sound && !has(from, &[IF, ELSE, LOOP]) && !has(to, &[ELSE])).then_some(to)
    }

    /// Sends the edge through a new block, which only jumps to `to`.
    fn thread(&mut self, from: BlockId, flow: BlockId, to: BlockId) {
        self.highest_number = self.highest_number.wrapping_add(1);
        let (blocks, new) = (&mut self.body.blocks, self.highest_number);
        let (bypass, old, source) =
            (BlockId::new(blocks.len()), blocks[flow].number(), blocks[from].number());
        let line = blocks[flow].line;
        blocks.push(Block {
            instrs: vec![jump(blocks[to].number(), line)],
            ..Block::new(Label::numbered(new), line)
        });

        if blocks[from].instrs.last().is_none_or(|last| last.opcode != "G_BR") {
            let next = jump(blocks[from.index() + 1].number(), line);
            blocks[from].instrs.push(next);
        }
        let branches = blocks[from].instrs.iter_mut().filter(|instr| instr.opcode.starts_with("G_BR"));
        branches
            .flat_map(Instr::uses_mut)
            .filter(|target| target.block() == Some(old))
            .for_each(|target| *target = label(new));
        blocks[from]
            .successors
            .iter_mut()
            .flatten()
            .filter(|it| it.block == old)
            .for_each(|it| it.block = new);

        for phi in blocks[to].instrs.iter_mut().filter(|instr| instr.is_phi()) {
            let added = phi_input(phi, old).into_iter().chain([label(new)]);
            *phi = with_inputs(phi, phi.uses().iter().copied().chain(added));
        }
        let mut skipped = Vec::new();
        for phi in blocks[flow].instrs.iter_mut().filter(|instr| instr.is_phi()) {
            skipped.extend(phi_input(phi, source).map(|value| (phi.defs()[0], value)));
            let others = phi.uses().chunks_exact(2).filter(|pair| pair[1].block() != Some(source));
            *phi = with_inputs(phi, others.flatten().copied());
        }

        let Edges { successors, predecessors } = &mut self.edges;
        successors[from].iter_mut().filter(|target| **target == flow).for_each(|target| *target = bypass);
        successors.push(vec![to]);
        predecessors[flow].retain(|&other| other != from);
        predecessors[to].push(bypass);
        predecessors.push(vec![from]);
        if predecessors[flow].is_empty() {
            std::mem::take(&mut successors[flow])
                .into_iter()
                .for_each(|next| predecessors[next].retain(|&other| other != flow));
        }
        self.repair_uses(flow, bypass, &skipped);
    }

    /// Each of `skipped` is a phi of `flow`, and its value on the way through `bypass`. Their uses may now be reached
    /// by both ways, and then need new phis.
    fn repair_uses(&mut self, flow: BlockId, bypass: BlockId, skipped: &[(Operand<'a>, Operand<'a>)]) {
        let positions = FxHashMap::from_iter(
            (0..).map(BlockId).zip(&self.body.blocks).map(|(id, block)| (block.number(), id)),
        );
        let mut uses: FxHashMap<u32, Vec<_>> =
            skipped.iter().filter_map(|(def, _)| Some((def.register()?, Vec::new()))).collect();
        // The phis of a block have neighbouring numbers, so this spares most lookups.
        let (lowest, highest) =
            uses.keys().fold((u32::MAX, 0), |(low, high), &key| (low.min(key), high.max(key)));
        for (block, own) in (0..).map(BlockId).zip(&self.body.blocks) {
            for (position, instr) in own.instrs.iter().enumerate() {
                for (index, operand) in instr.uses().iter().enumerate() {
                    let register =
                        operand.register().filter(|register| (lowest..=highest).contains(register));
                    let Some(list) = register.and_then(|register| uses.get_mut(&register)) else {
                        continue;
                    };
                    // A phi reads at the end of a predecessor.
                    let from =
                        instr.uses().get(index + 1).filter(|_| instr.is_phi()).and_then(Operand::block);
                    list.push((
                        from.and_then(|from| positions.get(&from).copied()).unwrap_or(block),
                        block,
                        position,
                        index,
                    ));
                }
            }
        }
        let mut added = Vec::new();
        for &(def, value) in skipped {
            let uses = def.register().and_then(|register| uses.remove(&register)).unwrap_or_default();
            let readers = uses.iter().map(|&(reader, ..)| reader);
            let reaching = self.reaching_values([(flow, def.as_use()), (bypass, value)], readers, &mut added);
            for (reader, block, position, index) in uses {
                if let Some(&value) = reaching.get(&reader) {
                    self.body.blocks[block].instrs[position].uses_mut()[index] = value;
                }
            }
        }
        added.into_iter().for_each(|(block, phi)| self.body.blocks[block].instrs.insert(0, phi));
    }

    /// The value that reaches each of `readers`, where two blocks define it. New phis go to `phis`.
    fn reaching_values(
        &mut self,
        definitions: [(BlockId, Operand<'a>); 2],
        readers: impl Iterator<Item = BlockId>,
        phis: &mut Vec<(BlockId, Instr<'a>)>,
    ) -> FxHashMap<BlockId, Operand<'a>> {
        // For each block on the way to a reader: the block whose definition or phi reaches it.
        let mut origins = FxHashMap::from_iter(definitions.map(|(block, _)| (block, Some(block))));
        let (mut pending, mut between) = (Vec::from_iter(readers), Vec::new());
        while let Some(block) = pending.pop() {
            origins.entry(block).or_insert_with(|| {
                between.push(block);
                pending.extend(&self.edges.predecessors[block]);
                None
            });
        }
        between.reverse();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &block in &between {
                let mut incoming = self.edges.predecessors[block].iter().filter_map(|from| origins[from]);
                let first = incoming.next();
                let is_join = origins[&block] == Some(block) || incoming.any(|other| Some(other) != first);
                let origin = if is_join { Some(block) } else { first };
                has_changed |= origins.insert(block, origin) != Some(origin);
            }
            self.work_left = self.work_left.saturating_sub(between.len());
        }

        let ty = self.body.type_of(&definitions[0].1).expect("each phi of the block has a type");
        let joins = Vec::from_iter(between.iter().copied().filter(|block| origins[block] == Some(*block)));
        let mut values = FxHashMap::from_iter(definitions);
        values.extend(joins.iter().map(|&join| (join, self.body.new_register(ty))));
        let reaching: FxHashMap<_, _> =
            origins.iter().filter_map(|(&block, origin)| Some((block, values[&(*origin)?]))).collect();
        for join in joins {
            let pair = |from: &BlockId| Some([*reaching.get(from)?, label(self.body.blocks[*from].number())]);
            let def = Operand { ty: Some(ty), ..values[&join] };
            let mut phi =
                Instr::of("G_PHI", [def], self.edges.predecessors[join].iter().filter_map(pair).flatten());
            phi.line = self.body.blocks[join].line;
            phis.push((join, phi));
        }
        reaching
    }
}
