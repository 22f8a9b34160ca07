//! What the benchmarks select: bundled kernels, single blocks of growing size, and a corpus.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Result;

pub const AMDGPU: &str = "gfx1100";
pub const HLX: &str = "hexagonv85";

/// Files of generic MIR that are timed together.
pub struct Input {
    pub name: String,
    pub cpu: String,
    pub files: Vec<String>,
}

impl Input {
    fn new(name: &str, cpu: &str, files: Vec<String>) -> Self {
        Self { name: format!("{cpu}/{name}"), cpu: cpu.to_owned(), files }
    }

    /// For HLX: the sum over its functions, when they are compiled with `options`.
    pub fn loop_packets(&self, options: &[&str]) -> Result<u64> {
        let mut total = 0;
        for text in &self.files {
            let assembly =
                eggsel(&[&["compile", "-", "--cpu", &self.cpu], options].concat(), text.as_bytes())?;
            for (_, count) in
                assembly.lines().filter_map(|line| line.split_once("// packets in the innermost loop: "))
            {
                total += count.parse::<u64>()?;
            }
        }
        Ok(total)
    }
}

pub fn bundled() -> Result<Vec<Input>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/inputs");
    let mut inputs = Vec::new();
    for (cpu, folder, extension) in [(AMDGPU, folder.clone(), "mir"), (HLX, folder.join("hlx"), "ll")] {
        for path in files(&folder)?.iter().filter(|path| path.extension().is_some_and(|own| own == extension))
        {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            inputs.push(Input::new(&name, cpu, vec![generic(&std::fs::read(path)?, cpu)?]));
        }
    }
    Ok(inputs)
}

/// One block of `size` operations for each target, each on the result before it and on an earlier one.
pub fn blocks(size: usize) -> Result<[Input; 2]> {
    let operations = ["add", "xor", "sub", "and", "mul", "or", "add"];
    let (mut mir, mut ir) = (String::new(), String::new());
    let mut random = fastrand::Rng::with_seed(1);
    for value in 2..size + 2 {
        let (operation, last) = (operations[value % operations.len()], value - 1);
        let earlier = last.saturating_sub(random.usize(1..8));
        writeln!(mir, "    %{value}:_(s32) = G_{} %{last}, %{earlier}", operation.to_uppercase())?;
        writeln!(ir, "  %v{value} = {operation} <1024 x i16> %v{last}, %v{earlier}")?;
    }
    let result = size + 1;
    let mir = format!(
        "---\nname: block\nbody: |\n  bb.0:\n    %0:_(s32) = COPY $vgpr0\n    %1:_(s32) = COPY $sgpr4\n\
         {mir}    $vgpr0 = COPY %{result}\n    SI_RETURN implicit $vgpr0\n...\n"
    );
    let ir = format!(
        "target triple = \"hexagon\"\n\
         define <1024 x i16> @block(<1024 x i16> %v0, <1024 x i16> %v1) {{\n{ir}  ret <1024 x i16> %v{result}\n}}\n"
    );
    let name = format!("block-of-{size}");
    Ok([Input::new(&name, AMDGPU, vec![mir]), Input::new(&name, HLX, vec![generic(ir.as_bytes(), HLX)?])])
}

/// The functions under `folder` that can be selected for `cpu`.
pub fn corpus(folder: &Path, cpu: &str) -> Result<Input> {
    let selector = eggsel::Selector::new().with_cpu(cpu);
    let (mut pending, mut texts, mut left_out) = (vec![folder.to_owned()], Vec::new(), 0);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(files(&path)?);
        } else if path.extension().is_some_and(|kind| kind == "ll" || kind == "bc" || kind == "mir") {
            match generic(&std::fs::read(&path)?, cpu) {
                Ok(text) if selector.select("the corpus", &text).is_ok() => texts.push(text),
                _ => left_out += 1,
            }
        }
    }
    if texts.is_empty() {
        return Err(format!("nothing under {} can be selected for {cpu}", folder.display()).into());
    }
    println!("corpus: {} files, and {left_out} left out that cannot be selected for {cpu}", texts.len());
    Ok(Input::new("corpus", cpu, texts))
}

fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn generic(source: &[u8], cpu: &str) -> Result<String> {
    eggsel(&["explain", "-", "--generic", "--cpu", cpu], source)
}

fn eggsel(arguments: &[&str], source: &[u8]) -> Result<String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_eggsel"));
    command.args(arguments);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    child.stdin.take().ok_or("no standard input")?.write_all(source)?;
    let output = child.wait_with_output()?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}
