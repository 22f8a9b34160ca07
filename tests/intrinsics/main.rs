//! Most instructions that are selected from tables have no meaning that `eggsel check` could run. So each call
//! in `calls.txt` is compiled by eggsel and by SelectionDAG, and must give the same instruction.

mod assembly;
#[path = "../common/mod.rs"]
mod common;

use std::collections::BTreeMap;

const PROCESSORS: [&str; 5] = ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200"];
/// These work only in a pixel shader.
const FOR_PIXELS: [&str; 6] = ["@interp", "@lds.", "@exp", "live", "wqm", "@image"];

struct Call {
    mnemonic: String,
    text: String,
}

/// Every line that the brackets in `line` stand for.
fn choices(line: &str) -> Vec<String> {
    let Some((before, rest)) = line.split_once('[') else { return vec![line.to_owned()] };
    let (options, after) = rest.split_once(']').unwrap();
    let group = options.get(..2).filter(|group| group.ends_with(':'));
    let choose = |(index, option): (usize, &str)| {
        let Some(group) = group else { return choices(&format!("{before}{option}{after}")) };
        let mut line = line.to_owned();
        while let Some(start) = line.find(&format!("[{group}")) {
            let end = start + line[start..].find(']').unwrap();
            let chosen = line[start + 1..end].split('|').nth(index).unwrap()[2..].to_owned();
            line.replace_range(start..=end, &chosen);
        }
        choices(&line)
    };
    options.split('|').enumerate().flat_map(choose).collect()
}

/// By processor, with `/64` for the other wave size.
fn calls() -> BTreeMap<String, Vec<Call>> {
    let mut calls = BTreeMap::<_, Vec<_>>::new();
    let text = std::fs::read_to_string(&common::files("tests/intrinsics", "txt")[0]).unwrap();
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    for line in lines.flat_map(choices) {
        let [processors, mnemonic, text] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let processors = processors.split(',').flat_map(|name| match name {
            "all" => PROCESSORS.to_vec(),
            "images" => PROCESSORS.into_iter().filter(|&name| name != "gfx942").collect(),
            _ => vec![name],
        });
        for processor in processors {
            calls
                .entry(processor.to_owned())
                .or_default()
                .push(Call { mnemonic: mnemonic.into(), text: text.into() });
        }
    }
    calls
}

/// A shader that takes each value that the call names, and stores the result.
fn function(number: usize, call: &str, is_wave64: bool) -> String {
    let (ty, rest) = call.split_once(" @").unwrap();
    let operands = rest.split_once('(').unwrap().1.strip_suffix(')').unwrap().split(", ");
    let parameter = |operand: &str| {
        let (ty, name) = operand.split_once(" %")?;
        Some(format!("{ty}{} %{name}, ", if name.starts_with('s') { " inreg" } else { "" }))
    };
    let parameters: String = operands.filter_map(parameter).collect();
    let stage = if FOR_PIXELS.iter().any(|word| call.contains(word)) { "ps" } else { "cs" };
    let features = if is_wave64 { "\"target-features\"=\"+wavefrontsize64\"" } else { "" };
    let body = match ty {
        "void" => format!(
            "call void @llvm.amdgcn.{rest}\n  store volatile ptr addrspace(1) %out, ptr addrspace(1) %out"
        ),
        _ => format!(
            "%result = call {ty} @llvm.amdgcn.{rest}\n  store volatile {ty} %result, ptr addrspace(1) %out"
        ),
    };
    format!(
        "define amdgpu_{stage} void @f{number}({parameters}ptr addrspace(1) %out) {features} {{\n  {body}\n  ret void\n}}\n"
    )
}

#[test]
#[ignore = "needs llc-22"]
fn each_call_gives_the_instruction_that_selection_dag_gives() {
    let (mut compared, mut differences) = (0, Vec::new());
    for (machine, calls) in calls() {
        let processor = machine.trim_end_matches("/64");
        let functions =
            calls.iter().enumerate().map(|(number, call)| function(number, &call.text, machine != processor));
        let module = format!("target triple = \"amdgcn-amd-amdpal\"\n{}", functions.collect::<String>());
        let ours = common::eggsel(&["compile", "-", "--cpu", processor], &module).succeeded();
        let theirs = common::llc(&[&format!("-mcpu={processor}")], &module);
        for (number, call) in calls.iter().enumerate() {
            let [ours, theirs] = [&ours, &theirs]
                .map(|text| assembly::instructions(text, &format!("f{number}"), &call.mnemonic));
            compared += 1;
            if theirs.is_empty() || !assembly::agree(&ours, &theirs) {
                differences.push(format!("{machine} {}\n  ours   {ours:?}\n  theirs {theirs:?}", call.text));
            }
        }
    }
    println!("{compared} calls compared");
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
}

#[test]
#[ignore = "needs llc-22"]
fn the_calls_for_cdna_run_right() {
    for (machine, calls) in
        calls().into_iter().filter(|(name, _)| ["gfx908", "gfx90a", "gfx950"].contains(&&**name))
    {
        let modelled = calls.iter().filter(|call| call.mnemonic != "v_smfmac").enumerate();
        let functions: String = modelled.map(|(number, call)| function(number, &call.text, false)).collect();
        let module = format!("target triple = \"amdgcn-amd-amdpal\"\n{functions}");
        let run = common::eggsel(&["check", "-", "--cpu", &machine, "--trials=3"], &module);
        assert_eq!(run.status, 0, "{machine}\n{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn operands_are_followed_through_moves_and_their_order_counts() {
    let read = |body: &str| assembly::instructions(&format!("\nf:\n{body}\n.Lfunc_end"), "f", "ds_");
    let direct = read("\tds_bpermute_b32 v0, v0, v1");
    assert!(assembly::agree(&direct, &read("\tv_mov_b32_e32 v5, v1\n\tds_bpermute_b32 v2, v0, v5")));
    assert!(!assembly::agree(&direct, &read("\tds_bpermute_b32 v0, v1, v0")));
    assert!(!assembly::agree(&direct, &read("\tds_bpermute_b32 v0, v0, v1 offset:4")));
}
