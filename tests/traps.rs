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

#[test]
fn asking_for_the_greedy_cost_changes_no_code() {
    for path in common::files("benches/inputs", "mir") {
        let text = std::fs::read_to_string(&path).unwrap();
        let [with, without, greedy] = [
            Selector::new(),
            Selector::new().with_greedy_cost(false),
            Selector::new().with_strategy(Strategy::Greedy),
        ]
        .map(|selector| selector.select("input", &text).unwrap());
        assert!(with.mir() == without.mir(), "{}", path.display());
        assert_eq!(with.figures().greedy_cost, greedy.cost(), "{}", path.display());
    }
}

#[test]
#[ignore = "needs llc-22, and the corpus in EGGSEL_CORPUS"]
fn no_function_of_a_corpus_sample_costs_more_than_greedy() {
    let stride = std::env::var("EGGSEL_CORPUS_STRIDE").map_or(16, |stride| stride.parse().unwrap());
    let corpus = std::fs::read_dir(std::env::var("EGGSEL_CORPUS").unwrap()).unwrap();
    let mut paths: Vec<_> =
        corpus.flat_map(|suite| common::files(suite.unwrap().path().to_str().unwrap(), "ll")).collect();
    paths.sort();
    let compiler = eggsel::Compiler::new(Selector::new().with_cpu("gfx1100"));
    let mut large = 0;
    for path in paths.iter().step_by(stride) {
        let compiled =
            compiler.compile("input.ll", std::fs::read(path).unwrap(), eggsel::Product::SelectedMir).unwrap();
        for (name, figures) in compiled.selection.functions() {
            assert!(figures.cost <= figures.greedy_cost, "{name} in {}", path.display());
            large += usize::from(figures.generic_instructions > 100);
        }
    }
    assert!(large > 10);
}
