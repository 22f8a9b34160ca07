//! Spelling changes nothing.

use std::process::Command;

use crate::common::{body, eggsel, function, run};
use crate::{assert_passes, file_of, path_of, select, stage, stage_path};

const HANDWRITTEN: &str = include_str!("handwritten.mir");

/// `text` as editors save it.
fn respellings(text: &str) -> [String; 6] {
    [
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        text.replace('\n', "  \n"),
        text.trim_end().to_owned(),
        text.replace('\n', "\t\n"),
        format!("\u{feff}{}", text.replace('\n', " \r\n").trim_end()),
    ]
}

/// With a tab for each space outside quotes.
fn with_tabs(text: &str) -> String {
    let line = |line: &str| {
        let pieces = line.split('"').enumerate();
        pieces
            .map(|(index, piece)| piece.replace(' ', if index % 2 == 0 { "\t" } else { " " }))
            .collect::<Vec<_>>()
            .join("\"")
    };
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

fn code(mir: &str) -> String {
    let lines = body(&select(mir).succeeded());
    lines
        .lines()
        .filter(|line| !line.starts_with("successors:") && !line.starts_with('#'))
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn mir_in_the_style_of_llvms_tests_is_selected_and_passes() {
    assert_passes(&["--cpu", "gfx1100"], HANDWRITTEN, 3);
    let selected = select(HANDWRITTEN).succeeded();
    assert!(selected.starts_with("# RUN: llc") && selected.contains("S_ADD_"), "{selected}");
    let mir = eggsel::GenericMir::parse("handwritten", HANDWRITTEN).unwrap();
    assert_eq!(mir.function_names(), ["banks", "no return", "größe \"x\""]);
}

#[test]
fn what_a_test_keeps_alive_is_computed_and_compared() {
    let wrong = file_of("(version 1) (simplify wrong (umin:32 ?x ?y) => (smin ?x ?y))");
    for ending in ["S_ENDPGM 0, implicit %2", "S_NOP 0, implicit %2", "$vgpr0 = COPY %2"] {
        let input = function(&format!(
            "%0:_(s32) = COPY $vgpr0\n%1:_(s32) = COPY $vgpr1\n%2:_(s32) = G_UMIN %0, %1\n{ending}"
        ));
        assert_passes(&["--cpu", "gfx942"], &input, 1);
        let report = eggsel(&["check", "-", "--cpu", "gfx942", "--rules", path_of(&wrong)], &input).stdout;
        assert!(report.contains("1 mismatched"), "{ending}: {report}");
    }
}

#[test]
fn names_remarks_and_markers_do_not_change_the_code() {
    let plain = function(
        "%0:_(s32) = COPY $vgpr0\n%1:_(s32) = G_MUL %0, %0\n$vgpr0 = COPY %1\nSI_RETURN implicit $vgpr0",
    );
    let forms = [
        plain.replace("%0", "%x").replace("%1", "%square"),
        plain
            .replace("%0, %0", "%0(s32),\tkilled %0 ; CHECK: V_MUL")
            .replace("bb.0:", "bb.0: ; entry\n# why\n"),
        plain.replace("G_MUL ", "G_MUL\t").replace("name: f", "name: \"f\" # the name"),
        plain.replace("---\n", "").replace("...\n", ""),
        plain.replace("_(s32)", "vgpr(s32)"),
    ];
    forms.iter().for_each(|form| assert_eq!(code(form), code(&plain), "{form}"));
}

#[test]
fn line_ends_and_a_byte_order_mark_do_not_change_the_code() {
    for text in [stage("whole.mir"), stage("regbank-combiner.mir"), HANDWRITTEN.to_owned()] {
        let expected = code(&text);
        for form in respellings(&text) {
            assert_eq!(code(&form), expected);
            let by_library = eggsel::Selector::new().with_cpu("gfx1100").select("form", &form).unwrap();
            assert_eq!(body(by_library.mir()), body(&select(&text).succeeded()));
        }
    }
    assert_passes(&[], &respellings(&stage("whole.mir"))[5], 1);
}

#[test]
fn simplified_mir_gives_the_same_code() {
    assert_eq!(code(&stage("irtranslator.mir")), code(&stage("whole.mir")));
    assert_passes(&[], &stage("irtranslator.mir"), 1);
}

#[test]
fn quoted_and_non_ascii_names_are_kept_where_llc_can_read_them() {
    assert_passes(&[], &stage("names.mir"), 1);
    let selected = body(&select(&stage("names.mir")).succeeded());
    assert!(
        selected.contains("%ir.\"p)'q\"") && selected.contains("%stack.0,") && !selected.contains("zwei"),
        "{selected}"
    );
}

#[test]
fn mir_from_llvm_19_is_selected_for_llc_22() {
    assert_passes(&[], &stage("llvm-19.mir"), 1);
    let selected = select(&stage("llvm-19.mir")).succeeded();
    assert!(!selected.contains("hasEHCatchret") && selected.contains("savePoint:       []"), "{selected}");
}

#[test]
fn rule_target_and_cost_files_may_be_spelt_in_any_way() {
    let input = include_str!("../../examples/carry_save.mir");
    let files = [
        (
            "--rules",
            "(version 1)\n;; Überträge.\n(rule größe (add (xor ?x ?y) (shl (and ?x ?y) 1)) => (add ?x ?y) (if (> (width ?x) 1)))\n",
        ),
        (
            "--rules",
            "(version 1)\n(instruction V_BOTH (operands (?a:32 v) (?b:32 v))\n  (result v (and ?a ?b)) (mir \"V_BOTH ?a, ?b\") (cost 1))\n",
        ),
        ("--costs", "(version 1)\n(cost (V_LSHL_ADD_* V_MAD_* V_XAD_*) 900) ; dear\n"),
    ];
    for (option, text) in files {
        let with = |text: &str| eggsel(&["select", "-", option, path_of(&file_of(text))], input).succeeded();
        let expected = with(text);
        assert_ne!(expected, select(input).succeeded());
        respellings(text)
            .into_iter()
            .chain([with_tabs(text)])
            .for_each(|form| assert_eq!(with(&form), expected));
    }
}

#[test]
fn ir_for_hlx_may_be_spelt_in_any_way() {
    let text = include_str!("../../benches/inputs/hlx/mix.ll");
    let compile = |text: &str| eggsel(&["compile", "-", "--cpu", "hexagonv85"], text).succeeded();
    let (expected, header) = (compile(text), text.lines().find(|line| line.starts_with("define")).unwrap());
    let others = [
        with_tabs(text),
        text.replace(header, &header.replace(", ", ",\n    ")),
        text.replace('\n', " ; it's\n"),
    ];
    respellings(text)
        .into_iter()
        .chain(others)
        .for_each(|form| assert_eq!(compile(&form), expected, "{form}"));
    let named = "define i32 @\"größe x\"(i32 %\"ä b\") {\n\"der block\":\n  %\"ü\" = add i32 %\"ä b\", 1\n  ret i32 %\"ü\"\n}\n";
    assert_passes(&["--cpu", "hexagonv85"], named, 1);
}

#[test]
fn a_module_with_no_code_is_selected() {
    let module = "--- |\n  define internal void @unused() #0 {\n    ret void\n  }\n...\n";
    assert_eq!(select(module).succeeded(), "--- |\n  declare void @unused()\n...\n");
}

#[test]
#[ignore = "needs llc-22"]
fn ir_for_amdgpu_may_be_spelt_in_any_way() {
    let compile = |text: &str| eggsel(&["compile", "-"], text).succeeded();
    for text in [stage("names.ll"), stage("mixed.ll")] {
        let expected = compile(&text);
        respellings(&text)
            .into_iter()
            .chain([with_tabs(&text)])
            .for_each(|form| assert_eq!(compile(&form), expected));
    }
    assert!(eggsel(&["compile", "-", "--cpu", "gfx1100"], HANDWRITTEN).succeeded().contains("v_cndmask"));
}

#[test]
#[ignore = "needs llc-22"]
fn an_unused_internal_function_is_left_out() {
    let unused = "define internal i32 @unused(i32 %x) {\n  ret i32 %x\n}\n";
    let compile = |text: &str| eggsel(&["compile", "-", "--cpu", "gfx1100"], text).succeeded();
    assert!(!compile(unused).contains("unused:"));
    assert!(compile(&format!("{unused}define void @used() {{\n  ret void\n}}\n")).contains("\nused:"));
}

/// llc 22 would otherwise add user SGPRs, and the kernel would read its arguments through the wrong pointer.
#[test]
#[ignore = "needs llc-19 and llc-22"]
fn a_kernel_from_llvm_19_keeps_its_registers() {
    let kernel = "target triple = \"amdgcn-amd-amdhsa\"
        define amdgpu_kernel void @k(ptr addrspace(1) %p) {
          %group = call i32 @llvm.amdgcn.workgroup.id.x()
          store i32 %group, ptr addrspace(1) %p
          ret void
        }";
    let llc = |arguments: &[&str]| {
        run(Command::new("llc-19").args(arguments).args(["-o", "-"]), kernel).succeeded()
    };
    let registers = |assembly: &str| {
        let is_about_them =
            |line: &&str| line.contains(".amdhsa_user_sgpr") || line.contains(".amdhsa_system_");
        assembly.lines().filter(is_about_them).map(str::to_owned).collect::<Vec<_>>()
    };
    for cpu in ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200"].map(|cpu| format!("-mcpu={cpu}")) {
        let mir = llc(&[&cpu, "-global-isel", "-stop-after=irtranslator"]);
        assert_passes(&["--after-llc"], &mir, 1);
        assert_eq!(
            registers(&eggsel(&["compile", "-"], &mir).succeeded()),
            registers(&llc(&[&cpu])),
            "{cpu}"
        );
    }
    eggsel(&["compile", &stage_path("llvm-19.mir")], "").succeeded();
}
