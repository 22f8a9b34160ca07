//! The smallest input of each fault that was found, in `tests/faults/`. A file's first comments say what must hold:
//!
//! | Line | Means |
//! |---|---|
//! | `cpu: NAME` | the processor |
//! | `must: REGEX`, `must-not: REGEX` | the assembly has a match, or none |
//! | `expect: ...`, `runs` | `eggsel check --after-llc` runs all of it; without one, it only finds no mismatch |

mod common;

use std::fs;
use std::path::Path;

use regex::Regex;

use common::{eggsel, files};

fn header(text: &str) -> Vec<(&str, &str)> {
    let comments = text.lines().map_while(|line| line.strip_prefix([';', '#']));
    comments
        .map(|line| line.split_once(':').unwrap_or((line, "")))
        .map(|(key, value)| (key.trim(), value.trim()))
        .collect()
}

fn judge(path: &Path) -> Result<(), String> {
    let (text, name) = (fs::read_to_string(path).unwrap(), path.to_str().unwrap());
    let (header, compiled) = (header(&text), eggsel(&["compile", name], ""));
    if compiled.status != 0 {
        return Err(compiled.stderr);
    }
    for (key, pattern) in header.iter().filter(|(key, _)| key.starts_with("must")) {
        if Regex::new(pattern).unwrap().is_match(&compiled.stdout) != (*key == "must") {
            return Err(format!("{key}: {pattern}"));
        }
    }
    let checked = eggsel(&["check", name, "--after-llc"], "");
    let must_run = header.iter().any(|(key, _)| matches!(*key, "expect" | "runs"));
    let wanted = if must_run { " 0 mismatched, 0 not checked" } else { " 0 mismatched" };
    if checked.stdout.contains(wanted) { Ok(()) } else { Err(checked.stdout + &checked.stderr) }
}

#[test]
#[ignore = "needs llc-22"]
fn each_fault_stays_mended() {
    let paths = [files("tests/faults", "ll"), files("tests/faults", "mir")].concat();
    let faults: Vec<_> =
        paths.iter().filter_map(|path| Some(format!("{}: {}", path.display(), judge(path).err()?))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// A loop that carries `count` pairs of floats, and reads each both whole and by element.
fn loop_of_pairs(count: usize) -> String {
    let each = |line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let load = |name: &str, base: &str, i: usize, at: usize| {
        format!(
            "%{name}{i}.at = getelementptr <2 x float>, ptr addrspace(1) %{base}, i32 {at}
             %{name}{i} = load <2 x float>, ptr addrspace(1) %{name}{i}.at\n"
        )
    };
    let term = |i: usize, half: usize| {
        let (n, before) = (2 * i + half + 1, 2 * i + half);
        let sum = if before == 0 { "0.0".to_owned() } else { format!("%d{before}") };
        format!(
            "%x{n} = extractelement <2 x float> %s{i}, i32 {half}
             %y{n} = extractelement <2 x float> %a{i}, i32 {half}
             %m{n} = fmul float %x{n}, %y{n}
             %d{n} = fadd float {sum}, %m{n}\n"
        )
    };
    let loads = each(&|i| load("first", "p", i, i));
    let phis = each(&|i| format!("%s{i} = phi <2 x float> [ %first{i}, %entry ], [ %new{i}, %loop ]\n"));
    let dot = each(&|i| load("a", "q", i, i) + &term(i, 0) + &term(i, 1));
    let updates = each(&|i| {
        load("w", "q", i, count + i)
            + &format!(
                "%u{i} = fmul <2 x float> %s{i}, %w{i}
                 %v{i} = fmul <2 x float> %dot, %a{i}
                 %new{i} = fadd <2 x float> %v{i}, %u{i}\n"
            )
    });
    let stores = each(&|i| format!("store <2 x float> %new{i}, ptr addrspace(1) %first{i}.at\n"));
    let twice = 2 * count;
    format!(
        "define amdgpu_kernel void @f(ptr addrspace(1) %state, ptr addrspace(1) %in, i32 %n) {{
         entry:
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %p = getelementptr [{count} x <2 x float>], ptr addrspace(1) %state, i32 %id
           {loads}br label %loop
         loop:
           %t = phi i32 [ 0, %entry ], [ %next, %loop ]
           {phis}%q = getelementptr [{twice} x <2 x float>], ptr addrspace(1) %in, i32 %t
           {dot}%one = insertelement <2 x float> poison, float %d{twice}, i32 0
           %dot = shufflevector <2 x float> %one, <2 x float> poison, <2 x i32> zeroinitializer
           {updates}%next = add i32 %t, 1
           %more = icmp slt i32 %next, %n
           br i1 %more, label %loop, label %exit
         exit:
           {stores}ret void
         }}\n"
    )
}

/// llc's verifier rejects `%N.sub0` of a register of one word. Only a long block led the search there.
#[test]
#[ignore = "needs llc-22"]
fn no_subregister_is_taken_of_a_word() {
    let assembly = eggsel(&["compile", "-", "--cpu", "gfx942"], &loop_of_pairs(24)).succeeded();
    assert!(assembly.contains("v_pk_mul_f32"), "{assembly}");
}
