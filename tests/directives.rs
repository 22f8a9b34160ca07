//! Nothing is lost in the hand-off: eggsel's assembly has the directives and the metadata of a direct llc run.

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;

use common::{eggsel, files, run};

const CPUS: [&str; 5] = ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200"];
/// Of the corpus, one function in this many is compiled, for one processor after another.
const STRIDE: usize = 12;

/// Lines that belong to the instructions: labels, the alignment of loops, and debug information.
static OF_THE_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\.L\w+:$|\.p2align\s+6$|\.loc\s|\.cfi_|\.file\s+\d)").unwrap());
/// Fields whose values follow from the registers and the stack that the code uses.
static OF_THE_ALLOCATION: LazyLock<Regex> = LazyLock::new(|| {
    let fields = "next_free_|reserve_vcc|accum_offset|inst_pref_size|gpr_count|gpr_spill_count|\\.num_[va]gpr|\\.numbered_sgpr|\
        max_num_[sva]gpr|\\.uses_vcc|private_seg_size|private_segment_fixed_size|stack_frame_size|backend_stack_size|\
        scratch_memory_size|PGM_RSRC1|TMPRING_SIZE";
    Regex::new(&format!(r"^(.*?(?:{fields})[^\s,:]*).*")).unwrap()
});

/// Each directive and each line of metadata, with how often it occurs.
fn directives(assembly: &str) -> BTreeMap<String, usize> {
    let (mut lines, mut in_metadata, mut in_skipped_section) = (BTreeMap::new(), false, false);
    for line in assembly.lines().map(|line| line.split(';').next().unwrap().trim()) {
        if line.starts_with(".section") || line == ".text" {
            // The second holds packed counts of registers. The comments that follow it say the same in words.
            in_skipped_section = line.contains(".debug_") || line.contains(".AMDGPU.config");
        }
        in_metadata = in_metadata && line != "..." || line == "---";
        if (in_metadata || line.starts_with('.') && !in_skipped_section) && !OF_THE_CODE.is_match(line) {
            *lines.entry(OF_THE_ALLOCATION.replace(line, "$1").into_owned()).or_default() += 1;
        }
    }
    let settings = assembly
        .lines()
        .filter(|line| line.starts_with("; COMPUTE_PGM_RSRC2:") || line.starts_with("; FloatMode"));
    settings.for_each(|line| *lines.entry(line.to_owned()).or_default() += 1);
    lines
}

/// `None` if llc cannot compile the file either.
fn differences(path: &Path, cpu: &str) -> Option<Vec<String>> {
    let text = fs::read_to_string(path).unwrap();
    let direct = run(Command::new("llc-22").args([&format!("-mcpu={cpu}"), "-o", "-"]), &text);
    let ours = eggsel(&["compile", "-", "--cpu", cpu], &text);
    let place = format!("{} on {cpu}", path.display());
    if direct.status != 0 || ours.status != 0 {
        return (direct.status == 0).then(|| vec![format!("{place}: {}", ours.stderr)]);
    }
    let (direct, ours) = (directives(&direct.stdout), directives(&ours.stdout));
    let lost = direct
        .iter()
        .filter(|&(line, count)| ours.get(line) != Some(count))
        .map(|(line, _)| format!("{place}: lost {line}"));
    let gained =
        ours.keys().filter(|&line| !direct.contains_key(line)).map(|line| format!("{place}: gained {line}"));
    Some(lost.chain(gained).collect())
}

fn assert_none_differs(inputs: &[(PathBuf, String)]) {
    let compared: Vec<_> = inputs.iter().filter_map(|(path, cpu)| differences(path, cpu)).collect();
    assert!(
        compared.len() * 10 > inputs.len() * 9,
        "llc compiled only {} of {}",
        compared.len(),
        inputs.len()
    );
    assert!(compared.concat().is_empty(), "{}", compared.concat().join("\n"));
}

#[test]
fn a_lost_field_shows_and_a_count_of_registers_does_not() {
    let kernel = |count: u32, field: &str| {
        format!("\t.amdhsa_next_free_vgpr {count}\n---\n  - .value_kind: {field}\n...\n")
    };
    assert_eq!(directives(&kernel(3, "by_value")), directives(&kernel(4, "by_value")));
    assert_ne!(directives(&kernel(3, "by_value")), directives(&kernel(3, "hidden_dynamic_lds_size")));
}

#[test]
#[ignore = "needs llc-22"]
fn every_case_has_the_directives_of_a_direct_run() {
    let with_cpu = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let cpu = text.lines().find_map(|line| line.strip_prefix("; cpu: ")).unwrap().to_owned();
        (path, cpu)
    };
    let cases =
        ["tests/faults", "tests/features", "tests/traps"].into_iter().flat_map(|folder| files(folder, "ll"));
    let kernels = files("benches/inputs", "ll")
        .into_iter()
        .flat_map(|path| CPUS.map(|cpu| (path.clone(), cpu.to_owned())));
    assert_none_differs(&cases.map(with_cpu).chain(kernels).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs llc-22, and the corpus in EGGSEL_CORPUS"]
fn a_sample_of_the_corpus_has_the_directives_of_a_direct_run() {
    let mut suites: Vec<_> = fs::read_dir(std::env::var("EGGSEL_CORPUS").unwrap())
        .unwrap()
        .map(|suite| suite.unwrap().path())
        .collect();
    suites.sort();
    let paths = suites.iter().flat_map(|suite| files(suite.to_str().unwrap(), "ll")).step_by(STRIDE);
    assert_none_differs(&paths.zip(CPUS.into_iter().cycle().map(str::to_owned)).collect::<Vec<_>>());
}
