//! Linkage, visibility and sections, in assembly and in objects.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use object::read::elf::{ElfFile32, SectionHeader};
use object::{LittleEndian, Object, ObjectComdat, ObjectSection, ObjectSymbol};

use super::common::{self, run};
use super::hlx;

const MODULE: &str = include_str!("symbols.ll");

fn write_object(ir: &str, path: &Path) -> Vec<u8> {
    hlx(&["compile", "--emit", "obj", "-o", path.to_str().unwrap()], ir).succeeded();
    std::fs::read(path).unwrap()
}

/// The binding and the visibility of each symbol, and the name, type, flags and group of its section.
fn symbols(bytes: &[u8]) -> BTreeMap<String, String> {
    let file = ElfFile32::<LittleEndian>::parse(bytes).unwrap();
    let place = |index| {
        let section = file.section_by_index(index).unwrap();
        let header = section.elf_section_header();
        let (kind, flags) = (header.sh_type(LittleEndian).0, header.sh_flags(LittleEndian).0);
        let letters = [(2, 'a'), (1, 'w'), (4, 'x'), (0x200, 'G'), (0x20_0000, 'R')];
        let flags: String = letters.iter().filter(|it| flags & it.0 != 0).map(|it| it.1).collect();
        let group = file.comdats().find(|group| group.sections().any(|member| member == index));
        let group = group.map_or(String::new(), |group| format!(" in {}", group.name().unwrap()));
        format!("{} type {kind} {flags}{group}", section.name().unwrap())
    };
    let named = file.symbols().filter(|symbol| {
        !matches!(symbol.kind(), object::SymbolKind::File | object::SymbolKind::Section)
            // A symbol that only names a group may be anywhere.
            && symbol.name().unwrap() != "unnamed_group"
            && !symbol.name().unwrap().starts_with(".L")
    });
    let described = named.map(|symbol| {
        let entry = symbol.elf_symbol();
        let binding = ["local", "global", "weak"][usize::from(entry.st_bind().0)];
        let visibility = ["", " internal", " hidden", " protected"][usize::from(entry.st_visibility().0)];
        let unplaced = if symbol.is_common() { "common" } else { "undefined" };
        let place = symbol.section_index().map_or(unplaced.to_owned(), place);
        (symbol.name().unwrap().to_owned(), format!("{binding}{visibility} {place}"))
    });
    described.collect()
}

#[test]
fn assembly_keeps_linkage_visibility_and_sections() {
    let text = hlx(&["compile"], MODULE).succeeded().split_whitespace().collect::<Vec<_>>().join(" ");
    for directives in [
        ".weak weak .p2align 2",
        ".weak maybe ",
        ".weak optional ",
        ".hidden near ",
        ".weak hook .protected hook .p2align 4 ",
        ".comm common,120,16",
        r#".section .vtcm,"aw",@progbits .globl block .p2align 11"#,
        r#".section .fast,"ax",@progbits .globl fast .p2align 6"#,
        r#".section .text.inline,"axG",@progbits,inline,comdat .weak inline .hidden inline"#,
        r#".section my_zeros,"aw",@nobits .globl pragma_zero .p2align 6"#,
        ".weak other_name .hidden other_name .set other_name, internal",
        "##.Lprivate",
    ] {
        assert!(text.contains(directives), "no `{directives}` in {text}");
    }
    for absent in ["copy:", "elsewhere:", ".globl local", ".globl internal"] {
        assert!(!text.contains(absent), "`{absent}` in {text}");
    }
}

#[test]
fn an_object_keeps_linkage_visibility_and_sections() {
    let folder = tempfile::tempdir().unwrap();
    let symbols = symbols(&write_object(MODULE, &folder.path().join("a.o")));
    for (name, expected) in [
        ("weak", "weak .data type 1 aw"),
        ("weak_odr", "weak hidden .rodata type 1 a"),
        ("maybe", "weak undefined"),
        ("copy", "global undefined"),
        ("neighbour", "global protected undefined"),
        ("common", "global hidden common"),
        ("block", "global .vtcm type 1 aw"),
        ("table", "global .vtcm type 1 a"),
        ("zeros", "global .bss type 8 aw"),
        ("kept", "local .data.kept type 1 awR"),
        ("inline", "weak hidden .text.inline type 1 axG in inline"),
        ("third_name", "global .fast type 1 ax"),
    ] {
        assert_eq!(symbols[name], expected, "{name}");
    }
    assert!(!symbols.contains_key("private"));
}

#[test]
#[ignore = "needs llc-22 and llvm-mc-22"]
fn symbols_are_those_of_llc_and_of_the_assembled_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.o");
    let ours = symbols(&write_object(MODULE, &path));
    let assembly = hlx(&["compile"], MODULE).succeeded();
    for (program, option, input) in
        [("llc-22", "-hexagon-small-data-threshold=0", MODULE), ("llvm-mc-22", "-triple=hexagon", &assembly)]
    {
        run(Command::new(program).args([option, "-filetype=obj", "-o"]).arg(&path), input).succeeded();
        assert_eq!(ours, symbols(&std::fs::read(&path).unwrap()), "{program}");
    }
}

#[test]
#[ignore = "needs ld.lld-22"]
fn two_copies_of_weak_and_comdat_symbols_link() {
    let ir = "$f = comdat any
        @gain = weak global i32 5
        @maybe = extern_weak global i32
        @tentative = common global i32 0
        define ptr @f() comdat {\nret ptr @gain\n}
        define weak ptr @hook() {\nret ptr @maybe\n}";
    let folder = tempfile::tempdir().unwrap();
    let [a, b, linked] = ["a.o", "b.o", "linked"].map(|name| folder.path().join(name));
    [&a, &b].into_iter().for_each(|path| _ = write_object(ir, path));
    run(Command::new("ld.lld-22").args([&a, &b]).args(["-e", "f", "-o"]).arg(&linked), "").succeeded();
    assert_eq!(symbols(&std::fs::read(linked).unwrap())["gain"], "weak .data type 1 aw");
}

#[test]
fn what_cannot_be_written_is_refused_by_name() {
    let function = |words: &str| format!("define void @g() {words} {{\nret void\n}}");
    let cases: [(&str, &[&str]); 12] = [
        ("@g = thread_local(initialexec) global i32 0", &["`@g`", "thread_local", "<stdin>:1"]),
        ("@g = ifunc void (), ptr @f", &["`@g`", "ifunc"]),
        ("@g = appending global [1 x i32] [i32 1]", &["`@g`", "appending"]),
        (
            "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] \
             [{ i32, ptr, ptr } { i32 1, ptr @f, ptr null }]",
            &["constructors"],
        ),
        ("module asm \".weak f\"", &["module asm"]),
        ("@g = alias i8, getelementptr (i8, ptr @f, i32 4)", &["`@g`", "alias of an expression"]),
        ("@g = global i32 1, partition \"p\"", &["`@g`", "partition"]),
        ("@g = global i32 1, section \".bss.x\"", &["`@g`", "only zeros"]),
        ("@g = global i32 1, section \".tdata\"", &["`@g`", "thread_local"]),
        ("$g = comdat nodeduplicate\n@g = global i32 1, comdat", &["`@g`", "nodeduplicate"]),
        (&function("prefix i32 1"), &["`@g`", "prefix"]),
        (&function("\"patchable-function-entry\"=\"2\""), &["`@g`", "patchable"]),
    ];
    for (line, words) in cases {
        let ir = format!("{line}\ndefine void @f() {{\nret void\n}}");
        hlx(&["compile"], &ir).failed(1, words);
        // MIR holds the same module, and does not pass through the translator.
        let module: String = ir.lines().map(|line| format!("  {line}\n")).collect();
        let bodies = common::function("PS_jmpret $r31");
        let mir = format!(
            "--- |\n{module}...\n{bodies}{}",
            if line.starts_with("define") { bodies.replace("name: f", "name: g") } else { String::new() }
        );
        hlx(&["compile", "--emit", "obj"], &mir).failed(1, &words[..1]);
    }
}

#[test]
fn the_linker_decides_the_value_of_a_weak_symbol() {
    let ir = "@gain = weak constant i32 5
        @maybe = extern_weak global i32
        define i32 @f() {
          %gain = load i32, ptr @gain
          %is_missing = icmp eq ptr @maybe, null
          %r = select i1 %is_missing, i32 0, i32 %gain
          ret i32 %r
        }";
    let text = hlx(&["compile"], ir).succeeded();
    assert!(["##gain", "memw(", "##maybe", "cmp."].iter().all(|words| text.contains(words)), "{text}");
}

#[test]
fn a_load_through_an_alias_stays_after_a_store() {
    let ir = "@a = global [1024 x i16] zeroinitializer, align 2048
        @b = alias [1024 x i16], ptr @a
        define H @f(H %x) {
          %y = add H %x, %x
          store H %y, ptr @a, align 2048
          %z = load H, ptr @b, align 2048
          %r = sub H %z, %x
          ret H %r
        }";
    let text = hlx(&["compile"], ir).succeeded();
    let line_of = |words: &str| text.lines().position(|line| line.contains(words)).unwrap();
    assert!(line_of(".new") < line_of(".tmp"), "{text}");
}
