//! Functions that a plausible but wrong rule miscompiles. Read a changed snapshot against the `; why:`
//! line that it starts with.

mod common;

use eggsel::{Effort, Selector, Strategy};

#[test]
fn traps_select_as_reviewed() {
    let selector = Selector::new();
    for path in common::files("tests/traps", "mir") {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let source = std::fs::read_to_string(path.with_extension("ll")).unwrap();
        let why = source.lines().find(|line| line.starts_with("; why:")).unwrap();
        let selection = selector.select(name, &std::fs::read_to_string(&path).unwrap()).unwrap();
        let snapshot = format!("{why}\n{}", common::body(selection.mir()));
        insta::with_settings!({ snapshot_path => "traps", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, snapshot);
        });
    }
}

#[test]
fn no_effort_costs_more_than_greedy() {
    let greedy = Selector::new().with_strategy(Strategy::Greedy);
    let selectors = [Effort::Fast, Effort::Default].map(|effort| Selector::new().with_effort(effort));
    let mut wins = 0;
    for path in [common::files("tests/traps", "mir"), common::files("benches/inputs", "mir")].concat() {
        let text = std::fs::read_to_string(&path).unwrap();
        let cost = |selector: &Selector| selector.select("input", &text).unwrap().cost();
        let baseline = cost(&greedy);
        for selector in &selectors {
            assert!(cost(selector) <= baseline, "{}", path.display());
            wins += usize::from(cost(selector) < baseline);
        }
    }
    assert!(wins > 0);
}
