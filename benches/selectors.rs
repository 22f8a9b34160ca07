//! The e-graph selector against the greedy one: the cost of their code, and their time on one thread.

use criterion::{BenchmarkId, Criterion, Throughput};
use eggsel::{Effort, Selector, Strategy};

const INPUTS: [(&str, &str); 3] = [
    ("blur", include_str!("inputs/blur.mir")),
    ("escape", include_str!("inputs/escape.mir")),
    ("hash", include_str!("inputs/hash.mir")),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let selectors = [
        ("greedy", Selector::new().with_strategy(Strategy::Greedy)),
        ("fast", Selector::new().with_effort(Effort::Fast)),
        ("default", Selector::new()),
    ];

    println!("{:8}{}", "cost", selectors.each_ref().map(|(name, _)| format!("{name:>9}")).concat());
    for (input, text) in INPUTS {
        print!("{input:8}");
        for (_, selector) in &selectors {
            print!("{:9}", selector.select(input, text)?.cost());
        }
        println!();
    }

    let mut criterion = Criterion::default().configure_from_args();
    for (input, text) in INPUTS {
        let instructions = text.lines().filter(|line| line.contains("G_")).count();
        let mut group = criterion.benchmark_group(input);
        group.throughput(Throughput::Elements(instructions as u64));
        for (name, selector) in &selectors {
            group.bench_function(BenchmarkId::from_parameter(name), |bench| {
                bench.iter(|| selector.select(input, text))
            });
        }
        group.finish();
    }
    criterion.final_summary();
    Ok(())
}
