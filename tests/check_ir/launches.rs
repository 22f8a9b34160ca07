//! Work-groups, lanes, and the intrinsics that read them.

use crate::common::{eggsel, function};
use crate::{HSA, check_against, passes, selectiondag};

#[test]
#[ignore = "needs llc-22"]
fn launches_keep_to_the_size_of_group_that_is_promised() {
    // llc leaves both branches unstructured.
    let branch = |condition: &str| {
        format!("%id = call i32 @llvm.amdgcn.workitem.id.x()\n{condition}\nbr i1 %c, label %write, label %done
                 write:\nstore volatile i32 %id, ptr addrspace(1) %out\nbr label %done\ndone:\nret void\n}}\n")
    };
    let ir = format!(
        "{HSA}define amdgpu_kernel void @waves(ptr addrspace(1) %out) \"amdgpu-flat-work-group-size\"=\"128,128\" !reqd_work_group_size !0 {{\n{}
         define amdgpu_kernel void @alone(ptr addrspace(1) %out) \"amdgpu-flat-work-group-size\"=\"1,1\" {{\n{}
         !0 = !{{i32 128, i32 1, i32 1}}\n",
        branch("%wave = lshr i32 %id, 6\n%c = icmp eq i32 %wave, 1"),
        branch("%old = atomicrmw xchg ptr addrspace(1) %out, i32 1 monotonic\n%c = trunc i32 %old to i1"),
    );
    let printed = check_against(&ir, "gfx1100", &selectiondag(&ir, "gfx1100"));
    assert!(printed.starts_with("2 passed"), "{printed}");

    let buffer = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&buffer, [0]).unwrap();
    let given = format!("--arg=out=@{}", buffer.path().display());
    let run =
        |more: &[&str]| eggsel(&[&["run", "-", "--cpu=gfx1100", "--generic", &given], more].concat(), &ir);
    assert_eq!(run(&["--function=waves", "--save=out=-"]).succeeded(), "\x7f");
    assert_eq!(run(&["--function=waves", "--block=70", "--save=out=-"]).succeeded(), "\x45");
    run(&["--function=waves", "--block=64,2"]).failed(2, &["requires groups of 128,1,1"]);
    run(&["--function=alone", "--block=2"]).failed(2, &["1 to 1 active work items"]);
}

#[test]
#[ignore = "needs llc-22"]
fn without_a_runtime_the_sizes_come_before_the_arguments() {
    let ir = "target triple = \"amdgcn--\"
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
          %groups = call i32 @llvm.r600.read.ngroups.x()
          %items = call i32 @llvm.r600.read.local.size.y()
          call void @llvm.donothing()
          %r = mul i32 %groups, %items
          store i32 %r, ptr addrspace(1) %out
          ret void
        }\n";
    let buffer = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&buffer, [0]).unwrap();
    let given = format!("--arg=out=@{}", buffer.path().display());
    let options =
        ["run", "-", "--cpu=gfx900", "--generic", &given, "--grid=3,7", "--block=2,5", "--save=out=-"];
    assert_eq!(eggsel(&options, ir).succeeded().as_bytes(), [3 * 5]);
    let printed = check_against(ir, "gfx900", &selectiondag(ir, "gfx900"));
    assert!(printed.starts_with("1 passed"), "{printed}");
}

#[test]
#[ignore = "needs llc-22"]
fn writelane_takes_its_value_and_its_lane_from_the_first_active_lane() {
    let mut ir = HSA.to_owned();
    for (index, ty) in ["i32", "i16", "i64", "<2 x half>"].into_iter().enumerate() {
        for bank in ["", "inreg"] {
            ir += &format!(
                "define {ty} @f{index}{bank}({ty} {bank} %x, i32 {bank} %lane, {ty} %old) {{
                   %r = call {ty} @llvm.amdgcn.writelane({ty} %x, i32 %lane, {ty} %old)\nret {ty} %r\n}}\n"
            );
        }
    }
    ir += "; expect: x=[_,5,6,7] lane=[_,2,1,3] old=[_,1,2,3] -> [_,1,5,3]
        define i32 @known(i32 %x, i32 %lane, i32 %old) {
          %r = call i32 @llvm.amdgcn.writelane(i32 %x, i32 %lane, i32 %old)
          ret i32 %r
        }
        define i32 @in_a_loop(i32 %n, i32 inreg %x, i32 %start) {
        entry:
          %last = and i32 %n, 7
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %old = phi i32 [ %start, %entry ], [ %other, %loop ]
          %r = call i32 @llvm.amdgcn.writelane(i32 %x, i32 %i, i32 %old)
          %other = add i32 %r, 1
          %next = add i32 %i, 1
          %again = icmp ult i32 %i, %last
          br i1 %again, label %loop, label %exit
        exit:
          ret i32 %other
        }\n";
    for cpu in ["gfx900", "gfx1100"] {
        passes(&ir, cpu);
    }
}

#[test]
fn tokens_and_blocks_that_nothing_reaches_are_passed_over() {
    let mir = function(
        "liveins: $vgpr0
         %a:_(s32) = COPY $vgpr0
         %token:_(s0) = CONVERGENCECTRL_ENTRY
         G_INTRINSIC intrinsic(@llvm.donothing)
         %c:_(s1) = G_TRUNC %a
         %r:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.ballot), %c(s1), implicit %token(s0)
         $vgpr0 = COPY %r(s32)
         SI_RETURN implicit $vgpr0
         bb.1:
         %never:_(s32) = G_NOVEL %a",
    );
    let run = eggsel(&["run", "-", "--cpu=gfx1100", "--generic", "--arg=vgpr0=[1,0,1]"], &mir);
    assert_eq!(run.succeeded(), "[0x5,0x5,0x5]\n");
}

#[test]
#[ignore = "needs llc-22"]
fn a_lane_that_reaches_unreachable_is_left_out() {
    let ir = "define i32 @f(i32 %x, ptr addrspace(1) %p) {
          %bad = icmp eq i32 %x, 8
          br i1 %bad, label %never, label %done
        never:
          store volatile i32 0, ptr addrspace(1) %p
          unreachable
        done:
          ret i32 %x
        }\n";
    passes(&format!("{HSA}{ir}"), "gfx1100");
}
