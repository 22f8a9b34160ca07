//! The addresses of symbols and of stack objects, and the offsets of merged accesses.

use crate::{HSA, passes};

#[test]
#[ignore = "needs llc-22"]
fn each_symbol_has_a_place_of_its_own() {
    // A 16-bit hash does not tell the first two names apart. The third is found through the offset table.
    let module = "@g_456 = hidden addrspace(1) global i32 1
        @g_941 = hidden addrspace(1) global i32 16
        @g = addrspace(4) constant [2 x i32] [i32 0, i32 4096]
        @large = external addrspace(1) global [100000000 x i32]
        ; expect: x=0x100 -> 0x1111
        define i32 @f(i32 %x) {
          store volatile i32 %x, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @large, i64 99999999)
          %a = load i32, ptr addrspace(1) @g_456
          %b = load i32, ptr addrspace(1) @g_941
          %c = load volatile i32, ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @g, i64 1)
          %ab = add i32 %a, %b
          %cx = add i32 %c, %x
          %r = add i32 %ab, %cx
          ret i32 %r
        }\n";
    passes(&format!("{HSA}{module}"), "gfx1100");
    passes(&format!("target triple = \"amdgcn-amd-amdpal\"\n{module}"), "gfx900");
}

#[test]
#[ignore = "needs llc-22"]
fn dynamic_lds_follows_the_fixed_variables() {
    let module = "@fixed = internal addrspace(3) global [3 x i32] poison
        @dynamic = external addrspace(3) global [0 x i32], align 16
        define amdgpu_kernel void @k(i32 %x) {
          store volatile i32 1, ptr addrspace(3) @fixed
          store volatile i32 %x, ptr addrspace(3) @dynamic
          ret void
        }\n";
    passes(&format!("{HSA}{module}"), "gfx942");
}

#[test]
#[ignore = "needs llc-22"]
fn merged_accesses_keep_their_negative_offsets() {
    let mut ir = HSA.to_owned();
    for (space, bank) in [0, 1, 3, 4, 5].into_iter().flat_map(|space| [(space, ""), (space, "inreg")]) {
        let places = "%first = getelementptr inbounds i8, PTR %p, i32 -16\n%second = getelementptr inbounds i8, PTR %p, i32 -12";
        let loads = format!(
            "define i32 @load{space}{bank}(PTR {bank} %p) {{\n{places}
             %x = load i32, PTR %first\n%y = load i32, PTR %second\n%r = sub i32 %x, %y\nret i32 %r\n}}\n"
        );
        let stores = format!(
            "define void @store{space}{bank}(PTR {bank} %p, i32 %x, i64 %y) {{\n{places}
             store i32 %x, PTR %first\nstore i64 %y, PTR %second, align 4\nret void\n}}\n"
        );
        ir += &(loads + if space == 4 { "" } else { &stores })
            .replace("PTR", &format!("ptr addrspace({space})"));
    }
    for cpu in ["gfx900", "gfx1100", "gfx1200"] {
        passes(&ir, cpu);
    }
}

#[test]
#[ignore = "needs llc-22"]
fn stack_objects_may_share_their_place() {
    let use_of = |name: &str| {
        format!(
            "call void @llvm.lifetime.start(ptr addrspace(5) %{name})
             %{name}.i = getelementptr i32, ptr addrspace(5) %{name}, i32 %i
             store volatile i32 %j, ptr addrspace(5) %{name}.i
             %{name}.j = getelementptr i32, ptr addrspace(5) %{name}, i32 %j
             %{name}.x = load volatile i32, ptr addrspace(5) %{name}.j
             store volatile i32 %{name}.x, ptr addrspace(1) %out
             %{name}.address = getelementptr i32, ptr addrspace(1) %out, i32 1
             store volatile ptr addrspace(5) %{name}, ptr addrspace(1) %{name}.address
             call void @llvm.lifetime.end(ptr addrspace(5) %{name})\n"
        )
    };
    let ir = format!(
        "{HSA}define void @f(ptr addrspace(1) %out, i32 %i, i32 %j) {{
         %a = alloca [8 x i32], addrspace(5)\n%b = alloca [8 x i32], addrspace(5)\n{}{}ret void\n}}\n",
        use_of("a"),
        use_of("b")
    );
    passes(&ir, "gfx1100");
    // llc's own code keeps the markers, and by this pass it has merged the two arrays.
    let merged = crate::common::llc(&["-mcpu=gfx1100", "-stop-after=si-shrink-instructions"], &ir);
    let printed = crate::check_against(&ir, "gfx1100", &merged);
    assert!(!merged.contains("%stack.1") && printed.starts_with("1 passed"), "{printed}");
}
