//! Measures the assembly that llc writes for AMDGPU.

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

pub fn measure_functions(assembly: &str, tables: &Tables) -> Vec<Measured> {
    let measured = |(name, text): (&str, &str)| Measured {
        function: name.to_owned(),
        measures: measure(text, tables.has_feature("full-rate")),
        seconds: None,
        assembly: listing(text),
    };
    functions(assembly).map(measured).collect()
}

/// The name and the text of each function.
fn functions(assembly: &str) -> impl Iterator<Item = (&str, &str)> {
    assembly.split("; -- Begin function ").skip(1).map(|text| text.split_once('\n').unwrap_or((text, "")))
}

/// A figure that llc leaves to the linker, as it does for a function that calls another, is absent.
fn measure(function: &str, is_full_rate: bool) -> Measures {
    static GLOBS: LazyLock<GlobSet> = LazyLock::new(|| {
        GlobSet::new(SLOW.map(|(glob, ..)| Glob::new(glob).expect("a valid glob"))).expect("valid globs")
    });
    let slots = |mnemonic: &str| {
        let rates = GLOBS.matches(mnemonic).into_iter().map(|index| SLOW[index]);
        rates.filter(|&(_, _, always)| always || !is_full_rate).map(|(_, slots, _)| slots).max().unwrap_or(1)
    };
    let counted = function.lines().flat_map(mnemonics);
    let counted = counted.filter(|name| !NOT_COUNTED.iter().any(|prefix| name.starts_with(prefix)));
    let (instructions, issue) = counted.fold((0, 0), |(count, issue), name| (count + 1, issue + slots(name)));
    let noted =
        |prefix: &str| function.lines().find_map(|line| line.strip_prefix(prefix)?.trim().parse().ok());
    Measures {
        instructions: Some(instructions),
        issue: Some(issue),
        bytes: noted("; codeLenInByte ="),
        sgprs: noted("; TotalNumSgprs:"),
        vgprs: noted("; TotalNumVgprs:").or(noted("; NumVgprs:")),
        scratch: noted("; ScratchSize:"),
        occupancy: noted("; Occupancy:"),
        ..Measures::default()
    }
}

/// Only the instructions and the labels of blocks.
fn listing(function: &str) -> String {
    let kept = function.lines().filter(|line| line.starts_with(".LBB") || mnemonics(line).next().is_some());
    kept.map(|line| line.split(';').next().unwrap_or(line).trim_end().replace('\t', "  ") + "\n").collect()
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
        let expected =
            Measures { instructions: Some(5), issue: Some(12), bytes: Some(36), ..Measures::default() };
        assert_eq!(measure(text, false), expected);
        assert_eq!(measure(text, true).issue, Some(8));
    }
}
