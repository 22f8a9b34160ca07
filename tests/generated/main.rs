//! Takes small generated functions through `eggsel compile`, the assembler and `eggsel check --after-llc`.
//!
//! It runs the commands themselves, so llc gets exactly the flags that it gets from a user. `fuzz/README.md` says
//! how to run more functions, or others.

mod booleans;
#[path = "../common/mod.rs"]
mod common;
mod function;
mod values;

use std::fs;
use std::path::Path;
use std::process::Command;

use rayon::prelude::*;

use common::{eggsel, run};
use function::Function;
use values::Generator;

/// Each with the lanes of its waves.
const PROCESSORS: [(&str, u32); 5] =
    [("gfx900", 64), ("gfx942", 64), ("gfx1030", 32), ("gfx1100", 32), ("gfx1200", 32)];
/// Functions in one module. Starting eggsel and llc takes as long as some dozens of them.
const BATCH: usize = 200;
const TRIPLE: &str = "amdgcn-amd-amdhsa";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    NotCompiled,
    NotAssembled,
    Mismatch,
    NotChecked,
    /// The function is poison, or undefined, on all the values that were tried. That is no fault of eggsel's.
    Undefined,
}

struct Fault {
    /// The position of the function among those that were judged together.
    index: usize,
    kind: Kind,
    report: String,
}

/// One processor, and more options for eggsel.
#[derive(Clone, Copy)]
struct Judge<'j> {
    cpu: &'j str,
    options: &'j [&'j str],
}

/// The function of this number, which depends on nothing but the arguments.
fn generate(seed: u64, number: usize, lanes: u32) -> Function {
    let random = fastrand::Rng::with_seed(fastrand::Rng::with_seed(seed).u64(..) ^ number as u64).fork();
    let mut generator = Generator::new(random, lanes);
    let mut function =
        if generator.one_in(4) { booleans::function(generator) } else { generator.computation() };
    function.remove_dead_code();
    function
}

impl Judge<'_> {
    fn module(self, functions: &[Function]) -> String {
        let texts = functions.iter().enumerate().map(|(index, function)| function.text(&format!("f{index}")));
        format!(
            "; cpu: {}\ntarget triple = \"{TRIPLE}\"\n\n{}",
            self.cpu,
            texts.collect::<Vec<_>>().join("\n")
        )
    }

    /// The fault of each function that has one, in order.
    fn faults(self, functions: &[Function]) -> Vec<Fault> {
        match self.together(functions) {
            Ok(faults) => faults,
            Err((kind, report)) if functions.len() == 1 => vec![Fault { index: 0, kind, report }],
            Err((kind, report)) => {
                let (front, back) = functions.split_at(functions.len() / 2);
                let moved = |fault: Fault| Fault { index: fault.index + front.len(), ..fault };
                let faults: Vec<_> =
                    self.faults(front).into_iter().chain(self.faults(back).into_iter().map(moved)).collect();
                assert!(!faults.is_empty(), "{kind:?} only in company: {report}\n{}", self.module(functions));
                faults
            }
        }
    }

    /// An error is a failure of the whole module, which some function of it causes.
    fn together(self, functions: &[Function]) -> Result<Vec<Fault>, (Kind, String)> {
        let module = self.module(functions);
        let compiled = eggsel(&[&["compile", "-", "-j1"], self.options].concat(), &module);
        if compiled.status != 0 {
            return Err((Kind::NotCompiled, compiled.stderr));
        }
        let options = [&format!("-triple={TRIPLE}"), &format!("-mcpu={}", self.cpu), "-filetype=null"];
        let assembled = run(Command::new("llvm-mc-22").args(options), &compiled.stdout);
        if assembled.status != 0 {
            return Err((Kind::NotAssembled, assembled.stderr));
        }
        let checked = eggsel(&[&["check", "-", "-j1", "--after-llc"], self.options].concat(), &module);
        let (mut faults, mut passed) = (Vec::<Fault>::new(), None);
        for line in checked.stdout.lines() {
            if let Some((verdict, rest)) = line.split_once(": -: `f") {
                let kind = match verdict {
                    "mismatch" => Kind::Mismatch,
                    _ if rest.contains("leaves every result open") || rest.contains("depends on poison") => {
                        Kind::Undefined
                    }
                    _ => Kind::NotChecked,
                };
                let index = rest.split('`').next().unwrap().parse().unwrap();
                faults.push(Fault { index, kind, report: format!("{line}\n") });
            } else if let Some((count, _)) = line.split_once(" passed, ") {
                passed = count.parse::<usize>().ok();
            } else if let Some(last) = faults.last_mut().filter(|_| line.starts_with(' ')) {
                last.report += &format!("{line}\n");
            }
        }
        match passed.map(|passed| passed + faults.len()) == Some(functions.len()) {
            true => Ok(faults),
            false => Err((Kind::NotChecked, checked.stdout + &checked.stderr)),
        }
    }

    /// The smallest function found that has a fault of this kind, and the report on it.
    fn shrink(self, mut function: Function, Fault { kind, mut report, .. }: Fault) -> (Function, String) {
        loop {
            let smaller = function.smaller();
            // A fault that stops the whole module takes a run for each function, so those are tried in turn.
            let together = if kind == Kind::Mismatch { smaller.len().max(1) } else { 1 };
            let first = smaller.chunks(together).find_map(|chunk| {
                let fault = self.faults(chunk).into_iter().find(|fault| fault.kind == kind)?;
                Some((chunk[fault.index].clone(), fault.report))
            });
            match first {
                Some(better) => (function, report) = better,
                None => return (function, report),
            }
        }
    }

    /// Saves the shrunk function, with the report as a comment.
    fn save(self, function: Function, fault: Fault, path: &Path) {
        let (small, report) = self.shrink(function, fault);
        let comments: String = report.lines().map(|line| format!("; {line}\n")).collect();
        fs::write(path, format!("{}\n{comments}", self.module(&[small]))).unwrap();
    }
}

fn number_from_environment(name: &str, default: u64) -> u64 {
    std::env::var(name)
        .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

#[test]
#[ignore = "needs llc-22"]
fn small_functions_compile_and_pass_after_llc() {
    let (count, seed) =
        (number_from_environment("EGGSEL_COUNT", 500) as usize, number_from_environment("EGGSEL_SEED", 0));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("generated");
    fs::create_dir_all(&folder).unwrap();
    // Function n is for processor n modulo 5, whatever the count is.
    let numbers: Vec<Vec<usize>> =
        (0..PROCESSORS.len()).map(|first| (first..count).step_by(PROCESSORS.len()).collect()).collect();
    let batches: Vec<&[usize]> = numbers.iter().flat_map(|numbers| numbers.chunks(BATCH)).collect();
    let judge_batch = |numbers: &&[usize]| -> Vec<Kind> {
        let (cpu, lanes) = PROCESSORS[numbers[0] % PROCESSORS.len()];
        let judge = Judge { cpu, options: &[] };
        let functions: Vec<_> = numbers.iter().map(|&number| generate(seed, number, lanes)).collect();
        let told = |fault: Fault| {
            let (kind, path) = (fault.kind, folder.join(format!("{seed}-{}-{cpu}.ll", numbers[fault.index])));
            if kind != Kind::Undefined {
                judge.save(functions[fault.index].clone(), fault, &path);
                println!("{kind:?}: {}", path.display());
            }
            kind
        };
        judge.faults(&functions).into_iter().map(told).collect()
    };
    let faults: Vec<_> = batches.par_iter().with_max_len(1).flat_map_iter(judge_batch).collect();
    let undefined = faults.iter().filter(|&&kind| kind == Kind::Undefined).count();
    let (passed, failed) = (count - faults.len(), faults.len() - undefined);
    println!("{passed} passed, {failed} failed, {undefined} compiled but have no defined result");
    assert_eq!(failed, 0, "the functions that fail are in {}", folder.display());
    assert!(passed > 100 * undefined, "too few functions have a defined result");
}

#[test]
#[ignore = "needs llc-22"]
fn a_wrong_rule_is_caught_and_its_function_shrunk() {
    let rules = tempfile::NamedTempFile::new().unwrap();
    fs::write(&rules, "(version 1) (simplify wrong (umin:16 ?x ?y) => (smin ?x ?y))").unwrap();
    let judge = Judge { cpu: "gfx1100", options: &["--rules", rules.path().to_str().unwrap()] };
    let has_minimum = |function: &Function| function.text("f").contains("i16 @llvm.umin");
    let functions: Vec<_> =
        (0..).map(|number| generate(0, number, 32)).filter(has_minimum).take(10).collect();
    let fault = judge.faults(&functions).into_iter().find(|fault| fault.kind == Kind::Mismatch).unwrap();
    let (small, _) = judge.shrink(functions[fault.index].clone(), fault);
    assert!(has_minimum(&small) && small.lines.len() == 1, "{}", small.text("f"));
}
