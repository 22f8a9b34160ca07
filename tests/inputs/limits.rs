//! Past each limit of `docs/inputs.md` there is a refusal that names it.

use crate::common::{eggsel, function};
use crate::{file_of, path_of, select};

fn file_of_size(bytes: u64) -> tempfile::NamedTempFile {
    let file = file_of("");
    file.as_file().set_len(bytes).unwrap();
    file
}

#[test]
fn the_size_of_a_file() {
    let large = file_of_size((512 << 20) + 1);
    eggsel(&["select", path_of(&large)], "").failed(2, &["limit of 512 MiB"]);
    eggsel(&["select", "-", "--rules", path_of(&large)], "").failed(2, &["limit of 512 MiB"]);
}

#[test]
fn nesting() {
    let rules = file_of(&format!("(version 1) {}", "(".repeat(100_000)));
    eggsel(&["select", "examples/saxpy.mir", "--rules", path_of(&rules)], "")
        .failed(2, &["limit of 100 levels"]);
    let ty = format!("{}i32{}", "[1 x ".repeat(100_000), "]".repeat(100_000));
    let ir = format!("define void @f() {{\n  %p = alloca {ty}\n  ret void\n}}\n");
    eggsel(&["compile", "-", "--cpu", "hexagonv85"], &ir).failed(2, &["32 levels"]);
    select(&function(&format!("%0:_(s32) = COPY $vgpr0\nG_BR {}", "(".repeat(100_000))))
        .failed(2, &["expected a block"]);
}

#[test]
fn the_width_of_a_type() {
    for ty in ["s16385", "<600 x s32>"] {
        select(&function(&format!("%0:_({ty}) = G_IMPLICIT_DEF"))).failed(1, &["more than 16384 bits"]);
    }
    select(&function("%0:_(s99999999) = G_IMPLICIT_DEF")).failed(2, &["at most 16384 bits"]);
}

#[test]
fn simulator_steps() {
    let endless = function("G_BR %bb.1\nbb.1:\nG_BR %bb.1");
    eggsel(&["run", "-", "--cpu", "gfx1100"], &endless).failed(1, &["limit on steps"]);
    let report = eggsel(&["check", "-", "--cpu", "gfx1100", "--trials", "1"], &endless).stdout;
    assert!(report.contains("limit on steps"), "{report}");
}

#[test]
fn simulator_memory() {
    let large = file_of_size((32 << 20) + 1);
    let buffer = format!("x=@{}", path_of(&large));
    eggsel(&["run", "examples/saxpy.mir", "--arg", &buffer, "--arg=y=0", "--arg=a=1", "--arg=n=1"], "")
        .failed(2, &["limit of 32 MiB"]);
}

#[test]
#[ignore = "needs 1 GiB of memory"]
fn simulator_memory_that_the_program_writes() {
    let scribbles = function(
        "%start:_(p1) = COPY $vgpr0_vgpr1
         %stride:_(s64) = G_CONSTANT i64 4096
         bb.1:
         %p:_(p1) = G_PHI %start, %bb.0, %next, %bb.1
         G_STORE %stride, %p :: (store (s64), align 4, addrspace 1)
         %next:_(p1) = G_PTR_ADD %p, %stride
         G_BR %bb.1",
    );
    // Each store lies across two pages, so memory runs out before the steps do.
    eggsel(&["run", "-", "--cpu", "gfx1100", "--arg", "vgpr0_vgpr1=4092"], &scribbles)
        .failed(1, &["limit of 32 MiB"]);
}
