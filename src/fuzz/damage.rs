//! Real files, cut short or without a line, give a result or a diagnostic, within bounded memory and time.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;

use crate::Selector;
use crate::rules::lang::{Loader, SourceFile};

const MIR_CASES: usize = 16_000;
const RULE_CASES: usize = 4_000;
/// 2 GiB of address space, and several times the processor time that all cases take.
const LIMITS: &str = "ulimit -v 2097152 && ulimit -t 900";
const IS_LIMITED: &str = "EGGSEL_IS_LIMITED";
const CORPUS_FILES: usize = 80;
/// Of IR. Larger files have the same kinds of line, and take longer.
const MAX_BYTES: u64 = 6_000;
const STAGES: [&str; 4] = ["irtranslator", "irtranslator", "legalizer", "amdgpu-regbank-combiner"];

fn files_below(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let inside = |path: PathBuf| match path.is_dir() {
        true => files_below(&path, extension),
        false => Vec::from_iter(path.extension().is_some_and(|own| own == extension).then_some(path)),
    };
    paths.into_iter().flat_map(inside).collect()
}

/// Cut at a byte, or without one line, from `start` on.
fn damaged(text: &str, start: usize, random: &mut Rng) -> String {
    let at = random.usize(start..text.len());
    let (before, after) = text.split_at((0..=at).rfind(|&at| text.is_char_boundary(at)).unwrap());
    match random.bool() {
        true => before.to_owned(),
        false => [
            &before[..before.rfind('\n').map_or(0, |end| end + 1)],
            after.split_once('\n').map_or("", |rest| rest.1),
        ]
        .concat(),
    }
}

fn corpus_mir(random: &mut Rng) -> Vec<String> {
    let mut paths =
        files_below(Path::new(&std::env::var_os("EGGSEL_CORPUS").expect("the corpus's folder")), "ll");
    paths.retain(|path| path.metadata().unwrap().len() <= MAX_BYTES);
    random.shuffle(&mut paths);
    let stopped = |(path, stage): (&PathBuf, &&str)| {
        let mut llc = Command::new("llc-22");
        llc.args(["-mcpu=gfx1100", "-global-isel", &format!("-stop-after={stage}"), "-o", "-"]).arg(path);
        let output = llc.output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
    };
    paths.iter().zip(STAGES.iter().cycle()).filter_map(stopped).take(CORPUS_FILES).collect()
}

/// Returns how many were refused.
fn damage_mir(random: &mut Rng) -> usize {
    let (files, selector) = (corpus_mir(random), Selector::new().with_cpu("gfx1100"));
    assert_eq!(files.len(), CORPUS_FILES);
    let is_refused = |case: &usize| {
        let text = &files[case % files.len()];
        // Most of a file is IR and fields, so half of the cases aim at the body.
        let start = text.find("\nbody:").filter(|_| random.bool()).unwrap_or(0);
        let error = selector.select("damaged", &damaged(text, start, random)).err();
        error.inspect(|error| assert!(error.to_string().contains("--> damaged"), "{error}")).is_some()
    };
    (0..MIR_CASES).filter(is_refused).count()
}

/// Each is read after the built-in files, as a user's would be.
fn damage_rules(random: &mut Rng) -> usize {
    let paths = files_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("rewrites"), "lisp");
    let loaders = [("amdgpu", "gfx1100"), ("hlx", "hexagonv85")]
        .map(|(target, cpu)| Loader::start(target, cpu, &[]).unwrap());
    let is_refused = |case: &usize| {
        let path = &paths[case % paths.len()];
        let source = SourceFile {
            name: "damaged".into(),
            text: damaged(&fs::read_to_string(path).unwrap(), 0, random).into(),
        };
        let error =
            loaders[usize::from(path.parent().unwrap().ends_with("hlx"))].clone().finish(&[source]).err();
        error.inspect(|error| assert!(error.to_string().contains("--> "), "{error}")).is_some()
    };
    (0..RULE_CASES).filter(is_refused).count()
}

/// Starts itself again under the limits.
#[test]
#[ignore = "needs llc-22 and the corpus"]
fn damaged_files_give_a_result_or_a_diagnostic() {
    if std::env::var_os(IS_LIMITED).is_none() {
        let mut limited = Command::new("sh");
        limited.args(["-c", &format!("{LIMITS} && exec \"$@\""), "sh"]).arg(std::env::current_exe().unwrap());
        limited
            .args(["--ignored", "--nocapture", "damage::damaged_files"])
            .envs([(IS_LIMITED, "1"), ("RAYON_NUM_THREADS", "1")]);
        let output = limited.output().unwrap();
        let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        println!("{report}");
        return assert!(output.status.success() && report.contains("1 passed"), "{}", output.status);
    }
    let random = &mut Rng::with_seed(std::env::var("EGGSEL_SEED").map_or(8, |seed| seed.parse().unwrap()));
    for (kind, refused, cases) in
        [("MIR", damage_mir(random), MIR_CASES), ("rule", damage_rules(random), RULE_CASES)]
    {
        println!("{cases} {kind} files: {} results and {refused} diagnostics", cases - refused);
        assert!((cases / 10..cases - cases / 20).contains(&refused));
    }
}
