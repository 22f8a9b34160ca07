//! The properties that start from LLVM IR, and end with HLX packets.

use std::sync::LazyLock;

use super::{Fault, OPTIONS, fault_in};
use crate::arch::hlx::{Convention, generate};
use crate::llvm::translate::translate;
use crate::verify::generate::shrink_bytes;
use crate::{Effort, Selector, Strategy};

/// One for each of [`OPTIONS`].
static SELECTORS: LazyLock<[Selector; 3]> = LazyLock::new(|| {
    let selector = || Selector::new().with_cpu("hexagonv85");
    [selector().with_strategy(Strategy::Greedy), selector().with_effort(Effort::Fast), selector()]
});

/// The packets of a generated HLX program do what it does. A program that shows a fault is shrunk.
pub fn hlx_program(data: &[u8]) {
    if let Some(report) = find_fault(data) {
        panic!("{report}");
    }
}

/// Any text gives a result or a diagnostic, as LLVM IR.
pub fn ir_reader(data: &[u8]) {
    if let Ok(translation) = translate(&String::from_utf8_lossy(data), &Convention) {
        _ = SELECTORS[2].select("fuzzed", &translation.mir);
    }
}

/// The first byte picks the selector and the seed.
fn find_fault(data: &[u8]) -> Option<String> {
    let (&settings, bytes) = data.split_first()?;
    let index = usize::from(settings % 4).min(2);
    let fault_in = |text: &str| match translate(text, &Convention) {
        Ok(translation) => fault_in(&SELECTORS[index], &translation.mir, settings.into()),
        Err(error) => Some((Fault::NotSelected(error.kind()), error.to_string())),
    };
    let (kind, _) = fault_in(&generate::program(bytes))?;
    let fails = |text: &str| fault_in(text).is_some_and(|(other, _)| other == kind);
    let small = shrink_bytes(bytes, generate::program, fails);
    Some(format!("; --cpu hexagonv85 {}\n{small}\n{}", OPTIONS[index], fault_in(&small)?.1))
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::super::tests::{damaged, random_bytes};
    use super::*;

    /// `EGGSEL_SEED` gives other programs.
    #[test]
    fn generated_programs_become_correct_packets() {
        let seed = std::env::var("EGGSEL_SEED").map_or(6, |seed| seed.parse().unwrap());
        let mut random = fastrand::Rng::with_seed(seed);
        let programs: Vec<_> = (0..60).map(|_| random_bytes(&mut random)).collect();
        let faults: Vec<_> = programs.par_iter().filter_map(|bytes| find_fault(bytes)).collect();
        assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    }

    #[test]
    fn damaged_ir_gives_a_result_or_a_diagnostic() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let text = generate::program(&random_bytes(&mut random));
            ir_reader(damaged(&text, &mut random).as_bytes());
        }
    }
}
