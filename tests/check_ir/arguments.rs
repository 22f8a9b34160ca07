//! Every argument reaches both sides, wherever its calling convention puts it.

use crate::common::eggsel;
use crate::{HSA, check_against, passes, select, selectiondag};

/// A type with its attributes, a value, the lines that make the word `%w` of the argument `%a`, and that word.
type Argument = (String, String, String, u32);

fn words(count: u32, bank: &str) -> Argument {
    let values: Vec<_> = (0..count).map(|index| (0x101 * count + index).to_string()).collect();
    let last = format!("%w = extractelement <{count} x i32> %a, i32 {}", count - 1);
    (format!("<{count} x i32> {bank}"), format!("({})", values.join(",")), last, 0x101 * count + count - 1)
}

/// Narrow, wide and packed arguments.
fn mixed(bank: &str) -> Vec<Argument> {
    let rows = [
        ("i32", "7", "%w = add i32 %a, 0", 7),
        ("i1", "1", "%w = zext i1 %a to i32", 1),
        ("i8", "0x85", "%w = zext i8 %a to i32", 0x85),
        ("i16 zeroext", "0x8003", "%w = zext i16 %a to i32", 0x8003),
        ("<3 x i16>", "(1,2,9)", "%w.0 = extractelement <3 x i16> %a, i32 2\n%w = zext i16 %w.0 to i32", 9),
        ("i64", "0x500000004", "%w.0 = lshr i64 %a, 32\n%w = trunc i64 %w.0 to i32", 5),
    ];
    rows.map(|(ty, value, lines, word)| (format!("{ty} {bank}"), value.into(), lines.into(), word)).into()
}

/// A function that returns a hash of all its arguments, with the right value.
fn hashing(convention: &str, name: &str, attributes: &str, arguments: &[Argument]) -> String {
    let (mut list, mut given, mut body) = (Vec::new(), String::new(), "%h0 = add i32 0, 0\n".to_owned());
    let mut hash = 0u32;
    for (index, (ty, value, lines, word)) in arguments.iter().enumerate() {
        list.push(format!("{ty} %a{index}"));
        given += &format!("a{index}={value} ");
        body += &lines.replace("%a", &format!("%a{index}")).replace("%w", &format!("%w{index}"));
        body +=
            &format!("\n%m{index} = mul i32 %h{index}, 31\n%h{} = add i32 %m{index}, %w{index}\n", index + 1);
        hash = hash.wrapping_mul(31).wrapping_add(*word);
    }
    format!(
        "; expect: {given}-> {hash:#x}\ndefine {convention} float @{name}({}) {attributes} {{\n{body}\
         %r = bitcast i32 %h{} to float\nret float %r\n}}\n",
        list.join(", "),
        arguments.len()
    )
}

#[test]
#[ignore = "needs llc-22"]
fn arguments_arrive_in_sgprs_in_vgprs_and_on_the_stack() {
    let few = [mixed("inreg"), mixed("")].concat();
    let many = [vec![words(32, "inreg")], few.clone(), vec![words(32, "")], few.clone()].concat();
    let unused = "dispatch-ptr dispatch-id lds-kernel-id workgroup-id-x cluster-id-x workgroup-id-y";
    let unused: String = unused.split(' ').map(|input| format!("\"amdgpu-no-{input}\" ")).collect();
    let functions = [
        hashing("", "few", "", &few),
        hashing("", "many", "", &many),
        hashing("fastcc", "without_some_inputs", &unused, &many),
        hashing("", "flat_scratch", "\"target-features\"=\"+enable-flat-scratch\"", &many),
        hashing("amdgpu_gfx", "graphics", "", &many),
    ];
    for cpu in ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200"] {
        passes(&format!("{HSA}{}", functions.concat()), cpu);
    }
    let all = [mixed("inreg"), vec![words(32, "")], mixed("")].concat();
    let shaders = ["amdgpu_cs", "amdgpu_hs", "amdgpu_vs"].map(|shader| hashing(shader, shader, "", &all));
    for (runtime, cpu) in [("amdpal", "gfx900"), ("mesa3d", "gfx1100"), ("amdpal", "gfx1200")] {
        passes(&format!("target triple = \"amdgcn-amd-{runtime}\"\n{}", shaders.concat()), cpu);
    }
}

#[test]
#[ignore = "needs llc-22"]
fn code_that_drops_an_argument_in_s0_fails() {
    let ir = format!("{HSA}define i32 @f(i32 inreg %x, i32 %y) {{\n%r = add i32 %x, %y\nret i32 %r\n}}\n");
    let run = eggsel(&["run", "-", "--cpu=gfx1100", "--arg=x=7", "--arg=y=1"], &ir);
    assert_eq!(run.succeeded(), "0x8\n");
    let wrong = select(&ir, "gfx1100").replace("= COPY $sgpr0", "= COPY $sgpr1");
    assert!(check_against(&ir, "gfx1100", &wrong).starts_with("mismatch"));
}

#[test]
#[ignore = "needs llc-22"]
fn pointers_structures_and_extended_bytes_are_read_from_the_stack() {
    let ir = format!(
        "{HSA}define i32 @f(<31 x i32> %v, i8 signext %c, ptr addrspace(1) %p, ptr addrspace(5) byval([2 x i32]) align 16 %s, i32 %z) {{
           %address = ptrtoint ptr addrspace(1) %p to i64
           %high = lshr i64 %address, 32
           %a = trunc i64 %high to i32
           %second = getelementptr i32, ptr addrspace(5) %s, i32 1
           %b = load i32, ptr addrspace(5) %second
           %wide = sext i8 %c to i32
           %ab = add i32 %a, %b
           %cz = add i32 %wide, %z
           %r = add i32 %ab, %cz
           ret i32 %r
         }}\n"
    );
    let vector = format!("--arg=v=({})", ["0"; 31].join(","));
    let given = [&vector, "--arg=c=-1", "--arg=p=0x2000000008", "--arg=s=(1,0x300)", "--arg=z=0x4001"];
    let run = eggsel(&[&["run", "-", "--cpu=gfx942", "--generic"], &given[..]].concat(), &ir);
    assert_eq!(run.succeeded(), "0x4320\n");
    let printed = check_against(&ir, "gfx942", &selectiondag(&ir, "gfx942"));
    assert!(printed.starts_with("1 passed"), "{printed}");
}

#[test]
#[ignore = "needs llc-22"]
fn a_kernel_gets_packed_booleans_and_preloaded_arguments() {
    let ir = format!(
        "{HSA}define amdgpu_kernel void @k(ptr addrspace(1) inreg %out, <4 x i1> %v) {{
           %bits = bitcast <4 x i1> %v to i4
           %byte = zext i4 %bits to i8
           store i8 %byte, ptr addrspace(1) %out
           ret void
         }}\n"
    );
    let buffer = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&buffer, [0]).unwrap();
    let given = format!("--arg=out=@{}", buffer.path().display());
    let run = eggsel(&["run", "-", "--cpu=gfx942", &given, "--arg=v=(1,0,1,1)", "--save=out=-"], &ir);
    assert_eq!(run.succeeded(), "\x0d");
    let printed = check_against(&ir, "gfx942", &selectiondag(&ir, "gfx942"));
    assert!(printed.starts_with("1 passed"), "{printed}");
}
