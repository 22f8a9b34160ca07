use super::*;

fn stand_in(real: &str) -> StandIn<'_> {
    StandIn::new(real, |name| match name {
        "llvm.dot.bf16" => BfloatIntrinsic::HasTwin("llvm.dot.f16".into()),
        _ => BfloatIntrinsic::Computes,
    })
}

#[test]
fn only_the_type_and_its_constants_change() {
    let real = "@\"bfloat 0xR3F80\" = global bfloat 0xR7E00 ; bfloat\n\
                define void @bfloat(bfloat %bfloat) {\n  %fast = select fast i1 true, bfloat %bfloat, bfloat 0xR0001\n}\n";
    let expected = "@\"bfloat 0xR3F80\" = global half 0xH7E00 ; bfloat\n\
                    define void @bfloat(half %bfloat) {\n  %fast = select  i1 true, half %bfloat, half 0xH0001\n}\n";
    assert_eq!(stand_in(real).text, format!("{expected}!eggsel.order = !{{}}\n"));
}

#[test]
fn marks_follow_the_real_metadata_and_rename_their_instructions() {
    let real = "define void @f(bfloat %x) {\n  %a = fadd nnan bfloat %x, %x, !dbg !1, !pcsections !0\n  \
                %b = tail call bfloat @llvm.dot.bf16(bfloat noundef %a)\n}\n!0 = !{}\n!1 = !{!0}\n";
    let stand_in = stand_in(real);
    for line in [
        "%a = fadd half %x, %x, !pcsections !2, !dbg !1\n",
        "%b = call half @llvm.dot.f16(half %a), !pcsections !3\n",
        "!eggsel.order = !{!0, !1, !2, !3}\n",
    ] {
        assert!(stand_in.text.contains(line), "{line}{}", stand_in.text);
    }
    let restored = stand_in.restore(
        "--- |\n  half\n...\n  %1:_(s16) = G_FADD %0, %0, pcsections !2, debug-location !1\n  \
         %2:_(s16) = G_INTRINSIC intrinsic(@llvm.dot.f16), %1, pcsections !3\n  %3:_(s16) = G_FADD %0, %0, pcsections !0\n",
    );
    let body = "...\n  %1:_(s16) = G_FADD_BF16 %0, %0, debug-location !1\n  \
                %2:_(s16) = G_INTRINSIC intrinsic(@llvm.dot.bf16), %1\n  %3:_(s16) = G_FADD %0, %0, pcsections !0\n";
    assert!(
        restored.starts_with("--- |\n  define void @f(bfloat %x)") && restored.ends_with(body),
        "{restored}"
    );
}
