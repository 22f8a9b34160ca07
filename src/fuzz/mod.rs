//! The properties that `fuzz/` drives with a fuzzer, and `cargo test` with seeded bytes. Each panics on a fault.
//!
//! This module exists only with the `fuzzing` feature, and is no part of the stable API.

#[cfg(test)]
mod analyses;
#[cfg(all(test, target_os = "linux"))]
mod damage;
mod hlx;

use std::hash::BuildHasher;
use std::sync::LazyLock;

use crate::arch::amdgpu::generate;
use crate::compile::Driver;
use crate::error::Result;
use crate::rules::lang::{self, Loader};
use crate::verify::check::{TrialSettings, Verdict, check_final, read_assembly, select_and_check};
use crate::{Effort, Selection, Selector, Strategy};

pub use hlx::{hlx_program, ir_reader};

const PROCESSORS: [(&str, u16); 5] =
    [("gfx1100", 32), ("gfx942", 64), ("gfx1200", 32), ("gfx900", 64), ("gfx1030", 32)];

const OPTIONS: [&str; 3] = ["--selector greedy", "--effort fast", "--effort default"];

/// For each processor, one for each of [`OPTIONS`].
static SELECTORS: LazyLock<[[Selector; 3]; PROCESSORS.len()]> = LazyLock::new(|| {
    PROCESSORS.map(|(cpu, _)| {
        let selector = || Selector::new().with_cpu(cpu);
        [selector().with_strategy(Strategy::Greedy), selector().with_effort(Effort::Fast), selector()]
    })
});

/// One with all lanes and tame values, and one with some lanes off and wilder values.
const TRIALS: u32 = 2;

/// A generated program is selected by the greedy selector and by the e-graph, and both results do what
/// it does. A program that shows a fault is shrunk, and saved in the current folder's `artifacts/`.
pub fn program(data: &[u8]) {
    if let Some((program, fault)) = find_fault(data) {
        let path = format!("artifacts/fault-{:016x}.mir", rustc_hash::FxBuildHasher.hash_one(&program));
        let saved = std::fs::create_dir_all("artifacts").and_then(|()| std::fs::write(&path, &program));
        panic!(
            "{program}\n{fault}\n{}",
            saved.map_or_else(|error| format!("not saved: {error}"), |()| format!("saved as {path}"))
        );
    }
}

/// Returns the shrunk program, and what is wrong with its code. The first byte picks the processor,
/// the effort and the seed.
fn find_fault(data: &[u8]) -> Option<(String, String)> {
    let (&settings, bytes) = data.split_first()?;
    let (processor, effort) =
        (usize::from(settings) % PROCESSORS.len(), if settings & 6 == 0 { 1 } else { 2 });
    let ((cpu, lanes), selectors) = (PROCESSORS[processor], &SELECTORS[processor]);
    let text = generate::program(bytes, lanes);
    [0, effort].into_iter().find_map(|index| {
        let fault_in = |text: &str| fault_in(&selectors[index], text, settings.into());
        let (kind, _) = fault_in(&text)?;
        let small =
            generate::shrink(bytes, lanes, |text| fault_in(text).is_some_and(|(other, _)| other == kind));
        let report = fault_in(&small)?.1;
        Some((format!("# --cpu {cpu} {}\n{small}", OPTIONS[index]), report))
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fault {
    NotSelected(crate::ErrorKind),
    NotChecked,
    Mismatch,
}

/// The verdict on the final assembly of each function of `generic`.
fn check_after_llc(
    selector: &Selector,
    generic: &str,
    selection: &Selection,
    seed: u64,
) -> Result<Vec<(String, Verdict)>> {
    static DRIVER: LazyLock<Driver> = LazyLock::new(|| Driver::new(Selector::new(), None, None));
    let (assembly, settings) =
        (DRIVER.finish(selection)?, TrialSettings { seed, trials: TRIALS, is_foreign: false });
    let code = read_assembly("llc's assembly", &assembly)?;
    check_final(selector, generic, None, &*code, &[], settings)
}

/// With `EGGSEL_AFTER_LLC` set, the code that passes as it is selected is also checked as final assembly.
fn verdict_on(selector: &Selector, program: &str, seed: u64) -> Result<Verdict> {
    let verdict = select_and_check(selector, program, seed, TRIALS)?;
    if std::env::var_os("EGGSEL_AFTER_LLC").is_none() {
        return Ok(verdict);
    }
    let verdicts = check_after_llc(selector, program, &selector.select("the input", program)?, seed)?;
    Ok(verdicts.into_iter().map(|(_, verdict)| verdict).fold(verdict, Verdict::worse))
}

fn fault_in(selector: &Selector, program: &str, seed: u64) -> Option<(Fault, String)> {
    match verdict_on(selector, program, seed) {
        Ok(Verdict::Passed(_)) => None,
        Ok(Verdict::NotChecked(reason)) => Some((Fault::NotChecked, reason)),
        Ok(Verdict::Mismatch(report)) => Some((Fault::Mismatch, report)),
        Err(error) => Some((Fault::NotSelected(error.kind()), error.to_string())),
    }
}

/// The rule that `data` picks holds on the values that it picks.
pub fn rule(data: &[u8]) {
    crate::verify::prove::fuzz_rule(data);
}

/// Any text gives a result or a diagnostic.
pub fn mir_reader(data: &[u8]) {
    _ = SELECTORS[0][2].select("fuzzed", &String::from_utf8_lossy(data));
}

/// Any rule file gives a result or a diagnostic.
pub fn rule_reader(data: &[u8]) {
    thread_local! {
        static BUILT_IN: Loader = Loader::start("amdgpu", "gfx1100", &[]).expect("the built-in files load");
    }
    let text = String::from_utf8_lossy(data).into_owned();
    let source = lang::SourceFile { name: "fuzzed".into(), text: text.clone().into() };
    let is_valid = BUILT_IN.with(Loader::clone).finish(&[source]).is_ok();
    // Selecting reads the built-in files again, so only a share of the valid files go on to that.
    if is_valid && rustc_hash::FxBuildHasher.hash_one(data) >> 60 == 0 {
        _ = Selector::new()
            .with_rules("fuzzed", text)
            .select("saxpy", include_str!("../../examples/saxpy.mir"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    pub fn random_bytes(random: &mut fastrand::Rng) -> Vec<u8> {
        (0..500).map(|_| random.u8(..)).collect()
    }

    #[test]
    fn generated_programs_are_selected_correctly() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            if let Some((program, fault)) = find_fault(&random_bytes(&mut random)) {
                panic!("{program}\n{fault}");
            }
        }
    }

    /// What `eggsel check --after-llc` does. `EGGSEL_SEED` gives other programs.
    #[test]
    #[ignore = "needs llc-22"]
    fn generated_programs_survive_llc() {
        let seed = std::env::var("EGGSEL_SEED").map_or(4, |seed| seed.parse().unwrap());
        let mut random = fastrand::Rng::with_seed(seed);
        for ((cpu, lanes), [.., selector]) in PROCESSORS.into_iter().zip(&*SELECTORS) {
            let program = |number| {
                generate::program(&random_bytes(&mut random), lanes)
                    .replace("name: generated", &format!("name: program{number}"))
            };
            let generic: String = (0..200).map(program).collect();
            let selection = selector.select("generated", &generic).unwrap();
            let verdicts = check_after_llc(selector, &generic, &selection, seed).unwrap();
            assert_eq!(verdicts.len(), 200);
            for (name, verdict) in verdicts {
                assert!(matches!(verdict, Verdict::Passed(_)), "{name} for {cpu}: {verdict:?}");
            }
        }
    }

    #[test]
    fn a_wrong_rule_is_caught_and_its_program_shrunk() {
        let wrong = "(version 1) (simplify wrong (umin:32 ?x ?y) => (smin ?x ?y))";
        let selector = Selector::new().with_cpu("gfx1100").with_rules("wrong", wrong);
        let fails = |text: &str| matches!(fault_in(&selector, text, 0), Some((Fault::Mismatch, _)));
        let mut random = fastrand::Rng::with_seed(2);
        let bytes =
            (0..2000).map(|_| random_bytes(&mut random)).find(|bytes| fails(&generate::program(bytes, 32)));
        let small = generate::shrink(&bytes.unwrap(), 32, fails);
        assert!(fails(&small) && small.matches(" G_").count() <= 20, "{small}");
    }

    /// `text` cut short, without one line, or with one word in place of another.
    pub fn damaged(text: &str, random: &mut fastrand::Rng) -> String {
        let separator = if random.bool() { '\n' } else { ' ' };
        let mut pieces: Vec<&str> = text.split(separator).collect();
        let [at, other] = [(); 2].map(|()| random.usize(..pieces.len()));
        match random.u8(..4) {
            0 => pieces.truncate(at),
            1 => _ = pieces.remove(at),
            _ => pieces[at] = pieces[other],
        }
        pieces.join(&separator.to_string())
    }

    #[test]
    fn damaged_rules_give_a_result_or_a_diagnostic() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..100 {
            rule_reader(damaged(include_str!("../../rewrites/combine/bitwise.lisp"), &mut random).as_bytes());
        }
    }

    #[test]
    fn damaged_mir_gives_a_result_or_a_diagnostic() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut refused = 0;
        for case in 0..1500 {
            let generated = generate::program(&random_bytes(&mut random)[..200], 32);
            let text = damaged(
                if case % 5 == 0 { include_str!("../../examples/saxpy.mir") } else { &generated },
                &mut random,
            );
            if let Err(error) = SELECTORS[0][2].select("damaged", &text) {
                assert!(error.to_string().contains("--> damaged"), "{error}");
                refused += 1;
            }
        }
        assert!(refused > 500);
    }
}
