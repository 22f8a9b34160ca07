//! MIR that llc's combiners, legalizer or bank selection have worked on.

use std::process::Command;

use crate::common::{body, eggsel, files, function, llc, run};
use crate::{assert_passes, file_of, path_of, select, stage};

/// `check` runs the raised input, so raising itself is checked against the MIR from before the stage.
fn is_selected_and_does_what_the_first_stage_does(name: &str) {
    assert_passes(&[], &stage(name), 1);
    let selected = file_of(&select(&stage(name)).succeeded());
    assert_passes(&["--selected", path_of(&selected)], &stage("whole.mir"), 1);
}

#[test]
fn after_the_first_combiner() {
    is_selected_and_does_what_the_first_stage_does("prelegalizer-combiner.mir");
}

#[test]
fn after_the_legalizer() {
    is_selected_and_does_what_the_first_stage_does("legalizer.mir");
}

#[test]
fn after_the_second_combiner() {
    is_selected_and_does_what_the_first_stage_does("postlegalizer-combiner.mir");
}

#[test]
fn with_banks() {
    is_selected_and_does_what_the_first_stage_does("regbankselect.mir");
}

#[test]
fn after_the_last_combiner() {
    is_selected_and_does_what_the_first_stage_does("regbank-combiner.mir");
}

/// The answers were worked out from LLVM's descriptions of the opcodes, apart from the rules.
#[test]
fn each_late_opcode_has_its_value() {
    let cases = [
        ("%r:_(s32) = G_UBFX %0, %1, %2", ["0xabcd1234", "12", "12"], "0xcd1"),
        ("%r:_(s32) = G_UBFX %0, %1, %2", ["0xabcd1234", "0", "32"], "0xabcd1234"),
        ("%r:_(s32) = G_SBFX %0, %1, %2", ["0xabcd1234", "12", "12"], "0xfffffcd1"),
        ("%r:_(s32) = S_BFE_U32 %0, %1, implicit-def $scc", ["0xabcd1234", "0x80018", "0"], "0xab"),
        ("%r:_(s32) = S_BFE_I32 %0, %1, implicit-def $scc", ["0xabcd1234", "0x40010", "0"], "0xfffffffd"),
        ("%r:_(s32) = G_AMDGPU_FFBH_U32 %0", ["0", "0", "0"], "0xffffffff"),
        ("%r:_(s32) = G_AMDGPU_FFBH_U32 %wide", ["0x100", "0", "0"], "0x37"),
        ("%r:_(s32) = G_AMDGPU_FFBL_B32 %wide", ["0", "0x10", "0"], "0x24"),
        ("%r:_(s32) = G_AMDGPU_SMED3 %0, %1, %2", ["7", "-3", "2"], "0x2"),
        ("%r:_(s32) = G_AMDGPU_UMED3 %0, %1, %2", ["7", "-3", "2"], "0x7"),
        ("%r:_(<2 x s16>) = G_AMDGPU_CVT_PK_I16_I32 %0, %1", ["70000", "-70000", "0"], "0x80007fff"),
        ("%r:_(s32) = G_AMDGPU_CVT_F32_UBYTE2 %0", ["0x11031111", "0", "0"], "0x40400000"),
        ("%r:_(s32) = G_AMDGPU_CLAMP %0", ["0x40400000", "0", "0"], "0x3f800000"),
        ("%r:_(s32) = G_AMDGPU_FMED3 %0, %1, %2", ["0x40400000", "0x3f800000", "0x40000000"], "0x40000000"),
        ("%r:_(s32) = G_FMAD %0, %1, %2", ["0x3f800001", "0x3f800001", "0xbf800002"], "0x0"),
        ("%r:_(s32) = G_FMINNUM_IEEE %0, %1", ["0x7fc00000", "0x40000000", "0"], "0x40000000"),
        ("%s:_(s64), %r:_(s32) = G_AMDGPU_MAD_U64_U32 %2, %2, %wide", ["-1", "-1", "1"], "0x1"),
        ("%s:_(s64), %r:_(s32) = G_AMDGPU_MAD_I64_I32 %2, %2, %wide", ["-1", "-1", "1"], "0x0"),
        ("%s:_(s64), %r:_(s32) = G_AMDGPU_MAD_I64_I32 %2, %2, %wide", ["-2", "-1", "1"], "0x1"),
        ("%s:_(s32), %r:_(s32) = G_SADDE %0, %1, %2", ["0x7fffffff", "0", "1"], "0x1"),
        ("%s:_(s32), %r:_(s32) = G_SSUBE %0, %1, %2", ["0x80000000", "0", "1"], "0x1"),
        (
            "%s:_(s64) = G_AMDGPU_S_MUL_I64_I32 %wide, %wide\n%r:_(s32) = G_EXTRACT %s, 32",
            ["-65536", "-1", "0"],
            "0x1",
        ),
        (
            "%s:_(s64) = G_INSERT %wide, %2, 8\n%r:_(s32) = G_EXTRACT %s, 16",
            ["0", "0xff00", "0x12345678"],
            "0xff123456",
        ),
    ];
    for (instruction, values, expected) in cases {
        let input = function(&format!(
            "%0:_(s32) = COPY $vgpr0\n%1:_(s32) = COPY $vgpr1\n%2:_(s32) = COPY $vgpr2\n%wide:_(s64) = G_MERGE_VALUES %0, %1
             {instruction}\n$vgpr0 = COPY %r"
        ));
        let given = [0, 1, 2].map(|number| format!("--arg=vgpr{number}={}", values[number]));
        for side in ["--generic", "--effort=default"] {
            let found =
                eggsel(&["run", "-", "--cpu", "gfx1100", side, &given[0], &given[1], &given[2]], &input)
                    .succeeded();
            assert_eq!(found.trim(), expected, "{instruction}, with {side}");
        }
    }
}

#[test]
fn a_change_of_mode_is_refused_unless_it_is_that_of_a_division() {
    let other = stage("legalizer.mir").replacen("= G_FMA", "= G_FMAD", 1);
    select(&other).failed(1, &["denormal mode", "-stop-after=irtranslator"]);
}

/// The opcodes that reach buffers and images, which cannot be run.
fn resource_opcodes(selected: &str) -> Vec<String> {
    let is_wanted =
        |word: &&str| word.starts_with("IMAGE_") || word.contains("BUFFER_") || word.starts_with("SI_CALL");
    let mut opcodes: Vec<_> =
        body(selected).split_whitespace().filter(is_wanted).map(str::to_owned).collect();
    opcodes.sort();
    opcodes
}

#[test]
#[ignore = "needs llc-22"]
fn the_features_are_selected_with_banks_as_they_are_without() {
    let (folder, mut count) = (tempfile::tempdir().unwrap(), 0);
    let [early, late] = ["early", "late"].map(|name| folder.path().join(name));
    [&early, &late].into_iter().for_each(|path| std::fs::create_dir(path).unwrap());
    for path in files("tests/features", "ll") {
        let (text, name) = (std::fs::read_to_string(&path).unwrap(), path.with_extension("mir"));
        let name = name.file_name().unwrap().to_str().unwrap();
        let cpu = format!("-mcpu={}", text.lines().find_map(|line| line.strip_prefix("; cpu: ")).unwrap());
        let stopped =
            ["-global-isel", "-global-isel-abort=1", "-stop-after=amdgpu-regbank-combiner", "-o", "-"];
        let banked = run(Command::new("llc-22").arg(&cpu).args(stopped), &text);
        // GlobalISel cannot take every feature that far.
        if banked.status != 0 {
            continue;
        }
        let selection = eggsel(&["select", "-"], &banked.stdout);
        if name.starts_with("image_bvh") || name.starts_with("legal_trap_simulated") {
            selection.failed(1, &["llc's later passes", "-stop-after=irtranslator"]);
            continue;
        }
        let (selected, first) =
            (selection.succeeded(), llc(&[&cpu, "-global-isel", "-stop-after=irtranslator"], &text));
        llc(&[&cpu, "-x", "mir", "-start-before=finalize-isel", "-verify-machineinstrs"], &selected);
        assert_eq!(
            resource_opcodes(&selected),
            resource_opcodes(&eggsel(&["select", "-"], &first).succeeded()),
            "{name}"
        );
        // llc's legalizer has already lost the powers of negative bases.
        if first.contains(" G_FPOW ") {
            continue;
        }
        std::fs::write(early.join(name), first).unwrap();
        std::fs::write(late.join(name), selected).unwrap();
        count += 1;
    }
    assert!(count >= 100, "{count}");
    let [early, late] = [&early, &late].map(|folder| folder.to_str().unwrap());
    eggsel(&["check", early, "--selected", late, "--trials=3", "--allow-unchecked"], "").succeeded();
}
