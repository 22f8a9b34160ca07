//! What the integration tests share.
#![allow(dead_code, reason = "each test file uses its own part")]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn succeeded(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn failed(self, status: i32, mentions: &[&str]) {
        assert_eq!(self.status, status, "{}", self.stderr);
        assert_eq!(self.stdout, "");
        for words in mentions {
            assert!(self.stderr.contains(words), "no `{words}` in:\n{}", self.stderr);
        }
    }
}

pub fn run(command: &mut Command, input: &str) -> Run {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Run {
        status: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

/// LLVM's verifier runs after every pass.
pub fn eggsel_command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_eggsel"));
    command.args(arguments).env_remove("RUST_LOG");
    if matches!(arguments, ["compile" | "check", ..]) && !arguments.contains(&"--verify") {
        command.arg("--verify");
    }
    command
}

pub fn eggsel(arguments: &[&str], input: &str) -> Run {
    run(&mut eggsel_command(arguments), input)
}

pub fn llc(arguments: &[&str], input: &str) -> String {
    run(Command::new("llc-22").args(arguments).args(["-o", "-"]), input).succeeded()
}

/// The files of one of the project's folders that end in `extension`, in order.
pub fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

/// A MIR file of one function called `f`, whose first instruction is on line 6.
pub fn function(instructions: &str) -> String {
    let indented =
        |line: &str| format!("  {}{}\n", if line.trim().starts_with("bb.") { "" } else { "  " }, line.trim());
    let lines: String = instructions.trim().lines().map(indented).collect();
    format!("---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n{lines}...\n")
}

/// The lines of the bodies in `mir`, without indentation.
pub fn body(mir: &str) -> String {
    let bodies = mir.split("\nbody:").skip(1).map(|rest| rest.split("\n...").next().unwrap());
    let lines = bodies.flat_map(|body| body.lines().skip(1)).map(str::trim).filter(|line| !line.is_empty());
    lines.map(|line| format!("{line}\n")).collect()
}

/// Special in HTML, DOT and CSV.
pub const AWKWARD_NAME: &str = "<b>\"x\",y";

/// Like [`function`], under that name.
pub fn awkward_function(instructions: &str) -> String {
    function(instructions).replace("name: f", &format!("name: '{AWKWARD_NAME}'"))
}

/// Has `command` find this eggsel, and build HIP with clang alone.
pub fn with_hip_tools(command: &mut Command) -> &mut Command {
    let rocm = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/launcher/rocm");
    let own = Path::new(env!("CARGO_BIN_EXE_eggsel")).parent().unwrap();
    let path = format!("{}:{}/bin:{}", own.display(), rocm.display(), std::env::var("PATH").unwrap());
    let flags = "-nogpulib -nogpuinc -no-hip-rt -fhip-new-launch-api -Qunused-arguments";
    command
        .env("PATH", path)
        .env("HIPCXX", "clang++-22")
        .env("HIPFLAGS", flags)
        .env("CPATH", rocm.join("include"))
}
