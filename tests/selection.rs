//! What the selector chooses, on the smallest inputs that show it.

mod common;

use common::{body, function};
use eggsel::{Selector, Strategy};

fn select_with(selector: Selector, cpu: &str, instructions: &str) -> String {
    body(
        selector
            .with_cpu(cpu)
            .select("input", &function(instructions))
            .unwrap_or_else(|error| panic!("{error}"))
            .mir(),
    )
}

fn select(cpu: &str, instructions: &str) -> String {
    select_with(Selector::new(), cpu, instructions)
}

/// The opcodes of the real instructions, in order.
fn opcodes(body: &str) -> Vec<&str> {
    let is_real = |word: &&str| ["S_", "V_", "GLOBAL_", "DS_"].iter().any(|prefix| word.starts_with(prefix));
    body.lines().filter_map(|line| line.split(' ').find(is_real)).collect()
}

const UNIFORM_SUM_FOR_THE_LANES: &str = "
    %0:_(s32) = COPY $sgpr4
    %1:_(s32) = COPY $sgpr5
    %2:_(s32) = G_ADD %0, %1
    $vgpr0 = COPY %2
    SI_RETURN implicit $vgpr0";

#[test]
fn a_uniform_value_is_computed_on_the_valu_when_that_is_cheaper() {
    assert_eq!(opcodes(&select("gfx1100", UNIFORM_SUM_FOR_THE_LANES)), ["V_ADD_U32_e64"]);
}

#[test]
fn greedy_takes_the_bank_from_uniformity() {
    let greedy = Selector::new().with_strategy(Strategy::Greedy);
    assert!(opcodes(&select_with(greedy, "gfx1100", UNIFORM_SUM_FOR_THE_LANES))[0].starts_with("S_ADD_"));
}

#[test]
fn gfx942_reads_one_sgpr_at_a_time() {
    let selected = select("gfx942", UNIFORM_SUM_FOR_THE_LANES);
    assert!(!selected.contains("V_ADD_U32_e64 %0, %1"), "{selected}");
    assert_eq!(selected.matches(":vgpr_32 = COPY %").count(), 1, "{selected}");
}

#[test]
fn before_gfx10_a_test_needs_no_register_for_its_constant() {
    let test = |line: &str| {
        select(
            "gfx900",
            &format!(
                "%0:_(s32) = COPY $vgpr0\n%1:_(s32) = G_FCONSTANT float 3.0\n%2:_(s1) = {line}
                 %3:_(s32) = G_ZEXT %2\n$vgpr0 = COPY %3\nSI_RETURN implicit $vgpr0"
            ),
        )
    };
    assert_eq!(opcodes(&test("G_FCMP floatpred(olt), %0, %1")), ["V_CMP_GT_F32_e32", "V_CNDMASK_B32_e64"]);
    assert_eq!(opcodes(&test("G_IS_FPCLASS %0, 516")), ["V_CMP_CLASS_F32_e64", "V_CNDMASK_B32_e64"]);
}

#[test]
fn a_sign_flip_takes_in_its_shift() {
    let selected = select(
        "gfx1100",
        "%0:_(s32) = COPY $vgpr0
         %1:_(s32) = COPY $vgpr1
         %2:_(s32) = G_CONSTANT i32 31
         %3:_(s32) = G_SHL %1, %2
         %4:_(s32) = G_XOR %0, %3
         $vgpr0 = COPY %4
         SI_RETURN implicit $vgpr0",
    );
    assert_eq!(opcodes(&selected), ["V_LSHL_ADD_U32_e64"]);
}

#[test]
fn a_uniform_float_comes_back_by_readanylane() {
    let selected = select(
        "gfx1100",
        "%0:_(s32) = COPY $sgpr4
         %1:_(s32) = G_FMUL %0, %0
         $sgpr0 = COPY %1
         SI_RETURN_TO_EPILOG implicit $sgpr0",
    );
    assert_eq!(opcodes(&selected), ["V_MUL_F32_e64", "V_READFIRSTLANE_B32"]);
}

#[test]
fn a_carry_is_paid_for_once_and_modifiers_are_free() {
    let selected = select(
        "gfx1100",
        "%0:_(s64) = COPY $vgpr0_vgpr1
         %1:_(s64) = COPY $vgpr2_vgpr3
         %2:_(s64) = G_ADD %0, %1
         %3:_(s64) = G_FABS %2
         %4:_(s64) = G_FSUB %0, %3
         $vgpr0_vgpr1 = COPY %4
         SI_RETURN implicit $vgpr0_vgpr1",
    );
    assert_eq!(opcodes(&selected), ["V_ADD_CO_U32_e64", "V_ADDC_U32_e64", "V_ADD_F64_e64"]);
}

#[test]
fn a_load_stays_before_a_store_and_folds_an_address_from_another_block() {
    let selected = select(
        "gfx1100",
        "%0:_(p1) = COPY $vgpr0_vgpr1
         %1:_(s64) = G_CONSTANT i64 48
         %2:_(p1) = G_PTR_ADD %0, %1
         G_BR %bb.1
         bb.1:
         %3:_(s32) = G_LOAD %2 :: (load (s32), addrspace 1)
         G_STORE %1, %0 :: (store (s64), addrspace 1)
         $vgpr0 = COPY %3
         SI_RETURN implicit $vgpr0",
    );
    let load = selected.find("GLOBAL_LOAD_DWORD %0, 48").unwrap_or_else(|| panic!("{selected}"));
    assert!(load < selected.find("GLOBAL_STORE_DWORDX2").unwrap());
}

fn counting_loop(step: &str) -> String {
    format!(
        "%0:_(s32) = COPY $sgpr4
         %1:_(s32) = COPY $vgpr0
         G_BR %bb.1
         bb.1:
         %2:_(s32) = G_PHI %0, %bb.0, %3, %bb.1
         %4:_(s32) = G_PHI %0, %bb.0, %5, %bb.1
         %3:_(s32) = G_ADD %2, %0
         %5:_(s32) = {step}
         %6:_(s1) = G_ICMP intpred(slt), %3, %0
         G_BRCOND %6, %bb.1
         bb.2:
         $vgpr0 = COPY %5
         SI_RETURN implicit $vgpr0"
    )
}

fn phi_classes(body: &str) -> Vec<&str> {
    body.lines().filter_map(|line| Some(line.split_once(" = PHI")?.0.split_once(':')?.1)).collect()
}

#[test]
fn a_phi_is_divergent_only_if_its_back_edge_is() {
    assert_eq!(
        phi_classes(&select("gfx1100", &counting_loop("G_ADD %4, %1"))),
        ["sreg_32_xm0_xexec", "vgpr_32"]
    );
}

#[test]
fn a_uniform_float_phi_moves_to_a_vgpr() {
    let selected = select("gfx1100", &counting_loop("G_FADD %4, %0"));
    assert_eq!(phi_classes(&selected), ["sreg_32_xm0_xexec", "vgpr_32"]);
    assert!(!selected.contains("READFIRSTLANE"), "{selected}");
}

#[test]
fn a_half_word_extends_to_two_words() {
    let selected = select(
        "gfx1100",
        "%0:_(s32) = COPY $vgpr0
         %1:_(s16), %2:_(s16) = G_UNMERGE_VALUES %0
         %3:_(s64) = G_SEXT %2
         $vgpr0_vgpr1 = COPY %3
         SI_RETURN implicit $vgpr0_vgpr1",
    );
    assert_eq!(opcodes(&selected).len(), 2, "{selected}");
    assert!(selected.contains("V_ASHRREV_I32_e64 31, "), "{selected}");
}

#[test]
fn contraction_needs_the_flag_on_both_instructions() {
    let product_and_sum = |first: &str, second: &str| {
        let instructions = format!(
            "%0:_(s32) = COPY $vgpr0
             %1:_(s32) = {first} G_FMUL %0, %0
             %2:_(s32) = {second} G_FADD %1, %0
             $vgpr0 = COPY %2
             SI_RETURN implicit $vgpr0"
        );
        opcodes(&select("gfx1100", &instructions)).len()
    };
    assert_eq!(
        [
            product_and_sum("contract", "contract"),
            product_and_sum("", "contract"),
            product_and_sum("contract", "")
        ],
        [1, 2, 2]
    );
}

#[test]
fn the_range_of_a_load_is_known() {
    let square = function(
        "%0:_(p1) = COPY $vgpr0_vgpr1
         %1:_(s32) = G_LOAD %0 :: (load (s32), !range !0, addrspace 1)
         %2:_(s32) = G_MUL %1, %1
         $vgpr0 = COPY %2
         SI_RETURN implicit $vgpr0",
    );
    for (range, product) in [("1, i32 1025", "V_MUL_U32_U24"), ("-1, i32 1025", "V_MUL_LO_U32")] {
        let input = format!("--- |\n  !0 = !{{i32 {range}}}\n...\n{square}");
        assert!(Selector::new().with_cpu("gfx1100").select("input", &input).unwrap().mir().contains(product));
    }
}

#[test]
fn untouched_text_comes_out_byte_for_byte() {
    let input = include_str!("../examples/saxpy.mir").replace("\nframeInfo:", "\n# a remark\nframeInfo:  ");
    let selection = Selector::new().select("input", &input).unwrap();
    let between = |text: &str, start: &str, end: &str| {
        text[text.find(start).unwrap()..text.find(end).unwrap()].to_owned()
    };
    for (start, end) in [("--- |", "\ntracksRegLiveness"), ("\nframeInfo", "\n  argumentInfo")] {
        assert_eq!(between(selection.mir(), start, end), between(&input, start, end));
    }
    assert!(selection.mir().contains("\n# a remark\n") && selection.mir().ends_with("\n...\n"));
}

#[test]
fn a_kernel_keeps_its_padding_sgprs() {
    let selection = Selector::new().select("input", include_str!("../examples/saxpy.mir")).unwrap();
    assert!(selection.mir().contains("    firstKernArgPreloadReg: { reg: '$sgpr2' }\n"));
    assert!(selection.mir().contains("  numKernargPreloadSGPRs: 11\n"));
}
