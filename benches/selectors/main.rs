//! The e-graph selector against the greedy one: the cost of their code, and their time on one thread.
//!
//! `EGGSEL_CORPUS` may name a folder of IR or generic MIR, and `EGGSEL_CPU` its processor.

mod inputs;

use std::env;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput};
use eggsel::{Effort, Figures, Selection, Selector, Strategy};

use inputs::Input;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const BLOCK_SIZES: [usize; 4] = [16, 128, 1024, 8192];
/// The table of stages gives the least of this many runs.
const RUNS: usize = 5;

struct Contest {
    input: Input,
    selectors: [(&'static str, Selector); 3],
}

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    // `cargo test` runs each benchmark once, to see that it works.
    let is_timed = env::args().any(|argument| argument == "--bench");
    let mut inputs = inputs::bundled()?;
    for &size in &BLOCK_SIZES[..if is_timed { BLOCK_SIZES.len() } else { 1 }] {
        inputs.extend(inputs::blocks(size)?);
    }
    inputs.sort_by(|a, b| a.cpu.cmp(&b.cpu));
    if let Some(folder) = env::var_os("EGGSEL_CORPUS").filter(|_| is_timed) {
        let cpu = env::var("EGGSEL_CPU").unwrap_or_else(|_| inputs::AMDGPU.into());
        inputs.push(inputs::corpus(folder.as_ref(), &cpu)?);
    }
    let base = Selector::new();
    let contests: Vec<_> = inputs.into_iter().map(|input| Contest::new(input, &base)).collect();
    print_costs(&contests)?;
    print_loop_packets(&contests)?;
    print_stages(&contests, if is_timed { RUNS } else { 1 })?;

    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .sample_size(10)
        .configure_from_args();
    for contest in &contests {
        let mut group = criterion.benchmark_group(&contest.input.name);
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(contest.size()?));
        for (name, selector) in &contest.selectors {
            group.bench_function(*name, |bench| bench.iter(|| contest.select(selector)));
        }
        group.finish();
    }
    criterion.final_summary();
    Ok(())
}

impl Contest {
    /// Clones of `base` share its tables.
    fn new(input: Input, base: &Selector) -> Self {
        let selector = || base.clone().with_cpu(&input.cpu);
        let selectors = [
            ("greedy", selector().with_strategy(Strategy::Greedy)),
            ("fast", selector().with_effort(Effort::Fast)),
            ("default", selector()),
        ];
        Self { input, selectors }
    }

    fn select(&self, selector: &Selector) -> Result<Vec<Selection>> {
        self.input.files.iter().map(|text| Ok(selector.select(&self.input.name, text)?)).collect()
    }

    fn sum(&self, selector: &Selector, figure: fn(&Figures) -> u64) -> Result<u64> {
        Ok(self.select(selector)?.iter().map(|selection| figure(selection.figures())).sum())
    }

    fn size(&self) -> Result<u64> {
        self.sum(&self.selectors[0].1, |figures| figures.generic_instructions as u64)
    }
}

fn print_costs(contests: &[Contest]) -> Result<()> {
    println!("{:28}{:>10}{:>10}{:>10}{:>10}  default/greedy", "cost", "size", "greedy", "fast", "default");
    for contest in contests {
        let costs =
            contest.selectors.each_ref().map(|(_, selector)| contest.sum(selector, |figures| figures.cost));
        let [greedy, fast, default] = costs;
        let (greedy, fast, default) = (greedy?, fast?, default?);
        let (name, size, ratio) = (&contest.input.name, contest.size()?, default as f64 / greedy as f64);
        println!("{name:28}{size:10}{greedy:10}{fast:10}{default:10}{ratio:16.3}");
    }
    Ok(())
}

fn print_loop_packets(contests: &[Contest]) -> Result<()> {
    println!("\n{:38}{:>10}{:>10}{:>10}", "packets in the innermost loop", "greedy", "fast", "default");
    for Contest { input, .. } in contests.iter().filter(|contest| contest.input.cpu == inputs::HLX) {
        let options: [&[&str]; 3] = [&["--selector", "greedy"], &["--effort", "fast"], &[]];
        if input.files.iter().any(|text| text.contains("G_PHI")) {
            let [greedy, fast, default] = options.map(|options| input.loop_packets(options));
            println!("{:38}{:10}{:10}{:10}", input.name, greedy?, fast?, default?);
        }
    }
    Ok(())
}

fn print_stages(contests: &[Contest], runs: usize) -> Result<()> {
    let first = contests[0].select(&contests[0].selectors[0].1)?;
    let stages: Vec<_> = first[0].times().map(|(stage, _)| format!("{stage:>9}")).collect();
    println!("\n{:36}{}{:>9}", "microseconds a generic instruction", stages.concat(), "all");
    for contest in contests {
        let size = contest.size()? as f64;
        for (name, selector) in &contest.selectors {
            let mut least = vec![f64::INFINITY; stages.len()];
            for _ in 0..runs {
                let selections = contest.select(selector)?;
                for (stage, least) in least.iter_mut().enumerate() {
                    let time: Duration =
                        selections.iter().filter_map(|each| Some(each.times().nth(stage)?.1)).sum();
                    *least = least.min(time.as_secs_f64() * 1e6 / size);
                }
            }
            let cells: String = least.iter().map(|time| format!("{time:9.2}")).collect();
            println!("{:28}{name:8}{cells}{:9.2}", contest.input.name, least.iter().sum::<f64>());
        }
    }
    println!();
    Ok(())
}
