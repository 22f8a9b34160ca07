//! `eggsel check`: it passes right code, finds wrong code, and never passes what it did not run.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::{Run, eggsel, files, function};

const SAXPY: &str = include_str!("../examples/saxpy.mir");

fn on_two_words(instructions: &str) -> String {
    function(&format!(
        "liveins: $vgpr0, $vgpr1\n%a:_(s32) = COPY $vgpr0\n%b:_(s32) = COPY $vgpr1\n{instructions}
         $vgpr0 = COPY %r(s32)\nSI_RETURN implicit $vgpr0"
    ))
}

fn check(mir: &str, more: &[&str]) -> Run {
    eggsel(&[&["check", "-", "--cpu=gfx1100"], more].concat(), mir)
}

/// Checks `mir` against its own selected code with `from` replaced by `to`.
fn check_altered(mir: &str, from: &str, to: &str) -> Run {
    let selected = eggsel(&["select", "-", "--cpu=gfx1100"], mir).succeeded();
    assert!(selected.contains(from), "no `{from}` in:\n{selected}");
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, selected.replace(from, to)).unwrap();
    check(mir, &["--selected", file.path().to_str().unwrap()])
}

#[track_caller]
fn reports(run: Run, status: i32, mentions: &[&str]) {
    let printed = run.stdout + &run.stderr;
    assert_eq!(run.status, status, "{printed}");
    for words in mentions {
        assert!(printed.contains(words), "no `{words}` in:\n{printed}");
    }
}

/// The generic MIR of a trap, with the `expect:` lines of its IR.
fn with_expectations(mir: &Path) -> String {
    let ir = fs::read_to_string(mir.with_extension("ll")).unwrap();
    let lines = ir.lines().filter_map(|line| Some(format!("# expect:{}\n", line.strip_prefix("; expect:")?)));
    lines.collect::<String>() + &fs::read_to_string(mir).unwrap()
}

#[test]
fn the_traps_pass_with_each_selector() {
    let (folder, traps) = (tempfile::tempdir().unwrap(), files("tests/traps", "mir"));
    let mut lines = 0;
    for trap in &traps {
        let text = with_expectations(trap);
        lines += text.matches("# expect:").count();
        fs::write(folder.path().join(trap.file_name().unwrap()), text).unwrap();
    }
    let totals = format!("{} passed, 0 mismatched, 0 not checked, 0 not selected", traps.len());
    for selector in ["--selector=egraph", "--selector=greedy", "--effort=fast"] {
        let run = eggsel(&["check", folder.path().to_str().unwrap(), selector], "");
        reports(run, 0, &[&totals, &format!("lines that hold: {lines}")]);
    }
}

#[test]
fn every_altered_expectation_is_a_mismatch() {
    let (folder, mut count) = (tempfile::tempdir().unwrap(), 0);
    for text in files("tests/traps", "mir").iter().map(|trap| with_expectations(trap)) {
        for line in text.lines().filter(|line| line.starts_with("# expect:")) {
            let last = line.rfind(|digit: char| digit.is_ascii_hexdigit()).unwrap();
            let altered =
                format!("{}{}{}", &line[..last], u8::from(&line[last..=last] == "0"), &line[last + 1..]);
            count += 1;
            fs::write(folder.path().join(format!("{count}.mir")), text.replace(line, &altered)).unwrap();
        }
    }
    let run = eggsel(&["check", folder.path().to_str().unwrap(), "--trials=1"], "");
    reports(run, 1, &[&format!("\n0 passed, {count} mismatched"), "expected: ", "selected: "]);
}

#[test]
fn a_malformed_expectation_is_an_error_with_its_line() {
    let mir = include_str!("traps/low_bits_width_32.mir");
    for (line, complaint) in [
        ("x=1 n=2", "no `->`"),
        ("x=1 -> 1", "no value for `n`"),
        ("x=1 n=2 k=3 -> 1", "no argument `k`"),
        ("x=one n=2 -> 1", "`one` is not a value"),
        ("exec=0 x=1 n=2 -> 1", "no active lane"),
    ] {
        reports(check(&format!("\n# expect: {line}\n{mir}"), &[]), 2, &[complaint, "<stdin>:2"]);
    }
}

#[test]
fn a_wrong_rule_is_found_and_reported_with_its_inputs() {
    let rules = tempfile::NamedTempFile::new().unwrap();
    fs::write(&rules, "(version 1)\n(simplify wrong (umax ?x ?y) => (smax ?x ?y))").unwrap();
    let mir = on_two_words("%r:_(s32) = G_UMAX %a, %b");
    reports(check(&mir, &[]), 0, &["1 passed"]);
    let run = check(&mir, &["--rules", rules.path().to_str().unwrap()]);
    reports(
        run,
        1,
        &["mismatch: ", "vgpr0=0x", "first difference: $vgpr0 in lane", "input:    0x", "selected: 0x"],
    );
}

#[test]
fn a_wrong_or_a_stray_store_is_found() {
    reports(check_altered(SAXPY, "V_CMP_LT_", "V_CMP_LE_"), 1, &["which only the selected code stores"]);
    reports(
        check_altered(SAXPY, "V_FMAC_F32_e64 0", "V_FMAC_F32_e64 1"),
        1,
        &["which the input stores on line"],
    );
}

#[test]
fn an_inexact_step_does_not_hide_what_follows_it() {
    let mir = on_two_words("%e:_(s32) = G_FEXP %a\n%r:_(s32) = G_ADD %e, %b");
    reports(check(&mir, &[]), 0, &["1 passed"]);
    let rules = tempfile::NamedTempFile::new().unwrap();
    fs::write(&rules, "(version 1)\n(simplify wrong (add:32 ?x ?y) => (xor ?x ?y))").unwrap();
    reports(check(&mir, &["--rules", rules.path().to_str().unwrap()]), 1, &["1 mismatched"]);
}

#[test]
fn contraction_needs_its_flag() {
    let product = |flag: &str| {
        on_two_words(&format!("%p:_(s32) = {flag} G_FMUL %a, %a\n%r:_(s32) = {flag} G_FADD %p, %b"))
    };
    let fused = tempfile::NamedTempFile::new().unwrap();
    fs::write(&fused, eggsel(&["select", "-", "--cpu=gfx1100"], &product("contract")).succeeded()).unwrap();
    let options = ["--selected", fused.path().to_str().unwrap()];
    reports(check(&product("contract"), &options), 0, &["1 passed"]);
    reports(check(&product(""), &options), 1, &["1 mismatched"]);
}

#[test]
fn what_cannot_be_run_never_passes() {
    let by_zero = on_two_words("%z:_(s32) = G_XOR %a, %a\n%r:_(s32) = G_UDIV %b, %z");
    reports(check(&by_zero, &[]), 1, &["by zero", "0 passed, 0 mismatched, 1 not checked"]);
    reports(
        check(&on_two_words("%r:_(s32) = G_IMPLICIT_DEF"), &[]),
        1,
        &["every result open", "1 not checked"],
    );
    let sum = on_two_words("%r:_(s32) = G_XOR %a, %b");
    reports(check_altered(&sum, "V_XOR_B32", "V_NOVEL_B32"), 1, &["V_NOVEL_B32", "1 not checked"]);
}

#[test]
fn one_refused_function_leaves_the_others_checked() {
    let refused = on_two_words("%r:_(s32) = G_NOVEL %a").replace("name: f", "name: g");
    let run = check(&(refused + &on_two_words("%r:_(s32) = G_SUB %a, %b")), &[]);
    reports(run, 1, &["G_NOVEL", "1 passed, 0 mismatched, 0 not checked, 1 not selected"]);
}

#[test]
fn unreadable_input_exits_with_2() {
    let empty = tempfile::tempdir().unwrap();
    eggsel(&["check", empty.path().to_str().unwrap()], "").failed(2, &["holds no"]);
    reports(eggsel(&["check", "absent.mir"], ""), 2, &["cannot read absent.mir"]);
}

#[test]
#[ignore = "needs llc-22"]
fn the_traps_pass_after_llc() {
    let traps = files("tests/traps", "ll");
    let paths: Vec<&str> = traps.iter().map(|path| path.to_str().unwrap()).collect();
    let run = eggsel(&[&["check", "--after-llc"], &paths[..]].concat(), "");
    reports(run, 0, &[&format!("{} passed, 0 mismatched, 0 not checked", traps.len())]);
}

#[test]
#[ignore = "needs llc-22 and the corpus"]
fn a_sample_of_the_corpus_has_no_mismatch() {
    const STRIDE: usize = 25;
    let corpus =
        PathBuf::from(std::env::var_os("EGGSEL_CORPUS").expect("set EGGSEL_CORPUS; see docs/checking.md"));
    let suites = ["darktable", "hashcat", "libclc", "ockl", "ocml", "piglit"];
    let mut paths: Vec<_> = suites
        .iter()
        .flat_map(|suite| fs::read_dir(corpus.join(suite)).unwrap())
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    let sample: Vec<&str> = paths.iter().step_by(STRIDE).map(|path| path.to_str().unwrap()).collect();
    for cpu in ["gfx900", "gfx942", "gfx1100"] {
        let passed = |options: &[&str]| {
            let printed =
                eggsel(&[&["check", "--trials=4", "--cpu", cpu], options, &sample].concat(), "").stdout;
            let totals =
                printed.lines().find(|line| line.ends_with(" not selected")).expect("a line of totals");
            let counts: Vec<usize> = totals.split(' ').filter_map(|word| word.parse().ok()).collect();
            let [passed, mismatched, not_checked, _] = counts[..] else { panic!("{totals}") };
            assert!(
                mismatched == 0 && passed > 0 && passed >= 9 * not_checked,
                "{cpu} {options:?}\n{printed}"
            );
            passed
        };
        // What the simulator cannot run after llc may be an instruction that llc should not have made.
        assert_eq!(passed(&["--after-llc"]), passed(&[]), "{cpu}");
    }
}
