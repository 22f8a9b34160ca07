//! Constants whose bits are an inline constant of another type. llc folds them, and the assembler reads them, by rules
//! that differ with the type of the operand.

mod common;

use rayon::prelude::*;

use common::eggsel;

const HALVES: [u64; 6] = [0, 5, 0x3c00, 0x3f80, 0x8000, 0xfff0];
const WORDS: [u64; 7] = [0, 5, 0x3c00, 0x3f80_0000, 0x3ff0_0000, 0x4000_0000, 0xffff_fff0];
/// A width, the patterns of each half, the float types and the integer types.
type Family = (u32, &'static [u64], &'static [&'static str], &'static [&'static str]);
const FAMILIES: [Family; 2] = [
    (32, &HALVES, &["float", "<2 x half>", "<2 x bfloat>"], &["i32", "<2 x i16>"]),
    (64, &WORDS, &["double", "<2 x float>"], &["i64"]),
];
/// `T` is the type and `K` the constant.
const ON_FLOATS: [&str; 4] = [
    "%r = fadd T %x, K",
    "%r = fmul T %x, K",
    "%r = call T @llvm.fma(T %x, T %y, T K)",
    "%c = fcmp olt T %x, K\n%r = select B %c, T %x, T %y",
];
const ON_INTEGERS: [&str; 2] = ["%r = mul T %x, K", "%c = icmp slt T %x, K\n%r = select B %c, T %x, T %y"];

fn functions() -> Vec<String> {
    let mut functions = Vec::new();
    for (width, halves, floats, integers) in FAMILIES {
        let constants =
            halves.iter().flat_map(|&half| [half, half << (width / 2), half << (width / 2) | half]);
        let floats = floats.iter().flat_map(|ty| ON_FLOATS.map(|body| (ty, body)));
        for (ty, body) in floats.chain(integers.iter().flat_map(|ty| ON_INTEGERS.map(|body| (ty, body)))) {
            let body =
                body.replace('T', ty).replace('B', if ty.starts_with('<') { "<2 x i1>" } else { "i1" });
            for (bits, bank) in constants.clone().flat_map(|bits| [(bits, ""), (bits, "inreg")]) {
                let body = body.replace('K', &format!("bitcast (i{width} u0x{bits:x} to {ty})"));
                let name = format!("f{}_{bits:x}", functions.len());
                functions.push(format!(
                    "define {ty} @{name}({ty} {bank} %x, {ty} %y) {{\n{body}\nret {ty} %r\n}}\n"
                ));
            }
        }
    }
    functions
}

#[test]
#[ignore = "needs llc-22"]
fn each_constant_keeps_its_bits_in_the_final_assembly() {
    let functions = functions();
    let module = format!("target triple = \"amdgcn-amd-amdhsa\"\n{}", functions.concat());
    ["gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"].into_par_iter().for_each(|cpu| {
        let report = eggsel(&["check", "-", "--cpu", cpu, "--trials=2"], &module).succeeded();
        assert!(report.contains(&format!("{} passed, 0 mismatched", functions.len())), "{cpu}: {report}");
    });
}
