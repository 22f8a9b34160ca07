//! `eggsel run`, and through `--generic` what the interpreter makes of poison and open bits.

mod common;

use std::fs;

use common::{Run, eggsel, function};

const SAXPY: &str = include_str!("../examples/saxpy.mir");

/// Interprets `instructions`, which read `%a` and `%b` and define `%r`.
fn interpret(instructions: &str, a: &str, b: &str) -> Run {
    let mir = function(&format!(
        "liveins: $vgpr0, $vgpr1\n%a:_(s32) = COPY $vgpr0\n%b:_(s32) = COPY $vgpr1\n{instructions}
         $vgpr0 = COPY %r(s32)\nSI_RETURN implicit $vgpr0"
    ));
    let (a, b) = (format!("--arg=vgpr0={a}"), format!("--arg=vgpr1={b}"));
    eggsel(&["run", "-", "--cpu=gfx1100", "--generic", &a, &b], &mir)
}

#[test]
fn a_broken_promise_gives_poison() {
    let rows = [
        ("nsw G_ADD %a, %b", "[0x7ffffffe,0x7fffffff]", "1", "0x7fffffff"),
        ("nuw G_SUB %a, %b", "[1,0]", "1", "0x0"),
        ("nsw G_SHL %a, %b", "[-1,1]", "31", "0x80000000"),
        ("G_LSHR %a, %b", "-1", "[31,32]", "0x1"),
        ("exact G_ASHR %a, %b", "[-4,-3]", "2", "0xffffffff"),
        ("disjoint G_OR %a, %b", "[1,2]", "2", "0x3"),
        ("G_CTTZ_ZERO_UNDEF %a", "[8,0]", "0", "0x3"),
        ("G_FPTOSI %a", "[0xcf000000,0x4f000000]", "0", "0x80000000"),
        ("nnan G_FMUL %a, %b", "[0x3f800000,0]", "0x7f800000", "0x7f800000"),
        ("ninf G_FADD %a, %b", "[0,0x7f7fffff]", "0x7f7fffff", "0x7f7fffff"),
    ];
    for (instruction, a, b, kept) in rows {
        let printed = interpret(&format!("%r:_(s32) = {instruction}"), a, b).succeeded();
        assert_eq!(printed, format!("[{kept},0x????????]\n"), "{instruction}");
    }
}

#[test]
fn poison_spreads_where_undef_does_not() {
    let masked =
        |source: &str| interpret(&format!("{source}\n%r:_(s32) = G_AND %x, %b"), "32", "0xf0").succeeded();
    assert_eq!(masked("%x:_(s32) = G_IMPLICIT_DEF"), "0x?0\n");
    assert_eq!(masked("%x:_(s32) = G_SHL %b, %a"), "0x????????\n");
    assert_eq!(masked("%p:_(s32) = G_SHL %b, %a\n%x:_(s32) = G_FREEZE %p"), "0x?0\n");
}

#[test]
fn a_computed_nan_has_an_open_payload_but_is_a_nan() {
    let difference = "%d:_(s32) = G_FSUB %a, %a";
    let magnitude = interpret(&format!("{difference}\n%r:_(s32) = G_FABS %d"), "0x7f800000", "0");
    assert_eq!(magnitude.succeeded(), "0x7f??????\n");
    let greater =
        interpret(&format!("{difference}\n%r:_(s32) = G_FMAXNUM %d, %b"), "0x7f800000", "0x40000000");
    assert_eq!(greater.succeeded(), "0x40000000\n");
}

#[test]
fn undefined_behaviour_stops_the_run_at_its_line() {
    interpret("%r:_(s32) = G_UDIV %a, %b", "1", "0").failed(1, &["by zero", "<stdin>:9"]);
    interpret("%r:_(s32) = G_SREM %a, %b", "0x80000000", "-1").failed(1, &["overflows"]);
    let load = "%p:_(p3) = G_INTTOPTR %a\n%r:_(s32) = G_LOAD %p :: (load (s32), addrspace 3)";
    interpret(load, "2", "0").failed(1, &["less aligned"]);
    interpret("%r:_(s32) = G_NOVEL %a", "0", "0").failed(1, &["no G_NOVEL"]);
}

#[test]
fn a_kernel_runs_over_its_grid() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    let floats = |value: fn(f32) -> f32| {
        (0..512u16).flat_map(|index| value(index.into()).to_le_bytes()).collect::<Vec<_>>()
    };
    fs::write(path("x"), floats(|index| index)).unwrap();
    fs::write(path("y"), floats(|_| 1.0)).unwrap();
    let buffers = [
        format!("--arg=x=@{}", path("x")),
        format!("--arg=y=@{}", path("y")),
        format!("--save=y={}", path("out")),
    ];
    for mode in ["--selector=egraph", "--selector=greedy", "--generic"] {
        let launch = ["run", "-", mode, "--grid=2", "--block=256", "--arg=a=2.5", "--arg=n=300"];
        assert_eq!(
            eggsel(&[&launch[..], &buffers.each_ref().map(String::as_str)].concat(), SAXPY).succeeded(),
            ""
        );
        let expected = floats(|index| if index < 300.0 { 2.5 * index + 1.0 } else { 1.0 });
        assert!(fs::read(path("out")).unwrap() == expected, "{mode}");
        fs::remove_file(path("out")).unwrap();
    }
}

#[test]
fn wrong_arguments_are_explained() {
    let run =
        |more: &[&str]| eggsel(&[&["run", "-", "--arg=x=0", "--arg=y=0", "--arg=a=1"], more].concat(), SAXPY);
    run(&[]).failed(2, &["`n` has no value", "y, x, a, n"]);
    run(&["--arg=m=1"]).failed(2, &["no argument `m`"]);
    run(&["--arg=n=4294967296"]).failed(2, &["32 bits"]);
    run(&["--arg=n=[1,2]"]).failed(2, &["the same in all lanes"]);
    run(&["--arg=n=@file"]).failed(2, &["takes no file"]);
    run(&["--arg=n=1", "--save=y=file"]).failed(2, &["no buffer"]);
    run(&["--arg=n=1", "--block=65536,65536"]).failed(2, &["work items in a group"]);
    run(&["--arg=n=1", "--grid=4000000000"]).failed(2, &["counts work-groups"]);
    run(&["--arg=n=1", "--function=saxpi"]).failed(2, &["did you mean `saxpy`"]);
}

#[test]
fn an_endless_loop_ends() {
    let mir = "---\nname: f\nbody: |\n  bb.0:\n    G_BR %bb.1\n  bb.1:\n    G_BR %bb.1\n...\n";
    eggsel(&["run", "-", "--cpu=gfx942", "--generic"], mir).failed(1, &["too long"]);
}
