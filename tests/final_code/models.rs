//! Each model, in the interpreter and the simulator: on eggsel's code and on SelectionDAG's, for every processor that has it.

use super::check_against;
use super::common::{eggsel, llc};

const ALL: &str = "gfx900 gfx942 gfx1030 gfx1100 gfx1200";
const RDNA: &str = "gfx1030 gfx1100 gfx1200";

/// The processors, the parameters, and a body that leaves its result in `%r`. Selected MIR runs these too.
const OPERATIONS: &[(&str, &str, &str, &str)] = &[
    (
        ALL,
        "i64",
        "i64 %a, i64 %b",
        "%r = call i64 @llvm.amdgcn.update.dpp.i64(i64 %a, i64 %b, i32 275, i32 11, i32 14, i1 false)",
    ),
    (
        ALL,
        "float",
        "float %a",
        "%m = call float @llvm.amdgcn.update.dpp.f32(float 0.0, float %a, i32 177, i32 15, i32 15, i1 true)\n%r = fadd float %m, %a",
    ),
    (RDNA, "i32", "i32 %a", "%r = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %a, i32 342391)"),
    (ALL, "i32", "i32 %a", "%r = call i32 @llvm.amdgcn.ds.swizzle(i32 %a, i32 16415)"),
    (ALL, "i32", "i32 %a, i32 %b", "%r = call i32 @llvm.amdgcn.ds.bpermute(i32 %a, i32 %b)"),
    (ALL, "i32", "i32 %a, i32 %b", "%r = call i32 @llvm.amdgcn.ds.permute(i32 %a, i32 %b)"),
    (
        RDNA,
        "i32",
        "i32 %a, i32 %b, i32 inreg %c",
        "%r = call i32 @llvm.amdgcn.permlanex16.i32(i32 %a, i32 %b, i32 %c, i32 7, i1 false, i1 true)",
    ),
    (
        "gfx1200",
        "i32",
        "i32 %a, i32 %b, i32 %c",
        "%r = call i32 @llvm.amdgcn.permlane16.var(i32 %a, i32 %b, i32 %c, i1 false, i1 false)",
    ),
    (
        "gfx900 gfx942",
        "i64",
        "i32 %a, i32 %b",
        "%r = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %a, i32 %b, i32 38)",
    ),
    (
        RDNA,
        "i32",
        "float %a, float %b",
        "%r = call i32 @llvm.amdgcn.fcmp.i32.f32(float %a, float %b, i32 11)",
    ),
    (
        ALL,
        "<3 x i32>",
        "ptr addrspace(8) inreg %b, i8 %o",
        "%at = zext i8 %o to i32\n%w = shl i32 %at, 2\n%r = call <3 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v3i32(ptr addrspace(8) %b, i32 %w, i32 0, i32 0)",
    ),
    (
        ALL,
        "i16",
        "ptr addrspace(8) inreg %b, i8 %o, i16 %r",
        "%at = zext i8 %o to i32\n%w = shl i32 %at, 1\ncall void @llvm.amdgcn.struct.ptr.buffer.store.i16(i16 %r, ptr addrspace(8) %b, i32 %at, i32 %w, i32 0, i32 0)",
    ),
    (
        ALL,
        "i32",
        "ptr addrspace(8) inreg %b, i32 %x",
        "%w = and i32 %x, 60\n%r = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.umax.i32(i32 %x, ptr addrspace(8) %b, i32 %w, i32 0, i32 0)",
    ),
    (
        ALL,
        "float",
        "ptr addrspace(3) %p, float %x",
        "%r = atomicrmw fmax ptr addrspace(3) %p, float %x monotonic",
    ),
    (
        "gfx942",
        "<4 x float>",
        "<4 x half> %a, <4 x half> %b, <4 x float> %c",
        "%r = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %b, <4 x float> %c, i32 0, i32 0, i32 1)",
    ),
    (
        "gfx942",
        "<4 x double>",
        "double %a, double %b",
        "%r = call <4 x double> @llvm.amdgcn.mfma.f64.16x16x4f64(double %a, double %b, <4 x double> splat (double 1.0), i32 0, i32 0, i32 0)",
    ),
    (
        "gfx1100",
        "<8 x i32>",
        "<4 x i32> %a, <4 x i32> %b, <8 x i32> %c",
        "%r = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8.v8i32.v4i32(i1 true, <4 x i32> %a, i1 false, <4 x i32> %b, <8 x i32> %c, i1 true)",
    ),
    (
        "gfx1100",
        "<16 x half>",
        "<16 x half> %a, <16 x half> %c",
        "%r = call <16 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.tied.v16f16.v16f16(<16 x half> %a, <16 x half> %a, <16 x half> %c, i1 true)",
    ),
    (
        "gfx1200",
        "<8 x float>",
        "<8 x half> %a, <8 x half> %b, <8 x float> %c",
        "%r = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v8f16(<8 x half> %a, <8 x half> %b, <8 x float> %c)",
    ),
    (
        "gfx1200",
        "<8 x i32>",
        "<2 x i32> %a, <2 x i32> %b, <8 x i32> %c",
        "%r = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8.v8i32.v2i32(i1 false, <2 x i32> %a, i1 true, <2 x i32> %b, <8 x i32> %c, i1 true)",
    ),
];

/// These run only as final code.
const PROGRAMS: &str = r#"
@table = internal addrspace(4) constant [2 x ptr] [ptr @twice, ptr @sum_to]
@words = internal addrspace(1) constant [4 x i32] [i32 3, i32 5, i32 7, i32 11]
@second = addrspace(1) global ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @words, i64 4)
@tile = external addrspace(3) global [0 x float], align 4

define i32 @twice(i32 %x) noinline {
  %r = shl i32 %x, 1
  ret i32 %r
}

define i32 @sum_to(i32 %x) noinline {
  %local = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %local to ptr
  %n = and i32 %x, 3
  store volatile i32 %n, ptr %flat
  %last = icmp eq i32 %n, 0
  br i1 %last, label %done, label %deeper
deeper:
  %less = sub i32 %n, 1
  %rest = call i32 @sum_to(i32 %less)
  %own = load volatile i32, ptr %flat
  %sum = add i32 %rest, %own
  ret i32 %sum
done:
  ret i32 0
}

define i32 @each_lane_its_own_callee(i32 %x) {
  %which = and i32 %x, 1
  %entry = getelementptr ptr, ptr addrspace(4) @table, i32 %which
  %callee = load ptr, ptr addrspace(4) %entry
  %r = call i32 %callee(i32 %x)
  %s = add i32 %r, %x
  ret i32 %s
}

define i32 @last_of_many(<33 x i32> %v) noinline {
  %x = extractelement <33 x i32> %v, i32 32
  %r = tail call i32 @twice(i32 %x)
  ret i32 %r
}

define i32 @through_pointer_in_global(i32 %x) {
  %p = load ptr addrspace(1), ptr addrspace(1) @second
  %w = load i32, ptr addrspace(1) %p
  call void @llvm.amdgcn.s.sleep(i32 1)
  %hidden = call i32 asm "", "=v,0"(i32 %w)
  %total = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 %x, i32 0)
  %r = add i32 %hidden, %total
  ret i32 %r
}

define float @indexed(<16 x float> %v, i32 inreg %i) {
  %at = and i32 %i, 15
  %other = xor i32 %at, 1
  %new = insertelement <16 x float> %v, float 1.0, i32 %other
  %r = extractelement <16 x float> %new, i32 %at
  ret float %r
}

define amdgpu_kernel void @kernel(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %v = insertelement <33 x i32> poison, i32 %id, i32 32
  %r = call i32 @last_of_many(<33 x i32> %v)
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 %r, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = xor i32 %id, 1
  %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %other
  %got = load i32, ptr addrspace(3) %theirs
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %got, ptr addrspace(1) %p
  ret void
}
"#;

const HSA: &str = "target triple = \"amdgcn-amd-amdhsa\"\n";

fn operations(cpu: &str) -> String {
    let own = OPERATIONS.iter().enumerate().filter(|(_, operation)| operation.0.contains(cpu));
    own.map(|(number, (_, ty, parameters, body))| {
        format!("define {ty} @f{number}({parameters}) {{\n{body}\nret {ty} %r\n}}\n")
    })
    .collect()
}

#[test]
#[ignore = "needs llc-22"]
fn every_model_agrees_with_both_selectors() {
    for cpu in ALL.split(' ') {
        let (small, machine) = (format!("{HSA}{}", operations(cpu)), format!("-mcpu={cpu}"));
        let (whole, options) = (small.clone() + PROGRAMS, ["--cpu", cpu, "--trials", "6"]);
        let generic = llc(&[&machine, "-global-isel", "-stop-after=irtranslator"], &small);
        for (what, run) in [
            ("final code", eggsel(&[&["check", "-"], &options[..]].concat(), &whole)),
            ("selected MIR", eggsel(&[&["check", "-"], &options[..]].concat(), &generic)),
            ("SelectionDAG", check_against(&whole, &llc(&[&machine], &whole), &options)),
        ] {
            assert_eq!(run.status, 0, "{what} for {cpu}:\n{}{}", run.stdout, run.stderr);
        }
    }
}

#[test]
#[ignore = "needs llc-22"]
fn run_follows_calls_in_ir_and_in_assembly() {
    let ir = format!("{HSA}{PROGRAMS}");
    let arguments = ["run", "-", "--cpu=gfx1100", "--function=each_lane_its_own_callee"];
    let expected = "[0x6,0x9]\n";
    assert_eq!(eggsel(&[&arguments[..], &["--arg=x=[2,3]"]].concat(), &ir).succeeded(), expected);
    assert_eq!(
        eggsel(&[&arguments[..], &["--arg=x=[2,3]", "--generic"]].concat(), &ir).succeeded(),
        expected
    );
    let assembly = llc(&["-mcpu=gfx1100"], &ir);
    assert_eq!(eggsel(&[&arguments[..], &["--arg=vgpr0=[2,3]"]].concat(), &assembly).succeeded(), expected);

    let folder = tempfile::tempdir().unwrap();
    let buffer = folder.path().join("out");
    std::fs::write(&buffer, [0; 8]).unwrap();
    let (given, saved) =
        (format!("--arg=out=@{}", buffer.display()), format!("--save=out={}", buffer.display()));
    eggsel(&["run", "-", "--function=kernel", "--block=2", "--arg=n=0", &given, &saved], &assembly)
        .succeeded();
    assert_eq!(std::fs::read(&buffer).unwrap(), [2, 0, 0, 0, 0, 0, 0, 0]);
}
