//! Measures the assembly that llc writes for AMDGPU.

use std::collections::BTreeMap;
use std::ops::Range;
use std::str::FromStr;
use std::sync::LazyLock;

use globset::{Glob, GlobSet};

use crate::compile::{Measured, Measures};
use crate::rules::lang::Tables;

/// Waits, hints and returns, which no selector chooses.
const NOT_COUNTED: [&str; 8] =
    ["s_wait", "s_delay_alu", "s_nop", "s_clause", "s_setpc_b64", "s_endpgm", "s_sendmsg", "s_code_end"];

/// A mnemonic's issue slots against those of a 32-bit add, and whether a full-rate processor needs them too.
/// They stop at 4, so that code on doubles does not drown the rest.
const SLOW: [(&str, u64, bool); 6] = [
    ("{v,v_s}_{rcp,rsq,sqrt,exp,log,sin,cos}_*", 4, true),
    ("v_mul_{lo,hi}_{i32,u32,i32_e64,u32_e64}", 4, false),
    ("v_{mad,mad_co}_[iu]64_[iu]32*", 4, false),
    ("v_*_f64*", 4, false),
    ("v_*rev_[bi]64*", 2, false),
    ("v_{cmp,cmpx}_*_[iu]64*", 2, false),
];

/// A loop counts this many times more than the one around it, down to the third level.
const LOOP_WEIGHT: u64 = 8;

pub fn measure_functions(assembly: &str, tables: &Tables) -> Vec<Measured> {
    let measured = |(name, text): (&str, &str)| {
        let mut measured = measure(without_preload_prologue(text), tables.has_feature("full-rate"));
        measured.measures.spills = kernel_spills(assembly, name).or(measured.measures.spills);
        Measured { function: name.to_owned(), ..measured }
    };
    functions(assembly).map(measured).collect()
}

/// The name and the text of each function.
fn functions(assembly: &str) -> impl Iterator<Item = (&str, &str)> {
    assembly.split("; -- Begin function ").skip(1).map(|text| text.split_once('\n').unwrap_or((text, "")))
}

/// A kernel with preloaded arguments starts by loading them, and then jumps to where the firmware that preloads begins.
fn without_preload_prologue(function: &str) -> &str {
    let Some((prologue, rest)) = function.split_once("\n\t.p2align\t8\n; %bb.") else { return function };
    let only_loads = prologue.lines().flat_map(mnemonics).all(|name| name.starts_with("s_"));
    let jumps = prologue.lines().last().is_some_and(|line| line.starts_with("\ts_branch"));
    if only_loads && jumps { rest } else { function }
}

/// The registers that a kernel spills, from the module's metadata.
fn kernel_spills(assembly: &str, name: &str) -> Option<u64> {
    let metadata = assembly.split_once("amdhsa.kernels:")?.1;
    let entry =
        metadata.split("\n  - ").find(|entry| noted(entry, ".symbol:") == Some(format!("{name}.kd")))?;
    Some(noted::<u64>(entry, ".sgpr_spill_count:")? + noted::<u64>(entry, ".vgpr_spill_count:")?)
}

fn noted<T: FromStr>(text: &str, key: &str) -> Option<T> {
    text.lines().find_map(|line| line.trim_start().strip_prefix(key)?.trim().parse().ok())
}

/// A figure that llc leaves to the linker, as it does for a function that calls another, is absent.
fn measure(function: &str, is_full_rate: bool) -> Measured {
    let (mut instructions, mut issue, mut spills) = (0, 0, 0);
    let (mut listing, mut loops) = (Vec::new(), BTreeMap::<&str, Loop>::new());
    for block in blocks(function) {
        let (first_line, mut slots_in_turn) = (listing.len(), 0);
        for line in block.lines() {
            let counted =
                mnemonics(line).filter(|name| !NOT_COUNTED.iter().any(|prefix| name.starts_with(prefix)));
            let slots: Vec<u64> = counted.map(|name| issue_slots(name, is_full_rate)).collect();
            instructions += slots.len() as u64;
            issue += slots.iter().sum::<u64>();
            // The halves of a dual instruction issue together.
            slots_in_turn += slots.first().unwrap_or(&0);
            spills += spilled_bytes(line).unwrap_or(0) / 4;
            if line.starts_with(".LBB") || mnemonics(line).next().is_some() {
                listing.push(line.split(';').next().unwrap_or(line).trim_end().replace('\t', "  ") + "\n");
            }
        }
        if let Some((header, depth)) = innermost_loop(block) {
            let own = loops.entry(header).or_default();
            own.weight += slots_in_turn * LOOP_WEIGHT.pow(depth.clamp(1, 3) - 1);
            own.lines.push(first_line..listing.len());
        }
    }
    let measures = Measures {
        instructions: Some(instructions),
        issue: Some(issue),
        loops: Some(loops.values().map(|own| own.weight).sum()).filter(|&sum| sum > 0),
        bytes: noted(function, "; codeLenInByte ="),
        sgprs: noted(function, "; TotalNumSgprs:"),
        vgprs: noted(function, "; TotalNumVgprs:").or(noted(function, "; NumVgprs:")),
        scratch: noted(function, "; ScratchSize:"),
        spills: Some(spills),
        occupancy: noted(function, "; Occupancy:"),
        ..Measures::default()
    };
    let hottest_loop = loops.into_values().max_by_key(|own| own.weight).unwrap_or_default().lines;
    Measured { measures, assembly: listing.concat(), hottest_loop, ..Measured::default() }
}

/// The blocks of a loop that are in no deeper one.
#[derive(Default)]
struct Loop {
    weight: u64,
    lines: Vec<Range<usize>>,
}

fn blocks(function: &str) -> impl Iterator<Item = &str> {
    let mut starts: Vec<usize> = ["\n.LBB", "\n; %bb."]
        .iter()
        .flat_map(|label| function.match_indices(label))
        .map(|(at, _)| at + 1)
        .collect();
    starts.extend([0, function.len()]);
    starts.sort_unstable();
    (1..starts.len()).map(move |index| &function[starts[index - 1]..starts[index]])
}

/// The header and the depth of the loop that llc's comment puts `block` in.
fn innermost_loop(block: &str) -> Option<(&str, u32)> {
    let (header, rest) = match block.split_once("in Loop: Header=") {
        Some((_, rest)) => rest.split_once(' ')?,
        None => (block.trim_start_matches(".L").split_once(':')?.0, block.split_once("Loop Header: ")?.1),
    };
    Some((header, rest.strip_prefix("Depth=")?.split_whitespace().next()?.parse().ok()?))
}

/// llc's comment on a spill reads `; 16-byte Folded Spill`.
fn spilled_bytes(line: &str) -> Option<u64> {
    line.strip_suffix(" Spill")?.rsplit_once("; ")?.1.split_once("-byte")?.0.parse().ok()
}

fn issue_slots(mnemonic: &str, is_full_rate: bool) -> u64 {
    static GLOBS: LazyLock<GlobSet> = LazyLock::new(|| {
        GlobSet::new(SLOW.map(|(glob, ..)| Glob::new(glob).expect("a valid glob"))).expect("valid globs")
    });
    let rates = GLOBS.matches(mnemonic).into_iter().map(|index| SLOW[index]);
    rates.filter(|&(_, _, always)| always || !is_full_rate).map(|(_, slots, _)| slots).max().unwrap_or(1)
}

/// A dual-issue line has two.
fn mnemonics(line: &str) -> impl Iterator<Item = &str> {
    let halves = line.strip_prefix('\t').into_iter().flat_map(|code| code.split(" :: "));
    halves.filter_map(|half| half.split([' ', '\t']).next()).filter(|word| {
        word.starts_with(|first: char| first.is_ascii_lowercase())
            && (word.contains('_') || ["exp", "export"].contains(word))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_both_halves_of_a_pair_and_no_waits() {
        let assembly = "\t.globl f ; -- Begin function f\nf:\n\ts_waitcnt vmcnt(0)\n\
            \tv_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v1, 0\n\tv_rcp_f32_e32 v0, v1\n\tv_mul_lo_u32 v0, v0, v1\n\
            \tv_lshlrev_b64 v[0:1], 2, v[0:1]\n\ts_endpgm\n; codeLenInByte = 36\n; NumVgprs: max(2, g.num_vgpr)\n";
        let [("f", text)] = functions(assembly).collect::<Vec<_>>()[..] else { panic!("not one function") };
        let expected = Measures {
            instructions: Some(5),
            issue: Some(12),
            bytes: Some(36),
            spills: Some(0),
            ..Measures::default()
        };
        assert_eq!(measure(text, false).measures, expected);
        assert_eq!(measure(text, true).measures.issue, Some(8));
    }

    #[test]
    fn weighs_loops_by_depth_and_skips_what_preloading_does() {
        let function = "k:\n; %bb.5:\n\ts_load_dword s2, s[0:1], 0x0\n\ts_branch .LBB0_0\n\t.p2align\t8\n; %bb.6:\n\
            .LBB0_0:\n\tscratch_store_b64 off, v[0:1], off ; 8-byte Folded Spill\n\
            .LBB0_1: ; =>This Loop Header: Depth=1\n ; Child Loop BB0_2 Depth 2\n\tv_rcp_f32_e32 v0, v1\n\
            .LBB0_2: ; Parent Loop BB0_1 Depth=1\n ; =>  This Inner Loop Header: Depth=2\n\
            \tv_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v1, 0\n\
            ; %bb.3: ; in Loop: Header=BB0_2 Depth=2\n\ts_cbranch_scc1 .LBB0_2\n\
            ; %bb.4: ; in Loop: Header=BB0_1 Depth=1\n\ts_cbranch_scc1 .LBB0_1\n";
        let Measured { measures, hottest_loop, .. } = measure(without_preload_prologue(function), false);
        assert_eq!([measures.instructions, measures.loops, measures.spills], [6, 4 + 8 * 2 + 1, 2].map(Some));
        assert_eq!(hottest_loop, [4..6, 6..7]);
    }
}
