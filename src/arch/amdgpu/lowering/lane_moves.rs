//! Values that depend on nothing but the number of the lane, and permutes that they control.
//!
//! HIP's `__shfl_xor` and its like compute an address for `ds.bpermute` from the lane's number. Evaluated for each
//! lane, that often shows a fixed pattern, which DPP or a swizzle gives without an address. In all three, a lane that
//! reads an inactive one gets 0.

use super::AmdgpuLowering;
use crate::error::Result;
use crate::machine::{Instr, OperandKind};
use crate::rules::term::{Facts, Op, fold, mask};
use crate::select::import::Importer;
use crate::select::ssa::{Function, ValueId};

/// The most nodes that one evaluation visits.
const MAX_NODES: u32 = 64;

impl AmdgpuLowering<'_, '_> {
    /// Imports `instr` if it counts lanes, or permutes them in a fixed pattern. Returns false for anything else.
    pub(super) fn import_lane_move(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
    ) -> Result<bool> {
        match (instr.name(), instr.arguments()) {
            ("llvm.amdgcn.mbcnt.hi", [_, count]) if self.tables.layout.lanes == 32 => {
                let count = importer.value(count)?;
                importer.define(instr.def(0)?, &[count]).map(|()| true)
            }
            (name @ ("llvm.amdgcn.mbcnt.lo" | "llvm.amdgcn.mbcnt.hi"), operands) => {
                importer.each_element(
                    instr,
                    0,
                    self.operator(name.trim_start_matches("llvm."))?,
                    operands,
                )?;
                let count = importer.value(instr.def(0)?)?;
                let most = self
                    .by_lane(&importer.builder.function, count)
                    .and_then(|counts| counts.into_iter().max());
                most.into_iter().for_each(|most| {
                    _ = importer.builder.function[count].facts.learn(&Facts::at_most(32, most))
                });
                Ok(true)
            }
            ("llvm.amdgcn.ds.bpermute", &[address, data]) => {
                let address = importer.value(&address)?;
                let Some(addresses) = self.by_lane(&importer.builder.function, address) else {
                    return Ok(false);
                };
                let sources =
                    Vec::from_iter(addresses.iter().map(|address| address / 4 % addresses.len() as u128));
                let Some((key, control)) = self.pattern_of(&sources)? else { return Ok(false) };
                let moving =
                    Instr::of(instr.name(), [*instr.def(0)?], [data, OperandKind::Immediate(control).into()]);
                self.import_direct(importer, &moving, key)
            }
            _ => Ok(false),
        }
    }

    /// The declaration and the control by which each lane reads its lane of `sources`.
    fn pattern_of(&mut self, sources: &[u128]) -> Result<Option<(&'static str, i64)>> {
        let is = |source: &dyn Fn(u128) -> u128| (0..).zip(sources).all(|(lane, &own)| source(lane) == own);
        let flipped = sources[0];
        if is(&|lane| lane & !3 | sources[lane as usize % 4] & 3) {
            let quad = sources[..4].iter().rfold(0, |higher, source| higher << 2 | source);
            return Ok(Some(("lane-move.dpp", quad as i64)));
        }
        if is(&|lane| lane ^ flipped)
            && let Some([control]) = self.direct_tables()?.direct.list(&format!("lane-move.xor.{flipped}"))
        {
            return Ok(control.parse().ok().map(|control| ("lane-move.dpp", control)));
        }
        // A swizzle keeps some bits of the lane's number, within 32 lanes, and then flips some.
        let kept = sources[31] ^ flipped;
        let is_swizzle = flipped < 32 && kept < 32 && is(&|lane| lane & (kept | 32) ^ flipped);
        Ok(is_swizzle.then_some(("llvm.amdgcn.ds.swizzle", (flipped << 10 | kept) as i64)))
    }

    /// What `value` is in each lane, if that is known.
    fn by_lane(&self, function: &Function<'_>, value: ValueId) -> Option<Vec<u128>> {
        let counts = ["amdgcn.mbcnt.lo", "amdgcn.mbcnt.hi"].map(|name| self.tables.operators.named(name));
        evaluate(function, value, self.tables.layout.lanes.into(), counts, &mut { MAX_NODES })
    }
}

/// `counts` are the operators that count the lanes below this one, in the low and in the high word of a mask.
fn evaluate(
    function: &Function<'_>,
    value: ValueId,
    lanes: usize,
    counts: [Option<Op>; 2],
    nodes_left: &mut u32,
) -> Option<Vec<u128>> {
    let node = function[value].node;
    if node.op == Op::CONST && node.width <= 64 {
        return Some(vec![node.payload(); lanes]);
    }
    *nodes_left =
        nodes_left.checked_sub(1).filter(|_| node.width <= 64 && (1..=3).contains(&node.args().len()))?;
    let operand = |&arg: &ValueId| evaluate(function, arg, lanes, counts, nodes_left);
    let operands = node.args().iter().map(operand).collect::<Option<Vec<_>>>()?;
    let in_lane = |lane: usize| {
        let args: [u128; 3] =
            std::array::from_fn(|index| operands.get(index).map_or(0, |operand| operand[lane]));
        match counts.iter().position(|&count| count == Some(node.op)) {
            Some(word) => Some(
                (u128::from((args[0] & mask(lane as u16) >> (32 * word)).count_ones()) + args[1]) & mask(32),
            ),
            None => fold(node.op, node.width, function[node.args()[0]].facts.width, args),
        }
    };
    (0..lanes).map(in_lane).collect()
}
