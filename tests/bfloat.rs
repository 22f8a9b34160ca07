//! `bfloat`, from IR to final assembly.

mod common;

use std::fs;

use common::eggsel;
use rustc_apfloat::ieee::{BFloat, Double, Single};
use rustc_apfloat::{Float, FloatConvert};

const HSA: &str = "target triple = \"amdgcn-amd-amdhsa\"\n";
const FLUSHING: &str = "\"denormal-fp-math-f32\"=\"preserve-sign,preserve-sign\"";

/// Each leaves its result in `%r`. `B`, `F`, `D`, `I` and `C` are bfloat, float, double, i32 and i1, or vectors of them.
const OPERATIONS: [&str; 20] = [
    "%r = fsub B %a, %b",
    "%r = fdiv B %a, %b",
    "%r = fneg nnan B %a",
    "%less = fcmp olt B %a, %b\n%r = select C %less, B %a, B %b",
    "%wide = fpext B %a to D\n%square = fmul D %wide, %wide\n%r = fptrunc D %square to B",
    "%wide = fpext B %a to F\n%square = fmul F %wide, %wide\n%r = fptrunc F %square to B",
    "%r = uitofp I %n to B",
    "%whole = fptosi B %a to I\n%r = sitofp I %whole to B",
    "%r = call B @llvm.sqrt(B %a)",
    "%r = call B @llvm.floor(B %a)",
    "%r = call B @llvm.canonicalize(B %a)",
    "%r = call B @llvm.exp2(B %a)",
    "%r = call B @llvm.maxnum(B %a, B %b)",
    "%r = call B @llvm.minimum(B %a, B %b)",
    "%r = call B @llvm.copysign(B %a, B %b)",
    "%r = call B @llvm.fmuladd(B %a, B %b, B %a)",
    "%r = call B @llvm.ldexp(B %a, I %n)",
    "%is = call C @llvm.is.fpclass(B %a, i32 145)\n%r = select C %is, B %a, B %b",
    "%both = call { B , I } @llvm.frexp(B %a)\n%r = extractvalue { B , I } %both, 0",
    "%r = call B @llvm.amdgcn.readfirstlane(B %a)",
];

const PROGRAMS: &str = r#"
; expect: a=1.5 b=0x4000 -> 3.5
define bfloat @known(bfloat %a, bfloat %b) {
  %r = fadd bfloat %a, %b
  ret bfloat %r
}
; expect: a=1.5 -> 0x3fc00000
define float @widened(bfloat %a) {
  %r = fpext bfloat %a to float
  ret float %r
}
%pair = type { i8, <3 x bfloat> }
define %pair @constants(%pair %p) {
  %v = extractvalue %pair %p, 1
  %sum = fadd <3 x bfloat> <bfloat 1.5, bfloat 2.0, bfloat 0xR7E00>, splat (bfloat 3.0)
  %product = fmul <3 x bfloat> %v, %sum
  %r = insertvalue %pair %p, <3 x bfloat> %product, 1
  ret %pair %r
}
define bfloat @calls(%pair %p) {
  %q = call %pair @constants(%pair %p)
  %v = extractvalue %pair %q, 1
  %r = call bfloat @llvm.vector.reduce.fadd(bfloat 0.0, <3 x bfloat> %v)
  ret bfloat %r
}
define <2 x bfloat> @atomics(ptr addrspace(1) %p, ptr addrspace(3) %q, <2 x bfloat> %x) {
  %old = atomicrmw fadd ptr addrspace(1) %p, <2 x bfloat> %x syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !{}
  %r = atomicrmw fadd ptr addrspace(3) %q, <2 x bfloat> %old syncscope("agent") monotonic
  ret <2 x bfloat> %r
}
"#;

#[test]
#[ignore = "needs llc-22"]
fn every_operation_runs_right() {
    let mut ir = format!("{HSA}{PROGRAMS}");
    for (name, shape, attributes) in [("one", "T", ""), ("three", "<3 x T>", ""), ("flushing", "T", FLUSHING)]
    {
        for (number, body) in OPERATIONS.iter().enumerate() {
            let function =
                format!("define B @{name}{number}(B %a, B %b, I %n) {attributes} {{\n{body}\nret B %r\n}}\n");
            let types = [('B', "bfloat"), ('F', "float"), ('D', "double"), ('I', "i32"), ('C', "i1")];
            ir += &types
                .iter()
                .fold(function, |text, (letter, ty)| text.replace(*letter, &shape.replace('T', ty)));
        }
    }
    for cpu in ["gfx900", "gfx942", "gfx950", "gfx1100", "gfx1201"] {
        let run = eggsel(&["check", "-", "--cpu", cpu, "--trials=3"], &ir);
        assert_eq!(run.status, 0, "{cpu}\n{}{}", run.stdout, run.stderr);
    }
}

fn bfloat(bits: u64) -> BFloat {
    BFloat::from_bits(u128::from(bits as u16))
}

fn rounded(number: impl FloatConvert<BFloat>) -> BFloat {
    number.convert(&mut false).value
}

/// The lines that compute `%r` from the 64 bits `%x`, and what LLVM's constant folder gives for those.
type Case = (&'static str, fn(u64) -> BFloat);

/// `%a`, `%b` and `%c` are the three highest quarters of `%x`, and `%high` is its high word.
const CASES: [Case; 9] = [
    ("fadd bfloat %a, %b", |x| (bfloat(x >> 48) + bfloat(x >> 32)).value),
    ("fmul bfloat %a, %b", |x| (bfloat(x >> 48) * bfloat(x >> 32)).value),
    ("fdiv bfloat %a, %b", |x| (bfloat(x >> 48) / bfloat(x >> 32)).value),
    ("call bfloat @llvm.fma(bfloat %a, bfloat %b, bfloat %c)", |x| {
        bfloat(x >> 48).mul_add(bfloat(x >> 32), bfloat(x >> 16)).value
    }),
    ("call bfloat @llvm.sqrt(bfloat %a)", |x| {
        rounded(Double::from_bits(f64::from(f32::from_bits((x >> 48 << 16) as u32)).sqrt().to_bits().into()))
    }),
    ("fptrunc double %double to bfloat", |x| rounded(Double::from_bits(x.into()))),
    ("sitofp i64 %x to bfloat", |x| BFloat::from_i128((x as i64).into()).value),
    ("uitofp i32 %high to bfloat", |x| BFloat::from_u128((x >> 32).into()).value),
    ("fptrunc float %float to bfloat", |x| rounded(Single::from_bits((x >> 32).into()))),
];

/// Every 16 bits come first once. The bits below them are often a tie, or just beside one.
fn inputs() -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(17);
    let mut below = |first: u64| match random.u8(..4) {
        0 => random.u64(..),
        // Near the first operand, or a factor that makes ties.
        1 => (first ^ random.u64(..0x200)) << 32 | random.u64(..) >> 32,
        2 => 0x3fc0 << 32 | random.u64(..) >> 32,
        _ => (1u64 << random.u8(40..49)).wrapping_add_signed(random.i64(-1..=1) << (32 * random.u8(..2))),
    };
    (0..1 << 16).map(|first| first << 48 | below(first) & u64::MAX >> 16).collect()
}

#[test]
#[ignore = "needs llc-22"]
fn results_are_llvms_for_all_16_bit_values() {
    let (folder, inputs) = (tempfile::tempdir().unwrap(), inputs());
    let [from, to] = ["from", "to"].map(|name| folder.path().join(name).display().to_string());
    fs::write(&from, inputs.iter().flat_map(|bits| bits.to_le_bytes()).collect::<Vec<_>>()).unwrap();
    // Where floats are flushed, so is the operand of the last case.
    for (cpu, attributes, cases) in
        [("gfx950", "", &CASES[..]), ("gfx1100", "", &CASES), ("gfx942", FLUSHING, &CASES[..8])]
    {
        for (operation, expected) in cases {
            let ir = format!(
                "{HSA}define amdgpu_kernel void @f(ptr addrspace(1) %data) {attributes} {{
                   %group = call i32 @llvm.amdgcn.workgroup.id.x()\n%item = call i32 @llvm.amdgcn.workitem.id.x()
                   %p = getelementptr [256 x i64], ptr addrspace(1) %data, i32 %group, i32 %item
                   %x = load i64, ptr addrspace(1) %p\n%double = bitcast i64 %x to double
                   %words = bitcast i64 %x to <2 x i32>\n%high = extractelement <2 x i32> %words, i32 1
                   %float = bitcast i32 %high to float\n%all = bitcast i64 %x to <4 x bfloat>
                   %a = extractelement <4 x bfloat> %all, i32 3\n%b = extractelement <4 x bfloat> %all, i32 2
                   %c = extractelement <4 x bfloat> %all, i32 1
                   %r = {operation}\nstore bfloat %r, ptr addrspace(1) %p\nret void\n}}"
            );
            let files = [format!("--arg=data=@{from}"), format!("--save=data={to}")];
            eggsel(&["run", "-", "--cpu", cpu, "--grid=256", "--block=256", &files[0], &files[1]], &ir)
                .succeeded();
            for (&input, bytes) in inputs.iter().zip(fs::read(&to).unwrap().chunks(8)) {
                let (found, expected) =
                    (bfloat(u16::from_le_bytes([bytes[0], bytes[1]]).into()), expected(input));
                let agrees = found.bitwise_eq(expected)
                    || expected.is_nan() && found.is_nan() && !found.is_signaling();
                assert!(agrees, "{cpu}: {operation} on {input:#x} gives {found}, not {expected}");
            }
        }
    }
}
