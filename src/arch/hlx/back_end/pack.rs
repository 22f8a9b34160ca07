//! Packetization: list scheduling of a block's bundles, on their registers.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::REGION;
use super::bundle::Bundle;
use crate::arch::hlx::isa::{File, Instr, Isa, Role};
use crate::arch::hlx::packet;

/// How many bundles that are ready are tried for one packet.
const MAX_CANDIDATES: usize = 24;

/// How early a bundle may come, relative to one that it depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dependence {
    /// A packet reads all its registers before it writes any, so a write may share one with an earlier read.
    SamePacket,
    /// In the same packet, if it reads the value as `.new`.
    New,
    LaterPacket,
}

struct Region<'r, 'i> {
    isa: &'i Isa<'i>,
    bundles: &'r [Bundle<'i>],
    /// By bundle: the later ones that depend on it.
    dependents: Vec<Vec<(usize, Dependence)>>,
}

/// Returns the packets of a block.
pub fn pack<'i>(isa: &'i Isa<'i>, bundles: &[Bundle<'i>]) -> Vec<Bundle<'i>> {
    let is_alone = |bundle: &Bundle<'_>| !bundle.instrs[0].form.is_encoded();
    let parts = bundles.chunk_by(|a, b| a.instrs[0].form.role != Role::Call && !is_alone(a) && !is_alone(b));
    let pack_region = |bundles: &[Bundle<'i>]| {
        let region = Region::new(isa, bundles);
        let (heights, in_order) = (region.heights(), vec![0; bundles.len()]);
        std::cmp::min_by_key(region.schedule(&heights), region.schedule(&in_order), Vec::len)
    };
    parts.flat_map(|part| part.chunks(REGION)).flat_map(pack_region).collect()
}

impl<'r, 'i> Region<'r, 'i> {
    fn new(isa: &'i Isa<'i>, bundles: &'r [Bundle<'i>]) -> Self {
        let mut region = Self { isa, bundles, dependents: vec![Vec::new(); bundles.len()] };
        let (mut writers, mut readers) = (FxHashMap::default(), FxHashMap::<_, Vec<usize>>::default());
        let (mut accesses, mut closed) = (Vec::<usize>::new(), 0);
        for (at, bundle) in bundles.iter().enumerate() {
            let new_register = region.reading_new(bundle).and_then(|instr| instr.new_register());
            let mut depend = |on: usize, how: Dependence| region.dependents[on].push((at, how));
            for register in bundle.needs() {
                let is_new = Some(register) == new_register
                    && bundle.needs().filter(|&it| it == register).count() == 1;
                let how = if is_new { Dependence::New } else { Dependence::LaterPacket };
                writers.get(&register).into_iter().for_each(|&writer| depend(writer, how));
                readers.entry(register).or_default().push(at);
            }
            for register in bundle.writes() {
                writers
                    .insert(register, at)
                    .into_iter()
                    .for_each(|writer| depend(writer, Dependence::LaterPacket));
                let earlier = readers.remove(&register).into_iter().flatten().filter(|&reader| reader != at);
                earlier.for_each(|reader| depend(reader, Dependence::SamePacket));
            }
            for own in bundle.places.iter().filter(|_| !bundle.is_closing) {
                for &before in &accesses {
                    for other in bundles[before].places.iter().filter(|other| other.conflicts_with(own)) {
                        depend(
                            before,
                            if other.precedes_in_packet(own) {
                                Dependence::SamePacket
                            } else {
                                Dependence::LaterPacket
                            },
                        );
                    }
                }
            }
            accesses.extend((!bundle.places.is_empty()).then_some(at));
            if bundle.is_closing {
                (std::mem::replace(&mut closed, at)..at)
                    .for_each(|before| depend(before, Dependence::SamePacket));
            }
        }
        region
    }

    /// The one instruction of `bundle`, in the form that reads an operand as `.new`.
    fn reading_new(&self, bundle: &Bundle<'i>) -> Option<Instr<'i>> {
        let [only] = &bundle.instrs[..] else { return None };
        Some(Instr { form: self.isa.variant(only.form, "new")?, ..only.clone() })
    }

    /// By bundle: the packets that must follow its own, and then whether it has vectors, which have the fewest slots.
    fn heights(&self) -> Vec<u32> {
        let mut heights = vec![0; self.bundles.len()];
        for (at, dependents) in self.dependents.iter().enumerate().rev() {
            let height = |&(later, how): &(usize, Dependence)| {
                heights[later] + u32::from(how == Dependence::LaterPacket)
            };
            heights[at] = dependents.iter().map(height).max().unwrap_or(0);
        }
        let has_vectors = |bundle: &Bundle<'_>| u32::from(bundle.instrs[0].form.is_vector());
        heights
            .into_iter()
            .zip(self.bundles)
            .map(|(height, bundle)| 2 * height + has_vectors(bundle))
            .collect()
    }

    /// Fills one packet after another, with the highest `priorities` first.
    fn schedule(&self, priorities: &[u32]) -> Vec<Bundle<'i>> {
        let count = self.bundles.len();
        // By bundle: its dependences that are still open, its first packet, and the packet in which it must read `.new`.
        let (mut waiting, mut earliest, mut new_in) = (vec![0; count], vec![0; count], vec![None; count]);
        self.dependents.iter().flatten().for_each(|&(later, _)| waiting[later] += 1);
        let rank = |at: usize| (Reverse(priorities[at]), at);
        let mut ready: std::collections::BTreeSet<_> =
            (0..count).filter(|&at| waiting[at] == 0).map(rank).collect();
        let mut packets = Vec::new();
        while !ready.is_empty() {
            let (mut packet, now) = (Bundle::default(), packets.len());
            loop {
                let mut candidates =
                    ready.iter().filter(|&&(_, at)| earliest[at] <= now).take(MAX_CANDIDATES);
                let joining = candidates.find_map(|&(_, at)| {
                    let own = &self.bundles[at];
                    let converted =
                        if new_in[at] == Some(now) { Some(self.reading_new(own)?.into()) } else { None };
                    can_join(&packet, converted.as_ref().unwrap_or(own)).then_some((at, converted))
                });
                let Some((at, converted)) = joining else { break };
                packet.instrs.extend(converted.as_ref().unwrap_or(&self.bundles[at]).instrs.iter().cloned());
                ready.remove(&rank(at));
                for &(later, how) in &self.dependents[at] {
                    earliest[later] = earliest[later].max(now + usize::from(how == Dependence::LaterPacket));
                    new_in[later] = if how == Dependence::New { Some(now) } else { new_in[later] };
                    waiting[later] -= 1;
                    ready.extend((waiting[later] == 0).then(|| rank(later)));
                }
            }
            packets.push(packet);
        }
        packets
    }
}

/// Returns whether the two fit one packet, with neither shadowing a register that the other reads.
fn can_join(packet: &Bundle<'_>, bundle: &Bundle<'_>) -> bool {
    let shadows = |a: &Bundle<'_>, b: &Bundle<'_>| {
        a.shadowed().is_some_and(|it: (File, u8)| b.reads().any(|read| read == it))
    };
    packet.instrs.len() + bundle.instrs.len() <= packet::MAX_WORDS
        && !shadows(packet, bundle)
        && !shadows(bundle, packet)
        && packet::arrange(&packet.instrs.iter().chain(&bundle.instrs).collect::<Vec<_>>()).is_ok()
}
