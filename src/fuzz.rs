//! The properties that `fuzz/` drives with a fuzzer, and `cargo test` with seeded bytes. Each panics on a fault.
//!
//! This module exists only with the `fuzzing` feature, and is no part of the stable API.

use std::sync::LazyLock;

use crate::{Effort, Selector, Strategy, generate};

const PROCESSORS: [(&str, u16); 2] = [("gfx1100", 32), ("gfx942", 64)];

/// For each processor: greedy, and then the e-graph at each effort.
static SELECTORS: LazyLock<[[Selector; 3]; 2]> = LazyLock::new(|| {
    PROCESSORS.map(|(cpu, _)| {
        let selector = || Selector::new().with_cpu(cpu);
        [selector().with_strategy(Strategy::Greedy), selector().with_effort(Effort::Fast), selector()]
    })
});

/// Any text gives a result or a diagnostic.
pub fn mir_reader(data: &[u8]) {
    _ = SELECTORS[0][2].select("fuzzed", &String::from_utf8_lossy(data));
}

/// Any rule file gives a result or a diagnostic.
pub fn rule_reader(data: &[u8]) {
    let selector = Selector::new().with_rules("fuzzed", String::from_utf8_lossy(data));
    _ = selector.select("saxpy", include_str!("../examples/saxpy.mir"));
}

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    #[ignore = "scratch"]
    fn scratch() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut kinds = std::collections::BTreeMap::<String, (usize, String)>::new();
        let mut all = [String::new(), String::new()];
        for case in 0..3000 {
            let bytes: Vec<u8> = (0..600).map(|_| random.u8(..)).collect();
            let lanes = PROCESSORS[case % 2].1;
            let selector = &SELECTORS[case % 2][case / 2 % 3];
            match selector.select("x", &generate::program(&bytes, lanes)) {
                Ok(s) => {
                    if case < 900 {
                        all[case % 2].push_str(&s.mir().replace("name: generated", &format!("name: f{case}")))
                    }
                }
                Err(e) => {
                    let e = e.to_string();
                    let key = format!("{} {}", e.lines().next().unwrap(), e.lines().last().unwrap());
                    kinds
                        .entry(key)
                        .or_insert_with(|| {
                            (0, generate::shrink(&bytes, lanes, |t| selector.select("x", t).is_err()))
                        })
                        .0 += 1
                }
            }
        }
        for (k, (n, t)) in kinds {
            println!("{n} {k}\n{}", if t.len() < 900 { &t[60..] } else { "" });
        }
        std::fs::write("/tmp/w/g0.mir", &all[0]).unwrap();
        std::fs::write("/tmp/w/g1.mir", &all[1]).unwrap();
    }
}
