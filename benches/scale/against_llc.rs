//! The processor time of `eggsel compile` against llc's own, on control flow that is hard for both. It needs `llc-22`.

use std::fs;
use std::process::Command;

use super::{AS_COMMAND, Result};

/// The most that `compile` may take, in multiples of llc's time.
pub const MAX_RATIO: f64 = 2.0;
const CPU: &str = "gfx942";

pub struct Kernel {
    pub name: &'static str,
    pub size: usize,
    /// The value that the branches depend on: `%uniform` or `%divergent`.
    tested: &'static str,
    body: fn(usize, &str) -> String,
}

pub const KERNELS: [Kernel; 4] = [
    Kernel { name: "switch", size: 1_000, tested: "%uniform", body: switch },
    Kernel { name: "divergent switch", size: 1_000, tested: "%divergent", body: switch },
    Kernel { name: "nested branches", size: 200, tested: "%uniform", body: nested_branches },
    Kernel { name: "divergent nested branches", size: 200, tested: "%divergent", body: nested_branches },
];

impl Kernel {
    /// The ratio of the sums over several `runs`, which alternate.
    pub fn ratio(&self, size: usize, runs: usize) -> Result<f64> {
        let folder = tempfile::tempdir()?;
        let (input, output) = (folder.path().join("input.ll"), folder.path().join("output.o"));
        fs::write(&input, self.text(size))?;
        let (mut ours, mut theirs) = (Command::new(std::env::current_exe()?), Command::new("llc-22"));
        ours.env(AS_COMMAND, "1").args(["compile", "--emit=obj", "--jobs=1", "--cpu", CPU]);
        theirs.args(["-filetype=obj", "-mcpu", CPU]);
        let mut totals = [(ours, 0.0), (theirs, 0.0)];
        for (command, _) in &mut totals {
            command.arg(&input).arg("-o").arg(&output);
        }
        for _ in 0..runs {
            for (command, total) in &mut totals {
                let (before, done) = (ticks_of_children()?, command.output()?);
                if !done.status.success() {
                    return Err(format!("{}: {}", self.name, String::from_utf8_lossy(&done.stderr)).into());
                }
                *total += ticks_of_children()? - before;
            }
        }
        Ok(totals[0].1 / totals[1].1)
    }

    fn text(&self, size: usize) -> String {
        format!(
            "target triple = \"amdgcn-amd-amdhsa\"
define amdgpu_kernel void @f(ptr addrspace(1) %base, i32 %uniform) {{
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %base, i32 %lane
  %divergent = load i32, ptr addrspace(1) %p{}
  store i32 %result, ptr addrspace(1) %p
  ret void
}}
",
            (self.body)(size, self.tested)
        )
    }
}

/// User and system time of the processes that have been waited for: fields 16 and 17 in proc_pid_stat(5).
fn ticks_of_children() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/stat")?;
    let (_, from_third) = status.rsplit_once(')').ok_or("the kernel reports no times")?;
    Ok(from_third
        .split_whitespace()
        .skip(13)
        .take(2)
        .map(str::parse::<f64>)
        .sum::<std::result::Result<_, _>>()?)
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn switch(cases: usize, tested: &str) -> String {
    let labels = each(cases, |i| format!(" i32 {}, label %case{i}", 3 * i));
    let arms = each(cases, |i| {
        let operation = ["add", "mul", "xor", "sub"][i % 4];
        format!(
            "
case{i}:
  %t{i} = {operation} i32 %divergent, 1{i}7
  %v{i} = mul i32 %t{i}, %lane
  br label %done"
        )
    });
    let inputs = each(cases, |i| format!(", [%v{i}, %case{i}]"));
    format!(
        "\n  switch i32 {tested}, label %done [{labels}]{arms}\ndone:\n  %result = phi i32 [0, %entry]{inputs}"
    )
}

fn nested_branches(depth: usize, tested: &str) -> String {
    let inwards = each(depth, |i| {
        let j = i + 1;
        format!(
            "
test{i}:
  %t{i} = mul i32 %v{i}, %uniform
  %v{j} = xor i32 %t{i}, 1{i}
  store volatile i32 %v{j}, ptr addrspace(1) %p
  %c{i} = icmp ult i32 %v{j}, 1000{i}
  br i1 %c{i}, label %test{j}, label %join{i}"
        )
    });
    let outwards = each(depth, |level| {
        let (i, j) = (depth - level - 1, depth - level);
        format!(
            "
  br label %join{i}
join{i}:
  %u{i} = phi i32 [%v{i}, %test{i}], [%r{j}, %join{j}]
  %r{i} = add i32 %u{i}, {i}"
        )
    });
    format!(
        "
  %v0 = add i32 {tested}, 1
  br label %test0{inwards}
test{depth}:
  br label %join{depth}
join{depth}:
  %r{depth} = add i32 %v{depth}, 1{outwards}
  %result = add i32 %r0, 1"
    )
}
