//! Short arms of divergent branches become selects, and other arms keep their branches.

mod common;

use common::eggsel;

/// `if (x < 10) { first } else { second }`. Each arm defines `%a` or `%b`.
fn diamond(first: &str, second: &str) -> String {
    format!(
        "target triple = \"amdgcn-amd-amdhsa\"
        define i32 @f(i32 %x, i32 %y, ptr addrspace(1) %p) {{
          %small = icmp ult i32 %x, 10
          br i1 %small, label %first, label %second
        first:\n{first}\nbr label %join
        second:\n{second}\nbr label %join
        join:
          %r = phi i32 [%a, %first], [%b, %second]
          ret i32 %r\n}}\n"
    )
}

#[test]
#[ignore = "needs llc-22"]
fn only_an_arm_that_is_short_and_safe_loses_its_branch() {
    // Each is poison in the lanes of the other.
    let short = ["%t = shl i32 %y, %x\n%a = xor i32 %t, 5", "%u = sub nuw i32 %x, 10\n%b = and i32 %u, %y"];
    let stores = "store i32 %x, ptr addrspace(1) %p\n%a = add i32 %x, %y";
    let (loads, divides) = ("%b = load i32, ptr addrspace(1) %p", "%b = udiv i32 %y, %x");
    for (first, second, branches) in [
        (short[0], short[1], 0),
        (stores, short[1], 1),
        (short[0], loads, 1),
        (short[0], divides, 1),
        (stores, loads, 2),
    ] {
        let ir = diamond(first, second);
        for cpu in ["--cpu=gfx942", "--cpu=gfx1100"] {
            let code = eggsel(&["compile", "-", cpu, "--emit=mir"], &ir).succeeded();
            assert_eq!(
                code.matches("= SI_IF ").count() + code.matches("= SI_ELSE ").count(),
                branches,
                "{code}"
            );
            eggsel(&["check", "-", cpu], &ir).succeeded();
        }
    }
}

/// Without llc: the join lies before its head, and falls through.
#[test]
fn a_join_that_moves_still_reaches_its_successor() {
    let generic = "# cpu: gfx1100\n---\nname: f\nbody: |
  bb.0:
    liveins: $vgpr0
    %x:_(s32) = COPY $vgpr0
    %ten:_(s32) = G_CONSTANT i32 10
    G_BR %bb.3
  bb.1:
    %r:_(s32) = G_PHI %sum, %bb.4, %x, %bb.3
    G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf), %mask(s32)
  bb.2:
    $vgpr0 = COPY %r
    SI_RETURN implicit $vgpr0
  bb.3:
    %small:_(s1) = G_ICMP intpred(ult), %x, %ten
    %any:_(s1), %mask:_(s32) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.if), %small(s1)
    G_BRCOND %any, %bb.4
    G_BR %bb.1
  bb.4:
    %sum:_(s32) = G_ADD %x, %ten
    G_BR %bb.1\n";
    let selected = eggsel(&["select", "-"], generic).succeeded();
    assert!(selected.contains("V_CNDMASK") && !selected.contains("SI_IF"), "{selected}");
    let results = eggsel(&["run", "-", "--arg", "vgpr0=[3,20]"], generic).succeeded();
    assert!(results.contains("0xd") && results.contains("0x14"), "{results}");
    eggsel(&["check", "-"], generic).succeeded();
}
