//! Hexagon HLX, from LLVM IR to packets.

#[path = "../common/mod.rs"]
mod common;
mod lowering;
mod scalar;
mod symbols;

use std::process::Command;

use common::{Run, eggsel, run};

const TYPES: [(&str, u32, u32); 7] = [
    ("H", 1024, 16),
    ("W", 1024, 32),
    ("D", 1024, 64),
    ("P", 2048, 16),
    ("B", 2048, 8),
    ("Q", 4096, 8),
    ("V", 512, 32),
];

/// `text` with each word that `replacement` knows replaced.
fn with_words(text: &str, replacement: impl Fn(&str) -> Option<String>) -> String {
    let is_break = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let piece = |piece: &str| {
        let word = piece.trim_end_matches(is_break);
        replacement(word).map_or(piece.to_owned(), |new| new + &piece[word.len()..])
    };
    text.split_inclusive(is_break).map(piece).collect()
}

/// Runs `command` on `ir`, in which the letters of [`TYPES`] stand for their vectors.
fn hlx(command: &[&str], ir: &str) -> Run {
    let spelled =
        |word: &str| TYPES.iter().find(|it| it.0 == word).map(|it| format!("<{} x i{}>", it.1, it.2));
    eggsel(&[command, &["-", "--cpu", "hexagonv85"]].concat(), &with_words(ir, spelled))
}

#[track_caller]
fn passes(options: &[&str], ir: &str) {
    let report = hlx(&[&["check"], options].concat(), ir).succeeded();
    assert!(report.contains(" passed, 0 mismatched, 0 not checked, 0 not selected"), "{report}");
}

/// The assembly of `ir`, which both selectors get right.
#[track_caller]
fn assembly(ir: &str) -> String {
    passes(&[], ir);
    passes(&["--selector", "greedy"], ir);
    hlx(&["compile"], ir).succeeded()
}

const SUM: &str = "define void @sum(ptr noalias %to, ptr %p, ptr %q) {
  %a = load H, ptr %p, align 2048
  %b = load H, ptr %q, align 2048
  %s = add H %a, %b
  store H %s, ptr %to, align 2048
  ret void
}";

#[test]
fn loads_and_stores_share_packets_with_arithmetic() {
    let text = assembly(SUM);
    let packets: Vec<_> = text.lines().filter(|line| line.contains(".h = ")).collect();
    let words = packets.iter().flat_map(|packet| packet.split(';')).filter(|word| word.contains('L'));
    assert_eq!((words.count(), packets.len()), (5, 2), "{text}");
}

#[test]
fn a_load_and_a_store_that_may_meet_get_two_packets() {
    let text = assembly(&SUM.replace("noalias ", ""));
    assert!(!text.lines().any(|line| line.contains(".tmp") && line.contains(".new")), "{text}");
}

#[test]
fn a_loaded_vector_survives_for_a_store_in_another_block() {
    assembly(
        "define H @f(ptr %p, ptr %q, H %b, i1 %c) {
           %a = load H, ptr %p, align 2048
           %s = add H %a, %b
           br i1 %c, label %then, label %end
         then:
           store H %a, ptr %q, align 2048
           br label %end
         end:
           ret H %s
         }",
    );
}

/// More vectors than there are registers, both as arguments and alive at once.
fn crowded() -> String {
    let each = |line: &dyn Fn(usize) -> String| (0..20).map(line).collect::<String>();
    format!(
        "define H @f({}H %s0) {{\n{}{}ret H %s20\n}}",
        each(&|n| format!("H %a{n}, ")),
        each(&|n| format!("%m{n} = mul H %a{n}, %a{}\n", (n + 7) % 20)),
        each(&|n| format!("%x{n} = xor H %s{n}, %m{}\n%s{} = sub H %x{n}, %a{n}\n", 19 - n, n + 1)),
    )
}

#[test]
fn vectors_spill_to_their_own_stack() {
    assert!(assembly(&crowded()).contains("vallocframe"));
}

/// Eight sums of words, to each of which the loop adds a multiple of one loaded vector.
fn accumulating() -> String {
    let each = |line: &dyn Fn(usize) -> String| (0..8).map(line).collect::<String>();
    format!(
        "define void @f(ptr noalias %to, ptr %from, i32 %n) {{\nentry:\nbr label %loop\nloop:
         %i = phi i32 [ 0, %entry ], [ %next, %loop ]\n{}
         %at = getelementptr H, ptr %from, i32 %i\n%x = load H, ptr %at, align 2048\n%w = sext H %x to W\n{}
         %next = add nsw i32 %i, 1\n%again = icmp slt i32 %next, %n\nbr i1 %again, label %loop, label %exit
         exit:\n{}ret void\n}}",
        each(&|n| format!("%s{n} = phi W [ zeroinitializer, %entry ], [ %t{n}, %loop ]\n")),
        each(&|n| format!("%p{n} = mul W %w, splat (i32 {})\n%t{n} = add W %s{n}, %p{n}\n", 101 + 14 * n)),
        each(&|n| format!(
            "%h{n} = ashr W %t{n}, splat (i32 9)\n%r{n} = trunc W %h{n} to H
             %q{n} = getelementptr H, ptr %to, i32 {n}\nstore H %r{n}, ptr %q{n}, align 2048\n"
        )),
    )
}

#[test]
fn a_load_is_repeated_where_its_value_would_be_spilled() {
    passes(&[], &accumulating());
    let text = hlx(&["compile"], &accumulating()).succeeded();
    assert!(!text.contains("vallocframe"), "{text}");
}

#[test]
fn a_block_is_reordered_where_its_own_order_would_spill() {
    // Two chains read the same twenty values, one after the other.
    let each = |line: &dyn Fn(usize) -> String| (0..20).map(line).collect::<String>();
    let ir = format!(
        "define void @f(ptr %p) {{\n%a0 = load H, ptr %p, align 2048\n{}%b0 = bitcast H splat (i16 9) to H\n{}
         %r = xor H %a20, %b20\nstore H %r, ptr %p, align 2048\nret void\n}}",
        each(&|n| format!(
            "%q{n} = getelementptr H, ptr %p, i32 {n}\n%x{n} = load H, ptr %q{n}, align 2048
             %t{n} = ashr H %x{n}, splat (i16 2)\n%a{} = call H @llvm.sadd.sat(H %a{n}, H %t{n})\n",
            n + 1
        )),
        each(&|n| format!("%b{} = call H @llvm.ssub.sat(H %b{n}, H %t{n})\n", n + 1)),
    );
    let text = assembly(&ir);
    assert!(!text.contains("vallocframe"), "{text}");
}

#[test]
fn an_object_needs_known_encodings() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("f.o");
    let command = ["compile", "--emit", "obj", "-o", path.to_str().unwrap()];
    hlx(&command, &crowded()).failed(1, &["is unknown"]);
    hlx(&command, SUM).succeeded();
    let object = std::fs::read(&path).unwrap();
    assert_eq!((&object[..4], object[18]), (&b"\x7fELF"[..], 164));
}

#[test]
fn generic_mir_is_an_input_too() {
    let mir = common::function(
        "liveins: $l0, $l1
         %0:_(<1024 x s16>) = COPY $l0
         %1:_(<1024 x s16>) = COPY $l1
         %2:_(<1024 x s16>) = G_SADDSAT %0, %1
         $l0 = COPY %2
         PS_jmpret $r31, implicit $l0",
    );
    assert!(hlx(&["select"], &mir).succeeded().contains("LX_add_h_sat"));
}

#[test]
fn what_the_machine_cannot_do_is_refused_at_its_line() {
    let cases: [(&str, &str); 10] = [
        ("%r = load H, ptr %p, align 2", "__builtin_assume_aligned"),
        ("call void @llvm.masked.store(H %a, ptr align 128 %p, <1024 x i1> %m)", "__builtin_assume_aligned"),
        ("%r = load atomic H, ptr %p unordered, align 2048", "atomic"),
        ("%r = call i16 @llvm.vector.reduce.add(H %a)", "between lanes"),
        ("%r = extractelement H %a, i32 5", "between lanes"),
        ("%r = call H @llvm.vector.reverse(H %a)", "between lanes"),
        ("%r = load <64 x i16>, ptr %p, align 2048", "<64 x "),
        ("%r = sitofp H %a to <1024 x float>", "floating point"),
        ("call void (ptr, ...) @other(ptr %p)", "variable number"),
        ("%r = frobnicate H %a", "an instruction"),
    ];
    for (statement, reason) in cases {
        let ir = format!(
            "define void @f(H %a, ptr %p) {{\n%m = icmp slt H %a, zeroinitializer\n{statement}\nret void\n}}"
        );
        let refusal = hlx(&["compile"], &ir);
        let status = refusal.status.clamp(1, 3);
        refusal.failed(status, &[reason, ":3"]);
    }
}

#[test]
#[ignore = "needs clang-22 and llc-22"]
fn bitcode_gives_the_same_packets_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let [text, bitcode] = [("-S", "gain.ll"), ("-c", "gain.bc")].map(|(stage, name)| {
        let path = folder.path().join(name);
        let mut clang = Command::new("clang-22");
        clang.args(["--target=hexagon", "-O2", stage, "-emit-llvm", "-x", "c", "-", "-o"]).arg(&path);
        run(&mut clang, include_str!("../../examples/gain.c")).succeeded();
        eggsel(&["compile", path.to_str().unwrap(), "--cpu", "hexagonv85"], "").succeeded()
    });
    assert!(text.contains(":rnd:sat"));
    assert_eq!(text, bitcode);
}

#[test]
#[ignore = "needs clang-22"]
fn kernels_in_c_become_correct_packets() {
    for flags in [&["-O2", "-fno-unroll-loops"][..], &["-O3", "-g"]] {
        let mut clang = Command::new("clang-22");
        clang.args(["--target=hexagon", "-S", "-emit-llvm", "-x", "c", "-", "-o", "-"]).args(flags);
        let ir = run(&mut clang, include_str!("kernels.c")).succeeded();
        for selector in ["egraph", "greedy"] {
            let arguments = ["check", "-", "--cpu", "hexagonv85", "--trials", "4", "--selector", selector];
            let report = eggsel(&arguments, &ir).succeeded();
            assert!(report.contains("0 not checked, 0 not selected"), "{report}");
        }
    }
}

#[test]
fn a_scalar_from_a_loop_is_splatted_after_it() {
    let ir = "define H @f(i16 %x) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  %next = add i16 %i, 1
  %more = icmp ult i16 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  %sum = add i16 %next, %x
  %one = insertelement H poison, i16 %sum, i64 0
  %all = shufflevector H %one, H poison, W zeroinitializer
  ret H %all
}";
    passes(&[], ir);
}
