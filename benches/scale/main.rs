//! Processor time and memory for each instruction, as a function grows tenfold. It fails if either doubles,
//! or if `compile` takes twice as long as llc on a large switch or deeply nested branches.
//!
//! Each run is the whole command in a process of its own, which reads its figures from Linux's `/proc`.
//! An argument keeps only the shapes whose names contain it.

mod against_llc;
mod shapes;

use std::process::{Command, ExitCode};
use std::{env, fs};

use against_llc::{KERNELS, MAX_RATIO};
use shapes::{MODULE, SHAPES, Shape};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// That of the command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Set in a child process.
const AS_COMMAND: &str = "EGGSEL_SCALE_CHILD";
/// A function of this size shows what every run costs.
const TINY: usize = 10;
const SIZES: [usize; 2] = [3_000, 30_000];
const MODULE_SIZE: usize = 1_000_000;
const MODULE_BYTES: f64 = (1 << 30) as f64;
const RUNS: usize = 3;

#[derive(Clone, Copy)]
struct Usage {
    microseconds: f64,
    bytes: f64,
}

fn main() -> Result<ExitCode> {
    if env::var_os(AS_COMMAND).is_some() {
        let status = eggsel::run_command_line();
        let Usage { microseconds, bytes } = Usage::own()?;
        println!("{microseconds} {bytes}");
        return Ok(status);
    }
    // `cargo test` only sees that each shape can be selected.
    if !env::args().any(|argument| argument == "--bench") {
        SHAPES.iter().chain([&MODULE]).try_for_each(|shape| measure(shape, TINY, 1).map(drop))?;
        KERNELS.iter().try_for_each(|kernel| kernel.ratio(TINY, 1).map(drop))?;
        return Ok(ExitCode::SUCCESS);
    }
    let filter = env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let mut holds = true;
    println!("{:20}{:>18}{:>26}", "for each instruction", "microseconds", "bytes");
    println!("{:20}{1:>9}{2:>9}{3:>8}{1:>9}{2:>9}{3:>8}", "", SIZES[0], SIZES[1], "ratio");
    for shape in SHAPES.iter().filter(|shape| shape.name.contains(&filter)) {
        let base = measure(shape, TINY, RUNS)?;
        let [small, large] = SIZES.map(|size| measure(shape, size, RUNS).map(|all| all.share(base, size)));
        let (small, large) = (small?, large?);
        print!("{:20}", shape.name);
        for (small, large) in [(small.microseconds, large.microseconds), (small.bytes, large.bytes)] {
            print!("{small:9.1}{large:9.1}{:8.2}", large / small);
            holds &= large <= 2.0 * small;
        }
        println!();
    }
    if MODULE.name.contains(&filter) {
        let Usage { microseconds, bytes } = measure(&MODULE, MODULE_SIZE, 1)?;
        let (seconds, mebibytes) = (microseconds / 1e6, bytes / f64::from(1 << 20));
        println!("a module of {MODULE_SIZE} instructions: {seconds:.1} s, {mebibytes:.0} MiB");
        holds &= bytes <= MODULE_BYTES;
    }
    for kernel in KERNELS.iter().filter(|kernel| kernel.name.contains(&filter)) {
        let ratio = kernel.ratio(kernel.size, 2 * RUNS)?;
        println!("{} of {}: {ratio:.2} times llc's processor time", kernel.name, kernel.size);
        holds &= ratio <= MAX_RATIO;
    }
    Ok(if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The least of several `runs`.
fn measure(shape: &Shape, size: usize, runs: usize) -> Result<Usage> {
    let folder = tempfile::tempdir()?;
    let input = folder.path().join("input").with_extension(shape.extension);
    fs::write(&input, (shape.write)(size))?;
    let mut command = Command::new(env::current_exe()?);
    // For HLX, eggsel is the back end too.
    command.env(AS_COMMAND, "1").arg(if shape.extension == "mir" { "select" } else { "compile" }).arg(input);
    command.args(["--cpu", shape.cpu, "--jobs", "1", "-o"]).arg(folder.path().join("output"));
    let mut least = Usage { microseconds: f64::INFINITY, bytes: f64::INFINITY };
    for _ in 0..runs {
        let output = command.output()?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            return Err(format!("{} of {size}: {}: {complaint}", shape.name, output.status).into());
        }
        let text = String::from_utf8(output.stdout)?;
        let (microseconds, bytes) = text.trim().split_once(' ').ok_or("the child gave no figures")?;
        least.microseconds = least.microseconds.min(microseconds.parse()?);
        least.bytes = least.bytes.min(bytes.parse()?);
    }
    Ok(least)
}

impl Usage {
    fn own() -> Result<Self> {
        let first_number = |text: &str| text.split_whitespace().next().unwrap_or("").parse::<f64>();
        let mut nanoseconds = 0.0;
        for thread in fs::read_dir("/proc/self/task")? {
            nanoseconds += first_number(&fs::read_to_string(thread?.path().join("schedstat"))?)?;
        }
        let status = fs::read_to_string("/proc/self/status")?;
        let (_, peak) = status.split_once("VmHWM:").ok_or("the kernel reports no peak memory")?;
        Ok(Self { microseconds: nanoseconds / 1e3, bytes: first_number(peak)? * 1024.0 })
    }

    /// What each of `size` instructions adds to the `base`.
    fn share(self, base: Self, size: usize) -> Self {
        Self {
            microseconds: (self.microseconds - base.microseconds) / size as f64,
            bytes: (self.bytes - base.bytes) / size as f64,
        }
    }
}
