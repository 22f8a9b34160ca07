//! Lays out the blocks, ends each with its jumps, and computes the jumps' distances.

use super::code::{Exit, VirtualCode};
use super::pack::{Packed, append, instr};
use crate::arch::hlx::isa::{File, Instr, Kind, Role};
use crate::arch::hlx::packet;
use crate::error::{Error, Result};
use crate::select::ssa::{BlockId, Cfg};

const RETURN_ADDRESS: i32 = 31;
const WORD_BYTES: usize = 4;

/// A finished function.
#[derive(Debug)]
pub struct Code<'i> {
    /// Each packet's instructions, in the order of their words. The `symbol` of a jump is the number of its
    /// target packet.
    pub packets: Vec<Vec<Instr<'i>>>,
    /// The vector instructions and, to break ties, the packets, both weighted by loops.
    pub cost: (u64, u64),
}

/// One word of encoded code.
#[derive(Clone, Debug)]
pub enum Word<'i> {
    Bits(u32),
    /// A whole packet, whose encoding is unknown.
    Symbolic(Instr<'i>),
}

/// Joins the packed `blocks` into the function's final code. Fails if a jump is out of range.
pub fn lay_out<'i>(function: &VirtualCode<'i>, mut blocks: Vec<Packed<'i>>) -> Result<Code<'i>> {
    let order = block_order(&function.cfg());
    // Jumps bypass an empty block that only jumps on. The entry stays, and so does one block of an empty
    // loop.
    let mut skips: Vec<Option<BlockId>> = vec![None; blocks.len()];
    let through = |skips: &Vec<Option<BlockId>>, block: BlockId| {
        std::iter::successors(Some(block), |&block| skips[block]).last().unwrap_or(block)
    };
    for &id in &order[1..] {
        if let (Exit::Jump(to), []) = (&function.blocks[id].exit, &blocks[id].packets[..]) {
            skips[id] = Some(through(&skips, *to)).filter(|&to| to != id);
        }
    }
    let order: Vec<BlockId> = order.into_iter().filter(|&id| skips[id].is_none()).collect();

    let (mut code, mut starts) = (Code { packets: Vec::new(), cost: (0, 0) }, vec![0; blocks.len()]);
    for (position, &id) in order.iter().enumerate() {
        let (next, Packed { packets, predicate }) = (order.get(position + 1).copied(), &mut blocks[id]);
        let (isa, mut last) = (function.isa, None);
        match function.blocks[id].exit {
            Exit::Return(_) => append(packets, instr(isa, "J2_jumpr", &[RETURN_ADDRESS])),
            Exit::Jump(to) => last = Some(through(&skips, to)),
            Exit::Branch(_, both) => {
                let [yes, no] = both.map(|to| through(&skips, to));
                let (opcode, taken, other) =
                    if next == Some(yes) { ("J2_jumpf", no, yes) } else { ("J2_jumpt", yes, no) };
                append(
                    packets,
                    Instr { symbol: Some(taken.0.to_string()), ..instr(isa, opcode, &[*predicate, 0]) },
                );
                last = Some(other);
            }
        }
        if let Some(to) = last.filter(|&to| Some(to) != next) {
            packets.extend(matches!(function.blocks[id].exit, Exit::Branch(..)).then(Default::default));
            append(packets, Instr { symbol: Some(to.0.to_string()), ..instr(isa, "J2_jump", &[0]) });
        }
        starts[id] = code.packets.len();
        for bundle in packets {
            let order =
                packet::arrange(&bundle.instrs.iter().collect::<Vec<_>>()).expect("packing checked it");
            let weight = function.blocks[id].weight;
            code.cost.0 += weight * bundle.instrs.iter().filter(|instr| is_vector(instr)).count() as u64;
            code.cost.1 += weight;
            code.packets.push(order.into_iter().map(|index| bundle.instrs[index].clone()).collect());
        }
    }
    code.resolve(&starts)?;
    Ok(code)
}

fn is_vector(instr: &Instr<'_>) -> bool {
    instr.form.fields.iter().any(|field| matches!(field.kind, Kind::Register { file: File::Vector, .. }))
}

/// Returns the order of the blocks: each after its forward predecessors, with a loop's blocks kept together.
fn block_order(cfg: &Cfg) -> Vec<BlockId> {
    let forward =
        |to: BlockId| cfg.predecessors[to].iter().filter(|&&from| !cfg.is_back_edge(from, to)).count();
    let mut waiting: Vec<usize> = (0..cfg.order.len()).map(|block| forward(BlockId::new(block))).collect();
    let (mut order, mut ready) = (Vec::<BlockId>::new(), vec![BlockId(0)]);
    let shared = |last: Option<&BlockId>, block: BlockId| {
        last.map_or(0, |&last| cfg.loops_around(last).filter(|&header| cfg.loop_holds(header, block)).count())
    };
    while let Some(best) = (0..ready.len()).max_by_key(|&index| shared(order.last(), ready[index])) {
        let block = ready.remove(best);
        order.push(block);
        for &next in cfg.successors[block].iter().rev().filter(|&&next| !cfg.is_back_edge(block, next)) {
            waiting[next] -= 1;
            ready.extend((waiting[next] == 0).then_some(next));
        }
    }
    order
}

fn word_count(packet: &[Instr<'_>]) -> usize {
    packet.iter().map(|instr| 1 + usize::from(instr.extended().is_some())).sum()
}

impl<'i> Code<'i> {
    /// Replaces each jump's target block by its first packet, which `starts` gives, and fills in the
    /// distance.
    fn resolve(&mut self, starts: &[usize]) -> Result<()> {
        let mut addresses = vec![0];
        for packet in &self.packets {
            addresses.push(addresses[addresses.len() - 1] + (WORD_BYTES * word_count(packet)) as i32);
        }
        for (packet, &address) in self.packets.iter_mut().zip(&addresses) {
            for jump in packet.iter_mut().filter(|instr| instr.form.role == Role::Jump) {
                let Some(block) = jump.symbol.as_ref().and_then(|block| block.parse::<usize>().ok()) else {
                    continue;
                };
                jump.symbol = Some(starts[block].to_string());
                *jump.values.last_mut().expect("it has a distance") = addresses[starts[block]] - address;
                if !jump.fits() {
                    return Err(Error::unsupported("a branch reaches further than 64 KiB")
                        .help("unroll less, or split the function"));
                }
            }
        }
        Ok(())
    }

    pub fn word_count(&self) -> usize {
        self.packets.iter().map(|packet| word_count(packet)).sum()
    }

    /// Encodes the function. `place` is called with each global and the index of the word that refers to it,
    /// and returns its address.
    pub fn words(&self, mut place: impl FnMut(&str, usize) -> u32) -> Vec<Word<'i>> {
        let mut words = Vec::new();
        for mut packet in self.packets.iter().cloned() {
            for index in 0..packet.len() {
                let at = words.len() + word_count(&packet[..index]);
                if let Instr { symbol: Some(global), values, form } = &mut packet[index]
                    && form.role != Role::Jump
                {
                    values[form.inputs[0]] = place(global, at) as i32;
                }
            }
            match packet::encode(&packet) {
                Some(encoded) => words.extend(encoded.into_iter().map(Word::Bits)),
                None => words.extend(packet.into_iter().map(Word::Symbolic)),
            }
        }
        words
    }
}
