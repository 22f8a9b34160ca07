//! A function as packets: its jumps' distances, its size and its words.

use crate::arch::hlx::isa::{Instr, Role, Symbol};
use crate::arch::hlx::packet::{Packet, word_count};
use crate::error::{Error, Result};
use crate::select::ssa::{BlockId, Cfg};

const WORD_BYTES: usize = 4;

/// The vector instructions and, to break ties, the packets, both weighted by loops.
pub type Cost = (u64, u64);

#[derive(Debug)]
pub struct Code<'i> {
    pub packets: Vec<Packet<'i>>,
    /// By block: its vector instructions and its packets.
    pub(super) sizes: Vec<(u64, u64)>,
    pub cost: Cost,
    /// The packets of the innermost loop that has the most vector instructions, if there is a loop.
    pub loop_packets: Option<usize>,
}

/// One word of encoded code.
#[derive(Clone, Debug)]
pub enum Word<'i> {
    Bits(u32),
    /// A whole packet, whose encoding is unknown.
    Symbolic(Instr<'i>),
}

/// A use of a global's address.
pub struct Reference<'r> {
    /// With its `@`.
    pub global: &'r str,
    /// The bytes from the start of the function to the instruction, or to its extender, and to its packet.
    pub at: u32,
    pub packet: u32,
    /// A call holds the distance from its packet, and anything else the address itself.
    pub is_call: bool,
}

impl<'i> Code<'i> {
    pub(super) fn new(blocks: usize) -> Self {
        Self { packets: Vec::new(), sizes: vec![(0, 0); blocks], cost: (0, 0), loop_packets: None }
    }

    pub(super) fn push(&mut self, packet: Packet<'i>, block: BlockId, weight: u64) {
        let vectors = packet.instrs.iter().filter(|instr| instr.form.is_vector()).count() as u64;
        self.sizes[block] = (self.sizes[block].0 + vectors, self.sizes[block].1 + 1);
        self.cost = (self.cost.0 + weight * vectors, self.cost.1 + weight);
        self.packets.push(packet);
    }

    /// Replaces each label's block by its first packet, which `starts` gives, and fills in the distance.
    pub(super) fn finish(&mut self, starts: &[usize], cfg: &Cfg) -> Result<()> {
        let mut addresses = vec![0];
        for packet in &self.packets {
            addresses.push(addresses[addresses.len() - 1] + (WORD_BYTES * word_count(&packet.instrs)) as i32);
        }
        for (packet, &address) in self.packets.iter_mut().zip(&addresses) {
            for instr in &mut packet.instrs {
                let Some(Symbol::Label(label)) = &mut instr.symbol else { continue };
                *label = starts[*label];
                let field =
                    instr.form.fields.iter().position(|field| field.letter == 'i').expect("it has a label");
                instr.values[field] = addresses[*label] - address;
                if !instr.fits() {
                    return Err(Error::unsupported("a branch reaches further than 64 KiB")
                        .help("unroll less, or split the function"));
                }
            }
        }
        let (mut loops, mut is_outer) = (vec![None; starts.len()], vec![false; starts.len()]);
        for &block in &cfg.order {
            let (mut headers, (vectors, packets)) = (cfg.loops_around(block), self.sizes[block]);
            if let Some(total) = headers.next().map(|header| loops[header].get_or_insert((0, 0))) {
                *total = (total.0 + vectors, total.1 + packets);
            }
            headers.for_each(|outer| is_outer[outer] = true);
        }
        let innermost =
            loops.into_iter().zip(is_outer).filter_map(|(size, is_outer)| size.filter(|_| !is_outer));
        self.loop_packets = innermost.max().map(|(_, packets)| packets as usize);
        Ok(())
    }

    pub fn word_count(&self) -> usize {
        self.packets.iter().map(|packet| word_count(&packet.instrs)).sum()
    }

    /// Encodes the function. `resolve` gives the value for each reference to a global.
    pub fn words(&self, mut resolve: impl FnMut(Reference<'_>) -> u32) -> Vec<Word<'i>> {
        let mut words = Vec::new();
        for mut packet in self.packets.iter().cloned() {
            let start = (WORD_BYTES * words.len()) as u32;
            for index in 0..packet.instrs.len() {
                let at = start + (WORD_BYTES * word_count(&packet.instrs[..index])) as u32;
                if let Instr { symbol: Some(Symbol::Global(global)), values, form } =
                    &mut packet.instrs[index]
                {
                    let reference = Reference { global, at, packet: start, is_call: form.role == Role::Call };
                    values[form.inputs[0]] = resolve(reference) as i32;
                }
            }
            match packet.encode() {
                Some(encoded) => words.extend(encoded.into_iter().map(Word::Bits)),
                None => words.extend(packet.instrs.into_iter().map(Word::Symbolic)),
            }
        }
        words
    }
}
