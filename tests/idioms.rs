//! Short idioms stay short, and right. Each function in `tests/idioms/` states its length on gfx1100.

mod common;

use common::{eggsel, files};

/// Without waits and hints, and with both halves of a dual instruction.
fn length(assembly: &str, function: &str) -> usize {
    let code = assembly.split(&format!("\n{function}:")).nth(1).unwrap().split("\ts_setpc").next().unwrap();
    let instructions = code.lines().filter_map(|line| line.strip_prefix('\t'));
    let is_counted = |line: &&str| {
        !["s_wait", "s_delay", "s_nop", "s_clause", ".", ";"].iter().any(|it| line.starts_with(it))
    };
    instructions.filter(is_counted).map(|line| line.split("::").count()).sum()
}

#[test]
#[ignore = "needs llc-22"]
fn no_idiom_grows() {
    for path in files("tests/idioms", "ll") {
        let source = std::fs::read_to_string(&path).unwrap();
        let assembly = eggsel(&["compile", "-", "--cpu", "gfx1100"], &source).succeeded();
        assert_eq!(source.matches("; at most ").count(), source.matches("\ndefine ").count());
        for case in source.split("; at most ").skip(1) {
            let bound: usize = case.lines().next().unwrap().parse().unwrap();
            let name = case.split('@').nth(1).unwrap().split('(').next().unwrap();
            assert!((1..=bound).contains(&length(&assembly, name)), "{name}:\n{assembly}");
        }
    }
}

#[test]
#[ignore = "needs llc-22"]
fn each_idiom_compiles_and_runs_right_on_every_processor() {
    for cpu in ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200"] {
        for path in files("tests/idioms", "ll") {
            eggsel(&["compile", path.to_str().unwrap(), "--cpu", cpu], "").succeeded();
        }
        let report = eggsel(&["check", "tests/idioms", "--cpu", cpu, "--after-llc"], "").succeeded();
        assert!(report.contains(" 0 mismatched, 0 not checked, 0 not selected"), "{cpu}: {report}");
    }
}
