//! Functions of about `size` instructions, each stretched in one direction.

pub struct Shape {
    pub name: &'static str,
    pub cpu: &'static str,
    pub extension: &'static str,
    pub write: fn(usize) -> String,
}

const fn amdgpu(name: &'static str, write: fn(usize) -> String) -> Shape {
    Shape { name, cpu: "gfx1100", extension: "mir", write }
}

const fn hlx(name: &'static str, write: fn(usize) -> String) -> Shape {
    Shape { name, cpu: "hexagonv85", extension: "ll", write }
}

pub const SHAPES: [Shape; 11] = [
    amdgpu("one block", |size| function("f", size, ACCESSES)),
    amdgpu("chain", |size| function("f", size, CHAIN)),
    amdgpu("uniform chain", |size| function("f", size, UNIFORM_CHAIN)),
    amdgpu("chain of sums", |size| function("f", size, SUMS)),
    amdgpu("blocks", |size| function("f", size, BLOCKS)),
    amdgpu("branches", |size| function("f", size, BRANCHES)),
    amdgpu("divergent branches", |size| function("f", size, DIVERGENT_BRANCHES)),
    amdgpu("loops", |size| function("f", size, LOOPS)),
    hlx("HLX one block", |size| kernel(size, HLX_ACCESSES)),
    hlx("HLX chain", |size| kernel(size, HLX_CHAIN)),
    hlx("HLX blocks", |size| kernel(size, HLX_BLOCKS)),
];

/// Many functions of an ordinary size.
pub const MODULE: Shape = amdgpu("module", |size| {
    let units = [ACCESSES, CHAIN, SUMS, BRANCHES, LOOPS].into_iter().cycle();
    (0..size.div_ceil(500)).zip(units).map(|(at, unit)| function(&format!("f{at}"), 500, unit)).collect()
});

// Each unit reads `%v{i}` and defines `%v{j}`. One that branches starts in `bb.{i}0` and ends in `bb.{j}0`.

const ACCESSES: &str = "
    %c{i}:_(s64) = G_CONSTANT i64 {i}00
    %q{i}:_(p1) = G_PTR_ADD %p, %c{i}
    %v{j}:_(s32) = G_LOAD %q{i} :: (load (s32), addrspace 1)
    %t{i}:_(s32) = G_FMUL %v{j}, %a
    G_STORE %t{i}, %q{i} :: (store (s32), addrspace 1)";

const CHAIN: &str = "
    %t{i}:_(s32) = G_ADD %v{i}, %s
    %u{i}:_(s32) = G_XOR %t{i}, %a
    %v{j}:_(s32) = G_MUL %u{i}, %v{i}";

const UNIFORM_CHAIN: &str = "
    %t{i}:_(s32) = G_ADD %v{i}, %s
    %u{i}:_(s32) = G_XOR %t{i}, %s
    %v{j}:_(s32) = G_MUL %u{i}, %t{i}";

const SUMS: &str = "
    %c{i}:_(s32) = G_CONSTANT i32 {j}
    %t{i}:_(s32) = G_ADD %v{i}, %c{i}
    %v{j}:_(s32) = G_ADD %t{i}, %a";

const BLOCKS: &str = "
    %t{i}:_(s32) = G_ADD %v{i}, %s
    %v{j}:_(s32) = G_XOR %t{i}, %a
    G_BR %bb.{j}0
  bb.{j}0:";

const BRANCHES: &str = "
    %c{i}:_(s1) = G_ICMP intpred(ult), %v{i}, %s
    G_BRCOND %c{i}, %bb.{j}0
    G_BR %bb.{i}1
  bb.{i}1:
    %t{i}:_(s32) = G_MUL %v{i}, %s
    G_BR %bb.{j}0
  bb.{j}0:
    %v{j}:_(s32) = G_PHI %v{i}, %bb.{i}0, %t{i}, %bb.{i}1";

const DIVERGENT_BRANCHES: &str = "
    %c{i}:_(s1) = G_ICMP intpred(ult), %v{i}, %a
    %any{i}:_(s1), %mask{i}:_(s32) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.if), %c{i}
    G_BRCOND %any{i}, %bb.{i}1
    G_BR %bb.{j}0
  bb.{i}1:
    %t{i}:_(s1) = G_ICMP intpred(eq), %v{i}, %s
    G_BR %bb.{j}0
  bb.{j}0:
    %u{i}:_(s1) = G_PHI %c{i}, %bb.{i}0, %t{i}, %bb.{i}1
    G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf), %mask{i}
    %v{j}:_(s32) = G_SELECT %u{i}, %v{i}, %a";

const LOOPS: &str = "
    G_BR %bb.{i}1
  bb.{i}1:
    %t{i}:_(s32) = G_PHI %v{i}, %bb.{i}0, %v{j}, %bb.{i}1
    %v{j}:_(s32) = G_MUL %t{i}, %s
    %c{i}:_(s1) = G_ICMP intpred(ult), %v{j}, %s
    G_BRCOND %c{i}, %bb.{i}1
    G_BR %bb.{j}0
  bb.{j}0:";

const HLX_ACCESSES: &str = "
    %q{i} = getelementptr <1024 x i16>, ptr %p, i32 {i}
    %v{j} = load <1024 x i16>, ptr %q{i}, align 2048
    %t{i} = add <1024 x i16> %v{j}, %a
    store <1024 x i16> %t{i}, ptr %q{i}, align 2048";

const HLX_CHAIN: &str = "
    %t{i} = add <1024 x i16> %v{i}, %a
    %u{i} = xor <1024 x i16> %t{i}, %a
    %v{j} = mul <1024 x i16> %u{i}, %v{i}";

const HLX_BLOCKS: &str = "
    %t{i} = add <1024 x i16> %v{i}, %a
    %v{j} = xor <1024 x i16> %t{i}, %a
    br label %b{j}
  b{j}:";

/// Also returns the number of the last value.
fn repeat(unit: &str, size: usize) -> (String, usize) {
    let count = size.div_ceil(unit.lines().filter(|line| line.starts_with("    ")).count());
    let numbered =
        |at: usize| unit.replace("{i}", &(at + 1).to_string()).replace("{j}", &(at + 2).to_string());
    ((0..count).map(numbered).collect(), count + 1)
}

fn function(name: &str, size: usize, unit: &str) -> String {
    let (body, last) = repeat(unit, size);
    format!(
        "---\nname: {name}\nbody: |\n  bb.10:
    %a:_(s32) = COPY $vgpr0
    %p:_(p1) = COPY $vgpr2_vgpr3
    %s:_(s32) = COPY $sgpr4
    %v1:_(s32) = COPY $sgpr5{body}
    $vgpr0 = COPY %v{last}
    SI_RETURN implicit $vgpr0\n...\n"
    )
}

fn kernel(size: usize, unit: &str) -> String {
    let (body, last) = repeat(unit, size);
    format!(
        "target triple = \"hexagon\"
define <1024 x i16> @f(ptr %p, <1024 x i16> %a, <1024 x i16> %v1) {{{body}
    ret <1024 x i16> %v{last}\n}}\n"
    )
}
