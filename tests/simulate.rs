//! Runs the code that LLVM's SelectionDAG selects in the simulator, against the interpreter.
//!
//! Rules and simulator share the instructions' meanings, so a wrong meaning can hide from `eggsel check`.
//! It cannot hide from code that another selector wrote.

mod common;

use std::path::{Path, PathBuf};

use common::{eggsel, files, llc};

const PROCESSORS: [&str; 2] = ["gfx1100", "gfx942"];
/// Of the corpus's files, in order, every one in this many is taken.
const SAMPLE_STEP: usize = 53;

#[derive(Debug, Default)]
struct Tally {
    passed: usize,
    not_checked: usize,
    mismatched: Vec<String>,
}

fn check_selectiondag(processor: &str, paths: &[PathBuf]) -> Tally {
    let (mut tally, folder) = (Tally::default(), tempfile::tempdir().unwrap());
    let selected = folder.path().join("selected.mir");
    for path in paths {
        let (source, cpu) = (std::fs::read_to_string(path).unwrap(), format!("-mcpu={processor}"));
        std::fs::write(&selected, llc(&[&cpu, "-stop-after=finalize-isel"], &source)).unwrap();
        let run = eggsel(
            &["check", path.to_str().unwrap(), "--cpu", processor, "--selected", selected.to_str().unwrap()],
            "",
        );
        assert!(run.stdout.contains(" passed, "), "{}: {}", path.display(), run.stderr);
        if run.stdout.contains("mismatch: ") {
            tally.mismatched.push(path.file_stem().unwrap().to_str().unwrap().to_owned());
        } else if run.stdout.contains("not checked: ") {
            tally.not_checked += 1;
        } else {
            tally.passed += 1;
        }
    }
    tally
}

#[test]
#[ignore = "needs llc-22"]
fn the_simulator_finds_selectiondags_known_faults_and_no_others() {
    let traps = check_selectiondag("gfx1100", &files("tests/traps", "ll"));
    let known = [
        "byte_products_joined_by_xor",
        "byte_shuffle_of_sign_fill",
        "masked_24_bit_product_added_to_64",
        "narrowed_product_keeps_zero_sign",
        "negated_median_with_nan",
    ];
    assert_eq!(traps.mismatched, known);
    assert_eq!(traps.not_checked, 0);
    for processor in PROCESSORS {
        let own = check_selectiondag(processor, &files("tests/simulate", "ll"));
        assert_eq!(
            own.mismatched,
            ["flushed_remainder_of_a_double", "negated_select_of_vector", "poison_byte_beside_a_good_one"]
        );
    }
}

#[test]
#[ignore = "needs llc-22"]
fn eggsel_gets_those_right() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/simulate");
    for processor in PROCESSORS {
        let report = eggsel(&["check", folder.to_str().unwrap(), "--cpu", processor], "").succeeded();
        assert!(report.starts_with("4 passed, 0 mismatched, 0 not checked"), "{report}");
    }
}

#[test]
#[ignore = "needs llc-22, and the corpus in EGGSEL_CORPUS"]
fn selectiondags_code_for_the_corpus_runs_right() {
    let corpus =
        PathBuf::from(std::env::var_os("EGGSEL_CORPUS").expect("set EGGSEL_CORPUS to the corpus's folder"));
    let suite = |name: &str| files(corpus.join(name).to_str().unwrap(), "ll");
    let all = ["darktable", "hashcat", "libclc", "ockl", "ocml", "piglit"].map(suite).concat();
    let sample: Vec<_> = all.into_iter().step_by(SAMPLE_STEP).collect();
    // `tests/simulate` has LLVM's fault in each of these, cut down.
    let known = ["_Z18convert_uchar4_rteDv4_f", "_Z8half_sinDv3_f", "_Z8half_sinDv4_f"];
    for processor in PROCESSORS {
        let tally = check_selectiondag(processor, &sample);
        assert!(tally.mismatched.iter().all(|name| known.contains(&name.as_str())), "{tally:?}");
        assert!(10 * tally.passed >= 9 * sample.len(), "{tally:?}");
    }
}
