//! Runs the corpus's piglit kernels, as eggsel selects them, against the outputs that piglit expects.
//!
//! Those outputs were written for real GPUs, so they test the instructions' meanings from outside.

#[path = "../common/mod.rs"]
mod common;
mod header;

use std::fs;
use std::path::{Path, PathBuf};

use common::{eggsel, llc};
use header::Case;

/// Without `EGGSEL_CORPUS_STRIDE`, every this many kernels are run.
const DEFAULT_STRIDE: usize = 8;
/// The corpus's kernels take no larger groups.
const MAX_GROUP: u32 = 256;

fn folder(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("set {variable}; see docs/checking.md")).into()
}

/// Returns the contents of the output buffers.
fn run(mir: &str, case: &Case, extra: &[&str], scratch: &Path) -> Result<Vec<Vec<u8>>, String> {
    if case.settings.contains_key("global_offset") {
        return Err("`eggsel run` has no global offset".into());
    }
    let global = case.sizes("global_size").unwrap_or([1; 3]);
    let whole = Some(global).filter(|sizes| sizes.iter().product::<u32>() <= MAX_GROUP);
    let block = case.sizes("local_size").or(whole).unwrap_or([1; 3]);
    let grid = [0, 1, 2].map(|axis| global[axis] / block[axis]);
    let mut options =
        [("grid", grid), ("block", block)].map(|(key, [x, y, z])| format!("--{key}={x},{y},{z}")).to_vec();
    let file = |position: usize| scratch.join(format!("{position}.bin"));
    for output in &case.outputs {
        fs::write(file(output.position), vec![0; output.to_bytes().len()]).unwrap();
        options.push(format!("--arg={0}=@{1}", output.position, file(output.position).display()));
        options.push(format!("--save={0}={1}", output.position, file(output.position).display()));
    }
    for input in &case.inputs {
        let value = if !input.is_buffer {
            format!(
                "({})",
                input.values.iter().map(|bits| format!("{bits:#x}")).collect::<Vec<_>>().join(",")
            )
        } else if input.values.is_empty() {
            // Room in LDS, above the kernel's own variables.
            (0x4000 + 0x1000 * input.position).to_string()
        } else {
            fs::write(file(input.position), input.to_bytes()).unwrap();
            format!("@{}", file(input.position).display())
        };
        options.push(format!("--arg={}={value}", input.position));
    }
    let options: Vec<&str> = options.iter().map(String::as_str).collect();
    let done = eggsel(&[&["run", "-", "--jobs=1"], extra, &options].concat(), mir);
    match done.status {
        0 => Ok(case.outputs.iter().map(|output| fs::read(file(output.position)).unwrap()).collect()),
        _ => Err(done.stderr.lines().next().unwrap_or("").into()),
    }
}

fn first_miss(case: &Case, buffers: &[Vec<u8>]) -> Option<String> {
    case.outputs.iter().zip(buffers).find_map(|(output, buffer)| output.first_miss(buffer))
}

fn run_suite(cpu: &str) {
    let stride =
        std::env::var("EGGSEL_CORPUS_STRIDE").map_or(DEFAULT_STRIDE, |stride| stride.parse().unwrap());
    let mut kernels: Vec<_> = fs::read_dir(folder("EGGSEL_CORPUS").join("piglit"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    kernels.retain(|path| path.extension().is_some_and(|extension| extension == "ll"));
    kernels.sort();
    let scratch = tempfile::tempdir().unwrap();
    let (mut total, mut passed, mut miscompiled) = (0, 0, 0);
    for path in kernels.iter().step_by(stride) {
        let (ir, stem) = (fs::read_to_string(path).unwrap(), path.file_stem().unwrap().to_str().unwrap());
        let source = ir.lines().next().and_then(|line| line.strip_prefix("; from ")).unwrap();
        let source = fs::read(folder("EGGSEL_CORPUS_CACHE").join(source)).unwrap();
        let mut cases = header::cases(&String::from_utf8_lossy(&source));
        cases.retain(|case| {
            case.settings.get("kernel_name").is_some_and(|name| ir.contains(&format!("void @{name}(")))
        });
        let generic = llc(&[&format!("-mcpu={cpu}"), "-global-isel", "-stop-after=irtranslator"], &ir);
        let selected = eggsel(&["select", "-", "--jobs=1"], &generic);
        if selected.status != 0 {
            println!("{cpu} {stem}: not selected, so its {} cases do not count", cases.len());
            continue;
        }
        for case in &cases {
            total += 1;
            let complaint = match run(&selected.stdout, case, &[], scratch.path()) {
                Ok(buffers) if first_miss(case, &buffers).is_none() => {
                    passed += 1;
                    continue;
                }
                ours => match (ours, run(&generic, case, &["--generic"], scratch.path())) {
                    (ours, Ok(buffers)) if first_miss(case, &buffers).is_none() => {
                        miscompiled += 1;
                        format!("only the selected code fails {}", ours.err().unwrap_or_default())
                    }
                    (Ok(ours), Ok(buffers)) if ours == buffers => {
                        format!("{}, as in the input", first_miss(case, &ours).unwrap())
                    }
                    (Ok(_), Ok(_)) => "the input gives another wrong output".into(),
                    (_, Err(error)) | (Err(error), _) => error,
                },
            };
            println!("{cpu} {stem} `{}`: {complaint}", case.settings.get("name").map_or("", String::as_str));
        }
    }
    println!(
        "{cpu}: {passed} of {total} cases give the expected output; {miscompiled} fail only when selected"
    );
    assert!(total > 0 && passed * 10 >= total * 9 && miscompiled == 0);
}

#[test]
#[ignore = "needs llc-22 and the corpus"]
fn kernels_give_the_expected_outputs_on_gfx1100() {
    run_suite("gfx1100");
}

#[test]
#[ignore = "needs llc-22 and the corpus"]
fn kernels_give_the_expected_outputs_on_gfx942() {
    run_suite("gfx942");
}
