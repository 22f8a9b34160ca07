//! Scalar code, against LLVM's assembler and compiler and against QEMU.

use std::fs;
use std::path::Path;
use std::process::Command;

use object::{Object, ObjectSection, ObjectSymbol};

use crate::common::{eggsel, run};
use crate::{assembly, hlx};

const KERNELS: &str = include_str!("scalar.c");
const ORDINARY: &str = include_str!("ordinary.c");
const LEVELS: [&str; 6] = ["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"];
/// Where an ELF header of 32 bits has its flags, and a version of Hexagon that QEMU knows.
const ELF_FLAGS: usize = 36;
const MACHINE_V67: u8 = 0x67;

fn to_ir(source: &str, flags: &[&str]) -> String {
    let mut clang = Command::new("clang-22");
    clang.args("--target=hexagon -w -fno-strict-aliasing -S -emit-llvm -x c - -o -".split(' ')).args(flags);
    run(&mut clang, source).succeeded()
}

fn compile(ir: &str, options: &[&str]) -> String {
    eggsel(&[&["compile", "-", "--cpu", "hexagonv85"], options].concat(), ir).succeeded()
}

/// Runs a tool in `folder`.
fn tool(folder: &Path, command: &str, input: &str) -> String {
    let mut words = command.split(' ');
    run(Command::new(words.next().unwrap()).args(words).current_dir(folder), input).succeeded()
}

/// The driver, for the functions of `source`.
fn driver(source: &str) -> String {
    let names = source.lines().filter_map(|line| Some(line.strip_prefix("F(")?.split_once(')')?.0));
    let calls: String = names.map(|name| format!(" CALL({name})")).collect();
    format!("#define FUNCTIONS{calls}\n{}", include_str!("driver.c"))
}

#[test]
#[ignore = "needs clang-22, ld.lld-22 and qemu-hexagon"]
fn linked_programs_give_native_results_under_qemu() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, source) = (folder.path(), format!("{KERNELS}{ORDINARY}"));
    let object = folder.join("functions.o");
    tool(
        folder,
        "clang-22 -w -fno-strict-aliasing -fwrapv -x c - -o native -lm",
        &(source.clone() + &driver(&source)),
    );
    let native = tool(folder, folder.join("native").to_str().unwrap(), "");
    assert!(native.lines().count() > 40);
    tool(
        folder,
        "clang-22 --target=hexagon -mv67 -O1 -fno-builtin -fno-pic -G0 -x c - -c -o driver.o",
        &driver(&source),
    );
    for level in LEVELS {
        let ir = to_ir(&source, &[level]);
        compile(&ir, &["--emit", "obj", "-o", object.to_str().unwrap()]);
        tool(folder, "ld.lld-22 driver.o functions.o -o program", "");
        let mut program = fs::read(folder.join("program")).unwrap();
        program[ELF_FLAGS] = MACHINE_V67;
        fs::write(folder.join("program"), program).unwrap();
        let found = tool(folder, "qemu-hexagon program", "");
        let wrong: Vec<_> = native.lines().filter(|line| !found.contains(line)).collect();
        assert!(wrong.is_empty(), "at {level}: {wrong:?}");
    }
}

/// The name and the bytes of each function of an object or a program.
fn functions(path: &Path) -> Vec<(String, Vec<u8>)> {
    let bytes = fs::read(path).unwrap();
    let file = object::File::parse(&bytes[..]).unwrap();
    let code = |symbol: object::Symbol<'_, '_>| {
        let section = file.section_by_index(symbol.section_index()?).ok()?;
        Some((
            symbol.name().ok()?.to_owned(),
            section.data_range(symbol.address(), symbol.size()).ok()??.to_vec(),
        ))
    };
    let mut all: Vec<_> =
        file.symbols().filter(|it| it.kind() == object::SymbolKind::Text).filter_map(code).collect();
    all.sort();
    all
}

#[test]
#[ignore = "needs clang-22, llvm-mc-22 and ld.lld-22"]
fn llvm_assembles_the_packets_to_the_same_words() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for level in ["-O0", "-O2", "-Oz"] {
        // In a section of its own, a function gets no padding from the assembler.
        let ir = to_ir(&format!("{KERNELS}{ORDINARY}"), &[level]);
        let sectioned = |(number, line): (usize, &str)| match line.strip_suffix('{') {
            Some(header) if line.starts_with("define ") => format!("{header}section \".text.{number}\" {{\n"),
            _ => format!("{line}\n"),
        };
        let ir: String = ir.lines().enumerate().map(sectioned).collect();
        compile(&ir, &["--emit", "obj", "-o", folder.join("ours.o").to_str().unwrap()]);
        let assemble = "llvm-mc-22 -triple=hexagon -mcpu=hexagonv79 -mno-compound -mno-pairing -filetype=obj -o theirs.o";
        tool(folder, assemble, &compile(&ir, &[]));
        let [ours, theirs] = ["ours", "theirs"].map(|name| {
            let placed = "--image-base=0 -Ttext=0x1000 -Tdata=0x100000 -Tbss=0x200000 --section-start=.rodata=0x300000";
            tool(folder, &format!("ld.lld-22 --unresolved-symbols=ignore-all {placed} {name}.o -o {name}"), "");
            functions(&folder.join(name))
        });
        let wrong: Vec<_> = ours.iter().filter(|it| !theirs.contains(it)).map(|it| &it.0).collect();
        assert!(ours.len() > 40 && wrong.is_empty(), "at {level}: {wrong:?}");
    }
}

#[test]
#[ignore = "needs clang-22 and llc-22"]
fn scalar_functions_take_about_as_many_packets_as_llcs() {
    let ir = to_ir(KERNELS, &["-O2", "-fno-unroll-loops"]);
    let theirs = run(Command::new("llc-22").arg("-mcpu=hexagonv79"), &ir.replace("hexagonv68", "hexagonv79"))
        .succeeded();
    let [ours, theirs] = [compile(&ir, &[]), theirs].map(|text| text.matches("\t{").count());
    println!("{ours} packets against {theirs}");
    assert!(theirs > 100 && 100 * ours <= 115 * theirs, "{ours} packets against {theirs}");
}

#[test]
#[ignore = "needs clang-22"]
fn the_simulator_agrees_with_the_interpreter_on_ordinary_c() {
    for level in ["-O0", "-O2", "-Oz"] {
        let ir = to_ir(&format!("{KERNELS}{ORDINARY}"), &[level]);
        let report = eggsel(&["check", "-", "--cpu", "hexagonv85", "--allow-unchecked"], &ir).succeeded();
        // `apply` is given no function to call.
        assert!(report.contains("0 mismatched, 1 not checked, 0 not selected"), "at {level}: {report}");
    }
}

/// Sums `%n` halfwords, each shifted by `%k`. `test` continues the loop.
fn summing(flags: &str, test: &str) -> String {
    format!(
        "define i32 @f(ptr %p, i32 %n, i32 %k) {{
         entry:
           br label %loop
         loop:
           %i = phi i32 [ 0, %entry ], [ %next, %loop ]
           %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
           %at = getelementptr i16, ptr %p, i32 %i
           %short = load i16, ptr %at, align 2
           %x = sext i16 %short to i32
           %more = add i32 %sum, %x
           %next = add {flags} i32 %i, 1
           %again = icmp {test} i32 %next, %n
           br i1 %again, label %loop, label %exit
         exit:
           ret i32 %more
         }}"
    )
}

#[test]
fn a_counted_loop_is_one_packet() {
    let text = assembly(&summing("nsw", "slt"));
    let body = text.lines().skip_while(|line| !line.starts_with(".LBB")).nth(1).unwrap();
    assert!(body.ends_with(":endloop0") && body.contains("memh(") && body.contains("++#2"), "{text}");
}

#[test]
fn a_loop_that_may_go_all_the_way_round_is_no_hardware_loop() {
    // With `%n` 0 this runs 2^32 times, and a hardware loop would run once.
    assert!(!hlx(&["compile"], &summing("", "ne")).succeeded().contains("loop0"));
    assert!(hlx(&["compile"], &summing("nuw", "ne")).succeeded().contains("loop0"));
}

#[test]
fn a_load_for_the_next_iteration_is_guarded() {
    let text = assembly(&summing("nsw", "slt"));
    assert!(text.contains("if (p0.new) r"), "{text}");
}

#[test]
fn a_division_calls_the_library_and_keeps_what_is_live() {
    let text = assembly(
        "define H @f(H %v, i32 %x, i32 %y) {
           %d = or i32 %y, 1
           %q = udiv i32 %x, %d
           %s = add i32 %q, %y
           %t = trunc i32 %s to i16
           %one = insertelement H poison, i16 %t, i64 0
           %all = shufflevector H %one, H poison, W zeroinitializer
           %r = add H %v, %all
           ret H %r
         }",
    );
    assert!(text.contains("call __hexagon_udivsi3"), "{text}");
}

#[test]
fn an_argument_is_extended_as_the_callee_declares() {
    let callee = "define i32 @g(i8 signext %x) {\n%r = sext i8 %x to i32\nret i32 %r\n}";
    let caller = "define i32 @f(i32 %y) {\n%x = trunc i32 %y to i8\n%r = call i32 @g(i8 %x)\nret i32 %r\n}";
    assert_eq!(
        hlx(&["run", "--arg", "y=0x1ff"], &format!("{callee}\n{caller}")).succeeded().trim(),
        "0xffffffff"
    );
}

#[test]
fn run_picks_the_function_by_its_arguments() {
    let ir = "define i32 @helper(i32 %x) {\n%r = mul i32 %x, 3\nret i32 %r\n}
              define i32 @outer(i32 %x) {\n%y = call i32 @helper(i32 %x)\n%r = sdiv i32 100, %y\nret i32 %r\n}
              define float @other(float %g) {\n%r = fmul float %g, 4.0\nret float %r\n}";
    assert_eq!(hlx(&["run", "--arg", "x=2"], ir).succeeded().trim(), "0x10");
    assert_eq!(hlx(&["run", "--arg", "g=0.25"], ir).succeeded().trim(), "0x3f800000");
    hlx(&["run", "--arg", "z=2"], ir).failed(2, &["several functions"]);
}

#[test]
#[ignore = "needs clang-22"]
fn a_refusal_names_the_operation_and_its_place_in_the_c() {
    let source = "typedef short h __attribute__((vector_size(2048)));\nvoid f(h *x, h *y) {\n  *x /= *y;\n}";
    let refusal = eggsel(&["compile", "-", "--cpu", "hexagonv85"], &to_ir(source, &["-O2", "-g"]));
    refusal.failed(1, &["a division of vectors by a variable", "<stdin>:3:6"]);
}
